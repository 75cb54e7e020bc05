//! Updating the instances of a prefab in all maps of its project, as one transaction.
//!
//! Nothing is written: the closed maps that change become documents of the store, and are saved with the active map.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::prefabs::load_prefab;
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::document::{DocumentContent, DocumentId, DocumentKind, EditKind, EditStep, LoadedFile, MapDiff};
use crate::editor::edit::prefab::{MergeMode, list_markers, update_instance};
use crate::editor::edit::prefab_marker::RECORD_PROPERTY;
use crate::editor::edit::region::convert_to_region;
use crate::editor::io::library::find_library_root;
use crate::editor::io::load::load_single_file;
use crate::editor::io::refresh::refresh_files;
use crate::editor::tasks::TaskKind;
use crate::format_count;
use crate::geometry::IVec2;
use crate::map::Map;
use crate::parallel::map_in_parallel;
use crate::project::{AssetCache, Error, export_mark, files, find_map_files};

/// The most locations of kept overrides that the report lists.
const MAX_LISTED_OVERRIDES: usize = 6;

/// A prefab as it is merged into its instances.
struct Prefab {
    path: PathBuf,
    region: Map,
}

/// The result of updating the instances of one map.
struct MapUpdate {
    path: PathBuf,
    old_map: Arc<Map>,
    /// `None` if all instances were up to date.
    new_map: Option<Arc<Map>>,
    instance_count: usize,
    kept_cells: Vec<IVec2>,
}

/// A map that is in the store, or that was read for the update.
enum MapSource {
    Stored(DocumentId),
    Loaded(LoadedFile),
}

impl Prefab {
    fn update_map(&self, path: &Path, old_map: &Arc<Map>) -> Result<MapUpdate, Error> {
        let markers = if path == self.path { Vec::new() } else { list_markers(old_map, &self.path) };
        let mut map = Map::clone(old_map);
        let mut kept_cells = Vec::new();
        for &key in &markers {
            let result = update_instance(&mut map, key, &self.region, MergeMode::KeepOverrides);
            kept_cells.extend(result.map_err(|cause| Error::new(path, cause))?);
        }
        let new_map = (!MapDiff::new(old_map, &map).is_empty()).then(|| Arc::new(map));
        Ok(MapUpdate {
            path: path.into(),
            old_map: old_map.clone(),
            new_map,
            instance_count: markers.len(),
            kept_cells,
        })
    }

    /// Updates `stored_maps` and the other maps below `roots`. Fails if one that has instances cannot be read. It blocks.
    fn update_maps(
        &self,
        assets: &AssetCache,
        roots: IndexSet<PathBuf>,
        stored_maps: Vec<(DocumentId, PathBuf, Arc<Map>)>,
    ) -> Result<Vec<(MapSource, MapUpdate)>, Error> {
        let mut paths: IndexSet<_> = roots.iter().flat_map(|root| find_map_files(root).unwrap_or_default()).collect();
        for (_, path, _) in &stored_maps {
            paths.shift_remove(path);
        }
        let update_file = |path: PathBuf| -> Result<_, Error> {
            if files::contains_text(&path, RECORD_PROPERTY).is_ok_and(|is_found| !is_found)
                || export_mark::is_marked(&path)
            {
                return Ok(None);
            }
            let file = load_single_file(assets, DocumentKind::Map, &path);
            let Some(map) = file.content.clone()?.as_map().cloned() else { return Ok(None) };
            Ok(Some((MapSource::Loaded(file), self.update_map(&path, &map)?)))
        };
        let mut updates: Vec<_> = map_in_parallel::<_, _, Result<_, Error>>(stored_maps, |(id, path, map)| {
            Ok((MapSource::Stored(id), self.update_map(&path, &map)?))
        })?;
        updates.extend(map_in_parallel::<_, _, Result<Vec<_>, Error>>(paths, update_file)?.into_iter().flatten());
        updates.retain(|(_, update)| update.instance_count > 0);
        Ok(updates)
    }
}

/// Merges the prefab at `path`, with any unsaved edits, into its instances in all open maps and in the project's files.
pub fn update_instances(editor: &mut Editor, path: PathBuf) {
    let Some(origin) = editor.tabs.active_id() else { return };
    refresh_files(editor, move |editor| {
        load_prefab(editor, path.clone(), move |editor, prefab| start_update(editor, origin, path, prefab));
    });
}

fn start_update(editor: &mut Editor, origin: DocumentId, path: PathBuf, prefab_map: Arc<Map>) {
    let store = &editor.store;
    let Some(origin_map) = store.is_open(origin).then(|| store.get_map(origin).clone()) else { return };
    let documents =
        store.documents().filter(|document| document.kind() == DocumentKind::Map && !document.is_placeholder());
    let stored_maps = documents
        .map(|document| (document.id(), document.path().into(), store.get_map(document.id()).clone()))
        .collect();
    let assets = store.workspace().assets.clone();
    let update = move |_: &_| -> Result<_, Error> {
        let roots = [&prefab_map, &origin_map].into_iter().map(|map| find_library_root(&assets, map)).collect();
        let prefab = Prefab { path, region: convert_to_region(&prefab_map) };
        Ok((prefab.update_maps(&assets, roots, stored_maps)?, prefab))
    };
    editor.tasks.spawn(TaskKind::UpdateInstances, update, move |editor, result| {
        let result = result.and_then(|(updates, prefab)| apply_updates(editor, origin, &prefab, updates));
        editor.notifications.report(result.map_err(|error| format!("No instance was updated. {error}")));
    });
}

fn apply_updates(
    editor: &mut Editor,
    origin: DocumentId,
    prefab: &Prefab,
    mut updates: Vec<(MapSource, MapUpdate)>,
) -> Result<(), Error> {
    commit_transaction(editor);
    let store = &mut editor.store;
    if !store.is_open(origin) {
        return Ok(());
    }
    let instance_count: usize = updates.iter().map(|(_, update)| update.instance_count).sum();
    updates.retain(|(_, update)| update.new_map.is_some());
    let get_file =
        |(source, _): &(MapSource, _)| if let MapSource::Loaded(file) = source { Some(file.clone()) } else { None };
    let mut loaded_ids = store.insert_files(updates.iter().filter_map(get_file)).into_iter();
    let mut changes = Vec::new();
    for (source, update) in updates {
        let id = if let MapSource::Stored(id) = source { Some(id) } else { loaded_ids.next() };
        let Some(id) = id.filter(|id| store.get_document(*id).is_some()) else { continue };
        // The map may have been edited or opened in the meantime.
        let is_current = Arc::ptr_eq(store.get_map(id), &update.old_map);
        changes.push((id, if is_current { update } else { prefab.update_map(&update.path, store.get_map(id))? }));
    }
    let step = EditStep { origin, kind: EditKind::UpdateInstances };
    for (id, update) in &changes {
        if let Some(new_map) = &update.new_map {
            store.edit_content(step, *id, |content| *content = DocumentContent::Map(new_map.clone()));
        }
    }
    let name = files::stem(&prefab.path);
    store.set_pending_subject(name.to_string());
    commit_transaction(editor);
    let updates: Vec<_> = changes.into_iter().map(|(_, update)| update).collect();
    editor.notifications.show_info(format_summary(&name, instance_count, &updates));
    if let Some(text) = format_kept_overrides(&updates) {
        editor.notifications.show_error(text);
    }
    Ok(())
}

fn format_summary(name: &str, total_count: usize, updates: &[MapUpdate]) -> String {
    if total_count == 0 {
        return format!("“{name}” has no instances yet.");
    }
    if updates.is_empty() {
        return format!("All instances of “{name}” are up to date.");
    }
    let instances = format_count(updates.iter().map(|update| update.instance_count).sum(), "instance");
    format!("Updated {instances} of “{name}” in {}. Saving writes them.", format_count(updates.len(), "map"))
}

fn format_kept_overrides(updates: &[MapUpdate]) -> Option<String> {
    let overrides: Vec<_> =
        updates.iter().flat_map(|update| update.kept_cells.iter().map(|cell| (&update.path, cell))).collect();
    overrides.first()?;
    let format_location = |(path, cell): &(&PathBuf, &IVec2)| format!("{} ({}, {})", files::name(path), cell.x, cell.y);
    let mut locations: Vec<_> = overrides.iter().take(MAX_LISTED_OVERRIDES).map(format_location).collect();
    locations.extend((overrides.len() > MAX_LISTED_OVERRIDES).then(|| "…".into()));
    Some(format!(
        "Kept {} made in instances, which the prefab would have replaced: {}. Reset to Prefab discards them.",
        format_count(overrides.len(), "change"),
        locations.join(", ")
    ))
}
