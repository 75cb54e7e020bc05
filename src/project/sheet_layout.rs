//! Detects tilesets whose image no longer has the declared column count, which shifts the tile IDs of every later row.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::AssetCache;
use crate::Name;
use crate::geometry::IVec2;
use crate::map::{Map, Tileset};

/// The declared and the actual layout of a tileset whose image was widened or narrowed.
#[derive(Clone, Debug, PartialEq)]
pub struct SheetLayoutChange {
    /// The tileset's name.
    pub tileset_name: Name,
    /// The declared column count (`x`, at least 1) and row count (`y`, 0 if the file declares none).
    pub old_layout: IVec2,
    /// The column count (`x`) and row count (`y`) of the image file.
    pub new_layout: IVec2,
    /// The size of the image file, in pixels.
    pub image_size: IVec2,
}

impl SheetLayoutChange {
    /// Compares the declared column count of `tileset` with its image. Returns `None` if they are equal, and for an
    /// image collection, an unreadable image, or a tileset that declares neither `columns` nor an image width.
    pub fn detect_change(tileset: &Arc<Tileset>, assets: &AssetCache) -> Option<Self> {
        let declared_layout = tileset.sheet_layout(tileset.image.as_ref()?.size);
        let declared_columns = tileset.columns.and_then(|count| i32::try_from(count).ok()).filter(|&count| count > 0);
        let column_count = declared_columns.unwrap_or(declared_layout.x);
        let image_size = assets.measure_image(&tileset.directory, tileset.image.as_ref()?).ok()?;
        let new_layout = tileset.sheet_layout(image_size);
        if column_count == 0 || column_count == new_layout.x {
            return None;
        }
        let tile_count = tileset.tile_count.and_then(|count| i32::try_from(count).ok());
        let row_count = tile_count.map_or(declared_layout.y, |count| count / column_count);
        Some(Self {
            tileset_name: tileset.name.clone(),
            old_layout: IVec2::new(column_count, row_count),
            new_layout,
            image_size,
        })
    }

    /// Whether the image has more columns than declared.
    pub fn is_widened(&self) -> bool {
        self.new_layout.x > self.old_layout.x
    }

    /// Whether a declared tile ID now selects other pixels or none. Widening a single row changes no ID.
    pub fn shifts_tile_ids(&self) -> bool {
        !self.is_widened() || self.old_layout.y != 1
    }

    /// Returns the ID that the pixels of tile `old_id` have in the new layout, or `None` if its column was removed.
    pub fn remap_tile_id(&self, old_id: u32) -> Option<u32> {
        let old_column_count = self.old_layout.x.unsigned_abs();
        let new_column_count = self.new_layout.x.unsigned_abs();
        let column = old_id % old_column_count;
        let row = old_id / old_column_count;
        (column < new_column_count).then(|| row.saturating_mul(new_column_count).saturating_add(column))
    }
}

impl Display for SheetLayoutChange {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let declared_columns = crate::format_count(self.old_layout.x.unsigned_abs() as usize, "column");
        let consequence = if self.shifts_tile_ids() { ", so its tile IDs select other tiles" } else { "" };
        write!(
            formatter,
            "Tileset `{}` declares {declared_columns} and its image has {}{consequence}",
            self.tileset_name, self.new_layout.x
        )
    }
}

/// Returns every tileset of `map`, external or embedded, whose column count changed, with its index in `map.tilesets`.
pub fn find_sheet_layout_changes(map: &Map, assets: &AssetCache) -> Vec<(usize, SheetLayoutChange)> {
    let slots = map.tilesets.iter().enumerate();
    slots.filter_map(|(index, slot)| Some((index, SheetLayoutChange::detect_change(&slot.tileset, assets)?))).collect()
}
