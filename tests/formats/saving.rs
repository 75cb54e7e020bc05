//! Saving changes only what was edited, and says what a conversion cannot carry.

use playtile::format;
use playtile::geometry::{dvec2, ivec2};
use playtile::map::*;

use crate::samples::*;
use crate::support::{exits_with, playtile};

/// The lines of `after` that `before` does not have in the same place.
fn changed_lines<'t>(before: &str, after: &'t str) -> Vec<&'t str> {
    assert_eq!(before.lines().count(), after.lines().count(), "{after}");
    before.lines().zip(after.lines()).filter(|(old, new)| old != new).map(|(_, new)| new.trim()).collect()
}

#[test]
fn files_come_back_byte_for_byte() {
    let (directory, types) = (Folder::new(), CustomTypes::default());
    for name in ["everything.tmx", "infinite.tmx"] {
        assert_same_text(&text(&directory.map(name), Syntax::Xml), &directory.text(name), name);
    }
    let [tileset, template] = ["sheet.tsx", "crate.tx"].map(|name| directory.text(name).into_bytes());
    assert_eq!(
        format::write_tileset(&format::read_tileset(&tileset).unwrap(), Syntax::Xml, &types).unwrap().bytes,
        tileset
    );
    let read = format::read_template(&template).unwrap();
    assert_eq!(format::write_template(&read, Syntax::Xml, &types).unwrap().bytes, template);
}

#[test]
fn a_map_comes_back_from_the_other_syntax_as_it_was() {
    let directory = Folder::new();
    directory.save(&directory.map("everything.tmx"), "a.tmj");
    assert_same_text(&text(&directory.map("a.tmj"), Syntax::Xml), &directory.text("everything.tmx"), "");
}

#[test]
fn encodings_and_line_ends_survive() {
    let clean = Folder::new().text("everything.tmx");
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", clean.replace("UTF-8", "UTF-16")).encode_utf16().flat_map(to_bytes).collect()
    };
    let variants: [Vec<u8>; 6] = [
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        encoding_rs::WINDOWS_1251.encode(&clean.replace("UTF-8", "windows-1251")).0.into(),
        text(&parse(&clean), Syntax::Json).replace('\n', "\r\n").into(),
    ];
    for (index, bytes) in variants.iter().enumerate() {
        let map = format::read_map(bytes).unwrap();
        assert_eq!(map.properties.get("story").unwrap().as_str(), Some("Один & two\n<three>"));
        assert!(write(&map, map.style.syntax).bytes == *bytes, "variant {index}");
    }
}

#[test]
fn erasing_a_row_changes_one_line() {
    let directory = Folder::new();
    for (syntax, line) in [(Syntax::Xml, "0,0,0,"), (Syntax::Json, "\"data\":[0, 0, 0,")] {
        let before = text(&directory.map("everything.tmx"), syntax);
        let mut map = parse(&before);
        (0..3).for_each(|x| map.layers[0].grid_mut().unwrap().set(ivec2(x, 0), Gid::EMPTY));
        assert_eq!(changed_lines(&before, &text(&map, syntax)), [line]);
    }
}

#[test]
fn moving_an_object_changes_its_line_and_keeps_every_digit() {
    let directory = Folder::new();
    let mut map = directory.map("everything.tmx");
    map.edit_objects(|object| object.id == 9, |object| object.position = dvec2(1234567.125, 1.0 / 3.0));
    assert_eq!(
        changed_lines(&directory.text("everything.tmx"), &text(&map, Syntax::Xml)),
        [r#"<object id="9" template="crate.tx" x="1234567.125" y="0.3333333333333333" rotation="0"/>"#]
    );
}

#[test]
fn a_new_offset_has_both_parts() {
    let mut map = parse(&tmx("<imagelayer/>"));
    map.layers[0].offset.y = 5.0;
    assert!(text(&map, Syntax::Xml).contains(r#"<imagelayer offsetx="0" offsety="5"/>"#));
}

#[test]
fn a_compressed_layer_keeps_its_text_until_its_cells_differ() {
    // Stored without compression, as no writer at the usual level would.
    let packed = "eAEBEADv/wEAAAAAAAAAAAAAAAIAAAAAKAAE";
    let mut map = parse(&tmx(&format!(r#"<layer><data encoding="base64" compression="zlib">{packed}</data></layer>"#)));
    for (gid, is_kept) in [(3, false), (1, true)] {
        map.layers[0].grid_mut().unwrap().set(ivec2(0, 0), Gid(gid));
        for (syntax, _) in SYNTAXES {
            assert_eq!(text(&map, syntax).replace("\\/", "/").contains(packed), is_kept);
            assert_eq!(parse(&text(&map, syntax)), map);
        }
    }
}

#[test]
fn a_copy_of_a_layer_is_saved_with_its_own_cells() {
    let mut map = parse(&tmx(r#"<layer><data encoding="base64" compression="zlib"/></layer>"#));
    map.layers.push(map.layers[0].clone());
    map.layers[1].grid_mut().unwrap().set(ivec2(1, 1), Gid(2));
    assert_eq!(parse(&text(&map, Syntax::Xml)), map);
}

#[test]
fn a_large_compressed_layer_is_one_stream() {
    for encoding in [CellEncoding::Zlib, CellEncoding::Gzip, CellEncoding::Zstd] {
        let mut map = Map::new(ivec2(1100, 700), ivec2(4, 4));
        let mut tiles = TileLayer::default();
        *tiles.encoding = encoding;
        map.cell_bounds().cells().step_by(7).for_each(|cell| tiles.grid.set(cell, Gid((cell.x ^ cell.y) as u32)));
        map.layers.push(Layer { size: map.size, ..Layer::new("", Content::Tiles(tiles)) });
        assert!(parse(&text(&map, Syntax::Xml)) == map, "{encoding:?}");
    }
}

const UNKNOWN_XML: &str = r#"<!-- top -->
<map version="1.10" mine="1" orientation="orthogonal" width="1" height="1" tilewidth="4" tileheight="4">
 <plugin a="1">
  <part>text</part>
 </plugin>
 <objectgroup name="a" mode="future">
  <!-- inside -->
  <object id="1" x="1.50" y="2" weight="9">
   <ellipse round="very"/>
  </object>
 </objectgroup>
</map>
"#;

#[test]
fn unknown_xml_survives_an_edit() {
    let mut map = parse(UNKNOWN_XML);
    map.edit_objects(|_| true, |object| object.position.y = 3.0);
    assert_eq!(text(&map, Syntax::Xml), UNKNOWN_XML.replace("y=\"2\"", "y=\"3\""));
}

#[test]
fn unknown_json_survives_an_edit() {
    let source = tmj(r#""zebra":{"b":[1,null,2.5],"data":[1,2]},"layers":[{"type":"group","mine":true,"name":"a"}]"#);
    let mut map = parse(&source);
    map.layers[0].name = "b".into();
    assert_eq!(text(&map, Syntax::Json), source.replace("\"a\"", "\"b\""));
}

#[test]
fn a_conversion_carries_unknown_data_or_names_it() {
    let written = write(&parse(UNKNOWN_XML), Syntax::Json);
    let json: serde_json::Value = serde_json::from_slice(&written.bytes).unwrap();
    assert_eq!([&json["mine"], &json["plugin"]["a"], &json["layers"][0]["objects"][0]["weight"]], ["1", "1", "9"]);
    assert_eq!(json["layers"][0]["mode"], "future");
    for subject in ["`plugin`", "`round`", "a comment in a layer", "A comment outside the root"] {
        assert!(written.notes.iter().any(|note| note.contains(subject)), "{subject}: {:?}", written.notes);
    }
}

#[test]
fn a_conversion_names_member_types_that_no_project_declares() {
    let notes = write(&Folder::new().map("everything.tmx"), Syntax::Json).notes.join("\n");
    assert!(["`key`", "`sound`", "`speed`"].iter().all(|member| notes.contains(member)), "{notes}");
}

#[test]
fn tiles_outside_a_finite_map_are_named() {
    let mut map = parse(&tmx(&csv_layer("name=\"ground\"", "1,1,1,1")));
    map.size = ivec2(1, 2);
    assert_eq!(write(&map, Syntax::Xml).notes, ["Layer \"ground\" has tiles outside the map, which are left out"]);
}

#[test]
fn overrides_that_tiled_ignores_are_named() {
    let directory = Folder::new();
    let edits: [fn(&mut Object); 2] = [|object| object.name.clear(), |object| object.size.x = 0.0];
    for (edit, field) in edits.into_iter().zip(["name", "size"]) {
        let mut map = directory.map("everything.tmx");
        map.edit_objects(|object| object.instance.is_some(), edit);
        assert!(matches!(&directory.save(&map, "a.tmx")[..], [note] if note.contains(field)));
    }
}

#[test]
fn convert_rebases_every_path() {
    let directory = Folder::new();
    exits_with(0, playtile().arg("convert").args([directory.path("everything.tmx"), directory.path("sub/Ü.TMJ")]));
    let saved = directory.text("sub/Ü.TMJ").replace("\\/", "/");
    for path in ["sheet.tsx", "crate.tx", "tiles.png", "sounds/creak.ogg", "out/level.tmj"] {
        assert!(saved.contains(&format!("\"../{path}\"")), "{path}");
    }
    directory.save(&directory.map("sub/Ü.TMJ"), "back.tmx");
    assert_same_text(&directory.text("back.tmx"), &directory.text("everything.tmx"), "");
}

#[test]
fn a_tile_object_without_a_size_gets_that_of_its_tile_when_converted_to_json() {
    let map =
        parse(&tmx(&format!(r#"{SHEET}<objectgroup><object gid="1"/><object gid="1" width="9"/></objectgroup>"#)));
    let get_sizes =
        |syntax| parse(&text(&map, syntax)).objects().map(|object| object.size.to_array()).collect::<Vec<_>>();
    assert_eq!(get_sizes(Syntax::Json), [[4.0, 4.0], [9.0, 4.0]]);
    assert_eq!(get_sizes(Syntax::Xml), [[0.0, 0.0], [9.0, 0.0]]);
}
