//! Images in data URLs, maps as images, and the limits on image sizes.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use playtile::engine::Registry;
use playtile::project::{AssetCache, ErrorKind, MemorySource, Picture, Workspace, files};

use super::{BLUE, ProjectFixture, RED, encode_png, format_atlas, format_map};
use crate::support::{exits_with, in_tree, playtile};

fn format_image_layer(source: &str) -> String {
    format!(r#"<imagelayer name="image"><image source="{source}"/></imagelayer>"#)
}

#[test]
fn an_atlas_may_embed_its_image_and_so_does_its_bundle() {
    let png = encode_png(BLUE);
    let base64 = BASE64_STANDARD.encode(&png);
    let urls = [
        format!("data:image/png;base64,{base64}"),
        format!("DATA:;charset=utf-8;BASE64,\r\n{}", base64.trim_end_matches('=').replace('A', "%41")),
        format!("data:image/png,{}", png.iter().map(|byte| format!("%{byte:02X}")).collect::<String>()),
    ];
    for url in urls {
        let fixture = ProjectFixture::new();
        fixture.write("game/sprites.json", format_atlas("player", &url));
        fixture.write("game/playtile.json", r#"{ "atlases": { "own": { "file": "sprites.json" } } }"#);
        fixture.write("game/a.tmx", format_map(""));
        exits_with(0, playtile().current_dir(fixture.root()).args(["export", "game", "dist", "--format", "bundle"]));
        for name in ["game/a.tmx", "dist/a.tmx"] {
            let project = Workspace::default().open(&fixture.path(name)).unwrap().project;
            assert_eq!(project.errors, []);
            assert_eq!(project.sprites.clip("player").unwrap().sprites[0].picture.pixels[0], BLUE);
        }
    }
}

#[test]
fn frames_are_extracted_from_an_embedded_image() {
    let fixture = ProjectFixture::new();
    let atlas_path = in_tree("tests/cases/atlas-data-url/s.json");
    exits_with(0, playtile().arg("atlas").arg(atlas_path).arg("--extract").arg(fixture.root()));
    let frame = files::parse(&fixture.path("a.png"), Picture::decode_straight).unwrap();
    assert_eq!((frame.dimensions(), frame.get_pixel(0, 0).0), ((8, 8), [0xa2, 0xd2, 0x33, 0xff]));
}

#[test]
fn an_invalid_data_url_is_an_error_that_names_the_atlas() {
    for (url, expected) in [("data:image/png", "no comma"), ("data:;base64,*", "base64"), ("data:,text", "not a PNG")] {
        let source = MemorySource::from_iter([
            ("sprites.json", format_atlas("player", url).into_bytes()),
            ("playtile.json", br#"{ "atlases": { "own": { "file": "sprites.json" } } }"#.into()),
            ("a.tmx", format_map("").into()),
        ]);
        let project = Workspace::with_source(Registry::default(), source).open(Path::new("a.tmx")).unwrap().project;
        let [error] = &project.errors[..] else { panic!("expected one error, found {:?}", project.errors) };
        assert!(error.path.ends_with("sprites.json") && error.cause.contains(expected), "{error}");
    }
}

#[test]
fn a_map_as_a_tileset_image_renders_as_in_tiled() {
    let fixture = ProjectFixture::new();
    let case_directory = in_tree("tests/cases/map-as-tileset-image");
    let expected = files::parse(&case_directory.join("expected.png"), Picture::decode_straight).unwrap();
    let map_path = case_directory.join("m.tmx");
    exits_with(0, playtile().arg("export").arg(&map_path).arg(fixture.path("dist")).args(["--format", "bundle"]));
    for path in [map_path, fixture.path("dist/m.tmx")] {
        let mut command = playtile();
        command.args(["render", "--no-smoothing"]).arg(&path).arg(fixture.path("actual.png"));
        assert_eq!(exits_with(0, &mut command).1, "");
        assert_eq!(files::parse(&fixture.path("actual.png"), Picture::decode_straight).unwrap(), expected);
    }
}

#[test]
fn tiles_and_image_layers_show_nested_maps_and_depend_on_their_files() {
    let fixture = ProjectFixture::new();
    fixture.write("art/pixels.png", encode_png(RED));
    let inner_map = serde_json::json!({
        "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "tilesets": [],
        "layers": [{ "type": "imagelayer", "image": "pixels.png" }],
    });
    fixture.write("art/inner.TMJ", inner_map.to_string());
    fixture.write("middle.tmx", format_map(&format_image_layer("art/inner.TMJ")));
    let tileset = r#"<tileset firstgid="1" name="collection" tilewidth="1" tileheight="1">
        <tile id="0"><image source="middle.tmx"/></tile>
        <tile id="1"><image source="middle.tmx" trans="ff0000"/></tile></tileset>"#;
    fixture.write("a.tmx", format_map(tileset));
    let get_tile_colors = |assets: &AssetCache| {
        let map = playtile::project::read_map(&fixture.path("a.tmx"), assets).unwrap();
        let art = assets.art(&map.tilesets[0].tileset);
        [0, 1].map(|id| art.pixels(id).unwrap().picture.pixels[63])
    };
    let assets = AssetCache::default();
    assert_eq!(get_tile_colors(&assets), [RED, [0; 4]]);
    assert!(assets.is_map_image(&fixture.path("middle.tmx")) && !assets.is_map_image(&fixture.path("art/pixels.png")));
    let (file_name, png) = assets.read_portable_image(&fixture.path("middle.tmx")).unwrap();
    assert_eq!((file_name.as_str(), Picture::decode(&png, None).unwrap().pixels), ("middle.tmx.png", vec![RED; 64]));

    files::write(&fixture.path("art/pixels.png"), &encode_png(BLUE)).unwrap();
    let assets = assets.without(&assets.find_stale_paths());
    assert_eq!(get_tile_colors(&assets), [BLUE, BLUE]);

    std::fs::remove_file(fixture.path("art/pixels.png")).unwrap();
    let error = assets.without(&assets.find_stale_paths()).picture(&fixture.path("middle.tmx"), None).unwrap_err();
    assert!(error.is_not_found() && error.path == fixture.path("art/pixels.png"), "{error}");
}

#[test]
fn a_cycle_of_map_images_is_refused_until_it_is_broken() {
    let fixture = ProjectFixture::new();
    let format_tileset = |source| {
        format!(
            r#"<tileset name="t" tilewidth="8" tileheight="8"><tile id="0"><image source="{source}"/></tile></tileset>"#
        )
    };
    fixture.write("a.tmx", format_map(r#"<tileset firstgid="1" source="t.tsx"/>"#));
    fixture.write("t.tsx", format_tileset("b.tmx"));
    fixture.write("b.tmx", format_map(&format_image_layer("./a.tmx")));
    fixture.write("self.tmx", format_map(&format_image_layer("self.tmx")));
    let assets = AssetCache::default();
    for name in ["a.tmx", "b.tmx", "self.tmx"] {
        let error = assets.picture(&fixture.path(name), None).unwrap_err();
        assert!(error.kind == ErrorKind::Cycle && error.cause.contains(&format!("{name} -> ")), "{error}");
    }
    fixture.write("pixels.png", encode_png(RED));
    fixture.write("t.tsx", format_tileset("pixels.png"));
    assert!(assets.without(&assets.find_stale_paths()).picture(&fixture.path("b.tmx"), None).is_ok());
}

#[test]
fn a_long_chain_of_map_images_is_refused() {
    let create_file = |index: usize| {
        (format!("{index}.tmx"), format_map(&format_image_layer(&format!("{}.tmx", index + 1))).into_bytes())
    };
    let workspace = Workspace::with_source(Registry::default(), MemorySource::from_iter((0..1000).map(create_file)));
    let errors = workspace.assets.preload(&workspace.open(Path::new("0.tmx")).unwrap().map);
    assert!(errors[0].cause.contains("nest deeper than the limit of 16"), "{errors:?}");
}

/// A BMP file that declares a size and has no pixel data.
fn encode_bmp_header(width: u32, height: u32) -> Vec<u8> {
    let fields = [54, 0, 54, 40, width, height, 1 | (24 << 16), 0, 0, 0, 0, 0, 0];
    b"BM".iter().copied().chain(fields.into_iter().flat_map(u32::to_le_bytes)).collect()
}

#[test]
fn images_over_a_limit_are_refused_by_their_headers() {
    let names = ["a.bmp", "b.bmp", "c.bmp", "d.bmp"];
    let mut source = MemorySource::from_iter(names.map(|name| (name, encode_bmp_header(16384, 8192))));
    source.insert("d.bmp", encode_bmp_header(16384, 8193));
    let data = BASE64_STANDARD.encode(encode_bmp_header(16, 16));
    let embedded =
        format!(r#"<imagelayer><image format="bmp"><data encoding="base64">{data}</data></image></imagelayer>"#);
    source.insert("a.tmx", format_map(&(names.map(format_image_layer).concat() + &embedded)).into_bytes());
    let workspace = Workspace::with_source(Registry::default(), source);
    let errors = workspace.assets.preload(&workspace.open(Path::new("a.tmx")).unwrap().map);
    let expected = [
        "16×16 takes its map over the limit",
        "cannot be read",
        "cannot be read",
        "takes its map over the limit",
        "16384×8193 is over the limit",
    ];
    assert_eq!(errors.len(), expected.len());
    for (error, expected) in errors.iter().zip(expected) {
        assert!(error.cause.contains(expected), "{error}");
    }
}
