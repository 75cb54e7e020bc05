//! The rules of one archetype or zone, as a trait.

use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::commands::MOVING_COMMANDS;
use super::triggers::{Hook, Poll, TRIGGERS, Trigger};
use super::{
    COMMANDS, CONDITIONS, Clause, Command, Condition, Context, MemoryLayout, Rule, SYMBOL_FIELDS, Subject,
    to_static_buttons,
};
use crate::Name;
use crate::engine::{
    Button, Direction, Entity, Hit, Link, Role, ScriptError, SlotType, StateSlot, Tags, Tick, Trait, Zone, ZoneTrait,
    intern,
};

/// What tools can know of a rule set without running it. The lists may repeat an element.
#[derive(Clone, Debug, Default)]
pub struct RuleFacts {
    /// The items that it can give to the player.
    pub given_items: Vec<Name>,
    /// The items that it can take from the player.
    pub taken_items: Vec<Name>,
    /// The items that its conditions test.
    pub tested_items: Vec<Name>,
    /// The game variables that it can change.
    pub set_variables: Vec<Name>,
    /// The game variables that its conditions test.
    pub tested_variables: Vec<Name>,
    /// The objects that it can signal or remove.
    pub signalled_links: Vec<Link>,
    /// The archetypes that it can spawn or fire.
    pub spawned_kinds: Vec<u32>,
    /// The buttons that it reads.
    pub buttons: Vec<Button>,
    /// Whether a condition tests for enemies inside the zone.
    pub tests_enemies: bool,
    /// Whether it can move, turn, hurt, remove or change the entity itself or the player.
    pub can_move: bool,
    /// Whether it can win the level.
    pub can_win: bool,
    /// Whether it can move the player to a linked object.
    pub can_teleport: bool,
}

struct CompiledRule {
    /// Its position in the list, from 1.
    number: usize,
    trigger: Box<dyn Trigger>,
    /// Each condition with whether it is negated.
    conditions: Vec<(Box<dyn Condition>, bool)>,
    commands: Vec<Box<dyn Command>>,
    /// The memory index of the tick in which it last fired.
    timestamp_index: usize,
    /// The memory index of the trigger's slot.
    trigger_index: Option<usize>,
    /// For a rule that fires once, the memory index of whether it has.
    has_fired_index: Option<usize>,
}

impl CompiledRule {
    /// Returns `None` if a clause is unknown or does not suit the subject. `check` reports that.
    fn new(rule: &Rule, number: usize, is_zone: bool, layout: &mut MemoryLayout) -> Option<Self> {
        let mut add_slot =
            |label: &str, slot_type| layout.add_slot(intern(&format!("rule {number} {label}")), slot_type);
        // Every rule has a timestamp, even an invalid one, so that the n-th timestamp belongs to the n-th rule.
        let timestamp_index = add_slot("fired", SlotType::Timestamp);
        let trigger = TRIGGERS.build_clause(&rule.trigger, is_zone)?;
        let build_condition = |clause: &Clause| Some((CONDITIONS.build_clause(clause, is_zone)?, clause.is_negated));
        Some(Self {
            number,
            conditions: rule.conditions.iter().map(build_condition).collect::<Option<_>>()?,
            commands: rule
                .commands
                .iter()
                .map(|clause| COMMANDS.build_clause(clause, is_zone))
                .collect::<Option<_>>()?,
            timestamp_index,
            trigger_index: trigger.slot().map(|(label, slot_type)| add_slot(label, slot_type)),
            has_fired_index: rule.fires_once.then(|| add_slot("used", SlotType::Flag)),
            trigger,
        })
    }

    /// Returns whether the rule fires in `hook`.
    fn poll(&self, hook: Hook, context: &mut Context) -> bool {
        let is_polled = hook == self.trigger.hook() || (hook == Hook::Update && self.trigger_index.is_some());
        if !is_polled || self.has_fired_index.is_some_and(|index| context.memory[index] != 0.0) {
            return false;
        }
        context.tick.spend_operations(1);
        let test_conditions = |context: &mut Context| {
            context.tick.spend_operations(self.conditions.len() as u64);
            self.conditions.iter().all(|(condition, is_negated)| condition.test(context) != *is_negated)
        };
        let value = self.trigger_index.map_or(0.0, |index| context.memory[index]);
        let mut poll = Poll { hook, context, value, test_conditions: &test_conditions };
        let is_firing = self.trigger.poll(&mut poll);
        if let Some(index) = self.trigger_index {
            poll.context.memory[index] = poll.value;
        }
        is_firing
    }

    fn fire(&self, context: &mut Context) {
        context.memory[self.timestamp_index] = context.tick.number().into();
        if let Some(index) = self.has_fired_index {
            context.memory[index] = 1.0;
        }
        for command in &self.commands {
            context.run_command(&**command);
        }
    }
}

/// A list of rules, ready to run. It is both a [`Trait`] and a [`ZoneTrait`].
pub struct RuleSet {
    /// What its rules can read and change.
    pub facts: RuleFacts,
    rules: Vec<CompiledRule>,
    layout: MemoryLayout,
    /// The project file, for errors.
    path: PathBuf,
}

impl RuleSet {
    /// Compiles `rules`, in which bindings are resolved and kinds are archetype indices.
    pub fn new(rules: &[Rule], is_zone: bool, path: &Path) -> Self {
        let iter_clauses = || rules.iter().flat_map(Rule::iter_clauses).map(|(_, clause)| clause);
        for clause in iter_clauses() {
            for value in SYMBOL_FIELDS.iter().filter_map(|name| clause.values.get(*name)) {
                intern(&value.text());
            }
        }
        let can_move = iter_clauses().any(|clause| MOVING_COMMANDS.contains(&clause.name.as_str()));
        let mut layout = MemoryLayout::new(|name| iter_clauses().any(|clause| clause.name == name));
        let compile_rule = |(number, rule)| CompiledRule::new(rule, number, is_zone, &mut layout);
        let rules: Vec<_> = (1..).zip(rules).filter_map(compile_rule).collect();
        let mut facts = RuleFacts { can_move, ..RuleFacts::default() };
        for rule in &rules {
            rule.trigger.add_facts(&mut facts);
            for (condition, _) in &rule.conditions {
                condition.add_facts(&mut facts);
            }
            for command in &rule.commands {
                command.add_facts(&mut facts);
            }
        }
        Self { facts, rules, layout, path: path.into() }
    }

    fn run_hook(&self, hook: Hook, subject: Subject, memory: &mut [f64], tick: &mut Tick) {
        if tick.has_error() {
            return;
        }
        let mut context = Context { subject, layout: &self.layout, memory, tick };
        if hook == Hook::Update {
            context.advance_commands();
        }
        // All rules are tested before any fires, so that two rules can toggle between two states.
        let firing_rules: SmallVec<&CompiledRule, 4> =
            self.rules.iter().filter(|rule| rule.poll(hook, &mut context)).collect();
        for rule in firing_rules {
            rule.fire(&mut context);
            if let Err(message) = context.tick.check_operation_budget() {
                let message = format!("rule {}: {message}", rule.number);
                return context.report_error(ScriptError::new(&self.path, None, message));
            }
        }
    }
}

impl Trait for RuleSet {
    fn state_slots(&self) -> &[StateSlot] {
        self.layout.slots()
    }

    fn as_rules(&self) -> Option<&RuleSet> {
        Some(self)
    }

    fn buttons(&self) -> &'static [Button] {
        to_static_buttons(&self.facts.buttons)
    }

    fn meets(&self) -> Tags {
        if self.rules.iter().any(|rule| rule.trigger.hook() == Hook::PlayerContact) { Tags::PLAYER } else { Tags::NONE }
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        self.run_hook(Hook::Update, Subject::Entity(me), memory, tick);
    }

    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], side: Direction, tick: &mut Tick) {
        if side.is_sideways() || tick.level.world.gravity == 0.0 {
            self.run_hook(Hook::Wall, Subject::Entity(me), memory, tick);
        }
    }

    fn collides(&self, me: &mut Entity, memory: &mut [f64], _: &Entity, tick: &mut Tick) {
        self.run_hook(Hook::PlayerContact, Subject::Entity(me), memory, tick);
    }

    fn bumped(&self, me: &mut Entity, memory: &mut [f64], other: &Entity, _: Direction, tick: &mut Tick) {
        if other.tags.has(Tags::PLAYER) {
            self.run_hook(Hook::PlayerContact, Subject::Entity(me), memory, tick);
        }
    }

    fn hit(&self, me: &mut Entity, memory: &mut [f64], hit: &mut Hit, tick: &mut Tick) {
        if hit.damage > 0.0 {
            // The engine subtracts the damage after this hook, but conditions must see the result.
            let health = me.health;
            me.health = (f64::from(health) - hit.damage).max(0.0) as f32;
            self.run_hook(Hook::Hit, Subject::Entity(me), memory, tick);
            me.health = health;
        }
    }

    fn died(&self, me: &mut Entity, memory: &mut [f64], _: &Hit, tick: &mut Tick) {
        self.run_hook(Hook::Death, Subject::Entity(me), memory, tick);
    }

    fn signal(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        self.run_hook(Hook::Signal, Subject::Entity(me), memory, tick);
    }
}

impl ZoneTrait for RuleSet {
    fn state_slots(&self) -> &[StateSlot] {
        self.layout.slots()
    }

    fn as_rules(&self) -> Option<&RuleSet> {
        Some(self)
    }

    fn role(&self) -> Role {
        let facts = &self.facts;
        let has_effects = !(facts.given_items.is_empty()
            && facts.set_variables.is_empty()
            && facts.signalled_links.is_empty()
            && facts.spawned_kinds.is_empty());
        if facts.tests_enemies && (has_effects || facts.can_win) {
            Role::Arena
        } else if facts.can_win {
            Role::Goal(Name::default())
        } else if has_effects || facts.can_teleport {
            Role::Switch
        } else {
            Role::None
        }
    }

    fn updates(&self) -> bool {
        true
    }

    fn update(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        self.run_hook(Hook::Update, Subject::Zone(zone), memory, tick);
    }

    fn inside(&self, zone: &Zone, memory: &mut [f64], _: &mut Entity, tick: &mut Tick) {
        self.run_hook(Hook::PlayerContact, Subject::Zone(zone), memory, tick);
    }

    fn signal(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        self.run_hook(Hook::Signal, Subject::Zone(zone), memory, tick);
    }
}
