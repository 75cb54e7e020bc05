//! Forms of Tiled's files that loaders get wrong.

use playtile::geometry::{Color, IRect, dvec2, ivec2};
use playtile::map::*;
use playtile::project::AssetCache;

use crate::samples::*;

fn with_objects(objects: &str) -> String {
    tmx(&format!("{SHEET}<objectgroup>{objects}</objectgroup>"))
}

fn with_properties(properties: &str) -> Properties {
    survives(&tmx(&format!("<properties>{properties}</properties>"))).properties
}

fn tiles(map: &Map) -> Vec<([i32; 2], u32)> {
    let mut tiles: Vec<_> = map.layers[0].grid().unwrap().tiles().map(|(cell, gid)| (cell.into(), gid.0)).collect();
    tiles.sort_unstable();
    tiles
}

#[test]
fn flip_bits_on_an_object_are_no_part_of_its_tile() {
    let map = survives(&with_objects(r#"<object id="1" gid="3221225474"/>"#));
    let tile = map.tile_of(objects(&map)[0]).unwrap();
    assert_eq!((tile.id, tile.gid.flags()), (1, Gid::FLIP_X | Gid::FLIP_Y));
}

#[test]
fn tiled_1_9_says_class_for_type() {
    let mut map = survives(&with_objects(r#"<object id="1" class="door"/><object id="2"/>"#).replace("1.10", "1.9"));
    assert_eq!(objects(&map)[0].class, "door");
    map.edit_objects(|object| object.id == 2, |object| object.class = "key".into());
    let saved = text(&map, Syntax::Xml);
    assert!(saved.contains(r#"id="1" class="door""#) && saved.contains(r#"id="2" class="key""#), "{saved}");
}

#[test]
fn duplicate_and_absent_ids_stay_and_new_ids_avoid_them() {
    let mut map = survives(&with_objects(r#"<object id="7" name="a"/><object id="7" name="b"/><object name="c"/>"#));
    assert_eq!(objects(&map).iter().map(|object| object.id).collect::<Vec<_>>(), [7, 7, 0]);
    assert_ne!(*objects(&map)[0].key, *objects(&map)[1].key);
    assert_eq!(map.take_object_ids(1), 8);
}

#[test]
fn a_tile_object_without_a_size_has_that_of_its_tile() {
    let map = survives(&with_objects(r#"<object gid="1" x="1" y="6"/>"#));
    let bounds = map.place(&map.projection(), objects(&map)[0]).bounds();
    assert_eq!((bounds.min, bounds.max), (dvec2(1.0, 2.0), dvec2(5.0, 6.0)));
    assert!(text(&map, Syntax::Xml).contains(r#"<object gid="1" x="1" y="6"/>"#));
}

#[test]
fn an_instance_overrides_with_default_values_and_inherits_the_rest() {
    let directory = Folder::new();
    directory.file(
        "a.tmx",
        with_objects(r#"<object template="crate.tx" rotation="0" visible="1"/><object template="crate.tx"/>"#),
    );
    directory.save(&directory.map("a.tmx"), "b.tmj");
    directory.save(&directory.map("b.tmj"), "c.tmx");
    for name in ["a.tmx", "b.tmj", "c.tmx"] {
        let map = directory.map(name);
        let seen = |object: &&Object| (object.name.to_string(), object.size.x, object.rotation, object.visible);
        let seen: Vec<_> = objects(&map).iter().map(seen).collect();
        assert_eq!(seen, [("crate".into(), 4.0, 0.0, true), ("crate".into(), 4.0, 90.0, false)], "{name}");
    }
    assert!(!directory.text("c.tmx").contains("\"crate\""), "what is inherited is not written");
}

#[test]
fn a_template_brings_a_tileset_that_the_map_lacks() {
    let directory = Folder::new();
    directory.file("a.tmx", tmx(r#"<objectgroup><object template="crate.tx"/></objectgroup>"#));
    let map = directory.map("a.tmx");
    let tile = map.tile_of(objects(&map)[0]).unwrap();
    assert_eq!((&*tile.tileset.name, tile.id, map.class_of(objects(&map)[0])), ("sheet", 3, "block"));
    assert!(!text(&map, Syntax::Xml).contains("tileset"));
}

#[test]
fn ids_of_a_collection_have_gaps_and_exceed_its_count() {
    let mut map = Folder::new().map("everything.tmx");
    let tile = map.tile(Gid(12)).unwrap();
    assert_eq!((tile.tileset.tile_count, tile.id, tile.tileset.declared_size(7)), (Some(2), 7, ivec2(3, 5)));
    map.layers.clear();
    assert_eq!(map.add_tileset("", Default::default()), 13);
}

#[test]
fn the_picture_decides_how_a_sheet_is_cut() {
    let directory = Folder::new();
    directory.image("leftover.png", 11, 10);
    let stated = [
        ("", r#"source="tiles.png""#),
        (r#"columns="0" tilecount="4""#, r#"source="tiles.png" width="8" height="8""#),
        (r#"columns="-1" tilecount="-1""#, r#"source="tiles.png" width="-1" height="-1""#),
        (r#"columns="4" tilecount="16""#, r#"source="tiles.png" width="16" height="16""#),
        (r#"columns="2""#, r#"source="leftover.png" width="11" height="10""#),
    ];
    for (counts, image) in stated {
        let source =
            tmx(&format!(r#"<tileset firstgid="1" tilewidth="4" tileheight="4" {counts}><image {image}/></tileset>"#));
        assert!(text(&survives(&source), Syntax::Xml).contains(counts));
        directory.file("a.tmx", source);
        let art = AssetCache::default().art(&directory.map("a.tmx").tilesets[0].tileset);
        assert_eq!(art.ids, [0, 1, 2, 3], "{counts} {image}");
        assert_eq!(art.pixels(3).unwrap().area, IRect::new(ivec2(4, 4), ivec2(4, 4)));
    }
}

#[test]
fn chunks_may_be_negative_large_or_absent() {
    let infinite = |chunks: &str| survives(&tmx_with(r#"infinite="1""#, &csv_layer("", chunks)));
    assert_eq!(tiles(&infinite("")), []);
    for side in [16, 32] {
        let cells = format!("1,{}2", "0,".repeat(side as usize * side as usize - 2));
        let map =
            infinite(&format!(r#"<chunk x="-{side}" y="-{side}" width="{side}" height="{side}">{cells}</chunk>"#));
        assert_eq!(tiles(&map), [([-side, -side], 1), ([-1, -1], 2)], "a tile in each corner");
        assert_eq!(map.cell_bounds(), IRect::new(ivec2(-side, -side), ivec2(side, side)));
    }
}

#[test]
fn an_infinite_json_layer_without_chunks_begins_at_its_start() {
    let layer = r#"{"type":"tilelayer","startx":-3,"starty":5,"width":2,"height":1,"data":[1,2]}"#;
    let map = survives(&tmj(&format!(r#""infinite":true,"layers":[{layer}]"#)));
    assert_eq!(tiles(&map), [([-3, 5], 1), ([-2, 5], 2)]);
}

#[test]
fn every_encoding_gives_the_same_cells() {
    let layers = [
        r#"<data><tile gid="1"/><tile/><tile gid="0"/><tile gid="2147483650"/></data>"#,
        "<data encoding=\"csv\">\r\n 1 , 0,\r\n\t0,2147483650,\r\n</data>",
        "<data encoding=\"base64\">AQAAAAAAAAAA\n  AAAAAgAAgA==</data>",
        r#"<data encoding="base64" compression="zlib">eJxjZEAAJgaGBgAAqACE</data>"#,
        r#"<data encoding="base64" compression="gzip">H4sIAAAAAAACA2NkQAAmBoYGAG+RYgUQAAAA</data>"#,
        r#"<data encoding="base64" compression="zstd">KLUv/SAQgQAAAQAAAAAAAAAAAAAAAgAAgA==</data>"#,
    ];
    for data in layers {
        assert_eq!(tiles(&survives(&tmx(&format!("<layer>{data}</layer>")))), [([0, 0], 1), ([1, 1], 0x8000_0002)]);
    }
    let layers = [
        r#""data":[1,0,0,2147483650]"#,
        r#""data" : [ 1 , 0.0 , "0" , -2147483646 ]"#,
        r#""data":"AQAAAAAAAAAAAAAAAgAAgA==","encoding":"base64","compression":"""#,
    ];
    for data in layers {
        let map = survives(&tmj(&format!(r#""layers":[{{"type":"tilelayer",{data}}}]"#)));
        assert_eq!(tiles(&map), [([0, 0], 1), ([1, 1], 0x8000_0002)]);
    }
}

#[test]
fn a_property_of_several_lines_is_element_text() {
    let mut map =
        survives(&tmx("<properties><property name=\"a\">one\r\n two &amp; <![CDATA[<3]]></property></properties>"));
    assert_eq!(map.properties.get("a").unwrap().as_str(), Some("one\n two & <3"));
    map.properties.set("b", PropertyValue::String("x\ny".into()));
    map.properties.set("c", PropertyValue::String("\n".into()));
    let saved = text(&map, Syntax::Xml);
    assert!(saved.contains("<property name=\"b\">x\ny</property>"), "{saved}");
    assert!(saved.contains(r#"value="&#10;""#), "Tiled passes over text that is only white space: {saved}");
}

#[test]
fn a_colour_may_be_empty() {
    let properties = with_properties(r#"<property name="a" type="color" value=""/>"#);
    assert_eq!(properties.get("a"), Some(&PropertyValue::Color(None)));
    assert_eq!(survives(&tmx_with(r#"backgroundcolor="""#, "")).background, None);
}

#[test]
fn only_a_colour_key_may_lack_its_hash() {
    let map = survives(&tmx(r#"<imagelayer tintcolor="123456"><image source="a.png" trans="123456"/></imagelayer>"#));
    assert_eq!(map.layers[0].tint, None);
    assert_eq!(AssetCache::images_of(&map)[0].1.color_key, Some(Color([0x12, 0x34, 0x56, 255])));
}

#[test]
fn the_last_of_two_properties_with_one_name_counts() {
    let mut properties = with_properties(r#"<property name="a" value="1"/><property name="a" value="2"/>"#);
    assert_eq!(properties.get("a").unwrap().as_str(), Some("2"));
    properties.set("a", PropertyValue::Int(3));
    assert_eq!(properties.get("a"), Some(&PropertyValue::Int(3)));
}

#[test]
fn a_nested_class_whose_default_is_empty_keeps_its_type() {
    let types = playtile::format::read_custom_types(Folder::new().text("game.tiled-project").as_bytes()).unwrap();
    let door = &types.classes["Door"];
    assert_eq!(door.color, Some(Color([0x33, 0x66, 0x99, 255])));
    assert_eq!(door.members.0[0].custom_type, "Lock");
    assert_eq!(door.members.get("lock"), Some(&PropertyValue::Class(Properties::default())));
    assert_eq!(types.enums["Side"].values, ["left", "right"]);
}

#[test]
fn class_members_in_json_take_their_types_from_the_project() {
    let directory = Folder::new();
    let map = directory.map("everything.tmx");
    assert_eq!(directory.save(&map, "everything.tmj"), [""; 0]);
    assert_eq!(directory.map("everything.tmj"), map);
}

#[test]
fn old_json_has_objects_for_properties_and_tiles() {
    let map = survives(&Folder::new().text("old.json"));
    assert_eq!(map.properties.get("music"), Some(&PropertyValue::File("a.ogg".into())));
    assert_eq!(map.properties.get("speed"), Some(&PropertyValue::Float(2.0)));
    let tileset = &map.tilesets[0].tileset;
    assert_eq!(tileset.tiles.get(1).unwrap().properties.get("solid"), Some(&PropertyValue::Bool(true)));
    assert_eq!(tileset.tiles.get(3).unwrap().properties.get("kind").unwrap().as_str(), Some("lava"));
    assert_eq!(tileset.terrain_sets()[0].tiles[0].id, WangId([0, 0, 0, 1, 0, 1, 0, 1]));
    assert_eq!(write(&map, Syntax::Json).notes, [playtile::format::UPGRADE_NOTE]);
}

#[test]
fn a_version_is_an_integer_a_float_or_a_string() {
    for (spelt, version) in [("1", "1"), ("1.2", "1.2"), ("\"1.10\"", "1.10")] {
        let map = survives(&tmj(&format!(r#""version":{spelt},"layers":[]"#)));
        assert_eq!(map.version, version);
        assert!(text(&map, Syntax::Json).contains(&format!("\"version\":{spelt},")));
    }
}

#[test]
fn hexadecimal_wang_ids_count_edges_and_corners_apart() {
    let map = survives(&Folder::new().text("infinite.tmx"));
    let set = &map.tilesets[0].tileset.terrain_sets()[0];
    assert_eq!(set.colors.iter().map(|color| &*color.name).collect::<Vec<_>>(), ["road", "grass", "sand"]);
    assert_eq!((set.kind, set.tiles[0].id), (Some(WangKind::Mixed), WangId([1, 2, 0, 2, 0, 2, 0, 3])));
}

#[test]
fn a_doctype_is_kept_and_its_entities_are_not_expanded() {
    let doctype = "<!DOCTYPE map [<!ENTITY big \"lots\">]>\n";
    assert!(text(&survives(&format!("{doctype}{}", tmx(""))), Syntax::Xml).starts_with(doctype));
    let using = format!("{doctype}{}", tmx_with("class=\"&big;\"", ""));
    let error = playtile::format::read_map(using.as_bytes()).unwrap_err();
    assert!(error.line == Some(2) && error.cause.contains("entity"), "{error}");
}

#[test]
fn syntaxes_mix_between_maps_tilesets_and_templates() {
    use playtile::format::{read_template, read_tileset, write_template, write_tileset};
    let (directory, types) = (Folder::new(), CustomTypes::default());
    let tileset = read_tileset(directory.text("sheet.tsx").as_bytes()).unwrap();
    directory.file("sheet.tsj", write_tileset(&tileset, Syntax::Json, &types).unwrap().bytes);
    let template = read_template(directory.text("crate.tx").as_bytes()).unwrap();
    directory.file("crate.tj", write_template(&template, Syntax::Json, &types).unwrap().bytes);
    directory.file("mixed.tmx", directory.text("everything.tmx").replace(".tsx", ".tsj").replace(".tx", ".tj"));
    let [mixed, plain] = ["mixed.tmx", "everything.tmx"].map(|name| directory.map(name));
    assert_eq!(mixed.tilesets[0].tileset, plain.tilesets[0].tileset);
    assert_eq!(objects(&mixed)[8].template().unwrap(), objects(&plain)[8].template().unwrap());
}

#[test]
fn rotation_uses_libm_so_that_levels_are_identical_on_every_platform() {
    let map = parse(&tmx(""));
    for rotation in (1..3600).map(|tenths| f64::from(tenths) / 10.0) {
        let placement = map.place(&map.projection(), &playtile::map::Object { rotation, ..Default::default() });
        let (sine, cosine) = libm::sincos(rotation.to_radians());
        assert_eq!(placement.plane_from_local.matrix2.x_axis, dvec2(cosine, sine), "{rotation}");
    }
}
