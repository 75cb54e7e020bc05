//! Commands on the selected layers, and choosing a layer that a tool can work on.

use super::layer_selection::{list_selected_roots, select_layers, switch_to_selected_tile_layer};
use crate::editor::document::EditKind;
use crate::editor::edit::layers::{self, LayerPosition, ObjectLayerChoice, StackDirection};
use crate::editor::tab::{TabMut, TabRef};
use crate::map::{Content, ElementKey, Layer, Map, ObjectLayer, TileLayer};

/// Applies `edit` to the current layer.
pub fn edit_current_layer(tab: &mut TabMut, kind: EditKind, edit: impl FnOnce(&mut Layer)) {
    if let Some(key) = tab.view.layer {
        tab.edit_map(kind, |map| map.layer_mut(key).map(edit));
    }
}

/// Sets a flag of all selected layers to the opposite of its value in the current one.
pub fn toggle_layer_flag(tab: &mut TabMut, kind: EditKind, get_flag: fn(&mut Layer) -> &mut bool) {
    let keys = list_selected_roots(tab.as_ref());
    let Some(leading_key) = tab.view.layer.filter(|key| keys.contains(key)).or(keys.last().copied()) else { return };
    tab.edit_map(kind, |map| {
        let is_set = map.layer_mut(leading_key).is_some_and(|layer| !*get_flag(layer));
        map.visit_layers_mut(|layer| {
            if keys.contains(&layer.key) {
                *get_flag(layer) = is_set;
            }
        });
    });
}

/// Calls `edit` with the key of each selected layer, from top to bottom. The layers that it returns, and that exist in
/// the end, become the selection.
pub fn edit_layer_tree(tab: &mut TabMut, kind: EditKind, edit: impl Fn(&mut Map, ElementKey) -> Option<ElementKey>) {
    let keys = list_selected_roots(tab.as_ref());
    let mut new_keys = tab.edit_map(kind, |map| Vec::from_iter(keys.iter().rev().filter_map(|key| edit(map, *key))));
    new_keys.retain(|key| tab.map().layer(*key).is_some());
    new_keys.reverse();
    select_layers(tab, new_keys);
}

/// Removes the selected layers, and makes a neighbour current.
pub fn delete_selected_layers(tab: &mut TabMut) {
    edit_layer_tree(tab, EditKind::DeleteLayer, layers::remove_layer);
    tab.view.selected_layers.clear();
}

/// Merges each selected layer into the one below it. The lowest of several is only merged into.
pub fn merge_selected_layers(tab: &mut TabMut) {
    let keys = list_selected_roots(tab.as_ref());
    let merge_layer = |map: &mut Map, key| {
        let is_allowed =
            keys.len() == 1 || layers::find_merge_target(map, key).is_some_and(|lower| keys.contains(&lower));
        if is_allowed { layers::merge_layer_down(map, key) } else { Some(key) }
    };
    edit_layer_tree(tab, EditKind::MergeLayers, merge_layer);
}

/// Returns whether [`merge_selected_layers`] would merge any.
pub fn can_merge_layers(tab: TabRef) -> bool {
    let keys = list_selected_roots(tab);
    let mut targets = keys.iter().filter_map(|key| layers::find_merge_target(tab.map(), *key));
    targets.any(|lower| keys.len() == 1 || keys.contains(&lower))
}

/// Moves the selected layers into a new group at the position of the topmost, which becomes current.
pub fn group_selected_layers(tab: &mut TabMut) {
    let keys = list_selected_roots(tab.as_ref());
    let Some(&top_key) = keys.last() else { return };
    let group = tab.edit_map(EditKind::MoveLayer, |map| {
        let group = layers::group_layer(map, top_key);
        move_layers(map, &keys[..keys.len() - 1], top_key, LayerPosition::Below);
        group
    });
    select_layers(tab, vec![group]);
}

/// Moves the layers `keys`, given from bottom to top, relative to `target` without changing their order.
pub fn move_layers(map: &mut Map, keys: &[ElementKey], target: ElementKey, position: LayerPosition) {
    let mut keys = keys.to_vec();
    if position == LayerPosition::Above {
        keys.reverse();
    }
    for key in keys {
        layers::move_layer(map, key, target, position);
    }
}

/// Moves each selected layer one step in `direction`, unless one is at the end of the stack.
pub fn shift_selected_layers(tab: &mut TabMut, direction: StackDirection) {
    let mut keys = list_selected_roots(tab.as_ref());
    let mut end_layer = tab.map().layers.first();
    if direction == StackDirection::Up {
        keys.reverse();
        end_layer = tab.map().layers.last();
    }
    if end_layer.is_some_and(|layer| keys.contains(&layer.key)) {
        return;
    }
    tab.edit_map(EditKind::MoveLayer, |map| {
        for key in keys {
            layers::shift_layer(map, key, direction);
        }
    });
}

/// Adds a layer above the current one, and makes it current.
pub fn add_layer(tab: &mut TabMut, kind: EditKind, name: &str, content: Content) {
    let below = tab.view.layer;
    tab.view.layer = Some(tab.edit_map(kind, |map| layers::add_layer(map, name, content, below)));
}

/// Returns whether the game treats all of the current layer as solid.
pub fn is_current_layer_solid(tab: TabRef) -> bool {
    tab.view.layer.is_some_and(|key| layers::is_layer_solid(tab.map(), tab.project(), key))
}

pub fn toggle_layer_solid(tab: &mut TabMut) {
    let is_solid = !is_current_layer_solid(tab.as_ref());
    let project = tab.project().clone();
    for key in list_selected_roots(tab.as_ref()) {
        tab.edit_map(EditKind::MarkLayer, |map| layers::set_layer_solid(map, &project, key, is_solid));
    }
}

/// Makes a tile layer current, unless one is. Returns whether the map has one.
pub fn switch_to_tile_layer(tab: &mut TabMut) -> bool {
    if tab.as_ref().tile_layer().is_none() && !switch_to_selected_tile_layer(tab) {
        let last_layer = tab.view.tool_options.last_tile_layer.filter(|&key| tab.map().layer(key).is_some());
        tab.view.layer = last_layer.or(layers::find_default_tile_layer(tab.map())).or(tab.view.layer);
    }
    tab.as_ref().tile_layer().is_some()
}

/// Makes a tile layer current, adding one if necessary. Returns whether it may be edited, and otherwise says why not.
pub fn require_tile_layer(tab: &mut TabMut, kind: EditKind) -> bool {
    if !switch_to_tile_layer(tab) {
        add_layer(tab, kind, "Tiles", Content::Tiles(TileLayer::default()));
    }
    tab.view.tool_options.last_tile_layer = tab.view.layer;
    check_current_layer(tab, false)
}

/// As [`require_tile_layer`], for an object layer on which an object of `class` has that kind.
pub fn require_object_layer(tab: &mut TabMut, kind: EditKind, class: &str) -> bool {
    let choice = layers::choose_object_layer(tab.map(), tab.project(), tab.view.layer, class);
    tab.view.layer = Some(match &choice {
        ObjectLayerChoice::Existing(key) | ObjectLayerChoice::Bound(key) => *key,
        ObjectLayerChoice::New(name) => {
            tab.edit_map(kind, |map| layers::add_layer(map, name, Content::Objects(ObjectLayer::default()), None))
        }
    });
    check_current_layer(tab, matches!(choice, ObjectLayerChoice::Bound(_)))
}

/// Returns whether the current layer may be edited, and notifies the designer if it is locked or hidden.
fn check_current_layer(tab: &mut TabMut, allows_hidden: bool) -> bool {
    let Some(placed) = tab.as_ref().placed_layer() else { return false };
    let name = &placed.layer.name;
    let (is_editable, message) = match (placed.locked, placed.visible) {
        (false, true) => return true,
        // An auto-layer's cells show through the tiles that its rules draw.
        (false, false) if placed.layer.is_cell_layer() => return true,
        (true, _) => (false, format!("The layer “{name}” is locked.")),
        (false, false) if allows_hidden => {
            (true, format!("This goes on the layer “{name}”, which is hidden. Ctrl+H shows it."))
        }
        (false, false) => (false, format!("The layer “{name}” is hidden.")),
    };
    tab.notifications.show_info(message);
    is_editable
}
