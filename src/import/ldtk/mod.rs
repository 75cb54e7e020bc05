//! LDtk projects: levels become maps, definitions become kinds and tilesets, and rules become auto-layers.

mod auto_layers;
mod backgrounds;
mod catalog;
mod cells;
mod entities;
mod fields;
mod kinds;
mod levels;
mod meanings;
mod rules;
mod schema;
mod sheets;
mod source;
mod tile_stack;
mod worlds;

use self::auto_layers::AutoLayers;
use self::catalog::{Catalog, FinalTiles};
use self::fields::FieldTypes;
use self::levels::LevelConverter;
use self::meanings::{Genre, infer_base_kind, infer_genre};
use self::source::Source;
use super::{ImportJob, Importer};
use crate::Keyword;
use crate::format;
use crate::map::{CustomTypes, Map, Syntax};
use crate::parallel::map_in_parallel;
use crate::project::{PROJECT_FILE, Result, files};

pub const IMPORTER: Importer = Importer { extension: "ldtk", convert: convert_project };

/// Returns the index of the first level that has a player, or else 0.
fn find_start_level(source: &Source, genre: Genre) -> usize {
    let definitions = source.definitions.entities.iter();
    let players = definitions.filter(|entity| infer_base_kind(entity, genre).is_some_and(|base| base.name == "player"));
    let player_uids = Vec::from_iter(players.map(|entity| entity.uid));
    let mut levels = source.iter_levels();
    levels.position(|level| level.iter_entities().any(|entity| player_uids.contains(&entity.def_uid))).unwrap_or(0)
}

/// Gives `map` the final tilesets and GIDs, and serializes it.
fn serialize_map(mut map: Map, tiles: &FinalTiles, types: &CustomTypes) -> format::Result<Vec<u8>> {
    map.tilesets.clone_from(&tiles.template.tilesets);
    map.visit_layers_mut(|layer| {
        if let Some(grid) = layer.grid_mut() {
            grid.replace(|gid| tiles.resolve_gid(gid));
        }
    });
    map.edit_objects(|object| !object.gid.is_empty(), |object| object.gid = tiles.resolve_gid(object.gid));
    Ok(format::write_map(&map, Syntax::Xml, types)?.bytes)
}

fn convert_project(job: &mut ImportJob) -> Result<()> {
    let source = Source::read(&job.source)?;
    let map_files =
        Vec::from_iter(source.iter_levels().map(|level| job.reserve_reference("", &level.identifier, "tmx")));
    let genre = infer_genre(job, &source);
    job.add_decision(format!("The game uses the preset `{}`; `preset` in {PROJECT_FILE} changes that.", genre.word()));
    let mut catalog = Catalog::new(job, &source);
    let auto_layers = AutoLayers::convert(job, &source, &mut catalog, genre)?;
    let field_types = FieldTypes::new(&source, &map_files);

    let start_file = map_files[find_start_level(&source, genre)].as_str();
    let mut project_file = kinds::create_project_file(job, &source, &catalog, &field_types, genre);
    project_file["start"] = start_file.into();
    job.add_json_file(PROJECT_FILE, &project_file);
    let tiled_project = field_types.create_tiled_project(&source).map_err(|cause| job.create_error(cause))?;
    let reference = job.reserve_reference("", &files::stem(&job.source.clone()), "tiled-project");
    job.add_json_file(&reference, tiled_project.json());

    let mut converter = LevelConverter {
        source: &source,
        catalog: &mut catalog,
        auto_layers: &auto_layers,
        field_types: &field_types,
        backgrounds: Default::default(),
        total_cell_count: 0,
    };
    let levels = source.iter_levels().enumerate();
    let maps = levels.map(|(index, level)| converter.convert_level(job, level, index)).collect::<Result<Vec<_>>>()?;
    let tiles = catalog.finish(job)?;
    let contents: Vec<_> = map_in_parallel(maps, |map| serialize_map(map, &tiles, tiled_project.types()));
    for (map_file, bytes) in map_files.iter().zip(contents) {
        let bytes = bytes.map_err(|cause| job.create_error(format!("{map_file}: {cause}")))?;
        job.add_file(map_file, bytes);
    }
    auto_layers.add_files(job, &source, &tiles, &map_files)?;
    worlds::add_world_files(job, &source, &map_files)?;
    job.report.start_map = job.directory.join(start_file);
    job.report.level_count = map_files.len();
    Ok(())
}
