//! The move from one map to the next.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Destination, Passage, Start, State};
use crate::geometry::DVec2;
use crate::project::{Stage, files};

/// A move from one map to another: through a door, over an edge, or back to a checkpoint.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    /// The absolute path of the map to enter.
    pub path: PathBuf,
    /// Where the player arrives, and with what.
    pub start: Start,
}

/// Returns the map and the position of the last checkpoint of a game that is in `state` on `stage`.
pub(super) fn find_checkpoint(stage: &Stage, state: &State) -> Option<(PathBuf, DVec2)> {
    if let Some(feet) = state.checkpoint {
        return Some((stage.path.clone(), feet));
    }
    let destination = state.remote_checkpoint.as_ref()?;
    Some((stage.map_beyond(destination), destination.get_feet()?))
}

impl Transition {
    /// Creates the transition of a game in `state` that leaves `stage` for `destination`.
    pub(crate) fn new(stage: &Stage, state: &State, destination: &Destination) -> Self {
        let path = stage.map_beyond(destination);
        let checkpoint = find_checkpoint(stage, state).map(|(checkpoint_path, feet)| {
            let mut checkpoint = Destination { passage: Passage::Respawn { feet }, ..Destination::default() };
            if checkpoint_path != path {
                checkpoint.map = files::reference(files::parent_directory(&path), &checkpoint_path).into();
            }
            Arc::new(checkpoint)
        });
        let kind = state.player().map(|player| stage.level.archetype(player).kind.clone());
        Self { path, start: Start { kind, checkpoint, ..Start::through(destination, state) } }
    }
}
