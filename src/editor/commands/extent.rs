//! Resizing the map, and covering it with rooms.

use super::objects::add_objects;
use crate::editor::document::EditKind;
use crate::editor::edit::resize::{self, ExtentError};
use crate::editor::tab::TabMut;
use crate::geometry::{DVec2, IRect};
use crate::map::Map;

/// Commits `edit`, which returns how far it moved the content, and keeps that where it is on the screen.
fn edit_extent(
    tab: &mut TabMut,
    kind: EditKind,
    edit: impl FnOnce(&mut Map) -> Result<DVec2, ExtentError>,
) -> Result<(), ExtentError> {
    let plane_offset = tab.edit_map(kind, edit)?;
    tab.edit_store(kind, |store, step| store.update_world_entries(step, plane_offset));
    tab.try_commit()?;
    tab.view.viewport.center += plane_offset;
    tab.view.selection.clear_cells();
    Ok(())
}

/// Makes `block` the whole map.
pub fn try_crop_map(tab: &mut TabMut, kind: EditKind, block: IRect) -> Result<(), ExtentError> {
    edit_extent(tab, kind, |map| resize::crop_map(map, block))
}

/// As [`try_crop_map`], but shows the error.
pub fn crop_map(tab: &mut TabMut, kind: EditKind, block: IRect) {
    if let Err(error) = try_crop_map(tab, kind, block) {
        tab.notifications.show_info(error);
    }
}

pub fn set_infinite(tab: &mut TabMut, is_infinite: bool) {
    if let Err(error) = edit_extent(tab, EditKind::EditMap, |map| resize::set_infinite(map, is_infinite)) {
        tab.notifications.show_info(error);
    }
}

/// Adds a room of the camera's size wherever there is none.
pub fn cover_with_rooms(tab: &mut TabMut) {
    match resize::create_missing_rooms(tab.map(), tab.project()) {
        Ok(rooms) => _ = add_objects(tab, EditKind::CoverWithRooms, rooms),
        Err(error) => tab.notifications.show_info(error),
    }
}
