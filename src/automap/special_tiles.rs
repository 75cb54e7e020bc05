//! The tiles that stand for a condition instead of for themselves.

use crate::map::{ClassUsage, CustomTypes, Map, TileRef};
use crate::project::AssetCache;
use crate::project::files::{self, SPECIAL_TILESET};
use crate::{Keyword, keywords};

keywords! {
    /// The `MatchType` property of a special tile. As a number it is the tile's id in `:/automap-tiles.tsx`.
    MatchType { Negate = "Negate", Ignore = "Ignore", NonEmpty = "NonEmpty", Empty = "Empty", Other = "Other" }
}

impl MatchType {
    /// Returns the match type that `tile` or its class declares; `None` for an ordinary tile.
    pub fn of_tile(tile: TileRef, types: &CustomTypes) -> Option<Self> {
        const PROPERTY: &str = "MatchType";
        let tile = tile.tile()?;
        let get_inherited_value = || types.get_class_members(&tile.class, ClassUsage::TILE)?.get(PROPERTY);
        Self::from_word(tile.properties.get(PROPERTY).or_else(get_inherited_value)?.as_str()?)
    }
}

/// Returns the first gid of `:/automap-tiles.tsx` in `map`, which gains that tileset if it lacks it.
pub fn add_special_tileset(map: &mut Map, assets: &AssetCache) -> u32 {
    let path = files::resolve(&map.directory, SPECIAL_TILESET);
    map.adopt_tileset(&assets.tileset(&path).expect("the tileset is built in"), SPECIAL_TILESET)
}
