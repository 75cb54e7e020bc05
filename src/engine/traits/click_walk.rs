//! Walking to a clicked cell.

use crate::engine::{
    Blocking, Direction, Entity, Role, StateSlot, Tags, Tick, Trait, cell_at, cell_rect, next_cell_towards,
};
use crate::geometry::{DVec2, IVec2};

crate::state_slots! {
    IS_WALKING = "click walking": Flag;
    GOAL_CELL = "goal cell": Point;
    NEXT_CELL = "next cell": Point;
}

crate::settings! {
    /// Finds its way to the cell that the player clicks. It goes after `steer`, whose keys cancel the walk.
    pub struct ClickWalk {
        /// In px/s.
        speed: f64 = 80.0, 0..=1000;
    }
}

fn load(memory: &[f64], at: usize) -> IVec2 {
    DVec2::from_slice(&memory[at..]).as_ivec2()
}

impl ClickWalk {
    /// Picks the next cell, and returns whether there is one.
    fn plan(me: &Entity, memory: &mut [f64], tick: &Tick) -> bool {
        let goal = load(memory, GOAL_CELL);
        let standing = |cell| Entity { position: cell_rect(cell).center() - me.size / 2.0, ..*me };
        let walls: Vec<_> = tick
            .entities()
            .filter(|other| other.blocking == Blocking::Solid && other.id != me.id)
            .map(Entity::bounds)
            .collect();
        let is_open = |cell| {
            let there = standing(cell);
            // Doors, hazards and whatever blocks are walked round unless they are what was clicked.
            let is_risky =
                || tick.level.zones_holding(&there).iter().any(|zone| zone.door().is_some() || zone.is(Role::Hazard));
            let is_taken = || walls.iter().any(|wall| wall.overlaps(there.bounds()));
            tick.is_free(there.bounds())
                && (cell == goal || !(is_risky() || is_taken() || tick.level.terrain.is_hazardous(there.bounds())))
        };
        let Some((next, end)) = next_cell_towards(cell_at(me.center()), goal, is_open) else { return false };
        next.as_dvec2().write_to_slice(&mut memory[NEXT_CELL..]);
        end.as_dvec2().write_to_slice(&mut memory[GOAL_CELL..]);
        true
    }
}

impl Trait for ClickWalk {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn start(&self, me: &mut Entity, _: &mut [f64]) {
        me.tags |= Tags::CLICK_WALKER;
    }

    fn update(&self, me: &mut Entity, memory: &mut [f64], tick: &mut Tick) {
        let here = cell_at(me.center());
        if let Some(goal) = tick.clicked() {
            goal.as_dvec2().write_to_slice(&mut memory[GOAL_CELL..]);
            if memory[IS_WALKING] == 0.0 {
                here.as_dvec2().write_to_slice(&mut memory[NEXT_CELL..]);
            }
            memory[IS_WALKING] = 1.0;
        }
        if memory[IS_WALKING] == 0.0 {
            return;
        }
        let (steered, was_moved) =
            (tick.input.direction() != DVec2::ZERO, here.chebyshev_distance(load(memory, NEXT_CELL)) > 1);
        let mut go_on = |memory: &[f64]| me.walk_to(cell_rect(load(memory, NEXT_CELL)).center(), self.speed);
        if steered || was_moved {
            memory[IS_WALKING] = 0.0;
        } else if go_on(memory) {
            memory[IS_WALKING] = f64::from(Self::plan(me, memory, tick));
            me.walk_to(cell_rect(load(memory, NEXT_CELL)).center(), self.speed);
        }
    }

    fn obstruct(&self, me: &mut Entity, memory: &mut [f64], _: Direction, _: &mut Tick) {
        if me.position == me.previous {
            memory[IS_WALKING] = 0.0;
        }
    }
}
