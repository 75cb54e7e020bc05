//! Paints a [`Hud`], for the game window and for play mode.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};

use crate::player::{Counter, Hud};
use crate::ui::widgets::buttons::format_icon_label;

/// The HUD text that depends on the window.
#[derive(Default)]
pub struct HudCaptions {
    /// Shown in the top right corner, such as "Paused".
    pub mode: Option<String>,
    /// The keys that are listed below the ending.
    pub ending_hint: &'static str,
}

/// Paints `text` on a dark background, and returns the background's rectangle.
pub fn paint_plate(painter: &Painter, position: Pos2, anchor: Align2, text: &str, size: f32, color: Color32) -> Rect {
    let galley = painter.layout(text.into(), FontId::proportional(size), color, painter.clip_rect().width() * 0.8);
    let margin = vec2(size * 0.55, size * 0.25);
    let plate = anchor.anchor_size(position, galley.size() + 2.0 * margin);
    painter.rect_filled(plate, 5, Color32::from_black_alpha(185));
    painter.galley(plate.min + margin, galley, color);
    plate
}

fn get_icon_and_color(counter: &Counter) -> (&'static str, Color32) {
    match counter {
        Counter::Health(_) => ("heart", Color32::from_rgb(255, 140, 140)),
        Counter::Score(_) => ("star", Color32::from_rgb(255, 220, 110)),
        Counter::Item(..) => ("package", Color32::WHITE),
        Counter::Enemies(_) => ("crosshair", Color32::WHITE),
        Counter::Music(_) => ("music", Color32::WHITE),
    }
}

pub fn paint_game_hud(painter: &Painter, hud: &Hud, captions: &HudCaptions) {
    let screen = painter.clip_rect().shrink(10.0);
    let mut position = screen.left_top();
    for counter in &hud.counters {
        let (icon, color) = get_icon_and_color(counter);
        let label = format_icon_label(icon, &counter.to_string());
        position.x = paint_plate(painter, position, Align2::LEFT_TOP, &label, 15.0, color).right() + 6.0;
    }
    if let Some(mode) = &captions.mode {
        paint_plate(painter, screen.right_top(), Align2::RIGHT_TOP, mode, 14.0, Color32::WHITE);
    }
    if let Some(message) = &hud.message {
        paint_plate(painter, screen.center_bottom(), Align2::CENTER_BOTTOM, message, 17.0, Color32::WHITE);
    }
    if let Some(ending) = &hud.ending {
        let center = screen.center() - vec2(0.0, screen.height() / 5.0);
        let banner = paint_plate(painter, center, Align2::CENTER_CENTER, &ending.to_string(), 30.0, Color32::WHITE);
        let hint_position = banner.center_bottom() + vec2(0.0, 6.0);
        paint_plate(painter, hint_position, Align2::CENTER_TOP, captions.ending_hint, 14.0, Color32::WHITE);
    }
}
