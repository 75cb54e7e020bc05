//! Edits that are written at once, so that the files of a project never disagree with each other.
//!
//! The documents change in one transaction. An open map's unsaved edits are transformed too, and stay unsaved.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::load::{get_file_version, get_real_path};
use super::refresh::{refresh_files, request_refresh, update_watched_files};
use super::session::store_session;
use super::write::{WriteError, WriteRequest, WriteResult, write_documents};
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::document::{
    Document, DocumentChange, DocumentId, EditKind, FileMove, MapDiff, MovedFile, Snapshot, Transaction,
};
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::project::{AssetCache, Error, files};

/// Returns the edited version of a snapshot of a document. It has the same revision if nothing changes.
pub type SnapshotTransform = dyn Fn(DocumentId, &Snapshot, &AssetCache) -> Result<Snapshot, Error> + Send + Sync;

pub struct FileEdit {
    /// The tab in which the edit is made.
    pub map_id: DocumentId,
    /// The step of the history, with its file moves and without changes.
    pub transaction: Transaction,
    pub document_ids: Vec<DocumentId>,
    pub transform: Arc<SnapshotTransform>,
}

/// The result of [`write_with_moves`].
pub struct MoveResult {
    written: WriteResult,
    moved_files: Vec<MovedFile>,
}

fn move_file(FileMove { old_path, new_path }: &FileMove, assets: &AssetCache) -> Result<MovedFile, Error> {
    let is_case_change = files::name(old_path).eq_ignore_ascii_case(&files::name(new_path));
    if new_path.symlink_metadata().is_ok() && !(is_case_change && files::same_file(old_path, new_path)) {
        return Err(Error::new(new_path, "a file of this name exists already"));
    }
    let old_version = get_file_version(assets, old_path);
    std::fs::rename(old_path, new_path).map_err(|error| Error::io(old_path, &error))?;
    let new_version = get_file_version(assets, new_path);
    Ok(MovedFile { path: new_path.clone(), real_path: get_real_path(new_path), old_version, new_version })
}

/// Renames files and then writes `requests`, whose paths may be those before or after `moves`. On an error the files
/// get their old names back. It blocks.
pub fn write_with_moves(
    mut requests: Vec<WriteRequest>,
    moves: &[FileMove],
    assets: &AssetCache,
) -> Result<MoveResult, WriteError> {
    let mut moved_files = Vec::new();
    let move_and_write = || {
        for file_move in moves {
            let moved = moved_files.push_mut(move_file(file_move, assets)?);
            for request in requests.iter_mut().filter(|it| [&file_move.old_path, &moved.path].contains(&&it.path)) {
                request.path.clone_from(&moved.path);
                request.file_version = moved.update_version(request.file_version);
            }
        }
        write_documents(requests, assets)
    };
    match move_and_write() {
        Ok(written) => Ok(MoveResult { written, moved_files }),
        Err(error) => {
            for FileMove { old_path, new_path } in moves[..moved_files.len()].iter().rev() {
                std::fs::rename(new_path, old_path).map_err(|error| Error::io(new_path, &error))?;
            }
            Err(error)
        }
    }
}

/// Takes in what [`write_with_moves`] did for `transaction`, once the documents have their new paths.
pub fn finish_writing(editor: &mut Editor, transaction: &Transaction, MoveResult { written, moved_files }: MoveResult) {
    editor.store.mark_moved(&moved_files);
    editor.store.mark_saved(written.documents);
    if transaction.kind != EditKind::AutoMap {
        // The rule maps were edited together with their output, so open maps must not follow them as well.
        refresh_files(editor, |editor| editor.automapping = Default::default());
    }
    for FileMove { old_path, new_path } in &transaction.file_moves {
        let is_undone = moved_files.iter().any(|moved| moved.path == *old_path);
        let [source, target] = if is_undone { [new_path, old_path] } else { [old_path, new_path] };
        for path in editor.settings.recent.iter_mut().filter(|path| *path == source) {
            path.clone_from(target);
        }
    }
    store_session(editor);
    update_watched_files(editor);
}

/// The versions of one document after an edit.
struct TransformedDocument {
    current: DocumentChange,
    /// `None` if its file stays as it is.
    file_change: Option<DocumentChange>,
}

/// Writes and applies `edit`, and then calls `on_finish` with the number of written files, or with the error.
pub fn write_file_edit(
    editor: &mut Editor,
    edit: FileEdit,
    on_finish: impl FnOnce(&mut Editor, Result<usize, String>) + 'static,
) {
    run_exclusively(editor, move |editor| {
        commit_transaction(editor);
        let documents = Vec::from_iter(edit.document_ids.iter().filter_map(|id| editor.store.get_document(*id)));
        if let Some(title) = documents.iter().find(|document| document.has_conflict()).map(|it| it.title()) {
            on_finish(editor, Err(format!("{title} was changed here and elsewhere; choose a version first.")));
            return;
        }
        let capture_document = |document: &&Document| {
            let exists = document.has_file() && document.file_version().is_some();
            (document.id(), document.current().clone(), exists.then(|| WriteRequest::new(document, document.saved())))
        };
        let mut inputs = Vec::from_iter(documents.iter().map(capture_document));
        // Closed maps and saved versions may still be linked to earlier versions of their tilesets.
        for (id, current, request) in &mut inputs {
            for snapshot in [current].into_iter().chain(request.as_mut().map(|request| &mut request.snapshot)) {
                *snapshot = editor.store.update_references(*id, snapshot);
            }
        }
        let assets = editor.store.workspace().assets.clone();
        let transform = edit.transform.clone();
        let moves = edit.transaction.file_moves.clone();
        let write = move |_: &_| -> Result<_, WriteError> {
            let transform_document = |(id, current, request): (DocumentId, Snapshot, Option<WriteRequest>)| {
                let create_change = |before: Snapshot| {
                    Ok::<_, Error>(DocumentChange { id, after: transform(id, &before, &assets)?, before })
                };
                let current = create_change(current)?;
                let file_change = match &request {
                    Some(request) if request.snapshot.revision == current.before.revision => Some(current.clone()),
                    Some(request) => Some(create_change(request.snapshot.clone())?),
                    None => None,
                };
                let file_change = file_change.filter(|change| change.after.revision != change.before.revision);
                let request =
                    request.zip(file_change.clone()).map(|(it, change)| WriteRequest { snapshot: change.after, ..it });
                Ok((TransformedDocument { current, file_change }, request))
            };
            let results: Result<Vec<_>, Error> = crate::parallel::map_in_parallel(inputs, transform_document);
            let (documents, requests): (Vec<_>, Vec<_>) = results?.into_iter().unzip();
            Ok((documents, write_with_moves(requests.into_iter().flatten().collect(), &moves, &assets)?))
        };
        editor.tasks.spawn(TaskKind::EditFiles, write, move |editor, result| {
            request_refresh(editor);
            let result = result.map(|(documents, result)| record_file_edit(editor, edit, documents, result));
            on_finish(editor, result.map_err(|error| error.to_string()));
        });
    });
}

/// Returns the number of written files.
fn record_file_edit(
    editor: &mut Editor,
    edit: FileEdit,
    documents: Vec<TransformedDocument>,
    result: MoveResult,
) -> usize {
    commit_transaction(editor);
    let FileEdit { map_id, mut transaction, transform, .. } = edit;
    let snapshots: FxHashMap<_, _> = editor.store.documents().map(|it| (it.id(), it.current())).collect();
    for TransformedDocument { current: mut change, file_change } in documents {
        let Some(current) = snapshots.get(&change.id) else { continue };
        // The designer may have edited it during the write.
        if current.revision != change.before.revision {
            change.before = Snapshot::clone(current);
            change.after = transform(change.id, current, editor.store.cached_assets()).unwrap_or(change.after);
        }
        let maps = change.before.content.as_map().zip(change.after.content.as_map());
        let diff = maps.map(|(old, new)| MapDiff::new(old, new));
        transaction.add_change(change, diff.as_ref());
        transaction.file_changes.extend(file_change);
    }
    let file_count = result.written.documents.len();
    editor.store.move_documents(&transaction.file_moves);
    finish_writing(editor, &transaction, result);
    editor.store.apply_transaction(map_id, transaction);
    editor.tabs.synchronize_with_store(&editor.store);
    file_count
}
