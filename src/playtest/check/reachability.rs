//! Checks that walls do not separate the player from every goal. It ignores gravity and stops at a fixed cell count,
//! because it runs after every edit; the solver decides the remaining cases.

use super::ProblemCode;
use super::geometry::{flood_fill, is_inside_walls, is_wall, overlaps_solid};
use super::level::LevelChecker;
use crate::engine::{Role, Zone, cell_rect, cells_under};
use crate::geometry::{IVec2, Rect};
use crate::project::index::list_neighbors;

/// Larger enclosures are not detected.
const MAX_ENCLOSURE_CELL_COUNT: usize = 4096;

impl LevelChecker<'_, '_> {
    pub fn check_reachability(&mut self) {
        let level = self.level;
        let Some(player) = self.compiled.state.player() else { return };
        let has_other_outcome = level.has_custom_traits || level.world.win_when_clear;
        if has_other_outcome || !self.compiled.has_solid_player() {
            return;
        }
        // Whatever is off the map or inside a wall has been reported already.
        let is_placed = |area: Rect| level.bounds.overlaps(area) && !is_inside_walls(level, area);
        let is_exit = |zone: &&Zone| zone.goal().is_some() || zone.exit().is_some();
        let exits: Vec<_> = level.zones().iter().filter(is_exit).collect();
        if exits.is_empty()
            || !exits.iter().all(|zone| is_placed(zone.area))
            || !is_placed(player.bounds())
            || overlaps_solid(level, player.bounds())
        {
            return;
        }
        // A door moves the player, and so does a death after touching a checkpoint that spans a wall.
        let teleporters = level
            .zones()
            .iter()
            .filter(|zone| zone.door().is_some() || zone.is(Role::Checkpoint) || zone.is(Role::Start));
        let mut teleporter_areas: Vec<_> = teleporters
            .filter(|zone| zone.door().is_some() || self.spans_wall(zone.area))
            .map(|zone| zone.area)
            .collect();
        let neighbors = list_neighbors(self.checker.workspace, &self.checker.loaded.path);
        teleporter_areas
            .extend(neighbors.iter().map(|(_, area)| area.as_rect().scaled(self.compiled.stage.pixel.recip())));
        let goals: Vec<_> = exits.iter().filter(|zone| zone.goal().is_some()).collect();
        let goal_areas: Vec<_> = goals.iter().map(|zone| zone.area).collect();
        if self.is_enclosed(&[player.bounds()], &[&goal_areas[..], &teleporter_areas[..]].concat()) {
            let message = "Walls enclose the player, with no goal or door inside";
            let location = self.locate(player.id, player.bounds());
            return self.checker.add_error(ProblemCode::SealedOff, location, message, "Open a passage, or add a door");
        }
        let arrivals = level.zones().iter().filter_map(|zone| level.arrival(zone.door()?, player.size));
        let mut entry_areas: Vec<_> = arrivals.map(|feet| self.compiled.place_player(feet).bounds()).collect();
        entry_areas.push(player.bounds());
        entry_areas.extend(teleporter_areas);
        if let Some(goal) = goals.first()
            && self.is_enclosed(&goal_areas, &entry_areas)
            && !self.checker.get_project_index().is_entered(&self.checker.loaded.path)
        {
            let message = format!("Walls enclose this `{}`, and no door leads inside", goal.kind);
            let location = self.locate(goal.id, goal.area);
            self.checker.add_error(ProblemCode::SealedOff, location, message, "Open a passage, or add a door");
        }
    }

    fn spans_wall(&self, area: Rect) -> bool {
        let cells = cells_under(area);
        cells.area() > MAX_ENCLOSURE_CELL_COUNT as u64 || cells.cells().any(|cell| is_wall(self.level, cell))
    }

    /// Whether no open cells connect any of `start_areas` with any of `target_areas`.
    fn is_enclosed(&self, start_areas: &[Rect], target_areas: &[Rect]) -> bool {
        let level = self.level;
        let map_cells = level.terrain.bounds();
        // One ring of cells represents everything outside the map.
        let all_cells = map_cells.grown(1);
        let is_open = |cell: IVec2| {
            if map_cells.contains(cell) {
                return !is_wall(level, cell);
            }
            let has_gravity = level.world.gravity > 0.0;
            let is_beside_map = !(map_cells.min.x..map_cells.max.x).contains(&cell.x);
            let is_blocked = level.world.walled && (is_beside_map || !has_gravity);
            let is_deadly = has_gravity && cell.y >= map_cells.max.y;
            all_cells.contains(cell) && !is_blocked && !is_deadly
        };
        let seeds = start_areas.iter().flat_map(|&area| cells_under(area.grown(0.01)).intersection(all_cells).cells());
        let Some(region) = flood_fill(seeds.filter(|&cell| is_open(cell)), MAX_ENCLOSURE_CELL_COUNT, is_open) else {
            return false;
        };
        !region.iter().any(|&cell| target_areas.iter().any(|area| area.grown(0.01).overlaps(cell_rect(cell))))
    }
}
