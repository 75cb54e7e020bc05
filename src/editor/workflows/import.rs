//! Importing the project of another editor.

use std::path::PathBuf;

use super::open_file::open_file;
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::tasks::TaskKind;
use crate::format_count;
use crate::import::{ImportReport, NOTES_FILE, import_project};
use crate::project::files;

/// Asks for the directory that the project file `source` is converted to, and opens the result.
pub fn ask_import(editor: &mut Editor, source: PathBuf) {
    let find_free_directory = |_: &_| {
        let preferred_directory = source.with_file_name(format!("{}-playtile", files::stem(&source).replace('.', "_")));
        (files::free_name(&preferred_directory, |path| !path.exists()), source)
    };
    editor.tasks.spawn(TaskKind::InspectPath, find_free_directory, |editor, (directory, source)| {
        let source_directory = files::parent_directory(&source).to_owned();
        let help = format!("It gets the levels, rules and images of {}, which is not changed.", files::name(&source));
        let fields = vec![FormField::new_file(FieldId::Directory, &directory, &[]).with_help(&help)];
        let form = FormDialog::new("Import Project", "Import", fields, move |editor, form| {
            let directory = form.get_path(FieldId::Directory).ok_or("Choose a directory for the new project.")?;
            let source = source.clone();
            let workspace = editor.store.workspace().clone();
            let kind = TaskKind::Open(source.clone());
            form.submit_in_background(
                editor,
                kind,
                move || import_project(&source, &directory, &workspace),
                show_report,
            );
            Ok(())
        });
        form.with_directory(source_directory).open(editor);
    });
}

fn show_report(editor: &mut Editor, report: ImportReport) {
    let levels = format_count(report.level_count, "level");
    let warnings = format_count(report.warnings.len(), "warning");
    editor.notifications.show_info(format!("Imported {levels} with {warnings}. {NOTES_FILE} has the details."));
    open_file(editor, &report.start_map);
}
