//! Pointer input on the canvas. Tools receive raw events, because egui reports a drag only after a minimum distance.

use egui::{CursorIcon, Event, Modifiers, PointerButton, Popup, Pos2, Response, Ui};

use crate::editor::Editor;
use crate::editor::actions::get_action;
use crate::editor::commands::parallax::get_current_layer_shift;
use crate::editor::control::gestures::{clear_pointer, end_gesture, move_pointer, release_pointer};
use crate::editor::control::play_session::is_game_running;
use crate::editor::ids::ActionId;
use crate::editor::tools::{Pointer, Scope};
use crate::editor::view::viewport::Viewport;
use crate::editor::workflows::pointer_input::{press_primary, press_secondary};
use crate::geometry::DVec2;
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::widgets::actions::show_menu_items;

/// The pointer state that persists between frames.
#[derive(Default)]
pub struct PointerInput {
    /// The button that was pressed on the canvas, and whether its drag pans.
    held_button: Option<(PointerButton, bool)>,
    /// The accumulated wheel distance below one zoom step, in points.
    wheel_remainder: f32,
    /// The parallax shift of the current layer. It is constant during a drag, which may change that layer.
    layer_shift: DVec2,

    /// Whether the last press allows the object context menu.
    has_context_menu: bool,
}

/// Returns whether input at `pos` is meant for the canvas of `response`.
pub(super) fn is_canvas_accepting(ui: &Ui, response: &Response, editor: &Editor, pos: Pos2) -> bool {
    // Excludes a 3-point border, which the panels' resize handles overlap.
    response.rect.shrink(3.0).contains(pos)
        && ui.ctx().layer_id_at(pos) == Some(ui.layer_id())
        && editor.dialogs().is_empty()
        && !Popup::is_any_open(ui.ctx())
        && ui.ctx().memory(|memory| memory.top_modal_layer().is_none())
}

pub(super) fn create_pointer_at(editor: &Editor, surface: Surface, pos: Pos2, modifiers: Modifiers) -> Pointer {
    Pointer {
        position: surface.to_map_position(pos),
        point_size: surface.points_per_unit().recip(),
        shift: modifiers.shift,
        command: modifiers.command,
        alt: modifiers.alt,
        snaps: editor.settings().snap != modifiers.command,
    }
}

impl PointerInput {
    pub fn handle_events(&mut self, ui: &mut Ui, response: &Response, editor: &mut Editor) {
        let pixels_per_point = f64::from(ui.pixels_per_point());
        let canvas_origin = response.rect.min;
        let (events, modifiers, hover_position) =
            ui.input(|input| (input.events.clone(), input.modifiers, input.pointer.latest_pos()));
        let is_space_down = ui.input(|input| input.key_down(egui::Key::Space))
            && !is_game_running(editor)
            && !ui.ctx().text_edit_focused();
        if self.held_button.is_none() {
            self.layer_shift = editor.active_tab().map(get_current_layer_shift).unwrap_or_default();
        }
        let layer_shift = self.layer_shift;
        let create_pointer = |editor: &Editor, pos: Pos2, modifiers: Modifiers| {
            let viewport = editor.active_tab().map(|tab| tab.view.viewport).unwrap_or_default();
            let surface = Surface::new(canvas_origin, viewport.origin(), viewport.zoom, pixels_per_point);
            create_pointer_at(editor, surface.translated(layer_shift), pos, modifiers)
        };
        let mut last_position = hover_position.map(|pos| pos - ui.input(|input| input.pointer.delta()));
        for event in events {
            match (event, self.held_button) {
                (Event::PointerButton { pos, button, pressed: true, modifiers }, None)
                    if is_canvas_accepting(ui, response, editor, pos) =>
                {
                    let is_panning = button == PointerButton::Middle || is_space_down;
                    self.held_button = Some((button, is_panning));
                    last_position = Some(pos);
                    ui.memory_mut(egui::Memory::stop_text_input);
                    self.has_context_menu =
                        editor.tools().tool_type().scope == Scope::Objects && !editor.tools().tool().is_busy();
                    let pointer = create_pointer(editor, pos, modifiers);
                    match button {
                        PointerButton::Primary if !is_panning => press_primary(editor, pointer),
                        PointerButton::Secondary if !is_panning => press_secondary(editor, pointer),
                        _ => {}
                    }
                }
                (Event::PointerButton { pos, button, pressed: false, modifiers }, Some((held_button, _)))
                    if button == held_button =>
                {
                    self.held_button = None;
                    release_pointer(editor, create_pointer(editor, pos, modifiers));
                }
                (Event::PointerMoved(pos), Some((_, true))) => {
                    let delta = pos - last_position.replace(pos).unwrap_or(pos);
                    change_viewport(editor, |viewport| viewport.pan(to_dvec2(delta) * pixels_per_point));
                }
                // Only tile strokes need every intermediate position.
                (Event::PointerMoved(pos), Some(_)) if editor.tools().tool_type().scope == Scope::Tiles => {
                    move_pointer(editor, create_pointer(editor, pos, modifiers))
                }
                (Event::WindowFocused(false), Some(_)) => {
                    self.held_button = None;
                    end_gesture(editor);
                }
                (event, _) => {
                    if let Some(pos) = hover_position
                        && is_canvas_accepting(ui, response, editor, pos)
                    {
                        self.handle_wheel(
                            &event,
                            editor,
                            to_dvec2(pos - canvas_origin) * pixels_per_point,
                            pixels_per_point,
                        );
                    }
                }
            }
        }
        match hover_position.filter(|pos| self.held_button.is_some() || is_canvas_accepting(ui, response, editor, *pos))
        {
            Some(pos) => move_pointer(editor, create_pointer(editor, pos, modifiers)),
            None if self.held_button.is_none() => clear_pointer(editor),
            None => {}
        }

        if editor.tools().pointer().is_some() && (is_space_down || matches!(self.held_button, Some((_, true)))) {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        if editor.tools().pointer().is_some() && editor.tools().link_mode().is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        if self.has_context_menu {
            response.context_menu(|ui| show_object_menu(ui, editor));
        }
    }

    pub(super) fn handle_wheel(&mut self, event: &Event, editor: &mut Editor, position: DVec2, pixels_per_point: f64) {
        match *event {
            Event::Zoom(factor) => {
                change_viewport(editor, |viewport| viewport.zoom_at(position, viewport.zoom * f64::from(factor)))
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => {
                let points = if unit == egui::MouseWheelUnit::Point { delta } else { delta * 60.0 };
                if !modifiers.command {
                    let delta = if modifiers.shift && points.x == 0.0 { points.yx() } else { points };
                    return change_viewport(editor, |viewport| viewport.pan(to_dvec2(delta) * pixels_per_point));
                }
                self.wheel_remainder += points.y;
                if self.wheel_remainder.abs() >= 40.0 {
                    let is_zooming_in = std::mem::take(&mut self.wheel_remainder) > 0.0;
                    let get_zoom = if is_zooming_in { Viewport::get_larger_zoom } else { Viewport::get_smaller_zoom };
                    change_viewport(editor, |viewport| viewport.zoom_at(position, get_zoom(viewport)));
                }
            }
            _ => {}
        }
    }
}

/// Applies `change` to the viewport, unless the running game's camera controls it.
fn change_viewport(editor: &mut Editor, change: impl FnOnce(&mut Viewport)) {
    if editor.world().is_shown {
        change(&mut editor.world_mut().viewport);
        return;
    }
    if is_game_running(editor) {
        return;
    }
    if let Some(play) = editor.play_mut() {
        play.follows_camera = false;
    }
    if let Some(tab) = editor.active_tab_mut() {
        change(&mut tab.view.viewport);
    }
}

fn show_object_menu(ui: &mut Ui, editor: &mut Editor) {
    show_menu_items(
        ui,
        editor,
        &[ActionId::Cut, ActionId::Copy, ActionId::PasteInPlace, ActionId::Duplicate, ActionId::Delete],
    );
    ui.separator();
    show_menu_items(
        ui,
        editor,
        &[ActionId::FlipHorizontally, ActionId::RotateRight, ActionId::RaiseToTop, ActionId::LowerToBottom],
    );
    ui.separator();
    let is_enabled = |id| get_action(id).is_enabled(editor);
    let ids: &[_] = if is_enabled(ActionId::EditPrefab) {
        &[ActionId::EditPrefab, ActionId::UpdateInstances, ActionId::ResetInstance, ActionId::DetachInstance]
    } else if is_enabled(ActionId::DetachTemplate) {
        &[ActionId::EditTemplate, ActionId::ApplyToTemplate, ActionId::ResetToTemplate, ActionId::DetachTemplate]
    } else {
        &[ActionId::SaveAsTemplate, ActionId::MakePrefab]
    };
    show_menu_items(ui, editor, ids);
}
