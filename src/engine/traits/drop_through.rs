//! Dropping through one-way floors.

use crate::engine::{Ability, Blocking, Button, Entity, Mechanism, Tags, Tick, Trait};
use crate::geometry::DVec2;
use crate::keywords;

const DROP_EVENT: &str = "drop";
/// How far below a one-way surface the entity is put, in px, so that the surface no longer stops it.
const DROP_DEPTH: f64 = 1.0;

keywords! {
    /// The input that drops through a floor.
    DropButton { DownJump = "down_jump", Down = "down" }
}

crate::settings! {
    /// Drops through the one-way floor or platform that it stands on.
    pub struct DropThrough {
        /// Whether it takes `jump` while `down` is held, or `down` alone.
        button: DropButton = DropButton::DownJump;
    }
}

/// Returns how far `me` must move down to pass its floor, or `None` unless it stands on one-way floor only.
fn measure_drop(me: &Entity, tick: &Tick) -> Option<f64> {
    if !me.on_ground || me.climbing {
        return None;
    }
    let carrier = tick.find_entity(me.riding);
    let rise = carrier.map_or(0.0, |carrier| (carrier.previous.y - carrier.position.y).max(0.0));
    let depth = DROP_DEPTH + rise;
    let below = me.bounds().translated(DVec2::Y * depth);
    let is_solid_below = |other: &Entity| {
        other.blocking == Blocking::Solid && other.id != me.id && other.bounds().overlaps(below.grown(-0.01))
    };
    (tick.level.terrain.is_free(below, tick.broken()) && !tick.entities().any(is_solid_below)).then_some(depth)
}

/// Whether a press of `jump` in this tick drops `me` through its floor, before or after [`DropThrough`] has run.
pub(super) fn takes_jump_press(me: &Entity, tick: &Tick) -> bool {
    me.tags.has(Tags::DROPS_ON_JUMP)
        && tick.input.holds(Button::Down)
        && (tick.has_emitted(DROP_EVENT, me) || measure_drop(me, tick).is_some())
}

impl Trait for DropThrough {
    fn buttons(&self) -> &'static [Button] {
        match self.button {
            DropButton::DownJump => &[Button::Down, Button::Jump],
            DropButton::Down => &[Button::Down],
        }
    }

    fn mechanism(&self) -> Mechanism {
        Mechanism::Ability(Ability::DropThrough)
    }

    fn set_enabled(&self, me: &mut Entity, _: &mut [f64], is_enabled: bool) {
        me.tags.set(Tags::DROPS_ON_JUMP, is_enabled && self.button == DropButton::DownJump);
    }

    fn start(&self, me: &mut Entity, memory: &mut [f64]) {
        self.set_enabled(me, memory, true);
    }

    fn update(&self, me: &mut Entity, _: &mut [f64], tick: &mut Tick) {
        let is_requested = match self.button {
            DropButton::DownJump => tick.input.holds(Button::Down) && tick.pressed(Button::Jump),
            DropButton::Down => tick.pressed(Button::Down),
        };
        if is_requested && let Some(depth) = measure_drop(me, tick) {
            me.position.y += depth;
            me.riding = 0;
            me.on_ground = false;
            tick.emit(DROP_EVENT, me);
        }
    }
}
