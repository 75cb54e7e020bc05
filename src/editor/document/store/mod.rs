//! The document store. This file holds its index and queries; the submodules hold the operations that change it.

mod automapping;
mod creation;
mod disk;
mod moves;
mod open_map;
mod prefabs;
mod rules;
mod transactions;
mod undo;
mod worlds;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::automapping::LiveAutomapping;
pub use self::disk::SavedFile;
pub use self::moves::{FileMove, MovedFile};
use self::open_map::OpenMap;
pub use self::rules::RULE_MAP_DIRECTORY;
use self::rules::RuleCache;
use self::transactions::PendingTransaction;
pub use self::undo::HistoryError;
use super::linking::{ContentLookup, link_content, link_map_tilesets};
use super::overlay::StoreOverlay;
use super::{Document, DocumentContent, DocumentId, DocumentKind, Snapshot, next_sequence_number};
use crate::editor::edit::map_limits::LimitError;
use crate::editor::edit::references::redirect_references;
use crate::map::{Aside, HasParts, Map};
use crate::project::{AssetCache, Relocation, Workspace, export_mark, files};

/// Holds one document for each file that is open or that an open map depends on.
///
/// A map's tileset slots and template instances point at the content of those documents, so an edit of one shows in
/// every map at once. Closed maps stay as long as the history of an open map refers to them.
pub struct DocumentStore {
    /// Reads from disk, so only background threads use it.
    workspace: Workspace,
    /// The same cache, answering only from memory.
    cached_workspace: Workspace,
    documents: IndexMap<DocumentId, Document, FxBuildHasher>,
    /// Every path that a document is known by, with and without symbolic links. Untitled maps have none.
    ids_by_path: FxHashMap<(DocumentKind, PathBuf), DocumentId>,
    open_maps: FxHashMap<DocumentId, OpenMap>,
    pending: Option<PendingTransaction>,
    /// Why a transaction was reverted instead of committed, until that is reported.
    limit_error: Option<LimitError>,
    /// Referenced files that have no document yet.
    unloaded_files: IndexSet<(DocumentKind, PathBuf)>,
    rule_cache: RuleCache,
    automapping: LiveAutomapping,
    /// Changes whenever any document or asset does.
    version: u64,
}

impl DocumentStore {
    pub fn new(workspace: Workspace) -> Self {
        Self {
            cached_workspace: Workspace { assets: Arc::new(workspace.assets.to_cache_only()), ..workspace.clone() },
            workspace,
            documents: IndexMap::default(),
            ids_by_path: FxHashMap::default(),
            open_maps: FxHashMap::default(),
            pending: None,
            limit_error: None,
            unloaded_files: IndexSet::new(),
            rule_cache: RuleCache::default(),
            automapping: LiveAutomapping::default(),
            version: 0,
        }
    }

    /// The workspace for background threads. It reads files that are not cached.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The assets for the window's thread. A file that is not cached reads as pending, and is loaded in the background.
    pub fn cached_assets(&self) -> &AssetCache {
        &self.cached_workspace.assets
    }

    /// Changes whenever any document or asset does.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    pub fn get_document(&self, id: DocumentId) -> Option<&Document> {
        self.documents.get(&id)
    }

    /// Returns the document for the absolute `path`, as it was referenced or with symbolic links resolved.
    pub fn find_document(&self, kind: DocumentKind, path: &Path) -> Option<&Document> {
        self.documents.get(self.ids_by_path.get(&(kind, path.into()))?)
    }

    /// Returns every path by which document `id` is known.
    pub fn list_paths(&self, id: DocumentId) -> impl Iterator<Item = &Path> {
        self.ids_by_path.iter().filter(move |(_, other)| **other == id).map(|((_, path), _)| path.as_path())
    }

    /// Returns the current content of the map document `id`.
    ///
    /// # Panics
    /// If `id` is no map of this store. The map of a tab always is.
    pub fn get_map(&self, id: DocumentId) -> &Arc<Map> {
        self.documents[&id].current.content.as_map().expect("`id` must be a map document")
    }

    /// Returns a workspace for a background thread that opens maps with all unsaved edits applied.
    pub fn create_overlay_workspace(&self) -> Workspace {
        let mut overlay = StoreOverlay::default();
        let shared_documents = self.documents().filter(|document| document.kind() != DocumentKind::Map);
        overlay.shared_revision = FxBuildHasher.hash_one((
            Vec::from_iter(shared_documents.map(|document| document.current.revision)),
            &self.workspace.default_presets,
        ));
        let untitled_maps = self.documents().filter(|document| document.is_untitled);
        let named_documents = self.ids_by_path.iter().map(|((_, path), id)| (path, &self.documents[id]));
        for (path, document) in named_documents.chain(untitled_maps.map(|document| (&document.path, document))) {
            if document.is_placeholder {
                continue;
            }
            overlay.contents.entry((document.kind(), path.clone())).or_insert_with(|| document.current.content.clone());
            if document.kind() == DocumentKind::Map {
                overlay.map_revisions.insert(path.clone(), document.current.revision);
            }
            if document.is_modified() || document.is_untitled {
                overlay.modified_paths.insert(path.clone());
                overlay.has_shared_edits |=
                    ![DocumentKind::Map, DocumentKind::World, DocumentKind::Script].contains(&document.kind());
            }
        }
        Workspace {
            overlay: Some(Arc::new(overlay)),
            preferred_worlds: self.resolve_worlds(),
            edited_types: self.cached_workspace.edited_types.clone(),
            ..self.workspace.clone()
        }
    }

    /// Returns the referenced files that have no document yet, each once.
    pub fn take_unloaded_files(&mut self) -> Vec<(DocumentKind, PathBuf)> {
        let files = std::mem::take(&mut self.unloaded_files);
        files.into_iter().filter(|key| !self.ids_by_path.contains_key(key)).collect()
    }

    /// Runs `link` with a lookup of this store's documents, and records those that it finds as dependencies of `id`.
    fn run_linker(&mut self, id: DocumentId, link: impl FnOnce(&mut ContentLookup) -> bool) -> bool {
        link(&mut |kind, path| {
            let key = (kind, path);
            let Some(document) = self.ids_by_path.get(&key).map(|id| &self.documents[id]) else {
                self.unloaded_files.insert(key);
                return None;
            };
            if let Some(open_map) = self.open_maps.get_mut(&id) {
                open_map.dependencies.insert(document.id);
            }
            (!document.is_placeholder).then(|| document.current.content.clone())
        })
    }

    /// Returns `snapshot` of document `id` with the document's present location and the present tilesets and templates.
    /// Neither is an edit, so the revision stays.
    pub fn update_references(&mut self, id: DocumentId, snapshot: &Snapshot) -> Snapshot {
        let mut snapshot = snapshot.clone();
        let document = &self.documents[&id];
        if snapshot.revision < document.relocation_revision {
            let directory = files::parent_directory(&document.path);
            match &mut snapshot.content {
                DocumentContent::Map(map) => {
                    let map = Arc::make_mut(map);
                    let old_directory = std::mem::replace(&mut map.directory, Aside(directory.into()));
                    let relocation = Relocation::new(directory);
                    map.visit_paths(|path| *path = relocation.unmoved_reference(&old_directory, path).into());
                    redirect_references(map, directory, &document.copied_files);
                    export_mark::remove_mark(map);
                }
                // A tileset moves only together with its images, so its relative paths stay valid.
                DocumentContent::Tileset(tileset) if *tileset.directory != directory => {
                    *Arc::make_mut(tileset).directory = directory.into();
                }
                _ => {}
            }
        }
        self.run_linker(id, |lookup| link_content(&mut snapshot.content, lookup));
        snapshot
    }

    /// Links the current content of `id`. Template instances are skipped unless `includes_templates`, because finding
    /// them visits every object.
    fn link_document(&mut self, id: DocumentId, includes_templates: bool) -> bool {
        let mut content = self.documents[&id].current.content.clone();
        let is_changed = self.run_linker(id, |lookup| match &mut content {
            DocumentContent::Map(map) if !includes_templates => link_map_tilesets(map, lookup),
            content => link_content(content, lookup),
        });
        self.documents[&id].current.content = content;
        is_changed
    }

    /// Updates everything that derives from document `id` after its current content changed.
    fn propagate_change(&mut self, id: DocumentId) {
        self.version = next_sequence_number();
        match self.documents[&id].kind() {
            DocumentKind::Map => {
                self.link_document(id, false);
                self.invalidate_map(id);
            }
            DocumentKind::Tileset => self.link_open_maps(false),
            // Only its saved version takes effect, through the asset cache.
            DocumentKind::Script => {}
            DocumentKind::Template => self.link_open_maps(true),
            DocumentKind::Project | DocumentKind::World | DocumentKind::TiledProject => self.invalidate_projects(),
        }
    }

    /// Links all templates and open maps. Closed maps are linked when they are used.
    fn link_open_maps(&mut self, mut includes_templates: bool) {
        let templates = self.documents().filter(|document| document.kind() == DocumentKind::Template);
        for id in Vec::from_iter(templates.map(Document::id)) {
            includes_templates |= self.link_document(id, true);
        }
        for id in Vec::from_iter(self.open_maps.keys().copied()) {
            if self.link_document(id, includes_templates) {
                self.invalidate_map(id);
            }
        }
    }

    fn remove_document(&mut self, id: DocumentId) {
        self.documents.shift_remove(&id);
        self.rule_cache.remove_document(id);
        self.automapping.covered_tiles.remove(&id);
        self.ids_by_path.retain(|_, other| *other != id);
    }
}
