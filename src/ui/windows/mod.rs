//! Floating windows and modal dialogs.

pub mod command_palette;
pub mod dialog;
pub mod form;
pub mod game_settings;
pub mod kind_editor;
pub mod path_dialog;
pub mod player_settings;
pub mod preview;
pub mod rule_editor;
pub mod shortcuts;
pub mod sounds;
pub mod template_editor;
pub mod terrain_setup;
pub mod tileset_editor;
pub mod type_editor;

use egui::{Align2, Context, Id, Modal, Order, Ui, Vec2, Window, vec2};

use crate::editor::Editor;
use crate::editor::panels::WindowKind;

/// Shows a floating window while `kind` is open, and closes `kind` with it.
pub fn show_floating_window(
    context: &Context,
    editor: &mut Editor,
    kind: WindowKind,
    title: &str,
    size: Vec2,
    add_contents: impl FnOnce(&mut Ui, &mut Editor),
) {
    show_aligned_window(context, editor, kind, title, size, Align2::CENTER_CENTER, add_contents);
}

/// As [`show_floating_window`], for a window that first appears at `alignment` within the main window.
pub fn show_aligned_window(
    context: &Context,
    editor: &mut Editor,
    kind: WindowKind,
    title: &str,
    size: Vec2,
    alignment: Align2,
    add_contents: impl FnOnce(&mut Ui, &mut Editor),
) {
    let mut is_open = editor.panels().is_open(kind);
    if !is_open {
        return;
    }
    let bounds = context.content_rect().shrink2(vec2(8.0, 40.0));
    let window = Window::new(title)
        .open(&mut is_open)
        .collapsible(false)
        .default_size(size.min(bounds.size() - vec2(30.0, 70.0)))
        .constrain_to(bounds);
    window.pivot(alignment).default_pos(alignment.pos_in_rect(&bounds)).show(context, |ui| add_contents(ui, editor));
    if !is_open {
        editor.panels_mut().close_window(kind);
    }
}

/// Creates a modal that stays above all windows and below all popups.
///
/// By default egui gives modals and popups the same `Order`, within which a dropdown list can sort behind its dialog.
pub fn create_modal(context: &Context, id: Id) -> Modal {
    let area = Modal::default_area(id).order(Order::Middle);
    context.move_to_top(area.layer());
    Modal::new(id).area(area)
}
