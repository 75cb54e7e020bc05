//! Declared trait state, traits that are defined at run time, and contacts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use playtile::engine::{
    Button, Effect, Entity, Field, Outcome, Registry, Setting, SlotType, Start, StateSlot, Symbol, Tags, Tick, Trait,
    TraitType, intern,
};
use playtile::playtest::{Limits, SolveResult, solve};
use playtile::project::Workspace;
use serde_json::json;

use crate::level_builder::{FIRST, Game, LevelBuilder};

fn start_game(level: &LevelBuilder, registry: Registry) -> Game {
    Game::new(level.stage_in(&Workspace::new(registry)).level, &Start::default())
}

fn format_slots(game: &Game, id: u32) -> Vec<String> {
    let actor = game.state.actors.iter().find(|actor| actor.entity.id == id).unwrap();
    game.level.iter_slots(actor).map(|value| format!("{}: {value}", value.slot.name)).collect()
}

#[test]
fn every_built_in_trait_declares_all_of_its_memory() {
    let count_values = |slots: &[StateSlot]| slots.iter().map(|slot| slot.slot_type.count_values()).sum::<usize>();
    let registry = Registry::default();
    for (name, trait_type) in &registry.entity_traits {
        let behavior = (trait_type.build)(&[]);
        assert_eq!(behavior.memory(), count_values(behavior.state_slots()), "{name}");
    }
    for (name, trait_type) in &registry.zone_traits {
        let behavior = (trait_type.build)(&[]);
        assert_eq!(behavior.memory(), count_values(behavior.state_slots()), "{name}");
    }
    let game = LevelBuilder::flat().put("bonus", 2, 7, json!({})).play("3 -;20 jump");
    assert_eq!(format_slots(&game, FIRST), ["bonuses given: 1"]);
}

/// A trait whose names are only known at run time, like those of a script.
struct Scripted {
    slots: Vec<StateSlot>,
    name: Symbol,
    increment: f64,
}

impl Trait for Scripted {
    fn state_slots(&self) -> &[StateSlot] {
        &self.slots
    }

    fn memory(&self) -> usize {
        2
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        memory[0] += self.increment;
        me.pose = self.name;
        tick.emit(self.name, me);
    }
}

#[test]
fn a_factory_closure_supplies_names_from_a_file() {
    let source = String::from("spin turns step");
    let [name, slot_name, field_name] = source.split(' ').collect::<Vec<_>>().try_into().unwrap();
    let slots = vec![StateSlot { name: intern(slot_name), slot_type: SlotType::Integer }];
    let symbol = intern(name);
    let factory = move |values: &[Setting]| -> Box<dyn Trait> {
        Box::new(Scripted { slots: slots.clone(), name: symbol, increment: values[0].number() })
    };
    let mut registry = Registry::default();
    registry.add_type(name, TraitType::new(&source, [(field_name, Field::default())], factory));
    drop(source);

    let level = LevelBuilder::flat().put("coin", 9, 5, json!({})).traits("coin", json!({ "spin": { "step": 2 } }));
    let mut game = start_game(&level, registry);
    game.play("3 -");
    assert_eq!((game.count("spin"), game.entity(FIRST).pose), (3, "spin"));
    assert_eq!(format_slots(&game, FIRST), ["turns: 6", "memory: 0.00"]);
    assert!(std::ptr::eq(intern("spin"), symbol));
}

playtile::state_slots! {
    PRESS_COUNT = "presses": Integer;
}

playtile::settings! {
    /// Wins after 30 presses of `action`, which change nothing but its state.
    struct Crank {}
}

impl Trait for Crank {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn buttons(&self) -> &'static [Button] {
        &[Button::Action]
    }

    fn update(&self, _: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        memory[PRESS_COUNT] += f64::from(tick.pressed(Button::Action));
        if memory[PRESS_COUNT] >= 30.0 {
            tick.defer(Effect::End(Outcome::Won));
        }
    }
}

#[test]
fn the_solver_distinguishes_states_by_their_slots() {
    let mut registry = Registry::default();
    registry.add::<Crank>("crank");
    let traits = json!({ "crank": {}, "go": null, "jump": null, "climb": null });
    let level = start_game(&LevelBuilder::flat().traits("player", traits), registry).level;
    let limits = Limits { time: Duration::from_secs(60), cancel: &AtomicBool::new(false) };
    assert!(matches!(solve(&level, &Start::default(), limits), SolveResult::Won(_)));
}

/// Counts its contacts, and moves in each of them.
struct ContactCounter(Arc<AtomicUsize>);

impl Trait for ContactCounter {
    fn meets(&self) -> Tags {
        Tags::PICKUP
    }

    fn collides(&self, me: &mut Entity, _: &mut [f64], other: &Entity, _: &mut Tick) {
        assert_eq!(other.position, other.previous, "`other` must be as it was before any contact");
        me.position.x += 1.0;
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn each_pair_in_a_pile_collides_once_with_the_values_from_before_the_contact() {
    let contact_count = Arc::new(AtomicUsize::new(0));
    let counter = contact_count.clone();
    let factory = move |_: &[Setting]| -> Box<dyn Trait> { Box::new(ContactCounter(counter.clone())) };
    let mut registry = Registry::default();
    registry.add_type("count", TraitType::new("", [], factory));
    let level = (0..100).fold(LevelBuilder::flat(), |level, _| level.put("coin", 20, 5, json!({})));
    start_game(&level.traits("coin", json!({ "count": {} })), registry).play("1 -");
    assert_eq!(contact_count.load(Ordering::Relaxed), 100 * 99);
}

#[test]
fn a_custom_trait_counts_only_where_its_kind_can_exist() {
    let spawn_rule = json!({ "when": { "type": "hit" }, "do": [{ "type": "spawn_entity", "kind": "shell" }] });
    let entities = json!({ "shell": { "traits": { "hop": {} } }, "heart": { "rules": [spawn_rule] } });
    let level = LevelBuilder::flat().rules(json!({ "entities": entities }));
    let workspace = Workspace::new(crate::hop::registry());
    for (class, properties, expected) in [
        ("bonus", json!({}), false),
        ("shell", json!({}), true),
        ("bonus", json!({ "contents": "shell" }), true),
        ("spawner", json!({ "kind": "heart" }), true),
    ] {
        let stage = level.clone().put(class, 9, 10, properties).stage_in(&workspace);
        assert_eq!(stage.level.has_custom_traits, expected, "{class}");
    }
}
