//! What `export --format web` writes and refuses.

use std::fs;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use playtile::export::Format;
use playtile::project::{Workspace, files};
use serde_json::json;

use super::{export_page, write_two_maps};
use crate::level_builder::LevelBuilder;
use crate::support::{exits_with, playtile};

fn decode_element(page: &str, id: &str) -> Vec<u8> {
    let content = page.split_once(&format!("<script id=\"{id}\"")).unwrap().1.split(['>', '<']).nth(1).unwrap();
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&*BASE64_STANDARD.decode(content).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn the_export_is_one_file_that_replaces_only_an_unedited_export() {
    let directory = tempfile::tempdir().unwrap();
    let start_path = write_two_maps(&directory.path().join("game"));
    let page_path = export_page(directory.path());
    assert_eq!(fs::read_dir(directory.path().join("out")).unwrap().count(), 1);
    let page = fs::read_to_string(&page_path).unwrap();
    assert!(page.starts_with("<!DOCTYPE html>\n") && page.contains("<title>game</title>"));
    assert!(decode_element(&page, "module").starts_with(b"\0asm"));
    let package = decode_element(&page, "package");
    assert!(!String::from_utf8_lossy(&package).contains(&*directory.path().to_string_lossy()));

    fs::write(start_path, LevelBuilder::flat().tmx()).unwrap();
    assert_ne!(fs::read_to_string(export_page(directory.path())).unwrap(), page);
    fs::write(&page_path, "<h1>My site</h1>").unwrap();
    let mut command = playtile();
    let (_, error) = exits_with(2, command.current_dir(&directory).args(["export", "game", "out", "--format", "web"]));
    assert!(error.contains("--force"), "{error}");
}

#[test]
fn a_rust_trait_is_refused_by_name_until_the_project_names_a_player_that_has_it() {
    let directory = tempfile::tempdir().unwrap();
    let level = LevelBuilder::flat().put("walker", 9, 10, json!({})).traits("walker", json!({ "hop": {} }));
    let export_level = |level: &LevelBuilder, workspace: Workspace| {
        let path = level.save(directory.path(), "level.tmx");
        let export = Format::named("web").unwrap().prepare(&workspace, &path, &directory.path().join("out"));
        export.map(|export| export.write(false).unwrap()).map_err(|error| error.to_string())
    };
    for workspace in [Workspace::default(), Workspace::new(crate::hop::registry())] {
        let error = export_level(&level, workspace).unwrap_err();
        assert!(error.contains("`hop` (kind `walker`)") && error.contains("playtile::web_player!"), "{error}");
    }

    let level = level.rules(json!({ "web_player": "player.wasm" }));
    let module_without_trait = "\0asm playtile_start_v1 playtile_register_traits";
    for (module, expected_error) in [("<script>", "must name a WebAssembly module"), (module_without_trait, "`hop`")] {
        fs::write(directory.path().join("player.wasm"), module).unwrap();
        assert!(export_level(&level, Workspace::default()).unwrap_err().contains(expected_error));
    }
    assert!(!directory.path().join("out").exists());
    let module = format!("{module_without_trait} hop");
    fs::write(directory.path().join("player.wasm"), &module).unwrap();
    export_level(&level, Workspace::default()).unwrap();
    let page = files::read(&directory.path().join("out/index.html")).unwrap();
    assert_eq!(decode_element(&String::from_utf8_lossy(&page), "module"), module.as_bytes());
}

#[test]
fn a_start_map_that_cannot_be_played_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let path = LevelBuilder::flat().save(directory.path(), "level.tmx");
    fs::write(&path, LevelBuilder::flat().tmx().replace("orthogonal", "isometric")).unwrap();
    let result = Format::named("web").unwrap().prepare(&Workspace::default(), &path, &directory.path().join("out"));
    assert!(result.err().unwrap().cause.contains("orthogonal"));
}
