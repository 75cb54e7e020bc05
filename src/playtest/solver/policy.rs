//! Chooses the inputs of one rollout: a randomized controller that mostly follows the guide.

use super::guide::steer_horizontally;
use super::navigation_grid::GridLayout;
use super::random::Random;
use crate::engine::{Blocking, Button, CELL, DT, Entity, Input, Level, State, Tags, cell_at};
use crate::geometry::{DVec2, IVec2, Rect, dvec2, ivec2};

/// The probability that a random policy holds the run button.
const RUN_PROBABILITY: f64 = 0.85;
/// The probability that it jumps at ledges and obstacles.
const REACTIVE_JUMP_PROBABILITY: f64 = 0.7;
/// The probability that it first keeps the direction of the state that it starts from.
const CONTINUATION_PROBABILITY: f64 = 0.3;
/// The probability that it runs one way without braking.
const SPRINT_PROBABILITY: f64 = 0.25;
/// The probability that it otherwise aims at a nearby entity.
const LANDING_TARGET_PROBABILITY: f64 = 0.5;
/// The probability that a jump is held to its full height.
const FULL_JUMP_PROBABILITY: f64 = 0.6;
/// The minimum number of ticks between two presses of the action button.
const ACTION_INTERVAL: u32 = 6;
/// The maximum number of ticks that a full jump is held.
const FULL_JUMP_TICKS: u32 = 600;

/// The maximum distance of a landing target, in px.
const LANDING_RANGE: DVec2 = dvec2(11.0 * CELL, 8.0 * CELL);

/// What a policy sees in one tick.
pub struct Observation<'a> {
    pub level: &'a Level,
    pub state: &'a State,
    pub player: &'a Entity,
    /// The direction towards the subgoal, if one is known.
    pub suggestion: Option<IVec2>,
    /// Whether the player has been in contact with the subgoal for a few ticks.
    pub is_at_subgoal: bool,
    /// Whether the player is to get hurt, so that it neither evades nor attacks.
    pub seeks_death: bool,
}

impl Observation<'_> {
    fn is_on_ladder(&self) -> bool {
        let points = [self.player.center(), self.player.feet() + DVec2::Y];
        points.into_iter().any(|point| self.level.terrain.is_ladder(cell_at(point)))
    }

    /// Returns whether the player loses its support in the next tick, so that this is the last chance to jump.
    fn is_at_ledge(&self) -> bool {
        let player = self.player;
        let speed = player.velocity.x + player.drift.x;
        let offset = dvec2(speed * DT + speed.signum() * 0.25, player.size.y);
        let sole = Rect::new(player.position + offset, player.size.with_y(CELL / 2.0));
        let mut is_supported = self.state.entity(player.riding).is_some_and(|floor| floor.bounds().overlaps(sole));
        self.level.terrain.visit_colliders(sole, &self.state.broken, |floor| is_supported |= floor.overlaps(sole));
        !is_supported
    }

    /// Returns the area that the player's box sweeps over `distance` px in `direction`.
    fn get_area_ahead(&self, direction: DVec2, distance: f64) -> Rect {
        let bounds = self.player.bounds();
        bounds.union(bounds.translated(direction * distance))
    }

    fn has_entity_in(&self, area: Rect, tags: Tags) -> bool {
        let mut others = self.state.entities().filter(|entity| entity.id != self.player.id);
        others.any(|entity| entity.tags.has(tags) && entity.is_alive() && entity.bounds().overlaps(area))
    }

    /// Returns whether the player held `direction` in the last tick and did not move that way.
    fn is_blocked(&self, direction: IVec2) -> bool {
        let direction = direction.as_dvec2();
        self.state.last_input.direction().dot(direction) > 0.0
            && (self.player.position - self.player.previous).dot(direction) == 0.0
    }
}

/// Returns the input that stops `player` and then keeps it still.
pub fn choose_braking_input(player: &Entity, has_gravity: bool) -> Input {
    match player.velocity.x {
        ..-20.0 if has_gravity => Input::of(&[Button::Right]),
        20.0.. if has_gravity => Input::of(&[Button::Left]),
        _ => Input::default(),
    }
}

/// Returns the id of a random platform, spring or stompable enemy within one jump of `player`.
fn sample_landing_target(random: &mut Random, state: &State, player: &Entity) -> Option<u32> {
    let candidates = state.entities().filter(|entity| {
        (entity.tags.has(Tags::SPRING | Tags::STOMPABLE) || entity.blocking != Blocking::None)
            && ![player.id, player.riding].contains(&entity.id)
            && (entity.center() - player.center()).abs().cmplt(LANDING_RANGE).all()
    });
    let index = random.sample_below(candidates.clone().count() as u32);
    candidates.map(|entity| entity.id).nth(index as usize)
}

/// The parameters of one rollout, which are sampled at its start, and the buttons being held.
pub struct Policy<'a> {
    /// The buttons that any trait reads.
    buttons: Input,
    layout: &'a GridLayout,
    /// The probability that a segment follows the guide.
    guidance: f64,
    is_running: bool,
    /// The probability per tick of a jump without a reason.
    jump_rate: f64,
    /// Whether it jumps at ledges and before obstacles.
    jumps_reactively: bool,
    /// Whether a full jump is held beyond its apex, as gliding needs.
    holds_jump_until_landing: bool,
    /// The seconds of travel within which an obstacle causes a jump.
    lookahead_seconds: f64,
    /// The downward speed in px/s from which it uses an ability in the air.
    ability_fall_speed: f64,
    action_rate: f64,
    /// The distance in px within which it attacks.
    attack_range: f64,
    /// The entity that it tries to land on instead of following the guide.
    landing_target_id: Option<u32>,
    /// The direction of the current segment, which is a span of ticks with one steering mode.
    direction: IVec2,
    is_segment_guided: bool,
    segment_ticks_left: u32,
    jump_ticks_left: u32,
    action_ticks_left: u32,
}

impl<'a> Policy<'a> {
    /// A `greedy` policy makes no random moves. The first segment continues `state`'s direction, or follows the guide.
    pub fn new(random: &mut Random, buttons: Input, layout: &'a GridLayout, state: &State, is_greedy: bool) -> Self {
        let is_jumping = state.last_input.holds(Button::Jump);
        let mut policy = Self {
            buttons,
            layout,
            guidance: 1.0,
            is_running: true,
            jump_rate: 0.0,
            jumps_reactively: true,
            holds_jump_until_landing: !is_greedy && random.sample_bool(0.15),
            lookahead_seconds: random.choose_value(&[0.05, 0.1, 0.2, 0.3]),
            ability_fall_speed: random.choose_value(&[0.0, 0.0, 100.0, 250.0, 400.0]),
            action_rate: 0.0,
            attack_range: random.choose_value(&[0.8, 0.8, 2.0, 12.0]) * CELL,
            direction: state.last_input.direction().as_ivec2(),
            is_segment_guided: true,
            segment_ticks_left: 0,
            landing_target_id: None,
            jump_ticks_left: if is_jumping { FULL_JUMP_TICKS - 2 } else { 0 },
            action_ticks_left: 0,
        };
        if !is_greedy {
            policy.guidance = random.choose_value(&[0.9, 0.6, 0.2]);
            policy.is_running = random.sample_bool(RUN_PROBABILITY);
            policy.jump_rate = random.choose_value(&[0.0, 0.04, 0.15]);
            policy.jumps_reactively = random.sample_bool(REACTIVE_JUMP_PROBABILITY);
            policy.action_rate = random.choose_value(&[0.0, 0.0, 0.03, 0.3]);
            if is_jumping && random.sample_bool(0.4) {
                policy.jump_ticks_left = random.sample_below(12);
            }
            if random.sample_bool(CONTINUATION_PROBABILITY) {
                policy.is_segment_guided = false;
                policy.segment_ticks_left = random.sample_duration(8, 3);
            }
            if layout.jump_range.rise > 0
                && let Some(player) = state.player()
            {
                if random.sample_bool(SPRINT_PROBABILITY) {
                    policy.start_sprint(random, player);
                } else if random.sample_bool(LANDING_TARGET_PROBABILITY) {
                    policy.landing_target_id = sample_landing_target(random, state, player);
                }
            }
        }
        policy
    }

    /// Runs one way without braking, because the longest and highest jumps need the maximum speed.
    fn start_sprint(&mut self, random: &mut Random, player: &Entity) {
        let is_slow = player.velocity.x.abs() < 40.0;
        self.direction =
            IVec2::X * if is_slow { random.choose_value(&[-1, 1]) } else { player.velocity.x.signum() as i32 };
        self.is_running = true;
        self.jumps_reactively = true;
        self.jump_rate /= 2.0;
        self.is_segment_guided = false;
        self.segment_ticks_left = random.sample_duration(40, 2);
    }

    /// Returns the direction to the top of the landing target, until the player has arrived there.
    fn steer_to_landing_target(&mut self, observation: &Observation) -> Option<IVec2> {
        let player = observation.player;
        let target = observation.state.entity(self.landing_target_id?)?;
        if player.riding == target.id
            || (target.blocking == Blocking::None && target.bounds().grown(1.0).overlaps(player.bounds()))
        {
            self.landing_target_id = None;
        }
        let offset = target.center().with_y(target.position.y) - player.feet();
        let is_jump_needed = offset.y < -1.0 && offset.x.abs() < self.lookahead_seconds * 20.0 * CELL;
        Some(ivec2(steer_horizontally(offset.x, player.velocity.x - target.velocity.x), -i32::from(is_jump_needed)))
    }

    fn update_direction(&mut self, random: &mut Random, observation: &Observation) {
        let has_gravity = observation.level.world.gravity > 0.0;
        if self.segment_ticks_left == 0 {
            self.segment_ticks_left = random.sample_duration(6, 4);
            self.is_segment_guided = random.sample_bool(self.guidance);
            if !self.is_segment_guided || (observation.suggestion.is_none() && self.guidance < 1.0) {
                self.direction = if has_gravity {
                    let vertical_rate = if observation.is_on_ladder() { 0.7 } else { 0.15 };
                    let y = if random.sample_bool(vertical_rate) { random.choose_value(&[-1, 1]) } else { 0 };
                    ivec2(random.choose_value(&[-1, -1, 0, 1, 1]), y)
                } else {
                    let diagonal = ivec2(random.choose_value(&[-1, 1]), random.choose_value(&[-1, 1]));
                    diagonal * random.choose_value(&[IVec2::X, IVec2::X, IVec2::Y, IVec2::Y, IVec2::ONE, IVec2::ZERO])
                };
            }
        }
        self.segment_ticks_left -= 1;
        if let Some(direction) = self.steer_to_landing_target(observation) {
            self.direction = direction;
            self.is_segment_guided = true;
        } else if let Some(suggestion) = observation.suggestion.filter(|_| self.is_segment_guided) {
            self.direction = suggestion;
        }
    }

    fn is_dropping(&self, observation: &Observation) -> bool {
        let player = observation.player;
        let is_on_one_way_floor = || match observation.state.entity(player.riding) {
            Some(floor) => floor.blocking == Blocking::Top,
            None => observation.level.terrain.is_free(player.bounds().translated(DVec2::Y), &observation.state.broken),
        };
        self.layout.can_drop_through && self.direction.y > 0 && player.on_ground && is_on_one_way_floor()
    }

    fn has_reason_to_jump(&self, observation: &Observation) -> bool {
        let Observation { level, player, .. } = observation;
        let heading = self.direction.with_y(0);
        let distance = player.velocity.x.abs() * self.lookahead_seconds + 2.0;
        let ahead = observation.get_area_ahead(heading.as_dvec2(), distance);
        let is_climbing = self.direction.y != 0 && observation.is_on_ladder();
        let is_threatened = || {
            level.terrain.is_hazardous(ahead.grown(1.0))
                || observation.has_entity_in(ahead.grown(CELL / 2.0), Tags::ENEMY | Tags::SPRING)
        };
        !is_climbing
            && (self.direction.y < 0
                || self.is_dropping(observation)
                || observation.is_blocked(heading)
                || (self.direction.y == 0 && observation.is_at_ledge())
                || (!observation.seeks_death && is_threatened()))
    }

    /// Returns whether to hold the jump button in this tick.
    fn update_jump(&mut self, random: &mut Random, observation: &Observation) -> bool {
        let player = observation.player;
        let has_ended = if self.holds_jump_until_landing { player.on_ground } else { player.velocity.y >= 0.0 };
        if self.jump_ticks_left > 0 && (!has_ended || self.jump_ticks_left >= FULL_JUMP_TICKS - 2) {
            self.jump_ticks_left -= 1;
            return true;
        }
        self.jump_ticks_left = 0;
        if observation.state.last_input.holds(Button::Jump) {
            return false;
        }
        let is_wall_jump =
            !player.on_ground && self.layout.can_wall_jump && observation.is_blocked(self.direction.with_y(0));
        let is_triggered = if player.on_ground {
            (self.jumps_reactively && self.has_reason_to_jump(observation)) || random.sample_bool(self.jump_rate)
        } else {
            let is_air_jump = self.layout.jump_range.has_air_jump && player.velocity.y >= self.ability_fall_speed;
            (self.jumps_reactively && (is_wall_jump || is_air_jump)) || random.sample_bool(self.jump_rate / 2.0)
        };
        if is_triggered {
            let is_full = random.sample_bool(FULL_JUMP_PROBABILITY);
            self.jump_ticks_left = if is_full { FULL_JUMP_TICKS } else { random.sample_below(17) };
            if is_wall_jump {
                self.direction.x *= random.choose_value(&[-1, 1]);
                self.is_segment_guided = false;
                self.segment_ticks_left = random.sample_duration(12, 2);
            }
        }
        is_triggered
    }

    /// Returns whether to hold the action button in this tick.
    fn update_action(&mut self, random: &mut Random, observation: &Observation) -> bool {
        if self.action_ticks_left > 0 {
            self.action_ticks_left -= 1;
            return self.action_ticks_left >= ACTION_INTERVAL;
        }
        let player = observation.player;
        let is_airborne = observation.level.world.gravity > 0.0 && !player.on_ground;
        let ahead = observation.get_area_ahead(player.facing.vector(), self.attack_range);
        let has_reason = observation.is_at_subgoal
            || observation.is_blocked(self.direction)
            || (is_airborne && self.jumps_reactively && player.velocity.y >= self.ability_fall_speed)
            || observation.has_entity_in(ahead, Tags::MORTAL);
        let is_triggered = (has_reason && !observation.seeks_death) || random.sample_bool(self.action_rate);
        if is_triggered {
            let is_long_press = self.guidance < 1.0 && random.sample_bool(0.1);
            self.action_ticks_left = ACTION_INTERVAL + if is_long_press { random.sample_duration(8, 4) } else { 0 };
        }
        is_triggered
    }

    pub fn choose_input(&mut self, random: &mut Random, observation: &Observation) -> Input {
        self.update_direction(random, observation);
        let is_jumping = self.buttons.holds(Button::Jump) && self.update_jump(random, observation);
        let is_acting = (self.buttons.holds(Button::Action) || self.layout.dashes_with_run)
            && self.update_action(random, observation);
        let is_side_view = observation.level.world.gravity > 0.0;
        // The guide also points up and down for jumps and falls, which need no vertical button.
        let is_vertical_used = !is_side_view
            || !self.is_segment_guided
            || self.is_dropping(observation)
            || (self.direction.y != 0 && (observation.is_at_subgoal || observation.is_on_ladder()));
        let held_buttons = [
            (Button::Left, self.direction.x < 0),
            (Button::Right, self.direction.x > 0),
            (Button::Up, self.direction.y < 0 && is_vertical_used),
            (Button::Down, self.direction.y > 0 && is_vertical_used),
            (Button::Run, self.is_running != (is_acting && self.layout.dashes_with_run)),
            (Button::Jump, is_jumping),
            (Button::Action, is_acting),
        ];
        let mut input = Input::default();
        for (button, is_held) in held_buttons {
            if is_held && self.buttons.holds(button) {
                input = input.with(button);
            }
        }
        input
    }
}
