//! A tick with many entities that have a script or rules.

use playtile::engine::{Input, Start, State, step};
use playtile::project::Workspace;
use serde_json::json;

use crate::ticks::storeys;
use crate::times::{Times, heading};

const ENTITY_COUNT: usize = 1000;

pub fn print_table(seed: u64) {
    heading(&["Work", "Median", "99th percentile", "Longest"]);
    let rules = json!([
        { "when": { "type": "player_near" }, "do": [{ "type": "jump_at_player" }] },
        { "when": { "type": "interval" }, "if": [{ "type": "is_on_ground" }], "do": [{ "type": "jump" }] },
        { "when": { "type": "wall" }, "do": [{ "type": "set_state" }] },
    ]);
    for (description, source, walker) in [
        (
            "the script that New Script writes",
            playtile::script::TEMPLATE,
            json!({ "traits": { "walk": null, "script": {} } }),
        ),
        (
            "`walk` as a script",
            include_str!("../../tests/game/scripts/reference/walk.rhai"),
            json!({ "traits": { "walk": null, "script": {} } }),
        ),
        ("three rules", "", json!({ "rules": rules })),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let level = storeys(512, ENTITY_COUNT, &["walker"], seed).rules(json!({ "entities": { "walker": walker } }));
        let map_path = level.save(directory.path(), "level.tmx");
        std::fs::write(directory.path().join("script.rhai"), source).unwrap();
        let level = Workspace::default().stage(&map_path).unwrap().level;
        let mut state = State::new(&level, &Start::default());
        Times::of(600, || step(&level, &mut state, Input::default()))
            .row(&format!("A tick with {ENTITY_COUNT} awake entities that have {description}"));
        assert_eq!((state.actors.len(), &state.outcome), (ENTITY_COUNT + 1, &None));
    }
}
