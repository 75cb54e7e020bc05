//! What a condition or a command acts on, and the memory in which commands outlast a tick.

use std::sync::LazyLock;

use crate::Keyword;
use crate::engine::symbol::{decode_symbol, encode_symbol};
use crate::engine::{Button, DT, Entity, ScriptError, SlotType, StateSlot, Symbol, Tick, Zone};
use crate::geometry::{DVec2, Rect, dvec2};

/// The limit of the state timer. It saturates, so that the solver has a finite number of states.
pub(super) const MAX_STATE_SECONDS: f64 = 60.0;

/// The entity or zone that runs a rule or a script.
pub enum Subject<'a> {
    /// An entity, which commands may change.
    Entity(&'a mut Entity),
    /// A zone.
    Zone(&'a Zone),
}

impl Subject<'_> {
    /// The id of the entity or zone.
    pub fn id(&self) -> u32 {
        match self {
            Self::Entity(entity) => entity.id,
            Self::Zone(zone) => zone.id,
        }
    }

    /// The entity's box or the zone's area.
    pub fn area(&self) -> Rect {
        match self {
            Self::Entity(entity) => entity.bounds(),
            Self::Zone(zone) => zone.area,
        }
    }

    /// The entity, unless this is a zone.
    pub fn entity(&mut self) -> Option<&mut Entity> {
        match self {
            Self::Entity(entity) => Some(entity),
            Self::Zone(_) => None,
        }
    }

    /// Returns a subject that borrows from this one.
    pub fn reborrow(&mut self) -> Subject<'_> {
        match self {
            Self::Entity(entity) => Subject::Entity(entity),
            Self::Zone(zone) => Subject::Zone(zone),
        }
    }
}

/// The slots of a rule set or a script. Those of commands exist only if a command that needs them is used.
#[derive(Clone, Default)]
pub struct MemoryLayout {
    slots: Vec<StateSlot>,
    value_count: usize,
    state_index: Option<usize>,
    state_timer_index: Option<usize>,
    /// The index of the forced velocity's x and y, which are followed by the remaining seconds.
    motion_index: Option<usize>,
    /// The index of the forced pose, which is followed by the remaining seconds.
    pose_index: Option<usize>,
}

impl MemoryLayout {
    /// Allocates the slots of the conditions and commands for whose names `is_used` holds.
    pub fn new(is_used: impl Fn(&str) -> bool) -> Self {
        let mut layout = Self::default();
        if is_used("set_state") {
            layout.state_index = Some(layout.add_slot("state", SlotType::Symbol));
        }
        if is_used("has_state_lasted") {
            layout.state_timer_index = Some(layout.add_slot("time in state", SlotType::Seconds));
        }
        if is_used("jump_at_player") || is_used("charge_at_player") {
            layout.motion_index = Some(layout.add_slot("attack velocity", SlotType::Point));
            layout.add_slot("attack time", SlotType::Seconds);
        }
        if is_used("set_pose") {
            layout.pose_index = Some(layout.add_slot("forced pose", SlotType::Symbol));
            layout.add_slot("forced pose time", SlotType::Seconds);
        }
        layout
    }

    /// Appends a slot and returns the index of its first value.
    pub fn add_slot(&mut self, name: Symbol, slot_type: SlotType) -> usize {
        let index = self.value_count;
        self.slots.push(StateSlot { name, slot_type });
        self.value_count += slot_type.count_values();
        index
    }

    /// Returns the length of the memory.
    pub fn count_values(&self) -> usize {
        self.value_count
    }

    /// All slots, in memory order.
    pub fn slots(&self) -> &[StateSlot] {
        &self.slots
    }

    /// Whether [`Context::advance_commands`] has any effect.
    pub fn has_timers(&self) -> bool {
        self.state_timer_index.or(self.motion_index).or(self.pose_index).is_some()
    }
}

/// The arguments of every condition and command.
pub struct Context<'a, 'tick> {
    /// What runs the rule or script.
    pub subject: Subject<'a>,
    /// Describes `memory`.
    pub layout: &'a MemoryLayout,
    /// The memory of the rule set or script.
    pub memory: &'a mut [f64],
    /// The rest of the game.
    pub tick: &'a mut Tick<'tick>,
}

impl Context<'_, '_> {
    /// Ends the game with `error`, which is attributed to the subject.
    pub fn report_error(&mut self, error: ScriptError) {
        let kind = match &self.subject {
            Subject::Entity(entity) => self.tick.level.archetype(entity).kind.clone(),
            Subject::Zone(zone) => zone.kind.clone(),
        };
        self.tick.report_error(ScriptError { entity: self.subject.id(), kind, ..error });
    }

    /// Returns the vector from the subject's centre to the player's, if the player is alive.
    pub(super) fn find_player_offset(&self) -> Option<DVec2> {
        Some(self.tick.player?.center() - self.subject.area().center())
    }

    /// Whether the gap between the subject and the player's box is at most `distance` px.
    pub(super) fn is_player_within(&self, distance: f64) -> bool {
        let area = self.subject.area();
        self.tick.player.map(|player| player.bounds()).is_some_and(|bounds| {
            (bounds.min - area.max).max(area.min - bounds.max).max(DVec2::ZERO).length() <= distance
        })
    }

    pub(super) fn is_in_state(&self, state: &str) -> bool {
        self.layout.state_index.map_or(0.0, |index| self.memory[index]) == encode_symbol(state)
    }

    pub(super) fn get_state_seconds(&self) -> f64 {
        self.layout.state_timer_index.map_or(0.0, |index| self.memory[index])
    }

    /// Enters `state`, and restarts the state timer.
    pub(super) fn set_state(&mut self, state: &str) {
        self.write_values(self.layout.state_index, &[encode_symbol(state)]);
        self.write_values(self.layout.state_timer_index, &[0.0]);
    }

    /// Overrides the pose that other traits choose for `seconds`, or with 0 until it is set again.
    pub(super) fn force_pose(&mut self, pose: &str, seconds: f64) {
        self.write_values(self.layout.pose_index, &[encode_symbol(pose), seconds]);
        self.apply_pose();
    }

    /// Overrides the velocity that other traits choose for `seconds`. Under gravity only x is overridden.
    pub(super) fn force_velocity(&mut self, velocity: DVec2, seconds: f64) {
        self.write_values(self.layout.motion_index, &[velocity.x, velocity.y, seconds]);
        self.apply_velocity(velocity);
    }

    pub(super) fn has_forced_velocity(&self) -> bool {
        self.layout.motion_index.is_some_and(|index| self.memory[index + 2] > 0.0)
    }

    /// Whether the subject is an entity that gravity pulls.
    pub(super) fn has_gravity(&self) -> bool {
        matches!(&self.subject, Subject::Entity(entity) if entity.falls) && self.tick.level.world.gravity != 0.0
    }

    fn write_values(&mut self, index: Option<usize>, values: &[f64]) {
        if let Some(index) = index {
            self.memory[index..index + values.len()].copy_from_slice(values);
        }
    }

    fn apply_velocity(&mut self, velocity: DVec2) {
        let has_gravity = self.has_gravity();
        if let Some(entity) = self.subject.entity() {
            let vertical_speed = if has_gravity { entity.velocity.y } else { velocity.y };
            entity.walk(velocity);
            entity.velocity.y = vertical_speed;
            if has_gravity && (!entity.on_ground || vertical_speed < 0.0) {
                entity.pose = "jump";
            }
        }
    }

    fn apply_pose(&mut self) {
        if let Some(index) = self.layout.pose_index.filter(|&index| self.memory[index] != 0.0)
            && let Some(entity) = self.subject.entity()
        {
            entity.pose = decode_symbol(self.memory[index]);
        }
    }

    /// Advances the timers of earlier commands by one tick, and applies the velocity and pose that they force.
    pub fn advance_commands(&mut self) {
        if let Some(index) = self.layout.state_timer_index {
            self.memory[index] = (self.memory[index] + DT).min(MAX_STATE_SECONDS);
        }
        if let Some(index) = self.layout.motion_index.filter(|_| self.has_forced_velocity()) {
            if count_down(&mut self.memory[index + 2]) {
                self.memory[index..index + 2].fill(0.0);
            }
            self.apply_velocity(dvec2(self.memory[index], self.memory[index + 1]));
        }
        if let Some(index) = self.layout.pose_index {
            if count_down(&mut self.memory[index + 1]) {
                self.memory[index] = 0.0;
            }
            self.apply_pose();
        }
    }
}

/// Takes one tick from a countdown, and returns whether that has brought it to zero.
pub(super) fn count_down(seconds: &mut f64) -> bool {
    let was_running = *seconds > 0.0;
    // The margin of half a tick absorbs the rounding error of repeated subtraction.
    *seconds = if *seconds > 1.5 * DT { *seconds - DT } else { 0.0 };
    was_running && *seconds == 0.0
}

/// Returns the distinct `buttons` in the form that [`Trait::buttons`](crate::engine::Trait::buttons) requires.
pub fn to_static_buttons(buttons: &[Button]) -> &'static [Button] {
    static SUBSETS: LazyLock<Vec<Vec<Button>>> = LazyLock::new(|| {
        let iter_buttons = || Button::WORDS.iter().map(|(button, _)| *button);
        let list_subset = |mask: usize| iter_buttons().filter(|&button| mask >> button as usize & 1 == 1).collect();
        (0..1 << Button::WORDS.len()).map(list_subset).collect()
    });
    &SUBSETS[buttons.iter().fold(0, |mask, &button| mask | 1_usize << button as usize)]
}
