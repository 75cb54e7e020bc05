//! Pointer input on the canvas of the world view.

use egui::{CursorIcon, Event, Key, Modifiers, PointerButton, Popup, Pos2, Response, Ui};

use crate::editor::Editor;
use crate::editor::ids::ActionId;
use crate::editor::tools::Pointer;
use crate::editor::view::world::{WorldDrag, WorldMarker};
use crate::editor::workflows::world::navigation::go_to_map;
use crate::editor::workflows::world::pointer::{
    move_world_pointer, press_world_primary, press_world_secondary, release_world_pointer,
};
use crate::ui::canvas::Canvas;
use crate::ui::canvas::input::{create_pointer_at, is_canvas_accepting};
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::widgets::actions::show_menu_items;

impl Canvas {
    pub(super) fn handle_world_input(&mut self, ui: &Ui, response: &Response, editor: &mut Editor) {
        let (events, modifiers, latest_position) =
            ui.input(|input| (input.events.clone(), input.modifiers, input.pointer.latest_pos()));
        let is_space_down = ui.input(|input| input.key_down(Key::Space)) && !ui.ctx().text_edit_focused();
        let create_pointer = |canvas: &Self, editor: &Editor, position: Pos2, modifiers: Modifiers| -> Pointer {
            create_pointer_at(editor, canvas.surface(editor.world().viewport), position, modifiers)
        };
        let was_popup_open = Popup::is_any_open(ui.ctx());
        for event in events {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if is_canvas_accepting(ui, response, editor, pos) =>
                {
                    ui.memory_mut(egui::Memory::stop_text_input);
                    let pointer = create_pointer(self, editor, pos, modifiers);
                    match button {
                        PointerButton::Primary if !is_space_down => press_world_primary(editor.world_mut(), pointer),
                        PointerButton::Secondary => press_world_secondary(editor.world_mut(), pointer),
                        _ => {}
                    }
                }
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, modifiers } => {
                    release_world_pointer(editor, create_pointer(self, editor, pos, modifiers));
                }
                Event::WindowFocused(false) => editor.world_mut().drag = None,
                event => {
                    if let Some(position) =
                        latest_position.filter(|position| is_canvas_accepting(ui, response, editor, *position))
                    {
                        let position = to_dvec2(position - self.rect.min) * self.pixels_per_point;
                        self.pointer_input.handle_wheel(&event, editor, position, self.pixels_per_point);
                    }
                }
            }
        }
        let is_panning = response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Primary) && is_space_down && editor.world().drag.is_none();
        if is_panning {
            editor.world_mut().viewport.pan(to_dvec2(response.drag_delta()) * self.pixels_per_point);
        }
        if let Some(position) = latest_position {
            let pointer = create_pointer(self, editor, position, modifiers);
            move_world_pointer(editor.world_mut(), pointer);
        }
        let is_moving = matches!(editor.world().drag, Some(WorldDrag::Move { offset: Some(_), .. }));
        if is_moving || is_panning || is_space_down && response.hovered() {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        response.context_menu(|ui| show_context_menu(ui, editor));
        if was_popup_open && !Popup::is_any_open(ui.ctx()) {
            editor.world_mut().menu_position = None;
        }
    }
}

fn show_context_menu(ui: &mut Ui, editor: &mut Editor) {
    let ids: &[ActionId] = if editor.world().selection.is_empty() {
        &[ActionId::NewWorldMap, ActionId::AddWorldMap]
    } else {
        &[ActionId::EditWorldMap, ActionId::SetStartMap, ActionId::DuplicateWorldMaps, ActionId::RemoveWorldMaps]
    };
    show_menu_items(ui, editor, ids);
}

/// Opens a map after a click on its marker, or a double click on the map.
pub(super) fn handle_clicks(
    response: &Response,
    editor: &mut Editor,
    surface: Surface,
    hovered_marker: Option<WorldMarker>,
) {
    if let Some(marker) = hovered_marker {
        if response.clone().on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(&marker.label).clicked()
        {
            go_to_map(editor, &marker.map_path, marker.position);
        }
    } else if response.double_clicked()
        && let Some(position) = response.interact_pointer_pos()
        && let Some(map) = editor.world().scene.layout.find_map_at(surface.to_map_position(position)).cloned()
    {
        go_to_map(editor, &map.path, None);
    }
}
