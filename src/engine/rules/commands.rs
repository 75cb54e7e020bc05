//! The "do" of a rule. Scripts call these as functions. Those that change the entity itself are in `movement`.

use std::sync::{Arc, LazyLock};

use super::catalog::catalog;
use super::{Catalog, Context, RuleFacts, Subject, movement};
use crate::Name;
use crate::engine::{CELL, Cause, Destination, Direction, Effect, Event, Hit, KindRef, Link, Outcome, Team, intern};
use crate::geometry::{DVec2, dvec2};

/// The cost of any command, in operations.
const COMMAND_COST: u64 = 20;
/// The additional cost of a command that runs the `start` hooks of an archetype.
pub const SPAWN_COST: u64 = 500;

/// The commands for which [`RuleFacts::can_move`] is set.
pub(super) const MOVING_COMMANDS: [&str; 14] = [
    "jump_at_player",
    "charge_at_player",
    "jump",
    "face_player",
    "turn_around",
    "hurt_player",
    "heal_player",
    "launch_player",
    "teleport_player",
    "set_solid",
    "become_invulnerable",
    "heal_self",
    "kill_self",
    "remove_self",
];

/// All commands.
pub static COMMANDS: LazyLock<Catalog<dyn Command>> = LazyLock::new(|| {
    catalog! {
        dyn Command:
        "jump_at_player", "jump at the player", Entities: movement::JumpAtPlayer;
        "charge_at_player", "charge at the player", Entities: movement::ChargeAtPlayer;
        "jump", "jump", Entities: movement::Jump;
        "face_player", "face the player", Entities: movement::FacePlayer;
        "turn_around", "turn around", Entities: movement::TurnAround;
        "fire", "fire", All: Fire;
        "spawn_entity", "spawn", All: SpawnEntity;
        "set_state", "change state", All: SetState;
        "set_pose", "change pose", Entities: movement::SetPose;
        "set_variable", "set a variable", All: SetVariable;
        "add_to_variable", "add to a variable", All: AddToVariable;
        "signal_link", "signal a link", All: SignalLink;
        "remove_link", "remove a linked entity", All: RemoveLink;
        "show_text", "show text", All: ShowText;
        "give_item", "give an item", All: GiveItem;
        "take_item", "take an item", All: TakeItem;
        "add_score", "add score", All: AddScore;
        "hurt_player", "hurt the player", All: HurtPlayer;
        "heal_player", "heal the player", All: HealPlayer;
        "launch_player", "launch the player", All: LaunchPlayer;
        "teleport_player", "teleport the player", All: TeleportPlayer;
        "set_solid", "become solid or passable", Entities: movement::SetSolid;
        "become_invulnerable", "become invulnerable", Entities: movement::BecomeInvulnerable;
        "heal_self", "heal itself", Entities: movement::HealSelf;
        "kill_self", "die", Entities: movement::KillSelf;
        "remove_self", "disappear", Entities: movement::RemoveSelf;
        "emit_event", "emit an event", All: EmitEvent;
        "play_music", "play music", All: PlayMusic;
        "win_level", "win the level", All: WinLevel;
    }
});

/// A change to the game.
pub trait Command: Send + Sync {
    /// Makes the change, or defers it to the end of the tick. Call it through [`Context::run_command`].
    fn run(&self, context: &mut Context);

    /// Records what it changes.
    fn add_facts(&self, _facts: &mut RuleFacts) {}
}

impl Context<'_, '_> {
    /// Runs `command`, and counts it against the tick's operation budget.
    pub fn run_command(&mut self, command: &dyn Command) {
        self.tick.spend_operations(COMMAND_COST);
        command.run(self);
    }

    /// Spawns an entity of `kind` with its centre at `center`, on behalf of the subject.
    pub fn spawn_entity(&mut self, kind: KindRef, center: DVec2, facing: Option<Direction>) {
        self.tick.spend_operations(SPAWN_COST);
        self.tick.defer(Effect::Spawn { kind, center, facing, spawner_id: self.subject.id() });
    }

    /// Returns a blow that comes from the subject.
    pub fn create_hit(&self, damage: f64) -> Hit {
        match &self.subject {
            Subject::Entity(entity) => Hit::by(entity, damage),
            Subject::Zone(zone) => Hit { damage, cause: Cause::Blow, team: Team::None, from: zone.area.center() },
        }
    }

    fn emit_event(&mut self, name: crate::engine::Symbol) {
        self.tick.events.push(Event { name, entity: self.subject.id(), at: self.subject.area().center() });
    }

    fn get_player_id(&self) -> u32 {
        self.tick.state.player_id
    }
}

crate::keywords! {
    /// The direction of a shot.
    Aim { Player = "player", Ahead = "ahead", Left = "left", Right = "right", Up = "up", Down = "down" }
}

crate::settings! {
    /// Fires a projectile from its edge.
    struct Fire {
        /// What it fires.
        kind: KindRef = KindRef(None);
        /// The direction. `player` is the nearest of the four.
        aim: Aim = Aim::Player;
    }
}

impl Command for Fire {
    fn run(&self, context: &mut Context) {
        let facing = context.subject.entity().map_or(Direction::Right, |entity| entity.facing);
        let direction = match self.aim {
            Aim::Player => context.find_player_offset().map_or(facing, Direction::of),
            Aim::Ahead => facing,
            Aim::Left => Direction::Left,
            Aim::Right => Direction::Right,
            Aim::Up => Direction::Up,
            Aim::Down => Direction::Down,
        };
        let area = context.subject.area();
        let center = area.center() + direction.vector() * (area.size() / 2.0 - 4.0).max(DVec2::ZERO);
        context.spawn_entity(self.kind, center, Some(direction));
        context.emit_event("shot");
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.spawned_kinds.extend(self.kind.0);
    }
}

crate::settings! {
    /// Makes an entity at an offset from its centre.
    struct SpawnEntity {
        /// What it makes.
        kind: KindRef = KindRef(None);
        /// The offset to the right, in tiles.
        x: f64 = 0.0, -100..=100;
        /// The offset downward, in tiles.
        y: f64 = 0.0, -100..=100;
    }
}

impl Command for SpawnEntity {
    fn run(&self, context: &mut Context) {
        context.spawn_entity(self.kind, context.subject.area().center() + dvec2(self.x, self.y) * CELL, None);
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.spawned_kinds.extend(self.kind.0);
    }
}

crate::settings! {
    /// Enters a named state, which `is_in_state` tests.
    struct SetState {
        /// The name of the state.
        state: Name = "phase 2".into();
    }
}

impl Command for SetState {
    fn run(&self, context: &mut Context) {
        context.set_state(&self.state);
    }
}

crate::settings! {
    /// Sets a game variable, which lasts across maps.
    struct SetVariable {
        /// The name of the variable.
        variable: Name = "flag".into();
        /// The value.
        value: f64 = 1.0;
    }
}

impl Command for SetVariable {
    fn run(&self, context: &mut Context) {
        context.tick.set_variable(&self.variable, self.value);
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.set_variables.push(self.variable.clone());
    }
}

crate::settings! {
    /// Adds to a game variable.
    struct AddToVariable {
        /// The name of the variable.
        variable: Name = "counter".into();
        /// The amount, which may be negative.
        amount: f64 = 1.0;
    }
}

impl Command for AddToVariable {
    fn run(&self, context: &mut Context) {
        let value = context.tick.get_variable(&self.variable) + self.amount;
        context.tick.set_variable(&self.variable, value);
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.set_variables.push(self.variable.clone());
    }
}

crate::settings! {
    /// Signals a linked entity or zone, or all entities in a linked rectangle.
    struct SignalLink {
        /// The object.
        target: Link = Link(0);
    }
}

impl Command for SignalLink {
    fn run(&self, context: &mut Context) {
        context.tick.spend_operations(context.tick.get_scan_cost());
        context.tick.defer(Effect::Signal(self.target));
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.signalled_links.push(self.target);
    }
}

crate::settings! {
    /// Removes a linked entity, or all entities in a linked rectangle.
    struct RemoveLink {
        /// The object.
        target: Link = Link(0);
    }
}

impl Command for RemoveLink {
    fn run(&self, context: &mut Context) {
        context.tick.spend_operations(context.tick.get_scan_cost());
        for id in context.tick.linked_entities(self.target) {
            context.tick.spend_operations(1);
            context.tick.defer(Effect::Remove(id));
        }
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.signalled_links.push(self.target);
    }
}

crate::settings! {
    /// Shows a line of text.
    struct ShowText {
        /// The line.
        text: Name = "Hello!".into();
        /// The duration, in seconds.
        seconds: f64 = 2.0, 0..=60;
    }
}

impl Command for ShowText {
    fn run(&self, context: &mut Context) {
        context.tick.say(&self.text, self.seconds);
    }
}

crate::settings! {
    /// Gives the player an item.
    struct GiveItem {
        /// The name of the item.
        item: Name = "key".into();
        /// How many.
        count: i32 = 1, 1..=1_000_000;
    }
}

impl Command for GiveItem {
    fn run(&self, context: &mut Context) {
        context.tick.state.belongings.add(&self.item, self.count);
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.given_items.push(self.item.clone());
    }
}

crate::settings! {
    /// Takes an item from the player.
    struct TakeItem {
        /// The name of the item.
        item: Name = "key".into();
        /// How many, at most.
        count: i32 = 1, 1..=1_000_000;
    }
}

impl Command for TakeItem {
    fn run(&self, context: &mut Context) {
        context.tick.state.belongings.add(&self.item, -self.count);
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.taken_items.push(self.item.clone());
    }
}

crate::settings! {
    /// Adds to the score.
    struct AddScore {
        /// The points, which may be negative.
        points: i32 = 100;
    }
}

impl Command for AddScore {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::Score(self.points));
    }
}

crate::settings! {
    /// Hurts the player, wherever the player is.
    struct HurtPlayer {
        /// The health to take.
        damage: f64 = 1.0, 0..=1000;
    }
}

impl Command for HurtPlayer {
    fn run(&self, context: &mut Context) {
        let hit = Hit { team: Team::None, ..context.create_hit(self.damage) };
        context.tick.defer(Effect::Hurt { target: context.get_player_id(), hit });
    }
}

crate::settings! {
    /// Heals the player, up to the health that the player starts with.
    struct HealPlayer {
        /// The health to add.
        points: f64 = 1.0, 0..=1000;
    }
}

impl Command for HealPlayer {
    fn run(&self, context: &mut Context) {
        context.tick.spend_operations(SPAWN_COST);
        context.tick.defer(Effect::Heal { target: context.get_player_id(), points: self.points });
    }
}

crate::settings! {
    /// Throws the player upward.
    struct LaunchPlayer {
        /// In px/s.
        speed: f64 = 500.0, 0..=3000;
    }
}

impl Command for LaunchPlayer {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::Bounce { target: context.get_player_id(), speed: self.speed });
    }
}

crate::settings! {
    /// Moves the player to a linked object.
    struct TeleportPlayer {
        /// The object.
        target: Link = Link(0);
    }
}

impl Command for TeleportPlayer {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::Travel(Arc::new(Destination { object: self.target, ..Destination::default() })));
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.can_teleport = true;
    }
}

crate::settings! {
    /// Tells the game's own code that something happened here, for example for a sound.
    struct EmitEvent {
        /// The name of the event.
        event: Name = "trigger".into();
    }
}

impl Command for EmitEvent {
    fn run(&self, context: &mut Context) {
        context.emit_event(intern(&self.event));
    }
}

crate::settings! {
    /// Changes the music.
    struct PlayMusic {
        /// The name of the music. Empty is the track `default`.
        music: Name = Name::default();
    }
}

impl Command for PlayMusic {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::Music(self.music.clone()));
    }
}

crate::settings! {
    /// Wins, as a goal does.
    struct WinLevel {}
}

impl Command for WinLevel {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::End(Outcome::Won));
    }

    fn add_facts(&self, facts: &mut RuleFacts) {
        facts.can_win = true;
    }
}
