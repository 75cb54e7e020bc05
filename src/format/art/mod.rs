//! The files of art tools, Aseprite and SVG, as pixels. They are recognised by content.

#[cfg(feature = "image-formats")]
mod aseprite;
#[cfg(feature = "image-formats")]
mod svg;

use image::RgbaImage;
use quick_xml::events::Event;

use super::{decode_text, limits};
use crate::geometry::IVec2;

const ASEPRITE_MAGIC: [u8; 2] = [0xe0, 0xa5];

/// A format that only art tools read, so that exports convert it to PNG.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArtFormat {
    /// An `.aseprite` or `.ase` file.
    Aseprite,
    /// An SVG image.
    Svg,
}

/// All frames of an Aseprite file on one image.
pub struct AsepriteSheet {
    /// The frames, tags and slices, as JSON in the layout that Aseprite exports.
    pub description: Vec<u8>,
    /// The frames, row by row.
    pub image: RgbaImage,
}

impl ArtFormat {
    /// Returns the format of a file that starts with `bytes`.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        if bytes.get(4..6) == Some(&ASEPRITE_MAGIC) && matches!(bytes.get(12..14), Some([8 | 16 | 32, 0])) {
            return Some(Self::Aseprite);
        }
        (image::guess_format(bytes).is_err() && has_svg_root(bytes)).then_some(Self::Svg)
    }
}

#[cfg(feature = "image-formats")]
impl ArtFormat {
    /// Returns the size of the result of [`Self::decode_image`].
    pub fn decode_size(self, bytes: &[u8]) -> Result<IVec2, String> {
        match self {
            Self::Aseprite => aseprite::decode_size(bytes),
            Self::Svg => svg::decode_size(bytes),
        }
    }

    /// Returns an SVG image at its own size, or the first frame of an Aseprite file, with straight alpha.
    pub fn decode_image(self, bytes: &[u8]) -> Result<RgbaImage, String> {
        match self {
            Self::Aseprite => aseprite::Sprite::parse(bytes)?.render_frame(0),
            Self::Svg => svg::decode_image(bytes),
        }
    }
}

#[cfg(feature = "image-formats")]
impl AsepriteSheet {
    /// Renders the Aseprite file `bytes`. Frame names start with `title`, and the description refers to `image_name`.
    pub fn decode(bytes: &[u8], title: &str, image_name: &str) -> Result<Self, String> {
        aseprite::Sprite::parse(bytes)?.render_sheet(title, image_name)
    }
}

#[cfg(not(feature = "image-formats"))]
const MISSING_FEATURE: &str = "Aseprite and SVG files need the Cargo feature `image-formats`";

#[cfg(not(feature = "image-formats"))]
impl ArtFormat {
    /// Fails, because this build has no decoder.
    pub fn decode_size(self, _: &[u8]) -> Result<IVec2, String> {
        Err(MISSING_FEATURE.into())
    }

    /// Fails, because this build has no decoder.
    pub fn decode_image(self, _: &[u8]) -> Result<RgbaImage, String> {
        Err(MISSING_FEATURE.into())
    }
}

#[cfg(not(feature = "image-formats"))]
impl AsepriteSheet {
    /// Fails, because this build has no decoder.
    pub fn decode(_: &[u8], _: &str, _: &str) -> Result<Self, String> {
        Err(MISSING_FEATURE.into())
    }
}

/// Whether `bytes` are an Aseprite file with more than one frame.
pub fn is_aseprite_animation(bytes: &[u8]) -> bool {
    ArtFormat::detect(bytes) == Some(ArtFormat::Aseprite) && u16::from_le_bytes([bytes[6], bytes[7]]) > 1
}

fn has_svg_root(bytes: &[u8]) -> bool {
    let Ok(text) = decode_text(bytes) else { return false };
    if !text.trim_start().starts_with('<') {
        return false;
    }
    let mut reader = quick_xml::Reader::from_str(&text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(element) | Event::Empty(element)) => return element.local_name().as_ref() == "svg",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// Returns the size of an image of `width` × `height` pixels, or an error if it is over the limits.
pub fn check_image_size(width: u32, height: u32) -> Result<IVec2, String> {
    if u64::from(width) * u64::from(height) > limits::IMAGE_PIXELS || width.max(height) > limits::IMAGE_SIDE as u32 {
        return Err(format!(
            "image of {width}×{height} is over the limit of {} pixels, or {} along a side",
            limits::IMAGE_PIXELS,
            limits::IMAGE_SIDE
        ));
    }
    Ok(IVec2::new(width as i32, height as i32))
}
