//! The tools that add an object by dragging its box: zones, rectangles, ellipses and text; and points.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layers::require_object_layer;
use crate::editor::commands::objects::{add_objects_to_current_layer, edit_selected_objects};
use crate::editor::document::EditKind;
use crate::editor::edit::new_map::has_bright_background;
use crate::editor::edit::resize::get_screen_size;
use crate::editor::ids::ToolId;
use crate::editor::panels::PaletteTab;
use crate::editor::tab::{TabMut, TabRef};
use crate::geometry::{Color, DVec2, IRect, Rect, dvec2};
use crate::map::{Object, Property, Shape, Text};
use crate::project::binding;

pub const ZONE: ToolType = ToolType {
    id: ToolId::Zone,
    name: "Zone",
    key: "R",
    icon: "square-dashed-mouse-pointer",
    scope: Scope::Objects,
    palette_tab: Some(PaletteTab::Zones),
    hint: "Drag a zone of the picked kind, or click for its usual size. Ctrl toggles snapping.",
    create: || create_tool(create_zone),
};

pub const ELLIPSE: ToolType = ToolType {
    id: ToolId::Ellipse,
    name: "Ellipse",
    key: "C",
    icon: "circle",
    scope: Scope::Objects,
    palette_tab: None,
    hint: "Drag an ellipse. The inspector makes it a capsule.",
    create: || create_tool(|_| Object { shape: Shape::Ellipse, ..Object::default() }),
};

pub const POINT: ToolType = ToolType {
    id: ToolId::Point,
    name: "Point",
    key: "I",
    icon: "map-pin",
    hint: "Click to add a point.",
    create: || create_tool(|_| Object { shape: Shape::Point, ..Object::default() }),
    ..ELLIPSE
};

pub const TEXT: ToolType = ToolType {
    id: ToolId::Text,
    name: "Text",
    key: "E",
    icon: "type",
    hint: "Click or drag to add text, then type.",
    create: || create_tool(create_text),
    ..ELLIPSE
};

/// The fraction of a cell by which a snapped drag may cross a grid line without including the next cell.
const GRID_TOLERANCE: f64 = 0.25;
const DEFAULT_TEXT_SIZE: DVec2 = dvec2(160.0, 20.0);

/// Creates a zone of the chosen kind. A kind that is bound to a layer belongs to a game whose other tools know no
/// defaults, so its default values are stored.
fn create_zone(tab: TabRef) -> Object {
    let mut zone = Object { class: tab.view.tool_options.zone_kind.clone().unwrap_or_default(), ..Object::default() };
    if let Some(kind) = tab.project().rules.zones.get(&zone.class).filter(|kind| !kind.layer.is_empty()) {
        for (name, field) in &kind.fields {
            zone.properties
                .0
                .extend(field.default.as_ref().map(|default| Property::new(name, binding::property(default, field))));
        }
    }
    zone
}

fn create_text(tab: TabRef) -> Object {
    let color = if has_bright_background(tab.map()) { Color::BLACK } else { Color::WHITE };
    let text = Text { text: "Text".into(), wrap: true, color, ..Text::default() };
    Object { shape: Shape::Text(Box::new(text)), ..Object::default() }
}

fn create_tool(create_object: fn(TabRef) -> Object) -> Box<dyn Tool> {
    Box::new(BoxObjectTool { create_object, start: None })
}

/// Returns the box between two pointers in object space. With snapping it covers every cell that the drag entered.
fn get_dragged_area(tab: TabRef, start: Pointer, end: Pointer) -> Rect {
    if !end.snaps {
        return Rect::around([start, end].map(|pointer| Pointer { snaps: false, ..pointer }.to_object_point(tab)));
    }
    let projection = tab.map().projection();
    let to_cells =
        |pointer: Pointer| projection.to_object(pointer.position - tab.layer_offset()) / projection.object_cell;
    let cells = Rect::around([start, end].map(to_cells));
    let tolerance = (cells.size() / 2.0).min(DVec2::splat(GRID_TOLERANCE));
    let [first_cell, last_cell] =
        [cells.min + tolerance, cells.max - tolerance].map(|corner| corner.floor().as_ivec2());
    IRect::spanning(first_cell, last_cell).as_rect().scaled(projection.object_cell)
}

struct BoxObjectTool {
    /// Creates the object without its position and size.
    create_object: fn(TabRef) -> Object,
    start: Option<Pointer>,
}

impl BoxObjectTool {
    fn create_object_at(&self, tab: TabRef, pointer: Pointer) -> Object {
        let object = (self.create_object)(tab);
        let start = self.start.unwrap_or(pointer);
        let is_click = !pointer.is_dragged_from(start.position);
        let is_room = tab.project().rules.kind_named(&object.class).is_some_and(|kind| kind.kind.is_room());
        let cell_size = tab.map().projection().object_cell;
        let area = get_dragged_area(tab, start, pointer);
        let (position, size) = match object.shape {
            Shape::Point => (pointer.to_object_point(tab), DVec2::ZERO),
            Shape::Text(_) if is_click => (area.min, DEFAULT_TEXT_SIZE),
            _ if is_click && is_room => {
                let screen_size = get_screen_size(tab.map(), tab.project());
                (area.min - (screen_size / 2).as_dvec2() * cell_size, screen_size.as_dvec2() * cell_size)
            }
            _ if area.size().min_element() < 1.0 => (area.min, area.size().max(cell_size)),
            _ => (area.min, area.size()),
        };
        Object { position, size, ..object }
    }
}

impl Tool for BoxObjectTool {
    fn focuses_new_object(&self, tab: TabRef) -> bool {
        let object = (self.create_object)(tab);
        matches!(object.shape, Shape::Text(_)) || !object.class.is_empty()
    }

    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let class = (self.create_object)(tab.as_ref()).class;
        self.start = require_object_layer(tab, EditKind::AddObject, &class).then_some(pointer);
        if self.start.is_some() {
            let object = self.create_object_at(tab.as_ref(), pointer);
            add_objects_to_current_layer(tab, EditKind::AddObject, vec![object]);
        }
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        if self.start.is_some() {
            let target = self.create_object_at(tab.as_ref(), pointer);
            edit_selected_objects(tab, EditKind::AddObject, |object| {
                object.position = target.position;
                object.size = target.size;
            });
        }
    }

    fn handle_release(&mut self, _: &mut TabMut, _: Pointer) {
        self.start = None;
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let Some(pointer) = pointer else { return Vec::new() };
        if self.start.is_some() || tab.selected_bounds().is_some_and(|bounds| bounds.contains(pointer.position)) {
            return Vec::new();
        }
        vec![ToolOverlay::Object(self.create_object_at(tab, pointer).into())]
    }
}
