//! Solving and checking games of several maps.

mod commands;
mod game_generator;
mod generated;
mod landings;
mod proofs;
mod single_maps;
mod softlocks;
mod solving;
mod starters;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use playtile::engine::{Outcome, Start};
use playtile::playtest::Limits;
use playtile::playtest::check::ProblemCode;
use playtile::playtest::whole_game::{
    GameProblem, GameScope, GameSolution, MapReport, Replay, SearchProgress, Verdict, check_game, solve_game, solve_map,
};
use playtile::playthrough::Playthrough;
use playtile::project::Workspace;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::level_builder::LevelBuilder;

/// The row in which objects stand on the floor of [`create_corridor`].
const ROW: i32 = 10;

fn create_limits() -> Limits<'static> {
    static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);
    Limits { time: Duration::from_secs(600), cancel: &NOT_CANCELLED }
}

/// Creates a room of 30×24 cells whose free space is 6 cells high, apart from a tunnel at the right that is 1 high.
fn create_corridor(preset: &str) -> LevelBuilder {
    let level = LevelBuilder::new(preset, &[[b'#'; 30]; 24]).fill(b'.', [1, 5, 20, 6]).fill(b'.', [21, 10, 8, 1]);
    level.rules(json!({ "start": "a.tmx" }))
}

/// As [`create_corridor`] for the platformer, with the player.
fn create_start_corridor() -> LevelBuilder {
    create_corridor("platformer").fill(b'P', [5, 10, 1, 1])
}

/// Returns the properties of a door that is named after the map `to`, and arrives at the door named `from`.
fn link_door(from: &str, to: &str) -> Value {
    json!({ "name": to, "map": format!("{to}.tmx"), "arrive_at": from })
}

/// A project in a temporary directory.
struct GameFixture {
    directory: TempDir,
}

impl GameFixture {
    /// Saves the levels as `a.tmx`, `b.tmx` and so on, with the project file of the first.
    fn new(levels: &[LevelBuilder]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        for (index, level) in levels.iter().enumerate().rev() {
            level.save(directory.path(), &format!("{}.tmx", char::from(b'a' + index as u8)));
        }
        Self { directory }
    }

    /// Adds a world with the maps, each of 30×24 cells, at these multiples of that size.
    fn with_world(self, positions: &[[i32; 2]]) -> Self {
        let create_entry = |(letter, [x, y]): (char, &[i32; 2])| json!({ "fileName": format!("{letter}.tmx"), "x": x * 480, "y": y * 384, "width": 480, "height": 384 });
        let world = json!({ "type": "world", "maps": ('a'..).zip(positions).map(create_entry).collect::<Value>() });
        std::fs::write(self.get_path("game.world"), world.to_string()).unwrap();
        self
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn solve_game(&self) -> GameSolution {
        solve_directory(self.directory.path())
    }

    fn solve_map(&self, name: &str) -> MapReport {
        solve_map(&Workspace::default(), &self.get_path(name), create_limits()).unwrap()
    }

    fn check_game(&self) -> Vec<GameProblem> {
        check_directory(self.directory.path())
    }

    /// Returns the only softlock, which must have a replay that ends with the player alive.
    #[track_caller]
    fn find_only_softlock(&self) -> GameProblem {
        let mut problems = self.check_game();
        assert!(
            matches!(&problems[..], [game_problem] if game_problem.problem.has_code(ProblemCode::Softlock)),
            "{}",
            list_messages(&problems)
        );
        let end = play_replay(problems[0].replay.as_ref().unwrap());
        assert!(end.state().outcome.is_none() && end.state().player().unwrap().is_alive());
        problems.remove(0)
    }

    #[track_caller]
    fn assert_no_problems(&self) {
        assert_eq!(list_messages(&self.check_game()), "");
    }
}

fn list_messages(problems: &[GameProblem]) -> String {
    let format_problem = |game_problem: &GameProblem| {
        format!(
            "{} {:?}: {}\n",
            game_problem.position.map_path.display(),
            game_problem.problem.location.cell(),
            game_problem.problem.message
        )
    };
    problems.iter().map(format_problem).collect()
}

/// Plays `replay` as a game would, independently of the search.
fn play_replay(replay: &Replay) -> Playthrough {
    let workspace = Workspace::default();
    let mut playthrough = Playthrough::new(workspace.stage(&replay.map_path).unwrap(), replay.start.clone());
    for &input in &replay.inputs {
        playthrough.advance(input, &workspace).unwrap();
    }
    playthrough
}

/// Solves the game in `directory`, and verifies a claimed win.
fn solve_directory(directory: &Path) -> GameSolution {
    let workspace = Workspace::default();
    let scope = GameScope::from_path(&workspace, directory).unwrap();
    let solution = solve_game(&workspace, &scope.start_path, create_limits(), &SearchProgress::default()).unwrap();
    assert_eq!(solution.replay.start, Start::default());
    assert_eq!(play_replay(&solution.replay).state().outcome == Some(Outcome::Won), solution.verdict == Verdict::Won);
    solution
}

fn check_directory(directory: &Path) -> Vec<GameProblem> {
    let workspace = Workspace::default();
    let scope = GameScope::from_path(&workspace, directory).unwrap();
    let report = check_game(&workspace, &scope, create_limits(), &SearchProgress::default()).unwrap();
    assert!(report.is_complete);
    report.problems
}

/// Creates a hub whose tunnel leads to the goal in `c.tmx` and has `barrier`, and a side room `b.tmx` with `reward`.
/// The barrier has the ID `FIRST`.
fn create_hub_levels(preset: &str, barrier: (&str, Value), reward: Option<(&str, Value)>) -> [LevelBuilder; 3] {
    let hub = create_corridor(preset).fill(b'P', [5, 10, 1, 1]).put(barrier.0, 22, ROW, barrier.1);
    let side_room = create_corridor(preset).put("door", 1, ROW, link_door("b", "a"));
    [
        hub.put("door", 1, ROW, link_door("a", "b")).put("door", 28, ROW, link_door("a", "c")),
        reward.into_iter().fold(side_room, |level, (kind, properties)| level.put(kind, 15, ROW, properties)),
        create_corridor(preset).put("door", 1, ROW, link_door("c", "a")).fill(b'G', [28, 10, 1, 1]),
    ]
}

fn create_key_levels() -> [LevelBuilder; 3] {
    create_hub_levels("platformer", ("lock", json!({})), Some(("key", json!({}))))
}
