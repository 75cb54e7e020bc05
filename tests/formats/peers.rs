//! Comparisons with Tiled 1.12, whose launchers are in the directory that `PLAYTILE_PEERS` names.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use image::RgbaImage;
use playtile::Keyword;
use playtile::map::{BlendMode, Content, HasParts, ImageLayer, Map, Orientation, PropertyValue, RenderOrder, Syntax};
use playtile::project::AssetCache;

use crate::drawing::draw_file;
use crate::generated::{assert_same, cases, edit_in_rounds, meaning_to_tiled};
use crate::generator::Generator;
use crate::samples::*;
use crate::support::{exits_with, tiled};

fn build_peer_command(program: &str) -> Command {
    let directory = std::env::var("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Tiled 1.12");
    tiled(&format!("{directory}/{program}"))
}

/// Has Tiled convert `source` to JSON, and reads the result.
fn convert_with_tiled(directory: &Folder, source: &Path) -> Map {
    exits_with(
        0,
        build_peer_command("tiled").args(["--export-map", "json"]).arg(source).arg(directory.path("out.tmj")),
    );
    directory.map("out.tmj")
}

fn render_with_tiled(source: &Path) -> RgbaImage {
    let output = source.with_extension("tiled.png");
    exits_with(0, build_peer_command("tmxrasterizer").arg("--no-smoothing").arg(source).arg(&output));
    image::open(output).unwrap().into_rgba8()
}

/// Counts the pixels whose premultiplied channels differ by more than rounding explains.
fn count_different_pixels(actual: &RgbaImage, expected: &RgbaImage) -> usize {
    let premultiply = |pixel: &image::Rgba<u8>| playtile::geometry::Color(pixel.0).premultiplied();
    let pairs = actual.pixels().map(premultiply).zip(expected.pixels().map(premultiply));
    pairs.filter(|(a, b)| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 8)).count()
}

fn choose_keyword<T: Keyword>(rng: &mut Rng) -> &'static str {
    T::WORDS[rng.usize(..T::WORDS.len())].1
}

fn generate_layer_attributes(rng: &mut Rng) -> String {
    let mut attributes = String::new();
    let options = [
        format!(r#" mode="{}""#, choose_keyword::<BlendMode>(rng)),
        format!(r#" offsetx="{}" offsety="{}""#, rng.i32(-9..9), rng.i32(-9..9)),
        r#" opacity="0.6""#.into(),
        format!(r#" tintcolor="{}""#, ["salmon", "#8fc", "#ffff80"][rng.usize(..3)]),
    ];
    attributes.extend(options.into_iter().filter(|_| rng.u8(..3) == 0));
    attributes
}

/// A map of unscaled tiles at whole-pixel offsets, which leaves no freedom in resampling.
fn generate_drawable_map(rng: &mut Rng, orientation: &str) -> String {
    let [width, height] = [(); 2].map(|()| rng.u32(2..7));
    let is_infinite = rng.u8(..4) == 0;
    let [tile_width, tile_height] = [(); 2].map(|()| rng.u32(6..12));
    let flag_mask = match orientation {
        // The diagonal flag rotates by 60°.
        "hexagonal" => 0b110,
        // Alternate rows lie between pixels, where Qt samples flipped tiles differently.
        "isometric" if tile_height % 2 == 1 => 0,
        _ => 0b111,
    };
    let generate_gid = |rng: &mut Rng| rng.u32(1..=4) | (rng.u32(..8) & flag_mask) << 29;
    let mut body = format!(
        r#"<tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="4" columns="2">
        <tileoffset x="{}" y="{}"/><image source="sheet.png" width="16" height="16"/></tileset>"#,
        rng.i32(-2..3),
        rng.i32(-2..3)
    );
    for _ in 0..3 {
        let cells: Vec<_> =
            (0..width * height).map(|_| (u32::from(rng.bool()) * generate_gid(rng)).to_string()).collect();
        let size = format!(r#"width="{width}" height="{height}""#);
        let mut data = cells.join(",");
        if is_infinite {
            data = format!(r#"<chunk x="{}" y="{}" {size}>{data}</chunk>"#, rng.i32(-20..20), rng.i32(-20..20));
        }
        let layer = csv_layer(&format!("{size}{}", generate_layer_attributes(rng)), &data);
        write!(body, "<group{}>{layer}</group>", generate_layer_attributes(rng)).unwrap();
    }
    write!(body, "<objectgroup{}>", generate_layer_attributes(rng)).unwrap();
    for id in 1..6 {
        let gid = generate_gid(rng);
        let [x, y] = match orientation {
            "isometric" => [2 * tile_height; 2].map(|step| step * rng.u32(..2)),
            "oblique" => [tile_width, tile_height].map(|step| step * rng.u32(..3)),
            _ => [24; 2].map(|end| rng.u32(..end)),
        };
        write!(body, r#"<object id="{id}" gid="{gid}" x="{x}" y="{y}"/>"#).unwrap();
    }
    write!(
        body,
        r#"</objectgroup><imagelayer{}><image source="sheet.png"/></imagelayer>"#,
        generate_layer_attributes(rng)
    )
    .unwrap();
    let attributes = format!(
        r#"orientation="{orientation}" renderorder="{}" width="{width}" height="{height}" tilewidth="{tile_width}"
        tileheight="{tile_height}" infinite="{}" skewx="{}" skewy="{}" hexsidelength="{}" staggeraxis="{}" staggerindex="{}""#,
        choose_keyword::<RenderOrder>(rng),
        u8::from(is_infinite),
        rng.i32(-4..5),
        rng.i32(-4..5),
        rng.u32(..5),
        ["x", "y"][rng.usize(..2)],
        ["odd", "even"][rng.usize(..2)],
    );
    tmx_with(&attributes.replace('\n', " "), &body)
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn random_maps_are_drawn_as_tmxrasterizer_draws_them() {
    let directory = Folder::new();
    directory.image("sheet.png", 16, 16);
    let mut failures = Vec::new();
    for seed in cases(100) {
        let orientation = Orientation::WORDS[seed as usize % Orientation::WORDS.len()].1;
        let source = generate_drawable_map(&mut Rng::with_seed(seed), orientation);
        let path = directory.file("a.tmx", &source);
        let (actual, expected) = (draw_file(&path), render_with_tiled(&path));
        let different_count = count_different_pixels(&actual, &expected);
        if actual.dimensions() != expected.dimensions() || different_count > 0 {
            let sizes = [&actual, &expected].map(RgbaImage::dimensions);
            failures.push(format!("seed {seed}: sizes {sizes:?}, {different_count} pixels differ\n{source}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The map without what Tiled 1.12 normalizes when it writes JSON.
fn normalize_map(map: &Map) -> Map {
    let mut map = meaning_to_tiled(map);
    if map.orientation != Orientation::Oblique {
        map.skew = Default::default();
    }
    map.visit_layers_mut(|layer| {
        if let Content::Image(ImageLayer { image: Some(image), .. }) = &mut layer.content {
            image.size = Default::default();
        }
    });
    map.visit_properties(|property| {
        if property.value == PropertyValue::blank("class") {
            property.value = PropertyValue::default();
        }
    });
    map
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn tiled_reads_random_maps_with_recent_features() {
    let directory = Folder::new();
    let template = AssetCache::default().template(&directory.path("crate.tx")).unwrap();
    for seed in cases(32) {
        let generator = Generator::new(seed, true, template.clone()).without_extreme_numbers();
        edit_in_rounds(seed, generator, &directory, None, |map, saved, read| {
            let name = if read.style.syntax == Syntax::Xml { "a.tmx" } else { "a.tmj" };
            let converted = convert_with_tiled(&directory, &directory.file(name, saved));
            assert_same(&normalize_map(&converted), &normalize_map(map), &format!("seed {seed}, {name}"));
        });
    }
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn colors_are_read_as_tiled_reads_them() {
    let directory = Folder::new();
    let invalid_spellings = ["ff0000", "#ff00", "rebeccapurple", "rgb(1,2,3)"];
    let spellings = crate::colors::SPELLINGS.iter().map(|(spelling, _)| spelling).chain(&invalid_spellings);
    let layers: String = spellings.map(|spelling| format!(r#"<objectgroup tintcolor="{spelling}"/>"#)).collect();
    let converted = convert_with_tiled(&directory, &directory.file("a.tmx", tmx(&layers)));
    let get_tints = |map: &Map| map.all_layers().map(|layer| layer.tint).collect::<Vec<_>>();
    assert_eq!(get_tints(&directory.map("a.tmx")), get_tints(&converted));
}

#[test]
#[ignore = "needs Tiled 1.12"]
fn tiled_draws_a_tile_object_without_a_size_after_conversion_to_json() {
    let directory = Folder::new();
    let objects = r#"<objectgroup><object id="1" gid="2" x="0" y="8"/></objectgroup>"#;
    let source = directory.file("a.tmx", tmx(&format!("{SHEET}{objects}")));
    directory.save(&directory.map("a.tmx"), "b.tmj");
    let expected = render_with_tiled(&source);
    assert!(expected.pixels().any(|pixel| pixel[3] > 0));
    assert!(render_with_tiled(&directory.path("b.tmj")) == expected);
}
