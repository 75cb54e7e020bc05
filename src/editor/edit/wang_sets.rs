//! Editing the Wang sets of a tileset: their colours, and the colours of tiles' corners and edges.

use crate::geometry::Color;
use crate::map::{Tileset, WangColor, WangId, WangKind, WangSet, WangTile};

/// The most colours in a set. A Wang id stores a colour in a byte, where 0 means none.
pub const MAX_COLOR_COUNT: usize = 254;

/// The display colours that new terrains get in turn.
pub const DEFAULT_COLORS: [Color; 6] = [
    Color([255, 70, 70, 255]),
    Color([60, 220, 90, 255]),
    Color([70, 130, 255, 255]),
    Color([255, 200, 40, 255]),
    Color([210, 90, 255, 255]),
    Color([40, 220, 220, 255]),
];

/// Returns the sets for editing. Terrain types and sets from before Tiled 1.5 are converted first.
pub fn get_wang_sets_mut(tileset: &mut Tileset) -> &mut Vec<WangSet> {
    tileset.modernise_terrain();
    &mut tileset.wang_sets
}

/// Appends a corner set with one colour.
pub fn add_wang_set(sets: &mut Vec<WangSet>) {
    let name = format!("Set {}", sets.len() + 1).into();
    let mut set = WangSet { name, kind: Some(WangKind::Corner), ..WangSet::default() };
    add_wang_color(&mut set);
    sets.push(set);
}

/// Appends a colour, unless the set has [`MAX_COLOR_COUNT`].
pub fn add_wang_color(set: &mut WangSet) {
    let index = set.colors.len();
    if index < MAX_COLOR_COUNT {
        let name = format!("Terrain {}", index + 1).into();
        set.colors.push(WangColor {
            name,
            color: Some(DEFAULT_COLORS[index % DEFAULT_COLORS.len()]),
            ..WangColor::default()
        });
    }
}

/// Removes the colour at `index`, clears it from all tiles, and renumbers the later colours.
pub fn remove_wang_color(set: &mut WangSet, index: usize) {
    if index >= set.colors.len() {
        return;
    }
    set.colors.remove(index);
    let removed_number = index + 1;
    for color in set.tiles.iter_mut().flat_map(|tile| &mut tile.id.0) {
        if usize::from(*color) == removed_number {
            *color = 0;
        } else if usize::from(*color) > removed_number {
            *color -= 1;
        }
    }
    set.tiles.retain(|tile| tile.id != WangId::default());
}

/// Sets each `(tile id, slot index)` of `slots` to `color`, which counts from 1; 0 clears.
pub fn set_wang_slots(set: &mut WangSet, slots: impl IntoIterator<Item = (u32, usize)>, color: u8) {
    for (tile_id, slot) in slots {
        let index = set.tiles.iter().position(|tile| tile.tile == tile_id).unwrap_or_else(|| {
            let index = set.tiles.partition_point(|tile| tile.tile < tile_id);
            set.tiles.insert(index, WangTile { tile: tile_id, ..WangTile::default() });
            index
        });
        set.tiles[index].id.0[slot] = color;
    }
    set.tiles.retain(|tile| tile.id != WangId::default());
}
