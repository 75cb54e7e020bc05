//! The changes between two versions of a map, by layer, cell, object and property.
//!
//! Elements are matched by key and tiles by GID, so two maps that were read separately need [`align_versions`] first.

mod cells;
mod fields;
mod transfer;

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;

use self::cells::list_changed_regions;
use self::fields::{compare_fields, list_layer_fields, list_map_fields, list_object_fields};
pub use self::transfer::transfer_part;
use super::numbering::{list_slot_keys, unify_tilesets};
use super::{ElementKey, Layer, Map, Name, Object, TileGrid, adopt_keys};
use crate::format_count;
use crate::geometry::{DVec2, IRect};

/// The longest value that a description quotes, in characters.
const MAX_QUOTED_LENGTH: usize = 60;

/// A part of a map that can differ between two versions.
#[derive(Clone, Debug, PartialEq)]
pub enum MapPart {
    /// All of the map.
    Whole,
    /// The map's own attributes and properties.
    Attributes,
    /// The tileset with this source, or the embedded one with this name.
    Tileset(Name),
    /// A layer's attributes and properties, or all of a layer that only one version has.
    Layer(ElementKey),
    /// Cells that lie near each other.
    Cells {
        /// The tile layer.
        layer: ElementKey,
        /// Rows of adjacent cells.
        runs: Vec<IRect>,
    },
    /// An object.
    Object(ElementKey),
}

/// What happened to a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// Only the new version has it.
    Added,
    /// Only the old version has it.
    Removed,
    /// Both have it, with different content.
    Changed,
}

/// An attribute or property whose value differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldChange {
    /// The attribute, or `property NAME`.
    pub name: String,
    /// `None` if the old version lacks it.
    pub old: Option<String>,
    /// `None` if the new version lacks it.
    pub new: Option<String>,
}

/// One difference between two versions of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// What differs.
    pub part: MapPart,
    /// How it differs.
    pub kind: ChangeKind,
    /// Names the part, as in "Object 12 `gate` on `Entities`".
    pub title: String,
    /// The differing values of a changed map, layer or object.
    pub fields: Vec<FieldChange>,
}

impl Change {
    /// Returns one line that names the part and what happened to it.
    pub fn format_description(&self) -> String {
        let verb = match self.kind {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
        };
        format!("{} {verb}{}", self.title, self.format_fields(|old, new| format!("{old} → {new}")))
    }

    /// Returns `: NAME VALUES; NAME VALUES`, or nothing without fields. `format_values` gets the old and the new value.
    pub fn format_fields(&self, format_values: impl Fn(&str, &str) -> String) -> String {
        let quote_value = |value: &Option<String>| match value {
            Some(text) if text.chars().nth(MAX_QUOTED_LENGTH).is_some() => {
                text.chars().take(MAX_QUOTED_LENGTH).chain(['…']).collect()
            }
            Some(text) => text.clone(),
            None => "(none)".to_owned(),
        };
        let mut text = String::new();
        for FieldChange { name, old, new } in &self.fields {
            let separator = if text.is_empty() { ':' } else { ';' };
            _ = write!(text, "{separator} {name} {}", format_values(&quote_value(old), &quote_value(new)));
        }
        text.replace(char::is_control, " ")
    }
}

impl MapPart {
    /// Returns the outlines of this part on the plane of `map`. Only cells and objects have any.
    pub fn list_outlines(&self, map: &Map, index: &MapIndex) -> Vec<Vec<DVec2>> {
        let projection = map.projection();
        let get_offset = |key: &ElementKey| index.layers.get(key).map_or(DVec2::ZERO, |entry| entry.offset);
        let (mut outlines, offset) = match self {
            Self::Cells { layer, runs } => {
                let first_cell = index.layers.get(layer).map(|entry| entry.layer.first_cell()).unwrap_or_default();
                let runs = runs.iter().map(|run| run.translated(first_cell));
                let outlines = if projection.is_staggered() {
                    runs.flat_map(IRect::cells).map(|cell| projection.cell_outline(cell)).collect()
                } else {
                    runs.map(|run| projection.block_outline(run).to_vec()).collect()
                };
                (outlines, get_offset(layer))
            }
            Self::Object(key) if let Some((layer, object)) = index.objects.get(key) => {
                let mut placement = map.place(&projection, object);
                placement.frame = placement.frame.grown((4.0 - placement.frame.size().min_element()).max(0.0));
                (vec![placement.corners().to_vec()], get_offset(&layer.key))
            }
            _ => (Vec::new(), DVec2::ZERO),
        };
        for point in outlines.iter_mut().flatten() {
            *point += offset;
        }
        outlines
    }
}

/// A layer with its position in the tree.
pub(super) struct LayerEntry<'a> {
    pub layer: &'a Layer,
    pub parent: Option<&'a Layer>,
    offset: DVec2,
}

/// The layers and objects of a map by key.
pub struct MapIndex<'a> {
    pub(super) layers: FxHashMap<ElementKey, LayerEntry<'a>>,
    pub(super) objects: FxHashMap<ElementKey, (&'a Layer, &'a Arc<Object>)>,
}

impl<'a> MapIndex<'a> {
    /// Indexes `map`.
    pub fn new(map: &'a Map) -> Self {
        let mut index = Self { layers: FxHashMap::default(), objects: FxHashMap::default() };
        let mut ancestors = Vec::new();
        for placed in map.placed_layers() {
            let layer = placed.layer;
            ancestors.truncate(placed.depth);
            index
                .layers
                .insert(*layer.key, LayerEntry { layer, parent: ancestors.last().copied(), offset: placed.offset });
            index.objects.extend(layer.objects().iter().map(|object| (*object.key, (layer, object))));
            ancestors.push(layer);
        }
        index
    }

    /// Returns a layer.
    pub fn get_layer(&self, key: ElementKey) -> Option<&'a Layer> {
        Some(self.layers.get(&key)?.layer)
    }

    /// Returns an object with its layer.
    pub fn get_object(&self, key: ElementKey) -> Option<(&'a Layer, &'a Arc<Object>)> {
        self.objects.get(&key).copied()
    }
}

/// Gives `old` the keys of `new`, and both the same GIDs for the same tiles. Those of `new` stay if they can.
pub fn align_versions(old: &mut Map, new: &mut Map) {
    adopt_keys(old, new);
    unify_tilesets(&mut [new, old]);
}

/// Returns the changes from `old` to `new`, in the order of the layers.
pub fn list_changes(old: &Map, new: &Map) -> Vec<Change> {
    let mut comparison = Comparison { old, new, indices: [old, new].map(MapIndex::new), changes: Vec::new() };
    let fields = compare_fields(list_map_fields(old), list_map_fields(new));
    comparison.add_field_change(MapPart::Attributes, || "The map".into(), fields);
    comparison.compare_tilesets();
    comparison.compare_order(MapPart::Attributes, "The map", &old.layers, &new.layers);
    for layer in new.all_layers() {
        comparison.compare_layer(layer);
    }
    for layer in old.all_layers() {
        comparison.add_removals(layer);
    }
    comparison.changes
}

/// The name of the field that reports a reordering of layers or objects.
pub const ORDER_FIELD: &str = "order";

struct Comparison<'a> {
    old: &'a Map,
    new: &'a Map,
    indices: [MapIndex<'a>; 2],
    changes: Vec<Change>,
}

fn format_layer_title(layer: &Layer) -> String {
    format!("Layer `{}`", layer.name.escape_debug())
}

fn format_object_title(map: &Map, layer: &Layer, object: &Object) -> String {
    let id = if object.id == 0 { String::new() } else { format!(" {}", object.id) };
    let name = if object.name.is_empty() { map.class_of(object) } else { &object.name };
    let name = if name.is_empty() { String::new() } else { format!(" `{}`", name.escape_debug()) };
    format!("Object{id}{name} on `{}`", layer.name.escape_debug())
}

impl Comparison<'_> {
    fn add_change(&mut self, part: MapPart, kind: ChangeKind, title: String) {
        self.changes.push(Change { part, kind, title, fields: Vec::new() });
    }

    fn add_field_change(&mut self, part: MapPart, get_title: impl FnOnce() -> String, fields: Vec<FieldChange>) {
        if !fields.is_empty() {
            self.changes.push(Change { part, kind: ChangeKind::Changed, title: get_title(), fields });
        }
    }

    fn compare_tilesets(&mut self) {
        let [old_slots, new_slots] = [self.old, self.new]
            .map(|map| IndexMap::<_, _>::from_iter(list_slot_keys(map).into_iter().zip(&map.tilesets)));
        for key in new_slots.keys().chain(old_slots.keys().filter(|key| !new_slots.contains_key(*key))) {
            let kind = match (old_slots.get(key), new_slots.get(key)) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Removed,
                (Some(old), Some(new)) if new.source.is_empty() && old.tileset != new.tileset => ChangeKind::Changed,
                _ => continue,
            };
            self.add_change(MapPart::Tileset(key.clone()), kind, format!("Tileset `{}`", key.escape_debug()));
        }
    }

    /// Reports if the layers that are in both lists have another order.
    fn compare_order(&mut self, part: MapPart, title: &str, old: &[Layer], new: &[Layer]) {
        let [old_keys, new_keys] = [old, new].map(|layers| Vec::from_iter(layers.iter().map(|layer| *layer.key)));
        if is_reordered(&old_keys, &new_keys) {
            let [old, new] =
                [old, new].map(|layers| Some(Vec::from_iter(layers.iter().map(|layer| &*layer.name)).join(", ")));
            self.add_field_change(part, || title.into(), vec![FieldChange { name: ORDER_FIELD.into(), old, new }]);
        }
    }

    fn compare_layer(&mut self, layer: &Layer) {
        let key = *layer.key;
        let title = format_layer_title(layer);
        let new_entry = &self.indices[1].layers[&key];
        let old_layer = self.indices[0].get_layer(key);
        if let Some(old_entry) = self.indices[0].layers.get(&key) {
            let mut fields = compare_fields(list_layer_fields(old_entry.layer), list_layer_fields(layer));
            let parents = [old_entry.parent, new_entry.parent];
            if parents[0].map(|parent| *parent.key) != parents[1].map(|parent| *parent.key) {
                let [old, new] = parents.map(|parent| parent.map(|parent| parent.name.to_string()));
                fields.push(FieldChange { name: "group".into(), old, new });
            }
            self.add_field_change(MapPart::Layer(key), || title.clone(), fields);
        } else {
            self.add_change(MapPart::Layer(key), ChangeKind::Added, title.clone());
        }
        if let Some(old_layer) = old_layer {
            self.compare_order(MapPart::Layer(key), &title, old_layer.children(), layer.children());
            let [old_keys, new_keys] =
                [old_layer, layer].map(|layer| Vec::from_iter(layer.objects().iter().map(|object| *object.key)));
            if is_reordered(&old_keys, &new_keys) {
                let field = FieldChange { name: ORDER_FIELD.into(), old: None, new: Some("objects reordered".into()) };
                self.add_field_change(MapPart::Layer(key), || title, vec![field]);
            }
        }
        if let Some(grid) = layer.grid() {
            self.compare_cells(layer, old_layer.and_then(Layer::grid).unwrap_or(&TileGrid::default()), grid);
        }
        for object in layer.objects().iter() {
            self.compare_object(layer, object);
        }
    }

    fn compare_cells(&mut self, layer: &Layer, old: &TileGrid, new: &TileGrid) {
        for runs in list_changed_regions(old, new) {
            let is_empty = |grid: &TileGrid| {
                let mut get_gid = grid.cursor();
                runs.iter().flat_map(|run| run.cells()).all(|cell| get_gid(cell).is_empty())
            };
            let kind = match (is_empty(old), is_empty(new)) {
                (true, _) => ChangeKind::Added,
                (_, true) => ChangeKind::Removed,
                _ => ChangeKind::Changed,
            };
            let bounds = runs.iter().copied().fold(IRect::default(), IRect::union);
            let cell_count = runs.iter().map(|run| run.area() as usize).sum();
            let mut title = format!(
                "{} of `{}` at {},{}",
                format_count(cell_count, "cell"),
                layer.name.escape_debug(),
                bounds.min.x,
                bounds.min.y
            );
            if cell_count > 1 {
                _ = write!(title, " to {},{}", bounds.max.x - 1, bounds.max.y - 1);
            }
            self.add_change(MapPart::Cells { layer: *layer.key, runs }, kind, title);
        }
    }

    fn compare_object(&mut self, layer: &Layer, object: &Arc<Object>) {
        let part = MapPart::Object(*object.key);
        let map = self.new;
        let Some((old_layer, old_object)) = self.indices[0].get_object(*object.key) else {
            self.add_change(part, ChangeKind::Added, format_object_title(map, layer, object));
            return;
        };
        let mut fields = Vec::new();
        if old_object != object {
            fields = compare_fields(list_object_fields(self.old, old_object), list_object_fields(map, object));
        }
        if *old_layer.key != *layer.key {
            let [old, new] = [old_layer, layer].map(|layer| Some(layer.name.to_string()));
            fields.push(FieldChange { name: "layer".into(), old, new });
        }
        self.add_field_change(part, || format_object_title(map, layer, object), fields);
    }

    /// Reports what the new version lacks of a `layer` of the old one.
    fn add_removals(&mut self, layer: &Layer) {
        if !self.indices[1].layers.contains_key(&*layer.key) {
            self.add_change(MapPart::Layer(*layer.key), ChangeKind::Removed, format_layer_title(layer));
            if let Some(grid) = layer.grid() {
                self.compare_cells(layer, grid, &TileGrid::default());
            }
        }
        for object in layer.objects().iter() {
            if !self.indices[1].objects.contains_key(&*object.key) {
                let title = format_object_title(self.old, layer, object);
                self.add_change(MapPart::Object(*object.key), ChangeKind::Removed, title);
            }
        }
    }
}

/// Returns whether the keys that both lists have are in different orders.
fn is_reordered(old_keys: &[ElementKey], new_keys: &[ElementKey]) -> bool {
    if old_keys == new_keys {
        return false;
    }
    let old_indices: FxHashMap<_, _> = old_keys.iter().zip(0..).collect();
    !new_keys.iter().filter_map(|key| old_indices.get(key)).is_sorted_by_key(|index: &usize| *index)
}
