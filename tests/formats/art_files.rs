//! Aseprite and SVG files as images and atlases, and in exports.

use std::path::Path;

use playtile::export::Format;
use playtile::geometry::{IRect, dvec2, ivec2};
use playtile::project::{AtlasSource, Picture, Workspace, files, load_atlas};

use crate::aseprite_file::{AsepriteFile, GROUP_LAYER, IMAGE_LAYER, TILEMAP_LAYER, VISIBLE};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const SVG: &str = r##"<?xml version="1.0"?><!-- <map> --><svg xmlns="http://www.w3.org/2000/svg" width="4" height="2"
    viewBox="0 0 2 1"><rect width="1" height="1" fill="#00f"/></svg>"##;

fn decode_pixels(bytes: &[u8]) -> Vec<[u8; 4]> {
    Picture::decode_straight(bytes).unwrap().pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn layers_are_composited_with_visibility_opacity_and_blend_modes() {
    let mut file = AsepriteFile::with_colors([5, 1], &[[200, 100, 0, 255]]);
    let reference_flag = 0x40;
    let multiply = 1;
    file.add_layer(0, GROUP_LAYER, 0, 0, 255);
    file.add_layer(VISIBLE, IMAGE_LAYER, 1, 0, 255);
    file.add_layer(VISIBLE | reference_flag, IMAGE_LAYER, 0, 0, 255);
    file.add_layer(VISIBLE, IMAGE_LAYER, 0, multiply, 255);
    file.add_layer(VISIBLE, IMAGE_LAYER, 0, 0, 102);
    file.add_layer(VISIBLE, IMAGE_LAYER, 0, 0, 255);
    file.add_cel(2, [0, 0], 255, [1, 1], &BLUE);
    file.add_cel(3, [1, 0], 255, [1, 1], &BLUE);
    file.add_cel(4, [2, 0], 255, [1, 1], &[128, 255, 255, 255]);
    file.add_cel(5, [3, 0], 255, [1, 1], &BLUE);
    file.add_cel(6, [4, -1], 102, [2, 2], &BLUE.repeat(4));
    let expected =
        [[200, 100, 0, 255], [200, 100, 0, 255], [100, 100, 0, 255], [120, 60, 102, 255], [120, 60, 102, 255]];
    assert_eq!(decode_pixels(&file.to_bytes()), expected);
}

#[test]
fn a_translucent_group_is_composited_as_a_whole() {
    let mut file = AsepriteFile::new([1, 1]);
    file.flags = 3;
    file.add_layer(VISIBLE, GROUP_LAYER, 0, 0, 128);
    for (layer_index, color) in [(1, RED), (2, BLUE)] {
        file.add_layer(VISIBLE, IMAGE_LAYER, 1, 0, 255);
        file.add_cel(layer_index, [0, 0], 255, [1, 1], &color);
    }
    assert_eq!(decode_pixels(&file.to_bytes()), [[0, 0, 255, 128]]);
}

#[test]
fn indexed_tilemaps_are_drawn_with_their_flips() {
    let mut file = AsepriteFile::new([6, 1]);
    file.bits_per_pixel = 8;
    file.add_palette(&[[GREEN, RED, BLUE].as_slice(), &[GREEN; 300]].concat());
    file.add_tileset([2, 1], 2, &[0, 0, 1, 2]);
    file.add_layer(VISIBLE, TILEMAP_LAYER, 0, 0, 255);
    file.add_tilemap_cel(0, &[1, 0, 1 | 1 << 31]);
    assert_eq!(decode_pixels(&file.to_bytes()), [RED, BLUE, [0; 4], [0; 4], BLUE, RED]);
}

#[test]
fn damaged_files_give_errors() {
    let mut file = AsepriteFile::with_colors([2, 2], &[RED]);
    file.add_tileset([2, 1], 1, &RED.repeat(2));
    file.add_layer(VISIBLE, TILEMAP_LAYER, 0, 0, 255);
    file.add_tilemap_cel(1, &[0]);
    let bytes = file.to_bytes();
    for index in 0..bytes.len() {
        assert!(Picture::decode(&bytes[..index], None).is_err(), "{index} bytes");
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x83;
        if let Ok(picture) = Picture::decode(&damaged, None) {
            assert_eq!(picture.pixels.len() as u64, picture.area().area());
        }
    }
    assert!(Picture::decode(SVG.replace("\"4\"", "\"99999\"").as_bytes(), None).unwrap_err().contains("limit"));
    assert!(Picture::decode(&SVG.as_bytes()[..SVG.len() - 9], None).unwrap_err().contains("SVG"));
}

fn create_hero() -> Vec<u8> {
    let mut file = AsepriteFile::with_colors([4, 2], &[RED, GREEN, BLUE]);
    file.add_frame(50);
    file.add_linked_cel(0, 1);
    file.add_tag("walk", [1, 3], 2);
    file.add_slice("body", [1, 0, 2, 2], [1, 2]);
    file.to_bytes()
}

#[test]
fn an_atlas_has_the_frames_tags_durations_and_slices() {
    let directory = tempfile::tempdir().unwrap();
    let mut props = AsepriteFile::with_colors([4, 2], &[RED]);
    props.add_slice("crate", [2, 0, 2, 2], [1, 2]);
    let assets = Workspace::default().assets;
    let [hero, props] = [("hero.ASE", create_hero()), ("props.aseprite", props.to_bytes())].map(|(name, bytes)| {
        let file = directory.path().join(name);
        std::fs::write(&file, bytes).unwrap();
        load_atlas(&AtlasSource { file, ..AtlasSource::default() }, &assets).unwrap()
    });
    let page = Picture::decode_straight(&hero.read_page(0, &assets).unwrap()).unwrap();
    let frames = hero
        .atlas
        .frames
        .iter()
        .map(|frame| (page.get_pixel(frame.area.min.x as u32, frame.area.min.y as u32).0, frame.seconds.unwrap()));
    assert_eq!(Vec::from_iter(frames), [(RED, 0.1), (GREEN, 0.2), (BLUE, 0.3), (GREEN, 0.05)]);
    for name in ["walk", "hero_walk"] {
        assert_eq!(hero.atlas.animations[name].frames, [1, 2, 3, 2]);
    }
    assert_eq!(hero.atlas.frames[3].slices, [("body".into(), IRect::new(ivec2(1, 0), ivec2(2, 2)))]);
    assert_eq!(hero.atlas.frames[3].pivot, Some(dvec2(2.0, 2.0)));
    let slice_frame = &props.atlas.frames[1];
    assert_eq!((slice_frame.name.as_str(), slice_frame.area), ("crate", IRect::new(ivec2(2, 0), ivec2(2, 2))));
}

#[test]
fn an_svg_image_has_its_own_size_in_any_encoding() {
    let utf16 = Vec::from_iter(format!("\u{feff}{SVG}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [SVG.into(), format!("\u{feff}{}", SVG.replace('\n', "\r\n")).into_bytes(), utf16] {
        assert_eq!(decode_pixels(&bytes), [BLUE, BLUE, [0; 4], [0; 4]].repeat(2));
    }
}

fn list_extensions(directory: &Path) -> Vec<String> {
    let list_entry = |path: &Path| if path.is_dir() { list_extensions(path) } else { vec![files::extension(path)] };
    files::list(directory).iter().flat_map(|path| list_entry(path)).collect()
}

#[test]
fn exports_have_png_files_with_the_same_pixels() {
    let directory = tempfile::tempdir().unwrap();
    let map = r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="2" tileheight="2">
        <tileset firstgid="1" name="a" tilewidth="2" tileheight="2" tilecount="2" columns="2">
        <image source="hero.aseprite" width="4" height="2"/></tileset>
        <tileset firstgid="3" name="b" tilewidth="2" tileheight="2" tilecount="2" columns="2">
        <image source="sky.svg" width="4" height="2"/></tileset>
        <layer id="1" name="Tiles" width="2" height="1"><data encoding="csv">1,3</data></layer>
        <objectgroup id="2" name="Objects"><object id="1" type="player" x="0" y="0"/></objectgroup></map>"#;
    let project = r#"{ "atlases": { "hero": { "file": "hero.aseprite" }, "sky": { "file": "sky.svg", "grid": { "size": [2, 2] } } },
        "entities": { "player": { "sprite": { "name": "hero", "poses": { "jump": { "frames": "sky-0" } } } } } }"#;
    let source = directory.path().join("source");
    let contents = [
        ("map.tmx", map.as_bytes()),
        ("playtile.json", project.as_bytes()),
        ("sky.svg", SVG.as_bytes()),
        ("hero.aseprite", &create_hero()[..]),
    ];
    for (name, bytes) in contents {
        files::write_all([(source.join(name).as_path(), bytes)]).unwrap();
    }
    for (format, map_name) in [("bundle", "map.tmx"), ("tmx", "map.tmx"), ("json", "map.json")] {
        let output = directory.path().join(format);
        Format::named(format).unwrap().prepare(&Workspace::default(), &source, &output).unwrap().write(false).unwrap();
        assert!(list_extensions(&output).iter().all(|extension| ["png", "tmx", "json"].contains(&extension.as_str())));
        let workspace = Workspace::default();
        let loaded = workspace.open(&output.join(map_name)).unwrap();
        let colors = loaded.map.tilesets.iter().map(|slot| {
            assert!(slot.tileset.image.as_ref().unwrap().source.ends_with(".png"), "{format}");
            workspace.assets.art(&slot.tileset).sheet.as_ref().unwrap().pixels[0]
        });
        assert_eq!(Vec::from_iter(colors), [RED, BLUE], "{format}");
        if format == "bundle" {
            let clip = loaded.project.sprites.clip("hero_walk").unwrap();
            assert_eq!(
                Vec::from_iter(clip.sprites.iter().map(|sprite| sprite.frame.seconds.unwrap())),
                [0.2, 0.3, 0.05, 0.3]
            );
            assert!(loaded.project.sprites.clip("sky-0").is_some());
        }
    }
}
