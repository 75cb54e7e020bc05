//! Moving the viewport to a part of the map.

use std::sync::Arc;

use crate::editor::edit::objects::find_objects;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::Rect;
use crate::map::{ElementKey, Object};

/// The number of objects that are searched for the player when a map is first shown.
const MAX_SEARCHED_OBJECTS: usize = 2000;
/// A tile size that is convenient to edit at, in screen points.
const PREFERRED_TILE_SIZE: f64 = 32.0;

/// Returns the exact part of the plane that the map's cells cover.
fn get_exact_bounds(tab: TabRef) -> Rect {
    let cells = tab.map().cell_bounds();
    if cells.is_empty() { tab.bounds() } else { tab.map().projection().bounds(cells) }
}

/// Shows the whole map.
pub fn fit_map(tab: &mut TabMut) {
    let bounds = get_exact_bounds(tab.as_ref());
    tab.view.viewport.fit(bounds);
}

/// Shows the whole map if its tiles are then large enough to edit, and otherwise the part around the player.
pub fn set_initial_viewport(tab: &mut TabMut, pixels_per_point: f64) {
    let map = tab.map();
    let bounds = get_exact_bounds(tab.as_ref());
    let preferred_zoom = PREFERRED_TILE_SIZE * pixels_per_point / map.projection().tile_size.max_element();
    let minimum_zoom = preferred_zoom * if tab.as_ref().document().is_untitled() { 0.25 } else { 0.45 };
    let mut viewport = tab.view.viewport;
    viewport.fit(bounds);
    if viewport.zoom < minimum_zoom {
        let rules = &tab.project().rules;
        let is_player =
            |object: &&Arc<Object>| rules.kind_named(map.class_of(object)).is_some_and(|kind| kind.kind.is_player());
        let is_start = |object: &&Arc<Object>| map.class_of(object).eq_ignore_ascii_case("start");
        let list_objects = || map.objects().take(MAX_SEARCHED_OBJECTS);
        let focus_object = list_objects().find(is_player).or_else(|| list_objects().find(is_start));
        let focus = focus_object.map_or(bounds, |object| map.place(&map.projection(), object).bounds()).center();
        viewport.zoom =
            if preferred_zoom > 1.0 { preferred_zoom.round() } else { preferred_zoom.log2().round().exp2() };
        viewport.center = bounds.keep_inside(focus, viewport.size / viewport.zoom * 0.96);
    }
    tab.view.viewport = viewport;
}

/// Scrolls to `area` unless it is visible, showing as little as possible beyond the map.
pub fn scroll_into_view(tab: &mut TabMut, area: Rect) {
    let viewport = tab.view.viewport;
    if !viewport.contains(area) {
        tab.view.viewport.center =
            tab.as_ref().bounds().union(area).keep_inside(area.center(), viewport.area().size() * 0.9);
    }
}

/// Selects an object, makes its layer current, and scrolls to it.
pub fn reveal_object(tab: &mut TabMut, key: ElementKey) {
    let handles = find_objects(tab.map(), |object| *object.key == key);
    if let Some(handle) = handles.first() {
        tab.view.layer = Some(handle.layer);
    }
    tab.view.selection.set_objects(handles);
    if let Some(bounds) = tab.as_ref().selected_bounds() {
        scroll_into_view(tab, bounds);
    }
}
