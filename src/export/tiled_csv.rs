//! The files of Tiled's CSV exporter: one for each tile layer, with tile ids that are local to their tilesets.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{ExportJob, Format, gids, resolve, table};
use crate::geometry::{IRect, IVec2};
use crate::map::{Gid, Layer, Map, TileRef};
use crate::project::{Result, files};

pub const FORMAT: Format = Format {
    name: "tiled-csv",
    about: "Tiled's own CSV export: a file for each tile layer, with tile ids counted within their tilesets.",
    extensions: &["csv"],
    checkout_directories: &[],
    write,
    list_losses: |loaded, _| list_losses(&loaded.map),
};

/// The text of a cell without a tile.
const EMPTY_CELL: &str = "-1";

fn write(job: &mut ExportJob) -> Result<()> {
    // CSV has no syntax for a mark. The key is specific to the file, because other maps may share the directory.
    if let Some(file) = &job.output_file {
        job.manifest_key = Some(format!("{}:{}", FORMAT.name, file.display()));
    }
    for (index, loaded) in job.maps.clone().iter().enumerate() {
        let map = resolve::resolve_map(loaded, job.workspace)?;
        let mut warnings = list_losses(&map);
        let mut cell_texts = FxHashMap::default();
        for gid in gids::collect_used_gids(&map) {
            if let Some(tile) = map.tile(gid).filter(|tile| is_tile_in_tileset(*tile)) {
                cell_texts.insert(gid, format_tile(tile));
            }
        }
        for (layer, preferred_path) in list_layer_files(&map, &job.get_map_file(index, "csv")) {
            let Some(grid) = layer.grid() else { continue };
            let area = if map.infinite {
                grid.content_bounds()
            } else {
                IRect::new(IVec2::ZERO, if layer.size == IVec2::ZERO { map.size } else { layer.size })
            };
            table::check_table_size(area, loaded)?;
            let cell_texts = cell_texts.clone();
            let content = table::create_layer_table(grid.clone(), area, move |gid: Gid, row| {
                row.extend_from_slice(cell_texts.get(&gid).map_or(EMPTY_CELL, String::as_str).as_bytes());
            });
            let path = job.add_file(&preferred_path, content);
            if path != preferred_path {
                warnings.push(super::csv::format_renamed_layer(&layer.name, &path, &preferred_path));
            }
        }
        job.add_warnings(index, warnings);
    }
    Ok(())
}

fn list_losses(map: &Map) -> Vec<String> {
    let has_tile_layer = map.all_layers().any(|layer| layer.grid().is_some());
    Vec::from_iter((!has_tile_layer).then(|| "The map has no tile layers, so no file is written".into()))
}

fn is_tile_in_tileset(tile: TileRef) -> bool {
    tile.tile().is_some() || (tile.tileset.image.is_some() && tile.id < tile.tileset.tile_count.unwrap_or(0))
}

/// Formats a tile as its `name` property, or else as its id with the flag bits, read as a signed integer.
fn format_tile(tile: TileRef) -> String {
    let Some(name) = tile.tile().and_then(|tile| tile.properties.get("name")).map(|name| name.to_text()) else {
        return tile.gid.with_number(tile.id).0.cast_signed().to_string();
    };
    // Tiled writes such a name unquoted, which shifts all following cells.
    if name.contains([',', '"', '\n', '\r']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.into() }
}

/// Returns each tile layer with its file: `map_file` for an only layer, and otherwise `STEM_GROUP_LAYER.csv`.
fn list_layer_files<'m>(map: &'m Map, map_file: &Path) -> Vec<(&'m Layer, PathBuf)> {
    let map_stem = files::stem(map_file);
    let mut layer_files = Vec::new();
    let mut names = vec![&*map_stem];
    for placed in map.placed_layers() {
        names.truncate(placed.depth + 1);
        names.push(&placed.layer.name);
        if placed.layer.grid().is_some() {
            let stem = names
                .join("_")
                .replace(|character: char| character.is_control() || "<>:\"/\\|?*".contains(character), "_");
            layer_files.push((placed.layer, PathBuf::from(format!("{stem}.csv"))));
        }
    }
    if let [(_, path)] = &mut layer_files[..] {
        *path = map_file.into();
    }
    layer_files
}
