//! The option `--whole-game` of the `check` command.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::solve::{create_limits, format_replay};
use super::warn;
use crate::engine::DT;
use crate::playtest::check::{Location, Problem, ProblemCode};
use crate::playtest::whole_game::{GameProblem, SearchProgress, check_game, find_games};
use crate::project::overwrite::{FileType, check_overwrite};
use crate::project::{Error, PROJECT_FILE, Result, Workspace, files};

/// The values of `--seconds` and `--out`.
pub struct GameCheckOptions {
    pub seconds: f64,
    /// The directory that the replays of softlocks are written to.
    pub output_directory: Option<PathBuf>,
}

/// A problem as `check` lists it.
pub struct ListedProblem {
    /// The display path of the map, world or playtest that has it.
    pub file: String,
    pub problem: Problem,
    /// A line of text to print below it.
    pub note: Option<String>,
    /// The members that its JSON object has in addition to those of every problem.
    pub details: Value,
}

#[derive(Default)]
pub struct GameFindings {
    pub problems: Vec<ListedProblem>,
    pub muted_count: usize,
    start_paths: IndexSet<PathBuf>,
    replay_count: usize,
}

/// Describes an error that has ended the check of a game, such as that of a script during the search.
pub fn describe_failure(error: &Error) -> ListedProblem {
    // The error of a rule names the project file.
    let is_script = error.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rhai"));
    let is_logic_error = is_script || error.path.ends_with(PROJECT_FILE);
    let code = if is_logic_error { ProblemCode::ScriptError } else { ProblemCode::Unwinnable };
    let message = format!("The game cannot be searched: {}", error.cause);
    let fix = "Correct that first, because it hides softlocks";
    let problem = Problem::error(code, Location::File(error.path.clone()), message, fix);
    ListedProblem { file: files::display_path(&error.path), problem, note: None, details: json!({}) }
}

impl GameFindings {
    fn add_problem(
        &mut self,
        workspace: &Workspace,
        game_problem: GameProblem,
        output_directory: Option<&Path>,
    ) -> Result<()> {
        let mut details = json!({ "proved": game_problem.is_proved });
        let mut note = None;
        if let Some(replay) = &game_problem.replay {
            self.replay_count += 1;
            let start_path = files::display_path(&replay.map_path);
            let duration = format!("{:.1} s from {start_path}", replay.inputs.len() as f64 * DT);
            details["replay"] = json!({ "map": start_path, "inputs": format_replay(workspace, replay, None)? });
            note = Some(format!("  replay: {duration}; --out DIR writes it, and --json prints it"));
            if let Some(directory) = output_directory {
                let path = directory.join(format!("softlock-{}.inputs", self.replay_count));
                check_overwrite(&path, FileType::Playtest)?;
                files::write_all([(&*path, format_replay(workspace, replay, Some(&path))?.as_bytes())])?;
                let display_path = files::display_path(&files::absolute(&path));
                note = Some(format!("  replay: {display_path}, {duration}"));
                details["replay"]["file"] = json!(display_path);
            }
        }
        self.problems.push(ListedProblem {
            file: files::display_path(&game_problem.position.map_path),
            problem: game_problem.problem,
            note,
            details,
        });
        Ok(())
    }

    /// Checks the games at `path`, except those that an earlier call has checked.
    pub fn check_games(&mut self, workspace: &Workspace, path: &Path, options: &GameCheckOptions) -> Result<()> {
        for scope in find_games(workspace, path)? {
            if !self.start_paths.insert(scope.start_path.clone()) {
                continue;
            }
            let report = check_game(workspace, &scope, create_limits(options.seconds), &SearchProgress::default())?;
            if !report.is_complete {
                let (start_path, seconds) = (files::display_path(&scope.start_path), options.seconds);
                warn(format!(
                    "the search from {start_path} stopped after {seconds} s, so it may have missed problems; raise --seconds"
                ));
            }
            self.muted_count += report.muted_count;
            for problem in report.problems {
                self.add_problem(workspace, problem, options.output_directory.as_deref())?;
            }
        }
        Ok(())
    }
}
