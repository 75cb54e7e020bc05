//! On-screen buttons for touch screens. Positions are in logical pixels from the top left corner of the canvas.

use serde::Serialize;

use crate::engine::{Button, Input};
use crate::geometry::{DVec2, dvec2};

const MAX_BUTTON_RADIUS: f64 = 32.0;
/// The following distances are in button radii.
const DIRECTION_DISTANCE: f64 = 1.6;
const PAD_RADIUS: f64 = 3.6;
const PAD_DEAD_ZONE: f64 = 0.5;
const HIT_RADIUS: f64 = 1.4;
/// The sine of 25 degrees, so that each diagonal of the pad spans 40 degrees.
const MIN_AXIS_SHARE: f64 = 0.42;

const DIRECTIONS: [(Button, &str, DVec2); 4] = [
    (Button::Left, "←", DVec2::NEG_X),
    (Button::Right, "→", DVec2::X),
    (Button::Up, "↑", DVec2::NEG_Y),
    (Button::Down, "↓", DVec2::Y),
];
/// Each with its offset from the bottom right corner. All are shown, because any script or rule may read any button.
const ACTIONS: [(Button, &str, DVec2); 3] = [
    (Button::Jump, "Jump", dvec2(-1.7, -2.0)),
    (Button::Run, "Run", dvec2(-4.0, -1.6)),
    (Button::Action, "Act", dvec2(-2.0, -4.3)),
];

/// A circle to draw over the game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TouchButton {
    /// The game button that it holds.
    pub button: Button,
    /// The text in it.
    pub label: &'static str,
    /// Its centre.
    pub center: DVec2,
    /// Its radius.
    pub radius: f64,
    /// Whether a finger holds it.
    pub is_held: bool,
}

struct Layout {
    canvas_size: DVec2,
    radius: f64,
    pad_center: DVec2,
}

impl Layout {
    fn new(canvas_size: DVec2) -> Self {
        let radius = MAX_BUTTON_RADIUS.min(canvas_size.min_element() / 13.0);
        Self { canvas_size, radius, pad_center: dvec2(3.2 * radius, canvas_size.y - 3.2 * radius) }
    }

    fn is_on_pad(&self, position: DVec2) -> bool {
        position.distance(self.pad_center) < PAD_RADIUS * self.radius
    }

    fn get_pad_input(&self, position: DVec2) -> Input {
        let offset = position - self.pad_center;
        let mut input = Input::default();
        for (button, _, direction) in DIRECTIONS {
            if offset.length() > PAD_DEAD_ZONE * self.radius && offset.normalize().dot(direction) > MIN_AXIS_SHARE {
                input = input.with(button);
            }
        }
        input
    }

    /// The hit areas overlap, so that one thumb can hold two adjacent buttons.
    fn get_action_input(&self, position: DVec2) -> Input {
        let mut input = Input::default();
        for (button, _, offset) in ACTIONS {
            if position.distance(self.canvas_size + offset * self.radius) < HIT_RADIUS * self.radius {
                input = input.with(button);
            }
        }
        input
    }
}

#[derive(Clone, Debug)]
struct Touch {
    id: u64,
    /// A touch that began on the direction pad steers wherever it slides.
    is_steering: bool,
    input: Input,
}

/// Tracks touches, and reports the buttons under them once per frame.
#[derive(Clone, Debug, Default)]
pub struct TouchControls {
    /// Whether the buttons are shown. A touch sets it.
    pub is_visible: bool,
    touches: Vec<Touch>,
    /// The buttons touched since the last [`Self::take_input`], whether or not they are still held.
    pressed: Input,
}

impl TouchControls {
    /// Begins the touch `id`. Returns `false` if it is on no button, and is therefore a click on the map.
    pub fn begin_touch(&mut self, id: u64, position: DVec2, canvas_size: DVec2) -> bool {
        let layout = Layout::new(canvas_size);
        let is_steering = layout.is_on_pad(position);
        let is_on_button = is_steering || layout.get_action_input(position) != Input::default();
        self.is_visible = true;
        self.end_touch(id);
        if is_on_button {
            self.touches.push(Touch { id, is_steering, input: Input::default() });
            self.move_touch(id, position, canvas_size);
        }
        is_on_button
    }

    /// Moves the touch `id`, if it began on a button.
    pub fn move_touch(&mut self, id: u64, position: DVec2, canvas_size: DVec2) {
        let Some(touch) = self.touches.iter_mut().find(|touch| touch.id == id) else { return };
        let layout = Layout::new(canvas_size);
        touch.input =
            if touch.is_steering { layout.get_pad_input(position) } else { layout.get_action_input(position) };
        self.pressed = self.pressed.merge(touch.input);
    }

    /// Ends the touch `id`.
    pub fn end_touch(&mut self, id: u64) {
        self.touches.retain(|touch| touch.id != id);
    }

    fn get_held_input(&self) -> Input {
        self.touches.iter().map(|touch| touch.input).fold(Input::default(), Input::merge)
    }

    /// Returns the buttons that are held, and those that were tapped since the previous call.
    pub fn take_input(&mut self) -> Input {
        std::mem::take(&mut self.pressed).merge(self.get_held_input())
    }

    /// Returns the buttons on a canvas of `canvas_size`; none unless [`Self::is_visible`] is set.
    pub fn list_buttons(&self, canvas_size: DVec2) -> Vec<TouchButton> {
        if !self.is_visible {
            return Vec::new();
        }
        let Layout { radius, pad_center, .. } = Layout::new(canvas_size);
        let held = self.get_held_input();
        let create_button = |(button, label, offset): (Button, &'static str, DVec2), origin: DVec2, distance: f64| {
            let center = origin + offset * distance * radius;
            TouchButton { button, label, center, radius, is_held: held.holds(button) }
        };
        let directions = DIRECTIONS.map(|direction| create_button(direction, pad_center, DIRECTION_DISTANCE));
        directions.into_iter().chain(ACTIONS.map(|action| create_button(action, canvas_size, 1.0))).collect()
    }
}
