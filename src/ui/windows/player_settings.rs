//! The window of volumes and bindings, in the editor and in `playtile play`.

use egui::{Align2, Button, Context, Key, Modifiers, ScrollArea, Slider, Ui, Vec2, Window, vec2};

use crate::Keyword;
use crate::devices::Devices;
use crate::editor::Editor;
use crate::editor::panels::WindowKind;
use crate::engine::Button as GameButton;
use crate::player::{Bindings, Control, PhysicalKey};
use crate::ui::theme::WARNING_COLOR;
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph, show_icon_button};
use crate::ui::widgets::rows::{show_labelled_row, show_section};
use crate::ui::windows::show_floating_window;

const TITLE: &str = "Volume and Controls";
const WINDOW_SIZE: Vec2 = vec2(520.0, 480.0);
const BUTTON_LABEL_WIDTH: f32 = 56.0;

pub fn show_player_settings(context: &Context, editor: &mut Editor) {
    show_floating_window(context, editor, WindowKind::PlayerSettings, TITLE, WINDOW_SIZE, |ui, editor| {
        show_contents(ui, editor.devices_mut())
    });
}

/// Shows the window over a game while `is_open` is set. F1 toggles it, Escape closes it, and M mutes unless it is bound.
pub fn show_player_window(context: &Context, devices: &mut Devices, is_open: &mut bool) {
    let consume_key = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    *is_open ^= consume_key(Key::F1) || (*is_open && consume_key(Key::Escape));
    if devices.settings.bindings.find_button(Control::Key(PhysicalKey::KeyM)).is_none() {
        devices.settings.muted ^= consume_key(Key::M);
    }
    let window = Window::new(TITLE).open(is_open).collapsible(false).default_size(WINDOW_SIZE);
    window.anchor(Align2::CENTER_CENTER, Vec2::ZERO).show(context, |ui| show_contents(ui, devices));
    if !*is_open {
        devices.rebinding_button = None;
    }
    devices.update_settings();
    for error in devices.take_errors() {
        eprintln!("{error}");
    }
}

/// Shows why there is no sound, if the device could not be opened.
pub fn show_device_error(ui: &mut Ui, devices: &Devices) {
    if let Some(error) = devices.audio.get_device_error() {
        ui.colored_label(WARNING_COLOR, format_icon_label("volume-off", &format!("No audio output: {error}.")));
    }
}

fn show_contents(ui: &mut Ui, devices: &mut Devices) {
    ScrollArea::vertical().show(ui, |ui| {
        show_volume_row(ui, "Volume", &mut devices.settings.volume);
        show_volume_row(ui, "Music volume", &mut devices.settings.music_volume);
        show_labelled_row(ui, "Mute", "", |ui| ui.checkbox(&mut devices.settings.muted, ""));
        show_device_error(ui, devices);
        show_section(ui, "Controls", |ui| {
            let is_changed = devices.settings.bindings != Bindings::default();
            if is_changed && show_icon_button(ui, "rotate-ccw", "Reset the controls").clicked() {
                devices.settings.bindings = Bindings::default();
            }
        });
        for &(button, word) in GameButton::WORDS {
            ui.horizontal_wrapped(|ui| show_binding_row(ui, devices, button, word));
        }
        ui.weak("Click a key or button to remove it. On a gamepad, Start pauses and Select restarts.");
        show_section(ui, "Gamepads", |_| {});
        for name in devices.gamepads.iter_names() {
            ui.label(format_icon_label("gamepad-2", name));
        }
        if devices.gamepads.iter_names().next().is_none() {
            ui.weak("None is connected. Plug one in at any time.");
        }
    });
}

fn show_volume_row(ui: &mut Ui, label: &str, volume: &mut f32) {
    show_labelled_row(ui, label, "", |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 70.0).max(40.0);
        let mut percent = (*volume * 100.0).round();
        if ui.add(Slider::new(&mut percent, 0.0..=100.0).integer().suffix("%")).changed() {
            *volume = percent / 100.0;
        }
    });
}

fn show_binding_row(ui: &mut Ui, devices: &mut Devices, button: GameButton, word: &str) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let label_width = ui.label(format!("{}{}", word[..1].to_uppercase(), &word[1..])).rect.width();
    ui.add_space(BUTTON_LABEL_WIDTH - label_width);
    let mut controls: Vec<Control> = devices.settings.bindings.iter_controls(button).collect();
    controls.sort_by_key(|control| control.is_gamepad());
    if controls.is_empty() {
        ui.colored_label(WARNING_COLOR, "Not bound");
    }
    for control in controls {
        let (icon, noun) = if control.is_gamepad() { ("gamepad-2", "button") } else { ("keyboard", "key") };
        let help = format!("Remove the {noun} {control}");
        let response = ui.button(format!("{} {control}", get_icon_glyph(icon)));
        if response.accessible_name(&help).on_hover_text(&help).clicked() {
            devices.settings.bindings.unbind(control);
        }
    }
    if devices.rebinding_button == Some(button) {
        if ui.add(Button::new("Press a key or button…").selected(true)).on_hover_text("Esc cancels").clicked() {
            devices.rebinding_button = None;
        }
    } else if show_icon_button(ui, "plus", &format!("Add a key or button for {word}")).clicked() {
        devices.rebinding_button = Some(button);
    }
}
