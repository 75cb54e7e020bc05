//! Selecting several layers. The current layer is always one of them.

use crate::editor::edit::layers::find_default_tile_layer;
use crate::editor::tab::{TabMut, TabRef};
use crate::map::{ElementKey, Layer};

/// Returns whether the layer `key` is selected itself, and not only through a group.
pub fn is_layer_selected(tab: TabRef, key: ElementKey) -> bool {
    let selected_keys = &tab.view.selected_layers;
    // Making another layer current ends the selection.
    tab.view.layer.is_some_and(|current| current == key || [current, key].iter().all(|it| selected_keys.contains(it)))
}

/// Returns the selected layers that are in no selected group, from bottom to top.
pub fn list_selected_roots(tab: TabRef) -> Vec<ElementKey> {
    fn collect_roots(tab: TabRef, layers: &[Layer], keys: &mut Vec<ElementKey>) {
        for layer in layers {
            if is_layer_selected(tab, *layer.key) {
                keys.push(*layer.key);
            } else {
                collect_roots(tab, layer.children(), keys);
            }
        }
    }
    let mut keys = Vec::new();
    collect_roots(tab, &tab.map().layers, &mut keys);
    keys
}

/// Returns the selected layers and all layers in selected groups, from bottom to top.
pub fn list_selected_layers(tab: TabRef) -> Vec<ElementKey> {
    let mut selected_depth = None;
    let mut keys = Vec::new();
    for placed in tab.map().placed_layers() {
        let is_selected = is_layer_selected(tab, *placed.layer.key);
        selected_depth = selected_depth.filter(|depth| placed.depth > *depth).or(is_selected.then_some(placed.depth));
        keys.extend(selected_depth.map(|_| *placed.layer.key));
    }
    keys
}

pub fn has_several_layers(tab: TabRef) -> bool {
    list_selected_layers(tab).len() > 1
}

pub fn has_all_layers(tab: TabRef) -> bool {
    has_several_layers(tab) && list_selected_layers(tab).len() == tab.map().all_layers().count()
}

/// Selects `keys`. The last becomes current, unless the current layer is among them.
pub fn select_layers(tab: &mut TabMut, keys: Vec<ElementKey>) {
    tab.view.layer = tab.view.layer.filter(|key| keys.contains(key)).or(keys.last().copied()).or(tab.view.layer);
    tab.view.selected_layers = keys.into_iter().collect();
}

/// Adds the layer `key` to the selection, or removes it unless it is the only one.
pub fn toggle_layer_selection(tab: &mut TabMut, key: ElementKey) {
    let is_kept = |other: &ElementKey| is_layer_selected(tab.as_ref(), *other) != (*other == key);
    let keys = tab.map().all_layers().map(|layer| *layer.key).filter(is_kept).collect();
    select_layers(tab, keys);
}

/// Selects the layers of `rows` from the current one to `key`.
pub fn select_layer_range(tab: &mut TabMut, rows: &[ElementKey], key: ElementKey) {
    let Some(end) = rows.iter().position(|row| *row == key) else { return };
    let start = rows.iter().position(|row| Some(*row) == tab.view.layer).unwrap_or(end);
    select_layers(tab, rows[start.min(end)..=start.max(end)].into());
}

/// Selects every layer, or only the current one if all are selected.
pub fn toggle_all_layers(tab: &mut TabMut) {
    let selects_all = !has_all_layers(tab.as_ref());
    let keys = tab.map().all_layers().map(|layer| *layer.key).filter(|_| selects_all).collect();
    select_layers(tab, keys);
}

/// Makes a tile layer among several selected ones current, and returns whether there is one.
pub(super) fn switch_to_selected_tile_layer(tab: &mut TabMut) -> bool {
    let keys = list_selected_layers(tab.as_ref());
    let is_tile_layer = |key: &ElementKey| tab.map().layer(*key).is_some_and(|layer| layer.grid().is_some());
    let default_layer = find_default_tile_layer(tab.map()).filter(|key| keys.contains(key));
    let tile_layer = default_layer.or_else(|| keys.iter().copied().rfind(is_tile_layer));
    if tile_layer.is_some() {
        tab.view.layer = tile_layer;
        select_layers(tab, keys);
    }
    tile_layer.is_some()
}
