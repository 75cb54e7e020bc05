//! Selecting and dragging maps in the world view. A pointer's position is in the world's pixels.

use super::arrangement::{get_snap_grid, move_selected_maps};
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::edit::world::snap_offset;
use crate::editor::tools::Pointer;
use crate::editor::view::world::{WorldDrag, WorldView};
use crate::geometry::{IRect, IVec2, Rect};

/// The distance from which a map snaps to the edge of another, in points.
const SNAP_TOLERANCE: f64 = 10.0;

/// Selects the map at `pointer` and starts moving the selection, or starts a marquee. Shift toggles a map.
pub fn press_world_primary(view: &mut WorldView, pointer: Pointer) {
    let start = pointer.position;
    let hit_path = view.scene.layout.find_map_at(start).map(|map| map.path.clone());
    view.menu_position = None;
    if !pointer.shift && hit_path.as_ref().is_none_or(|path| !view.selection.contains(path)) {
        view.selection.clear();
    }
    view.drag = match hit_path {
        None => Some(WorldDrag::Marquee { start, end: start, initial_selection: view.selection.clone() }),
        Some(path) if pointer.shift && view.selection.shift_remove(&path) => None,
        Some(path) => {
            view.selection.insert(path.clone());
            Some(WorldDrag::Move { grabbed_path: path, start, offset: None })
        }
    };
}

/// Selects the map at `pointer` for the context menu, or else remembers the point for adding maps.
pub fn press_world_secondary(view: &mut WorldView, pointer: Pointer) {
    let hit_path = view.scene.layout.find_map_at(pointer.position).map(|map| map.path.clone());
    view.drag = None;
    view.menu_position = hit_path.is_none().then_some(pointer.position);
    if hit_path.as_ref().is_none_or(|path| !view.selection.contains(path)) {
        view.selection = hit_path.into_iter().collect();
    }
}

/// Continues the drag in progress.
pub fn move_world_pointer(view: &mut WorldView, pointer: Pointer) {
    let Some(mut drag) = view.drag.take() else { return };
    let layout = &view.scene.layout;
    match &mut drag {
        WorldDrag::Marquee { start, end, initial_selection } => {
            *end = pointer.position;
            view.selection.clone_from(initial_selection);
            let area = IRect::covering(Rect::around([*start, *end]));
            view.selection.extend(layout.find_maps_in(area).map(|map| map.path.clone()));
        }
        WorldDrag::Move { grabbed_path, start, offset } => {
            let distance = pointer.position - *start;
            if let Some(map) = layout.find_map(grabbed_path)
                && (offset.is_some() || pointer.is_dragged_from(*start))
            {
                let snapping = if pointer.snaps {
                    (get_snap_grid(view, grabbed_path), SNAP_TOLERANCE * pointer.point_size)
                } else {
                    (IVec2::ONE, 0.0)
                };
                *offset = Some(snap_offset(layout, map, distance, snapping, |path| view.selection.contains(path)));
            }
        }
    }
    view.drag = Some(drag);
}

/// Ends the drag in progress. A move becomes one transaction, and a click selects only the clicked map.
pub fn release_world_pointer(editor: &mut Editor, pointer: Pointer) {
    move_world_pointer(&mut editor.world, pointer);
    match editor.world.drag.take() {
        Some(WorldDrag::Move { offset: Some(offset), .. }) => {
            move_selected_maps(editor, offset);
            commit_transaction(editor);
        }
        Some(WorldDrag::Move { grabbed_path, .. }) if !pointer.shift => editor.world.selection = [grabbed_path].into(),
        _ => {}
    }
}
