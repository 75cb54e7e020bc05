//! Moving and removing the maps of a world, creating a world, and its settings.

use std::path::{Path, PathBuf};

use super::edit_world;
use crate::editor::Editor;
use crate::editor::dialogs::path::{PathPurpose, ask_path};
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind, EditKind, EditStep, HistoryDirection};
use crate::editor::edit::world::{add_entry, move_entry, remove_entries};
use crate::editor::view::world::{WorldSource, WorldView};
use crate::editor::workflows::shared::load_document;
use crate::geometry::IVec2;
use crate::project::{PROJECT_FILE, PlacedMap, WORLD_EXTENSION, files, is_builtin};

/// Returns the grid that the map at `path` snaps to: that of the world, or else the map's tile size.
pub fn get_snap_grid(view: &WorldView, path: &Path) -> IVec2 {
    let world_grid = Some(view.scene.layout.world.grid_size).filter(|size| size.min_element() > 0);
    world_grid.or_else(|| view.get_loaded_map(path).map(|loaded| loaded.map.tile_size)).unwrap_or(IVec2::ONE)
}

fn is_untitled(editor: &Editor, path: &Path) -> bool {
    editor.tabs().any(|tab| tab.document().is_untitled() && tab.document().path() == path)
}

/// Returns whether entries can describe all selected maps, and otherwise says why not.
fn check_selection_editable(editor: &mut Editor) -> bool {
    let message = editor.world.selected_maps().find_map(|map| {
        let name = files::name(&map.path);
        if editor.world.scene.is_placed_by_pattern(map) {
            Some(format!(
                "A pattern positions {name} by its file name. Choose World › Replace Patterns with a List first."
            ))
        } else {
            is_untitled(editor, &map.path).then(|| "A world names a map by its file, so save the new map first.".into())
        }
    });
    let Some(message) = message else { return true };
    editor.notifications.show_info(message);
    false
}

/// Returns whether the designer may write files beside the active map, and otherwise says why not.
pub(super) fn check_project_writable(editor: &mut Editor) -> bool {
    let is_writable = !is_builtin(&editor.world.scan.root);
    if !is_writable {
        editor.notifications.show_info("This is a built-in sample. Make a copy with File › New Project first.");
    }
    is_writable
}

/// Moves the selected maps by `offset`, and adds those that the world does not list. Without a world, asks for one.
pub fn move_selected_maps(editor: &mut Editor, offset: IVec2) {
    if !check_selection_editable(editor) {
        return;
    }
    if editor.world.scene.world_id.is_none() {
        ask_create_world(editor, offset);
        return;
    }
    let maps: Vec<PlacedMap> = editor.world.selected_maps().cloned().collect();
    let adds_maps = maps.iter().any(|map| map.entry_index.is_none());
    edit_world(editor, if adds_maps { EditKind::AddMaps } else { EditKind::MoveMaps }, |world, world_path| {
        for mut map in maps {
            map.translate(offset);
            match map.entry_index.and_then(|index| world.maps.get_mut(index)) {
                Some(entry) => move_entry(entry, offset, map.rect.size()),
                None => add_entry(world, world_path, &map),
            }
        }
    });
}

/// Moves the selected maps in `direction` by a pixel, or by a cell of the grid.
pub fn nudge_selected_maps(editor: &mut Editor, direction: IVec2, is_by_tile: bool) {
    let Some(path) = editor.world.selection.last() else { return };
    let step = if is_by_tile { get_snap_grid(&editor.world, path) } else { IVec2::ONE };
    move_selected_maps(editor, direction * step);
}

/// Removes the selected maps from the world. Their files stay.
pub fn remove_selected_maps(editor: &mut Editor) {
    if check_selection_editable(editor) {
        let paths = std::mem::take(&mut editor.world.selection);
        edit_world(editor, EditKind::RemoveMaps, |world, world_path| {
            remove_entries(world, world_path, |path| paths.contains(path));
        });
    }
}

/// Replaces the patterns of the world by an entry for each map that they match.
pub fn replace_patterns(editor: &mut Editor) {
    let scene = editor.world.scene.clone();
    edit_world(editor, EditKind::EditWorld, |world, world_path| {
        world.patterns.clear();
        for map in scene.layout.maps().iter().filter(|map| scene.is_placed_by_pattern(map)) {
            add_entry(world, world_path, map);
        }
    });
}

pub fn toggle_only_adjacent_maps(editor: &mut Editor) {
    edit_world(editor, EditKind::EditWorld, |world, _| world.only_show_adjacent_maps ^= true);
}

/// Asks for the path of a world that keeps the displayed layout, with the selected maps moved by `offset`.
pub fn ask_create_world(editor: &mut Editor, offset: IVec2) {
    let Some(origin) = editor.tabs.active_id().filter(|_| check_project_writable(editor)) else { return };
    let view = &editor.world;
    let is_listable = |map: &&PlacedMap| view.get_loaded_map(&map.path).is_some() && !is_untitled(editor, &map.path);
    let mut maps: Vec<_> = view.scene.layout.maps().iter().filter(is_listable).cloned().collect();
    for map in &mut maps {
        if view.selection.contains(&map.path) {
            map.translate(offset);
        } else {
            // Tiles of maps that are later moved together then line up.
            map.translate(-map.position.rem_euclid(get_snap_grid(view, &map.path).max(IVec2::ONE)));
        }
    }
    let initial_path =
        view.scan.root.join(format!("{}.{WORLD_EXTENSION}", files::safe_name(&files::name(&view.scan.root))));
    let purpose = PathPurpose::Save { own_file: None };
    let title = "Keep This Layout in a World File";
    ask_path(editor, title, purpose, &[WORLD_EXTENSION], &initial_path, move |editor, path| {
        create_world(editor, origin, path, maps);
    });
}

fn create_world(editor: &mut Editor, origin: DocumentId, path: PathBuf, maps: Vec<PlacedMap>) {
    load_document(editor, DocumentKind::World, path.clone(), move |editor, id, _| {
        if !editor.store.is_open(origin) {
            return;
        }
        editor.store.prefer_world(id);
        editor.store.edit_world(EditStep { origin, kind: EditKind::CreateWorld }, id, |world| {
            world.maps.clear();
            world.patterns.clear();
            for map in &maps {
                add_entry(world, &path, map);
            }
        });
        editor.world.viewport_subject.clone_from(&path);
        editor.world.source = WorldSource::File(path);
    });
}

/// Returns the map that Set as Start Map applies to: the single selected one, or outside the world view the active one.
pub fn get_start_candidate(editor: &Editor) -> Option<&Path> {
    let path = if editor.world.is_shown {
        let path = editor.world.selection.first().filter(|_| editor.world.selection.len() == 1)?;
        &editor.world.get_loaded_map(path)?.path
    } else {
        editor.active_tab()?.document().path()
    };
    (!is_untitled(editor, path)).then_some(path)
}

/// Makes [`get_start_candidate`] the `start` of the project file.
pub fn set_start_map(editor: &mut Editor) {
    let Some(path) = get_start_candidate(editor).map(Path::to_owned) else { return };
    let Some(origin) = editor.tabs.active_id() else { return };
    let project_directory = editor.store.get_project_file(origin).directory();
    let root = &editor.world.scan.root;
    // A new project file has to be above all maps of the world, and not only beside the active one.
    let directory =
        if path.starts_with(root) && project_directory.starts_with(root) { root } else { project_directory };
    let reference = files::reference(directory, &path);
    load_document(editor, DocumentKind::Project, directory.join(PROJECT_FILE), move |editor, id, _| {
        editor.store.edit_content(EditStep { origin, kind: EditKind::EditProject }, id, |content| {
            if let DocumentContent::Project(file) = content {
                file.set(&["start"], Some(reference.into()));
            }
        });
        editor.notifications.show_info(format!("The game starts in {}.", files::name(&path)));
    });
}

/// Returns the tab whose history the world view steps in `direction`. The histories of all displayed maps act as one,
/// because an edit of the world is recorded in whichever tab was active.
pub fn find_history_tab(editor: &Editor, direction: HistoryDirection) -> Option<DocumentId> {
    let is_displayed =
        |id, path: &Path| editor.tabs.active_id() == Some(id) || editor.world.scene.layout.find_map(path).is_some();
    let steps = editor.tabs().filter(|tab| is_displayed(tab.id(), tab.document().path())).filter_map(|tab| {
        let transaction = editor.store.get_history(tab.id()).get_next(direction)?;
        Some((transaction.changes.iter().map(|change| change.after.revision).max(), tab.id()))
    });
    let step = if direction == HistoryDirection::Undo { steps.max() } else { steps.min() };
    step.map(|(_, id)| id)
}
