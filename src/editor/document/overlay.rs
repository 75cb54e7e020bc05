//! An immutable copy of the store's content, through which background checks and exports see unsaved edits.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::linking::link_content;
use super::{DocumentContent, DocumentKind};
use crate::project::{LoadedMap, MapOverlay, PROJECT_FILE, Result, Workspace, read_map};

#[derive(Default)]
pub(super) struct StoreOverlay {
    /// The content of each document, under every path that it is known by.
    pub contents: FxHashMap<(DocumentKind, PathBuf), DocumentContent>,
    /// The paths of the modified documents.
    pub modified_paths: FxHashSet<PathBuf>,
    /// Whether a tileset, template or project file is modified.
    pub has_shared_edits: bool,
    /// The revision of each map, under every path that it is known by.
    pub map_revisions: FxHashMap<PathBuf, u64>,
    /// A hash of the revisions of all other documents.
    pub shared_revision: u64,
}

impl StoreOverlay {
    fn find_content(&self, kind: DocumentKind, path: &Path) -> Option<DocumentContent> {
        let find = |path: PathBuf| self.contents.get(&(kind, path)).cloned();
        find(path.into()).or_else(|| find(path.canonicalize().ok()?))
    }
}

impl MapOverlay for StoreOverlay {
    fn open_map(&self, workspace: &Workspace, path: &Path) -> Result<LoadedMap> {
        let mut content = match self.find_content(DocumentKind::Map, path) {
            Some(content) => content,
            None => DocumentContent::Map(Arc::new(read_map(path, &workspace.assets)?)),
        };
        link_content(&mut content, &mut |kind, path| self.find_content(kind, &path));
        let DocumentContent::Map(map) = content else { return workspace.open(path) };

        let stored_file = workspace.assets.find_project_file(&map.directory)?;
        // An edited project file counts if it is the stored one, or if there is none and it would be found once saved.
        let candidate_paths = if workspace.assets.is_file(&stored_file.path)? {
            vec![stored_file.path.clone()]
        } else {
            map.directory.ancestors().map(|directory| directory.join(PROJECT_FILE)).collect()
        };
        let is_modified = |path: &&PathBuf| {
            self.modified_paths.contains(*path)
                || path.canonicalize().is_ok_and(|path| self.modified_paths.contains(&path))
        };
        // An unmodified document counts too, because the asset cache is outdated between a save and the next refresh.
        let project_path = candidate_paths.iter().find(is_modified).unwrap_or(&stored_file.path);
        let edited_content = self.find_content(DocumentKind::Project, project_path);
        let file = edited_content.as_ref().and_then(DocumentContent::as_project).cloned().unwrap_or(stored_file);
        let project = workspace.project(file, &map)?;
        Ok(LoadedMap { path: path.into(), map: Arc::unwrap_or_clone(map), project })
    }

    fn get_revision(&self, path: &Path) -> Option<u64> {
        let revision = self.map_revisions.get(path).or_else(|| self.map_revisions.get(&path.canonicalize().ok()?));
        Some(FxBuildHasher.hash_one((revision, self.shared_revision)))
    }

    fn affects_map(&self, path: &Path) -> bool {
        self.has_shared_edits || self.modified_paths.contains(path)
    }
}
