//! Acting on a problem or a banner: going to its location, locating a missing file, and resolving a conflict.

use std::path::{Path, PathBuf};

use super::automapping::origin::open_rule_map;
use super::shared::{ask_open_path, load_in_background};
use super::tilesets::ask_extract_tileset;
use crate::editor::Editor;
use crate::editor::commands::framing::{reveal_object, scroll_into_view};
use crate::editor::commands::tilesets::edit_tileset;
use crate::editor::control::gestures::choose_tool;
use crate::editor::document::{Document, DocumentId, EditKind};
use crate::editor::edit::cells::to_block;
use crate::editor::edit::references::{MovedFiles, redirect_project_references, redirect_references};
use crate::editor::edit::remap::set_declared_layout;
use crate::editor::ids::ToolId;
use crate::editor::io::save::ask_save_as;
use crate::editor::panel_id::PanelId;
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::view::analysis_results::RemapOffer;
use crate::playtest::check::ProblemCode;
use crate::playtest::{Location, Problem};
use crate::project::{AssetCache, files};

/// Shows the location of `problem`, or asks where its missing file is.
pub fn go_to_problem(editor: &mut Editor, problem: &Problem) {
    editor.world.is_shown = false;
    let Some(mut tab) = editor.active_tab_mut() else { return };
    tab.view.analysis.highlighted_cell = problem.location.cell();
    match &problem.location {
        Location::Cell(cell) => {
            let area = tab.map().projection().bounds(to_block(*cell));
            scroll_into_view(&mut tab, area);
        }
        Location::Object { key, .. } => {
            reveal_object(&mut tab, *key);
            editor.settings.panel_layout.open_panel(PanelId::Inspector);
            choose_tool(editor, ToolId::Select);
        }
        Location::File(path) if problem.code == ProblemCode::MissingFile => {
            let map_id = tab.view.id();
            ask_locate_file(editor, map_id, path.clone());
        }
        Location::File(path) if problem.code == ProblemCode::BrokenRule && files::extension(path) != "txt" => {
            let cell =
                tab.as_ref().store.get_rules(tab.view.id()).err().filter(|it| it.path == *path).and_then(|it| it.cell);
            open_rule_map(editor, path, cell.map(to_block));
        }
        Location::File(path) if problem.code == ProblemCode::ScriptError => {
            // The message begins with `FILE:LINE:`.
            let line = problem.message.split(':').nth(1).and_then(|line| line.parse().ok());
            super::scripts::open_script(editor, path.clone(), line);
        }
        Location::Map | Location::File(_) => editor.settings.panel_layout.open_panel(PanelId::Map),
    }
    if let Some(session) = &mut editor.play {
        session.follows_camera = !session.is_paused;
    }
}

/// Returns the new paths of the `missing_paths` that have moved along with the file `old_path`. It blocks.
fn find_moved_files(old_path: PathBuf, new_path: PathBuf, missing_paths: impl Iterator<Item = PathBuf>) -> MovedFiles {
    // Each pair of directories that may have moved: those of the file, and their parents while the names are equal.
    let mut directory_pairs = Vec::new();
    for (old_directory, new_directory) in old_path.ancestors().zip(new_path.ancestors()).skip(1) {
        directory_pairs.push((old_directory, new_directory));
        if old_directory.file_name() != new_directory.file_name() {
            break;
        }
    }
    let find_new_path = |path: &Path| {
        let mut candidates =
            directory_pairs.iter().filter_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)));
        candidates.find(|candidate| !files::is_file(path) && files::is_file(candidate))
    };
    let mut moved_files: MovedFiles =
        missing_paths.filter_map(|path| Some((path.clone(), find_new_path(&path)?))).collect();
    moved_files.insert(old_path, new_path);
    moved_files
}

/// Asks where a missing file is, and redirects every reference to it and to the files that have moved with it.
fn ask_locate_file(editor: &mut Editor, map_id: DocumentId, missing_path: PathBuf) {
    ask_open_path(editor, &format!("Locate {}", files::name(&missing_path)), &[], move |editor, found_path| {
        let Some(tab) = editor.get_tab(map_id) else { return };
        let problems = tab.view.analysis.problems.iter().chain(&tab.view.analysis.muted_problems);
        let get_path =
            |problem: &Problem| if let Location::File(path) = &problem.location { Some(path.clone()) } else { None };
        let reported_paths: Vec<_> = problems.filter_map(get_path).collect();
        let search = move |assets: &AssetCache| {
            Ok(find_moved_files(missing_path, found_path, assets.paths().into_iter().chain(reported_paths)))
        };
        load_in_background(editor, search, move |editor, moved_files| {
            if let Some(mut tab) = editor.get_tab_mut(map_id) {
                redirect_tab_references(&mut tab, &moved_files);
            }
        });
    });
}

fn redirect_tab_references(tab: &mut TabMut, moved_files: &MovedFiles) {
    let project = tab.project().clone();
    tab.edit_project(EditKind::LocateFile, |file| redirect_project_references(file, &project, moved_files));
    tab.edit_map(EditKind::LocateFile, |map| redirect_references(map, &map.directory.clone(), moved_files));
    for slot_index in 0..tab.map().tilesets.len() {
        tab.edit_tileset(EditKind::LocateFile, slot_index, |tileset| {
            redirect_references(tileset, &tileset.directory.clone(), moved_files)
        });
    }
}

/// Returns the first document of a tab that has changed both here and on disk.
pub fn find_conflict(tab: TabRef<'_>) -> Option<&Document> {
    tab.store.list_unsaved(tab.id()).find(|document| document.has_conflict())
}

/// Returns the slot of the map that holds the tileset document `id`.
pub fn find_tileset_slot(tab: TabRef, id: DocumentId) -> Option<usize> {
    (0..tab.map().tilesets.len()).find(|&slot_index| tab.store.find_tileset_id(tab.id(), slot_index) == Some(id))
}

/// Resolves the conflict of a tab's map or tileset by saving the version here to another file.
pub fn ask_save_conflict_as(editor: &mut Editor, map_id: DocumentId, id: DocumentId) {
    match editor.get_tab(map_id).and_then(|tab| find_tileset_slot(tab, id)) {
        Some(slot_index) => ask_extract_tileset(editor, map_id, slot_index),
        None => ask_save_as(editor, map_id, |_| {}),
    }
}

/// Declines `offer`: the tileset declares its image's new layout, and all tile ids stay.
pub fn keep_tile_ids(tab: &mut TabMut, offer: &RemapOffer) {
    if let Some(slot_index) = tab.map().tilesets.iter().position(|slot| slot.first_gid == offer.first_gid) {
        edit_tileset(tab, slot_index, |tileset| set_declared_layout(tileset, &offer.change));
        tab.commit_transaction();
    }
}
