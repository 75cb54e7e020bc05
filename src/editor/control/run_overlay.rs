//! The trail of a run on the world view.

use crate::editor::view::world::WorldOverlay;
use crate::playtest::Timeline;

/// The approximate limit on the points of the overlay.
const MAX_POINTS: usize = 4000;

/// Returns the trail of `run`, with one line for each visit to a map.
pub(super) fn create_trail_overlay(run: &Timeline) -> WorldOverlay {
    let trail = run.trail();
    let tick_step = trail.len().div_ceil(MAX_POINTS).max(2);
    let mut overlay = WorldOverlay::default();
    for (visit, inputs) in run.iter_visits() {
        let players = trail.iter().skip(visit.entry_tick as usize + 1).take(inputs.len()).step_by(tick_step).flatten();
        overlay
            .points
            .push((visit.stage.path.clone(), players.map(|player| player.center() * visit.stage.pixel).collect()));
    }
    overlay
}
