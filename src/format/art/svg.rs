//! Rasterizes SVG images at 96 pixels per inch.

use image::RgbaImage;
use resvg::{tiny_skia, usvg};

use super::check_image_size;
use crate::format::decode_text;
use crate::geometry::IVec2;

/// Sets all text in the bundled font, so that an image has the same pixels on every machine.
#[cfg(feature = "text")]
struct BundledFont;

#[cfg(feature = "text")]
impl usvg::FontResolver for BundledFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(epaint_default_fonts::UBUNTU_LIGHT, 0))
    }
}

/// Returns the document with its size in whole pixels.
fn parse_document(bytes: &[u8]) -> Result<(usvg::Tree, IVec2), String> {
    let mut resolvers = usvg::Resolvers {
        #[cfg(feature = "text")]
        font: &BundledFont,
        ..usvg::Resolvers::default()
    };
    // The default resolver reads linked files from the disk, bypassing the `AssetSource`.
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    let text = decode_text(bytes).map_err(|error| error.to_string())?;
    let tree = usvg::Tree::from_str(&text, &usvg::Options::default(), &resolvers)
        .map_err(|error| format!("the SVG image cannot be read ({error})"))?;
    let size = tree.size().to_int_size();
    Ok((tree, check_image_size(size.width(), size.height())?))
}

pub fn decode_size(bytes: &[u8]) -> Result<IVec2, String> {
    Ok(parse_document(bytes)?.1)
}

pub fn decode_image(bytes: &[u8]) -> Result<RgbaImage, String> {
    let (tree, size) = parse_document(bytes)?;
    let mut pixmap = tiny_skia::Pixmap::new(size.x as u32, size.y as u32).ok_or("the SVG image has no area")?;
    let [scale_x, scale_y] = [size.x as f32 / tree.size().width(), size.y as f32 / tree.size().height()];
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale_x, scale_y), &mut pixmap.as_mut());
    let mut image = RgbaImage::new(pixmap.width(), pixmap.height());
    for (pixel, premultiplied) in image.pixels_mut().zip(pixmap.pixels()) {
        let color = premultiplied.demultiply();
        pixel.0 = [color.red(), color.green(), color.blue(), color.alpha()];
    }
    Ok(image)
}
