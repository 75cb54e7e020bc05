//! Writes an export without replacing sources or, unless forced, any other file that no export wrote.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use flate2::CrcWriter;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ExportJob;
use super::job::FileContent;
use crate::project::export_mark::{self, Manifest};
use crate::project::files::{self, Staged};
use crate::project::overwrite::FileType;
use crate::project::{AssetCache, Error, LoadedMap, find_map_files, syntax_of};

/// The maximum number of paths in an error message.
const MAX_LISTED_PATHS: usize = 5;

/// Why an export was not written.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// These existing files are not unchanged output of an earlier export. A forced export replaces them.
    #[error("{}: no export wrote this, or it has been edited since", format_paths(.0))]
    Foreign(Vec<PathBuf>),
    /// The export cannot be written, even if it is forced.
    #[error(transparent)]
    Failed(#[from] Error),
}

fn format_paths(paths: &[PathBuf]) -> String {
    let mut names: Vec<_> = paths.iter().take(MAX_LISTED_PATHS).map(|path| files::display_path(path)).collect();
    if paths.len() > MAX_LISTED_PATHS {
        names.push(format!("and {} more", paths.len() - MAX_LISTED_PATHS));
    }
    names.join(", ")
}

/// Runs `write` on `writer`, and returns the checksum of the written bytes.
fn write_with_checksum(writer: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut writer = CrcWriter::new(writer);
    write(&mut writer)?;
    Ok(export_mark::format_checksum(writer.crc()))
}

fn compute_file_checksum(path: &Path) -> Result<String, Error> {
    if !path.is_file() {
        return Err(Error::new(path, "it is not a regular file"));
    }
    write_with_checksum(io::sink(), |writer| io::copy(&mut std::fs::File::open(path)?, writer).map(drop))
        .map_err(|error| Error::io(path, &error))
}

/// The files that an export must never replace.
struct SourceFiles {
    /// The files that the exported maps depend on.
    dependencies: Vec<PathBuf>,
    /// The directories of the maps' projects. Every map in them is a source.
    project_directories: IndexSet<PathBuf>,
    /// The exported maps that have no project file. The maps beside them are sources.
    standalone_maps: Vec<PathBuf>,
    /// The files that may be sources, by their canonical paths. They are only searched if an output file exists.
    candidates: OnceLock<FxHashMap<PathBuf, Vec<Candidate>>>,
}

/// A path, and the test of whether it is a source. The test may read the file, so it runs only for an output file.
type Candidate = (PathBuf, fn(&Path) -> bool);

impl SourceFiles {
    fn new(maps: &[LoadedMap], copied_sources: Vec<PathBuf>, assets: &AssetCache) -> Self {
        let mut sources = Self {
            dependencies: [assets.paths(), copied_sources].concat(),
            project_directories: IndexSet::new(),
            standalone_maps: Vec::new(),
            candidates: OnceLock::new(),
        };
        for LoadedMap { path, map, project } in maps {
            let images = AssetCache::images_of(map).into_iter();
            sources.dependencies.extend(images.map(|(directory, image)| files::resolve(directory, &image.source)));
            sources.dependencies.extend(project.sprites.atlases.iter().flat_map(|(.., atlas)| atlas.files.clone()));
            sources.dependencies.extend([path.clone(), project.file.path.clone()]);
            if project.file.path.is_file() {
                sources.project_directories.insert(project.file.directory().into());
            } else {
                sources.standalone_maps.push(path.clone());
            }
        }
        sources
    }

    fn collect_candidates(&self) -> FxHashMap<PathBuf, Vec<Candidate>> {
        let mut candidates = FxHashMap::<_, Vec<_>>::default();
        let mut add_candidate = |path: PathBuf, is_source: fn(&Path) -> bool| {
            if let Ok(canonical_path) = path.canonicalize() {
                candidates.entry(canonical_path).or_default().push((path, is_source));
            }
        };
        for path in &self.dependencies {
            add_candidate(path.clone(), |_| true);
        }
        for map in self.project_directories.iter().flat_map(|root| find_map_files(root).unwrap_or_default()) {
            add_candidate(map, |map| !export_mark::is_marked(map));
        }
        // A map with the stem of an exported map is most likely another program's export of it.
        let stems: FxHashSet<_> = self.standalone_maps.iter().map(|map| files::stem(map)).collect();
        let directories: FxHashSet<_> = self.standalone_maps.iter().map(|map| files::parent_directory(map)).collect();
        let siblings = directories.into_iter().flat_map(files::list);
        for map in siblings.filter(|map| syntax_of(map).is_ok() && !stems.contains(&files::stem(map))) {
            add_candidate(map, |map| has_map_content(map) && !export_mark::is_marked(map));
        }
        candidates
    }

    fn contains(&self, path: &Path) -> bool {
        let candidates = self.candidates.get_or_init(|| self.collect_candidates());
        let matches = path.canonicalize().ok().and_then(|path| candidates.get(&path));
        matches.into_iter().flatten().any(|(path, is_source)| is_source(path))
    }
}

fn has_map_content(path: &Path) -> bool {
    files::read(path).is_ok_and(|bytes| FileType::from_content(&bytes) == Some(FileType::Map))
}

/// What to do with one output file.
enum FileAction {
    Write,
    /// The existing file has the new content, whose checksum this is.
    Keep(String),
    /// The existing file is only replaced by force.
    RequireForce,
}

/// An export that is ready to be written.
pub struct PreparedExport {
    /// Warnings about data that the export changes or omits.
    pub notes: Vec<String>,
    /// The path of each source map, with its output file or else its output directory.
    pub maps: Vec<(PathBuf, PathBuf)>,
    output_directory: PathBuf,
    output_file: Option<PathBuf>,
    manifest_key: Option<String>,
    files: IndexMap<PathBuf, FileContent>,
    /// The keys of `files` that are maps.
    map_files: FxHashSet<PathBuf>,
    sources: SourceFiles,
}

impl PreparedExport {
    pub(super) fn new(job: ExportJob) -> Self {
        let maps = job.maps.iter().enumerate().map(|(index, loaded)| {
            let output = job.map_files.get(&index).cloned().unwrap_or_else(|| job.get_map_directory(index));
            (loaded.path.clone(), job.output_directory.join(output))
        });
        let maps = maps.collect();
        let sources = SourceFiles::new(&job.maps, job.copied_sources, &job.workspace.assets);
        super::drop_in_background(job.maps);
        Self {
            maps,
            sources,
            notes: job.warnings.into_iter().collect(),
            output_directory: job.output_directory,
            output_file: job.output_file,
            manifest_key: job.manifest_key,
            files: job.files,
            map_files: job.map_files.into_values().collect(),
        }
    }

    /// Returns the number of output files.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Whether `path`, with all symbolic links resolved, is inside the output directory.
    fn is_inside_output(&self, path: &Path) -> bool {
        let existing_ancestor = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
        match (self.output_directory.canonicalize(), existing_ancestor) {
            (Ok(directory), Some(ancestor)) => ancestor.canonicalize().is_ok_and(|path| path.starts_with(directory)),
            _ => true,
        }
    }

    fn format_manifest_path(&self, path: &Path) -> String {
        files::reference(&self.output_directory, path)
    }

    fn choose_action(
        &self,
        relative_path: &Path,
        content: &FileContent,
        manifest: &Manifest,
    ) -> Result<FileAction, Error> {
        let path = self.output_directory.join(relative_path);
        let is_user_chosen = self.output_file.as_deref() == Some(relative_path);
        if !is_user_chosen && !self.is_inside_output(&path) {
            return Err(Error::new(&path, "a symbolic link leads out of the output directory"));
        }
        let new_type = self.map_files.contains(relative_path).then_some(FileType::Map);
        let reject_other_type = |file_type: Option<FileType>| match file_type {
            Some(other_type) if file_type != new_type => {
                Err(Error::new(&path, format!("this path is {other_type}, and an export never replaces a source")))
            }
            _ => Ok(()),
        };
        if path.exists() && self.sources.contains(&path) {
            return Err(Error::new(&path, "it is a source, and an export never replaces one"));
        }
        if is_user_chosen || new_type.is_some() {
            reject_other_type(FileType::from_name(&path))?;
        }
        if !path.exists() {
            return Ok(FileAction::Write);
        }

        let old_checksum = compute_file_checksum(&path)?;
        let manifest_path = self.format_manifest_path(&path);
        let listed_checksums: Vec<_> =
            manifest.formats.values().filter_map(|listed| listed.get(&manifest_path)).collect();
        let is_listed = listed_checksums.contains(&&old_checksum);
        let is_unchanged = match content {
            FileContent::Bytes(bytes) => files::read(&path).is_ok_and(|old_bytes| *old_bytes == **bytes),
            // Rewriting a listed file is cheaper than generating its content twice.
            FileContent::Stream(_) if is_listed => false,
            FileContent::Stream(write) => write_with_checksum(io::sink(), write).is_ok_and(|new| new == old_checksum),
        };
        if is_unchanged {
            return Ok(FileAction::Keep(old_checksum));
        }
        let is_marked = export_mark::is_marked(&path);
        if is_listed || (is_marked && export_mark::is_intact(&files::read(&path)?)) {
            return Ok(FileAction::Write);
        }
        if listed_checksums.is_empty() && !is_marked {
            reject_other_type(FileType::detect_type(&path))?;
        }
        Ok(FileAction::RequireForce)
    }

    /// Writes the files. None is replaced unless all can be written.
    pub fn write(self, force: bool) -> Result<(), ExportError> {
        let mut manifest = Manifest::read(&self.output_directory);
        let mut checksums = BTreeMap::new();
        let mut changed_files = Vec::new();
        let mut foreign_paths = Vec::new();
        for (relative_path, content) in &self.files {
            let path = self.output_directory.join(relative_path);
            match self.choose_action(relative_path, content, &manifest)? {
                FileAction::Keep(checksum) => _ = checksums.insert(self.format_manifest_path(&path), checksum),
                FileAction::RequireForce if !force => foreign_paths.push(path),
                FileAction::RequireForce | FileAction::Write => changed_files.push((path, content)),
            }
        }
        if !foreign_paths.is_empty() {
            return Err(ExportError::Foreign(foreign_paths));
        }

        let results: Vec<Result<_, Error>> = super::map_with_progress(&changed_files, |(path, content)| {
            let mut checksum = String::new();
            let staged = Staged::with_writer(path, |writer| {
                checksum = write_with_checksum(writer, |writer| content.write_to(writer))?;
                Ok(())
            })?;
            Ok((checksum, staged))
        });
        let mut staged_files = Vec::new();
        for ((path, _), result) in changed_files.iter().zip(results) {
            let (checksum, staged) = result?;
            checksums.insert(self.format_manifest_path(path), checksum);
            staged_files.push(staged);
        }
        let mut stale_files = BTreeMap::new();
        let manifest_path = self.output_directory.join(export_mark::MANIFEST);
        if let Some(key) = self.manifest_key.clone().filter(|_| self.is_inside_output(&manifest_path)) {
            stale_files = manifest.formats.insert(key, checksums).unwrap_or_default();
            stale_files.retain(|name, _| !manifest.formats.values().any(|listed| listed.contains_key(name)));
            manifest.version = 1;
            let bytes = serde_json::to_vec_pretty(&manifest).map_err(|cause| Error::new(&manifest_path, cause))?;
            staged_files.push(Staged::with_writer(&manifest_path, |writer| writer.write_all(&bytes))?);
        }
        Staged::commit_all(staged_files)?;
        for (name, checksum) in &stale_files {
            self.remove_stale_file(Path::new(name), checksum);
        }
        Ok(())
    }

    /// Removes a file that only the previous export had, if it still has its `checksum`.
    fn remove_stale_file(&self, relative_path: &Path, checksum: &str) {
        let path = self.output_directory.join(relative_path);
        let is_removable = relative_path.components().all(|component| matches!(component, Component::Normal(_)))
            && self.is_inside_output(&path)
            && compute_file_checksum(&path).is_ok_and(|actual| actual == checksum)
            && !self.sources.contains(&path);
        if is_removable {
            _ = std::fs::remove_file(&path);
            for directory in path.ancestors().skip(1).take_while(|directory| *directory != self.output_directory) {
                _ = std::fs::remove_dir(directory);
            }
        }
    }
}
