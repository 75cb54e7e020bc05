//! A stage that follows edits is the same as one compiled afresh.

use std::sync::Arc;

use fastrand::Rng;
use playtile::engine::Start;
use playtile::geometry::{dvec2, ivec2};
use playtile::map::{Gid, Object, PropertyValue};
use playtile::playtest::replay;
use playtile::project::{LoadedMap, Stage, Workspace};
use serde_json::json;

use crate::level_builder::{FIRST, LevelBuilder, inputs};

fn edit(LoadedMap { map, project, .. }: &mut LoadedMap, workspace: &Workspace, random: &mut Rng) {
    let (cell, shift) =
        (ivec2(random.i32(0..40), random.i32(0..12)), dvec2(random.f64() - 0.5, random.f64() - 0.5) * 40.0);
    let objects = map.layers[1].objects_mut().unwrap();
    let chosen = random.usize(..objects.len());
    match random.u32(0..40) {
        0 => map.layers[random.usize(..2)].offset = shift,
        1 => map.layers[random.usize(..2)].properties.set("solid", PropertyValue::Bool(random.bool())),
        2 => map.infinite ^= true,
        3 => Arc::make_mut(&mut map.tilesets[0].tileset).offset = shift.as_ivec2(),
        4 => {
            let mut file = project.file.clone();
            file.set(&["tiles", "ladder", "classes"], random.bool().then(|| json!(["ground"])));
            *project = workspace.project(file, map).unwrap();
        }
        5 => map.properties.set("world.gravity", PropertyValue::Float(shift.x + 2000.0)),
        6 => objects.get_mut(chosen).unwrap().class = random.choice(["wall", "walker", "hazard", ""]).unwrap().into(),
        7 => objects.get_mut(chosen).unwrap().properties.set("walk.speed", PropertyValue::Float(shift.x)),
        8 if objects.len() > 4 => {
            let key = *objects[chosen].key;
            objects.retain(|object| *object.key != key)
        }
        9 => objects.push(Object { key: Default::default(), ..objects[chosen].clone() }),
        10..25 => objects.get_mut(chosen).unwrap().position += shift,
        _ => map.layers[0].grid_mut().unwrap().set(cell, Gid(random.u32(0..9))),
    }
}

#[test]
fn following_edits_gives_the_level_that_compiling_does() {
    let (workspace, moves) = (Workspace::default(), inputs("30 right;20 right+jump;20 left"));
    let level = LevelBuilder::flat().put("platform", 9, 8, json!({ "path": FIRST + 1 })).line("", &[[0, 0], [3, -2]]);
    let level =
        level.put("walker", 12, 9, json!({})).zone("wall", [14, 3, 4, 2], json!({})).put("goal", 9, 10, json!({}));
    for seed in 0..8 {
        let (mut opened, mut random) = (level.open(&workspace), Rng::with_seed(seed));
        let mut followed = Stage::new(&opened, &workspace.registry).unwrap();
        for _ in 0..60 {
            edit(&mut opened, &workspace, &mut random);
            followed = followed.edited(&opened, &workspace.registry).unwrap();
            let fresh = Stage::new(&opened, &workspace.registry).unwrap();
            let [a, b] = [&followed, &fresh].map(|Stage { level, map, objects, .. }| {
                let cells: Vec<_> = level.terrain.bounds().cells().map(|cell| level.terrain.cell(cell)).collect();
                let zones: Vec<_> = level.zones().iter().map(|zone| (zone.id, zone.area)).collect();
                let end = replay(level, &Start::default(), moves.clone()).end;
                (cells, zones, level.bounds, &level.spawns, &level.places, end, map, objects)
            });
            assert!(a == b, "seed {seed}");
        }
    }
}

#[test]
fn a_shape_that_sticks_out_of_its_tile_is_solid_wherever_the_tile_lies() {
    let workspace = Workspace::default();
    for column in 0..34 {
        let mut opened = LevelBuilder::flat().fill(b'_', [column, 2, 1, 1]).open(&workspace);
        let tile = Arc::make_mut(&mut opened.map.tilesets[0].tileset).tiles.iter_mut().last().unwrap();
        tile.collision.as_mut().unwrap().objects_mut().unwrap().get_mut(0).unwrap().size.x = 96.0;
        let level = Stage::new(&opened, &workspace.registry).unwrap().level;
        assert_eq!((0..40).filter(|&x| level.terrain.cell(ivec2(x, 2)).is_some()).count(), 6, "{column}");
    }
}
