//! Scripts as documents, scripts in a running game, and Go to Last Change.

use playtile::editor::debugger::{WatchTarget, go_to_last_change, list_values};
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::document::DocumentId;
use playtile::editor::ids::ActionId;
use playtile::editor::play::{advance_game, start_game};
use playtile::editor::workflows::problems::find_conflict;
use playtile::editor::workflows::scripts::{open_script, set_script_text};
use playtile::engine::{DT, Input};
use playtile::playtest::Timeline;

use crate::fixture::EditorFixture;

const SCRIPT_PATH: &str = "game/scripts/probe.rhai";

/// Opens the starter with the script `probe` on the player.
fn create_fixture(source: &str) -> (EditorFixture, DocumentId) {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::NewScript);
    fixture.submit_form(&[(FieldId::Name, "probe"), (FieldId::AddTo, "player")]);
    std::fs::write(fixture.get_path(SCRIPT_PATH), source).unwrap();
    fixture.refresh();
    fixture.run_action(ActionId::Save);
    let id = fixture.panels().open_script.unwrap().document_id;
    (fixture, id)
}

fn get_text(fixture: &EditorFixture, id: DocumentId) -> String {
    fixture.store().get_document(id).unwrap().current().content.as_script().unwrap().text.clone()
}

fn get_timeline(fixture: &EditorFixture) -> &Timeline {
    &fixture.play().unwrap().timeline
}

fn play_frames(fixture: &mut EditorFixture, frame_count: u32) {
    for _ in 0..frame_count {
        advance_game(fixture, DT, Input::default());
        fixture.wait_until_idle();
    }
}

#[test]
fn saving_keeps_the_byte_order_mark_and_line_endings() {
    let (mut fixture, id) = create_fixture("\u{feff}// é\r\nlet a = 1;\r\n");
    assert_eq!(get_text(&fixture, id), "// é\nlet a = 1;\n");
    set_script_text(&mut fixture, id, "// é\nlet a = 2;\n".into());
    assert!(fixture.tab().is_modified());
    fixture.run_action(ActionId::Undo);
    assert!(!fixture.tab().is_modified());
    fixture.run_actions(&[ActionId::Redo, ActionId::Save]);
    assert_eq!(fixture.read_file(SCRIPT_PATH), "\u{feff}// é\r\nlet a = 2;\r\n");
}

#[test]
fn unsaved_text_survives_an_external_change_and_a_crash() {
    let (mut fixture, id) = create_fixture("let a = 1;");
    set_script_text(&mut fixture, id, "let a = 2;".into());
    fixture.change_externally(SCRIPT_PATH, "1", "333");
    assert_eq!(find_conflict(fixture.tab()).map(|document| document.id()), Some(id));
    fixture.crash_and_restart();
    let path = fixture.get_path(SCRIPT_PATH);
    open_script(&mut fixture, path, None);
    fixture.wait_until_idle();
    let id = fixture.panels().open_script.unwrap().document_id;
    assert_eq!(get_text(&fixture, id), "let a = 2;");
    assert!(find_conflict(fixture.tab()).is_some());
    assert_eq!(fixture.read_file(SCRIPT_PATH), "let a = 333;");
}

#[test]
fn an_error_pauses_and_saving_a_correction_continues() {
    let source = "fn update(me) {\n    if get_tick() == 5 { oops(); }\n}";
    let (mut fixture, id) = create_fixture(source);
    start_game(&mut fixture, false);
    play_frames(&mut fixture, 12);
    let state = get_timeline(&fixture).state();
    let error = state.error.clone().unwrap();
    assert_eq!((state.tick, error.line, error.entity), (5, Some(2), state.player_id));
    assert!(fixture.play().unwrap().is_paused);
    set_script_text(&mut fixture, id, source.replace("oops()", "add_score(7)"));
    play_frames(&mut fixture, 1);
    assert!(get_timeline(&fixture).state().error.is_some(), "unsaved text must not apply");
    fixture.run_action(ActionId::Save);
    play_frames(&mut fixture, 2);
    assert_eq!((get_timeline(&fixture).tick(), &get_timeline(&fixture).state().error), (4, &None));
    fixture.play_mut().unwrap().step_forward();
    assert_eq!(get_timeline(&fixture).state().belongings.score, 7);
}

#[test]
fn an_external_save_redraws_the_future() {
    let (mut fixture, _) = create_fixture("fn update(me) { me.vx = 0; }");
    start_game(&mut fixture, false);
    play_frames(&mut fixture, 20);
    let get_last_x = |fixture: &EditorFixture| get_timeline(fixture).trail().last().unwrap().unwrap().position.x;
    let old_x = get_last_x(&fixture);
    fixture.play_mut().unwrap().seek(5);
    fixture.change_externally(SCRIPT_PATH, "= 0", "= 60");
    play_frames(&mut fixture, 20);
    assert_eq!(get_timeline(&fixture).tick(), 5);
    assert!(get_last_x(&fixture) > old_x + 5.0);
}

#[test]
fn go_to_last_change_visits_each_change_in_turn() {
    let source = "let count = 0; fn update(me) { if get_tick() in [3, 44, 45, 290] { count += 1; } }";
    let (mut fixture, _) = create_fixture(source);
    start_game(&mut fixture, false);
    play_frames(&mut fixture, 2);
    let timeline = &mut fixture.play_mut().unwrap().timeline;
    while timeline.tick() < 302 {
        assert!(timeline.play(Input::default()));
    }
    for (expected_tick, expected_text) in [(290, "4"), (45, "3"), (44, "2"), (3, "1"), (3, "1")] {
        go_to_last_change(&mut fixture, WatchTarget::Player, "count (probe)".into());
        fixture.wait_until_idle();
        let values = list_values(get_timeline(&fixture), WatchTarget::Player);
        let value = values.iter().find(|value| value.label == "count (probe)").unwrap();
        assert_eq!((get_timeline(&fixture).tick(), value.text.as_str()), (expected_tick, expected_text));
    }
    assert!(fixture.has_notification("no earlier change"));
}
