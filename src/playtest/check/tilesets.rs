//! Checks that every GID selects the tile that it was authored for.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Checker, Location, Problem, ProblemCode};
use crate::format_count;
use crate::geometry::IVec2;
use crate::map::{Gid, Layer, Tileset, TilesetSlot};
use crate::project::AssetCache;
use crate::project::sheet_layout::SheetLayoutChange;

const REPLACE_TILE_FIX: &str = "Choose another tile, or restore the tileset that had it";

/// A set of tile IDs or GIDs, as sorted and disjoint ranges.
#[derive(Default)]
struct IdRanges(Vec<Range<u32>>);

impl IdRanges {
    /// Returns the IDs of the tiles of `tileset`, or `None` if unreadable files leave them unknown.
    fn from_tileset(tileset: &Arc<Tileset>, assets: &AssetCache) -> Option<Self> {
        let art = assets.art(tileset);
        let has_sheet = tileset.image.as_ref().is_some_and(|image| !image.is_blank());
        if tileset.missing || (has_sheet && art.sheet.is_none()) {
            return None;
        }
        let mut ranges = Self::default();
        if has_sheet {
            ranges.push(0..art.layout.element_product().unsigned_abs());
        } else if tileset.tiles.iter().all(|tile| tile.image.is_none()) {
            ranges.push(0..tileset.id_span());
        }
        let own_tiles = tileset.tiles.iter().filter(|tile| !has_sheet || tile.image.is_some());
        let mut own_ids: Vec<_> = own_tiles.map(|tile| tile.id).collect();
        own_ids.sort_unstable();
        for id in own_ids {
            ranges.push(id..id.saturating_add(1));
        }
        Some(ranges)
    }

    /// Returns the GIDs that select a tile of `slots`, and GID 0. A tileset with unknown tiles accepts every GID.
    fn from_slots(slots: &[TilesetSlot], assets: &AssetCache) -> Self {
        let sorted_slots = sort_by_first_gid(slots);
        let mut gids = Self::default();
        gids.push(0..1);
        for (index, slot) in sorted_slots.iter().enumerate() {
            let end_gid = sorted_slots.get(index + 1).map_or(u32::MAX, |next| next.first_gid);
            let to_gid = |id: u32| slot.first_gid.saturating_add(id).min(end_gid);
            let Some(tile_ids) = Self::from_tileset(&slot.tileset, assets) else {
                gids.push(slot.first_gid..end_gid);
                continue;
            };
            for range in tile_ids.0 {
                gids.push(to_gid(range.start)..to_gid(range.end));
            }
        }
        gids
    }

    /// Adds `range`, which must not start before the last range.
    fn push(&mut self, range: Range<u32>) {
        match self.0.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => self.0.push(range),
        }
    }

    fn contains(&self, id: u32) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= id)).is_some_and(|range| range.contains(&id))
    }
}

fn sort_by_first_gid(slots: &[TilesetSlot]) -> Vec<&TilesetSlot> {
    let mut sorted_slots: Vec<_> = slots.iter().collect();
    sorted_slots.sort_by_key(|slot| slot.first_gid);
    sorted_slots
}

impl Checker<'_> {
    pub(super) fn check_tilesets(&mut self) {
        let map = &self.loaded.map;
        let tilesets: IndexMap<_, _> =
            map.all_tilesets().into_iter().map(|tileset| (Arc::as_ptr(tileset), tileset)).collect();
        for tileset in tilesets.into_values() {
            self.check_sheet_layout(tileset);
            self.check_animations(tileset);
        }
        self.check_gid_overlaps();
        let valid_gids = IdRanges::from_slots(&map.tilesets, &self.workspace.assets);
        for layer in map.all_layers() {
            self.check_layer_gids(layer, &valid_gids);
        }
        for object in map.objects().filter(|object| !valid_gids.contains(object.gid.number())) {
            let message = format!("This tile object has GID {}, which is in no tileset", object.gid.number());
            self.add_error(ProblemCode::InvalidGid, self.locate_object(object), message, REPLACE_TILE_FIX);
        }
        self.check_template_gids();
    }

    fn check_sheet_layout(&mut self, tileset: &Arc<Tileset>) {
        let Some(change) = SheetLayoutChange::detect_change(tileset, &self.workspace.assets) else { return };
        let create_problem = if change.shifts_tile_ids() { Problem::error } else { Problem::warning };
        let fix = "Open the map in the editor to remap its tiles, or restore the image's width";
        self.problems.push(create_problem(ProblemCode::SheetResized, Location::Map, change.to_string(), fix));
    }

    fn check_animations(&mut self, tileset: &Arc<Tileset>) {
        let Some(tile_ids) = IdRanges::from_tileset(tileset, &self.workspace.assets) else { return };
        for tile in tileset.tiles.iter().filter(|tile| tile_ids.contains(tile.id)) {
            if let Some(frame) = tile.frames().iter().find(|frame| !tile_ids.contains(frame.tile)) {
                let message = format!(
                    "The animation of tile ID {} shows tile ID {}, which tileset `{}` does not have",
                    tile.id, frame.tile, tileset.name
                );
                self.add_error(ProblemCode::InvalidGid, Location::Map, message, "Remove or replace that frame");
            }
        }
    }

    fn check_gid_overlaps(&mut self) {
        for [slot, next_slot] in sort_by_first_gid(&self.loaded.map.tilesets).array_windows() {
            let tile_ids = IdRanges::from_tileset(&slot.tileset, &self.workspace.assets).unwrap_or_default();
            let Some(last_range) = tile_ids.0.last() else { continue };
            let end_gid = slot.first_gid.saturating_add(last_range.end);
            if end_gid > next_slot.first_gid {
                let message = format!(
                    "Tileset `{}` spans GIDs {} to {}, but `{}` starts at {}, so loaders disagree on the tiles in both",
                    slot.tileset.name,
                    slot.first_gid,
                    end_gid - 1,
                    next_slot.tileset.name,
                    next_slot.first_gid
                );
                let fix = "Load an export in your game, or save the map in Tiled: both renumber the tilesets";
                let hides_tileset = slot.first_gid == next_slot.first_gid;
                let create_problem = if hides_tileset { Problem::error } else { Problem::warning };
                self.problems.push(create_problem(ProblemCode::GidOverlap, Location::Map, message, fix));
            }
        }
    }

    /// Reports one problem for each layer, at its first invalid cell in row order.
    fn check_layer_gids(&mut self, layer: &Layer, valid_gids: &IdRanges) {
        let Some(grid) = layer.grid() else { return };
        let mut invalid_count = 0;
        let mut first_invalid: Option<(IVec2, Gid)> = None;
        for (area, chunk) in grid.chunks() {
            let max_gid = chunk.iter().map(|gid| gid.number()).fold(0, u32::max);
            if valid_gids.0[0].contains(&max_gid) {
                continue;
            }
            for (cell, &gid) in area.cells().zip(chunk.iter()).filter(|(_, gid)| !valid_gids.contains(gid.number())) {
                invalid_count += 1;
                if first_invalid.is_none_or(|(first_cell, _)| (cell.y, cell.x) < (first_cell.y, first_cell.x)) {
                    first_invalid = Some((cell, gid));
                }
            }
        }
        if let Some((cell, gid)) = first_invalid {
            let message = format!(
                "Layer `{}` has {} whose GID is in no tileset, starting with GID {}",
                layer.name,
                format_count(invalid_count, "cell"),
                gid.number()
            );
            let location = Location::Cell(cell + layer.first_cell());
            self.add_error(ProblemCode::InvalidGid, location, message, REPLACE_TILE_FIX);
        }
    }

    fn check_template_gids(&mut self) {
        for instance in self.loaded.map.instances() {
            let Some(template) = &instance.template else { continue };
            let gid = template.object.gid.number();
            if !IdRanges::from_slots(template.tileset.as_slice(), &self.workspace.assets).contains(gid) {
                let message = format!("Template {} has GID {gid}, which is not in its tileset", instance.source);
                self.add_error(ProblemCode::InvalidGid, Location::Map, message, REPLACE_TILE_FIX);
            }
        }
    }
}
