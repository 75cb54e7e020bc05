//! The object types files of Tiled before 1.9, in XML and JSON.

use super::property;
use crate::format::tree::{self, Document, Input, Reader, Source};
use crate::format::{FormatError, Result};
use crate::map::{ClassType, ClassUsage, Name, Properties, Property, PropertyValue, Syntax, Value};

/// Reads an object types file as the classes that Tiled imports from it, which apply to objects and tiles.
pub fn read_object_types(bytes: &[u8]) -> Result<Vec<(Name, ClassType)>> {
    let source = Source::decode(bytes)?;
    let Document { root_name, root, style } = tree::parse(&source)?;
    let root = match (style.syntax, root) {
        (Syntax::Xml, root) if root_name == "objecttypes" => root,
        (Syntax::Json, root @ Value::List(_)) => Value::Node(vec![("types".into(), root)]),
        _ => return Err(FormatError::new("it is not a Tiled object types file")),
    };
    Input::new(&source.text, style.syntax).reader(&root_name, root)?.items("types", &["objecttype"], |_, reader| {
        let members = reader.items("properties", &["property"], |_, member| read_member(member))?;
        let mut members = Properties(members);
        members.sort_and_deduplicate();
        let class = ClassType { color: reader.get("color")?, usage: ClassUsage::OBJECT | ClassUsage::TILE, members };
        Ok((reader.get("name")?, class))
    })
}

fn read_member(reader: &mut Reader) -> Result<Property> {
    let mut member = if reader.is_xml() {
        let name: Name = reader.get("name")?;
        let type_name: Name = reader.get("type")?;
        let mut value = PropertyValue::blank(if type_name.is_empty() { "string" } else { &type_name });
        if value.is_scalar() && reader.peek("default").is_some_and(|default| default.as_str() != Some("")) {
            value = property::read_scalar(reader, "default", value)?;
        }
        Property { custom_type: reader.get("propertytype")?, ..Property::new(&name, value) }
    } else {
        property::read(reader)?
    };
    member.visit_mut(&mut |property| property.form = Default::default());
    Ok(member)
}
