//! The client and server files of BrowserQuest's world.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{ExportJob, Format, resolve};
use crate::geometry::{DVec2, IRect, IVec2, Rect, without_noise};
use crate::map::{Content, Gid, Layer, Map, Object, Orientation, PlacedLayer, PropertyValue, TileGrid};
use crate::project::{Error, LoadedMap, Result};

pub const FORMAT: Format = Format {
    name: "browserquest",
    about: "BrowserQuest's world_client.json, world_client.js and world_server.json. In a checkout of the game, they go to `client/maps` and `server/maps`.",
    extensions: &[],
    checkout_directories: &MAP_DIRECTORIES,
    write,
    list_losses: |loaded, workspace| {
        resolve::resolve_map(loaded, workspace).map(|map| list_losses(&map, loaded)).unwrap_or_default()
    },
};

/// The game's item ids, as ranges of a first id and the names of consecutive items.
const ITEMS: &[(u32, &[&str])] = &[
    (20, &["firefox", "clotharmor", "leatherarmor", "mailarmor", "platearmor", "redarmor", "goldenarmor"]),
    (35, &["flask", "burger", "chest", "firepotion", "cake"]),
    (60, &["sword1", "sword2", "redsword", "goldensword", "morningstar", "axe", "bluesword"]),
];

/// The object layers that the game reads, with the kind that belongs on each.
const LAYERS: [(&str, &str); 6] = [
    ("doors", "door"),
    ("checkpoints", "checkpoint"),
    ("roaming", "roaming"),
    ("chestareas", "chestarea"),
    ("chests", "chest"),
    ("music", "music"),
];

/// The directories from which the game's client and server read their maps.
const MAP_DIRECTORIES: [&str; 2] = ["client/maps", "server/maps"];
const ROOM: &str = "room";
/// The size in cells of the game's small viewport, to which a door's camera cell applies.
const VIEWPORT_SIZE: DVec2 = DVec2::new(15.0, 7.0);

fn find_item_id(name: &str) -> Option<u32> {
    ITEMS
        .iter()
        .find_map(|(first_id, names)| Some(first_id + names.iter().position(|item| *item == name.trim())? as u32))
}

/// Lists the data of the resolved `map` that the format omits.
fn list_losses(map: &Map, loaded: &LoadedMap) -> Vec<String> {
    let mut losses = IndexSet::new();
    let world = World(map);
    for PlacedLayer { layer, offset, .. } in map.placed_layers() {
        let name = &layer.name;
        let find_kind = loaded.project.rules.kinds_on(map, layer);
        if layer.grid().is_some() && offset != DVec2::ZERO {
            losses.insert(format!("The offset of `{name}` is left out"));
        }
        if layer.grid().is_some_and(|grid| grid.tiles().any(|(_, gid)| gid.flags() != 0)) {
            losses.insert(format!("Flips of the tiles on `{name}` are left out"));
        }
        if matches!(layer.content, Content::Image(_)) {
            losses.insert(format!("The image layer `{name}` is left out"));
        }
        for object in layer.objects().iter() {
            let is_exported = LAYERS.iter().any(|(game_layer, _)| belongs_to_layer(game_layer, layer, &object.class));
            if object.class == ROOM {
                let mut arrivals = world.iter_objects("doors").filter_map(|door| world.find_arrival_cell(door));
                if !arrivals.any(|cell| world.get_cell_bounds(object).contains(cell + 0.5)) {
                    losses.insert(
                        "A room that no door leads into is left out: the game only uses a room for a door's camera"
                            .into(),
                    );
                }
            } else if let Some(matched) = find_kind(object).filter(|_| !is_exported) {
                losses.insert(format!("Each `{}` on `{name}` is left out", matched.name));
            }
            for item in get_text(object, "items").split(',') {
                if is_exported && !item.is_empty() && find_item_id(item).is_none() {
                    losses.insert(format!("The game has no item `{item}`; it is left out"));
                }
            }
            if belongs_to_layer("doors", layer, &object.class) && !get_text(object, "map").is_empty() {
                losses.insert("A door's other map is left out: the game has one world".into());
            }
        }
    }
    losses.into_iter().collect()
}

/// Returns the string property `name` of `object`, or an empty string.
fn get_text<'o>(object: &'o Object, name: &str) -> &'o str {
    object.properties.get(name).and_then(PropertyValue::as_str).unwrap_or_default()
}

/// Whether an object on `layer` belongs to `game_layer`: by the layer's name, or on any other layer by its `class`.
fn belongs_to_layer(game_layer: &str, layer: &Layer, class: &str) -> bool {
    match LAYERS.iter().find(|(name, _)| layer.name.eq_ignore_ascii_case(name)) {
        Some((name, _)) => *name == game_layer,
        None => LAYERS.contains(&(game_layer, if class == "start" { "checkpoint" } else { class })),
    }
}

fn write(job: &mut ExportJob) -> Result<()> {
    for (index, loaded) in job.maps.clone().iter().enumerate() {
        let mut map = resolve::resolve_with_kind_defaults(loaded, job.workspace)?;
        if map.orientation != Orientation::Orthogonal || map.infinite || map.tile_size.x != map.tile_size.y {
            return Err(Error::new(&loaded.path, "BrowserQuest needs a finite orthogonal map with square tiles"));
        }
        apply_layer_offsets(&mut map);
        let world = World(&map);
        let directory = job.get_map_directory(index);
        let checkout_directories = MAP_DIRECTORIES.map(|name| directory.join(name));
        let is_checkout = checkout_directories.iter().all(|path| job.output_directory.join(path).is_dir());
        let [client_directory, server_directory] =
            if is_checkout { checkout_directories } else { [directory.clone(), directory] };
        let client = world.build_client_data().to_string();
        job.add_file(&client_directory.join("world_client.js"), format!("var mapData = {client};\n").into_bytes());
        job.add_file(&client_directory.join("world_client.json"), client.into_bytes());
        job.add_file(&server_directory.join("world_server.json"), world.build_server_data().to_string().into_bytes());
        job.add_warnings(index, list_losses(&map, loaded));
    }
    Ok(())
}

/// Moves objects by the offsets of their layers, which the game does not support.
fn apply_layer_offsets(map: &mut Map) {
    let offset_layers = map.placed_layers().into_iter().filter(|placed| placed.offset != DVec2::ZERO);
    for (key, offset) in offset_layers.map(|placed| (*placed.layer.key, placed.offset)).collect::<Vec<_>>() {
        if let Some(objects) = map.layer_mut(key).and_then(Layer::objects_mut) {
            objects.edit(|_| true, |object| object.position += offset);
        }
    }
}

#[derive(Clone, Copy)]
struct World<'a>(&'a Map);

/// Converts an integral value to a JSON integer, and any other to a float.
fn convert_number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

fn convert_value(value: &PropertyValue) -> Value {
    value.as_f64().map_or_else(|| json!(value.as_str()), convert_number)
}

impl<'a> World<'a> {
    /// The tiles of a layer, each with the index of its cell.
    fn iter_tiles(self, grid: &'a TileGrid) -> impl Iterator<Item = (usize, Gid)> {
        let cells = IRect::new(IVec2::ZERO, self.0.size).cells();
        cells.map(grid.cursor()).enumerate().filter(|(_, gid)| !gid.is_empty())
    }

    fn iter_layer_tiles(self, name: &str) -> impl Iterator<Item = (usize, Gid)> {
        let named = self.0.all_layers().filter(move |layer| layer.name.eq_ignore_ascii_case(name));
        named.filter_map(Layer::grid).flat_map(move |grid| self.iter_tiles(grid))
    }

    /// From bottom to top.
    fn iter_visible_grids(self) -> impl DoubleEndedIterator<Item = &'a TileGrid> {
        let is_data = |name: &str| ["entities", "blocking", "plateau"].contains(&&*name.to_lowercase());
        let visible_layers =
            self.0.placed_layers().into_iter().filter(move |placed| placed.visible && !is_data(&placed.layer.name));
        visible_layers.filter_map(|placed| placed.layer.grid())
    }

    fn get_tile_property(self, gid: Gid, name: &str) -> Option<&'a PropertyValue> {
        self.0.tile(gid)?.tile()?.properties.get(name)
    }

    fn iter_objects(self, game_layer: &'a str) -> impl Iterator<Item = &'a Object> {
        self.0.all_layers().flat_map(move |layer| {
            layer
                .objects()
                .iter()
                .map(|object| &**object)
                .filter(move |object| belongs_to_layer(game_layer, layer, &object.class))
        })
    }

    /// An object's bounds, counted in cells.
    fn get_cell_bounds(self, object: &Object) -> Rect {
        self.0.place(&self.0.projection(), object).bounds().scaled(self.0.tile_size.as_dvec2().recip())
    }

    /// An object's position and size in tiles, under as many of these keys as are given.
    fn convert_area(self, object: &Object, keys: &[&str]) -> Value {
        let area = self.get_cell_bounds(object);
        let numbers = [area.min.x, area.min.y, area.size().x, area.size().y].map(without_noise);
        keys.iter().copied().zip(numbers.map(convert_number)).collect()
    }

    fn convert_door(self, object: &Object) -> Value {
        let mut door = self.convert_area(object, &["x", "y"]);
        door["p"] = json!(u8::from(object.class == "portal"));
        for property in
            object.properties.iter().filter(|property| !["target", "map", "arrive_at"].contains(&&*property.name))
        {
            door[format!("t{}", property.name)] = convert_value(&property.value);
        }
        let Some(cell) = self.find_arrival_cell(object) else { return door };
        door["tx"] = convert_number(cell.x);
        door["ty"] = convert_number(cell.y);
        let mut rooms = self.0.objects().filter(|other| other.class == ROOM).map(|room| self.get_cell_bounds(room));
        if let Some(room) = rooms.find(|room| room.contains(cell + 0.5)).filter(|_| door.get("tcx").is_none()) {
            let corner = (room.keep_inside(cell + 0.5, VIEWPORT_SIZE) - VIEWPORT_SIZE / 2.0).round();
            door["tcx"] = convert_number(corner.x);
            door["tcy"] = convert_number(corner.y);
        }
        door
    }

    /// Returns a door's destination: the cell of its `target` or `arrive_at` object, or else its `x` and `y`.
    fn find_arrival_cell(self, door: &Object) -> Option<DVec2> {
        let field = |name| door.properties.get(name);
        let name = field("arrive_at").and_then(PropertyValue::as_str);
        let linked = match field("target") {
            Some(&PropertyValue::Object(id)) if id != 0 => self.0.objects().find(|other| other.id == id),
            _ => None,
        };
        let named =
            || name.filter(|name| !name.is_empty()).and_then(|name| self.0.objects().find(|other| other.name == name));
        let given = || Some(DVec2::new(field("x")?.as_f64()?, field("y")?.as_f64()?));
        let is_local = get_text(door, "map").is_empty();
        linked
            .or_else(named)
            .filter(|_| is_local)
            .map(|target| self.get_cell_bounds(target).center().floor())
            .or_else(given)
    }

    fn build_shared_data(self, flags_start_areas: bool) -> Value {
        let is_solid =
            |gid| ["c", "solid"].iter().any(|name| self.get_tile_property(gid, name).is_some_and(PropertyValue::is_on));
        let solid =
            self.iter_visible_grids().rev().flat_map(|grid| self.iter_tiles(grid)).filter(|(_, gid)| is_solid(*gid));
        let checkpoints = self.iter_objects("checkpoints").zip(1..).map(|(object, id)| {
            let mut checkpoint = self.convert_area(object, &["x", "y", "w", "h"]);
            checkpoint["id"] = json!(id);
            if flags_start_areas {
                checkpoint["s"] = json!(u8::from(object.class == "start"));
            }
            checkpoint
        });
        json!({
            "width": self.0.size.x,
            "height": self.0.size.y,
            "tilesize": self.0.tile_size.x,
            "collisions": solid.map(|(index, _)| index).collect::<Value>(),
            "doors": self.iter_objects("doors").map(|object| self.convert_door(object)).collect::<Value>(),
            "checkpoints": checkpoints.collect::<Value>(),
        })
    }

    fn build_client_data(self) -> Value {
        let mut world = self.build_shared_data(false);
        let mut stacks: Vec<Vec<u32>> = Vec::new();
        for (index, gid) in self.iter_visible_grids().flat_map(|grid| self.iter_tiles(grid)) {
            stacks.resize(stacks.len().max(index + 1), Vec::new());
            stacks[index].push(gid.number());
        }
        let stack = |stack: Vec<u32>| if stack.len() > 1 { json!(stack) } else { json!(stack.first().unwrap_or(&0)) };
        world["data"] = stacks.into_iter().map(stack).collect();
        let described = || self.0.described_tiles().map(|tile| tile.gid);
        world["high"] =
            described().filter(|&gid| self.get_tile_property(gid, "v").is_some()).map(|gid| gid.0).collect();
        world["animated"] = json!({});
        for (gid, (key, name)) in described().flat_map(|gid| [(gid, ("l", "length")), (gid, ("d", "delay"))]) {
            if let Some(value) = self.get_tile_property(gid, name) {
                world["animated"][gid.0.to_string()][key] = convert_value(value);
            }
        }
        for name in ["blocking", "plateau"] {
            world[name] = self.iter_layer_tiles(name).map(|(index, _)| index).collect();
        }
        let music = self.iter_objects("music").map(|object| {
            let mut area = self.convert_area(object, &["x", "y", "w", "h"]);
            area["id"] = json!(object.properties.get("id").and_then(PropertyValue::as_str));
            area
        });
        world["musicAreas"] = music.collect();
        world
    }

    fn build_server_data(self) -> Value {
        let mut world = self.build_shared_data(true);
        let roaming = self.iter_objects("roaming").zip(0..).map(|(object, id)| {
            let mut area = self.convert_area(object, &["x", "y", "width", "height"]);
            let creature = get_text(object, "creature");
            area["id"] = json!(id);
            area["type"] = json!(if creature.is_empty() { &object.class } else { creature });
            area["nb"] = object.properties.get("nb").map_or(json!(1), convert_value);
            area
        });
        world["roamingAreas"] = roaming.collect();
        let chest = |object: &Object, keys| {
            let mut chest = self.convert_area(object, keys);
            let items = get_text(object, "items");
            chest["i"] = items.split(',').filter_map(find_item_id).collect();
            chest
        };
        let areas = self.iter_objects("chestareas").map(|object| {
            let mut area = chest(object, &["x", "y", "w", "h"]);
            for property in object.properties.iter().filter(|property| property.name != "items") {
                area[format!("t{}", property.name)] = convert_value(&property.value);
            }
            area
        });
        world["chestAreas"] = areas.collect();
        world["staticChests"] = self.iter_objects("chests").map(|object| chest(object, &["x", "y"])).collect();
        let spawns = self
            .iter_layer_tiles("entities")
            .filter_map(|(index, gid)| Some((index.to_string(), self.get_tile_property(gid, "type")?.as_str()?)));
        world["staticEntities"] = spawns.collect();
        world
    }
}
