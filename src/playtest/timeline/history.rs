//! What a timeline stores in order to reproduce any tick.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Actor, Entity, Event, Input, Start, Symbol};
use crate::geometry::DVec2;
use crate::playthrough::Playthrough;
use crate::project::Stage;

/// The initial number of ticks between keyframes. A seek replays at most one interval.
const INITIAL_KEYFRAME_INTERVAL: u32 = 32;
/// Above this size, every other keyframe is dropped.
const MAX_KEYFRAME_BYTES: usize = 256 << 20;
/// The allowance for the project and the modified map chunks of one stage version.
const STAGE_OVERHEAD_BYTES: usize = 64 << 10;
/// The allowance for one entry in a stage's object tables.
const STAGE_OBJECT_BYTES: usize = 32;

/// A player event that is shown on the trail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// The timeline tick of the event.
    pub tick: u32,
    /// The event's name: `jump`, `hurt` or `died`.
    pub name: Symbol,
    /// The player's centre at that tick.
    pub at: DVec2,
}

/// One stay on a map, from entering it to leaving it.
#[derive(Clone)]
pub struct Visit {
    /// The number of ticks played before the entry. That tick belongs to the previous visit, if there is one.
    pub entry_tick: u32,
    /// The map as it was on entry.
    pub stage: Arc<Stage>,
    /// How the visit began.
    pub start: Start,
}

/// A stage version that replaced the current one after `tick`. A drag makes one per frame, so no state is stored.
#[derive(Clone)]
struct Edit {
    tick: u32,
    stage: Arc<Stage>,
    byte_count: usize,
}

#[derive(Clone)]
pub(super) struct History {
    /// Never empty. The state at tick 0 is rebuilt from the first visit, so that a large game starts without a copy.
    pub visits: Vec<Visit>,
    /// The player at the start and after each tick.
    pub trail: Vec<Option<Entity>>,
    pub marks: Vec<Mark>,
    /// The ticks that cannot be reproduced, because their edits were evicted. Its end has a keyframe.
    pub evicted_ticks: Range<u32>,
    keyframes: Vec<Arc<Playthrough>>,
    keyframe_interval: u32,
    keyframe_bytes: usize,
    edits: Vec<Edit>,
}

fn estimate_keyframe_bytes(keyframe: &Playthrough) -> usize {
    size_of::<Playthrough>()
        + keyframe.state().actors.len() * size_of::<Actor>()
        + size_of_val(&*keyframe.state().zone_memory)
}

fn estimate_stage_bytes(stage: &Stage) -> usize {
    STAGE_OVERHEAD_BYTES + stage.objects.len() * STAGE_OBJECT_BYTES + stage.level.estimate_bytes()
}

impl History {
    pub fn new(first: &Playthrough) -> Self {
        Self {
            visits: vec![Visit { entry_tick: 0, stage: first.stage().clone(), start: first.start().clone() }],
            trail: vec![first.state().player().copied()],
            marks: Vec::new(),
            evicted_ticks: 0..0,
            keyframes: Vec::new(),
            keyframe_interval: INITIAL_KEYFRAME_INTERVAL,
            keyframe_bytes: 0,
            edits: Vec::new(),
        }
    }

    /// Returns the visit that `tick` belongs to.
    pub fn get_visit(&self, tick: u32) -> &Visit {
        &self.visits[self.visits.partition_point(|visit| visit.entry_tick < tick).saturating_sub(1)]
    }

    /// Plays and records one tick of `game`, which is at the last recorded tick. `next_stage` completes its pending
    /// transition, if it has one. Returns the tick's events.
    pub fn record_tick(&mut self, game: &mut Playthrough, next_stage: Option<Arc<Stage>>, input: Input) -> Vec<Event> {
        if let Some(stage) = next_stage {
            game.enter_map(stage.clone());
            self.visits.push(Visit { entry_tick: game.tick(), stage, start: game.start().clone() });
        }
        let events = game.step(input);
        for event in &events {
            if event.entity == game.state().player_id && [Event::JUMP, Event::HURT, Event::DIED].contains(&event.name) {
                self.marks.push(Mark { tick: game.tick(), name: event.name, at: event.at });
            }
        }
        self.trail.push(game.state().player().copied());
        if game.tick().is_multiple_of(self.keyframe_interval) {
            self.keyframe_bytes += estimate_keyframe_bytes(game);
            self.keyframes.push(Arc::new(game.clone()));
            if self.keyframe_bytes > MAX_KEYFRAME_BYTES {
                self.keyframe_interval = self.keyframe_interval.saturating_mul(2);
                let interval = self.keyframe_interval;
                let required_tick = self.evicted_ticks.end;
                self.retain_keyframes(|tick| tick.is_multiple_of(interval) || tick == required_tick);
            }
        }
        events
    }

    fn retain_keyframes(&mut self, predicate: impl Fn(u32) -> bool) {
        self.keyframes.retain(|keyframe| predicate(keyframe.tick()));
        self.keyframe_bytes = self.keyframes.iter().map(|keyframe| estimate_keyframe_bytes(keyframe)).sum();
    }

    /// Records that `game`, which is at the last recorded tick, was adapted to an edited stage. With
    /// `replaces_previous`, it was adapted from the state before the previous edit, which is then removed.
    pub fn record_edit(&mut self, game: &Playthrough, replaces_previous: bool) {
        let tick = game.tick();
        let stage = game.stage().clone();
        self.trail[tick as usize] = game.state().player().copied();
        if tick == 0 {
            self.visits[0].stage = stage;
            return;
        }
        if replaces_previous {
            self.edits.pop_if(|edit| edit.tick == tick);
        }
        // Collision blocks are built on demand, so the size of a version is final only once it has been replaced.
        if let Some(previous) = self.edits.last_mut() {
            previous.byte_count = estimate_stage_bytes(&previous.stage);
        }
        self.edits.push(Edit { tick, stage, byte_count: 0 });
        if self.keyframes.last().is_some_and(|keyframe| keyframe.tick() == tick) {
            self.keyframes.pop();
            self.keyframes.push(Arc::new(game.clone()));
        }
    }

    /// Returns the estimated size of the stage versions that are kept only for rewinding.
    pub fn count_edit_bytes(&self) -> usize {
        self.edits.iter().map(|edit| edit.byte_count).sum()
    }

    /// If the stage versions exceed `max_bytes`, drops the oldest until half of that is left, and adds the ticks
    /// that were played on them to `evicted_ticks`.
    pub fn evict_edits(&mut self, max_bytes: usize, inputs: &[Input]) {
        let mut byte_count = self.count_edit_bytes();
        if byte_count <= max_bytes {
            return;
        }
        let mut retained_index = 0;
        while byte_count > max_bytes / 2 {
            byte_count -= self.edits[retained_index].byte_count;
            retained_index += 1;
        }
        // The last edit has a `byte_count` of 0, so the loop ends at or before it.
        let end_tick = self.edits[retained_index].tick;
        let start_tick = if self.evicted_ticks.is_empty() { self.edits[0].tick } else { self.evicted_ticks.start };
        let mut keyframe = self.restore_keyframe(end_tick);
        self.replay_until(&mut keyframe, end_tick, inputs);
        self.keyframes.retain(|keyframe| keyframe.tick() != end_tick);
        let index = self.keyframes.partition_point(|keyframe| keyframe.tick() < end_tick);
        self.keyframes.insert(index, Arc::new(keyframe));
        self.retain_keyframes(|tick| !(start_tick..end_tick).contains(&tick));
        // The last edit at `end_tick` stays, because the keyframe retains its stage.
        self.edits.drain(..self.edits.partition_point(|edit| edit.tick <= end_tick) - 1);
        self.evicted_ticks = start_tick..end_tick;
    }

    /// Removes everything that was recorded after `tick`, which must not be in `evicted_ticks`.
    pub fn truncate_after(&mut self, tick: u32) {
        if self.trail.len() <= tick as usize + 1 {
            return;
        }
        self.retain_keyframes(|keyframe_tick| keyframe_tick <= tick);
        self.edits.truncate(self.edits.partition_point(|edit| edit.tick <= tick));
        self.marks.truncate(self.marks.partition_point(|mark| mark.tick <= tick));
        self.visits.truncate(self.visits.partition_point(|visit| visit.entry_tick < tick).max(1));
        self.trail.truncate(tick as usize + 1);
        if tick < self.evicted_ticks.end {
            self.evicted_ticks = 0..0;
        }
    }

    /// Returns the last keyframe at or before `tick`.
    pub fn find_keyframe(&self, tick: u32) -> Option<&Playthrough> {
        self.keyframes[..self.keyframes.partition_point(|keyframe| keyframe.tick() <= tick)].last().map(Arc::as_ref)
    }

    /// Returns the game at the last keyframe at or before `tick`, or else at tick 0.
    pub fn restore_keyframe(&self, tick: u32) -> Playthrough {
        match self.find_keyframe(tick) {
            Some(keyframe) => keyframe.clone(),
            None => Playthrough::from_shared(self.visits[0].stage.clone(), self.visits[0].start.clone()),
        }
    }

    /// Advances `game` to `end_tick` with the recorded `inputs`, transitions and edits. Returns the last tick's events.
    pub fn replay_until(&self, game: &mut Playthrough, end_tick: u32, inputs: &[Input]) -> Vec<Event> {
        let mut events = Vec::new();
        for tick in game.tick() + 1..=end_tick {
            if game.state().outcome.is_some() {
                game.enter_map(self.get_visit(tick).stage.clone());
            }
            events = game.step(inputs[tick as usize - 1]);
            let later_edits = &self.edits[self.edits.partition_point(|edit| edit.tick < tick)..];
            for edit in later_edits.iter().take_while(|edit| edit.tick == tick) {
                *game = game.with_edited_stage(edit.stage.clone());
            }
        }
        events
    }
}
