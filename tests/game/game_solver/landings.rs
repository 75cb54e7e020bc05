//! Objects that the player touches in mid-air, above a pit or spikes that it can miss.

use playtile::playtest::whole_game::Verdict;
use serde_json::json;

use super::{GameFixture, ROW, create_start_corridor};
use crate::level_builder::LevelBuilder;

/// Returns levels whose goal needs a key or a switch that hangs above the columns 10 to 13.
fn create_levels() -> [LevelBuilder; 2] {
    let level = create_start_corridor().fill(b'G', [28, 10, 1, 1]);
    let switch = json!({ "variable": "power", "switch.once": true });
    [
        level.clone().put("key", 11, 7, json!({})).put("lock", 22, ROW, json!({})),
        level.put("switch", 11, 7, switch).put("gate", 22, ROW, json!({ "variable": "power" })),
    ]
}

#[test]
fn the_player_survives_using_an_object_above_spikes() {
    for level in create_levels() {
        assert_eq!(GameFixture::new(&[level.fill(b'^', [10, 11, 4, 1])]).solve_game().verdict, Verdict::Won);
    }
}

#[test]
fn a_pit_below_an_object_is_the_only_softlock() {
    for (depth, is_proved) in [(9, true), (6, false)] {
        for level in create_levels() {
            let softlock = GameFixture::new(&[level.fill(b'.', [10, 11, 4, depth])]).find_only_softlock();
            assert!(softlock.problem.message.starts_with("The player can get stuck here"), "{softlock:?}");
            assert_eq!(softlock.is_proved, is_proved);
        }
    }
}
