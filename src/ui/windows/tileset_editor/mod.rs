//! The tileset editor: tile classes, properties, collision shapes, animations and terrains.

mod collision;
mod forms;
mod terrain;

use std::sync::Arc;
use std::time::Duration;

use egui::{CentralPanel, Context, Frame, Margin, Panel, ScrollArea, Stroke, StrokeKind, Ui, vec2};

use crate::editor::Editor;
use crate::editor::commands::tilesets::edit_tileset;
use crate::editor::document::DocumentId;
use crate::editor::edit::animations::{AnimationEdit, edit_animation};
use crate::editor::panels::{PaletteTab, WindowKind};
use crate::editor::tab::TabMut;
use crate::editor::workflows::tilesets::ask_tile_image;
use crate::geometry::IRect;
use crate::map::{Tile, Tileset, TilesetSlot};
use crate::project::TilesetArt;
use crate::ui::panels::palette::tiles::show_tileset_picker;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::cards::paint_corner_badge;
use crate::ui::widgets::fields::edit_integer;
use crate::ui::widgets::rows::reserve_icon_space;
use crate::ui::widgets::tile_sheet::TileSheet;
use crate::ui::windows::show_floating_window;
use crate::ui::windows::tileset_editor::collision::CollisionEditor;
use crate::ui::windows::tileset_editor::forms::{show_tile_page, show_tile_preview, show_tileset_page};
use crate::ui::windows::tileset_editor::terrain::TerrainEditor;

/// A page of the tileset editor.
#[derive(Clone, Copy, Default, PartialEq)]
enum TilesetPage {
    #[default]
    Tile,
    Collision,
    Animation,
    Terrain,
    Tileset,
}

/// The state of the tileset editor window.
#[derive(Default)]
pub struct TilesetEditor {
    page: TilesetPage,
    /// The selected tile ids. The first is shown, and class and property edits apply to all.
    selected_ids: Vec<u32>,
    /// The map id and tileset index to which `selected_ids` refer.
    selection_owner: Option<(DocumentId, usize)>,
    /// Whether a click on a tile adds it to the animation.
    is_adding_frames: bool,
    collision: CollisionEditor,
    terrain: TerrainEditor,
}

/// The edited tileset, with its images and the tab that records its edits.
pub struct TilesetEditContext<'a> {
    pub tab: TabMut<'a>,
    pub tileset: Arc<Tileset>,
    pub art: Arc<TilesetArt>,
}

impl TilesetEditContext<'_> {
    pub fn edit_tileset(&mut self, edit: impl FnOnce(&mut Tileset)) {
        let slot_index = self.tab.view.tool_options.tileset_index;
        edit_tileset(&mut self.tab, slot_index, edit);
    }

    fn edit_tiles(&mut self, ids: &[u32], edit: impl Fn(&mut Tile)) {
        self.edit_tileset(|tileset| {
            for &id in ids {
                tileset.tiles.edit(id, &edit);
            }
        });
    }
}

impl TilesetEditor {
    pub fn show(&mut self, context: &Context, editor: &mut Editor, textures: &mut Textures) {
        if !editor.panels().is_open(WindowKind::TilesetEditor) {
            self.selection_owner = None;
        }
        show_floating_window(
            context,
            editor,
            WindowKind::TilesetEditor,
            "Tileset",
            vec2(800.0, 500.0),
            |ui, editor| {
                let palette_tab = editor.panels().palette_tab;
                let Some(mut tab) = editor.active_tab_mut() else { return };
                let page_labels = [
                    (TilesetPage::Tile, "Tile"),
                    (TilesetPage::Collision, "Collision"),
                    (TilesetPage::Animation, "Animation"),
                    (TilesetPage::Terrain, "Terrain"),
                    (TilesetPage::Tileset, "Whole Tileset"),
                ];
                ui.horizontal(|ui| {
                    ui.allocate_ui(vec2(180.0, ROW_HEIGHT), |ui| show_tileset_picker(ui, &mut tab));
                    for (page, label) in page_labels {
                        ui.selectable_value(&mut self.page, page, label);
                    }
                });
                ui.separator();
                let Some(TilesetSlot { first_gid, tileset, .. }) = tab.as_ref().palette_tileset().cloned() else {
                    return;
                };
                let art = tab.as_ref().assets().art(&tileset);
                let owner = (tab.view.id(), tab.view.tool_options.tileset_index);
                let has_new_owner = self.selection_owner.replace(owner) != Some(owner);
                if has_new_owner && palette_tab == PaletteTab::Terrains {
                    self.page = TilesetPage::Terrain;
                }
                // `art.ids` is empty until the image has been loaded.
                if has_new_owner || self.selected_ids.is_empty() {
                    let stamp_tile = tab
                        .view
                        .tool_options
                        .stamp
                        .get_first_gid()
                        .and_then(|gid| gid.number().checked_sub(first_gid))
                        .filter(|id| art.ids.contains(id));
                    self.selected_ids = Vec::from_iter(stamp_tile.or(art.ids.first().copied()));
                }
                let mut target = TilesetEditContext { tab, tileset, art };
                let mut is_add_tile_clicked = false;
                let frame = Frame::new().inner_margin(Margin { left: 10, ..Margin::ZERO });
                Panel::right("page").frame(frame).resizable(false).exact_size(290.0).show(ui, |ui| {
                    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                        is_add_tile_clicked = target.tileset.image.is_none()
                            && !target.tileset.missing
                            && ui.button(format_icon_label("plus", "Add a Tile from an Image…")).clicked();
                        match (self.page, self.selected_ids.first().copied()) {
                            (TilesetPage::Tileset, _) => show_tileset_page(ui, &mut target),
                            (TilesetPage::Terrain, _) => self.terrain.show_sets(ui, &mut target),
                            (_, None) => {}
                            (TilesetPage::Tile, Some(_)) => {
                                show_tile_page(ui, &mut target, textures, &self.selected_ids)
                            }
                            (TilesetPage::Collision, Some(id)) => self.collision.show(ui, &mut target, textures, id),
                            (TilesetPage::Animation, Some(id)) => {
                                self.show_animation_page(ui, &mut target, textures, id)
                            }
                        }
                    })
                });
                CentralPanel::no_frame().show(ui, |ui| {
                    TileSheet::show(ui, textures, &target.tileset.clone(), target.art.clone(), 32.0, |ui, sheet| {
                        match self.page {
                            TilesetPage::Terrain => self.terrain.handle_marking(ui, sheet, &mut target),
                            _ => self.handle_tile_selection(ui, sheet, &mut target),
                        }
                    });
                });
                if is_add_tile_clicked {
                    ask_tile_image(editor);
                }
            },
        );
    }

    fn handle_tile_selection(&mut self, ui: &Ui, sheet: &TileSheet, target: &mut TilesetEditContext) {
        for (id, rect) in sheet.iter_visible_tiles(ui) {
            let glyph = target.tileset.tiles.get(id).and_then(|tile| match self.page {
                TilesetPage::Collision => tile.collision.is_some().then_some("pentagon"),
                TilesetPage::Animation => (!tile.animation.is_empty()).then_some("film"),
                _ => (!tile.class.is_empty() || !tile.properties.is_empty()).then_some("tag"),
            });
            if let Some(glyph) = glyph {
                paint_corner_badge(ui, rect.shrink(4.0), glyph);
            }
            if self.selected_ids.contains(&id) {
                ui.painter().rect_stroke(rect, 0, Stroke::new(2.0, ACCENT_COLOR), StrokeKind::Inside);
            }
        }
        let Some(end_position) = sheet.response.interact_pointer_pos() else { return };
        if self.page == TilesetPage::Animation && self.is_adding_frames {
            if sheet.response.clicked()
                && let Some(tile_id) = sheet.get_tile_id(sheet.get_cell_at(end_position))
                && let Some(&animated_id) = self.selected_ids.first()
            {
                target.edit_tiles(&[animated_id], |tile| edit_animation(tile, AnimationEdit::AppendFrame { tile_id }));
            }
            return;
        }
        let Some(start_position) =
            ui.input(|input| input.pointer.press_origin()).or(sheet.response.clicked().then_some(end_position))
        else {
            return;
        };
        if !ui.input(|input| input.modifiers.any()) {
            self.selected_ids.clear();
        }
        let new_ids: Vec<_> = IRect::spanning(sheet.get_cell_at(start_position), sheet.get_cell_at(end_position))
            .cells()
            .filter_map(|cell| sheet.get_tile_id(cell))
            .filter(|id| !self.selected_ids.contains(id))
            .collect();
        self.selected_ids.extend(new_ids);
    }

    fn show_animation_page(&mut self, ui: &mut Ui, target: &mut TilesetEditContext, textures: &mut Textures, id: u32) {
        let frames = target.tileset.tiles.get(id).map_or(&[][..], |tile| &tile.animation);
        let current_frame = target.art.frame_at(id, (ui.input(|input| input.time) * 1e3) as u64);
        if let Some((_, remaining_milliseconds)) = current_frame {
            ui.ctx().request_repaint_after(Duration::from_millis(remaining_milliseconds.min(10_000)));
        }
        show_tile_preview(ui, textures, &target.art, current_frame.map_or(id, |(frame, _)| frame), 64.0);
        ui.toggle_value(&mut self.is_adding_frames, format_icon_label("plus", "Add Frames by Clicking Tiles"))
            .accessible_name("Add frames");
        let mut edit = None;
        for (index, frame) in frames.iter().enumerate() {
            ui.horizontal(|ui| {
                show_tile_preview(ui, textures, &target.art, frame.tile, ROW_HEIGHT);
                let edited = reserve_icon_space(ui, 2, |ui| {
                    ui.name_inputs("Milliseconds", |ui| edit_integer(ui, frame.milliseconds.into(), Some([1.0, 1e6])))
                });
                if let Some(milliseconds) = edited {
                    edit = Some(AnimationEdit::SetDuration { index, milliseconds: milliseconds as u32 });
                }
                ui.weak("ms");
                if show_icon_button(ui, "x", &format!("Remove frame {}", index + 1)).clicked() {
                    edit = Some(AnimationEdit::RemoveFrame { index });
                }
            });
        }
        if let Some(edit) = edit {
            target.edit_tiles(&[id], |tile| edit_animation(tile, edit));
        }
    }
}
