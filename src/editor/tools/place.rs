//! Placing entities, tile objects and template instances.

use super::{Pointer, Scope, Tool, ToolOverlay, ToolType};
use crate::editor::commands::layers::require_object_layer;
use crate::editor::commands::objects::{add_objects_to_current_layer, edit_selected_objects};
use crate::editor::document::{DocumentKind, EditKind};
use crate::editor::edit::objects::find_objects;
use crate::editor::edit::snapping::get_standing_position;
use crate::editor::edit::transform::round_point;
use crate::editor::ids::ToolId;
use crate::editor::panels::PaletteTab;
use crate::editor::tab::{TabMut, TabRef};
use crate::editor::view::tool_options::PlacementItem;
use crate::engine::{CELL, Cell, cell_of_feet};
use crate::geometry::{DVec2, IVec2, dvec2};
use crate::map::{Instance, Name, Object, Orientation};
use crate::project::files;

pub const TOOL: ToolType = ToolType {
    id: ToolId::Place,
    name: "Place",
    key: "T",
    icon: "person-standing",
    scope: Scope::Objects,
    palette_tab: Some(PaletteTab::Entities),
    hint: "Click to place the entity, tile or template that is picked. Ctrl toggles snapping.",
    create: || Box::new(PlaceTool::default()),
};

#[derive(Default)]
struct PlaceTool {
    is_placing: bool,
}

/// In a side view, moves `feet` up by a cell if they are in the top row of the ground.
fn lift_onto_ground(tab: TabRef, feet: DVec2) -> DVec2 {
    let Some(stage) = tab.store.get_cached_stage(tab.id()).filter(|stage| stage.level.world.gravity != 0.0) else {
        return feet;
    };
    let cell = cell_of_feet((feet + tab.layer_offset()) / tab.game_pixel());
    let is_wall = |cell| stage.level.terrain.cell(cell).is_some_and(Cell::is_wall);
    if is_wall(cell) && !is_wall(cell - IVec2::Y) { feet - tab.game_pixel() * dvec2(0.0, CELL) } else { feet }
}

/// Creates an object of the chosen item at the origin.
fn create_object(tab: TabRef) -> Option<Object> {
    let mut object = Object::default();
    match &tab.view.tool_options.placement_item {
        PlacementItem::Entity(name) => {
            object.class = name.clone();
            object.size = tab.project().rules.entities.get(name)?.size * tab.game_pixel();
        }
        PlacementItem::Tile => {
            object.gid = tab.view.tool_options.stamp.get_first_gid()?;
            let tile = tab.map().tile(object.gid)?;
            object.size = tab.assets().art(tile.tileset).pixels(tile.id)?.area.size().as_dvec2();
        }
        PlacementItem::Template(path) => {
            let template = tab.store.find_document(DocumentKind::Template, path)?.current().content.as_template()?;
            let source = files::reference(&tab.map().directory, path).into();
            object.instance = Some(Box::new(Instance { source, ..Instance::default() }));
            object.adopt_template(template.clone());
        }
    }
    Some(object)
}

/// Creates an object of the chosen item under the pointer.
fn create_object_at(tab: TabRef, pointer: Pointer) -> Option<Object> {
    let mut object = create_object(tab)?;
    let map = tab.map();
    if map.orientation == Orientation::Isometric && map.tile_of(&object).is_some() {
        object.position = round_point(pointer.to_object_point(tab));
        return Some(object);
    }
    let projection = map.projection();
    let frame = map.place(&projection, &object).frame;
    let point = projection.to_object(pointer.position - tab.layer_offset());
    let feet = match tab.view.tool_options.placement_item {
        _ if !pointer.snaps => (point + frame.size() * dvec2(0.0, 0.5)).round(),
        PlacementItem::Entity(_) => lift_onto_ground(tab, get_standing_position(&projection, point, frame.size())),
        _ => get_standing_position(&projection, point, frame.size()),
    };
    object.position = round_point(feet - frame.bottom_center());
    Some(object)
}

impl Tool for PlaceTool {
    fn handle_press(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let Some(object) = create_object(tab.as_ref()) else {
            tab.notifications.show_info("Pick an entity or a tile first.");
            return;
        };
        let class = Name::from(tab.map().class_of(&object));
        self.is_placing = require_object_layer(tab, EditKind::PlaceObject, &class);
        if !self.is_placing {
            return;
        }
        // The existing object of a unique kind is moved instead, which keeps its properties.
        let is_unique = tab.project().rules.kind_named(&class).is_some_and(|kind| kind.kind.unique);
        let has_class = |other: &Object| tab.map().class_of(other).eq_ignore_ascii_case(&class);
        if is_unique && let Some(&existing) = find_objects(tab.map(), has_class).first() {
            tab.view.selection.set_objects(vec![existing]);
        } else {
            add_objects_to_current_layer(tab, EditKind::PlaceObject, vec![object]);
        }
        self.handle_drag(tab, pointer);
    }

    fn handle_drag(&mut self, tab: &mut TabMut, pointer: Pointer) {
        let Some(target) = create_object_at(tab.as_ref(), pointer).filter(|_| self.is_placing) else { return };
        let Some(placed) = tab.as_ref().selected_objects().next() else { return };
        let map = tab.map();
        let get_feet_offset = |object: &Object| map.place(&map.projection(), object).frame.bottom_center();
        let position = round_point(target.position + get_feet_offset(&target) - get_feet_offset(placed.object));
        if position != placed.object.position {
            edit_selected_objects(tab, EditKind::PlaceObject, |object| object.position = position);
        }
    }

    fn handle_release(&mut self, _: &mut TabMut, _: Pointer) {
        self.is_placing = false;
    }

    fn get_overlays(&self, tab: TabRef, pointer: Option<Pointer>) -> Vec<ToolOverlay> {
        let preview = pointer.filter(|_| !self.is_placing).and_then(|pointer| create_object_at(tab, pointer));
        Vec::from_iter(preview.map(|object| ToolOverlay::Object(object.into())))
    }
}
