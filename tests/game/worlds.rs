//! The layout of worlds, and the commands that take one.

use std::path::Path;
use std::sync::Arc;

use playtile::geometry::{IRect, dvec2, ivec2};
use playtile::project::{AssetCache, MemorySource, PlacedMap, Workspace, WorldLayout, files};

use crate::support::{exits_with, playtile};
use crate::world_project::{WORLD_TEXT, format_map, list_project_files, write_project};

fn create_workspace(files: Vec<(&str, String)>) -> Workspace {
    let source: MemorySource = files.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
    Workspace { assets: Arc::new(AssetCache::new(source, None)), ..Workspace::default() }
}

fn list_names<'a>(maps: impl IntoIterator<Item = &'a PlacedMap>) -> Vec<String> {
    maps.into_iter().map(|map| files::name(&map.path).into()).collect()
}

#[test]
fn a_map_in_memory_finds_its_world_and_its_neighbours() {
    let workspace = create_workspace(list_project_files());
    let layout = workspace.find_world(Path::new("a.tmx")).unwrap().unwrap();
    assert_eq!(list_names(layout.find_neighbours(&layout.maps()[0])), ["b.tmx"]);
    assert_eq!(list_names(layout.find_map_at(dvec2(319.9, 0.0))), ["a.tmx"]);
    assert_eq!(list_names(layout.find_map_at(dvec2(320.0, 0.0))), ["b.tmx"]);
    assert_eq!(layout.find_map_at(dvec2(0.0, -0.1)), None);
    assert_eq!(workspace.find_world(Path::new("house.tmx")), Ok(None));
    assert_eq!(files::name(&workspace.find_first_map(Path::new("main.world")).unwrap()), "b.tmx");
}

#[test]
fn a_world_is_found_in_another_directory_and_omitted_sizes_are_measured() {
    let workspace = create_workspace(vec![
        ("game/playtile.json", "{}".into()),
        ("game/maps/ü/a.tmx", format_map("")),
        ("game/layout/broken.world", "{".into()),
        ("game/layout/main.WORLD", r#"{"maps": [{"fileName": "..\\maps\\ü\\a.tmx", "x": -8, "y": 4}]}"#.into()),
    ]);
    let layout = workspace.find_world(Path::new("game/maps/ü/a.tmx")).unwrap().unwrap();
    assert_eq!(layout.bounds(), IRect::new(ivec2(-8, 4), ivec2(320, 160)));
}

#[test]
fn patterns_position_maps_by_name_and_invalid_ones_are_reported() {
    let world = r#"{"patterns": [
        {"regexp": "m_(-?\\d+)_(\\d+)", "multiplierX": 320, "multiplierY": -160, "offsetX": 5},
        {"regexp": "("}, {"regexp": "(m)"}, {"regexp": "(m)(_)", "multiplierX": 0}]}"#;
    let mut files =
        Vec::from(["m_-1_02.tmx", "m_0_0.tmx", "m_3_3.png", "other.tmx"].map(|name| (name, format_map(""))));
    files.push(("main.world", world.into()));
    let layout = create_workspace(files).open_world(Path::new("main.world")).unwrap();
    assert_eq!(list_names(layout.maps()), ["m_-1_02.tmx", "m_0_0.tmx"]);
    assert_eq!(layout.maps()[0].rect, IRect::new(ivec2(-315, -320), ivec2(320, 160)));
    assert_eq!(layout.pattern_errors.len(), 3);
}

#[test]
fn the_index_agrees_with_a_linear_search() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut create_rect =
        || IRect::new(ivec2(random.i32(-99..99), random.i32(-99..99)), ivec2(random.i32(0..40), random.i32(0..40)));
    let maps: Vec<_> =
        (0..200).map(|index| PlacedMap::at_origin(Path::new(&index.to_string()), create_rect())).collect();
    let layout = WorldLayout::from_maps(Path::new(""), Arc::default(), maps.clone());
    for _ in 0..200 {
        let area = create_rect();
        let expected = maps.iter().filter(|map| !map.rect.intersection(area).is_empty());
        assert_eq!(list_names(layout.find_maps_in(area)), list_names(expected));
    }
}

#[test]
fn a_bundle_has_the_maps_beyond_the_edges_and_runs_like_its_source() {
    let directory = tempfile::tempdir().unwrap();
    let [source, bundle] = ["source", "bundle"].map(|name| directory.path().join(name));
    write_project(&source);
    exits_with(0, playtile().arg("export").arg(source.join("b.tmx")).arg(&bundle));
    let layout = Workspace::default().open_world(&bundle.join("main.world")).unwrap();
    assert_eq!(list_names(layout.maps()), ["a.tmx", "b.tmx"]);
    assert_eq!(layout.maps()[1].rect, IRect::new(ivec2(320, 0), ivec2(320, 160)));
    let inputs = directory.path().join("left.inputs");
    std::fs::write(&inputs, "90 left\n").unwrap();
    let run =
        |path: &Path| exits_with(0, playtile().arg("run").arg(path).arg("--inputs").arg(&inputs).arg("--trace")).0;
    assert_eq!(run(&bundle), run(&source.join("main.world")));
}

#[test]
fn check_reports_the_problems_of_a_world() {
    let directory = tempfile::tempdir().unwrap();
    write_project(directory.path());
    let text = WORLD_TEXT
        .replace("c.tmx", "gone.tmx")
        .replacen("160", "176", 1)
        .replace("\"type\"", r#""patterns": [{"regexp": "("}], "type""#);
    std::fs::write(directory.path().join("main.world"), text).unwrap();
    for path in [directory.path().into(), directory.path().join("main.world")] {
        let (output, _) = exits_with(1, playtile().arg("check").arg(path));
        for expected in ["lists gone.tmx, which is missing", "[world-pattern]", "as 320×176 pixels, and it is 320×160"]
        {
            assert!(output.contains(expected), "{expected} is not in {output}");
        }
    }
}
