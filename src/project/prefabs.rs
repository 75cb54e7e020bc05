//! Telling prefabs from levels.

use std::path::Path;

use memchr::memmem;

use super::AssetSource;
use crate::format;
use crate::map::Map;

/// The class of a map that is a prefab.
pub const PREFAB_CLASS: &str = "prefab";

impl Map {
    /// Whether it is a piece that is placed in other maps, and no level.
    pub fn is_prefab(&self) -> bool {
        self.class == PREFAB_CLASS
    }
}

/// Whether the map file at `path` is a prefab. It is parsed only if it has the class as a quoted string.
pub(crate) fn is_prefab_file(source: &dyn AssetSource, path: &Path) -> bool {
    let Ok(bytes) = source.read(path) else { return false };
    let patterns = ["\"prefab\"", "'prefab'", "p\0r\0e\0f\0a\0b\0"];
    patterns.iter().any(|text| memmem::find(&bytes, text.as_bytes()).is_some())
        && format::read_map(&bytes).is_ok_and(|map| map.is_prefab())
}
