//! The custom types in a `.tiled-project`. Its commands and extensions are never read.

use super::property;
use crate::format::tree::{self, Input, Reader, Scalar, Source};
use crate::format::{FormatError, Result};
use crate::map::{ClassType, ClassUsage, CustomTypes, EnumType, Name, Properties, Syntax, Value};

/// Reads the classes and enums of a Tiled project file.
pub fn read_custom_types(bytes: &[u8]) -> Result<CustomTypes> {
    let source = Source::decode(bytes)?;
    let input = Input::new(&source.text, Syntax::Json);
    let mut root = tree::parse(&source)?.root;
    rename_type_keys(&mut root, false);
    let mut project = input.reader("project", root)?;
    let mut types = CustomTypes { object_types_file: project.get("objectTypesFile")?, ..CustomTypes::default() };
    project.items("propertyTypes", &[], |_, reader| {
        let name: Name = reader.get("name")?;
        match reader.get::<Name>("type")?.as_str() {
            _ if name.is_empty() => {}
            "class" => types.classes.insert(name, read_class(reader)?),
            "enum" | "" => _ = types.enums.entry(name).or_insert(read_enum(reader)?),
            _ => {}
        }
        Ok(())
    })?;
    types.link_classes().map_err(FormatError::new)?;
    Ok(types)
}

/// Renames `propertyType`, the key of members and list items in a project file, to `propertytype` as in a map.
fn rename_type_keys(value: &mut Value, is_list_item: bool) {
    match value {
        Value::List(items) => {
            for item in items {
                rename_type_keys(item, true);
            }
        }
        Value::Node(entries) => {
            for (key, child) in entries {
                if is_list_item && key == "propertyType" {
                    *key = "propertytype".into();
                }
                rename_type_keys(child, false);
            }
        }
        _ => {}
    }
}

fn read_enum(reader: &mut Reader) -> Result<EnumType> {
    Ok(EnumType {
        values: reader.raw("values").unwrap_or_default().items().iter().filter_map(Name::parse).collect(),
        flags: reader.get("valuesAsFlags")?,
        stores_integers: reader.get::<Name>("storageType")? == "int",
    })
}

fn read_class(reader: &mut Reader) -> Result<ClassType> {
    let usage = match reader.raw("useAs") {
        Some(Value::List(names)) => {
            names.iter().filter_map(|name| ClassUsage::from_name(&name.as_str()?.to_ascii_uppercase())).collect()
        }
        // Tiled 1.8 has no `useAs`, and its classes are property values only.
        _ => ClassUsage::PROPERTY,
    };
    let members = reader.items("members", &[], |_, member| {
        // Tiled discards a member that has neither a value nor a custom type.
        let is_valid = member.peek("value").is_some() || member.peek("propertytype").is_some();
        is_valid.then(|| property::read(member)).transpose()
    })?;
    let mut members = Properties(members.into_iter().flatten().collect());
    for member in &mut members.0 {
        member.visit_mut(&mut |property| property.form = Default::default());
    }
    members.sort_and_deduplicate();
    Ok(ClassType { color: reader.get("color")?, usage, members })
}
