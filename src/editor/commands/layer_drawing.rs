//! How the game draws the current layer: over the player, or not at all.

use crate::editor::document::EditKind;
use crate::editor::edit::layers::{LayerFlag, has_layer_flag, set_layer_flag};
use crate::editor::tab::{TabMut, TabRef};

pub fn has_current_layer_flag(tab: TabRef, flag: LayerFlag) -> bool {
    tab.view.layer.is_some_and(|key| has_layer_flag(tab.map(), tab.project(), key, flag))
}

pub fn toggle_current_layer_flag(tab: &mut TabMut, flag: LayerFlag) {
    let is_set = !has_current_layer_flag(tab.as_ref(), flag);
    let project = tab.project().clone();
    if let Some(key) = tab.view.layer {
        tab.edit_map(EditKind::EditLayer, |map| set_layer_flag(map, &project, key, flag, is_set));
    }
}
