//! Levels drawn as text. They become Tiled maps and go through the same loader and presets as any other.
#![allow(dead_code, reason = "the tests and the benchmark each use a part of this")]

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playtile::engine::{CELL, Entity, Event, Level, Outcome, Start, State, step};
use playtile::map::Aside;
use playtile::playtest::Playtest;
use playtile::project::{LoadedMap, ProjectFile, Stage, Workspace, link_map, merge_patch};
use serde_json::{Value, json};

/// The id of the object for `P`.
pub const PLAYER: u32 = 1;
/// The id of the object for `G`.
pub const GOAL: u32 = 2;
/// The id of the first object that is added. The others count up from it.
pub const FIRST: u32 = 10;

/// Each tile's letter, class and collision shape.
const TILES: [(u8, &str, &str); 8] = [
    (b'#', "ground", ""),
    (b'=', "one_way", ""),
    (b'H', "ladder", ""),
    (b'^', "spikes", ""),
    (b'B', "breakable", ""),
    (b'<', "", r#"<object id="1" x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object>"#),
    (b'>', "", r#"<object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16"/></object>"#),
    (b'_', "", r#"<object id="1" x="0" y="8" width="16" height="8"/>"#),
];

fn get_picture_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/game/traces")
}

/// A map and its project file. `P` is the player, `G` the goal, and `<` and `>` are the two sides of a hill.
#[derive(Clone)]
pub struct LevelBuilder {
    rows: Vec<Vec<u8>>,
    objects: Vec<String>,
    project: Value,
}

fn object(id: u32, class: &str, [x, y, width, height]: [f64; 4], properties: &Value, shape: &str) -> String {
    let name = properties["name"].as_str().unwrap_or_default();
    let [x, y, width, height] = [x, y, width, height].map(|cells| cells * CELL);
    let mut xml = format!(r#"<object id="{id}" name="{name}" type="{class}" x="{x}" y="{y}" "#);
    write!(xml, r#"width="{width}" height="{height}"><properties>"#).unwrap();
    for (name, value) in properties.as_object().into_iter().flatten().filter(|(name, _)| *name != "name") {
        let kind = match value {
            _ if ["target", "path", "zone"].contains(&name.as_str()) => "object",
            _ if name == "map" => "file",
            Value::Bool(_) => "bool",
            Value::Number(_) => "float",
            _ => "string",
        };
        let value = value.as_str().map_or(value.to_string(), str::to_owned);
        write!(xml, r#"<property name="{name}" type="{kind}" value="{value}"/>"#).unwrap();
    }
    xml + "</properties>" + shape + "</object>\n"
}

impl LevelBuilder {
    pub fn new(preset: &str, rows: &[impl AsRef<[u8]>]) -> Self {
        let rows = rows.iter().map(|row| row.as_ref().to_vec()).collect();
        Self { rows, objects: Vec::new(), project: json!({ "version": 1, "preset": preset }) }
    }

    /// A side view, 40 cells wide, with the player in cell 2,10 on a floor.
    pub fn flat() -> Self {
        Self::new("platformer", &[[b'.'; 40]; 12]).fill(b'#', [0, 11, 40, 1]).fill(b'P', [2, 10, 1, 1])
    }

    /// An open view from above, 20 by 12 cells, with the player in cell 2,5.
    pub fn field(preset: &str) -> Self {
        Self::new(preset, &[[b'.'; 20]; 12]).fill(b'P', [2, 5, 1, 1])
    }

    pub fn fill(mut self, letter: u8, [x, y, width, height]: [usize; 4]) -> Self {
        self.rows[y..y + height].iter_mut().for_each(|row| row[x..x + width].fill(letter));
        self
    }

    /// Adds an object that covers one cell.
    pub fn put(self, class: &str, x: i32, y: i32, properties: Value) -> Self {
        self.zone(class, [x, y, 1, 1], properties)
    }

    pub fn zone(self, class: &str, cells: [i32; 4], properties: Value) -> Self {
        self.add(class, cells.map(f64::from), &properties, "")
    }

    /// Adds a polyline through these corners of cells.
    pub fn line(self, class: &str, points: &[[i32; 2]]) -> Self {
        let points: Vec<_> = points.iter().map(|[x, y]| format!("{},{}", x * 16, y * 16)).collect();
        self.add(class, [0.0; 4], &Value::Null, &format!(r#"<polyline points="{}"/>"#, points.join(" ")))
    }

    fn add(mut self, class: &str, cells: [f64; 4], properties: &Value, shape: &str) -> Self {
        self.objects.push(object(FIRST + self.objects.len() as u32, class, cells, properties, shape));
        self
    }

    /// Adds to the project file.
    pub fn rules(mut self, rules: Value) -> Self {
        merge_patch(&mut self.project, &rules);
        self
    }

    /// Changes the traits of a kind in the project file.
    pub fn traits(self, kind: &str, traits: Value) -> Self {
        self.rules(json!({ "entities": { kind: { "traits": traits } } }))
    }

    pub fn tmx(&self) -> String {
        let size = format!(r#"width="{}" height="{}""#, self.rows[0].len(), self.rows.len());
        let mut xml = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" {size} tilewidth="16" tileheight="16" nextobjectid="{}">
<tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="8" columns="0">"#,
            FIRST as usize + self.objects.len()
        );
        for (id, (_, class, shape)) in TILES.iter().enumerate() {
            let shapes = if shape.is_empty() { String::new() } else { format!("<objectgroup>{shape}</objectgroup>") };
            let image = r#"<image source="block.png" width="16" height="16"/>"#;
            writeln!(xml, r#"<tile id="{id}" type="{class}">{image}{shapes}</tile>"#).unwrap();
        }
        write!(xml, r#"</tileset><layer id="1" name="tiles" {size}><data encoding="csv">"#).unwrap();
        let mut marked = String::new();
        for (y, row) in self.rows.iter().enumerate() {
            for (x, letter) in row.iter().enumerate() {
                let gid = TILES.iter().position(|tile| tile.0 == *letter).map_or(0, |index| index + 1);
                xml.extend([char::from(b'0' + gid as u8), ',']);
                let cell = [x as f64, y as f64, 1.0, 1.0];
                match letter {
                    b'P' => marked += &object(PLAYER, "player", cell, &Value::Null, ""),
                    b'G' => marked += &object(GOAL, "goal", cell, &Value::Null, ""),
                    _ => {}
                }
            }
        }
        xml.pop();
        xml + r#"</data></layer><objectgroup id="2" name="objects">"#
            + &marked
            + &self.objects.concat()
            + "</objectgroup></map>\n"
    }

    /// Writes the map, its picture and the project file to a folder.
    pub fn save(&self, directory: &Path, name: &str) -> PathBuf {
        std::fs::create_dir_all(directory).unwrap();
        std::fs::copy(get_picture_directory().join("block.png"), directory.join("block.png")).unwrap();
        std::fs::write(directory.join("playtile.json"), self.project.to_string()).unwrap();
        std::fs::write(directory.join(name), self.tmx()).unwrap();
        directory.join(name)
    }

    pub fn open(&self, workspace: &Workspace) -> LoadedMap {
        let mut map = playtile::format::read_map(self.tmx().as_bytes()).unwrap();
        map.directory = Aside(get_picture_directory());
        link_map(&mut map, &workspace.assets);
        let file = ProjectFile { json: Arc::new(self.project.clone()), ..ProjectFile::empty(&map.directory) };
        LoadedMap { path: map.directory.join("sketch.tmx"), project: workspace.project(file, &map).unwrap(), map }
    }

    pub fn stage_in(&self, workspace: &Workspace) -> Stage {
        Stage::new(&self.open(workspace), &workspace.registry).unwrap()
    }

    pub fn stage(&self) -> Stage {
        self.stage_in(&Workspace::default())
    }

    pub fn level(&self) -> Arc<Level> {
        self.stage().level
    }

    pub fn game(&self) -> Game {
        Game::new(self.level(), &Start::default())
    }

    /// The game after some inputs.
    pub fn play(&self, inputs: &str) -> Game {
        let mut game = self.game();
        game.play(inputs);
        game
    }
}

/// Lines of an inputs file, joined by `;`.
pub fn inputs(lines: &str) -> Vec<playtile::engine::Input> {
    Playtest::read(lines.replace(';', "\n").as_bytes()).unwrap().inputs().collect()
}

/// A game with all that has happened in it.
#[derive(Clone)]
pub struct Game {
    pub level: Arc<Level>,
    pub state: State,
    pub events: Vec<Event>,
    /// The player after each tick.
    pub trail: Vec<Entity>,
}

impl Game {
    pub fn new(level: Arc<Level>, start: &Start) -> Self {
        Self { state: State::new(&level, start), level, events: Vec::new(), trail: Vec::new() }
    }

    pub fn play(&mut self, lines: &str) -> &mut Self {
        for input in inputs(lines) {
            self.events.extend(step(&self.level, &mut self.state, input));
            self.trail.extend(self.state.player());
        }
        self
    }

    /// Holds buttons until something is so, which must be within a minute.
    #[track_caller]
    pub fn until(&mut self, buttons: &str, is_so: impl Fn(&Self) -> bool) -> &mut Self {
        let happened = (0..3600).any(|_| is_so(self.play(&format!("1 {buttons}"))));
        assert!(happened, "it never happened; the player is {:?}", self.state.player());
        self
    }

    pub fn player(&self) -> Entity {
        *self.state.player().unwrap()
    }

    #[track_caller]
    pub fn entity(&self, id: u32) -> Entity {
        *self.state.entity(id).unwrap()
    }

    pub fn has(&self, id: u32) -> bool {
        self.state.entity(id).is_some()
    }

    /// The living entities of a kind.
    pub fn all(&self, kind: &str) -> Vec<Entity> {
        let is_one = |entity: &&Entity| entity.is_alive() && self.level.archetype(entity).kind == kind;
        self.state.entities().filter(is_one).copied().collect()
    }

    /// How often an event has happened.
    pub fn count(&self, event: &str) -> usize {
        self.events.iter().filter(|one| one.name == event).count()
    }

    /// The highest that the player's feet have been.
    pub fn peak(&self) -> f64 {
        self.trail.iter().map(|player| player.feet().y).fold(f64::MAX, f64::min)
    }

    pub fn is_won(&self) -> bool {
        self.state.outcome == Some(Outcome::Won)
    }

    pub fn is_lost(&self) -> bool {
        self.state.outcome == Some(Outcome::Died)
    }

    pub fn message(&self) -> Option<&str> {
        self.state.message.as_ref().map(|(text, _)| text.as_str())
    }
}
