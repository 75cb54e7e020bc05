//! Checks that the camera's rooms fit the view and cover the walkable cells.

use super::geometry::{MAX_CELL_COUNT, flood_fill, is_wall};
use super::level::LevelChecker;
use super::{Location, ProblemCode};
use crate::engine::{CameraMode, Entity, Role, cell_of_feet, cell_rect};
use crate::geometry::{DVec2, IVec2};

impl LevelChecker<'_, '_> {
    pub fn check_rooms(&mut self) {
        let world = &self.level.world;
        let rooms: Vec<_> = self.level.zones().iter().filter(|zone| zone.is(Role::Room)).collect();
        for room in &rooms {
            let size = room.area.size();
            if size.min_element() > 0.0 && (size + 1.0).cmplt(world.view_size()).any() {
                let message = "This room is smaller than the screen, so its surroundings are visible too";
                let fix = format!("Make it at least {}×{} tiles", world.view_width, world.view_height);
                self.checker.add_warning(ProblemCode::SmallRoom, self.locate(room.id, room.area), message, fix);
            }
        }
        // Outside the rooms, a `screens` camera falls back to its regular grid.
        if !rooms.is_empty()
            && world.camera != CameraMode::Screens
            && let Some(player) = self.compiled.state.player()
        {
            self.check_room_coverage(player);
        }
    }

    fn check_room_coverage(&mut self, player: &Entity) {
        let level = self.level;
        let is_open = |cell| level.terrain.bounds().contains(cell) && !is_wall(level, cell);
        let arrivals = level.zones().iter().filter_map(|zone| level.arrival(zone.local_door()?, player.size));
        let seeds = arrivals.chain([player.feet()]).map(cell_of_feet);
        let is_uncovered = |&cell: &IVec2| {
            let has_floor = level.world.gravity == 0.0
                || level.terrain.cell(cell + IVec2::Y).is_some_and(|below| !below.colliders.is_empty());
            let probe = Entity::new(0, 0, cell_rect(cell).center(), DVec2::ONE);
            has_floor && !level.zones_holding(&probe).iter().any(|zone| zone.is(Role::Room))
        };
        let cells = flood_fill(seeds, MAX_CELL_COUNT, is_open).unwrap_or_default();
        let uncovered_cells: Vec<_> = cells.into_iter().filter(is_uncovered).collect();
        if let Some(&first_cell) = uncovered_cells.iter().min_by_key(|cell| (cell.y, cell.x)) {
            let message = format!("No room covers {}", crate::format_count(uncovered_cells.len(), "walkable cell"));
            let fix = "Draw a room there, or add walls";
            self.checker.add_warning(ProblemCode::NoRoom, Location::Cell(first_cell), message, fix);
        }
    }
}
