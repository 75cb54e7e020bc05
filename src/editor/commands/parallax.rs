//! The parallax preview, in which layers shift as if the game's camera were at the centre of the canvas.
//!
//! Tools keep working in the coordinates of the current layer. The canvas subtracts that layer's shift from the pointer,
//! and the other layers are drawn and hit at their shift relative to it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::editor::tab::TabRef;
use crate::geometry::DVec2;
use crate::map::{Content, Map, PlacedLayer};
use crate::render::Scene;

/// Returns whether any visible layer of `map` has a parallax factor other than 1.
pub fn has_parallax(map: &Map) -> bool {
    map.placed_layers().iter().any(|placed| placed.visible && placed.parallax != DVec2::ONE)
}

/// Returns the shift of `placed` on the plane, rounded to screen pixels so that tiles stay sharp.
fn get_layer_shift(tab: TabRef, placed: &PlacedLayer) -> DVec2 {
    let zoom = tab.view.viewport.zoom;
    ((Scene::shift(tab.map(), placed, tab.view.parallax_eye) - placed.offset) * zoom).round() / zoom
}

/// Returns the shift of the current layer on the plane, which is zero without a preview.
pub fn get_current_layer_shift(tab: TabRef) -> DVec2 {
    let placed = tab.view.parallax_eye.and_then(|_| tab.placed_layer());
    placed.map_or(DVec2::ZERO, |placed| get_layer_shift(tab, &placed))
}

/// Returns the map with each layer's shift relative to the current layer added to its offset.
pub fn get_displayed_map(tab: TabRef<'_>) -> Cow<'_, Map> {
    let mut map = Cow::Borrowed(tab.map());
    if tab.view.parallax_eye.is_some() {
        let current_shift = get_current_layer_shift(tab);
        let placed_layers = tab.map().placed_layers();
        let shifts: FxHashMap<_, _> =
            placed_layers.iter().map(|placed| (*placed.layer.key, get_layer_shift(tab, placed))).collect();
        map.to_mut().visit_layers_mut(|layer| {
            // The factor of a group is already part of its children's.
            if !matches!(layer.content, Content::Group(_)) {
                layer.offset += shifts[&*layer.key] - current_shift;
            }
        });
    }
    map
}
