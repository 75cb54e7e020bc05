//! Proves that a level cannot be won. It over-approximates the player's movement, so the proof is sound.

use rustc_hash::FxHashSet;

use super::{Deadline, Target};
use crate::engine::{Cell, Entity, Level, Role, State, StoppedBy, cells_beside, cells_under};
use crate::geometry::{DVec2, IRect, IVec2, Rect};

/// Whether walls do not stop `player`, with or without the items that its traits require.
fn may_pass_walls(level: &Level, player: &Entity) -> bool {
    let mut enabled_player = *player;
    for behavior in level.archetype(player).traits.iter().filter(|behavior| behavior.required_item().is_some()) {
        behavior.set_enabled(&mut enabled_player, &mut vec![0.0; behavior.memory()], true);
    }
    [player.stopped_by, enabled_player.stopped_by].contains(&StoppedBy::Nothing)
}

/// Returns the reason why no inputs lead from `start` to `target` within the map, if that can be proved.
pub fn prove_unreachable(level: &Level, start: &State, target: &Target, deadline: &Deadline) -> Option<String> {
    let Some(player) = start.player() else { return Some("the level has no player".into()) };
    // A game's own traits may win or move the player in ways that are not known here.
    if level.has_custom_traits || may_pass_walls(level, player) {
        return None;
    }
    let target_areas = target.find_required_areas(level)?;
    if target_areas.is_empty() {
        return Some("the level has no goal and no door to another map".into());
    }
    // One ring of cells stands for everything outside the map.
    let map_cells = level.terrain.bounds();
    let grid_cells = map_cells.grown(1);
    let is_unwalled = |cell: IVec2| {
        !level.is_walled_for(true)
            || (level.world.gravity != 0.0 && (map_cells.min.x..map_cells.max.x).contains(&cell.x))
    };
    let is_open = |cell| {
        if map_cells.contains(cell) {
            !level.terrain.cell(cell).is_some_and(Cell::is_wall)
        } else {
            grid_cells.contains(cell) && is_unwalled(cell)
        }
    };
    let get_grid_cells = |area: Rect| {
        let cells = cells_under(area);
        IRect::spanning(
            cells.min.clamp(grid_cells.min, grid_cells.max - 1),
            (cells.max - 1).clamp(grid_cells.min, grid_cells.max - 1),
        )
    };
    let zone_teleports = level.zones().iter().flat_map(|zone| {
        let door_arrival = zone.local_door().and_then(|door| level.arrival(door, player.size));
        let respawn_point =
            (zone.is(Role::Checkpoint) || zone.is(Role::Start)).then(|| level.standing_point(zone.area, player.size));
        door_arrival.into_iter().chain(respawn_point).map(|feet| (get_grid_cells(zone.area), feet))
    });
    let mut teleports: Vec<(IRect, DVec2)> = zone_teleports.collect();
    let target_cells: Vec<_> = target_areas.into_iter().map(get_grid_cells).collect();
    let mut arrivals: Vec<_> = start.get_respawn_point().into_iter().chain([player.feet()]).collect();
    let mut seen_cells = FxHashSet::default();
    while let Some(feet) = arrivals.pop() {
        let body = Entity::new(0, 0, feet, player.size).bounds();
        // Walls do not constrain a player that starts inside one or outside the map.
        if !level.terrain.is_free(body, &start.broken)
            || !level.bounds.grown(1e-6).contains(body.min)
            || !level.bounds.grown(1e-6).contains(body.max)
        {
            return None;
        }
        let mut queue: Vec<_> =
            get_grid_cells(body).cells().filter(|&cell| is_open(cell) && seen_cells.insert(cell)).collect();
        while let Some(cell) = queue.pop() {
            if target_cells.iter().any(|goal| goal.contains(cell))
                || (seen_cells.len() % 4096 == 0 && deadline.has_passed())
            {
                return None;
            }
            arrivals.extend(
                teleports.extract_if(.., |(source_cells, _)| source_cells.contains(cell)).map(|(_, feet)| feet),
            );
            let neighbors = cells_beside(cell);
            // The right neighbor is pushed last and so visited first: most goals are to the right.
            queue.extend(neighbors.into_iter().rev().filter(|&next| is_open(next) && seen_cells.insert(next)));
        }
    }
    Some("no open cells connect the player with the goal".into())
}
