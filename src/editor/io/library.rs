//! Reading and writing the stamps, prefabs and templates of a project. These functions block, so they run on background
//! threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::remap::find_remap_root;
use super::write::{WriteBatch, WriteError};
use crate::editor::edit::region::convert_to_region;
use crate::editor::edit::templates::create_preview_map;
use crate::editor::edit::tilesets::get_image_path;
use crate::format::{FormatError, STAMP_EXTENSION, StampFile, StampVariation, write_map};
use crate::map::{Map, Syntax};
use crate::project::overwrite::FileType;
use crate::project::{
    AssetCache, Error, Relocation, attach_map, export_mark, files, files_below, find_tiled_project, is_prefab_file,
    read_map,
};

/// The directory below the project's root that the first stamp is saved in.
const STAMP_DIRECTORY: &str = "stamps";
/// The same for the first prefab.
const PREFAB_DIRECTORY: &str = "prefabs";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    Stamp,
    Prefab,
    Template,
}

/// A file of the library.
#[derive(Clone)]
pub struct LibraryEntry {
    pub kind: EntryKind,
    pub path: PathBuf,
    pub name: String,
    /// The number key that chooses it.
    pub key: Option<u8>,
    /// There is at least one. That of a template is a map with one instance.
    pub variations: Arc<[StampVariation]>,
}

/// The stamps, prefabs and templates in and below a project's root.
#[derive(Clone, Default)]
pub struct Library {
    pub root: PathBuf,
    pub entries: Vec<LibraryEntry>,
    /// Why files could not be read.
    pub errors: Vec<Error>,
}

impl Library {
    pub fn find_entry(&self, path: &Path) -> Option<&LibraryEntry> {
        self.entries.iter().find(|entry| entry.path == path)
    }

    /// Returns a path without a file for a new stamp or prefab `name`, beside the first existing one. It blocks.
    pub fn choose_path(&self, kind: EntryKind, name: &str) -> PathBuf {
        let (default_directory, extension) =
            if kind == EntryKind::Prefab { (PREFAB_DIRECTORY, "tmx") } else { (STAMP_DIRECTORY, STAMP_EXTENSION) };
        let first_entry = self.entries.iter().find(|entry| entry.kind == kind);
        let directory =
            first_entry.map_or(self.root.join(default_directory), |entry| files::parent_directory(&entry.path).into());
        files::free_name(&directory.join(format!("{}.{extension}", files::safe_name(name))), |path| !path.exists())
    }
}

/// Returns the root of the project of `map`: the directory of its project file or Tiled project, or else the nearest one
/// that also contains its tilesets' images.
pub fn find_library_root(assets: &AssetCache, map: &Map) -> PathBuf {
    let project_path = assets.find_project_file(&map.directory).ok().map(|file| file.path);
    let project_path = project_path.filter(|path| files::is_file(path));
    if let Some(path) = project_path.or_else(|| find_tiled_project(&map.directory, assets).ok()?) {
        return files::parent_directory(&path).into();
    }
    let is_in_library = map.is_prefab() && files::name(&map.directory) == PREFAB_DIRECTORY;
    let directory = if is_in_library { files::parent_directory(&map.directory) } else { &map.directory };
    let image_paths = map.tilesets.iter().filter_map(|slot| get_image_path(&slot.tileset));
    let home_directory = std::env::home_dir().unwrap_or_default();
    let candidates = image_paths.map(|path| find_remap_root(directory, &path));
    let roots = candidates.filter(|root| !home_directory.starts_with(root) && *root != std::env::temp_dir());
    roots.min_by_key(|root| root.components().count()).unwrap_or_else(|| directory.into())
}

/// Reads the stamp at `path`, and caches its images.
pub fn load_stamp(assets: &AssetCache, path: &Path) -> Result<LibraryEntry, Error> {
    let file = files::parse(path, StampFile::parse)?;
    let variations = file.read_variations(|map| convert_to_region(&attach_map(map, path, assets)));
    let variations = variations.map_err(|cause| Error::new(path, cause))?;
    if variations.is_empty() {
        return Err(Error::new(path, "the stamp has no variations"));
    }
    for variation in &variations {
        assets.preload(&variation.map);
    }
    let name = if file.name().is_empty() { files::stem(path).into() } else { file.name().into() };
    Ok(LibraryEntry { kind: EntryKind::Stamp, path: path.into(), name, key: file.key(), variations: variations.into() })
}

/// Reads the file at `path`, if it belongs in the library.
fn load_entry(assets: &AssetCache, path: &Path) -> Option<Result<LibraryEntry, Error>> {
    let (kind, map) = match FileType::from_name(path) {
        Some(FileType::Map) if is_prefab_file(assets.source(), path) && !export_mark::is_marked(path) => {
            (EntryKind::Prefab, read_map(path, assets))
        }
        Some(FileType::Template) => {
            (EntryKind::Template, assets.template(path).map(|template| create_preview_map(path, &template, 0)))
        }
        _ => return (files::extension(path) == STAMP_EXTENSION).then(|| load_stamp(assets, path)),
    };
    Some(map.map(|map| {
        let variations = [StampVariation { map: Arc::new(map), probability: 1.0 }].into();
        LibraryEntry { kind, path: path.into(), name: files::stem(path).into(), key: None, variations }
    }))
}

/// Reads the library of the project of `map`.
pub fn load_library(assets: &AssetCache, map: &Map) -> Library {
    let mut library = Library { root: find_library_root(assets, map), ..Library::default() };
    for path in files_below(&library.root, 0) {
        match load_entry(assets, &path) {
            Some(Ok(entry)) => library.entries.push(entry),
            Some(Err(error)) => library.errors.push(error),
            None => {}
        }
    }
    library
}

/// Passes `regions`, with their paths adjusted, to `encode`, and writes the result to `path` together with the built-in
/// files that they need.
fn write_relocated(
    assets: &AssetCache,
    path: &Path,
    regions: &[&Map],
    encode: impl FnOnce(Vec<Map>) -> Result<Vec<u8>, FormatError>,
) -> Result<(), WriteError> {
    let mut relocation = Relocation::new(files::parent_directory(path));
    let maps = regions.iter().map(|region| relocation.map(region).into_owned()).collect();
    let mut batch = WriteBatch::default();
    batch.add_file(path.into(), encode(maps).map_err(|cause| Error::new(path, cause))?);
    for (copy_path, bytes) in relocation.copies()? {
        batch.add_file(copy_path, bytes);
    }
    batch.write(assets).map(drop)
}

/// Writes `file` to `path` with `new_variations` appended.
pub fn write_stamp(
    assets: &AssetCache,
    path: &Path,
    mut file: StampFile,
    new_variations: &[StampVariation],
) -> Result<(), WriteError> {
    let types = assets.custom_types(files::parent_directory(path)).unwrap_or_default();
    let regions: Vec<_> = new_variations.iter().map(|variation| &*variation.map).collect();
    write_relocated(assets, path, &regions, |maps| {
        for (map, variation) in maps.iter().zip(new_variations) {
            file.add_variation(map, variation.probability, &types)?;
        }
        Ok(file.to_bytes())
    })
}

/// Applies `edit` to the stamp file at `path`.
pub fn edit_stamp_file(assets: &AssetCache, path: &Path, edit: impl FnOnce(&mut StampFile)) -> Result<(), WriteError> {
    let mut file = files::parse(path, StampFile::parse)?;
    edit(&mut file);
    write_stamp(assets, path, file, &[])
}

/// Removes the number `key` from every stamp of `library` that has it.
pub fn release_key(assets: &AssetCache, library: &Library, key: u8) -> Result<(), WriteError> {
    for entry in library.entries.iter().filter(|entry| entry.key == Some(key)) {
        edit_stamp_file(assets, &entry.path, |file| file.set_key(None))?;
    }
    Ok(())
}

/// Writes `region` to `path` as a TMX map.
pub fn write_prefab(assets: &AssetCache, path: &Path, region: &Map) -> Result<(), WriteError> {
    let types = assets.custom_types(files::parent_directory(path)).unwrap_or_default();
    write_relocated(assets, path, &[region], |maps| Ok(write_map(&maps[0], Syntax::Xml, &types)?.bytes))
}
