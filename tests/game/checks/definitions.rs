//! Classes, fields and the project file.

use playtile::playtest::check::ProblemCode::*;
use serde_json::json;

use super::{assert_clean, assert_only_problem, assert_reports, check_file, create_level_with};
use crate::level_builder::{FIRST, LevelBuilder};

#[test]
fn invalid_classes_and_fields_are_reported() {
    assert_reports(create_level_with("wlaker", json!({})), UnknownClass, "Did you mean `walker`?");
    assert_reports(create_level_with("merchant", json!({})), UnknownClass, "Add a kind");
    assert_reports(create_level_with("player", json!({})), NotUnique, "more than one `player`");
    assert_reports(create_level_with("walker", json!({ "walk.sped": 3 })), UnknownField, "Did you mean `walk.speed`?");
    assert_reports(create_level_with("walker", json!({ "walk.speed": 5000 })), OutOfRange, "-1000 to 1000");
    assert_reports(create_level_with("walker", json!({ "walk.speed": "fast" })), WrongType, "`fast`");
    assert_reports(create_level_with("walker", json!({ "walk.speed": "inf" })), WrongType, "`inf`");
    assert_reports(create_level_with("walker", json!({ "walk.minds_ledges": "maybe" })), WrongType, "`maybe`");
    assert_reports(create_level_with("cannon", json!({ "facing": "north" })), OutOfRange, "left, right");
    assert_reports(create_level_with("bonus", json!({ "contents": "coiin" })), UnknownKind, "Did you mean `coin`?");
    assert_reports(create_level_with("message", json!({})), RequiredField, "`text`");
    assert_reports(LevelBuilder::field("browserquest").put("roaming", 9, 9, json!({})), RequiredField, "`creature`");
}

#[test]
fn invalid_links_are_reported() {
    assert_reports(create_level_with("door", json!({ "target": 77 })), DanglingLink, "77");
    assert_reports(create_level_with("", json!({ "target": 77 })), DanglingLink, "77");
    let rules = json!({ "zones": { "trigger": { "fields": { "target": { "values": ["lock"] } } } } });
    assert_reports(create_level_with("trigger", json!({ "target": FIRST })).rules(rules), WrongLink, "lock");
}

#[test]
fn an_object_with_another_purpose_may_have_any_class() {
    let platform = LevelBuilder::flat().line("route", &[[5, 5], [9, 5]]);
    assert_clean(platform.put("platform", 5, 5, json!({ "path": FIRST })));
    let door = create_level_with("door", json!({ "arrive_at": "porch" }));
    assert_clean(door.put("entrance", 20, 10, json!({ "name": "porch" })));

    let directory = tempfile::tempdir().unwrap();
    let level = create_level_with("collision", json!({}));
    let path = level.save(directory.path(), "level.tmx");
    assert_only_problem(&check_file(&path), UnknownClass, "`collision`");
    std::fs::write(&path, level.tmx().replace(r#"name="objects""#, r#"name="Collisions""#)).unwrap();
    assert_eq!(check_file(&path), []);
}

#[test]
fn a_map_without_a_project_gets_no_advice_from_the_preset() {
    let directory = tempfile::tempdir().unwrap();
    let level = LevelBuilder::flat().put("npc", 6, 5, json!({})).put("coins", 7, 5, json!({}));
    let path = level.save(directory.path(), "level.tmx");
    std::fs::remove_file(directory.path().join("playtile.json")).unwrap();
    assert_eq!(check_file(&path), []);

    let without_player = level.fill(b'.', [2, 10, 1, 1]).put("door", 5, 5, json!({})).put("goal", 5, 11, json!({}));
    std::fs::write(&path, without_player.put("wlaker", 8, 5, json!({})).tmx()).unwrap();
    assert_eq!(check_file(&path), []);
}

#[test]
fn invalid_project_settings_are_reported() {
    let with_rules = |rules| LevelBuilder::flat().rules(rules);
    assert_reports(LevelBuilder::flat().traits("player", json!({ "jupm": {} })), UnknownTrait, "Did you mean `jump`?");
    assert_reports(LevelBuilder::flat().traits("cannonball", json!({ "flaot": {} })), UnknownTrait, "`float`");
    assert_reports(LevelBuilder::flat().traits("player", json!({ "jump": { "sped": 1 } })), UnknownField, "`speed`");
    assert_reports(with_rules(json!({ "world": { "gravty": 9 } })), UnknownField, "`gravity`");
    assert_reports(with_rules(json!({ "world": { "view_width": 1 } })), OutOfRange, "4 to 400");
    assert_reports(with_rules(json!({ "entites": {} })), UnknownField, "`entities`");
    assert_reports(with_rules(json!({ "entities": { "coin": { "trats": {} } } })), UnknownField, "`traits`");
    assert_reports(with_rules(json!({ "muted_checks": ["small-rom"] })), UnknownCheck, "Did you mean `small-room`?");
    assert_reports(
        with_rules(json!({ "entities": { "coin": { "sprite": { "name": "ghost" } } } })),
        MissingSprite,
        "`ghost`",
    );
    assert_reports(with_rules(json!({ "atlases": { "a": { "file": "gone.json" } } })), MissingFile, "gone.json");
}

#[test]
fn references_to_missing_maps_are_reported() {
    let with_rules = |rules| LevelBuilder::flat().rules(rules);
    for start in [json!("gone.tmx"), json!("block.png"), json!("."), json!(7)] {
        assert_reports(with_rules(json!({ "start": start })), MissingMap, &start.to_string());
    }
    assert_clean(with_rules(json!({ "start": "flat.tmx" })));
    let exports = json!({ "exports": [{ "format": "tmx", "target": "out.tmx", "map": "gone.tmx" }] });
    assert_reports(with_rules(exports), MissingMap, "gone.tmx");
}

#[test]
fn export_problems_are_reported() {
    let with_export =
        |format| create_level_with("", json!({})).rules(json!({ "exports": [{ "format": format, "target": "out" }] }));
    assert_reports(with_export("csv"), ExportLoss, "`csv`");
    assert_reports(with_export("flash"), UnknownFormat, "`flash`");
}
