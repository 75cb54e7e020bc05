//! The positions of entities, zones and door targets.

use playtile::playtest::check::ProblemCode::*;
use serde_json::json;

use super::{assert_clean, assert_only_problem, assert_reports, check_file, check_level, create_level_with};
use crate::level_builder::{FIRST, LevelBuilder};

/// Returns a flat level whose floor is missing from column 15 to column 25.
fn create_level_with_pit() -> LevelBuilder {
    LevelBuilder::flat().fill(b'.', [15, 11, 11, 1])
}

/// Returns a level whose player starts above the middle of the pit.
fn create_level_with_falling_player() -> LevelBuilder {
    create_level_with_pit().fill(b'.', [2, 10, 1, 1]).fill(b'P', [20, 2, 1, 1])
}

#[test]
fn buried_entities_and_zones_are_reported() {
    assert_reports(LevelBuilder::flat().put("wall", 2, 10, json!({})), InWall, "player starts inside a wall");
    assert_reports(create_level_with("walker", json!({})).fill(b'#', [9, 10, 1, 1]), InWall, "`walker`");
    for class in ["coin", "key", "goal", "checkpoint"] {
        assert_reports(LevelBuilder::flat().put(class, 9, 11, json!({})), InWall, class);
        assert_reports(create_level_with(class, json!({})).zone("wall", [8, 8, 3, 3], json!({})), InWall, class);
    }
    assert_reports(LevelBuilder::flat().put("door", 9, 11, json!({ "door.x": 5, "door.y": 10 })), InWall, "`door`");
    assert_reports(LevelBuilder::flat().put("spawner", 9, 11, json!({ "kind": "coin" })), InWall, "`spawner`");
    let half_tile = LevelBuilder::flat().fill(b'_', [9, 10, 1, 1]);
    assert_reports(
        half_tile.put("coin", 9, 10, json!({})).rules(json!({ "entities": { "coin": { "box": [8, 8] } } })),
        InWall,
        "`coin`",
    );
}

#[test]
fn what_the_player_can_reach_is_not_buried() {
    assert_clean(LevelBuilder::flat().zone("goal", [9, 10, 1, 2], json!({})));
    for tile in *b"B=_<" {
        assert_clean(create_level_with("goal", json!({})).fill(tile, [9, 10, 1, 1]));
    }
}

#[test]
fn buried_platforms_are_reported() {
    let level = LevelBuilder::flat().line("", &[[5, 5], [25, 5]]).put("platform", 5, 5, json!({ "path": FIRST }));
    assert_clean(level.clone().fill(b'#', [15, 6, 5, 1]));
    assert_reports(level.clone().fill(b'#', [15, 5, 5, 1]), InWall, "The path of this `platform`");
    assert_reports(level.fill(b'#', [3, 5, 5, 1]), InWall, "`platform` starts inside a wall");
}

#[test]
fn buried_spawn_tiles_are_reported() {
    let directory = tempfile::tempdir().unwrap();
    let check_spawn_tile = |kind: &str, wall_cells| {
        let rules = json!({ "tiles": { "spawn": { "layer": "spawns", "property": "kind" } } });
        let level = LevelBuilder::field("adventure").fill(b'#', wall_cells).rules(rules);
        let mut gids = ["0"; 240];
        gids[5 * 20 + 9] = "3";
        let layer = format!(
            r#"</layer><layer id="3" name="spawns" width="20" height="12"><data encoding="csv">{}</data></layer>"#,
            gids.join(",")
        );
        let tile = format!(r#"type="ladder"><properties><property name="kind" value="{kind}"/></properties>"#);
        let path = level.save(directory.path(), "level.tmx");
        std::fs::write(&path, level.tmx().replace("</layer>", &layer).replace(r#"type="ladder">"#, &tile)).unwrap();
        check_file(&path)
    };
    assert_only_problem(&check_spawn_tile("slime", [8, 4, 3, 3]), InWall, "`slime`, a tile of the layer `spawns`");
    assert_only_problem(&check_spawn_tile("gem", [9, 5, 1, 1]), InWall, "`gem`");
    assert_only_problem(&check_spawn_tile("slme", [0, 0, 1, 1]), UnknownKind, "Did you mean `slime`?");
    assert_eq!(check_spawn_tile("slime", [7, 3, 5, 5]), []);
}

#[test]
fn objects_off_the_map_are_reported() {
    assert_reports(LevelBuilder::flat().put("coin", 50, 3, json!({})), OffMap, "`coin`");
    assert_reports(LevelBuilder::flat().put("goal", 50, 3, json!({})), OffMap, "`goal`");
    assert_reports(LevelBuilder::field("adventure").put("goal", 20, 3, json!({})), OffMap, "`goal`");
    assert_clean(LevelBuilder::flat().put("goal", 40, 10, json!({})));
    assert_clean(LevelBuilder::flat().put("walker", 9, -3, json!({})));
}

#[test]
fn spawning_in_a_deadly_hazard_is_reported() {
    assert_reports(LevelBuilder::flat().put("hazard", 2, 10, json!({})), InHazard, "The player starts");
    assert_reports(LevelBuilder::flat().put("hazard", 2, 10, json!({ "hazard.damage": 1 })), InHazard, "cell 2,10");
    assert_reports(create_level_with("checkpoint", json!({})).fill(b'^', [9, 10, 1, 1]), InHazard, "respawns");
    let door = create_level_with("door", json!({ "door.x": 20, "door.y": 10 }));
    assert_reports(door.fill(b'^', [20, 10, 1, 1]), InHazard, "arrives");
    assert_clean(LevelBuilder::field("adventure").put("hazard", 2, 5, json!({ "hazard.damage": 1 })));
    assert_clean(LevelBuilder::flat().fill(b'^', [3, 10, 1, 1]));
}

#[test]
fn spawning_above_a_deadly_drop_is_reported() {
    assert_reports(create_level_with_falling_player(), NoLanding, "The player starts");
    assert_reports(
        create_level_with_falling_player().fill(b'#', [15, 11, 11, 1]).fill(b'^', [15, 10, 11, 1]),
        NoLanding,
        "cell 20,2",
    );
    assert_reports(LevelBuilder::flat().fill(b'.', [2, 11, 1, 1]), NoLanding, "cell 2,10");
    assert_reports(create_level_with_pit().put("checkpoint", 20, 8, json!({})), NoLanding, "respawns");
    assert_reports(
        create_level_with_pit().put("door", 5, 10, json!({ "door.x": 20, "door.y": 8 })),
        NoLanding,
        "arrives",
    );
}

#[test]
fn a_drop_with_a_way_to_land_is_accepted() {
    let level = create_level_with_falling_player();
    assert_clean(level.clone().fill(b'=', [20, 11, 1, 1]));
    assert_clean(level.clone().fill(b'H', [20, 6, 1, 3]));
    assert_clean(level.clone().put("platform", 20, 9, json!({})));
    assert_clean(level.clone().zone("water", [15, 8, 11, 4], json!({})));
    assert_clean(level.clone().put("goal", 20, 9, json!({})));
    assert_clean(level.traits("player", json!({ "jump": { "max_fall_speed": 40 } })));
}

#[test]
fn no_landing_agrees_with_the_engine_on_air_control() {
    for column in 21..26 {
        let level = create_level_with_falling_player().fill(b'#', [column, 11, 26 - column, 1]);
        let survives = !level.play("50 right+run").is_lost();
        assert_eq!(check_level(&level).is_empty(), survives, "ledge at column {column}");
    }
}

#[test]
fn ground_that_playtile_cannot_know_is_not_reported_as_a_drop() {
    let directory = tempfile::tempdir().unwrap();
    let level = create_level_with_falling_player();
    let path = level.save(directory.path(), "level.tmx");
    let missing_tileset = r#"</tileset><tileset firstgid="20" source="gone.tsx"/>"#;
    std::fs::write(&path, level.tmx().replace("</tileset>", missing_tileset)).unwrap();
    assert_only_problem(&check_file(&path), MissingFile, "gone.tsx");

    level.put("cloud", 20, 9, json!({})).save(directory.path(), "level.tmx");
    std::fs::remove_file(directory.path().join("playtile.json")).unwrap();
    assert_eq!(check_file(&path), []);
}

#[test]
fn starting_inside_the_goal_is_reported() {
    assert_reports(LevelBuilder::flat().put("goal", 2, 10, json!({})), ImmediateExit, "`goal`");
}

#[test]
fn walls_between_the_player_and_every_goal_are_reported() {
    let divided = LevelBuilder::field("adventure").fill(b'#', [10, 0, 1, 12]).fill(b'G', [15, 5, 1, 1]);
    assert_reports(divided.clone(), SealedOff, "enclose the player");
    assert_clean(divided.clone().fill(b'B', [10, 3, 1, 1]));
    assert_clean(divided.clone().put("door", 5, 5, json!({ "door.x": 12, "door.y": 5 })));
    assert_reports(divided.put("door", 5, 5, json!({ "door.x": 7, "door.y": 5 })), SealedOff, "enclose this `goal`");
    // A side view is open at the top.
    assert_clean(LevelBuilder::flat().fill(b'#', [10, 0, 1, 12]).fill(b'G', [15, 10, 1, 1]));
}

#[test]
fn invalid_door_targets_are_reported() {
    let with_door = |properties| create_level_with("door", properties);
    assert_reports(with_door(json!({})), DoorTarget, "nowhere");
    assert_reports(with_door(json!({ "target": FIRST })), DoorTarget, "itself");
    assert_reports(with_door(json!({ "map": "gone.tmx" })), MissingTarget, "gone.tmx");
    assert_reports(with_door(json!({ "door.map": "gone.tmx" })), MissingTarget, "gone.tmx");
    assert_reports(with_door(json!({ "door.x": 5, "door.y": 11 })), InWall, "cell 5,11");
    assert_reports(with_door(json!({ "door.x": 99, "door.y": 1 })), DoorTarget, "off the map");
    assert_reports(with_door(json!({ "arrive_at": "porch" })), DoorTarget, "`porch`");
    let arena = LevelBuilder::field("tanks").put("raider", 9, 9, json!({}));
    assert_reports(arena.put("door", 5, 5, json!({ "map": "flat.tmx" })), DoorAfterWin, "last enemy");
}

#[test]
fn a_map_needs_a_player_unless_a_door_leads_to_it() {
    let directory = tempfile::tempdir().unwrap();
    let cave = create_level_with("entrance", json!({ "name": "mouth" })).fill(b'.', [2, 10, 1, 1]);
    let cave_path = cave.save(directory.path(), "cave.tmx");
    assert!(check_file(&cave_path).iter().any(|problem| problem.code == NoSpawn));

    let meadow = create_level_with("door", json!({ "map": "cave.tmx", "arrive_at": "mouth" }));
    let meadow_path = meadow.save(directory.path(), "meadow.tmx");
    assert_eq!(check_file(&cave_path), []);
    assert_eq!(check_file(&meadow_path), []);

    cave.clone().rules(json!({ "start": "cave.tmx" })).save(directory.path(), "cave.tmx");
    assert_only_problem(&check_file(&cave_path), NoSpawn, "The game starts in this map");

    cave.fill(b'^', [9, 10, 1, 1]).save(directory.path(), "cave.tmx");
    assert_only_problem(&check_file(&meadow_path), InHazard, "arrives");
}

#[test]
fn invalid_rooms_are_reported() {
    assert_reports(LevelBuilder::flat().zone("room", [0, 0, 40, 12], json!({})), SmallRoom, "22×13");
    assert_reports(LevelBuilder::flat().zone("room", [0, 0, 30, 13], json!({})), NoRoom, "10 walkable cells");
    assert_reports(LevelBuilder::flat().zone("hazard", [5, 5, 0, 0], json!({})), EmptyZone, "no area");
}
