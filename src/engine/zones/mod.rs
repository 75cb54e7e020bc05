//! The built-in traits of zones, one to a file.

mod checkpoint;
mod door;
mod flow;
mod goal;
mod guarded;
mod hazard;
mod message;
mod music;
pub(super) mod reset;
mod room;
mod spawner;
mod trigger;

super::registry::built_in! {
    add_zone:
    goal::Goal,
    hazard::Hazard,
    checkpoint::Checkpoint,
    room::Room,
    door::Door,
    spawner::Spawner,
    trigger::Trigger,
    flow::Flow,
    message::Message,
    music::Music,
    guarded::Guarded,
    reset::Reset,
}

/// The default of a column or row that need not be given. It is far outside any map that is played.
pub const NO_CELL: i32 = -99_999;

fn given_cell(x: i32, y: i32) -> Option<glam::IVec2> {
    (x != NO_CELL && y != NO_CELL).then(|| super::cell_at(super::cell_rect(glam::ivec2(x, y)).center()))
}
