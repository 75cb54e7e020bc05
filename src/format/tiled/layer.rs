//! Layers of all four kinds.

use std::sync::Arc;

use super::cells::{self, PackedLayers, PendingCells};
use super::{fields, image, map, object, property};
use crate::format::tree::{Out, Output, Reader, When, Writer};
use crate::format::{Result, excerpt};
use crate::geometry::DVec2;
use crate::map::{Content, DrawOrder, ImageLayer, Layer, ObjectLayer, TileLayer};

const ELEMENTS: &[&str] = &["layer", "objectgroup", "imagelayer", "group"];

fields!(read_identity, write_identity: Layer {
    "id" Changed => id,
    "name" InJson => name,
    "class" Changed => class,
});

fields!(read_look, write_look: Layer {
    "visible" InJson => visible,
    "locked" Changed => locked,
    "opacity" InJson => opacity,
    "tintcolor" Changed => tint,
});

fields!(read_depth, write_depth: Layer {
    "parallaxx" Changed => parallax.x,
    "parallaxy" Changed => parallax.y,
    "mode" Changed => blend,
});

fields!(read_repeat, write_repeat: ImageLayer {
    "repeatx" Changed => repeat_x,
    "repeaty" Changed => repeat_y,
});

pub fn read_all<'a>(reader: &mut Reader<'_, 'a>, pending: &mut PendingCells<'a>) -> Result<Vec<Layer>> {
    reader.items("layers", ELEMENTS, |element, item| read(element, item, pending))
}

fn read<'a>(element: &str, reader: &mut Reader<'_, 'a>, pending: &mut PendingCells<'a>) -> Result<Layer> {
    let kind = map::read_kind(reader)?;
    let mut layer = read_common(reader)?;
    layer.content = match reader.pick(element, &kind) {
        "layer" | "tilelayer" => {
            pending.read(reader, &mut layer)?;
            Content::Tiles(TileLayer::default())
        }
        "objectgroup" => Content::Objects(read_objects(reader)?),
        "imagelayer" => {
            let mut content = ImageLayer { image: image::read(reader)?, ..ImageLayer::default() };
            read_repeat(reader, &mut content)?;
            Content::Image(content)
        }
        "group" => Content::Group(read_all(reader, pending)?),
        other => return Err(reader.error(format!("{} is not a type of layer", excerpt(other)))),
    };
    layer.form = reader.finish();
    Ok(layer)
}

/// The object layer inside a tile.
pub fn read_collision(reader: &mut Reader) -> Result<Box<Layer>> {
    map::read_kind(reader)?;
    let mut layer = read_common(reader)?;
    layer.content = Content::Objects(read_objects(reader)?);
    layer.form = reader.finish();
    Ok(Box::new(layer))
}

fn read_common(reader: &mut Reader) -> Result<Layer> {
    let mut layer = Layer::new("", Content::Group(Vec::new()));
    read_identity(reader, &mut layer)?;
    layer.position = DVec2::new(reader.get("x")?, reader.get("y")?);
    layer.size = (reader.get("width")?, reader.get("height")?).into();
    layer.offset = DVec2::new(reader.get("offsetx")?, reader.get("offsety")?);
    read_look(reader, &mut layer)?;
    read_depth(reader, &mut layer)?;
    layer.properties = property::read_all(reader)?;
    Ok(layer)
}

fn read_objects(reader: &mut Reader) -> Result<ObjectLayer> {
    Ok(ObjectLayer {
        color: reader.get("color")?,
        draw_order: reader.get("draworder")?,
        objects: reader.many_items("objects", "object", |item| object::read(item).map(Arc::new))?.into_iter().collect(),
    })
}

pub fn write_all<'a>(writer: &mut Writer<'a>, layers: &'a [Layer], packed: &'a PackedLayers) {
    let output = writer.output;
    writer.items("layers", layers, When::InJson, move |layer| write(layer, Some(packed), output));
}

/// The layer with its element's name. `packed` is needed for all but object layers.
pub fn write<'a>(layer: &'a Layer, packed: Option<&'a PackedLayers>, output: &'a Output) -> (&'static str, Out<'a>) {
    let (element, kind) = match layer.content {
        Content::Tiles(_) => ("layer", "tilelayer"),
        Content::Objects(_) => ("objectgroup", "objectgroup"),
        Content::Image(_) => ("imagelayer", "imagelayer"),
        Content::Group(_) => ("group", "group"),
    };
    let (mut writer, default) =
        (Writer::new(output, "a layer", &layer.form), Layer::new("", Content::Group(Vec::new())));
    map::write_kind(&mut writer, kind);
    if let Content::Objects(content) = &layer.content {
        writer.field("color", &content.color, &None, When::Changed);
        writer.field("draworder", &content.draw_order, &DrawOrder::TopDown, When::InJson);
    }
    write_identity(&mut writer, layer, &default);
    // Only TMX reads an old image layer's position as its offset.
    let moved = !writer.keeps_form() && layer.own_offset() != layer.offset;
    let (position, offset) = if moved { (DVec2::ZERO, layer.position) } else { (layer.position, layer.offset) };
    writer.computed("x", position.x, 0.0, When::InJson);
    writer.computed("y", position.y, 0.0, When::InJson);
    let cells = packed.and_then(|packed| packed.get(layer));
    let (size, sized) = cells.map_or((layer.size, When::Changed), |cells| (cells.bounds.size(), When::Always));
    writer.computed("width", size.x, 0, sized);
    writer.computed("height", size.y, 0, sized);
    write_look(&mut writer, layer, &default);
    let shifted = if offset == DVec2::ZERO { When::Changed } else { When::Always };
    let is_newly_shifted = offset != DVec2::ZERO && !writer.had("offsetx") && !writer.had("offsety");
    for (key, along) in [("offsetx", offset.x), ("offsety", offset.y)] {
        // Both must stand then: Tiled ignores an image layer's `offsety` without its `offsetx`.
        writer.computed(key, Some(along), (!is_newly_shifted).then_some(0.0), shifted);
    }
    write_depth(&mut writer, layer, &default);
    if let Content::Image(content) = &layer.content {
        write_repeat(&mut writer, content, &ImageLayer::default());
        image::write(&mut writer, content.image.as_ref(), When::InJson);
    }
    property::write_all(&mut writer, &layer.properties);
    match (&layer.content, packed, cells) {
        (Content::Tiles(tiles), _, Some(cells)) => cells::write(&mut writer, tiles, cells),
        (Content::Group(layers), Some(packed), _) => write_all(&mut writer, layers, packed),
        (Content::Objects(content), ..) => {
            let write = |index| ("object", object::write(&content.objects[index], output));
            writer.indexed_items("objects", content.objects.len(), When::InJson, write);
        }
        _ => {}
    }
    (element, writer.finish())
}
