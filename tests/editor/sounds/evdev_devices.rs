//! Hot-plugging and the event codes of Linux gamepads, with simulated device nodes.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};

use evdev::{AbsoluteAxisCode, EventType, InputEvent, KeyCode};
use playtile::devices::Gamepads;
use playtile::devices::linux::{DeviceLayout, DeviceScanner, InputDevice};
use playtile::engine::{Button, Input};
use playtile::player::{Control, Controls, GamepadButton};

use crate::fixture::wait_until;

struct SimulatedDevice {
    layout: DeviceLayout,
    events: Receiver<InputEvent>,
}

impl InputDevice for SimulatedDevice {
    fn read_layout(&self) -> io::Result<DeviceLayout> {
        Ok(self.layout.clone())
    }

    fn read_events(&mut self) -> io::Result<Vec<InputEvent>> {
        self.events.recv().map(|event| vec![event]).map_err(io::Error::other)
    }
}

struct GamepadFixture {
    directory: tempfile::TempDir,
    scanner: DeviceScanner,
    gamepads: Gamepads,
    controls: Controls,
}

impl GamepadFixture {
    fn new() -> Self {
        let (scanner, gamepads, controls) = Default::default();
        Self { directory: tempfile::tempdir().unwrap(), scanner, gamepads, controls }
    }

    /// Scans the directory. The first node that is opened is `device`, and all others are denied.
    fn scan_directory(&mut self, mut device: Option<SimulatedDevice>) {
        let sender = self.gamepads.create_sender(|| {});
        let open_device = |_: &_| device.take().ok_or(io::Error::from(io::ErrorKind::PermissionDenied));
        self.scanner.scan_directory(self.directory.path(), &sender, open_device);
    }

    /// Creates the node `name`, which cannot be opened in the first scan. Dropping the result unplugs the device.
    fn plug_device(&mut self, name: &str, layout: DeviceLayout) -> Sender<InputEvent> {
        let (sender, events) = mpsc::channel();
        std::fs::write(self.directory.path().join(name), "").unwrap();
        self.scan_directory(None);
        self.scan_directory(Some(SimulatedDevice { layout, events }));
        sender
    }

    #[track_caller]
    fn wait_for_state(&mut self, expected_names: &[&str], expected_buttons: &[Button]) {
        wait_until(|| {
            self.gamepads.poll(&mut self.controls, true);
            self.controls.take_input() == Input::of(expected_buttons)
                && self.gamepads.iter_names().eq(expected_names.iter().copied())
        });
    }
}

fn create_xbox_layout() -> DeviceLayout {
    let axes = vec![
        (AbsoluteAxisCode::ABS_X, -32768..=32767),
        (AbsoluteAxisCode::ABS_RX, -32768..=32767),
        (AbsoluteAxisCode::ABS_RZ, 0..=255),
        (AbsoluteAxisCode::ABS_HAT0Y, -1..=1),
    ];
    DeviceLayout { name: "Xbox".into(), vendor_id: 0x045e, keys: vec![KeyCode::BTN_SOUTH], axes }
}

fn create_generic_layout() -> DeviceLayout {
    let axes = [AbsoluteAxisCode::ABS_X, AbsoluteAxisCode::ABS_RZ].map(|code| (code, 0..=255)).into();
    DeviceLayout { name: "Generic".into(), vendor_id: 0x0079, keys: vec![KeyCode::BTN_TRIGGER], axes }
}

fn create_key_event(code: KeyCode, value: i32) -> InputEvent {
    InputEvent::new(EventType::KEY.0, code.0, value)
}

fn create_axis_event(code: AbsoluteAxisCode, value: i32) -> InputEvent {
    InputEvent::new(EventType::ABSOLUTE.0, code.0, value)
}

#[test]
fn gamepads_are_plugged_in_and_out_at_any_time() {
    let mut fixture = GamepadFixture::new();
    let keyboard_layout = DeviceLayout { keys: vec![KeyCode::KEY_A], ..DeviceLayout::default() };
    let keyboard = fixture.plug_device("event0", keyboard_layout);
    assert!(keyboard.send(create_key_event(KeyCode::KEY_A, 1)).is_err(), "other devices are closed at once");

    let xbox = fixture.plug_device("event1", create_xbox_layout());
    xbox.send(create_axis_event(AbsoluteAxisCode::ABS_X, -30000)).unwrap();
    xbox.send(create_axis_event(AbsoluteAxisCode::ABS_RZ, 255)).unwrap();
    xbox.send(create_axis_event(AbsoluteAxisCode::ABS_HAT0Y, -1)).unwrap();
    fixture.wait_for_state(&["Xbox"], &[Button::Left, Button::Run, Button::Up]);

    let generic = fixture.plug_device("event2", create_generic_layout());
    // The first is a centred stick, and the second is the right stick and no trigger.
    generic.send(create_axis_event(AbsoluteAxisCode::ABS_X, 128)).unwrap();
    generic.send(create_axis_event(AbsoluteAxisCode::ABS_RZ, 255)).unwrap();
    generic.send(create_key_event(KeyCode::BTN_THUMB2, 1)).unwrap();
    drop(xbox);
    std::fs::remove_file(fixture.directory.path().join("event1")).unwrap();
    fixture.scan_directory(None);
    fixture.wait_for_state(&["Generic"], &[Button::Jump]);

    let xbox = fixture.plug_device("event1", create_xbox_layout());
    xbox.send(create_axis_event(AbsoluteAxisCode::ABS_X, 30000)).unwrap();
    generic.send(create_key_event(KeyCode::BTN_THUMB2, 0)).unwrap();
    fixture.wait_for_state(&["Generic", "Xbox"], &[Button::Right]);
}

#[test]
fn the_left_face_button_is_west_for_every_vendor() {
    for (vendor_id, code) in [(0x045e, KeyCode::BTN_NORTH), (0x054c, KeyCode::BTN_WEST)] {
        let mut fixture = GamepadFixture::new();
        let device = fixture.plug_device("event0", DeviceLayout { vendor_id, ..create_xbox_layout() });
        device.send(create_key_event(code, 1)).unwrap();
        wait_until(|| {
            fixture.gamepads.poll(&mut fixture.controls, true);
            !fixture.controls.pressed_controls().is_empty()
        });
        assert_eq!(fixture.controls.pressed_controls(), [Control::Gamepad(GamepadButton::West)]);
    }
}
