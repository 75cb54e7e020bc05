//! Remembering each tileset image as the maps were drawn with it, to notice when its tiles are rearranged.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::editor::Editor;
use crate::editor::document::DocumentContent;
use crate::editor::edit::project_wide::tile_matching::match_tiles;
use crate::editor::edit::tilesets::get_image_path;
use crate::editor::tasks::TaskKind;
use crate::geometry::Color;
use crate::map::{Tileset, get_declared_layout};
use crate::project::Picture;

#[derive(Clone, Copy, Debug, PartialEq)]
enum SheetStatus {
    /// The tiles of `latest` are where they were in `baseline`.
    InOrder,
    /// The two pictures are being compared.
    Comparing,
    Rearranged,
    /// As `Rearranged`, but the designer has chosen to keep the tile IDs.
    Declined,
    /// The maps have been renumbered for `latest`.
    Matched,
}

struct Sheet {
    /// The picture that the tile IDs in the maps referred to before the last change.
    baseline: Arc<Picture>,
    latest: Arc<Picture>,
    status: SheetStatus,
}

/// The path of an image, and the color that is transparent in it.
type SheetKey = (PathBuf, Option<Color>);

fn get_sheet_key(tileset: &Tileset) -> Option<SheetKey> {
    let image = tileset.image.as_ref().filter(|image| image.embedded.is_none())?;
    Some((get_image_path(tileset)?, image.color_key))
}

/// The sheets of the tilesets that open maps have used.
#[derive(Default)]
pub struct SheetHistory {
    sheets: FxHashMap<SheetKey, Sheet>,
    /// A hash of the asset revision and the tilesets at the last update.
    checked_version: u64,
}

impl SheetHistory {
    fn find_sheet(&self, tileset: &Tileset, statuses: &[SheetStatus]) -> Option<&Sheet> {
        // This avoids resolving paths in each frame.
        self.sheets.values().find(|sheet| statuses.contains(&sheet.status))?;
        self.sheets.get(&get_sheet_key(tileset)?).filter(|sheet| statuses.contains(&sheet.status))
    }

    /// Returns whether the tiles of `tileset` have moved in its image, and the designer has not decided yet.
    pub fn is_rearranged(&self, tileset: &Tileset) -> bool {
        self.find_sheet(tileset, &[SheetStatus::Rearranged]).is_some()
    }

    /// Returns whether the maps have been renumbered for the present image of `tileset`.
    pub fn is_matched(&self, tileset: &Tileset) -> bool {
        self.find_sheet(tileset, &[SheetStatus::Matched]).is_some()
    }

    /// Returns the image of `tileset` from before it was rearranged in this session.
    pub fn get_previous_picture(&self, tileset: &Tileset) -> Option<Arc<Picture>> {
        let statuses = [SheetStatus::Rearranged, SheetStatus::Declined, SheetStatus::Matched];
        self.find_sheet(tileset, &statuses).map(|sheet| sheet.baseline.clone())
    }

    /// Records the decision about the image at `path`: its maps were renumbered if `is_matched`, or else keep their IDs.
    pub fn record_decision(&mut self, path: &Path, is_matched: bool) {
        for (_, sheet) in
            self.sheets.iter_mut().filter(|(key, sheet)| key.0 == path && sheet.status != SheetStatus::InOrder)
        {
            sheet.status = if is_matched { SheetStatus::Matched } else { SheetStatus::Declined };
        }
    }

    /// Forgets the sheets of a map or tileset that another program has changed. Its tile IDs are taken to fit the
    /// present images, as they do after a checkout.
    pub(super) fn forget_sheets(&mut self, content: &DocumentContent) {
        let tilesets = content.as_map().into_iter().flat_map(|map| &map.tilesets).map(|slot| &slot.tileset);
        for path in tilesets.chain(content.as_tileset()).filter_map(|tileset| get_image_path(tileset)) {
            self.sheets.retain(|key, _| key.0 != path);
            self.checked_version = 0;
        }
    }
}

/// Compares each sheet of an open map that has been reloaded with its previous version.
pub(super) fn update_sheet_history(editor: &mut Editor) {
    let iter_tilesets = || editor.tabs().flat_map(|tab| &tab.map().tilesets).map(|slot| &slot.tileset);
    let addresses = Vec::from_iter(iter_tilesets().map(Arc::as_ptr));
    let version = FxBuildHasher.hash_one((editor.store.cached_assets().revision(), addresses));
    if editor.files.sheets.checked_version == version {
        return;
    }
    let tilesets = Vec::from_iter(iter_tilesets().cloned());
    editor.files.sheets.checked_version = version;
    for tileset in tilesets {
        let Some(key) = get_sheet_key(&tileset) else { continue };
        if let Ok(picture) = editor.store.cached_assets().picture(&key.0, key.1) {
            update_sheet(editor, key, tileset, picture);
        }
    }
}

fn update_sheet(editor: &mut Editor, key: SheetKey, tileset: Arc<Tileset>, picture: Arc<Picture>) {
    let create_sheet = || Sheet { baseline: picture.clone(), latest: picture.clone(), status: SheetStatus::InOrder };
    let sheet = editor.files.sheets.sheets.entry(key.clone()).or_insert_with(create_sheet);
    if sheet.latest.id == picture.id {
        return;
    }
    // The maps of a widened image keep its old numbering until they are remapped.
    let column_count = tileset.sheet_layout(sheet.latest.size).x;
    let is_declared = get_declared_layout(&tileset).is_none_or(|layout| layout.x == column_count);
    match sheet.status {
        SheetStatus::InOrder if !is_declared => {}
        SheetStatus::Comparing | SheetStatus::Rearranged => {}
        SheetStatus::InOrder | SheetStatus::Declined | SheetStatus::Matched => sheet.baseline = sheet.latest.clone(),
    }
    sheet.latest = picture.clone();
    sheet.status = SheetStatus::Comparing;
    let baseline = sheet.baseline.clone();
    let picture_id = picture.id;
    let compare = move |_: &_| {
        let mapping = match_tiles(&tileset, &baseline, &picture, |_| true);
        mapping.moved_count > 0 || mapping.layout.new_layout.x < mapping.layout.old_layout.x
    };
    editor.tasks.spawn(TaskKind::CompareSheets, compare, move |editor, is_rearranged| {
        if let Some(sheet) = editor.files.sheets.sheets.get_mut(&key).filter(|sheet| sheet.latest.id == picture_id) {
            sheet.status = if is_rearranged { SheetStatus::Rearranged } else { SheetStatus::InOrder };
        }
    });
}
