//! Sprite atlases in every layout, and `playtile atlas`.

use playtile::format::atlas::{Atlas, FrameRotation, Grid, read_atlas};
use playtile::geometry::{IRect, dvec2, ivec2};
use playtile::project::{AssetCache, AtlasSource, LoadedAtlas, files, load_atlas};

use crate::samples::*;
use crate::support::{exits_with, in_tree, playtile};

fn load(directory: &Folder, name: &str) -> LoadedAtlas {
    load_atlas(&AtlasSource { file: directory.path(name), ..AtlasSource::default() }, &AssetCache::default()).unwrap()
}

fn fixture(name: &str) -> Atlas {
    let directory = Folder::new();
    let loaded = load(&directory, &format!("atlases/{name}"));
    assert!(loaded.images.iter().all(|image| *image == Ok(directory.path("tiles.png"))), "{name}");
    loaded.atlas
}

#[test]
fn a_turned_and_trimmed_frame_comes_out_upright_and_in_place() {
    let directory = Folder::new();
    let layouts = [
        ("hash.json", "run-2", FrameRotation::Clockwise),
        ("array.json", "run-2", FrameRotation::Clockwise),
        ("phaser.json", "run-2", FrameRotation::Clockwise),
        ("starling.xml", "run0002", FrameRotation::Clockwise),
        ("old.atlas", "run_2", FrameRotation::Anticlockwise),
        ("new.atlas", "run_2", FrameRotation::Anticlockwise),
    ];
    for (name, frame_name, turn) in layouts {
        let (atlas, out) = (fixture(name), directory.path(name));
        let frame = &atlas.frames[1];
        assert_eq!(atlas.animations["run"].frames, [0, 1], "{name}");
        assert_eq!(frame.pivot, (turn == FrameRotation::Clockwise).then_some(dvec2(3.0, 5.0)), "{name}");

        let file = directory.path(&format!("atlases/{name}"));
        let (lines, _) = exits_with(0, playtile().arg("atlas").arg(file).arg("--extract").arg(&out));
        assert!(lines.lines().count() == 2 && lines.ends_with("\t4\t1\t6\t5\trotated\ttrimmed\n"), "{lines}");
        let picture = image::open(out.join(frame_name).with_extension("png")).unwrap().into_rgba8();
        assert_eq!(picture.dimensions(), (6, 5));
        assert_eq!(picture.pixels().filter(|pixel| pixel[3] > 0).count(), 6);
        // The corner of the packed area that is the sprite's top left.
        let (on_page, unit) =
            if turn == FrameRotation::Clockwise { ((5, 1), dvec2(1.0, 0.0)) } else { ((4, 3), dvec2(0.0, 1.0)) };
        assert_eq!(picture[(1, 2)].0, sheet_pixel(on_page.0, on_page.1), "{name}");
        assert_eq!(frame.upright_from_unit().transform_point2(unit), dvec2(1.0, 2.0), "{name}");
    }
}

#[test]
fn generic_xml_has_frames_with_trim() {
    let path = in_tree("tests/cases/atlas-generic-xml/s.xml");
    let (lines, _) = exits_with(0, playtile().arg("atlas").arg(&path));
    assert_eq!(lines, "a\t0\t0\t8\t8\nb\t8\t0\t8\t8\ttrimmed\n");
    assert_eq!(read_atlas(&std::fs::read(path).unwrap()).unwrap().frames[1].trim, ivec2(1, 2));
}

#[test]
fn generic_xml_gives_a_rotated_size_as_packed_or_upright() {
    for size in [r#"w="2" h="6""#, r#"w="6" h="2""#] {
        let sprite = format!(r#"<sprite n="a" x="0" y="0" {size} oX="1" oY="1" oW="8" oH="4" pX="0.5" pY="1" r="y"/>"#);
        let frame = &read_atlas(format!("<TextureAtlas>{sprite}</TextureAtlas>").as_bytes()).unwrap().frames[0];
        assert_eq!(
            (frame.turn, frame.area.size(), frame.pivot),
            (FrameRotation::Clockwise, ivec2(2, 6), Some(dvec2(4.0, 4.0)))
        );
    }
}

#[test]
fn a_spine_region_can_be_rotated_by_any_right_angle() {
    let directory = Folder::new();
    // The pixel of the page and the corner of the packed area that are the top left of the sprite.
    for (degrees, (x, y), corner) in
        [(90, (1, 3), dvec2(0.0, 1.0)), (180, (3, 2), dvec2(1.0, 1.0)), (270, (2, 1), dvec2(1.0, 0.0))]
    {
        let source = format!("tiles.png\nscale: 0.5\na\nbounds: 1, 1, 3, 2\nrotate: {degrees}\n");
        let frame = &read_atlas(source.as_bytes()).unwrap().frames[0];
        assert_eq!(frame.upright_from_unit().transform_point2(corner), dvec2(0.0, 0.0), "{degrees}");
        assert_eq!(frame.scale, Some(0.5));
        let output_directory = directory.path(&degrees.to_string());
        exits_with(
            0,
            playtile().arg("atlas").arg(directory.file("a.atlas", source)).arg("--extract").arg(&output_directory),
        );
        let picture = image::open(output_directory.join("a.png")).unwrap().into_rgba8();
        assert_eq!((picture.dimensions(), picture[(0, 0)].0), ((3, 2), sheet_pixel(x, y)), "{degrees}");
    }
}

#[test]
fn aseprite_has_tags_durations_and_slices() {
    let atlas = fixture("aseprite.json");
    let frames = ["walk", "back", "sway", "yaws"].map(|tag| &atlas.animations[tag].frames[..]);
    assert_eq!(frames, [&[0, 1, 2][..], &[2, 1], &[0, 1, 2, 1], &[2, 1, 0, 1]]);
    assert_eq!((atlas.frames[1].seconds, atlas.frames[1].pivot), (Some(0.25), Some(dvec2(2.0, 3.0))));
    let sizes: Vec<_> = atlas.frames.iter().map(|frame| frame.slices[0].1.size().x).collect();
    assert_eq!(sizes, [2, 2, 1], "a key holds until the next");
}

#[test]
fn the_simple_sheet_names_its_animations() {
    let atlas = fixture("simple.json");
    assert_eq!(atlas.frames[1].area, IRect::new(ivec2(4, 0), ivec2(4, 8)));
    assert_eq!(
        (&atlas.animations["run"].frames[..], atlas.animations["run"].frame_length),
        (&[1, 0, 1][..], Some(0.15))
    );
}

#[test]
fn a_browserquest_sprite_has_an_animation_to_a_row() {
    let atlas = fixture("rows.json");
    let second = &atlas.frames[atlas.animations["walk_up"].frames[1]];
    assert_eq!((second.area.min, second.pivot), (ivec2(4, 4), Some(dvec2(2.0, 4.0))));
}

#[test]
fn a_text_atlas_may_have_any_line_ends() {
    let (directory, name) = (Folder::new(), "atlases/new.atlas");
    for ending in ["\r\n", "\r"] {
        directory.file("other.txt", format!("\u{feff}{}", directory.text(name).replace('\n', ending)));
        assert_eq!(load(&directory, "other.txt").atlas, load(&directory, name).atlas);
    }
}

#[test]
fn leshy_also_writes_a_bare_list() {
    let atlas = load(&Folder::new(), "atlases/leshy.json").atlas;
    assert_eq!((&*atlas.frames[1].name, atlas.frames[1].area), ("sprite2", IRect::new(ivec2(4, 1), ivec2(3, 2))));
}

#[test]
fn a_grid_leaves_out_margin_spacing_and_leftovers() {
    let directory = Folder::new();
    let grid = Some(Grid { size: ivec2(2, 3), margin: 1, spacing: 1 });
    let source = AtlasSource { file: directory.path("tiles.png"), grid, ..AtlasSource::default() };
    let frames = load_atlas(&source, &AssetCache::default()).unwrap().atlas.frames;
    assert_eq!(
        frames.iter().map(|frame| frame.area.min.to_array()).collect::<Vec<_>>(),
        [[1, 1], [4, 1], [1, 5], [4, 5]]
    );
}

fn packed(names: &[&str], meta: &str) -> String {
    let frames = names.iter().map(|name| format!(r#"{{"filename":"{name}","frame":{{"x":0,"y":0,"w":1,"h":1}}}}"#));
    format!(r#"{{"frames":[{}],{meta}}}"#, frames.collect::<Vec<_>>().join(","))
}

#[test]
fn numbered_frames_group_in_number_order() {
    let directory = Folder::new();
    directory.file("a.json", packed(&["x_up-10.png", "x_up-2.png", "x_down_1", "7"], r#""meta":{}"#));
    let animations = load(&directory, "a.json").atlas.animations;
    let groups: Vec<_> = animations.iter().map(|(name, animation)| (&**name, &animation.frames[..])).collect();
    assert_eq!(groups, [("x_up", &[1, 0][..]), ("x_down", &[2])]);
}

#[test]
fn an_animation_spans_the_files_of_a_multipack() {
    let directory = Folder::new();
    directory.file(
        "a.json",
        packed(&["one"], r#""animations":{"go":["two","one"]},"meta":{"related_multi_packs":["b.json"]}"#),
    );
    directory.file("b.json", packed(&["two"], r#""meta":{"related_multi_packs":["a.json"]}"#));
    let atlas = load(&directory, "a.json").atlas;
    assert_eq!((atlas.frames[1].page, &atlas.animations["go"].frames[..]), (1, &[1, 0][..]));
}

#[test]
fn an_image_is_looked_for_near_its_atlas() {
    let places = [
        ("/src/assets/a.png", "game/assets/a.png"),
        ("C:\\\\art\\\\a.png", "game/sprites/images/a.png"),
        ("stale.png", "game/sprites/hero.png"),
        ("", "game/img/1/hero.png"),
    ];
    for (declared, place) in places {
        let directory = Folder::new();
        directory.file("game/sprites/hero.json", packed(&["a"], &format!(r#""meta":{{"image":"{declared}"}}"#)));
        let image = directory.image(place, 1, 1);
        assert_eq!(load(&directory, "game/sprites/hero.json").images, [Ok(image)]);
    }
}

#[test]
fn an_image_that_is_not_found_is_asked_for() {
    let directory = Folder::new();
    let atlas = directory.file("a.json", packed(&["a"], r#""meta":{"image":"gone.png"}"#));
    let (lines, error) = exits_with(2, playtile().arg("atlas").arg(&atlas));
    assert!(lines.is_empty() && error.contains("gone.png") && error.contains("--image"), "{error}");
    exits_with(0, playtile().arg("atlas").arg(&atlas).arg("--image").arg(directory.path("tiles.png")));
}

#[test]
fn frame_names_neither_leave_the_folder_nor_replace_each_other() {
    let directory = Folder::new();
    let atlas =
        directory.file("a.json", packed(&["../up", "/root", "same", "SAME.png"], r#""meta":{"image":"tiles.png"}"#));
    exits_with(0, playtile().arg("atlas").arg(&atlas).arg("--extract").arg(directory.path("out")));
    assert_eq!(files::list(&directory.path("out")).len(), 4);
    assert!(!directory.path("up.png").exists());
}

#[test]
fn premultiplied_pages_are_extracted_with_their_true_colours() {
    let directory = Folder::new();
    image::RgbaImage::from_pixel(1, 1, image::Rgba([51, 0, 0, 51])).save(directory.path("glow.png")).unwrap();
    let atlas = directory.file("glow.atlas", "glow.png\npma: true\nspark\nbounds: 0, 0, 1, 1\n");
    exits_with(0, playtile().arg("atlas").arg(atlas).arg("--extract").arg(directory.path("out")));
    assert_eq!(image::open(directory.path("out/spark.png")).unwrap().into_rgba8()[(0, 0)].0, [255, 0, 0, 51]);
    assert_eq!(
        AssetCache::default().premultiplied_picture(&directory.path("glow.png")).unwrap().pixels,
        [[51, 0, 0, 51]]
    );
}
