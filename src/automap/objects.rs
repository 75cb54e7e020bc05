//! Objects as the output of rules. An output that the map already has is not added again, so a rerun changes nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::region::get_cell_bounds;
use super::rule::{OutputLayer, RuleTile};
use super::run::Run;
use super::tilesets::TilesetBinding;
use super::{LimitError, RuleId, RuleMap};
use crate::format::limits::MAP_OBJECTS;
use crate::geometry::{DVec2, IRect, IVec2, Rect};
use crate::map::{Aside, ElementKey, Gid, HasParts, Map, Object, Projection, PropertyValue, slot_of};
use crate::project::files;

/// A match whose output has objects.
#[derive(Clone, Copy)]
pub(super) struct ObjectPlacement {
    pub rule_id: RuleId,
    /// The index in `Rule::random_outputs`; `None` for the common output.
    pub random_index: Option<usize>,
    pub position: IVec2,
}

/// A copy of a rule map's object. It has the id of the original until it is stored.
struct OutputObject {
    layer: OutputLayer,
    object: Object,
    /// References are resolved among the objects with the same index.
    placement_index: usize,
    /// The id of the equal object that the map already has.
    existing_id: Option<u32>,
}

/// The objects to add to a map and to remove from it.
#[derive(Default)]
pub(super) struct ObjectChanges {
    outputs: Vec<OutputObject>,
    /// The objects of the map that equal one of `outputs`.
    existing_keys: FxHashSet<ElementKey>,
    /// The objects to remove, unless they are in `existing_keys`.
    pub removed_keys: FxHashSet<ElementKey>,
}

/// Finds equal objects by layer name and position, each once.
#[derive(Default)]
struct ObjectIndex<'a>(FxHashMap<(&'a str, [i64; 2]), Vec<&'a Object>>);

impl<'a> ObjectIndex<'a> {
    fn get_key(layer: &'a OutputLayer, object: &Object) -> (&'a str, [i64; 2]) {
        // A saved position has lost digits.
        (&layer.name, (object.position * 16.0).round().as_i64vec2().to_array())
    }

    fn insert(&mut self, layer: &'a OutputLayer, object: &'a Object) {
        self.0.entry(Self::get_key(layer, object)).or_default().push(object);
    }

    fn take_equal(&mut self, layer: &'a OutputLayer, object: &Object) -> Option<&'a Object> {
        let candidates = self.0.get_mut(&Self::get_key(layer, object))?;
        let expected = normalize_object(object);
        let index = candidates.iter().position(|candidate| normalize_object(candidate) == expected)?;
        Some(candidates.remove(index))
    }
}

/// Returns `object` without its position, its ids, and what depends on when it was loaded.
fn normalize_object(object: &Object) -> Object {
    let mut object = Object { id: 0, position: DVec2::ZERO, ..object.clone() };
    replace_references(&mut object, |_| Some(0));
    object.properties.sort_and_deduplicate();
    if let Some(instance) = &mut object.instance {
        instance.template = None;
        instance.overrides = Default::default();
    }
    object
}

fn replace_references(object: &mut Object, get_new_id: impl Fn(u32) -> Option<u32>) {
    object.visit_properties(|property| {
        if let PropertyValue::Object(id) = &mut property.value {
            *id = get_new_id(*id).unwrap_or(*id);
        }
    });
}

/// Returns the cells of `object` as Tiled finds them: from its position and size, without rotation or points.
pub(super) fn get_object_cells(map: &Map, object: &Object) -> IRect {
    let projection = map.projection();
    let frame = match map.tile_of(object) {
        Some(_) => map.place(&projection, object).frame,
        None => Rect::new(DVec2::ZERO, object.size),
    };
    let bounds = frame.translated(object.position);
    if projection.is_staggered() {
        // `max` can lie left of `min`. Such an object occupies no cell, but can overlap some.
        let [min, max] = [bounds.min, bounds.max].map(|point| find_nearest_cell(&projection, point));
        return IRect { min, max };
    }
    IRect::covering(Rect { min: bounds.min / projection.object_cell, max: bounds.max / projection.object_cell })
}

/// Returns the cell of a staggered or hexagonal map whose centre is nearest to `point`.
fn find_nearest_cell(projection: &Projection, point: DVec2) -> IVec2 {
    let candidates = IRect::new(projection.cell_at(point), IVec2::ONE).grown(1).cells();
    let get_distance = |cell: &IVec2| projection.cell_center(*cell).distance_squared(point);
    candidates.min_by(|left, right| get_distance(left).total_cmp(&get_distance(right))).expect("there are nine cells")
}

/// Whether `cells` of an object overlap a region within `bounds`. As in Tiled, a line on the grid overlaps if the
/// region has both its sides, and a point on a corner of the grid never does.
pub(super) fn overlaps_cells(cells: IRect, bounds: IRect, is_in_region: impl Fn(IVec2) -> bool) -> bool {
    let cells = IRect { min: cells.min.min(cells.max), max: cells.min.max(cells.max) };
    let flat_axes = IVec2::from(cells.size().cmpeq(IVec2::ZERO));
    let mut candidates =
        IRect { min: cells.min, max: cells.max.saturating_add(flat_axes) }.intersection(bounds).cells();
    flat_axes != IVec2::ONE && candidates.any(|cell| is_in_region(cell) && is_in_region(cell - flat_axes))
}

/// Returns the objects of the layer `layer_key` that overlap `cells`.
pub(super) fn find_overlapping_objects(map: &Map, layer_key: ElementKey, cells: &[IVec2]) -> Vec<ElementKey> {
    let bounds = get_cell_bounds(cells);
    let cells = FxHashSet::from_iter(cells);
    let objects = map.layer(layer_key).into_iter().flat_map(|layer| layer.objects().iter());
    let overlaps =
        |object: &Object| overlaps_cells(get_object_cells(map, object), bounds, |cell| cells.contains(&cell));
    objects.filter(|object| overlaps(object)).map(|object| *object.key).collect()
}

/// Returns the gid in `map` for `gid` of `rule_map`, and adds the tileset if `map` lacks it.
fn adopt_gid(gid: Gid, rule_map: &RuleMap, map: &mut Map) -> Gid {
    let slots = &rule_map.source.tilesets;
    let tile = slot_of(slots, gid).map(|slot_index| RuleTile {
        slot_index,
        id: gid.number() - slots[slot_index].first_gid,
        flags: gid.flags(),
    });
    let Some(RuleTile { slot_index, .. }) = tile else { return Gid::EMPTY };
    let find_gid = |map: &Map| TilesetBinding::new(&rule_map.tilesets, map).get_gid(tile);
    if find_gid(map).is_none() {
        rule_map.tilesets[slot_index].add_to_map(map);
    }
    find_gid(map).unwrap_or_default()
}

impl ObjectChanges {
    /// Returns the deletions of `run`, and the objects of its placements at positions for which `predicate` holds.
    pub fn from_run(run: &mut Run, predicate: impl Fn(IVec2) -> bool) -> Result<Self, LimitError> {
        let mut changes = Self { removed_keys: std::mem::take(&mut run.deleted_objects), ..Self::default() };
        let projection = run.map.projection();
        let mut gids = FxHashMap::default();
        for (placement_index, placement) in run.placements.iter().filter(|it| predicate(it.position)).enumerate() {
            let (rule_map, rule) = run.rules.get_rule(placement.rule_id);
            let output = placement.random_index.map_or(&rule.common_output, |index| &rule.random_outputs[index].1);
            let cell_offset = placement.position - rule.input_bounds.min;
            let offset = if projection.is_staggered() {
                let corner = get_cell_bounds(&rule.output_cells).min;
                projection.tile_origin(corner + cell_offset) - projection.tile_origin(corner)
            } else {
                cell_offset.as_dvec2() * projection.object_cell
            };
            for (layer_index, original) in &output.objects {
                let layer = rule_map.output_layers[*layer_index].clone();
                if run.layers[&layer].is_locked && !rule.options.ignores_lock {
                    continue;
                }
                let mut object = Object { key: Aside::default(), ..Object::clone(original) };
                object.position += offset;
                object.gid = *gids
                    .entry((placement.rule_id.rule_map_index, object.gid))
                    .or_insert_with(|| adopt_gid(original.gid, rule_map, &mut run.map));
                object.visit_paths(|path| {
                    *path = files::rebase_reference(&rule_map.source.directory, &run.map.directory, path).into();
                });
                changes.outputs.push(OutputObject { layer, object, placement_index, existing_id: None });
            }
            if changes.outputs.len() > MAP_OBJECTS {
                return Err(LimitError(format!("the rules output more than the limit of {MAP_OBJECTS} objects")));
            }
        }
        changes.find_existing_objects(run);
        Ok(changes)
    }

    fn find_existing_objects(&mut self, run: &Run) {
        if self.outputs.is_empty() {
            return;
        }
        let mut index = ObjectIndex::default();
        for (target, layer) in
            run.layers.iter().filter_map(|(target, layer)| Some((target, run.map.layer(layer.key?)?)))
        {
            for object in layer.objects().iter() {
                index.insert(target, object);
            }
        }
        for OutputObject { layer, object, existing_id, .. } in &mut self.outputs {
            if let Some(existing) = index.take_equal(layer, object) {
                *existing_id = Some(existing.id);
                self.existing_keys.insert(*existing.key);
            }
        }
    }

    /// Makes these the changes from the output `previous`: its objects that the rules no longer produce are removed.
    /// With `keeps_deletions`, those that they still produce and that the map lacks are not added again.
    pub fn subtract_previous(&mut self, previous: &Self, keeps_deletions: bool) {
        self.removed_keys.extend(&previous.existing_keys);
        if !keeps_deletions {
            return;
        }
        let mut index = ObjectIndex::default();
        for output in previous.outputs.iter().filter(|output| output.existing_id.is_none()) {
            index.insert(&output.layer, &output.object);
        }
        let is_deleted =
            Vec::from_iter(self.outputs.iter().map(|it| index.take_equal(&it.layer, &it.object).is_some()));
        let mut is_deleted = is_deleted.into_iter();
        self.outputs.retain(|_| is_deleted.next() != Some(true));
    }

    pub fn adds_to_layer(&self, layer: &OutputLayer) -> bool {
        layer.is_object_layer && self.outputs.iter().any(|output| output.layer == *layer)
    }

    /// Applies the changes to `map`. New objects get ids, and references between those of one match follow them.
    pub fn store_objects(mut self, map: &mut Map, get_layer_key: impl Fn(&OutputLayer) -> Option<ElementKey>) {
        self.removed_keys.retain(|key| !self.existing_keys.contains(key));
        if !self.removed_keys.is_empty() {
            map.visit_layers_mut(|layer| {
                if let Some(objects) = layer.objects_mut() {
                    objects.retain(|object| !self.removed_keys.contains(&*object.key));
                }
            });
        }
        let new_count = self.outputs.iter().filter(|output| output.existing_id.is_none()).count();
        if new_count == 0 {
            return;
        }
        let mut new_ids = map.take_object_ids(new_count as u32)..=u32::MAX;
        for outputs in self.outputs.chunk_by(|left, right| left.placement_index == right.placement_index) {
            let ids = Vec::from_iter(outputs.iter().map(|it| it.existing_id.or_else(|| new_ids.next()).unwrap_or(0)));
            let ids_by_original = FxHashMap::from_iter(outputs.iter().map(|it| it.object.id).zip(ids.iter().copied()));
            for (output, id) in outputs.iter().zip(ids).filter(|(output, _)| output.existing_id.is_none()) {
                let mut object = Object { id, ..output.object.clone() };
                replace_references(&mut object, |id| ids_by_original.get(&id).copied().filter(|_| id != 0));
                if let Some(objects) = get_layer_key(&output.layer).and_then(|key| map.layer_mut(key)?.objects_mut()) {
                    objects.push(object);
                }
            }
        }
    }
}
