//! Checks that an inputs file can be run as a playtest.

use std::path::Path;

use super::project_file::is_map_file;
use super::{Location, Problem, ProblemCode};
use crate::playtest::Playtest;
use crate::project::{Error, Result, Workspace, files};

/// Reads the inputs file at `path` as a playtest. One that could never fail, such as an empty file, is an error.
pub fn read_playtest_file(path: &Path) -> Result<Playtest> {
    let playtest = files::parse(path, Playtest::read)?;
    if playtest.expected.is_none() && playtest.inputs().next().is_none() {
        return Err(Error::new(path, "it has no inputs and no `expect` line, so it tests nothing"));
    }
    Ok(playtest)
}

/// Returns the problem of the inputs file at `path`, if it cannot be parsed or has no map. It is not replayed.
pub fn check_playtest_file(path: &Path, workspace: &Workspace) -> Option<Problem> {
    let directory = files::parent_directory(path);
    let playtest = match read_playtest_file(path) {
        Ok(playtest) => playtest,
        Err(error) => return Some(Problem::from_file_error(&error, directory)),
    };
    let location = Location::File(path.into());
    let Ok(map_path) = playtest.map_path(path) else {
        let message = "This playtest names no map, so `playtile test` cannot run it";
        return Some(Problem::warning(
            ProblemCode::MissingMap,
            location,
            message,
            "Add a line such as `map level.tmx`",
        ));
    };
    if is_map_file(&map_path, &workspace.assets) {
        return None;
    }
    let message =
        format!("This playtest names {}, which is not an existing map", files::reference(directory, &map_path));
    Some(Problem::error(ProblemCode::MissingMap, location, message, "Correct its `map` line, or delete it"))
}
