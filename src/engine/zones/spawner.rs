//! Making entities.

use crate::engine::{CELL, DT, Effect, KindRef, StateSlot, Tick, Zone, ZoneTrait};
use crate::geometry::Rect;

crate::state_slots! {
    SPAWN_DELAY = "next spawn in": Seconds;
    SPAWN_COUNT = "spawned": Integer;
    /// Whether a trigger has inverted `waits`.
    IS_TOGGLED = "spawner toggled": Flag;
}

/// How many spots are tried for one that is free.
const TRIES: usize = 16;

crate::settings! {
    /// Makes entities at free spots within itself, and replaces those that die.
    pub struct Spawner {
        /// What it makes.
        kind: KindRef = KindRef(None);
        /// How many are alive at a time. That many appear at once to begin with.
        count: i32 = 1, 1..=1000;
        /// Seconds between replacements.
        seconds: f64 = 3.0, 0.1..=600;
        /// How many it makes in all. With 0 there is no end.
        total: i32 = 0, 0..=100_000;
        /// Whether it does nothing until a trigger signals it.
        waits: bool = false;
    }
}

impl ZoneTrait for Spawner {
    fn state_slots(&self) -> &[StateSlot] {
        STATE_SLOTS
    }

    fn updates(&self) -> bool {
        true
    }

    fn update(&self, zone: &Zone, memory: &mut [f64], tick: &mut Tick) {
        let left = if self.total == 0 { i32::MAX } else { self.total - memory[SPAWN_COUNT] as i32 };
        let Some(kind) = self.kind.0.filter(|&kind| (kind as usize) < tick.level.archetypes.len()) else { return };
        if left <= 0 || self.waits != (memory[IS_TOGGLED] != 0.0) {
            return;
        }
        if self.total > 0 && tick.level.world.win_when_clear && tick.level.prototype(kind).is_enemy() {
            tick.expect_enemies();
        }
        memory[SPAWN_DELAY] -= DT;
        if memory[SPAWN_DELAY] > 0.0 {
            return;
        }
        memory[SPAWN_DELAY] = self.seconds;
        let alive = tick.count_spawned_by(zone.id) as i32;
        let missing_count = if memory[SPAWN_COUNT] == 0.0 { self.count } else { (self.count - alive).min(1) };
        for _ in 0..missing_count.min(left) {
            let size = tick.level.archetypes[kind as usize].size;
            let center = (0..TRIES).find_map(|_| {
                let center = zone.area.keep_inside(tick.random_point(zone.area), size);
                let area = Rect::new(center - size / 2.0, size);
                (tick.is_free(area) && tick.player_near(area, CELL).is_none()).then_some(center)
            });
            if let Some(center) = center {
                memory[SPAWN_COUNT] += 1.0;
                tick.defer(Effect::Spawn { kind: self.kind, center, facing: None, spawner_id: zone.id });
            }
        }
    }

    fn signal(&self, _: &Zone, memory: &mut [f64], _: &mut Tick) {
        memory[IS_TOGGLED] = 1.0 - memory[IS_TOGGLED];
    }
}
