//! Writing a map to another folder, so that all it refers to is still found.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{AssetCache, Error, Result, builtin, export_mark, files, syntax_of};
use crate::format;
use crate::map::{HasParts, Map, Name};

/// The folder beside a saved map that built-in art is copied to.
const ART_DIRECTORY: &str = "art";

/// Rewrites paths for a new folder. Built-in files, which other programs cannot reach, are copied along.
pub struct Relocation {
    to: PathBuf,
    /// The copy of each built-in folder.
    copies: BTreeMap<PathBuf, PathBuf>,
    /// The new path of each file that moves along.
    moved_files: BTreeMap<PathBuf, PathBuf>,
}

impl Relocation {
    /// For files that will lie in the folder `to`.
    pub fn new(to: &Path) -> Self {
        Self { to: files::absolute(to), copies: BTreeMap::new(), moved_files: BTreeMap::new() }
    }

    /// Makes references to `path` lead to `new_path`, where the caller writes that file.
    pub fn move_file(&mut self, path: PathBuf, new_path: PathBuf) {
        self.moved_files.insert(path, new_path);
    }

    /// Where a file can be reached from the new folder.
    pub fn target(&mut self, path: &Path) -> PathBuf {
        if let Some(new_path) = self.moved_files.get(path) {
            return new_path.clone();
        }
        let Some(inside) = builtin::relative(path) else { return path.into() };
        if inside.starts_with("maps") {
            return self.to.join(&*files::name(path));
        }
        let source = files::parent_directory(path);
        let copy = self.copies.entry(source.into()).or_insert_with(|| {
            // An earlier copy is used again, whatever the designer has done to it; any other folder is left alone.
            let is_copy =
                |directory: &Path| files::list(source).iter().all(|file| directory.join(&*files::name(file)).is_file());
            files::free_name(&self.to.join(ART_DIRECTORY).join(&*files::name(source)), |directory| {
                !directory.exists() || is_copy(directory)
            })
        });
        copy.join(&*files::name(path))
    }

    /// How a file in the new folder names what `reference` named in `from`.
    pub fn reference(&mut self, from: &Path, reference: &str) -> String {
        if files::is_anchored(reference) {
            return reference.into();
        }
        let path = files::resolve(from, reference);
        if from == self.to && !builtin::is_builtin(&path) {
            return reference.into();
        }
        let target = self.target(&path);
        files::reference(&self.to, &target)
    }

    /// As [`Self::reference`], but built-in files stay where they are.
    pub fn unmoved_reference(&self, from: &Path, reference: &str) -> String {
        files::rebase_reference(from, &self.to, reference)
    }

    /// The map with every path as the new folder needs it.
    pub fn map<'m>(&mut self, map: &'m Map) -> Cow<'m, Map> {
        let uses_builtin = AssetCache::images_of(map)
            .iter()
            .any(|(directory, image)| builtin::is_builtin(&files::resolve(directory, &image.source)));
        if *map.directory == self.to && !uses_builtin {
            return Cow::Borrowed(map);
        }
        let mut moved = map.clone();
        let mut known = FxHashMap::<Name, Name>::default();
        moved.visit_paths(|path| {
            *path = known.entry(path.clone()).or_insert_with(|| self.reference(&map.directory, path).into()).clone();
        });
        Cow::Owned(moved)
    }

    /// The built-in files that are needed and not there yet, with their content.
    pub fn copies(&self) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let pairs = self.copies.iter().flat_map(|(source, copy)| {
            files::list(source).into_iter().map(|file| (copy.join(&*files::name(&file)), file))
        });
        pairs
            .filter(|(copy, _)| !copy.exists())
            .map(|(copy, file)| Ok((copy, files::read(&file)?.into_owned())))
            .collect()
    }
}

/// Writes a map to `path`, as TMX or TMJ by its extension and without an export mark. Returns the warnings about
/// changed or omitted data.
pub fn save_map_as(map: &Map, path: &Path, assets: &AssetCache) -> Result<Vec<String>> {
    let syntax = syntax_of(path)?;
    let directory = files::parent_directory(&files::absolute(path)).to_owned();
    let mut relocation = Relocation::new(&directory);
    let types = assets.custom_types(&directory).unwrap_or_default();
    let mut relocated = relocation.map(map).into_owned();
    export_mark::remove_mark(&mut relocated);
    let written = format::write_map(&relocated, syntax, &types).map_err(|cause| Error::new(path, cause))?;
    let copies = relocation.copies()?;
    files::write_all(
        copies.iter().map(|(path, bytes)| (path.as_path(), &bytes[..])).chain([(path, &written.bytes[..])]),
    )?;
    Ok(written.notes)
}

/// Spells each reference of `map` as `other` does if both lead to one file. The rest stay as they are, because a
/// version in a temporary directory has the references of its original.
pub fn adopt_references(map: &mut Map, other: &Map) {
    if *map.directory == *other.directory {
        return;
    }
    let mut spellings = rustc_hash::FxHashMap::default();
    other.clone().visit_paths(|path| _ = spellings.insert(files::resolve(&other.directory, path), path.clone()));
    let directory = map.directory.0.clone();
    map.visit_paths(|path| {
        if let Some(spelling) = spellings.get(&files::resolve(&directory, path)) {
            path.clone_from(spelling);
        }
    });
}
