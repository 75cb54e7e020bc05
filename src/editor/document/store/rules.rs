//! Finding the automapping rules of a map. A rule map that is a document takes precedence over its file.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::DocumentStore;
use crate::automap::{AUTO_LAYER_CLASS, Diagnostic, RuleMap, RuleSet, list_map_rules, load_rule_map};
use crate::editor::document::{Document, DocumentId, DocumentKind, Snapshot};
use crate::map::Map;
use crate::project::files;

/// The subdirectory of a map's directory in which the rule maps of new auto-layers are created.
pub const RULE_MAP_DIRECTORY: &str = "rules";

type RuleResult<T> = Result<T, Diagnostic>;

/// The result of reading the rules files of a map.
struct RuleList {
    assets_revision: u64,
    map_path: PathBuf,
    paths: RuleResult<Arc<[PathBuf]>>,
}

/// A version of a rule map document with its compiled rules.
struct CompiledDocument {
    source: Arc<Map>,
    assets_revision: u64,
    rule_map: RuleResult<Arc<RuleMap>>,
}

#[derive(Default)]
pub(super) struct RuleCache {
    lists: RefCell<FxHashMap<DocumentId, RuleList>>,
    /// The last version that was compiled of each rule map document.
    documents: RefCell<FxHashMap<DocumentId, CompiledDocument>>,
    /// The last rules of each map. They stand in while changed files are read again.
    last_rules: RefCell<FxHashMap<DocumentId, Arc<RuleSet>>>,
}

impl RuleCache {
    pub fn remove_document(&mut self, id: DocumentId) {
        self.lists.get_mut().remove(&id);
        self.documents.get_mut().remove(&id);
        self.last_rules.get_mut().remove(&id);
    }
}

impl DocumentStore {
    /// Returns the rules of the map `map_id`, with unsaved edits. The set is empty if it has no rules file.
    pub fn get_rules(&self, map_id: DocumentId) -> RuleResult<Arc<RuleSet>> {
        let rules = self.compile_current_rules(map_id).map(Arc::new);
        let mut last_rules = self.rule_cache.last_rules.borrow_mut();
        match rules {
            Ok(rules) => Ok(last_rules.entry(map_id).insert_entry(rules).get().clone()),
            Err(error) => last_rules.get(&map_id).filter(|_| error.is_pending).cloned().ok_or(error),
        }
    }

    /// As [`Self::get_rules`], but fails with a pending error while any file is being read.
    pub fn compile_current_rules(&self, map_id: DocumentId) -> RuleResult<RuleSet> {
        let mut paths = self.list_rule_paths(map_id)?.to_vec();
        let directory = self.get_map(map_id).directory.join(RULE_MAP_DIRECTORY);
        // The rule map of a new auto-layer is added to the rules file when it is first saved.
        for document in self.documents().filter(|document| document.file_version.is_none() && document.is_modified()) {
            let is_auto_layer = document.current.content.as_map().is_some_and(|map| map.class == AUTO_LAYER_CLASS);
            if is_auto_layer && files::parent_directory(&document.path) == directory && !paths.contains(&document.path)
            {
                paths.push(document.path.clone());
            }
        }
        collect_rules(paths.iter().map(|path| match self.find_rule_document(path) {
            Some(document) => self.compile_document(document, &document.current),
            None => load_rule_map(path, self.cached_assets()),
        }))
    }

    /// Returns the rules of a map as their files have them.
    pub fn get_saved_rules(&self, map_id: DocumentId) -> RuleResult<RuleSet> {
        collect_rules(self.list_rule_paths(map_id)?.iter().map(|path| load_rule_map(path, self.cached_assets())))
    }

    fn list_rule_paths(&self, map_id: DocumentId) -> RuleResult<Arc<[PathBuf]>> {
        let map_path = &self.documents[&map_id].path;
        let assets_revision = self.cached_assets().revision();
        let mut lists = self.rule_cache.lists.borrow_mut();
        let is_current = |list: &&RuleList| list.assets_revision == assets_revision && list.map_path == *map_path;
        if let Some(list) = lists.get(&map_id).filter(is_current) {
            return list.paths.clone();
        }
        let paths = list_map_rules(map_path, self.cached_assets()).map(Arc::from).map_err(Diagnostic::from);
        if !paths.as_ref().is_err_and(|error| error.is_pending) {
            lists.insert(map_id, RuleList { assets_revision, map_path: map_path.clone(), paths: paths.clone() });
        }
        paths
    }

    /// Returns the document whose content counts for the rule map at `path`, if there is one.
    pub(super) fn find_rule_document(&self, path: &Path) -> Option<&Document> {
        self.find_document(DocumentKind::Map, path)
            .filter(|document| !document.is_placeholder || document.is_modified())
    }

    /// Compiles `snapshot`, which is a version of the rule map `document`.
    pub(super) fn compile_document(&self, document: &Document, snapshot: &Snapshot) -> RuleResult<Arc<RuleMap>> {
        let source = snapshot.content.as_map().expect("`document` must be a map");
        let assets_revision = self.cached_assets().revision();
        let mut documents = self.rule_cache.documents.borrow_mut();
        if let Some(compiled) = documents.get(&document.id)
            && Arc::ptr_eq(&compiled.source, source)
            && compiled.assets_revision == assets_revision
        {
            return compiled.rule_map.clone();
        }
        let rule_map = RuleMap::compile(&document.path, source.clone(), self.cached_assets()).map(Arc::new);
        if !rule_map.as_ref().is_err_and(|error| error.is_pending) {
            let compiled = CompiledDocument { source: source.clone(), assets_revision, rule_map: rule_map.clone() };
            documents.insert(document.id, compiled);
        }
        rule_map
    }
}

/// Evaluates all of `results` before it fails, so that the pending files are loaded in one round.
fn collect_rules(results: impl Iterator<Item = RuleResult<Arc<RuleMap>>>) -> RuleResult<RuleSet> {
    Ok(RuleSet { rule_maps: Vec::from_iter(results).into_iter().collect::<RuleResult<_>>()? })
}
