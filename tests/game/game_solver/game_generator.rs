//! Games of many maps that are winnable by construction, and that have a softlock only if one is planted.
//!
//! The rooms form a tree on a grid, and are divided into regions. The link into each region is locked, and what opens
//! it lies in the previous region. The next lock may be in any earlier room, so the player must backtrack.

use std::path::Path;

use fastrand::Rng;
use playtile::geometry::{IVec2, ivec2};
use serde_json::{Value, json};

use crate::level_builder::LevelBuilder;

pub const PRESETS: [&str; 3] = ["platformer", "adventure", "tanks"];

const WIDTH: i32 = 36;
const HEIGHT: i32 = 24;
/// The thickness of the side walls, and so the length of the tunnels through them.
const WALL_WIDTH: i32 = 4;
const FLOOR_ROW: i32 = 13;
const REGION_SIZE: usize = 3;
/// The grid offset of the room behind each of a room's four tunnels. Tunnel `index ^ 1` is the other end.
const TUNNEL_OFFSETS: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlantedSoftlock {
    /// A closet's lock takes a key that a region needs.
    WrongLock,
    /// The last region cannot be left, and the goal needs an item from before it.
    OneWayDrop,
    /// A pit, or seen from above a cell behind a trapdoor, that has no exit and no hazard.
    Pit,
}

impl PlantedSoftlock {
    pub const ALL: [Self; 3] = [Self::WrongLock, Self::OneWayDrop, Self::Pit];
}

#[derive(Clone)]
enum Barrier {
    Lock { key: String },
    Gate { variable: String },
}

#[derive(Clone, Copy, PartialEq)]
enum Passage {
    Edge,
    Door,
    /// The player arrives here, and there is no door back.
    ArrivalOnly,
    Closet,
}

#[derive(Clone)]
struct Tunnel {
    passage: Passage,
    destination_index: usize,
    barrier: Option<Barrier>,
}

#[derive(Clone, Default)]
struct Room {
    position: IVec2,
    tunnels: [Option<Tunnel>; 4],
    /// The kind and properties of the objects on the room's ledge.
    rewards: Vec<(&'static str, Value)>,
    has_pit: bool,
}

pub struct GeneratedGame {
    preset: &'static str,
    rooms: Vec<Room>,
    seed: u64,
    /// The file name of the map in which the planted softlock begins.
    pub softlock_map_name: Option<String>,
}

pub fn format_map_name(room_index: usize) -> String {
    format!("room{room_index:02}.tmx")
}

fn get_region_rooms(region: usize, room_count: usize) -> std::ops::Range<usize> {
    region * REGION_SIZE..((region + 1) * REGION_SIZE).min(room_count)
}

/// Returns `None` if a region is enclosed by other rooms before it is complete.
fn create_rooms(room_count: usize, has_named_keys: bool, random: &mut Rng) -> Option<Vec<Room>> {
    let mut rooms = vec![Room::default()];
    for index in 1..room_count {
        let region = index / REGION_SIZE;
        let starts_region = index % REGION_SIZE == 0;
        // Interchangeable keys cannot be wasted only if one lock is accessible at a time.
        let first_parent_index = match (starts_region, has_named_keys) {
            (true, true) => 0,
            (true, false) => index - REGION_SIZE,
            (false, _) => region * REGION_SIZE,
        };
        let candidates: Vec<_> = (first_parent_index..index)
            .flat_map(|parent_index| (0..4).map(move |tunnel_index| (parent_index, tunnel_index)))
            .map(|(parent_index, tunnel_index)| {
                (parent_index, tunnel_index, rooms[parent_index].position + TUNNEL_OFFSETS[tunnel_index])
            })
            .filter(|(.., position)| rooms.iter().all(|room| room.position != *position))
            .collect();
        let (parent_index, tunnel_index, position) = random.choice(candidates)?;
        let barrier = starts_region.then(|| {
            let reward_index = random.usize(get_region_rooms(region - 1, room_count));
            // The first barrier is always a lock, so that a wrong lock can be planted.
            if region > 1 && random.u32(0..4) == 0 {
                let variable = format!("power{region}");
                rooms[reward_index].rewards.push(("switch", json!({ "variable": variable, "switch.once": true })));
                return Barrier::Gate { variable };
            }
            let key = if has_named_keys { format!("key{region}") } else { "key".into() };
            rooms[reward_index].rewards.push(("key", json!({ "pickup.item": key })));
            Barrier::Lock { key }
        });
        let passage = if tunnel_index < 2 && random.bool() { Passage::Edge } else { Passage::Door };
        rooms[parent_index].tunnels[tunnel_index] = Some(Tunnel { passage, destination_index: index, barrier });
        let mut room = Room { position, ..Room::default() };
        room.tunnels[tunnel_index ^ 1] = Some(Tunnel { passage, destination_index: parent_index, barrier: None });
        rooms.push(room);
    }
    Some(rooms)
}

/// Returns the room and tunnel that lead into the first room of `region`.
fn find_region_entrance(rooms: &[Room], region: usize) -> (usize, usize) {
    let first_index = region * REGION_SIZE;
    let leads_there =
        |tunnel: &Option<Tunnel>| tunnel.as_ref().is_some_and(|tunnel| tunnel.destination_index == first_index);
    (0..first_index).find_map(|index| Some((index, rooms[index].tunnels.iter().position(leads_there)?))).unwrap()
}

/// Returns the index of the room in which the softlock begins, or `None` if no room has space for it.
fn plant_softlock(rooms: &mut [Room], softlock: PlantedSoftlock, random: &mut Rng) -> Option<usize> {
    let last_region = (rooms.len() - 1) / REGION_SIZE;
    match softlock {
        PlantedSoftlock::WrongLock => {
            let region = random.usize(1..=last_region);
            let (parent_index, tunnel_index) = find_region_entrance(rooms, region);
            let barrier = rooms[parent_index].tunnels[tunnel_index].as_ref()?.barrier.clone();
            let barrier = barrier.filter(|barrier| matches!(barrier, Barrier::Lock { .. }))?;
            let index = random.usize(0..region * REGION_SIZE);
            let free_tunnel = rooms[index].tunnels.iter_mut().find(|tunnel| tunnel.is_none())?;
            *free_tunnel = Some(Tunnel { passage: Passage::Closet, destination_index: index, barrier: Some(barrier) });
            Some(index)
        }
        PlantedSoftlock::OneWayDrop => {
            let (parent_index, tunnel_index) = find_region_entrance(rooms, last_region);
            let first_index = last_region * REGION_SIZE;
            rooms[parent_index].tunnels[tunnel_index].as_mut()?.passage = Passage::Door;
            rooms[first_index].tunnels[tunnel_index ^ 1].as_mut()?.passage = Passage::ArrivalOnly;
            // In a room of its own, the crown is not collected on the way to a key.
            let crown_index =
                random.choice((0..first_index).filter(|&index| rooms[index].rewards.is_empty()).collect::<Vec<_>>())?;
            rooms[crown_index].rewards.push(("key", json!({ "pickup.item": "crown" })));
            rooms.last_mut()?.rewards.last_mut()?.1 = json!({ "needs": "crown" });
            Some(first_index)
        }
        PlantedSoftlock::Pit => {
            let index = random.usize(0..rooms.len());
            rooms[index].has_pit = true;
            Some(index)
        }
    }
}

fn fill_cells(level: LevelBuilder, letter: u8, cells: [i32; 4]) -> LevelBuilder {
    level.fill(letter, cells.map(|value| value as usize))
}

impl GeneratedGame {
    /// `seed` also selects the preset. `room_count` must be at least 4.
    pub fn new(seed: u64, room_count: usize, softlock: Option<PlantedSoftlock>) -> Self {
        let mut random = Rng::with_seed(seed);
        let has_named_keys = random.u32(0..3) > 0;
        loop {
            let Some(mut rooms) = create_rooms(room_count, has_named_keys, &mut random) else { continue };
            rooms[room_count - 1].rewards.push(("goal", json!({})));
            let softlock_index = softlock.and_then(|softlock| plant_softlock(&mut rooms, softlock, &mut random));
            if softlock_index.is_some() == softlock.is_some() {
                let preset = PRESETS[seed as usize % PRESETS.len()];
                return Self { preset, rooms, seed, softlock_map_name: softlock_index.map(format_map_name) };
            }
        }
    }

    /// Writes the maps, the project file and the world file.
    pub fn save_project(&self, directory: &Path) {
        let mut random = Rng::with_seed(!self.seed);
        let mut world_maps = Vec::new();
        for (index, room) in self.rooms.iter().enumerate() {
            self.build_room(index, &mut random).save(directory, &format_map_name(index));
            let size = ivec2(WIDTH, HEIGHT) * 16;
            let position = room.position * size;
            world_maps.push(json!({
                "fileName": format_map_name(index), "x": position.x, "y": position.y, "width": size.x, "height": size.y,
            }));
        }
        let world = json!({ "maps": world_maps, "type": "world" });
        std::fs::write(directory.join("game.world"), world.to_string()).unwrap();
    }

    fn is_side_view(&self) -> bool {
        self.preset == "platformer"
    }

    fn build_room(&self, index: usize, random: &mut Rng) -> LevelBuilder {
        let room = &self.rooms[index];
        let solid_rows = [[b'#'; WIDTH as usize]; HEIGHT as usize];
        let mut level = LevelBuilder::new(self.preset, &solid_rows).rules(json!({
            "start": format_map_name(0),
            "world": { "win_when_clear": false },
        }));
        if self.preset == "tanks" {
            level = level.rules(json!({ "entities": {
                "key": { "extends": "star" },
                "lock": { "extends": "gate" },
            } }));
        }
        level = fill_cells(level, b'.', [WALL_WIDTH, 1, WIDTH - 2 * WALL_WIDTH, FLOOR_ROW - 1]);
        let reward_cell;
        (level, reward_cell) = if self.is_side_view() {
            add_platforms(level, room, random)
        } else {
            add_pillars(level, room, if self.preset == "tanks" { "raider" } else { "slime" }, random)
        };
        for (kind, properties) in &room.rewards {
            level = level.put(kind, reward_cell.x, reward_cell.y, properties.clone());
        }
        for (tunnel_index, tunnel) in room.tunnels.iter().enumerate() {
            if let Some(tunnel) = tunnel {
                level = self.add_tunnel(level, tunnel_index, tunnel);
            }
        }
        if index == 0 { fill_cells(level, b'P', [WALL_WIDTH + 2, FLOOR_ROW - 1, 1, 1]) } else { level }
    }

    fn add_tunnel(&self, mut level: LevelBuilder, tunnel_index: usize, tunnel: &Tunnel) -> LevelBuilder {
        let is_high = tunnel_index >= 2;
        let row = if is_high { FLOOR_ROW - 10 } else { FLOOR_ROW - 1 };
        let get_column = |depth: i32| if tunnel_index.is_multiple_of(2) { depth } else { WIDTH - 1 - depth };
        for depth in i32::from(tunnel.passage != Passage::Edge)..WALL_WIDTH {
            level = fill_cells(level, b'.', [get_column(depth), row, 1, 1]);
        }
        if is_high && self.is_side_view() {
            for step_row in [row + 1, row + 4, row + 7] {
                level =
                    fill_cells(level, b'=', [get_column(WALL_WIDTH).min(get_column(WALL_WIDTH + 2)), step_row, 3, 1]);
            }
        }
        let name = format!("tunnel{tunnel_index}");
        level = match tunnel.passage {
            Passage::Edge | Passage::Closet => level,
            Passage::ArrivalOnly => level.put("", get_column(1), row, json!({ "name": name })),
            Passage::Door => {
                let map = format_map_name(tunnel.destination_index);
                let arrival_name = format!("tunnel{}", tunnel_index ^ 1);
                level.put("door", get_column(1), row, json!({ "name": name, "map": map, "arrive_at": arrival_name }))
            }
        };
        let mouth_column = get_column(WALL_WIDTH - 1);
        match &tunnel.barrier {
            None => level,
            Some(Barrier::Lock { key }) => level.put("lock", mouth_column, row, json!({ "lock.key": key })),
            Some(Barrier::Gate { variable }) => {
                let kind = if self.is_side_view() { "gate" } else { "shutter" };
                level.put(kind, mouth_column, row, json!({ "variable": variable }))
            }
        }
    }
}

/// Adds steps, spikes, a walker between two steps, and ledges. Returns the cell on top of the ledges.
fn add_platforms(mut level: LevelBuilder, room: &Room, random: &mut Rng) -> (LevelBuilder, IVec2) {
    let pit_section = random.i32(0..2);
    for section in 0..2 {
        let column = 10 + section * 9;
        level = match random.u32(0..4) {
            _ if room.has_pit && section == pit_section => fill_cells(level, b'.', [column + 2, FLOOR_ROW, 2, 9]),
            0 => fill_cells(level, b'^', [column + 2, FLOOR_ROW - 1, random.i32(1..3), 1]),
            1 => {
                let level = fill_cells(level, b'#', [column, FLOOR_ROW - 1, 7, 1]);
                fill_cells(level, b'.', [column + 1, FLOOR_ROW - 1, 5, 1]).put(
                    "walker",
                    column + 3,
                    FLOOR_ROW - 1,
                    json!({}),
                )
            }
            _ => {
                let height = random.i32(1..4);
                fill_cells(level, b'#', [column + random.i32(0..3), FLOOR_ROW - height, random.i32(1..5), height])
            }
        };
    }
    let mut ledge = ivec2(17, FLOOR_ROW - 3);
    level = fill_cells(level, b'=', [ledge.x, ledge.y, 2, 1]);
    for _ in 0..random.u32(1..3) {
        ledge += ivec2(if random.bool() { 3 } else { -3 }, -3);
        level = fill_cells(level, b'=', [ledge.x, ledge.y, 2, 1]);
    }
    (level, ledge - IVec2::Y)
}

/// Adds walls with one gap each, and enemies. Returns a cell between the walls.
fn add_pillars(mut level: LevelBuilder, room: &Room, enemy_kind: &str, random: &mut Rng) -> (LevelBuilder, IVec2) {
    for column in [11, 24] {
        level = fill_cells(level, b'#', [column, 1, 1, FLOOR_ROW - 1]);
        let gap_letter = if random.u32(0..4) == 0 { b'B' } else { b'.' };
        level = fill_cells(level, gap_letter, [column, random.i32(1..FLOOR_ROW - 2), 1, 2]);
    }
    for _ in 0..3 {
        level = fill_cells(level, b'#', [13 + 3 * random.i32(0..4), 3 + 3 * random.i32(0..3), 1, 2]);
    }
    if random.bool() {
        level = level.put(enemy_kind, 15 + 3 * random.i32(0..3), random.i32(4..10), json!({}));
    }
    if room.has_pit {
        level = fill_cells(level, b'.', [16, FLOOR_ROW + 3, 4, 3])
            .put("", 17, FLOOR_ROW + 4, json!({ "name": "cell" }))
            .put("door", random.i32(14..22), FLOOR_ROW - 1, json!({ "arrive_at": "cell" }));
    }
    (level, ivec2(random.i32(13..23), 1))
}
