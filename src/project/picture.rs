//! Decoded images.

use std::io::Cursor;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageDecoder, ImageEncoder};

use crate::format::art::{ArtFormat, check_image_size};
use crate::format::limits;
use crate::geometry::{Color, IRect, IVec2};

/// The size of a pixel of a 16-bit RGBA image.
const MAX_BYTES_PER_PIXEL: u64 = 8;

/// Pixels ready to draw.
#[derive(Debug)]
pub struct Picture {
    /// Unique to this picture, for use as a cache key.
    pub id: u64,
    /// Width and height.
    pub size: IVec2,
    /// Premultiplied RGBA, row by row.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// A picture of premultiplied pixels, row by row.
    pub fn new(size: IVec2, pixels: Vec<[u8; 4]>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), size, pixels }
    }

    /// Decodes an image file. Pixels of `color_key` become transparent.
    pub fn decode(bytes: &[u8], color_key: Option<Color>) -> Result<Self, String> {
        let mut picture = Self::from_image(Self::decode_straight(bytes)?);
        for pixel in &mut picture.pixels {
            let color = Color(*pixel);
            if Some(color) == color_key {
                *pixel = [0; 4];
            } else if color.alpha() != u8::MAX {
                *pixel = color.premultiplied();
            }
        }
        Ok(picture)
    }

    /// Decodes an image file whose colors are already multiplied by their alpha.
    pub fn decode_premultiplied(bytes: &[u8]) -> Result<Self, String> {
        let mut picture = Self::from_image(Self::decode_straight(bytes)?);
        for pixel in &mut picture.pixels {
            *pixel = pixel.map(|channel| channel.min(pixel[3]));
        }
        Ok(picture)
    }

    /// Decodes an image file with its colors exactly as stored.
    pub fn decode_straight(bytes: &[u8]) -> Result<image::RgbaImage, String> {
        static WIDE_PIXEL_LOCK: Mutex<()> = Mutex::new(());
        if let Some(format) = ArtFormat::detect(bytes) {
            return format.decode_image(bytes);
        }
        Self::decode_size(bytes)?;
        let decoder = create_reader(bytes)?.into_decoder().map_err(describe_error)?;
        // A 16-bit image needs three times its final memory while it is converted, so only one is decoded at a time.
        let has_wide_pixels = decoder.color_type().bytes_per_pixel() > 4;
        let _guard = has_wide_pixels.then(|| WIDE_PIXEL_LOCK.lock());
        Ok(image::DynamicImage::from_decoder(decoder).map_err(describe_error)?.into_rgba8())
    }

    /// Returns the size in the header of an image file, or an error if it is over the limits.
    pub(super) fn decode_size(bytes: &[u8]) -> Result<IVec2, String> {
        if let Some(format) = ArtFormat::detect(bytes) {
            return format.decode_size(bytes);
        }
        let (width, height) = create_reader(bytes)?.into_dimensions().map_err(describe_error)?;
        check_image_size(width, height)
    }

    /// Takes over the buffer of `image` without copying or premultiplying it.
    fn from_image(image: image::RgbaImage) -> Self {
        let size = IVec2::new(image.width() as i32, image.height() as i32);
        Self::new(size, bytemuck::allocation::cast_slice_box(image.into_raw().into_boxed_slice()).into_vec())
    }

    /// Encodes the pixels, with straight alpha, as a PNG file.
    pub(crate) fn encode_png(&self) -> Result<Vec<u8>, String> {
        let demultiply = |&[red, green, blue, alpha]: &[u8; 4]| {
            let divide = |channel: u8| (u32::from(channel) * 255 + u32::from(alpha) / 2) / u32::from(alpha.max(1));
            let [red, green, blue] = [red, green, blue].map(|channel| divide(channel).min(255) as u8);
            [red, green, blue, alpha]
        };
        let bytes: Vec<_> = self.pixels.iter().flat_map(demultiply).collect();
        encode_rgba_png(&bytes, self.size.as_uvec2().into())
    }

    /// Makes the opaque pixels of `color_key` transparent.
    pub(super) fn with_color_key(mut self, color_key: Option<Color>) -> Self {
        for pixel in self.pixels.iter_mut().filter(|pixel| Some(Color(**pixel)) == color_key) {
            *pixel = [0; 4];
        }
        self
    }

    /// The crossed box that is drawn for a missing image.
    pub fn placeholder() -> &'static Arc<Self> {
        static PLACEHOLDER: LazyLock<Arc<Picture>> = LazyLock::new(|| {
            let area = IRect::new(IVec2::ZERO, IVec2::splat(16));
            let is_line =
                |point: IVec2| !area.grown(-1).contains(point) || point.x == point.y || point.x + point.y == 15;
            let pixels =
                area.cells().map(|point| Color([236, 72, 153, if is_line(point) { 220 } else { 50 }]).premultiplied());
            Arc::new(Picture::new(area.size(), pixels.collect()))
        });
        &PLACEHOLDER
    }

    /// The rectangle of all its pixels.
    pub fn area(&self) -> IRect {
        IRect::new(IVec2::ZERO, self.size)
    }
}

/// Encodes `bytes`, which are RGBA with straight alpha, as a PNG file.
pub(crate) fn encode_rgba_png(bytes: &[u8], (width, height): (u32, u32)) -> Result<Vec<u8>, String> {
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(bytes, width, height, ExtendedColorType::Rgba8)
        .map_err(|error| error.to_string())?;
    Ok(png)
}

fn create_reader(bytes: &[u8]) -> Result<image::ImageReader<Cursor<&[u8]>>, String> {
    let mut reader =
        image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    if reader.format().is_none() {
        return Err("it is not a PNG, JPEG, GIF, BMP, WebP, SVG or Aseprite image".into());
    }
    let mut decoder_limits = image::Limits::no_limits();
    decoder_limits.max_alloc = Some(MAX_BYTES_PER_PIXEL * limits::IMAGE_PIXELS);
    reader.limits(decoder_limits);
    Ok(reader)
}

fn describe_error(error: image::ImageError) -> String {
    if !cfg!(feature = "image-formats") && matches!(error, image::ImageError::Unsupported(_)) {
        return format!(
            "the image cannot be read ({error}); JPEG, GIF and WebP need the Cargo feature `image-formats`"
        );
    }
    format!("the image cannot be read ({error})")
}
