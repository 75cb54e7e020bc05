//! Scenes for Godot 4.3 and later: one for each map and each world, with shared tile sets and images.

mod atlas_source;
mod cell_data;
mod collision;
mod grid;
mod node_paths;
mod objects;
mod project;
mod scene;
mod sprites;
mod text;
mod textures;
mod tile_images;
mod tile_set;
mod values;
mod world;

use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use self::grid::Grid;
use self::project::GodotProject;
use self::textures::Textures;
use self::tile_set::TileSetBuilder;
use super::{ExportJob, Format, drop_in_background, gids, resolve};
use crate::Keyword;
use crate::geometry::{IRect, IVec2};
use crate::map::{BlendMode, Content, Layer, Map, Object, ObjectLayer, Orientation, Shape};
use crate::progress::track_items;
use crate::project::inheritance::PropertyChain;
use crate::project::{
    Error, LoadedMap, Result, Workspace, list_marker_layers, with_cell_zones, with_property_animations,
};

pub const FORMAT: Format = Format {
    name: "godot",
    about: "Scenes for Godot 4, with tile map layers, collision, sprites and areas. Export into the Godot project.",
    extensions: &[],
    checkout_directories: &[],
    write,
    list_losses: |loaded, _| list_losses(&loaded.map),
};

const SCENE_EXTENSION: &str = "tscn";

/// The inputs of the export of one map.
#[derive(Clone, Copy)]
struct Context<'a> {
    job: &'a ExportJob<'a>,
    project: &'a GodotProject,
    loaded: &'a LoadedMap,
    /// Whether the project's kinds apply to the map's objects.
    has_opted_in: bool,
}

fn get_tile_set_path(grid: &Grid) -> String {
    format!("tilesets/{}.tres", grid.name)
}

fn list_losses(map: &Map) -> Vec<String> {
    let mut losses = IndexSet::new();
    if map.orientation == Orientation::Oblique && map.skew != IVec2::ZERO {
        losses.insert("Godot has no oblique grid, so the tiles' images are skewed with their layers".into());
    }
    for placed in
        map.placed_layers().iter().filter(|placed| ![BlendMode::Normal, BlendMode::Add].contains(&placed.blend))
    {
        losses.insert(format!(
            "Layer `{}` has the blend mode `{}`, which becomes `normal`",
            placed.layer.name,
            placed.blend.word()
        ));
    }
    if map.objects().any(|object| matches!(&object.shape, Shape::Text(text) if text.underline || text.strikeout)) {
        losses.insert("Text is neither underlined nor struck out".into());
    }
    losses.into_iter().collect()
}

/// Returns an object for each tile of `layer` that stands for an entity, and hides the layer if it is one of spawn tiles.
fn extract_spawn_objects(layer: &mut Layer, loaded: &LoadedMap) -> Vec<Object> {
    let LoadedMap { map, project, .. } = loaded;
    let Some((grid, property)) = layer.grid().zip(project.rules.tiles.spawn_property(&layer.name)) else {
        return Vec::new();
    };
    let projection = map.projection();
    let objects = grid.tiles().filter_map(|(cell, gid)| {
        let resolved = PropertyChain::for_tile(&project.types, map.tile(gid)?.tile()?).resolve(property)?;
        let area = projection.bounds(IRect::new(cell, IVec2::ONE));
        let class = resolved.value.as_str()?.into();
        Some(Object { class, position: area.bottom_center(), shape: Shape::Point, ..Object::default() })
    });
    let objects = objects.collect();
    layer.visible = false;
    objects
}

/// Resolves a map as the game shows it: with its animations and hidden layers, and with objects for the zones and
/// entities that its cells stand for.
fn resolve_for_godot(loaded: &LoadedMap, workspace: &Workspace, has_opted_in: bool) -> Result<Map> {
    let mut map = with_cell_zones(&loaded.map).into_owned();
    let zone_layers = map.layers.split_off(loaded.map.layers.len());
    let mut objects: Vec<_> =
        zone_layers.iter().flat_map(|layer| layer.objects().iter()).map(|zone| (**zone).clone()).collect();
    let mut marker_keys = list_marker_layers(&loaded.map, &loaded.project.rules.tiles);
    marker_keys.retain(|_| has_opted_in);
    map.visit_layers_mut(|layer| {
        objects.extend(extract_spawn_objects(layer, loaded));
        layer.visible &= !layer.is_cell_layer() && !marker_keys.contains(&layer.key);
    });
    if !objects.is_empty() {
        let mut content = ObjectLayer::default();
        for object in objects {
            content.objects.push(object);
        }
        map.layers.push(Layer::new("CellObjects", Content::Objects(content)));
    }
    let map = resolve::resolve_with_kind_defaults(&LoadedMap { map, ..loaded.clone() }, workspace)?;
    Ok(with_property_animations(map, &loaded.project))
}

fn write(job: &mut ExportJob) -> Result<()> {
    let workspace = job.workspace;
    let project = GodotProject::find(&job.output_directory);
    let mut textures = Textures::default();
    let mut tile_sets = IndexMap::<String, TileSetBuilder>::new();
    let mut parallax_nodes = Vec::new();
    for (index, loaded) in track_items(&job.maps.clone()).enumerate() {
        let mut warnings: Vec<_> = workspace.assets.preload(&loaded.map).iter().map(Error::to_string).collect();
        let has_opted_in = workspace.has_opted_in(loaded);
        let mut map = resolve_for_godot(loaded, workspace, has_opted_in)?;
        warnings.extend(gids::remove_stray_gids(&mut map, loaded, &workspace.assets)?);
        warnings.extend(list_losses(&map));

        let grid = Grid::new(&map);
        let tile_set = tile_sets.entry(get_tile_set_path(&grid)).or_insert_with(|| TileSetBuilder::new(grid));
        let context = Context { job, project: &project, loaded, has_opted_in };
        let path = job.get_map_file(index, SCENE_EXTENSION);
        let scene = scene::create_scene(&map, &path, context, tile_set, &mut textures)?;
        job.add_file(&path, scene.content);
        job.map_files.insert(index, path);
        job.add_warnings(index, warnings.into_iter().chain(scene.warnings));
        parallax_nodes.push(scene.parallax_nodes);
        drop_in_background(map);
    }
    world::add_world_scenes(job, &project, &parallax_nodes);
    for (path, tile_set) in &tile_sets {
        let uid = project.format_uid(Path::new(path));
        job.add_file(
            Path::new(path),
            atlas_source::format_tile_set(&tile_set.grid, &tile_set.sources, &uid).into_bytes(),
        );
    }
    textures.add_files(job)
}
