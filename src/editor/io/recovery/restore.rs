//! Applying the content of orphaned recovery files to the documents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{EntryHeader, Fingerprint, decode_file};
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::control::navigation::show_tab;
use crate::editor::document::{
    DocumentContent, DocumentId, DocumentKind, EditKind, EditStep, LoadedFile, merge_contents,
};
use crate::editor::edit::remap::follow_tileset_layout;
use crate::editor::io::load::{MapDependencies, load_dependencies, load_map, load_single_file};
use crate::editor::io::open::{add_map_tab, add_untitled_tab};
use crate::editor::tasks::TaskKind;
use crate::map::{Map, adopt_keys, get_declared_layout};
use crate::project::{Error, ProjectFile, Workspace, files};

/// A recovered document, with its file as it is now.
struct RecoveredDocument {
    header: EntryHeader,
    content: DocumentContent,
    file: LoadedFile,
}

/// A recovery file with everything that restoring it has to read.
#[derive(Default)]
struct RecoveredSession {
    edited_maps: Vec<(RecoveredDocument, MapDependencies)>,
    unedited_maps: Vec<(LoadedFile, MapDependencies)>,
    /// Tilesets, templates and project files.
    shared_documents: Vec<RecoveredDocument>,
}

fn load_session(workspace: &Workspace, path: &Path) -> Result<RecoveredSession, Error> {
    let edits = files::parse(path, |bytes| decode_file(bytes, &workspace.assets))?;
    let mut session = RecoveredSession::default();
    for (header, mut content) in edits.documents {
        let file = load_single_file(&workspace.assets, header.kind, &header.path);
        if let DocumentContent::Map(map) = &mut content {
            if let Ok(DocumentContent::Map(saved_map)) = &file.content {
                adopt_keys(Arc::make_mut(map), saved_map);
            }
            let dependencies = load_dependencies(workspace, map)?;
            session.edited_maps.push((RecoveredDocument { header, content, file }, dependencies));
        } else {
            session.shared_documents.push(RecoveredDocument { header, content, file });
        }
    }
    let (loaded_maps, errors): (Vec<_>, Vec<_>) =
        edits.tabs.iter().map(|path| load_map(workspace, path)).partition(Result::is_ok);
    session.unedited_maps = loaded_maps.into_iter().flatten().collect();
    // Without any tab the edits could not be saved, so the file is kept for a later start.
    match errors.into_iter().find_map(Result::err) {
        Some(error) if session.edited_maps.is_empty() && session.unedited_maps.is_empty() => Err(error),
        _ => Ok(session),
    }
}

/// Starts restoring what crashed editors left unsaved. Returns whether there is anything.
pub(in crate::editor::io) fn recover_edits(editor: &mut Editor) -> bool {
    let paths = editor.files.recovery.as_ref().map(|writer| writer.adopt_orphans()).unwrap_or_default();
    for path in paths.clone() {
        let workspace = editor.store.workspace().clone();
        let recovery_path = path.clone();
        editor.tasks.spawn(
            TaskKind::Recover,
            move |_| load_session(&workspace, &recovery_path),
            |editor, result| {
                if let Some(session) = editor
                    .notifications
                    .report(result.map_err(|error| format!("Unsaved edits were not recovered. {error}")))
                {
                    restore_session(editor, session, path);
                }
            },
        );
    }
    !paths.is_empty()
}

/// Restores each tab's edits as one step of its history. A shared document belongs to the first tab's step.
fn restore_session(editor: &mut Editor, session: RecoveredSession, recovery_path: PathBuf) {
    commit_transaction(editor);
    let mut shared_documents = session.shared_documents;
    let mut restore_shared_documents = |editor: &mut Editor, map_id| {
        for document in shared_documents.drain(..) {
            let id = editor.store.insert_files([document.file.clone()])[0];
            restore_document(editor, map_id, id, document);
        }
        commit_transaction(editor);
    };
    let mut map_ids = Vec::new();
    for (document, dependencies) in session.edited_maps {
        let map_id = add_recovered_tab(editor, &document, dependencies);
        restore_document(editor, map_id, map_id, document);
        restore_shared_documents(editor, map_id);
        map_ids.push(map_id);
    }
    for (file, dependencies) in session.unedited_maps {
        let map_id = add_map_tab(editor, file, dependencies);
        restore_shared_documents(editor, map_id);
        map_ids.push(map_id);
    }
    for map_id in map_ids {
        let Some(tab) = editor.get_tab(map_id).filter(|tab| tab.is_modified()) else { continue };
        let message = format!("{} is back with its unsaved edits.", tab.document().title());
        editor.notifications.show_info(message);
        if editor.dialogs.is_empty() {
            show_tab(editor, map_id);
        }
    }
    if let Some(writer) = &mut editor.files.recovery {
        writer.mark_obsolete(recovery_path);
    }
}

/// Returns the tab for a recovered map. It is a new untitled one if the map's own tab has other edits already.
fn add_recovered_tab(editor: &mut Editor, document: &RecoveredDocument, dependencies: MapDependencies) -> DocumentId {
    let existing = editor.store.find_document(DocumentKind::Map, &document.file.real_path);
    let has_other_edits = existing
        .is_some_and(|existing| existing.is_modified() && !existing.current().content.is_equal(&document.content));
    // Until the edits are applied, a map without a readable file is the recovered one without its layers.
    let empty_map = Arc::new(Map {
        layers: Vec::new(),
        ..document.content.as_map().map(|map| Map::clone(map)).unwrap_or_default()
    });
    if document.header.untitled || has_other_edits {
        return add_untitled_tab(editor, document.header.path.clone(), empty_map, dependencies);
    }
    let content = document.file.content.clone().or(Ok(DocumentContent::Map(empty_map)));
    add_map_tab(editor, LoadedFile { content, ..document.file.clone() }, dependencies)
}

/// Applies recovered content to document `id`, and flags a conflict if its file has changed since.
fn restore_document(editor: &mut Editor, map_id: DocumentId, id: DocumentId, recovered: RecoveredDocument) {
    let Some(document) = editor.store.get_document(id) else { return };
    let RecoveredDocument { header, mut content, file } = recovered;
    let current_content = &document.current().content;
    let is_file_changed = file.file_version.is_some() && file.file_version.map(Fingerprint::from) != header.fingerprint;
    let mut has_conflict = is_file_changed && !document.is_untitled();
    if let Some(base_json) = header.base {
        let base = DocumentContent::Project(ProjectFile { path: header.path, json: Arc::new(base_json) });
        if let Some(merged) = merge_contents(&base, &content, current_content) {
            has_conflict &= header.has_conflict || merged.has_collision || file.content.is_err();
            content = merged.content;
        }
    } else if document.is_modified() {
        // Another crashed editor had edits too. Where the two collide, undo brings the other's back.
        if let Some(merged) = merge_contents(&document.saved().content, &content, current_content) {
            content = merged.content;
        }
    }
    if let (DocumentContent::Tileset(edited), Some(stored)) = (&mut content, current_content.as_tileset())
        && has_conflict
        && get_declared_layout(stored).map(|layout| layout.x) > get_declared_layout(edited).map(|layout| layout.x)
    {
        follow_tileset_layout(edited, &edited.clone(), stored);
    }
    let is_equal = match (&content, current_content) {
        // The two maps were parsed separately, so a diff by keys does not apply.
        (DocumentContent::Map(map), DocumentContent::Map(current_map)) => map == current_map,
        _ => content.is_equal(current_content),
    };
    if is_equal {
        return;
    }
    let step = EditStep { origin: map_id, kind: EditKind::RecoverEdits };
    editor.store.edit_content(step, id, |current_content| *current_content = content);
    if has_conflict {
        editor.store.mark_conflict(id);
    }
}
