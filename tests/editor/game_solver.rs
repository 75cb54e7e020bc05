//! The searches across maps, in the editor.

use playtile::editor::actions::run_action;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::play::playtests::keep_run;
use playtile::editor::tasks::TaskKind;
use playtile::editor::view::world::WorldOverlayId;
use playtile::editor::workflows::game_problems::go_to_game_problem;
use playtile::playtest::whole_game::{Replay, Verdict};
use serde_json::json;

use crate::fixture::EditorFixture;
use crate::level_builder::{FIRST, LevelBuilder};

/// Creates a hub with a lock before the goal, and a cave with the key and a second lock. Opens `map_name`.
fn open_game(map_name: &str) -> EditorFixture {
    let mut fixture = EditorFixture::new();
    let tunnel = LevelBuilder::new("platformer", &[[b'#'; 20]; 5])
        .fill(b'.', [1, 3, 18, 1])
        .rules(json!({ "start": "hub.tmx" }));
    let hub = tunnel.clone().fill(b'P', [4, 3, 1, 1]).fill(b'G', [18, 3, 1, 1]).put("lock", 15, 3, json!({}));
    let hub = hub.put("door", 1, 3, json!({ "name": "door", "map": "cave.tmx", "arrive_at": "door" }));
    let cave = tunnel.put("key", 8, 3, json!({})).put("lock", 15, 3, json!({}));
    let cave = cave.put("door", 1, 3, json!({ "name": "door", "map": "hub.tmx", "arrive_at": "door" }));
    hub.save(&fixture.get_path("game"), "hub.tmx");
    cave.save(&fixture.get_path("game"), "cave.tmx");
    fixture.open(format!("game/{map_name}"));
    fixture
}

#[test]
fn the_game_is_solved_from_any_map_and_the_route_is_drawn_and_kept() {
    let mut fixture = open_game("cave.tmx");
    fixture.run_action(ActionId::Solve);
    let solution = fixture.editor.game_analysis().solution.clone().unwrap();
    assert_eq!(solution.verdict, Verdict::Won);
    assert_eq!(fixture.editor.world().overlays()[&WorldOverlayId::Route].points.len(), 3);
    let report = &fixture.tab().view.analysis.solve_result.as_ref().unwrap().value;
    assert!(report.goal.is_none() && report.exits[0].1.get_first_run().is_some());

    let Replay { map_path, start, inputs } = solution.replay;
    keep_run(&mut fixture.editor, &map_path, start, inputs, None);
    fixture.wait_until_idle();
    assert!(fixture.read_file("game/hub.win.inputs").contains("expect won"));
}

#[test]
fn an_unsaved_edit_outdates_the_result_and_counts_in_the_next_search() {
    let mut fixture = open_game("cave.tmx");
    fixture.run_action(ActionId::Solve);
    fixture.open("game/hub.tmx");
    assert!(!fixture.editor.game_analysis().is_outdated);
    fixture.open("game/cave.tmx");
    fixture.choose_tool(ToolId::Select);
    fixture.click((8, 3));
    fixture.run_action(ActionId::Delete);
    assert!(fixture.editor.game_analysis().is_outdated);
    fixture.run_action(ActionId::Solve);
    let expected = Verdict::Unwinnable("the lock in hub.tmx needs `key`, which no reachable map gives".into());
    assert_eq!(fixture.editor.game_analysis().solution.as_ref().unwrap().verdict, expected);
    assert_eq!(fixture.editor.world().overlays()[&WorldOverlayId::Problems].markers.len(), 1);
}

#[test]
fn going_to_a_softlock_opens_its_map_and_selects_the_lock() {
    let mut fixture = open_game("hub.tmx");
    fixture.run_action(ActionId::FindSoftlocks);
    let found = fixture.editor.game_analysis().problems.as_ref().unwrap().problems[0].clone();
    go_to_game_problem(&mut fixture.editor, &found.position, found.problem);
    fixture.wait_until_idle();
    assert!(fixture.tab().document().path().ends_with("cave.tmx"));
    assert_eq!(fixture.get_selected_objects()[0].id, FIRST + 1);
}

#[test]
fn a_cancelled_search_leaves_no_result() {
    let mut fixture = open_game("hub.tmx");
    run_action(&mut fixture.editor, ActionId::FindSoftlocks);
    fixture.editor.tasks_mut().cancel(&TaskKind::CheckGame);
    fixture.wait_until_idle();
    assert!(fixture.editor.game_analysis().problems.is_none());
}
