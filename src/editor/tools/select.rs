//! Selecting, moving, resizing and rotating objects.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::entity_sizes::{fit_selected_entities, get_entity_size};
use crate::editor::commands::objects::edit_selection;
use crate::editor::commands::parallax::get_displayed_map;
use crate::editor::document::EditKind;
use crate::editor::edit::cells::to_block;
use crate::editor::edit::hit_test::find_objects_touching;
use crate::editor::edit::objects::{LocatedObject, ObjectHandle, locate_object};
use crate::editor::edit::resize::get_screen_size;
use crate::editor::edit::snapping::snap_offset;
use crate::editor::edit::transform::{get_transform_frame, move_objects, rotate_objects, scale_objects};
use crate::editor::ids::ToolId;
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::view::selection::SelectionMode;
use crate::geometry::{DVec2, IVec2, Rect, dvec2};
use crate::map::{Placement, Shape};

pub const TOOL: ToolType = ToolType {
    id: ToolId::Select,
    name: "Select",
    key: "S",
    icon: "mouse-pointer-2",
    scope: Scope::Objects,
    palette_tab: None,
    hint: "Click or drag to select; Shift adds, Alt+click picks what is below. Drag to move; Ctrl toggles snapping.",
    create: || Box::new(SelectTool::Idle),
};

/// The distance of resize handles from the frame, in screen points. It keeps a small object itself draggable.
const RESIZE_HANDLE_GAP: f64 = 4.0;
/// The same for the rotation handle.
const ROTATE_HANDLE_GAP: f64 = 22.0;
/// The length that a side needs to have a handle at its centre, in screen points.
const MIN_HANDLE_SIDE: f64 = 40.0;
const ROTATION_SNAP_DEGREES: f64 = 15.0;

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    /// A side or corner, as -1, 0 or 1 on each axis.
    Resize(DVec2),
    Rotate,
}

enum SelectTool {
    Idle,
    /// The button went down on an object and has not been dragged.
    Pressed {
        start: Pointer,
        hit: ObjectHandle,
    },
    Marquee {
        start: Pointer,
        end: DVec2,
    },
    /// `hit` is the object that snaps, and `moved_offset` the distance covered so far.
    Moving {
        start: DVec2,
        hit: ObjectHandle,
        moved_offset: DVec2,
    },
    Transforming {
        start: DVec2,
        handle: Handle,
        frame: Placement,
    },
}

/// Returns the frame of the selection and its handles. The frame of a single entity is its box.
fn get_handles(tab: TabRef, point_size: f64) -> Option<(Placement, Vec<(Handle, DVec2)>)> {
    let mut placement = get_transform_frame(tab.map(), &tab.view.selection.objects)?;
    let is_plain = |located: &LocatedObject| tab.map().tile_of(located.object).is_none();
    let entity_size = tab.single_selected_object().filter(is_plain).and_then(|located| get_entity_size(tab, &located));
    if let Some(size) = entity_size {
        placement.frame = Rect::new(placement.frame.bottom_center() - size * dvec2(0.5, 1.0), size);
    }
    Some((placement, list_handles(placement, point_size, entity_size.is_some())))
}

/// Returns the handles of a frame with their positions on the plane. An entity's box does not rotate, and it always has
/// the handles of its sides, so that a thin platform can be lengthened without changing its height.
fn list_handles(
    Placement { plane_from_local, frame }: Placement,
    point_size: f64,
    is_entity: bool,
) -> Vec<(Handle, DVec2)> {
    let size = frame.size();
    let get_position = |side: DVec2, gap: f64| {
        plane_from_local.transform_point2(frame.center() + side * (size / 2.0 + gap * point_size))
    };
    let has_handle = |side: &DVec2| {
        if is_entity {
            let is_corner = side.x != 0.0 && side.y != 0.0;
            return *side != DVec2::ZERO && (!is_corner || size.min_element() > MIN_HANDLE_SIDE * point_size);
        }
        let fits_axis = |axis: usize| {
            if side[axis] == 0.0 {
                size[axis] > MIN_HANDLE_SIDE * point_size || size[axis] == 0.0
            } else {
                size[axis] > 0.0
            }
        };
        *side != DVec2::ZERO && fits_axis(0) && fits_axis(1)
    };
    let sides = to_block(IVec2::ZERO).grown(1).cells().map(|side| side.as_dvec2()).filter(has_handle);
    let mut handles: Vec<_> = sides.map(|side| (Handle::Resize(side), get_position(side, RESIZE_HANDLE_GAP))).collect();
    if size != DVec2::ZERO && !is_entity {
        handles.push((Handle::Rotate, get_position(DVec2::NEG_Y, ROTATE_HANDLE_GAP)));
    }
    handles
}

fn resize_selection(tab: &mut TabMut, frame: &Placement, side: DVec2, start: DVec2, pointer: Pointer) {
    let old_size = frame.frame.size();
    let pivot = frame.frame.center() - side * old_size / 2.0;
    let dragged_edge = frame.plane_from_local.transform_point2(pivot + side * old_size) + pointer.position - start;
    let snapped_edge = Pointer { position: dragged_edge, ..pointer }.to_snapped_position(tab.as_ref());
    let minimum_size = if pointer.snaps { tab.map().projection().object_cell.min(old_size) } else { DVec2::ONE };
    let new_size = ((frame.plane_from_local.inverse().transform_point2(snapped_edge) - pivot) * side).max(minimum_size);
    let mut scale = DVec2::select(side.cmpeq(DVec2::ZERO), DVec2::ONE, new_size / old_size);
    if pointer.shift {
        scale = DVec2::splat(if side.x == 0.0 { scale.y } else { scale.x });
    }
    if !scale.abs_diff_eq(DVec2::ONE, 1e-9) {
        fit_selected_entities(tab, EditKind::ResizeObjects);
        edit_selection(tab, EditKind::ResizeObjects, |map, handles| scale_objects(map, handles, frame, pivot, scale));
    }
}

fn rotate_selection(tab: &mut TabMut, frame: &Placement, start: DVec2, pointer: Pointer) {
    let pivot = frame.plane_from_local.transform_point2(frame.frame.center());
    let step = if pointer.snaps { ROTATION_SNAP_DEGREES } else { 1.0 };
    let degrees = ((start - pivot).angle_to(pointer.position - pivot).to_degrees() / step).round() * step;
    if degrees.is_finite() {
        edit_selection(tab, EditKind::RotateObjects, |map, handles| rotate_objects(map, handles, pivot, degrees));
    }
}

/// Returns whether an object is about as large as the game's screen, as a room is.
fn covers_screen(tab: TabRef, handle: ObjectHandle) -> bool {
    let screen_size = get_screen_size(tab.map(), tab.project()).as_dvec2() * tab.map().projection().tile_size;
    locate_object(tab.map(), handle)
        .is_some_and(|located| located.placement.frame.size().cmpge(screen_size * 0.75).all())
}

fn select_object(tab: &mut TabMut, handle: ObjectHandle, mode: SelectionMode) {
    tab.view.selection.select_objects(vec![handle], mode);
    tab.view.layer = Some(handle.layer);
}

impl Tool for SelectTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let tab = tab.as_ref();
        if let Some((frame, handles)) = get_handles(tab, pointer.point_size)
            && !frame.frame.contains(frame.plane_from_local.inverse().transform_point2(pointer.position))
            && let Some((handle, _)) = handles.into_iter().find(|(_, position)| pointer.is_near(*position))
        {
            *self = Self::Transforming { start: pointer.position, handle, frame };
            return;
        }
        let hits = pointer.find_objects(tab);
        let selected_index = hits.iter().position(|hit| tab.view.selection.contains_object(hit.handle.object));
        let hit_index = selected_index.filter(|_| pointer.alt).map_or(0, |index| (index + 1) % hits.len());
        *self = match hits.get(hit_index) {
            Some(hit) => Self::Pressed { start: pointer, hit: hit.handle },
            None => Self::Marquee { start: pointer, end: pointer.position },
        };
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        match *self {
            Self::Pressed { start, hit } if pointer.is_dragged_from(start.position) => {
                *self = Self::Moving { start: start.position, hit, moved_offset: DVec2::ZERO };
                if !tab.view.selection.contains_object(hit.object) {
                    // A drag inside an unselected room selects its content instead of moving it.
                    if covers_screen(tab.as_ref(), hit) {
                        *self = Self::Marquee { start, end: pointer.position };
                    } else {
                        select_object(tab, hit, if start.shift { SelectionMode::Add } else { SelectionMode::Replace });
                    }
                }
                self.handle_drag(tab, pointer);
            }
            Self::Marquee { ref mut end, .. } => *end = pointer.position,
            Self::Moving { start, hit, ref mut moved_offset } => {
                let remaining_offset = pointer.position - start - *moved_offset;
                let step = match locate_object(tab.map(), hit) {
                    Some(located) if pointer.snaps => {
                        let is_entity = tab.as_ref().get_kind(&located).is_some_and(|kind| !kind.is_zone);
                        snap_offset(&tab.map().projection(), &located, is_entity, remaining_offset)
                    }
                    _ => remaining_offset.round(),
                };
                if step.length() > 1e-6 {
                    *moved_offset += step;
                    edit_selection(tab, EditKind::MoveObjects, |map, handles| move_objects(map, handles, step));
                }
            }
            Self::Transforming { start, handle, frame } => {
                // Each move starts from the original objects, so that rounding errors do not accumulate.
                tab.roll_back();
                match handle {
                    Handle::Resize(side) => resize_selection(tab, &frame, side, start, pointer),
                    Handle::Rotate => rotate_selection(tab, &frame, start, pointer),
                }
            }
            Self::Idle | Self::Pressed { .. } => {}
        }
    }

    fn handle_release(&mut self, tab: &mut TabMut, _: Pointer) {
        match std::mem::replace(self, Self::Idle) {
            Self::Pressed { start, hit } => {
                let mode = match start.get_selection_mode() {
                    SelectionMode::Replace => SelectionMode::Replace,
                    _ if tab.view.selection.contains_object(hit.object) => SelectionMode::Subtract,
                    _ => SelectionMode::Add,
                };
                select_object(tab, hit, mode);
            }
            Self::Marquee { start, end } => {
                let area = Rect::around([start.position, end]);
                let handles = if start.position == end {
                    Vec::new()
                } else {
                    find_objects_touching(&get_displayed_map(tab.as_ref()), area)
                };
                tab.view.selection.select_objects(handles, start.get_selection_mode());
            }
            Self::Idle | Self::Moving { .. } | Self::Transforming { .. } => {}
        }
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let mut overlays = Vec::new();
        match self {
            Self::Marquee { start, end } => {
                overlays.push(ToolOverlay::Line {
                    points: Rect::around([start.position, *end]).corners().into(),
                    is_closed: true,
                });
            }
            Self::Moving { .. } => {}
            Self::Idle | Self::Pressed { .. } | Self::Transforming { .. } => {
                let point_size = pointer.map_or(1.0 / tab.view.viewport.zoom, |pointer| pointer.point_size);
                for (_, position) in get_handles(tab, point_size).into_iter().flat_map(|(_, handles)| handles) {
                    let is_highlighted = pointer.is_some_and(|pointer| pointer.is_near(position));
                    overlays.push(ToolOverlay::Handle { position, is_highlighted });
                }
            }
        }
        if matches!(self, Self::Idle)
            && let Some(pointer) = pointer
            && let Some(LocatedObject { object, placement, .. }) = pointer.find_objects(tab).first()
        {
            let is_closed = !matches!(object.shape, Shape::Polyline(_));
            overlays.push(ToolOverlay::Line { points: placement.outline(&object.shape), is_closed });
        }
        overlays
    }
}
