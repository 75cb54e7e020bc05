//! `playtile find` and the Find panel.

use playtile::editor::workflows::project_wide::find::{go_to_next_result, update_find};
use playtile::geometry::ivec2;
use serde_json::Value;

use super::*;
use crate::support::{exits_with, playtile};

impl EditorFixture {
    fn run_find(&self, status: i32, arguments: &[&str]) -> Vec<String> {
        let (output, _) = exits_with(status, playtile().current_dir(self.get_path("game")).arg("find").args(arguments));
        output.lines().map(|line| line.replace(std::path::MAIN_SEPARATOR, "/")).collect()
    }

    pub fn find_in_project(&mut self, query: &str) -> usize {
        self.find_mut().query_text = query.into();
        update_find(self);
        self.wait_until_idle();
        self.find().results.count_matches()
    }
}

#[test]
fn a_word_matches_names_classes_property_names_and_values() {
    let fixture = create_project();
    assert_eq!(fixture.run_find(0, &[".", "аня"]), ["town.tmx: object 1 `Аня` on `People` at 4,0: name `Аня`"]);
    assert_eq!(
        fixture.run_find(0, &[".", "BOX"]),
        ["caves/cave.tmx: object 2 `crate` on `Guards` at 8,4: class `Box`"]
    );
    assert_eq!(
        fixture.run_find(0, &["town.tmx", "dest_"]),
        ["town.tmx: object 2 `exit` on `People` at 8,0: DEST_MAP = `caves/cave`"]
    );
    let inherited_line = "caves/cave.tmx: object 1 `Villager` on `Guards` at 0,4: mood = `calm,wild`";
    assert_eq!(
        fixture.run_find(0, &[".", "wild"]),
        [inherited_line, "guard.tx: object `Villager`: mood = `calm,wild`"]
    );
    assert_eq!(fixture.run_find(1, &[".", "dragon"]), [""; 0]);
    assert_eq!(fixture.run_find(1, &[".", "dragon", "--json"]), ["[]"]);
}

#[test]
fn terms_select_fields_and_tiles() {
    let fixture = create_project();
    for (query, expected_count) in [
        ("pace=3", 2),
        ("pace=3 class:box", 1),
        ("owner.pace=9", 1),
        ("name:floor", 2),
        ("tile:tiles:1", 5),
        ("tile:other", 1),
    ] {
        assert_eq!(fixture.run_find(0, &[".", query]).len(), expected_count, "{query}");
    }
    fixture.run_find(1, &[".", "value:pace"]);
    let json: Value = serde_json::from_str(&fixture.run_find(0, &["town.tmx", "tile:terrain:1", "--json"])[0]).unwrap();
    assert_eq!(
        [&json[0]["file"], &json[0]["cell_count"], &json[0]["position"]],
        [&json!("town.tmx"), &json!(2), &json!([1.0, 0.0])]
    );
}

#[test]
fn an_unreadable_map_is_reported_and_the_others_are_searched() {
    let mut fixture = create_project();
    fixture.write_file("game/broken.tmx", "<map");
    assert_eq!(fixture.run_find(2, &[".", "crate"]).len(), 1);
    assert_eq!(fixture.find_in_project("crate"), 1);
    assert!(fixture.find().results.errors[0].path.ends_with("broken.tmx"));
}

#[test]
fn results_include_unsaved_edits_and_lead_to_their_location() {
    let mut fixture = create_project();
    assert_eq!(fixture.find_in_project("crate"), 1);
    go_to_next_result(&mut fixture, false);
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().document().path(), fixture.get_path(CAVE));
    assert_eq!(fixture.get_selected_objects()[0].name, "crate");
    fixture.run_action(ActionId::Duplicate);
    assert_eq!(fixture.find_in_project("crate"), 2);

    assert_eq!(fixture.find_in_project("tile:terrain:1 ground"), 1);
    go_to_next_result(&mut fixture, false);
    assert_eq!(fixture.tab().document().path(), fixture.get_path(TOWN));
    let selected_cells = Vec::from_iter(fixture.tab().view.selection.blocks().iter().flat_map(|block| block.cells()));
    assert_eq!(selected_cells, [ivec2(1, 0), ivec2(2, 0)]);
}

#[test]
fn without_a_project_file_the_search_starts_where_the_art_is() {
    let mut fixture = create_project();
    fs::remove_file(fixture.get_path(TYPES)).unwrap();
    fixture.refresh();
    fixture.open(CAVE);
    assert_eq!(fixture.find_in_project("name:exit"), 1);
}
