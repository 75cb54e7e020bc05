//! Headings, form rows and list rows.

use egui::{Align, Button, Color32, Id, Label, Layout, Response, RichText, Ui, Vec2, vec2};

use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::buttons::get_icon_glyph;
use crate::ui::widgets::text::replace_backticks;

/// The width of a row's label as a fraction of the row.
const LABEL_WIDTH_FRACTION: f32 = 0.42;

/// Shows a heading with controls at its right end.
pub fn show_heading(ui: &mut Ui, text: &str, add_controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            add_controls(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(text).strong()).truncate())
            });
        });
    });
}

/// Shows a separator and a heading.
pub fn show_section(ui: &mut Ui, text: &str, add_controls: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    ui.separator();
    show_heading(ui, text, add_controls);
}

/// Shows `label`, with `help` as its tooltip, and gives the remaining width to `add_contents`.
pub fn show_labelled_row<R>(ui: &mut Ui, label: &str, help: &str, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let width = (ui.available_width() * LABEL_WIDTH_FRACTION).min(130.0);
    let row = |ui: &mut Ui| {
        let name = ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(vec2(width, ROW_HEIGHT));
            ui.add(Label::new(RichText::new(label).color(ui.visuals().text_color().gamma_multiply(0.8))).truncate())
        });
        if !help.is_empty() {
            name.inner.on_hover_text(help);
        }
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.name_inputs(label, add_contents)
    };
    ui.push_id(label, |ui| ui.horizontal_top(row).inner).inner
}

/// Gives `add_contents` the row's width minus that of `icon_count` trailing icon buttons.
pub fn reserve_icon_space<R>(ui: &mut Ui, icon_count: usize, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(
        (ui.available_width() - icon_count as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.x)).max(20.0),
        ROW_HEIGHT,
    );
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Min), |ui| {
        ui.set_min_width(size.x);
        add_contents(ui)
    })
    .inner
}

/// Shows `text` as the value of a row.
pub fn show_read_only_value(ui: &mut Ui, text: impl Into<RichText>) {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(text.into()).truncate())
    });
}

/// Shows a selectable row of the full available width.
pub fn show_list_row(ui: &mut Ui, selected: bool, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(
        Button::selectable(selected, (text.into(), egui::Atom::grow()))
            .truncate()
            .min_size(vec2(ui.available_width(), ROW_HEIGHT)),
    )
}

/// Shows a list row with space for an image before `text`. Returns the response and the image rectangle.
pub fn show_image_row(ui: &mut Ui, selected: bool, text: &str) -> (Response, egui::Rect) {
    let image_space = egui::Atom::custom(egui::IdSalt::new("picture"), Vec2::splat(16.0));
    let button = Button::selectable(selected, (image_space, text, egui::Atom::grow())).truncate();
    let response = ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT))).accessible_name(text);
    let image_rect = egui::Rect::from_center_size(response.rect.left_center() + vec2(14.0, 0.0), Vec2::splat(18.0));
    (response, image_rect)
}

/// Shows a switch between two edit scopes, each `(label, help)`. Returns whether `narrow` is selected.
pub fn show_scope_switch(ui: &mut Ui, wide: (&str, &str), narrow: (&str, &str)) -> bool {
    let id = Id::unique(narrow.0);
    let mut is_narrow = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    ui.columns_const(|[left, right]| {
        is_narrow &= !show_list_row(left, !is_narrow, wide.0).on_hover_text(wide.1).clicked();
        is_narrow |= show_list_row(right, is_narrow, narrow.0).on_hover_text(narrow.1).clicked();
    });
    ui.data_mut(|data| data.insert_temp(id, is_narrow));
    is_narrow
}

/// Shows a coloured icon, an optional button and `text`. Returns whether the button was clicked.
pub fn show_result_row(ui: &mut Ui, glyph: &str, color: Color32, text: &str, button_label: Option<&str>) -> bool {
    let add_contents = |ui: &mut Ui| {
        ui.colored_label(color, get_icon_glyph(glyph));
        let clicked = button_label.is_some_and(|label| ui.button(label).clicked());
        ui.add(Label::new(replace_backticks(text)).wrap());
        clicked
    };
    ui.horizontal(add_contents).inner
}
