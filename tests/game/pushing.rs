//! Solid movers push and crush.

use playtile::engine::{Entity, Start};
use playtile::project::Workspace;
use serde_json::{Value, json};

use crate::level_builder::{FIRST, Game, LevelBuilder, PLAYER};
use crate::support::in_tree;

/// Adds the kinds `piston`, a solid 16×16 box that follows a path, and `crate`, a solid that only falls.
fn add_kinds(level: LevelBuilder) -> LevelBuilder {
    level.rules(json!({ "entities": {
        "piston": {
            "box": [16, 16],
            "traits": { "block": {}, "follow_path": { "path": "$path" } },
            "fields": { "path": { "type": "link" } },
        },
        "crate": { "box": [16, 16], "traits": { "block": {} } },
    } }))
}

/// Adds a piston with the id `FIRST` in `cell`, which moves by `offset` cells and back.
fn add_piston(level: LevelBuilder, cell: [i32; 2], offset: [i32; 2], mut properties: Value) -> LevelBuilder {
    properties["path"] = json!(FIRST + 1);
    add_kinds(level).put("piston", cell[0], cell[1], properties).line("", &[[0, 0], offset])
}

/// Holds `buttons` for `tick_count` ticks, and asserts that no living entity ends one inside the piston or the terrain.
#[track_caller]
fn play_checked(game: &mut Game, piston_id: u32, buttons: &str, tick_count: u32) {
    for _ in 0..tick_count {
        game.play(&format!("1 {buttons}"));
        let piston = game.entity(piston_id).bounds().grown(-1e-6);
        for entity in game.state.entities().filter(|entity| entity.id != piston_id && entity.is_alive()) {
            assert!(!entity.bounds().overlaps(piston), "tick {}: {entity:?}", game.state.tick);
            assert!(game.level.terrain.is_free(entity.bounds(), &game.state.broken), "{entity:?}");
        }
    }
}

#[test]
fn a_descending_solid_platform_crushes_the_player() {
    let stage = Workspace::default().stage(&in_tree("tests/cases/solid-platform-passes-through-player/m.tmx")).unwrap();
    let mut game = Game::new(stage.level, &Start::default());
    play_checked(&mut game, 200, "-", 400);
    assert!(game.is_lost() && game.count("crush") == 1);
}

#[test]
fn a_solid_pushes_any_entity_in_each_direction_and_crushes_it_against_a_wall() {
    for [x, y] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
        for kind in ["player", "villager", "gem"] {
            for speed in [40, 1000] {
                let level = LevelBuilder::new("adventure", &[[b'.'; 13]; 13]);
                let level =
                    add_piston(level, [6 - 2 * x, 6 - 2 * y], [5 * x, 5 * y], json!({ "follow_path.speed": speed }));
                let level = level.put(kind, 6, 6, json!({}));
                let tick_count = 5 * 16 * 60 / speed + 1;
                let mut game = level.game();
                let start = game.entity(FIRST + 2).center();
                play_checked(&mut game, FIRST, "-", tick_count);
                let offset = game.entity(FIRST + 2).center() - start;
                assert!(offset.dot([x.into(), y.into()].into()) > 40.0 && game.count("crush") == 0, "{kind} {x},{y}");

                let mut game = level.fill(b'#', [(6 + 2 * x) as usize, (6 + 2 * y) as usize, 1, 1]).game();
                play_checked(&mut game, FIRST, "-", tick_count);
                assert!(!game.state.entity(FIRST + 2).is_some_and(Entity::is_alive), "{kind} {x},{y}");
                assert_eq!(game.count("crush"), 1);
            }
        }
    }
}

#[test]
fn a_rising_solid_carries_its_rider_and_crushes_it_under_a_ceiling() {
    let create_level = |one_way| {
        let level = LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]).fill(b'P', [2, 8, 1, 1]);
        add_piston(level, [2, 9], [0, -6], json!({ "block.one_way": one_way }))
    };
    let mut game = create_level(false).game();
    play_checked(&mut game, FIRST, "-", 280);
    assert!(game.trail[3..].iter().all(|player| player.on_ground) && (game.peak() - 48.0).abs() < 1e-6);

    let mut game = create_level(false).fill(b'#', [0, 4, 9, 1]).game();
    play_checked(&mut game, FIRST, "-", 140);
    assert!(game.is_lost());
    assert!(create_level(true).fill(b'#', [0, 4, 9, 1]).play("140 -").player().is_alive());
}

#[test]
fn a_rider_that_a_wall_holds_back_is_not_crushed() {
    let level = LevelBuilder::flat().fill(b'.', [2, 10, 1, 1]).fill(b'P', [2, 7, 1, 1]).fill(b'#', [5, 7, 1, 1]);
    let mut game = add_piston(level, [2, 8], [8, 0], json!({})).game();
    play_checked(&mut game, FIRST, "-", 150);
    assert!(game.player().is_alive() && game.player().feet().y == 176.0);
}

#[test]
fn a_one_way_mover_does_not_push() {
    let level = add_piston(LevelBuilder::flat(), [6, 10], [-6, 0], json!({ "block.one_way": true }));
    assert_eq!(level.play("140 -").player().position, level.game().player().position);
}

#[test]
fn a_push_goes_through_a_row_of_solids() {
    let level = add_piston(LevelBuilder::flat(), [7, 10], [-4, 0], json!({}));
    let level = level.put("crate", 5, 10, json!({})).put("crate", 4, 10, json!({}));
    let mut game = level.game();
    play_checked(&mut game, FIRST, "-", 96);
    let edges = [FIRST + 2, FIRST + 3, PLAYER].map(|id| game.entity(id).bounds().max.x.round());
    assert_eq!(edges, [48.0, 32.0, 16.0]);

    let mut game = level.fill(b'#', [0, 10, 1, 1]).game();
    play_checked(&mut game, FIRST, "-", 96);
    assert!(game.is_lost() && game.has(FIRST + 2) && game.has(FIRST + 3));
}

#[test]
fn a_harmful_solid_hurts_what_it_pushes() {
    let level = add_piston(LevelBuilder::flat(), [6, 10], [-4, 0], json!({}));
    assert!(level.play("90 -").player().is_alive());
    assert!(level.traits("piston", json!({ "harmful": {} })).play("90 -").is_lost());
}

#[test]
fn a_solid_walker_pushes_the_player_and_turns_at_a_wall_without_crushing() {
    let level = LevelBuilder::flat().put("walker", 5, 10, json!({})).fill(b'#', [0, 10, 1, 1]);
    let mut game = level.traits("walker", json!({ "block": {}, "harmful": null })).game();
    play_checked(&mut game, FIRST, "-", 200);
    assert!(game.player().is_alive() && game.player().position.x == 16.0 && game.entity(FIRST).velocity.x > 0.0);
}

#[test]
fn solids_that_block_each_other_do_not_push() {
    let level = LevelBuilder::field("tanks").put("turret", 5, 5, json!({ "gun.range": 0 }));
    let mut game = level.game();
    let start = game.entity(FIRST).position;
    game.play("200 right");
    assert_eq!((game.entity(FIRST).position, game.player().bounds().max.x), (start, start.x));

    let level = add_kinds(LevelBuilder::flat()).put("crate", 10, 10, json!({})).put("walker", 12, 10, json!({}));
    let game = level.traits("walker", json!({ "block": {} })).play("100 -");
    assert!(game.entity(FIRST).position.x == 160.0 && game.entity(FIRST + 1).velocity.x > 0.0);
}

#[test]
fn nothing_ends_a_tick_inside_a_solid_mover_on_any_path() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut level = LevelBuilder::flat().fill(b'#', [0, 0, 1, 11]).fill(b'#', [11, 0, 1, 11]);
        for _ in 0..5 {
            level = level.fill(random.choice(*b"##=<>_").unwrap(), [random.usize(5..11), random.usize(6..11), 1, 1]);
        }
        let properties = json!({ "follow_path.speed": random.choice([30, 120, 900]) });
        let level = add_piston(level, [random.i32(1..10), 5], [random.i32(-6..7), random.i32(2..7)], properties);
        let level = level.put("crate", 4, 10, json!({})).put("crate", 4, 3, json!({})).put("walker", 8, 2, json!({}));
        let mut game = level.traits("walker", json!({ "harmful": null })).game();
        for _ in 0..20 {
            let buttons = random.choice(["left", "right", "right+jump", "left+jump", "-"]).unwrap();
            play_checked(&mut game, FIRST, buttons, 15);
        }
    }
}
