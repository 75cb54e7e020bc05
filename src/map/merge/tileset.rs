//! Merging tilesets by tile, Wang tile and property.

use std::sync::Arc;

use super::{Merger, Versions};
use crate::map::{Tile, Tileset, WangSet, get_declared_layout};

impl Merger {
    /// Returns `None` if one side changed the column count, and with it the tile ids, and the other changed anything.
    pub fn merge_tilesets(&mut self, [base, current, target]: Versions<Arc<Tileset>>) -> Option<Arc<Tileset>> {
        if Arc::ptr_eq(base, target) || base == target {
            return Some(current.clone());
        }
        let get_column_count = |tileset: &Tileset| get_declared_layout(tileset).map(|layout| layout.x);
        let has_layout_change =
            |tileset| get_column_count(base).zip(get_column_count(tileset)).is_some_and(|(old, new)| old != new);
        if (has_layout_change(current) || has_layout_change(target)) && base != current {
            return None;
        }
        let versions: Versions<Tileset> = [base, current, target];
        let mut tileset = Tileset::clone(current);
        merge_fields!(
            self,
            tileset: Tileset = versions,
            [
                version, tiled_version, name, class, tile_size, spacing, margin, tile_count, columns, background,
                alignment, render_size, fill_mode, offset, grid, transformations, editor_settings, image, terrains
            ],
            except [properties, tiles, wang_sets, missing, directory, style, form]
        );
        tileset.properties = self.merge_properties(versions.map(|tileset| &tileset.properties));
        let tile_lists = versions.map(|tileset| tileset.tiles.iter().map(|tile| (tile.id, tile)));
        tileset.tiles = self.merge_lists(tile_lists, |merger, id, versions| merger.merge_tiles(*id, versions)).into();
        tileset.wang_sets = self.merge_wang_sets(versions.map(|tileset| &tileset.wang_sets));
        Some(Arc::new(tileset))
    }

    /// A tile without an entry counts as one with default values.
    fn merge_tiles(&mut self, id: u32, entries: [Option<&Tile>; 3]) -> Option<Tile> {
        let [base, current, target] = entries;
        if base == target {
            return current.cloned();
        }
        let default_tile = Tile { id, ..Tile::default() };
        let versions = entries.map(|tile| tile.unwrap_or(&default_tile));
        let mut tile = current.or(target).unwrap_or(&default_tile).clone();
        merge_fields!(
            self,
            tile: Tile = versions,
            [id, class, terrain, probability, crop_origin, crop_size, image, collision, animation],
            except [properties, form]
        );
        tile.properties = self.merge_properties(versions.map(|tile| &tile.properties));
        (tile != default_tile || current.is_some() && target.is_some()).then_some(tile)
    }

    /// Sets and colours are identified by their index, so they are merged only while no index has shifted.
    fn merge_wang_sets(&mut self, versions: Versions<Vec<WangSet>>) -> Vec<WangSet> {
        let has_removed_entries = |lengths: [usize; 3]| lengths[1] < lengths[0] || lengths[2] < lengths[0];
        if has_removed_entries(versions.map(Vec::len)) {
            return self.pick_value(versions).clone();
        }
        let merge_set = |merger: &mut Self, versions: Versions<WangSet>| {
            if has_removed_entries(versions.map(|set| set.colors.len())) {
                return merger.pick_value(versions).clone();
            }
            let mut set = versions[1].clone();
            merge_fields!(
                merger,
                set: WangSet = versions,
                [name, class, kind, tile, colors, corner_colors, edge_colors],
                except [tiles, properties, form]
            );
            set.properties = merger.merge_properties(versions.map(|set| &set.properties));
            let tile_lists = versions.map(|set| set.tiles.iter().map(|tile| (tile.tile, tile)));
            set.tiles = merger.merge_lists(tile_lists, |merger, _, versions| merger.pick_value(versions).cloned());
            set
        };
        let lists = versions.map(|sets| sets.iter().enumerate());
        self.merge_lists(lists, |merger, _, versions| merger.merge_optional(versions, merge_set))
    }
}
