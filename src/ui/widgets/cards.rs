//! Image cards and kind previews.

use egui::{Align, Align2, FontId, Layout, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo};

use crate::project::{Kind, Project};
use crate::ui::render::meshes::paint_sprite;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, to_color32};
use crate::ui::widgets::buttons::get_icon_glyph;

const CARD_SIZE: f32 = 44.0;

/// Shows a square button whose image is drawn by `paint`.
pub fn show_image_card(ui: &mut Ui, label: &str, selected: bool, paint: impl FnOnce(&Ui, Rect)) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(CARD_SIZE), Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(egui::Role::Button, true, selected, label));
    if ui.is_rect_visible(rect) {
        let stroke = if selected { Stroke::new(2.0, ACCENT_COLOR) } else { Stroke::NONE };
        ui.painter().rect(
            rect,
            5,
            ui.style().interact_selectable(&response, selected).weak_bg_fill,
            stroke,
            StrokeKind::Inside,
        );
        paint(ui, rect.shrink(4.0));
    }
    response.on_hover_text(label)
}

/// Shows an image card above up to two lines of `caption`, in a cell of `size`.
pub fn show_captioned_card(
    ui: &mut Ui,
    size: Vec2,
    [label, caption]: [&str; 2],
    selected: bool,
    paint: impl FnOnce(&Ui, Rect),
) -> Response {
    let show_contents = |ui: &mut Ui| {
        ui.set_min_size(size);
        let card = show_image_card(ui, label, selected, paint);
        let color = ui.visuals().text_color();
        let mut job = egui::text::LayoutJob::simple(caption.into(), FontId::proportional(10.0), color, size.x);
        job.wrap.max_rows = 2;
        job.halign = Align::Center;
        ui.painter().galley(card.rect.center_bottom(), ui.painter().layout_job(job), color);
        card
    };
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Center), show_contents).inner
}

/// Paints the icon `glyph` in the bottom right corner of `image_rect`.
pub fn paint_corner_badge(ui: &Ui, image_rect: Rect, glyph: &str) {
    let center = image_rect.right_bottom() - Vec2::splat(3.0);
    ui.painter().rect_filled(Rect::from_center_size(center, Vec2::splat(14.0)), 3, ui.visuals().panel_fill);
    ui.painter().text(center, Align2::CENTER_CENTER, get_icon_glyph(glyph), FontId::proportional(11.0), ACCENT_COLOR);
}

/// Paints the idle sprite of `kind`, or a box in its colour if it has none.
pub fn paint_kind(ui: &Ui, textures: &mut Textures, project: &Project, kind: &Kind, rect: Rect) {
    match project.sprites.look(&kind.sprite, "idle", kind.sprite.faces) {
        Some(animation) => paint_sprite(ui, textures, animation.sprite(0.0, 0.0), rect),
        None => {
            ui.painter().rect(
                rect.shrink(rect.width() * 0.15),
                3,
                to_color32(kind.color.faded(0.35)),
                Stroke::new(1.5, to_color32(kind.color)),
                StrokeKind::Inside,
            );
        }
    }
}
