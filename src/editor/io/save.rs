//! Save and Save As: the questions before a write, and taking its result in.

use std::path::PathBuf;
use std::sync::Arc;

use super::load::{find_project_path, get_current_workspace, get_file_version, get_real_path, load_single_file};
use super::refresh::{refresh_files, request_refresh};
use super::rule_users::{list_replaced_rule_maps, update_closed_maps};
use super::save_job::run_save_job;
use super::session::store_session;
use super::write::{WriteError, WriteRequest, WriteResult};
use crate::editor::Editor;
use crate::editor::commands::auto_layers::list_used_rule_paths;
use crate::editor::control::gestures::{commit_transaction, end_gesture};
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::path::{MAP_EXTENSIONS, PathPurpose, ask_path};
use crate::editor::dialogs::question::{AnswerId, ask_question};
use crate::editor::document::{Document, DocumentContent, DocumentId, DocumentKind, merge_contents};
use crate::editor::tasks::{Callback, TaskKind, run_exclusively};
use crate::project::{Error, ProjectFile, Relocation, files, is_builtin};

/// How often a save is retried after finding that another program has just changed one of its files.
const MAX_RETRY_COUNT: u32 = 3;

/// Where Save As writes a map.
struct SaveDestination {
    path: PathBuf,
    /// `path` with symbolic links resolved.
    real_path: PathBuf,
    /// The project file that governs `path`.
    project_id: DocumentId,
}

/// A save that is waiting for an answer or for its turn.
struct SaveRequest {
    map_id: DocumentId,
    destination: Option<SaveDestination>,
    retry_count: u32,
    on_saved: Callback,
}

/// Saves a map with the tilesets, templates and project file that it uses. `on_saved` is called only on success.
pub fn save_tab(editor: &mut Editor, map_id: DocumentId, on_saved: impl FnOnce(&mut Editor) + 'static) {
    end_gesture(editor);
    match editor.get_tab(map_id) {
        Some(tab) if tab.document().has_file() => {
            start_save(editor, SaveRequest { map_id, destination: None, retry_count: 0, on_saved: Box::new(on_saved) });
        }
        Some(_) => ask_save_as(editor, map_id, on_saved),
        None => {}
    }
}

/// Saves the modified tabs one after another. It stops at the first that fails or is cancelled.
pub fn save_all_tabs(editor: &mut Editor) {
    fn save_next(editor: &mut Editor, mut remaining_ids: Vec<DocumentId>) {
        while let Some(id) = remaining_ids.pop() {
            if editor.get_tab(id).is_some_and(|tab| tab.is_modified()) {
                save_tab(editor, id, |editor| save_next(editor, remaining_ids));
                return;
            }
        }
    }
    let ids = editor.tabs.views().iter().rev().map(|view| view.id()).collect();
    save_next(editor, ids);
}

/// Asks for a path, and saves a map there.
pub fn ask_save_as(editor: &mut Editor, map_id: DocumentId, on_saved: impl FnOnce(&mut Editor) + 'static) {
    let Some(document) = editor.get_tab(map_id).map(|tab| tab.document()) else { return };
    let own_file = (document.has_file() && !document.has_conflict()).then(|| document.path().to_owned());
    let initial_path = own_file.clone().unwrap_or_else(|| {
        let directory = files::parent_directory(document.path());
        let directory = if is_builtin(directory) { get_default_directory(editor) } else { directory.into() };
        directory.join(&*files::name(document.path()))
    });
    let title =
        if document.is_untitled() { "Save the New Map As".into() } else { format!("Save {} As", document.title()) };
    ask_path(editor, &title, PathPurpose::Save { own_file }, MAP_EXTENSIONS, &initial_path, move |editor, path| {
        save_tab_as(editor, map_id, path, on_saved);
    });
}

/// Saves a map to `path`, which is its file from then on.
pub fn save_tab_as(
    editor: &mut Editor,
    map_id: DocumentId,
    path: PathBuf,
    on_saved: impl FnOnce(&mut Editor) + 'static,
) {
    let workspace = editor.store.workspace().clone();
    let target = path.clone();
    let inspect_destination = move |_: &_| {
        let assets = get_current_workspace(&workspace).assets;
        let project_path = find_project_path(&assets, files::parent_directory(&target));
        (get_real_path(&target), load_single_file(&assets, DocumentKind::Project, &project_path))
    };
    editor.tasks.spawn(TaskKind::LoadFile, inspect_destination, move |editor, (real_path, project_file)| {
        let existing_id = editor.store.find_document(DocumentKind::Map, &real_path).map(Document::id);
        if existing_id.is_some_and(|id| id != map_id && editor.store.is_open(id)) {
            editor.notifications.show_error(Error::new(&path, "it is open in another tab; close that first"));
        } else if existing_id == Some(map_id) {
            save_tab(editor, map_id, on_saved);
        } else if editor.store.is_open(map_id) {
            let project_id = editor.store.insert_files([project_file])[0];
            let request = SaveRequest {
                map_id,
                destination: Some(SaveDestination { path, real_path, project_id }),
                retry_count: 0,
                on_saved: Box::new(on_saved),
            };
            confirm_project_settings(editor, request, project_id);
        }
    });
}

/// If the map moves away from project settings that it needs, asks whether they go to the project file `target_id`.
fn confirm_project_settings(editor: &mut Editor, request: SaveRequest, target_id: DocumentId) {
    let source_id = editor.store.get_project_id(request.map_id);
    let Some((source, target)) = editor.store.get_document(source_id).zip(editor.store.get_document(target_id)) else {
        return;
    };
    let creates_file = target.file_version().is_none();
    let has_settings = source
        .current()
        .content
        .as_project()
        .is_some_and(|file| file.json.as_object().is_some_and(|json| !json.is_empty()));
    let is_at_stake = source.is_modified() && !exists_on_disk(source) || has_settings && creates_file;
    if source_id == target_id || !is_at_stake {
        start_save(editor, request);
        return;
    }
    let target_path = files::display_path(target.path());
    let text = if creates_file {
        format!(
            "The map's kinds and game settings are in a project file, and this folder has none. Saving them creates {target_path}, which applies to every map in and below that folder."
        )
    } else {
        format!(
            "The unsaved changes to kinds and game settings can be added to {target_path}. Otherwise they do not apply to the map there."
        )
    };
    let answers = if exists_on_disk(source) {
        [AnswerId::MapOnly, AnswerId::MapAndSettings]
    } else {
        [AnswerId::MapAndSettings, AnswerId::MapOnly]
    };
    ask_question(editor, "Save the project's settings too?", text, &answers, move |editor, answer| {
        if answer == AnswerId::MapAndSettings && editor.store.is_open(request.map_id) {
            copy_project_settings(editor, request.map_id, source_id, target_id);
        }
        start_save(editor, request);
    });
}

fn exists_on_disk(document: &Document) -> bool {
    document.has_file() && document.file_version().is_some()
}

/// Copies the unsaved edits of one project file to another, or all settings if that does not exist yet.
fn copy_project_settings(editor: &mut Editor, map_id: DocumentId, source_id: DocumentId, target_id: DocumentId) {
    let Some((source, target)) = editor.store.get_document(source_id).zip(editor.store.get_document(target_id)) else {
        return;
    };
    let relocation = Relocation::new(files::parent_directory(target.path()));
    let relocate = |content: &DocumentContent| {
        let mut file = content.as_project()?.clone();
        let directory = file.directory().to_owned();
        ProjectFile::change_paths(Arc::make_mut(&mut file.json), |path| relocation.unmoved_reference(&directory, path));
        // These name maps of the old project.
        file.set(&["start"], None);
        file.set(&["exports"], None);
        Some(DocumentContent::Project(ProjectFile { path: target.path().into(), ..file }))
    };
    let base =
        if exists_on_disk(target) { relocate(&source.saved().content) } else { Some(target.saved().content.clone()) };
    let Some((base, edited)) = base.zip(relocate(&source.current().content)) else { return };
    if let Some(merged) = merge_contents(&base, &edited, &target.current().content)
        && !merged.content.is_equal(&target.current().content)
    {
        editor.store.replace_content(map_id, target_id, merged.content);
    }
}

/// Returns the documents that `request` writes.
fn list_documents<'a>(editor: &'a Editor, request: &SaveRequest) -> Vec<&'a Document> {
    let mut documents: Vec<_> = editor.store.list_unsaved(request.map_id).collect();
    if let Some(SaveDestination { real_path, project_id, .. }) = &request.destination {
        // A project file that the map leaves behind is not created.
        let is_left_behind = |document: &Document| {
            document.kind() == DocumentKind::Project && document.id() != *project_id && !exists_on_disk(document)
        };
        let replaced_id = editor.store.find_document(DocumentKind::Map, real_path).map(Document::id);
        documents.retain(|document| {
            document.id() != request.map_id && Some(document.id()) != replaced_id && !is_left_behind(document)
        });
        documents.splice(..0, editor.store.get_document(request.map_id));
    }
    documents
}

fn start_save(editor: &mut Editor, request: SaveRequest) {
    run_exclusively(editor, move |editor| {
        commit_transaction(editor);
        let Some(map_path) = editor.get_tab(request.map_id).map(|tab| tab.document().path().to_owned()) else { return };
        let documents = list_documents(editor, &request);
        let is_replaced = |document: &Document| document.id() != request.map_id || request.destination.is_none();
        if let Some(document) = documents.iter().find(|document| document.has_conflict() && is_replaced(document)) {
            let id = document.id();
            confirm_overwrite(editor, id, request);
            return;
        }
        if documents.is_empty() {
            (request.on_saved)(editor);
            return;
        }
        let mut write_requests: Vec<_> =
            documents.iter().map(|document| WriteRequest::new(document, document.current())).collect();
        let target = request.destination.as_ref().map_or(map_path.clone(), |destination| destination.path.clone());
        // An untitled map replaces whatever is at its suggested path, because the dialog has confirmed that.
        let replaces_any_version = request.destination.is_some() && target == map_path;
        let assets = editor.store.workspace().assets.clone();
        let modified_documents = editor.store.documents().filter(|document| document.is_modified());
        let modified_paths: Vec<_> = modified_documents.map(|document| document.path().to_owned()).collect();
        let rule_paths = editor.get_tab(request.map_id).map(list_used_rule_paths).unwrap_or_default();
        let write = move |_: &_| {
            if replaces_any_version {
                write_requests[0].file_version = get_file_version(&assets, &target);
            }
            run_save_job(write_requests, &map_path, &target, &modified_paths, rule_paths, &assets)
        };
        editor.tasks.spawn(TaskKind::Save, write, |editor, result| match result {
            Ok(result) => finish_save(editor, request, result),
            Err(WriteError::ChangedOnDisk(_)) if request.retry_count < MAX_RETRY_COUNT => {
                refresh_files(editor, move |editor| {
                    start_save(editor, SaveRequest { retry_count: request.retry_count + 1, ..request })
                });
            }
            Err(error) => editor.notifications.show_error(format!("Not saved. {error}")),
        });
    });
}

/// Asks before a save replaces another program's version of document `id`.
fn confirm_overwrite(editor: &mut Editor, id: DocumentId, request: SaveRequest) {
    let Some(document) = editor.store.get_document(id) else { return };
    // Its content has never been seen, so there is nothing to decide by.
    if let Some(error) = document.load_error().filter(|_| document.is_placeholder()).cloned() {
        editor.notifications.show_error(format!("Not saved. {error}"));
        return;
    }
    let answers =
        if id == request.map_id { &[AnswerId::SaveAs, AnswerId::Overwrite][..] } else { &[AnswerId::Overwrite] };
    let title = format!("{} was changed elsewhere", document.title());
    let confirmed_version = document.file_version();
    ask_question(
        editor,
        title,
        "Saving here would replace that version with yours.",
        answers,
        move |editor, answer| {
            if answer == AnswerId::SaveAs {
                ask_save_as(editor, request.map_id, request.on_saved);
                return;
            }
            // The answer covers only the version that existed when the question was asked.
            if editor.store.get_document(id).is_some_and(|document| document.file_version() == confirmed_version) {
                editor.store.keep_edits(id);
            }
            start_save(editor, request);
        },
    );
}

fn finish_save(editor: &mut Editor, request: SaveRequest, WriteResult { documents, notes }: WriteResult) {
    let paths: Vec<_> = documents.iter().map(|document| document.path.clone()).collect();
    editor.notifications.show_info(format_saved_files(&paths));
    for note in notes {
        editor.notifications.show_error(note);
    }
    let old_project_id = editor.store.is_open(request.map_id).then(|| editor.store.get_project_id(request.map_id));
    let replaced_rule_maps = list_replaced_rule_maps(editor, &documents);
    editor.store.mark_saved(documents);
    if let Some((SaveDestination { path, project_id, .. }, old_project_id)) = request.destination.zip(old_project_id) {
        editor.store.set_project_id(request.map_id, project_id);
        editor.store.release_dependency(request.map_id, old_project_id);
        editor.settings.add_recent_file(&path);
        if let Some(view) = editor.tabs.get_view_mut(request.map_id) {
            view.last_export = None;
        }
    }
    editor.tabs.synchronize_with_store(&editor.store);
    store_session(editor);
    request_refresh(editor);
    update_closed_maps(editor, request.map_id, replaced_rule_maps);
    (request.on_saved)(editor);
}

/// Returns `Saved a.tmx` or `Saved a.tmx, tiles.tsx and playtile.json`.
fn format_saved_files(paths: &[PathBuf]) -> String {
    let get_name = |path: &PathBuf| files::name(path).into_owned();
    match paths {
        [path] => format!("Saved {}", files::display_path(path)),
        [others @ .., last] if paths.len() <= 4 => {
            format!("Saved {} and {}", Vec::from_iter(others.iter().map(get_name)).join(", "), get_name(last))
        }
        _ => format!("Saved {} files", paths.len()),
    }
}
