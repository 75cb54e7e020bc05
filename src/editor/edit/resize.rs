//! The extent of a map: resizing, cropping, and covering it with rooms.

use rustc_hash::FxHashSet;

use super::map_limits::LimitError;
use crate::format::limits;
use crate::geometry::{DVec2, IRect, IVec2, Rect, ivec2};
use crate::map::{Layer, Map, Object, TileGrid, crop_content};
use crate::project::{Project, Stage};

/// The maximum number of rooms that one command adds.
const MAX_ROOM_COUNT: u64 = 100_000;

/// Why a map cannot be resized or covered with rooms. The messages are shown to the designer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ExtentError {
    #[error("A map has from 1 to {} cells.", limits::LAYER_CELLS)]
    InvalidSize,
    #[error("This project has no zone kind with the `room` trait.")]
    NoRoomKind,
    #[error("That would take more than {MAX_ROOM_COUNT} rooms.")]
    TooManyRooms,
    #[error(transparent)]
    OverLimit(#[from] LimitError),
}

/// Checks that `size`, in cells, is within the limits of a layer.
pub fn check_size(size: IVec2) -> Result<(), ExtentError> {
    let is_valid = size.min_element() >= 1
        && size.max_element() <= limits::SIDE_CELLS
        && IRect::new(IVec2::ZERO, size).area() <= limits::LAYER_CELLS;
    if is_valid { Ok(()) } else { Err(ExtentError::InvalidSize) }
}

/// Returns the bounding block of all tiles.
pub fn get_content_bounds(map: &Map) -> IRect {
    Map { infinite: true, ..map.clone() }.cell_bounds()
}

/// Returns the declared size of `map`, extended on an infinite map to include all tiles.
pub fn get_full_bounds(map: &Map) -> IRect {
    map.cell_bounds().union(IRect::new(IVec2::ZERO, map.size))
}

/// Returns the cells of `map` without scanning them: on an infinite map, the bounds of its chunks.
pub fn get_approximate_bounds(map: &Map) -> IRect {
    if map.infinite {
        let chunk_bounds = map.all_layers().filter_map(Layer::grid).map(TileGrid::chunk_bounds);
        let bounds = chunk_bounds.fold(IRect::default(), IRect::union);
        if !bounds.is_empty() {
            return bounds;
        }
    }
    IRect::new(IVec2::ZERO, map.size.max(IVec2::ONE))
}

/// Makes `block` the whole map, and returns how far the content moved on the plane. No object is removed.
pub fn crop_map(map: &mut Map, block: IRect) -> Result<DVec2, ExtentError> {
    check_size(block.size())?;
    Ok(crop_content(map, block))
}

/// Sets whether `map` is infinite, and returns how far the content moved. A finite map grows to include all tiles.
pub fn set_infinite(map: &mut Map, is_infinite: bool) -> Result<DVec2, ExtentError> {
    let plane_offset = if is_infinite { DVec2::ZERO } else { crop_map(map, get_full_bounds(map))? };
    map.infinite = is_infinite;
    Ok(plane_offset)
}

/// Returns the size of the game's camera view, in cells.
pub fn get_screen_size(map: &Map, project: &Project) -> IVec2 {
    let world = Stage::world(map, project);
    ivec2(world.view_width, world.view_height)
}

/// Returns a room zone for each screen of `map` that no room covers. Rooms at the far edges overlap their neighbours,
/// so that each has the size of a screen.
pub fn create_missing_rooms(map: &Map, project: &Project) -> Result<Vec<Object>, ExtentError> {
    let (class, _) = project.rules.zones.iter().find(|(_, kind)| kind.is_room()).ok_or(ExtentError::NoRoomKind)?;
    let screen_size = get_screen_size(map, project);
    let bounds = map.cell_bounds();
    let cell_size = map.projection().object_cell;
    let screens = IRect::new(IVec2::ZERO, bounds.size()).in_blocks(screen_size);
    if screens.area() > MAX_ROOM_COUNT {
        return Err(ExtentError::TooManyRooms);
    }
    let mut covered_screens = FxHashSet::default();
    for layer in map.all_layers() {
        let get_kind = project.rules.kinds_on(map, layer);
        for room in layer.objects().iter().filter(|object| get_kind(object).is_some_and(|kind| kind.name == class)) {
            let cells =
                IRect::covering(Rect::new(room.position, room.size).scaled(cell_size.recip())).translated(-bounds.min);
            let has_center_inside =
                |screen: &IVec2| cells.contains((screen * screen_size + screen_size / 2).min(bounds.size() - 1));
            covered_screens
                .extend(cells.in_blocks(screen_size).intersection(screens).cells().filter(has_center_inside));
        }
    }
    let create_room = |screen: IVec2| {
        let corner = (bounds.min + screen * screen_size).min(bounds.max - screen_size).max(bounds.min);
        Object {
            class: class.clone(),
            position: corner.as_dvec2() * cell_size,
            size: screen_size.as_dvec2() * cell_size,
            ..Object::default()
        }
    };
    Ok(screens.cells().filter(|screen| !covered_screens.contains(screen)).map(create_room).collect())
}
