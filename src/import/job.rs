//! The state of an import while its format adds the output files.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ImportReport, NOTES_FILE};
use crate::format::{self, Written};
use crate::map::{CustomTypes, Name, Syntax, Tileset};
use crate::parallel::map_in_parallel;
use crate::project::files::{self, Staged};
use crate::project::{Error, Result, Workspace};

/// An import in preparation. Nothing has been written yet. A *reference* is a path relative to `directory`.
pub struct ImportJob<'a> {
    pub workspace: &'a Workspace,
    /// The project file to read.
    pub source: PathBuf,
    pub directory: PathBuf,
    pub report: ImportReport,
    warnings: IndexSet<String>,
    files: Vec<(PathBuf, Vec<u8>)>,
    /// In lower case, because some file systems ignore case.
    used_references: FxHashSet<String>,
    /// The reference of the copy of each source image.
    image_copies: FxHashMap<PathBuf, Name>,
}

impl<'a> ImportJob<'a> {
    pub fn new(source: &Path, directory: &Path, workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            source: files::absolute(source),
            directory: files::absolute(directory),
            report: ImportReport::default(),
            warnings: IndexSet::new(),
            files: Vec::new(),
            used_references: FxHashSet::default(),
            image_copies: FxHashMap::default(),
        }
    }

    /// Returns an error about the source.
    pub fn create_error(&self, cause: impl Display) -> Error {
        Error::new(&self.source, cause)
    }

    pub fn add_warning(&mut self, warning: String) {
        self.warnings.insert(warning.replace(char::is_control, " "));
    }

    pub fn add_decision(&mut self, decision: String) {
        self.report.decisions.push(decision.replace(char::is_control, " "));
    }

    /// Returns the file that the source refers to as `reference`.
    pub fn resolve_source_path(&self, reference: &str) -> PathBuf {
        files::resolve(files::parent_directory(&self.source), reference)
    }

    /// Returns an unused reference `PREFIXSTEM.EXTENSION`. `prefix` is empty or a directory with its `/`, and `stem` may
    /// be any text.
    pub fn reserve_reference(&mut self, prefix: &str, stem: &str, extension: &str) -> Name {
        // Brackets and `#` have a meaning in a rules file.
        let stem = files::safe_name(stem).replace(['[', ']', '#'], "_");
        let name = files::free_name(Path::new(&format!("{stem}.{extension}")), |name| {
            self.used_references.insert(format!("{prefix}{}", name.display()).to_lowercase())
        });
        format!("{prefix}{}", name.display()).into()
    }

    pub fn add_file(&mut self, reference: &str, bytes: impl Into<Vec<u8>>) {
        self.files.push((self.directory.join(reference), bytes.into()));
    }

    pub fn add_json_file(&mut self, reference: &str, json: &serde_json::Value) {
        self.add_file(reference, format!("{json:#}\n"));
    }

    pub fn add_tileset_file(&mut self, reference: &str, tileset: &Tileset) -> Result<()> {
        let written = format::write_tileset(tileset, Syntax::Xml, &CustomTypes::default());
        let Written { bytes, .. } = written.map_err(|cause| self.create_error(format!("{reference}: {cause}")))?;
        self.add_file(reference, bytes);
        Ok(())
    }

    /// Adds `image` as a PNG file in `images`, and returns its reference.
    pub fn add_generated_image(&mut self, stem: &str, image: &image::RgbaImage) -> Result<Name> {
        let png =
            crate::project::encode_rgba_png(image, image.dimensions()).map_err(|cause| self.create_error(cause))?;
        let reference = self.reserve_reference("images/", stem, "png");
        self.add_file(&reference, png);
        Ok(reference)
    }

    /// Copies the image file at `path` to `images` unless it has been copied, and returns the reference of the copy.
    pub fn copy_image(&mut self, path: &Path) -> Result<Name> {
        if !self.image_copies.contains_key(path) {
            self.workspace.assets.get_image_size(path)?;
            let extension = files::extension(path).replace(|character: char| !character.is_alphanumeric(), "");
            let reference = self.reserve_reference("images/", &files::stem(path), &extension);
            self.add_file(&reference, files::read(path)?);
            self.image_copies.insert(path.into(), reference);
        }
        Ok(self.image_copies[path].clone())
    }

    /// Writes all files, unless one of them exists.
    pub fn write_files(mut self) -> Result<ImportReport> {
        self.report.warnings = std::mem::take(&mut self.warnings).into_iter().collect();
        let notes = self.report.decisions.iter().chain(&self.report.warnings);
        self.add_file(NOTES_FILE, String::from_iter(notes.map(|note| format!("{note}\n"))));
        if let Some((path, _)) = self.files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Error::new(path, "it exists already; choose another directory for the import"));
        }
        let staged_files: Result<Vec<_>> =
            map_in_parallel(&self.files, |(path, bytes)| Staged::with_writer(path, |writer| writer.write_all(bytes)));
        map_in_parallel::<_, _, Result<()>>(staged_files?, Staged::commit)?;
        Ok(self.report)
    }
}
