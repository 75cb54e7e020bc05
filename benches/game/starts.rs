//! Starting a game on the timing maps, and editing them while it runs.

use playtile::engine::{Input, Start};
use playtile::geometry::{DVec2, IVec2};
use playtile::map::{Gid, PropertyValue};
use playtile::playtest::Timeline;
use playtile::project::{LoadedMap, Stage, Workspace};

use crate::big_maps::{BIG_MAPS, big_map};
use crate::times::{Times, heading, timed};

const RUNS: u32 = 15;

/// A change to a map or its project. The number counts the steps of a drag.
type Edit = fn(&mut LoadedMap, &Workspace, u32);

const EDITS: [(&str, Edit); 3] = [
    ("Painting a tile", |opened, _, step| {
        opened.map.layers[2].grid_mut().unwrap().set(IVec2::splat(step as i32), Gid(1))
    }),
    ("Dragging an object", |opened, _, _| {
        opened.map.layers[4].objects_mut().unwrap().get_mut(7).unwrap().position += DVec2::X;
    }),
    ("Dragging a number", |opened, workspace, step| {
        let mut file = opened.project.file.clone();
        file.set(&["entities", "player", "traits", "jump", "speed"], Some((200 + step).into()));
        opened.project = workspace.project(file, &opened.map).unwrap();
    }),
];

/// What F5 does, up to the end of the first tick.
fn start(opened: &LoadedMap, workspace: &Workspace) -> (Stage, Timeline) {
    let stage = Stage::new(opened, &workspace.registry).unwrap();
    let mut timeline =
        Timeline::new(stage.clone(), Start { at: Some(stage.level.bounds.center()), ..Start::default() });
    timeline.play(Input::default());
    (stage, timeline)
}

/// The median times to compile an edit, and to carry the game over into it.
fn time_edit(mut opened: LoadedMap, workspace: &Workspace, edit: Edit) -> String {
    let (mut stage, mut timeline) = start(&opened, workspace);
    let steps = (0..RUNS).map(|step| {
        edit(&mut opened, workspace, step);
        let (compiling, ()) = timed(|| stage = stage.edited(&opened, &workspace.registry).unwrap());
        let (carrying, ()) = timed(|| timeline.change_stage(stage.clone()));
        timeline.play(Input::default());
        (compiling, carrying)
    });
    let (compiling, carrying) = steps.unzip();
    format!("{:.2} + {:.2} ms", Times::new(compiling).median(), Times::new(carrying).median())
}

pub fn table(seed: u64) {
    println!("\nEach edit: compiling it + carrying the running game over.");
    heading(&[&["Map", "F5 to the end of the first tick"][..], &EDITS.map(|(name, _)| name)].concat());
    for name in BIG_MAPS.map(|map| map.name) {
        let workspace = Workspace::default();
        let plain = workspace.open(&big_map(name, seed)).unwrap();
        let mut solid = plain.clone();
        solid.map.layers[2].properties.set("solid", PropertyValue::Bool(true));
        for (opened, remark) in [(plain, ""), (solid, ", one layer solid")] {
            let starting = Times::of(RUNS as usize, || start(&opened, &workspace)).median();
            let edits = EDITS.map(|(_, edit)| time_edit(opened.clone(), &workspace, edit));
            println!("| `{name}`{remark} | {starting:.2} ms | {} |", edits.join(" | "));
        }
    }
}
