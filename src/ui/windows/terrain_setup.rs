//! The window that turns a block of a tileset into an auto-layer.

use std::sync::Arc;

use egui::{
    Align2, CentralPanel, Color32, Context, FontId, Frame, Margin, Panel, Rect, Response, ScrollArea, Sense, Stroke,
    StrokeKind, Ui, WidgetInfo, vec2,
};

use crate::Keyword;
use crate::auto_layer::CellBehavior;
use crate::auto_layer::terrain::{TerrainLayout, find_layouts, get_quarter_area};
use crate::editor::Editor;
use crate::editor::commands::auto_layers::get_chosen_cell_type;
use crate::editor::panels::WindowKind;
use crate::editor::workflows::auto_layers::terrain_setup::{ask_terrain_image, is_terrain_source, set_up_terrain};
use crate::geometry;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::project::TilesetArt;
use crate::ui::panels::palette::tiles::show_tileset_picker;
use crate::ui::render::surface::to_dvec2;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT, get_backdrop_color};
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::fields::edit_keyword;
use crate::ui::widgets::map_tiles::{create_window_sink, fit_cells};
use crate::ui::widgets::rows::show_labelled_row;
use crate::ui::widgets::tile_sheet::TileSheet;
use crate::ui::windows::show_floating_window;

/// The cells that each preview paints. They have outer and inner corners, a hole, strips and a single cell.
const PREVIEW_CELLS: [&str; 7] = [
    "             ",
    " ####   #  # ",
    " ###### #    ",
    " ## ######## ",
    " ######   ## ",
    "  ###   #### ",
    "             ",
];
const PREVIEW_HEIGHT: f32 = 140.0;
const HELP: &str = "Drag a box over the tiles of one terrain:\n\n\
    • 3×3, with or without inner corners\n• 16 tiles by edges or corners\n• 47-tile blob\n• RPG Maker A2 (2×3)";

/// The state of the set-up window.
#[derive(Default)]
pub struct TerrainSetup {
    /// The sheet that `block` and `layouts` refer to, or `None` while the window is closed.
    art: Option<Arc<TilesetArt>>,
    block: IRect,
    layouts: Vec<TerrainLayout>,
    behavior: CellBehavior,
}

fn paint_preview(ui: &Ui, textures: &mut Textures, art: &TilesetArt, layout: &TerrainLayout, rect: Rect) {
    let cells = IRect::new(IVec2::ZERO, ivec2(PREVIEW_CELLS[0].len() as i32, PREVIEW_CELLS.len() as i32));
    let is_filled =
        |cell: IVec2| cells.contains(cell) && PREVIEW_CELLS[cell.y as usize].as_bytes()[cell.x as usize] == b'#';
    let get_cell_rect = fit_cells(rect, cells);
    let mut sink = create_window_sink(ui, textures);
    for cell in cells.cells() {
        let Some(quarters) = layout.get_quarters(|offset| is_filled(cell + offset)) else { continue };
        let cell_rect = get_cell_rect(cell);
        let origin = cell_rect.min - cell_rect.size() * if layout.is_dual_grid() { 0.5 } else { 0.0 };
        for (quarter_index, id) in quarters.into_iter().enumerate() {
            let Some(pixels) = art.pixels(id) else { continue };
            let quarter = get_quarter_area(pixels.area.size(), quarter_index);
            let scale = to_dvec2(cell_rect.size()) / pixels.area.size().as_dvec2();
            let target: geometry::Rect = quarter.as_rect().scaled(scale).translated(to_dvec2(origin.to_vec2()));
            sink.picture(pixels.picture, quarter.translated(pixels.area.min), target.unit_transform());
        }
    }
}

fn show_layout_card(ui: &mut Ui, textures: &mut Textures, art: &TilesetArt, layout: &TerrainLayout) -> Response {
    let label = layout.family.word();
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), PREVIEW_HEIGHT + ROW_HEIGHT), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, label));
    if ui.is_rect_visible(rect) {
        let visuals = ui.style().interact(&response);
        let stroke = if response.hovered() { Stroke::new(2.0, ACCENT_COLOR) } else { Stroke::NONE };
        ui.painter().rect(rect, 5, visuals.weak_bg_fill, stroke, StrokeKind::Inside);
        let label_position = rect.left_top() + vec2(8.0, ROW_HEIGHT / 2.0 + 1.0);
        ui.painter().text(label_position, Align2::LEFT_CENTER, label, FontId::proportional(13.0), visuals.text_color());
        let preview_rect = rect.shrink(4.0).with_min_y(rect.top() + ROW_HEIGHT);
        ui.painter().rect_filled(preview_rect, 3, get_backdrop_color(ui));
        paint_preview(ui, textures, art, layout, preview_rect);
    }
    response
}

impl TerrainSetup {
    pub fn show(&mut self, context: &Context, editor: &mut Editor, textures: &mut Textures) {
        if !editor.panels().is_open(WindowKind::TerrainSetup) {
            self.art = None;
        }
        let kind = WindowKind::TerrainSetup;
        show_floating_window(context, editor, kind, "Auto-Layer from Tileset", vec2(780.0, 520.0), |ui, editor| {
            self.show_contents(ui, editor, textures)
        });
    }

    fn show_contents(&mut self, ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
        let Some(mut tab) = editor.active_tab_mut() else { return };
        let map_id = tab.view.id();
        let header = ui.horizontal(|ui| {
            ui.allocate_ui(vec2(180.0, ROW_HEIGHT), |ui| show_tileset_picker(ui, &mut tab));
            ui.button(format_icon_label("image-plus", "Other Image…")).clicked()
        });
        ui.separator();
        let slot = tab.as_ref().palette_tileset().filter(|slot| is_terrain_source(slot)).cloned();
        let art = slot.as_ref().map(|slot| tab.as_ref().assets().art(&slot.tileset));
        if self.art.is_none() {
            self.behavior = get_chosen_cell_type(tab.as_ref()).map(|(_, chosen)| chosen.behavior).unwrap_or_default();
        }
        if header.inner {
            ask_terrain_image(editor, map_id);
        }
        let Some((slot, art)) = slot.zip(art) else {
            ui.weak("Choose a tileset that is cut from one image.");
            return;
        };
        let get_sheet_id = |art: &TilesetArt| art.sheet.as_ref().map(|sheet| (sheet.id, art.layout));
        if self.art.replace(art.clone()).is_none_or(|previous| get_sheet_id(&previous) != get_sheet_id(&art)) {
            self.block = IRect::default();
            self.layouts.clear();
        }

        let frame = Frame::new().inner_margin(Margin { left: 10, ..Margin::ZERO });
        Panel::right("layouts").frame(frame).resizable(false).exact_size(280.0).show(ui, |ui| {
            if let Some(layout) = self.show_layouts(ui, textures, &art) {
                set_up_terrain(editor, layout, self.behavior);
            }
        });
        CentralPanel::no_frame().show(ui, |ui| {
            TileSheet::show(ui, textures, &slot.tileset, art.clone(), 16.0, |ui, sheet| {
                if let Some(block) = sheet.get_dragged_block(ui).filter(|block| *block != self.block) {
                    self.block = block;
                    self.layouts = find_layouts(&art, block);
                }
                if !self.block.is_empty() {
                    let fill = Color32::from_white_alpha(24);
                    let stroke = Stroke::new(2.0, ACCENT_COLOR);
                    ui.painter().rect(sheet.get_block_rect(self.block), 0, fill, stroke, StrokeKind::Inside);
                }
            });
        });
    }

    /// Shows the previews, and returns the clicked layout.
    fn show_layouts(&mut self, ui: &mut Ui, textures: &mut Textures, art: &TilesetArt) -> Option<TerrainLayout> {
        let help = "What the game makes of the painted cells.";
        let behavior = show_labelled_row(ui, "In the game", help, |ui| edit_keyword(ui, self.behavior));
        self.behavior = behavior.unwrap_or(self.behavior);
        ui.add_space(4.0);
        let IVec2 { x: column_count, y: row_count } = self.block.size();
        if self.layouts.is_empty() {
            if !self.block.is_empty() {
                ui.label(format!("No layout fits these {column_count}×{row_count} tiles."));
            }
            ui.weak(HELP);
            return None;
        }
        ui.weak("Click the preview that looks right.");
        let mut clicked_layout = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for layout in &self.layouts {
                if show_layout_card(ui, textures, art, layout).clicked() {
                    clicked_layout = Some(layout.clone());
                }
            }
        });
        clicked_layout
    }
}
