//! One copy of each file, and undo that leaves other tabs' and programs' edits alone.

use playtile::editor::commands::kinds::add_kind;
use playtile::editor::control::navigation::show_tab;
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::document::{DocumentId, EditKind};
use playtile::editor::ids::{ActionId, ToolId};
use playtile::map::{Gid, Map};

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, PROJECT, TILESET, encode_map};

#[test]
fn unsaved_tileset_kind_and_project_edits_show_in_every_tab() {
    let (mut fixture, [first_id, second_id]) = EditorFixture::with_two_tabs();
    let files_before = [TILESET, PROJECT].map(|path| fixture.read_file(path));
    fixture.set_tile_class(0, "ice");
    fixture.set_project_setting(&["world", "gravity"], 900);
    add_kind(&mut fixture.tab_mut(), "critter", false, Some("walker")).unwrap();
    for map_id in [first_id, second_id] {
        assert_eq!(fixture.get_tile_class(map_id, 0), "ice");
        assert_eq!(fixture.get_gravity(map_id), 900.0);
        assert!(fixture.store().get_project(map_id).rules.kind_named("critter").is_some());
        assert!(fixture.get_tab(map_id).unwrap().is_modified());
    }
    assert_eq!([TILESET, PROJECT].map(|path| fixture.read_file(path)), files_before);
    fixture.run_actions(&[ActionId::Undo; 3]);
    assert_eq!(fixture.get_tile_class(second_id, 0), "ground");
    assert_eq!(fixture.get_gravity(second_id), 2000.0);
    assert!(fixture.tabs().all(|tab| !tab.is_modified()));
}

#[test]
fn a_map_opened_later_and_a_closed_map_in_an_export_see_unsaved_edits() {
    let mut fixture = EditorFixture::with_starter();
    fixture.set_tile_class(0, "ice");
    fixture.set_project_setting(&["world", "gravity"], 900);
    let closed_map = fixture.store().create_overlay_workspace().open(&fixture.get_path(HOLLOW)).unwrap();
    assert_eq!(closed_map.map.tilesets[0].tileset.tiles.get(0).unwrap().class, "ice");
    assert_eq!(closed_map.project.merged["world"]["gravity"], 900);
    fixture.open(HOLLOW);
    assert_eq!(fixture.get_tile_class(fixture.id(), 0), "ice");
    assert_eq!(fixture.get_gravity(fixture.id()), 900.0);
}

#[test]
fn project_edits_of_two_tabs_are_both_saved_and_undone_separately() {
    let (mut fixture, [first_id, second_id]) = EditorFixture::with_two_tabs();
    fixture.set_project_setting(&["world", "gravity"], 901);
    show_tab(&mut fixture, second_id);
    fixture.set_project_setting(&["world", "view_width"], 33);
    fixture.run_action(ActionId::Save);
    assert!(fixture.read_file(PROJECT).contains("901") && fixture.read_file(PROJECT).contains("33"));
    show_tab(&mut fixture, first_id);
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert!(!fixture.read_file(PROJECT).contains("901") && fixture.read_file(PROJECT).contains("33"));
}

#[test]
fn undo_keeps_a_later_tileset_edit_of_another_tab_or_program() {
    for is_external in [false, true] {
        let (mut fixture, [first_id, second_id]) = EditorFixture::with_two_tabs();
        let original_text = fixture.read_file(TILESET);
        fixture.set_tile_class(0, "ice");
        fixture.run_action(ActionId::Save);
        if is_external {
            fixture.change_externally(TILESET, r#"id="1" type="ground""#, r#"id="1" type="mud""#);
        } else {
            show_tab(&mut fixture, second_id);
            fixture.set_tile_class(1, "mud");
            fixture.run_action(ActionId::Save);
            show_tab(&mut fixture, first_id);
        }
        fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
        assert!(fixture.dialogs().is_empty());
        assert_eq!(
            fixture.read_file(TILESET),
            original_text.replace(r#"id="1" type="ground""#, r#"id="1" type="mud""#)
        );
        fixture.run_action(ActionId::Redo);
        assert_eq!([0, 1].map(|tile_id| fixture.get_tile_class(second_id, tile_id)), ["ice", "mud"]);
    }
}

#[test]
fn undo_keeps_a_later_edit_of_the_same_value_and_says_so() {
    let (mut fixture, [first_id, second_id]) = EditorFixture::with_two_tabs();
    fixture.set_tile_class(0, "ice");
    show_tab(&mut fixture, second_id);
    fixture.set_tile_class(0, "mud");
    show_tab(&mut fixture, first_id);
    fixture.run_action(ActionId::Undo);
    assert_eq!(fixture.get_tile_class(first_id, 0), "mud");
    assert!(fixture.notifications().as_slice().iter().any(|notification| notification.text.contains("only in part")));
}

#[test]
fn undo_after_a_reload_keeps_the_other_programs_cells_objects_and_comments() {
    let mut fixture = EditorFixture::with_starter();
    let original_text = fixture.read_file(MEADOW);
    fixture.click((3, 3));
    fixture.run_action(ActionId::Save);
    let external_changes = [
        ("\"To the hollow\"", "\"Down\""),
        ("\n5,5,5,10,5,5,", "\n7,5,5,10,5,5,"),
        (" <objectgroup id=\"5\"", " <!-- reviewed -->\n <objectgroup id=\"5\""),
    ];
    let mut expected_text = original_text;
    for (old, new) in external_changes {
        fixture.change_externally(MEADOW, old, new);
        expected_text = expected_text.replacen(old, new, 1);
    }
    assert_eq!(fixture.count_applied_steps(), 1);
    fixture.run_actions(&[ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.get_gid(3, 3), Gid::EMPTY);
    assert_eq!(fixture.read_file(MEADOW), expected_text);
}

#[test]
fn undo_is_refused_after_another_program_renumbered_the_tiles() {
    let mut fixture = EditorFixture::with_starter();
    fixture.click((3, 3));
    fixture.run_action(ActionId::Save);
    fixture.change_externally(MEADOW, "firstgid=\"1\"", "firstgid=\"2\"");
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.tab().is_modified());
    assert!(fixture.list_errors()[0].contains("cannot be undone, because meadow.tmx"));
}

fn count_doors(map: &Map) -> usize {
    map.objects().filter(|object| object.class == "door").count()
}

/// Draws a door in the first tab, and links it to a new one in the second, which is then in front.
fn link_doors_between_tabs() -> (EditorFixture, [DocumentId; 2], [Vec<u8>; 2]) {
    let (mut fixture, ids) = EditorFixture::with_two_tabs();
    fixture.tab_mut().view.tool_options.zone_kind = Some("door".into());
    fixture.choose_tool(ToolId::Zone);
    fixture.drag((5, 3), (5, 4));
    fixture.run_action(ActionId::Save);
    let bytes_before = ids.map(|id| encode_map(fixture.store().get_map(id)));
    fixture.run_action(ActionId::LinkBothWays);
    show_tab(&mut fixture, ids[1]);
    fixture.click((8, 6));
    assert!(fixture.tabs().all(|tab| tab.document().is_modified()));
    (fixture, ids, bytes_before)
}

#[test]
fn linking_doors_between_maps_is_one_step_from_either_tab() {
    for undoing_index in 0..2 {
        let (mut fixture, ids, bytes_before) = link_doors_between_tabs();
        let encode_maps = |fixture: &EditorFixture| ids.map(|id| encode_map(fixture.store().get_map(id)));
        let bytes_after = encode_maps(&fixture);
        show_tab(&mut fixture, ids[undoing_index]);
        fixture.run_action(ActionId::Undo);
        assert!(encode_maps(&fixture) == bytes_before && fixture.tabs().all(|tab| !tab.is_modified()));
        show_tab(&mut fixture, ids[1 - undoing_index]);
        fixture.run_action(ActionId::Redo);
        assert!(encode_maps(&fixture) == bytes_after);
    }
}

#[test]
fn undoing_a_link_keeps_what_the_other_map_got_since() {
    let (mut fixture, [first_id, second_id], bytes_before) = link_doors_between_tabs();
    let door_count = count_doors(fixture.map());
    fixture.tab_mut().edit_map(EditKind::EditMap, |map| map.class = "later".into());
    show_tab(&mut fixture, first_id);
    fixture.run_action(ActionId::Undo);
    show_tab(&mut fixture, second_id);
    assert!(count_doors(fixture.map()) == door_count - 1 && fixture.map().class == "later");
    fixture.run_action(ActionId::Undo);
    assert!(encode_map(fixture.map()) == bytes_before[1]);
    assert!(!fixture.tab().document().is_modified());
}

#[test]
fn undoing_a_link_reaches_a_map_that_was_saved_and_closed() {
    let (mut fixture, _, bytes_before) = link_doors_between_tabs();
    fixture.run_actions(&[ActionId::SaveAll, ActionId::Close, ActionId::Undo, ActionId::Save]);
    assert_eq!(fixture.tabs().len(), 1);
    assert!([MEADOW, HOLLOW].map(|path| fixture.read_file(path).into_bytes()) == bytes_before);
}

#[test]
fn closing_asks_about_a_shared_edit_only_in_the_last_tab_that_has_it() {
    let (mut fixture, [_, second_id]) = EditorFixture::with_two_tabs();
    fixture.set_tile_class(0, "ice");
    fixture.run_action(ActionId::Close);
    assert!(fixture.dialogs().is_empty() && fixture.get_tile_class(second_id, 0) == "ice");
    fixture.run_action(ActionId::Close);
    fixture.answer(AnswerId::DontSave);
    fixture.open(MEADOW);
    assert_eq!(fixture.get_tile_class(fixture.id(), 0), "ground");
}

#[test]
#[cfg(unix)]
fn a_tileset_reached_through_a_symbolic_link_is_the_same_document() {
    let mut fixture = EditorFixture::with_copy_of("cases/remap-skips-files");
    std::os::unix::fs::symlink("../art", fixture.get_path("game/world2/art")).unwrap();
    fixture.open("game/a.tmx");
    let first_id = fixture.id();
    fixture.open("game/world2/linked.tmx");
    fixture.set_tile_class(1, "ice");
    assert_eq!(fixture.get_tile_class(first_id, 1), "ice");
}
