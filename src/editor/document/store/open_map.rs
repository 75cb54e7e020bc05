//! The state that the store keeps for each map that has a tab: history, project, and compiled level.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::DocumentStore;
use crate::editor::document::{Document, DocumentId, DocumentKind, History, next_sequence_number};
use crate::editor::threads::drop_in_background;
use crate::project::{Error, LoadedMap, PROJECT_FILE, Project, ProjectFile, Stage, is_builtin};

pub(super) struct OpenMap {
    pub history: History,
    /// The nearest project file, or the one that would be created beside the map.
    project_id: DocumentId,
    /// The documents that the map has referenced, or that its transactions have changed.
    pub dependencies: IndexSet<DocumentId, FxBuildHasher>,
    /// Changes whenever anything that is drawn or played does.
    version: u64,
    /// The project with the current settings, or else `fallback_project` and the reason. Built on demand.
    resolved_project: OnceCell<(Arc<Project>, Option<Error>)>,
    /// The last project that could be built.
    fallback_project: Arc<Project>,
    /// The preset that the map named when `resolved_project` was last reset.
    preset: Option<String>,
    /// The last compiled level, with the `version` that it was compiled from.
    stage: Option<(u64, Result<Stage, Error>)>,
}

impl OpenMap {
    fn invalidate_project(&mut self) {
        self.version = next_sequence_number();
        if let Some((project, _)) = self.resolved_project.take() {
            self.fallback_project = project;
        }
    }
}

/// Methods that take a `map_id` and return no `Option` panic unless that map is open.
impl DocumentStore {
    /// Gives a map document a history and a project. `fallback_project` is used while `project_id` cannot be applied.
    pub fn open_map(&mut self, map_id: DocumentId, project_id: DocumentId, fallback_project: Arc<Project>) {
        self.open_maps.entry(map_id).or_insert_with(|| OpenMap {
            history: History::default(),
            project_id,
            dependencies: IndexSet::from_iter([project_id]),
            version: 0,
            resolved_project: OnceCell::new(),
            fallback_project,
            preset: None,
            stage: None,
        });
        self.link_open_maps(true);
        self.propagate_change(map_id);
    }

    /// Drops the history of a map, reverts the documents of [`Self::list_unsaved_on_close`], and removes the maps that
    /// nothing refers to any more.
    pub fn close_map(&mut self, map_id: DocumentId) {
        self.commit_transaction();
        for id in Vec::from_iter(self.list_unsaved_on_close(map_id).map(Document::id)) {
            self.revert_document(id);
        }
        drop_in_background(self.open_maps.remove(&map_id).map(|open_map| (open_map.history, open_map.stage)));
        let is_referenced =
            |id| self.open_maps.iter().any(|(map_id, open_map)| *map_id == id || open_map.dependencies.contains(&id));
        let is_unused = |document: &&Document| {
            let is_needed = is_referenced(document.id) || !document.current.remapped_columns.is_empty();
            document.kind() == DocumentKind::Map && !(is_needed && !document.is_untitled || self.is_open(document.id))
        };
        for id in Vec::from_iter(self.documents().filter(is_unused).map(Document::id)) {
            self.remove_document(id);
        }
        self.version = next_sequence_number();
    }

    pub fn is_open(&self, map_id: DocumentId) -> bool {
        self.open_maps.contains_key(&map_id)
    }

    /// Returns the open map at the absolute `path`. An untitled map is found by its suggested path.
    pub fn find_open_map(&self, path: &Path) -> Option<DocumentId> {
        let named_id = self.find_document(DocumentKind::Map, path).map(Document::id).filter(|id| self.is_open(*id));
        named_id.or_else(|| self.open_maps.keys().copied().find(|id| self.documents[id].path == path))
    }

    /// Returns the documents that Save writes for a map: itself, its tilesets, templates and project file, and closed
    /// files that its history has changed, as far as they need saving.
    pub fn list_unsaved(&self, map_id: DocumentId) -> impl Iterator<Item = &Document> {
        let project_id = self.get_project_id(map_id);
        let is_dependency = move |id: &DocumentId| *id != project_id && !self.is_open(*id);
        let dependencies = self.open_maps[&map_id].dependencies.iter().copied().filter(is_dependency);
        let modified_dependencies = dependencies
            .chain([project_id])
            .filter_map(|id| self.get_document(id))
            .filter(|document| document.is_modified());
        self.get_document(map_id).filter(|document| document.needs_saving()).into_iter().chain(modified_dependencies)
    }

    /// Returns those of [`Self::list_unsaved`] whose edits closing the map would discard, because no other open map
    /// uses them.
    pub fn list_unsaved_on_close(&self, map_id: DocumentId) -> impl Iterator<Item = &Document> {
        self.list_unsaved(map_id)
            .filter(move |document| document.id == map_id || !self.is_used_by_other_map(document.id, map_id))
    }

    /// Returns whether an open map other than `map_id` depends on document `id`.
    pub fn is_used_by_other_map(&self, id: DocumentId, map_id: DocumentId) -> bool {
        let mut other_maps = self.open_maps.iter().filter(|(other_id, _)| **other_id != map_id);
        other_maps.any(|(other_id, other)| other.dependencies.contains(&id) || self.get_project_id(*other_id) == id)
    }

    pub fn get_history(&self, map_id: DocumentId) -> &History {
        &self.open_maps[&map_id].history
    }

    /// Returns a number that changes whenever the map's picture or level may have.
    pub fn get_map_version(&self, map_id: DocumentId) -> u64 {
        self.open_maps[&map_id].version
    }

    /// Returns a number that identifies the content of a map and its dependencies. Unlike the version, it returns to its
    /// old value when an edit is undone, and ignores changes of images.
    pub fn get_map_revision(&self, map_id: DocumentId) -> u64 {
        let is_shared = |document: &&Document| document.kind() != DocumentKind::Map;
        let dependencies =
            self.open_maps[&map_id].dependencies.iter().filter_map(|id| self.get_document(*id)).filter(is_shared);
        FxBuildHasher.hash_one(Vec::from_iter(
            dependencies.chain(self.get_document(map_id)).map(|document| document.current.revision),
        ))
    }

    /// Returns the project file that governs a map. If none exists on disk, an unsaved one above the map does.
    pub fn get_project_id(&self, map_id: DocumentId) -> DocumentId {
        let document = &self.documents[&self.open_maps[&map_id].project_id];
        if document.file_version.is_some() || is_builtin(&document.path) {
            return document.id;
        }
        let mut candidates = document
            .path
            .ancestors()
            .skip(1)
            .filter_map(|directory| self.find_document(DocumentKind::Project, &directory.join(PROJECT_FILE)));
        candidates.find(|candidate| candidate.is_modified()).unwrap_or(document).id
    }

    /// Binds a map to another project file.
    pub fn set_project_id(&mut self, map_id: DocumentId, project_id: DocumentId) {
        if let Some(open_map) = self.open_maps.get_mut(&map_id).filter(|open_map| open_map.project_id != project_id) {
            let old_id = std::mem::replace(&mut open_map.project_id, project_id);
            if !self.documents[&old_id].is_modified() {
                open_map.dependencies.shift_remove(&old_id);
            }
            open_map.dependencies.insert(project_id);
            open_map.invalidate_project();
            self.version = next_sequence_number();
        }
    }

    /// Records that a map no longer uses document `id`, and discards its edits unless an open map does.
    pub fn release_dependency(&mut self, map_id: DocumentId, id: DocumentId) {
        if self.open_maps[&map_id].project_id == id {
            return;
        }
        if !self.is_used_by_other_map(id, map_id) {
            self.revert_document(id);
        }
        if let Some(open_map) = self.open_maps.get_mut(&map_id) {
            open_map.dependencies.shift_remove(&id);
        }
    }

    /// Returns the current content of the project file that governs a map.
    pub fn get_project_file(&self, map_id: DocumentId) -> &ProjectFile {
        let content = &self.documents[&self.get_project_id(map_id)].current.content;
        content.as_project().expect("`project_id` must be a project document")
    }

    fn resolve_project(&self, map_id: DocumentId) -> &(Arc<Project>, Option<Error>) {
        let open_map = &self.open_maps[&map_id];
        open_map.resolved_project.get_or_init(|| {
            match self.cached_workspace.project(self.get_project_file(map_id).clone(), self.get_map(map_id)) {
                Ok(project) => (project, self.documents[&self.get_project_id(map_id)].load_error.clone()),
                Err(error) => (open_map.fallback_project.clone(), (!error.is_pending()).then_some(error)),
            }
        })
    }

    /// Returns the rules for a map. While its settings are invalid, these are the last valid ones.
    pub fn get_project(&self, map_id: DocumentId) -> &Arc<Project> {
        &self.resolve_project(map_id).0
    }

    /// Returns [`Workspace::has_opted_in`](crate::project::Workspace::has_opted_in) for a map, without reading a file.
    pub fn has_opted_in(&self, map_id: DocumentId) -> bool {
        self.cached_workspace.has_opted_in(&self.get_loaded_map(map_id))
    }

    /// Returns [`Workspace::uses_default_preset`](crate::project::Workspace::uses_default_preset) for a map, without
    /// reading a file.
    pub fn uses_default_preset(&self, map_id: DocumentId) -> bool {
        self.cached_workspace.uses_default_preset(self.get_project_file(map_id), self.get_map(map_id))
    }

    /// Replaces [`Workspace::default_presets`](crate::project::Workspace::default_presets).
    pub fn set_default_presets(&mut self, presets: BTreeMap<PathBuf, String>) {
        self.workspace.default_presets = Arc::new(presets);
        self.cached_workspace.default_presets = self.workspace.default_presets.clone();
        self.invalidate_projects();
    }

    /// Returns why the project file of a map cannot be read or applied.
    pub fn get_project_error(&self, map_id: DocumentId) -> Option<&Error> {
        self.resolve_project(map_id).1.as_ref()
    }

    /// Returns a map with its project, for a background thread.
    pub fn get_loaded_map(&self, map_id: DocumentId) -> LoadedMap {
        let path = self.documents[&map_id].path.clone();
        LoadedMap { path, map: (**self.get_map(map_id)).clone(), project: self.get_project(map_id).clone() }
    }

    /// Returns a map as a level, compiled incrementally and at most once per version.
    pub fn compile_stage(&mut self, map_id: DocumentId) -> Result<Stage, Error> {
        let OpenMap { version, stage: cached_stage, .. } = &self.open_maps[&map_id];
        let stage = match cached_stage {
            Some((cached_version, stage)) if cached_version == version => return stage.clone(),
            Some((_, Ok(previous))) => previous.edited(&self.get_loaded_map(map_id), &self.workspace.registry),
            _ => Stage::new(&self.get_loaded_map(map_id), &self.workspace.registry),
        };
        self.cache_stage(map_id, *version, stage.clone());
        stage
    }

    /// Returns the last compiled level of a map, which may be some edits old.
    pub fn get_cached_stage(&self, map_id: DocumentId) -> Option<&Stage> {
        self.open_maps.get(&map_id)?.stage.as_ref()?.1.as_ref().ok()
    }

    /// Stores a level that was compiled from `version`, unless one that is as new is cached.
    pub fn cache_stage(&mut self, map_id: DocumentId, version: u64, stage: Result<Stage, Error>) {
        let mut entry = Some((version, stage));
        if let Some(open_map) = self.open_maps.get_mut(&map_id)
            && open_map.stage.as_ref().is_none_or(|(cached_version, _)| *cached_version < version)
        {
            std::mem::swap(&mut open_map.stage, &mut entry);
        }
        drop_in_background(entry);
    }

    /// Advances the version of a map if it is open, and resets its project if it names another preset now.
    pub(super) fn invalidate_map(&mut self, map_id: DocumentId) {
        let preset = self.workspace.preset_of(self.get_map(map_id)).map(str::to_owned);
        let Some(open_map) = self.open_maps.get_mut(&map_id) else { return };
        open_map.version = next_sequence_number();
        if open_map.preset != preset {
            open_map.preset = preset;
            open_map.invalidate_project();
        }
    }

    /// Resets the project of every open map.
    pub(super) fn invalidate_projects(&mut self) {
        self.version = next_sequence_number();
        let get_types = |document: &Document| {
            let project = document.current.content.as_tiled_project()?;
            let is_in_force =
                document.is_modified() || document.file_version.is_some() && document.load_error.is_none();
            is_in_force.then(|| (document.path.clone(), project.types().clone()))
        };
        self.cached_workspace.edited_types = self.documents().filter_map(get_types).collect();
        for open_map in self.open_maps.values_mut() {
            open_map.invalidate_project();
        }
    }
}
