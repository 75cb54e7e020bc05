//! Expands the patterns of a world into maps.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::PlacedMap;
use crate::geometry::{IRect, ivec2};
use crate::map::WorldPattern;
use crate::project::{self, AssetCache, files};

/// Returns the files of `directory` that may be maps, in Tiled's order: by name, ignoring letter case.
pub(super) fn list_candidates(directory: &Path, assets: &AssetCache) -> project::Result<Vec<PathBuf>> {
    // All listings are requested before any error is returned, so that a cache-only view loads them in one batch.
    let listings = ["tmx", "tmj", "json", "xml"].map(|extension| assets.list_files(directory, extension));
    let mut paths = Vec::new();
    for listing in listings {
        paths.extend_from_slice(&listing?);
    }
    paths.sort_by_cached_key(|path| files::name(path).to_lowercase());
    Ok(paths)
}

/// Returns the `candidates` that match `pattern`, or the reason why the pattern is invalid.
pub(super) fn expand_pattern(pattern: &WorldPattern, candidates: &[PathBuf]) -> Result<Vec<PlacedMap>, String> {
    let regex = Regex::new(&pattern.regexp).map_err(|error| error.to_string())?;
    let capture_count = regex.captures_len() - 1;
    if capture_count != 2 {
        return Err(format!("expected 2 captures, for x and y, found {capture_count}"));
    }
    if pattern.multiplier.x == 0 || pattern.multiplier.y == 0 {
        return Err("`multiplierX` and `multiplierY` must not be 0".into());
    }
    if pattern.map_size.min_element() <= 0 {
        return Err("`mapWidth` and `mapHeight` must be positive".into());
    }
    let mut maps = Vec::new();
    for path in candidates {
        if let Some(captures) = regex.captures(&files::name(path)) {
            let [x, y] = [1, 2].map(|index| captures.get(index).and_then(|capture| capture.as_str().parse().ok()));
            let cell = ivec2(x.unwrap_or(0), y.unwrap_or(0));
            let position = cell.saturating_mul(pattern.multiplier).saturating_add(pattern.offset);
            let rect = IRect::new(position, pattern.map_size);
            maps.push(PlacedMap { path: path.clone(), position, rect, entry_index: None });
        }
    }
    Ok(maps)
}
