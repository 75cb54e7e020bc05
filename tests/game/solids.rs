//! Nothing ends a tick inside a solid or passes through one, at any speed.

use playtile::engine::{Entity, Registry, Start, Tick, Trait};
use playtile::geometry::{DVec2, Rect, dvec2};
use playtile::project::Workspace;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::level_builder::{Game, LevelBuilder};

const SIDE: usize = 14;

playtile::settings! {
    /// Darts about by chance.
    struct Dart {
        /// The highest speed, in px/s.
        speed: f64 = 0.0;
    }
}

impl Trait for Dart {
    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        if tick.random() < 0.3 {
            me.velocity = tick.random_point(Rect::default().grown(self.speed));
        }
    }
}

/// A ring of wall around these cells, with a darting box in each of two cleared corners.
fn arena(cells: &[u8], size: [f64; 2], speed: f64, falls: bool) -> LevelBuilder {
    let ring = [[0, 0, SIDE, 1], [0, SIDE - 1, SIDE, 1], [0, 0, 1, SIDE], [SIDE - 1, 0, 1, SIDE]];
    let level = LevelBuilder::new("platformer", &cells.chunks(SIDE).collect::<Vec<_>>());
    let level = ring.into_iter().fold(level, |level, side| level.fill(b'#', side));
    let level = level.fill(b'.', [1, 1, 3, 3]).fill(b'.', [10, 10, 3, 3]);
    level.put("dart", 2, 3, json!({})).put("dart", 11, 12, json!({})).rules(json!({
        "world": { "gravity": if falls { 2000 } else { 0 } },
        "entities": { "dart": { "box": size, "traits": { "dart": { "speed": speed }, "block": {} } } },
    }))
}

/// Both boxes after each of 120 ticks, and the game.
fn moves(level: &LevelBuilder) -> (Vec<[Entity; 2]>, Game) {
    let mut registry = Registry::default();
    registry.add::<Dart>("dart");
    let mut game = Game::new(level.stage_in(&Workspace::new(registry)).level, &Start::default());
    ((0..120).map(|_| game.play("1 -").all("dart").try_into().unwrap()).collect(), game)
}

fn cells(letters: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop::sample::select(letters), SIDE * SIDE)
}

fn speeds() -> impl Strategy<Value = f64> {
    prop::sample::select(&[50.0, 300.0, 2000.0, 3e4, 1e9][..])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default()
    })]

    #[test]
    fn the_whole_way_between_blocks_is_free(
        cells in cells(b"......#B="), size in [1.0..30.0, 1.0..30.0], speed in speeds(), falls: bool,
    ) {
        // Apart, since a ride on the other box would bend the way.
        let (moves, game) = moves(&arena(&cells, size, speed, falls).traits("dart", json!({ "block": null })));
        for entity in moves.iter().flatten() {
            let at = |position: DVec2| Rect::new(position, entity.size);
            let corner = at(dvec2(entity.position.x, entity.previous.y));
            for leg in [at(entity.previous).union(corner), corner.union(entity.bounds())] {
                prop_assert!(game.level.terrain.is_free(leg, &game.state.broken), "{entity:?}");
            }
        }
    }

    #[test]
    fn slopes_and_thin_lines_hold(
        cells in cells(b".......#<>_="), size in [2.0..30.0, 2.0..30.0], speed in speeds(), falls: bool,
        line in prop::sample::select(&[[[7, 0], [7, 14]], [[0, 7], [14, 7]], [[0, 14], [14, 0]], [[5, 0], [9, 14]]][..]),
    ) {
        let (moves, game) = moves(&arena(&cells, size, speed, falls).line("wall", &line));
        let [from, to] = line.map(|[x, y]| dvec2(x.into(), y.into()) * 16.0);
        let side = |entity: &Entity| (to - from).perp_dot(entity.center() - from) > 0.0;
        for pair in &moves {
            prop_assert_eq!(pair.each_ref().map(side), moves[0].each_ref().map(side));
            for entity in pair {
                prop_assert!(game.level.terrain.is_free(entity.bounds(), &game.state.broken), "{entity:?}");
                prop_assert!(game.level.bounds.contains(entity.center()));
            }
        }
    }

    #[test]
    fn boxes_that_block_never_overlap_or_press_each_other_into_walls(
        cells in cells(b"............#<>"), size in [8.0..30.0, 8.0..30.0], speed in speeds(), falls: bool,
    ) {
        let (moves, game) = moves(&arena(&cells, size, speed, falls));
        for [a, b] in &moves {
            prop_assert!(!a.bounds().grown(-1e-6).overlaps(b.bounds()), "{a:?} {b:?}");
            prop_assert!([a, b].iter().all(|one| game.level.terrain.is_free(one.bounds(), &game.state.broken)));
        }
    }
}
