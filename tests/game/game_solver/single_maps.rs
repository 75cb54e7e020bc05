//! One map of a game, solved from its entries.

use playtile::engine::Outcome;
use playtile::playtest::check;
use playtile::playtest::whole_game::{MapReport, Reachability};
use playtile::project::Workspace;
use serde_json::json;

use super::{
    GameFixture, ROW, create_corridor, create_hub_levels, create_key_levels, create_start_corridor, link_door,
    play_replay,
};

fn list_exits(report: &MapReport) -> Vec<String> {
    report.exits.iter().map(|(label, exit)| format!("{label}: {exit}")).collect()
}

fn list_static_problems(game: &GameFixture, name: &str) -> Vec<String> {
    let workspace = Workspace::default();
    let problems = check(&workspace.open(&game.get_path(name)).unwrap(), &workspace);
    problems.into_iter().map(|problem| problem.code.to_string()).collect()
}

#[test]
fn a_map_without_a_player_is_won_from_its_door() {
    let game = GameFixture::new(&create_key_levels());
    let report = game.solve_map("c.tmx");
    let run = report.goal.as_ref().unwrap().get_first_run().unwrap();
    assert_eq!(run.origin, "the door from a.tmx");
    assert_eq!(play_replay(&run.replay).state().outcome, Some(Outcome::Won));
}

#[test]
fn a_map_that_is_entered_over_an_edge_needs_no_player() {
    let first = create_start_corridor().fill(b'.', [29, 10, 1, 1]).put(
        "door",
        1,
        ROW,
        json!({ "map": "b.tmx", "door.x": 3, "door.y": 10 }),
    );
    let second = create_corridor("platformer").fill(b'.', [0, 10, 1, 1]).fill(b'G', [28, 10, 1, 1]);
    let third = create_corridor("platformer").fill(b'G', [28, 10, 1, 1]);
    let edge_only = create_start_corridor().fill(b'.', [29, 10, 1, 1]);
    let game = GameFixture::new(&[edge_only, second.clone(), third]).with_world(&[[0, 0], [1, 0]]);
    assert_eq!(game.solve_map("b.tmx").goal.unwrap().get_first_run().unwrap().origin, "the edge from a.tmx");
    assert_eq!(list_exits(&game.solve_map("a.tmx")), ["the edge to b.tmx: reached from the start"]);
    assert_eq!(list_static_problems(&game, "b.tmx"), [""; 0]);
    assert_eq!(list_static_problems(&game, "c.tmx"), ["no-spawn"]);
    let reason = "the map has no player, and no door or edge leads into it";
    assert_eq!(game.solve_map("c.tmx").goal, Some(Reachability::SealedOff(reason.into())));

    let game = GameFixture::new(&[first, second]).with_world(&[[0, 0], [1, 0]]);
    assert!(matches!(game.solve_map("b.tmx").goal, Some(Reachability::Reached(runs)) if runs.len() == 2));
}

#[test]
fn each_exit_is_judged_by_itself() {
    let report = GameFixture::new(&create_key_levels()).solve_map("a.tmx");
    assert_eq!(report.goal, None);
    let exits = list_exits(&report);
    assert!(exits[0].starts_with("the door to b.tmx in cell 1,10: reached from the start"), "{exits:?}");
    assert!(
        exits[1].starts_with("the door to c.tmx in cell 28,10: reached from the start, with `key` from another map")
    );
}

#[test]
fn turning_back_through_the_door_of_arrival_does_not_reach_it() {
    let [hub, side_room, goal_room] = create_hub_levels("platformer", ("lock", json!({})), None);
    let exits = list_exits(&GameFixture::new(&[hub, side_room, goal_room]).solve_map("a.tmx"));
    assert!(!exits[1].contains("reached"), "{exits:?}");
}

#[test]
fn a_goal_behind_walls_is_sealed_off_unless_a_door_leads_there() {
    let level = create_start_corridor().fill(b'#', [23, 10, 1, 1]).fill(b'G', [28, 10, 1, 1]).put(
        "door",
        1,
        ROW,
        link_door("a", "b"),
    );
    let level = level.put("", 25, ROW, json!({ "name": "inside" }));
    let create_cellar = |arrival| create_corridor("platformer").put("door", 1, ROW, link_door(arrival, "a"));
    let game = GameFixture::new(&[level.clone(), create_cellar("b")]);
    assert!(matches!(game.solve_map("a.tmx").goal, Some(Reachability::SealedOff(_))));
    let game = GameFixture::new(&[level, create_cellar("inside")]);
    assert_eq!(game.solve_map("a.tmx").goal.unwrap().get_first_run().unwrap().origin, "the door from b.tmx");
}

#[test]
fn gates_and_required_items_are_checked_against_all_maps() {
    let gate = ("gate", json!({ "variable": "power" }));
    let game = GameFixture::new(&create_hub_levels(
        "platformer",
        gate.clone(),
        Some(("switch", json!({ "variable": "power" }))),
    ));
    assert_eq!(list_static_problems(&game, "a.tmx"), [""; 0]);
    let game = GameFixture::new(&create_hub_levels("platformer", gate, None));
    assert_eq!(list_static_problems(&game, "a.tmx"), ["no-trigger"]);
    let game =
        GameFixture::new(&create_hub_levels("platformer", ("coin", json!({ "pickup.requires": "purse" })), None));
    assert_eq!(list_static_problems(&game, "a.tmx"), ["missing-item"]);
}
