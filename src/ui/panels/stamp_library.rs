//! The library: the stamps, prefabs and templates of the project as cards, and the details of one stamp.

use std::path::Path;

use egui::{
    Align2, FontId, Id, Rect, Response, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};

use crate::editor::Editor;
use crate::editor::document::DocumentKind;
use crate::editor::edit::region::brush::BrushSource;
use crate::editor::ids::{ActionId, ToolId};
use crate::editor::io::library::{EntryKind, LibraryEntry};
use crate::editor::tools::Scope;
use crate::editor::view::tool_options::PlacementItem;
use crate::editor::workflows::library::{choose_entry, request_library};
use crate::editor::workflows::prefab_update::update_instances;
use crate::editor::workflows::prefabs::open_prefab;
use crate::editor::workflows::stamps::{StampEdit, add_variation, ask_delete_stamp, edit_stamp};
use crate::editor::workflows::template_editing::open_template_editor;
use crate::format::STAMP_KEY_COUNT;
use crate::project::files;
use crate::ui::render::region_thumbnails::paint_region_thumbnail;
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT, WARNING_COLOR};
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::{edit_option, edit_text_until_submitted};
use crate::ui::widgets::rows::{reserve_icon_space, show_heading, show_labelled_row, show_section};

/// Cards share the panel's width, and are at least this wide.
const MIN_CARD_WIDTH: f32 = 62.0;
const CARD_GAP: f32 = 4.0;
const CAPTION_HEIGHT: f32 = 15.0;
const VARIATION_HEIGHT: f32 = 36.0;
const ADD_VARIATION_LABEL: &str = "Add the selection, or else the current stamp, as a variation";

/// Returns whether the active tool places the file at `path`.
fn is_chosen(editor: &Editor, path: &Path) -> bool {
    let Some(options) = editor.active_tab().map(|tab| &tab.view.tool_options) else { return false };
    if editor.tools().tool_type().id == ToolId::Place {
        return matches!(&options.placement_item, PlacementItem::Template(chosen_path) if chosen_path == path);
    }
    let source = options.stamp.brush.as_ref().map(|brush| &brush.source);
    let source = source.filter(|_| editor.tools().tool_type().scope == Scope::Tiles);
    matches!(source, Some(BrushSource::Stamp(chosen_path) | BrushSource::Prefab(chosen_path, _)) if chosen_path == path)
}

fn paint_badge(ui: &Ui, card_rect: Rect, corner: Align2, text: String) {
    let galley = ui.painter().layout_no_wrap(text, FontId::proportional(10.0), ui.visuals().strong_text_color());
    let rect = corner.align_size_within_rect(galley.size() + vec2(7.0, 2.0), card_rect.shrink(3.0));
    ui.painter().rect_filled(rect, 3, ui.visuals().panel_fill);
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, ACCENT_COLOR);
}

fn show_card(ui: &mut Ui, editor: &mut Editor, entry: &LibraryEntry, width: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, width + CAPTION_HEIGHT), Sense::CLICK);
    let is_selected = is_chosen(editor, &entry.path);
    response.widget_info(|| WidgetInfo::selected(egui::Role::Button, true, is_selected, &entry.name));
    if !ui.is_rect_visible(rect) {
        return response;
    }
    let card_rect = Rect::from_min_size(rect.min, Vec2::splat(width));
    let stroke = if is_selected { Stroke::new(2.0, ACCENT_COLOR) } else { Stroke::NONE };
    let fill = ui.style().interact_selectable(&response, is_selected).weak_bg_fill;
    ui.painter().rect(card_rect, 5, fill, stroke, StrokeKind::Inside);
    // An open prefab is shown with its unsaved edits.
    let document = editor.store().find_document(DocumentKind::Map, &entry.path);
    let map =
        document.and_then(|document| document.current().content.as_map()).unwrap_or(&entry.variations[0].map).clone();
    paint_region_thumbnail(ui, editor, Id::unique((&entry.path, 0_usize)), &map, card_rect.shrink(4.0));
    if let Some(key) = entry.key {
        paint_badge(ui, card_rect, Align2::LEFT_TOP, key.to_string());
    }
    if entry.variations.len() > 1 {
        paint_badge(ui, card_rect, Align2::RIGHT_BOTTOM, format!("×{}", entry.variations.len()));
    }
    let color = ui.visuals().text_color();
    let mut job = egui::text::LayoutJob::simple(entry.name.clone(), FontId::proportional(11.0), color, width);
    job.wrap = egui::text::TextWrapping::truncate_at_width(width);
    let galley = ui.painter().layout_job(job);
    ui.painter().galley(card_rect.center_bottom() + vec2(-galley.size().x / 2.0, 1.0), galley, color);
    response.on_hover_text(format!("{}\n{}", entry.name, files::display_path(&entry.path)))
}

fn open_entry(editor: &mut Editor, entry: &LibraryEntry) {
    match entry.kind {
        EntryKind::Stamp => editor.library_mut().inspected_path = Some(entry.path.clone()),
        EntryKind::Prefab => open_prefab(editor, &entry.path),
        EntryKind::Template => open_template_editor(editor, entry.path.clone()),
    }
}

fn show_entry_menu(ui: &mut Ui, editor: &mut Editor, entry: &LibraryEntry) {
    let mut is_clicked = |icon: &str, label: &str| ui.button(format_icon_label(icon, label)).clicked();
    if is_clicked("pencil", "Edit") {
        open_entry(editor, entry);
    }
    if entry.kind == EntryKind::Prefab && is_clicked("refresh-cw", "Update All Instances") {
        update_instances(editor, entry.path.clone());
    }
    if entry.kind == EntryKind::Stamp && is_clicked("plus", "Add Variation") {
        add_variation(editor, entry.path.clone());
    }
    if entry.kind == EntryKind::Stamp && is_clicked("trash-2", "Delete…") {
        ask_delete_stamp(editor, entry.path.clone());
    }
}

/// Shows `entries` in a grid, or `hint` if there are none.
fn show_cards(ui: &mut Ui, editor: &mut Editor, entries: &[&LibraryEntry], hint: &str) {
    if entries.is_empty() {
        ui.label(RichText::new(hint).weak());
    }
    let row_width = ui.available_width() + CARD_GAP;
    let column_count = (row_width / (MIN_CARD_WIDTH + CARD_GAP)).floor().max(1.0);
    let width = (row_width / column_count - CARD_GAP).floor();
    for row in entries.chunks(column_count as usize) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = CARD_GAP;
            for entry in row {
                let response = ui.push_id(&entry.path, |ui| show_card(ui, editor, entry, width)).inner;
                if response.double_clicked() {
                    open_entry(editor, entry);
                } else if response.clicked() {
                    choose_entry(editor, entry);
                }
                response.context_menu(|ui| show_entry_menu(ui, editor, entry));
            }
        });
    }
}

fn show_variation_row(ui: &mut Ui, editor: &mut Editor, entry: &LibraryEntry, index: usize) -> Option<StampEdit> {
    let variation = &entry.variations[index];
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(VARIATION_HEIGHT), Sense::empty());
    if ui.is_rect_visible(rect) {
        paint_region_thumbnail(ui, editor, Id::unique((&entry.path, index)), &variation.map, rect);
    }
    ui.weak("Weight").on_hover_text("How often it is chosen, relative to the other variations.");
    let text = reserve_icon_space(ui, 1, |ui| {
        ui.name_inputs(format!("Weight {}", index + 1), |ui| {
            edit_text_until_submitted(ui, &variation.probability.to_string())
        })
    });
    if show_icon_button(ui, "x", &format!("Remove variation {}", index + 1)).clicked() {
        return Some(StampEdit::RemoveVariation { index });
    }
    let probability = text?.trim().parse().ok().filter(|weight: &f64| weight.is_finite() && *weight >= 0.0)?;
    Some(StampEdit::SetProbability { index, probability })
}

fn show_stamp_details(ui: &mut Ui, editor: &mut Editor, entry: &LibraryEntry) {
    let name = show_labelled_row(ui, "Name", "", |ui| edit_text_until_submitted(ui, &entry.name));
    let mut edit = name.map(|name| StampEdit::Rename(name.into()));
    let key_labels: Vec<_> = (1..=STAMP_KEY_COUNT).map(|key| (Some(key), key.to_string())).collect();
    let options = std::iter::once((None, "none")).chain(key_labels.iter().map(|(key, label)| (*key, label.as_str())));
    let key = show_labelled_row(ui, "Key", "The number key that chooses it.", |ui| edit_option(ui, entry.key, options));
    edit = edit.or(key.map(StampEdit::SetKey));
    show_labelled_row(ui, "Variations", "Each placement takes one of them at random.", |ui| {
        if ui.button(format_icon_label("plus", "Add")).on_hover_text(ADD_VARIATION_LABEL).clicked() {
            add_variation(editor, entry.path.clone());
        }
    });
    for index in (0..entry.variations.len()).filter(|_| entry.variations.len() > 1) {
        let row = ui.push_id(index, |ui| ui.horizontal(|ui| show_variation_row(ui, editor, entry, index)).inner);
        edit = edit.or(row.inner);
    }
    if let Some(edit) = edit {
        edit_stamp(editor, entry.path.clone(), edit);
    }
}

fn show_action_icons(ui: &mut Ui, editor: &mut Editor, ids: &[ActionId]) {
    ui.spacing_mut().interact_size.y = ROW_HEIGHT - 4.0;
    for &id in ids {
        show_action_icon(ui, editor, id);
    }
}

pub fn show_stamp_library(ui: &mut Ui, editor: &mut Editor) {
    let library = request_library(editor);
    let list_entries = |kind| Vec::from_iter(library.entries.iter().filter(|entry| entry.kind == kind));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        show_heading(ui, "Stamps", |ui| show_action_icons(ui, editor, &[ActionId::SaveStamp, ActionId::OpenStamp]));
        let hint = "Ctrl+1 to 9 saves the selection or the picked tiles, and 1 to 9 brings them back.";
        show_cards(ui, editor, &list_entries(EntryKind::Stamp), hint);
        let inspected_path = editor.library().inspected_path.clone();
        if let Some(entry) = inspected_path.and_then(|path| library.find_entry(&path)) {
            ui.push_id(("details", &entry.path), |ui| show_stamp_details(ui, editor, entry));
        }
        show_section(ui, "Prefabs", |ui| show_action_icons(ui, editor, &[ActionId::MakePrefab]));
        let hint = "Select cells or objects and make a prefab, to place it many times and edit it once.";
        show_cards(ui, editor, &list_entries(EntryKind::Prefab), hint);
        let templates = list_entries(EntryKind::Template);
        if !templates.is_empty() {
            show_section(ui, "Templates", |_| {});
            show_cards(ui, editor, &templates, "");
        }
        for error in &library.errors {
            let text = format_icon_label("triangle-alert", &format!("{}: {}", files::name(&error.path), error.cause));
            ui.label(RichText::new(text).color(WARNING_COLOR));
        }
    });
}
