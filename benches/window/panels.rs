//! Frame times with the object tree and the inspector both visible.

use std::path::PathBuf;

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::panel_id::PanelId;
use playtile::editor::panel_layout::DropTarget;

use crate::frames::{WINDOW_CENTER, WindowFixture};
use crate::times::{Times, heading};

pub fn run(maps: &[(&str, PathBuf)]) {
    heading(&["A frame with the object tree", "Median", "99th percentile", "Longest"]);
    for (name, path) in maps {
        let mut window = WindowFixture::open(path);
        let layout = &mut window.app.editor.settings_mut().panel_layout;
        layout.move_panel(PanelId::Objects, DropTarget::Before(PanelId::Inspector));
        let wheel_event = Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta: vec2(0.0, -400.0),
            phase: TouchPhase::Move,
            source: MouseWheelSource::Trackpad,
            modifiers: Modifiers::NONE,
        };
        let scroll_tree = |window: &mut WindowFixture| {
            let events = vec![Event::PointerMoved(pos2(1480.0, 250.0)), wheel_event.clone()];
            Times::new((0..200).map(|_| window.run_frame(events.clone())).collect())
        };
        scroll_tree(&mut window).row(&format!("`{name}`, scrolling"));
        Times::new(window.drag(WINDOW_CENTER, PointerButton::Primary)).row(&format!("`{name}`, painting"));
        window.run_action(ActionId::Tool(ToolId::Select));
        window.run_action(ActionId::SelectAll);
        scroll_tree(&mut window).row(&format!("`{name}`, scrolling with all objects selected"));
    }
}
