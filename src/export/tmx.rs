//! TMX restricted to what the `tiled` crate accepts.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Format, gids, resolve, verify};
use crate::geometry::{DVec2, IVec2};
use crate::map::{CellEncoding, Content, HasParts, Map, Object, Part, Properties, Property, PropertyValue, Syntax};
use crate::project::{Error, LoadedMap, Result};

pub const FORMAT: Format = Format {
    name: "tmx",
    about: "One TMX file with tilesets, templates and defaults filled in, checked against the `tiled` crate.",
    extensions: &["tmx", "xml"],
    checkout_directories: &[],
    write: |job| job.write_map_files("tmx", serialize),
    list_losses: |loaded, workspace| resolve::resolve_map(loaded, workspace).map(list_losses).unwrap_or_default(),
};

/// Serializes a resolved map, and verifies the result by reading it with the `tiled` crate.
pub fn serialize(mut map: Map, loaded: &LoadedMap, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    warnings.extend(gids::remove_rotation(&mut map));
    warnings.extend(normalize_map(&mut map));
    let bytes = resolve::serialize_map(&map, Syntax::Xml, loaded, warnings)?;
    verify::verify_with_tiled_crate(&bytes, &map)
        .map_err(|cause| Error::new(&loaded.path, format!("the `tiled` crate would not read its export: {cause}")))?;
    Ok(bytes)
}

/// Lists the data of a resolved map that the format omits.
pub fn list_losses(mut map: Map) -> Vec<String> {
    normalize_map(&mut map).into_iter().chain(gids::find_rotation_loss(&map)).collect()
}

/// Rewrites what the crate rejects, and returns the warnings about lost data.
fn normalize_map(map: &mut Map) -> IndexSet<String> {
    let mut warnings = IndexSet::new();
    map.visit_some_parts(
        |object| object.properties.iter().any(|property| !is_supported_scalar(&property.value)),
        &mut |part| {
            if let Part::Properties(properties) = part {
                normalize_properties(&mut properties.0, &mut warnings);
            }
        },
    );
    map.visit_layers_mut(|layer| {
        if let Content::Tiles(tiles) = &mut layer.content
            && *tiles.encoding == CellEncoding::Xml
        {
            *tiles.encoding = CellEncoding::Csv;
        }
    });
    map.edit_objects(has_empty_outline, add_origin_point);
    for tileset in map.tilesets.iter_mut().map(|slot| Arc::make_mut(&mut slot.tileset)) {
        for shape in tileset.shapes_mut().filter(|shape| has_empty_outline(shape)) {
            add_origin_point(Arc::make_mut(shape));
        }
        tileset.tile_size = tileset.tile_size.max(IVec2::ONE);
        for set in &mut tileset.wang_sets {
            if set.tiles.extract_if(.., |tile| tile.flip_x || tile.flip_y || tile.flip_diagonal).count() > 0 {
                warnings.insert(format!("The flipped tiles of the terrain set `{}` are left out of it", set.name));
            }
        }
    }
    warnings
}

fn has_empty_outline(object: &Object) -> bool {
    object.shape.points().is_some_and(Vec::is_empty)
}

fn add_origin_point(object: &mut Object) {
    if let Some(points) = object.shape.points_mut() {
        points.push(DVec2::ZERO);
    }
}

fn is_supported_scalar(value: &PropertyValue) -> bool {
    match value {
        PropertyValue::Int(int) => i32::try_from(*int).is_ok(),
        PropertyValue::Color(None) | PropertyValue::Other { .. } => false,
        other => other.is_scalar(),
    }
}

fn normalize_properties(properties: &mut Vec<Property>, warnings: &mut IndexSet<String>) {
    properties.retain_mut(|Property { name, value, .. }| {
        match value {
            _ if is_supported_scalar(value) => {}
            PropertyValue::Class(Properties(children)) | PropertyValue::List(children) => {
                normalize_properties(children, warnings);
            }
            PropertyValue::Color(None) => {
                warnings.insert(format!("The color `{name}` is not set, and is left out"));
                return false;
            }
            _ => {
                let type_name = value.type_name();
                warnings
                    .insert(format!("The property `{name}` becomes text: its value does not fit the type {type_name}"));
                *value = PropertyValue::String(value.to_text());
            }
        }
        true
    });
}
