//! Finding and renaming in 500 maps.

use std::path::PathBuf;
use std::process::Command;

use playtile::editor::Editor;
use playtile::editor::actions::run_action;
use playtile::editor::dialogs::accept_dialog;
use playtile::editor::dialogs::form::{FieldId, get_top_form};
use playtile::editor::ids::ActionId;
use playtile::editor::tasks::{TaskKind, complete_task};
use playtile::editor::update::wait_until_idle;
use playtile::editor::workflows::project_wide::find::update_find;
use playtile::engine::Setting;

use crate::open_editor;
use crate::times::{Times, heading, timed};
use crate::world::write_large_world;

/// Completes the tasks of an edit and of Save. The checks that follow them are not waited for.
fn finish_edit_tasks(editor: &mut Editor) {
    let kinds = [TaskKind::Refresh, TaskKind::PrepareEdit, TaskKind::EditFiles, TaskKind::Save, TaskKind::Find];
    while complete_task(editor, |task| kinds.contains(&task.kind)) {}
}

/// Submits the form of `action_id` with `values`, accepts the preview and saves. Returns the milliseconds.
fn time_edit(editor: &mut Editor, action_id: ActionId, values: &[(FieldId, &str)]) -> f64 {
    wait_until_idle(editor);
    run_action(editor, action_id);
    for (id, text) in values {
        get_top_form(editor).unwrap().set(*id, Setting::Text((*text).into()));
    }
    let (milliseconds, ()) = timed(|| {
        for _ in ["form", "preview"] {
            assert_eq!(editor.dialogs().len(), 1);
            accept_dialog(editor, None);
            finish_edit_tasks(editor);
        }
        run_action(editor, ActionId::Save);
        finish_edit_tasks(editor);
    });
    milliseconds
}

pub fn run(_: &[(&str, PathBuf)]) {
    let directory = tempfile::tempdir().unwrap();
    write_large_world(directory.path());
    let count_maps = |query: &str| {
        let output = Command::new(env!("CARGO_BIN_EXE_playtile")).arg("find").arg(directory.path()).arg(query).output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        std::collections::BTreeSet::from_iter(text.lines().filter_map(|line| Some(line.split_once(": ")?.0))).len()
    };
    heading(&["A project of 500 maps", "Takes"]);
    for query in ["walker", "tile:platformer:1"] {
        let times = Times::of(5, || assert!(count_maps(query) >= 500));
        println!("| `playtile find` for `{query}`, from start to exit | {:.0} ms |", times.median());
    }
    let (mut editor, _state_directory) = open_editor(&directory.path().join("map-0.tmx"));
    for (label, query) in [("The first search in the editor", "walker"), ("A later search", "coin")] {
        editor.find_mut().query_text = query.into();
        let (milliseconds, ()) = timed(|| {
            update_find(&mut editor);
            finish_edit_tasks(&mut editor);
        });
        assert!(editor.find().results.files.len() >= 500);
        println!("| {label} | {milliseconds:.0} ms |");
    }
    let milliseconds =
        time_edit(&mut editor, ActionId::RenameClass, &[(FieldId::OldName, "walker"), (FieldId::NewName, "strider")]);
    assert!(count_maps("class:strider") >= 500 && count_maps("class:walker") == 0);
    println!("| Renaming a class in all, with the preview and saving | {milliseconds:.0} ms |");
    let (mut editor, _state_directory) = open_editor(&directory.path().join("map-0.tmx"));
    let milliseconds = time_edit(&mut editor, ActionId::RenameTilesetFile, &[(FieldId::Name, "renamed")]);
    assert!(std::fs::read_to_string(directory.path().join("map-499.tmx")).unwrap().contains("renamed.tsx"));
    println!("| Renaming the tileset file of all, with the preview and saving | {milliseconds:.0} ms |");
}
