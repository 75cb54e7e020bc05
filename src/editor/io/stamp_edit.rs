//! Editing the maps inside a stamp file, which the store holds as text.

use std::path::Path;

use crate::editor::edit::project_wide::EditResult;
use crate::format::{STAMP_EXTENSION, StampFile};
use crate::map::Map;
use crate::project::{AssetCache, attach_map, files};

pub fn is_stamp_path(path: &Path) -> bool {
    files::extension(path) == STAMP_EXTENSION
}

/// Applies `edit` to each variation in `text`, the content of the file at `path`. `text` stays as it is if no variation
/// changes, or if it is another program's file and no Tiled stamp.
pub(super) fn edit_stamp(
    text: &mut String,
    path: &Path,
    assets: &AssetCache,
    edit: impl Fn(&mut Map) -> EditResult,
) -> EditResult {
    let Ok(mut file) = StampFile::parse(text.as_bytes()) else { return Ok(()) };
    let variations = file.read_variations(|map| attach_map(map, path, assets)).map_err(|error| error.to_string())?;
    let types = assets.custom_types(files::parent_directory(path)).unwrap_or_default();
    let mut is_changed = false;
    for variation in variations {
        let mut map = Map::clone(&variation.map);
        edit(&mut map)?;
        is_changed |= map != *variation.map;
        file.add_variation(&map, variation.probability, &types).map_err(|error| error.to_string())?;
        file.remove_variation(0);
    }
    if is_changed {
        *text = String::from_utf8_lossy(&file.to_bytes()).into();
    }
    Ok(())
}
