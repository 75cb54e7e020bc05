//! What gates, crumbling blocks and timed blocks share: they turn solid only once nothing mortal is inside them.

use crate::engine::{Blocking, Entity, Tick};

/// An overlap of up to this many px is a touch, which does not keep a block from turning solid.
const TOUCH_TOLERANCE: f64 = 0.01;

/// Makes a new entity solid, unless `block` has already set how it blocks.
pub(super) fn start_solid(me: &mut Entity) {
    if me.blocking == Blocking::None {
        me.blocking = Blocking::Solid;
    }
}

/// Sets the `is_occupied` slot if `other` is inside `me`. Call it from `collides`.
pub(super) fn record_occupant(me: &Entity, is_occupied: &mut f64, other: &Entity) {
    if me.blocking == Blocking::None && me.bounds().grown(-TOUCH_TOLERANCE).overlaps(other.bounds()) {
        *is_occupied = 1.0;
    }
}

/// Makes `me` passable, or blocking once `is_occupied` is clear, and resets that slot. Returns whether it blocks.
pub(super) fn update_blocking(me: &mut Entity, should_block: bool, is_occupied: &mut f64, tick: &Tick) -> bool {
    let was_occupied = std::mem::take(is_occupied) != 0.0;
    if !should_block {
        me.blocking = Blocking::None;
    } else if me.blocking == Blocking::None && !was_occupied {
        me.blocking = tick.level.prototype(me.archetype).blocking;
        start_solid(me);
    }
    me.blocking != Blocking::None
}
