//! Everything about a level that play does not change.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::Name;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::edges::Edges;
use super::slot::split_memory;
use super::spatial_hash::SpatialHash;
use super::terrain::TOUCH;
use super::{
    Actor, CELL, CollisionGrid, Destination, Entity, Link, Role, SlotValue, StateSlot, Tags, Trait, World, Zone,
    ZoneParts, ZoneTrait, area_of, cell_rect,
};
use crate::geometry::{DVec2, Rect, dvec2};

/// A list of traits, each with its share of a memory.
pub struct Traits<T: ?Sized>(Arc<[(Box<T>, Range<usize>)]>);

impl<T: ?Sized> Clone for Traits<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Traits<T> {
    pub(super) fn new(traits: Vec<Box<T>>, needs: fn(&T) -> usize, mut next: usize) -> Self {
        let with_memory = traits.into_iter().map(|behavior| {
            let range = next..next + needs(&behavior);
            next = range.end;
            (behavior, range)
        });
        Self(with_memory.collect())
    }

    /// The traits in order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(behavior, _)| &**behavior)
    }

    /// The part of the memory that these traits use.
    pub(super) fn memory(&self) -> Range<usize> {
        self.0.first().zip(self.0.last()).map_or(0..0, |(first, last)| first.1.start..last.1.end)
    }

    /// Returns the value of each slot that `get_slots` declares for these traits.
    pub(super) fn iter_slots<'a>(
        &'a self,
        memory: &'a [f64],
        get_slots: fn(&T) -> &[StateSlot],
    ) -> impl Iterator<Item = SlotValue<'a>> {
        let stateful = self.0.iter().filter(|(_, range)| !range.is_empty());
        stateful.flat_map(move |(behavior, range)| split_memory(get_slots(behavior), &memory[range.clone()]))
    }

    /// Calls `hook` with each trait and its own part of `memory`.
    #[inline]
    pub(super) fn run(&self, memory: &mut [f64], mut hook: impl FnMut(&T, &mut [f64])) {
        for (behavior, range) in &*self.0 {
            hook(behavior, &mut memory[range.clone()]);
        }
    }
}

/// An entity kind with its numbers filled in. Objects that override none share one.
#[derive(Clone)]
pub struct Archetype {
    /// The name of the kind.
    pub kind: Name,
    /// The size of the box.
    pub size: DVec2,
    /// What it does, in order.
    pub traits: Traits<dyn Trait>,
    pub(super) meets: Tags,
    pub(super) follows: Option<Link>,
}

impl Archetype {
    /// An archetype with these traits.
    pub fn new(kind: Name, size: DVec2, traits: Vec<Box<dyn Trait>>) -> Self {
        let meets = traits.iter().fold(Tags::NONE, |tags, behavior| tags | behavior.meets());
        let follows = traits.iter().find_map(|behavior| behavior.follows());
        Self {
            kind,
            size: size.max(DVec2::ONE),
            traits: Traits::new(traits, |behavior| behavior.memory(), 0),
            meets,
            follows,
        }
    }
}

/// An entity that a level starts with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawn {
    /// Unique among the level's entities and zones.
    pub id: u32,
    /// Its place in [`Level::archetypes`].
    pub archetype: u32,
    /// The bottom centre of its box.
    pub feet: DVec2,
}

/// An object that fields or other maps refer to.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkTarget {
    /// The object's id.
    pub id: u32,
    /// The object's name.
    pub name: Name,
    /// Its bounds.
    pub area: Rect,
    /// Its points, if it is a polyline or polygon. A polygon ends with its first point again.
    pub path: Vec<DVec2>,
}

/// A level, ready to be played any number of times at once.
#[derive(Clone)]
pub struct Level {
    /// The numbers that hold everywhere.
    pub world: World,
    /// The cells.
    pub terrain: CollisionGrid,
    /// The area of the map in px.
    pub bounds: Rect,
    /// Every kind, and then the variants that single objects need.
    pub archetypes: Vec<Archetype>,
    /// The entities at the start, by id.
    pub spawns: Vec<Spawn>,
    /// The objects that are referred to, by id.
    pub places: Vec<LinkTarget>,
    /// Whether any kind has a trait of the game's own, whose effects tools cannot foresee.
    pub has_custom_traits: bool,
    /// The first of `places` with each name.
    names: OnceLock<Arc<FxHashMap<Name, Link>>>,
    zones: Vec<Zone>,
    zone_hash: SpatialHash,
    pub(super) zone_memory: usize,
    pub(super) updating_zones: Vec<u32>,
    pub(super) has_zone_for_all: bool,
    pub(super) has_rooms: bool,
    pub(super) edges: Edges,
}

impl AsRef<Level> for Level {
    fn as_ref(&self) -> &Level {
        self
    }
}

impl Level {
    /// A level without zones. Add those with [`Self::set_zones`].
    pub fn new(
        world: World,
        terrain: CollisionGrid,
        archetypes: Vec<Archetype>,
        mut spawns: Vec<Spawn>,
        mut places: Vec<LinkTarget>,
    ) -> Self {
        spawns.sort_unstable_by_key(|spawn| spawn.id);
        places.sort_by_key(|place| place.id);
        Self {
            world,
            bounds: area_of(terrain.bounds()),
            terrain,
            archetypes,
            spawns,
            places,
            has_custom_traits: false,
            names: OnceLock::new(),
            zones: Vec::new(),
            zone_hash: SpatialHash::default(),
            zone_memory: 0,
            updating_zones: Vec::new(),
            has_zone_for_all: false,
            has_rooms: false,
            edges: Edges::default(),
        }
    }

    /// Replaces the zones.
    pub fn set_zones(&mut self, mut zones: Vec<ZoneParts>) {
        zones.sort_by_key(|zone| zone.0);
        self.zone_memory = 0;
        let zones = zones.into_iter().map(|parts| {
            let zone = Zone::new(parts, self.zone_memory);
            self.zone_memory += zone.traits.memory().len();
            zone
        });
        self.zones = zones.collect();
        self.rebuild_zone_hash();
        let numbered = || (0..).zip(&self.zones);
        self.updating_zones =
            numbered().filter(|(_, zone)| zone.traits.iter().any(ZoneTrait::updates)).map(|(index, _)| index).collect();
        self.has_zone_for_all = self.zones.iter().any(|zone| zone.affects_all);
        self.has_rooms = self.zones.iter().any(|zone| zone.is(Role::Room));
    }

    fn rebuild_zone_hash(&mut self) {
        self.zone_hash = SpatialHash::new(16.0 * CELL, (0..).zip(self.zones.iter().map(|zone| zone.area)));
    }

    /// Replaces the cells, and with them the bounds.
    pub fn set_terrain(&mut self, terrain: CollisionGrid) {
        self.bounds = area_of(terrain.bounds());
        self.terrain = terrain;
    }

    /// Puts the entities, zones and places that have the ids of `moved` where those are.
    pub fn move_objects(&mut self, moved: Vec<LinkTarget>) {
        let mut moves_zone = false;
        for place in moved {
            if let Ok(index) = self.spawns.binary_search_by_key(&place.id, |spawn| spawn.id) {
                self.spawns[index].feet = place.area.bottom_center();
            }
            if let Ok(index) = self.zones.binary_search_by_key(&place.id, |zone| zone.id) {
                self.zones[index].area = place.area;
                moves_zone = true;
            }
            if let Ok(index) = self.places.binary_search_by_key(&place.id, |known| known.id) {
                self.places[index] = place;
            }
        }
        if moves_zone {
            self.rebuild_zone_hash();
        }
    }

    /// Estimates the heap bytes that this level retains.
    pub(crate) fn estimate_bytes(&self) -> usize {
        /// The allowance for the boxed traits of one archetype or zone, and for a zone's spatial hash entries.
        const TRAIT_LIST_BYTES: usize = 256;
        let path_bytes: usize = self.places.iter().map(|place| size_of_val(&*place.path)).sum();
        self.terrain.estimate_bytes()
            + size_of_val(&*self.archetypes)
            + size_of_val(&*self.spawns)
            + size_of_val(&*self.places)
            + size_of_val(&*self.zones)
            + (self.archetypes.len() + self.zones.len()) * TRAIT_LIST_BYTES
            + path_bytes
    }

    /// The zones, by id.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// The zone with this id.
    pub fn zone(&self, id: u32) -> Option<&Zone> {
        self.zones.binary_search_by_key(&id, |zone| zone.id).ok().map(|index| &self.zones[index])
    }

    /// The zones that an entity is inside, by id.
    pub fn zones_holding(&self, entity: &Entity) -> SmallVec<&Zone, 4> {
        let mut zones = SmallVec::<&Zone, 4>::new();
        self.zone_hash.visit(entity.bounds(), |index| {
            if self.zones[index as usize].holds(entity) {
                zones.push(&self.zones[index as usize]);
            }
        });
        zones.sort_unstable_by_key(|zone| zone.id);
        zones
    }

    /// The spots that an entity guards if it is an enemy: where it is, and where it began.
    pub(super) fn get_guard_points(&self, entity: &Entity) -> impl Iterator<Item = Rect> + use<> {
        let guard_points = entity
            .is_enemy()
            .then(|| [Some(entity.center()), self.spawn(entity.id).map(|spawn| spawn.feet - DVec2::Y)]);
        guard_points.into_iter().flatten().flatten().map(|point| Rect::new(point, DVec2::ZERO).grown(TOUCH))
    }

    /// Whether defeating an entity brings a zone nearer to being cleared.
    pub fn is_guard(&self, entity: &Entity) -> bool {
        let mut guards = false;
        for guard_point in self.get_guard_points(entity) {
            self.zone_hash.visit(guard_point, |index| guards |= self.zones[index as usize].is(Role::Arena));
        }
        guards
    }

    /// The object that a link points to.
    pub fn place(&self, link: Link) -> Option<&LinkTarget> {
        self.places.binary_search_by_key(&link.0, |place| place.id).ok().map(|index| &self.places[index])
    }

    /// How the entity with this id begins.
    pub fn spawn(&self, id: u32) -> Option<Spawn> {
        self.spawns.binary_search_by_key(&id, |spawn| spawn.id).ok().map(|index| self.spawns[index])
    }

    /// The points that an entity follows: those of a linked line, or its own start and any other linked object.
    pub fn route(&self, follower: u32, link: Link) -> Option<Cow<'_, [DVec2]>> {
        let place = self.place(link)?;
        if place.path.is_empty() {
            return Some(vec![self.spawn(follower)?.feet, place.area.bottom_center()].into());
        }
        Some(place.path.as_slice().into())
    }

    /// Where a player of this size stands on arriving in this level, if the destination names a spot.
    pub fn arrival(&self, destination: &Destination, size: DVec2) -> Option<DVec2> {
        let by_name = || Arc::new(self.places.iter().rev().map(|place| (place.name.clone(), Link(place.id))).collect());
        let name = Some(&destination.name).filter(|name| !name.is_empty());
        let named = || name.and_then(|name| self.place(*self.names.get_or_init(by_name).get(name)?));
        let area = self
            .place(destination.object)
            .or_else(named)
            .map(|place| place.area)
            .or(destination.cell.map(cell_rect))?;
        Some(self.standing_point(area, size))
    }

    /// Where something of this size stands in `area`: on its floor, or without gravity in its middle.
    pub fn standing_point(&self, area: Rect, size: DVec2) -> DVec2 {
        if self.world.gravity == 0.0 { area.center() + dvec2(0.0, size.y / 2.0) } else { area.bottom_center() }
    }

    /// A new entity, prepared by its traits.
    pub fn actor(&self, spawn: Spawn) -> Actor {
        let archetype = &self.archetypes[spawn.archetype as usize];
        let mut entity = Entity::new(spawn.id, spawn.archetype, spawn.feet, archetype.size);
        let mut memory = smallvec::from_elem(0.0, archetype.traits.memory().end);
        archetype.traits.run(&mut memory, |behavior, memory| behavior.start(&mut entity, memory));
        Actor { entity, memory }
    }

    /// An entity of an archetype as it begins, with no id and no place.
    pub fn prototype(&self, archetype: u32) -> Entity {
        self.actor(Spawn { id: 0, archetype, feet: DVec2::ZERO }).entity
    }

    /// Returns the state of an actor's traits, slot by slot.
    pub fn iter_slots<'a>(&'a self, actor: &'a Actor) -> impl Iterator<Item = SlotValue<'a>> {
        self.archetype(&actor.entity).traits.iter_slots(&actor.memory, |behavior| behavior.state_slots())
    }

    /// What an entity of this level is.
    #[inline]
    pub fn archetype(&self, entity: &Entity) -> &Archetype {
        &self.archetypes[entity.archetype as usize]
    }
}
