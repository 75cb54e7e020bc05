//! Where each pixel of a picture comes from.

use std::path::Path;

use base64::Engine;
use image::RgbaImage;
use playtile::Keyword;
use playtile::geometry::{IRect, ivec2};
use playtile::map::{Map, Orientation, StaggerAxis, StaggerIndex};
use playtile::project::Workspace;
use playtile::render::{RenderOptions, render_png};

use crate::samples::*;
use crate::support::{exits_with, in_tree, playtile, tiled};

const CLEAR: [u8; 4] = [0; 4];

fn draw_file_with(path: &Path, options: RenderOptions) -> RgbaImage {
    let workspace = Workspace::default();
    let loaded = workspace.open(path).unwrap();
    image::load_from_memory(&render_png(&loaded, &workspace.assets, &options).unwrap()).unwrap().into_rgba8()
}

pub fn draw_file(path: &Path) -> RgbaImage {
    draw_file_with(path, RenderOptions { no_smoothing: true, ..RenderOptions::default() })
}

/// Draws `map.tmx` of a directory in `tests/cases`, with entities as their sprites.
pub fn draw_case(name: &str) -> RgbaImage {
    draw_file_with(
        &in_tree(&format!("tests/cases/{name}/map.tmx")),
        RenderOptions { kinds: true, ..RenderOptions::default() },
    )
}

fn draw_with(source: &str, options: RenderOptions) -> RgbaImage {
    draw_file_with(&Folder::new().file("a.tmx", source), options)
}

fn draw(source: &str) -> RgbaImage {
    draw_with(source, RenderOptions::default())
}

/// A tileset cut from `tiles.png`.
fn sheet(attributes: &str, children: &str) -> String {
    format!(r#"<tileset firstgid="1" {attributes}>{children}<image source="tiles.png"/></tileset>"#)
}

#[test]
fn flips_apply_after_the_diagonal() {
    let from = [(1, 0), (0, 1), (1, 3), (3, 1), (2, 0), (0, 2), (2, 3), (3, 2)];
    for (flags, (x, y)) in (0_u32..).zip(from) {
        let picture = draw(&tmx(&format!("{SHEET}{}", csv_layer("", &format!("{},0,0,0", flags << 29 | 1)))));
        assert_eq!(picture[(1, 0)].0, sheet_pixel(x, y), "flags {flags:03b}");
    }
}

#[test]
fn margin_spacing_and_offset_place_a_tile() {
    let tileset = sheet(r#"tilewidth="2" tileheight="2" margin="1" spacing="1""#, r#"<tileoffset x="1" y="-1"/>"#);
    let picture = draw(&tmx(&format!("{tileset}{}", csv_layer("", "4,0,0,0"))));
    assert_eq!([picture[(1, 1)].0, picture[(0, 1)].0, picture[(1, 3)].0], [sheet_pixel(4, 4), CLEAR, CLEAR]);
}

#[test]
fn the_render_order_decides_which_oversized_tile_is_in_front() {
    let body = format!("{}{}", sheet(r#"tilewidth="8" tileheight="8""#, ""), csv_layer("", "1,1,1,1"));
    for (order, (x, y)) in [("right-down", (0, 0)), ("right-up", (0, 4)), ("left-down", (4, 0)), ("left-up", (4, 4))] {
        assert_eq!(draw(&tmx_with(&format!("renderorder=\"{order}\""), &body))[(4, 0)].0, sheet_pixel(x, y), "{order}");
    }
}

#[test]
fn a_colour_key_is_transparent() {
    let picture = draw(&tmx(r#"<imagelayer><image source="tiles.png" trans="1e00c8"/></imagelayer>"#));
    assert_eq!([picture[(0, 0)].0, picture[(1, 0)].0], [sheet_pixel(0, 0), CLEAR]);
}

#[test]
fn a_collection_shows_part_of_an_embedded_image() {
    let data = base64::prelude::BASE64_STANDARD.encode(std::fs::read(Folder::new().path("tiles.png")).unwrap());
    let image = format!(r#"<image format="png"><data encoding="base64">{data}</data></image>"#);
    let tileset =
        format!(r#"<tileset firstgid="1"><tile id="5" x="2" y="3" width="4" height="4">{image}</tile></tileset>"#);
    let source = tmx(&format!("{tileset}{}", csv_layer("", "6,0,0,0")));
    survives(&source);
    assert_eq!(draw(&source)[(1, 1)].0, sheet_pixel(3, 4));
}

#[test]
fn an_animation_shows_the_frame_of_its_time() {
    let frames = r#"<animation><frame tileid="1" duration="100"/><frame tileid="2" duration="50"/></animation>"#;
    // The Mana World's way, which Tiled also plays.
    let properties = r#"<properties><property name="animation-frame0" value="1"/><property name="animation-delay0" value="10"/>
        <property name="animation-frame1" value="2"/><property name="animation-delay1" value="5"/></properties>"#;
    for animation in [frames, properties] {
        let tileset = sheet(r#"tilewidth="4" tileheight="4""#, &format!(r#"<tile id="0">{animation}</tile>"#));
        let source = tmx(&format!("{tileset}{}", csv_layer("", "1,0,0,0")));
        for (milliseconds, (x, y)) in [(0, (4, 0)), (100, (0, 4)), (150, (4, 0))] {
            let picture = draw_with(&source, RenderOptions { milliseconds, ..RenderOptions::default() });
            assert_eq!(picture[(0, 0)].0, sheet_pixel(x, y), "at {milliseconds} ms");
        }
    }
}

#[test]
fn groups_pass_on_offset_tint_opacity_and_visibility() {
    let layer = csv_layer(r#"offsetx="1""#, "4,0,0,0");
    let grouped = |attributes: &str| draw(&tmx(&format!("{SHEET}<group {attributes}><group>{layer}</group></group>")));
    let picture = grouped(r##"offsetx="2" tintcolor="#ff00ff" opacity="0.5""##);
    assert_eq!((picture.dimensions(), picture[(2, 0)].0), ((11, 8), CLEAR));
    assert!(picture[(3, 0)].0.iter().zip([120, 0, 200, 128]).all(|(got, wanted)| got.abs_diff(wanted) <= 1));
    assert!(grouped(r#"visible="0""#).pixels().all(|pixel| pixel.0 == CLEAR));
}

#[test]
fn a_blend_mode_combines_with_what_is_below() {
    let layers = [csv_layer("", "2,0,0,0"), csv_layer(r#"mode="add""#, "3,0,0,0")].concat();
    assert_eq!(draw(&tmx(&format!("{SHEET}{layers}")))[(0, 0)].0, [120, 120, 255, 255]);
    let faded_layers = layers.replace("mode=", r#"opacity="0.5" mode="#);
    assert_eq!(draw(&tmx(&format!("{SHEET}{faded_layers}")))[(0, 0)].0, [120, 60, 228, 255]);
}

#[test]
fn the_blend_mode_of_a_group_is_not_inherited() {
    assert_eq!(draw_case("group-blend")[(8, 5)].0, [0, 255, 0, 255]);
}

#[test]
fn a_tint_can_be_a_color_name() {
    assert_eq!(draw_case("named-color")[(24, 5)].0, [0, 0, 0, 255]);
}

#[test]
fn isometric_tile_objects_are_ordered_by_y_unless_drawn_as_kinds() {
    let objects = r#"<objectgroup><object gid="1" x="4" y="6"/><object gid="4" x="6" y="5"/></objectgroup>"#;
    let source = tmx_with(r#"orientation="isometric""#, &format!("{SHEET}{objects}"));
    for (kinds, expected_red) in [(false, 0..120), (true, 120..240)] {
        let picture = draw_with(&source, RenderOptions { kinds, ..RenderOptions::default() });
        assert!(expected_red.contains(&picture[(4, 3)][0]), "kinds: {kinds}");
    }
}

#[test]
fn an_image_layer_repeats() {
    let layer = r#"<imagelayer offsetx="3" repeatx="1"><image source="tiles.png"/></imagelayer>"#;
    let picture = draw(&tmx_with(r#"width="5" height="3""#, layer));
    assert_eq!([(0, 0), (19, 1), (0, 8)].map(|at| picture[at].0), [sheet_pixel(5, 0), sheet_pixel(0, 1), CLEAR]);
}

#[test]
fn alignment_anchors_a_tile_object() {
    for (alignment, corner) in [("unspecified", (4, 0)), ("topleft", (4, 4)), ("center", (2, 2)), ("right", (0, 2))] {
        let tileset = sheet(&format!(r#"tilewidth="4" tileheight="4" objectalignment="{alignment}""#), "");
        let picture = draw(&tmx(&format!(r#"{tileset}<objectgroup><object gid="4" x="4" y="4"/></objectgroup>"#)));
        assert_eq!(picture[corner].0, sheet_pixel(4, 4), "{alignment}");
    }
}

#[test]
fn text_keeps_to_its_alignment() {
    let inked = |alignment: &str| {
        let text = format!(r#"<object width="80" height="80"><text {alignment}>Hi</text></object>"#);
        let picture = draw(&tmx_with(r#"width="20" height="20""#, &format!("<objectgroup>{text}</objectgroup>")));
        let ink = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
        ink.map(|(x, y, _)| (x / 40, y / 40)).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(inked(""), [(0, 0)].into());
    assert_eq!(inked(r#"halign="right" valign="bottom""#), [(1, 1)].into());
}

#[test]
fn every_cell_is_found_at_its_centre_and_its_neighbours_name_it() {
    for &(orientation, _) in Orientation::WORDS {
        for (axis, index) in [(StaggerAxis::X, StaggerIndex::Odd), (StaggerAxis::Y, StaggerIndex::Even)] {
            let map = Map {
                orientation,
                hex_side: 6,
                skew: ivec2(5, -3),
                stagger_axis: Some(axis),
                stagger_index: Some(index),
                ..Map::new(ivec2(4, 4), ivec2(30, 17))
            };
            let projection = map.projection();
            for cell in IRect::spanning(ivec2(-3, -3), ivec2(3, 3)).cells() {
                assert_eq!(projection.cell_at(projection.cell_center(cell)), cell, "{orientation:?} {axis:?}");
                assert!(projection.neighbours(cell).all(|next| projection.neighbours(next).any(|back| back == cell)));
            }
        }
    }
}

#[test]
fn an_isometric_picture_has_its_exact_size() {
    for (x, y) in [(-16, -16), (-16, 0), (0, 16), (16, -16), (16, 16)] {
        let layer = csv_layer("", &format!(r#"<chunk x="{x}" y="{y}" width="1" height="1">1</chunk>"#));
        let attributes = r#"orientation="isometric" infinite="1" height="3" tilewidth="30" tileheight="22""#;
        assert_eq!(draw(&tmx_with(attributes, &format!("{SHEET}{layer}"))).dimensions(), (480, 352));
    }
}

#[test]
fn render_does_not_replace_a_picture_that_the_map_uses() {
    let directory = Folder::new();
    exits_with(2, playtile().arg("render").args(["everything.tmx", "tiles.png"].map(|name| directory.path(name))));
    assert_eq!(image::image_dimensions(directory.path("tiles.png")).unwrap(), (8, 8));
}

#[test]
#[ignore = "needs Tiled"]
fn flags_give_the_size_and_pixels_that_tmxrasterizer_gives() {
    let directory = Folder::new();
    let layers = [
        csv_layer(r#"name="a" width="3" height="2""#, "1,2,3,4,1,2"),
        csv_layer(r#"name="b" width="3" height="2" visible="0""#, "0,4,0,0,3,0"),
    ]
    .concat();
    let map = directory.file("a.tmx", tmx_with(r#"width="3""#, &format!("{SHEET}{layers}")));
    let flags: [&[&str]; 6] = [
        &["--scale", "3"],
        &["--tilesize", "8"],
        &["--size", "100"],
        &["--ignore-visibility"],
        &["--ignore-visibility", "--hide-layer", "A"],
        &["--ignore-visibility", "--show-layer", "b"],
    ];
    for flags in flags {
        let [ours, theirs] = ["ours.png", "theirs.png"].map(|name| directory.path(name));
        exits_with(0, playtile().args(["render", "--no-smoothing"]).args(flags).args([&map, &ours]));
        exits_with(0, tiled("tmxrasterizer").arg("--no-smoothing").args(flags).args([&map, &theirs]));
        assert!(image::open(ours).unwrap().into_rgba8() == image::open(theirs).unwrap().into_rgba8(), "{flags:?}");
    }
}

#[test]
fn a_tile_keeps_the_size_of_its_own_picture_whatever_the_file_leaves_out_and_its_frames_are() {
    let (directory, workspace) = (Folder::new(), Workspace::default());
    RgbaImage::from_pixel(2, 2, image::Rgba([9, 9, 9, 255])).save(directory.path("small.png")).unwrap();
    let tiles = r#"<tileset firstgid="1" name="a" tilewidth="8" tileheight="8"><tile id="0"><image source="small.png"/>
        <animation><frame tileid="1" duration="100"/></animation></tile><tile id="1"><image source="tiles.png"/></tile></tileset>"#;
    for layer in [csv_layer("", "0,0,1,0"), r#"<objectgroup><object id="1" gid="1" x="0" y="4"/></objectgroup>"#.into()]
    {
        let opened = workspace.open(&directory.file("a.tmx", tmx(&format!("{tiles}{layer}")))).unwrap();
        let png = render_png(&opened, &workspace.assets, &RenderOptions::default()).unwrap();
        assert_eq!(
            image::load_from_memory(&png).unwrap().into_rgba8().pixels().filter(|pixel| pixel.0 != CLEAR).count(),
            4
        );
    }
}
