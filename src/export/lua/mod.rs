//! The table that Tiled's Lua exporter writes, for LÖVE and Solar2D.

mod cells;
mod table;

use std::sync::Arc;

use self::cells::CellWriter;
use self::table::{ExactNumber, Key, Table};
use super::{Format, gids};
use crate::Keyword;
use crate::geometry::{DVec2, IVec2};
use crate::map::{
    BlendMode, Content, Layer, Map, Object, Orientation, OverlayGrid, Properties, PropertyValue, Shape, Text, Tile,
    Tileset, TilesetSlot, WangSet,
};
use crate::project::{Error, LoadedMap, Result, export_mark};

pub const FORMAT: Format = Format {
    name: "lua",
    about: "The table of Tiled's Lua export with embedded tilesets, for LÖVE and Solar2D.",
    extensions: &["lua"],
    checkout_directories: &[],
    write: |job| job.write_map_files("lua", serialize),
    list_losses: |_, _| Vec::new(),
};

/// The number of objects that one thread formats at a time.
const OBJECTS_PER_TASK: usize = 256;

fn serialize(mut map: Map, loaded: &LoadedMap, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    gids::close_gid_gaps(&mut map);
    restore_source_values(&mut map, &loaded.map);
    let cell_writer = CellWriter::new(&map, warnings).map_err(|cause| Error::new(&loaded.path, cause))?;
    let mut bytes = b"return ".to_vec();
    Table::append(&mut bytes, 0, |table| write_map(table, &map, &cell_writer));
    bytes.push(b'\n');
    Ok(export_mark::insert_mark(bytes, 0, "-- ", ""))
}

/// Undoes what resolving has changed for stricter loaders, where Tiled's exporter keeps the values of `source`.
fn restore_source_values(map: &mut Map, source: &Map) {
    map.editor_settings.chunk_size = source.editor_settings.chunk_size;
    if source.next_layer_id != 0 && source.all_layers().all(|layer| layer.id != 0) {
        map.next_layer_id = source.next_layer_id;
    }
    if source.next_object_id != 0 && source.objects().all(|object| object.id != 0) {
        map.next_object_id = source.next_object_id;
    }
    let mut source_ids = source.objects().map(|object| object.id);
    let mut source_layers = source.all_layers();
    map.visit_layers_mut(|layer| {
        // A JSON file states the bounds of an infinite layer's chunks as its size.
        if let Some(Content::Tiles(tiles)) = source_layers.next().map(|layer| &layer.content)
            && let Some(stored) = tiles.stored.as_deref().filter(|stored| source.infinite && stored.chunked)
        {
            layer.size = stored.bounds.size();
        }
        for (object, id) in layer.objects_mut().into_iter().flat_map(|objects| objects.iter_mut()).zip(&mut source_ids)
        {
            if id != 0 && id != object.id {
                Arc::make_mut(object).id = id;
            }
        }
    });
    for slot in map.tilesets.iter_mut().filter(|slot| slot.tileset.image.is_none()) {
        let collection = Arc::make_mut(&mut slot.tileset);
        let source_collection = source.all_tilesets().into_iter().find(|tileset| tileset.name == collection.name);
        collection.columns = source_collection.and_then(|tileset| tileset.columns);
    }
}

fn write_map(table: &mut Table, map: &Map, cell_writer: &CellWriter) {
    table.add_value("version", &*map.version);
    table.add_value("luaversion", "5.1");
    table.add_value("tiledversion", &*map.tiled_version);
    table.add_value("class", &*map.class);
    table.add_value("orientation", map.orientation.word());
    table.add_value("renderorder", map.render_order.word());
    table.add_pair(["width", "height"], map.size.to_array());
    table.add_pair(["tilewidth", "tileheight"], map.tile_size.to_array());
    table.add_pair(["nextlayerid", "nextobjectid"], [map.next_layer_id, map.next_object_id]);
    table.add_optional("hexsidelength", (map.orientation == Orientation::Hexagonal).then_some(map.hex_side));
    if map.projection().is_staggered() {
        table.add_value("staggeraxis", map.stagger_axis.unwrap_or_default().word());
        table.add_value("staggerindex", map.stagger_index.unwrap_or_default().word());
    }
    if map.parallax_origin != DVec2::ZERO {
        table.add_table("parallaxorigin", |origin| origin.add_pair(["x", "y"], map.parallax_origin.to_array()));
    }
    table.add_optional("skewx", Some(map.skew.x).filter(|skew| *skew != 0));
    table.add_optional("skewy", Some(map.skew.y).filter(|skew| *skew != 0));
    table.add_optional("backgroundcolor", map.background);
    write_properties(table, &map.properties);
    table.add_sequence("tilesets", &map.tilesets, |table, slot| write_tileset(table, slot, cell_writer));
    table.add_sequence("layers", &map.layers, |table, layer| write_layer(table, layer, cell_writer));
}

fn write_properties(owner: &mut Table, properties: &Properties) {
    owner.add_table("properties", |table| {
        for property in properties.iter() {
            let key = Key::Quoted(&property.name);
            match &property.value {
                // Inside a class or a list, Tiled writes the bare id.
                PropertyValue::Object(id) => table.add_table(key, |reference| reference.add_value("id", *id)),
                value => write_property_value(table, key, value),
            }
        }
    });
}

fn write_property_value(table: &mut Table, key: Key, value: &PropertyValue) {
    match value {
        PropertyValue::Int(int) => table.add_value(key, *int),
        PropertyValue::Float(float) => table.add_value(key, ExactNumber(*float)),
        PropertyValue::Bool(flag) => table.add_value(key, *flag),
        PropertyValue::Object(id) => table.add_value(key, *id),
        PropertyValue::Class(members) => table.add_table(key, |class| {
            for member in members.iter() {
                write_property_value(class, Key::Quoted(&member.name), &member.value);
            }
        }),
        PropertyValue::List(items) => table.add_table(key, |list| {
            for item in items {
                write_property_value(list, Key::Next, &item.value);
            }
        }),
        text => table.add_value(key, &*text.to_text()),
    }
}

fn write_tileset(table: &mut Table, slot: &TilesetSlot, cell_writer: &CellWriter) {
    let tileset = &*slot.tileset;
    let max_tile_size =
        tileset.tiles.iter().map(|tile| tileset.declared_size(tile.id)).fold(tileset.tile_size, IVec2::max);
    table.add_value("name", &*tileset.name);
    table.add_value("firstgid", slot.first_gid);
    table.add_value("class", &*tileset.class);
    table.add_pair(["tilewidth", "tileheight"], max_tile_size.to_array());
    table.add_pair(["spacing", "margin"], [tileset.spacing, tileset.margin]);
    table.add_value("columns", tileset.columns.unwrap_or(0));
    if let Some(image) = &tileset.image {
        table.add_value("image", &*image.source);
        table.add_pair(["imagewidth", "imageheight"], image.size.to_array());
        table.add_optional("transparentcolor", image.color_key.map(|color| color.to_string()).as_deref());
    }
    table.add_optional("backgroundcolor", tileset.background);
    table.add_value("objectalignment", tileset.alignment.word());
    table.add_value("tilerendersize", tileset.render_size.word());
    table.add_value("fillmode", tileset.fill_mode.word());
    table.add_table("tileoffset", |offset| offset.add_pair(["x", "y"], tileset.offset.to_array()));
    let grid = tileset.grid.clone().unwrap_or(OverlayGrid { size: tileset.tile_size, ..OverlayGrid::default() });
    table.add_table("grid", |table| {
        table.add_value("orientation", grid.orientation.word());
        table.add_pair(["width", "height"], grid.size.to_array());
    });
    write_properties(table, &tileset.properties);
    table.add_sequence("wangsets", &tileset.wang_sets, write_wang_set);
    table.add_value("tilecount", tileset.tile_count.unwrap_or(0));
    table.add_sequence("tiles", list_tiles(tileset), |table, tile| write_tile(table, tile, cell_writer));
}

/// Returns the tiles that have data of their own, or all tiles if they have been rearranged.
fn list_tiles(tileset: &Tileset) -> impl Iterator<Item = &Tile> {
    let is_rearranged = !tileset.tiles.iter().is_sorted_by_key(|tile| tile.id);
    tileset.tiles.iter().filter(move |tile| is_rearranged || **tile != Tile { id: tile.id, ..Tile::default() })
}

fn write_tile(table: &mut Table, tile: &Tile, cell_writer: &CellWriter) {
    table.add_value("id", tile.id);
    table.add_optional("type", Some(&*tile.class).filter(|class| !class.is_empty()));
    if !tile.properties.is_empty() {
        write_properties(table, &tile.properties);
    }
    if let Some(image) = tile.image.as_ref().filter(|image| !image.is_blank()) {
        let size = if tile.crop_size.min_element() > 0 { tile.crop_size } else { image.size };
        table.add_value("image", &*image.source);
        if size != image.size || tile.crop_origin != IVec2::ZERO {
            table.add_pair(["x", "y"], tile.crop_origin.to_array());
        }
        table.add_pair(["width", "height"], size.to_array());
    }
    table.add_optional("probability", Some(tile.probability).filter(|probability| *probability != 1.0));
    if let Some(layer) = &tile.collision {
        table.add_table("objectGroup", |table| write_layer(table, layer, cell_writer));
    }
    let frames = tile.frames();
    if !frames.is_empty() {
        table.add_sequence("animation", frames, |table, frame| {
            table.add_pair(["tileid", "duration"], [frame.tile, frame.milliseconds]);
        });
    }
}

fn write_wang_set(table: &mut Table, set: &WangSet) {
    table.add_pair(["name", "class"], [&*set.name, &*set.class]);
    table.add_value("tile", set.tile);
    table.add_value("wangsettype", set.kind.unwrap_or_default().word());
    write_properties(table, &set.properties);
    table.add_sequence("colors", &set.colors, |table, color| {
        table.add_optional("color", color.color);
        table.add_pair(["name", "class"], [&*color.name, &*color.class]);
        table.add_value("probability", color.probability);
        table.add_value("tile", color.tile);
        write_properties(table, &color.properties);
    });
    let mut tiles: Vec<_> = set.tiles.iter().filter(|tile| tile.id.0 != [0; 8]).collect();
    tiles.retain(|tile| !(tile.flip_x || tile.flip_y || tile.flip_diagonal));
    tiles.sort_by_key(|tile| tile.tile);
    table.add_sequence("wangtiles", tiles, |table, tile| {
        table.add_value("wangid", &tile.id.0[..]);
        table.add_value("tileid", tile.tile);
    });
}

fn write_layer(table: &mut Table, layer: &Layer, cell_writer: &CellWriter) {
    let type_name = match &layer.content {
        Content::Tiles(_) => "tilelayer",
        Content::Objects(_) => "objectgroup",
        Content::Image(_) => "imagelayer",
        Content::Group(_) => "group",
    };
    table.add_value("type", type_name);
    table.add_optional("id", Some(layer.id).filter(|id| *id != 0));
    table.add_pair(["name", "class"], [&*layer.name, &*layer.class]);
    table.add_value("visible", layer.visible);
    table.add_value("opacity", layer.opacity);
    table.add_pair(["offsetx", "offsety"], layer.offset.to_array());
    table.add_pair(["parallaxx", "parallaxy"], layer.parallax.to_array());
    table.add_optional("tintcolor", layer.tint);
    table.add_optional("mode", (layer.blend != BlendMode::Normal).then(|| layer.blend.word()));
    write_properties(table, &layer.properties);
    match &layer.content {
        Content::Tiles(tiles) => cell_writer.write_cells(table, layer, &tiles.grid),
        Content::Objects(content) => {
            table.add_value("draworder", content.draw_order.word());
            table.add_parallel_sequence(
                "objects",
                &Vec::from_iter(content.objects.iter()),
                OBJECTS_PER_TASK,
                |list, object| {
                    list.add_table(Key::Next, |table| write_object(table, object));
                },
            );
        }
        Content::Image(content) => {
            let image = content.image.as_ref();
            let color_key = image.and_then(|image| image.color_key);
            table.add_value("image", image.map_or("", |image| &image.source));
            table.add_optional("transparentcolor", color_key.map(|color| color.to_string()).as_deref());
            table.add_pair(["repeatx", "repeaty"], [content.repeat_x, content.repeat_y]);
        }
        Content::Group(layers) => {
            table.add_sequence("layers", layers, |table, layer| write_layer(table, layer, cell_writer));
        }
    }
}

fn write_object(table: &mut Table, object: &Object) {
    let shape_name = match &object.shape {
        Shape::Rectangle => "rectangle",
        Shape::Ellipse => "ellipse",
        Shape::Capsule => "capsule",
        Shape::Point => "point",
        Shape::Polygon(_) => "polygon",
        Shape::Polyline(_) => "polyline",
        Shape::Text(_) => "text",
    };
    table.add_value("id", object.id);
    table.add_pair(["name", "type"], [&*object.name, &*object.class]);
    table.add_value("shape", shape_name);
    table.add_pair(["x", "y"], object.position.to_array());
    table.add_pair(["width", "height"], object.size.to_array());
    table.add_pair(["rotation", "opacity"], [object.rotation, object.opacity]);
    table.add_optional("gid", (!object.gid.is_empty()).then_some(object.gid.0));
    table.add_value("visible", object.visible);
    if let Some(points) = object.shape.points() {
        table.add_sequence(shape_name, points, |table, point| table.add_pair(["x", "y"], point.to_array()));
    }
    if let Shape::Text(text) = &object.shape {
        write_text(table, text);
    }
    write_properties(table, &object.properties);
}

/// Adds the text and those of its settings that differ from the defaults.
fn write_text(table: &mut Table, text: &Text) {
    let default = Text::default();
    table.add_value("text", &*text.text);
    table.add_optional("fontfamily", (text.font_family != default.font_family).then_some(&*text.font_family));
    table.add_optional("pixelsize", (text.pixel_size != default.pixel_size).then_some(text.pixel_size));
    table.add_optional("color", (text.color != default.color).then_some(text.color));
    let flags = [
        ("wrap", text.wrap),
        ("bold", text.bold),
        ("italic", text.italic),
        ("underline", text.underline),
        ("strikeout", text.strikeout),
    ];
    for (key, is_set) in flags {
        table.add_optional(key, is_set.then_some(true));
    }
    table.add_optional("kerning", (!text.kerning).then_some(false));
    table.add_optional("halign", (text.horizontal != default.horizontal).then(|| text.horizontal.word()));
    table.add_optional("valign", (text.vertical != default.vertical).then(|| text.vertical.word()));
}
