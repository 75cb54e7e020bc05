//! The errors of scripts and rules, and the operation budget that they share in a tick.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Outcome, Tick};
use crate::Name;

/// The number of operations that all scripts and rules together may run in one tick.
pub const MAX_TICK_OPERATIONS: u64 = 2_000_000;

/// Why a script or a rule cannot be loaded, or why it has stopped the game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScriptError {
    /// The script's file, or the project file for a rule.
    pub path: PathBuf,
    /// The line in that file, from 1.
    pub line: Option<u32>,
    /// The id of the entity or zone that ran it, or 0 for an error at load time.
    pub entity: u32,
    /// The kind of that entity or zone.
    pub kind: Name,
    /// The cause, as a sentence without its full stop.
    pub message: String,
}

impl ScriptError {
    /// Creates an error that belongs to no entity.
    pub fn new(path: &Path, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { path: path.into(), line, message: message.into(), ..Self::default() }
    }

    /// Returns the file name and the line, as in `hop.rhai:12`.
    pub fn format_location(&self) -> String {
        let file_name = self.path.file_name().unwrap_or_default().to_string_lossy();
        self.line.map_or_else(|| file_name.to_string(), |line| format!("{file_name}:{line}"))
    }

    /// Returns the message, followed by the entity if there is one.
    pub fn format_cause(&self) -> String {
        let Self { message, kind, entity, .. } = self;
        match *entity {
            0 => message.clone(),
            super::Entity::FIRST_SPAWNED_ID.. => format!("{message} (spawned {kind})"),
            _ => format!("{message} ({kind} #{entity})"),
        }
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.format_location(), self.format_cause())
    }
}

impl std::error::Error for ScriptError {}

impl Tick<'_> {
    /// Ends the game with `error`, unless it already has one.
    pub fn report_error(&mut self, error: ScriptError) {
        self.state.error.get_or_insert_with(|| Arc::new(error));
        self.state.outcome = Some(Outcome::Died);
    }

    /// Whether a script or a rule has failed in this tick.
    pub fn has_error(&self) -> bool {
        self.state.error.is_some()
    }

    /// Counts work against [`MAX_TICK_OPERATIONS`].
    pub(crate) fn spend_operations(&mut self, operation_count: u64) {
        self.operation_count = self.operation_count.saturating_add(operation_count);
    }

    /// Returns the error message if the operation budget of this tick is exceeded.
    pub(crate) fn check_operation_budget(&self) -> Result<(), String> {
        if self.operation_count > MAX_TICK_OPERATIONS {
            return Err(format!("scripts and rules ran more than {MAX_TICK_OPERATIONS} operations in one tick"));
        }
        Ok(())
    }

    /// Returns the cost, in operations, of one pass over all entities.
    pub(crate) fn get_scan_cost(&self) -> u64 {
        self.state.actors.len() as u64 / 8
    }
}
