//! Winding a game, editing it while it runs, and the jump guide.

use playtile::engine::{Blocking, Outcome, Start, State};
use playtile::playtest::{Timeline, jump_arcs};
use playtile::project::Workspace;
use serde_json::json;

use crate::level_builder::{FIRST, LevelBuilder, inputs};
use crate::playthrough::create_two_map_game;

fn recorded(level: &LevelBuilder, lines: &str) -> Timeline {
    let mut timeline = Timeline::new(level.stage(), Start::default());
    for input in inputs(lines) {
        timeline.play(input);
    }
    timeline
}

fn edit(timeline: &mut Timeline, level: &LevelBuilder) {
    timeline.change_stage(level.stage());
    while timeline.catch_up(7) {}
}

fn end(timeline: &Timeline) -> State {
    let mut timeline = timeline.clone();
    timeline.seek(u32::MAX);
    timeline.state().clone()
}

fn pit() -> LevelBuilder {
    LevelBuilder::flat().fill(b'.', [10, 11, 9, 1]).fill(b'G', [25, 10, 1, 1])
}

#[test]
fn winding_gives_exactly_the_state_first_seen_also_across_a_drag() {
    let level = LevelBuilder::field("adventure").zone("spawner", [9, 2, 8, 8], json!({ "kind": "slime", "count": 4 }));
    let mut timeline = Timeline::new(level.stage(), Start::default());
    let mut seen = vec![timeline.state().clone()];
    for input in inputs(&"40 right;9 action;30 down;40 left;30 up;".repeat(4)) {
        timeline.play(input);
        if (250..260).contains(&timeline.tick()) {
            edit(&mut timeline, &level.clone().put("gem", 3, 3, json!({})));
            edit(&mut timeline, &level.clone().put("bat", seen.len() as i32 - 247, 3, json!({})));
        }
        seen.push(timeline.state().clone());
    }
    let mut random = fastrand::Rng::with_seed(1);
    for tick in (0..300).map(|_| random.usize(..seen.len())).chain((245..265).chain([0, 255, seen.len() - 1])) {
        timeline.seek(tick as u32);
        assert_eq!(*timeline.state(), seen[tick]);
    }
}

#[test]
fn resuming_forgets_the_future_and_its_marks() {
    let mut timeline = recorded(&pit(), "5 -;5 jump;200 right");
    assert_eq!(timeline.marks().iter().map(|mark| mark.name).collect::<Vec<_>>(), ["jump", "died"]);
    timeline.seek(20);
    timeline.play(Default::default());
    assert_eq!((timeline.last_tick(), timeline.inputs().len(), timeline.marks().len()), (21, 21, 1));
}

#[test]
fn an_edit_in_the_past_replays_the_future() {
    let bridged = pit().fill(b'#', [10, 11, 9, 1]);
    let mut timeline = recorded(&bridged, "400 right");
    let won = end(&timeline);
    timeline.seek(30);
    edit(&mut timeline, &pit());
    assert_eq!((timeline.tick(), end(&timeline).outcome), (30, Some(Outcome::Died)));
    edit(&mut timeline, &bridged);
    assert_eq!((won.outcome.clone(), end(&timeline)), (Some(Outcome::Won), won));
}

#[test]
fn play_goes_on_in_the_edited_level_after_winding_back_past_the_edit() {
    let mut timeline = recorded(&pit(), "40 right");
    edit(&mut timeline, &pit().fill(b'#', [10, 11, 9, 1]));
    timeline.seek(5);
    for input in inputs("400 right") {
        timeline.play(input);
    }
    assert_eq!(timeline.state().outcome, Some(Outcome::Won));
}

#[test]
fn a_wall_dragged_across_the_player_leaves_no_trace() {
    let mut timeline = recorded(&LevelBuilder::flat(), "10 -");
    let before = timeline.state().clone();
    edit(&mut timeline, &LevelBuilder::flat().fill(b'#', [1, 9, 1, 2]).zone("wall", [2, 9, 1, 2], json!({})));
    assert!(timeline.level().terrain.is_free(timeline.state().player().unwrap().bounds(), &before.broken));
    edit(&mut timeline, &LevelBuilder::flat());
    assert_eq!(*timeline.state(), before);
}

#[test]
fn an_edit_changes_numbers_and_keeps_what_has_happened() {
    let level =
        LevelBuilder::field("adventure").put("gem", 3, 5, json!({})).put("chest", 5, 5, json!({ "items": "bow" }));
    let mut timeline = recorded(&level, "60 right");
    let edited = level.traits("player", json!({ "steer": { "speed": 200 } }));
    edit(&mut timeline, &edited.traits("chest", json!({ "block": { "one_way": true } })));
    timeline.play(inputs("1 up")[0]);
    let state = timeline.state();
    assert_eq!((state.player().unwrap().velocity.y, state.belongings.count("bow")), (-200.0, 1));
    assert_eq!((state.entity(FIRST), state.entity(FIRST + 1).unwrap().blocking), (None, Blocking::Top));
}

#[test]
fn jump_arcs_are_the_real_jumps_under_the_current_numbers() {
    let arcs = jump_arcs(&LevelBuilder::flat().level());
    assert_eq!(arcs.iter().map(|arc| arc.name).collect::<Vec<_>>(), ["standing", "walking", "running"]);
    assert!(arcs.is_sorted_by(|a, b| a.length() < b.length()));
    let played = LevelBuilder::flat().play("3 -;40 right+jump");
    assert!((arcs[0].height() - (176.0 - played.peak())).abs() < 1e-9);
    let springy = LevelBuilder::flat().traits("player", json!({ "jump": { "speed": 400 } }));
    assert!(jump_arcs(&springy.level())[0].height() > 2.0 * arcs[0].height());
    assert_eq!(jump_arcs(&LevelBuilder::field("tanks").level()), []);
}

#[test]
fn a_timeline_spans_maps_and_waits_for_each_to_be_supplied() {
    let directory = create_two_map_game();
    let load_stage = |name| Workspace::default().stage(&directory.path().join(name)).unwrap();
    let right = inputs("1 right")[0];
    let mut timeline = Timeline::new(load_stage("a.tmx"), Start::default());
    let mut hashes = vec![timeline.playthrough().compute_hash()];
    let mut play_until_stopped = |timeline: &mut Timeline| {
        while timeline.play(right) {
            hashes.push(timeline.playthrough().compute_hash());
        }
    };
    play_until_stopped(&mut timeline);
    let door_tick = timeline.tick();
    let path = timeline.playthrough().get_pending_transition().unwrap().path;
    timeline.supply_stage(&path, load_stage("deep/b.tmx"));
    play_until_stopped(&mut timeline);
    assert_eq!(timeline.state().outcome, Some(Outcome::Won));
    let visits: Vec<_> =
        timeline.iter_visits().map(|(visit, inputs)| (visit.entry_tick, inputs.len() as u32)).collect();
    assert_eq!(visits, [(0, door_tick), (door_tick, timeline.tick() - door_tick)]);
    assert!(timeline.is_on_current_map(door_tick + 1) && !timeline.is_on_current_map(door_tick));
    for tick in (0..hashes.len()).rev().chain(0..hashes.len()) {
        timeline.seek(tick as u32);
        assert_eq!(timeline.playthrough().compute_hash(), hashes[tick], "tick {tick}");
    }

    let mut replayed = Timeline::with_inputs(load_stage("a.tmx"), Start::default(), timeline.inputs().to_vec());
    assert!(!replayed.catch_up(u32::MAX));
    assert_eq!((replayed.last_tick(), replayed.find_missing_map()), (door_tick, Some(path.clone())));
    replayed.supply_stage(&path, load_stage("deep/b.tmx"));
    replayed.catch_up(u32::MAX);
    assert_eq!(end(&replayed), end(&timeline));

    // Deleting the key in the first map changes the outcome in the second.
    LevelBuilder::flat()
        .put("coin", 30, 2, json!({}))
        .put("door", 8, 10, json!({ "map": "deep/b.tmx" }))
        .save(directory.path(), "a.tmx");
    timeline.seek(1);
    timeline.change_stage(load_stage("a.tmx"));
    timeline.catch_up(u32::MAX);
    timeline.seek(u32::MAX);
    assert_eq!((timeline.map_path(), &timeline.state().outcome), (path.as_path(), &None));
}

#[test]
fn level_versions_are_capped_by_bytes_and_the_remaining_ticks_stay_exact() {
    let stages = [5, 6].map(|column| LevelBuilder::flat().put("walker", 30 + column, 10, json!({})).stage());
    let mut timeline = Timeline::new(stages[0].clone(), Start::default());
    timeline.max_edit_bytes = 1 << 20;
    let mut states = vec![timeline.state().clone()];
    for tick in 1..=300 {
        timeline.play(Default::default());
        if (50..250).contains(&tick) {
            let mut stage = stages[tick % 2].clone();
            stage.level = std::sync::Arc::new((*stage.level).clone());
            timeline.change_stage(stage);
        }
        assert!(timeline.count_edit_bytes() <= timeline.max_edit_bytes);
        states.push(timeline.state().clone());
    }
    let mut reached_ticks = Vec::new();
    while timeline.tick() > 0 {
        timeline.seek(timeline.tick() - 1);
        assert_eq!(*timeline.state(), states[timeline.tick() as usize]);
        reached_ticks.push(timeline.tick());
    }
    assert!([299, 245, 49].iter().all(|tick| reached_ticks.contains(tick)) && !reached_ticks.contains(&100));
    timeline.seek(100);
    assert!(timeline.tick() > 200 && *timeline.state() == states[timeline.tick() as usize]);

    // Playing on from before the evicted ticks records them again.
    timeline.seek(40);
    for input in inputs("100 -") {
        timeline.play(input);
    }
    timeline.seek(100);
    assert_eq!(timeline.tick(), 100);
}
