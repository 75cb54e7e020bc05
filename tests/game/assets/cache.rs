//! Dependency tracking, invalidation and the cache-only view.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use playtile::engine::Registry;
use playtile::project::{AssetCache, AssetSource, FileSystemSource, LoadedMap, Metadata, Result, Workspace};
use serde_json::json;

use super::{BLUE, ProjectFixture, encode_png, format_atlas, format_tiled_project};

/// The file system, with a count of all accesses.
#[derive(Clone, Default)]
struct CountingSource(Arc<AtomicUsize>);

impl CountingSource {
    fn count_access(&self) -> &'static FileSystemSource {
        self.0.fetch_add(1, Ordering::Relaxed);
        &FileSystemSource
    }

    fn take_access_count(&self) -> usize {
        self.0.swap(0, Ordering::Relaxed)
    }
}

impl AssetSource for CountingSource {
    fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        self.count_access().read(path)
    }

    fn get_metadata(&self, path: &Path) -> Option<Metadata> {
        self.count_access().get_metadata(path)
    }

    fn list_directory(&self, directory: &Path) -> Vec<PathBuf> {
        self.count_access().list_directory(directory)
    }

    fn to_absolute(&self, path: &Path) -> PathBuf {
        FileSystemSource.to_absolute(path)
    }
}

fn create_workspace(assets: AssetCache) -> Workspace {
    Workspace { assets: Arc::new(assets), ..Workspace::default() }
}

fn load_map(workspace: &Workspace, fixture: &ProjectFixture) -> LoadedMap {
    let loaded = workspace.open(&fixture.path("maps/a.tmx")).unwrap();
    assert_eq!(workspace.assets.preload(&loaded.map), []);
    assert_eq!(loaded.project.errors, []);
    loaded
}

#[test]
fn an_edited_project_file_is_applied_without_io() {
    let fixture = ProjectFixture::with_all_dependencies();
    let source = CountingSource::default();
    let workspace = Workspace::with_source(Registry::default(), source.clone());
    let loaded = load_map(&workspace, &fixture);
    assert!(source.take_access_count() > 0);

    let mut file = workspace.assets.find_project_file(&loaded.map.directory).unwrap();
    file.set(&["world", "gravity"], Some(json!(123)));
    let edited = workspace.project(file.clone(), &loaded.map).unwrap();
    assert_eq!(edited.merged["world"]["gravity"], 123);
    assert!(Arc::ptr_eq(&edited.sprites, &loaded.project.sprites));

    file.set(&["atlases", "hero", "tile_size"], Some(json!(4)));
    let rescaled = workspace.project(file, &loaded.map).unwrap();
    assert_eq!(rescaled.sprites.clip("hero").unwrap().sprites[0].pixel.x, 4.0);
    assert_eq!(source.take_access_count(), 0);
}

#[test]
fn a_change_to_any_dependency_is_stale() {
    let fixture = ProjectFixture::with_all_dependencies();
    let art_files = ["tiles.tsx", "tiles.png", "shape.tx", "crate.tx", "sky.png", "hero.json", "images/hero.png"];
    let other_files = ["sheets/bat.json", "sheets/bat.png", "base.json", "playtile.json", "game.tiled-project"];
    let mut workspace = Workspace::default();
    for name in art_files.map(|name| format!("art/{name}")).into_iter().chain(other_files.map(String::from)) {
        load_map(&workspace, &fixture);
        assert_eq!(workspace.assets.find_stale_paths(), [] as [PathBuf; 0]);
        let path = fixture.path(&name);
        assert!(workspace.assets.paths().contains(&path), "{name} is not listed");
        fixture.write(&name, [fs::read(&path).unwrap(), b"\n".into()].concat());
        let stale_paths = workspace.assets.find_stale_paths();
        assert_eq!(stale_paths, [path]);
        workspace = create_workspace(workspace.assets.without(&stale_paths));
    }
}

#[cfg(unix)]
#[test]
fn a_replacement_with_the_same_length_and_modification_time_is_stale() {
    let fixture = ProjectFixture::with_all_dependencies();
    let workspace = Workspace::default();
    load_map(&workspace, &fixture);
    let path = fixture.path("game.tiled-project");
    let modified_at = fs::metadata(&path).unwrap().modified().unwrap();
    playtile::project::files::write(&path, format_tiled_project("Door").as_bytes()).unwrap();
    fs::File::open(&path).unwrap().set_modified(modified_at).unwrap();
    assert_eq!(workspace.assets.find_stale_paths(), [path]);
}

#[test]
fn new_files_are_noticed_only_where_they_matter() {
    let fixture = ProjectFixture::with_all_dependencies();
    let workspace = Workspace::default();
    load_map(&workspace, &fixture);
    assert_eq!(workspace.assets.listed_directories(), ["", "maps", "scripts", "sheets"].map(|name| fixture.path(name)));
    fixture.write("maps/b.tmx", "");
    fixture.write("sheets/notes.txt", "");
    assert_eq!(workspace.assets.find_stale_paths(), [] as [PathBuf; 0]);

    fixture.write("art/hero.png", encode_png(BLUE));
    fixture.write("maps/nearer.tiled-project", format_tiled_project("Door"));
    fixture.write("sheets/rat.json", format_atlas("run", "bat.png"));
    let stale_paths = workspace.assets.find_stale_paths();
    assert_eq!(stale_paths, ["art/hero.png", "maps", "sheets"].map(|name| fixture.path(name)));
    let workspace = create_workspace(workspace.assets.without(&stale_paths));
    let project = load_map(&workspace, &fixture).project;
    assert_eq!(project.sprites.clip("hero").unwrap().sprites[0].picture.pixels[0], BLUE);
    assert!(project.types.classes.contains_key("Door") && project.sprites.clip("own/rat_run").is_some());

    fixture.write("maps/playtile.json", r#"{ "preset": "tanks" }"#);
    let workspace = create_workspace(workspace.assets.without(&workspace.assets.find_stale_paths()));
    assert_eq!(load_map(&workspace, &fixture).project.preset, "tanks");
}

#[test]
fn without_drops_exactly_the_dependent_entries() {
    let fixture = ProjectFixture::with_all_dependencies();
    let workspace = Workspace::default();
    let before = load_map(&workspace, &fixture);
    let list_replaced = |next: &Workspace| {
        let after = load_map(next, &fixture);
        let [old_tileset, new_tileset] = [&before, &after].map(|loaded| &loaded.map.tilesets[0].tileset);
        let [old_template, new_template] =
            [&workspace, next].map(|workspace| workspace.assets.template(&fixture.path("art/crate.tx")).unwrap());
        let identities = [
            ("tileset", Arc::ptr_eq(old_tileset, new_tileset)),
            ("template", Arc::ptr_eq(&old_template, &new_template)),
            ("art", Arc::ptr_eq(&workspace.assets.art(old_tileset), &next.assets.art(old_tileset))),
            ("sprites", Arc::ptr_eq(&before.project.sprites, &after.project.sprites)),
            ("types", Arc::ptr_eq(&before.project.types, &after.project.types)),
        ];
        identities.into_iter().filter(|(_, is_shared)| !is_shared).map(|(name, _)| name).collect::<Vec<_>>()
    };
    assert!(list_replaced(&workspace).is_empty());
    let cases: [(&str, &[&str]); 6] = [
        ("art/shape.tx", &["tileset", "template"]),
        ("art/crate.tx", &["template"]),
        ("art/tiles.png", &["art"]),
        ("sheets/bat.png", &["sprites"]),
        ("maps/new.tiled-project", &["types"]),
        ("unrelated.png", &[]),
    ];
    for (name, expected) in cases {
        let next = create_workspace(workspace.assets.without(&[fixture.path(name)]));
        assert_ne!(next.assets.revision(), workspace.assets.revision());
        assert_eq!(list_replaced(&next), expected, "without {name}");
    }
}

#[test]
fn a_cache_only_view_reaches_the_full_result_through_its_misses() {
    let fixture = ProjectFixture::with_all_dependencies();
    let source = CountingSource::default();
    let full = Workspace::with_source(Registry::default(), source.clone());
    let view = create_workspace(full.assets.to_cache_only());
    for round in 0.. {
        assert!(round < 20, "the misses do not converge");
        let errors = match view.open(&fixture.path("maps/a.tmx")) {
            Ok(loaded) => {
                view.assets.art(&loaded.map.tilesets[0].tileset);
                [view.assets.preload(&loaded.map), loaded.project.errors.clone()].concat()
            }
            Err(error) => vec![error],
        };
        assert_eq!(source.take_access_count(), 0);
        assert!(errors.iter().all(|error| error.is_pending()), "{errors:?}");
        let misses = view.assets.take_misses();
        if misses.is_empty() {
            break;
        }
        let revision = view.assets.revision();
        full.assets.load_misses(misses);
        assert_ne!(view.assets.revision(), revision);
        assert!(source.take_access_count() > 0);
    }
    let loaded = load_map(&view, &fixture);
    assert!(view.assets.art(&loaded.map.tilesets[0].tileset).sheet.is_some());
    assert!(loaded.project.sprites.clip("hero").is_some() && loaded.project.sprites.clip("own/bat_fly").is_some());
}

#[test]
fn art_with_a_pending_picture_is_not_cached() {
    let fixture = ProjectFixture::with_all_dependencies();
    let full = AssetCache::default();
    let view = full.to_cache_only();
    let tileset = full.tileset(&fixture.path("art/tiles.tsx")).unwrap();
    assert!(view.art(&tileset).sheet.is_none());
    assert!(view.picture(&fixture.path("missing.png"), None).unwrap_err().is_pending());
    full.load_misses(view.take_misses());
    assert!(view.art(&tileset).sheet.is_some());
    assert!(view.picture(&fixture.path("missing.png"), None).unwrap_err().is_not_found());
    assert!(view.take_misses().is_empty());
}
