//! The state of the running game: an entity's or a zone's values, its traits' state, and the game's variables.

use egui::Ui;

use crate::editor::Editor;
use crate::editor::debugger::{WatchTarget, WatchedValue, find_kind_name, go_to_last_change, list_values};
use crate::ui::panels::inspector::rules::show_kind_rules;
use crate::ui::panels::inspector::traits::{EditScope, show_kind_traits};
use crate::ui::widgets::buttons::show_square_button;
use crate::ui::widgets::rows::{
    reserve_icon_space, show_heading, show_labelled_row, show_read_only_value, show_section,
};

/// The number of rows above which a list is cut off.
const MAX_ROW_COUNT: usize = 200;

/// Returns the id, in the running game, of the first selected object.
pub(super) fn find_selected_id(editor: &Editor) -> Option<u32> {
    let object = editor.active_tab()?.selected_objects().next()?.object.clone();
    let ids = &editor.play()?.stage.objects;
    let find_by_key = || ids.iter().find(|(_, key)| **key == *object.key).map(|(id, _)| *id);
    (ids.get(&object.id) == Some(&*object.key)).then_some(object.id).or_else(find_by_key)
}

fn list_visible_values(editor: &Editor, target: WatchTarget) -> Vec<WatchedValue> {
    let Some(session) = editor.play() else { return Vec::new() };
    let mut values = list_values(&session.timeline, target);
    values.retain(|value| session.is_paused || !value.is_detail);
    values
}

/// During play, shows the variables that are not 0, and while paused also the score and the items.
pub(super) fn show_game_values(ui: &mut Ui, editor: &mut Editor) {
    let values = list_visible_values(editor, WatchTarget::Game);
    if !values.is_empty() {
        show_heading(ui, "Variables", |_| {});
        ui.push_id("variables", |ui| show_values(ui, editor, WatchTarget::Game, &values));
        ui.separator();
    }
}

fn show_values(ui: &mut Ui, editor: &mut Editor, target: WatchTarget, values: &[WatchedValue]) {
    let is_paused = editor.play().is_some_and(|session| session.is_paused);
    ui.spacing_mut().item_spacing.y = 0.0;
    for WatchedValue { label, text, .. } in values.iter().take(MAX_ROW_COUNT) {
        let is_clicked = show_labelled_row(ui, label, label, |ui| {
            reserve_icon_space(ui, usize::from(is_paused), |ui| show_read_only_value(ui, text));
            let name = format!("Go to Last Change of {label}");
            is_paused
                && show_square_button(ui, "history", &name, false, crate::ui::theme::ROW_HEIGHT)
                    .on_hover_text("Go to Last Change")
                    .clicked()
        });
        if is_clicked {
            go_to_last_change(editor, target, label.clone());
        }
    }
}

/// During play, shows the inspected or selected entity or zone, and otherwise the one that failed or the player.
pub(super) fn show_live_state(ui: &mut Ui, editor: &mut Editor) {
    let Some(session) = editor.play() else { return };
    let timeline = &session.timeline;
    let state = timeline.state();
    let has_selection = editor.active_tab().is_some_and(|tab| !tab.view.selection.objects.is_empty());
    let chosen_id = session.inspected_entity.or_else(|| find_selected_id(editor));
    let default_id = || (!has_selection).then(|| state.error.as_ref().map_or(state.player_id, |error| error.entity));
    let Some(id) = chosen_id.or_else(default_id) else { return };
    let Some(kind) = find_kind_name(timeline, id) else { return };
    let target = if id == state.player_id { WatchTarget::Player } else { WatchTarget::Object(id) };
    show_heading(ui, &format!("{kind} at tick {}", timeline.tick()), |_| {});
    let values = list_visible_values(editor, target);
    ui.push_id("live values", |ui| show_values(ui, editor, target, &values));
    // The object inspector shows the rules of the selected object.
    if find_selected_id(editor) != Some(id) {
        ui.push_id("live rules", |ui| show_kind_rules(ui, editor, &kind, Some(id)));
    }
    if !has_selection {
        show_section(ui, &format!("Traits of every {kind}"), |_| {});
        show_kind_traits(ui, editor, &kind, EditScope::Kind);
    }
    ui.separator();
}
