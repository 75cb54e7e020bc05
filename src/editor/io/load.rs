//! Reading documents from disk. These functions block, so they run on background threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use crate::automap::{list_map_rules, load_rule_maps};
use crate::editor::document::{DocumentContent, DocumentKind, LoadedFile, ScriptText};
use crate::editor::edit::tilesets::get_tileset_path;
use crate::format::{TiledProject, read_world};
use crate::map::{Map, Properties};
use crate::project::{AssetCache, Error, FileVersion, Metadata, Project, ProjectFile, Workspace, files, read_map};

/// Returns the version of the regular file at `path`, if there is one.
pub fn get_file_version(assets: &AssetCache, path: &Path) -> Option<FileVersion> {
    match assets.source().get_metadata(path)? {
        Metadata::File(version) => Some(version),
        _ => None,
    }
}

/// Returns `path` with symbolic links resolved, as far as it exists.
pub fn get_real_path(path: &Path) -> PathBuf {
    let resolve_parent = |_| {
        Ok::<_, std::io::Error>(
            files::parent_directory(path).canonicalize()?.join(path.file_name().unwrap_or_default()),
        )
    };
    path.canonicalize().or_else(resolve_parent).unwrap_or_else(|_| path.into())
}

/// Returns `workspace` with a cache that has no outdated entries.
pub fn get_current_workspace(workspace: &Workspace) -> Workspace {
    let stale_paths = workspace.assets.find_stale_paths();
    if stale_paths.is_empty() {
        return workspace.clone();
    }
    Workspace { assets: Arc::new(workspace.assets.without(&stale_paths)), ..workspace.clone() }
}

fn load_file(assets: &AssetCache, kind: DocumentKind, path: PathBuf) -> LoadedFile {
    let file_version = get_file_version(assets, &path);
    let content = match kind {
        DocumentKind::Map => read_map(&path, assets).map(|map| DocumentContent::Map(Arc::new(map))),
        DocumentKind::Tileset => assets.tileset(&path).map(DocumentContent::Tileset),
        DocumentKind::Template => assets.template(&path).map(DocumentContent::Template),
        DocumentKind::TiledProject if file_version.is_none() => Ok(DocumentContent::TiledProject(Arc::default())),
        DocumentKind::TiledProject => {
            assets.parse(&path, TiledProject::parse).map(|project| DocumentContent::TiledProject(Arc::new(project)))
        }
        DocumentKind::World if file_version.is_none() => Ok(DocumentContent::World(Arc::default())),
        DocumentKind::World => assets.parse(&path, read_world).map(|world| DocumentContent::World(Arc::new(world))),
        DocumentKind::Script => {
            assets.parse(&path, ScriptText::decode).map(|text| DocumentContent::Script(text.into()))
        }
        DocumentKind::Project => match assets.get_project_file(&path) {
            Err(error) if error.is_not_found() => {
                Ok(DocumentContent::Project(ProjectFile::empty(files::parent_directory(&path))))
            }
            result => result.map(DocumentContent::Project),
        },
    };
    LoadedFile { kind, real_path: get_real_path(&path), path, file_version, content }
}

/// Reads files through the cache, in the order of `requests`. No content is older than its `file_version`.
pub fn load_files(assets: &AssetCache, requests: impl IntoIterator<Item = (DocumentKind, PathBuf)>) -> Vec<LoadedFile> {
    let mut loaded_files: Vec<_> = requests.into_iter().map(|(kind, path)| load_file(assets, kind, path)).collect();
    // Maps are never cached.
    if loaded_files.iter().all(|file| file.kind == DocumentKind::Map) {
        return loaded_files;
    }
    let stale_paths = assets.find_stale_paths();
    for file in loaded_files.iter_mut().filter(|file| stale_paths.contains(&file.path)) {
        *file = load_file(&assets.without(&stale_paths), file.kind, file.path.clone());
    }
    loaded_files
}

/// Reads one file.
pub fn load_single_file(assets: &AssetCache, kind: DocumentKind, path: &Path) -> LoadedFile {
    load_files(assets, [(kind, path.into())]).swap_remove(0)
}

/// Returns the path of the project file that governs `directory`, or of the one that would be created there.
pub fn find_project_path(assets: &AssetCache, directory: &Path) -> PathBuf {
    assets.find_project_file(directory).map_or_else(|error| error.path, |file| file.path)
}

/// Returns the external tilesets and the templates that `map` references, directly or through a template.
pub fn list_references(map: &Map) -> IndexSet<(DocumentKind, PathBuf)> {
    let tileset_paths = map.tilesets.iter().filter_map(|slot| get_tileset_path(&map.directory, slot));
    let mut references: IndexSet<_> = tileset_paths.map(|path| (DocumentKind::Tileset, path)).collect();
    for instance in map.instances() {
        references.insert((DocumentKind::Template, files::resolve(&map.directory, &instance.source)));
        if let Some(template) = &instance.template
            && let Some(path) = template.tileset.as_ref().and_then(|slot| get_tileset_path(&template.directory, slot))
        {
            references.insert((DocumentKind::Tileset, path));
        }
    }
    references
}

/// Everything that a tab needs besides its map.
pub struct MapDependencies {
    pub project_file: LoadedFile,
    /// The tilesets and templates.
    pub files: Vec<LoadedFile>,
    /// The project, or without its file's settings if those are invalid.
    pub project: Arc<Project>,
}

/// Reads the documents that `map` depends on, and caches its images and atlases.
pub fn load_dependencies(workspace: &Workspace, map: &Map) -> Result<MapDependencies, Error> {
    let project_path = find_project_path(&workspace.assets, &map.directory);
    let empty_file = ProjectFile::empty(files::parent_directory(&project_path));
    let requests = std::iter::once((DocumentKind::Project, project_path)).chain(list_references(map));
    let mut files = load_files(&workspace.assets, requests);
    let project_file = files.remove(0);
    let stored_file = project_file.content.as_ref().ok().and_then(DocumentContent::as_project);
    let project = match stored_file.and_then(|file| workspace.project(file.clone(), map).ok()) {
        Some(project) => project,
        // The map's own `preset` property may be what is invalid.
        None => workspace.project(empty_file, &Map { properties: Properties::default(), ..map.clone() })?,
    };
    workspace.assets.preload(map);
    Ok(MapDependencies { project_file, files, project })
}

/// Reads a map with its dependencies.
pub fn load_map(workspace: &Workspace, path: &Path) -> Result<(LoadedFile, MapDependencies), Error> {
    let file = load_single_file(&workspace.assets, DocumentKind::Map, path);
    let content = file.content.clone()?;
    let map = content.as_map().ok_or_else(|| Error::new(path, "it is not a Tiled map"))?;
    // Caches the automapping rules for the first stroke. The checks report their errors.
    _ = list_map_rules(path, &workspace.assets).map(|paths| load_rule_maps(paths, &workspace.assets));
    Ok((file, load_dependencies(workspace, map)?))
}
