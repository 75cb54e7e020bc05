//! The body of the dialog that lists what an edit of many files will change.

use egui::{Align2, FontId, Label, Rect, RichText, ScrollArea, Sense, Ui, Vec2, vec2};

use crate::editor::dialogs::preview::{FilePreview, PreviewDialog, TileImage};
use crate::project::TilePixels;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ROW_HEIGHT, WARNING_COLOR, get_backdrop_color};
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph};
use crate::ui::widgets::map_tiles::{create_window_sink, fit_tile};
use crate::ui::widgets::text::replace_backticks;

const TILE_SIDE: f32 = 32.0;
/// The most pairs of tiles that are shown.
const MAX_TILE_PAIRS: usize = 10;
/// The share of the window's height that the list takes at most.
const LIST_HEIGHT_FRACTION: f32 = 0.42;

fn paint_tile(ui: &Ui, textures: &mut Textures, image: Option<&TileImage>, rect: Rect) {
    ui.painter().rect_filled(rect, 2, get_backdrop_color(ui));
    if let Some(TileImage { picture, area }) = image {
        let target = fit_tile(TilePixels { picture, area: *area }, rect);
        create_window_sink(ui, textures).picture(picture, *area, target.unit_transform());
    }
}

fn show_tile_pair(ui: &mut Ui, textures: &mut Textures, [old_image, new_image]: &[Option<TileImage>; 2]) {
    let (rect, _) = ui.allocate_exact_size(vec2(TILE_SIDE * 3.0, TILE_SIDE), Sense::hover());
    let old_rect = Rect::from_min_size(rect.min, Vec2::splat(TILE_SIDE));
    paint_tile(ui, textures, old_image.as_ref(), old_rect);
    paint_tile(ui, textures, new_image.as_ref(), old_rect.translate(vec2(TILE_SIDE * 1.6, 0.0)));
    let arrow_center = old_rect.right_center() + vec2(TILE_SIDE * 0.3, 0.0);
    let font = FontId::proportional(14.0);
    ui.painter().text(
        arrow_center,
        Align2::CENTER_CENTER,
        get_icon_glyph("arrow-right"),
        font,
        ui.visuals().text_color(),
    );
}

/// Shows the heading of `file`, or its line at `line_index`.
fn show_row(ui: &mut Ui, file: &mut FilePreview, line_index: Option<usize>, allows_exclusion: bool) {
    ui.set_min_height(ROW_HEIGHT);
    match line_index {
        Some(index) => {
            ui.add_space(20.0);
            ui.add_enabled(file.is_included, Label::new(replace_backticks(&file.lines[index])).truncate());
        }
        None if allows_exclusion => _ = ui.checkbox(&mut file.is_included, RichText::new(&file.name).strong()),
        None => _ = ui.add(Label::new(RichText::new(&file.name).strong()).truncate()),
    }
}

pub fn show_preview(ui: &mut Ui, dialog: &mut PreviewDialog, textures: &mut Textures) {
    ui.label(replace_backticks(&dialog.summary));
    let max_height = ui.ctx().content_rect().height() * LIST_HEIGHT_FRACTION;
    ScrollArea::vertical().id_salt("warnings").max_height(max_height / 3.0).show(ui, |ui| {
        for warning in &dialog.warnings {
            ui.colored_label(WARNING_COLOR, format_icon_label("triangle-alert", &replace_backticks(warning)));
        }
    });
    if !dialog.tile_changes.is_empty() {
        ui.horizontal_wrapped(|ui| {
            for pair in dialog.tile_changes.iter().take(MAX_TILE_PAIRS) {
                show_tile_pair(ui, textures, pair);
            }
        });
    }
    ui.separator();
    let row_count: usize = dialog.files.iter().map(|file| 1 + file.lines.len()).sum();
    let height = max_height.min(row_count as f32 * ROW_HEIGHT);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let scroll_area =
            ScrollArea::vertical().auto_shrink([false, true]).min_scrolled_height(height).max_height(height);
        scroll_area.show_rows(ui, ROW_HEIGHT, row_count, |ui, range| {
            let mut first_row = 0;
            for file in &mut dialog.files {
                let end_row = first_row + 1 + file.lines.len();
                for row in range.start.max(first_row)..range.end.min(end_row) {
                    ui.horizontal(|ui| show_row(ui, file, (row - first_row).checked_sub(1), dialog.allows_exclusion));
                }
                first_row = end_row;
            }
        });
    });
    ui.separator();
}
