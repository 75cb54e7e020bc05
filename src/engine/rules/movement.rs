//! The commands that move or change the entity which runs them.

use super::{Command, Context};
use crate::Name;
use crate::engine::{Blocking, CELL, DT, Direction, Effect, Entity, Event, Hit};
use crate::geometry::DVec2;

/// The duration of `jump_at_player` for an entity that gravity does not pull.
const LUNGE_SECONDS: f64 = 0.4;

/// Starts a jump of `height` tiles, and returns the seconds until the entity is back at its present level.
fn start_jump(context: &mut Context, height: f64) -> f64 {
    let gravity = context.tick.level.world.gravity;
    let has_gravity = context.has_gravity();
    let Some(entity) = context.subject.entity().filter(|_| has_gravity) else { return LUNGE_SECONDS };
    let speed = (2.0 * gravity * height * CELL).sqrt();
    entity.velocity.y = -speed;
    entity.climbing = false;
    context.tick.emit(Event::JUMP, entity);
    2.0 * speed / gravity
}

/// Returns the vector to the player. For an entity that gravity pulls, it is horizontal.
fn find_attack_offset(context: &Context) -> Option<DVec2> {
    context.find_player_offset().map(|offset| if context.has_gravity() { offset.with_y(0.0) } else { offset })
}

crate::settings! {
    /// Jumps straight up, also in the air.
    pub(super) struct Jump {
        /// The height, in tiles.
        height: f64 = 2.0, 0.1..=30;
    }
}

impl Command for Jump {
    fn run(&self, context: &mut Context) {
        start_jump(context, self.height);
    }
}

crate::settings! {
    /// Leaps to where the player is, unless it is in the air. Without gravity it lunges.
    pub(super) struct JumpAtPlayer {
        /// The height, in tiles.
        height: f64 = 3.0, 0.1..=30;
        /// The longest leap, in tiles.
        reach: f64 = 6.0, 0..=100;
    }
}

impl Command for JumpAtPlayer {
    fn run(&self, context: &mut Context) {
        let has_left_ground = |entity: &mut Entity| !entity.on_ground && entity.lifetime > 1.5 * DT;
        let is_airborne = context.has_gravity() && context.subject.entity().is_some_and(has_left_ground);
        if let Some(offset) = find_attack_offset(context).filter(|_| !is_airborne) {
            let seconds = start_jump(context, self.height);
            context.force_velocity(offset.clamp_length_max(self.reach * CELL) / seconds, seconds);
        }
    }
}

crate::settings! {
    /// Runs in a straight line toward where the player is.
    pub(super) struct ChargeAtPlayer {
        /// In px/s.
        speed: f64 = 120.0, 0..=2000;
        /// The duration, in seconds.
        seconds: f64 = 0.6, 0.02..=60;
    }
}

impl Command for ChargeAtPlayer {
    fn run(&self, context: &mut Context) {
        if let Some(offset) = find_attack_offset(context) {
            context.force_velocity(offset.normalize_or_zero() * self.speed, self.seconds);
        }
    }
}

crate::settings! {
    /// Turns toward the player.
    pub(super) struct FacePlayer {}
}

impl Command for FacePlayer {
    fn run(&self, context: &mut Context) {
        if let Some(offset) = find_attack_offset(context)
            && let Some(entity) = context.subject.entity()
        {
            entity.facing = Direction::of(offset);
        }
    }
}

crate::settings! {
    /// Faces the opposite way.
    pub(super) struct TurnAround {}
}

impl Command for TurnAround {
    fn run(&self, context: &mut Context) {
        if let Some(entity) = context.subject.entity() {
            entity.facing = Direction::of(-entity.facing.vector());
        }
    }
}

crate::settings! {
    /// Shows a pose instead of the one that its traits choose.
    pub(super) struct SetPose {
        /// The name of the pose. `default` returns the choice to the traits.
        pose: Name = "attack".into();
        /// The duration, in seconds. With 0, it lasts until the pose is set again.
        seconds: f64 = 0.0, 0..=60;
    }
}

impl Command for SetPose {
    fn run(&self, context: &mut Context) {
        context.force_pose(&self.pose, self.seconds);
    }
}

crate::settings! {
    /// Starts or stops blocking other entities.
    pub(super) struct SetSolid {
        /// Whether it blocks.
        solid: bool = true;
    }
}

impl Command for SetSolid {
    fn run(&self, context: &mut Context) {
        if let Some(entity) = context.subject.entity() {
            entity.blocking = if self.solid { Blocking::Solid } else { Blocking::None };
        }
    }
}

crate::settings! {
    /// Cannot be hurt for some time.
    pub(super) struct BecomeInvulnerable {
        /// The duration, in seconds.
        seconds: f64 = 1.0, 0..=600;
    }
}

impl Command for BecomeInvulnerable {
    fn run(&self, context: &mut Context) {
        if let Some(entity) = context.subject.entity() {
            entity.safe_until = (entity.lifetime + self.seconds) as f32;
        }
    }
}

crate::settings! {
    /// Regains health, up to what it starts with.
    pub(super) struct HealSelf {
        /// The health to add.
        points: f64 = 1.0, 0..=1000;
    }
}

impl Command for HealSelf {
    fn run(&self, context: &mut Context) {
        context.tick.spend_operations(super::commands::SPAWN_COST);
        context.tick.defer(Effect::Heal { target: context.subject.id(), points: self.points });
    }
}

crate::settings! {
    /// Dies, if it has health.
    pub(super) struct KillSelf {}
}

impl Command for KillSelf {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::Hurt { target: context.subject.id(), hit: Hit::INSTANT_KILL });
    }
}

crate::settings! {
    /// Leaves the game without dying.
    pub(super) struct RemoveSelf {}
}

impl Command for RemoveSelf {
    fn run(&self, context: &mut Context) {
        context.tick.defer(Effect::Remove(context.subject.id()));
    }
}
