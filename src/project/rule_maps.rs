//! Telling automapping rule maps from levels.

use std::path::Path;

use memchr::memmem;

use super::AssetSource;
use crate::format;
use crate::map::Map;

impl Map {
    /// Whether it is an automapping rule map: it has a layer `input…_NAME` and a layer `output…_NAME`.
    pub fn is_rule_map(&self) -> bool {
        ["input", "output"].iter().all(|role| {
            let mut prefixes = self.all_layers().filter_map(|layer| layer.name.split_once('_'));
            prefixes.any(|(prefix, _)| prefix.to_ascii_lowercase().starts_with(role))
        })
    }
}

/// Whether the map file at `path` is a rule map. It is parsed only if a quoted string begins with `output`.
pub(super) fn is_rule_map_file(source: &dyn AssetSource, path: &Path) -> bool {
    let Ok(bytes) = source.read(path) else { return false };
    let has_candidate =
        ["\"output", "\"Output", "\"OUTPUT", "'output", "'Output", "o\0u\0t\0p\0u\0t", "O\0u\0t\0p\0u\0t"]
            .iter()
            .any(|text| memmem::find(&bytes, text.as_bytes()).is_some());
    has_candidate && format::read_map(&bytes).is_ok_and(|map| map.is_rule_map())
}
