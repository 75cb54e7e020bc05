//! Objects and numbers far outside anything sensible give an answer or an error, and never a panic.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fastrand::Rng;
use playtile::engine::Start;
use playtile::export::{FORMATS, problems};
use playtile::geometry::dvec2;
use playtile::map::PropertyValue;
use playtile::playtest::{Limits, replay, solve};
use playtile::project::{Error, LoadedMap, MapOverlay, PRESETS, Stage, Workspace, binding};
use serde_json::json;

use crate::level_builder::{LevelBuilder, inputs};

const NUMBERS: [f64; 12] = [0.0, 1.0, 12.0, 40.0, 80.0, -16.0, 1e-300, 4e10, -4e10, 1e300, -1e300, f64::MAX];

/// Replaces the file of one map by an edited version.
pub struct SingleMapOverlay(pub LoadedMap);

impl MapOverlay for SingleMapOverlay {
    fn open_map(&self, workspace: &Workspace, path: &Path) -> Result<LoadedMap, Error> {
        if path == self.0.path { Ok(self.0.clone()) } else { workspace.open(path) }
    }
}

fn scrambled(workspace: &Workspace, random: &mut Rng) -> LoadedMap {
    let preset = random.choice(PRESETS).unwrap();
    let level = LevelBuilder::field(preset).fill(b'#', [0, 6, 9, 1]).fill(b'<', [4, 5, 1, 1]).fill(b'G', [18, 5, 1, 1]);
    let level = (0..4).fold(level, |level, x| level.put("", 2 + x, 5, json!({}))).line("wall", &[[0, 0], [3, 2]]);
    let mut opened = level.open(workspace);
    let LoadedMap { map, project, .. } = &mut opened;
    let kinds: Vec<_> =
        project.rules.all_kinds().take(13).chain(project.rules.all_kinds().filter(|known| known.is_zone)).collect();
    let number = |random: &mut Rng| random.choice(NUMBERS).unwrap();
    map.infinite = random.u32(0..4) == 0;
    if random.u32(0..6) == 0 {
        map.layers[random.usize(..2)].offset = dvec2(number(random), number(random));
    }
    for object in map.layers[1].objects_mut().unwrap().iter_mut().map(Arc::make_mut) {
        let known = random.choice(&kinds).unwrap();
        if object.class.is_empty() {
            object.class = known.name.clone();
        }
        match random.u32(0..8) {
            0 => object.position = dvec2(number(random), number(random)),
            1 => object.size = dvec2(number(random), number(random)),
            _ => {}
        }
        for name in known.kind.traits.keys() {
            for (field, _) in workspace.registry.describe(name, known.is_zone).unwrap().1 {
                if random.bool() && *field != "map" {
                    object.properties.set(&binding::property_name(name, field), PropertyValue::Float(number(random)));
                }
            }
        }
    }
    opened
}

#[test]
fn absurd_maps_are_played_checked_searched_and_exported() {
    let (workspace, directory) = (Workspace::default(), tempfile::tempdir().unwrap());
    let moves = inputs("20 right+action;1 goto:2000000000,-2000000000;20 right+jump;10 up");
    let is_played = |seed: &u64| {
        let opened = scrambled(&workspace, &mut Rng::with_seed(*seed));
        assert!(problems(&opened, &workspace).iter().all(|problem| !problem.fix.is_empty()));
        let Ok(stage) = Stage::new(&opened, &workspace.registry) else { return false };
        assert!(replay(&stage.level, &Start::default(), moves.clone()).end.tick > 0);
        solve(
            &stage.level,
            &Start::default(),
            Limits { time: Duration::from_millis(2), cancel: &AtomicBool::new(false) },
        );
        let export = FORMATS[*seed as usize % FORMATS.len()].prepare(
            &Workspace { overlay: Some(Arc::new(SingleMapOverlay(opened.clone()))), ..workspace.clone() },
            &opened.path,
            directory.path(),
        );
        assert!(export.as_ref().map_or_else(|error| !error.cause.is_empty(), |delivery| delivery.file_count() > 0));
        true
    };
    assert!((0..300).filter(is_played).count() > 200);
}
