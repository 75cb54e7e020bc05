//! Reads an export back through the `tiled` crate and compares it with the resolved map.

use std::path::Path;

use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{Content, Gid, Layer, Map, Object, Properties, Property, PropertyValue, Shape, Tile, TileGrid};

type VerifyResult = Result<(), String>;

fn require_match(is_equal: bool, describe_subject: impl FnOnce() -> String) -> VerifyResult {
    if is_equal { Ok(()) } else { Err(format!("{} reads differently", describe_subject())) }
}

/// The crate keeps numbers as `f32`.
fn is_near(expected: f64, actual: f32) -> bool {
    let expected = expected as f32;
    expected == actual || (expected - actual).abs() <= expected.abs() * 2.0 * f32::EPSILON
}

fn is_near_point(expected: DVec2, x: f32, y: f32) -> bool {
    is_near(expected.x, x) && is_near(expected.y, y)
}

pub fn verify_with_tiled_crate(bytes: &[u8], map: &Map) -> VerifyResult {
    let reader = |_: &Path| std::io::Result::Ok(bytes);
    let read = tiled::Loader::with_reader(reader).load_tmx_map("map.tmx").map_err(|error| error.to_string())?;
    let sizes = [read.width, read.height, read.tile_width, read.tile_height].map(|size| size as i32);
    require_match(sizes == [map.size.x, map.size.y, map.tile_size.x, map.tile_size.y], || "the map's size".into())?;
    require_match(has_same_properties(&map.properties, &read.properties), || "a property of the map".into())?;
    require_match(map.tilesets.len() == read.tilesets().len(), || "the list of tilesets".into())?;
    for (slot, actual) in map.tilesets.iter().zip(read.tilesets()) {
        let same_tile = |tile: &Tile| {
            actual.get_tile(tile.id).is_some_and(|read| {
                has_same_properties(&tile.properties, &read.properties) && read.user_type == tile.class
            })
        };
        let is_equal = slot.tileset.name == actual.name && slot.tileset.tiles.iter().all(same_tile);
        require_match(is_equal, || format!("the tileset {:?}", slot.tileset.name))?;
    }
    compare_layers(map, &map.layers, read.layers().collect())
}

fn compare_layers(map: &Map, expected: &[Layer], actual: Vec<tiled::Layer>) -> VerifyResult {
    require_match(expected.len() == actual.len(), || "the list of layers".into())?;
    expected.iter().zip(actual).try_for_each(|(layer, read)| {
        let describe_subject = || format!("the layer {:?}", layer.name);
        let has_same_attributes = layer.visible == read.visible
            && is_near(layer.opacity, read.opacity)
            && is_near_point(layer.offset, read.offset_x, read.offset_y)
            && is_near_point(layer.parallax, read.parallax_x, read.parallax_y);
        require_match(
            has_same_attributes && layer.name == read.name && has_same_properties(&layer.properties, &read.properties),
            describe_subject,
        )?;
        match (&layer.content, read.layer_type()) {
            (Content::Tiles(tiles), tiled::LayerType::Tiles(read)) => {
                require_match(has_same_cells(map, layer, &tiles.grid, &read), describe_subject)
            }
            (Content::Objects(content), tiled::LayerType::Objects(read)) => {
                require_match(content.objects.len() == read.object_data().len(), describe_subject)?;
                let mut pairs = content.objects.iter().zip(read.object_data());
                pairs.try_for_each(|(object, read)| {
                    require_match(is_same_object(map, object, read), || format!("object {}", object.id))
                })
            }
            (Content::Image(content), tiled::LayerType::Image(read)) => {
                require_match(content.image.is_some() == read.image.is_some(), describe_subject)
            }
            (Content::Group(layers), tiled::LayerType::Group(read)) => {
                compare_layers(map, layers, read.layers().collect())
            }
            _ => require_match(false, describe_subject),
        }
    })
}

fn has_same_cells(map: &Map, layer: &Layer, grid: &TileGrid, read: &tiled::TileLayer) -> bool {
    let mut gid_at = grid.cursor();
    let mut is_same = |cell: IVec2| {
        let actual = read.get_tile(cell.x, cell.y).map(|tile| {
            let flags = [(tile.flip_h, Gid::FLIP_X), (tile.flip_v, Gid::FLIP_Y), (tile.flip_d, Gid::DIAGONAL)];
            let number = map.tilesets[tile.tileset_index()].first_gid + tile.id();
            flags.iter().fold(number, |gid, (set, flag)| gid | (u32::from(*set) * flag))
        });
        actual.unwrap_or(0) == gid_at(cell).0
    };
    if map.infinite {
        grid.chunks().all(|(area, _)| area.cells().all(&mut is_same))
    } else {
        IRect::new(IVec2::ZERO, layer.size).cells().all(is_same)
    }
}

fn is_same_object(map: &Map, object: &Object, read: &tiled::ObjectData) -> bool {
    use tiled::ObjectShape as Actual;
    let same_shape = match (&object.shape, &read.shape) {
        (Shape::Polygon(expected), Actual::Polygon { points })
        | (Shape::Polyline(expected), Actual::Polyline { points }) => {
            expected.len() == points.len()
                && expected.iter().zip(points).all(|(expected, &(x, y))| is_near_point(*expected, x, y))
        }
        (Shape::Rectangle, Actual::Rect { width, height })
        | (Shape::Ellipse, Actual::Ellipse { width, height })
        | (Shape::Capsule, Actual::Capsule { width, height })
        | (Shape::Text(_), Actual::Text { width, height, .. }) => is_near_point(object.size, *width, *height),
        (Shape::Point, Actual::Point(..)) => true,
        _ => false,
    };
    same_shape
        && (object.id, &*object.name, &*object.class, object.visible)
            == (read.id(), &*read.name, &*read.user_type, read.visible)
        && is_near_point(object.position, read.x, read.y)
        && is_near(object.rotation, read.rotation)
        && map.tile(object.gid).map(|tile| tile.id) == read.tile_data().map(|tile| tile.id())
        && has_same_properties(&object.properties, &read.properties)
}

fn has_same_properties(expected: &Properties, actual: &tiled::Properties) -> bool {
    // The members of an undeclared class may repeat a name. The crate keeps one of them.
    let is_read = |property: &Property| {
        actual.get(property.name.as_str()).is_some_and(|read| is_same_value(&property.value, read))
    };
    expected
        .iter()
        .all(|property| is_read(property) || expected.iter().any(|other| other.name == property.name && is_read(other)))
}

fn is_same_value(expected: &PropertyValue, actual: &tiled::PropertyValue) -> bool {
    use tiled::PropertyValue as Actual;
    // XML itself normalizes line endings and cannot represent control characters.
    let normalize_text = |text: &str| text.trim().replace(|c: char| c.is_control() || c > '\u{fffc}', "");
    match (expected, actual) {
        (PropertyValue::String(expected), Actual::StringValue(actual))
        | (PropertyValue::File(expected), Actual::FileValue(actual)) => {
            expected == actual || normalize_text(expected) == normalize_text(actual)
        }
        (PropertyValue::Int(expected), Actual::IntValue(actual)) => *expected == i64::from(*actual),
        (PropertyValue::Float(expected), Actual::FloatValue(actual)) => is_near(*expected, *actual),
        (PropertyValue::Bool(expected), Actual::BoolValue(actual)) => expected == actual,
        (PropertyValue::Object(expected), Actual::ObjectValue(actual)) => expected == actual,
        (PropertyValue::Color(Some(expected)), Actual::ColorValue(actual)) => {
            expected.0 == [actual.red, actual.green, actual.blue, actual.alpha]
        }
        (PropertyValue::Class(expected), Actual::ClassValue { properties, .. }) => {
            has_same_properties(expected, properties)
        }
        (PropertyValue::List(expected), Actual::ListValue(actual)) => {
            expected.len() == actual.len()
                && expected.iter().zip(actual).all(|(expected, actual)| is_same_value(&expected.value, actual))
        }
        _ => false,
    }
}
