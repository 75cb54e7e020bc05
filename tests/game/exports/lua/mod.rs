//! The Lua export, and its comparison with Tiled's in a real interpreter.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use playtile::geometry::IVec2;
use playtile::map::Map;
use playtile::project::{Workspace, export_mark, files};
use rayon::prelude::*;

use super::{ExportFixture, export_map, list_complete_corpus_maps, read_tree};
use crate::support::{copy_directory, exits_with, in_tree, shared, tiled};

/// The fields that Tiled has added since 1.8.
const NEWER_FIELDS: [&str; 6] = ["class", "tilerendersize", "fillmode", "opacity", "wangsettype", "mode"];

/// Text that would end a string, a long string or a comment if it were written as it is.
const SPECIAL_TEXT: &str = "\"..os.exit(1)..\" ]] ]=] \\ \\\" --\n\r\t\u{7f}1 名前";

/// Creates `map.tmx`, which has [`SPECIAL_TEXT`] for every name and text, and a gap between its GID ranges.
fn create_lua_fixture() -> ExportFixture {
    let fixture = ExportFixture::empty();
    copy_directory(&in_tree("tests/game/exports/godot/source"), &fixture.path("."));
    let map = r#"<map class="TEXT" orientation="hexagonal" width="2" height="1" tilewidth="16" tileheight="16">
        <properties>
            <property name="TEXT" value="TEXT"/><property name="end" value="12"/>
            <property name="ratio" type="float" value="0.123456789"/><property name="link" type="object" value="1"/>
        </properties>
        <tileset firstgid="1" source="sheet.tsx"/><tileset firstgid="100" source="collection.tsx"/>
        <layer name="TEXT"><data encoding="csv">268435458,103</data></layer>
        <objectgroup name="nil">
            <object id="1" name="TEXT" type="TEXT" x="1.23456789" y="12345678.9"><text>TEXT</text></object>
        </objectgroup></map>"#;
    let xml_text: String = SPECIAL_TEXT.chars().map(|character| format!("&#{};", u32::from(character))).collect();
    fixture.write("map.tmx", &map.replace("TEXT", &xml_text));
    fixture
}

#[test]
fn the_export_has_contiguous_gids_and_tileds_numbers() {
    let fixture = create_lua_fixture();
    assert_eq!(fixture.run(0, "export map.tmx out/map.lua").1, "");
    let text = fixture.read("out/map.lua");
    let expected_parts = [
        "firstgid = 9,",
        "268435458,12\n",
        "image = \"../sheet.png\",",
        "x = 1.23457,",
        "y = 12345679,",
        "[\"ratio\"] = 0.123456789",
        "[\"end\"] = \"12\",",
    ];
    for expected in expected_parts {
        assert!(text.contains(expected), "{expected} is missing from:\n{text}");
    }

    fixture.replace("map.tmx", ",103", ",100");
    fixture.run(0, "export map.tmx out/map.lua");
    fixture.replace("out/map.lua", "268435458,9", "1,1");
    assert!(fixture.run(2, "export map.tmx out/map.lua").1.contains("edited since"));
}

#[test]
#[ignore = "needs Lua"]
fn names_and_texts_stay_strings() {
    let fixture = create_lua_fixture();
    fixture.run(0, "export map.tmx map.lua");
    let script = r#"local map = assert(loadfile("map.lua", "t", {}))()
        local object = map.layers[2].objects[1]
        assert(map.layers[2].name == "nil" and map.properties["end"] == "12" and map.properties.link.id == 1)
        io.write(map.class, map.properties[map.class], map.layers[1].name, object.name, object.type, object.text)"#;
    let (output, _) = exits_with(0, Command::new("lua5.4").args(["-e", script]).current_dir(fixture.path(".")));
    assert_eq!(output, SPECIAL_TEXT.repeat(6));
}

/// Replaces each base64 string of cells in the file at `path` by the checksum of the decompressed cells.
fn replace_encoded_cells(path: &Path) {
    let convert_line = |line: &str| {
        let Some(literal) = line.trim_start().strip_prefix("data = \"") else { return line.to_owned() };
        let (text, rest) = literal.split_once('"').unwrap();
        let bytes = base64::engine::general_purpose::STANDARD.decode(text).unwrap();
        let mut reader: Box<dyn Read> = match &bytes[..] {
            bytes @ [0x1f, 0x8b, ..] => Box::new(flate2::read::GzDecoder::new(bytes)),
            bytes @ [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::new(bytes).unwrap()),
            bytes @ [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Box::new(flate2::read::ZlibDecoder::new(bytes)),
            bytes => Box::new(bytes),
        };
        let mut cells = Vec::new();
        reader.read_to_end(&mut cells).unwrap();
        format!("data = \"{}\"{rest}", export_mark::compute_checksum(&cells))
    };
    let lines: Vec<_> = std::fs::read_to_string(path).unwrap().lines().map(convert_line).collect();
    std::fs::write(path, lines.join("\n")).unwrap();
}

/// Whether a line of `compare.lua` is about a class or list value, whose members Tiled drops if it lacks the type.
fn is_undeclared_value(difference: &str) -> bool {
    let Some((_, property)) = difference.split_once(".properties.") else { return false };
    property.split_once(": ").is_some_and(|(path, values)| path.contains('.') || values.starts_with("table: "))
}

/// Whether a line of `compare.lua` is about a value that Tiled 1.8 cannot read from `map` or does not write.
fn is_newer_value(difference: &str, map: &Map) -> bool {
    let has_subrectangles =
        map.described_tiles().filter_map(|tile| tile.tile()).any(|tile| tile.crop_size != IVec2::ZERO);
    let newer_values = ["version: ", ".repeatx: true", ".repeaty: true", ".shape: capsule"];
    let size_fields = [".x: ", ".y: ", "width: ", "height: "];
    newer_values.iter().any(|value| difference.contains(value))
        || (has_subrectangles
            && difference.starts_with("map.tilesets.")
            && size_fields.iter().any(|field| difference.contains(field)))
}

/// Asserts that the table of each corpus map equals the one from Tiled's `program`, which lacks `newer_fields`.
fn compare_corpus(program: &str, newer_fields: &[&str]) {
    let fixture = ExportFixture::empty();
    copy_directory(&shared("corpus"), &fixture.path("corpus"));
    // Tiled 1.8 cannot load a project from the command line.
    for path in read_tree(&fixture.path("corpus")).keys().filter(|path| files::extension(path) == "tiled-project") {
        std::fs::remove_file(fixture.path("corpus").join(path)).unwrap();
    }
    let compare_map = |(index, map): (usize, &PathBuf)| {
        let source = fixture.path(".").join(map.strip_prefix(shared(".")).unwrap());
        let workspace = Workspace::default();
        let map = workspace.open(&source).unwrap().map;
        // Tiled's automapping tiles have another image than ours.
        if map.tilesets.iter().any(|slot| slot.source.ends_with(files::SPECIAL_TILESET)) {
            return None;
        }
        let paths = ["expected", "actual"].map(|name| fixture.path(&format!("{index}-{name}.lua")));
        let options =
            ["--resolve-types-and-properties", "--detach-templates", "--embed-tilesets", "--export-map", "lua"];
        tiled(program).args(options).arg(&source).arg(&paths[0]).output().unwrap().status.success().then_some(())?;
        export_map(&workspace, "lua", &source, &paths[1]);
        for path in &paths {
            replace_encoded_cells(path);
        }
        let mut command = Command::new("lua5.4");
        let (output, _) =
            exits_with(0, command.arg(in_tree("tests/game/exports/lua/compare.lua")).args(paths).args(newer_fields));
        let is_exempt =
            |line: &str| is_undeclared_value(line) || (!newer_fields.is_empty() && is_newer_value(line, &map));
        Some(output.lines().find(|line| !is_exempt(line)).map(|line| format!("{}: {line}", source.display())))
    };
    let maps = list_complete_corpus_maps();
    let results: Vec<_> = maps.par_iter().enumerate().filter_map(compare_map).collect();
    let failures: Vec<_> = results.iter().flatten().cloned().collect();
    println!("compared {} of {} maps; {} differ", results.len(), maps.len(), failures.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(results.len() + 3 >= maps.len(), "too few maps were compared");
}

#[test]
#[ignore = "needs ../shared, Tiled and Lua"]
fn tables_of_the_corpus_equal_tileds() {
    compare_corpus("tiled", &NEWER_FIELDS);
}

mod peers {
    #[test]
    #[ignore = "needs ../shared, Tiled 1.12 and Lua"]
    fn tables_of_the_corpus_equal_tileds_in_every_field() {
        let peers = std::env::var("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Tiled 1.12");
        super::compare_corpus(&format!("{peers}/tiled"), &[]);
    }
}
