//! The conflicts of a merge, stored in the merged map so that it stays an ordinary Tiled file.
//!
//! They are an object layer with a marker for each conflict. A property of the layer holds their version of the
//! conflicting parts, as the text of a TMX map.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{AssetCache, link_map};
use crate::format::{self, FormatError};
use crate::geometry::{Color, DVec2, IRect, Rect, ivec2};
use crate::map::diff::{Change, ChangeKind, MapIndex, MapPart, transfer_part};
use crate::map::merge::BranchMerge;
use crate::map::{
    CellEncoding, Content, ElementKey, Layer, Map, Name, Object, ObjectLayer, PropertyValue, Syntax, adopt_keys,
    rewrite_blocks,
};

const FORMAT_VERSION: i64 = 1;
/// The layer's property that holds [`FORMAT_VERSION`], and marks it.
const VERSION_PROPERTY: &str = "playtile-conflicts";
/// The layer's property that holds their version.
const THEIRS_PROPERTY: &str = "theirs";
/// A marker's property that holds a [`StoredPart`] as JSON.
const PART_PROPERTY: &str = "conflict";
/// A marker's property that holds the result of [`format_conflict`].
const DESCRIPTION_PROPERTY: &str = "description";

/// A [`MapPart`] with IDs in place of keys.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredPart {
    Whole,
    Attributes,
    Tileset(Name),
    Layer(u32),
    /// Each run is `[x, y, length]`.
    Cells {
        layer: u32,
        runs: Vec<[i32; 3]>,
    },
    Object(u32),
}

/// Returns whether `layer` holds conflicts.
pub fn is_conflict_layer(layer: &Layer) -> bool {
    layer.is_object_layer() && layer.properties.get(VERSION_PROPERTY).is_some()
}

/// Returns the marker of each unresolved conflict, with its layer.
pub fn list_conflict_markers(map: &Map) -> impl Iterator<Item = (&Layer, &Arc<Object>)> {
    let layers = map.all_layers().filter(|layer| is_conflict_layer(layer));
    layers.flat_map(|layer| layer.objects().iter().map(move |marker| (layer, marker)))
}

/// Returns the line that describes the conflict of `marker`.
pub fn get_conflict_description(marker: &Object) -> &str {
    marker.properties.get(DESCRIPTION_PROPERTY).and_then(PropertyValue::as_str).unwrap_or(&marker.name)
}

/// Returns one line that says how the two sides differ in `conflict`.
pub fn format_conflict(conflict: &Change) -> String {
    let cause = match (conflict.kind, &conflict.part) {
        (_, MapPart::Whole) => "both sides changed it in ways that cannot be combined",
        (ChangeKind::Added, MapPart::Layer(_) | MapPart::Object(_)) => "ours deleted it, and theirs changed or uses it",
        (ChangeKind::Removed, MapPart::Layer(_) | MapPart::Object(_)) => {
            "theirs deleted it, and ours changed or uses it"
        }
        _ if conflict.fields.is_empty() => "changed on both sides",
        _ => {
            return conflict.title.clone()
                + &conflict.format_fields(|ours, theirs| format!("is {ours} in ours, {theirs} in theirs"));
        }
    };
    format!("{}: {cause}", conflict.title)
}

/// Returns the merged map, with a layer for its conflicts if it has any.
pub fn store_conflicts(BranchMerge { mut map, mut alternative, conflicts }: BranchMerge) -> Result<Map, FormatError> {
    if conflicts.is_empty() {
        return Ok(map);
    }
    // No ID of their version may be given out again.
    map.next_object_id = map.take_object_ids(0).max(alternative.take_object_ids(0));
    map.next_layer_id = map.clone().take_layer_id().max(alternative.clone().take_layer_id());
    assign_unique_ids(&mut map, &mut alternative, &conflicts);
    let first_id = map.take_object_ids(conflicts.len() as u32);
    let indices = [&map, &alternative].map(MapIndex::new);
    let mut markers = ObjectLayer { color: Color::parse("#ff3b30"), ..ObjectLayer::default() };
    for (offset, conflict) in conflicts.iter().enumerate() {
        let outlines = [&map, &alternative]
            .into_iter()
            .zip(&indices)
            .flat_map(|(map, index)| conflict.part.list_outlines(map, index));
        let projection = map.projection();
        let points: Vec<_> = outlines.flatten().map(|point| projection.to_object(point)).collect();
        let area =
            if points.is_empty() { Rect::new(DVec2::ZERO, map.tile_size.as_dvec2()) } else { Rect::around(points) };
        let id = first_id.saturating_add(offset as u32);
        let mut marker =
            Object { id, name: "conflict".into(), position: area.min, size: area.size(), ..Object::default() };
        let part = serde_json::to_string(&store_part(&conflict.part, &indices))?;
        marker.properties.set(PART_PROPERTY, PropertyValue::String(part.into()));
        marker.properties.set(DESCRIPTION_PROPERTY, PropertyValue::String(format_conflict(conflict).into()));
        markers.objects.push(marker);
    }
    let theirs = extract_parts(&alternative, &map, &conflicts);
    let text = format::write_map(&theirs, Syntax::Xml, &Default::default())?.bytes;
    let mut layer = map.new_layer("Merge conflicts", Content::Objects(markers));
    layer.properties.set(VERSION_PROPERTY, PropertyValue::Int(FORMAT_VERSION));
    layer.properties.set(THEIRS_PROPERTY, PropertyValue::String(format::decode_text(&text)?.as_ref().into()));
    map.layers.push(layer);
    Ok(map)
}

/// Gives an ID to each layer without one, and to each conflicting object whose ID is missing or repeated.
fn assign_unique_ids(map: &mut Map, alternative: &mut Map, conflicts: &[Change]) {
    let mut new_ids = FxHashMap::default();
    let layers = map.all_layers().chain(alternative.all_layers()).filter(|layer| layer.id == 0);
    for key in Vec::from_iter(layers.map(|layer| *layer.key)) {
        new_ids.entry(key).or_insert_with(|| map.take_layer_id());
    }
    let mut keys_by_id = FxHashMap::<u32, FxHashSet<ElementKey>>::default();
    for object in map.objects().chain(alternative.objects()) {
        keys_by_id.entry(object.id).or_default().insert(*object.key);
    }
    keys_by_id.retain(|id, keys| *id == 0 || keys.len() > 1);
    let ambiguous_keys: FxHashSet<_> = keys_by_id.into_values().flatten().collect();
    for conflict in conflicts {
        if let MapPart::Object(key) = conflict.part
            && ambiguous_keys.contains(&key)
        {
            new_ids.insert(key, map.next_object_id);
            map.next_object_id = map.next_object_id.saturating_add(1);
        }
    }
    for map in [map, alternative] {
        map.visit_layers_mut(|layer| layer.id = new_ids.get(&*layer.key).copied().unwrap_or(layer.id));
        map.edit_objects(|object| new_ids.contains_key(&*object.key), |object| object.id = new_ids[&*object.key]);
    }
}

fn store_part(part: &MapPart, indices: &[MapIndex; 2]) -> StoredPart {
    let get_layer_id = |key| indices.iter().find_map(|index| index.get_layer(key)).map_or(0, |layer| layer.id);
    match part {
        MapPart::Whole => StoredPart::Whole,
        MapPart::Attributes => StoredPart::Attributes,
        MapPart::Tileset(identity) => StoredPart::Tileset(identity.clone()),
        MapPart::Layer(key) => StoredPart::Layer(get_layer_id(*key)),
        MapPart::Cells { layer, runs } => StoredPart::Cells {
            layer: get_layer_id(*layer),
            runs: runs.iter().map(|run| [run.min.x, run.min.y, run.size().x]).collect(),
        },
        MapPart::Object(key) => StoredPart::Object(
            indices.iter().find_map(|index| index.get_object(*key)).map_or(0, |(_, object)| object.id),
        ),
    }
}

/// Returns `alternative` without the cells and objects in which it does not conflict with `map`.
fn extract_parts(alternative: &Map, map: &Map, conflicts: &[Change]) -> Map {
    let mut theirs = alternative.clone();
    if conflicts.iter().any(|conflict| conflict.part == MapPart::Whole) {
        return theirs;
    }
    let mut object_keys = FxHashSet::default();
    let mut runs_by_layer = FxHashMap::<ElementKey, Vec<IRect>>::default();
    for conflict in conflicts {
        match &conflict.part {
            MapPart::Object(key) => _ = object_keys.insert(*key),
            MapPart::Cells { layer, runs } => runs_by_layer.entry(*layer).or_default().extend(runs),
            _ => {}
        }
    }
    let shared_keys: FxHashSet<_> = map.all_layers().map(|layer| *layer.key).collect();
    theirs.visit_layers_mut(|layer| {
        let is_shared = shared_keys.contains(&*layer.key);
        match &mut layer.content {
            Content::Tiles(tiles) if is_shared => {
                let grid = std::mem::take(&mut tiles.grid);
                let mut get_gid = grid.cursor();
                rewrite_blocks(&mut tiles.grid, runs_by_layer.remove(&*layer.key).unwrap_or_default(), |cell, _| {
                    get_gid(cell)
                });
                *tiles.encoding = CellEncoding::Zlib;
            }
            Content::Objects(objects) if is_shared => {
                objects.objects.retain(|object| object_keys.contains(&*object.key))
            }
            _ => {}
        }
    });
    theirs
}

/// Their version of the parts that the markers of one layer name.
struct TheirVersion(Map);

impl TheirVersion {
    /// Parses it from a conflict `layer` of `map`.
    fn parse_layer(map: &Map, layer: &Layer, assets: &AssetCache) -> Result<Self, FormatError> {
        let version = layer.properties.get(VERSION_PROPERTY).and_then(PropertyValue::as_f64).unwrap_or_default();
        if version != FORMAT_VERSION as f64 {
            return Err(FormatError::new(format!("the conflicts have version {version}, expected {FORMAT_VERSION}")));
        }
        let text = layer.properties.get(THEIRS_PROPERTY).and_then(PropertyValue::as_str).unwrap_or_default();
        let mut theirs = Map { directory: map.directory.clone(), ..format::read_map(text.as_bytes())? };
        link_map(&mut theirs, assets);
        adopt_keys(&mut theirs, map);
        Ok(Self(theirs))
    }

    /// Makes the part that `marker` names in `map` as it is in their version.
    fn transfer_conflict(&self, map: &mut Map, marker: &Object) -> Result<(), FormatError> {
        let text = marker.properties.get(PART_PROPERTY).and_then(PropertyValue::as_str).unwrap_or_default();
        let maps = [&*map, &self.0];
        // If neither version has the element any more, a fresh key makes the transfer do nothing.
        let find_layer_key = |id| {
            maps.iter()
                .flat_map(|map| map.all_layers())
                .find(|layer| layer.id == id)
                .map(|layer| *layer.key)
                .unwrap_or_default()
        };
        let part = match serde_json::from_str(text)? {
            StoredPart::Whole => MapPart::Whole,
            StoredPart::Attributes => MapPart::Attributes,
            StoredPart::Tileset(identity) => MapPart::Tileset(identity),
            StoredPart::Layer(id) => MapPart::Layer(find_layer_key(id)),
            StoredPart::Cells { layer, runs } => {
                let to_run = |[x, y, length]: [i32; 3]| {
                    let [x, y, length] = [x, y, length].map(|value| value.clamp(-MAX_COORDINATE, MAX_COORDINATE));
                    IRect::new(ivec2(x, y), ivec2(length.min(format::limits::SIDE_CELLS), 1))
                };
                MapPart::Cells { layer: find_layer_key(layer), runs: runs.into_iter().map(to_run).collect() }
            }
            StoredPart::Object(id) => {
                let object = maps.iter().flat_map(|map| map.objects()).find(|object| object.id == id);
                MapPart::Object(object.map(|object| *object.key).unwrap_or_default())
            }
        };
        transfer_part(map, &self.0, &part);
        Ok(())
    }
}

/// Keeps the arithmetic on a hand-edited run from overflowing.
const MAX_COORDINATE: i32 = 1 << 29;

/// Makes the parts whose markers `predicate` selects as they are in their version. The markers stay.
pub fn take_their_side(
    map: &mut Map,
    predicate: impl Fn(&Object) -> bool,
    assets: &AssetCache,
) -> Result<(), FormatError> {
    let original_map = map.clone();
    for layer in original_map.all_layers().filter(|layer| is_conflict_layer(layer)) {
        let mut markers = layer.objects().iter().filter(|marker| predicate(marker)).peekable();
        if markers.peek().is_some() {
            let theirs = TheirVersion::parse_layer(map, layer, assets)?;
            for marker in markers {
                theirs.transfer_conflict(map, marker)?;
            }
        }
    }
    Ok(())
}

/// Removes the conflict markers that `predicate` selects, and each layer whose last marker that was.
pub fn remove_conflict_markers(map: &mut Map, predicate: impl Fn(&Object) -> bool) {
    let keys: Vec<_> = map.all_layers().filter(|layer| is_conflict_layer(layer)).map(|layer| *layer.key).collect();
    for key in keys {
        let Some((siblings, index)) = map.siblings_mut(key) else { continue };
        if let Some(markers) = siblings[index].objects_mut() {
            markers.retain(|marker| !predicate(marker));
        }
        if siblings[index].objects().is_empty() {
            siblings.remove(index);
        }
    }
}
