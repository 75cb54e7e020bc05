//! Exporting from the editor, with unsaved edits included.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::editor::Editor;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::path::has_extension;
use crate::editor::dialogs::question::{AnswerId, ask_question};
use crate::editor::document::DocumentId;
use crate::editor::io::refresh::{refresh_files, request_refresh};
use crate::editor::io::session::store_session;
use crate::editor::tab::TabRef;
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::export::{ExportError, FORMATS, Format, PreparedExport};
use crate::format_count;
use crate::project::{Error, ExportTarget, ProjectFile, files};

/// The most paths that the question about replacing files lists.
const MAX_LISTED_PATHS: usize = 12;

crate::keywords! {
    /// The maps that an export covers.
    ExportScope { Map = "this map", Project = "the whole project" }
}

/// Is called with the path that the tab's map was exported to.
pub(super) type ExportCallback = Box<dyn FnOnce(&mut Editor, PathBuf)>;

/// An export that is about to run.
pub(super) struct ExportRequest {
    pub map_id: DocumentId,
    pub export: ExportTarget,
    /// Whether it goes to the editor's own directory, where it replaces anything.
    pub is_temporary: bool,
    /// Whether it becomes the export that Ctrl+E repeats.
    pub is_remembered: bool,
    pub on_exported: Option<ExportCallback>,
}

impl ExportRequest {
    pub(super) fn new(map_id: DocumentId, export: ExportTarget) -> Self {
        Self { map_id, export, is_temporary: false, is_remembered: true, on_exported: None }
    }
}

/// Returns the latest export that includes the map of `tab`.
pub fn get_last_export(tab: TabRef) -> Option<ExportTarget> {
    let includes_map = |export: &&ExportTarget| export.map.as_ref().is_none_or(|path| path == tab.document().path());
    tab.project().rules.exports.iter().rfind(includes_map).or(tab.view.last_export.as_ref()).cloned()
}

/// Returns the exports that the project remembers for single maps other than that of `tab`.
fn list_other_exports(tab: TabRef<'_>) -> impl Iterator<Item = &ExportTarget> {
    tab.project()
        .rules
        .exports
        .iter()
        .filter(move |export| export.map.as_ref().is_some_and(|path| path != tab.document().path()))
}

/// Asks for the format, scope and target of an export.
pub fn ask_export(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let directory = get_default_directory(editor);
    let has_file = tab.document().has_file();
    let last_export = get_last_export(tab);
    let default_format = Format::named(&tab.project().preset).unwrap_or(Format::USUAL);
    // An export to a directory removes what an earlier one of its format left there, so each map gets its own.
    let default_target = if has_file { tab.project().file.directory() } else { &directory }.join("export");
    let default_target =
        files::free_name(&default_target, |path| list_other_exports(tab).all(|export| export.target != path));
    let default_target = default_format.game_folder(tab.document().path()).unwrap_or(&default_target);

    let format_help: Vec<_> = FORMATS.iter().map(|format| format!("{}: {}", format.name, format.about)).collect();
    let format_name = last_export.as_ref().map_or(default_format.name, |export| &export.format);
    let scope = if last_export.as_ref().is_some_and(|export| export.map.is_none()) {
        ExportScope::Project
    } else {
        ExportScope::Map
    };
    let mut scope_field = FormField::new_keyword(FieldId::Maps, scope);
    scope_field.is_hidden = !has_file;
    let fields = vec![
        FormField::new_choice(FieldId::Format, format_name, FORMATS.iter().map(|format| format.name))
            .with_help(&format_help.join("\n")),
        scope_field,
        FormField::new_file(FieldId::Target, last_export.as_ref().map_or(default_target, |export| &export.target), &[])
            .with_help("A folder, or a file where the format makes one. Ctrl+E repeats this export."),
    ];
    let form = FormDialog::new("Export", "Export", fields, move |editor, form| {
        let target = form.get_path(FieldId::Target).ok_or("Say where the export goes.")?;
        let format = &FORMATS[form.get_choice_index(FieldId::Format)];
        let scope = form.get(FieldId::Maps);
        let Some(map_path) = editor.get_tab(map_id).map(|tab| tab.document().path().to_owned()) else { return Ok(()) };
        let extensions = if scope == ExportScope::Map { format.extensions } else { &[] };
        editor.tasks.spawn(
            TaskKind::InspectPath,
            move |_| adjust_target(target, extensions, &map_path),
            move |editor, target| submit_export(editor, map_id, format, scope, target),
        );
        Ok(())
    });
    form.with_directory(directory).open(editor);
}

/// Turns `target` into a file with one of `extensions`, or into a directory if there are none. It blocks.
fn adjust_target(mut target: PathBuf, extensions: &[&str], map_path: &Path) -> PathBuf {
    let names_file = Format::of_file(&target).is_some() && !target.is_dir();
    match extensions.first() {
        Some(extension) if !names_file => target.push(format!("{}.{extension}", files::stem(map_path))),
        Some(extension) if !has_extension(&target, extensions) => _ = target.set_extension(extension),
        None if names_file => _ = target.pop(),
        _ => {}
    }
    target
}

fn submit_export(editor: &mut Editor, map_id: DocumentId, format: &Format, scope: ExportScope, target: PathBuf) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let map_path = (scope == ExportScope::Map).then(|| tab.document().path().to_owned());
    let is_replaced =
        |other: &&ExportTarget| map_path.is_some() && other.target == target && other.format == format.name;
    let replaced_map = list_other_exports(tab).find(is_replaced).and_then(|other| other.map.clone());
    trust_target(editor, &target);
    let request = ExportRequest::new(map_id, ExportTarget { format: format.name.into(), target, map: map_path });
    let Some(replaced_map) = replaced_map else {
        start_export(editor, request, false);
        return;
    };
    let text = format!(
        "{} holds the export of {}, which this one removes.",
        files::display_path(&request.export.target),
        files::name(&replaced_map)
    );
    ask_question(editor, "Replace that export?", text, &[AnswerId::Replace], |editor, _| {
        start_export(editor, request, false)
    });
}

fn trust_target(editor: &mut Editor, target: &Path) {
    if !editor.settings.trusted_targets.iter().any(|trusted| trusted == target) {
        editor.settings.trusted_targets.push(target.into());
    }
}

/// Returns the export that Ctrl+E repeats in `tab`: the latest that includes its map, or else its project's latest.
fn find_repeated_export(editor: &Editor, tab: TabRef) -> Option<ExportTarget> {
    // Without a project file, an export is stored with the view of the map that it was started from.
    let directory = tab.project().file.directory();
    let is_open = |path: &PathBuf| editor.tabs().any(|other| other.document().path() == path);
    let mut stored_exports = editor.settings.views.iter().filter_map(|(path, view)| {
        let export = view.last_export.as_ref().filter(|_| files::parent_directory(path) == directory)?;
        export.map.as_ref().is_none_or(is_open).then_some(export)
    });
    get_last_export(tab).or_else(|| tab.project().rules.exports.last().or_else(|| stored_exports.next()).cloned())
}

/// Repeats the last export of the active tab's project, or asks for one.
pub fn repeat_export(editor: &mut Editor) {
    let Some(map_id) = editor.tabs.active_id() else { return };
    refresh_files(editor, move |editor| {
        let Some(tab) = editor.get_tab(map_id) else { return };
        let Some(export) = find_repeated_export(editor, tab) else { return ask_export(editor) };
        let other_map = export.map.clone().filter(|path| path != tab.document().path());
        let title = tab.document().title();
        let mut request = ExportRequest::new(map_id, export);
        if let Some(path) = other_map {
            let message = format!("That export has only {}. Export As… makes one with {title}.", files::name(&path));
            request.is_remembered = false;
            request.on_exported = Some(Box::new(|editor, _| editor.notifications.show_info(message)));
        }
        confirm_export(editor, request);
    });
}

/// A project file may come from anyone, so a target outside the project is confirmed before it is first used.
pub(super) fn confirm_export(editor: &mut Editor, request: ExportRequest) {
    let Some(tab) = editor.get_tab(request.map_id) else { return };
    let target = request.export.target.clone();
    let root = tab.project().file.directory().to_owned();
    editor.tasks.spawn(
        TaskKind::InspectPath,
        move |_| is_inside_directory(&target, &root),
        |editor, is_inside| confirm_target(editor, request, is_inside),
    );
}

/// Returns whether `target`, which need not exist, is below `root` once symbolic links are resolved. It blocks.
fn is_inside_directory(target: &Path, root: &Path) -> bool {
    let real_target = target
        .ancestors()
        .find(|ancestor| ancestor.symlink_metadata().is_ok())
        .and_then(|ancestor| ancestor.canonicalize().ok());
    real_target.zip(root.canonicalize().ok()).is_some_and(|(target, root)| target.starts_with(root))
}

fn confirm_target(editor: &mut Editor, request: ExportRequest, is_inside_project: bool) {
    let target = &request.export.target;
    if is_inside_project || editor.settings.trusted_targets.contains(target) {
        start_export(editor, request, false);
        return;
    }
    let text = format!("The project asks for its {} export to go to {}.", request.export.format, target.display());
    ask_question(editor, "Export outside the project?", text, &[AnswerId::Export], |editor, _| {
        trust_target(editor, &request.export.target);
        start_export(editor, request, false);
    });
}

/// Runs an export. With `force`, it replaces files that no export wrote.
pub(super) fn start_export(editor: &mut Editor, request: ExportRequest, force: bool) {
    let Some(format) = Format::named(&request.export.format) else {
        editor.notifications.show_error(format!("There is no export format “{}”.", request.export.format));
        return;
    };
    refresh_files(editor, move |editor| {
        let Some(tab) = editor.get_tab(request.map_id) else { return };
        let map_path = tab.document().path().to_owned();
        let source = request.export.map.clone().unwrap_or_else(|| tab.project().file.directory().into());
        let target = request.export.target.clone();
        let workspace = editor.store.create_overlay_workspace();
        editor.tasks.spawn(
            TaskKind::PrepareExport,
            move |_| format.prepare(&workspace, &source, &target),
            move |editor, result| {
                if let Some(prepared) = editor.notifications.report(result) {
                    write_export(editor, request, prepared, &map_path, force);
                }
            },
        );
    });
}

fn write_export(editor: &mut Editor, request: ExportRequest, prepared: PreparedExport, map_path: &Path, force: bool) {
    let notes = prepared.notes.clone();
    let file_count = prepared.file_count();
    let exported_path = prepared
        .maps
        .iter()
        .find(|(source, _)| source == map_path)
        .map_or(&request.export.target, |(_, path)| path)
        .clone();
    let force = force || request.is_temporary;
    editor.tasks.spawn(
        TaskKind::WriteExport,
        move |_| prepared.write(force),
        move |editor, result| match result {
            Err(ExportError::Failed(error)) => editor.notifications.show_error(format!("Not exported. {error}")),
            Err(ExportError::Foreign(paths)) => {
                let listed_paths: Vec<_> =
                    paths.iter().take(MAX_LISTED_PATHS).map(|path| files::display_path(path)).collect();
                let title = format!("Replace {}?", format_count(paths.len(), "file"));
                let text =
                    format!("No export wrote these, or they have been edited since:\n{}", listed_paths.join("\n"));
                ask_question(editor, title, text, &[AnswerId::Replace], |editor, _| {
                    start_export(editor, request, true)
                });
            }
            Ok(()) => {
                editor.notifications.show_info(format!(
                    "Exported {} to {}",
                    format_count(file_count, "file"),
                    request.export.target.display()
                ));
                if !notes.is_empty() {
                    editor.notifications.show_info(format!("The export differs from the map:\n{}", notes.join("\n")));
                }
                if request.is_remembered {
                    remember_export(editor, request.map_id, request.export);
                }
                if let Some(on_exported) = request.on_exported {
                    on_exported(editor, exported_path);
                }
            }
        },
    );
}

/// Records an export in the project file if that exists, and otherwise in the user's settings.
fn remember_export(editor: &mut Editor, map_id: DocumentId, export: ExportTarget) {
    run_exclusively(editor, move |editor| {
        let Some(tab) = editor.get_tab(map_id) else { return };
        let project_file = tab
            .store
            .get_document(tab.store.get_project_id(map_id))
            .filter(|document| document.file_version().is_some());
        let project_path = project_file
            .filter(|document| document.has_file() && tab.document().has_file())
            .map(|document| document.path().to_owned());
        if let Some(view) = editor.tabs.get_view_mut(map_id) {
            view.last_export = project_path.is_none().then(|| export.clone());
        }
        store_session(editor);
        if let Some(path) = project_path {
            editor.tasks.spawn(
                TaskKind::WriteFile,
                move |_| append_export(&path, &export),
                |editor, result| {
                    editor.notifications.report(result);
                    request_refresh(editor);
                },
            );
        }
    });
}

/// Makes `export` the last entry of `exports` in the project file at `path`. Unsaved edits of it are not written.
fn append_export(path: &Path, export: &ExportTarget) -> Result<(), Error> {
    let mut file = ProjectFile::read(path)?;
    let mut entry = json!({ "format": export.format, "target": files::reference(file.directory(), &export.target) });
    if let Some(map_path) = &export.map {
        entry["map"] = json!(files::reference(file.directory(), map_path));
    }
    let mut entries = file.get(&["exports"]).and_then(|entries| entries.as_array().cloned()).unwrap_or_default();
    if entries.last() == Some(&entry) {
        return Ok(());
    }
    entries.retain(|other| other["target"] != entry["target"] || other["format"] != entry["format"]);
    entries.push(entry);
    file.set(&["exports"], Some(entries.into()));
    files::write(path, &file.to_bytes())
}
