//! The playtest list, below the results of the solver.

use egui::{Align, Layout, Ui};

use crate::editor::Editor;
use crate::ui::panels::playtest_list::show_playtest_list;
use crate::ui::panels::solver::show_solver_results;

/// Lays out `control` at the right end first, so that long contents cannot displace it.
pub fn show_row_with_trailing_control(ui: &mut Ui, control: impl FnOnce(&mut Ui), add_contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            control(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), add_contents);
        })
    });
}

pub fn show_playtests(ui: &mut Ui, editor: &mut Editor) {
    show_solver_results(ui, editor);
    show_playtest_list(ui, editor);
}
