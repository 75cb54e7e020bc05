//! The commands that play or judge a level.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Status, fail, say};
use crate::format_count;
use crate::playtest::check::read_playtest_file;
use crate::playtest::{Playtest, PlaytestRunner, describe_game, find_playtests};
use crate::playthrough::Playthrough;
use crate::project::{Error, Result, StageCache, Workspace, files, find_maps, first_map};

/// Expands each of `paths` with `find_files`, without duplicates. Errors are printed and recorded in `status`.
pub(super) fn collect_paths(
    paths: &[PathBuf],
    find_files: fn(&Path) -> Result<Vec<PathBuf>>,
    status: &mut Status,
) -> Vec<PathBuf> {
    let mut collected = indexmap::IndexSet::new();
    for path in paths {
        match find_files(&files::absolute(path)) {
            Ok(found) => collected.extend(found),
            Err(error) => *status = fail(error),
        }
    }
    collected.into_iter().collect()
}

/// Rounds `number` to four decimals, and turns negative zero into zero.
fn round_for_trace(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// Returns the map that a replay on `path` starts on. In a world or a directory, that is the map that the playtest at
/// `inputs_path` names if it is one of theirs, and otherwise their first.
fn find_start_map(path: &Path, playtest: &Playtest, inputs_path: &Path) -> Result<PathBuf> {
    let named_map = playtest.map_path(&files::absolute(inputs_path)).ok();
    let mut maps = find_maps(path)?.into_iter();
    let start_map = named_map.and_then(|named_map| maps.find(|map| files::same_file(map, &named_map)));
    start_map.map_or_else(|| first_map(path), Ok)
}

pub fn run(mut workspace: Workspace, path: &Path, inputs: &Path, trace: bool) -> Result<Status> {
    let playtest = files::parse(inputs, Playtest::read)?;
    workspace.preset = workspace.preset.or(playtest.preset.clone());
    let stages = StageCache::new(workspace);
    let first_stage = stages.load_stage(&find_start_map(path, &playtest, inputs)?)?;
    let mut playthrough = Playthrough::from_shared(first_stage, playtest.beginning());
    // A map without a player is only entered, so a run that was recorded through it starts where it did then.
    if playthrough.state().player().is_none() && playtest.spans_maps {
        let first_stage = stages.load_stage(&playtest.map_path(&files::absolute(inputs))?)?;
        playthrough = Playthrough::from_shared(first_stage, playtest.beginning());
    }
    if playthrough.state().player().is_none() && !trace {
        let cause = "it has no player; place one, or add a `start X,Y` line to the inputs";
        return Err(Error::new(&playthrough.stage().path, cause));
    }
    let mut output = std::io::BufWriter::new(std::io::stdout().lock());
    if trace {
        _ = writeln!(output, "tick,id,left,top,vx,vy");
    }
    for input in playtest.inputs() {
        if playthrough.is_over() {
            break;
        }
        if let Some(transition) = playthrough.get_pending_transition() {
            if !trace {
                _ = writeln!(output, "{}", describe_game(&playthrough));
            }
            playthrough.enter_map(stages.load_stage(&transition.path)?);
        }
        playthrough.step(input);
        if trace {
            for entity in playthrough.state().entities() {
                let [left, top, vx, vy] =
                    [entity.position.x, entity.position.y, entity.velocity.x, entity.velocity.y].map(round_for_trace);
                _ = writeln!(output, "{},{},{left},{top},{vx},{vy}", playthrough.tick(), entity.id);
            }
        }
    }
    if !trace {
        let state = playthrough.state();
        _ = writeln!(output, "{}, score {}", describe_game(&playthrough), state.belongings.score);
    }
    if let Some(error) = playthrough.state().error.as_deref() {
        return Err(error.into());
    }
    Ok(Status::Fine)
}

pub fn test(workspace: &Workspace, paths: &[PathBuf]) -> Status {
    let mut status = Status::Fine;
    let playtests = collect_paths(paths, find_playtests, &mut status);
    let runner = PlaytestRunner::new(workspace.clone());
    let run_playtest = |path: &PathBuf| runner.run_playtest(path, &Arc::new(read_playtest_file(path)?));
    let results: Vec<Result<_>> = playtests.par_iter().map(run_playtest).collect();
    let passed = results.iter().flatten().filter(|result| result.passed).count();
    for (path, result) in playtests.iter().zip(results) {
        match result {
            Ok(result) => say(format!(
                "{} {}: {}",
                if result.passed { "ok    " } else { "FAILED" },
                files::display_path(path),
                result.summary
            )),
            Err(error) => status = fail(error),
        }
    }
    say(format!("{passed} of {} passed", format_count(playtests.len(), "playtest")));
    status.max(if passed < playtests.len() { Status::No } else { Status::Fine })
}
