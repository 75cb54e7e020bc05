//! Custom properties, with classes and lists.

use crate::format::Result;
use crate::format::tree::{Input, Items, Out, Output, Reader, Scalar, When, Writer, scalar_text};
use crate::geometry::Color;
use crate::map::{ClassUsage, Name, Properties, Property, PropertyValue, Syntax, Value};

const LIST: (&str, &str, &str) = ("properties", "property", "properties");

/// A property's `bool`, which unlike all others is a word in XML.
#[derive(PartialEq)]
pub struct WordFlag(pub bool);

impl Scalar for WordFlag {
    const EXPECTED: Option<&'static str> = bool::EXPECTED;

    fn parse(value: &Value) -> Option<Self> {
        bool::parse(value).map(Self)
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        match syntax {
            Syntax::Xml => Value::Text(if self.0 { "true" } else { "false" }.into()),
            Syntax::Json => Value::Bool(self.0),
        }
    }
}

/// A property's colour, which always has its alpha and may be unset.
#[derive(PartialEq)]
struct FullColor(Option<Color>);

impl Scalar for FullColor {
    const EXPECTED: Option<&'static str> = Some("a colour");

    fn parse(value: &Value) -> Option<Self> {
        match value.as_str()? {
            "" => Some(Self(None)),
            text => Color::parse(text).map(|color| Self(Some(color))),
        }
    }

    fn spell(&self, _: Syntax) -> Value<'_> {
        Value::Text(self.0.map(Color::to_argb).unwrap_or_default().into())
    }
}

pub fn read_all(owner: &mut Reader) -> Result<Properties> {
    owner.wrapped_items(LIST, read).map(Properties)
}

pub fn read(reader: &mut Reader) -> Result<Property> {
    let name = reader.get("name")?;
    let mut type_name = Name::const_new("string");
    let typed = reader.field("type", &mut type_name)?;
    let custom_type = reader.get("propertytype")?;
    let says = |key| reader.peek(key).and_then(Value::as_str).is_some_and(|text| !text.trim().is_empty());
    let is_plain = reader.is_xml()
        && reader.peek("value").is_some()
        && !reader.has_child("properties")
        && !reader.has_child("item");
    let is_text =
        reader.is_xml() && reader.peek("value").is_none_or(|value| value.as_str() == Some("") && says(Value::TEXT));
    let key = if is_text { Value::TEXT } else { "value" };
    let value = match (PropertyValue::blank(&type_name), reader.is_xml()) {
        (blank, true) if is_plain => read_scalar(reader, key, blank)?,
        (PropertyValue::Class(_), true) => PropertyValue::Class(read_all(reader)?),
        (PropertyValue::List(_), true) => PropertyValue::List(reader.items("value", &["item"], |_, item| read(item))?),
        (blank, false) if !typed || reader.peek(key).is_some_and(|value| !value.is_scalar()) => match reader.raw(key) {
            Some(value) => read_untyped(value, reader.input)?,
            None => blank,
        },
        (blank, _) => read_scalar(reader, key, blank)?,
    };
    Ok(Property { name, value, custom_type, form: reader.finish() })
}

pub fn read_scalar(reader: &mut Reader, key: &'static str, blank: PropertyValue) -> Result<PropertyValue> {
    fn typed<T: Scalar>(reader: &mut Reader, key: &'static str, mut value: T) -> Option<T> {
        T::parse(reader.peek(key)?)?;
        reader.field(key, &mut value).ok().map(|_| value)
    }
    if reader.peek(key).is_none() {
        return Ok(blank);
    }
    let is_finite = reader.peek(key).and_then(Value::as_f64).is_some_and(f64::is_finite);
    let value = match blank {
        PropertyValue::String(_) => Some(PropertyValue::String(reader.get(key)?)),
        PropertyValue::File(_) => Some(PropertyValue::File(reader.get(key)?)),
        PropertyValue::Int(_) => typed(reader, key, 0).map(PropertyValue::Int),
        PropertyValue::Float(_) if is_finite => typed(reader, key, 0.0).map(PropertyValue::Float),
        PropertyValue::Object(_) => typed(reader, key, 0).map(PropertyValue::Object),
        PropertyValue::Bool(_) => typed(reader, key, WordFlag(false)).map(|flag| PropertyValue::Bool(flag.0)),
        PropertyValue::Color(_) => typed(reader, key, FullColor(None)).map(|color| PropertyValue::Color(color.0)),
        _ => None,
    };
    match value {
        Some(value) => Ok(value),
        None => Ok(PropertyValue::Other { type_name: blank.type_name().into(), text: reader.get::<Name>(key)?.into() }),
    }
}

/// A JSON value whose type must be told from its shape, as in a class.
pub fn read_untyped<'a>(value: Value<'a>, input: &Input<'a>) -> Result<PropertyValue> {
    let bare = |name: &str, value| Result::Ok(Property::new(name, read_untyped(value, input)?));
    Ok(match value {
        Value::Bool(flag) => PropertyValue::Bool(flag),
        Value::Int(int) => PropertyValue::Int(int),
        Value::Float(float) => PropertyValue::Float(float),
        Value::Text(text) => PropertyValue::String(text.into()),
        Value::Null => PropertyValue::Other { type_name: "null".into(), text: "".into() },
        Value::Cells(cells) => PropertyValue::List(
            cells.into_iter().map(|int| Property::new("", PropertyValue::Int(int.into()))).collect(),
        ),
        Value::Node(members) => {
            let members = members.into_iter().map(|(name, value)| bare(&name, value));
            PropertyValue::Class(Properties(members.collect::<Result<_>>()?))
        }
        Value::List(items) => {
            let items = items.into_iter().map(|item| {
                let is_typed =
                    item.get("type").is_some_and(|kind| kind.as_str().is_some()) && item.get("value").is_some();
                if is_typed {
                    return read(&mut input.reader("value", item)?);
                }
                // A form without keys marks an item that stood as a bare value.
                Ok(Property { form: input.reader("value", Value::Node(Vec::new()))?.finish(), ..bare("", item)? })
            });
            PropertyValue::List(items.collect::<Result<_>>()?)
        }
    })
}

pub fn write_all<'a>(owner: &mut Writer<'a>, properties: &'a Properties) {
    owner.wrapped_items(LIST, &properties.0, |property, output| write(property, When::Always, output));
}

/// `named` is `Changed` for the items of a list.
pub(super) fn write<'a>(property: &'a Property, named: When, output: &'a Output) -> Out<'a> {
    let mut writer = Writer::new(output, "a property", &property.form);
    if named == When::Changed && !writer.is_xml() && writer.keeps_form() && !writer.had("type") {
        return write_untyped(&property.value, output);
    }
    writer.field("name", &property.name, &Name::default(), named);
    writer.computed("type", Name::from(property.value.type_name()), Name::const_new("string"), When::InJson);
    writer.field("propertytype", &property.custom_type, &Name::default(), When::Changed);
    let multiline = property.value.as_str().is_some_and(|text| text.contains('\n'));
    let stood_as = |key| writer.keeps_form() && writer.had(key);
    // Tiled passes over element text that is only white space.
    let is_blank = property.value.as_str().is_some_and(|text| text.trim().is_empty());
    let as_text = stood_as(Value::TEXT) || (multiline && !is_blank && !stood_as("value"));
    let key = if writer.is_xml() && as_text { Value::TEXT } else { "value" };
    match &property.value {
        PropertyValue::String(text) | PropertyValue::File(text) => {
            writer.field(key, text, &Name::default(), When::Always)
        }
        PropertyValue::Int(int) => writer.field(key, int, &0, When::Always),
        PropertyValue::Float(float) => writer.field(key, float, &0.0, When::Always),
        PropertyValue::Object(id) => writer.field(key, id, &0, When::Always),
        PropertyValue::Bool(flag) => writer.computed(key, WordFlag(*flag), WordFlag(false), When::Always),
        PropertyValue::Color(color) => writer.computed(key, FullColor(*color), FullColor(None), When::Always),
        PropertyValue::Other { text, .. } => writer.computed(key, Name::from(&**text), Name::default(), When::Always),
        PropertyValue::Class(members) if writer.is_xml() => write_all(&mut writer, members),
        PropertyValue::Class(_) | PropertyValue::List(_) => {
            writer.flattened("properties");
            if !writer.keeps_form() {
                note_lost_types(property, output);
            }
            writer.put("value", write_untyped(&property.value, output));
        }
    }
    writer.finish()
}

fn write_untyped<'a>(value: &'a PropertyValue, output: &'a Output) -> Out<'a> {
    Out::Value(match value {
        PropertyValue::String(text) | PropertyValue::File(text) => Value::Text(text.as_str().into()),
        PropertyValue::Int(int) => Value::Int(*int),
        PropertyValue::Float(float) => float.spell(Syntax::Json),
        PropertyValue::Bool(flag) => Value::Bool(*flag),
        PropertyValue::Object(id) => Value::Int((*id).into()),
        PropertyValue::Color(color) => FullColor(*color).spell(Syntax::Json).into_owned(),
        PropertyValue::Other { type_name, .. } if &**type_name == "null" => Value::Null,
        PropertyValue::Other { text, .. } => Value::Text((&**text).into()),
        PropertyValue::Class(members) => {
            let members =
                members.iter().map(|member| (member.name.as_str().into(), write_untyped(&member.value, output)));
            return Out::Node(members.collect());
        }
        PropertyValue::List(items) => {
            return Out::Items(Items::new(items, |item| ("item", write(item, When::Changed, output))));
        }
    })
}

/// Names the members whose type neither JSON nor the Tiled project will remember.
fn note_lost_types(class: &Property, output: &Output) {
    let PropertyValue::Class(members) = &class.value else { return };
    let declared = output.types.get_class_members(&class.custom_type, ClassUsage::PROPERTY);
    for member in members.iter() {
        let told_by_shape = match &member.value {
            PropertyValue::Float(float) => scalar_text(&float.spell(Syntax::Json), Syntax::Json).contains(['.', 'e']),
            PropertyValue::Color(_)
            | PropertyValue::File(_)
            | PropertyValue::Object(_)
            | PropertyValue::Other { .. } => false,
            _ => true,
        };
        let is_declared = declared.is_some_and(|declared| declared.get(&member.name).is_some());
        let keeps_type = is_declared || (told_by_shape && member.custom_type.is_empty());
        if !keeps_type {
            let type_name = if member.custom_type.is_empty() { member.value.type_name() } else { &member.custom_type };
            output.notes.add(format!(
                "Member `{}` of class `{}` keeps its value but not its type ({type_name}): JSON leaves that to a \
                 .tiled-project, and none declares it",
                member.name, class.custom_type
            ));
        }
        note_lost_types(member, output);
    }
}
