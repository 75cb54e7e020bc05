//! Generates LDtk projects with random rules, and evaluates those rules as LDtk does.
#![allow(dead_code, reason = "each test program uses a part of this")]

use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

pub const GRID_SIZE: i64 = 8;
const SHEET_COLUMN_COUNT: i64 = 4;
/// The tiles with lower ids are opaque.
const OPAQUE_TILE_COUNT: i64 = 8;
const ANY_VALUE: i64 = 1_000_001;
/// The pattern value for the group of the values 1 and 2.
const GROUP_VALUE: i64 = 2000;

/// A project with an IntGrid `Walls` of the values `stone`, `dirt` and `ladder`, and the entities `Player` and `Chest`.
pub struct LdtkProject {
    pub json: Value,
}

fn get_integer(json: &Value) -> i64 {
    json.as_i64().unwrap_or(0)
}

pub fn create_tile(id: i64, [x, y]: [i64; 2], flip_bits: i64) -> Value {
    let source = [id % SHEET_COLUMN_COUNT * GRID_SIZE, id / SHEET_COLUMN_COUNT * GRID_SIZE];
    json!({ "px": [x, y], "src": source, "f": flip_bits, "t": id, "a": 1 })
}

/// Returns a rule that draws the tile `tile_id` wherever the 3×3 `pattern` matches.
pub fn create_rule(uid: i64, pattern: [i64; 9], tile_id: i64) -> Value {
    json!({
        "uid": uid, "active": true, "size": 3, "pattern": pattern, "tileRectsIds": [[tile_id]], "tileMode": "Single",
        "alpha": 1, "chance": 1, "breakOnMatch": true, "xModulo": 1, "yModulo": 1, "checker": "None",
    })
}

/// Returns a rule without chance that may use every other feature.
pub fn create_random_rule(uid: i64, random: &mut Rng) -> Value {
    let values = [1, 2, 3, ANY_VALUE, ANY_VALUE, GROUP_VALUE];
    let pattern = [(); 9].map(|()| values[random.usize(..values.len())] * [0, 0, 0, 0, 0, 0, 1, -1][random.usize(..8)]);
    let mut rule = create_rule(uid, pattern, random.i64(..16).rem_euclid(16));
    rule["breakOnMatch"] = json!(random.bool());
    rule["outOfBoundsValue"] = json!([None, Some(0), Some(1), Some(3)][random.usize(..4)]);
    // LDtk removes the flip of a symmetric pattern.
    let is_symmetric = |mirror: fn(usize) -> usize| (0..9).all(|index| pattern[index] == pattern[mirror(index)]);
    rule["flipX"] = json!(random.bool() && !is_symmetric(|index| index / 3 * 3 + 2 - index % 3));
    rule["flipY"] = json!(random.bool() && !is_symmetric(|index| (2 - index / 3) * 3 + index % 3));
    match random.u8(..8) {
        0 => rule["alpha"] = json!(0.5),
        1 => rule["tileYOffset"] = json!(random.i64(-12..12)),
        2 | 3 => {
            rule["tileMode"] = json!("Stamp");
            rule["tileRectsIds"] = json!([[5, 6, 9, 10]]);
            rule["pivotX"] = json!([0.0, 0.5, 1.0][random.usize(..3)]);
            rule["flipX"] = json!(false);
            rule["flipY"] = json!(false);
        }
        _ => {}
    }
    // Mirror images that overlap their neighbours are drawn in an order that rules cannot express.
    if rule.get("tileYOffset").is_some() {
        rule["breakOnMatch"] = json!(true);
    }
    if random.u8(..3) == 0 {
        for key in ["xModulo", "yModulo"] {
            rule[key] = json!(random.i64(2..4));
        }
        rule["xOffset"] = json!(random.i64(0..2));
        rule["checker"] = json!(["None", "Horizontal", "Vertical"][random.usize(..3)]);
    }
    rule
}

/// The values of an IntGrid.
struct Cells<'a> {
    values: &'a [i64],
    size: [i64; 2],
}

impl Cells<'_> {
    fn is_match(&self, rule: &Value, [x, y]: [i64; 2], signs: [i64; 2]) -> bool {
        let [modulo_x, modulo_y] = ["xModulo", "yModulo"].map(|key| get_integer(&rule[key]));
        let column =
            if rule["checker"] == "Horizontal" { x + y / modulo_y % 2 } else { x - get_integer(&rule["xOffset"]) };
        let row = if rule["checker"] == "Vertical" { y + x / modulo_x % 2 } else { y };
        let is_satisfied = |(index, code): (i64, i64)| {
            let [x, y] = [x + signs[0] * (index % 3 - 1), y + signs[1] * (index / 3 - 1)];
            let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
            let value = if is_inside {
                Some(self.values[(y * self.size[0] + x) as usize])
            } else {
                rule["outOfBoundsValue"].as_i64()
            };
            value.is_some_and(|value| {
                let is_listed = match code.abs() {
                    ANY_VALUE => value != 0,
                    GROUP_VALUE => value == 1 || value == 2,
                    expected => value == expected,
                };
                is_listed == (code > 0)
            })
        };
        let codes = (0..).zip(rule["pattern"].as_array().unwrap().iter().map(get_integer));
        column % modulo_x == 0 && row % modulo_y == 0 && codes.filter(|(_, code)| *code != 0).all(is_satisfied)
    }

    /// Returns the tiles of `rule` for the cell with the row-major `index`.
    fn list_rule_tiles(&self, rule: &Value, index: i64) -> Vec<Value> {
        let cell = [index % self.size[0], index / self.size[0]];
        let flip_mask = i64::from(rule["flipX"] == true) | i64::from(rule["flipY"] == true) << 1;
        let mut tiles = Vec::new();
        for flip_bits in (0..4).filter(|bits| bits & !flip_mask == 0) {
            let signs = [1 - 2 * (flip_bits & 1), 1 - (flip_bits & 2)];
            if !tiles.is_empty() && rule["breakOnMatch"] == true || !self.is_match(rule, cell, signs) {
                continue;
            }
            let pivot_x = (rule["pivotX"].as_f64().unwrap_or(0.0) * GRID_SIZE as f64) as i64;
            for (part, id) in (0..).zip(rule["tileRectsIds"][0].as_array().unwrap()) {
                let offset = [part % 2 * GRID_SIZE - pivot_x, part / 2 * GRID_SIZE + get_integer(&rule["tileYOffset"])];
                let position = [0, 1].map(|axis| cell[axis] * GRID_SIZE + signs[axis] * offset[axis]);
                let mut tile = create_tile(get_integer(id), position, flip_bits);
                tile["d"] = json!([rule["uid"], index]);
                tile["a"] = rule["alpha"].clone();
                tiles.push(tile);
            }
        }
        tiles
    }

    /// Returns `autoLayerTiles`.
    fn apply_rules(&self, rules: &[Value]) -> Vec<Value> {
        let mut tiles_by_rule = vec![Vec::new(); rules.len()];
        for index in 0..self.values.len() as i64 {
            for (rule, rule_tiles) in rules.iter().zip(&mut tiles_by_rule) {
                let tiles = self.list_rule_tiles(rule, index);
                let is_opaque = |tile: &Value| {
                    get_integer(&tile["t"]) < OPAQUE_TILE_COUNT
                        && tile["a"] == 1
                        && get_integer(&rule["tileYOffset"]) == 0
                };
                let is_last = tiles.iter().any(|tile| rule["breakOnMatch"] == true || is_opaque(tile));
                rule_tiles.extend(tiles);
                if is_last {
                    break;
                }
            }
        }
        tiles_by_rule.into_iter().rev().flatten().collect()
    }
}

fn create_field(uid: i64, identifier: &str, type_name: &str) -> Value {
    json!({ "uid": uid, "identifier": identifier, "__type": type_name })
}

impl LdtkProject {
    pub fn new(rules: Vec<Value>) -> Self {
        let values = [(1, "stone", 1), (2, "dirt", 1), (3, "ladder", 0)].map(|(value, identifier, group_uid)| {
            json!({ "value": value, "identifier": identifier, "color": "#806040", "groupUid": group_uid })
        });
        let mut chest_fields = [
            create_field(20, "coins", "Int"),
            create_field(21, "item", "LocalEnum.Item"),
            create_field(22, "loot", "Array<LocalEnum.Item>"),
            create_field(23, "target", "Point"),
            create_field(24, "route", "Array<Point>"),
            create_field(25, "links", "Array<EntityRef>"),
        ];
        chest_fields[0]["defaultOverride"] = json!({ "id": "V_Int", "params": [5] });
        chest_fields[4]["editorDisplayMode"] = json!("PointPath");
        let tile = json!({ "tilesetUid": 1, "x": 8, "y": 0, "w": 8, "h": 8 });
        let side = SHEET_COLUMN_COUNT * GRID_SIZE;
        let definitions = json!({
            "tilesets": [{ "uid": 1, "identifier": "Sheet", "relPath": "sheet.png", "pxWid": side, "pxHei": side, "tileGridSize": GRID_SIZE }],
            "enums": [{ "identifier": "Item", "values": [{ "id": "Key" }, { "id": "Sword" }] }],
            "entities": [
                { "uid": 10, "identifier": "Player", "width": 8, "height": 8, "pivotX": 0.5, "pivotY": 1 },
                { "uid": 11, "identifier": "Chest", "width": 8, "height": 8, "tileRect": tile, "fieldDefs": chest_fields },
            ],
            "layers": [
                { "uid": 2, "identifier": "Things", "__type": "Entities", "gridSize": GRID_SIZE },
                { "uid": 3, "identifier": "Decor", "__type": "Tiles", "gridSize": GRID_SIZE, "tilesetDefUid": 1 },
                {
                    "uid": 4, "identifier": "Walls", "__type": "IntGrid", "gridSize": GRID_SIZE, "tilesetDefUid": 1,
                    "intGridValues": values, "autoRuleGroups": [{ "uid": 5, "name": "All", "active": true, "rules": rules }],
                },
            ],
        });
        Self { json: json!({ "jsonVersion": "1.5.3", "worldLayout": "Free", "defs": definitions, "levels": [] }) }
    }

    /// Returns a project of `level_count` levels of `size` cells, with random cells and `rule_count` random rules.
    pub fn generate(seed: u64, rule_count: i64, level_count: usize, size: [i64; 2]) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut project =
            Self::new((0..rule_count).map(|index| create_random_rule(100 + index, &mut random)).collect());
        for _ in 0..level_count {
            let values = Vec::from_iter((0..size[0] * size[1]).map(|_| [0, 0, 0, 1, 1, 2, 3][random.usize(..7)]));
            project.add_level(size[0], &values);
        }
        project
    }

    /// Adds the level `Level_INDEX` to the right of the others, and returns it. `values` has rows of `column_count` cells.
    pub fn add_level(&mut self, column_count: i64, values: &[i64]) -> &mut Value {
        let size = [column_count, values.len() as i64 / column_count];
        let rules = self.json["defs"]["layers"][2]["autoRuleGroups"][0]["rules"].as_array().unwrap();
        let tiles = Cells { values, size }.apply_rules(rules);
        let create_layer = |uid: i64| json!({ "layerDefUid": uid, "__cWid": column_count, "__tilesetDefUid": 1, "autoLayerTiles": [], "gridTiles": [] });
        let mut layers = [2, 3, 4].map(create_layer);
        layers[2]["intGridCsv"] = json!(values);
        layers[2]["autoLayerTiles"] = tiles.into();
        let levels = self.json["levels"].as_array_mut().unwrap();
        let [width, height] = size.map(|count| count * GRID_SIZE);
        levels.push(json!({
            "identifier": format!("Level_{}", levels.len()), "worldX": levels.len() as i64 * width, "worldY": 0,
            "pxWid": width, "pxHei": height, "layerInstances": layers,
        }));
        levels.last_mut().unwrap()
    }

    /// Writes `game.ldtk` and its image to `directory`, and returns the path of the former.
    pub fn save(&self, directory: &Path) -> PathBuf {
        let side = (SHEET_COLUMN_COUNT * GRID_SIZE) as u32;
        let sheet = image::RgbaImage::from_fn(side, side, |x, y| {
            let is_opaque = i64::from(y) / GRID_SIZE * SHEET_COLUMN_COUNT < OPAQUE_TILE_COUNT || (x + 2 * y) % 3 == 0;
            image::Rgba(if is_opaque { [x as u8 * 8, y as u8 * 8, (x * y) as u8, 255] } else { [0; 4] })
        });
        std::fs::create_dir_all(directory).unwrap();
        sheet.save(directory.join("sheet.png")).unwrap();
        std::fs::write(directory.join("game.ldtk"), self.json.to_string()).unwrap();
        directory.join("game.ldtk")
    }
}
