//! The Changes panel: the conflicts of a merge, or the differences from another version, with a preview of each.

use std::sync::Arc;

use egui::{Align, Button, Color32, Layout, Panel, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, vec2};

use crate::editor::Editor;
use crate::editor::ids::ActionId;
use crate::editor::tab::TabRef;
use crate::editor::view::comparison::{AlternativePreview, ComparedItem, Comparison};
use crate::editor::workflows::comparison::{MergeSide, resolve_conflicts, revert_change, select_compared_item};
use crate::format_count;
use crate::geometry::{DVec2, Rect};
use crate::map::diff::ChangeKind;
use crate::map::{Map, Object};
use crate::project::merge_conflicts::{get_conflict_description, is_conflict_layer, list_conflict_markers};
use crate::render::{ObjectStyle, Scene, View, get_change_color};
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::surface::Surface;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, ROW_HEIGHT, get_backdrop_color, to_color32};
use crate::ui::widgets::actions::show_action_button;
use crate::ui::widgets::buttons::get_icon_glyph;
use crate::ui::widgets::rows::show_list_row;
use crate::ui::widgets::text::replace_backticks;

/// A preview shows at most this many cells along each side, which bounds its cost in a frame.
const MAX_PREVIEW_CELLS: f64 = 24.0;

/// The result of a click in the panel.
enum PanelCommand {
    Select(ComparedItem),
    /// Keeps the current version of the selected item, or takes the other.
    Choose(MergeSide),
    ResolveAll(MergeSide),
    StopComparing,
}

pub fn show_changes(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    let Some(tab) = editor.active_tab() else { return };
    let markers: Vec<_> = list_conflict_markers(tab.map()).map(|(_, marker)| marker).collect();
    let comparison = &tab.view.comparison;
    if markers.is_empty() && comparison.baseline.is_none() {
        ui.weak("Compare this map with another version to see what has changed.");
        ui.horizontal(|ui| {
            show_action_button(ui, editor, ActionId::CompareWithCommit);
            show_action_button(ui, editor, ActionId::CompareWithFile);
        });
        return;
    }
    let mut command = None;
    let selected_item = comparison.selected_item.clone().filter(|item| match item {
        ComparedItem::Conflict(key) => markers.iter().any(|marker| *marker.key == *key),
        ComparedItem::Change(part) => comparison.change_list.changes.iter().any(|change| change.part == *part),
    });
    if let Some(item) = &selected_item {
        let width = (ui.available_height() * 2.6).min(ui.available_width() * 0.5);
        Panel::right("change previews").resizable(false).exact_size(width).show(ui, |ui| {
            command = show_choices(ui, tab, item, textures).map(PanelCommand::Choose);
        });
    }
    let list_command = if markers.is_empty() {
        show_change_list(ui, comparison)
    } else {
        show_conflict_list(ui, &markers, comparison)
    };
    match (command.or(list_command), selected_item) {
        (Some(PanelCommand::Choose(side)), Some(ComparedItem::Conflict(key))) => {
            resolve_conflicts(editor, Some(key), side)
        }
        (Some(PanelCommand::ResolveAll(side)), _) => resolve_conflicts(editor, None, side),
        (Some(command), selected_item) if let Some(mut tab) = editor.active_tab_mut() => match (command, selected_item)
        {
            (PanelCommand::Select(item), _) => select_compared_item(&mut tab, item),
            (PanelCommand::Choose(MergeSide::Theirs), Some(ComparedItem::Change(part))) => {
                revert_change(&mut tab, &part)
            }
            (PanelCommand::StopComparing, _) => tab.view.comparison = Comparison::default(),
            _ => {}
        },
        _ => {}
    }
}

/// Shows `row_count` rows, each with the icon, color, text and item that `get_row` returns, and returns a click.
fn show_rows(
    ui: &mut Ui,
    comparison: &Comparison,
    row_count: usize,
    get_row: impl Fn(usize) -> (&'static str, Color32, String, ComparedItem),
) -> Option<PanelCommand> {
    let mut command = None;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, row_count, |ui, indices| {
        for (glyph, color, text, item) in indices.map(&get_row) {
            ui.horizontal(|ui| {
                ui.label(RichText::new(get_icon_glyph(glyph)).color(color));
                if show_list_row(ui, comparison.selected_item.as_ref() == Some(&item), replace_backticks(&text))
                    .clicked()
                {
                    command = Some(PanelCommand::Select(item));
                }
            });
        }
    });
    command
}

fn show_conflict_list(ui: &mut Ui, markers: &[&Arc<Object>], comparison: &Comparison) -> Option<PanelCommand> {
    let mut command = None;
    ui.horizontal(|ui| {
        ui.strong(format_count(markers.len(), "merge conflict"));
        for (label, side) in [("Keep All Ours", MergeSide::Ours), ("Take All Theirs", MergeSide::Theirs)] {
            if ui.button(label).clicked() {
                command = Some(PanelCommand::ResolveAll(side));
            }
        }
    });
    let get_row = |index: usize| {
        (
            "git-merge",
            ERROR_COLOR,
            get_conflict_description(markers[index]).into(),
            ComparedItem::Conflict(*markers[index].key),
        )
    };
    command.or(show_rows(ui, comparison, markers.len(), get_row))
}

fn show_change_list(ui: &mut Ui, comparison: &Comparison) -> Option<PanelCommand> {
    let changes = &comparison.change_list.changes;
    let title = &comparison.baseline.as_ref()?.title;
    let is_stopped = ui.horizontal(|ui| {
        ui.strong(format!("{} since {title}", format_count(changes.len(), "change")));
        ui.button("Stop Comparing").clicked()
    });
    let get_row = |index: usize| {
        let change = &changes[index];
        let glyph = match change.kind {
            ChangeKind::Added => "plus",
            ChangeKind::Removed => "minus",
            ChangeKind::Changed => "pencil",
        };
        (
            glyph,
            to_color32(get_change_color(change.kind)),
            change.format_description(),
            ComparedItem::Change(change.part.clone()),
        )
    };
    show_rows(ui, comparison, changes.len(), get_row).or(is_stopped.inner.then_some(PanelCommand::StopComparing))
}

/// Shows the current and the other version of `item` side by side, and returns the one that is clicked.
fn show_choices(ui: &mut Ui, tab: TabRef, item: &ComparedItem, textures: &mut Textures) -> Option<MergeSide> {
    let is_conflict = matches!(item, ComparedItem::Conflict(_));
    let labels = if is_conflict { ["Keep Ours", "Take Theirs"] } else { ["Now", "Revert to This"] };
    let preview = tab.view.comparison.preview.as_ref();
    let mut chosen_side = None;
    ui.columns(2, |columns| {
        for ((ui, label), side) in columns.iter_mut().zip(labels).zip([MergeSide::Ours, MergeSide::Theirs]) {
            ui.with_layout(Layout::top_down_justified(Align::Center), |ui| {
                let is_choice = is_conflict || side == MergeSide::Theirs;
                if ui.add(Button::new(label).frame(is_choice)).clicked() && is_choice {
                    chosen_side = Some(side);
                }
                if let Some(AlternativePreview { map, area }) = preview {
                    show_preview(ui, tab, if side == MergeSide::Ours { tab.map() } else { map }, *area, textures);
                }
            });
        }
    });
    chosen_side
}

fn show_preview(ui: &mut Ui, tab: TabRef, map: &Map, area: Rect, textures: &mut Textures) {
    let (response, painter) = ui.allocate_painter(ui.available_size().max(vec2(1.0, 1.0)), Sense::hover());
    let cell_size = map.projection().tile_size.max(DVec2::ONE);
    let size = (area.size() + cell_size * 3.0).min(cell_size * MAX_PREVIEW_CELLS);
    let surface = Surface::fitting(ui, response.rect, Rect::new(area.center() - size / 2.0, size), 4.0);
    painter.rect_filled(response.rect, 0, map.background.map_or(get_backdrop_color(ui), to_color32));
    let view = View { area: surface.to_map_area(response.rect), scale: surface.zoom, milliseconds: 0, eye: None };
    let scene = Scene::new(map, tab.project(), tab.assets(), ObjectStyle::Kinds);
    let mut sink = MeshSink::new(&painter, textures, surface);
    for layer in map.placed_layers().iter().filter(|placed| placed.visible && !is_conflict_layer(placed.layer)) {
        scene.draw_layer(layer, &view, &mut sink);
    }
    drop(sink);
    painter.rect_stroke(surface.to_window_rect(area), 0, Stroke::new(1.5, ACCENT_COLOR), StrokeKind::Outside);
}
