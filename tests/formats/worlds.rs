//! Reading, writing and drawing `.world` files.

use std::path::Path;

use playtile::format::{read_world, write_world};
use playtile::geometry::{IVec2, ivec2};
use playtile::map::{World, WorldEntry};

use crate::support::{exits_with, playtile, shared, tiled};
use crate::world_project::{WORLD_TEXT, write_project};

fn edit_text(text: &str, edit: impl FnOnce(&mut World)) -> String {
    let mut world = read_world(text.as_bytes()).unwrap();
    edit(&mut world);
    let bytes = write_world(&world).unwrap();
    assert_eq!(read_world(&bytes).unwrap(), world);
    String::from_utf8(bytes).unwrap()
}

fn create_entry(file_name: &str) -> WorldEntry {
    WorldEntry { file_name: file_name.into(), position: ivec2(1, 2), size: ivec2(3, 4) }
}

#[test]
fn an_edit_changes_only_its_own_bytes() {
    let variants = [
        WORLD_TEXT.into(),
        format!("\u{feff}{}", WORLD_TEXT.replace('\n', "\r\n").replace("    ", "\t")),
        WORLD_TEXT.replace(['\n', ' '], ""),
        WORLD_TEXT.replace("\"x\": 0,", "\"x\" : 0.0 , \"note\": [{\"é\": \"],}\"}],"),
    ];
    for text in variants {
        assert_eq!(edit_text(&text, |_| {}), text);
        assert_eq!(edit_text(&text, |world| world.maps[2].position.y = -16), text.replace("480", "-16"));
        assert_eq!(edit_text(&text, |world| world.only_show_adjacent_maps = true), text.replace("false", "true"));
        let extended_text = edit_text(&text, |world| world.maps.push(create_entry("d \"1\".tmx")));
        assert_eq!(extended_text.matches("note").count(), text.matches("note").count());
        assert_eq!(edit_text(&extended_text, |world| _ = world.maps.pop()), text);
    }
}

#[test]
fn a_new_world_is_laid_out_as_tiled_does() {
    let maps = read_world(WORLD_TEXT.as_bytes()).unwrap().maps;
    assert_eq!(write_world(&World { maps, ..World::default() }).unwrap(), WORLD_TEXT.as_bytes());
}

#[test]
fn entries_and_keys_are_added_in_the_style_of_the_file() {
    let text = r#"{"type": "world", "maps": [{"x": 5, "fileName": "a.tmx"}, {"fileName": "b.tmx"}], "patterns": [{"regexp": "(.)(.)"}]}"#;
    let actual = edit_text(text, |world| {
        world.maps.remove(0);
        world.maps[0].position.y = 7;
        world.patterns.clear();
        world.grid_size = IVec2::X * 8;
    });
    assert_eq!(actual, r#"{"type": "world", "maps": [{"fileName": "b.tmx", "y": 7}], "gridWidth": 8}"#);
}

#[test]
fn an_invalid_world_is_an_error_that_names_the_cause() {
    let cases = [
        ("", "cut short"),
        ("[]", "not a Tiled world"),
        (r#"{"type": "map"}"#, "not a Tiled world"),
        (r#"{"maps": 3}"#, "`maps` must be an array"),
        (r#"{"maps": [{}]}"#, "at `maps[0]`: `fileName` must be a string"),
        (r#"{"maps": [{"fileName": "a", "x": 1e12}]}"#, "`x` must be a 32-bit integer"),
    ];
    for (text, expected) in cases {
        let message = read_world(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

fn render_file(command: &mut std::process::Command, input: &Path, output: &Path) -> image::RgbaImage {
    exits_with(0, command.arg("--no-smoothing").arg(input).arg(output));
    image::open(output).unwrap().into_rgba8()
}

#[test]
fn a_world_is_drawn_with_each_map_at_its_position() {
    let directory = tempfile::tempdir().unwrap();
    write_project(directory.path());
    let output = directory.path().join("out.png");
    let world_image = render_file(playtile().arg("render"), &directory.path().join("main.world"), &output);
    let map_image = render_file(playtile().arg("render"), &directory.path().join("b.tmx"), &output);
    assert_eq!(world_image.dimensions(), (640, 640));
    // Outlines of other maps extend a little beyond their own area.
    for (x, y, pixel) in map_image.enumerate_pixels().filter(|(x, ..)| *x > 4) {
        assert_eq!(world_image.get_pixel(x + 320, y), pixel, "at {x},{y}");
    }
}

#[test]
#[ignore = "needs the corpus and Tiled"]
fn corpus_worlds_are_saved_unchanged_and_drawn_as_tmxrasterizer_draws_them() {
    let output = tempfile::tempdir().unwrap();
    let path = shared("corpus/bevy-ecs-tiled/assets/worlds/orthogonal.world");
    for name in ["rs-tiled/assets/world/world_pattern.world", "source-of-tales/maps/outside.world"] {
        let bytes = std::fs::read(shared(&format!("corpus/{name}"))).unwrap();
        assert_eq!(write_world(&read_world(&bytes).unwrap()).unwrap(), bytes, "{name}");
    }
    let actual = render_file(playtile().arg("render"), &path, &output.path().join("actual.png"));
    let expected = render_file(&mut tiled("tmxrasterizer"), &path, &output.path().join("expected.png"));
    assert!(actual == expected);
}
