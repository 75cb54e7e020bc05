//! The size of exported pages, and their times in headless Chromium.

use std::path::{Path, PathBuf};

use playtile::export::Format;
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};
use serde_json::json;

use crate::chromium::Browser;
use crate::level_builder::LevelBuilder;
use crate::ticks::storeys;
use crate::times::{Times, heading};

const LAUNCH_COUNT: usize = 5;
const FRAME_COUNT: usize = 600;
const FIRST_FRAME_TIME: &str = "performance.getEntriesByName('first-frame')[0]?.startTime";
/// Records the milliseconds that each animation frame callback takes.
const FRAME_TIMER: &str = "{
    const request = requestAnimationFrame;
    window.frameTimes = [];
    window.requestAnimationFrame = (callback) => request((time) => {
        const start = performance.now();
        callback(time);
        frameTimes.push(performance.now() - start);
    });
}";

fn export_page(source: &Path, directory: &Path) -> PathBuf {
    Format::named("web").unwrap().prepare(&Workspace::default(), source, directory).unwrap().write(false).unwrap();
    directory.join("index.html")
}

/// Plays the page at `path` with the right arrow key held.
fn measure_frames(path: &Path) -> Times {
    let mut browser = Browser::launch(1280, 720);
    browser.add_init_script(FRAME_TIMER);
    browser.open_file(path, "window.playtile");
    browser.set_key("ArrowRight", true);
    browser.evaluate(&format!(
        "new Promise((resolve) => setInterval(() => frameTimes.length >= {FRAME_COUNT} && resolve(), 500))"
    ));
    assert_eq!(browser.evaluate("document.getElementById('menu').hidden"), true, "the game has stopped");
    Times::new(serde_json::from_value(browser.evaluate("frameTimes")).unwrap())
}

/// Returns a level that shows 1,000 coins at once.
fn create_crowded_level() -> LevelBuilder {
    let level = LevelBuilder::new("platformer", &[[b'.'; 40]; 30]).fill(b'#', [0, 29, 40, 1]).fill(b'P', [2, 28, 1, 1]);
    let level = level.rules(json!({ "world": { "walled": true, "view_width": 40, "view_height": 30 } }));
    (0..1000).fold(level, |level, index| level.put("coin", index % 40, index / 40, json!({})))
}

pub fn print_table(seed: u64) {
    let directory = tempfile::tempdir().unwrap();
    heading(&["Web export", "Size", "First frame in a new browser, median"]);
    let mut pages = Vec::new();
    for starter in STARTERS {
        let path = export_page(files::parent_directory(&starter.first_map()), &directory.path().join(starter.name));
        let measure_first_frame = |_| {
            let mut browser = Browser::launch(1280, 720);
            browser.open_file(&path, FIRST_FRAME_TIME);
            browser.evaluate(FIRST_FRAME_TIME).as_f64().unwrap()
        };
        let milliseconds = Times::new((0..LAUNCH_COUNT).map(measure_first_frame).collect()).median();
        let megabytes = path.metadata().unwrap().len() as f64 / 1e6;
        println!("| `{}` | {megabytes:.2} MB | {milliseconds:.0} ms |", starter.name);
        pages.push((format!("`{}`", starter.name), path));
    }

    pages.truncate(1);
    let levels = [
        ("1,000 awake walkers", storeys(128, 1000, &["walker"], seed)),
        (
            "1,000 awake walkers with a script",
            storeys(128, 1000, &["walker"], seed).traits("walker", json!({ "bob": {} })),
        ),
        ("1,000 coins, all in view", create_crowded_level()),
    ];
    for (index, (name, level)) in levels.into_iter().enumerate() {
        let project_directory = directory.path().join(index.to_string());
        let map_path = level.save(&project_directory, "level.tmx");
        std::fs::write(project_directory.join("bob.rhai"), include_str!("../../maps/platformer/bob.rhai")).unwrap();
        pages.push((name.into(), export_page(&map_path, &project_directory.join("web"))));
    }
    heading(&["Script time of a frame, 1280×720", "Median", "99th percentile", "Longest"]);
    for (name, path) in pages {
        measure_frames(&path).row(&name);
    }
}
