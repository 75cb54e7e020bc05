//! Screens drawn by the designer.

use crate::engine::{Role, ZoneTrait};

crate::settings! {
    /// The camera stays inside the room that the player is in, and slides to the next.
    pub struct Room {}
}

impl ZoneTrait for Room {
    fn role(&self) -> Role {
        Role::Room
    }

    fn needs_center(&self) -> bool {
        true
    }
}
