//! The edges that a level shares with the neighbouring maps of its world.
//!
//! The player belongs to the map that contains its centre. While its box extends over an edge, it collides with the
//! terrain of both maps. Other entities stay on their own map.

use std::sync::Arc;

use super::terrain::TOUCH;
use super::{Blocking, BrokenCells, Collider, CollisionGrid, Destination, Entity, Level, Passage, State};
use crate::Name;
use crate::geometry::{DVec2, Rect};

/// The thickness of the walls around a level, in px. No entity moves this far in one tick.
const WALL_THICKNESS: f64 = 1e6;
/// The distance in px within which two boxes count as being in contact.
const CONTACT_DISTANCE: f64 = 1.0;

/// A map that the player enters by walking off an edge.
#[derive(Clone)]
pub struct Neighbor {
    /// The neighbour's bounds, in px of the level that it is a neighbour of.
    pub area: Rect,
    /// The value of [`Outcome::Left`](super::Outcome::Left) when the player crosses into `area`.
    pub destination: Arc<Destination>,
    terrain: CollisionGrid,
    scale: DVec2,
    offset: DVec2,
}

impl Neighbor {
    /// Describes `level`, the map in the file `map`. `point * scale + offset` converts to its coordinates.
    pub fn new(map: Name, level: &Level, scale: DVec2, offset: DVec2) -> Self {
        Self {
            area: level.bounds.translated(-offset).scaled(scale.recip()),
            destination: Arc::new(Destination { map, passage: Passage::Edge { scale, offset }, ..Default::default() }),
            terrain: level.terrain.clone(),
            scale,
            offset,
        }
    }

    /// Visits the neighbour's colliders near `area`, converted from its coordinates. Breakable ones are omitted,
    /// because their state belongs to the neighbour.
    fn visit_colliders(&self, area: Rect, mut visit: impl FnMut(Collider)) {
        let remote_area = area.scaled(self.scale).translated(self.offset);
        self.terrain.visit_colliders(remote_area, &BrokenCells::default(), |collider| {
            if !collider.breakable {
                let bounds = collider.bounds.translated(-self.offset).scaled(self.scale.recip());
                visit(Collider { bounds, sag: collider.sag.map(|sag| sag / self.scale.y), ..collider });
            }
        });
    }
}

/// The neighbours of a level, and the walls that result from them.
#[derive(Clone, Default)]
pub(super) struct Edges {
    neighbors: Vec<Neighbor>,
    /// The walls of a `walled` level, with an opening for each neighbour.
    player_walls: Vec<Rect>,
    /// The sides that have a neighbour, which are walls for every entity except the player.
    entity_walls: Vec<Rect>,
}

/// Returns the areas beyond the left and right side of `level`, and without gravity also beyond its top and bottom.
fn compute_side_areas(level: &Level) -> Vec<Rect> {
    let outer = level.bounds.grown(WALL_THICKNESS);
    let axis_count = if level.world.gravity == 0.0 { 2 } else { 1 };
    let mut areas = Vec::new();
    for axis in 0..axis_count {
        let (mut before, mut after) = (outer, outer);
        before.max[axis] = level.bounds.min[axis];
        after.min[axis] = level.bounds.max[axis];
        areas.extend([before, after]);
    }
    areas
}

impl Level {
    /// The maps that the player can walk into.
    #[inline]
    pub fn neighbors(&self) -> &[Neighbor] {
        &self.edges.neighbors
    }

    /// Replaces the neighbours. It must be called again after `bounds` or `world` have changed.
    pub fn set_neighbors(&mut self, neighbors: Vec<Neighbor>) {
        let mut entity_walls = compute_side_areas(self);
        let mut player_walls = if self.world.walled { entity_walls.clone() } else { Vec::new() };
        for neighbor in &neighbors {
            player_walls = player_walls.into_iter().flat_map(|wall| wall.subtract(neighbor.area)).collect();
        }
        let is_beside = |wall: &Rect, area: Rect| {
            let shares_side = area.grown(CONTACT_DISTANCE).overlaps(self.bounds);
            shares_side && wall.grown(TOUCH).contains(area.min) && wall.grown(TOUCH).contains(area.max)
        };
        entity_walls.retain(|wall| neighbors.iter().any(|neighbor| is_beside(wall, neighbor.area)));
        self.edges = Edges { neighbors, player_walls, entity_walls };
    }

    /// Returns every way to another map: the area that the player's centre must enter, and where it leads. Doors
    /// come first, then neighbours.
    pub fn iter_exits(&self) -> impl Iterator<Item = (Rect, &Destination)> {
        let doors = self.zones().iter().filter_map(|zone| Some((zone.area, zone.exit()?)));
        doors.chain(self.neighbors().iter().map(|neighbor| (neighbor.area, &*neighbor.destination)))
    }

    /// Returns the neighbour that contains `point`, if that is outside this level's bounds.
    #[inline]
    pub fn find_neighbor(&self, point: DVec2) -> Option<&Neighbor> {
        self.neighbors().iter().find(|neighbor| neighbor.area.contains(point) && !self.bounds.contains(point))
    }

    /// Whether the whole of the bounds is a wall. For the player of a level with neighbours,
    /// [`Self::visit_edge_colliders`] supplies the walls instead.
    #[inline]
    pub fn is_walled_for(&self, is_player: bool) -> bool {
        self.world.walled && (!is_player || self.neighbors().is_empty())
    }

    /// Visits what stops an entity near `area` outside the bounds of a level with neighbours.
    #[inline]
    pub fn visit_edge_colliders(&self, area: Rect, is_player: bool, mut visit: impl FnMut(Collider)) {
        if self.neighbors().is_empty() {
            return;
        }
        let area = area.grown(TOUCH);
        if self.bounds.contains(area.min) && self.bounds.contains(area.max) {
            return;
        }
        let walls = if is_player { &self.edges.player_walls } else { &self.edges.entity_walls };
        for wall in walls.iter().filter(|wall| wall.overlaps(area)) {
            visit(Collider::block(*wall));
        }
        for neighbor in self.neighbors().iter().filter(|neighbor| is_player && neighbor.area.overlaps(area)) {
            neighbor.visit_colliders(area, |collider| {
                // Maps may overlap, and then this level's terrain applies.
                if !self.bounds.contains(collider.bounds.center()) {
                    visit(collider);
                }
            });
        }
    }

    /// Whether the player's box fits at `area` as far as neighbours are concerned: its centre is on this map or on a
    /// neighbour, and it overlaps nothing beyond an edge.
    pub(super) fn is_free_at_edges(&self, area: Rect) -> bool {
        let mut is_free = self.bounds.contains(area.center()) || self.find_neighbor(area.center()).is_some();
        self.visit_edge_colliders(area, true, |collider| is_free &= collider.one_way || !collider.overlaps(area));
        is_free
    }
}

impl State {
    /// Returns the bounds of the solid terrain and solid entities, other than the player, that overlap `area`.
    fn find_obstacle_bounds(&self, level: &Level, area: Rect, includes: impl Fn(&Collider) -> bool) -> Option<Rect> {
        let solids = self.entities().filter(|entity| entity.blocking == Blocking::Solid && entity.id != self.player_id);
        let mut bounds =
            solids.map(Entity::bounds).filter(|solid| solid.overlaps(area.grown(-TOUCH))).reduce(Rect::union);
        level.terrain.visit_colliders(area, &self.broken, |collider| {
            if !collider.one_way && includes(&collider) && collider.overlaps(area) {
                bounds = Some(bounds.unwrap_or(collider.bounds).union(collider.bounds));
            }
        });
        bounds
    }

    /// Moves a `player` that has just crossed into `level` back until it is flush with what it overlaps. The previous
    /// map does not know this map's locks and breakable cells, so they could not stop it.
    pub(super) fn back_out_of_obstacles(&self, level: &Level, player: &mut Entity) {
        let Some(obstacle) = self.find_obstacle_bounds(level, player.bounds(), |_| true) else { return };
        let (from_min, from_max) = (player.center() - level.bounds.min, level.bounds.max - player.center());
        let axis = from_min.min(from_max).min_position();
        player.position[axis] =
            if from_min[axis] < from_max[axis] { obstacle.min[axis] - player.size[axis] } else { obstacle.max[axis] };
        player.previous[axis] = player.position[axis];
    }

    /// Returns the neighbour that `player` has crossed into.
    pub(super) fn find_entered_neighbor<'a>(&self, level: &'a Level, player: &Entity) -> Option<&'a Neighbor> {
        let center = player.center();
        let neighbor = level.find_neighbor(center)?;
        let displacement = player.position - player.previous;
        let outward_distance = displacement.dot(center - center.clamp(level.bounds.min, level.bounds.max));
        let contact_area = player.bounds().grown(CONTACT_DISTANCE);
        // After `back_out_of_obstacles` the player stays on this map for as long as it pushes against the obstacle.
        let is_held = || {
            displacement == DVec2::ZERO
                || self.find_obstacle_bounds(level, contact_area, |collider| collider.breakable).is_some()
        };
        let is_entering = outward_distance < 0.0 || (outward_distance == 0.0 && is_held());
        (!is_entering || !contact_area.overlaps(level.bounds)).then_some(neighbor)
    }
}
