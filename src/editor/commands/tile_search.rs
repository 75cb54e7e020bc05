//! Searching the tiles of a tileset.

use std::fmt::Write;
use std::path::Path;

use crate::map::{Tile, Tileset};
use crate::project::files;

/// Returns the class of `tile` and the name of its own image.
pub fn get_tile_title(tile: &Tile) -> String {
    let image_name = tile.image.as_ref().map(|image| files::stem(Path::new(image.source.as_str()))).unwrap_or_default();
    format!("{} {image_name}", tile.class).trim().into()
}

/// Returns those of `ids` that match every word of `search`, ignoring case. A word matches a tile's id, or a part of its
/// title, of a property's name or value, or of the tileset's name.
pub fn search_tiles(tileset: &Tileset, ids: &[u32], search: &str) -> Vec<u32> {
    let search = search.to_lowercase();
    let tileset_name = tileset.name.to_lowercase();
    // A number that is an id names that tile, although the tileset's name may contain it too.
    let words: Vec<_> = search
        .split_whitespace()
        .map(|word| (word, word.parse::<u32>().ok()))
        .filter(|(word, id)| id.is_some() || !tileset_name.contains(word))
        .collect();
    let is_match = |id: &u32| {
        let mut text = String::new();
        if let Some(tile) = tileset.tiles.get(*id).filter(|_| !words.is_empty()) {
            text = get_tile_title(tile);
            for property in tile.properties.iter() {
                _ = write!(text, " {} {}", property.name, property.value.to_text());
            }
        }
        let text = text.to_lowercase();
        words.iter().all(|(word, word_id)| *word_id == Some(*id) || text.contains(word))
    };
    ids.iter().copied().filter(is_match).collect()
}
