//! The World menu. Each case opens a project of its own, in which `b.tmx` is active and selected.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::ids::ActionId;
use playtile::geometry::{DVec2, IRect, ivec2};
use playtile::project::files;

use super::case::{ActionCase, DocumentEffect};
use crate::worlds::WORLD;

/// Asserts that one undo removes the unsaved edits.
fn check_single_step(case: &mut ActionCase) -> DocumentEffect {
    assert!(case.tab().is_modified());
    case.run_action(ActionId::Undo);
    assert!(!case.tab().is_modified());
    DocumentEffect::Other
}

pub fn check_world_view(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    assert!(case.world().is_shown && case.world().selected_maps().count() == 1);
    case.run_tested_action();
    assert!(!case.world().is_shown);
    DocumentEffect::Unchanged
}

pub fn check_edit_map(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.drag_world_map("c.tmx", DVec2::ZERO);
    case.run_tested_action();
    assert!(!case.world().is_shown);
    assert_eq!(case.tab().document().title(), "c.tmx");
    DocumentEffect::Other
}

pub fn check_set_start_map(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.drag_world_map("c.tmx", DVec2::ZERO);
    case.run_tested_action();
    assert_eq!(case.world().scan.start_path, Some(case.get_path("world/c.tmx")));
    check_single_step(case)
}

pub fn check_new_map(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.run_tested_action();
    case.submit_form(&[(FieldId::Name, "../cave"), (FieldId::Width, "5")]);
    assert_eq!(case.get_world_rect("_cave.tmx"), Some(IRect::new(ivec2(640, 0), ivec2(80, 160))));
    assert!(case.read_file("world/_cave.tmx").contains("name=\"Objects\""));
    check_single_step(case)
}

pub fn check_add_map(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.run_tested_action();
    case.submit_path("world/house.tmx");
    assert_eq!(case.get_world_rect("house.tmx"), Some(IRect::new(ivec2(640, 0), ivec2(320, 160))));
    check_single_step(case)
}

pub fn check_duplicate_maps(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.run_tested_action();
    assert_eq!(case.get_world_rect("b-2.tmx"), Some(IRect::new(ivec2(640, 0), ivec2(320, 160))));
    assert!(case.read_file("world/b-2.tmx").contains("\"player\""));
    check_single_step(case)
}

pub fn check_remove_maps(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.drag_world_map("a.tmx", DVec2::ZERO);
    case.run_tested_action();
    assert_eq!(case.get_world_rect("a.tmx"), None);
    assert!(case.get_path("world/a.tmx").exists());
    check_single_step(case)
}

pub fn check_create_world(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    std::fs::remove_file(case.get_path(WORLD)).unwrap();
    case.refresh();
    let map_count = case.world().scene.layout.maps().len();
    case.run_tested_action();
    case.submit_path(WORLD);
    case.run_action(ActionId::Save);
    assert_eq!(case.read_file(WORLD).matches("fileName").count(), map_count);
    DocumentEffect::Other
}

pub fn check_replace_patterns(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    files::write(&case.get_path("world/m_2_1.tmx"), case.read_file("world/a.tmx").as_bytes()).unwrap();
    let pattern = r#""patterns": [{"regexp": "m_(\\d)_(\\d)", "multiplierX": 320, "multiplierY": 160}], "type""#;
    case.change_externally(WORLD, "\"type\"", pattern);
    case.run_tested_action();
    let world = &case.world().scene.layout.world;
    assert!(world.patterns.is_empty());
    assert_eq!(world.maps[3].position, ivec2(640, 160));
    check_single_step(case)
}

pub fn check_only_adjacent_maps(case: &mut ActionCase) -> DocumentEffect {
    case.open_world_project();
    case.run_tested_action();
    assert!(case.world().scene.layout.world.only_show_adjacent_maps);
    check_single_step(case)
}
