//! The root of a map file.

use super::cells::{self, PackedLayers, PendingCells};
use super::{fields, layer, property, tileset};
use crate::format::tree::{Out, Output, Reader, When, Writer};
use crate::format::{FormatError, Result, excerpt, limits};
use crate::map::{Aside, EditorSettings, Keyword, Map, Name, Orientation, Syntax, Value};

fields!(read_header, write_header: Map {
    "tiledversion" Changed => tiled_version,
    "class" Changed => class,
    "orientation" Always => orientation,
    "renderorder" Always => render_order,
});

fields!(read_geometry, write_geometry: Map {
    "width" Always => size.x,
    "height" Always => size.y,
    "tilewidth" Always => tile_size.x,
    "tileheight" Always => tile_size.y,
    "infinite" Always => infinite,
});

fields!(read_rest, write_rest: Map {
    "staggeraxis" Changed => stagger_axis,
    "staggerindex" Changed => stagger_index,
    "skewx" Changed => skew.x,
    "skewy" Changed => skew.y,
    "parallaxoriginx" Changed => parallax_origin.x,
    "parallaxoriginy" Changed => parallax_origin.y,
    "backgroundcolor" Changed => background,
    "nextlayerid" Changed => next_layer_id,
    "nextobjectid" Changed => next_object_id,
});

fields!(read_chunk_size, write_chunk_size: EditorSettings {
    "width" Always => chunk_size.x,
    "height" Always => chunk_size.y,
});

fields!(read_export, write_export: EditorSettings {
    "target" Changed => export_target,
    "format" Changed => export_format,
});

pub fn read(reader: &mut Reader) -> Result<Map> {
    if let Some(word) = reader.peek("orientation").and_then(Value::as_str)
        && Orientation::from_word(word.trim()).is_none()
    {
        return Err(reader.error(format!("{} is not an orientation that Tiled has", excerpt(word))));
    }
    let mut map = Map { version: reader.get("version")?, ..Map::default() };
    read_kind(reader)?;
    read_header(reader, &mut map)?;
    map.compression_level = Aside(reader.get("compressionlevel")?);
    read_geometry(reader, &mut map)?;
    map.hex_side = reader.get("hexsidelength")?;
    read_rest(reader, &mut map)?;
    if map.tile_size.min_element() < 1 || map.tile_size.max_element() > limits::IMAGE_SIDE {
        return Err(reader.error(format!("`tilewidth` and `tileheight` must be from 1 to {}", limits::IMAGE_SIDE)));
    }
    // The size of an infinite map bounds nothing, so any will do that is not negative.
    if !map.infinite || map.size.min_element() < 0 {
        cells::check_size(reader, map.size)?;
    }
    map.editor_settings = read_editor_settings(reader)?;
    map.properties = property::read_all(reader)?;
    map.tilesets = reader.items("tilesets", &["tileset"], |_, item| tileset::read_slot(item))?;
    let mut pending = PendingCells::new(&map);
    map.layers = layer::read_all(reader, &mut pending)?;
    check_counts(&map)?;
    pending.decode_into(&mut map, reader.input)?;
    map.form = reader.finish();
    Ok(map)
}

/// Refuses a map with more layers or objects than the limits allow.
pub fn check_counts(map: &Map) -> Result<()> {
    let counts = [
        ("layers", map.all_layers().count(), limits::MAP_LAYERS),
        ("objects", map.all_layers().map(|layer| layer.objects().len()).sum(), limits::MAP_OBJECTS),
    ];
    for (noun, count, limit) in counts {
        if count > limit {
            return Err(FormatError::new(format!("the map has {count} {noun}, over the limit of {limit}")));
        }
    }
    Ok(())
}

pub fn write<'a>(map: &'a Map, packed: &'a PackedLayers, output: &'a Output) -> Out<'a> {
    let (mut writer, default) = (Writer::new(output, "the map", &map.form), Map::default());
    writer.field("version", &map.version, &default.version, When::Changed);
    write_kind(&mut writer, "map");
    write_header(&mut writer, map, &default);
    // JSON states the level even where it is the default, and XML does not.
    let level = match (writer.keeps_form(), output.syntax) {
        (true, _) => *map.compression_level,
        (false, Syntax::Json) => map.compression_level.or(Some(-1)),
        (false, Syntax::Xml) => map.compression_level.filter(|&level| level != -1),
    };
    writer.computed("compressionlevel", level, None, When::Changed);
    write_geometry(&mut writer, map, &default);
    let hexagonal = map.orientation == Orientation::Hexagonal;
    writer.field("hexsidelength", &map.hex_side, &0, if hexagonal { When::Always } else { When::Changed });
    write_rest(&mut writer, map, &default);
    write_editor_settings(&mut writer, &map.editor_settings);
    property::write_all(&mut writer, &map.properties);
    writer.items("tilesets", &map.tilesets, When::InJson, |slot| ("tileset", tileset::write_slot(slot, output)));
    layer::write_all(&mut writer, &map.layers, packed);
    writer.finish()
}

/// JSON's `type` key, which stands for XML's element name.
pub fn read_kind(reader: &mut Reader) -> Result<Name> {
    if reader.is_xml() { Ok(Name::default()) } else { reader.get("type") }
}

pub fn write_kind(writer: &mut Writer, kind: &'static str) {
    if !writer.is_xml() && (writer.had("type") || !writer.keeps_form()) {
        writer.put("type", Out::Value(Value::Text(kind.into())));
    }
}

pub fn read_editor_settings(reader: &mut Reader) -> Result<EditorSettings> {
    let mut settings = EditorSettings::default();
    reader.nested("editorsettings", |reader| {
        reader.nested("chunksize", |reader| read_chunk_size(reader, &mut settings))?;
        reader.nested("export", |reader| read_export(reader, &mut settings))
    })?;
    Ok(settings)
}

pub fn write_editor_settings<'a>(writer: &mut Writer<'a>, settings: &'a EditorSettings) {
    let default = EditorSettings::default();
    writer.nested("editorsettings", *settings != default, |writer| {
        let exported = !settings.export_target.is_empty() || !settings.export_format.is_empty();
        let sized = settings.chunk_size != default.chunk_size;
        writer.nested("chunksize", sized, |writer| write_chunk_size(writer, settings, &default));
        writer.nested("export", exported, |writer| write_export(writer, settings, &default));
    });
}
