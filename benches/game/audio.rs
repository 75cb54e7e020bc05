//! What sounds and gamepads add to a frame.

use playtile::engine::{Event, Input, Start};
use playtile::player::{AudioCues, Controls, GamepadAxis, find_music};
use playtile::playthrough::Playthrough;
use serde_json::json;

use crate::ticks::{MIXED, storeys};
use crate::times::{Times, heading};

/// One frame takes less than the table's resolution.
const FRAME_COUNT: usize = 100;

pub fn print_table(seed: u64) {
    heading(&["Work", "Median", "99th percentile", "Longest"]);
    let rules = json!({ "sounds": { "jump": "a.wav", "walker.jump": "b.wav" }, "music": { "default": "c.wav" } });
    let mut playthrough = Playthrough::new(storeys(128, 1000, MIXED, seed).rules(rules).stage(), Start::default());
    playthrough.step(Input::default());
    let at = playthrough.state().camera.center;
    let events: Vec<_> =
        playthrough.state().entities().map(|entity| Event { name: Event::JUMP, entity: entity.id, at }).collect();
    let mut cues = AudioCues::default();
    let mut controls = Controls::default();
    for event_count in [5, 1000] {
        let run_frames = || {
            for frame in 0..FRAME_COUNT {
                controls.set_gamepad_axis(0, GamepadAxis::StickX, (frame % 3) as f32 - 1.0);
                std::hint::black_box(controls.take_input());
                cues.record_tick(&playthrough, &events[..event_count]);
                assert!(!cues.take_sounds().is_empty() && find_music(&playthrough).is_some());
            }
        };
        Times::of(100, run_frames).row(&format!(
            "Audio cues and gamepad input of {FRAME_COUNT} frames, each with {event_count} audible events, 1000 entities"
        ));
    }
}
