//! The output of each format.

use playtile::map::Gid;
use playtile::project::Workspace;
use serde_json::{Value, json};

use super::{ExportFixture, read_tree};
use crate::level_builder::{FIRST, LevelBuilder};

#[test]
fn every_format_is_deterministic() {
    let fixture = ExportFixture::new();
    for format in playtile::export::FORMATS.iter().map(|format| format.name) {
        let [first, second] = ["a", "b"].map(|copy| {
            fixture.run(0, &format!("export game {format}-{copy} --format {format}"));
            read_tree(&fixture.path(&format!("{format}-{copy}")))
        });
        assert!(first.len() > if format == "web" { 0 } else { 2 } && first == second, "{format}");
    }
}

#[test]
fn csv_has_layers_collision_entities_and_zones_and_says_what_it_drops() {
    let fixture = ExportFixture::new();
    let level =
        LevelBuilder::new("platformer", &["P..G..", "#=H^B<"]).put("message", 1, 0, json!({ "text": "=1+1, twice" }));
    let map =
        level.put("", 2, 0, json!({})).tmx().replace(r#"<layer id="1" name="tiles""#, r#"<layer id="1" name="../up""#);
    fixture.write("game/two.tmx", &map);
    assert!(fixture.run(0, "export game/two.tmx out --format csv").1.contains("left out"));
    assert_eq!(fixture.read("out/collision.csv"), "0,0,0,0,0,0\n1,2,3,4,5,6\n");
    assert_eq!(fixture.read("out/_up.csv"), "0,0,0,0,0,0\n1,2,3,4,5,6\n");
    assert_eq!(fixture.read("out/entities.csv"), "id,kind,name,layer,x,y,width,height\n1,player,,objects,0,0,16,16\n");
    assert!(fixture.read("out/zones.csv").ends_with("10,message,,objects,16,0,16,16,\"'=1+1, twice\"\n"));
}

#[test]
fn browserquest_takes_zones_drawn_in_the_editor() {
    let fixture = ExportFixture::new();
    let level = LevelBuilder::field("browserquest").zone("roaming", [4, 2, 3, 5], json!({ "creature": "crab" }));
    let level =
        level.put("door", 1, 1, json!({ "target": FIRST + 2 })).put("chest", 8, 9, json!({ "items": "axe,cake" }));
    level.save(&fixture.path("quest"), "world.tmx");
    assert!(fixture.run(0, "export quest out --format browserquest").1.contains("`player`"));
    let server: Value = serde_json::from_str(&fixture.read("out/world_server.json")).unwrap();
    let roaming = json!([{ "id": 0, "x": 4, "y": 2, "width": 3, "height": 5, "type": "crab", "nb": 3 }]);
    assert_eq!(
        (&server["roamingAreas"], &server["staticChests"]),
        (&roaming, &json!([{ "x": 8, "y": 9, "i": [65, 39] }]))
    );
    assert_eq!([&server["doors"][0]["tx"], &server["doors"][0]["ty"]], [8, 9]);
    assert_eq!(
        fixture.read("out/world_client.js"),
        format!("var mapData = {};\n", fixture.read("out/world_client.json"))
    );
}

#[test]
fn in_browserquest_a_room_is_the_view_beyond_its_doors() {
    let fixture = ExportFixture::new();
    let level = LevelBuilder::new("browserquest", &[[b'.'; 70]; 40]).put("door", 3, 3, json!({ "target": FIRST + 1 }));
    let level = level.put("door", 45, 30, json!({ "target": FIRST })).zone("room", [33, 20, 30, 14], json!({}));
    level.save(&fixture.path("bq"), "one.tmx");
    fixture.write("bq/one.tmx", &level.tmx().replace("name=\"objects\"", "name=\"objects\" offsetx=\"32\""));
    assert_eq!(fixture.run(0, "export bq/one.tmx out --format browserquest").1, "");
    let doors = serde_json::from_str::<Value>(&fixture.read("out/world_client.json")).unwrap()["doors"].take();
    assert_eq!(["x", "tx", "ty", "tcx", "tcy"].map(|key| doors[0][key].clone()), [5, 47, 30, 40, 27]);
    assert!(doors[1]["tcx"].is_null());
    for name in ["quest/client/maps/a.txt", "quest/server/maps/a.txt"] {
        fixture.write(name, "");
    }
    fixture.run(0, "export bq/one.tmx quest --format browserquest");
    assert_eq!(fixture.read("quest/server/maps/world_server.json"), fixture.read("out/world_server.json"));
}

#[test]
fn overlapping_gid_ranges_become_disjoint() {
    let fixture = ExportFixture::from_case("grown-tileset-overlap");
    for output in ["out.json", "out.tmx"] {
        assert!(fixture.run(0, &format!("export map.tmx {output}")).1.contains("`t2` changes from 2 to 3"));
        let map = Workspace::default().open(&fixture.path(output)).unwrap().map;
        assert!(map.tilesets.iter().map(|slot| slot.first_gid).eq([1, 3]));
        assert!(map.layers[0].grid().unwrap().tiles().map(|(_, gid)| gid).eq([1, 3, 4].map(Gid)));
    }
}

#[test]
fn missing_and_duplicate_ids_are_assigned() {
    let fixture = ExportFixture::from_case("missing-ids-in-export");
    fixture.replace(
        "m.tmx",
        "</objectgroup>",
        r#"<object id="7" x="0" y="0"/><object id="7" x="1" y="0"/></objectgroup>"#,
    );
    for output in ["out.json", "out.tmx"] {
        fixture.run(0, &format!("export m.tmx {output}"));
        let map = Workspace::default().open(&fixture.path(output)).unwrap().map;
        assert!(map.layers.iter().map(|layer| layer.id).eq([1, 2]));
        assert!(map.objects().map(|object| object.id).eq([8, 7, 9]));
        assert_eq!((map.next_layer_id, map.next_object_id, map.tiled_version.as_str()), (3, 10, "1.12.1"));
    }
}

#[test]
fn a_stray_gid_is_removed_unless_the_tileset_image_is_missing() {
    let fixture = ExportFixture::from_case("phaser-stray-tile");
    assert!(fixture.run(0, "export map.tmx out.json").1.contains("GID 6"));
    assert_eq!(fixture.read_json("out.json")["layers"][0]["data"], json!([1, 2, 0, 0]));
    std::fs::remove_file(fixture.path("sheet.png")).unwrap();
    assert!(fixture.run(0, "export map.tmx out.json").1.contains("sheet.png"));
    assert_eq!(fixture.read_json("out.json")["layers"][0]["data"], json!([1, 2, 0, 6]));
}

#[test]
fn an_empty_collection_has_a_tiles_array() {
    let fixture = ExportFixture::from_case("phaser-empty-collection");
    assert_eq!(fixture.run(0, "export map.tmx out.json").1, "");
    assert_eq!(fixture.read_json("out.json")["tilesets"][1]["tiles"], json!([]));
}

#[test]
fn json_states_the_encoding_that_excalibur_requires_of_chunks() {
    let fixture = ExportFixture::from_case("use-as");
    fixture.run(0, "export map.tmx out.json");
    assert_eq!(fixture.read_json("out.json")["layers"][0]["encoding"], "csv");
}

#[test]
fn loader_limits_and_resized_sheets_are_named() {
    for (case, expected) in [
        ("phaser-margin", "[phaser-margin]"),
        ("phaser-subrect", "[phaser-subrect]"),
        ("phaser-oblique", "[phaser-orientation]"),
        ("sheet-widened", "2 columns"),
    ] {
        let (_, warnings) = ExportFixture::from_case(case).run(0, "export map.tmx out.json");
        assert!(warnings.contains(expected), "{case}: {warnings}");
    }
}

#[test]
fn file_urls_and_maps_used_as_images_become_loadable_paths() {
    let fixture = ExportFixture::from_case("use-as");
    fixture.replace("map.tmx", "sheet.png", &format!("file://{}", fixture.path("sheet.png").display()));
    fixture.run(0, "export map.tmx out/map.json");
    assert_eq!(fixture.read_json("out/map.json")["tilesets"][0]["image"], "../sheet.png");

    let fixture = ExportFixture::from_case("map-as-tileset-image");
    fixture.run(0, "render --no-smoothing m.tmx source.png");
    for (target, map) in [("json/m.json", "json/m.json"), ("bundle", "bundle/m.tmx")] {
        fixture.run(0, &format!("export m.tmx {target}"));
        assert!(fixture.read(map).contains(".png\""));
        fixture.run(0, &format!("render --no-smoothing {map} exported.png"));
        let [source, exported] = ["source.png", "exported.png"].map(|name| std::fs::read(fixture.path(name)).unwrap());
        assert!(source == exported, "{target}");
    }
}

#[test]
fn csv_keeps_gids_and_lists_tilesets_and_tiled_csv_has_local_ids() {
    let fixture = ExportFixture::from_case("csv-numbering");
    fixture.run(0, "export map.tmx out --format csv");
    assert_eq!(fixture.read("out/ground.csv"), "1,0\n6,2147483650\n");
    let rows = fixture.read("out/tilesets.csv");
    assert!(
        rows.lines().skip(1).eq(["1,t1,4,2,16,16,0,0,../sheet.png,", "5,t5,4,2,16,16,0,0,../sheet.png,"]),
        "{rows}"
    );
    fixture.run(0, "export map.tmx map.csv --format tiled-csv");
    assert_eq!(fixture.read("map.csv"), "0,-1\n1,-2147483647\n");
}

#[test]
fn tiled_csv_names_files_by_layer_path_and_keeps_other_maps_files() {
    let fixture = ExportFixture::from_case("csv-numbering");
    fixture.run(0, "export map.tmx out/other.csv");
    let layer = r#"<layer name="../a" width="2" height="2"><data encoding="csv">5,0,0,0</data></layer>"#;
    fixture.replace("map.tmx", "</map>", &format!(r#"<group name="g">{layer}{layer}</group></map>"#));
    assert!(fixture.run(0, "export map.tmx out/map.csv").1.contains("map_g_.._a-2.csv"));
    let expected = [".playtile-export.json", "map_g_.._a-2.csv", "map_g_.._a.csv", "map_ground.csv", "other.csv"];
    assert_eq!(read_tree(&fixture.path("out")).into_keys().collect::<Vec<_>>(), expected.map(std::path::PathBuf::from));
}

#[test]
fn csv_names_the_file_of_a_layer_called_collision() {
    let fixture = ExportFixture::from_case("csv-collision-layer");
    assert!(fixture.run(0, "export map.tmx out --format csv").1.contains("`collision` is written to collision-2.csv"));
    assert_eq!(fixture.read("out/collision-2.csv"), "3,0\n4,2\n");
}

#[test]
fn a_sparse_map_is_streamed_in_row_order_or_rejected_at_the_cell_limit() {
    let fixture = ExportFixture::from_case("sparse-csv-memory");
    fixture.replace("diagonal.tmx", r#"y="16000""#, r#"y="20000""#);
    assert!(fixture.run(2, "export diagonal.tmx out --format csv").1.contains("limited to 268435456"));
    fixture.replace("wide.tmx", r#"x="60000000""#, r#"x="1048576""#);
    fixture.run(0, "export wide.tmx wide.csv");
    let first_row = format!("{}{}{}0\n", "0,".repeat(16), "-1,".repeat(1_048_576 - 16), "0,".repeat(15));
    assert!(fixture.read("wide.csv").starts_with(&first_row));
}

#[test]
fn streamed_tables_are_continuous_across_bands_and_windows() {
    let fixture = ExportFixture::empty();
    let (width, height) = (1100, 1000);
    let is_solid = |x: usize, y: usize| (x * 7 + y * 3).is_multiple_of(97);
    let rows: Vec<Vec<u8>> =
        (0..height).map(|y| (0..width).map(|x| if is_solid(x, y) { b'#' } else { b'.' }).collect()).collect();
    LevelBuilder::new("platformer", &rows).save(&fixture.path("game"), "map.tmx");
    fixture.run(0, "export game out --format csv");
    let format_row =
        |y| (0..width).map(|x| if is_solid(x, y) { "1" } else { "0" }).collect::<Vec<_>>().join(",") + "\n";
    let expected: String = (0..height).map(format_row).collect();
    assert!(fixture.read("out/tiles.csv") == expected && fixture.read("out/collision.csv") == expected);
}
