//! Rollouts: short simulations from an archived state, which either play a policy or wait.

use super::{Context, Search};
use crate::engine::{Entity, Input, State, TICK_RATE, Tags, cell_at, step};
use crate::geometry::IVec2;
use crate::playtest::solver::SearchOutcome;
use crate::playtest::solver::archive::{BucketId, Entry};
use crate::playtest::solver::guide::{Guide, Placement};
use crate::playtest::solver::navigation_grid::BOARDING;
use crate::playtest::solver::policy::{Observation, Policy, choose_braking_input};
use crate::playtest::solver::search_tree::{Move, NodeId};
use crate::playtest::solver::subgoals::Objective;

/// The probability that the fourth expansion of a bucket is a wait.
const WAIT_PROBABILITY: f64 = 0.1;
/// The mean number of ticks per expansion that go into repeated waits for platforms.
const WAIT_TICKS_PER_EXPANSION: f64 = 20.0;
/// A wait for platforms lasts up to this many laps while it finds new buckets.
const MAX_WAIT_LAPS: u32 = 2;
/// The probability that a rollout replaces the sampled entries of the buckets that it passes.
const SAMPLING_PROBABILITY: f64 = 0.25;
/// A greedy rollout ends after this many ticks without a new bucket.
const GREEDY_IDLE_TICKS: u32 = 24;
/// The probability that a random rollout begins with a pause.
const DELAY_PROBABILITY: f64 = 0.05;
/// A rollout offers its state to the archive at this interval, in ticks.
const ARCHIVE_INTERVAL: u32 = 4;
/// A rollout that is due to end goes on for up to this many ticks until the player lands.
const MAX_LANDING_TICKS: u32 = 90;
const MAX_ROLLOUT_TICKS: u32 = 600;
/// A subgoal that has had no effect after this many ticks of contact is taken to have none.
const MIN_CONTACT_TICKS: u32 = 12;
const MAX_TIMER_WAIT_TICKS: u32 = 15 * TICK_RATE;
const MAX_WAIT_TICKS: u32 = 300 * TICK_RATE;

/// Where the player waits: a phase index, the id of the entity that it rides, and a square of 2×2 cells.
pub type WaitKey = (usize, u32, Option<IVec2>);

/// A simulation in progress from an archived state.
pub struct Rollout {
    pub state: State,
    /// The last tree node on its path, and the moves made since.
    pub node: NodeId,
    pub moves: Vec<Move>,
    pub phase_index: usize,
    pub age: u32,
    pub take_off: f64,
    pub tick_count: u32,
    /// The value of `tick_count` when it last found a new bucket.
    pub novelty_tick: u32,
    /// The value of `tick_count` when it last found a new value of a transient variable.
    pub value_tick: u32,
    /// Whether its states replace the sampled entries of the buckets that they pass.
    pub is_sampled: bool,
}

impl Search<'_> {
    /// Runs one rollout from a bucket that its task has expanded `expansion_count` times before.
    pub(super) fn expand_bucket(
        &mut self,
        context: &Context,
        guide: &mut Option<Guide>,
        bucket_id: BucketId,
        expansion_count: u32,
    ) {
        let bucket = &self.archive.buckets[bucket_id as usize];
        let entry =
            if expansion_count == 0 { bucket.get_earliest_entry() } else { bucket.sample_entry(&mut self.random) };
        let flags = context.grid.flags[context.grid.get_index(cell_at(bucket.placement.point))];
        let (is_grounded, is_for_value) = (bucket.is_grounded, bucket.is_for_value);
        let mut rollout = self.start_rollout(entry, context.phase_index);
        if is_grounded && flags & BOARDING != 0 && self.wait_for_platforms(context, &mut rollout, expansion_count) {
            return;
        }
        let wait_probability = match expansion_count {
            0 if is_for_value => 0.5,
            3 => WAIT_PROBABILITY,
            _ => 0.0,
        };
        if is_grounded && self.random.sample_bool(wait_probability) {
            let tick_count = self.random.sample_duration(30, 4);
            self.run_wait(context, &mut rollout, |rollout| {
                let is_timer_running =
                    is_for_value && rollout.tick_count < (rollout.value_tick + TICK_RATE).min(MAX_TIMER_WAIT_TICKS);
                rollout.tick_count < tick_count || is_timer_running
            });
        } else {
            let is_greedy = expansion_count == 0 && !context.objective.is_exploratory();
            self.run_policy(context, guide, &mut rollout, is_greedy);
        }
    }

    /// Waits for a lap of the platforms if that has not been done here. Otherwise it occasionally continues the last
    /// wait, because platforms with different periods meet only after several laps. Returns whether it waited.
    fn wait_for_platforms(&mut self, context: &Context, rollout: &mut Rollout, expansion_count: u32) -> bool {
        let Some(player) = rollout.state.player() else { return false };
        let is_riding = rollout.state.entity(player.riding).is_some_and(|floor| floor.tags.has(Tags::CARRIER));
        let local_key = (context.phase_index, player.riding, Some(cell_at(player.center() / 2.0)));
        let shared_key = if is_riding { (context.phase_index, player.riding, None) } else { local_key };
        let lap_ticks = (context.layout.max_lap_seconds * f64::from(TICK_RATE)).min(MAX_WAIT_TICKS.into()) as u32;
        let previous_wait = self.waits.get(&shared_key).or(self.waits.get(&local_key)).copied();
        if let Some(previous_end) = previous_wait {
            if !self.random.sample_bool(WAIT_TICKS_PER_EXPANSION / f64::from(lap_ticks + TICK_RATE)) {
                return false;
            }
            if let Some(entry) = previous_end.filter(|_| self.random.sample_bool(0.75)) {
                *rollout = self.start_rollout(entry, context.phase_index);
            }
        } else if expansion_count == 0 && !is_riding {
            return false;
        }
        let is_complete = self.run_wait(context, rollout, |rollout| {
            rollout.tick_count
                < (lap_ticks + rollout.novelty_tick.max(TICK_RATE)).min(lap_ticks * MAX_WAIT_LAPS + TICK_RATE)
        });
        if is_complete {
            let node = self.store_state(rollout);
            self.waits
                .insert(shared_key, Some(Entry { node, age: rollout.age, speed: 0.0, take_off: rollout.take_off }));
        } else if rollout.tick_count > MAX_LANDING_TICKS {
            // An earlier end means that the player slid off while braking, which a slower state may avoid.
            self.waits.entry(local_key).or_insert(None);
        }
        true
    }

    pub(super) fn start_rollout(&mut self, entry: Entry, phase_index: usize) -> Rollout {
        Rollout {
            state: self.tree.load_state(entry.node, &mut self.simulated_ticks).clone(),
            node: entry.node,
            moves: Vec::new(),
            phase_index,
            age: entry.age,
            take_off: entry.take_off,
            tick_count: 0,
            novelty_tick: 0,
            value_tick: 0,
            is_sampled: self.random.sample_bool(SAMPLING_PROBABILITY),
        }
    }

    /// Stands still while `should_continue` holds. Returns false if the player dies or the phase ends first.
    fn run_wait(
        &mut self,
        context: &Context,
        rollout: &mut Rollout,
        should_continue: impl Fn(&Rollout) -> bool,
    ) -> bool {
        rollout.is_sampled = false;
        while should_continue(rollout)
            && rollout.tick_count < MAX_WAIT_TICKS
            && let Some(player) = rollout.state.player()
        {
            let input = choose_braking_input(player, self.level.world.gravity > 0.0);
            if !self.advance_rollout(context, rollout, input) || rollout.phase_index != context.phase_index {
                return false;
            }
        }
        rollout.is_sampled = true;
        self.archive_state(rollout, context.layout.jump_range.rise);
        true
    }

    /// Plays a sampled policy until it stops finding new buckets, or has landed in another phase.
    fn run_policy(&mut self, context: &Context, guide: &mut Option<Guide>, rollout: &mut Rollout, is_greedy: bool) {
        let mut policy = Policy::new(&mut self.random, self.buttons, &context.layout, &rollout.state, is_greedy);
        let idle_limit = if is_greedy { GREEDY_IDLE_TICKS } else { self.random.sample_duration(8, 4) };
        let start_health = rollout.state.player().map_or(0.0, |player| player.health);
        let mut delay_ticks = if !is_greedy && self.random.sample_bool(DELAY_PROBABILITY) {
            self.random.sample_duration(8, 4)
        } else {
            0
        };
        let mut contact_ticks = 0;
        while let Some(player) = rollout.state.player() {
            if rollout.tick_count.is_multiple_of(2 * ARCHIVE_INTERVAL) {
                Self::update_guide(self.model, context, &rollout.state, guide);
            }
            let is_in_contact = guide.iter().flat_map(|guide| &guide.areas).any(|area| area.overlaps(player.bounds()));
            contact_ticks += u32::from(is_in_contact);
            if is_in_contact && contact_ticks < MIN_CONTACT_TICKS {
                rollout.novelty_tick = rollout.tick_count;
            }
            let is_at_subgoal = is_in_contact && contact_ticks > MIN_CONTACT_TICKS / 2;
            let idle_ticks = rollout.tick_count - rollout.novelty_tick;
            let has_left_phase = rollout.phase_index != context.phase_index;
            let is_due = idle_ticks > idle_limit || has_left_phase || player.health < start_health;
            if is_due && self.is_grounded(player) && rollout.tick_count.is_multiple_of(ARCHIVE_INTERVAL) {
                // An enemy can be hit from afar, and a pickup is gone before the contact is seen.
                let is_moving = matches!(context.objective, Objective::MovingEntity { .. });
                let has_had_effect =
                    has_left_phase && (is_moving || contact_ticks > 0 || is_near_subgoal(guide, player));
                if has_had_effect || contact_ticks >= MIN_CONTACT_TICKS {
                    self.complete_task(context, has_left_phase);
                }
                return;
            }
            if idle_ticks > idle_limit + MAX_LANDING_TICKS || rollout.tick_count > MAX_ROLLOUT_TICKS {
                return;
            }
            let input = if delay_ticks > 0 && self.is_grounded(player) {
                delay_ticks -= 1;
                rollout.novelty_tick = rollout.tick_count;
                choose_braking_input(player, self.level.world.gravity > 0.0)
            } else {
                let placement = Placement::new(player, rollout.take_off, context.layout.jump_range.rise);
                let suggestion = guide.as_ref().and_then(|guide| guide.find_direction(player, placement));
                let Self { level, seeks_death, .. } = *self;
                let observation =
                    Observation { level, state: &rollout.state, player, suggestion, is_at_subgoal, seeks_death };
                policy.choose_input(&mut self.random, &observation)
            };
            if !self.advance_rollout(context, rollout, input) {
                return;
            }
        }
    }

    fn complete_task(&mut self, context: &Context, has_effect: bool) {
        let task = &mut self.phases[context.phase_index].tasks[context.task_index];
        let is_conclusive = matches!(context.objective, Objective::Areas(_)) && !task.subgoal.is_target;
        if (has_effect || is_conclusive) && !std::mem::replace(&mut task.is_complete, true) {
            let no_effect_count = self.no_effect_counts.entry(task.subgoal.interaction_key).or_default();
            *no_effect_count = if has_effect { 0 } else { *no_effect_count + 1 };
        }
    }

    /// Simulates one tick, and returns whether the rollout can continue.
    fn advance_rollout(&mut self, context: &Context, rollout: &mut Rollout, input: Input) -> bool {
        let Some(before) = rollout.state.player() else { return false };
        let (was_on_ground, previous_speed, previous_height) = (before.on_ground, before.velocity.y, before.feet().y);
        let events = step(self.level, &mut rollout.state, input);
        self.simulated_ticks += 1;
        rollout.tick_count += 1;
        rollout.age += 1;
        match rollout.moves.last_mut() {
            Some((last_input, tick_count)) if *last_input == input => *tick_count += 1,
            _ => rollout.moves.push((input, 1)),
        }
        let state = &rollout.state;
        if let Some(observer) = &mut self.observer {
            observer(state, &events);
        }
        // One tick of a failing script can take milliseconds, so the search ends at the first error.
        if state.error.is_some() {
            self.result = Some((SearchOutcome::LimitReached, self.commit_path(rollout)));
            return false;
        }
        if self.options.is_allowed.is_some_and(|is_allowed| !is_allowed(state)) {
            return false;
        }
        if self.is_finished(state) {
            self.result = Some((SearchOutcome::Reached, self.commit_path(rollout)));
            return false;
        }
        let Some(player) = state.player().filter(|player| player.is_alive() && state.outcome.is_none()) else {
            return false;
        };
        if was_on_ground || player.velocity.y < previous_speed - 100.0 {
            rollout.take_off = previous_height;
        }
        if rollout.tick_count.is_multiple_of(ARCHIVE_INTERVAL) || (player.on_ground && !was_on_ground) {
            let bucket_count = self.archive.buckets.len();
            self.archive_state(rollout, context.layout.jump_range.rise);
            let has_entered = rollout.phase_index != context.phase_index && self.archive.buckets.len() > bucket_count;
            if has_entered && !self.entered_phases.contains(&rollout.phase_index) {
                self.entered_phases.push(rollout.phase_index);
            }
        }
        !self.is_over_budget()
    }
}

fn is_near_subgoal(guide: &Option<Guide>, player: &Entity) -> bool {
    guide.iter().flat_map(|guide| &guide.areas).any(|area| area.grown(4.0).overlaps(player.bounds()))
}
