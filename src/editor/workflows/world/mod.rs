//! What the designer does in the world view.

pub mod arrangement;
pub mod map_files;
pub mod navigation;
pub mod pointer;

use std::path::Path;

use crate::editor::Editor;
use crate::editor::analysis::world::update_scene;
use crate::editor::document::{EditKind, EditStep};
use crate::map::World;

/// Edits the displayed world, if there is one, in the history of the active tab. `edit` also receives its path.
fn edit_world(editor: &mut Editor, kind: EditKind, edit: impl FnOnce(&mut World, &Path)) {
    let scene = editor.world.scene.clone();
    if let Some((origin, id)) = editor.tabs.active_id().zip(scene.world_id) {
        editor.store.edit_world(EditStep { origin, kind }, id, |world| edit(world, &scene.layout.path));
        update_scene(editor);
    }
}
