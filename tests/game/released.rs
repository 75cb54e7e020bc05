//! Compatibility with the stored files of release c0f63a2.

use std::fs;
use std::path::{Path, PathBuf};

use playtile::project::{Workspace, export_mark, find_maps, first_map};
use sha2::{Digest, Sha256};

use crate::support::{copy_directory, exits_with, in_tree, playtile};

const PROJECTS: [&str; 3] = ["adventure", "platformer", "tanks"];

fn get_released_path(relative: &str) -> PathBuf {
    in_tree("tests/released/c0f63a2").join(relative)
}

fn copy_release() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    copy_directory(&get_released_path(""), directory.path());
    directory
}

/// Runs `playtile` with space-separated `arguments` in `directory`, and returns its standard output.
#[track_caller]
fn run_command(directory: &Path, expected_status: i32, arguments: &str) -> String {
    exits_with(expected_status, playtile().current_dir(directory).args(arguments.split(' '))).0
}

fn hash_trace(map: &str, inputs: &str) -> String {
    let trace = run_command(&get_released_path(""), 0, &format!("run {map} --inputs {inputs} --trace"));
    Sha256::digest(trace).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns the map, the inputs file and the expected SHA-256 of each released trace.
fn read_trace_table() -> Vec<[String; 3]> {
    let table = fs::read_to_string(get_released_path("traces.tsv")).unwrap();
    table.lines().map(|line| line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap()).collect()
}

#[test]
fn traces_keep_their_hashes() {
    let table = read_trace_table();
    assert_eq!(table.len(), 6);
    for [map, inputs, expected_hash] in table {
        assert_eq!(hash_trace(&map, &inputs), expected_hash, "{map}");
    }
}

#[test]
fn projects_check_clean_and_pass_their_playtests() {
    for project in PROJECTS {
        let directory = get_released_path(project);
        assert_eq!(run_command(&directory, 0, "check ."), "0 errors, 0 warnings in 2 maps\n", "{project}");
        assert!(run_command(&directory, 0, "test .").ends_with("2 of 2 playtests passed\n"), "{project}");
    }
}

#[test]
fn every_map_opens_with_all_of_its_assets() {
    let workspace = Workspace::default();
    for directory in PROJECTS.into_iter().chain(["bundle", "json"]) {
        for path in find_maps(&get_released_path(directory)).unwrap() {
            let stage = workspace.stage(&path).unwrap();
            assert_eq!(stage.project.errors, [], "{}", path.display());
            assert!(stage.level.spawns.len() > 1, "{}", path.display());
        }
    }
}

#[test]
fn the_bundle_checks_clean_and_has_the_traces_of_its_source() {
    let bundle = get_released_path("bundle");
    assert_eq!(run_command(&bundle, 0, "check ."), "0 errors, 0 warnings in 2 maps\n");
    assert_eq!(first_map(&bundle).unwrap(), bundle.join("meadow.tmx"));
    for [map, inputs, expected_hash] in read_trace_table() {
        if let Some(name) = map.strip_prefix("platformer/") {
            assert_eq!(hash_trace(&format!("bundle/{name}"), &inputs), expected_hash, "{name}");
        }
    }
}

#[test]
fn the_bundle_and_the_json_export_pass_the_playtests_of_their_source() {
    let release = copy_release();
    let directory = release.path();
    for name in ["meadow.win.inputs", "hollow.win.inputs"] {
        fs::copy(directory.join("platformer").join(name), directory.join("bundle").join(name)).unwrap();
    }
    assert!(run_command(directory, 0, "test bundle").ends_with("2 of 2 playtests passed\n"));

    // A single-map export has no project file, so it is given that of its source.
    let inputs = fs::read_to_string(directory.join("platformer/meadow.win.inputs")).unwrap();
    let inputs = inputs.replace("map meadow.tmx", "map meadow.json");
    fs::write(directory.join("json/meadow.win.inputs"), inputs).unwrap();
    let project = fs::read_to_string(directory.join("platformer/playtile.json")).unwrap();
    fs::write(directory.join("json/playtile.json"), project.replace("\"meadow.tmx\"", "\"meadow.json\"")).unwrap();
    assert!(run_command(directory, 0, "test json").ends_with("1 of 1 playtest passed\n"));
    assert!(run_command(directory, 0, "check json/meadow.json").contains("0 errors"));
}

#[test]
fn the_export_mark_lets_a_new_export_replace_the_file_unless_it_was_modified() {
    let release = copy_release();
    let path = release.path().join("json/meadow.json");
    let bytes = fs::read(&path).unwrap();
    assert!(export_mark::is_marked(&path) && export_mark::is_intact(&bytes));
    run_command(release.path(), 0, "export platformer/hollow.tmx json/meadow.json");
    assert_ne!(fs::read(&path).unwrap(), bytes);

    let modified = [bytes, b"\n".to_vec()].concat();
    fs::write(&path, &modified).unwrap();
    run_command(release.path(), 2, "export platformer/hollow.tmx json/meadow.json");
    assert_eq!(fs::read(&path).unwrap(), modified);
}

#[test]
fn the_manifest_lets_a_new_bundle_replace_the_listed_files() {
    let release = copy_release();
    let directory = release.path();
    let project_path = directory.join("platformer/playtile.json");
    let mut project: serde_json::Value = serde_json::from_slice(&fs::read(&project_path).unwrap()).unwrap();
    project["world"] = serde_json::json!({ "gravity": 1234 });
    fs::write(&project_path, project.to_string()).unwrap();

    let manifest_path = directory.join("bundle").join(export_mark::MANIFEST);
    let manifest = fs::read(&manifest_path).unwrap();
    fs::remove_file(&manifest_path).unwrap();
    run_command(directory, 2, "export platformer bundle --format bundle");
    fs::write(&manifest_path, manifest).unwrap();
    run_command(directory, 0, "export platformer bundle --format bundle");
    assert_eq!(Workspace::default().stage(&directory.join("bundle/meadow.tmx")).unwrap().level.world.gravity, 1234.0);
}
