//! Going from the world view to a map, and from a map to its neighbours.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::editor::Editor;
use crate::editor::document::DocumentId;
use crate::editor::edit::resize::get_approximate_bounds;
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::tools::Pointer;
use crate::geometry::{DVec2, Rect};
use crate::map::Map;
use crate::project::PlacedMap;

/// The time within which the second press of a double click on a neighbour is ignored.
const DOUBLE_CLICK_INTERVAL: Duration = Duration::from_millis(500);

/// Shows the tab of the map at `path`, which is opened if needed, and then calls `on_shown`.
fn show_map(editor: &mut Editor, path: &Path, on_shown: impl FnOnce(&mut Editor, DocumentId) + 'static) {
    let on_opened = |editor: &mut Editor, result: Result<DocumentId, _>| {
        let id = result.as_ref().ok().copied();
        show_opened_map(editor, result);
        if let Some(id) = id {
            on_shown(editor, id);
        }
    };
    match editor.store.find_open_map(path) {
        Some(id) => on_opened(editor, Ok(id)),
        None => open_map(editor, path, on_opened),
    }
}

/// Leaves the world view for the map at `path`, centred on `focus` if there is one.
pub fn go_to_map(editor: &mut Editor, path: &Path, focus: Option<DVec2>) {
    show_map(editor, path, move |editor, id| {
        if let Some((tab, focus)) = editor.get_tab_mut(id).zip(focus) {
            tab.view.viewport.center = focus;
            tab.view.viewport.zoom = tab.view.viewport.zoom.max(1.0);
        }
    });
}

/// Returns whether `point` is on a cell of `map`, which for an isometric map is not its whole bounding box.
fn has_cell_at(map: &Map, point: DVec2) -> bool {
    get_approximate_bounds(map).contains(map.projection().cell_at(point))
}

/// Returns the neighbour that a click at `pointer` would go to, with its offset from the active map.
pub fn find_neighbour_at(editor: &Editor, pointer: Pointer) -> Option<(&PlacedMap, DVec2)> {
    let tab = editor.active_tab().filter(|_| editor.play.is_none() && !editor.tools.tool().is_busy())?;
    let area = Rect::new(pointer.position.floor(), DVec2::ONE);
    let neighbour =
        editor.world.scene.list_neighbours(tab.document().path(), area).into_iter().rfind(|(placed, offset)| {
            editor
                .world
                .get_loaded_map(&placed.path)
                .is_none_or(|loaded| has_cell_at(&loaded.map, pointer.position - *offset))
        })?;
    let is_on_map = has_cell_at(tab.map(), pointer.position);
    // The handles of selected objects extend beyond their bounds.
    let is_on_selection =
        tab.selected_bounds().is_some_and(|bounds| bounds.grown(32.0 * pointer.point_size).contains(pointer.position));
    (!is_on_map && !is_on_selection && pointer.find_objects(tab).is_empty()).then_some(neighbour)
}

/// Goes to the neighbour at `pointer`, keeping the picture where it is. Returns whether the press was consumed.
pub fn click_neighbour(editor: &mut Editor, pointer: Pointer) -> bool {
    let is_double_click = |(clicked_at, position): (Instant, DVec2)| {
        clicked_at.elapsed() < DOUBLE_CLICK_INTERVAL && pointer.is_near(position)
    };
    if editor.world.last_neighbour_click.take().is_some_and(is_double_click) {
        return true;
    }
    let Some(((neighbour, offset), tab)) = find_neighbour_at(editor, pointer).zip(editor.active_tab()) else {
        return false;
    };
    let mut viewport = tab.view.viewport;
    viewport.center -= offset;
    let path = neighbour.path.clone();
    editor.world.last_neighbour_click = Some((Instant::now(), pointer.position - offset));
    show_map(editor, &path, move |editor, id| {
        if let Some(tab) = editor.get_tab_mut(id) {
            tab.view.viewport = viewport;
        }
    });
    true
}
