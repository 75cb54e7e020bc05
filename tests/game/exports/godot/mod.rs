//! The Godot export. `accepted` is the export of `source` that the real Godot was tested on, in `peers`.

mod peers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use playtile::project::{Picture, export_mark, files};

use super::{ExportFixture, read_tree};
use crate::support::{copy_directory, in_tree};

const STORED_EXPORT: &str = "tests/game/exports/godot/accepted";
const EXPORT_COMMAND: &str = "export source godot/levels --format godot";
const TILE_SET: &str = "godot/levels/tilesets/orthogonal-16x16.tres";

/// Creates the project `source`, and the Godot project `godot` with the scene that its coins instance.
fn create_godot_fixture() -> ExportFixture {
    let fixture = ExportFixture::empty();
    copy_directory(&in_tree("tests/game/exports/godot/source"), &fixture.path("source"));
    fixture.write("godot/project.godot", "config_version=5\n");
    fixture.write("godot/coin.tscn", "[gd_scene format=3]\n\n[node name=\"Coin\" type=\"Area2D\"]\n");
    fixture
}

/// Reads an export without its manifest, and with pixels in place of PNG files, whose bytes depend on the encoder.
fn read_decoded_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut tree = read_tree(directory);
    tree.remove(Path::new(export_mark::MANIFEST));
    for (_, bytes) in tree.iter_mut().filter(|(path, _)| files::extension(path) == "png") {
        *bytes = Picture::decode(bytes, None).unwrap().pixels.concat();
    }
    tree
}

/// After an intended change, export `source` to `accepted` as this test does, and run `godot_accepts_the_stored_export`.
#[test]
fn the_export_equals_the_one_that_godot_accepted() {
    let fixture = create_godot_fixture();
    assert_eq!(fixture.run(0, EXPORT_COMMAND).1, "");
    let [expected, actual] =
        [in_tree(STORED_EXPORT), fixture.path("godot/levels")].map(|path| read_decoded_tree(&path));
    assert_eq!(Vec::from_iter(actual.keys()), Vec::from_iter(expected.keys()));
    for (path, bytes) in &actual {
        assert!(*bytes == expected[path], "{} differs:\n{}", path.display(), String::from_utf8_lossy(bytes));
    }
}

#[test]
fn exporting_again_keeps_the_ids_and_the_users_files() {
    let fixture = create_godot_fixture();
    fixture.run(0, EXPORT_COMMAND);
    let user_files = ["godot/levels/images/sheet.png.import", "godot/levels/game.tscn", "godot/project.godot"];
    for name in user_files {
        fixture.write(name, "the user's");
    }
    let old_texts = [TILE_SET, "godot/levels/features.tscn"].map(|name| (name, fixture.read(name)));

    // A map that is exported first, with a new tileset, and a new first object.
    let map = fixture.read("source/features.tmx");
    fixture.write("source/a.tmx", &map.replace("name=\"keyed\"", "name=\"added\"").replace("keyed.png", "added.png"));
    std::fs::copy(fixture.path("source/sheet.png"), fixture.path("source/added.png")).unwrap();
    fixture.replace(
        "source/features.tmx",
        "<object id=\"1\" ",
        "<object id=\"20\" width=\"3\" height=\"5\"/><object id=\"1\" ",
    );
    fixture.run(0, EXPORT_COMMAND);
    for (name, old_text) in old_texts {
        let new_text = fixture.read(name);
        assert!(new_text.len() > old_text.len());
        for line in old_text.lines() {
            assert!(new_text.lines().any(|new_line| new_line == line), "{name} has lost {line}");
        }
    }
    assert!(user_files.iter().all(|name| fixture.read(name) == "the user's"));

    fixture.write("godot/levels/features.tscn", "edited in Godot");
    assert!(fixture.run(2, EXPORT_COMMAND).1.contains("features.tscn: no export wrote this"));
    assert_eq!(fixture.read("godot/levels/features.tscn"), "edited in Godot");
}

#[test]
fn images_inside_the_godot_project_are_not_copied_unless_godot_ignores_them() {
    let fixture = create_godot_fixture();
    fixture.write("project.godot", "[display]\nwindow/size/viewport_width=320\n");
    fixture.run(0, "export source/features.tmx out --format godot");
    assert!(fixture.read("out/tilesets/orthogonal-16x16.tres").contains("path=\"res://source/sheet.png\""));
    assert!(fixture.read("out/features.tscn").contains("scroll_offset = Vector2(8, 0)"));
    assert!(!fixture.path("out/images/sheet.png").exists() && fixture.path("out/images/keyed.png").exists());

    fixture.write("source/.gdignore", "");
    fixture.run(0, "export source/features.tmx out --format godot");
    assert!(fixture.path("out/images/sheet.png").exists());
}

#[test]
fn a_missing_scene_is_reported_and_replaced_by_the_sprite() {
    let fixture = create_godot_fixture();
    std::fs::remove_file(fixture.path("godot/coin.tscn")).unwrap();
    assert!(fixture.run(0, EXPORT_COMMAND).1.contains("has no scene res://coin.tscn"));
    assert!(fixture.read("godot/levels/features.tscn").contains("[node name=\"coin_3\" type=\"Sprite2D\""));
}

#[test]
fn a_missing_image_is_reported_and_replaced_by_the_placeholder() {
    let fixture = create_godot_fixture();
    std::fs::remove_file(fixture.path("source/odd.png")).unwrap();
    assert!(fixture.run(0, EXPORT_COMMAND).1.contains("odd.png"));
    assert!(fixture.read("godot/levels/features.tscn").contains("path=\"images/missing.png\""));
}

#[test]
fn the_properties_of_tileds_exporter_apply() {
    let fixture = create_godot_fixture();
    let add_property = |tag: &str, name: &str, value: &str| {
        let properties = format!("<properties><property name=\"{name}\" value=\"{value}\"/></properties>");
        fixture.replace("source/features.tmx", tag, &format!("{tag}{properties}"));
    };
    add_property("name=\"routes\">", "noExport", "true");
    add_property("name=\"collision\">", "zIndex", "-3");
    add_property("name=\"sign\" x=\"128\" y=\"136\" width=\"80\" height=\"20\">", "resPath", "res://coin.tscn");
    fixture.run(0, EXPORT_COMMAND);
    let scene = fixture.read("godot/levels/features.tscn");
    assert!(!scene.contains("routes") && scene.contains("metadata/path = NodePath(\"\")"));
    assert!(scene.contains("z_index = -3") && scene.contains("[node name=\"sign\" parent=\"objects\" instance="));
}

#[test]
fn cells_beyond_godots_coordinates_are_an_error() {
    let fixture = create_godot_fixture();
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16" infinite="1">
        <tileset firstgid="1" source="sheet.tsx"/>
        <layer name="far"><data encoding="csv"><chunk x="32768" y="0" width="1" height="1">1</chunk></data></layer></map>"#;
    fixture.write("source/far.tmx", map);
    assert!(fixture.run(2, EXPORT_COMMAND).1.contains("layer `far` has cells outside"));
    fixture.replace("source/far.tmx", "32768", "32767");
    fixture.run(0, EXPORT_COMMAND);
}
