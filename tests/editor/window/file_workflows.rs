//! Save As, New Map, repeated exports, and the status bar's notifications and progress.

use std::sync::mpsc::channel;
use std::time::Duration;

use egui::{Key, Order};
use egui_kittest::kittest::Queryable;
use playtile::editor::dialogs::form::FieldId;
use playtile::editor::ids::ActionId;
use playtile::editor::tasks::TaskKind;
use playtile::geometry::ivec2;
use playtile::progress::run_stage;

use super::WindowFixture;
use crate::fixture::{EditorFixture, HOLLOW};

fn open_starter() -> WindowFixture {
    WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0])
}

#[test]
fn typing_in_save_as_replaces_the_file_name_unless_it_is_an_absolute_path() {
    let mut window = open_starter();
    let directory = window.directory.path().join("game");
    let absolute_path = directory.join("art/third.tmx");
    for (text, expected_path) in
        [("second", directory.join("second")), (absolute_path.to_str().unwrap(), absolute_path.clone())]
    {
        window.run_action(ActionId::SaveAs);
        let (first_character, remainder) = text.split_at(1);
        window.type_text(first_character);
        window.type_text(remainder);
        assert_eq!(window.harness.get_by_label("Path").value().as_deref(), expected_path.to_str());
        window.press_key(Key::Enter);
        assert!(expected_path.with_extension("tmx").is_file());
    }
}

#[test]
fn new_map_has_the_last_size_after_a_restart() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::NewMap);
    fixture.submit_form(&[(FieldId::Width, "33"), (FieldId::Height, "44")]);
    fixture.crash_and_restart();
    fixture.run_action(ActionId::NewMap);
    fixture.submit_form(&[]);
    assert_eq!(fixture.map().size, ivec2(33, 44));
}

#[test]
fn export_is_repeated_from_another_tab_with_or_without_a_project_file() {
    for (has_project_file, scope, output) in [
        (true, "this map", "game/export/meadow.json"),
        (false, "this map", "game/export/meadow.json"),
        (false, "the whole project", "game/export/hollow.json"),
    ] {
        let mut fixture = EditorFixture::with_starter();
        if !has_project_file {
            std::fs::remove_file(fixture.get_path("game/playtile.json")).unwrap();
            fixture.refresh();
        }
        fixture.run_action(ActionId::Export);
        fixture.submit_form(&[(FieldId::Format, "json"), (FieldId::Maps, scope)]);
        std::fs::remove_file(fixture.get_path(output)).unwrap();
        fixture.open(HOLLOW);
        fixture.run_action(ActionId::Export);
        assert!(fixture.dialogs().is_empty() && fixture.get_path(output).is_file(), "{has_project_file}, {scope}");
    }
}

#[test]
fn notification_lies_below_a_dialog_and_is_repeated_in_the_status_bar() {
    let mut window = open_starter();
    window.editor_mut().notifications_mut().show_error("The disk is full.");
    window.run_action(ActionId::Open);
    let rects = Vec::from_iter(window.harness.get_all_by_label("The disk is full.").map(|node| node.rect()));
    assert!(rects.len() == 2 && rects.iter().any(|rect| rect.top() > 690.0), "{rects:?}");
    let layers = window.harness.ctx.memory(|memory| memory.areas().visible_layer_ids());
    assert!(layers.iter().all(|layer| layer.order <= Order::Middle));
}

#[test]
fn status_bar_shows_the_completed_share_of_a_task() {
    let mut window = open_starter();
    let (sender, receiver) = channel::<()>();
    let work = move |_: &_| run_stage(0.25..1.0, || _ = receiver.recv());
    window.editor_mut().tasks_mut().spawn(TaskKind::PrepareExport, work, |_, ()| {});
    let is_shown = (0..200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        window.harness.step();
        window.has_label("Preparing the export… 25%")
    });
    drop(sender);
    assert!(is_shown);
}
