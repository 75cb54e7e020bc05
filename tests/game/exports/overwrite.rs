//! The files that commands may and may not replace.

use std::fs;

use super::{ExportFixture, create_busy_level, read_tree};
use crate::level_builder::LevelBuilder;

#[test]
fn an_export_replaces_its_own_output_and_anything_else_only_by_force() {
    for (target, format, file) in [
        ("o.tmx", "tmx", "o.tmx"),
        ("o.json", "json", "o.json"),
        ("o", "csv", "o/tiles.csv"),
        ("o.csv", "tiled-csv", "o.csv"),
        ("o", "bundle", "o/two.tmx"),
    ] {
        let fixture = ExportFixture::new();
        let command = format!("export game/two.tmx {target} --format {format}");
        fixture.run(0, &command);
        let first = fixture.read(file);
        LevelBuilder::flat().fill(b'#', [0, 0, 1, 1]).save(&fixture.path("game"), "two.tmx");
        fixture.run(0, &command);
        assert_ne!(fixture.read(file), first);

        fixture.write(file, &(first.clone() + " "));
        let before = read_tree(fixture.0.path());
        assert!(fixture.run(2, &command).1.contains("--force"));
        assert!(read_tree(fixture.0.path()) == before, "a refusal changes nothing");
        fixture.run(0, &format!("{command} --force"));
        assert!(!fixture.read(file).starts_with(&first));
    }
}

#[test]
fn an_export_never_replaces_a_source() {
    let fixture = ExportFixture::new();
    let before = read_tree(&fixture.path("game"));
    for target in ["game/one.tmx", "game/../game/two.tmx", "game/block.png", "game/playtile.json"] {
        assert!(fixture.run(2, &format!("export game/one.tmx {target} --format tmx --force")).1.contains("source"));
    }
    assert!(fixture.run(2, "export game game --format bundle --force").1.contains("source"));
    assert!(read_tree(&fixture.path("game")) == before);
}

#[test]
fn an_export_inside_its_project_is_not_taken_for_a_source_and_drops_only_its_own_stale_files() {
    let fixture = ExportFixture::new();
    LevelBuilder::flat().save(&fixture.path("game"), "three.tmx");
    create_busy_level().save(&fixture.path("game"), "one.tmx");
    fixture.run(0, "export game game/dist");
    fixture.write("game/dist/notes.txt", "mine");
    fs::remove_file(fixture.path("game/three.tmx")).unwrap();
    fixture.run(0, "export game game/dist");
    assert!(!fixture.path("game/dist/three.tmx").exists() && !fixture.path("game/dist/one-2.tmx").exists());
    assert_eq!(fixture.read("game/dist/notes.txt"), "mine");
}

#[test]
fn a_failed_export_leaves_the_earlier_one() {
    let fixture = ExportFixture::new();
    fixture.run(0, "export game dist");
    let before = read_tree(&fixture.path("dist"));
    fs::remove_file(fixture.path("game/block.png")).unwrap();
    assert!(fixture.run(2, "export game dist").1.contains("block.png"));
    assert!(read_tree(&fixture.path("dist")) == before);
}

#[test]
fn a_solution_never_replaces_a_map() {
    let fixture = ExportFixture::new();
    assert!(fixture.run(2, "solve game/two.tmx --out game/one.tmx").1.contains("one.tmx"));
    assert_eq!(fixture.read("game/one.tmx"), create_busy_level().tmx());
}

/// Creates a project that also has one source of each type with an ambiguous extension.
fn create_fixture_with_sources() -> (ExportFixture, Vec<&'static str>) {
    let fixture = ExportFixture::new();
    let sources = [
        ("game/preset.json", r#"{ "entities": {} }"#),
        ("game/tileset.json", r#"{ "name": "t", "tilewidth": 16, "tileheight": 16, "image": "sheet.png" }"#),
        ("game/tileset.xml", "\u{feff}<?xml version=\"1.0\"?>\r\n<tileset name=\"t\"/>"),
        ("game/template.json", r#"{ "type": "template", "object": {} }"#),
        (
            "game/atlas.json",
            r#"{ "frames": { "sheet": { "frame": { "x": 0, "y": 0, "w": 8, "h": 8 } } }, "meta": { "image": "page.png" } }"#,
        ),
        (
            "game/atlas.xml",
            r#"<TextureAtlas imagePath="page.png"><SubTexture name="a" x="0" y="0" width="8" height="8"/></TextureAtlas>"#,
        ),
        ("game/p.tiled-project", "{}"),
        ("other/playtile.json", "{"),
    ];
    for (name, text) in sources {
        fixture.write(name, text);
    }
    for name in ["game/sheet.png", "game/page.png"] {
        fs::copy(fixture.path("game/block.png"), fixture.path(name)).unwrap();
    }
    (fixture, sources.iter().map(|(name, _)| *name).chain(["game/playtile.json", "game/sheet.png"]).collect())
}

#[test]
fn no_command_replaces_a_source_of_another_type() {
    let (fixture, sources) = create_fixture_with_sources();
    fixture.write("game/a.inputs", "10 right");
    fixture.write("package.json", r#"{ "name": "game" }"#);
    let before = read_tree(fixture.0.path());
    for source in sources {
        for command in ["convert game/two.tmx", "export --force --format json game/two.tmx", "solve game/two.tmx --out"]
        {
            assert!(fixture.run(2, &format!("{command} {source}")).1.contains(source), "{command} {source}");
        }
    }
    for command in [
        "export --force --format tiled-csv game/two.tmx game/a.inputs",
        "export --force game other",
        "convert game/two.tmx package.json",
        "convert game/two.tmx new/playtile.json",
        "export game/two.tmx new/playtile.json",
        "render game/two.tmx game/sheet.png",
        "render game/two.tmx game/page.png",
    ] {
        fixture.run(2, command);
    }
    assert!(read_tree(fixture.0.path()) == before);
}

#[test]
fn commands_replace_their_own_earlier_output() {
    let fixture = ExportFixture::new();
    for command in [
        "convert game/two.tmx game/copy.json",
        "render game/two.tmx game/out.png",
        "solve game/two.tmx --out game/win.txt",
    ] {
        fixture.run(0, command);
        fixture.run(0, command);
    }
}

#[test]
fn extracted_frames_do_not_replace_a_tileset_image() {
    let (fixture, _) = create_fixture_with_sources();
    let image = fs::read(fixture.path("game/sheet.png")).unwrap();
    for _ in 0..2 {
        assert!(fixture.run(0, "atlas game/atlas.json --extract game").1.contains("sheet-2.png"));
    }
    assert_eq!(fs::read(fixture.path("game/sheet.png")).unwrap(), image);
    assert!(fixture.path("game/sheet-2.png").exists() && !fixture.path("game/sheet-3.png").exists());
}

#[test]
fn an_export_does_not_replace_a_sibling_map_outside_a_project() {
    let fixture = ExportFixture::from_case("template-door-path");
    assert!(fixture.run(2, "export a.tmx b.tmx --force").1.contains("source"));
}

#[test]
fn a_map_converted_from_an_export_is_a_source() {
    let fixture = ExportFixture::from_case("export-marker-hides-map");
    for (index, (export, copy)) in
        [("tmx", "tmx"), ("tmx", "tmj"), ("json", "tmx"), ("json", "tmj")].into_iter().enumerate()
    {
        fixture.run(0, &format!("export a.tmx out/a.{export}"));
        assert_eq!(fixture.run(0, &format!("convert out/a.{export} copy-{index}.{copy}")).1, "");
    }
    assert_eq!(playtile::project::find_maps(fixture.0.path()).unwrap().len(), 5);
}
