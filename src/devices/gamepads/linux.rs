//! Gamepads on Linux, through the kernel's evdev nodes. It needs no system library.

use std::io;
use std::ops::RangeInclusive;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use evdev::{AbsoluteAxisCode, EventSummary, InputEvent, KeyCode};

use super::{GamepadEvent, GamepadSender};
use crate::player::{GamepadAxis, GamepadButton};
use crate::project::{AssetSource, FileSystemSource, files};

const DEVICE_DIRECTORY: &str = "/dev/input";
const SCAN_INTERVAL: Duration = Duration::from_millis(500);
/// The USB vendors whose drivers name `BTN_NORTH` and `BTN_WEST` by position: Sony and Nintendo. The others follow the
/// Xbox driver, in which these codes stand for the labels X and Y.
const POSITIONAL_VENDORS: [u16; 2] = [0x054c, 0x057e];

/// The meaning of one device's event codes.
#[derive(Clone, Debug, Default)]
pub struct DeviceLayout {
    /// The name to show.
    pub name: String,
    /// The USB vendor id.
    pub vendor_id: u16,
    /// The buttons that it reports.
    pub keys: Vec<KeyCode>,
    /// The axes that it reports, each with its range.
    pub axes: Vec<(AbsoluteAxisCode, RangeInclusive<i32>)>,
}

impl DeviceLayout {
    fn is_gamepad(&self) -> bool {
        self.keys.contains(&KeyCode::BTN_SOUTH)
            || (self.keys.contains(&KeyCode::BTN_TRIGGER) && self.find_range(AbsoluteAxisCode::ABS_X).is_some())
    }

    fn find_range(&self, code: AbsoluteAxisCode) -> Option<&RangeInclusive<i32>> {
        self.axes.iter().find(|(axis_code, _)| *axis_code == code).map(|(_, range)| range)
    }

    /// The second code of an arm is that of a generic USB gamepad, which reports the buttons of a joystick, or for the
    /// D-pad that of a wireless Xbox 360 controller.
    fn convert_key(&self, code: KeyCode) -> Option<GamepadButton> {
        let is_positional = POSITIONAL_VENDORS.contains(&self.vendor_id);
        Some(match code {
            KeyCode::BTN_NORTH if !is_positional => GamepadButton::West,
            KeyCode::BTN_WEST if !is_positional => GamepadButton::North,
            KeyCode::BTN_SOUTH | KeyCode::BTN_THUMB2 => GamepadButton::South,
            KeyCode::BTN_EAST | KeyCode::BTN_THUMB => GamepadButton::East,
            KeyCode::BTN_WEST | KeyCode::BTN_TOP => GamepadButton::West,
            KeyCode::BTN_NORTH | KeyCode::BTN_TRIGGER => GamepadButton::North,
            KeyCode::BTN_TL | KeyCode::BTN_TOP2 => GamepadButton::LeftBumper,
            KeyCode::BTN_TR | KeyCode::BTN_PINKIE => GamepadButton::RightBumper,
            KeyCode::BTN_TL2 | KeyCode::BTN_BASE => GamepadButton::LeftTrigger,
            KeyCode::BTN_TR2 | KeyCode::BTN_BASE2 => GamepadButton::RightTrigger,
            KeyCode::BTN_SELECT | KeyCode::BTN_BASE3 => GamepadButton::Select,
            KeyCode::BTN_START | KeyCode::BTN_BASE4 => GamepadButton::Start,
            KeyCode::BTN_THUMBL | KeyCode::BTN_BASE5 => GamepadButton::LeftThumb,
            KeyCode::BTN_THUMBR | KeyCode::BTN_BASE6 => GamepadButton::RightThumb,
            KeyCode::BTN_DPAD_LEFT | KeyCode::BTN_TRIGGER_HAPPY1 => GamepadButton::DpadLeft,
            KeyCode::BTN_DPAD_RIGHT | KeyCode::BTN_TRIGGER_HAPPY2 => GamepadButton::DpadRight,
            KeyCode::BTN_DPAD_UP | KeyCode::BTN_TRIGGER_HAPPY3 => GamepadButton::DpadUp,
            KeyCode::BTN_DPAD_DOWN | KeyCode::BTN_TRIGGER_HAPPY4 => GamepadButton::DpadDown,
            _ => return None,
        })
    }

    fn convert_axis(&self, code: AbsoluteAxisCode) -> Option<GamepadAxis> {
        // Without `ABS_RX`, the Z axes are the right stick. With `BTN_TL2`, the triggers are also reported as buttons.
        let has_z_triggers = self.find_range(AbsoluteAxisCode::ABS_RX).is_some()
            && self.keys.contains(&KeyCode::BTN_SOUTH)
            && !self.keys.contains(&KeyCode::BTN_TL2);
        Some(match code {
            AbsoluteAxisCode::ABS_X => GamepadAxis::StickX,
            AbsoluteAxisCode::ABS_Y => GamepadAxis::StickY,
            AbsoluteAxisCode::ABS_HAT0X => GamepadAxis::DpadX,
            AbsoluteAxisCode::ABS_HAT0Y => GamepadAxis::DpadY,
            AbsoluteAxisCode::ABS_Z if has_z_triggers => GamepadAxis::LeftTrigger,
            AbsoluteAxisCode::ABS_RZ if has_z_triggers => GamepadAxis::RightTrigger,
            AbsoluteAxisCode::ABS_BRAKE => GamepadAxis::LeftTrigger,
            AbsoluteAxisCode::ABS_GAS => GamepadAxis::RightTrigger,
            _ => return None,
        })
    }

    fn convert_event(&self, event: InputEvent) -> Option<GamepadEvent> {
        match event.destructure() {
            EventSummary::Key(_, code, value) => Some(GamepadEvent::Button(self.convert_key(code)?, value != 0)),
            EventSummary::AbsoluteAxis(_, code, value) => {
                let axis = self.convert_axis(code)?;
                let range = self.find_range(code).filter(|range| range.start() < range.end())?;
                let (minimum, maximum) = (*range.start() as f32, *range.end() as f32);
                let fraction = ((value as f32 - minimum) / (maximum - minimum)).clamp(0.0, 1.0);
                let is_trigger = matches!(axis, GamepadAxis::LeftTrigger | GamepadAxis::RightTrigger);
                Some(GamepadEvent::Axis(axis, if is_trigger { fraction } else { 2.0 * fraction - 1.0 }))
            }
            _ => None,
        }
    }
}

/// An evdev node. Tests implement it to inject events.
pub trait InputDevice: Send + 'static {
    /// Returns what the device reports.
    fn read_layout(&self) -> io::Result<DeviceLayout>;

    /// Blocks until there are events. Fails once the device is unplugged.
    fn read_events(&mut self) -> io::Result<Vec<InputEvent>>;
}

impl InputDevice for evdev::Device {
    fn read_layout(&self) -> io::Result<DeviceLayout> {
        Ok(DeviceLayout {
            name: self.name().unwrap_or("Gamepad").into(),
            vendor_id: self.input_id().vendor(),
            keys: self.supported_keys().into_iter().flat_map(|keys| keys.iter()).collect(),
            axes: self.get_absinfo()?.map(|(code, info)| (code, info.minimum()..=info.maximum())).collect(),
        })
    }

    fn read_events(&mut self) -> io::Result<Vec<InputEvent>> {
        Ok(self.fetch_events()?.collect())
    }
}

/// Finds the gamepads that appear in a directory of evdev nodes, and reads each on a thread of its own.
#[derive(Default)]
pub struct DeviceScanner {
    /// The path and inode of each node that has been opened. A device that is plugged in again gets a new inode.
    opened_nodes: Vec<(PathBuf, u64)>,
    gamepad_count: u32,
}

impl DeviceScanner {
    /// Opens the new nodes in `directory`. One that cannot be opened is tried again in the next scan, because its
    /// permissions are set after it appears.
    pub fn scan_directory<D: InputDevice>(
        &mut self,
        directory: &Path,
        sender: &GamepadSender,
        mut open_device: impl FnMut(&Path) -> io::Result<D>,
    ) {
        let previous_nodes = std::mem::take(&mut self.opened_nodes);
        for path in FileSystemSource.list_directory(directory) {
            let Some(metadata) = path.metadata().ok().filter(|_| files::name(&path).starts_with("event")) else {
                continue;
            };
            let node = (path, metadata.ino());
            if !previous_nodes.contains(&node) {
                let Ok(device) = open_device(&node.0) else { continue };
                if let Some(layout) = device.read_layout().ok().filter(DeviceLayout::is_gamepad) {
                    self.gamepad_count += 1;
                    let (gamepad_id, sender) = (self.gamepad_count, sender.clone());
                    std::thread::spawn(move || forward_events(device, &layout, gamepad_id, &sender));
                }
            }
            self.opened_nodes.push(node);
        }
    }
}

fn forward_events(mut device: impl InputDevice, layout: &DeviceLayout, gamepad_id: u32, sender: &GamepadSender) {
    sender.send_event(gamepad_id, GamepadEvent::Connected(layout.name.clone()));
    while sender.is_open() {
        match device.read_events() {
            Ok(events) => {
                for event in events.into_iter().filter_map(|event| layout.convert_event(event)) {
                    sender.send_event(gamepad_id, event);
                }
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(_) => break,
        }
    }
    sender.send_event(gamepad_id, GamepadEvent::Disconnected);
}

/// Sends the events of all gamepads until `sender` closes.
pub(super) fn watch_gamepads(sender: &GamepadSender) {
    let mut scanner = DeviceScanner::default();
    while sender.is_open() {
        scanner.scan_directory(Path::new(DEVICE_DIRECTORY), sender, |path| evdev::Device::open(path));
        std::thread::sleep(SCAN_INTERVAL);
    }
}
