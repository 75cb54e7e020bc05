//! Finding, replacing and renaming in all files of a project.

mod file_renames;
mod find;
mod rearranging;
mod renames;
mod replacing;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use playtile::editor::dialogs::preview::PreviewDialog;
use playtile::editor::dialogs::{Dialog, accept_dialog};
use playtile::editor::ids::ActionId;
use serde_json::json;

use crate::fixture::EditorFixture;

const TOWN: &str = "game/town.tmx";
const CAVE: &str = "game/caves/cave.tmx";
const SHOP: &str = "game/shop.tmj";
const TILESET: &str = "game/tiles.tsx";
const TEMPLATE: &str = "game/guard.tx";
const TYPES: &str = "game/game.tiled-project";
const IMAGE: &str = "game/tiles.png";

type FileTree = BTreeMap<PathBuf, Vec<u8>>;

fn format_map(content: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="4" height="1" tilewidth="4" tileheight="4" nextobjectid="9">
{content}
</map>
"#
    )
}

/// Returns a sheet of 4×4 tiles, each with the pattern that its number in `patterns` selects. Pattern 0 is blank.
fn create_sheet(column_count: u32, patterns: &[u8]) -> image::RgbaImage {
    image::RgbaImage::from_fn(column_count * 4, patterns.len() as u32 / column_count * 4, |x, y| {
        let pattern = patterns[(y / 4 * column_count + x / 4) as usize];
        image::Rgba(if pattern == 0 { [0; 4] } else { [pattern, (x % 4) as u8 * 60, (y % 4) as u8 * 60, 255] })
    })
}

/// Writes a Tiled project without a `playtile.json`, and opens [`TOWN`].
fn create_project() -> EditorFixture {
    let mut fixture = EditorFixture::new();
    let town = format_map(
        r#" <tileset firstgid="1" source="tiles.tsx"/>
 <layer id="1" name="Ground" width="4" height="1"><data encoding="csv">1,2,2147483650,3</data></layer>
 <objectgroup id="2" name="People">
  <object id="1" name="Аня" type="Villager" x="4" y="0"><properties><property name="mood" propertytype="Mood" value="calm"/><property name="pace" type="int" value="3"/></properties></object>
  <object id="2" name="exit" x="8" y="0"><properties><property name="DEST_MAP" value="caves/cave"/><property name="next" type="file" value="caves\cave.tmx"/></properties></object>
 </objectgroup>"#,
    );
    let cave = format_map(
        r#" <tileset firstgid="1" name="copy" tilewidth="4" tileheight="4"><image source="../tiles.png" width="12" height="8"/><tile id="1" type="Water"/></tileset>
 <tileset firstgid="7" source="../other.tsx"/>
 <layer id="1" name="Floor" width="4" height="1"><data encoding="csv">2,6,7,4</data></layer>
 <objectgroup id="2" name="Guards">
  <object id="1" template="../guard.tx" x="0" y="4"><properties><property name="pace" type="int" value="5"/></properties></object>
  <object id="2" name="crate" type="Box" x="8" y="4"><properties><property name="pace" type="int" value="3"/></properties></object>
 </objectgroup>"#,
    );
    let owner =
        json!({ "name": "owner", "type": "class", "propertytype": "Villager", "value": { "mood": "calm", "pace": 9 } });
    let shop = json!({
        "type": "map", "orientation": "orthogonal", "width": 4, "height": 1, "tilewidth": 4, "tileheight": 4,
        "properties": [owner], "tilesets": [{ "firstgid": 1, "source": "tiles.tsx" }],
        "layers": [{ "id": 1, "type": "tilelayer", "name": "Floor", "width": 4, "height": 1, "data": [2, 4, 5, 6] }],
    });
    let members = json!([
        { "name": "mood", "propertyType": "Mood", "type": "string", "value": "calm" },
        { "name": "pace", "type": "int", "value": 1 },
    ]);
    let types = json!({ "propertyTypes": [
        { "id": 1, "name": "Mood", "type": "enum", "storageType": "string", "values": ["calm", "wild"], "valuesAsFlags": true },
        { "id": 2, "members": members, "name": "Villager", "type": "class", "useAs": ["object", "property"] },
    ] });
    let tileset = r##"<tileset name="terrain" tilewidth="4" tileheight="4" tilecount="6" columns="3">
 <image source="tiles.png" width="12" height="8"/>
 <tile id="1" type="Water"><properties><property name="depth" type="int" value="3"/></properties><objectgroup><object id="1" width="4" height="2"/></objectgroup><animation><frame tileid="1" duration="90"/><frame tileid="2" duration="90"/></animation></tile>
 <wangsets><wangset name="Shore" type="corner" tile="1"><wangcolor name="Wet" color="#0000ff" tile="2" probability="1"/><wangtile tileid="1" wangid="0,1,0,1,0,1,0,1"/></wangset></wangsets>
</tileset>"##;
    let other_tileset = r#"<tileset name="other" tilewidth="4" tileheight="4" tilecount="1" columns="1"><image source="other.png" width="4" height="4"/></tileset>"#;
    let template = r#"<template><tileset firstgid="1" source="tiles.tsx"/><object type="Villager" gid="2" width="4" height="4"><properties><property name="mood" propertytype="Mood" value="calm,wild"/></properties></object></template>"#;
    for (path, text) in [
        (TOWN, town),
        (CAVE, cave),
        (SHOP, format!("{shop:#}\n")),
        (TYPES, format!("{types:#}\n")),
        (TILESET, tileset.into()),
        ("game/other.tsx", other_tileset.into()),
        (TEMPLATE, template.into()),
    ] {
        fixture.write_file(path, &text);
    }
    create_sheet(3, &[10, 20, 30, 40, 50, 60]).save(fixture.get_path(IMAGE)).unwrap();
    create_sheet(1, &[99]).save(fixture.get_path("game/other.png")).unwrap();
    // Saving once gives the files the writer's layout, so that later versions can be compared byte by byte.
    fixture.normalize_files();
    fixture.open(TOWN);
    fixture
}

impl EditorFixture {
    fn normalize_files(&self) {
        use playtile::editor::document::DocumentKind::{Map, Template, Tileset};
        use playtile::editor::io::{load::load_single_file, write::encode_content};
        let assets = playtile::project::AssetCache::default();
        for (kind, path) in [(Map, TOWN), (Map, CAVE), (Map, SHOP), (Tileset, TILESET), (Template, TEMPLATE)] {
            let path = self.get_path(path);
            let content = load_single_file(&assets, kind, &path).content.unwrap();
            fs::write(&path, encode_content(&content, &path, None, &assets).unwrap().bytes).unwrap();
        }
    }

    #[track_caller]
    pub fn get_preview(&mut self) -> &mut PreviewDialog {
        let errors = self.list_errors();
        let Some(Dialog::Preview(preview)) = self.top_dialog_mut() else { panic!("no preview is open: {errors:?}") };
        preview
    }

    /// Returns the names of the files that the open preview lists, sorted.
    #[track_caller]
    fn list_previewed_files(&mut self) -> Vec<String> {
        let mut names = Vec::from_iter(self.get_preview().files.iter().map(|file| file.name.clone()));
        names.sort();
        names
    }

    /// Accepts the open preview, which must succeed.
    #[track_caller]
    pub fn apply_preview(&mut self) {
        self.get_preview();
        accept_dialog(self, None);
        self.wait_until_idle();
        assert_eq!(self.list_errors(), [""; 0]);
        assert!(self.dialogs().is_empty());
    }

    /// Asserts that one undo restores `old_files`, and one redo the present ones.
    #[track_caller]
    fn assert_single_step(&mut self, old_files: &FileTree) {
        let new_files = self.read_project();
        assert!(new_files != *old_files);
        for (action_id, expected_files) in [(ActionId::Undo, old_files), (ActionId::Redo, &new_files)] {
            self.run_actions(&[action_id, ActionId::Save]);
            assert_eq!(self.list_errors(), [""; 0]);
            let actual_files = self.read_project();
            assert_eq!(Vec::from_iter(actual_files.keys()), Vec::from_iter(expected_files.keys()));
            for (actual, expected) in actual_files.values().zip(expected_files.values()) {
                assert_eq!(String::from_utf8_lossy(actual), String::from_utf8_lossy(expected), "{action_id:?}");
            }
        }
    }

    /// Asserts that each of `paths` is as in `old_files`, with `old_text` replaced by `new_text`.
    #[track_caller]
    fn assert_replaced(&self, old_files: &FileTree, paths: &[&str], old_text: &str, new_text: &str) {
        for path in paths {
            let text = String::from_utf8_lossy(&old_files[&self.get_path(path)]);
            assert!(text.contains(old_text), "{path} did not contain {old_text}");
            assert_eq!(self.read_file(path), text.replace(old_text, new_text));
        }
    }
}
