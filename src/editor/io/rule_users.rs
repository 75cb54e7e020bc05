//! Updating the closed maps that use a rule map, when that is saved.
//!
//! Their files are written at once, and undo writes them again. Open maps follow the files of their rules by themselves.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::load::{get_real_path, load_single_file};
use super::refresh::{refresh_files, request_refresh};
use super::write::{WriteRequest, write_documents};
use crate::automap::{CoveredTiles, RULES_FILE, RuleMap, RuleSet, list_map_rules, load_rule_maps, update_for_rules};
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::document::{
    DocumentChange, DocumentContent, DocumentId, DocumentKind, EditKind, LoadedFile, MapDiff, SavedFile, Transaction,
};
use crate::editor::tasks::{TaskKind, run_exclusively};
use crate::format_count;
use crate::map::Map;
use crate::map::adopt_keys;
use crate::progress::track_items;
use crate::project::{AssetCache, Error, export_mark, files, find_maps, find_tiled_project};

/// The path of a rule map, and the content that its file had before it was saved.
pub(super) type ReplacedRuleMap = (PathBuf, Arc<Map>);

/// A closed map as it was read, and what the rules make of it.
struct UpdatedMap {
    file: LoadedFile,
    map: Map,
}

/// Returns the rule maps that `saved_files` replace. Call it before the store takes them in.
pub(super) fn list_replaced_rule_maps(editor: &Editor, saved_files: &[SavedFile]) -> Vec<ReplacedRuleMap> {
    let find_replaced = |file: &SavedFile| {
        let document =
            editor.store.get_document(file.id).filter(|it| it.file_version().is_some() && it.path() == file.path)?;
        let map = document.saved().content.as_map().filter(|map| map.is_rule_map())?;
        Some((file.real_path.clone(), map.clone()))
    };
    saved_files.iter().filter_map(find_replaced).collect()
}

/// Applies the edits of `rule_maps` to the closed maps that use them, as one step in the history of the tab `map_id`.
pub(super) fn update_closed_maps(editor: &mut Editor, map_id: DocumentId, rule_maps: Vec<ReplacedRuleMap>) {
    if rule_maps.is_empty() {
        return;
    }
    refresh_files(editor, move |editor| {
        let Some(tab) = editor.get_tab(map_id) else { return };
        let project_directory = tab.store.get_project_file(map_id).directory().to_owned();
        let assets = editor.store.workspace().assets.clone();
        let open_paths = Vec::from_iter(editor.tabs().map(|tab| tab.document().path().to_owned()));
        let search = move |_: &_| {
            let paths = list_nearby_maps(project_directory, &rule_maps, &assets);
            let closed_paths = track_items(&paths).filter(|path| !open_paths.contains(path));
            Vec::from_iter(closed_paths.filter_map(|path| update_map_file(path, &rule_maps, &assets).transpose()))
        };
        editor.tasks.spawn(TaskKind::UpdateRuleUsers, search, move |editor, results| {
            let results = results.into_iter().map(|result| result.map_err(|error| format!("Not updated. {error}")));
            let updates = Vec::from_iter(results.filter_map(|result| editor.notifications.report(result)));
            run_exclusively(editor, move |editor| write_updated_maps(editor, map_id, updates));
        });
    });
}

/// Returns the maps of the project and of the Tiled project, and those near a rule map that have a rules file.
fn list_nearby_maps(
    project_directory: PathBuf,
    rule_maps: &[ReplacedRuleMap],
    assets: &AssetCache,
) -> IndexSet<PathBuf> {
    let mut roots = IndexSet::from([project_directory]);
    for directory in rule_maps.iter().map(|(_, map)| map.directory.as_path()) {
        let tiled_project = find_tiled_project(directory, assets).ok().flatten();
        roots.extend(tiled_project.map(|path| files::parent_directory(&path).to_owned()));
        let parent = files::parent_directory(directory);
        let candidates = files::list(parent).into_iter().chain([parent.to_owned()]);
        roots.extend(candidates.filter(|candidate| files::is_file(&candidate.join(RULES_FILE))));
    }
    roots
        .iter()
        .flat_map(|root| find_maps(root).unwrap_or_default())
        .filter(|path| !export_mark::is_marked(path))
        .collect()
}

/// Returns the map at `path` with the edits of `rule_maps` applied; `None` if they do not change it.
fn update_map_file(
    path: &Path,
    rule_maps: &[ReplacedRuleMap],
    assets: &AssetCache,
) -> Result<Option<UpdatedMap>, Error> {
    let find_replaced = |path: &Path| {
        let real_path = get_real_path(path);
        rule_maps.iter().find(|(other, _)| *other == real_path).map(|(_, map)| map)
    };
    let rule_paths = list_map_rules(path, assets).unwrap_or_default();
    if !rule_paths.iter().any(|path| find_replaced(path).is_some()) {
        return Ok(None);
    }
    // The checks report errors in the rules, once and not for each map.
    let Ok(rules) = load_rule_maps(rule_paths, assets) else { return Ok(None) };
    let restore_rule_map = |rule_map: &Arc<RuleMap>| match find_replaced(&rule_map.path) {
        Some(source) => RuleMap::compile(&rule_map.path, source.clone(), assets).ok().map(Arc::new),
        None => Some(rule_map.clone()),
    };
    let previous_rules = RuleSet { rule_maps: rules.rule_maps.iter().filter_map(restore_rule_map).collect() };
    let file = load_single_file(assets, DocumentKind::Map, path);
    let Some(original_map) = file.content.clone()?.as_map().filter(|map| !map.is_rule_map()).cloned() else {
        return Ok(None);
    };
    let mut map = Map::clone(&original_map);
    update_for_rules(&mut map, &previous_rules, &rules, &mut CoveredTiles::default())
        .map_err(|cause| Error::new(path, cause))?;
    Ok((map != *original_map).then_some(UpdatedMap { file, map }))
}

fn write_updated_maps(editor: &mut Editor, map_id: DocumentId, updates: Vec<UpdatedMap>) {
    if updates.is_empty() || !editor.store.is_open(map_id) {
        return;
    }
    let ids = editor.store.insert_files(updates.iter().map(|update| update.file.clone()));
    let mut changes = Vec::new();
    let mut requests = Vec::new();
    for (id, UpdatedMap { file, mut map }) in ids.into_iter().zip(updates) {
        let Some(document) = editor.store.get_document(id) else { continue };
        if document.is_modified() || document.file_version() != file.file_version || editor.store.is_open(id) {
            let message =
                format!("{} was not updated, because it has other changes. Open it and run AutoMap.", document.title());
            editor.notifications.show_error(message);
            continue;
        }
        adopt_keys(&mut map, editor.store.get_map(id));
        let after = document.current().with_content(DocumentContent::Map(Arc::new(map)));
        requests.push(WriteRequest::new(document, &after));
        changes.push(DocumentChange { id, before: document.current().clone(), after });
    }
    let assets = editor.store.workspace().assets.clone();
    let write =
        move |_: &_| write_documents(requests, &assets).map_err(|error| format!("No closed map was updated. {error}"));
    editor.tasks.spawn(TaskKind::UpdateRuleUsers, write, move |editor, result| {
        request_refresh(editor);
        let Some(written) = editor.notifications.report(result) else { return };
        changes.retain(|change| editor.store.get_document(change.id).is_some());
        if changes.is_empty() {
            return;
        }
        commit_transaction(editor);
        let mut transaction = Transaction::new(EditKind::AutoMap);
        transaction.subject = format_count(changes.len(), "closed map");
        editor.notifications.show_info(format!("Updated and saved {}. Undo takes that back.", transaction.subject));
        for change in &changes {
            let maps = change.before.content.as_map().zip(change.after.content.as_map());
            transaction.add_change(change.clone(), maps.map(|(old, new)| MapDiff::new(old, new)).as_ref());
        }
        transaction.file_changes = changes;
        editor.store.mark_saved(written.documents);
        editor.store.apply_transaction(map_id, transaction);
        editor.tabs.synchronize_with_store(&editor.store);
    });
}
