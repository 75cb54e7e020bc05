//! The actions on scripts.

use playtile::editor::dialogs::form::FieldId;
use playtile::project::files;

use super::case::{ActionCase, DocumentEffect};

/// Returns the file name of the script in the script editor.
fn get_open_script_name(case: &ActionCase) -> Option<String> {
    Some(case.store().get_document(case.panels().open_script?.document_id)?.title())
}

pub fn check_new_script(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[(FieldId::Name, "greeter"), (FieldId::AddTo, "goal")]);
    assert_eq!(case.read_file("game/scripts/greeter.rhai"), playtile::script::ZONE_TEMPLATE);
    let project = case.tab().project();
    assert!(project.rules.zones["goal"].traits.contains_key("greeter"));
    assert_eq!(project.registry.describe("greeter", true).unwrap().1[0].0, "greeting");
    assert_eq!(get_open_script_name(case).as_deref(), Some("greeter.rhai"));
    DocumentEffect::Other
}

pub fn check_edit_script(case: &mut ActionCase) -> DocumentEffect {
    files::write_all([(case.get_path("game/scripts/a_first.rhai").as_path(), &b""[..])]).unwrap();
    case.refresh();
    case.run_tested_action();
    assert_eq!(get_open_script_name(case).as_deref(), Some("a_first.rhai"));
    case.run_tested_action();
    assert_eq!(get_open_script_name(case), None);
    DocumentEffect::Other
}
