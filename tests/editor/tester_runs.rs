//! Testers' runs: recorded on a bundle, dropped on the editor, and kept current while the maps change.

use std::path::{Path, PathBuf};

use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::open_file::open_file;
use playtile::editor::workflows::tester_runs::{
    keep_tester_run, remove_tester_run, toggle_run_selection, watch_tester_run,
};
use playtile::engine::Start;
use playtile::playtest::Playtest;
use playtile::playtest::tester_runs::{MapStatistics, RunEnding};
use playtile::project::starter::STARTERS;
use playtile::project::{StageCache, Workspace, files, find_maps};
use serde_json::json;

use crate::fixture::EditorFixture;
use crate::level_builder::{LevelBuilder, inputs};
use crate::support::{exits_with, playtile};

const START_MAP: &str = "game/levels/start.tmx";
const PIT_MAP: &str = "game/levels/pit.tmx";

fn export_bundle(source: &Path, output_directory: &Path) {
    exits_with(0, playtile().arg("export").arg(source).arg(output_directory).args(["--format", "bundle"]));
}

/// Creates a game whose first map has two rooms and a door, and whose second has spikes before its goal. Returns the
/// runs that were played on its bundle: one wins, one dies on the spikes and gives up, and one stays on the first map.
fn create_game(fixture: &mut EditorFixture) -> [PathBuf; 3] {
    let directory = fixture.get_path("game/levels");
    LevelBuilder::flat()
        .zone("room", [0, 0, 6, 12], json!({ "name": "hall" }))
        .zone("room", [6, 0, 34, 12], json!({ "name": "corridor" }))
        .zone("door", [10, 9, 1, 2], json!({ "map": "pit.tmx" }))
        .save(&directory, "start.tmx");
    let pit = LevelBuilder::flat().fill(b'^', [8, 10, 1, 1]).fill(b'G', [0, 10, 1, 1]).zone(
        "checkpoint",
        [1, 9, 3, 2],
        json!({}),
    );
    pit.save(&directory, "pit.tmx");
    std::fs::rename(directory.join("playtile.json"), fixture.get_path("game/playtile.json")).unwrap();
    export_bundle(&fixture.get_path(START_MAP), &fixture.get_path("bundle"));
    let stages = StageCache::new(Workspace::default());
    let record = |text: &str| {
        Playtest::record_tester_run(&stages, &fixture.get_path("bundle/start.tmx"), &Start::default(), &inputs(text))
            .unwrap()
    };
    let door_tick = record("600 right").entries[0].0;
    let death_tick = record("600 right").deaths[0].0;
    let scripts = [
        ("winner", format!("{door_tick} right\n200 left")),
        ("victim", format!("{death_tick} right\n200 -")),
        ("idler", "120 -".into()),
    ];
    std::fs::create_dir(fixture.get_path("downloads")).unwrap();
    let paths = scripts.map(|(name, script)| {
        let path = fixture.get_path(format!("downloads/{name}.inputs"));
        std::fs::write(&path, record(&script).to_string()).unwrap();
        path
    });
    fixture.open(START_MAP);
    for path in &paths {
        open_file(fixture, path);
    }
    fixture.wait_until_idle();
    paths
}

fn get_statistics(fixture: &EditorFixture, map: &str) -> MapStatistics {
    fixture.tester_runs().report.statistics[&fixture.get_path(map)].clone()
}

fn list_outdated_flags(fixture: &EditorFixture) -> Vec<bool> {
    fixture.tester_runs().report.entries.iter().map(|entry| entry.is_outdated()).collect()
}

#[test]
fn dropped_runs_add_up_on_each_map() {
    let mut fixture = EditorFixture::new();
    let [_, victim_path, idler_path] = create_game(&mut fixture);
    let report = fixture.tester_runs().report.clone();
    let endings: Vec<_> = report.entries.iter().map(|entry| entry.run.ending).collect();
    assert_eq!(endings, [RunEnding::Won, RunEnding::GaveUp, RunEnding::GaveUp]);
    assert_eq!(list_outdated_flags(&fixture), [false; 3]);

    let (start, pit) = (get_statistics(&fixture, START_MAP), get_statistics(&fixture, PIT_MAP));
    assert_eq!((start.run_count, start.count_deaths(), pit.run_count, pit.count_deaths()), (3, 0, 2, 1));
    assert!((pit.deaths[0].center.x - 8.0 * 16.0).abs() < 16.0, "{:?}", pit.deaths);
    assert_eq!((start.quits[0].0, pit.quits[0].0, start.quits.len() + pit.quits.len()), (2, 1, 2));
    let rooms: Vec<_> = start.rooms.values().map(|room| (room.name.as_deref().unwrap(), room.run_count)).collect();
    assert_eq!(rooms, [("hall", 3), ("corridor", 2)]);
    let tick_count: u64 = report.entries.iter().map(|entry| u64::from(entry.run.get_end().0)).sum();
    assert_eq!(start.count_ticks() + pit.count_ticks(), tick_count);

    toggle_run_selection(&mut fixture, &victim_path);
    fixture.wait_until_idle();
    assert_eq!(fixture.tab().document().path(), fixture.get_path(PIT_MAP));
    remove_tester_run(&mut fixture, &idler_path);
    fixture.open(&victim_path);
    assert_eq!(get_statistics(&fixture, START_MAP).run_count, 2);
}

#[test]
fn a_run_can_be_scrubbed_and_kept() {
    let mut fixture = EditorFixture::new();
    create_game(&mut fixture);
    let run = fixture.tester_runs().report.entries[0].run.clone();
    watch_tester_run(&mut fixture, &run);
    fixture.wait_until_idle();
    fixture.hold_buttons(&[], 30);
    fixture.play_mut().unwrap().seek(12);
    assert_eq!(fixture.get_session().timeline.state().player().unwrap().feet(), run.samples[4].1);
    fixture.run_action(ActionId::Stop);
    keep_tester_run(&mut fixture, &run);
    fixture.wait_until_idle();
    assert!(fixture.read_file("game/levels/start.win.inputs").contains("expect won"));
}

#[test]
fn an_edit_marks_the_runs_through_that_map_and_keeps_their_deaths() {
    let mut fixture = EditorFixture::new();
    let paths = create_game(&mut fixture);
    fixture.open(PIT_MAP);
    let tile_layer = *fixture.map().layers[0].key;
    fixture.tab_mut().view.layer = Some(tile_layer);
    fixture.choose_tool(ToolId::Eraser);
    fixture.click((8, 10));
    fixture.wait_until_idle();
    assert_eq!(list_outdated_flags(&fixture), [true, true, false]);

    // Without the spikes a replay no longer dies, so the file's own record is shown.
    fixture.open(&paths[1]);
    assert!(fixture.tester_runs().report.entries[1].run.has_diverged);
    assert_eq!(get_statistics(&fixture, PIT_MAP).count_deaths(), 1);

    fixture.run_action(ActionId::Undo);
    assert!(!list_outdated_flags(&fixture)[0]);
}

#[test]
fn a_bad_file_is_named_and_the_others_are_shown() {
    let mut fixture = EditorFixture::new();
    create_game(&mut fixture);
    for (name, text) in
        [("foreign.inputs", "map castle.tmx\n10 right\n"), ("broken.INPUTS", "ten right\n10 sideways\n")]
    {
        std::fs::write(fixture.get_path(name), text).unwrap();
        fixture.open(name);
    }
    let report = &fixture.tester_runs().report;
    assert_eq!(report.entries.len(), 3);
    let messages: Vec<_> = report.errors.iter().map(|(_, error)| error.to_string()).collect();
    assert!(messages[0].contains("foreign.inputs") && messages[0].contains("castle.tmx"), "{messages:?}");
    assert!(messages[1].contains("broken.INPUTS") && messages[1].contains("sideways"), "{messages:?}");
}

#[test]
fn a_run_passes_as_a_playtest_from_any_directory_of_its_project() {
    let mut fixture = EditorFixture::new();
    let [winner_path, ..] = create_game(&mut fixture);
    let text = std::fs::read_to_string(winner_path).unwrap().replace("map start.tmx", "map levels/start.tmx");
    std::fs::create_dir(fixture.get_path("game/runs")).unwrap();
    for name in ["game/a.inputs", "game/levels/a.inputs", "game/runs/a.inputs", "downloads/a.inputs"] {
        std::fs::write(fixture.get_path(name), &text).unwrap();
        exits_with(0, playtile().current_dir(fixture.get_path("game")).arg("test").arg(fixture.get_path(name)));
    }
}

#[test]
fn a_bundle_has_the_fingerprints_of_its_source() {
    let directory = tempfile::tempdir().unwrap();
    let stages = StageCache::new(Workspace::default());
    for (index, starter) in STARTERS.iter().enumerate() {
        let [source, bundle] = ["source", "bundle"].map(|name| directory.path().join(format!("{name}{index}")));
        starter.create(&source, &Workspace::default()).unwrap();
        export_bundle(&source, &bundle);
        for path in find_maps(&source).unwrap() {
            let [expected, actual] = [&path, &bundle.join(&*files::name(&path))]
                .map(|path| stages.load_stage(path).unwrap().compute_fingerprint());
            assert_eq!(actual, expected, "{}", path.display());
        }
    }
}
