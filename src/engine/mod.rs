//! The game. It knows nothing of maps, files, pictures or clocks.
//!
//! A [`Level`] never changes and is shared; a [`State`] is small and cheap to clone; [`step`] is the only way
//! that one state becomes the next. Lengths are in sixteenths of a tile, called px here. All arithmetic is
//! `+ - * /`, `sqrt` and `libm`, so the same inputs give the same states on every platform.
//!
//! What entities and zones do comes from [`Trait`]s and [`ZoneTrait`]s. A game adds its own to a [`Registry`].

mod adapt;
mod behaviour;
mod camera;
mod contacts;
mod edges;
mod effects;
mod entity;
mod entry;
mod hash;
mod input;
mod level;
mod mechanism;
mod motion;
mod path;
mod push;
mod registry;
mod requirement;
pub mod rules;
mod script_error;
mod serialization;
mod setting;
mod slot;
mod spatial_hash;
mod state;
mod step;
mod symbol;
mod terrain;
mod tick;
mod traits;
mod variables;
mod world;
mod zone;
pub(crate) mod zones;

pub use behaviour::{Trait, ZoneTrait};
#[cfg(feature = "check")]
pub(crate) use camera::find_screen_area;
pub use camera::{Camera, CameraMode};
pub use edges::Neighbor;
pub use effects::{Cause, Effect, Event, Hit};
#[cfg(feature = "export")]
pub(crate) use entity::POSES;
pub use entity::{Blocking, Direction, Entity, StoppedBy, Tags, Team};
pub use entry::{Crossing, Start};
pub(crate) use hash::StableHasher;
pub use input::{Button, Input};
pub use level::{Archetype, Level, LinkTarget, Spawn, Traits};
pub use mechanism::{Ability, Activation, Mechanism};
pub use path::next_cell_towards;
pub use registry::{Registry, TraitFactory, TraitType};
pub use requirement::{REQUIRES, Requirable, find_requirement_field, list_fields};
pub use script_error::{MAX_TICK_OPERATIONS, ScriptError};
pub use setting::{Field, FieldType, KindRef, Link, Setting, SettingType, Settings};
pub use slot::{SlotType, SlotValue, StateSlot};
pub(crate) use spatial_hash::SpatialHash;
pub use state::{Actor, Belongings, Outcome, State};
pub use step::step;
pub use symbol::{DEFAULT_SYMBOL, Symbol, intern};
pub use terrain::{BrokenCells, Cell, CellBlock, Collider, CollisionGrid};
pub use tick::Tick;
pub use variables::Variables;
pub use world::World;
pub use zone::{Destination, Passage, Role, Zone, ZoneParts};

use crate::geometry::{DVec2, IRect, IVec2, Rect};

/// Ticks in a second.
pub const TICK_RATE: u32 = 60;
/// Seconds in a tick.
pub const DT: f64 = 1.0 / TICK_RATE as f64;
/// The side of a cell.
pub const CELL: f64 = 16.0;
/// All that lies further out counts as lying in this cell, so that sums and differences of cells never overflow.
pub(crate) const FURTHEST_CELL: f64 = (1 << 28) as f64;

/// The cell that holds a point.
#[inline]
pub fn cell_at(point: DVec2) -> IVec2 {
    // This runs several times per entity and tick, and both `floor` and `as` are slow without SSE4. Adding
    // 1.5 × 2^52 rounds a number to a whole one and leaves that in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let floor = |value: f64| {
        let value = value.clamp(-FURTHEST_CELL, FURTHEST_CELL);
        let rounded = value + ROUNDER;
        (rounded.to_bits() as i32).wrapping_sub(i32::from(rounded - ROUNDER > value))
    };
    IVec2::new(floor(point.x / CELL), floor(point.y / CELL))
}

/// The cell that something stands in, given its feet.
pub fn cell_of_feet(feet: DVec2) -> IVec2 {
    cell_at(feet - DVec2::Y)
}

/// The four cells beside a cell, in the order of [`Direction::ALL`].
pub(crate) fn cells_beside(cell: IVec2) -> [IVec2; 4] {
    Direction::ALL.map(|direction| cell + direction.vector().as_ivec2())
}

/// The area of a cell.
pub fn cell_rect(cell: IVec2) -> Rect {
    Rect::new(cell.as_dvec2() * CELL, DVec2::splat(CELL))
}

/// The area of some cells.
pub(crate) fn area_of(cells: IRect) -> Rect {
    cells.as_rect().scaled(DVec2::splat(CELL))
}

/// The cells that an area overlaps.
pub fn cells_under(area: Rect) -> IRect {
    IRect { min: cell_at(area.min), max: -cell_at(-area.max) }
}
