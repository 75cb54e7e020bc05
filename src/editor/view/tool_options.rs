//! What the designer has chosen in the palettes and the toolbar, for the tools to use.

use std::path::PathBuf;

use crate::editor::edit::stamp::Stamp;
use crate::editor::edit::terrain::TerrainChoice;
use crate::map::{ElementKey, Gid, Map, Name};
use crate::project::{AssetCache, KindMatch, Project};

/// What a click of the Place tool adds.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PlacementItem {
    /// The first tile of the stamp, as a tile object.
    #[default]
    Tile,
    Entity(Name),
    Template(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct ToolOptions {
    pub stamp: Stamp,
    /// While a layer of cells is current, the stamp for the other layers.
    pub suspended_stamp: Option<Stamp>,
    /// The index in the map of the tileset that the palette shows.
    pub tileset_index: usize,
    /// The tile layer that was last painted, to return to after editing objects.
    pub last_tile_layer: Option<ElementKey>,
    /// Whether tiles are sampled from the stamp at random.
    pub is_random: bool,
    /// Whether the fill and shape tools use `terrain` instead of `stamp`.
    pub fills_terrain: bool,
    pub terrain: Option<TerrainChoice>,
    pub placement_item: PlacementItem,
    /// The atlas that the sprite browser shows, or `None` for all.
    pub atlas: Option<Name>,
    /// The kind that the zone tool draws, or `None` for a plain rectangle.
    pub zone_kind: Option<Name>,
    /// Whether the shape tool draws ellipses.
    pub draws_ellipse: bool,
}

impl ToolOptions {
    /// Chooses the first tile and the first terrain of `map`.
    pub fn reset_tiles(&mut self, map: &Map, assets: &AssetCache) {
        let first_gid =
            map.tilesets.iter().find_map(|slot| Some(Gid(slot.first_gid + assets.art(&slot.tileset).ids.first()?)));
        // A region has tilesets of its own, so it stays valid.
        if self.stamp.brush.is_none() {
            self.stamp = first_gid.map(Stamp::from_gid).unwrap_or_default();
        }
        self.suspended_stamp = None;
        let terrain_slot = map.tilesets.iter().find(|slot| !slot.tileset.terrain_sets().is_empty());
        self.terrain = terrain_slot.map(|slot| TerrainChoice { first_gid: slot.first_gid, set_index: 0, color: 1 });
        self.tileset_index = self.tileset_index.min(map.tilesets.len().saturating_sub(1));
    }

    /// Chooses the first entity kind and the first zone kind of `project`. Zones that are bound to a layer come first.
    pub fn reset_kinds(&mut self, project: &Project) {
        let find_first_kind = |is_zone| {
            let visible_kinds = project.rules.kinds(is_zone).iter().filter(|(_, kind)| !kind.hidden);
            visible_kinds.min_by_key(|(_, kind)| is_zone && kind.layer.is_empty()).map(|(name, _)| name.clone())
        };
        self.placement_item = find_first_kind(false).map_or(PlacementItem::Tile, PlacementItem::Entity);
        self.zone_kind = find_first_kind(true);
    }

    /// Replaces a chosen kind that `project` no longer has, because it was renamed or removed, by the first one.
    pub fn replace_missing_kinds(&mut self, project: &Project) {
        let mut defaults = Self::default();
        if matches!(&self.placement_item, PlacementItem::Entity(name) if !project.rules.entities.contains_key(name)) {
            defaults.reset_kinds(project);
            self.placement_item = defaults.placement_item.clone();
        }
        if self.zone_kind.as_ref().is_some_and(|name| !project.rules.zones.contains_key(name)) {
            defaults.reset_kinds(project);
            self.zone_kind = defaults.zone_kind;
        }
    }

    /// Chooses `kind` for the place or zone tool.
    pub fn choose_kind(&mut self, kind: KindMatch) {
        if kind.is_zone {
            self.zone_kind = Some(kind.name.clone());
        } else {
            self.placement_item = PlacementItem::Entity(kind.name.clone());
        }
    }
}
