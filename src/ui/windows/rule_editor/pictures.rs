//! Pictures of conditions, patterns and outputs.

use egui::{Align2, Color32, FontId, Rect, Stroke, StrokeKind, Ui};

use crate::auto_layer::{Condition, Output, PatternRule};
use crate::geometry::{IRect, IVec2};
use crate::ui::theme::{ERROR_COLOR, get_backdrop_color};
use crate::ui::widgets::buttons::get_icon_glyph;
use crate::ui::widgets::map_tiles::{TilePainter, fit_cells};

/// The colour of a condition on any tile.
const ANY_TILE_COLOR: Color32 = Color32::from_rgb(222, 226, 234);
/// The smallest cell, in points, that has room for a symbol.
const MIN_SYMBOL_SIZE: f32 = 16.0;

/// Returns the cells within `radius` of a rule's centre.
pub fn get_square(radius: i32) -> IRect {
    IRect::new(IVec2::ZERO, IVec2::ONE).grown(radius)
}

pub fn paint_icon(ui: &Ui, name: &str, rect: Rect, color: Color32) {
    let font = FontId::proportional((rect.height() * 0.6).clamp(9.0, 16.0));
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, get_icon_glyph(name), font, color);
}

/// Dims `rect` and crosses it out.
pub fn paint_negation(ui: &Ui, rect: Rect) {
    ui.painter().rect_filled(rect, 0, ui.visuals().extreme_bg_color.gamma_multiply(0.7));
    let cross = rect.shrink(rect.width() * 0.22);
    let stroke = Stroke::new((rect.width() / 12.0).clamp(1.0, 2.5), ERROR_COLOR);
    ui.painter().line_segment([cross.left_top(), cross.right_bottom()], stroke);
    ui.painter().line_segment([cross.right_top(), cross.left_bottom()], stroke);
}

/// Paints the tiles of `condition` side by side.
pub fn paint_condition(ui: &mut Ui, painter: &mut TilePainter, condition: &Condition, rect: Rect) {
    if condition.tiles.is_empty() {
        ui.painter().rect_filled(rect, 0, ANY_TILE_COLOR);
        if rect.width() >= MIN_SYMBOL_SIZE && !condition.is_negated {
            paint_icon(ui, "asterisk", rect, Color32::DARK_GRAY);
        }
    }
    let clip_rect = ui.clip_rect();
    let strip_width = rect.width() / condition.tiles.len().max(1) as f32;
    for (index, gid) in condition.tiles.iter().enumerate() {
        if index > 0 {
            ui.set_clip_rect(clip_rect.intersect(rect.with_min_x(rect.left() + strip_width * index as f32)));
        }
        painter.paint_tile(ui, *gid, rect);
    }
    ui.set_clip_rect(clip_rect);
    if condition.is_negated {
        paint_negation(ui, rect);
    }
}

/// Paints the cells of the pattern of `rule` that are within `radius` of its centre.
pub fn paint_pattern(ui: &mut Ui, painter: &mut TilePainter, rule: &PatternRule, radius: i32, rect: Rect) {
    let get_cell_rect = fit_cells(rect, get_square(radius));
    let cell_size = get_cell_rect(IVec2::ZERO).width();
    let gap = if cell_size >= MIN_SYMBOL_SIZE {
        1.0
    } else if cell_size >= 6.0 {
        0.5
    } else {
        0.0
    };
    for cell in get_square(radius).cells() {
        let cell_rect = get_cell_rect(cell).shrink(gap);
        ui.painter().rect_filled(cell_rect, 0, ui.visuals().extreme_bg_color);
        if let Some(condition) = rule.pattern.get(&cell) {
            paint_condition(ui, painter, condition, cell_rect);
        }
    }
    if cell_size >= MIN_SYMBOL_SIZE {
        let stroke = Stroke::new(1.5, ui.visuals().strong_text_color());
        ui.painter().rect_stroke(get_cell_rect(IVec2::ZERO), 2, stroke, StrokeKind::Inside);
    }
}

/// Paints the tiles of `output`. If they are not just the centre cell, that is outlined.
pub fn paint_output(ui: &Ui, painter: &mut TilePainter, output: &Output, rect: Rect) {
    ui.painter().rect_filled(rect, 2, get_backdrop_color(ui));
    let cells = output.get_bounds().union(get_square(0));
    let get_cell_rect = fit_cells(rect, cells);
    for (offset, gid) in &output.tiles {
        if gid.is_empty() {
            paint_icon(ui, "eraser", get_cell_rect(*offset), ui.visuals().text_color());
        }
        painter.paint_tile(ui, *gid, get_cell_rect(*offset));
    }
    if cells.area() > 1 {
        ui.painter().rect_stroke(get_cell_rect(IVec2::ZERO), 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Inside);
    }
}
