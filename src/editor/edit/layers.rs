//! The layer tree: adding, removing, moving and merging layers.

use std::sync::Arc;

use super::cells::find_used_blocks;
use super::names::make_unique_name;
use super::objects::assign_new_ids;
use crate::geometry::DVec2;
use crate::map::{Aside, Content, ElementKey, Layer, Map, Name, Object, PlacedLayer, PropertyValue, rewrite_blocks};
use crate::project::{Project, TileFlags, list_marker_layers};

/// The position of a moved layer relative to a target layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayerPosition {
    Above,
    Below,
    Inside,
}

/// A direction in drawing order. `Up` is towards the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackDirection {
    Up,
    Down,
}

impl StackDirection {
    /// Returns the index next to `index` in this direction.
    pub fn step_index(self, index: usize) -> Option<usize> {
        index.checked_add_signed(if self == Self::Up { 1 } else { -1 })
    }
}

/// Returns the layers that are neither hidden nor locked, from bottom to top.
pub fn list_editable_layers(map: &Map) -> impl DoubleEndedIterator<Item = PlacedLayer<'_>> {
    map.placed_layers().into_iter().filter(|placed| placed.visible && !placed.locked)
}

/// Returns the tile layer to paint on if none is chosen: the one named `ground`, or else the one with most chunks.
pub fn find_default_tile_layer(map: &Map) -> Option<ElementKey> {
    // A layer of cells can be painted while it is hidden.
    let hidden_cells =
        map.placed_layers().into_iter().filter(|it| it.layer.is_cell_layer() && !it.visible && !it.locked);
    let layers = list_editable_layers(map).chain(hidden_cells);
    let tile_layers = layers.filter_map(|placed| Some((placed.layer, placed.layer.grid()?)));
    tile_layers
        .max_by_key(|(layer, grid)| (layer.name.eq_ignore_ascii_case("ground"), grid.chunks().take(1024).count()))
        .map(|(layer, _)| *layer.key)
}

/// The layer for a new object.
pub enum ObjectLayerChoice {
    /// An existing layer.
    Existing(ElementKey),
    /// The existing layer that the object's kind is bound to by name. It is used even if it is hidden.
    Bound(ElementKey),
    /// A layer of this name has to be added.
    New(String),
}

/// Chooses an object layer on which an object of `class` has that kind, preferring `current_layer`.
pub fn choose_object_layer(
    map: &Map,
    project: &Project,
    current_layer: Option<ElementKey>,
    class: &str,
) -> ObjectLayerChoice {
    let has_name = |layer: &Layer, name: &str| layer.name.eq_ignore_ascii_case(name);
    let current_layer = current_layer.and_then(|key| map.layer(key)).filter(|layer| layer.is_object_layer());
    let kind = project.rules.kind_named(class);
    if let Some(bound_name) = kind.map(|kind| &kind.kind.layer).filter(|name| !name.is_empty()) {
        let is_bound = |layer: &&Layer| layer.is_object_layer() && has_name(layer, bound_name);
        let layer = current_layer
            .filter(is_bound)
            .or_else(|| list_editable_layers(map).map(|placed| placed.layer).rfind(is_bound))
            .or_else(|| map.all_layers().rfind(is_bound));
        return layer
            .map_or(ObjectLayerChoice::New(bound_name.to_string()), |layer| ObjectLayerChoice::Bound(*layer.key));
    }

    let is_zone = kind.is_some_and(|kind| kind.is_zone);
    let (default_name, opposite_name) = if is_zone { ("Zones", "Entities") } else { ("Entities", "Zones") };
    let is_bound_to_any_kind = |layer: &Layer| {
        project.rules.all_kinds().any(|other| !other.kind.layer.is_empty() && has_name(layer, &other.kind.layer))
    };
    let is_suitable = |layer: &&Layer| layer.is_object_layer() && (kind.is_none() || !is_bound_to_any_kind(layer));
    let candidates: Vec<_> = list_editable_layers(map).map(|placed| placed.layer).filter(is_suitable).collect();
    let plural_name = format!("{class}s");
    let named_layer =
        candidates.iter().copied().rfind(|layer| has_name(layer, default_name) || has_name(layer, &plural_name));
    let is_for_other_kinds = |layer: &Layer| kind.is_some() && named_layer.is_some() && has_name(layer, opposite_name);
    let layer = current_layer.filter(|layer| is_suitable(layer) && !is_for_other_kinds(layer)).or(named_layer);
    match (layer, kind) {
        (Some(layer), _) => ObjectLayerChoice::Existing(*layer.key),
        (None, None) => candidates
            .last()
            .map_or(ObjectLayerChoice::New("Objects".into()), |layer| ObjectLayerChoice::Existing(*layer.key)),
        // The layer with the default name is hidden or locked, so it is left alone.
        (None, Some(kind)) if map.all_layers().any(|layer| has_name(layer, default_name)) => {
            ObjectLayerChoice::New(format!("{}s", kind.name))
        }
        (None, Some(_)) => ObjectLayerChoice::New(default_name.into()),
    }
}

/// Adds a layer with a unique name above `below`, or else on top, and returns its key.
pub fn add_layer(map: &mut Map, name: &str, content: Content, below: Option<ElementKey>) -> ElementKey {
    let name = make_unique_name(name, |name| map.all_layers().any(|layer| layer.name.eq_ignore_ascii_case(name)));
    let layer = map.new_layer(&name, content);
    let key = *layer.key;
    match below.and_then(|below| map.siblings_mut(below)) {
        Some((siblings, index)) => siblings.insert(index + 1, layer),
        None => map.layers.push(layer),
    }
    key
}

fn take_layer(map: &mut Map, key: ElementKey) -> Option<Layer> {
    map.siblings_mut(key).map(|(siblings, index)| siblings.remove(index))
}

/// Removes a layer, and returns the key of the nearest remaining sibling.
pub fn remove_layer(map: &mut Map, key: ElementKey) -> Option<ElementKey> {
    let (siblings, index) = map.siblings_mut(key)?;
    siblings.remove(index);
    siblings.get(index.saturating_sub(1)).map(|layer| *layer.key)
}

/// Inserts a copy with new ids above a layer, and returns the copy's key.
pub fn duplicate_layer(map: &mut Map, key: ElementKey) -> Option<ElementKey> {
    let mut copy = map.layer(key)?.clone();
    copy.name = make_unique_name(&copy.name, |name| map.all_layers().any(|layer| layer.name == name)).into();
    let mut objects = Vec::new();
    copy.visit_mut(&mut |layer| {
        layer.id = map.take_layer_id();
        layer.key = Aside::default();
        objects.extend(layer.objects().iter().map(|object| Object::clone(object)));
    });
    assign_new_ids(map, &mut objects);
    let mut objects = objects.into_iter();
    copy.visit_mut(&mut |layer| {
        if let Some(list) = layer.objects_mut() {
            *list = objects.by_ref().take(list.len()).collect();
        }
    });
    let copy_key = *copy.key;
    let (siblings, index) = map.siblings_mut(key)?;
    siblings.insert(index + 1, copy);
    Some(copy_key)
}

/// Moves a layer into a new group at its position, and returns the group's key.
pub fn group_layer(map: &mut Map, key: ElementKey) -> ElementKey {
    let group = add_layer(map, "Group", Content::Group(Vec::new()), Some(key));
    move_layer(map, key, group, LayerPosition::Inside);
    group
}

/// Moves a layer relative to `target`. Does nothing if that would put it inside itself or inside a plain layer.
pub fn move_layer(map: &mut Map, key: ElementKey, target: ElementKey, position: LayerPosition) {
    fn contains_layer(layer: &Layer, key: ElementKey) -> bool {
        *layer.key == key || layer.children().iter().any(|child| contains_layer(child, key))
    }
    let is_valid_target = map
        .layer(target)
        .is_some_and(|target| position != LayerPosition::Inside || matches!(target.content, Content::Group(_)));
    if !is_valid_target || map.layer(key).is_none_or(|layer| contains_layer(layer, target)) {
        return;
    }
    let Some(layer) = take_layer(map, key) else { return };
    let Some((siblings, index)) = map.siblings_mut(target) else { return };
    match (position, siblings[index].children_mut()) {
        (LayerPosition::Inside, Some(children)) => children.push(layer),
        (LayerPosition::Below, _) => siblings.insert(index, layer),
        _ => siblings.insert(index + 1, layer),
    }
}

fn find_parent(map: &Map, key: ElementKey) -> Option<&Layer> {
    map.all_layers().find(|layer| layer.children().iter().any(|child| *child.key == key))
}

fn find_sibling(map: &Map, key: ElementKey, direction: StackDirection) -> Option<&Layer> {
    let siblings = find_parent(map, key).map_or(&map.layers[..], Layer::children);
    siblings.get(direction.step_index(siblings.iter().position(|layer| *layer.key == key)?)?)
}

/// Moves a layer past its sibling in `direction`, or out of its group if it has none.
pub fn shift_layer(map: &mut Map, key: ElementKey, direction: StackDirection) {
    let Some(target) = find_sibling(map, key, direction).or(find_parent(map, key)).map(|layer| *layer.key) else {
        return;
    };
    let position = if direction == StackDirection::Up { LayerPosition::Above } else { LayerPosition::Below };
    move_layer(map, key, target, position);
}

/// Returns the layer next to `key` in drawing order, at any depth.
pub fn find_adjacent_layer(map: &Map, key: ElementKey, direction: StackDirection) -> Option<ElementKey> {
    let index = map.all_layers().position(|layer| *layer.key == key)?;
    map.all_layers().nth(direction.step_index(index)?).map(|layer| *layer.key)
}

/// Returns the sibling below `key`, if neither is locked and merging them would keep their cells in place.
pub fn find_merge_target(map: &Map, key: ElementKey) -> Option<ElementKey> {
    let placed = map.placed_layer(key)?;
    let upper = placed.layer;
    let lower = find_sibling(map, key, StackDirection::Down)?;
    let are_aligned_tile_layers = upper.grid().is_some()
        && lower.grid().is_some()
        && (upper.offset, upper.position, upper.size) == (lower.offset, lower.position, lower.size);
    let are_object_layers = upper.is_object_layer() && lower.is_object_layer();
    (!lower.locked && !placed.locked && (are_aligned_tile_layers || are_object_layers)).then_some(*lower.key)
}

/// Merges a layer into the result of [`find_merge_target`], and returns that layer's key.
pub fn merge_layer_down(map: &mut Map, key: ElementKey) -> Option<ElementKey> {
    let target = find_merge_target(map, key)?;
    let projection = map.projection();
    let upper = take_layer(map, key)?;
    let lower = map.layer_mut(target)?;
    lower.properties.inherit(&upper.properties);
    if let Some((upper_grid, lower_grid)) = upper.grid().zip(lower.grid_mut()) {
        let mut get_gid = upper_grid.cursor();
        rewrite_blocks(lower_grid, find_used_blocks(upper_grid), |cell, _| get_gid(cell));
    }
    let shift = projection.to_object(upper.offset - lower.offset) - projection.to_object(DVec2::ZERO);
    if let Some(objects) = lower.objects_mut() {
        let move_object = |object: &Arc<Object>| Object { position: object.position + shift, ..Object::clone(object) };
        objects.extend(upper.objects().iter().map(move_object));
    }
    Some(target)
}

/// What a layer is to the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayerFlag {
    /// Every tile on it is solid.
    Solid,
    /// It is drawn over the player.
    Above,
    /// It is not drawn in the game.
    Marker,
}

impl LayerFlag {
    /// Returns the name of the property that sets this flag.
    pub fn get_property(self, project: &Project) -> Name {
        let rules = &project.rules.tiles;
        let (rule, default_name) = match self {
            Self::Solid => (&rules.solid, "solid"),
            Self::Above => (&rules.above, "above"),
            Self::Marker => (&rules.marker, "hidden_in_play"),
        };
        rule.properties.first().cloned().unwrap_or(default_name.into())
    }
}

/// Returns the name of the property that makes a tile or a layer solid.
pub fn get_solid_property(project: &Project) -> Name {
    LayerFlag::Solid.get_property(project)
}

/// Returns whether a layer has `flag` by its name, class, properties or group.
pub fn has_layer_flag(map: &Map, project: &Project, key: ElementKey, flag: LayerFlag) -> bool {
    let rules = &project.rules.tiles;
    let layers = map.placed_layers();
    let mut layer_flags = layers.iter().zip(TileFlags::of_layers(rules, &layers));
    let flags = layer_flags.find(|(placed, _)| *placed.layer.key == key).map(|(_, flags)| flags.settled());
    match flag {
        LayerFlag::Solid => flags.is_some_and(|flags| flags.solid),
        LayerFlag::Above => flags.is_some_and(|flags| flags.above),
        LayerFlag::Marker => list_marker_layers(map, rules).contains(&key),
    }
}

/// Sets or clears `flag`. The property is stored only if the layer's name, class or group imply otherwise.
pub fn set_layer_flag(map: &mut Map, project: &Project, key: ElementKey, flag: LayerFlag, is_set: bool) {
    let property = flag.get_property(project);
    if let Some(layer) = map.layer_mut(key) {
        layer.properties.remove(&property);
    }
    if has_layer_flag(map, project, key, flag) != is_set
        && let Some(layer) = map.layer_mut(key)
    {
        layer.properties.set(&property, PropertyValue::Bool(is_set));
    }
}

/// Returns whether the game treats every tile of a layer as solid.
pub fn is_layer_solid(map: &Map, project: &Project, key: ElementKey) -> bool {
    has_layer_flag(map, project, key, LayerFlag::Solid)
}

pub fn set_layer_solid(map: &mut Map, project: &Project, key: ElementKey, is_solid: bool) {
    set_layer_flag(map, project, key, LayerFlag::Solid, is_solid);
}
