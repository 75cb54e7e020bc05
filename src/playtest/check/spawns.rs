//! Checks that the player appears, and survives appearing, at the start and at each checkpoint.

use super::geometry::overlaps_solid;
use super::level::{CompiledMap, LevelChecker};
use super::{Location, ProblemCode};
use crate::engine::{Entity, Role, cell_at};
use crate::project::files;
use crate::project::index::list_neighbors;

impl CompiledMap {
    /// Whether `player` touches a hazard tile or a hazard zone that kills it.
    pub(super) fn is_in_deadly_hazard(&self, player: &Entity) -> bool {
        let level = self.get_level();
        level.terrain.is_hazardous(player.bounds())
            || level.zones_holding(player).iter().any(|zone| self.deadly_zone_ids.contains(&zone.id))
    }
}

impl LevelChecker<'_, '_> {
    pub fn check_spawns(&mut self) {
        let compiled = self.compiled;
        let start_player = compiled.state.player();
        match start_player {
            Some(player) => {
                let location = self.locate(player.id, player.bounds());
                self.check_immediate_exit(player, &location);
                // `off-map` reports a player beside or below the map.
                if self.level.bounds.overlaps(player.bounds()) {
                    self.check_survival(compiled, player, location, "The player starts");
                }
            }
            None if compiled.is_complete => self.check_missing_player(),
            None => {}
        }
        for zone in self.level.zones().iter().filter(|zone| zone.is(Role::Checkpoint) || zone.is(Role::Start)) {
            let player = compiled.place_player(self.level.standing_point(zone.area, compiled.get_player_size()));
            let is_start = start_player.is_some_and(|start_player| start_player.position == player.position);
            if !is_start && self.level.bounds.overlaps(zone.area) {
                let subject = format!("At this `{}` the player respawns", zone.kind);
                self.check_survival(compiled, &player, self.locate(zone.id, zone.area), &subject);
            }
        }
    }

    /// Reports the certain death of a `player` that appears in `map`. `subject` starts the message.
    pub fn check_survival(&mut self, map: &CompiledMap, player: &Entity, location: Location, subject: &str) {
        // The engine moves the player out of a wall, to a position that is not known here.
        if map.player.is_none() || overlaps_solid(map.get_level(), player.bounds()) {
            return;
        }
        let cell = cell_at(player.center());
        if map.is_in_deadly_hazard(player) {
            let message = format!("{subject} inside a deadly hazard, at cell {},{}", cell.x, cell.y);
            self.checker.add_error(ProblemCode::InHazard, location, message, "Move it or the hazard");
        } else if map.is_complete
            && !self.checker.is_foreign_map
            && !map.can_land(player)
            && !self.has_neighbor_below(map)
        {
            let message = format!("{subject} above a drop with no safe ground, at cell {},{}", cell.x, cell.y);
            self.checker.add_error(ProblemCode::NoLanding, location, message, "Move it, or add solid ground below it");
        }
    }

    /// Whether a player that falls off `map` may enter another map of its world.
    fn has_neighbor_below(&self, map: &CompiledMap) -> bool {
        let bottom = map.get_level().bounds.max.y * map.stage.pixel.y;
        list_neighbors(self.checker.workspace, &map.stage.path).iter().any(|(_, area)| f64::from(area.max.y) > bottom)
    }

    fn check_immediate_exit(&mut self, player: &Entity, location: &Location) {
        let is_entered = || self.checker.get_project_index().is_entered(&self.checker.loaded.path);
        // A door that the player arrives on is inactive, so the position matters only when the game starts here.
        let exit =
            self.level.zones_holding(player).into_iter().find(|zone| {
                zone.goal().is_some_and(|item| item.is_empty()) || (zone.exit().is_some() && !is_entered())
            });
        if let Some(zone) = exit {
            let message = format!("The player starts inside a `{}`, which ends the level at once", zone.kind);
            self.checker.add_warning(ProblemCode::ImmediateExit, location.clone(), message, "Move them apart");
        }
    }

    fn check_missing_player(&mut self) {
        let loaded = self.checker.loaded;
        let project_file = &loaded.project.file;
        let start = project_file.get(&["start"]).and_then(|start| start.as_str());
        let is_start_map = start.is_some_and(|start| files::resolve(project_file.directory(), start) == loaded.path);
        let has_player_kind = self.compiled.player.is_some();
        if !has_player_kind || (!is_start_map && self.checker.get_project_index().is_entered(&loaded.path)) {
            return;
        }
        if is_start_map {
            let message = "The game starts in this map, but it has no player and no start zone";
            return self.checker.add_error(ProblemCode::NoSpawn, Location::Map, message, "Place a player");
        }
        let message = "The map has no player and no start zone, and no door or edge brings a player here";
        let fix = "Place a player, or link a door to this map";
        // A map with a door may be entered from a map outside the project.
        if self.level.zones().iter().any(|zone| zone.exit().is_some()) {
            self.checker.add_warning(ProblemCode::NoSpawn, Location::Map, message, fix);
        } else {
            self.checker.add_error(ProblemCode::NoSpawn, Location::Map, message, fix);
        }
    }
}
