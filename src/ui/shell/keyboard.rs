//! Keyboard shortcuts.

use egui::{Context, Event, Id, Key, KeyboardShortcut, Modifiers, Popup};

use crate::editor::Editor;
use crate::editor::actions::{Action, find_action_for_shortcut, run_action};
use crate::editor::control::gestures::{cancel_gesture, finish_gesture, roll_back};
use crate::editor::control::play_session::is_game_running;
use crate::editor::panels::WindowKind;
use crate::ui::panels::script_editor::has_script_focus;

/// Parses a shortcut in the notation of `Action::keys`, such as `Ctrl+Shift+S`.
fn parse_shortcut(text: &str) -> Option<KeyboardShortcut> {
    let modifiers = Modifiers {
        command: text.contains("Ctrl+"),
        shift: text.contains("Shift+"),
        alt: text.contains("Alt+"),
        ..Modifiers::NONE
    };
    Some(KeyboardShortcut::new(modifiers, Key::from_name(text.rsplit('+').next()?)?))
}

/// Formats the first shortcut of `action` with the platform's modifier names.
pub fn format_shortcut(context: &Context, action: &Action) -> String {
    let command = if context.os().is_mac() && !action.keys.ends_with("Tab") { "Cmd" } else { "Ctrl" };
    let first = action.keys.split_whitespace().next().unwrap_or_default();
    [("Ctrl", command), ("Equals", "="), ("Minus", "-"), ("Slash", "/"), ("Escape", "Esc")]
        .iter()
        .fold(first.into(), |text: String, (name, symbol)| text.replace(name, symbol))
}

/// Returns the key press in `event`. egui reports the clipboard shortcuts as `Copy`, `Cut` and `Paste` events.
fn get_pressed_key(event: &Event, held_modifiers: Modifiers) -> Option<(Key, Modifiers)> {
    // On Windows, Shift+Delete and Shift+Insert also produce clipboard events.
    let with_command = if held_modifiers.command { held_modifiers } else { Modifiers::COMMAND };
    match event {
        // macOS reserves Cmd+Tab, so Ctrl+Tab counts as the command shortcut.
        Event::Key { key: Key::Tab, pressed: true, modifiers, .. } => {
            Some((Key::Tab, Modifiers { command: modifiers.ctrl || modifiers.command, ..*modifiers }))
        }
        Event::Key { key, pressed: true, modifiers, .. } => Some((*key, *modifiers)),
        Event::Copy => Some((Key::C, with_command)),
        Event::Cut => Some((Key::X, with_command)),
        Event::Paste(_) | Event::PasteImage(_) => Some((Key::V, with_command)),
        _ => None,
    }
}

/// Runs the shortcuts among this frame's events, except those that a modal, popup or text field handles.
pub fn handle_keyboard(context: &Context, editor: &mut Editor) {
    let is_modal = |editor: &Editor| {
        !editor.dialogs().is_empty()
            || [WindowKind::CommandPalette, WindowKind::FileFinder]
                .into_iter()
                .any(|window| editor.panels().is_open(window))
    };
    if is_modal(editor) || Popup::is_any_open(context) {
        return;
    }
    // egui clears the focus on Escape before this runs, so the previous frame's focus counts too.
    let is_typing =
        context.text_edit_focused() || context.data(|data| data.get_temp(Id::unique("was typing"))) == Some(true);
    let (events, held_modifiers) = context.input(|input| (input.events.clone(), input.modifiers));
    for event in &events {
        let Some((key, modifiers)) = get_pressed_key(event, held_modifiers).filter(|_| !is_modal(editor)) else {
            continue;
        };
        let is_function_key = key.name().len() > 1 && key.name().starts_with('F');
        // Escape cancels the edit of a field, but must not discard what was typed into a script.
        if is_typing && key == Key::Escape && editor.panels().open_script.is_none() {
            roll_back(editor);
        }
        let edits_text = [Key::A, Key::C, Key::V, Key::X].contains(&key) || key.name().len() > 1;
        if is_typing && !is_function_key && (!modifiers.command || edits_text) {
            continue;
        }

        let keeps_focus = !is_function_key && has_script_focus(context, editor);
        if dispatch_key(editor, key, modifiers) {
            context.input_mut(|input| input.events.retain(|other| other != event));
            if !keeps_focus {
                context.memory_mut(egui::Memory::stop_text_input);
            }
        }
    }
    if !is_typing {
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
}

/// Records whether a text field has focus, for `handle_keyboard` in the next frame.
pub fn record_text_focus(context: &Context) {
    let is_typing = context.text_edit_focused();
    context.data_mut(|data| data.insert_temp(Id::unique("was typing"), is_typing));
}

/// Runs the command bound to `key` with `modifiers`. Returns whether there was one.
fn dispatch_key(editor: &mut Editor, key: Key, modifiers: Modifiers) -> bool {
    if key == Key::Escape && (cancel_gesture(editor) || editor.panels_mut().close_top_window()) {
        return true;
    }
    if key == Key::Enter && editor.tools().tool().is_busy() {
        finish_gesture(editor);
        return true;
    }
    let matches_shortcut = |shortcut: KeyboardShortcut, shift: bool| {
        let expected = shortcut.modifiers;
        shortcut.logical_key == key
            && (expected.command, expected.shift, expected.alt) == (modifiers.command, shift, modifiers.alt)
    };
    let find_action = |shift| {
        find_action_for_shortcut(editor, |text| {
            parse_shortcut(text).is_some_and(|shortcut| matches_shortcut(shortcut, shift))
        })
    };
    // Shift may be held as the game's run button, or because the keyboard layout needs it for this symbol.
    let shift_is_incidental = is_game_running(editor) || [Key::Plus, Key::Equals, Key::Slash, Key::Num0].contains(&key);
    let action = find_action(modifiers.shift).or_else(|| find_action(modifiers.shift && !shift_is_incidental));
    let Some(action) = action else { return false };
    run_action(editor, action);
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_shortcut_and_icon_exists() {
        for action in crate::editor::actions::list_actions() {
            assert!(
                action.keys.split_whitespace().all(|text| super::parse_shortcut(text).is_some()),
                "{}",
                action.keys
            );
            assert_eq!(
                crate::ui::widgets::buttons::get_icon_glyph(action.icon).is_empty(),
                action.icon.is_empty(),
                "{}",
                action.icon
            );
        }
    }
}
