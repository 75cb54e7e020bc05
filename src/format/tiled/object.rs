//! Objects and templates.

use std::borrow::Cow;

use super::{fields, map, property, tileset};
use crate::format::Result;
use crate::format::tree::{Out, Output, Reader, Scalar, When, Writer, scalar_text};
use crate::geometry::{DVec2, dvec2};
use crate::map::{Instance, Map, Name, Object, Overrides, Shape, Syntax, Template, Text, Value};

fields!(read_font, write_font: Text {
    "fontfamily" Changed => font_family,
    "pixelsize" Changed => pixel_size,
    "wrap" Changed => wrap,
    "color" Changed => color,
    "bold" Changed => bold,
    "italic" Changed => italic,
    "underline" Changed => underline,
    "strikeout" Changed => strikeout,
    "kerning" Changed => kerning,
    "halign" Changed => horizontal,
    "valign" Changed => vertical,
});

/// Shapes that are only a mark: an empty element in XML, a flag in JSON.
const MARKS: [(&str, Shape); 3] = [("ellipse", Shape::Ellipse), ("capsule", Shape::Capsule), ("point", Shape::Point)];

impl Scalar for Vec<DVec2> {
    const EXPECTED: Option<&'static str> = Some("a list of points");

    fn parse(value: &Value) -> Option<Self> {
        let point = |x: &Value, y: &Value| Some(dvec2(f64::parse(x)?, f64::parse(y)?));
        match value {
            Value::List(points) => points.iter().map(|node| point(node.get("x")?, node.get("y")?)).collect(),
            other => {
                let pairs = other.as_str()?.split_ascii_whitespace().map(|pair| pair.split_once(','));
                pairs.map(|pair| point(&Value::Text(pair?.0.into()), &Value::Text(pair?.1.into()))).collect()
            }
        }
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        let points = self.iter().map(|point| (point.x.spell(syntax), point.y.spell(syntax)));
        match syntax {
            Syntax::Json => {
                Value::List(points.map(|(x, y)| Value::Node(vec![("x".into(), x), ("y".into(), y)])).collect())
            }
            Syntax::Xml => {
                let pairs = points.map(|(x, y)| format!("{},{}", scalar_text(&x, syntax), scalar_text(&y, syntax)));
                Value::Text(pairs.collect::<Vec<_>>().join(" ").into())
            }
        }
    }
}

/// The class of an object or tile, under either of its two keys.
pub fn read_class(reader: &mut Reader) -> Result<Name> {
    let said = |key| reader.peek(key).is_some_and(|value| value.as_str() != Some(""));
    let key = if said("class") || reader.peek("type").is_none() { "class" } else { "type" };
    reader.get(key)
}

pub fn write_class<'a>(writer: &mut Writer<'a>, class: &'a Name, when: When) {
    let key = ["class", "type"].into_iter().find(|key| writer.had(key)).unwrap_or(writer.output.type_key);
    writer.field(key, class, &Name::default(), when);
}

pub fn read(reader: &mut Reader) -> Result<Object> {
    let mut object =
        Object { id: reader.get("id")?, class: read_class(reader)?, gid: reader.get("gid")?, ..Object::default() };
    object.position = dvec2(reader.get("x")?, reader.get("y")?);
    let shape = read_shape(reader)?;
    let overrides = Overrides {
        name: reader.field("name", &mut object.name)?,
        width: reader.field("width", &mut object.size.x)?,
        height: reader.field("height", &mut object.size.y)?,
        rotation: reader.field("rotation", &mut object.rotation)?,
        opacity: reader.field("opacity", &mut object.opacity)?,
        visible: reader.field("visible", &mut object.visible)?,
        shape: shape.is_some(),
    };
    object.shape = shape.unwrap_or_default();
    let source: Name = reader.get("template")?;
    object.instance = (!source.is_empty()).then(|| Box::new(Instance { source, overrides, template: None }));
    object.properties = property::read_all(reader)?;
    object.form = reader.finish();
    Ok(object)
}

fn read_shape(reader: &mut Reader) -> Result<Option<Shape>> {
    for (key, shape) in MARKS {
        if if reader.is_xml() { reader.nested(key, |_| Ok(()))?.is_some() } else { reader.get(key)? } {
            return Ok(Some(shape));
        }
    }
    for (key, shape) in [("polygon", Shape::Polygon as fn(_) -> _), ("polyline", Shape::Polyline)] {
        let points =
            if reader.is_xml() { reader.nested(key, |child| child.get("points"))? } else { reader.get(key)? };
        if let Some(points) = points {
            return Ok(Some(shape(points)));
        }
    }
    reader.nested("text", |reader| {
        let mut text = Text { text: reader.get(reader.pick(Value::TEXT, "text"))?, ..Text::default() };
        read_font(reader, &mut text)?;
        Ok(Shape::Text(Box::new(text)))
    })
}

/// Gives tile objects without a width or height that of their tile, if they are new to JSON output. Tiled does that
/// when it reads TMX, but in JSON leaves them 0×0 if their tileset is embedded.
pub fn fill_tile_object_sizes<'m>(map: &'m Map, output: &Output) -> Cow<'m, Map> {
    let get_filled_size = |object: &Object| {
        if object.size.cmpne(DVec2::ZERO).all() {
            return None;
        }
        let keeps_layout = !output.is_fresh && object.form.as_ref().is_some_and(|form| form.syntax == Syntax::Json);
        let tile = map.tile_of(object).filter(|tile| !tile.tileset.missing && !keeps_layout)?;
        let size_is_known = object.instance.is_none() || object.template().is_some();
        size_is_known.then(|| tile.resolve_object_size(object.size))
    };
    let mut filled = Cow::Borrowed(map);
    if output.syntax == Syntax::Json && map.objects().any(|object| get_filled_size(object).is_some()) {
        filled.to_mut().edit_objects(
            |object| get_filled_size(object).is_some(),
            |object| object.size = get_filled_size(object).unwrap_or(object.size),
        );
    }
    filled
}

pub fn write<'a>(object: &'a Object, output: &'a Output) -> Out<'a> {
    write_placed(object, When::Always, output)
}

/// `position` says whether a position at the origin stands. In a template it does not.
fn write_placed<'a>(object: &'a Object, position: When, output: &'a Output) -> Out<'a> {
    let (mut writer, blank) = (Writer::new(output, "an object", &object.form), Object::blank());
    let overrides = object.overrides();
    // On an instance an absent field means "inherit", so it stands exactly when it overrides.
    macro_rules! inheritable {
        ($key:literal, $flag:ident, $($field:ident).+, $when:ident) => {
            match overrides {
                None => writer.field($key, &object.$($field).+, &blank.$($field).+, When::$when),
                Some(overrides) if overrides.$flag => writer.state($key, &object.$($field).+),
                Some(_) => writer.omit($key),
            }
        };
    }
    writer.field("id", &object.id, &0, When::Changed);
    match &object.instance {
        Some(instance) => writer.state("template", &instance.source),
        None => writer.omit("template"),
    }
    inheritable!("name", name, name, InJson);
    write_class(&mut writer, &object.class, if overrides.is_some() { When::Changed } else { When::InJson });
    writer.field("gid", &object.gid, &blank.gid, When::Changed);
    writer.field("x", &object.position.x, &0.0, position);
    writer.field("y", &object.position.y, &0.0, position);
    inheritable!("width", width, size.x, InJson);
    inheritable!("height", height, size.y, InJson);
    inheritable!("rotation", rotation, rotation, InJson);
    inheritable!("opacity", opacity, opacity, Changed);
    inheritable!("visible", visible, visible, InJson);
    property::write_all(&mut writer, &object.properties);
    note_ignored_overrides(object, output);
    if overrides.is_none_or(|overrides| overrides.shape) {
        write_shape(&mut writer, &object.shape);
    }
    writer.finish()
}

/// Tiled takes an instance's empty name, empty size or plain shape to mean "as in the template".
fn note_ignored_overrides(object: &Object, output: &Output) {
    let Some(Template { object: base, .. }) = object.template() else { return };
    let fields = [
        (object.name.is_empty() && object.name != base.name, "no name", "name"),
        (object.size.min_element() <= 0.0 && object.size != base.size, "no width or height", "size"),
        (object.shape == Shape::Rectangle && object.shape != base.shape, "a rectangle's shape", "shape"),
    ];
    for (_, own, field) in fields.into_iter().filter(|(is_ignored, ..)| *is_ignored) {
        output.notes.add(format!("Tiled gives an instance with {own} its template's {field}; detach it to avoid that"));
    }
}

fn write_shape<'a>(writer: &mut Writer<'a>, shape: &'a Shape) {
    for (key, mark) in MARKS {
        if !writer.is_xml() {
            writer.flattened(key);
            writer.computed(key, *shape == mark, false, When::Changed);
        } else if *shape == mark {
            writer.nested(key, true, |_| {});
        }
    }
    if let Some(points) = shape.points() {
        let key = if matches!(shape, Shape::Polygon(_)) { "polygon" } else { "polyline" };
        if writer.is_xml() {
            writer.nested(key, true, |child| child.state("points", points));
        } else {
            writer.flattened(key);
            writer.state(key, points);
        }
    }
    if let Shape::Text(text) = shape {
        writer.nested("text", true, |writer| {
            write_font(writer, text, &Text::default());
            writer.field(writer.pick(Value::TEXT, "text"), &text.text, &Name::default(), When::Always);
        });
    }
}

pub fn read_template(reader: &mut Reader) -> Result<Template> {
    map::read_kind(reader)?;
    let tileset = reader.child("tileset", tileset::read_slot)?;
    let object = reader.child("object", read)?.ok_or_else(|| reader.error("the template has no object"))?;
    Ok(Template { tileset, object, form: reader.finish(), ..Template::default() })
}

pub fn write_template<'a>(template: &'a Template, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "the template", &template.form);
    map::write_kind(&mut writer, "template");
    if let Some(slot) = &template.tileset {
        writer.put("tileset", tileset::write_slot(slot, output));
    }
    writer.put("object", write_placed(&template.object, When::Changed, output));
    writer.finish()
}
