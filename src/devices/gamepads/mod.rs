//! Gamepads, which may be plugged in and out at any time. A platform's backend sends their events from its threads.

#[cfg(target_os = "linux")]
pub mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
use self::linux::watch_gamepads;
#[cfg(not(target_os = "linux"))]
use self::portable::watch_gamepads;
use crate::player::{Controls, GamepadAxis, GamepadButton};

/// A press that waited longer than this was made while the window was hidden, and is ignored.
const MAX_PRESS_AGE: Duration = Duration::from_secs(1);
/// The number of steps to which each direction of an axis is rounded, so that sensor noise does not wake the window.
const AXIS_STEP_COUNT: f32 = 10.0;
/// The deflection up to which an axis counts as centred.
const AXIS_DEAD_ZONE: f32 = 0.2;

/// A change of one gamepad.
#[derive(Clone, Debug, PartialEq)]
pub enum GamepadEvent {
    /// It was plugged in, and has this name.
    Connected(String),
    /// It was unplugged.
    Disconnected,
    /// A button went down (`true`) or up.
    Button(GamepadButton, bool),
    /// An axis has a new value.
    Axis(GamepadAxis, f32),
}

#[derive(Default)]
struct EventQueue {
    /// Each event with its gamepad's id and its time.
    events: Vec<(u32, GamepadEvent, Instant)>,
    /// The last queued value of each axis, by gamepad id and axis.
    axis_values: BTreeMap<(u32, u8), f32>,
}

/// Passes events to a [`Gamepads`] from any thread.
#[derive(Clone)]
pub struct GamepadSender {
    queue: Weak<Mutex<EventQueue>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl GamepadSender {
    /// Whether the [`Gamepads`] still exists.
    pub fn is_open(&self) -> bool {
        self.queue.strong_count() > 0
    }

    /// Queues `event` and wakes the window, unless it is a negligible movement of an axis.
    pub fn send_event(&self, gamepad_id: u32, mut event: GamepadEvent) {
        let Some(queue) = self.queue.upgrade() else { return };
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        if let GamepadEvent::Axis(axis, value) = &mut event {
            *value =
                if value.abs() < AXIS_DEAD_ZONE { 0.0 } else { (*value * AXIS_STEP_COUNT).round() / AXIS_STEP_COUNT };
            if queue.axis_values.insert((gamepad_id, *axis as u8), *value).unwrap_or(0.0) == *value {
                return;
            }
        } else if event == GamepadEvent::Disconnected {
            queue.axis_values.retain(|(id, _), _| *id != gamepad_id);
        }
        queue.events.push((gamepad_id, event, Instant::now()));
        drop(queue);
        (self.wake)();
    }
}

/// The connected gamepads.
#[derive(Default)]
pub struct Gamepads {
    queue: Arc<Mutex<EventQueue>>,
    names: BTreeMap<u32, String>,
}

impl Gamepads {
    /// Starts watching the system's gamepads. `wake` is called from another thread after each event.
    pub fn open(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let gamepads = Self::default();
        let sender = gamepads.create_sender(wake);
        std::thread::spawn(move || watch_gamepads(&sender));
        gamepads
    }

    /// Returns a source of events, which calls `wake` after each.
    pub fn create_sender(&self, wake: impl Fn() + Send + Sync + 'static) -> GamepadSender {
        GamepadSender { queue: Arc::downgrade(&self.queue), wake: Arc::new(wake) }
    }

    /// Applies the events since the previous call to `controls`. Without `has_focus` nothing is pressed, because the
    /// gamepad then controls another program.
    pub fn poll(&mut self, controls: &mut Controls, has_focus: bool) {
        let events = std::mem::take(&mut self.queue.lock().unwrap_or_else(PoisonError::into_inner).events);
        for (gamepad_id, event, sent_at) in events {
            let may_press = has_focus && sent_at.elapsed() < MAX_PRESS_AGE;
            match event {
                GamepadEvent::Connected(name) => _ = self.names.insert(gamepad_id, name),
                GamepadEvent::Disconnected => {
                    self.names.remove(&gamepad_id);
                    controls.disconnect_gamepad(gamepad_id);
                }
                GamepadEvent::Button(button, is_down) => {
                    controls.set_gamepad_button(gamepad_id, button, is_down && may_press)
                }
                GamepadEvent::Axis(axis, value) => {
                    controls.set_gamepad_axis(gamepad_id, axis, if may_press { value } else { 0.0 })
                }
            }
        }
    }

    /// Returns the name of each connected gamepad.
    pub fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.names.values().map(String::as_str)
    }
}
