//! Doors within a map and between maps.

use crate::Name;

use super::{NO_CELL, given_cell};
use crate::engine::{Destination, Direction, Effect, Entity, Link, Passage, Role, Tick, Zone, ZoneTrait};
use crate::{Keyword, keywords};

keywords! {
    /// The way that the player faces after a door.
    Facing { Same = "same", Right = "right", Left = "left", Up = "up", Down = "down" }
}

crate::settings! {
    /// Sends the player to a linked object, a cell or another map. A door arrived on stays shut until it is left.
    pub struct Door {
        /// The object to arrive at, on this map.
        target: Link = Link(0);
        /// Another map's file.
        map: Name = Name::default();
        /// The name of the object to arrive at, on either map.
        arrive_at: Name = Name::default();
        /// The column to arrive in, if no object is given.
        x: i32 = NO_CELL;
        /// The row to arrive in.
        y: i32 = NO_CELL;
        /// The way that the player faces on arrival.
        facing: Facing = Facing::Same;
        /// The first column in view on arrival, for a camera that goes by screens.
        camera_x: i32 = NO_CELL;
        /// The first row in view on arrival.
        camera_y: i32 = NO_CELL;
    }
}

impl Door {
    fn destination(&self) -> Destination {
        Destination {
            map: self.map.clone(),
            object: if self.map.is_empty() { self.target } else { Link(0) },
            name: self.arrive_at.clone(),
            cell: given_cell(self.x, self.y),
            facing: Direction::from_word(self.facing.word()),
            camera: given_cell(self.camera_x, self.camera_y),
            passage: Passage::Door,
        }
    }
}

impl ZoneTrait for Door {
    fn role(&self) -> Role {
        Role::Door(self.destination())
    }

    fn needs_center(&self) -> bool {
        true
    }

    fn enter(&self, _: &Zone, _: &mut [f64], _: &mut Entity, tick: &mut Tick) {
        tick.defer(Effect::Travel(self.destination().into()));
    }
}
