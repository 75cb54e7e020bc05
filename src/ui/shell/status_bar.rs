//! The status bar: tool hint, task progress, pointer cell, zoom and result counts.

use std::time::Duration;

use egui::{Align, Button, Label, Layout, Order, Popup, ProgressBar, RichText, Ui};

use crate::editor::Editor;
use crate::editor::analysis::solver::get_search_timeout;
use crate::editor::commands::parallax::has_parallax;
use crate::editor::control::docking::{is_panel_visible, toggle_panel};
use crate::editor::panel_id::PanelId;
use crate::editor::view::analysis_results::AnalysisResults;
use crate::format_count;
use crate::playtest::Severity;
use crate::ui::panels::world::WORLD_HINT;
use crate::ui::shell::rule_status::show_hovered_rule;
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, ROW_HEIGHT, WARNING_COLOR};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::text::replace_backticks;

pub fn show_status_bar(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(tab) = editor.active_tab() {
                let AnalysisResults { problems, playtests, other_playtests, .. } = &tab.view.analysis;
                let playtests: Vec<_> = playtests.iter().chain(other_playtests).collect();
                let problem_color = problems
                    .first()
                    .map(|problem| if problem.severity == Severity::Error { ERROR_COLOR } else { WARNING_COLOR });
                let passed_count = playtests.iter().filter(|playtest| playtest.has_passed()).count();
                let counters = [
                    (
                        PanelId::Playtests,
                        "list-checks",
                        if passed_count < playtests.len() {
                            format!("{} failing", playtests.len() - passed_count)
                        } else {
                            format_count(passed_count, "playtest")
                        },
                        (passed_count < playtests.len()).then_some(ERROR_COLOR),
                    ),
                    (
                        PanelId::Problems,
                        if problems.is_empty() { "circle-check" } else { "triangle-alert" },
                        format_count(problems.len(), "problem"),
                        problem_color,
                    ),
                ];
                let cell = editor
                    .tools()
                    .pointer()
                    .map(|pointer| tab.get_cell_at(pointer.position))
                    .map(|cell| format!("{}, {}", cell.x, cell.y));
                let zoom = if editor.world().is_shown { editor.world().viewport.zoom } else { tab.view.viewport.zoom };
                let zoom = format!("{:.*}%", usize::from(zoom < 0.1), zoom * 100.0);
                for (panel_id, glyph, text, color) in counters {
                    let is_open = is_panel_visible(editor, panel_id);
                    let color = color.filter(|_| !is_open).unwrap_or(ui.visuals().text_color());
                    let button =
                        Button::selectable(is_open, RichText::new(format_icon_label(glyph, &text)).color(color));
                    if ui.add(button).accessible_name(format!("{panel_id:?} drawer")).clicked() {
                        toggle_panel(editor, panel_id);
                    }
                }
                ui.add_sized([46.0, ROW_HEIGHT], Label::new(RichText::new(zoom).weak()));
                ui.add_sized([64.0, ROW_HEIGHT], Label::new(RichText::new(cell.unwrap_or_default()).weak()));
            }
            show_hovered_rule(ui, editor);
            show_task_progress(ui, editor);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(get_status_text(ui, editor)).truncate())
            });
        })
    });
}

/// Shows the oldest labelled task once it has run for 0.2 s.
fn show_task_progress(ui: &mut Ui, editor: &mut Editor) {
    let Some((task, label)) = editor.tasks().running().iter().find_map(|task| Some((task, task.kind.get_label()?)))
    else {
        return;
    };
    ui.ctx().request_repaint_after(Duration::from_millis(250));

    let seconds = task.started_at.elapsed().as_secs_f32();
    if seconds < 0.2 {
        return;
    }
    let (fraction, text) = match (get_search_timeout(&task.kind), task.progress.get_fraction()) {
        (Some(timeout), _) => {
            (Some(seconds / timeout.as_secs_f32()), format!("{seconds:.0} s of at most {} s", timeout.as_secs()))
        }
        (None, Some(fraction)) => (Some(fraction), format!("{}%", (fraction * 100.0) as u32)),
        (None, None) => (None, format!("{seconds:.0} s")),
    };
    if !task.kind.writes_files() && show_icon_button(ui, "x", &format!("Cancel: {label}")).clicked() {
        let kind = task.kind.clone();
        editor.tasks_mut().cancel(&kind);
    }
    if let Some(fraction) = fraction {
        ui.add(ProgressBar::new(fraction).desired_width(90.0).desired_height(6.0).fill(ACCENT_COLOR));
    }
    ui.colored_label(ACCENT_COLOR, format_icon_label("loader", &format!("{label}… {text}")));
}

/// Returns the latest notification while a dialog or window may cover it, and otherwise the hint for the current input.
fn get_status_text(ui: &Ui, editor: &Editor) -> RichText {
    let has_window =
        ui.memory(|memory| memory.areas().visible_layer_ids().iter().any(|layer| layer.order == Order::Middle));
    if let Some(notification) = editor.notifications().as_slice().last().filter(|_| has_window) {
        let color = if notification.is_error { WARNING_COLOR } else { ACCENT_COLOR };
        return RichText::new(replace_backticks(&notification.text).replace('\n', " ")).color(color);
    }
    let hint = match (editor.tools().link_mode(), editor.play()) {
        _ if editor.active_tab().is_none() => String::new(),
        _ if editor.world().is_shown => WORLD_HINT.into(),
        (Some(link_mode), _) => link_mode.hint().into(),
        _ if crate::ui::panels::script_editor::has_script_focus(ui.ctx(), editor) => {
            "Keys go into the script. Saving applies it to the game.".into()
        }
        _ if ui.ctx().text_edit_focused() && Popup::is_any_open(ui.ctx()) => String::new(),
        _ if ui.ctx().text_edit_focused() => {
            "Keys go into the field. Enter keeps what was typed, and Esc takes it back.".into()
        }
        (_, Some(play)) if !play.is_paused => {
            format!(
                "{} · F6 pauses",
                editor.devices().controls.format_hints(play.timeline.level(), play.timeline.state())
            )
        }
        (_, None) if is_parallax_suspended(editor) => {
            "Zoom in to preview parallax: this view has too many tiles.".into()
        }
        _ => editor.tools().tool_type().hint.into(),
    };
    RichText::new(hint).weak()
}

fn is_parallax_suspended(editor: &Editor) -> bool {
    editor.settings().parallax
        && editor.active_tab().is_some_and(|tab| tab.view.parallax_eye.is_none() && has_parallax(tab.map()))
}
