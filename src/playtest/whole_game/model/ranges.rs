//! Bounds on where the entities of a map can be. An entity has one only if all of its traits are known to keep it there.

use super::trait_source::{STATIONARY_TRAITS, TraitSource, WALKER_TRAITS};
use crate::engine::{Blocking, Cell, DT, Entity, Level, Role, State, StoppedBy, Tags, cell_of_feet, cell_rect};
use crate::geometry::{DVec2, IVec2, Rect};
use crate::playtest::check::get_swept_bounds;

fn is_pushable_obstacle(entity: &Entity, source: &TraitSource) -> bool {
    (entity.falls || entity.tags.has(Tags::MORTAL)) && source.may_block()
}

pub struct RangeFinder<'a> {
    level: &'a Level,
    state: &'a State,
    /// The areas in which something may move an entity that does not move by itself, each with the ID of that cause.
    force_areas: Vec<(u32, Rect)>,
}

impl<'a> RangeFinder<'a> {
    /// `state` is the initial state of `level`, and `entities` are those in it other than the player.
    pub fn new(level: &'a Level, state: &'a State, entities: &[(Entity, TraitSource)]) -> Self {
        let flows = level.zones().iter().filter(|zone| zone.is(Role::Medium));
        let mut finder = Self { level, state, force_areas: flows.map(|zone| (zone.id, zone.area)).collect() };
        // A force can move the source of another force, so the areas grow until they no longer change.
        loop {
            let pushables = entities.iter().filter(|(entity, source)| is_pushable_obstacle(entity, source));
            let pushable_ranges: Vec<_> = pushables.map(|(entity, source)| finder.find_range(entity, source)).collect();
            let find_area = |(entity, source): &(Entity, TraitSource)| {
                Some((entity.id, finder.find_force_area(entity, source, &pushable_ranges)?))
            };
            let is_new = |area: &(u32, Rect)| !finder.force_areas.contains(area);
            let new_areas: Vec<_> = entities.iter().filter_map(find_area).filter(is_new).collect();
            if new_areas.is_empty() {
                return finder;
            }
            finder.force_areas.extend(new_areas);
        }
    }

    /// Returns the area in which `entity` may move others, or `None` if it never does.
    fn find_force_area(&self, entity: &Entity, source: &TraitSource, pushable_ranges: &[Option<Rect>]) -> Option<Rect> {
        let is_pusher =
            source.may_block() && (source.may_ignore_solids() || entity.stopped_by != StoppedBy::Everything);
        if !is_pusher && !source.has_any_trait(&["conveyor", "spring"]) {
            return None;
        }
        let Some(range) = self.find_range(entity, source) else { return Some(self.level.bounds) };
        let area = range.grown(1.0);
        // A solid that is pushed pushes the next one, which may be outside `area`.
        let may_start_chain = is_pusher
            && entity.blocking != Blocking::Top
            && range != entity.bounds()
            && pushable_ranges.iter().any(|range| range.is_none_or(|range| range.overlaps(area)));
        Some(if may_start_chain { self.level.bounds } else { area })
    }

    fn is_free_of_forces(&self, id: u32, area: Rect) -> bool {
        self.force_areas.iter().all(|(other_id, force_area)| *other_id == id || !force_area.overlaps(area))
    }

    fn is_wall(&self, cell: IVec2) -> bool {
        self.level.terrain.cell(cell).is_some_and(Cell::is_wall)
    }

    /// Whether `entity` stands on terrain that cannot break.
    fn is_on_floor(&self, entity: &Entity) -> bool {
        let probe = Rect::new(entity.feet(), DVec2::ZERO).grown(0.01);
        let mut is_supported = false;
        self.level.terrain.visit_colliders(probe, &self.state.broken, |collider| {
            is_supported |= !collider.breakable && collider.overlaps(probe) && !collider.overlaps(entity.bounds());
        });
        is_supported
    }

    /// Returns the area between the walls or ledges that turn `walker` round.
    fn find_patrol_area(&self, walker: &Entity, source: &TraitSource) -> Option<Rect> {
        // A walker that moves further than its width in one tick can overshoot a ledge.
        let is_slow = source.read_number("walk", "speed").abs() * DT < walker.size.x;
        let turns_at_ledges = source.read_flag("walk", "minds_ledges") && is_slow && !source.has_trait("shell");
        let mut area = walker.bounds();
        for direction in [IVec2::X, IVec2::NEG_X] {
            let mut cell = cell_of_feet(walker.feet());
            while !self.is_wall(cell) {
                let is_empty = |cell| self.level.terrain.cell(cell).is_none_or(|content| content.colliders.is_empty());
                if !is_empty(cell) {
                    return None;
                }
                if !self.is_wall(cell + IVec2::Y) {
                    let is_ledge = is_empty(cell + IVec2::Y) && !self.level.terrain.is_ladder(cell + IVec2::Y);
                    area = area.union(cell_rect(cell).grown(walker.size.x));
                    if turns_at_ledges && is_ledge {
                        break;
                    }
                    return None;
                }
                area = area.union(cell_rect(cell));
                cell += direction;
            }
        }
        Some(area)
    }

    /// Returns an area that `entity` never leaves, if one is known.
    pub fn find_range(&self, entity: &Entity, source: &TraitSource) -> Option<Rect> {
        let has_gravity = self.level.world.gravity != 0.0;
        let is_mortal = entity.tags.has(Tags::MORTAL) || source.has_trait("health");
        if source.read_number("health", "knockback") > 0.0 || source.read_required_item("float").is_some() {
            return None;
        }
        if entity.tags.has(Tags::CARRIER) {
            let is_passive =
                source.iter_trait_names().all(|name| name == "follow_path" || STATIONARY_TRAITS.contains(&name));
            return (is_passive && !source.has_moving_rules()).then(|| get_swept_bounds(self.level, entity));
        }
        if entity.falls && has_gravity && !self.is_on_floor(entity) {
            return None;
        }
        let range = if source.has_only_traits(STATIONARY_TRAITS) {
            // Any solid that moves can push a mortal that is not solid itself.
            (!is_mortal || entity.blocking == Blocking::Solid || has_gravity).then(|| entity.bounds())?
        } else {
            (has_gravity && source.has_only_traits(WALKER_TRAITS))
                .then_some(entity)
                .and_then(|walker| self.find_patrol_area(walker, source))?
        };
        let is_fixed = !entity.falls && !is_mortal;
        (is_fixed || self.is_free_of_forces(entity.id, range)).then_some(range)
    }
}
