//! A rectangle that acts on what enters it, and what tools may know of its purpose.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Direction, Entity, Link, Traits, ZoneTrait};
use crate::Name;
use crate::geometry::{DVec2, IVec2, Rect};

/// What a zone is made of: an id, a kind's name, an area and traits.
pub type ZoneParts = (u32, Name, Rect, Vec<Box<dyn ZoneTrait>>);

/// A rectangle that acts on what enters it.
#[derive(Clone)]
pub struct Zone {
    /// Unique among the level's entities and zones.
    pub id: u32,
    /// The name of the zone's kind.
    pub kind: Name,
    /// Where it is.
    pub area: Rect,
    /// What it does, in order.
    pub traits: Traits<dyn ZoneTrait>,
    /// Those that its traits have.
    pub roles: SmallVec<Role, 1>,
    pub(super) affects_all: bool,
    needs_center: bool,
}

impl Zone {
    /// `memory` is where its share of the zones' memory begins.
    pub(super) fn new((id, kind, area, traits): ZoneParts, memory: usize) -> Self {
        Self {
            id,
            kind,
            area,
            roles: traits.iter().map(|behavior| behavior.role()).filter(|role| *role != Role::None).collect(),
            affects_all: traits.iter().any(|behavior| behavior.affects_all()),
            needs_center: traits.iter().any(|behavior| behavior.needs_center()),
            traits: Traits::new(traits, |behavior| behavior.memory(), memory),
        }
    }

    /// Whether it has this role.
    pub fn is(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// If reaching it wins: the item that is needed, or an empty name.
    pub fn goal(&self) -> Option<&Name> {
        self.roles.iter().find_map(|role| if let Role::Goal(needs) = role { Some(needs) } else { None })
    }

    /// Where it leads, if it is a door.
    pub fn door(&self) -> Option<&Destination> {
        self.roles.iter().find_map(|role| if let Role::Door(door) = role { Some(door) } else { None })
    }

    /// Where it leads, if that is on this map.
    pub fn local_door(&self) -> Option<&Destination> {
        self.door().filter(|door| door.map.is_empty())
    }

    /// Where it leads, if that is on another map.
    pub fn exit(&self) -> Option<&Destination> {
        self.door().filter(|door| !door.map.is_empty())
    }

    /// Whether the entity counts as inside.
    pub fn holds(&self, entity: &Entity) -> bool {
        if self.needs_center {
            let center = entity.center();
            return self.area.min.cmple(center).all() && center.cmplt(self.area.max).all();
        }
        self.area.overlaps(entity.bounds())
    }
}

/// How the player gets to a [`Destination`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Passage {
    /// Through a door, to the object or cell that the destination names.
    #[default]
    Door,
    /// Over the edge of the map. `point * scale + offset` converts to the coordinates of the neighbour.
    Edge { scale: DVec2, offset: DVec2 },
    /// After a death, to the checkpoint at `feet`.
    Respawn { feet: DVec2 },
}

/// Where a door, an edge or a respawn leads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    /// Another map's file, or empty for this one.
    pub map: Name,
    /// An object of this map.
    pub object: Link,
    /// The name of an object, on whichever map.
    pub name: Name,
    /// A cell, on whichever map.
    pub cell: Option<IVec2>,
    /// The way that the player faces on arrival.
    pub facing: Option<Direction>,
    /// The top left cell of the view on arrival, for a camera that goes by screens.
    pub camera: Option<IVec2>,
    /// How the player gets there.
    pub passage: Passage,
}

impl Destination {
    /// Returns the position of the checkpoint, if this is a respawn.
    pub fn get_feet(&self) -> Option<DVec2> {
        if let Passage::Respawn { feet } = self.passage { Some(feet) } else { None }
    }
}

/// What tools need to know of a zone's purpose without running it. The solver's proof that a level cannot be won
/// relies on every built-in trait that wins or moves the player saying so here.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Role {
    /// Nothing that changes the route through a level.
    #[default]
    None,
    /// Reaching it wins, with the named item if there is a name.
    Goal(Name),
    /// It bears up or pushes what is inside.
    Medium,
    /// It kills or hurts.
    Hazard,
    /// The player comes back here.
    Checkpoint,
    /// The player starts here if the level has no player.
    Start,
    /// The camera stays within it.
    Room,
    /// It leads elsewhere.
    Door(Destination),
    /// It changes other things, so a route may have to pass it.
    Switch,
    /// Defeating the enemies inside changes other things.
    Arena,
}
