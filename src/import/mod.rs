//! Converts the projects of other editors to Playtile projects. Each format is one module here and one entry in
//! [`IMPORTERS`].

mod job;
mod ldtk;

use std::path::{Path, PathBuf};

use self::job::ImportJob;
use crate::project::{Error, Result, Workspace, files};

/// Every import format.
pub const IMPORTERS: &[Importer] = &[ldtk::IMPORTER];

/// The file in an imported project that has the decisions and the warnings of its [`ImportReport`].
pub const NOTES_FILE: &str = "import-notes.txt";

/// An import format.
pub struct Importer {
    /// The extension of a project file, in lower case.
    pub extension: &'static str,
    /// Adds the output files to the job, and fills in its report.
    convert: fn(&mut ImportJob) -> Result<()>,
}

/// The outcome of an import.
#[derive(Clone, Debug, Default)]
pub struct ImportReport {
    /// The map that the game starts on.
    pub start_map: PathBuf,
    /// The number of maps, without rule maps.
    pub level_count: usize,
    /// What the source does not state and the import inferred, such as the preset.
    pub decisions: Vec<String>,
    /// What could not be converted exactly.
    pub warnings: Vec<String>,
}

/// Returns the importer for a file with the extension of `path`.
pub fn find_importer(path: &Path) -> Option<&'static Importer> {
    IMPORTERS.iter().find(|importer| importer.extension == files::extension(path))
}

/// Converts the project file `source`, and writes the result to `directory`. No existing file is replaced, and nothing is
/// written on an error.
pub fn import_project(source: &Path, directory: &Path, workspace: &Workspace) -> Result<ImportReport> {
    let importer = find_importer(source).ok_or_else(|| {
        let extensions = Vec::from_iter(IMPORTERS.iter().map(|importer| format!(".{}", importer.extension)));
        Error::new(source, format!("expected a project file with the extension {}", extensions.join(" or ")))
    })?;
    if directory.exists() && !directory.is_dir() {
        return Err(Error::new(directory, "it is a file, and an import writes a directory"));
    }
    let mut job = ImportJob::new(source, directory, workspace);
    (importer.convert)(&mut job)?;
    job.write_files()
}
