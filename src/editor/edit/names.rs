//! Display names of objects, and unique names for new elements.

use crate::map::{Map, Object, Shape};

/// Returns `base_name`, or `base_name` with the lowest number from 2 for which `is_taken` is false.
pub fn make_unique_name(base_name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = base_name.to_owned();
    let mut suffix = 1;
    while is_taken(&name) {
        suffix += 1;
        name = format!("{base_name} {suffix}");
    }
    name
}

/// Returns the name of `object`, or else its class or shape followed by its id.
pub fn get_object_title(map: &Map, object: &Object) -> String {
    let class = map.class_of(object);
    let type_name = match object.shape {
        _ if !class.is_empty() => class,
        _ if map.tile_of(object).is_some() => "tile",
        Shape::Rectangle => "rectangle",
        Shape::Ellipse => "ellipse",
        Shape::Capsule => "capsule",
        Shape::Point => "point",
        Shape::Polygon(_) => "polygon",
        Shape::Polyline(_) => "line",
        Shape::Text(_) => "text",
    };
    format_object_title(object, type_name)
}

/// Returns the name of `object` on one line, or else `type_name` followed by its id.
pub fn format_object_title(object: &Object, type_name: &str) -> String {
    match (object.name.as_str(), object.id) {
        ("", 0) => type_name.into(),
        ("", id) => format!("{type_name} {id}"),
        (name, _) => name.replace('\n', " "),
    }
}
