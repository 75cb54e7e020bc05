//! Automapping without the editor.

mod command;
mod corpus;
mod generator;
mod live;
mod options;
mod peers;
#[path = "../../support/rule_maps.rs"]
mod rule_maps;

use std::path::PathBuf;

use playtile::automap::{RuleSet, apply_rules, load_rules};
use playtile::map::Map;
use playtile::project::{AssetCache, files, read_map};

use self::rule_maps::{MapText, write_tileset};

/// A temporary directory with `tiles.tsx`.
struct RuleFixture(tempfile::TempDir);

impl RuleFixture {
    fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        write_tileset(fixture.0.path());
        fixture
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_file(&self, name: &str, text: &str) {
        files::write_all([(self.get_path(name).as_path(), text.as_bytes())]).unwrap();
    }

    /// Writes the rule maps as `PREFIX0.tmx` and so on, and returns the path of `PREFIX.txt`, which lists them.
    fn write_rules(&self, prefix: &str, rule_maps: &[MapText]) -> PathBuf {
        let mut list = String::new();
        for (index, rule_map) in rule_maps.iter().enumerate() {
            rule_map.write(&self.get_path(&format!("{prefix}{index}.tmx")));
            list.push_str(&format!("{prefix}{index}.tmx\n"));
        }
        self.write_file(&format!("{prefix}.txt"), &list);
        self.get_path(&format!("{prefix}.txt"))
    }

    fn compile_rules(&self, rule_maps: &[MapText]) -> RuleSet {
        load_rules(&self.write_rules("rules", rule_maps), &self.get_path("map.tmx"), &AssetCache::default()).unwrap()
    }

    /// Writes `text` as `map.tmx`, and reads that.
    fn create_map(&self, text: &MapText) -> Map {
        text.write(&self.get_path("map.tmx"));
        self.read_map("map.tmx")
    }

    fn read_map(&self, name: &str) -> Map {
        read_map(&self.get_path(name), &AssetCache::default()).unwrap()
    }
}

fn get_automapped(map: &Map, rules: &RuleSet, seed: u64) -> Map {
    let mut map = map.clone();
    apply_rules(&mut map, rules, None, seed).unwrap();
    map
}
