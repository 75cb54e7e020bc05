//! Tiled JSON as Phaser, Excalibur and hand-written JavaScript games expect it.

use super::{Format, gids, loader_limits, resolve};
use crate::map::{CellEncoding, Content, Map, Syntax};
use crate::project::{LoadedMap, Result};

pub const FORMAT: Format = Format {
    name: "json",
    about: "Tiled JSON with embedded tilesets and plain arrays, for Phaser, Excalibur and other JavaScript games.",
    extensions: &["json", "tmj"],
    checkout_directories: &[],
    write: |job| job.write_map_files("json", serialize),
    list_losses: |loaded, _| Vec::from_iter(gids::find_rotation_loss(&loaded.map)),
};

fn serialize(mut map: Map, loaded: &LoadedMap, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    warnings.extend(gids::remove_rotation(&mut map));
    warnings.extend(loader_limits::list_warnings(&map));
    map.visit_layers_mut(|layer| {
        if let Content::Tiles(tiles) = &mut layer.content {
            *tiles.encoding = CellEncoding::Csv;
        }
    });
    resolve::serialize_map(&map, Syntax::Json, loaded, warnings)
}
