//! IDs, GIDs, tilesets and other files, which are checked in every map.

use playtile::geometry::ivec2;
use playtile::playtest::check::ProblemCode::*;
use playtile::playtest::{Location, Problem, Severity};
use playtile::project::Workspace;
use playtile::project::sheet_layout::find_sheet_layout_changes;
use serde_json::json;

use super::{assert_only_problem, assert_reports, check_file};
use crate::level_builder::LevelBuilder;
use crate::support::in_tree;

/// The attributes and the image of a tileset with 3×2 tiles.
const SHEET: &str = r#"name="sheet" tilewidth="16" tileheight="16" tilecount="6" columns="3"><image source="sheet.png" width="48" height="32"/>"#;

/// Checks a 2×1 map with the XML `content`, beside `sheet.png`, `sheet.tsx` and `extra_files`.
fn check_content(content: &str, extra_files: &[(&str, &str)]) -> Vec<Problem> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::copy(in_tree("tests/cases/sheet-widened/sheet.png"), directory.path().join("sheet.png")).unwrap();
    let map = format!(
        r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16" nextlayerid="9" nextobjectid="9">{content}</map>"#
    );
    let tileset = format!("<tileset {SHEET}</tileset>");
    for (name, text) in [("map.tmx", map.as_str()), ("sheet.tsx", tileset.as_str())].iter().chain(extra_files) {
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    check_file(&directory.path().join("map.tmx"))
}

fn format_tileset(first_gid: u32) -> String {
    format!(r#"<tileset firstgid="{first_gid}" source="sheet.tsx"/>"#)
}

fn format_layer(gids: &str) -> String {
    format!(r#"<layer id="1" name="ground" width="2" height="1"><data encoding="csv">{gids}</data></layer>"#)
}

#[test]
fn the_reported_cases_give_their_expected_results() {
    let expected_codes = [
        ("duplicate-id", DuplicateId),
        ("gid-out-of-range", InvalidGid),
        ("goal-in-wall", InWall),
        ("needs-no-item", MissingItem),
        ("player-in-spikes", InHazard),
        ("start-missing", MissingMap),
    ];
    for (name, expected_code) in expected_codes {
        let problems = check_file(&in_tree(&format!("tests/cases/check-misses/{name}/m.tmx")));
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error);
        assert_eq!(errors.map(|problem| problem.code).collect::<Vec<_>>(), [expected_code], "{name}");
    }
    assert_eq!(check_file(&in_tree("tests/cases/foreign-class-warning/m.tmx")), []);
    assert_eq!(check_file(&in_tree("tests/cases/template-door-path/a.tmx")), []);
}

#[test]
fn duplicate_and_stale_ids_are_reported() {
    let check_layers = |content| check_content(content, &[]);
    let objects =
        r#"<objectgroup id="1"><object id="3"/></objectgroup><objectgroup id="2"><object id="3"/></objectgroup>"#;
    assert_only_problem(&check_layers(objects), DuplicateId, "Object ID 3");
    let layers = r#"<group id="1" name="a"><objectgroup id="1" name="b"/></group>"#;
    assert_only_problem(&check_layers(layers), DuplicateId, "`a` and `b`");
    assert_only_problem(
        &check_layers(r#"<objectgroup id="1"><object id="9"/></objectgroup>"#),
        StaleNextId,
        "`nextobjectid` to 10",
    );
    assert_only_problem(&check_layers(r#"<objectgroup id="12"/>"#), StaleNextId, "`nextlayerid` to 13");
    assert_eq!(check_layers("<objectgroup><object/><object/></objectgroup><objectgroup/>"), []);
}

#[test]
fn gids_outside_every_tileset_are_reported() {
    let tilesets = format_tileset(3) + &format_tileset(20);
    let check_cells = |gids| check_content(&(tilesets.clone() + &format_layer(gids)), &[]);
    assert_eq!(check_cells("3,2147483673"), []);
    for (gids, expected_text) in [("3,2", "GID 2"), ("8,9", "GID 9"), ("25,2147483674", "GID 26")] {
        let problems = check_cells(gids);
        assert_only_problem(&problems, InvalidGid, expected_text);
        assert_eq!(problems[0].location, Location::Cell(ivec2(1, 0)));
    }
    assert_only_problem(&check_cells("9,10"), InvalidGid, "2 cells");

    let object = format_tileset(1) + r#"<objectgroup id="1"><object id="1" gid="7"/></objectgroup>"#;
    assert_only_problem(&check_content(&object, &[]), InvalidGid, "tile object has GID 7");

    let template = format!(r#"<template>{}<object gid="7"/></template>"#, format_tileset(1));
    let instance = r#"<objectgroup id="1"><object id="1" template="crate.tx"/></objectgroup>"#;
    assert_only_problem(&check_content(instance, &[("crate.tx", &template)]), InvalidGid, "crate.tx");

    let animation = r#"<tile id="0"><animation><frame tileid="6" duration="100"/></animation></tile>"#;
    let animated = format!(r#"<tileset firstgid="1" {SHEET}{animation}</tileset>"#);
    assert_only_problem(&check_content(&animated, &[]), InvalidGid, "shows tile ID 6");

    let tiles = [0, 2].map(|id| format!(r#"<tile id="{id}"><image source="sheet.png"/></tile>"#)).concat();
    let collection = format!(r#"<tileset firstgid="1" name="props" tilewidth="48" tileheight="32">{tiles}</tileset>"#);
    assert_only_problem(&check_content(&(collection + &format_layer("3,2")), &[]), InvalidGid, "GID 2");
}

#[test]
fn the_gids_of_a_missing_tileset_are_not_reported() {
    let content = r#"<tileset firstgid="1" source="gone.tsx"/>"#.to_owned() + &format_layer("1,500");
    assert_only_problem(&check_content(&content, &[]), MissingFile, "gone.tsx");
}

#[test]
fn overlapping_gid_ranges_are_reported() {
    assert_only_problem(&check_content(&(format_tileset(1) + &format_tileset(6)), &[]), GidOverlap, "GIDs 1 to 6");
    assert_eq!(check_content(&(format_tileset(1) + &format_tileset(7)), &[]), []);
}

#[test]
fn resized_sheets_are_reported() {
    let path = in_tree("tests/cases/sheet-widened/map.tmx");
    assert_only_problem(&check_file(&path), SheetResized, "declares 2 columns and its image has 3");
    let workspace = Workspace::default();
    let changes = find_sheet_layout_changes(&workspace.open(&path).unwrap().map, &workspace.assets);
    let [(0, change)] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!([change.old_layout, change.new_layout], [ivec2(2, 2), ivec2(3, 2)]);
    assert_eq!([0, 1, 2, 3].map(|id| change.remap_tile_id(id)), [0, 1, 3, 4].map(Some));

    let narrowed = format!("<tileset {}</tileset>", SHEET.replace(r#"columns="3""#, "").replace("48", "64"));
    let problems = check_content(&format_tileset(1), &[("sheet.tsx", &narrowed)]);
    assert_only_problem(&problems, SheetResized, "declares 4 columns and its image has 3");
}

#[test]
fn unreadable_and_suspicious_files_are_reported() {
    assert_only_problem(&check_content("", &[("game.tiled-project", "{")]), UnreadableFile, "game.tiled-project");
    let atlas_path = in_tree("tests/cases/aseprite-tag-out-of-range/s.json");
    assert_reports(
        LevelBuilder::flat().rules(json!({ "atlases": { "s": { "file": atlas_path } } })),
        AtlasWarning,
        "fly",
    );
}

#[test]
fn a_player_in_a_map_that_cannot_be_played_is_reported() {
    let directory = tempfile::tempdir().unwrap();
    let path = LevelBuilder::flat().save(directory.path(), "level.tmx");
    let isometric = LevelBuilder::flat().tmx().replace("orthogonal", "isometric");
    std::fs::write(&path, &isometric).unwrap();
    assert_only_problem(&check_file(&path), Unplayable, "isometric");
    std::fs::write(&path, isometric.replace(r#"type="player""#, "")).unwrap();
    assert_eq!(check_file(&path), []);
}
