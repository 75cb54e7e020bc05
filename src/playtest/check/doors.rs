//! Checks that each door leads to a position where the player can continue.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::geometry::overlaps_solid;
use super::level::{CompiledMap, LevelChecker};
use super::{Location, ProblemCode};
use crate::engine::{Destination, Zone, cell_at};
use crate::geometry::DVec2;
use crate::project::files;

impl LevelChecker<'_, '_> {
    pub fn check_doors(&mut self) {
        let compiled = self.compiled;
        let workspace = self.checker.workspace;
        self.check_door_after_win();
        let mut target_maps = FxHashMap::default();
        for zone in self.level.zones() {
            let Some(door) = zone.door() else { continue };
            let location = self.locate(zone.id, zone.area);
            let path = compiled.stage.map_beyond(door);
            if door.map.is_empty() || path == compiled.stage.path {
                self.check_destination(compiled, zone, door, location);
                continue;
            }
            let target_map = match target_maps.entry(path) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let target_map = workspace
                        .project_index
                        .load_door_target(workspace, entry.key())
                        .map(|(loaded, stage)| CompiledMap::new(&loaded, stage, workspace));
                    if let Ok(target_map) = &target_map {
                        self.check_return_doors(target_map, &location);
                    }
                    entry.insert(target_map)
                }
            };
            match target_map {
                Ok(target_map) => self.check_destination(target_map, zone, door, location),
                Err(error) if error.is_not_found() => {
                    self.checker
                        .report_missing_target(location, format!("This door leads to {}, which is missing", door.map));
                }
                Err(error) => {
                    let message = format!("This door's map cannot be played: {error}");
                    self.checker.add_error(
                        ProblemCode::DoorTarget,
                        location,
                        message,
                        "Repair it, or choose another map",
                    );
                }
            }
        }
    }

    fn check_door_after_win(&mut self) {
        let has_enemies = || self.compiled.state.entities().any(|entity| entity.is_enemy());
        let has_spawners =
            || self.checker.reader.iter_objects().any(|(_, kind)| kind.kind.traits.contains_key("spawner"));
        if self.level.world.win_when_clear
            && let Some(door) = self.level.zones().iter().find(|zone| zone.exit().is_some())
            && (has_enemies() || has_spawners())
        {
            let message = "The game ends when the last enemy is defeated, so this door works only before that";
            let fix = "Turn `win when clear` off under Map › Game Settings › Only this map";
            self.checker.add_warning(ProblemCode::DoorAfterWin, self.locate(door.id, door.area), message, fix);
        }
    }

    fn check_destination(&mut self, target_map: &CompiledMap, zone: &Zone, door: &Destination, location: Location) {
        let level = target_map.get_level();
        let Some(feet) = level.arrival(door, target_map.get_player_size()) else {
            return self.check_unresolved_destination(target_map, door, location);
        };
        let player = target_map.place_player(feet);
        let falls_in = level.world.gravity > 0.0 && player.center().y < level.bounds.min.y;
        let entry_point = if falls_in { player.center().with_y(level.bounds.min.y) } else { player.center() };
        if door.object.0 == zone.id {
            self.checker.add_error(
                ProblemCode::DoorTarget,
                location,
                "This door leads to itself",
                "Pick another target",
            );
        } else if !level.bounds.contains(entry_point) {
            let fix = "Move its target onto the map";
            self.checker.add_error(ProblemCode::DoorTarget, location, "This door leads off the map", fix);
        } else if target_map.has_solid_player() && overlaps_solid(level, player.bounds()) {
            let cell = cell_at(player.center());
            let message = format!("This door leads into a wall, at cell {},{}", cell.x, cell.y);
            self.checker.add_error(ProblemCode::InWall, location, message, "Move its target, or erase the tiles there");
        } else {
            self.check_survival(target_map, &player, location, "Through this door the player arrives");
        }
    }

    /// Checks a door whose destination selects no position. A dangling `target` is reported as a field.
    fn check_unresolved_destination(&mut self, target_map: &CompiledMap, door: &Destination, location: Location) {
        let (message, fix) = if !door.name.is_empty() {
            let map_name = if door.map.is_empty() { "this map" } else { &door.map };
            let message = format!("This door leads to `{}`, but no object in {map_name} has that name", door.name);
            (message, "Name the object to arrive at")
        } else if door.map.is_empty() && door.object.0 == 0 {
            ("This door leads nowhere".into(), "Give it a target, a cell or a map")
        } else if !door.map.is_empty() && target_map.state.player().is_none() {
            (format!("{} has no player position to arrive at", door.map), "Place a player there, or set `arrive_at`")
        } else {
            return;
        };
        self.checker.add_error(ProblemCode::DoorTarget, location, message, fix);
    }

    /// Reports doors of `target_map` that lead back by a name, because renaming an object here breaks them.
    fn check_return_doors(&mut self, target_map: &CompiledMap, location: &Location) {
        for door in target_map.get_level().zones().iter().filter_map(Zone::exit) {
            if !door.name.is_empty()
                && self.level.arrival(door, DVec2::ONE).is_none()
                && target_map.stage.map_beyond(door) == self.compiled.stage.path
            {
                let message = format!(
                    "A door in {} leads back to `{}`, but no object here has that name",
                    files::name(&target_map.stage.path),
                    door.name
                );
                let fix = "Give an object that name, or link the doors again";
                self.checker.add_warning(ProblemCode::DoorTarget, location.clone(), message, fix);
            }
        }
    }
}
