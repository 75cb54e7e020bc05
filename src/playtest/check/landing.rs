//! Decides whether a falling player can reach safe ground. It overestimates what the player can do, so that a
//! negative answer is certain.

use super::geometry::{MAX_CELL_COUNT, get_swept_bounds, is_wall};
use super::level::CompiledMap;
use crate::engine::{
    Blocking, Button, CELL, Collider, CollisionGrid, Entity, Input, Role, Spawn, Start, State, TICK_RATE, Tags,
    cell_at, cell_rect, step,
};
use crate::geometry::{DVec2, IRect, IVec2, Rect, dvec2, ivec2};

/// A player that is still airborne after this many ticks is assumed to be able to fly.
const MAX_FALL_TICKS: u32 = 60 * TICK_RATE;
/// A surface this far above the feet, in px, still supports them.
const SURFACE_TOLERANCE: f64 = 1.0;

impl CompiledMap {
    /// Whether `player`, released at rest, can avoid falling off the map or into a deadly hazard.
    pub(super) fn can_land(&self, player: &Entity) -> bool {
        let level = self.get_level();
        if level.world.gravity == 0.0 || !player.falls || level.has_custom_traits || self.finds_ground(player, |_| 0.0)
        {
            return true;
        }
        let Some(trajectory) = self.fall_trajectory.get_or_init(|| self.simulate_fall(player)) else { return true };
        let get_reach = |depth: f64| {
            let index = trajectory.partition_point(|offset| offset.y <= depth);
            trajectory.get(index).map_or(level.bounds.size().x, |offset| offset.x)
        };
        let bounds = player.bounds();
        // A door that the player appears on is inactive.
        let inactive_doors: Vec<_> =
            level.zones_holding(player).iter().filter(|zone| zone.door().is_some()).map(|zone| zone.id).collect();
        let is_reachable = |(id, area): &(u32, Rect)| {
            let reach = get_reach(area.max.y - bounds.min.y);
            let overlaps_horizontally = area.min.x < bounds.max.x + reach && area.max.x > bounds.min.x - reach;
            area.max.y > bounds.min.y && overlaps_horizontally && !inactive_doors.contains(id)
        };
        self.finds_ground(player, get_reach)
            || self.landing_areas.get_or_init(|| self.collect_landing_areas()).iter().any(is_reachable)
    }

    /// Searches the terrain below `player`. `get_reach` maps the depth fallen to the largest horizontal displacement.
    fn finds_ground(&self, player: &Entity, get_reach: impl Fn(f64) -> f64) -> bool {
        let level = self.get_level();
        let bounds = player.bounds();
        let map_cells = level.terrain.bounds();
        let mut visited_cell_count = 0;
        for row in cell_at(bounds.min).y.max(map_cells.min.y)..map_cells.max.y {
            let reach = get_reach(f64::from(row + 1) * CELL - bounds.max.y);
            let first_column = cell_at(bounds.min - DVec2::X * reach).x.max(map_cells.min.x - 1);
            let last_column = cell_at(bounds.max + DVec2::X * (reach - 0.01)).x.min(map_cells.max.x);
            let mut is_row_passable = false;
            for cell in (first_column..=last_column).map(|column| ivec2(column, row)) {
                visited_cell_count += 1;
                let supports_player = |collider: &Collider| {
                    self.can_stand_on(player, collider.translated(cell_rect(cell).min), &get_reach)
                };
                let is_ground = level
                    .terrain
                    .cell(cell)
                    .is_some_and(|content| content.ladder || content.colliders.iter().any(supports_player));
                if is_ground || visited_cell_count > MAX_CELL_COUNT {
                    return true;
                }
                is_row_passable = is_row_passable || self.is_passable(cell);
            }
            if !is_row_passable && f64::from(row) * CELL >= bounds.max.y {
                return false;
            }
        }
        false
    }

    fn can_stand_on(&self, player: &Entity, collider: Collider, get_reach: impl Fn(f64) -> f64) -> bool {
        let start = player.feet();
        let lowest_surface_y = collider.bounds.min.y + collider.sag[0].max(collider.sag[1]);
        if lowest_surface_y < start.y - SURFACE_TOLERANCE {
            return false;
        }
        let reach = get_reach(lowest_surface_y - start.y);
        let half_width = player.size.x / 2.0 - 0.01;
        let min_x = (start.x - reach).max(collider.bounds.min.x - half_width);
        let max_x = (start.x + reach).min(collider.bounds.max.x + half_width);
        let is_safe = |x: f64| {
            let standing = self.place_player(dvec2(x, collider.top_between(x - half_width, x + half_width)));
            let is_covered =
                is_wall(self.get_level(), cell_at(dvec2(collider.bounds.center().x, standing.feet().y - 0.5)));
            !is_covered && !self.is_in_deadly_hazard(&standing)
        };
        min_x <= max_x && [min_x, min_x.midpoint(max_x), max_x].into_iter().any(is_safe)
    }

    /// Whether the player may fall through some part of `cell` alive.
    fn is_passable(&self, cell: IVec2) -> bool {
        let area = cell_rect(cell);
        let is_deadly_at =
            |x: f64| self.is_in_deadly_hazard(&Entity::new(0, 0, dvec2(x, area.max.y), dvec2(1.0, CELL)));
        !is_wall(self.get_level(), cell)
            && ![area.min.x + 0.5, area.center().x, area.max.x - 0.5].into_iter().all(is_deadly_at)
    }

    /// Returns the entities and zones that can catch a falling player or end the fall, with their IDs.
    fn collect_landing_areas(&self) -> Vec<(u32, Rect)> {
        let level = self.get_level();
        let is_support = |entity: &&Entity| {
            let is_floating_target = entity.tags.has(Tags::STOMPABLE) && !entity.falls;
            let supports = entity.blocking != Blocking::None || entity.tags.has(Tags::SPRING) || is_floating_target;
            supports && !entity.tags.has(Tags::PLAYER)
        };
        let entities =
            self.state.entities().filter(is_support).map(|entity| (entity.id, get_swept_bounds(level, entity)));
        let zones =
            level.zones().iter().filter(|zone| zone.is(Role::Medium) || zone.door().is_some() || zone.goal().is_some());
        entities.chain(zones.map(|zone| (zone.id, zone.area))).collect()
    }

    /// Plays a fall through empty space with full air control. Returns the player's offset after each tick until it has
    /// fallen the height of the map, or `None` if it does not fall that far.
    fn simulate_fall(&self, player: &Entity) -> Option<Vec<DVec2>> {
        let mut level = self.get_level().clone();
        let column = IRect::new(IVec2::ZERO, ivec2(1, level.terrain.bounds().size().y + 2));
        level.set_terrain(CollisionGrid::painted(column, |_| {})?);
        level.set_zones(Vec::new());
        level.world.walled = false;
        level.spawns = vec![Spawn { id: 1, archetype: player.archetype, feet: DVec2::ZERO }];
        let mut state = State::new(&level, &Start::default());
        let mut offsets = Vec::new();
        for _ in 0..MAX_FALL_TICKS {
            step(&level, &mut state, Input::of(&[Button::Right, Button::Run]));
            let offset = state.player()?.feet();
            offsets.push(offset);
            if offset.y >= level.bounds.max.y {
                return Some(offsets);
            }
        }
        None
    }
}
