//! Colours, spacing and fonts.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{Color32, Context, FontData, FontFamily, FontId, Margin, Stroke, TextStyle, Theme, Ui, vec2};

use crate::geometry::Color;

/// The colour of selections and highlights.
pub const ACCENT_COLOR: Color32 = Color32::from_rgb(77, 163, 255);
/// The fill of the default button of a dialog.
pub const PRIMARY_BUTTON_COLOR: Color32 = Color32::from_rgb(38, 112, 204);
/// The colour of success.
pub const SUCCESS_COLOR: Color32 = Color32::from_rgb(52, 168, 98);
/// The colour of errors.
pub const ERROR_COLOR: Color32 = Color32::from_rgb(235, 87, 87);
/// The colour of warnings.
pub const WARNING_COLOR: Color32 = Color32::from_rgb(204, 128, 12);
/// The height of a row in lists and forms.
pub const ROW_HEIGHT: f32 = 22.0;

const fn color_from_hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub fn to_color32(color: Color) -> Color32 {
    let [r, g, b, a] = color.premultiplied();
    Color32::from_rgba_premultiplied(r, g, b, a)
}

/// Returns the colour of the canvas outside the map.
pub fn get_canvas_color(ui: &Ui) -> Color32 {
    color_from_hex(if ui.visuals().dark_mode { 0x101217 } else { 0xd3d7de })
}

/// Returns the colour behind a map or image that has no background colour.
pub fn get_backdrop_color(ui: &Ui) -> Color32 {
    color_from_hex(if ui.visuals().dark_mode { 0x2b303b } else { 0x7d8594 })
}

/// Adds the icon font and the dark and light styles to `context`.
pub fn install(context: &Context) {
    let icons = InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
    let vertical_centering = egui::FontTweak { y_offset_factor: 0.09, ..Default::default() };
    context.add_font(FontInsert::new(
        "lucide",
        FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(vertical_centering),
        vec![icons],
    ));
    context.options_mut(|options| options.zoom_with_keyboard = false);
    let dark = [0x1a1d24, 0x20242d, 0x111318, 0x2c313c, 0x39404e, 0x2e3340, 0xc9cfda, 0xffffff, 0x24548c];
    let light = [0xebedf1, 0xebedf1, 0xffffff, 0xd9dde4, 0xc9cfd9, 0xcfd3db, 0x272c36, 0x000000, 0xb5d6ff];
    for (theme, colors) in [(Theme::Dark, dark), (Theme::Light, light)] {
        let [panel, window, field, button, hovered, separator, text, strong, selected] = colors.map(color_from_hex);
        context.style_mut_of(theme, |style| {
            let sizes = [
                (TextStyle::Body, 13.0),
                (TextStyle::Button, 13.0),
                (TextStyle::Small, 11.0),
                (TextStyle::Heading, 16.0),
            ];
            style.text_styles.extend(sizes.map(|(name, size)| (name, FontId::proportional(size))));
            style.spacing.item_spacing = vec2(6.0, 4.0);
            style.spacing.button_padding = vec2(7.0, 3.0);
            style.spacing.interact_size = vec2(36.0, ROW_HEIGHT);
            style.spacing.window_margin = Margin::same(12);
            style.spacing.combo_height = 420.0;
            style.spacing.tooltip_width = 340.0;
            style.interaction.selectable_labels = false;
            style.interaction.tooltip_delay = 0.3;
            style.spacing.scroll.bar_width = 6.0;
            let visuals = &mut style.visuals;
            visuals.panel_fill = panel;
            visuals.window_fill = window;
            visuals.extreme_bg_color = field;
            visuals.faint_bg_color = button.gamma_multiply(0.5);
            visuals.window_stroke = Stroke::new(1.0, hovered);
            visuals.window_corner_radius = 8.into();
            visuals.menu_corner_radius = 6.into();
            visuals.selection.bg_fill = selected;
            visuals.selection.stroke = Stroke::new(1.0, strong);
            visuals.hyperlink_color = ACCENT_COLOR;
            visuals.error_fg_color = ERROR_COLOR;
            visuals.warn_fg_color = WARNING_COLOR;
            visuals.window_highlight_topmost = false;
            // A blinking cursor would request repaints while the editor is idle.
            visuals.text_cursor.blink = false;
            let widgets = &mut visuals.widgets;
            let states = [
                (&mut widgets.noninteractive, panel, text),
                (&mut widgets.inactive, button, text),
                (&mut widgets.hovered, hovered, strong),
                (&mut widgets.active, hovered, strong),
                (&mut widgets.open, button, strong),
            ];
            for (state, fill, text_color) in states {
                state.bg_fill = fill;
                state.weak_bg_fill = fill;
                state.fg_stroke.color = text_color;
                state.bg_stroke = Stroke::NONE;
                state.corner_radius = 4.into();
                state.expansion = 0.0;
            }
            widgets.noninteractive.bg_stroke = Stroke::new(1.0, separator);
        });
    }
}
