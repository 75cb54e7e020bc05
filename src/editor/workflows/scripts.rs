//! Creating scripts, and opening and editing them in the script editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::kinds::get_chosen_kind;
use crate::Name;
use crate::editor::Editor;
use crate::editor::commands::kind_values::add_kind_trait;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind, EditKind};
use crate::editor::io::load::load_single_file;
use crate::editor::io::refresh::{refresh_files, update_watched_files};
use crate::editor::panels::{OpenScript, WindowKind};
use crate::editor::tasks::TaskKind;
use crate::project::{Error, SCRIPT_DIRECTORY, SCRIPT_EXTENSION, files, is_builtin};
use crate::script::{TEMPLATE, ZONE_TEMPLATE};

/// The first choice for the kind that gets a new script.
const NO_KIND_LABEL: &str = "no kind yet";

/// Returns the kind that the kind editor shows if it is open, and otherwise that of the selected object.
fn find_current_kind(editor: &Editor) -> Option<Name> {
    if editor.panels.is_open(WindowKind::KindEditor) {
        return get_chosen_kind(editor);
    }
    let tab = editor.active_tab()?;
    Some(tab.get_kind(&tab.selected_objects().next()?)?.name.clone())
}

/// Writes a new file. It blocks.
fn create_script_file(path: &Path, source: &str) -> Result<(), Error> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::new(path, "it exists already; choose another name"));
    }
    files::write_all([(path, source.as_bytes())])
}

fn submit_new_script(
    editor: &mut Editor,
    map_id: DocumentId,
    form: &FormDialog,
) -> Result<(), Box<dyn std::error::Error>> {
    let Some(project) = editor.get_tab(map_id).map(|tab| tab.project().clone()) else { return Ok(()) };
    let name = form.get_text(FieldId::Name).trim_end_matches(".rhai").replace(' ', "_");
    if name.is_empty() || !name.chars().all(|character| character.is_alphanumeric() || "_-".contains(character)) {
        return Err("The name must consist of letters, digits, _ and -.".into());
    }
    if name == "rules" || [false, true].into_iter().any(|is_zone| project.registry.describe(&name, is_zone).is_some()) {
        return Err(format!("There is already a trait called “{name}”.").into());
    }
    if is_builtin(project.file.directory()) {
        return Err("This project is built in. Save the map to a directory first.".into());
    }
    let kind_name = (form.get_choice_index(FieldId::AddTo) > 0).then(|| form.get::<Name>(FieldId::AddTo));
    let is_zone = kind_name.as_ref().and_then(|name| project.rules.kind_named(name)).is_some_and(|kind| kind.is_zone);
    let path = project.file.directory().join(SCRIPT_DIRECTORY).join(format!("{name}.{SCRIPT_EXTENSION}"));
    let write = move || create_script_file(&path, if is_zone { ZONE_TEMPLATE } else { TEMPLATE }).map(|()| path);
    form.submit_in_background(editor, TaskKind::WriteFile, write, move |editor, path| {
        refresh_files(editor, move |editor| {
            if let Some(kind) = kind_name.and_then(|name| project.rules.kind_named(&name))
                && let Some(mut tab) = editor.get_tab_mut(map_id)
            {
                add_kind_trait(&mut tab, kind, &name, &[]);
                tab.commit_transaction();
            }
            open_script(editor, path, None);
        });
    });
    Ok(())
}

/// Asks for a name and a kind, writes a working example, adds it to that kind, and opens it.
pub fn ask_new_script(editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let project = tab.project();
    let kind_names = std::iter::once(NO_KIND_LABEL).chain(project.rules.all_kinds().map(|kind| kind.name.as_str()));
    let kind_name = find_current_kind(editor).unwrap_or(NO_KIND_LABEL.into());
    let candidates = std::iter::once("my_script".to_owned()).chain((2..).map(|number| format!("my_script_{number}")));
    let name = candidates.into_iter().find(|name| project.scripts.get(name).is_none()).unwrap_or_default();
    let fields = vec![
        FormField::new_text(FieldId::Name, &name).with_help("The name of the file and of the trait."),
        FormField::new_choice(FieldId::AddTo, &kind_name, kind_names).with_help("This kind gets it as a trait."),
    ];
    FormDialog::new("New Script", "Create", fields, move |editor, form| submit_new_script(editor, map_id, form))
        .open(editor);
}

/// Shows the script at the absolute `path` in the script editor, at `line` if that is given.
pub fn open_script(editor: &mut Editor, path: PathBuf, line: Option<u32>) {
    let assets = editor.store.workspace().assets.clone();
    let load = move |_: &_| load_single_file(&assets, DocumentKind::Script, &path);
    editor.tasks.spawn(TaskKind::LoadFile, load, move |editor, file| {
        if editor.store.find_document(DocumentKind::Script, &file.path).is_none()
            && editor.notifications.report(file.content.clone()).is_none()
        {
            return;
        }
        let document_id = editor.store.insert_files([file])[0];
        editor.panels.open_script = Some(OpenScript { document_id, requested_line: line });
        editor.panels.close_window(WindowKind::KindEditor);
        update_watched_files(editor);
    });
}

/// Opens a script of the current kind, or else the project's first; or closes the script editor if it is open.
pub fn toggle_script_editor(editor: &mut Editor) {
    if editor.panels.open_script.take().is_some() {
        return;
    }
    let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
    let kind = find_current_kind(editor).and_then(|name| project.rules.kind_named(&name));
    let script_of_kind = kind.and_then(|kind| kind.kind.traits.keys().find_map(|name| project.scripts.get(name)));
    if let Some(script) = script_of_kind.or(project.scripts.iter().next().map(|(_, script)| script)) {
        open_script(editor, script.path.clone(), None);
    }
}

/// Replaces the text of the script `id`, as an edit in the active tab. Each line that is typed is one undo step.
pub fn set_script_text(editor: &mut Editor, id: DocumentId, text: String) {
    let Some(document) = editor.store.get_document(id) else { return };
    let title = document.title();
    let old_line_count = document.current().content.as_script().map(|script| script.text.matches('\n').count());
    // The first commit makes the script a dependency of the tab, so that it is saved and recovered with it.
    let ends_step = !document.is_modified() || old_line_count != Some(text.matches('\n').count());
    let Some(mut tab) = editor.active_tab_mut() else { return };
    tab.edit_store(EditKind::EditScript, |store, step| {
        store.edit_content(step, id, |content| {
            if let DocumentContent::Script(script) = content {
                Arc::make_mut(script).text = text;
            }
        });
    });
    tab.set_pending_subject(title);
    if ends_step {
        commit_transaction(editor);
    }
}
