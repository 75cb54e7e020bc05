//! Copies the files that maps and rules refer to into the bundle.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::export::ExportJob;
use crate::map::{HasParts, Map, PropertyValue};
use crate::project::overwrite::FileType;
use crate::project::{Error, LoadedAtlas, LoadedMap, Result, files};

/// The bundle's directory for the files that `file` properties and fields name.
pub const PROPERTY_FILE_DIRECTORY: &str = "files";

/// The path in the bundle of each copied file.
#[derive(Default)]
pub struct CopiedFiles {
    unchanged: FxHashMap<PathBuf, String>,
    /// By the source and the name of the converted file.
    converted: FxHashMap<(PathBuf, String), String>,
}

/// Adds a file `name` with `bytes`, which were made from `source`, to the bundle's `directory`. Returns its path.
fn add_copy(job: &mut ExportJob, source: &Path, directory: &str, name: &str, bytes: Vec<u8>) -> String {
    let path = job.add_file(&Path::new(directory).join(name), bytes);
    job.copied_sources.push(source.into());
    files::reference(&job.output_directory, &job.output_directory.join(path))
}

impl CopiedFiles {
    /// Copies `source` to the bundle's `directory` unless it has been copied before, and returns the path of the copy.
    pub fn copy_file(&mut self, job: &mut ExportJob, source: &Path, directory: &str) -> Result<String> {
        if !self.unchanged.contains_key(source) {
            let path = add_copy(job, source, directory, &files::name(source), files::read(source)?.into_owned());
            self.unchanged.insert(source.into(), path);
        }
        Ok(self.unchanged[source].clone())
    }

    /// As [`Self::copy_file`], but with the name and content of `replacement` if that is a converted file.
    fn copy_portable_file(
        &mut self,
        job: &mut ExportJob,
        source: &Path,
        directory: &str,
        replacement: Option<(String, Vec<u8>)>,
    ) -> Result<String> {
        let Some((name, bytes)) = replacement.filter(|(name, _)| *name != files::name(source)) else {
            return self.copy_file(job, source, directory);
        };
        let entry = self.converted.entry((source.into(), name.clone()));
        Ok(entry.or_insert_with(|| add_copy(job, source, directory, &name, bytes)).clone())
    }

    /// Copies the files of `atlas`, with Aseprite and SVG files converted. Returns the path of the copy of its first
    /// file, and those of its pages.
    pub fn copy_atlas(
        &mut self,
        job: &mut ExportJob,
        atlas: &LoadedAtlas,
        is_grid: bool,
        directory: &str,
    ) -> Result<(String, Vec<String>)> {
        let mut atlas_paths = Vec::new();
        for path in atlas.files.iter().filter(|_| !is_grid) {
            atlas_paths.push(self.copy_portable_file(job, path, directory, atlas.get_portable_description())?);
        }
        let mut page_paths = Vec::new();
        for (index, path) in atlas.images.iter().enumerate() {
            let path = path.clone()?;
            let mut replacement = atlas.read_portable_page(index, &job.workspace.assets)?;
            // The frames of a grid are named after the stem of its image.
            if let Some((name, _)) = replacement.as_mut().filter(|(name, _)| is_grid && *name != files::name(&path)) {
                *name = format!("{}.png", files::stem(&path));
            }
            page_paths.push(self.copy_portable_file(job, &path, directory, replacement)?);
        }
        Ok((atlas_paths.first().or(page_paths.first()).cloned().unwrap_or_default(), page_paths))
    }

    /// Copies the files, other than bundled maps, that the `file` properties of a resolved map name. Returns the path
    /// of each copy by the property's value.
    ///
    /// A missing file is an error if the map has opted in. Otherwise it is a warning, because the map is for another
    /// game, which may resolve the path differently.
    pub fn copy_property_files(
        &mut self,
        job: &mut ExportJob,
        map: &mut Map,
        loaded: &LoadedMap,
        warnings: &mut Vec<String>,
    ) -> Result<FxHashMap<String, String>> {
        let mut copied_paths = FxHashMap::default();
        for (reference, path) in list_property_files(map) {
            if job.find_map_index(&path).is_some() {
                continue;
            }
            if let Some(problem) = find_copy_problem(&reference, &path) {
                if !files::is_file(&path) && job.workspace.has_opted_in(loaded) {
                    return Err(Error::new(&loaded.path, format!("{problem}; correct or clear the property")));
                }
                warnings.push(problem);
            }
            if files::is_file(&path) {
                copied_paths.insert(reference, self.copy_file(job, &path, PROPERTY_FILE_DIRECTORY)?);
            }
        }
        Ok(copied_paths)
    }
}

/// Returns the value and the target of each `file` property, except for remote URLs and the map's own directory.
pub fn list_property_files(map: &mut Map) -> IndexSet<(String, PathBuf)> {
    let directory = map.directory.0.clone();
    let mut targets = IndexSet::new();
    map.visit_properties(|property| {
        if let PropertyValue::File(reference) = &property.value {
            let path = files::resolve(&directory, reference);
            let is_remote = reference.contains("://") && files::parse_file_url(reference).is_none();
            if !is_remote && path != directory {
                targets.insert((reference.to_string(), path));
            }
        }
    });
    targets
}

/// Returns why a copy of `path`, which a property names as `reference`, is impossible or incomplete.
pub fn find_copy_problem(reference: &str, path: &Path) -> Option<String> {
    if !files::is_file(path) {
        return Some(format!("{reference}, which a property names, is not an existing file and cannot be bundled"));
    }
    let file_type = FileType::from_name(path)?;
    matches!(file_type, FileType::Tileset | FileType::Template | FileType::Atlas | FileType::World)
        .then(|| format!("{reference}, which a property names, is bundled without the files that it refers to"))
}
