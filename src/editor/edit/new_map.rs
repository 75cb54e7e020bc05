//! Building an empty map.

use std::path::Path;

use super::layers::{find_default_tile_layer, get_solid_property};
use super::tilesets::is_tile_solid;
use crate::auto_layer::import_tile;
use crate::geometry::{Color, IVec2};
use crate::map::{
    Aside, CELLS_CLASS, Content, Gid, HasParts, Layer, Map, ObjectLayer, ObjectList, Orientation, PropertyValue,
    StaggerAxis, StaggerIndex, TileLayer,
};
use crate::project::{Project, Relocation, TileFlags};

/// Creates a map without layers or tilesets, with paths relative to `directory`.
pub fn create_map(directory: &Path, size: IVec2, tile_size: IVec2, orientation: Orientation, infinite: bool) -> Map {
    let mut map = Map { orientation, infinite, directory: Aside(directory.into()), ..Map::new(size, tile_size) };
    if map.projection().is_staggered() {
        map.stagger_axis = Some(StaggerAxis::Y);
        map.stagger_index = Some(StaggerIndex::Odd);
    }
    if orientation == Orientation::Hexagonal {
        map.hex_side = tile_size.y / 2;
    }
    map
}

/// Adds the layers `Ground`, `Zones` and `Entities`.
pub fn add_default_layers(map: &mut Map) {
    let layers = [
        ("Ground", Content::Tiles(TileLayer::default())),
        ("Zones", Content::Objects(ObjectLayer::default())),
        ("Entities", Content::Objects(ObjectLayer::default())),
    ];
    for (name, content) in layers {
        let layer = map.new_layer(name, content);
        map.layers.push(layer);
    }
}

/// Gives `map` the layers of `model` without their tiles and objects, its cell types and its background. Image layers and `world.*`
/// properties are copied only if the first tilesets have the same name.
pub fn copy_layer_structure(map: &mut Map, model: &Map) {
    let get_tileset_name = |map: &Map| map.tilesets.first().map(|slot| slot.tileset.name.clone());
    let has_same_art = get_tileset_name(model) == get_tileset_name(map);
    let is_copied = |layer: &Layer| has_same_art || !matches!(layer.content, Content::Image(_));
    let mut structure = Map { layers: model.layers.clone(), ..Map::default() };
    structure.layers.retain(is_copied);
    structure.visit_layers_mut(|layer| {
        layer.key = Aside::default();
        layer.form = Aside::default();
        let size = map.size + layer.get_dual_grid_margin(model.size);
        match &mut layer.content {
            Content::Tiles(tiles) => {
                *tiles = TileLayer { encoding: tiles.encoding, ..TileLayer::default() };
                layer.size = size;
            }
            Content::Objects(objects) => objects.objects = ObjectList::default(),
            Content::Group(children) => children.retain(is_copied),
            Content::Image(_) => {}
        }
    });
    let relocation = Relocation::new(&map.directory);
    structure.visit_paths(|path| *path = relocation.unmoved_reference(&model.directory, path).into());
    map.layers = structure.layers;
    map.background = model.background;
    map.next_layer_id = model.next_layer_id;
    for slot in model.tilesets.iter().filter(|slot| slot.tileset.class == CELLS_CLASS) {
        import_tile(map, model, Gid(slot.first_gid));
    }
    if has_same_art {
        map.properties
            .0
            .extend(model.properties.iter().filter(|property| property.name.starts_with("world.")).cloned());
    }
}

/// Marks the default tile layer as solid if no tile or layer is, so that the player of a side view has a floor.
pub fn ensure_solid_ground(map: &mut Map, project: &Project) {
    let has_solid_layer =
        TileFlags::of_layers(&project.rules.tiles, &map.placed_layers()).iter().any(|flags| flags.settled().solid);
    let has_solid_tile = map.described_tiles().any(|tile| is_tile_solid(project, Some(tile)));
    if !has_solid_layer
        && !has_solid_tile
        && let Some(ground) = find_default_tile_layer(map).and_then(|key| map.layer_mut(key))
    {
        ground.properties.set(&get_solid_property(project), PropertyValue::Bool(true));
    }
}

/// Returns whether dark text is more legible than light text on the background colour of `map`.
pub fn has_bright_background(map: &Map) -> bool {
    map.background.is_some_and(|Color([red, green, blue, _])| u32::from(red) + u32::from(green) + u32::from(blue) > 450)
}
