//! The attributes and properties of a map, layer or object as text.

use indexmap::IndexMap;

use super::FieldChange;
use crate::Keyword;
use crate::geometry::{Color, DVec2};
use crate::map::numbering::get_tileset_identity;
use crate::map::{Content, Gid, Layer, Map, Object, Properties, Property, PropertyValue, Shape, slot_of};

/// Values by field name. Equal texts stand for equal values.
type Fields = IndexMap<String, String>;

pub(super) fn compare_fields(mut old: Fields, new: Fields) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    for (name, value) in new {
        let old_value = old.swap_remove(&name);
        if old_value.as_ref() != Some(&value) {
            changes.push(FieldChange { name, old: old_value, new: Some(value) });
        }
    }
    changes.extend(old.into_iter().map(|(name, value)| FieldChange { name, old: Some(value), new: None }));
    changes
}

fn format_pair(pair: impl Into<DVec2>) -> String {
    let pair = pair.into();
    format!("{},{}", pair.x, pair.y)
}

fn format_color(color: Option<Color>) -> String {
    color.map_or("(none)".into(), Color::to_argb)
}

fn quote_text(text: &str) -> String {
    format!("{text:?}")
}

fn collect_fields<const N: usize>(attributes: [(&str, String); N], properties: &Properties) -> Fields {
    let mut fields: Fields = attributes.into_iter().map(|(name, value)| (name.into(), value)).collect();
    for property in properties.iter() {
        add_property(&mut fields, format!("property {}", property.name), property);
    }
    fields
}

fn add_property(fields: &mut Fields, name: String, property: &Property) {
    let Property { value, custom_type, .. } = property;
    for (index, child) in value.children().iter().enumerate() {
        let child_name = match value {
            PropertyValue::List(_) => format!("{name}[{index}]"),
            _ => format!("{name}.{}", child.name),
        };
        add_property(fields, child_name, child);
    }
    let text = match value {
        PropertyValue::String(text) => quote_text(text),
        PropertyValue::Int(_) | PropertyValue::Bool(_) => value.to_text().into(),
        PropertyValue::Float(number) => format!("{number:?}"),
        _ => format!("{} {}", value.type_name(), value.to_text()).trim_end().into(),
    };
    fields.insert(name, if custom_type.is_empty() { text } else { format!("{text} ({custom_type})") });
}

/// Leaves out what is no part of the level: the file's versions, ID counters and editor settings.
pub(super) fn list_map_fields(map: &Map) -> Fields {
    let attributes = [
        ("class", quote_text(&map.class)),
        ("orientation", map.orientation.word().into()),
        ("render order", map.render_order.word().into()),
        ("size", format_pair(map.size)),
        ("tile size", format_pair(map.tile_size)),
        ("infinite", map.infinite.to_string()),
        ("hex side", map.hex_side.to_string()),
        ("stagger axis", map.stagger_axis.map_or("(none)", Keyword::word).into()),
        ("stagger index", map.stagger_index.map_or("(none)", Keyword::word).into()),
        ("skew", format_pair(map.skew)),
        ("parallax origin", format_pair(map.parallax_origin)),
        ("background", format_color(map.background)),
    ];
    collect_fields(attributes, &map.properties)
}

pub(super) fn list_layer_fields(layer: &Layer) -> Fields {
    let attributes = [
        ("name", quote_text(&layer.name)),
        ("class", quote_text(&layer.class)),
        ("position", format_pair(layer.position)),
        ("visible", layer.visible.to_string()),
        ("locked", layer.locked.to_string()),
        ("opacity", layer.opacity.to_string()),
        ("tint", format_color(layer.tint)),
        ("offset", format_pair(layer.offset)),
        ("parallax", format_pair(layer.parallax)),
        ("blend mode", layer.blend.word().into()),
    ];
    let mut fields = collect_fields(attributes, &layer.properties);
    match &layer.content {
        Content::Objects(objects) => {
            fields.insert("color".into(), format_color(objects.color));
            fields.insert("draw order".into(), objects.draw_order.word().into());
        }
        Content::Image(content) => {
            fields.insert("repeat".into(), format!("{},{}", content.repeat_x, content.repeat_y));
            if let Some(image) = &content.image {
                fields.insert("image".into(), quote_text(&image.source));
                fields.insert("transparent color".into(), format_color(image.color_key));
            }
        }
        Content::Tiles(_) | Content::Group(_) => {}
    }
    fields
}

pub(super) fn list_object_fields(map: &Map, object: &Object) -> Fields {
    let format_points = |points: &[DVec2]| Vec::from_iter(points.iter().map(|point| format_pair(*point))).join(" ");
    let shape = match &object.shape {
        Shape::Rectangle => "rectangle".into(),
        Shape::Ellipse => "ellipse".into(),
        Shape::Capsule => "capsule".into(),
        Shape::Point => "point".into(),
        Shape::Polygon(points) => format!("polygon {}", format_points(points)),
        Shape::Polyline(points) => format!("polyline {}", format_points(points)),
        Shape::Text(_) => "text".into(),
    };
    let attributes = [
        ("name", quote_text(&object.name)),
        ("class", quote_text(&object.class)),
        ("tile", format_tile(map, object.gid)),
        ("position", format_pair(object.position)),
        ("size", format_pair(object.size)),
        ("rotation", object.rotation.to_string()),
        ("opacity", object.opacity.to_string()),
        ("visible", object.visible.to_string()),
        ("shape", shape),
    ];
    let mut fields = collect_fields(attributes, &object.properties);
    if let Some(instance) = &object.instance {
        fields.insert("template".into(), quote_text(&instance.source));
    }
    if let Shape::Text(text) = &object.shape {
        let flags = [
            (text.wrap, " wrap"),
            (text.bold, " bold"),
            (text.italic, " italic"),
            (text.underline, " underline"),
            (text.strikeout, " strikeout"),
            (!text.kerning, " no-kerning"),
        ];
        let flags: String = flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
        let font = format!("{} {} {}{flags}", text.font_family, text.pixel_size, text.color.to_argb());
        fields.insert("text".into(), quote_text(&text.text));
        fields.insert("font".into(), font);
        fields.insert("alignment".into(), format!("{} {}", text.horizontal.word(), text.vertical.word()));
    }
    fields
}

/// Returns `TILESET:ID`, followed by the flip flags if there are any.
fn format_tile(map: &Map, gid: Gid) -> String {
    let Some(slot) = slot_of(&map.tilesets, gid).map(|index| &map.tilesets[index]) else {
        return if gid.is_empty() { "(none)".into() } else { gid.0.to_string() };
    };
    let flags = if gid.flags() == 0 { String::new() } else { format!(" flags {:04b}", gid.flags() >> 28) };
    format!("{}:{}{flags}", get_tileset_identity(slot), gid.number() - slot.first_gid)
}
