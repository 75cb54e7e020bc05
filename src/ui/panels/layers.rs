//! The layer tree, topmost layer first, with collapsible groups, multiple selection and drag-and-drop reordering.

use egui::{Id, Popup, Rect, Response, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui};
use rustc_hash::FxHashSet;

use crate::editor::Editor;
use crate::editor::commands::layer_selection::{
    is_layer_selected, list_selected_roots, select_layer_range, toggle_layer_selection,
};
use crate::editor::commands::layers::move_layers;
use crate::editor::control::gestures::choose_layer;
use crate::editor::document::EditKind;
use crate::editor::edit::layers::LayerPosition;
use crate::editor::ids::ActionId;
use crate::editor::tab::TabMut;
use crate::map::{AUTO_TILES_CLASS, Content, ElementKey, Layer};
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT};
use crate::ui::widgets::actions::{show_action_icon, show_menu_items};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::rows::{reserve_icon_space, show_heading, show_list_row};

/// Returns whether the group `layer` is folded. One of generated layers starts so, and `toggled_keys` inverts that.
fn is_collapsed(layer: &Layer, toggled_keys: &FxHashSet<ElementKey>) -> bool {
    toggled_keys.contains(&*layer.key) != (layer.class == AUTO_TILES_CLASS)
}

/// Appends each layer that is not inside a collapsed group to `rows`, with its depth.
fn collect_rows<'a>(
    layers: &'a [Layer],
    depth: usize,
    toggled_keys: &FxHashSet<ElementKey>,
    rows: &mut Vec<(&'a Layer, usize)>,
) {
    for layer in layers.iter().rev() {
        rows.push((layer, depth));
        if !is_collapsed(layer, toggled_keys) {
            collect_rows(layer.children(), depth + 1, toggled_keys, rows);
        }
    }
}

pub fn show_layer_panel(ui: &mut Ui, editor: &mut Editor) {
    show_heading(ui, "Layers", |ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT - 4.0;
        for id in [ActionId::DeleteLayer, ActionId::DimOtherLayers, ActionId::SelectAllLayers] {
            show_action_icon(ui, editor, id);
        }
        Popup::menu(&show_icon_button(ui, "plus", "Add a layer")).show(|ui| {
            show_menu_items(
                ui,
                editor,
                &[
                    ActionId::NewTileLayer,
                    ActionId::NewObjectLayer,
                    ActionId::NewImageLayer,
                    ActionId::NewAutoLayer,
                    ActionId::SetUpTerrain,
                    ActionId::GroupLayer,
                ],
            )
        });
    });
    let Some((map, current_key)) = editor.active_tab().map(|tab| (tab.store.get_map(tab.id()).clone(), tab.view.layer))
    else {
        return;
    };
    let id = Id::unique("folded layers");
    let (mut toggled_keys, previous_key): (FxHashSet<ElementKey>, Option<ElementKey>) =
        ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let mut rows = Vec::new();
    collect_rows(&map.layers, 0, &toggled_keys, &mut rows);
    let row_keys: Vec<_> = rows.iter().map(|(layer, _)| *layer.key).collect();
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
        if let Some(index) =
            rows.iter().position(|(layer, _)| Some(*layer.key) == current_key && current_key != previous_key)
        {
            let top = ui.cursor().top() + (index as f32 - range.start as f32) * (ROW_HEIGHT + 1.0);
            ui.scroll_to_rect_animation(
                Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW_HEIGHT),
                None,
                egui::style::ScrollAnimation::none(),
            );
        }
        for (layer, depth) in rows[range].iter() {
            ui.push_id(*layer.key, |ui| show_layer_row(ui, editor, layer, *depth, &row_keys, &mut toggled_keys));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, (toggled_keys, current_key)));
}

fn show_layer_row(
    ui: &mut Ui,
    editor: &mut Editor,
    layer: &Layer,
    depth: usize,
    row_keys: &[ElementKey],
    toggled_keys: &mut FxHashSet<ElementKey>,
) {
    let key = *layer.key;
    let is_group = matches!(layer.content, Content::Group(_));
    let is_current = editor.active_tab().is_some_and(|tab| tab.view.layer == Some(key));
    let is_selected = editor.active_tab().is_some_and(|tab| is_layer_selected(tab, key));
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(depth.min(6) as f32 * 10.0);
        let collapse_icon = if is_collapsed(layer, toggled_keys) { "chevron-right" } else { "chevron-down" };
        if is_group
            && show_icon_button(ui, collapse_icon, &format!("Fold {}", layer.name)).clicked()
            && !toggled_keys.remove(&key)
        {
            toggled_keys.insert(key);
        }
        let glyph = match layer.content {
            Content::Tiles(_) if layer.is_cell_layer() => "wand-sparkles",
            Content::Tiles(_) => "grid-3x3",
            Content::Objects(_) => "shapes",
            Content::Image(_) => "image",
            Content::Group(_) => "",
        };
        let text = RichText::new(format_icon_label(glyph, &layer.name));
        let response = reserve_icon_space(ui, 2, |ui| {
            if !is_current {
                ui.visuals_mut().selection.bg_fill = ui.visuals().selection.bg_fill.gamma_multiply(0.55);
            }
            show_list_row(ui, is_selected, if layer.visible { text } else { text.weak() })
        })
        .accessible_name(format!("Layer {}", layer.name))
        .interact(Sense::DRAG);
        let modifiers = ui.input(|input| input.modifiers);
        let extends_selection = modifiers.shift || modifiers.command;
        if let Some(mut tab) = editor.active_tab_mut().filter(|_| response.clicked() && extends_selection) {
            if modifiers.shift {
                select_layer_range(&mut tab, row_keys, key);
            } else {
                toggle_layer_selection(&mut tab, key);
            }
        } else if response.clicked() || response.secondary_clicked() && !is_selected {
            choose_layer(editor, key);
        }
        if response.double_clicked() && !extends_selection {
            editor.panels_mut().focuses_name = true;
        }
        response.context_menu(|ui| {
            show_menu_items(
                ui,
                editor,
                &[
                    ActionId::Rename,
                    ActionId::SolidLayer,
                    ActionId::DuplicateLayer,
                    ActionId::MergeDown,
                    ActionId::GroupLayer,
                    ActionId::RaiseLayer,
                    ActionId::LowerLayer,
                    ActionId::DeleteLayer,
                ],
            )
        });
        let Some(mut tab) = editor.active_tab_mut() else { return };
        handle_drag_and_drop(ui, &response, &mut tab, key, is_group);
        let show_toggle = |ui: &mut Ui, is_default: bool, glyph: &str, label: String| {
            ui.scope(|ui| {
                ui.multiply_opacity(if is_default { 0.45 } else { 1.0 });
                show_icon_button(ui, glyph, &label).clicked()
            })
            .inner
        };
        if show_toggle(
            ui,
            !layer.locked,
            if layer.locked { "lock" } else { "lock-open" },
            format!("Lock {}", layer.name),
        ) {
            tab.edit_map(EditKind::ToggleLayerLock, |map| map.layer_mut(key).map(|layer| layer.locked ^= true));
        }
        if show_toggle(ui, layer.visible, if layer.visible { "eye" } else { "eye-off" }, format!("Hide {}", layer.name))
        {
            tab.edit_map(EditKind::ToggleLayerVisibility, |map| map.layer_mut(key).map(|layer| layer.visible ^= true));
        }
    });
}

fn handle_drag_and_drop(ui: &Ui, response: &Response, tab: &mut TabMut, key: ElementKey, is_group: bool) {
    response.dnd_set_drag_payload(key);
    let (Some(_), Some(pointer)) =
        (response.dnd_hover_payload::<ElementKey>().filter(|dragged| **dragged != key), ui.ctx().pointer_latest_pos())
    else {
        return;
    };
    let rect = response.rect;
    let stroke = Stroke::new(2.0, ACCENT_COLOR);
    let height_fraction = (pointer.y - rect.top()) / rect.height();
    let drop_position = if is_group && (0.3..0.7).contains(&height_fraction) {
        LayerPosition::Inside
    } else if height_fraction < 0.5 {
        LayerPosition::Above
    } else {
        LayerPosition::Below
    };
    match drop_position {
        LayerPosition::Inside => ui.painter().rect_stroke(rect, 4, stroke, StrokeKind::Inside),
        _ => ui.painter().hline(
            rect.x_range(),
            if drop_position == LayerPosition::Above { rect.top() } else { rect.bottom() },
            stroke,
        ),
    };
    if let Some(dragged) = response.dnd_release_payload::<ElementKey>() {
        let is_selected = is_layer_selected(tab.as_ref(), *dragged);
        let keys = if is_selected { list_selected_roots(tab.as_ref()) } else { vec![*dragged] };
        tab.edit_map(EditKind::MoveLayer, |map| move_layers(map, &keys, key, drop_position));
    }
}
