//! The `solve` command.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{Status, say};
use crate::engine::DT;
use crate::format_count;
use crate::playtest::whole_game::{GameScope, Reachability, Replay, SearchProgress, Verdict, solve_game, solve_map};
use crate::playtest::{Limits, Playtest};
use crate::project::overwrite::{FileType, check_overwrite};
use crate::project::{Result, Workspace, files, first_map, is_preset_file};

/// Returns the limits of a search that only a timeout of `seconds` ends.
pub(super) fn create_limits(seconds: f64) -> Limits<'static> {
    static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);
    Limits { time: Duration::from_secs_f64(seconds), cancel: &NOT_CANCELLED }
}

/// Returns `replay` as the text of an inputs file. If it is for `output_path`, it names its map relative to that.
pub(super) fn format_replay(workspace: &Workspace, replay: &Replay, output_path: Option<&Path>) -> Result<String> {
    let map_directory = files::parent_directory(&replay.map_path);
    let preset = workspace
        .preset
        .as_ref()
        .map(|name| if is_preset_file(name) { files::reference(map_directory, name.as_ref()) } else { name.clone() });
    let mut playtest = Playtest { preset, ..replay.record_playtest(workspace)? };
    if let Some(path) = output_path {
        playtest.map = Some(files::reference(files::parent_directory(&files::absolute(path)), &replay.map_path));
    }
    Ok(playtest.to_string())
}

/// Writes `replay` to `output_path` and prints `lines`. Without a path, prints the replay with `lines` as comments.
fn output_replay(workspace: &Workspace, replay: &Replay, lines: &[String], output_path: Option<&Path>) -> Result<()> {
    let text = format_replay(workspace, replay, output_path)?;
    match output_path {
        Some(path) => {
            files::write_all([(path, text.as_bytes())])?;
            say(lines.join("\n"));
        }
        None => say(format!("# {}\n{}", lines.join("\n").replace('\n', "\n# "), text.trim_end())),
    }
    Ok(())
}

fn describe_win(replay: &Replay) -> String {
    format!("won in {} ticks ({:.1} s of play)", replay.inputs.len(), replay.inputs.len() as f64 * DT)
}

fn run_game_solver(workspace: &Workspace, path: &Path, output_path: Option<&Path>, limits: Limits) -> Result<Status> {
    let scope = GameScope::from_path(workspace, path)?;
    let solution = solve_game(workspace, &scope.start_path, limits, &SearchProgress::default())?;
    match &solution.verdict {
        Verdict::Won => {
            let maps = format_count(solution.count_route_maps(), "map");
            let summary =
                format!("{}, from {} through {maps}", describe_win(&solution.replay), files::name(&scope.start_path));
            output_replay(workspace, &solution.replay, &[summary], output_path)?;
            return Ok(Status::Fine);
        }
        Verdict::Unwinnable(reason) => say(format!("sealed off: {reason}")),
        Verdict::NotFound(reason) => say(format!("not found: {reason}. A way may still exist")),
    }
    Ok(Status::No)
}

fn run_map_solver(workspace: &Workspace, path: &Path, output_path: Option<&Path>, limits: Limits) -> Result<Status> {
    let report = solve_map(workspace, &first_map(path)?, limits)?;
    let reached_count = report.exits.iter().filter(|(_, exit)| exit.get_first_run().is_some()).count();
    let summary = match &report.goal {
        Some(Reachability::Reached(runs)) if report.is_connected => {
            format!("{}, from {}", describe_win(&runs[0].replay), runs[0].origin)
        }
        Some(Reachability::Reached(runs)) => describe_win(&runs[0].replay),
        Some(Reachability::SealedOff(reason)) => format!("sealed off: {reason}"),
        Some(Reachability::NotFound(Some((_, cell)))) => {
            format!("not found in the time; the search got as far as cell {},{}. A way may still exist", cell.x, cell.y)
        }
        Some(Reachability::NotFound(None)) => "not found from any one entry; --whole-game may find a way".into(),
        None => format!(
            "no goal in this map; {reached_count} of {} can be reached",
            format_count(report.exits.len(), "exit")
        ),
    };
    let exit_lines = report.exits.iter().map(|(label, exit)| format!("{label}: {exit}"));
    let lines: Vec<_> = [summary].into_iter().chain(exit_lines).collect();
    let run = match &report.goal {
        Some(goal) => goal.get_first_run(),
        // The exit that takes longest is the least likely to be the way back.
        None => {
            let runs = report.exits.iter().filter_map(|(_, exit)| exit.get_first_run());
            runs.max_by_key(|run| run.replay.inputs.len()).filter(|_| reached_count == report.exits.len())
        }
    };
    let Some(run) = run else {
        say(lines.join("\n"));
        return Ok(Status::No);
    };
    output_replay(workspace, &run.replay, &lines, output_path)?;
    Ok(Status::Fine)
}

/// Searches for inputs that win the map at `path`, or with `is_whole_game` the game there.
pub fn solve_path(
    workspace: &Workspace,
    path: &Path,
    is_whole_game: bool,
    output_path: Option<&Path>,
    seconds: f64,
) -> Result<Status> {
    if let Some(output_path) = output_path {
        check_overwrite(output_path, FileType::Playtest)?;
    }
    let run_solver = if is_whole_game { run_game_solver } else { run_map_solver };
    run_solver(workspace, path, output_path, create_limits(seconds))
}
