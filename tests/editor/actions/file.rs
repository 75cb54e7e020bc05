//! The File menu.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::ids::ActionId;
use playtile::geometry::ivec2;
use playtile::map::{Gid, Map};

use super::case::{ActionCase, CASE_MAP, DocumentEffect};
use crate::fixture::{HOLLOW, MEADOW};

fn parse_map(case: &ActionCase, path: &str) -> Map {
    playtile::format::read_map(case.read_file(path).as_bytes()).unwrap()
}

pub fn check_new_map(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[(FieldId::Width, "7"), (FieldId::Height, "5")]);
    assert_eq!(case.list_tab_titles(), ["actions.tmx", "Untitled"]);
    assert_eq!(case.map().size, ivec2(7, 5));
    DocumentEffect::Other
}

pub fn check_new_project(case: &mut ActionCase) -> DocumentEffect {
    let directory = case.get_path("second");
    case.run_tested_action();
    case.submit_form(&[(FieldId::Starter, "tanks"), (FieldId::Directory, directory.to_str().unwrap())]);
    assert!(directory.join("playtile.json").is_file());
    assert_eq!(case.tab().document().path().parent(), Some(directory.as_path()));
    assert_eq!(case.tab().project().preset, "tanks");
    DocumentEffect::Other
}

pub fn check_open(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_path(HOLLOW);
    assert_eq!(case.list_tab_titles(), ["actions.tmx", "hollow.tmx"]);
    assert_eq!(case.get_title(), "hollow.tmx");
    assert_eq!(case.settings().recent[0], case.get_path(HOLLOW));
    DocumentEffect::Other
}

pub fn check_save(case: &mut ActionCase) -> DocumentEffect {
    case.set_map_class("edited");
    case.run_tested_action();
    assert_eq!(parse_map(case, CASE_MAP).class, "edited");
    assert!(!case.tab().is_modified());
    DocumentEffect::Other
}

pub fn check_save_as(case: &mut ActionCase) -> DocumentEffect {
    case.set_map_class("edited");
    case.run_tested_action();
    case.submit_path("game/copy.tmj");
    assert!(case.read_file("game/copy.tmj").starts_with('{'));
    assert_eq!(parse_map(case, "game/copy.tmj").class, "edited");
    assert_eq!(parse_map(case, CASE_MAP).class, "");
    assert_eq!(case.list_tab_titles(), ["copy.tmj"]);
    assert!(!case.tab().is_modified());
    DocumentEffect::Other
}

pub fn check_save_all(case: &mut ActionCase) -> DocumentEffect {
    case.set_map_class("first");
    case.open(MEADOW);
    case.set_map_class("second");
    case.run_tested_action();
    assert_eq!(parse_map(case, CASE_MAP).class, "first");
    assert_eq!(parse_map(case, MEADOW).class, "second");
    DocumentEffect::Other
}

pub fn check_reload(case: &mut ActionCase) -> DocumentEffect {
    case.click((7, 7));
    case.run_tested_action();
    assert_eq!(case.get_gid(7, 7), Gid::EMPTY);
    assert!(!case.tab().is_modified());
    case.run_action(ActionId::Undo);
    assert_eq!(case.get_gid(7, 7), Gid(1));
    DocumentEffect::Other
}

pub fn check_compare_with_file(case: &mut ActionCase) -> DocumentEffect {
    case.click((7, 7));
    case.run_tested_action();
    let path = case.tab().document().path().to_owned();
    case.submit_path(path);
    assert!(case.list_change_descriptions()[0].contains("at 7,7 added"));
    DocumentEffect::Other
}

/// A repository is tested in `comparing`, because it needs git.
pub fn check_compare_without_repository(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert!(case.list_errors()[0].contains("git"));
    *case.notifications_mut() = Default::default();
    DocumentEffect::Unchanged
}

/// Completes the export form with a JSON file at `path`.
fn submit_json_export(case: &mut ActionCase, path: &str) {
    let target = case.get_path(path);
    case.submit_form(&[(FieldId::Format, "json"), (FieldId::Target, target.to_str().unwrap())]);
}

pub fn check_export(case: &mut ActionCase) -> DocumentEffect {
    case.run_action(ActionId::ExportAs);
    submit_json_export(case, "game/export/repeated.json");
    case.set_map_class("edited");
    case.run_tested_action();
    assert_eq!(parse_map(case, "game/export/repeated.json").class, "edited");
    DocumentEffect::Unchanged
}

pub fn check_export_for_web(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    let page = std::fs::read_to_string(case.get_path("game/web-export/index.html")).unwrap();
    assert!(page.contains("<title>game</title>"));
    let exports = &case.tab().project().rules.exports;
    assert!(exports.iter().all(|export| export.format != "web"), "Ctrl+E must not repeat this export");
    DocumentEffect::Unchanged
}

pub fn check_export_as(case: &mut ActionCase) -> DocumentEffect {
    case.set_map_class("edited");
    case.run_tested_action();
    submit_json_export(case, "game/export/chosen.json");
    assert_eq!(parse_map(case, "game/export/chosen.json").class, "edited");
    assert_eq!(parse_map(case, CASE_MAP).class, "");
    assert_eq!(case.tab().project().rules.exports.last().unwrap().target, case.get_path("game/export/chosen.json"));
    DocumentEffect::Other
}

pub fn check_close(case: &mut ActionCase) -> DocumentEffect {
    case.set_map_class("edited");
    case.run_tested_action();
    assert_eq!(case.tabs().len(), 1);
    case.answer(AnswerId::Save);
    assert_eq!(case.tabs().len(), 0);
    assert_eq!(parse_map(case, CASE_MAP).class, "edited");
    DocumentEffect::Other
}

pub fn check_quit(case: &mut ActionCase) -> DocumentEffect {
    case.set_map_class("edited");
    case.run_tested_action();
    assert!(!case.files().may_quit());
    case.answer(AnswerId::DontSave);
    assert!(case.files().may_quit());
    assert_eq!(parse_map(case, CASE_MAP).class, "");
    DocumentEffect::Other
}
