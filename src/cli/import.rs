//! `playtile import`.

use std::path::Path;

use super::{Status, say, warn};
use crate::import::import_project;
use crate::project::{Result, Workspace, files};

/// Converts the project of another editor at `source` to a Playtile project in `directory`.
pub fn import_file(workspace: &Workspace, source: &Path, directory: &Path) -> Result<Status> {
    let report = import_project(source, directory, workspace)?;
    for decision in &report.decisions {
        say(decision);
    }
    for warning in &report.warnings {
        warn(warning);
    }
    let levels = crate::format_count(report.level_count, "level");
    say(format!("Imported {levels} to {}", files::display_path(directory)));
    Ok(Status::Fine)
}
