//! Pictures of text objects as files, for the web player, which has no fonts.

use crate::engine::StableHasher;
use crate::geometry::DVec2;
use crate::map::Text;

/// The pixels per map pixel at which each text is stored.
const SCALES: [f64; 3] = [1.0, 2.0, 4.0];

/// Returns the path of the picture of `text` in a box of `size` that best suits `scale`.
fn format_picture_path(text: &Text, size: DVec2, scale: f64) -> String {
    let stored_scale = SCALES.into_iter().find(|stored| *stored >= scale).unwrap_or(SCALES[SCALES.len() - 1]);
    let mut hasher = StableHasher::default();
    hasher.write(format!("{text:?}").as_str());
    hasher.write(&size);
    format!("/texts/{:016x}-{stored_scale}.png", hasher.finish())
}

/// Returns the stored picture of `text` in a box of `size`, if `assets` has one.
#[cfg(not(feature = "text"))]
pub(super) fn find_picture(
    assets: &crate::project::AssetCache,
    text: &Text,
    size: DVec2,
    scale: f64,
) -> Option<std::sync::Arc<crate::project::Picture>> {
    assets.picture(format_picture_path(text, size, scale).as_ref(), None).ok()
}

/// Returns the path and the PNG content of each picture that the text objects of `map` need.
#[cfg(feature = "export")]
pub(crate) fn render_text_files(map: &crate::map::Map) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut files = Vec::new();
    let projection = map.projection();
    for object in map.objects().filter(|object| object.visible) {
        let crate::map::Shape::Text(text) = &object.shape else { continue };
        let size = map.place(&projection, object).frame.size();
        for scale in SCALES {
            if let Some(picture) = super::text::picture(text, size, scale) {
                files.push((format_picture_path(text, size, scale), picture.encode_png()?));
            }
        }
    }
    Ok(files)
}
