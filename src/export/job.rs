//! The state of an export while its format adds the output files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::resolve;
use crate::project::sheet_layout::find_sheet_layout_changes;
use crate::project::{LoadedMap, Result, Workspace, files};

/// Writes the content of an output file. It may be called more than once, and writes the same bytes each time.
pub type ContentWriter = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

/// The content of an output file.
pub enum FileContent {
    Bytes(Vec<u8>),
    /// Generated while the file is written, so that it is never in memory as a whole.
    Stream(ContentWriter),
}

impl FileContent {
    pub fn write_to(&self, writer: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => writer.write_all(bytes),
            Self::Stream(write) => write(writer),
        }
    }
}

impl From<Vec<u8>> for FileContent {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}

/// An export in preparation. Nothing has been written yet.
pub struct ExportJob<'a> {
    pub workspace: &'a Workspace,
    /// The map or project directory to export.
    pub source: PathBuf,
    pub maps: Vec<LoadedMap>,
    pub output_directory: PathBuf,
    /// The file name that the user chose, if the output is not a directory.
    pub output_file: Option<PathBuf>,
    /// The key under which the manifest lists the files, or `None` if they are marked and need no manifest.
    pub manifest_key: Option<String>,
    /// The output files, by their paths relative to `output_directory`.
    pub files: IndexMap<PathBuf, FileContent>,
    /// The output file of each map that is exported as a map, by its index in `maps`.
    pub map_files: IndexMap<usize, PathBuf>,
    /// The files that the export copies. They are sources, so it never replaces them.
    pub copied_sources: Vec<PathBuf>,
    pub warnings: IndexSet<String>,
    /// The file stem of each of `maps` in the output.
    map_stems: Vec<String>,
    map_indices: FxHashMap<PathBuf, usize>,
    /// These two sets are in lower case, because some file systems ignore case.
    used_stems: FxHashSet<String>,
    used_paths: FxHashSet<String>,
}

impl<'a> ExportJob<'a> {
    /// Creates a job without maps. `target` is a file if `is_single_file`, and otherwise a directory.
    pub fn new(format: &str, workspace: &'a Workspace, source: PathBuf, target: PathBuf, is_single_file: bool) -> Self {
        Self {
            workspace,
            source,
            maps: Vec::new(),
            output_file: is_single_file.then(|| files::name(&target).into_owned().into()),
            output_directory: if is_single_file { files::parent_directory(&target).into() } else { target },
            manifest_key: (!is_single_file).then(|| format.into()),
            files: IndexMap::new(),
            map_files: IndexMap::new(),
            copied_sources: Vec::new(),
            warnings: IndexSet::new(),
            map_stems: Vec::new(),
            map_indices: FxHashMap::default(),
            used_stems: FxHashSet::default(),
            used_paths: FxHashSet::default(),
        }
    }

    /// Loads the map at the absolute `path` unless the job has it already, and returns its index.
    pub fn add_source_map(&mut self, path: &Path) -> Result<usize> {
        if let Some(index) = self.find_map_index(path) {
            return Ok(index);
        }
        Ok(self.add_loaded_map(path, self.workspace.open(path)?))
    }

    /// Adds the map at the absolute `path`, which the job does not have yet, and returns its index.
    pub fn add_loaded_map(&mut self, path: &Path, loaded: LoadedMap) -> usize {
        self.maps.push(loaded);
        let unique_path = files::free_name(path, |path| self.used_stems.insert(files::stem(path).to_lowercase()));
        self.map_stems.push(files::stem(&unique_path).into_owned());
        self.map_indices.insert(path.into(), self.maps.len() - 1);
        self.maps.len() - 1
    }

    pub fn find_map_index(&self, path: &Path) -> Option<usize> {
        self.map_indices.get(path).copied()
    }

    /// Returns the output path of map `index`, in a format that writes one file per map.
    pub fn get_map_file(&self, index: usize, extension: &str) -> PathBuf {
        self.output_file.clone().unwrap_or_else(|| format!("{}.{extension}", self.map_stems[index]).into())
    }

    /// Returns the output path of map `index`, in a format that writes one directory per map.
    pub fn get_map_directory(&self, index: usize) -> PathBuf {
        if self.maps.len() == 1 { PathBuf::new() } else { (&self.map_stems[index]).into() }
    }

    /// Adds a file at `preferred_path`, or with a numbered name if that path is in use. Returns the path.
    pub fn add_file(&mut self, preferred_path: &Path, content: impl Into<FileContent>) -> PathBuf {
        let path =
            files::free_name(preferred_path, |path| self.used_paths.insert(path.to_string_lossy().to_lowercase()));
        self.files.insert(path.clone(), content.into());
        path
    }

    /// Adds the serialized and marked map `index`.
    pub fn add_map_file(&mut self, index: usize, extension: &str, bytes: Vec<u8>) {
        let path = self.get_map_file(index, extension);
        self.files.insert(path.clone(), bytes.into());
        self.map_files.insert(index, path);
    }

    /// Adds warnings about map `index`.
    pub fn add_warnings(&mut self, index: usize, warnings: impl IntoIterator<Item = String>) {
        let map_name = files::name(&self.maps[index].path);
        self.warnings.extend(warnings.into_iter().map(|warning| format!("{map_name}: {warning}")));
    }

    /// Adds the warnings that apply to every format.
    pub fn add_source_warnings(&mut self) {
        for index in 0..self.maps.len() {
            let loaded = &self.maps[index];
            let changes = find_sheet_layout_changes(&loaded.map, &self.workspace.assets).into_iter();
            let warnings: Vec<_> =
                changes.map(|(_, change)| change.to_string()).chain(resolve::list_losses(loaded)).collect();
            self.add_warnings(index, warnings);
        }
    }
}
