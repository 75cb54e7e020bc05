//! Loading from memory, `file:` URLs, and opting in.

use std::path::{Path, PathBuf};

use playtile::engine::{Button, Input, Registry, Start, State, step};
use playtile::project::starter::STARTERS;
use playtile::project::{AssetSource, MemorySource, Relocation, Stage, Workspace, files, find_maps};

use super::{ProjectFixture, RED, encode_png, format_atlas, format_map};
use crate::support::{exits_with, playtile};

/// Copies all files below `root` to memory, under `prefix`.
fn read_into_memory(root: &Path, prefix: &str) -> MemorySource {
    let mut source = MemorySource::default();
    let mut pending_paths = files::list(root);
    while let Some(path) = pending_paths.pop() {
        if path.is_dir() {
            pending_paths.extend(files::list(&path));
        } else {
            source.insert(Path::new(prefix).join(path.strip_prefix(root).unwrap()), files::read(&path).unwrap());
        }
    }
    source
}

fn play(stage: &Stage) -> State {
    let mut state = State::new(&stage.level, &Start::default());
    for tick in 0..240 {
        let button = if tick % 50 < 30 { Button::Action } else { Button::Jump };
        step(&stage.level, &mut state, Input::of(&[Button::Right, button]));
    }
    state
}

#[test]
fn a_bundle_in_memory_plays_like_the_one_on_disk() {
    for starter in STARTERS {
        let fixture = ProjectFixture::new();
        starter.create(&fixture.path("game"), &Workspace::default()).unwrap();
        exits_with(0, playtile().current_dir(fixture.root()).args(["export", "game", "dist", "--format", "bundle"]));
        let in_memory = Workspace::with_source(Registry::default(), read_into_memory(&fixture.path("dist"), ""));
        let start_path = in_memory.find_first_map(Path::new("")).unwrap();
        assert_eq!(files::name(&start_path), files::name(&starter.first_map()));
        assert!(in_memory.stage(&start_path).is_ok());
        for path in find_maps(&fixture.path("dist")).unwrap() {
            let expected = Workspace::default().stage(&path).unwrap();
            let actual = in_memory.stage(path.strip_prefix(fixture.path("dist")).unwrap()).unwrap();
            assert!(play(&actual) == play(&expected), "{} plays differently from memory", path.display());
            assert_eq!(in_memory.assets.preload(&actual.map), []);
            assert_eq!(actual.project.errors, []);
            assert!(!actual.project.sprites.clips.is_empty());
            assert!(actual.project.sprites.clips.keys().eq(expected.project.sprites.clips.keys()));
        }
    }
}

#[test]
fn every_kind_of_dependency_loads_from_memory() {
    let source = read_into_memory(ProjectFixture::with_all_dependencies().root(), "game");
    let workspace = Workspace::with_source(Registry::default(), source);
    let loaded = workspace.open(Path::new("game/maps/a.tmx")).unwrap();
    assert_eq!(loaded.path, Path::new("/game/maps/a.tmx"));
    assert_eq!(workspace.assets.preload(&loaded.map), []);
    assert_eq!(loaded.project.errors, []);
    assert!(loaded.project.types.classes.contains_key("Lamp"));
    for clip_name in ["hero", "own/bat_fly", "coin"] {
        assert!(loaded.project.sprites.clip(clip_name).is_some(), "{clip_name} is missing");
    }
}

#[test]
fn a_workspace_with_a_source_ignores_the_disk() {
    let fixture = ProjectFixture::with_all_dependencies();
    let map_path = fixture.path("maps/a.tmx");
    let source = MemorySource::from_iter([(&map_path, files::read(&map_path).unwrap())]);
    let workspace = Workspace::with_source(Registry::default(), source);
    let loaded = workspace.open(&map_path).unwrap();
    let errors = workspace.assets.preload(&loaded.map);
    assert!(errors.len() == 3 && errors.iter().all(|error| error.is_not_found()), "{errors:?}");
    assert!(loaded.project.types.classes.is_empty() && !workspace.has_opted_in(&loaded));
    assert!(workspace.assets.read(Path::new("Cargo.toml")).unwrap_err().is_not_found());
}

#[test]
fn a_bundle_inside_a_project_does_not_use_its_custom_types() {
    let fixture = ProjectFixture::with_all_dependencies();
    for (format, expected) in [("bundle", false), ("csv", true)] {
        exits_with(0, playtile().current_dir(fixture.root()).args(["export", "maps", format, "--format", format]));
        let types = Workspace::default().assets.custom_types(&fixture.path(format).join("images")).unwrap();
        assert_eq!(types.classes.contains_key("Lamp"), expected, "{format}");
    }
}

#[test]
fn the_first_map_in_memory_is_the_start_or_else_the_first_by_name() {
    let maps = ["game/level10.tmx", "game/level2.tmx"].map(|path| (path, format_map("").into_bytes()));
    let mut source = MemorySource::from_iter(maps);
    let find_first_map = |source: &MemorySource| {
        Workspace::with_source(Registry::default(), source.clone()).find_first_map(Path::new("/game")).unwrap()
    };
    assert_eq!(find_first_map(&source), Path::new("/game/level2.tmx"));
    source.insert("game/playtile.json", br#"{ "start": "level10.tmx" }"#);
    assert_eq!(find_first_map(&source), Path::new("/game/level10.tmx"));
}

#[test]
fn a_memory_source_has_directories() {
    let source = MemorySource::from_iter(["a/b/c", "a\\b\\d", "./a/b.txt", "/a-b/e"].map(|path| (path, b"text")));
    assert_eq!(source.list_directory(Path::new("/a")), ["/a/b", "/a/b.txt"].map(PathBuf::from));
    assert_eq!(source.list_directory(Path::new("")), ["a", "a-b"].map(PathBuf::from));
    assert!(source.is_directory(Path::new("a/b")) && source.is_file(Path::new("a-b/../a/b/d")));
    assert_eq!(source.get_metadata(Path::new("a/b.t")), None);
}

#[test]
fn a_project_file_a_preset_or_a_player_opts_a_map_in() {
    let format_object = |class| format!(r#"<objectgroup><object id="1" type="{class}" x="0" y="0"/></objectgroup>"#);
    let preset = r#"<properties><property name="preset" value="tanks"/></properties>"#;
    let cases = [
        (format_object("coin"), None, false),
        (format_object("coin"), Some("{}"), true),
        (format_object("coin"), Some(r#"{ "version": 1 }"#), true),
        (format_object("Player"), None, true),
        (preset.into(), None, true),
        (preset.replace("tanks", "another tool's"), None, false),
    ];
    for (children, project_file, expected) in cases {
        let mut source = MemorySource::from_iter([("maps/a.tmx", format_map(&children).into_bytes())]);
        if let Some(json) = project_file {
            source.insert("playtile.json", json.as_bytes());
        }
        let workspace = Workspace::with_source(Registry::default(), source);
        let loaded = workspace.open(Path::new("maps/a.tmx")).unwrap();
        assert_eq!(workspace.has_opted_in(&loaded), expected, "{children} with {project_file:?}");
    }
}

#[test]
fn file_urls_are_decoded() {
    let cases = [
        ("file:///art/my%20tiles.png", Some("/art/my tiles.png")),
        ("FILE://LocalHost/art/%E6%A3%AE%23.png?v=2#top", Some("/art/森#.png")),
        ("file:/art/100%.png", Some("/art/100%.png")),
        ("file:///C:/art/a.png", Some("C:/art/a.png")),
        ("file:///c%3A/art/a.png", Some("c:/art/a.png")),
        ("file:///C|/a.png", Some("C:/a.png")),
        ("file://C:\\art\\a.png", Some("C:/art/a.png")),
        ("file://server/share/a.png", Some("//server/share/a.png")),
        ("file:art/a.png", Some("art/a.png")),
        ("files/a%20b.png", None),
        ("森森.png", None),
    ];
    for (reference, expected) in cases {
        assert_eq!(files::parse_file_url(reference).as_deref(), expected, "{reference}");
    }
}

#[test]
fn file_urls_name_images_tilesets_and_atlases_from_any_directory() {
    let fixture = ProjectFixture::new();
    let root = fixture.root().to_string_lossy().replace('\\', "/");
    let art_url = format!("file:///{}/my%20art", root.trim_start_matches('/'));
    fixture.write("my art/a.png", encode_png(RED));
    let image = format!(r#"<image source="{art_url}/a.png"/>"#);
    fixture.write("my art/a.tsx", format!(r#"<tileset name="a" tilewidth="8" tileheight="8">{image}</tileset>"#));
    fixture.write("atlas/b.json", format_atlas("hero", &format!("{art_url}/a.png")));
    fixture.write("playtile.json", r#"{ "atlases": { "hero": { "file": "file:atlas/b.json" } } }"#);
    let children = format!(r#"<tileset firstgid="1" source="{art_url}/a.tsx"/><imagelayer>{image}</imagelayer>"#);
    fixture.write("a.tmx", format_map(&children));
    exits_with(0, playtile().current_dir(fixture.root()).args(["convert", "a.tmx", "moved/b.tmj"]));
    exits_with(0, playtile().current_dir(fixture.root()).args(["export", "a.tmx", "dist", "--format", "bundle"]));

    let on_disk = Workspace::default();
    let bundle = Workspace::with_source(Registry::default(), read_into_memory(&fixture.path("dist"), ""));
    let maps = [(&on_disk, fixture.path("a.tmx")), (&on_disk, fixture.path("moved/b.tmj")), (&bundle, "a.tmx".into())];
    for (workspace, path) in maps {
        let loaded = workspace.open(&path).unwrap();
        assert_eq!(workspace.assets.preload(&loaded.map), []);
        assert_eq!(loaded.project.errors, []);
        assert_eq!(workspace.assets.art(&loaded.map.tilesets[0].tileset).sheet.as_ref().unwrap().pixels[0], RED);
    }
    let rebased = Relocation::new(&fixture.path("moved")).reference(fixture.root(), "file:my%20art/a.png");
    assert_eq!(rebased, "../my art/a.png");
}
