//! A thing in the running game.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

use super::Symbol;
use crate::geometry::{DVec2, Rect, dvec2};
use crate::keywords;

keywords! {
    /// A side, or the way that something faces.
    Direction { Right = "right", Left = "left", Up = "up", Down = "down" }
}

impl Direction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Right, Self::Left, Self::Up, Self::Down];

    /// The step of length 1 that way.
    pub fn vector(self) -> DVec2 {
        [DVec2::X, DVec2::NEG_X, DVec2::NEG_Y, DVec2::Y][self as usize]
    }

    /// The direction nearest to `vector`; sideways on a tie.
    pub fn of(vector: DVec2) -> Self {
        match (vector.x.abs() >= vector.y.abs(), vector.x < 0.0, vector.y < 0.0) {
            (true, true, _) => Self::Left,
            (true, false, _) => Self::Right,
            (false, _, true) => Self::Up,
            (false, _, false) => Self::Down,
        }
    }

    /// Whether it is left or right.
    pub fn is_sideways(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }
}

/// Marks by which traits recognise other entities. Games may use the upper 16 bits for their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tags(pub u32);

impl Tags {
    /// No marks.
    pub const NONE: Self = Self(0);
    /// Every entity has this.
    pub const ANY: Self = Self(1);
    /// The entity that the camera follows and zones react to.
    pub const PLAYER: Self = Self(1 << 1);
    /// Counts as an enemy left in the level.
    pub const ENEMY: Self = Self(1 << 2);
    /// Can be hurt.
    pub const MORTAL: Self = Self(1 << 3);
    /// Stomps on what it lands on.
    pub const STOMPER: Self = Self(1 << 4);
    /// Can be stomped on.
    pub const STOMPABLE: Self = Self(1 << 5);
    /// Can be picked up or opened.
    pub const PICKUP: Self = Self(1 << 6);
    /// Gives an item that a lock may need.
    pub const KEY: Self = Self(1 << 7);
    /// Blocks until it is opened.
    pub const LOCK: Self = Self(1 << 8);
    /// Carries riders along.
    pub const CARRIER: Self = Self(1 << 9);
    /// Flies and hurts.
    pub const PROJECTILE: Self = Self(1 << 10);
    /// Throws what lands on it into the air.
    pub const SPRING: Self = Self(1 << 11);
    /// Walks to where the player clicks.
    pub const CLICK_WALKER: Self = Self(1 << 12);
    /// Is a switch or a pressure plate.
    pub const SWITCH: Self = Self(1 << 13);
    /// Can jump off a wall now, which takes precedence over an air jump.
    pub const AT_WALL: Self = Self(1 << 14);
    /// Drops through a one-way floor, instead of jumping, while `down` is held.
    pub const DROPS_ON_JUMP: Self = Self(1 << 15);

    /// Adds `tags` if `is_present` is set, and otherwise removes them.
    pub fn set(&mut self, tags: Self, is_present: bool) {
        *self = if is_present { *self | tags } else { self.without(tags) };
    }

    /// These marks less the other's.
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the two have a mark in common.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Tags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Entities of one team do not hurt each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    /// On no side: hurts anything, and anything hurts it.
    #[default]
    None,
    /// The player and what it fires.
    Player,
    /// Enemies and what they fire.
    Enemy,
}

/// How an entity stands in the way of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blocking {
    /// Others pass through it.
    #[default]
    None,
    /// Others can stand on it, and pass from below and the sides.
    Top,
    /// It is a wall.
    Solid,
}

/// What stops an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StoppedBy {
    /// Terrain, and entities that block.
    #[default]
    Everything,
    /// Terrain alone.
    Terrain,
    /// Nothing.
    Nothing,
}

/// The poses that the built-in traits show. The first is the one at rest.
#[cfg(feature = "export")]
pub const POSES: [&str; 18] = [
    "idle", "walk", "run", "skid", "jump", "climb", "dash", "slide", "attack", "hidden", "pressed", "spent", "open",
    "on", "warning", "gone", "flat", "dead",
];

/// The part of an entity that all traits share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// Its object's id. Entities made during play count up from [`Entity::FIRST_SPAWNED_ID`].
    pub id: u32,
    /// Its place in [`Level::archetypes`](super::Level::archetypes).
    pub archetype: u32,
    /// The id of the entity or zone that made it, or 0.
    pub spawner_id: u32,
    /// The top left corner of its box.
    pub position: DVec2,
    /// Its position one tick ago.
    pub previous: DVec2,
    /// The size of its box.
    pub size: DVec2,
    /// In px/s.
    pub velocity: DVec2,
    /// A speed added from outside, by wind or a blow. It fades by itself.
    pub drift: DVec2,
    /// Seconds since it appeared.
    pub lifetime: f64,
    /// Px travelled, for animations that go by distance.
    pub distance: f64,
    /// At zero it dies, if it is [`Tags::MORTAL`].
    pub health: f32,
    /// The lifetime until which it cannot be hurt.
    pub safe_until: f32,
    /// Seconds until its body is removed, once it is dead.
    pub dying: Option<f32>,
    /// The animation to show. It is `idle` at the start of each tick.
    #[serde(deserialize_with = "super::symbol::deserialize_symbol")]
    pub pose: Symbol,
    /// Ticks for which it has had this pose.
    pub pose_ticks: u16,
    /// The way that it looks.
    pub facing: Direction,
    /// Its marks.
    pub tags: Tags,
    /// Its side.
    pub team: Team,
    /// Whether the last tick ended on the ground, or on something as good, such as a ladder.
    pub on_ground: bool,
    /// The id of the entity that it stands on, or 0.
    pub riding: u32,
    /// Whether gravity pulls it.
    pub falls: bool,
    /// Holds on to a ladder: no gravity, and one-way floors let it through.
    pub climbing: bool,
    /// It neither walks along nor hurts, as a shell at rest.
    pub stunned: bool,
    /// How it stands in the way of others.
    pub blocking: Blocking,
    /// What stops it.
    pub stopped_by: StoppedBy,
}

impl Entity {
    /// Far above any object's id, so that objects added during play never clash.
    pub const FIRST_SPAWNED_ID: u32 = 1 << 31;

    /// An entity at rest whose box has its bottom centre at `feet`.
    pub fn new(id: u32, archetype: u32, feet: DVec2, size: DVec2) -> Self {
        let position = feet - dvec2(size.x / 2.0, size.y);
        Self {
            id,
            archetype,
            spawner_id: 0,
            position,
            previous: position,
            size,
            velocity: DVec2::ZERO,
            drift: DVec2::ZERO,
            lifetime: 0.0,
            distance: 0.0,
            health: 0.0,
            safe_until: 0.0,
            dying: None,
            pose: "idle",
            pose_ticks: 0,
            facing: Direction::Right,
            tags: Tags::ANY,
            team: Team::None,
            on_ground: false,
            riding: 0,
            falls: true,
            climbing: false,
            stunned: false,
            blocking: Blocking::None,
            stopped_by: StoppedBy::Everything,
        }
    }

    /// Its box.
    #[inline]
    pub fn bounds(&self) -> Rect {
        Rect::new(self.position, self.size)
    }

    /// The middle of its box.
    pub fn center(&self) -> DVec2 {
        self.position + self.size / 2.0
    }

    /// The bottom centre of its box.
    pub fn feet(&self) -> DVec2 {
        self.bounds().bottom_center()
    }

    /// Puts it somewhere at rest, with no motion in between.
    pub fn place(&mut self, feet: DVec2) {
        self.position = feet - dvec2(self.size.x / 2.0, self.size.y);
        self.previous = self.position;
        self.velocity = DVec2::ZERO;
        self.drift = DVec2::ZERO;
        self.riding = 0;
        self.on_ground = false;
        self.climbing = false;
    }

    /// Whether it is not dead.
    pub fn is_alive(&self) -> bool {
        self.dying.is_none()
    }

    /// Whether it is an enemy that must go before a level or a zone is clear. What enemies fire is not.
    pub fn is_enemy(&self) -> bool {
        self.tags.has(Tags::ENEMY) && !self.tags.has(Tags::PROJECTILE)
    }

    /// Makes it a body that stays for some seconds.
    pub fn die(&mut self, seconds: f32) {
        self.dying = Some(seconds);
        self.pose = "dead";
        self.pose_ticks = 0;
        self.blocking = Blocking::None;
        self.velocity = DVec2::ZERO;
        self.drift = DVec2::ZERO;
        self.climbing = false;
    }

    /// Whether it came down on `other` from above in this tick.
    pub fn lands_on(&self, other: &Self) -> bool {
        let sinks = self.position.y - self.previous.y > other.position.y - other.previous.y;
        sinks && self.previous.y + self.size.y <= other.previous.y + other.size.y / 2.0
    }

    /// Whether this contact is it stomping on `other`.
    pub fn stomps(&self, other: &Self) -> bool {
        self.tags.has(Tags::STOMPER) && other.tags.has(Tags::STOMPABLE) && self.lands_on(other)
    }

    /// Walks with this velocity, facing that way.
    pub fn walk(&mut self, velocity: DVec2) {
        self.velocity = velocity;
        if velocity != DVec2::ZERO {
            // On a diagonal it keeps looking the way that it did.
            if self.facing.vector().dot(velocity) < velocity.abs().max_element() * 0.9 {
                self.facing = Direction::of(velocity);
            }
            self.pose = "walk";
            self.distance += velocity.length() * super::DT;
        }
    }

    /// Walks its centre straight to `target` without overshooting. Returns whether it is there.
    pub fn walk_to(&mut self, target: DVec2, speed: f64) -> bool {
        let way = target - self.center();
        let arrived = way.length() < 1e-6;
        self.walk(if arrived { DVec2::ZERO } else { (way / super::DT).clamp_length_max(speed) });
        arrived
    }
}
