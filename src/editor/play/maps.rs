//! Keeping a running game and the tabs in step: edits reach the timeline, and transitions change the active tab.

use std::sync::Arc;

use super::choose_play_tool;
use crate::editor::Editor;
use crate::editor::control::navigation::{show_tab, stop_game};
use crate::project::{Stage, files};

/// Passes the level of the game's tab to the timeline if it has changed, or stops the game if it no longer compiles.
pub(super) fn apply_edits(editor: &mut Editor) {
    let Some(session) = &mut editor.play else { return };
    let version = editor.store.get_map_version(session.map_id);
    if std::mem::replace(&mut session.map_version, version) == version {
        return;
    }
    match editor.store.compile_stage(session.map_id) {
        Ok(stage) if Arc::ptr_eq(&stage.level, &session.stage.level) => {}
        Ok(stage) => session.change_stage(stage.with_neighbors(session.stage.neighbors.clone())),
        Err(_) => stop_game(editor),
    }
}

/// Activates the tab of the timeline's current map, after a transition or a seek. A preloaded map gets its tab here.
pub(super) fn show_current_map(editor: &mut Editor) {
    // The session is taken out while the tab changes, because `show_tab` would end it.
    let Some(mut session) =
        editor.play.take_if(|session| session.timeline.get_latest_stage().path != session.stage.path)
    else {
        return;
    };
    if let Some(view) = editor.tabs.get_view_mut(session.map_id) {
        view.viewport = session.editing_viewport;
    }
    let stage = Stage::clone(session.timeline.get_latest_stage());
    let tab_opener = session.maps.tab_openers.remove(&stage.path);
    let open_id = editor.store.find_open_map(&stage.path);
    let map_id = open_id.or_else(|| tab_opener.map(|open_tab| open_tab(editor)));
    let Some(tab) = map_id.and_then(|id| editor.get_tab(id)) else {
        editor
            .notifications
            .show_error(format!("The game has stopped, because {} is no longer open.", files::name(&stage.path)));
        editor.play = Some(session);
        stop_game(editor);
        return;
    };
    session.map_id = tab.id();
    session.editing_viewport = tab.view.viewport;
    session.stage = stage;
    // If `stage` is outdated, the next preload replaces it. Compiling here would delay the frame.
    session.map_version = editor.store.get_map_version(tab.id());
    session.inspected_entity = None;
    show_tab(editor, session.map_id);
    editor.play = Some(session);
    choose_play_tool(editor);
}

/// Shows why the map that the game needs cannot be loaded, once each time that the need arises.
pub(super) fn report_load_error(editor: &mut Editor) {
    let Some(session) = &mut editor.play else { return };
    let error = session.find_required_map().and_then(|path| session.maps.errors.get(&path).cloned());
    let had_failed = std::mem::replace(&mut session.maps.has_failed, error.is_some());
    if let Some(error) = error.filter(|_| !had_failed) {
        editor.notifications.show_error(error.to_string());
    }
}
