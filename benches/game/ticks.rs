//! A tick with many entities, and winding a long run.

use playtile::engine::{Button, Input, Start, State, TICK_RATE, step};
use playtile::playtest::Timeline;
use serde_json::json;

use crate::level_builder::LevelBuilder;
use crate::times::{Times, heading};

pub const MIXED: &[&str] = &["walker", "coin", "shell"];

/// A square map with a floor on every fourth row, walls along the floors, and objects of these kinds in turn.
pub fn storeys(side: usize, objects: usize, kinds: &[&str], seed: u64) -> LevelBuilder {
    let cell = |x: usize, y: usize| if y % 4 == 3 || (y % 4 == 2 && x.is_multiple_of(32)) { b'#' } else { b'.' };
    let rows: Vec<Vec<u8>> = (0..side).map(|y| (0..side).map(|x| cell(x, y)).collect()).collect();
    let mut sketch = LevelBuilder::new("platformer", &rows).fill(b'P', [8, 2, 1, 1]);
    let mut random = fastrand::Rng::with_seed(seed);
    for kind in kinds.iter().cycle().take(objects) {
        // The top floor is the player's alone, so that the game goes on.
        let (x, y) = (random.usize(..side / 32) * 32 + random.usize(1..32), random.usize(1..side / 4) * 4 + 2);
        sketch = sketch.put(kind, x as i32, y as i32, json!({}));
    }
    sketch.rules(json!({ "world": { "walled": true } }))
}

pub fn table(seed: u64) {
    heading(&["Work", "Median", "99th percentile", "Longest"]);
    for (count, what, kinds) in [
        (1000, "walkers", &["walker"][..]),
        (10_000, "walkers", &["walker"]),
        (100_000, "walkers", &["walker"]),
        (10_000, "walkers, coins and shells", MIXED),
    ] {
        let level = storeys(512, count, kinds, seed).level();
        let mut state = State::new(&level, &Start::default());
        (0..10).for_each(|_| _ = step(&level, &mut state, Input::default()));
        Times::of(3_000_000 / count, || step(&level, &mut state, Input::default()))
            .row(&format!("A tick with {count} awake {what}, contacts included"));
        assert_eq!((state.actors.len(), &state.outcome), (count + 1, &None));
    }
    for objects in [100, 1000] {
        let mut timeline = Timeline::new(storeys(128, objects, MIXED, seed).stage(), Start::default());
        let (ticks, mut random) = (600 * TICK_RATE, fastrand::Rng::with_seed(seed));
        for tick in 0..ticks {
            timeline.play(Input::of(&[[Button::Right, Button::Jump, Button::Left][tick as usize / 50 % 3]]));
        }
        assert_eq!(timeline.last_tick(), ticks);
        Times::of(300, || timeline.seek(random.u32(..ticks)))
            .row(&format!("Winding to any tick of a ten-minute run, {objects} entities"));
    }
}
