//! The list of testers' runs, beside the time that they spent on each map and in each room.

use std::path::Path;

use egui::{Button, Label, RichText, ScrollArea, Ui};

use crate::editor::Editor;
use crate::editor::view::tester_runs::{RunEntry, RunReport};
use crate::editor::workflows::tester_runs::{
    keep_tester_run, remove_tester_run, toggle_run_selection, watch_tester_run,
};
use crate::editor::workflows::world::navigation::go_to_map;
use crate::engine::TICK_RATE;
use crate::format_count;
use crate::playtest::tester_runs::{MapStatistics, RoomTime, RunEnding};
use crate::project::{Error, files};
use crate::ui::panels::playtests::show_row_with_trailing_control;
use crate::ui::theme::{ERROR_COLOR, SUCCESS_COLOR, WARNING_COLOR};
use crate::ui::widgets::buttons::{get_icon_glyph, show_icon_button};

const ROW_HEIGHT: f32 = 24.0;

/// Formats `tick_count` as seconds, or as minutes and seconds.
pub fn format_duration(tick_count: u64) -> String {
    let seconds = (tick_count as f64 / f64::from(TICK_RATE)).round() as u64;
    if seconds < 60 { format!("{seconds} s") } else { format!("{}:{:02}", seconds / 60, seconds % 60) }
}

fn describe_run(RunEntry { run, .. }: &RunEntry) -> String {
    let (last_tick, _) = run.get_end();
    let map = files::stem(run.route.get_map(last_tick));
    let ending = match run.ending {
        RunEnding::Won => "won".into(),
        RunEnding::Lost => format!("lost in {map}"),
        RunEnding::GaveUp => format!("gave up in {map}"),
    };
    let deaths = format_count(run.deaths.len(), "death");
    format!("{}: {ending} after {}, {deaths}", files::stem(&run.path), format_duration(last_tick.into()))
}

fn describe_changes(RunEntry { run, changed_maps }: &RunEntry) -> String {
    let names: Vec<_> = changed_maps.iter().map(|path| files::name(path)).collect();
    let subject = if names.is_empty() { "the game's rules".into() } else { names.join(", ") };
    let consequence = if run.has_diverged { "Its trail is the recorded one, but a replay goes elsewhere." } else { "" };
    format!("It was played on an older version of {subject}. {consequence}")
}

fn show_run_row(ui: &mut Ui, editor: &mut Editor, entry: &RunEntry) {
    let run = &entry.run;
    let name = files::name(&run.path);
    let is_selected = editor.tester_runs().selected_path.as_ref() == Some(&run.path);
    let mut is_clicked = false;
    let show_commands = |ui: &mut Ui| {
        if show_icon_button(ui, "x", &format!("Hide {name}")).clicked() {
            remove_tester_run(editor, &run.path);
        }
        if show_icon_button(ui, "bookmark-plus", &format!("Keep {name} as a playtest")).clicked() {
            keep_tester_run(editor, run);
        }
        if show_icon_button(ui, "play", &format!("Watch and scrub {name}")).clicked() {
            watch_tester_run(editor, run);
        }
        if entry.is_outdated() {
            ui.colored_label(WARNING_COLOR, "older version").on_hover_text(describe_changes(entry));
        }
    };
    show_row_with_trailing_control(ui, show_commands, |ui| {
        match run.ending {
            RunEnding::Won => ui.colored_label(SUCCESS_COLOR, get_icon_glyph("trophy")),
            RunEnding::Lost => ui.colored_label(ERROR_COLOR, get_icon_glyph("skull")),
            RunEnding::GaveUp => ui.label(get_icon_glyph("flag")),
        };
        is_clicked = ui.add(Button::selectable(is_selected, describe_run(entry)).truncate()).clicked();
    });
    if is_clicked {
        toggle_run_selection(editor, &run.path);
    }
}

fn show_error_row(ui: &mut Ui, editor: &mut Editor, path: &Path, error: &Error) {
    let show_command = |ui: &mut Ui| {
        if show_icon_button(ui, "x", &format!("Hide {}", files::name(path))).clicked() {
            remove_tester_run(editor, path);
        }
    };
    show_row_with_trailing_control(ui, show_command, |ui| {
        ui.colored_label(ERROR_COLOR, get_icon_glyph("circle-x"));
        ui.add(Label::new(error.to_string()).truncate());
    });
}

fn show_run_list(ui: &mut Ui, editor: &mut Editor, RunReport { entries, errors, .. }: &RunReport) {
    let won_count = entries.iter().filter(|entry| entry.run.ending == RunEnding::Won).count();
    ui.weak(format!("{won_count} of {} won", format_count(entries.len(), "run")));
    let scroll_area = ScrollArea::vertical().id_salt("runs").auto_shrink(false);
    scroll_area.show_rows(ui, ROW_HEIGHT, errors.len() + entries.len(), |ui, indices| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        for index in indices {
            match errors.get(index) {
                Some((path, error)) => show_error_row(ui, editor, path, error),
                None => show_run_row(ui, editor, &entries[index - errors.len()]),
            }
        }
    });
}

/// Shows the row of a whole map, or of `room` on it.
fn show_time_row(ui: &mut Ui, editor: &mut Editor, (path, map): (&Path, &MapStatistics), room: Option<&RoomTime>) {
    let (tick_count, run_count) =
        room.map_or((map.count_ticks(), map.run_count), |room| (room.tick_count, room.run_count));
    let mut figures = format!(
        "{} in {}",
        format_duration(tick_count / u64::from(run_count.max(1))),
        format_count(run_count as usize, "run")
    );
    if room.is_none() {
        figures += &format!(", {}", format_count(map.count_deaths() as usize, "death"));
    }
    let name = match room {
        Some(room) => RichText::new(format!("    {}", room.name.as_deref().unwrap_or("outside rooms"))).weak(),
        None => RichText::new(files::stem(path)),
    };
    show_row_with_trailing_control(
        ui,
        |ui| _ = ui.weak(figures),
        |ui| {
            if ui.add(Button::selectable(false, name).truncate()).clicked() {
                go_to_map(editor, path, room.map(|room| room.area.center()));
            }
        },
    );
}

fn show_time_list(ui: &mut Ui, editor: &mut Editor, report: &RunReport) {
    let mut rows = Vec::new();
    for (path, map) in &report.statistics {
        rows.push(((path.as_path(), map), None));
        rows.extend(map.rooms.values().filter(|_| map.rooms.len() > 1).map(|room| ((path.as_path(), map), Some(room))));
    }
    ui.weak("Mean time on each map and in each room");
    ScrollArea::vertical().id_salt("times").auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, indices| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        for &(map, room) in &rows[indices] {
            show_time_row(ui, editor, map, room);
        }
    });
}

pub fn show_tester_runs(ui: &mut Ui, editor: &mut Editor) {
    let report = editor.tester_runs().report.clone();
    if report.entries.is_empty() && report.errors.is_empty() {
        ui.weak("Drop the files that testers saved with “Save my run” on the window, to see their trails and deaths.");
        return;
    }
    let size = ui.available_size();
    let is_wide = size.x > size.y;
    let list_size = if is_wide { size * egui::vec2(0.6, 1.0) } else { size * egui::vec2(1.0, 0.6) };
    let column_layout = egui::Layout::top_down(egui::Align::Min);
    let layout = if is_wide { egui::Layout::left_to_right(egui::Align::Min) } else { column_layout };
    ui.with_layout(layout, |ui| {
        ui.allocate_ui_with_layout(list_size, column_layout, |ui| show_run_list(ui, editor, &report));
        ui.separator();
        ui.vertical(|ui| show_time_list(ui, editor, &report));
    });
}
