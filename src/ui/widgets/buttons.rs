//! Icons and buttons.

use egui::{Align2, Button, Color32, FontId, Response, RichText, Sense, Ui, Vec2, WidgetInfo, vec2};

use crate::ui::theme::ROW_HEIGHT;

/// Returns the glyph of the Lucide icon `name`, or an empty string for an unknown name.
pub fn get_icon_glyph(name: &str) -> String {
    lucide_icons::Icon::try_from(name).map(|icon| icon.unicode().to_string()).unwrap_or_default()
}

/// Prefixes `label` with the icon `name`.
pub fn format_icon_label(name: &str, label: &str) -> String {
    if name.is_empty() { label.into() } else { format!("{}  {label}", get_icon_glyph(name)) }
}

pub fn show_square_button(ui: &mut Ui, glyph: &str, label: &str, selected: bool, side_length: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(side_length), Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(egui::Role::Button, ui.is_enabled(), selected, label));
    let visuals = ui.style().interact_selectable(&response, selected);
    if selected || response.hovered() {
        ui.painter().rect_filled(rect, 4, visuals.weak_bg_fill);
    }
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        get_icon_glyph(glyph),
        FontId::proportional(side_length * 0.62),
        visuals.text_color(),
    );
    response
}

/// Shows an icon button of row height, with `label` as its tooltip and accessible name.
pub fn show_icon_button(ui: &mut Ui, glyph: &str, label: &str) -> Response {
    show_square_button(ui, glyph, label, false, ROW_HEIGHT).on_hover_text(label)
}

pub fn show_primary_button(ui: &mut Ui, label: &str, fill: Color32) -> Response {
    ui.add(Button::new(RichText::new(label).color(Color32::WHITE)).fill(fill).min_size(vec2(72.0, 24.0)))
}
