//! Loads the puzzle levels in `tests/game/puzzles`.
//!
//! `NAME.puzzle` has a header, a blank line, and the level in the letters of [`LevelBuilder`]. `NAME.inputs` wins it.
//!
//! | Header line | Meaning |
//! |---|---|
//! | `# TEXT` | A comment |
//! | `preset NAME` | The preset |
//! | `project JSON` | A patch to the project file |
//! | `LETTER CLASS JSON` | An object with these properties for each rectangle of `LETTER` in the level |
//! | `LETTER@X,Y,WIDTH,HEIGHT CLASS JSON` | One object over these cells, which may overlap others |
//!
//! The class `-` is none. The property value `"@LETTER"` links to the first object of that letter.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use playtile::engine::Level;
use playtile::project::Workspace;
use serde_json::Value;

use crate::level_builder::{FIRST, LevelBuilder};

pub struct Puzzle {
    pub name: String,
    pub inputs_path: PathBuf,
    builder: LevelBuilder,
}

impl Puzzle {
    /// Writes it to `directory` as a project, with the scripts that its project file names, and returns the map's path.
    pub fn save_project(&self, directory: &Path) -> PathBuf {
        let map_path = self.builder.save(directory, "level.tmx");
        let project = std::fs::read_to_string(directory.join("playtile.json")).unwrap();
        for script_path in list_files("rhai") {
            if project.contains(&format!("\"{}\"", script_path.file_stem().unwrap().display())) {
                std::fs::copy(&script_path, directory.join(script_path.file_name().unwrap())).unwrap();
            }
        }
        map_path
    }

    pub fn compile_level(&self) -> Arc<Level> {
        let directory = tempfile::tempdir().unwrap();
        Workspace::default().stage(&self.save_project(directory.path())).unwrap().level
    }
}

struct PuzzleObject<'a> {
    letter: u8,
    class: &'a str,
    cells: [i32; 4],
    properties: &'a str,
}

/// Removes the first rectangle of `letter` from `rows`, and returns its position and size.
fn take_rectangle(rows: &mut [Vec<u8>], letter: u8) -> Option<[i32; 4]> {
    let y = rows.iter().position(|row| row.contains(&letter))?;
    let x = rows[y].iter().position(|&cell| cell == letter)?;
    let width = rows[y][x..].iter().take_while(|&&cell| cell == letter).count();
    let height = rows[y..].iter().take_while(|row| row[x..x + width].iter().all(|&cell| cell == letter)).count();
    for row in &mut rows[y..y + height] {
        row[x..x + width].fill(b'.');
    }
    Some([x, y, width, height].map(|value| value as i32))
}

fn parse_puzzle(text: &str) -> LevelBuilder {
    let lines: Vec<_> = text.lines().collect();
    let header_length = lines.iter().position(|line| line.is_empty()).expect("a blank line ends the header");
    let mut rows: Vec<_> = lines[header_length + 1..].iter().map(|line| line.as_bytes().to_vec()).collect();
    let mut preset = "";
    let mut project = "{}";
    let mut objects = Vec::new();
    for line in &lines[..header_length] {
        match line.split_once(' ').expect("a header line has a keyword and a value") {
            ("#", _) => {}
            ("preset", name) => preset = name,
            ("project", json) => project = json,
            (selector, definition) => {
                let letter = selector.as_bytes()[0];
                let (class, properties) = definition.split_once(' ').unwrap_or((definition, "{}"));
                let areas: Vec<[i32; 4]> = match selector.split_once('@') {
                    Some((_, cells)) => vec![serde_json::from_str(&format!("[{cells}]")).unwrap()],
                    None => std::iter::from_fn(|| take_rectangle(&mut rows, letter)).collect(),
                };
                assert!(!areas.is_empty(), "the level has no cell for `{line}`");
                objects.extend(areas.into_iter().map(|cells| PuzzleObject { letter, class, cells, properties }));
            }
        }
    }
    let mut builder = LevelBuilder::new(preset, &rows).rules(serde_json::from_str(project).unwrap());
    for object in &objects {
        let mut properties = object.properties.to_owned();
        for (index, linked) in objects.iter().enumerate() {
            let link = format!("\"@{}\"", char::from(linked.letter));
            properties = properties.replace(&link, &(FIRST + index as u32).to_string());
        }
        let properties: Value = serde_json::from_str(&properties).unwrap();
        builder = builder.zone(object.class.trim_matches('-'), object.cells, properties);
    }
    builder
}

fn list_files(extension: &str) -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/game/puzzles");
    let mut paths: Vec<_> = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|actual| actual == extension));
    paths.sort();
    paths
}

/// Returns all puzzles, sorted by name.
pub fn load_puzzles() -> Vec<Puzzle> {
    let load_puzzle = |path: &PathBuf| Puzzle {
        name: path.file_stem().unwrap().to_string_lossy().into(),
        inputs_path: path.with_extension("inputs"),
        builder: parse_puzzle(&std::fs::read_to_string(path).unwrap()),
    };
    list_files("puzzle").iter().map(load_puzzle).collect()
}
