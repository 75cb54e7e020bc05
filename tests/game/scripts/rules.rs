//! "When / if / do" rules.

use playtile::engine::rules::ClauseGroup;
use playtile::engine::{Direction, Event, SlotType};
use playtile::export::problems;
use playtile::project::Workspace;
use serde_json::{Value, json};

use super::{ScriptProject, read_code_block};
use crate::level_builder::{FIRST, Game, LevelBuilder};

/// Creates a flat level with an entity of id [`FIRST`] in cell `x`,10, whose kind has `rules`.
fn create_level(x: i32, rules: Value) -> LevelBuilder {
    let kind = json!({ "traits": { "health": { "points": 3 } }, "rules": rules });
    LevelBuilder::flat().rules(json!({ "entities": { "robot": kind } })).put("robot", x, 10, Value::Null)
}

/// Returns a rule that adds 1 to the score.
fn create_counting_rule(trigger: Value) -> Value {
    json!({ "when": trigger, "do": [{ "type": "add_score", "points": 1 }] })
}

fn count_firings(x: i32, trigger: Value, inputs: &str) -> i64 {
    create_level(x, json!([create_counting_rule(trigger)])).play(inputs).state.belongings.score
}

fn encode_rules(rules: Value) -> String {
    rules.to_string().replace('"', "&quot;")
}

fn format_slot(game: &Game, slot_type: SlotType) -> String {
    let actor = game.state.actors.iter().find(|actor| actor.entity.id == FIRST).unwrap();
    game.level.iter_slots(actor).find(|value| value.slot.slot_type == slot_type).unwrap().to_string()
}

#[test]
fn triggers_fire_as_often_as_they_say() {
    assert_eq!(count_firings(9, json!({ "type": "interval", "seconds": 0.5 }), "119"), 3);
    assert_eq!(count_firings(9, json!({ "type": "interval", "seconds": 0.5 }), "120"), 4);
    assert_eq!(count_firings(9, json!({ "type": "start" }), "10"), 1);
    assert_eq!(count_firings(9, json!({ "type": "tick" }), "10"), 10);
    assert_eq!(count_firings(9, json!({ "type": "land" }), "30"), 0);
    assert_eq!(count_firings(9, json!({ "type": "button" }), "5 action; 1; 5 action"), 2);
    assert_eq!(count_firings(9, json!({ "type": "player_near" }), "100"), 0);
    assert_eq!(count_firings(6, json!({ "type": "player_near", "repeat_seconds": 1 }), "121"), 3);
    assert_eq!(count_firings(6, json!({ "type": "player_near", "repeat_seconds": 0 }), "121"), 1);
    assert_eq!(count_firings(4, json!({ "type": "touch" }), "50 right; 90 left"), 2);
    assert_eq!(count_firings(4, json!({ "type": "player_leaves" }), "60 right"), 1);
}

#[test]
fn a_leap_lands_where_the_player_was_and_stops() {
    let level = create_level(
        7,
        json!([
            { "when": { "type": "interval", "seconds": 0.1 }, "do": [{ "type": "jump_at_player" }], "once": true },
            create_counting_rule(json!({ "type": "land" })),
        ]),
    );
    let game = level.play("90");
    let robot = game.entity(FIRST);
    assert!((robot.center().x - game.player().center().x).abs() < 4.0, "{robot:?}");
    assert_eq!((robot.velocity.x, robot.facing, game.state.belongings.score), (0.0, Direction::Left, 1));
    assert_eq!(format_slot(&game, SlotType::Timestamp), "tick 6");
}

#[test]
fn two_rules_toggle_between_states() {
    let create_rule = |is_negated: bool, state: &str, pose: &str| {
        json!({
            "when": { "type": "button" },
            "if": [{ "type": "is_in_state", "state": "on", "not": is_negated }],
            "do": [{ "type": "set_state", "state": state }, { "type": "set_pose", "pose": pose }],
        })
    };
    let mut game = create_level(9, json!([create_rule(true, "on", "open"), create_rule(false, "off", "default")]))
        .play("1 action; 9");
    assert_eq!((format_slot(&game, SlotType::Symbol).as_str(), game.entity(FIRST).pose), ("on", "open"));
    game.play("1 action; 9");
    assert_eq!((format_slot(&game, SlotType::Symbol).as_str(), game.entity(FIRST).pose), ("off", "idle"));
}

#[test]
fn the_boss_of_the_manual_has_two_phases() {
    let level = LevelBuilder::flat()
        .rules(serde_json::from_str(&read_code_block("json", "{")).unwrap())
        .traits("player", json!({ "health": { "points": 100 }, "gun": { "projectile": "bullet" } }))
        .rules(json!({ "entities": { "bullet": { "box": [4, 4], "traits": { "projectile": { "speed": 600 } } } } }))
        .traits("boss", json!({ "walk": { "speed": -1 } }))
        .put("boss", 14, 10, Value::Null);
    let count_boss_events =
        |game: &Game, name| game.events.iter().filter(|event| (event.name, event.entity) == (name, FIRST)).count();
    let mut game = level.play("5; 1 action; 150");
    assert_eq!((game.entity(FIRST).health, count_boss_events(&game, "shot")), (3.0, 0));
    game.play("1 action; 30");
    assert_eq!((game.message(), count_boss_events(&game, "shot")), (Some("Now I am angry!"), 1));
    assert_eq!(count_boss_events(&game, Event::JUMP), 0);
    game.clone().until("right", |game| count_boss_events(game, Event::JUMP) == 1);
    game.until("action", |game| game.state.belongings.variables.get("boss defeated") == 1.0);
}

#[test]
fn a_zone_has_rules_and_links_of_its_own() {
    let rules = json!([{
        "when": { "type": "touch" },
        "if": [{ "type": "has_item" }],
        "do": [{ "type": "signal_link", "target": "$rules.link1" }, { "type": "take_item" }],
    }]);
    let level = LevelBuilder::flat()
        .put("lock", 30, 10, Value::Null)
        .zone("area", [8, 9, 1, 2], json!({ "rules.zone": encode_rules(rules), "rules.link1": FIRST }))
        .zone("area", [6, 9, 1, 2], Value::Null);
    assert!(level.play("80 right").has(FIRST));
    let game = level.put("key", 4, 10, Value::Null).play("80 right");
    assert_eq!((game.has(FIRST), game.state.belongings.count("key")), (false, 0));
    let facts = &game.level.zones()[0].traits.iter().find_map(|behavior| behavior.as_rules()).unwrap().facts;
    assert_eq!((facts.signalled_links[0].0, facts.tested_items[0].as_str()), (FIRST, "key"));
    assert!(!game.level.has_custom_traits);
}

#[test]
fn a_pickup_fires_its_rule_before_it_is_removed() {
    let properties = json!({ "rules.entity": encode_rules(json!([create_counting_rule(json!({ "type": "touch" }))])) });
    let level = LevelBuilder::flat().put("coin", 4, 10, properties).put("coin", 5, 10, Value::Null);
    assert_eq!(level.play("60 right").state.belongings.score, 21);
}

#[test]
fn a_signal_loop_is_an_error() {
    let commands = vec![json!({ "type": "signal_link", "target": FIRST }); 10];
    let rules =
        json!([{ "when": { "type": "start" }, "do": commands }, { "when": { "type": "signal" }, "do": commands }]);
    let error = create_level(9, rules).play("1").state.error.unwrap();
    assert!(error.to_string().starts_with("playtile.json: rule 2: scripts and rules ran more than"), "{error}");
}

#[test]
fn every_condition_and_command_has_the_same_effect_in_a_rule_and_in_a_script() {
    let mut level = LevelBuilder::flat();
    let mut scripts = Vec::new();
    for group in [ClauseGroup::Condition, ClauseGroup::Command] {
        for description in group.list_descriptions().into_iter().filter(|found| found.subjects.includes(false)) {
            let name = description.name;
            let mut rule = create_counting_rule(json!({ "type": "button" }));
            let body = if group == ClauseGroup::Condition {
                rule["if"] = json!([{ "type": name }]);
                format!("if {name}() {{ add_score(1); }}")
            } else {
                rule["do"] = json!([{ "type": name }]);
                format!("{name}();")
            };
            scripts.push((name, format!("fn update(me) {{ if is_button_pressed(\"action\") {{ {body} }} }}")));
            level = level.traits(&format!("{name} script"), json!({ "health": {}, format!("with_{name}"): {} })).rules(
                json!({ "entities": { format!("{name} rule"): { "traits": { "health": {} }, "rules": [rule] } } }),
            );
        }
    }
    let names: Vec<_> = scripts.iter().map(|(name, _)| format!("with_{name}")).collect();
    let sources: Vec<_> =
        names.iter().zip(&scripts).map(|(name, (_, source))| (name.as_str(), source.as_str())).collect();
    let level = ScriptProject::new(&level.put("coin", 5, 10, Value::Null), &sources).compile_stage().level;
    for (name, _) in scripts {
        let [rule_result, script_result] = ["rule", "script"].map(|suffix| {
            let mut level = (*level).clone();
            let kind = format!("{name} {suffix}");
            level.spawns[1].archetype = level.archetypes.iter().position(|found| found.kind == kind).unwrap() as u32;
            let mut game = Game::new(level.into(), &Default::default());
            game.play("5; 1 action; 10");
            assert_eq!(game.state.error, None, "{kind}");
            let entities: Vec<_> =
                game.state.entities().map(|entity| playtile::engine::Entity { archetype: 0, ..*entity }).collect();
            (entities, game.events, game.state.belongings, game.state.message, game.state.outcome)
        });
        assert_eq!(rule_result, script_result, "{name}");
    }
}

#[test]
fn check_reports_invalid_rules() {
    let workspace = Workspace::default();
    let assert_reports = |level: LevelBuilder, expected_text: &str| {
        let problems = problems(&level.open(&workspace), &workspace);
        let [problem] = &problems[..] else { panic!("expected one problem, found {problems:#?}") };
        assert!(format!("{} {}", problem.message, problem.fix).contains(expected_text), "{problem:?}");
    };
    let with_command = |command| create_level(9, json!([{ "when": { "type": "start" }, "do": [command] }]));
    assert_reports(with_command(json!({ "type": "jumpp" })), "`jump`");
    assert_reports(with_command(json!({ "type": "jump", "height": 99 })), "out of range");
    assert_reports(with_command(json!({ "type": "fire", "kind": "dragon" })), "not an entity kind");
    assert_reports(with_command(json!({ "type": "fire" })), "has no `kind`");
    assert_reports(with_command(json!({ "type": "signal_link", "target": "$rules.link1" })), "has no `target`");
    assert_reports(LevelBuilder::flat().put("coin", 9, 10, json!({ "rules.entity": "[1" })), "not a list of rules");
}
