//! Runs through the platformer starter: the frames in which the map changes, and many testers' runs at once.

use std::path::{Path, PathBuf};

use egui::PointerButton;
use playtile::editor::actions::run_action;
use playtile::editor::ids::ActionId;
use playtile::editor::play::watch_run;
use playtile::editor::update::wait_until_idle;
use playtile::editor::workflows::tester_runs::add_tester_runs;
use playtile::engine::{Button, Input, Start};
use playtile::playtest::{Playtest, find_playtests};
use playtile::project::starter::STARTERS;
use playtile::project::{StageCache, Workspace, files};

use crate::frames::{WINDOW_CENTER, WindowFixture};
use crate::times::{heading, timed};

/// Each run lasts five minutes, unless it wins or loses before.
const RUN_TICKS: usize = 5 * 3600;

/// Returns the inputs of the playtest in `directory` that enters the most maps.
fn find_longest_inputs(directory: &Path) -> Vec<Input> {
    let playtests =
        find_playtests(directory).unwrap().into_iter().map(|path| files::parse(&path, Playtest::read).unwrap());
    playtests.max_by_key(|playtest| playtest.entries.len()).unwrap().inputs().collect()
}

fn measure_transitions(map_path: &Path, inputs: &[Input]) {
    let mut window = WindowFixture::open(map_path);
    watch_run(&mut window.app.editor, map_path, Start::default(), inputs.to_vec(), None);
    wait_until_idle(&mut window.app.editor);
    window.app.editor.play_mut().unwrap().speed = 3.0;
    let mut transition_times = Vec::new();
    while window.app.editor.play().is_some_and(|session| !session.is_over() && !session.is_paused) {
        let map_id = window.tab().id();
        let milliseconds = window.run_frame(Vec::new());
        if window.tab().id() != map_id {
            transition_times.extend([milliseconds, window.run_frame(Vec::new())]);
        }
    }
    let transition_count = transition_times.len() / 2;
    let longest = transition_times.into_iter().reduce(f64::max).unwrap();
    println!("| The longest frame at {transition_count} changes of map | {longest:.1} ms |");
}

/// Writes runs that follow `inputs` for a random time, and then press random buttons.
fn write_tester_runs(directory: &Path, map_path: &Path, inputs: &[Input], run_count: usize) {
    let stages = StageCache::new(Workspace::default());
    let mut random = fastrand::Rng::with_seed(2);
    std::fs::create_dir_all(directory).unwrap();
    for index in 0..run_count {
        let mut run_inputs = inputs[..random.usize(..inputs.len())].to_vec();
        while run_inputs.len() < RUN_TICKS {
            let buttons: Vec<_> =
                [Button::Left, Button::Right, Button::Jump].into_iter().filter(|_| random.bool()).collect();
            run_inputs.extend(std::iter::repeat_n(Input::of(&buttons), random.usize(5..60)));
        }
        let playtest = Playtest::record_tester_run(&stages, map_path, &Start::default(), &run_inputs).unwrap();
        std::fs::write(directory.join(format!("{index}.inputs")), playtest.to_string()).unwrap();
    }
}

fn measure_tester_runs(map_path: &Path, inputs: &[Input], run_count: usize) {
    let directory = tempfile::tempdir().unwrap();
    write_tester_runs(directory.path(), map_path, inputs, run_count);
    let mut window = WindowFixture::open(map_path);
    let (milliseconds, ()) = timed(|| {
        add_tester_runs(&mut window.app.editor, directory.path().into());
        wait_until_idle(&mut window.app.editor);
    });
    assert_eq!(window.app.editor.tester_runs().report.entries.len(), run_count);
    println!("| Adding {run_count} testers' runs of five minutes | {milliseconds:.0} ms |");
    for view in ["the map", "the world"] {
        let mut frame_times = window.drag(WINDOW_CENTER, PointerButton::Middle);
        frame_times.sort_by(f64::total_cmp);
        println!("| A frame of panning {view} with them | {:.1} ms |", frame_times[frame_times.len() / 2]);
        run_action(&mut window.app.editor, ActionId::WorldView);
        wait_until_idle(&mut window.app.editor);
    }
}

pub fn run(_: &[(&str, PathBuf)]) {
    let directory = tempfile::tempdir().unwrap();
    let map_path = STARTERS[0].create(directory.path(), &Workspace::default()).unwrap();
    let inputs = find_longest_inputs(directory.path());
    heading(&["The platformer starter", "Takes"]);
    measure_transitions(&map_path, &inputs);
    for run_count in [20, 200] {
        measure_tester_runs(&map_path, &inputs, run_count);
    }
}
