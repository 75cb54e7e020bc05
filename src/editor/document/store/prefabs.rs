//! Prefab instances follow their markers, in the same transaction.

use super::DocumentStore;
use crate::editor::document::EditKind;
use crate::editor::edit::prefab::movement::{find_marker_changes, follow_markers};

/// Returns whether an edit of this kind changes objects without the tiles below them.
fn moves_objects_alone(kind: EditKind) -> bool {
    use EditKind::{
        AlignObjects, DuplicateObjects, EditObject, FlipObjects, MoveObjects, ResizeObjects, RotateObjects,
    };
    matches!(
        kind,
        MoveObjects | AlignObjects | EditObject | DuplicateObjects | FlipObjects | ResizeObjects | RotateObjects
    )
}

impl DocumentStore {
    /// Moves or copies the instances whose markers the pending transaction has moved or duplicated, as part of it.
    pub(super) fn update_moved_instances(&mut self) {
        let Some(pending) = self.pending.as_ref().filter(|pending| moves_objects_alone(pending.step.kind)) else {
            return;
        };
        let step = pending.step;
        let Some(previous_map) = pending.before.get(&step.origin).and_then(|before| before.content.as_map()).cloned()
        else {
            return;
        };
        let changes = find_marker_changes(&previous_map, self.get_map(step.origin));
        if !changes.is_empty() {
            self.edit_map(step, step.origin, |map| follow_markers(map, &previous_map, &changes));
        }
    }
}
