//! Pointer input in the world view.

use egui::{Event, Key, Pos2, vec2};
use playtile::editor::view::world::{WorldMarker, WorldOverlay, WorldOverlayId};
use playtile::geometry::{DVec2, dvec2, ivec2};

use super::{WindowFixture, create_button_event};
use crate::fixture::{EditorFixture, wait_until};

impl WindowFixture {
    fn with_world() -> Self {
        let mut fixture = EditorFixture::new();
        fixture.open_world_project();
        Self::new(fixture, [1280.0, 720.0])
    }

    fn to_world_view_position(&self, point: DVec2) -> Pos2 {
        let offset = self.editor().world().viewport.to_screen(point);
        self.harness.state().canvas_rect().min + vec2(offset.x as f32, offset.y as f32)
    }

    fn send_pointer_events(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.harness.event(event);
        }
        self.wait_until_idle();
    }
}

#[test]
fn a_map_is_drawn_dragged_and_opened_by_a_double_click() {
    let mut window = WindowFixture::with_world();
    wait_until(|| {
        window.harness.step();
        window.harness.state().is_sharp()
    });
    let [start, end] = [dvec2(100.0, 560.0), dvec2(103.0, 243.0)].map(|point| window.to_world_view_position(point));
    let drag = [Event::PointerMoved(start), create_button_event(start, true), Event::PointerMoved(end)];
    window.send_pointer_events(drag.clone());
    window.press_key(Key::Escape);
    window.send_pointer_events([create_button_event(end, false)]);
    assert!(!window.tab().is_modified());

    window.send_pointer_events(drag.into_iter().chain([create_button_event(end, false)]));
    assert_eq!(window.editor().world().scene.layout.world.maps[2].position, ivec2(0, 160));
    window.send_pointer_events([true, false, true, false].map(|pressed| create_button_event(end, pressed)));
    assert!(!window.editor().world().is_shown);
    assert_eq!(window.tab().document().title(), "c.tmx");
}

#[test]
fn a_click_on_a_marker_opens_its_map_there() {
    let mut window = WindowFixture::with_world();
    let map_path = window.directory.path().join("world/c.tmx");
    let position = dvec2(200.0, 80.0);
    let overlay = WorldOverlay {
        points: vec![(map_path.clone(), vec![DVec2::ZERO, position])],
        markers: vec![WorldMarker { map_path, position: Some(position), label: "A pit".into(), is_error: true }],
    };
    window.editor_mut().world_mut().set_overlay(WorldOverlayId::Route, overlay);
    let point = window.to_world_view_position(position + dvec2(0.0, 480.0));
    window.send_pointer_events([
        Event::PointerMoved(point),
        create_button_event(point, true),
        create_button_event(point, false),
    ]);
    assert_eq!(window.tab().document().title(), "c.tmx");
    assert_eq!(window.tab().view.viewport.center, position);
}
