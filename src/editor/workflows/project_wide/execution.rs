//! Running a [`ProjectEdit`]: reading the project, showing what will change, and applying that as one transaction.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::descriptions::describe_changes;
use crate::editor::Editor;
use crate::editor::control::gestures::{commit_transaction, end_gesture};
use crate::editor::control::navigation::stop_game;
use crate::editor::dialogs::preview::{FilePreview, PreviewDialog, TileImage};
use crate::editor::document::{
    DocumentChange, DocumentContent, DocumentId, DocumentKind, EditKind, FileMove, MapDiff, Snapshot, Transaction,
};
use crate::editor::edit::project_wide::{FileContext, ProjectEdit};
use crate::editor::io::file_edit::{FileEdit, write_file_edit};
use crate::editor::io::project_scan::{
    EntrySource, ProjectContents, ProjectEntry, ProjectScan, ScanOptions, apply_project_edit, map_with_progress,
};
use crate::editor::io::refresh::{refresh_files, update_watched_files};
use crate::editor::io::stamp_edit::is_stamp_path;
use crate::editor::tasks::TaskKind;
use crate::format_count;
use crate::progress::run_stage;
use crate::project::{AssetCache, Error, files};

/// How an edit reaches the files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ApplyMode {
    /// The changed files become modified documents, which the next Save writes.
    InMemory,
    /// As `InMemory`, and the preview lets the designer exclude files.
    Selective,
    /// As `InMemory`, without a preview if only the `.tiled-project` changes.
    TypeDefinition,
    /// The files are written at once, and undo writes them again.
    OnDisk,
}

/// An edit with what its preview adds to the changes.
pub struct EditPlan {
    pub edit: Arc<dyn ProjectEdit>,
    pub warnings: Vec<String>,
    pub tile_changes: Vec<[Option<TileImage>; 2]>,
    /// The files to rename. They need [`ApplyMode::OnDisk`].
    pub file_moves: Vec<FileMove>,
}

impl EditPlan {
    pub fn new(edit: impl ProjectEdit + 'static) -> Self {
        Self { edit: Arc::new(edit), warnings: Vec::new(), tile_changes: Vec::new(), file_moves: Vec::new() }
    }
}

type PlanFactory = dyn Fn(&ProjectScan, &ProjectContents) -> Result<EditPlan, String> + Send + Sync;

/// An edit of the project of the tab `map_id`.
#[derive(Clone)]
pub struct EditRequest {
    pub map_id: DocumentId,
    pub kind: EditKind,
    /// What is edited, such as `walker → berry`.
    pub subject: String,
    pub mode: ApplyMode,
    pub scan_options: ScanOptions,
    /// The message if no file would change.
    pub unchanged_message: String,
    /// Runs on a background thread. An error is the reason why the edit is refused.
    create_plan: Arc<PlanFactory>,
    pub on_applied: Rc<dyn Fn(&mut Editor)>,
}

/// A file that an edit changes.
struct PlannedFile {
    context: FileContext,
    source: EntrySource,
    /// `None` if only the saved version changes.
    content: Option<DocumentContent>,
    /// For a map, its difference from `content`.
    diff: Option<MapDiff>,
}

/// A plan with its effect on each file.
struct PreparedEdit {
    plan: EditPlan,
    root: PathBuf,
    files: Vec<PlannedFile>,
    /// The revision of each scanned document.
    revisions: Vec<(DocumentId, u64)>,
}

fn plan_file(
    entry: &ProjectEntry,
    edit: &dyn ProjectEdit,
    mode: ApplyMode,
    assets: &AssetCache,
) -> Result<Option<(PlannedFile, Vec<String>)>, Error> {
    let ProjectEntry { context, content: old_content, source } = entry;
    let content = apply_project_edit(edit, context, old_content, assets)?;
    let lines = match (&content, source) {
        (Some(_), _) if is_stamp_path(&context.path) => vec!["The stamp is updated".into()],
        (Some(content), _) => describe_changes(old_content, content),
        (None, EntrySource::Store(it)) if mode == ApplyMode::OnDisk && it.saved.revision != it.current.revision => {
            let Some(saved_content) = apply_project_edit(edit, context, &it.saved.content, assets)? else {
                return Ok(None);
            };
            describe_changes(&it.saved.content, &saved_content)
        }
        (None, _) => return Ok(None),
    };
    let maps = old_content.as_map().zip(content.as_ref().and_then(DocumentContent::as_map));
    let diff = maps.map(|(old, new)| MapDiff::new(old, new));
    Ok(Some((PlannedFile { context: context.clone(), source: source.clone(), content, diff }, lines)))
}

/// Fails if a map is unreadable, because it would be left unedited. It blocks.
fn prepare_edit(
    scan: &ProjectScan,
    create_plan: &PlanFactory,
    mode: ApplyMode,
) -> Result<(PreparedEdit, Vec<FilePreview>), String> {
    let contents = run_stage(0.0..0.6, || scan.read_contents());
    if let Some(error) = contents.errors.first() {
        return Err(error.to_string());
    }
    let mut plan = create_plan(scan, &contents)?;
    plan.warnings.extend(contents.warnings.iter().map(|error| format!("Not searched: {error}")));
    let plan_entry = |entry: &ProjectEntry| plan_file(entry, &*plan.edit, mode, &scan.workspace.assets);
    let results = run_stage(0.6..1.0, || map_with_progress(&contents.entries, plan_entry));
    let results: Result<Vec<_>, _> = results.into_iter().collect();
    let create_preview =
        |path, lines| FilePreview { name: files::reference(&contents.root, path), lines, is_included: true };
    let describe_move = |it: &FileMove| vec![format!("Renamed to `{}`", files::name(&it.new_path))];
    let mut previews = Vec::from_iter(plan.file_moves.iter().map(|it| create_preview(&it.old_path, describe_move(it))));
    let (files, lines): (Vec<_>, Vec<_>) = results.map_err(|error| error.to_string())?.into_iter().flatten().unzip();
    for (file, lines) in files.iter().zip(lines) {
        match plan.file_moves.iter().position(|it| it.old_path == file.context.path) {
            Some(index) => previews[index].lines.extend(lines),
            None => previews.push(create_preview(&file.context.path, lines)),
        }
    }
    let get_revision = |entry: &ProjectEntry| match &entry.source {
        EntrySource::Store(document) => Some((document.id, document.current.revision)),
        EntrySource::Disk(_) => None,
    };
    let revisions = contents.entries.iter().filter_map(get_revision).collect();
    Ok((PreparedEdit { plan, root: contents.root.clone(), files, revisions }, previews))
}

impl PreparedEdit {
    /// Returns whether the documents are as they were scanned, and no changed file has become one since.
    fn is_up_to_date(&self, editor: &Editor) -> bool {
        let store = &editor.store;
        let has_revision = |(id, revision): &(DocumentId, u64)| {
            store.get_document(*id).is_some_and(|it| it.current().revision == *revision)
        };
        let has_become_document = |file: &PlannedFile| match &file.source {
            EntrySource::Disk(file) => store
                .find_document(file.kind, &file.real_path)
                .is_some_and(|it| store.is_open(it.id()) || it.is_modified() || it.file_version() != file.file_version),
            EntrySource::Store(_) => false,
        };
        self.revisions.iter().all(has_revision) && !self.files.iter().any(has_become_document)
    }

    /// Gives each file a document, and returns the IDs in the order of `self.files`.
    fn insert_documents(&self, editor: &mut Editor) -> Vec<DocumentId> {
        let get_loaded_file =
            |file: &PlannedFile| if let EntrySource::Disk(file) = &file.source { Some(file.clone()) } else { None };
        let mut new_ids = editor.store.insert_files(self.files.iter().filter_map(get_loaded_file)).into_iter();
        let get_id =
            |file: &PlannedFile| if let EntrySource::Store(it) = &file.source { Some(it.id) } else { new_ids.next() };
        self.files.iter().filter_map(get_id).collect()
    }
}

impl EditRequest {
    /// Creates a request with [`ApplyMode::InMemory`].
    pub fn new(
        map_id: DocumentId,
        kind: EditKind,
        subject: String,
        create_plan: impl Fn(&ProjectScan, &ProjectContents) -> Result<EditPlan, String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            map_id,
            kind,
            subject,
            mode: ApplyMode::InMemory,
            scan_options: ScanOptions::default(),
            unchanged_message: "Nothing in the project would change.".into(),
            create_plan: Arc::new(create_plan),
            on_applied: Rc::new(|_| {}),
        }
    }

    /// Reads the project in the background, and then opens the preview.
    pub fn start_edit(self, editor: &mut Editor) {
        refresh_files(editor, move |editor| {
            commit_transaction(editor);
            let Some(scan) = ProjectScan::new(editor, self.map_id, self.scan_options.clone()) else { return };
            let create_plan = self.create_plan.clone();
            let mode = self.mode;
            let prepare = move |_: &_| prepare_edit(&scan, &*create_plan, mode);
            editor.tasks.spawn(TaskKind::PrepareEdit, prepare, move |editor, result| match result {
                Ok((_, previews)) if previews.is_empty() => editor.notifications.show_info(&self.unchanged_message),
                Ok((prepared, previews)) => self.open_preview(editor, prepared, previews),
                Err(error) => editor.notifications.show_error(format!("Not changed. {error}")),
            });
        });
    }

    fn open_preview(self, editor: &mut Editor, mut prepared: PreparedEdit, previews: Vec<FilePreview>) {
        let is_definition =
            |file: &PlannedFile| file.content.as_ref().is_some_and(|it| it.kind() == DocumentKind::TiledProject);
        if self.mode == ApplyMode::TypeDefinition
            && prepared.plan.warnings.is_empty()
            && prepared.files.iter().all(is_definition)
        {
            self.apply_edit(editor, prepared, &previews);
            return;
        }
        let effect = match self.mode {
            ApplyMode::OnDisk => "They are written at once, and Undo restores them.",
            _ => "Save All writes them, and one Undo reverts them.",
        };
        let dialog = PreviewDialog {
            title: format!("{}: {}", crate::Keyword::word(self.kind), self.subject),
            summary: format!(
                "{} in `{}` will change. {effect}",
                format_count(previews.len(), "file"),
                files::name(&prepared.root)
            ),
            warnings: std::mem::take(&mut prepared.plan.warnings),
            tile_changes: std::mem::take(&mut prepared.plan.tile_changes),
            files: previews,
            allows_exclusion: self.mode == ApplyMode::Selective,
            on_accept: Box::new(move |editor, previews| self.apply_edit(editor, prepared, previews)),
        };
        dialog.open(editor);
    }

    fn apply_edit(self, editor: &mut Editor, mut prepared: PreparedEdit, previews: &[FilePreview]) {
        end_gesture(editor);
        commit_transaction(editor);
        if !editor.store.is_open(self.map_id) {
            return;
        }
        if !prepared.is_up_to_date(editor) {
            editor.notifications.show_info("Files have changed since the preview, so it was computed again.");
            self.start_edit(editor);
            return;
        }
        if let Some(path) = editor.store.find_occupied_target(&prepared.plan.file_moves) {
            editor
                .notifications
                .show_error(format!("Not changed. {}", Error::new(&path, "it is open or has unsaved edits")));
            return;
        }
        if self.mode == ApplyMode::Selective {
            let mut previews = previews.iter();
            prepared.files.retain(|_| previews.next().is_some_and(|preview| preview.is_included));
        }
        let ids = prepared.insert_documents(editor);
        let mut transaction = Transaction::new(self.kind);
        transaction.subject.clone_from(&self.subject);
        transaction.root = Some(prepared.root.clone());
        if self.mode == ApplyMode::OnDisk {
            self.write_edit(editor, transaction, prepared, ids);
        } else if !ids.is_empty() {
            self.edit_documents(editor, transaction, prepared, ids);
        }
    }

    fn edit_documents(
        self,
        editor: &mut Editor,
        mut transaction: Transaction,
        prepared: PreparedEdit,
        ids: Vec<DocumentId>,
    ) {
        for (id, file) in ids.into_iter().zip(prepared.files) {
            let Some((document, content)) = editor.store.get_document(id).zip(file.content) else { continue };
            let before = document.current().clone();
            transaction
                .add_change(DocumentChange { id, after: before.with_content(content), before }, file.diff.as_ref());
        }
        let file_count = format_count(transaction.changes.len(), "file");
        editor.store.apply_transaction(self.map_id, transaction);
        editor.tabs.synchronize_with_store(&editor.store);
        update_watched_files(editor);
        editor.notifications.show_info(format!("{}: changed {file_count}. Save All writes the changes.", self.subject));
        (self.on_applied)(editor);
    }

    fn write_edit(
        self,
        editor: &mut Editor,
        mut transaction: Transaction,
        prepared: PreparedEdit,
        ids: Vec<DocumentId>,
    ) {
        let PreparedEdit { plan: EditPlan { edit, file_moves, .. }, files, .. } = prepared;
        if !file_moves.is_empty() {
            // The timeline identifies maps by their paths.
            stop_game(editor);
        }
        transaction.file_moves = file_moves;
        let contexts: FxHashMap<_, _> = ids.iter().copied().zip(files.into_iter().map(|file| file.context)).collect();
        let transform = move |id: DocumentId, snapshot: &Snapshot, assets: &AssetCache| {
            let content = apply_project_edit(&*edit, &contexts[&id], &snapshot.content, assets)?;
            Ok(content.map_or_else(|| snapshot.clone(), |content| snapshot.with_content(content)))
        };
        let edit = FileEdit { map_id: self.map_id, transaction, document_ids: ids, transform: Arc::new(transform) };
        write_file_edit(editor, edit, move |editor, result| {
            if let Some(file_count) =
                editor.notifications.report(result.map_err(|error| format!("Not changed. {error}")))
            {
                let file_count = format_count(file_count, "file");
                editor
                    .notifications
                    .show_info(format!("{}: updated and saved {file_count}. Undo reverts it.", self.subject));
                (self.on_applied)(editor);
            }
        });
    }
}
