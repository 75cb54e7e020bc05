//! Files that are missing, malformed or beyond the limits.

use std::io::Write;
use std::sync::Arc;

use base64::Engine;
use playtile::format::{self, atlas::read_atlas, limits};
use playtile::map::{Content, Map, Object, Syntax};
use playtile::project::{AssetCache, Picture, files};

use crate::docs;
use crate::samples::*;
use crate::support::{exits_with, playtile};

fn refusal(source: &str) -> String {
    format::read_map(source.as_bytes()).err().unwrap_or_else(|| panic!("accepted: {source:.300}")).to_string()
}

#[test]
fn missing_files_are_listed_and_nothing_is_lost() {
    let directory = Folder::new();
    let missing = ["crate.tx", "sheet.tsx", "tiles.png"].map(|name| directory.path(name));
    missing.iter().for_each(|path| std::fs::remove_file(path).unwrap());
    let map = directory.map("everything.tmx");
    assert_eq!(AssetCache::default().preload(&map).into_iter().map(|error| error.path).collect::<Vec<_>>(), missing);
    directory.save(&map, "a.tmj");
    assert_same_text(&text(&directory.map("a.tmj"), Syntax::Xml), &directory.text("everything.tmx"), "");

    let (_, warnings) =
        exits_with(0, playtile().arg("render").args(["a.tmj", "a.png"].map(|name| directory.path(name))));
    assert_eq!(warnings.lines().count(), 3, "{warnings}");
    assert!(image::open(directory.path("a.png")).unwrap().into_rgba8().pixels().any(|pixel| pixel[3] > 0));
}

#[test]
fn a_broken_tiled_project_is_named() {
    let directory = Folder::new();
    directory.file("game.tiled-project", "{");
    for (command, output) in [("convert", "out.tmj"), ("render", "out.png")] {
        let (_, warnings) =
            exits_with(0, playtile().arg(command).args([directory.path("everything.tmx"), directory.path(output)]));
        assert!(warnings.contains("game.tiled-project: line 1"), "{warnings}");
    }
}

#[test]
fn malformed_maps_give_line_and_cause() {
    let cases = [
        (String::new(), "the file is empty"),
        ("hello".into(), "line 1: it is neither XML nor JSON"),
        ("<tileset/>".into(), "not a Tiled map but a tileset"),
        (tmx("<layer>")[..30].into(), "line 1: the file is cut short"),
        (tmx("\n<layer>"), "line 4: expected `</layer>`"),
        (tmx("\n<layer opacity=\"half\"/>"), "line 3: `opacity` must be a number, not \"half\""),
        (tmx(&csv_layer("name=\"a\"", "\n1,2,\n3,x\n")), "line 4: layer \"a\": \"x\" is not a tile number"),
        (tmx(&csv_layer("", "1,2,3,4294967296")), "\"4294967296\" is not a tile number"),
        (tmx(&csv_layer("", "1,2,3")), "line 2: layer \"\": it has fewer tiles than its size of 2×2"),
        (tmx(&csv_layer("", "1,2,3,4,5")), "more tiles"),
        (tmx("<layer><data encoding=\"base64\">!!</data></layer>"), "base64 text is damaged"),
        (tmx("<layer><data encoding=\"base64\" compression=\"zlib\">AAAAAAAA</data></layer>"), "data is damaged"),
        (tmx("<layer><data encoding=\"base64\" compression=\"lzma\"/></layer>"), "\"lzma\" is unknown"),
        (tmx_with("orientation=\"round\"", ""), "\"round\" is not an orientation"),
        (tmx_with("width=\"-1\"", ""), "negative"),
        (tmj("\n\"layers\":[,]"), "line 2: expected value"),
        (tmj("\n\"layers\":7"), "line 2: `layers` must be an array"),
        (tmj("\"layers\":[\n{\"type\":\"tilelayer\",\"data\":[1,2,3]}]"), "line 2: layer \"\": it has fewer tiles"),
        (tmj("\"layers\":[{\"type\":\"tilelayer\",\"data\":[1,2,3,{}]}]"), "not a tile number"),
    ];
    for (source, wanted) in cases {
        assert!(refusal(&source).contains(wanted), "{} lacks {wanted}", refusal(&source));
    }
}

#[test]
fn a_failed_command_names_the_file_and_leaves_its_output_alone() {
    let directory = Folder::new();
    let broken = directory.file("broken.tmx", tmx("<layer>"));
    for (command, output) in [("convert", "out.tmj"), ("render", "out.png")] {
        let (_, error) = exits_with(2, playtile().arg(command).arg(&broken).arg(directory.file(output, "before")));
        assert!(error.contains("broken.tmx: line 3"), "{error}");
        assert_eq!(directory.text(output), "before");
    }
}

#[test]
fn decompression_stops_at_the_declared_size() {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&vec![0; 1 << 24]).unwrap();
    let mut packed = packer.finish().unwrap();
    // Damage that only a reader which goes on to the end would meet.
    packed.truncate(packed.len() / 2);
    let text = base64::prelude::BASE64_STANDARD.encode(packed);
    let source = tmx(&format!(r#"<layer><data encoding="base64" compression="zlib">{text}</data></layer>"#));
    assert!(refusal(&source).contains("more tiles than its size"));
}

#[test]
fn maps_beyond_the_limits_are_refused() {
    let chunk = |attributes| tmx_with("infinite=\"1\"", &csv_layer("", &format!("<chunk {attributes}/>")));
    let sources = [
        tmx_with(r#"width="16385" height="16384""#, ""),
        tmx_with(r#"width="262145" height="1""#, ""),
        tmx_with(r#"width="16384" height="16384""#, &"<layer/>".repeat(2)),
        tmx_with(r#"width="262144" height="1""#, &"<layer/>".repeat(33)),
        tmx(&"<group/>".repeat(limits::MAP_LAYERS + 1)),
        tmx(&format!(
            r#"<objectgroup><object><polygon points="{}"/></object></objectgroup>"#,
            "0,0 ".repeat(limits::FILE_ELEMENTS)
        )),
        tmx(r#"<layer width="2000000" height="2000000"/>"#),
        chunk(r#"width="99999" height="99999""#),
        chunk(r#"x="2000000000" width="1" height="1""#),
        tmx(&"<group>".repeat(100_000)),
        tmj(&format!("\"a\":{}", "[".repeat(100_000))),
    ];
    for source in sources {
        assert!(refusal(&source).contains("limit of"), "{}", refusal(&source));
    }
}

#[test]
fn the_deepest_nesting_that_is_allowed_can_be_saved() {
    let depth = limits::NESTING - 2;
    let class_depth = (limits::NESTING - 1) / 2;
    let nest = |start: &str, end: &str, count| tmx(&format!("{}{}", start.repeat(count), end.repeat(count)));
    let sources = [
        nest("<group>", "</group>", depth),
        nest(r#"<properties><property name="a" type="class">"#, "</property></properties>", class_depth),
    ];
    let count_layers = move || sources.map(|source| survives(&source).all_layers().count());
    // The main thread has 1 MiB of stack on Windows and in WebAssembly.
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(count_layers).unwrap();
    assert_eq!(thread.join().unwrap(), [depth, 0]);
}

#[test]
fn a_map_that_could_not_be_read_back_is_not_written() {
    let get_cause = |map: &Map| format::write_map(map, Syntax::Xml, &Default::default()).unwrap_err().cause;
    let mut map = parse(&tmx_with(r#"width="16384" height="16384""#, "<layer/>"));
    assert!(get_cause(&map).contains("limit of 256 MiB"), "{}", get_cause(&map));

    let mut layer = map.new_layer("", Content::Objects(Default::default()));
    layer.objects_mut().unwrap().extend(std::iter::repeat_n(Arc::new(Object::default()), limits::MAP_OBJECTS + 1));
    map.layers = vec![layer];
    assert!(get_cause(&map).contains("524289 objects"), "{}", get_cause(&map));
}

#[test]
fn atlases_files_and_pictures_beyond_the_limits_are_refused() {
    let endless = r#"{"width":1,"height":1,"animations":{"a":{"length":99999999,"row":0}}}"#;
    assert!(read_atlas(endless.as_bytes()).unwrap_err().cause.contains("limit of"));

    let directory = Folder::new();
    std::fs::File::create(directory.path("big.tmx")).unwrap().set_len(limits::FILE_BYTES + 1).unwrap();
    assert!(files::read(&directory.path("big.tmx")).unwrap_err().cause.contains("limit of"));

    let wide = std::fs::read(directory.image("wide.png", limits::IMAGE_SIDE as u32 + 1, 1)).unwrap();
    assert!(Picture::decode(&wide, None).unwrap_err().contains("limit"));

    let paths = ["everything.tmx", "a.png"].map(|name| directory.path(name));
    assert!(exits_with(2, playtile().args(["render", "--scale", "9000"]).args(paths)).1.contains("limit of"));
}

#[test]
fn the_manual_states_the_limits() {
    let rows = [
        ("Bytes in a file", limits::FILE_BYTES),
        ("XML elements, JSON objects and polygon points in a file", limits::FILE_ELEMENTS as u64),
        ("Elements, attributes and JSON values in a file, without cells", limits::FILE_VALUES as u64),
        ("Elements inside one another", limits::NESTING as u64),
        ("Cells along a side of a map, layer or chunk", limits::SIDE_CELLS as u64),
        ("Cells in a layer", limits::LAYER_CELLS),
        ("Cells in all layers of a map, in blocks of 32×32", limits::MAP_CELLS),
        ("Layers in a map", limits::MAP_LAYERS as u64),
        ("Objects in a map", limits::MAP_OBJECTS as u64),
        ("Cells from the origin to a chunk", playtile::map::CELL_RANGE as u64),
        ("Pixels along a side of a tile, a frame or an image that is read", limits::IMAGE_SIDE as u64),
        ("Pixels in an image that is read", limits::IMAGE_PIXELS),
        ("Pixels in all images of a map", limits::TOTAL_IMAGE_PIXELS),
        ("Pixels along a side of a rendered picture", limits::PICTURE_SIDE as u64),
        ("Pixels in a rendered picture", limits::PICTURE_PIXELS),
        ("Bytes in a rendered picture", limits::PICTURE_BYTES),
        ("Frames in an atlas", limits::ATLAS_FRAMES as u64),
        ("Bytes in a world", limits::WORLD_BYTES as u64),
        ("Maps in a world", limits::WORLD_MAPS as u64),
        ("Patterns in a world", limits::WORLD_PATTERNS as u64),
    ];
    let rows = rows.map(|(what, most)| format!("| {what} | {most} |\n")).concat();
    docs::assert_current("docs/formats.md", "limits", &format!("| What | At most |\n|---|---|\n{rows}"));
}
