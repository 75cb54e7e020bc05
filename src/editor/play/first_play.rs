//! The question before a map without rules is first played: side view or top-down?

use std::path::{Path, PathBuf};

use crate::editor::Editor;
use crate::editor::dialogs::question::{AnswerId, ask_picture_question};
use crate::editor::edit::perspective::{Perspective, guess_perspective};
use crate::editor::tasks::TaskKind;
use crate::project::{LoadedMap, Workspace, builtin_path, files, find_tiled_project, is_builtin};

/// Returns the directory that an answer for `map_path` applies to: that of its Tiled project, or else that of
/// a world with a map from the same directory. It blocks.
fn find_project_directory(map_path: &Path, workspace: &Workspace) -> PathBuf {
    let directory = files::parent_directory(map_path);
    let tiled_project = find_tiled_project(directory, &workspace.assets).ok().flatten();
    let has_sibling = |world_path: &&PathBuf| {
        let world = workspace.open_world(world_path);
        world.is_ok_and(|world| world.maps().iter().any(|map| files::parent_directory(&map.path) == directory))
    };
    let find_world = || workspace.assets.list_nearby_worlds(directory).ok()?.iter().find(has_sibling).cloned();
    let marker_path = tiled_project.or_else(find_world);
    let marker_directory = marker_path.as_deref().map(files::parent_directory);
    marker_directory.filter(|ancestor| directory.starts_with(ancestor)).unwrap_or(directory).into()
}

/// Whether the active map plays by the default preset only because nothing names one.
pub fn has_no_rules(editor: &Editor) -> bool {
    editor.active_tab().is_some_and(|tab| {
        let is_stored = tab.document().has_file() && !is_builtin(tab.document().path());
        is_stored && editor.store.uses_default_preset(tab.id())
    })
}

/// Whether to ask before the active map is played. A side view with a player plays at once, as the default suits it.
pub(super) fn needs_question(editor: &Editor) -> bool {
    let Some(tab) = editor.active_tab().filter(|_| has_no_rules(editor)) else { return false };
    let loaded: LoadedMap = editor.store.get_loaded_map(tab.id());
    editor.store.workspace().find_default_preset(&loaded.map.directory).is_none()
        && loaded.map.orientation == crate::map::Orientation::Orthogonal
        && (!loaded.has_player() || guess_perspective(&loaded.map) == Perspective::TopDown)
}

/// Asks for the perspective of the active map's project, stores it in the user's settings, and calls `on_answer`.
pub fn ask_perspective(editor: &mut Editor, on_answer: impl FnOnce(&mut Editor) + 'static) {
    let Some(tab) = editor.active_tab().filter(|_| !editor.tasks.is_running(&TaskKind::GuessPerspective)) else {
        return;
    };
    let (map_id, loaded) = (tab.id(), editor.store.get_loaded_map(tab.id()));
    let workspace = editor.store.create_overlay_workspace();
    let inspect_map = move |_: &_| (guess_perspective(&loaded.map), find_project_directory(&loaded.path, &workspace));
    editor.tasks.spawn(TaskKind::GuessPerspective, inspect_map, move |editor, (guess, directory)| {
        let mut choices = [
            (AnswerId::SideView, builtin_path("maps/platformer/meadow.tmx")),
            (AnswerId::TopDown, builtin_path("maps/adventure/village.tmx")),
        ];
        if guess == Perspective::TopDown {
            choices.reverse();
        }
        let text = format!(
            "The answer is remembered on this computer for the maps in {}. No file of the project changes.",
            files::name(&directory)
        );
        ask_picture_question(editor, "Side View or Top-Down?", text, choices, move |editor, answer| {
            let perspective = if answer == AnswerId::TopDown { Perspective::TopDown } else { Perspective::SideView };
            let presets = &mut editor.settings.default_presets;
            presets.retain(|other_directory, _| !other_directory.starts_with(&directory));
            presets.insert(directory, perspective.get_preset().into());
            editor.store.set_default_presets(presets.clone());
            if editor.tabs.active_id() == Some(map_id) {
                on_answer(editor);
            }
        });
    });
}
