//! Switching tabs, which ends what was in progress in the previous one.

use std::path::{Path, PathBuf};

use super::gestures::{clear_pointer, end_gesture};
use super::play_session::{get_latest_run, leave_game};
use super::run_overlay::create_trail_overlay;
use crate::editor::Editor;
use crate::editor::document::{Document, DocumentId, DocumentKind};
use crate::editor::panels::WindowKind;
use crate::editor::tools::LinkMode;
use crate::editor::view::world::{WorldOverlayId, WorldSource};
use crate::project::{files, is_builtin};

/// Brings the tab of `id` to the front, if there is one.
pub fn show_tab(editor: &mut Editor, id: DocumentId) {
    if !editor.store.is_open(id) {
        return;
    }
    editor.panels.close_window(WindowKind::StartPage);
    editor.world.is_shown = false;
    if editor.tabs.active_id() != Some(id) {
        end_gesture(editor);
        leave_game(editor);
        editor.tabs.activate(id);
        editor.tools.reset_tool();
        editor.tools.link_mode.take_if(|link_mode| matches!(link_mode, LinkMode::Property { .. }));
    }
}

/// Shows the world view with the active map selected, and pauses the game.
pub fn show_world_view(editor: &mut Editor) {
    end_gesture(editor);
    clear_pointer(editor);
    editor.panels.close_window(WindowKind::StartPage);
    if let Some(play) = &mut editor.play {
        play.is_paused = true;
    }
    editor.world.selection = editor.active_tab().map(|tab| tab.document().path().into()).into_iter().collect();
    let trail = get_latest_run(editor).filter(|_| editor.settings.trail).map(create_trail_overlay);
    editor.world.set_overlay(WorldOverlayId::Trail, trail.unwrap_or_default());
    editor.world.is_shown = true;
}

/// Makes the world view show `source`. A world then also takes precedence for the maps that several worlds list.
pub fn choose_world(editor: &mut Editor, source: WorldSource) {
    if let WorldSource::File(path) = &source
        && let Some(id) = editor.store.find_document(DocumentKind::World, path).map(Document::id)
    {
        editor.store.prefer_world(id);
    }
    editor.world.source = source;
}

/// Ends the game, and returns to the tab that it was started from.
pub fn stop_game(editor: &mut Editor) {
    if let Some(session) = leave_game(editor) {
        show_tab(editor, session.origin.map_id);
    }
}

/// Returns the directory that file dialogs start in: that of the active or else of a recent map.
pub fn get_default_directory(editor: &Editor) -> PathBuf {
    let active_directory = editor.active_tab().map(|tab| files::parent_directory(tab.document().path()));
    let recent_directories = editor.settings.recent.iter().map(|path| files::parent_directory(path));
    let recent_directories =
        recent_directories.filter(|directory| !editor.panels.missing_directories.contains(*directory));
    let directory = active_directory.into_iter().chain(recent_directories).find(|directory| !is_builtin(directory));
    directory.map_or_else(|| files::absolute(Path::new(".")), Path::to_owned)
}
