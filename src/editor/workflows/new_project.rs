//! The New Project form.

use super::open_file::open_file;
use crate::editor::Editor;
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField, get_top_form};
use crate::editor::io::close::discard_tab;
use crate::editor::tasks::TaskKind;
use crate::engine::Setting;
use crate::project::starter::STARTERS;
use crate::project::{files, is_builtin};

/// Asks for a starter, of which `initial_starter` is preselected, and for a directory.
pub fn ask_new_project(editor: &mut Editor, initial_starter: &str) {
    let directory = get_default_directory(editor);
    let is_inside_project = editor.active_tab().is_some_and(|tab| tab.document().has_file());
    let parent_directory = if is_inside_project { files::parent_directory(&directory) } else { &directory };
    let suggested_directory = parent_directory.join("my-game");
    let fields = vec![
        FormField::new_choice(FieldId::Starter, initial_starter, STARTERS.iter().map(|starter| starter.name)),
        FormField::new_file(FieldId::Directory, &suggested_directory, &[])
            .with_help("It gets the starter's levels, art and playtests."),
    ];
    let form = FormDialog::new("New Project", "Create", fields, |editor, form| {
        let target = form.get_path(FieldId::Directory).ok_or("Say where the project goes.")?;
        let starter = &STARTERS[form.get_choice_index(FieldId::Starter)];
        let workspace = editor.store.workspace().clone();
        form.submit_in_background(
            editor,
            TaskKind::CreateProject,
            move || starter.create(&target, &workspace),
            |editor, first_map| {
                let untouched_samples =
                    editor.tabs().filter(|tab| is_builtin(tab.document().path()) && !tab.is_modified());
                for id in Vec::from_iter(untouched_samples.map(|tab| tab.id())) {
                    discard_tab(editor, id);
                }
                open_file(editor, &first_map);
            },
        );
        Ok(())
    });
    form.with_directory(directory).open(editor);
    let find_free_name =
        move |_: &_| (files::free_name(&suggested_directory, |path| !path.exists()), suggested_directory);
    editor.tasks.spawn(TaskKind::InspectPath, find_free_name, |editor, (free_directory, suggested_directory)| {
        if let Some(form) = get_top_form(editor)
            && form.get_path(FieldId::Directory) == Some(suggested_directory)
        {
            form.set(FieldId::Directory, Setting::Text(free_directory.to_string_lossy().into()));
        }
    });
}
