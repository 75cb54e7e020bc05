//! Errors and warnings about rules.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::Name;
use crate::geometry::IVec2;
use crate::project::{Error, ErrorKind};

/// An error or a warning about a rules file or a rule map.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// The rules file or rule map.
    pub path: PathBuf,
    /// The layer of the rule map, if it concerns one.
    pub layer: Option<Name>,
    /// The cell of the rule map, if it concerns one.
    pub cell: Option<IVec2>,
    /// The description, without the location.
    pub message: String,
    /// Whether the file has only not been loaded yet; see [`Error::is_pending`].
    pub is_pending: bool,
}

impl Diagnostic {
    pub(super) fn new(path: &Path, layer: Option<&Name>, cell: Option<IVec2>, message: impl Display) -> Self {
        Self { path: path.into(), layer: layer.cloned(), cell, message: message.to_string(), is_pending: false }
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self { is_pending: error.is_pending(), ..Self::new(&error.path, None, None, &error.cause) }
    }
}

impl From<Diagnostic> for Error {
    fn from(Diagnostic { path, layer, cell, message, is_pending }: Diagnostic) -> Self {
        let location = match (layer, cell) {
            (Some(layer), Some(cell)) => format!("layer {layer:?}, cell ({}, {}): ", cell.x, cell.y),
            (Some(layer), None) => format!("layer {layer:?}: "),
            (None, Some(cell)) => format!("cell ({}, {}): ", cell.x, cell.y),
            (None, None) => String::new(),
        };
        Self::with_kind(
            &path,
            if is_pending { ErrorKind::Pending } else { ErrorKind::Invalid },
            format!("{location}{message}"),
        )
    }
}

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Error::from(self.clone()).fmt(formatter)
    }
}

impl std::error::Error for Diagnostic {}

/// Why rules were not applied: the region or the output exceeds a limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LimitError(pub(super) String);

impl Display for LimitError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for LimitError {}
