//! The result type of a check.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::ProblemCode;
use crate::geometry::IVec2;
use crate::map::ElementKey;
use crate::project::{Error, files};

/// The severity of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The level does not load or play as authored.
    Error,
    /// The level works, but probably not as intended.
    Warning,
}

/// The location of a problem.
#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    /// The map as a whole.
    Map,
    /// An object.
    Object {
        /// Identifies the object in the loaded map.
        key: ElementKey,
        /// The object ID in the file, or 0 if it has none.
        id: u32,
        /// The cell that contains the object's centre.
        cell: IVec2,
    },
    /// A cell.
    Cell(IVec2),
    /// A file that the map or its project refers to.
    File(PathBuf),
}

impl Location {
    /// The cell of an object or cell location.
    pub fn cell(&self) -> Option<IVec2> {
        match self {
            Self::Object { cell, .. } | Self::Cell(cell) => Some(*cell),
            Self::Map | Self::File(_) => None,
        }
    }
}

/// One finding of a check.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Only errors affect the exit status of `playtile check`.
    pub severity: Severity,
    /// The kind of problem.
    pub code: ProblemCode,
    /// The object, cell or file concerned.
    pub location: Location,
    /// Describes the problem, as a sentence without its full stop.
    pub message: String,
    /// Describes the correction, as a sentence without its full stop or as a question.
    pub fix: String,
}

impl Problem {
    /// Creates a problem of severity [`Severity::Error`].
    pub fn error(code: ProblemCode, location: Location, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, location, message: message.into(), fix: fix.into() }
    }

    /// Creates a problem of severity [`Severity::Warning`].
    pub fn warning(code: ProblemCode, location: Location, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, location, message, fix) }
    }

    /// Describes a file that cannot be read. The message gives its path relative to `base_directory`.
    pub fn from_file_error(error: &Error, base_directory: &Path) -> Self {
        let relative_path = files::reference(base_directory, &error.path);
        let location = Location::File(error.path.clone());
        if error.is_not_found() {
            let fix = "Restore it, or locate it in the editor's Problems panel";
            Self::error(ProblemCode::MissingFile, location, format!("{relative_path} is missing"), fix)
        } else {
            let message = format!("{relative_path}: {}", error.cause);
            Self::error(ProblemCode::UnreadableFile, location, message, "Repair or replace the file")
        }
    }

    /// Whether the problem's code is `code`.
    pub fn has_code(&self, code: ProblemCode) -> bool {
        self.code == code
    }
}
