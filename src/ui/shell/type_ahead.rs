//! Holds back key presses while the focus may be moving, so that fast typing in slow frames reaches the right field.

use std::collections::VecDeque;

use egui::{Context, Event, Key, Plugin, RawInput, Ui};

/// A new field or dialog is laid out in the frame after its trigger, and a dialog is invisible in that frame.
const FOCUS_DELAY_FRAMES: u32 = 2;

/// An egui plugin that queues input events in their original order.
#[derive(Default)]
pub struct TypeAheadBuffer {
    queue: VecDeque<Event>,
    /// The number of frames, including the current one, in which no key press or text is delivered.
    blocked_frame_count: u32,
}

fn may_move_focus(event: &Event) -> bool {
    match event {
        Event::Key { key, pressed: true, repeat: false, modifiers, .. } => {
            matches!(key, Key::Enter | Key::F2) || *key == Key::P && modifiers.command
        }
        Event::PointerButton { pressed, .. } => !pressed,
        _ => false,
    }
}

impl Plugin for TypeAheadBuffer {
    fn debug_name(&self) -> &'static str {
        "TypeAheadBuffer"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.queue.extend(input.events.drain(..));
        self.blocked_frame_count = self.blocked_frame_count.saturating_sub(1);
        let is_typing = |event: &Event| matches!(event, Event::Text(_) | Event::Key { pressed: true, .. });
        while let Some(event) = self.queue.pop_front_if(|event| self.blocked_frame_count == 0 || !is_typing(event)) {
            if may_move_focus(&event) {
                self.blocked_frame_count = 1 + FOCUS_DELAY_FRAMES;
            }
            input.events.push(event);
        }
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if self.blocked_frame_count > 0 {
            ui.ctx().request_repaint();
        }
    }
}
