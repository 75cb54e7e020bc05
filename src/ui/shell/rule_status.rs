//! The status bar's label for the rule that made the tile under the pointer.

use egui::{RichText, Ui};

use crate::editor::Editor;
use crate::editor::workflows::automapping::origin::{get_hovered_origin, opens_rule_with_alt};
use crate::ui::widgets::buttons::format_icon_label;

pub fn show_hovered_rule(ui: &mut Ui, editor: &mut Editor) {
    let Some(origin) = get_hovered_origin(editor) else { return };
    if editor.tools().link_mode().is_none() && opens_rule_with_alt(editor) {
        ui.label(RichText::new("Alt+click opens it").weak());
    }
    ui.label(format_icon_label("wand-sparkles", &origin.format_label()));
}
