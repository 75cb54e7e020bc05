//! The default wiring of the layers: `project` loads assets, and `render` draws the maps that are used as images.

use std::sync::Arc;

use crate::engine::Registry;
use crate::project::{AssetCache, AssetSource, FileSystemSource, MapRasterizer, Workspace};

#[cfg(feature = "raster")]
const MAP_RASTERIZER: Option<MapRasterizer> = Some(crate::render::rasterize_map);
#[cfg(not(feature = "raster"))]
const MAP_RASTERIZER: Option<MapRasterizer> = None;

impl Default for AssetCache {
    /// An empty cache of the file system and the built-in files.
    fn default() -> Self {
        Self::new(FileSystemSource, MAP_RASTERIZER)
    }
}

impl Workspace {
    /// A workspace that reads only `source` and the built-in files, and whose kinds may use the traits of `registry`.
    pub fn with_source(registry: Registry, source: impl AssetSource + 'static) -> Self {
        let assets = Arc::new(AssetCache::new(source, MAP_RASTERIZER));
        Self { assets, ..Self::new(registry) }
    }
}
