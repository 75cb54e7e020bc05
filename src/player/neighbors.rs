//! The neighbouring maps that a running game shows.

use crate::engine::State;
use crate::geometry::{DVec2, Rect};
use crate::playthrough::Playthrough;
use crate::project::Stage;

/// A neighbour of the current map, ready to be drawn.
pub struct NeighborView<'a> {
    /// The map.
    pub stage: &'a Stage,
    /// Its state as the player left it, or as it starts. It has no player.
    pub state: State,
    /// The position of its origin, in pixels of the current map.
    pub offset: DVec2,
    /// Its bounds, in pixels of the current map. Nothing of it may be drawn outside them.
    pub bounds: Rect,
}

/// Returns the neighbours of `stage`, the latest version of the current map, that overlap `area` in its pixels.
pub fn list_visible_neighbors<'a>(playthrough: &'a Playthrough, stage: &'a Stage, area: Rect) -> Vec<NeighborView<'a>> {
    let mut views = Vec::new();
    for neighbor in stage.neighbors.iter() {
        let bounds = neighbor.stage.level.bounds.scaled(neighbor.stage.pixel).translated(neighbor.offset);
        if !bounds.overlaps(area) {
            continue;
        }
        let visited = playthrough.find_map(&neighbor.stage.path).filter(|(stage, _)| !stage.level.world.reset_on_entry);
        let (stage, state) = match visited {
            Some((stage, state)) => (&**stage, state),
            None => (&*neighbor.stage, neighbor.get_initial_state()),
        };
        let mut visible_state = state.clone();
        visible_state.actors.retain(|actor| actor.entity.id != state.player_id);
        views.push(NeighborView { stage, state: visible_state, offset: neighbor.offset, bounds });
    }
    views
}
