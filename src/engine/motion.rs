//! Moving a box through the level. Every cell crossed is looked at, so nothing tunnels at any speed.

use smallvec::SmallVec;

use super::spatial_hash::SpatialHash;
use super::terrain::TOUCH;
use super::{Blocking, Cell, Collider, Entity, Level, State, StoppedBy};
use crate::geometry::{Rect, dvec2};

/// The steepest slope that can be walked, as rise over run.
const MAX_SLOPE: f64 = 2.0;
/// A lip this high is walked over. Collision shapes are drawn by hand and seldom line up exactly.
const LIP: f64 = 2.0;
/// Uneven ground is crossed in strides of at most this length.
const STRIDE: f64 = 1.0;

/// What a move ran into: the id of an entity that blocks, or 0 for terrain.
pub type Obstacle = u32;

struct Solid {
    collider: Collider,
    owner: Obstacle,
    /// How far a blocking entity rose in this tick.
    rise: f64,
}

/// All that can stop an entity.
pub struct Surroundings<'a> {
    pub level: &'a Level,
    pub state: &'a State,
    /// The actors that block, by index.
    pub blockers: &'a SpatialHash,
    /// The id of an entity that is no obstacle, because it carries or pushes this one.
    pub ignored: u32,
}

/// All that a box covers on a move along an axis, and the part of that which its front passes.
#[inline(always)]
fn sweep(from: Rect, axis: usize, distance: f64) -> (Rect, Rect) {
    let (mut area, mut ahead) = (from, from.grown(-TOUCH / 2.0));
    if distance > 0.0 {
        area.max[axis] += distance;
        ahead.min[axis] = from.max[axis];
        ahead.max[axis] = area.max[axis];
    } else {
        area.min[axis] += distance;
        ahead.min[axis] = area.min[axis];
        ahead.max[axis] = from.min[axis];
    }
    (area, ahead)
}

impl Surroundings<'_> {
    #[inline]
    fn is_walled(&self, me: &Entity) -> bool {
        self.level.is_walled_for(me.id == self.state.player_id)
    }

    /// Visits the solids near `area`. Whole walls may be left out unless they are in the part `ahead`.
    #[inline]
    fn visit(&self, me: &Entity, area: Rect, ahead: Rect, mut visit: impl FnMut(Solid)) {
        self.level.terrain.visit_ahead(
            area,
            ahead,
            &self.state.broken,
            #[inline(always)]
            |collider| visit(Solid { collider, owner: 0, rise: 0.0 }),
        );
        let is_player = me.id == self.state.player_id;
        self.level.visit_edge_colliders(area, is_player, |collider| visit(Solid { collider, owner: 0, rise: 0.0 }));
        if me.stopped_by == StoppedBy::Everything && !self.blockers.is_empty() {
            self.blockers.visit(area, |index| {
                let other = &self.state.actors[index as usize].entity;
                if other.blocking != Blocking::None && other.id != me.id && other.id != self.ignored {
                    let collider =
                        Collider { one_way: other.blocking == Blocking::Top, ..Collider::block(other.bounds()) };
                    visit(Solid { collider, owner: other.id, rise: (other.previous.y - other.position.y).max(0.0) });
                }
            });
        }
    }

    /// Calls [`Self::move_x`] if `axis` is 0, and otherwise [`Self::move_y`].
    #[inline(always)]
    pub fn move_along(&self, entity: &mut Entity, axis: usize, distance: f64) -> Option<Obstacle> {
        if axis == 0 { self.move_x(entity, distance) } else { self.move_y(entity, distance) }
    }

    /// Moves sideways by `distance`, over slopes and lips, and stops flush with the first wall.
    #[inline]
    pub fn move_x(&self, me: &mut Entity, distance: f64) -> Option<Obstacle> {
        if distance == 0.0 || me.stopped_by == StoppedBy::Nothing {
            me.position.x += distance;
            return None;
        }
        let start = me.position.x;
        let (obstacle, uneven) = self.slide_x(me, distance);
        if !uneven {
            return obstacle;
        }
        me.position.x = start;
        let strides = (distance.abs() / STRIDE).ceil();
        (0..strides as u32).find_map(|_| self.stride(me, distance / strides))
    }

    /// Moves straight sideways. Also returns whether there is ground on the way that is not whole cells.
    #[inline]
    fn slide_x(&self, me: &mut Entity, distance: f64) -> (Option<Obstacle>, bool) {
        let from = me.bounds();
        let mut target = me.position.x + distance;
        let (mut obstacle, mut uneven) = (None, false);
        let mut stop_at = |wall: Rect, owner| {
            let flush = if distance > 0.0 && wall.min.x >= from.max.x - TOUCH && target + me.size.x > wall.min.x {
                wall.min.x - me.size.x
            } else if distance < 0.0 && wall.max.x <= from.min.x + TOUCH && target < wall.max.x {
                wall.max.x
            } else {
                return;
            };
            target = flush;
            obstacle = Some(owner);
        };
        let (area, ahead) = sweep(from, 0, distance);
        self.visit(
            me,
            area,
            ahead,
            #[inline(always)]
            |Solid { collider, owner, .. }| {
                uneven |= owner == 0 && (collider.slopes() || collider.bounds.size() != Cell::AREA.max);
                if !collider.one_way
                    && collider.bounds.min.y < from.max.y - TOUCH
                    && collider.bounds.max.y > from.min.y + TOUCH
                {
                    stop_at(collider.bounds, owner);
                }
            },
        );
        if self.is_walled(me) {
            let edge = if distance > 0.0 { self.level.bounds.max } else { self.level.bounds.min };
            stop_at(Rect { min: edge, max: edge }, 0);
        }
        me.position.x = target;
        (obstacle, uneven)
    }

    /// One short step over uneven ground: up what can be climbed, and down again to stay on it.
    fn stride(&self, me: &mut Entity, distance: f64) -> Option<Obstacle> {
        let (from, reach) = (me.bounds(), distance.abs() * MAX_SLOPE + LIP);
        let to = from.translated(dvec2(distance, 0.0));
        let mut solids = SmallVec::<Solid, 16>::new();
        let around = from.union(to).grown(reach);
        self.visit(me, around, around, |solid| {
            let top = solid.collider.top_between(from.min.x, from.max.x);
            // A one-way slope carries only what is already on it; and what one is stuck in is no obstacle.
            let is_obstacle = if solid.collider.one_way {
                solid.collider.slopes() && top >= from.max.y - TOUCH && me.velocity.y >= 0.0
            } else {
                !solid.collider.overlaps(from)
            };
            if is_obstacle {
                solids.push(solid);
            }
        });
        let in_the_way = |area: Rect| solids.iter().filter(move |solid| solid.collider.overlaps(area));
        let lift =
            in_the_way(to).map(|solid| to.max.y - solid.collider.top_between(to.min.x, to.max.x)).fold(0.0, f64::max);
        let lifted = to.translated(dvec2(0.0, -lift));
        let past_edge =
            self.is_walled(me) && (to.min.x < self.level.bounds.min.x || to.max.x > self.level.bounds.max.x);
        if past_edge || lift > reach || in_the_way(lifted).any(|solid| !solid.collider.one_way) {
            let owner = in_the_way(to).next().map_or(0, |solid| solid.owner);
            let start = me.position.x;
            self.slide_x(me, distance);
            if in_the_way(me.bounds()).next().is_some() {
                me.position.x = start;
            }
            return Some(owner);
        }
        me.position = lifted.min;
        if me.on_ground && !me.climbing && me.velocity.y >= 0.0 && lift == 0.0 {
            let height = me.position.y;
            if self.move_y(me, reach).is_none() {
                me.position.y = height;
            }
        }
        None
    }

    /// Where a move down or up to `target` ends because of one solid, if that is in the way.
    #[inline(always)]
    fn stop_y(&self, me: &Entity, downwards: bool, target: f64, Solid { collider, rise, .. }: &Solid) -> Option<f64> {
        let from = me.bounds();
        let top = collider.top_between(from.min.x, from.max.x);
        let flush = if downwards {
            let lands = top + rise >= from.max.y - TOUCH && target + me.size.y > top;
            (lands && !(collider.one_way && me.climbing)).then_some(top - me.size.y)?
        } else {
            let bottom = collider.bounds.max.y;
            (!collider.one_way && bottom <= from.min.y + TOUCH && target < bottom).then_some(bottom)?
        };
        // A rising platform must not lift `me` into a ceiling.
        let lifts = *rise > 0.0 && flush < from.min.y;
        (!lifts || self.level.terrain.is_free(Rect { min: dvec2(from.min.x, flush), ..from }, &self.state.broken))
            .then_some(flush)
    }

    /// Moves up or down by `distance`, and stops flush with the first floor or ceiling.
    #[inline]
    pub fn move_y(&self, me: &mut Entity, distance: f64) -> Option<Obstacle> {
        let from = me.bounds();
        let mut target = me.position.y + distance;
        let mut obstacle = None;
        if distance != 0.0 && me.stopped_by != StoppedBy::Nothing {
            let (area, ahead) = sweep(from, 1, distance);
            self.visit(
                me,
                area,
                ahead,
                #[inline(always)]
                |solid| {
                    if solid.collider.bounds.min.x < from.max.x - TOUCH
                        && solid.collider.bounds.max.x > from.min.x + TOUCH
                        && let Some(flush) = self.stop_y(me, distance > 0.0, target, &solid)
                    {
                        target = flush;
                        obstacle = Some(solid.owner);
                    }
                },
            );
            if self.is_walled(me) && self.level.world.gravity == 0.0 {
                let edge = if distance > 0.0 { self.level.bounds.max } else { self.level.bounds.min };
                let wall = Solid { collider: Collider::block(Rect { min: edge, max: edge }), owner: 0, rise: 0.0 };
                if let Some(flush) = self.stop_y(me, distance > 0.0, target, &wall) {
                    target = flush;
                    obstacle = Some(0);
                }
            }
        }
        me.position.y = target;
        obstacle
    }
}
