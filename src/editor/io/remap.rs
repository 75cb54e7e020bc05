//! Remapping every map and template of a project after a tileset's image has gained columns.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file_edit::{FileEdit, write_file_edit};
use super::load::get_real_path;
use super::project_scan::{EntrySource, ProjectContents, ProjectScan, ScanOptions};
use super::refresh::refresh_files;
use super::stamp_edit::{edit_stamp, is_stamp_path};
use crate::editor::Editor;
use crate::editor::document::{Document, DocumentContent, DocumentId, EditKind, LoadedFile, Snapshot, Transaction};
use crate::editor::edit::remap::{remap_map, remap_tileset, renumber_template_tile};
use crate::editor::edit::tilesets::{get_image_path, get_tileset_path};
use crate::editor::tasks::TaskKind;
use crate::editor::view::analysis_results::RemapOffer;
use crate::format_count;
use crate::map::{Map, TilesetSlot};
use crate::project::sheet_layout::SheetLayoutChange;
use crate::project::{AssetCache, Error};

/// Returns `directory`, or a near ancestor that contains the image too.
pub fn find_remap_root(directory: &Path, image_path: &Path) -> PathBuf {
    super::project_scan::find_common_directory(directory, image_path).into()
}

/// Decides which slots a remap applies to, without I/O.
#[derive(Clone)]
struct RemapPlan {
    change: SheetLayoutChange,
    /// The document of the external tileset, if it is one.
    tileset_id: Option<DocumentId>,
    /// Every known path of that tileset's file.
    tileset_paths: FxHashSet<PathBuf>,
    /// Every known path of the image. Embedded tilesets that cut it are remapped by their own declared layout.
    image_paths: FxHashSet<PathBuf>,
}

impl RemapPlan {
    fn is_external_slot(&self, directory: &Path, slot: &TilesetSlot) -> bool {
        get_tileset_path(directory, slot).is_some_and(|path| self.tileset_paths.contains(&path))
    }

    fn is_embedded_slot(&self, slot: &TilesetSlot) -> bool {
        slot.source.is_empty() && get_image_path(&slot.tileset).is_some_and(|path| self.image_paths.contains(&path))
    }

    /// Returns whether `content` of document `id` uses the tileset or its image.
    fn affects_content(&self, id: Option<DocumentId>, content: &DocumentContent) -> bool {
        match content {
            DocumentContent::Map(map) => map
                .tilesets
                .iter()
                .any(|slot| self.is_external_slot(&map.directory, slot) || self.is_embedded_slot(slot)),
            DocumentContent::Template(template) => {
                template.tileset.iter().any(|slot| self.is_external_slot(&template.directory, slot))
            }
            DocumentContent::Tileset(_) => id.is_some() && id == self.tileset_id,
            DocumentContent::Project(_)
            | DocumentContent::World(_)
            | DocumentContent::TiledProject(_)
            | DocumentContent::Script(_) => false,
        }
    }

    /// Returns the remapped version of `snapshot`. It has the same revision if nothing changes.
    /// `stamp_path` is set if it is the text of a stamp file.
    fn apply_to_snapshot(
        &self,
        snapshot: &Snapshot,
        stamp_path: Option<&PathBuf>,
        assets: &AssetCache,
    ) -> Result<Snapshot, Error> {
        let record = self.tileset_id.map(|id| (id, self.change.new_layout.x));
        let is_remapped = record.is_some_and(|record| snapshot.remapped_columns.contains(&record));
        let mut content = snapshot.content.clone();
        match &mut content {
            DocumentContent::Map(map) => self.apply_to_map(Arc::make_mut(map), is_remapped, assets),
            DocumentContent::Template(template) if !is_remapped => {
                renumber_template_tile(Arc::make_mut(template), |id| self.change.remap_tile_id(id))
            }
            DocumentContent::Script(script) if let Some(path) = stamp_path => {
                let remap_variation = |map: &mut Map| {
                    self.apply_to_map(map, is_remapped, assets);
                    Ok(())
                };
                edit_stamp(&mut Arc::make_mut(script).text, path, assets, remap_variation)
                    .map_err(|cause| Error::new(path, cause))?;
            }
            DocumentContent::Tileset(tileset) => remap_tileset(Arc::make_mut(tileset), &self.change),
            DocumentContent::Template(_)
            | DocumentContent::Project(_)
            | DocumentContent::World(_)
            | DocumentContent::TiledProject(_)
            | DocumentContent::Script(_) => {}
        }
        let mut remapped =
            if content.is_equal(&snapshot.content) { snapshot.clone() } else { snapshot.with_content(content) };
        remapped.remapped_columns.retain(|(id, _)| Some(*id) != self.tileset_id);
        remapped.remapped_columns.extend(record);
        Ok(remapped)
    }

    fn apply_to_map(&self, map: &mut Map, is_remapped: bool, assets: &AssetCache) {
        for slot_index in 0..map.tilesets.len() {
            let slot = &map.tilesets[slot_index];
            if self.is_external_slot(&map.directory, slot) && !is_remapped {
                remap_map(map, slot_index, &self.change);
            } else if self.is_embedded_slot(slot)
                && let Some(change) =
                    SheetLayoutChange::detect_change(&slot.tileset, assets).filter(SheetLayoutChange::is_widened)
            {
                remap_map(map, slot_index, &change);
            }
        }
    }

    /// Adds the other paths by which `content` reaches the tileset or its image, through symbolic links.
    fn add_aliases(&mut self, content: &DocumentContent) {
        let (directory, slots) = match content {
            DocumentContent::Map(map) => (&map.directory, &map.tilesets[..]),
            DocumentContent::Template(template) => (&template.directory, template.tileset.as_slice()),
            DocumentContent::Tileset(_)
            | DocumentContent::Project(_)
            | DocumentContent::World(_)
            | DocumentContent::TiledProject(_)
            | DocumentContent::Script(_) => return,
        };
        for slot in slots {
            let (aliases, path) = match get_tileset_path(directory, slot) {
                Some(path) => (&mut self.tileset_paths, Some(path)),
                None => (&mut self.image_paths, get_image_path(&slot.tileset)),
            };
            if let Some(path) = path.filter(|path| aliases.contains(&get_real_path(path))) {
                aliases.insert(path);
            }
        }
    }

    /// Returns the affected files of `contents` that are no documents yet. Fails if a file is unreadable, because it
    /// might be left with the old ids.
    fn list_affected_files(&mut self, contents: ProjectContents) -> Result<Vec<LoadedFile>, Error> {
        if let Some(error) = contents.errors.into_iter().next() {
            return Err(error);
        }
        self.image_paths.extend(Vec::from_iter(self.image_paths.iter().map(|path| get_real_path(path))));
        let mut affected_files = Vec::new();
        for entry in contents.entries {
            self.add_aliases(&entry.content);
            if let EntrySource::Disk(file) = entry.source
                && (self.affects_content(None, &entry.content) || is_stamp_path(&file.path))
            {
                affected_files.push(file);
            }
        }
        Ok(affected_files)
    }
}

/// Remaps the tileset of `offer` in the tab `map_id`, and everything that uses it. Does nothing if the tileset has the
/// image's layout by then.
pub fn remap_project(editor: &mut Editor, map_id: DocumentId, offer: RemapOffer) {
    refresh_files(editor, move |editor| {
        let Some(mut plan) = create_plan(editor, map_id, offer.first_gid) else { return };
        let options = ScanOptions { root: Some(offer.root), ..ScanOptions::default() };
        let Some(scan) = ProjectScan::new(editor, map_id, options) else { return };
        let search = move |_: &_| plan.list_affected_files(scan.read_contents()).map(|files| (plan, files));
        editor.tasks.spawn(TaskKind::Remap, search, move |editor, result| {
            if let Some((plan, files)) =
                editor.notifications.report(result.map_err(|error| format!("Not remapped. {error}")))
            {
                editor.store.insert_files(files);
                write_remapped_files(editor, map_id, plan);
            }
        });
    });
}

fn create_plan(editor: &Editor, map_id: DocumentId, first_gid: u32) -> Option<RemapPlan> {
    let tab = editor.get_tab(map_id)?;
    let slot_index = tab.map().tilesets.iter().position(|slot| slot.first_gid == first_gid)?;
    let tileset = &tab.map().tilesets[slot_index].tileset;
    let tileset_id = editor.store.find_tileset_id(map_id, slot_index);
    Some(RemapPlan {
        change: SheetLayoutChange::detect_change(tileset, tab.assets()).filter(SheetLayoutChange::is_widened)?,
        tileset_id,
        tileset_paths: tileset_id.into_iter().flat_map(|id| editor.store.list_paths(id)).map(Path::to_owned).collect(),
        image_paths: get_image_path(tileset).into_iter().collect(),
    })
}

fn write_remapped_files(editor: &mut Editor, map_id: DocumentId, plan: RemapPlan) {
    let stamps = editor.store.documents().filter(|document| is_stamp_path(document.path()));
    let stamp_paths: FxHashMap<_, _> = stamps.map(|document| (document.id(), document.path().to_owned())).collect();
    let is_affected = |document: &&Document| {
        stamp_paths.contains_key(&document.id())
            || [document.current(), document.saved()]
                .iter()
                .any(|snapshot| plan.affects_content(Some(document.id()), &snapshot.content))
    };
    let mut transaction = Transaction::new(EditKind::RemapTiles);
    transaction.subject = plan.change.tileset_name.to_string();
    let edit = FileEdit {
        map_id,
        transaction,
        document_ids: editor.store.documents().filter(is_affected).map(Document::id).collect(),
        transform: Arc::new(move |id, snapshot, assets| plan.apply_to_snapshot(snapshot, stamp_paths.get(&id), assets)),
    };
    write_file_edit(editor, edit, |editor, result| match result {
        Ok(file_count) => editor
            .notifications
            .show_info(format!("Remapped and saved {}. Undo restores them.", format_count(file_count, "file"))),
        Err(error) => editor.notifications.show_error(format!("Not remapped. {error}")),
    });
}
