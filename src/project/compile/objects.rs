//! The objects of a map as entities, zones, places and solids.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::{self, PropertyResolver};
use super::cells::Body;
use super::rule_sets::{self, ResolvedRules};
use super::{TileFlags, within_reach};
use crate::engine::{
    Archetype, FieldType, LinkTarget, REQUIRES, Registry, Requirable, Setting, Spawn, TraitType, ZoneParts, cell_rect,
    cells_under, find_requirement_field,
};
use crate::geometry::{DVec2, IRect, Rect};
use crate::map::{ElementKey, Gid, Map, Name, Object, PlacedLayer, Projection, Properties, Shape};
use crate::project::inheritance::PropertyChain;
use crate::project::{Kind, KindMatch, Project};

/// What a map's objects came to.
#[derive(Default)]
pub struct Found {
    pub archetypes: Vec<Archetype>,
    pub spawns: Vec<Spawn>,
    pub zones: Vec<ZoneParts>,
    pub places: Vec<LinkTarget>,
    pub bodies: Vec<Body>,
    pub keys: FxHashMap<u32, ElementKey>,
    pub tiles: FxHashMap<u32, Gid>,
    pub entity_layer: Option<ElementKey>,
    /// Whether a zone, or an entity that can exist in the level, has a trait whose effects tools cannot foresee.
    pub has_custom_traits: bool,
    /// On an infinite map, the cells around all entities, zones and solids.
    pub cell_bounds: IRect,
}

struct Collector<'a> {
    map: &'a Map,
    project: &'a Project,
    registry: &'a Registry,
    found: Found,
    linked: FxHashSet<u32>,
    /// Archetypes by kind and values, so that objects which override alike share one.
    variants: FxHashMap<(usize, String), u32>,
    /// The same by kind and by the properties that override, which is far quicker to work out.
    by_overrides: FxHashMap<(usize, String), u32>,
    /// For each entity kind, the properties without a dot that its traits read.
    bound: Vec<Vec<&'a str>>,
    /// For each entity kind, the properties of the entities that have no object of their own.
    spawn_defaults: Vec<Option<&'a Properties>>,
    spare_id: Option<u32>,
    /// One for each archetype.
    archetype_usages: Vec<TraitUsage>,
    /// That of all zones together.
    zone_usage: TraitUsage,
}

/// What the traits and rules of an archetype or zone bring into a level.
#[derive(Default)]
struct TraitUsage {
    is_custom: bool,
    /// The indices of the archetypes that they may spawn.
    spawned_archetypes: Vec<u32>,
}

/// Measures objects in px of the game.
pub struct ObjectMeasurer<'a> {
    map: &'a Map,
    projection: Projection,
    pixel: DVec2,
}

impl<'a> ObjectMeasurer<'a> {
    pub fn new(map: &'a Map, pixel: DVec2) -> Self {
        Self { map, projection: map.projection(), pixel }
    }

    fn area(&self, object: &Object, layer: &PlacedLayer) -> Rect {
        let area =
            self.map.place(&self.projection, object).bounds().translated(layer.offset).scaled(self.pixel.recip());
        Rect { min: within_reach(area.min), max: within_reach(area.max) }
    }

    fn outline(&self, object: &Object, layer: &PlacedLayer) -> Vec<DVec2> {
        let outline = self.map.place(&self.projection, object).outline(&object.shape);
        outline.into_iter().map(|point| within_reach((point + layer.offset) / self.pixel)).collect()
    }

    pub fn place(&self, id: u32, object: &Object, layer: &PlacedLayer) -> LinkTarget {
        let mut path = if object.shape.points().is_some() { self.outline(object, layer) } else { Vec::new() };
        if let (Shape::Polygon(_), Some(&first)) = (&object.shape, path.first()) {
            path.push(first);
        }
        LinkTarget { id, name: object.name.clone(), area: self.area(object, layer), path }
    }
}

/// What an object that is of no kind is to the terrain, if anything.
pub fn terrain_use(map: &Map, project: &Project, object: &Object, layer: TileFlags<Option<bool>>) -> Option<TileFlags> {
    let flags = TileFlags::of_object(&project.rules.tiles, map, object).over(layer).settled();
    (flags.is_terrain() && !matches!(object.shape, Shape::Point | Shape::Text(_))).then_some(flags)
}

pub fn collect(map: &Map, project: &Project, registry: &Registry, pixel: DVec2) -> Found {
    let entities = &project.rules.entities;
    let bound = entities.values().map(|kind| {
        let trait_bindings = kind.traits.values().flat_map(IndexMap::values).flat_map(binding::bound_names);
        trait_bindings.chain(rule_sets::iter_bound_names(&kind.rules)).collect()
    });

    let (found, linked, variants, by_overrides) = Default::default();
    let mut collector = Collector {
        map,
        project,
        registry,
        found,
        linked,
        variants,
        by_overrides,
        bound: bound.collect(),
        spawn_defaults: entities.keys().map(|name| binding::find_spawn_defaults(map, &project.types, name)).collect(),
        spare_id: None,
        archetype_usages: Vec::new(),
        zone_usage: TraitUsage::default(),
    };
    for matched in project.rules.all_kinds().filter(|matched| !matched.is_zone) {
        let resolver = collector.create_resolver(None, matched.name);
        collector.intern_archetype(matched, resolver, &resolver.get_chain(), matched.kind.size);
    }
    let (ruler, layers) = (ObjectMeasurer::new(map, pixel), map.placed_layers());
    let uses = TileFlags::of_layers(&project.rules.tiles, &layers);
    let (count, mut unnamed) = (layers.iter().map(|placed| placed.layer.objects().len()).sum(), Vec::new());
    collector.found.keys.reserve(count);
    collector.found.places.reserve(count);
    for (placed, layer_use) in layers.iter().zip(uses) {
        let kind_of = project.rules.kinds_on(map, placed.layer);
        for object in placed.layer.objects().iter() {
            let id = collector.unique_id(object.id);
            collector.found.keys.insert(id, *object.key);
            let place = ruler.place(id, object, placed);
            match kind_of(object) {
                Some(known) => collector.add_object(id, object, known, place.area, placed),
                None => {
                    if let Some(meaning) = terrain_use(map, project, object, layer_use) {
                        collector.cover(place.area);
                        collector.found.bodies.push(Body::new(&ruler.outline(object, placed), &object.shape, meaning));
                    }
                }
            }
            if object.name.is_empty() { unnamed.push((id, object, placed)) } else { collector.found.places.push(place) }
        }
    }
    layers.iter().for_each(|placed| collector.add_spawn_tiles(placed));
    let linked = unnamed.into_iter().filter(|(id, ..)| collector.linked.contains(id));
    collector.found.places.extend(linked.map(|(id, object, placed)| ruler.place(id, object, placed)));
    collector.found.places.shrink_to_fit();
    collector.found.has_custom_traits = collector.reaches_custom_trait();
    collector.found
}

/// A trait with the values of its fields for one object or kind.
struct ResolvedTrait<'t, T: ?Sized> {
    trait_type: &'t TraitType<T>,
    values: Vec<Setting>,
    /// Empty if it requires none.
    required_item: Name,
}

fn build_traits<T: ?Sized + Requirable>(traits: Vec<ResolvedTrait<T>>) -> Vec<Box<T>> {
    let build_trait = |ResolvedTrait { trait_type, values, required_item }: ResolvedTrait<T>| {
        let behavior = (trait_type.build)(&values);
        if required_item.is_empty() { behavior } else { behavior.require_item(required_item) }
    };
    traits.into_iter().map(build_trait).collect()
}

fn append_size_to_signature(signature: String, size: DVec2) -> String {
    size.to_array().map(Setting::Number).iter().fold(signature, append_to_signature)
}

/// Appends `value` to a signature. Two signatures are equal only if their value lists are.
fn append_to_signature(mut text: String, value: &Setting) -> String {
    let mut digits = itoa::Buffer::new();
    match value {
        Setting::Flag(flag) => text.push(if *flag { 'y' } else { 'n' }),
        Setting::Number(number) => text.extend([digits.format(number.to_bits()), ";"]),
        Setting::Text(words) => text.extend([digits.format(words.len()), ":", words]),
    }
    text
}

impl<'a> Collector<'a> {
    fn create_resolver(&self, object: Option<&'a Object>, class: &'a str) -> PropertyResolver<'a> {
        PropertyResolver { map: self.map, types: &self.project.types, object, class }
    }

    /// Ids in files may be absent or repeated. Such objects are numbered on from the highest.
    fn unique_id(&mut self, id: u32) -> u32 {
        if id != 0 && id <= 1 << 30 && !self.found.keys.contains_key(&id) {
            return id;
        }
        let highest = || self.map.objects().map(|object| object.id).max().unwrap_or(0).min(1 << 30);
        *self.spare_id.insert(self.spare_id.unwrap_or_else(highest) + 1)
    }

    fn cover(&mut self, area: Rect) {
        if self.map.infinite {
            self.found.cell_bounds = self.found.cell_bounds.union(cells_under(area));
        }
    }

    /// Resolves the fields of each registered trait of `kind`. An entity that a zone spawns inherits the properties of
    /// `zone_object`.
    fn resolve_traits<'t, T: ?Sized>(
        &mut self,
        kind: &Kind,
        trait_types: &'t IndexMap<&str, TraitType<T>>,
        resolver: PropertyResolver<'a>,
        chain: &PropertyChain,
        zone_object: Option<&'a Object>,
    ) -> Vec<ResolvedTrait<'t, T>> {
        let mut traits = Vec::new();
        for (name, given) in &kind.traits {
            let Some(trait_type) = trait_types.get(name.as_str()) else { continue };
            let mut values = Vec::with_capacity(trait_type.fields.len());
            for field in &trait_type.fields {
                let mut value = resolver.resolve_field(chain, kind, name, field, given.get(field.0));
                match field.1.field_type {
                    FieldType::Link => _ = self.linked.insert(value.number() as u32),
                    FieldType::Kind => value = self.find_spawned_archetype(&value.text(), zone_object),
                    _ => {}
                }
                values.push(value);
            }
            let required_item = find_requirement_field(&trait_type.fields)
                .map(|field| resolver.resolve_field(chain, kind, name, field, given.get(REQUIRES)).text());
            traits.push(ResolvedTrait { trait_type, values, required_item: required_item.unwrap_or_default() });
        }
        traits
    }

    /// Returns the usage of `traits`, and the kinds that the rules of `matched` and `chain` spawn.
    fn collect_usage<T: ?Sized>(
        &self,
        traits: &[ResolvedTrait<T>],
        matched: KindMatch,
        resolver: PropertyResolver,
        chain: &PropertyChain,
    ) -> TraitUsage {
        // A build without the feature `scripts` has no trait for a script.
        let has_script = matched.kind.traits.keys().any(|name| self.project.scripts.get(name).is_some());
        let mut usage = TraitUsage { is_custom: has_script, ..TraitUsage::default() };
        for ResolvedTrait { trait_type, values, .. } in traits {
            usage.is_custom |= !trait_type.built_in;
            for ((_, field), value) in trait_type.fields.iter().zip(values) {
                if let (FieldType::Kind, Setting::Number(index)) = (field.field_type, value) {
                    usage.spawned_archetypes.push(*index as u32);
                }
            }
        }
        let object_rules = rule_sets::read_object_rules(chain, matched.is_zone).unwrap_or_default();
        for (group, clause) in matched.kind.rules.iter().chain(&object_rules).flat_map(|rule| rule.iter_clauses()) {
            let fields = group.find_description(&clause.name).into_iter().flat_map(|found| &found.fields);
            for field in fields.filter(|(_, field)| field.field_type == FieldType::Kind) {
                let name = resolver.resolve_field(chain, matched.kind, "rules", field, clause.values.get(field.0));
                let spawned = self.project.rules.kind_named(&name.text()).filter(|spawned| !spawned.is_zone);
                usage.spawned_archetypes.extend(spawned.map(|spawned| spawned.index as u32));
            }
        }
        usage
    }

    /// Whether a zone, a placed entity, a player kind, or anything that they can spawn has a custom trait.
    fn reaches_custom_trait(&self) -> bool {
        let mut pending_indices = self.zone_usage.spawned_archetypes.clone();
        pending_indices.extend(self.found.spawns.iter().map(|spawn| spawn.archetype));
        let kinds = (0..).zip(self.project.rules.entities.values());
        pending_indices.extend(kinds.filter(|(_, kind)| kind.is_player()).map(|(index, _)| index));
        let mut is_visited = vec![false; self.archetype_usages.len()];
        while let Some(index) = pending_indices.pop() {
            if !std::mem::replace(&mut is_visited[index as usize], true) {
                let usage = &self.archetype_usages[index as usize];
                if usage.is_custom {
                    return true;
                }
                pending_indices.extend(&usage.spawned_archetypes);
            }
        }
        self.zone_usage.is_custom
    }

    /// Returns the archetype index for a field that names an entity kind, or `false` if there is no such kind.
    fn find_spawned_archetype(&mut self, kind_name: &str, zone_object: Option<&'a Object>) -> Setting {
        let Some(matched) = self.project.rules.kind_named(kind_name).filter(|matched| !matched.is_zone) else {
            return Setting::Flag(false);
        };
        let index = match zone_object {
            Some(object) => self.find_archetype(matched, object, self.spawn_defaults[matched.index], DVec2::ZERO),
            None => matched.index as u32,
        };
        Setting::Number(index.into())
    }

    /// Returns the index of the archetype of a kind with the properties of `chain`, and adds it if it is new.
    fn intern_archetype(
        &mut self,
        matched: KindMatch<'a>,
        resolver: PropertyResolver<'a>,
        chain: &PropertyChain,
        size: DVec2,
    ) -> u32 {
        let traits = self.resolve_traits(matched.kind, &self.registry.entity_traits, resolver, chain, None);
        let rules = ResolvedRules::new(self.project, matched, resolver, chain);
        self.linked.extend(&rules.linked_ids);
        let mut signature = append_size_to_signature(rules.format_signature(), size);
        for resolved in &traits {
            signature = resolved.values.iter().fold(signature, append_to_signature);
            signature = append_to_signature(signature, &Setting::Text(resolved.required_item.clone()));
        }
        let mut usage = self.collect_usage(&traits, matched, resolver, chain);
        *self.variants.entry((matched.index, signature)).or_insert_with(|| {
            let mut traits = build_traits(traits);
            if let Some(rule_set) = rules.build_trait(self.project, &mut usage.is_custom) {
                traits.push(rule_set);
            }
            self.archetype_usages.push(usage);
            self.found.archetypes.push(Archetype::new(matched.name.clone(), size, traits));
            self.found.archetypes.len() as u32 - 1
        })
    }

    /// Returns the index of the archetype of a kind with the properties of `object`, and then those of `fallback`.
    /// `object_size` is zero for an entity that a zone spawns, which keeps the size of its kind.
    fn find_archetype(
        &mut self,
        matched: KindMatch<'a>,
        object: &'a Object,
        fallback: Option<&'a Properties>,
        object_size: DVec2,
    ) -> u32 {
        let resolver = self.create_resolver(Some(object), matched.name);
        let chain = resolver.get_chain().with_fallback(fallback);
        let bound_names = &self.bound[matched.index];
        let mut signature = String::new();
        for name in chain.iter_names().filter(|name| name.contains('.') || bound_names.contains(name)) {
            if let Some(value) = binding::resolve_setting(&chain, name) {
                signature = [Setting::Text(name.into()), value].iter().fold(signature, append_to_signature);
            }
        }
        if bound_names.contains(&"name") {
            signature = append_to_signature(signature, &Setting::Text(object.name.clone()));
        }
        let size = matched.kind.resolve_box_size(&chain, object_size);
        if size != matched.kind.size {
            signature = append_size_to_signature(signature, size);
        }
        // The archetype at the kind's own index includes the spawn defaults, which this object may lack.
        if signature.is_empty() && self.spawn_defaults[matched.index].is_none() {
            return matched.index as u32;
        }
        let key = (matched.index, signature);
        if let Some(index) = self.by_overrides.get(&key) {
            return *index;
        }
        let index = self.intern_archetype(matched, resolver, &chain, size);
        self.by_overrides.insert(key, index);
        index
    }

    fn add_object(&mut self, id: u32, object: &'a Object, matched: KindMatch<'a>, area: Rect, placed: &PlacedLayer) {
        self.cover(area);
        let gid = self.get_tile_gid(object);
        if !gid.is_empty() {
            self.found.tiles.insert(id, gid);
        }
        if matched.is_zone {
            let resolver = self.create_resolver(Some(object), self.map.class_of(object));
            let chain = resolver.get_chain();
            let traits = self.resolve_traits(matched.kind, &self.registry.zone_traits, resolver, &chain, Some(object));
            let mut usage = self.collect_usage(&traits, matched, resolver, &chain);
            let mut traits = build_traits(traits);
            let rules = ResolvedRules::new(self.project, matched, resolver, &chain);
            self.linked.extend(&rules.linked_ids);
            if let Some(rule_set) = rules.build_trait(self.project, &mut usage.is_custom) {
                traits.push(rule_set);
            }
            self.zone_usage.is_custom |= usage.is_custom;
            self.zone_usage.spawned_archetypes.extend(usage.spawned_archetypes);
            self.found.zones.push((id, matched.name.clone(), area, traits));
            return;
        }
        let archetype = self.find_archetype(matched, object, None, area.size());
        self.found.spawns.push(Spawn { id, archetype, feet: area.bottom_center() });
        self.found.entity_layer = Some(*placed.layer.key);
    }

    /// Returns the GID of the object's tile, or that of its template's tile if the map has the template's tileset.
    fn get_tile_gid(&self, object: &Object) -> Gid {
        let Some(tile) = self.map.tile_of(object).filter(|_| object.gid.is_empty()) else { return object.gid };
        let slot = self.map.tilesets.iter().find(|slot| Arc::ptr_eq(&slot.tileset, tile.tileset));
        slot.map_or(Gid::EMPTY, |slot| tile.gid.with_number(slot.first_gid.saturating_add(tile.id)))
    }

    fn add_spawn_tiles(&mut self, placed: &PlacedLayer) {
        let property = self.project.rules.tiles.spawn_property(&placed.layer.name);
        let (Some(property), Some(grid)) = (property, placed.layer.grid()) else { return };
        for (cell, gid) in grid.tiles() {
            let tile = self.map.tile(gid).and_then(|tile| tile.tile());
            let resolved = tile.and_then(|tile| PropertyChain::for_tile(&self.project.types, tile).resolve(property));
            let matched = resolved.and_then(|resolved| self.project.rules.kind_named(resolved.value.as_str()?));
            if let Some(known) = matched.filter(|matched| !matched.is_zone) {
                let id = self.unique_id(0);
                let feet = cell_rect(cell).center() + DVec2::Y * known.kind.size.y / 2.0;
                self.found.spawns.push(Spawn { id, archetype: known.index as u32, feet });
                self.found.tiles.insert(id, gid);
                self.found.entity_layer = None;
            }
        }
    }
}
