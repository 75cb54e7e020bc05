//! Checks that entities and zones are on the map and outside walls.

use super::geometry::{get_route_offsets, get_swept_bounds, is_inside_walls, is_mostly_walls, is_wall, overlaps_solid};
use super::level::LevelChecker;
use super::locks::SignalTargets;
use super::{Problem, ProblemCode};
use crate::engine::{Blocking, CELL, Entity, Role, StoppedBy, Tags, Zone, cell_at, cells_under};
use crate::geometry::Rect;

pub(super) const IN_WALL_FIX: &str = "Move it, or erase the tiles there";
const OFF_MAP_FIX: &str = "Move it onto the map, or resize the map";
/// An enemy on a spawn layer counts as scenery if walls extend this many cells around it.
const SCENERY_DISTANCE: i32 = 2;
/// The most positions that are tested on one segment of a route.
const MAX_ROUTE_SAMPLE_COUNT: f64 = 1024.0;

impl LevelChecker<'_, '_> {
    pub fn check_entity_placement(&mut self) {
        let level = self.level;
        for entity in self.compiled.state.entities() {
            let kind = &level.archetype(entity).kind;
            let bounds = entity.bounds();
            if self.is_off_map(entity) {
                let message = format!("This `{kind}` is off the map");
                self.checker.add_error(ProblemCode::OffMap, self.locate(entity.id, bounds), message, OFF_MAP_FIX);
            } else if self.is_buried(entity) {
                self.report_buried_entity(entity);
            } else if let Some(buried_bounds) = self.find_buried_route_position(entity) {
                let cell = cell_at(buried_bounds.center());
                let message = format!("The path of this `{kind}` leads into a wall, at cell {},{}", cell.x, cell.y);
                let fix = "Move the path, or erase the tiles there";
                self.checker.add_warning(ProblemCode::InWall, self.locate(entity.id, bounds), message, fix);
            }
        }
    }

    /// Whether `entity` is outside the map and neither falls nor moves into it.
    fn is_off_map(&self, entity: &Entity) -> bool {
        let mut swept_bounds = get_swept_bounds(self.level, entity);
        if entity.falls && self.level.world.gravity > 0.0 {
            swept_bounds.max.y = f64::MAX;
        }
        !self.level.bounds.overlaps(swept_bounds)
    }

    /// Whether a wall immobilizes or hides `entity`.
    fn is_buried(&self, entity: &Entity) -> bool {
        let level = self.level;
        if entity.is_enemy() && self.get_object(entity.id).is_none() {
            // Spawn layers put enemies far inside blocked areas as scenery, which is harmless unless they must die.
            let neighborhood = cells_under(entity.bounds()).grown(SCENERY_DISTANCE);
            let is_scenery = neighborhood.cells().all(|cell| is_wall(level, cell))
                && !(level.world.win_when_clear || level.is_guard(entity));
            return !is_scenery && is_inside_walls(level, entity.bounds());
        }
        if entity.tags.has(Tags::PLAYER | Tags::MORTAL) {
            return entity.stopped_by != StoppedBy::Nothing && overlaps_solid(level, entity.bounds());
        }
        is_inside_walls(level, entity.bounds())
    }

    fn report_buried_entity(&mut self, entity: &Entity) {
        let location = self.locate(entity.id, entity.bounds());
        if entity.tags.has(Tags::PLAYER) {
            return self.checker.add_error(
                ProblemCode::InWall,
                location,
                "The player starts inside a wall",
                IN_WALL_FIX,
            );
        }
        let spawn_rule = self.checker.loaded.project.rules.tiles.spawn.as_ref();
        let origin = match spawn_rule.filter(|_| self.get_object(entity.id).is_none()) {
            Some(rule) => format!(", a tile of the layer `{}`,", rule.layer),
            None => String::new(),
        };
        let message = format!("This `{}`{origin} starts inside a wall", self.level.archetype(entity).kind);
        self.checker.add_warning(ProblemCode::InWall, location, message, IN_WALL_FIX);
    }

    /// Returns the first position on the route of a moving platform at which walls hide it completely.
    fn find_buried_route_position(&self, entity: &Entity) -> Option<Rect> {
        if entity.blocking == Blocking::None {
            return None;
        }
        get_route_offsets(self.level, entity)?.array_windows().find_map(|&[from, to]| {
            let sample_count = (2.0 * from.distance(to) / CELL).ceil().min(MAX_ROUTE_SAMPLE_COUNT);
            let offsets = (1..=sample_count as u32).map(|index| from.lerp(to, f64::from(index) / sample_count));
            offsets.map(|offset| entity.bounds().translated(offset)).find(|&bounds| is_inside_walls(self.level, bounds))
        })
    }

    pub fn check_zone_placement(&mut self, signal_targets: &SignalTargets) {
        for zone in self.level.zones() {
            // A trigger that only relays another's signal may be anywhere.
            if zone.is(Role::Switch) && signal_targets.contains_id(zone.id) {
                continue;
            }
            let Some((code, defect, fix)) = self.find_zone_defect(zone) else { continue };
            let is_exit = zone.goal().is_some() || zone.door().is_some();
            let create_problem =
                if is_exit && code != ProblemCode::EmptyZone { Problem::error } else { Problem::warning };
            let message = format!("This `{}` {defect}", zone.kind);
            self.checker.problems.push(create_problem(code, self.locate(zone.id, zone.area), message, fix));
        }
    }

    /// Returns the code, the predicate of the message, and the fix.
    fn find_zone_defect(&self, zone: &Zone) -> Option<(ProblemCode, &'static str, &'static str)> {
        let level = self.level;
        let is_spawner = self.get_object(zone.id).is_some_and(|(_, kind)| kind.kind.traits.contains_key("spawner"));
        let needs_entry = zone
            .roles
            .iter()
            .any(|role| matches!(role, Role::Goal(_) | Role::Door(_) | Role::Checkpoint | Role::Switch));
        let is_enclosed = level.world.walled && level.world.gravity == 0.0;
        let reachable_area = level.bounds.grown(if is_enclosed { 0.0 } else { CELL });
        if zone.area.size().min_element() <= 0.0 && !zone.is(Role::Start) {
            Some((ProblemCode::EmptyZone, "has no area", "Make it a rectangle"))
        } else if !reachable_area.overlaps(zone.area) && !zone.is(Role::Hazard) {
            Some((ProblemCode::OffMap, "is off the map", OFF_MAP_FIX))
        } else if zone.is(Role::Start) && is_mostly_walls(level, zone.area) {
            Some((ProblemCode::InWall, "is mostly inside walls", IN_WALL_FIX))
        } else if (is_spawner || (needs_entry && self.compiled.has_solid_player())) && is_inside_walls(level, zone.area)
        {
            Some((ProblemCode::InWall, "is entirely inside walls", IN_WALL_FIX))
        } else {
            None
        }
    }
}
