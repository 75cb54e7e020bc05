//! What several runs add up to on each map. Positions are in the pixels of that map.

use std::path::PathBuf;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{RunEnding, TesterRun};
use crate::engine::{CELL, CameraMode, Role, cell_at, find_screen_area};
use crate::geometry::{DVec2, IVec2, Rect};
use crate::project::{Stage, StageCache};

/// A faster move than this, in px per tick, is a teleport or a respawn.
const MAX_TRAIL_SPEED: f64 = CELL;
/// Deaths within a square of this many cells form one cluster.
const CLUSTER_SIDE_CELLS: i32 = 2;

/// An uninterrupted part of a run.
#[derive(Clone, Debug)]
pub struct Trail {
    /// The index of the run.
    pub run_index: usize,
    /// The polyline.
    pub points: Vec<DVec2>,
    /// The box around `points`.
    pub bounds: Rect,
}

/// Deaths that are close together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DeathCluster {
    /// Their mean position.
    pub center: DVec2,
    /// Their number.
    pub death_count: u32,
}

/// The time that runs spent in a room zone, on a screen, or in the rest of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct RoomTime {
    /// The name of the room; `None` for the rest of the map.
    pub name: Option<String>,
    /// Its area.
    pub area: Rect,
    /// The sum over all runs.
    pub tick_count: u64,
    /// The number of runs that entered it.
    pub run_count: u32,
    last_run_index: Option<usize>,
}

/// What runs did on one map.
#[derive(Clone, Debug, Default)]
pub struct MapStatistics {
    /// The size of a cell of the game.
    pub cell_size: DVec2,
    /// Where they went.
    pub trails: Vec<Trail>,
    /// Where they died, by the square of the cluster.
    pub deaths: IndexMap<IVec2, DeathCluster>,
    /// The index of each run that ended here without a win, with its last position.
    pub quits: Vec<(usize, DVec2)>,
    /// By the corners of the room, in the order in which the rooms were first entered.
    pub rooms: IndexMap<[IVec2; 2], RoomTime>,
    /// The number of runs that entered the map.
    pub run_count: u32,
}

/// Returns a point inside the player whose feet are at `feet`, kept on the map: a fall ends below it.
fn get_body_position(stage: &Stage, feet: DVec2) -> DVec2 {
    let bounds = stage.level.bounds;
    (feet - DVec2::Y * CELL / 2.0).min(bounds.max - CELL / 2.0).max(bounds.min)
}

/// The room zones of a map, smallest first, each with its area and id.
fn list_rooms(stage: &Stage) -> Vec<(Rect, u32)> {
    let zones = stage.level.zones().iter().filter(|zone| zone.roles.contains(&Role::Room));
    let mut rooms: Vec<_> = zones.map(|zone| (zone.area, zone.id)).collect();
    rooms.sort_by(|a, b| a.0.size().element_product().total_cmp(&b.0.size().element_product()));
    rooms
}

impl MapStatistics {
    /// Returns the sum of the ticks of all rooms.
    pub fn count_ticks(&self) -> u64 {
        self.rooms.values().map(|room| room.tick_count).sum()
    }

    /// Returns the sum of the deaths of all clusters.
    pub fn count_deaths(&self) -> u32 {
        self.deaths.values().map(|cluster| cluster.death_count).sum()
    }

    /// Returns the entry of the room that holds `point`, which is in px of the game.
    fn get_room_time(&mut self, stage: &Stage, rooms: &[(Rect, u32)], point: DVec2) -> &mut RoomTime {
        let level = &stage.level;
        let room = rooms.iter().find(|(area, _)| area.contains(point));
        let screen = (level.world.camera == CameraMode::Screens).then(|| find_screen_area(level, point));
        let area = room.map(|(area, _)| *area).or(screen).unwrap_or(level.bounds);
        self.rooms.entry([area.min.as_ivec2(), area.max.as_ivec2()]).or_insert_with(|| {
            let get_room_name = |&(_, id): &(Rect, u32)| {
                let object = stage.map.objects().find(|object| object.id == id && !object.name.is_empty());
                object.map_or_else(|| format!("room {id}"), |object| object.name.to_string())
            };
            let get_screen_name = |area: Rect| format!("screen at {},{}", cell_at(area.min).x, cell_at(area.min).y);
            let name = room.map(get_room_name).or(screen.map(get_screen_name));
            RoomTime { name, area: area.scaled(stage.pixel), tick_count: 0, run_count: 0, last_run_index: None }
        })
    }

    /// Adds one visit: `samples`, which begin after `entry_tick`.
    fn add_visit(&mut self, stage: &Stage, run_index: usize, entry_tick: u32, samples: &[(u32, DVec2)]) {
        let rooms = list_rooms(stage);
        let mut previous_tick = entry_tick;
        for &(tick, feet) in samples {
            let room = self.get_room_time(stage, &rooms, get_body_position(stage, feet));
            room.tick_count += u64::from(tick - std::mem::replace(&mut previous_tick, tick));
            room.run_count += u32::from(room.last_run_index.replace(run_index) != Some(run_index));
        }
        let is_continuous =
            |a: &(u32, DVec2), b: &(u32, DVec2)| a.1.distance(b.1) <= MAX_TRAIL_SPEED * f64::from(b.0 - a.0);
        for part in samples.chunk_by(is_continuous) {
            let mut points: Vec<_> =
                part.iter().map(|(_, feet)| get_body_position(stage, *feet) * stage.pixel).collect();
            points.dedup();
            self.trails.push(Trail { run_index, bounds: Rect::around(points.iter().copied()), points });
        }
    }

    fn add_death(&mut self, stage: &Stage, feet: DVec2) {
        let point = get_body_position(stage, feet);
        let cluster = self.deaths.entry(cell_at(point).div_euclid(IVec2::splat(CLUSTER_SIDE_CELLS))).or_default();
        cluster.death_count += 1;
        cluster.center += (point * stage.pixel - cluster.center) / f64::from(cluster.death_count);
    }
}

/// Returns the statistics of each map that `runs` entered and that `stages` has, in the order of first entry.
pub fn compute_statistics<'a>(
    runs: impl IntoIterator<Item = &'a TesterRun>,
    stages: &StageCache,
) -> IndexMap<PathBuf, MapStatistics> {
    let mut statistics = IndexMap::<PathBuf, MapStatistics>::new();
    let mut last_run_indices = FxHashMap::default();
    for (run_index, run) in runs.into_iter().enumerate() {
        let visits = &run.route.0;
        for (visit_index, (entry_tick, path)) in visits.iter().enumerate() {
            let Ok(stage) = stages.load_stage(path) else { continue };
            let map = statistics.entry(path.clone()).or_default();
            map.cell_size = stage.pixel * CELL;
            map.run_count += u32::from(last_run_indices.insert(path, run_index) != Some(run_index));
            let exit_tick = visits.get(visit_index + 1).map(|(tick, _)| *tick);
            // The tick of an entry belongs to the previous visit.
            let is_before = |tick: u32| visit_index > 0 && tick <= *entry_tick;
            let is_until_exit = |tick: u32| exit_tick.is_none_or(|exit_tick| tick <= exit_tick);
            let first_index = run.samples.partition_point(|(tick, _)| is_before(*tick));
            let end_index = run.samples.partition_point(|(tick, _)| is_until_exit(*tick));
            let mut samples = run.samples[first_index..end_index.max(first_index)].to_vec();
            // The last position counts until the exit.
            samples.extend(exit_tick.zip(samples.last().map(|(_, feet)| *feet)));
            map.add_visit(&stage, run_index, *entry_tick, &samples);
            for (_, feet) in run.deaths.iter().filter(|(tick, _)| !is_before(*tick) && is_until_exit(*tick)) {
                map.add_death(&stage, *feet);
            }
            if exit_tick.is_none() && run.ending != RunEnding::Won {
                map.quits.push((run_index, get_body_position(&stage, run.get_end().1) * stage.pixel));
            }
        }
    }
    statistics
}
