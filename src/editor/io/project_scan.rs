//! Reading every file of a project on a background thread, with the editor's unsaved edits in place of the files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::load::{find_project_path, get_file_version, get_real_path, list_references, load_files, load_single_file};
use super::stamp_edit::{edit_stamp, is_stamp_path};
use crate::editor::Editor;
use crate::editor::document::{
    Document, DocumentContent, DocumentId, DocumentKind, LoadedFile, Snapshot, link_content,
};
use crate::editor::edit::project_wide::{FileContext, ProjectEdit};
use crate::map::Map;
use crate::parallel::map_in_parallel;
use crate::progress::{run_stage, track_items};
use crate::project::export_mark::{self, Manifest};
use crate::project::overwrite::FileType;
use crate::project::{
    AssetCache, Error, LoadedMap, SCRIPT_EXTENSION, Workspace, files, files_below, find_map_files, find_tiled_project,
    is_builtin,
};

/// The most levels by which a project's root is raised, so that it contains a file that the project uses.
const MAX_ROOT_LEVELS: usize = 2;
/// The text files that may name a map or tileset: rules files, playtests and scripts.
const TEXT_EXTENSIONS: [&str; 3] = ["txt", "inputs", SCRIPT_EXTENSION];

/// As [`map_in_parallel`], in batches. It reports the completed share after each, which the pool's threads cannot.
pub fn map_with_progress<T: Sync, U: Send>(items: &[T], transform: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    const BATCH_LENGTH: usize = 64;
    let mut results = Vec::new();
    for batch in track_items(items.chunks(BATCH_LENGTH)) {
        let batch_results: Vec<U> = map_in_parallel(batch, &transform);
        results.extend(batch_results);
    }
    results
}

/// Returns the nearest ancestor of `directory` that contains `path` too, or `directory` if that is too far up.
pub(super) fn find_common_directory<'a>(directory: &'a Path, path: &Path) -> &'a Path {
    let real_path = get_real_path(path);
    let home_directory = std::env::home_dir().unwrap_or_default();
    let candidates = directory.ancestors().take(MAX_ROOT_LEVELS + 1);
    let mut candidates = candidates.take_while(|it| it.parent().is_some() && !home_directory.starts_with(it));
    candidates.find(|candidate| real_path.starts_with(get_real_path(candidate))).unwrap_or(directory)
}

/// Returns the directory that holds the project of `loaded`: that of its `playtile.json` or `.tiled-project`, whichever
/// is higher, or without either the one that also holds its tilesets, images and world. It is raised to contain
/// `shared_file`, which maps outside of it may use too. It blocks.
pub fn find_project_root(workspace: &Workspace, loaded: &LoadedMap, shared_file: Option<&Path>) -> PathBuf {
    let LoadedMap { path, map, project } = loaded;
    let types_path = find_tiled_project(&map.directory, &workspace.assets).ok().flatten();
    let mut contained_paths = Vec::from_iter(shared_file.map(Path::to_owned));
    if types_path.is_none() && !workspace.assets.source().is_file(&project.file.path) {
        contained_paths.extend(list_references(map).into_iter().map(|(_, path)| path));
        let images = AssetCache::images_of(map).into_iter();
        contained_paths.extend(images.map(|(directory, image)| files::resolve(directory, &image.source)));
        contained_paths.extend(workspace.find_world(path).ok().flatten().map(|layout| layout.path.clone()));
    }
    let directory = project.file.directory();
    let candidates = contained_paths.iter().map(|path| find_common_directory(directory, path));
    let candidates = candidates.chain(types_path.as_deref().map(files::parent_directory)).chain([directory]);
    candidates.min_by_key(|candidate| candidate.as_os_str().len()).unwrap_or(directory).into()
}

/// A document of the store, as it was when a scan started.
#[derive(Clone)]
pub struct StoredDocument {
    pub id: DocumentId,
    path: PathBuf,
    pub current: Snapshot,
    pub saved: Snapshot,
    /// Whether it is scanned wherever its file is: it is an open map of the project, or the project file.
    is_member: bool,
}

/// Where the content of a [`ProjectEntry`] is from.
#[derive(Clone)]
pub enum EntrySource {
    Store(StoredDocument),
    Disk(LoadedFile),
}

/// One file of a project.
pub struct ProjectEntry {
    pub context: FileContext,
    /// With unsaved edits, and linked to the other entries.
    pub content: DocumentContent,
    pub source: EntrySource,
}

/// All files of a project.
#[derive(Default)]
pub struct ProjectContents {
    pub root: PathBuf,
    pub entries: Vec<ProjectEntry>,
    /// The maps, templates and used tilesets that cannot be read. An edit must not leave them behind.
    pub errors: Vec<Error>,
    /// The other unreadable files.
    pub warnings: Vec<Error>,
}

/// What a scan includes.
#[derive(Clone, Default)]
pub struct ScanOptions {
    /// The directory to search, in place of [`find_project_root`].
    pub root: Option<PathBuf>,
    /// See [`find_project_root`].
    pub shared_file: Option<PathBuf>,
    /// Whether files with one of [`TEXT_EXTENSIONS`] are read, as scripts.
    pub includes_text_files: bool,
    /// An earlier result, whose maps are used again if their files are unchanged.
    pub previous_contents: Option<Arc<ProjectContents>>,
}

/// The input of a scan, which can be sent to a background thread.
pub struct ProjectScan {
    pub workspace: Workspace,
    /// The map from which the scan was started.
    pub origin: LoadedMap,
    /// The `.tiled-project` that the tab edits, which may not exist yet.
    edited_types_path: Option<PathBuf>,
    documents: Vec<StoredDocument>,
    options: ScanOptions,
}

type FileKey = (DocumentKind, PathBuf);

/// Returns the files that the manifests in the directories of `paths` list as exported.
fn list_exported_files(root: &Path, paths: &[PathBuf]) -> FxHashSet<PathBuf> {
    let directories: FxHashSet<_> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let mut exported_files = FxHashSet::default();
    for directory in directories.into_iter().filter(|directory| directory.starts_with(root) && *directory != root) {
        let manifest = Manifest::read(directory);
        exported_files
            .extend(manifest.formats.values().flat_map(|it| it.keys()).map(|it| files::resolve(directory, it)));
    }
    exported_files
}

impl ProjectScan {
    /// Returns `None` if the map `map_id` is not open.
    pub fn new(editor: &Editor, map_id: DocumentId, options: ScanOptions) -> Option<Self> {
        let tab = editor.get_tab(map_id)?;
        let store = tab.store;
        let project_id = store.get_project_id(map_id);
        let is_member = |id| id == project_id || store.is_open(id) && store.get_project_id(id) == project_id;
        let exists = |document: &&Document| {
            let has_content = document.file_version().is_some() && !document.is_placeholder() || document.is_modified();
            has_content || store.is_open(document.id()) || document.id() == project_id
        };
        let capture_document = |document: &Document| StoredDocument {
            id: document.id(),
            path: document.path().into(),
            current: document.current().clone(),
            saved: document.saved().clone(),
            is_member: is_member(document.id()),
        };
        let types_document = tab.view.tiled_project_id.and_then(|id| store.get_document(id));
        let edited_types = store.documents().filter(|it| it.kind() == DocumentKind::TiledProject && it.is_modified());
        let mut edited_types =
            edited_types.filter(|it| tab.map().directory.starts_with(files::parent_directory(it.path())));
        Some(Self {
            workspace: store.workspace().clone(),
            origin: store.get_loaded_map(map_id),
            edited_types_path: types_document.or_else(|| edited_types.next()).map(|document| document.path().into()),
            documents: store.documents().filter(exists).map(capture_document).collect(),
            options,
        })
    }

    /// Lists the files in and below `root`, except exports.
    fn list_files(&self, root: &Path) -> Vec<FileKey> {
        let paths = files_below(root, 0);
        let exported_files = list_exported_files(root, &paths);
        let map_paths = find_map_files(root).unwrap_or_default();
        // The maps are either all exports or all sources.
        let are_exports = map_paths.first().is_some_and(|path| export_mark::is_marked(path));
        let mut keys = Vec::from_iter(map_paths.into_iter().filter(|_| !are_exports).map(|it| (DocumentKind::Map, it)));
        for path in paths {
            let is_text = self.options.includes_text_files && TEXT_EXTENSIONS.contains(&&*files::extension(&path));
            let kind = match FileType::from_name(&path) {
                Some(FileType::Tileset) => DocumentKind::Tileset,
                Some(FileType::Template) => DocumentKind::Template,
                Some(FileType::World) => DocumentKind::World,
                Some(FileType::ProjectFile) => DocumentKind::Project,
                Some(FileType::TiledProject) => DocumentKind::TiledProject,
                _ if is_text || is_stamp_path(&path) => DocumentKind::Script,
                _ => continue,
            };
            keys.push((kind, path));
        }
        keys.retain(|(_, path)| !exported_files.contains(path));
        keys
    }

    /// Returns the source of each of `keys` under its real path: its document, or else its file.
    fn load_sources(
        &self,
        keys: Vec<FileKey>,
        documents: &FxHashMap<FileKey, &StoredDocument>,
    ) -> Vec<(FileKey, EntrySource)> {
        let assets = &self.workspace.assets;
        let previous_entries = self.options.previous_contents.iter().flat_map(|contents| &contents.entries);
        let previous_sources: FxHashMap<_, _> = previous_entries.map(|it| (&it.context.path, &it.source)).collect();
        let load_source = |(kind, path): FileKey| {
            let real_key = (kind, get_real_path(&path));
            let source = match (documents.get(&real_key), previous_sources.get(&path)) {
                (Some(document), _) => EntrySource::Store((*document).clone()),
                _ if kind != DocumentKind::Map => return Err((kind, path)),
                (_, Some(EntrySource::Disk(file))) if file.file_version == get_file_version(assets, &path) => {
                    EntrySource::Disk(file.clone())
                }
                _ => EntrySource::Disk(load_single_file(assets, kind, &path)),
            };
            Ok((real_key, source))
        };
        let results = map_with_progress(&keys, |key| load_source(key.clone()));
        // Cached files are loaded in one batch, which validates the cache once.
        let cached_files = load_files(assets, results.iter().filter_map(|result| result.as_ref().err().cloned()));
        let cached_sources =
            cached_files.into_iter().map(|it| ((it.kind, it.real_path.clone()), EntrySource::Disk(it)));
        results.into_iter().flatten().chain(cached_sources).collect()
    }

    /// Returns how the files in `directory` relate to the origin map.
    fn create_context(&self, directory: &Path, types_path: Option<&Path>) -> FileContext {
        let assets = &self.workspace.assets;
        let project_file = &self.origin.project.file;
        let project_path = Some(find_project_path(assets, directory)).filter(|path| assets.source().is_file(path));
        let nearest_types_path = find_tiled_project(directory, assets).ok().flatten();
        let is_governed_by = |own_path: &Path, nearest_path: Option<&Path>| {
            nearest_path.map_or(directory.starts_with(files::parent_directory(own_path)), |path| path == own_path)
        };
        let shares_kinds = is_governed_by(&project_file.path, project_path.as_deref());
        let shares_types = types_path.is_some_and(|path| is_governed_by(path, nearest_types_path.as_deref()));
        let has_other_project = project_path.is_some() || nearest_types_path.is_some();
        let is_foreign = has_other_project && !shares_kinds && !shares_types;
        FileContext { path: PathBuf::new(), shares_kinds, shares_types, is_foreign }
    }

    /// Reads the project. It blocks.
    pub fn read_contents(&self) -> ProjectContents {
        let find_root = || find_project_root(&self.workspace, &self.origin, self.options.shared_file.as_deref());
        let root = self.options.root.clone().unwrap_or_else(find_root);
        let get_key = |document: &StoredDocument| (document.current.content.kind(), get_real_path(&document.path));
        let documents: FxHashMap<_, _> = self.documents.iter().map(|it| (get_key(it), it)).collect();
        let mut sources = IndexMap::new();
        add_sources(&mut sources, run_stage(0.0..0.9, || self.load_sources(self.list_files(&root), &documents)));
        for document in self.documents.iter().filter(|it| it.is_member || it.path.starts_with(&root)) {
            let is_listed = |source: &EntrySource| matches!(source, EntrySource::Store(it) if it.id == document.id);
            let mut key = get_key(document);
            // Untitled maps may share their suggested path.
            while sources.get(&key).is_some_and(|source| !is_listed(source)) {
                key.1.push("untitled");
            }
            sources.insert(key, EntrySource::Store(document.clone()));
        }
        // The tilesets and templates that maps use belong to the project wherever they are.
        let references: Vec<_> = map_in_parallel(sources.values(), |source| match source.get_content() {
            Ok(DocumentContent::Map(map)) => list_references(map),
            _ => IndexSet::new(),
        });
        let used_keys = IndexSet::<_>::from_iter(references.iter().flatten().cloned());
        add_sources(
            &mut sources,
            run_stage(0.9..1.0, || self.load_sources(Vec::from_iter(used_keys.iter().cloned()), &documents)),
        );
        let real_keys: FxHashMap<_, _> = used_keys.iter().map(|key| (key, (key.0, get_real_path(&key.1)))).collect();

        let types_path = find_tiled_project(&self.origin.map.directory, &self.workspace.assets).ok().flatten();
        let types_path = types_path.or(self.edited_types_path.clone());
        let mut directory_contexts = FxHashMap::default();
        let mut contexts = Vec::new();
        for source in sources.values() {
            let directory = files::parent_directory(source.path());
            let context = directory_contexts
                .entry(directory)
                .or_insert_with(|| self.create_context(directory, types_path.as_deref()));
            let context = contexts.push_mut(FileContext { path: source.path().into(), ..context.clone() });
            if FileType::from_name(source.path()) == Some(FileType::TiledProject) {
                context.shares_types = types_path.as_deref() == Some(source.path());
            }
        }
        let mut is_used = vec![false; sources.len()];
        for (map_index, keys) in references.iter().enumerate() {
            let FileContext { shares_kinds, shares_types, is_foreign, .. } = contexts[map_index];
            for index in keys.iter().filter_map(|key| sources.get_index_of(&real_keys[key])) {
                is_used[index] = true;
                contexts[index].shares_kinds |= shares_kinds;
                contexts[index].shares_types |= shares_types;
                contexts[index].is_foreign &= is_foreign;
            }
        }

        let find_content = |kind, path| sources.get(real_keys.get(&(kind, path))?)?.get_content().ok().cloned();
        let linked_contents: Vec<_> = map_in_parallel(sources.values(), |source| {
            let mut content = source.get_content()?.clone();
            link_content(&mut content, &mut &find_content);
            Ok(content)
        });
        let mut contents = ProjectContents { root, ..ProjectContents::default() };
        for ((((kind, _), source), context), (result, is_used)) in
            sources.into_iter().zip(contexts).zip(linked_contents.into_iter().zip(is_used))
        {
            match result {
                Ok(content) => contents.entries.push(ProjectEntry { context, content, source }),
                Err(error) => contents.add_error(kind, is_used, error),
            }
        }
        contents
    }
}

fn add_sources(sources: &mut IndexMap<FileKey, EntrySource>, new_sources: Vec<(FileKey, EntrySource)>) {
    for (key, source) in new_sources {
        sources.entry(key).or_insert(source);
    }
}

impl EntrySource {
    fn path(&self) -> &Path {
        match self {
            Self::Store(document) => &document.path,
            Self::Disk(file) => &file.path,
        }
    }

    fn get_content(&self) -> Result<&DocumentContent, Error> {
        match self {
            Self::Store(document) => Ok(&document.current.content),
            Self::Disk(file) => file.content.as_ref().map_err(Error::clone),
        }
    }
}

impl ProjectContents {
    fn add_error(&mut self, kind: DocumentKind, is_used: bool, error: Error) {
        // Other programs have files with the extensions `tsx` and `txt` too, and a missing file has nothing to edit.
        let is_tiled_file = || files::read(&error.path).is_ok_and(|bytes| FileType::from_content(&bytes).is_some());
        match kind {
            _ if error.is_not_found() => {}
            DocumentKind::Map | DocumentKind::Template => self.errors.push(error),
            DocumentKind::Tileset if is_used => self.errors.push(error),
            DocumentKind::Tileset | DocumentKind::Script if !is_tiled_file() => {}
            _ => self.warnings.push(error),
        }
    }

    /// Iterates over the maps, each with its file.
    pub fn iter_maps(&self) -> impl Iterator<Item = (&FileContext, &Arc<Map>)> {
        self.entries.iter().filter_map(|entry| Some((&entry.context, entry.content.as_map()?)))
    }
}

/// Returns `content` with `edit` applied, or `None` if that changes nothing. Of the built-in files, only maps and the
/// project file can be saved with edits, so the others never change.
pub fn apply_project_edit(
    edit: &dyn ProjectEdit,
    file: &FileContext,
    content: &DocumentContent,
    assets: &AssetCache,
) -> Result<Option<DocumentContent>, Error> {
    let is_editable = !is_builtin(&file.path) || [DocumentKind::Map, DocumentKind::Project].contains(&content.kind());
    if !is_editable || !edit.applies_to(file) {
        return Ok(None);
    }
    let mut edited = content.clone();
    let mut result = Ok(());
    match &mut edited {
        DocumentContent::Map(map) => result = edit.edit_map(file, Arc::make_mut(map)),
        DocumentContent::Tileset(tileset) => result = edit.edit_tileset(file, Arc::make_mut(tileset)),
        DocumentContent::Template(template) => result = edit.edit_template(file, Arc::make_mut(template)),
        DocumentContent::TiledProject(project) => result = edit.edit_tiled_project(file, Arc::make_mut(project)),
        DocumentContent::Project(project_file) => edit.edit_project_file(file, project_file),
        DocumentContent::World(world) => edit.edit_world(file, Arc::make_mut(world)),
        DocumentContent::Script(script) if is_stamp_path(&file.path) => {
            result = edit_stamp(&mut Arc::make_mut(script).text, &file.path, assets, |map| edit.edit_map(file, map));
        }
        DocumentContent::Script(script) => edit.edit_text(file, &mut Arc::make_mut(script).text),
    }
    result.map_err(|cause| Error::new(&file.path, cause))?;
    Ok((!edited.is_equal(content)).then_some(edited))
}
