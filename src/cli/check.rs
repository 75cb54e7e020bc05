//! The `check` command.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::check_game::{GameCheckOptions, GameFindings, ListedProblem, describe_failure};
use super::playing::collect_paths;
use super::{Status, fail, say};
use crate::format_count;
use crate::map::{Aside, Map};
use crate::playtest::check::{
    Location, Problem, ProblemReport, Severity, check_playtest_file, check_world, find_worlds, group_problems,
};
use crate::playtest::find_playtests;
use crate::project::index::ProjectIndexCache;
use crate::project::{Result, Workspace, files, find_maps, is_world_path, merge_patch};

/// The text output lists at most this many of a group of equal problems.
const MAX_LISTED_COUNT: usize = 5;

/// Checks the maps at `paths`, the playtests and worlds of those that are not maps, and with `game_options` the games.
pub fn check_paths(
    workspace: &Workspace,
    paths: &[PathBuf],
    as_json: bool,
    game_options: Option<GameCheckOptions>,
) -> Status {
    let workspace = &Workspace { project_index: Arc::new(ProjectIndexCache::frozen()), ..workspace.clone() };
    let mut status = Status::Fine;
    let map_paths = collect_paths(paths, find_maps, &mut status);
    let containers = paths.iter().filter(|path| path.is_dir() || is_world_path(path));
    let playtest_paths: IndexSet<_> = containers.flat_map(|path| find_playtests(path).unwrap_or_default()).collect();
    let world_paths: IndexSet<_> = paths.iter().flat_map(|path| find_worlds(path)).collect();
    let mut results: Vec<_> = map_paths.par_iter().map(|path| (path, check_map(workspace, path))).collect();
    results.extend(playtest_paths.iter().map(|path| (path, check_playtest(workspace, path))));
    results.extend(world_paths.iter().map(|path| (path, check_world(workspace, path))));

    let mut problems = Vec::new();
    let mut load_problems = Vec::new();
    let mut load_errors = IndexSet::new();
    let mut muted_count = 0;
    for (path, result) in results {
        let list_problem =
            |problem| ListedProblem { file: files::display_path(path), problem, note: None, details: json!({}) };
        match result {
            Ok(report) => {
                muted_count += report.muted.len();
                problems.extend(report.active.into_iter().map(list_problem));
            }
            // A broken project file fails all of its maps with one error.
            Err(error) if load_errors.insert(error.to_string()) => {
                load_problems.push(list_problem(Problem::from_file_error(&error, files::parent_directory(path))));
                status = fail(error);
            }
            Err(_) => {}
        }
    }

    if let Some(options) = game_options {
        let mut findings = GameFindings::default();
        for path in paths {
            if let Err(error) = findings.check_games(workspace, path, &options)
                && status != Status::Failed
            {
                load_problems.push(describe_failure(&error));
                status = fail(error);
            }
        }
        muted_count += findings.muted_count;
        problems.extend(findings.problems);
    }

    let all_problems = || load_problems.iter().chain(&problems);
    let error_count = all_problems().filter(|listed| listed.problem.severity == Severity::Error).count();
    if as_json {
        say(format!("{:#}", all_problems().map(convert_to_json).collect::<Value>()));
    } else {
        print_problems(&problems);
        let errors = format_count(error_count, "error");
        let warnings = format_count(all_problems().count() - error_count, "warning");
        let muted = if muted_count == 0 { String::new() } else { format!(" ({muted_count} muted)") };
        say(format!("{errors}, {warnings} in {}{muted}", format_count(map_paths.len(), "map")));
    }
    status.max(if error_count > 0 { Status::No } else { Status::Fine })
}

fn check_map(workspace: &Workspace, path: &Path) -> Result<ProblemReport> {
    let loaded = workspace.open(path)?;
    Ok(ProblemReport::new(crate::export::problems(&loaded, workspace), &loaded.project.rules))
}

fn check_playtest(workspace: &Workspace, path: &Path) -> Result<ProblemReport> {
    let Some(problem) = check_playtest_file(path, workspace) else { return Ok(ProblemReport::default()) };
    let directory = files::parent_directory(path);
    let empty_map = Map { directory: Aside(directory.into()), ..Map::default() };
    let project = workspace.project(workspace.assets.find_project_file(directory)?, &empty_map)?;
    Ok(ProblemReport::new(vec![problem], &project.rules))
}

fn print_problems(problems: &[ListedProblem]) {
    for group in group_problems(problems.iter().map(|listed| &listed.problem)) {
        let (listed, omitted) = group.indices.split_at(group.indices.len().min(MAX_LISTED_COUNT));
        for &index in listed {
            say(format_problem(&problems[index]));
        }
        if !omitted.is_empty() {
            let omitted_files: IndexSet<_> = omitted.iter().map(|&index| &problems[index].file).collect();
            let file_count = format_count(omitted_files.len(), "file");
            say(format!("  and {} more like this in {file_count}; --json lists all", omitted.len()));
        }
    }
}

fn format_problem(ListedProblem { file, problem, note, .. }: &ListedProblem) -> String {
    let Problem { severity, code, location, message, fix } = problem;
    let position = match location {
        Location::Object { id: 0, cell, .. } | Location::Cell(cell) => format!(" cell {},{}:", cell.x, cell.y),
        Location::Object { id, cell, .. } => format!(" object {id} in cell {},{}:", cell.x, cell.y),
        Location::Map | Location::File(_) => String::new(),
    };
    let severity = if *severity == Severity::Error { "error" } else { "warning" };
    let full_stop = if fix.ends_with('?') { "" } else { "." };
    let note = note.as_ref().map(|note| format!("\n{note}")).unwrap_or_default();
    format!("{file}:{position} {severity}: {message}. {fix}{full_stop} [{code}]{note}")
}

fn convert_to_json(ListedProblem { file, problem, details, .. }: &ListedProblem) -> Value {
    let Problem { severity, code, location, message, fix } = problem;
    let mut entry = json!({ "file": file, "severity": severity, "code": code, "message": message, "fix": fix });
    match location {
        Location::Object { id, cell, .. } => {
            entry["object"] = json!(id);
            entry["cell"] = json!(cell);
        }
        Location::Cell(cell) => entry["cell"] = json!(cell),
        Location::File(path) => entry["path"] = json!(files::display_path(path)),
        Location::Map => {}
    }
    merge_patch(&mut entry, details);
    entry
}
