//! The Play menu.

use playtile::editor::dialogs::form::FieldId;
use playtile::editor::ids::ActionId;
use playtile::engine::{Button, Outcome, Start};
use playtile::geometry::ivec2;
use playtile::playtest::{Playtest, replay};
use playtile::project::files;

use super::case::{ActionCase, DocumentEffect};
use crate::fixture::wait_until;

/// The length of the run of [`play_short_run`].
const RUN_TICKS: u32 = 20;

fn play_short_run(case: &mut ActionCase) {
    case.run_action(ActionId::Play);
    case.hold_buttons(&[Button::Right], RUN_TICKS);
}

/// `expected_x` is the centre of the player when the game starts with the pointer in column 7.
pub fn check_start(case: &mut ActionCase, expected_x: f64) -> DocumentEffect {
    case.hover_cell((7, 9));
    case.run_tested_action();
    assert_eq!(case.get_game_state().player().unwrap().center().x, expected_x);
    case.hold_buttons(&[], 3);
    assert_eq!(case.get_game_state().tick, 3);
    DocumentEffect::Unchanged
}

pub fn check_mute(case: &mut ActionCase) -> DocumentEffect {
    for is_expected_silent in [true, false] {
        case.run_tested_action();
        assert_eq!(case.devices().settings.get_sound_gain() == 0.0, is_expected_silent);
    }
    DocumentEffect::Unchanged
}

pub fn check_stop(case: &mut ActionCase) -> DocumentEffect {
    play_short_run(case);
    case.run_tested_action();
    assert!(case.play().is_none());
    assert_eq!(case.tab().view.analysis.last_run.as_ref().unwrap().value.last_tick(), RUN_TICKS);
    DocumentEffect::Unchanged
}

pub fn check_restart(case: &mut ActionCase) -> DocumentEffect {
    play_short_run(case);
    case.run_tested_action();
    assert_eq!(case.get_session().timeline.last_tick(), 0);
    assert_eq!(case.get_game_state().player().unwrap().center().x, 24.0);
    DocumentEffect::Unchanged
}

pub fn check_pause(case: &mut ActionCase) -> DocumentEffect {
    play_short_run(case);
    for expected_tick in [RUN_TICKS, RUN_TICKS + 5] {
        case.run_tested_action();
        case.hold_buttons(&[], 5);
        assert_eq!(case.get_game_state().tick, expected_tick);
    }
    DocumentEffect::Unchanged
}

pub fn check_step(case: &mut ActionCase, tick_offset: i32) -> DocumentEffect {
    play_short_run(case);
    case.run_tested_action();
    assert_eq!(case.get_game_state().tick, RUN_TICKS.strict_add_signed(tick_offset));
    assert!(case.get_session().is_paused);
    DocumentEffect::Unchanged
}

pub fn check_watch_recording(case: &mut ActionCase) -> DocumentEffect {
    play_short_run(case);
    let expected_state = case.get_game_state().clone();
    case.play_mut().unwrap().seek(0);
    case.run_tested_action();
    case.hold_buttons(&[], RUN_TICKS);
    assert_eq!(*case.get_game_state(), expected_state);
    DocumentEffect::Unchanged
}

pub fn check_slow_motion(case: &mut ActionCase) -> DocumentEffect {
    case.run_action(ActionId::Play);
    for expected_tick in [2, 2 + 9] {
        case.run_tested_action();
        case.hold_buttons(&[], 9);
        assert_eq!(case.get_game_state().tick, expected_tick);
    }
    DocumentEffect::Unchanged
}

pub fn check_keep_run(case: &mut ActionCase) -> DocumentEffect {
    play_short_run(case);
    case.run_tested_action();
    let playtest = files::parse(&case.get_path("game/actions.run.inputs"), Playtest::read).unwrap();
    assert_eq!(playtest.inputs().count(), RUN_TICKS as usize);
    assert_eq!(case.list_playtest_results(), [true]);
    DocumentEffect::Unchanged
}

fn write_tester_run(case: &ActionCase) -> std::path::PathBuf {
    let path = case.get_path("friend.inputs");
    std::fs::write(&path, "map actions.tmx\n20 right\n").unwrap();
    path
}

pub fn check_add_tester_runs(case: &mut ActionCase) -> DocumentEffect {
    let path = write_tester_run(case);
    case.run_tested_action();
    case.submit_path(path);
    assert_eq!(case.editor.tester_runs().report.entries[0].run.get_end().0, 20);
    DocumentEffect::Unchanged
}

pub fn check_clear_tester_runs(case: &mut ActionCase) -> DocumentEffect {
    let path = write_tester_run(case);
    case.open(path);
    assert_eq!(case.editor.tester_runs().report.entries.len(), 1);
    case.run_tested_action();
    assert!(case.editor.tester_runs().report.entries.is_empty());
    DocumentEffect::Unchanged
}

pub fn check_choose_perspective(case: &mut ActionCase) -> DocumentEffect {
    let path = case.get_path("plain.tmx");
    std::fs::write(&path, r#"<map width="4" height="4" tilewidth="16" tileheight="16" orientation="orthogonal"/>"#)
        .unwrap();
    case.open(path);
    case.run_tested_action();
    case.answer(playtile::editor::dialogs::question::AnswerId::TopDown);
    assert_eq!(case.tab().project().preset, "top-down");
    DocumentEffect::Unchanged
}

pub fn check_clear_trail(case: &mut ActionCase) -> DocumentEffect {
    // There is no floor below row 10, so the player falls out of the map.
    case.hover_cell((7, 13));
    case.run_action(ActionId::PlayFromPointer);
    case.hold_buttons(&[], 45);
    case.run_action(ActionId::Stop);
    assert!(!case.tab().view.analysis.deaths.is_empty());
    case.run_tested_action();
    assert!(case.tab().view.analysis.deaths.is_empty());
    assert!(case.tab().view.analysis.last_run.is_none());
    DocumentEffect::Unchanged
}

pub fn check_solve(case: &mut ActionCase) -> DocumentEffect {
    let level = case.tab_mut().compile_stage().unwrap().level;
    case.run_tested_action();
    let goal = case.tab().view.analysis.solve_result.as_ref().unwrap().value.goal.as_ref().unwrap();
    let inputs = &goal.get_first_run().expect("the solver wins the corridor").replay.inputs;
    assert_eq!(replay(&level, &Start::default(), inputs.iter().copied()).end.outcome, Some(Outcome::Won));
    DocumentEffect::Unchanged
}

pub fn check_find_softlocks(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    let report = case.editor.game_analysis().problems.as_ref().unwrap();
    assert!(report.is_complete && report.problems.is_empty());
    DocumentEffect::Unchanged
}

pub fn check_reach(case: &mut ActionCase) -> DocumentEffect {
    // A wall keeps the search small.
    case.drag((4, 0), (4, 9));
    case.run_tested_action();
    let reach = &case.tab().view.analysis.reach.as_ref().unwrap().value;
    assert!(reach.cells.contains(&ivec2(3, 9)));
    assert!(!reach.cells.contains(&ivec2(5, 9)));
    DocumentEffect::Unchanged
}

/// The command stands in for a game, and creates a marker file.
pub fn check_run_in_external_game(case: &mut ActionCase) -> DocumentEffect {
    let marker_path = case.get_path("started");
    let command = if cfg!(windows) { "cmd /c 'echo>{}'" } else { "sh -c 'test -f \"$1\" && touch \"$0\"' '{}'" };
    case.settings_mut().game_command = command.replace("{}", marker_path.to_str().unwrap());
    case.run_tested_action();
    assert_eq!(case.list_errors(), [""; 0]);
    assert!(case.dialogs().is_empty());
    wait_until(|| marker_path.exists());
    DocumentEffect::Other
}

pub fn check_set_game_command(case: &mut ActionCase) -> DocumentEffect {
    case.run_tested_action();
    case.submit_form(&[(FieldId::Command, "my-game --windowed")]);
    assert_eq!(case.settings().game_command, "my-game --windowed");
    assert!(case.read_file("config/settings.json").contains("my-game --windowed"));
    DocumentEffect::Unchanged
}
