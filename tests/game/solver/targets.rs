//! Searches from a state in the middle of a game to targets other than a win.

use playtile::engine::{Outcome, Start, State, cell_rect};
use playtile::geometry::ivec2;
use playtile::playtest::{SearchOptions, SearchOutcome, Solver, Target};
use serde_json::json;

use super::{TICK_BUDGET, hall, sealed_goal, search_from_start, tunnel, wide_gap};
use crate::level_builder::{FIRST, GOAL, LevelBuilder};

fn create_options() -> SearchOptions<'static> {
    SearchOptions::with_tick_budget(TICK_BUDGET)
}

#[test]
fn each_search_continues_from_the_end_of_the_last() {
    let level = tunnel().put("lock", 50, 22, json!({})).put("key", 20, 19, json!({})).level();
    let solver = Solver::new(level.clone());
    let options = SearchOptions { ends_on_ground: true, ..create_options() };
    let with_key = solver.search(&State::new(&level, &Start::default()), &Target::Item("key".into()), &options).end;
    assert!(with_key.belongings.count("key") == 1 && with_key.player().unwrap().on_ground);
    let unlocked = solver.search(&with_key, &Target::Entity(FIRST), &options).end;
    assert!(unlocked.entity(FIRST).is_none() && unlocked.outcome.is_none() && unlocked.tick > with_key.tick);
    assert_eq!(solver.search(&unlocked, &Target::Zone(GOAL), &options).end.outcome, Some(Outcome::Won));
}

#[test]
fn it_leaves_by_the_requested_door_only() {
    let builder =
        hall().put("door", 9, 22, json!({ "map": "near.tmx" })).put("door", 30, 22, json!({ "map": "far.tmx" }));
    let result = search_from_start(&builder.level(), &Target::Zone(FIRST + 1), &create_options());
    assert!(matches!(result.end.outcome, Some(Outcome::Left(destination)) if destination.map == "far.tmx"));
}

#[test]
fn it_defeats_a_given_enemy() {
    let level = LevelBuilder::field("adventure").put("slime", 15, 2, json!({})).level();
    let result = search_from_start(&level, &Target::Entity(FIRST), &create_options());
    assert_eq!((result.outcome, result.end.belongings.score), (SearchOutcome::Reached, 100));
}

#[test]
fn a_predicate_sees_the_death_of_the_player() {
    let target = Target::Predicate { areas: Vec::new(), is_reached: &|state| state.deaths > 0 };
    let result = search_from_start(&wide_gap().level(), &target, &create_options());
    assert_eq!((result.outcome, result.end.outcome), (SearchOutcome::Reached, Some(Outcome::Died)));
}

#[test]
fn forbidden_states_are_avoided() {
    let level = tunnel().put("key", 20, 22, json!({})).level();
    assert_eq!(search_from_start(&level, &Target::Win, &create_options()).end.belongings.count("key"), 1);
    let options = SearchOptions { is_allowed: Some(&|state| state.belongings.items.is_empty()), ..create_options() };
    let end = search_from_start(&level, &Target::Win, &options).end;
    assert_eq!((end.belongings.count("key"), end.outcome), (0, Some(Outcome::Won)));
}

#[test]
fn an_enclosed_area_is_unreachable_and_a_locked_one_is_exhausted() {
    let enclosed = Target::Area(cell_rect(ivec2(31, 22)));
    let result = search_from_start(&sealed_goal().level(), &enclosed, &create_options());
    assert!(matches!(result.outcome, SearchOutcome::Unreachable(_)) && result.simulated_ticks == 0);
    let locked = LevelBuilder::new("adventure", &["P......G"]).put("lock", 5, 0, json!({})).level();
    assert_eq!(search_from_start(&locked, &Target::Win, &create_options()).outcome, SearchOutcome::Exhausted);
}

#[test]
fn a_shared_solver_gives_the_results_of_a_new_one() {
    let level =
        wide_gap().put("platform", 38, 22, json!({ "path": FIRST + 1 })).line("", &[[38, 22], [15, 22]]).level();
    let expected = search_from_start(&level, &Target::Win, &create_options());
    assert_eq!(expected.outcome, SearchOutcome::Reached);
    let solver = Solver::new(level.clone());
    let start = State::new(&level, &Start::default());
    solver.search(&start, &Target::Area(cell_rect(ivec2(8, 20))), &create_options());
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(solver.search(&start, &Target::Win, &create_options()), expected));
        }
    });
}

#[test]
fn a_death_is_sought_from_an_enemy_that_the_player_could_defeat() {
    let level = LevelBuilder::field("adventure").put("slime", 15, 8, json!({})).level();
    let result = search_from_start(&level, &Target::Death, &SearchOptions::with_tick_budget(10_000));
    assert_eq!((result.outcome, result.end.outcome), (SearchOutcome::Reached, Some(Outcome::Died)));
}

#[test]
fn a_search_without_progress_ends_at_its_stall_limit() {
    let level = LevelBuilder::flat().fill(b'#', [20, 2, 1, 9]).fill(b'G', [30, 10, 1, 1]).level();
    let result = search_from_start(&level, &Target::Win, &SearchOptions { stall_ticks: 5_000, ..create_options() });
    assert_eq!(result.outcome, SearchOutcome::Stalled);
    assert!(result.simulated_ticks < 30_000 && result.visited_cells.contains(&ivec2(19, 10)));
}

#[test]
fn a_climber_steps_off_a_ladder_below_a_floor() {
    let mut tower = LevelBuilder::new("platformer", &[[b'.'; 30]; 27]).fill(b'#', [0, 26, 30, 1]);
    for (row, column) in [(2, 25), (8, 4), (14, 25), (20, 4)] {
        tower = tower.fill(b'#', [0, row, 30, 1]).fill(b'H', [column, row, 1, 6]);
    }
    let level = tower.fill(b'P', [15, 1, 1, 1]).fill(b'G', [15, 25, 1, 1]).level();
    let result = search_from_start(&level, &Target::Win, &SearchOptions::with_tick_budget(15_000));
    assert_eq!(result.outcome, SearchOutcome::Reached);
}
