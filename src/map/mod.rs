//! A Tiled map as a plain value. It knows nothing of files, pixels or games.
//!
//! Clones share tile chunks, objects and tilesets, so a copy per undo step is cheap. Two maps are equal when
//! they mean the same, however their files were laid out.

mod auto_layer;
#[cfg(feature = "editing")]
pub mod diff;
mod form;
mod gid;
mod grid;
#[cfg(feature = "editing")]
mod identity;
mod image;
mod layer;
#[cfg(feature = "editing")]
pub mod merge;
#[cfg(feature = "editing")]
mod numbering;
mod object;
mod object_list;
mod placement;
mod projection;
mod property;
mod references;
#[cfg(feature = "editing")]
mod rewriting;
mod terrain;
mod tileset;
mod types;
mod world;

use std::path::PathBuf;
use std::sync::Arc;

pub use crate::Name;
pub(crate) use crate::{Keyword, keywords};
pub use auto_layer::{
    AUTO_TILES_CLASS, CELLS_CLASS, DUAL_GRID_CLASS, STATE_LAYER_CLASS, ZONE_PROPERTY, find_tile_layer,
};
pub use form::{Aside, ElementKey, Entry, FileStyle, Layout, SourceLayout, Syntax, Value};
pub(crate) use form::{Detail, Slot, same_key};
pub use gid::Gid;
pub use grid::{CHUNK_SIDE, Chunk, TileGrid};
#[cfg(feature = "editing")]
pub use identity::adopt_keys;
pub use image::{EmbeddedImage, Image};
pub use layer::{BlendMode, CellEncoding, Content, DrawOrder, ImageLayer, Layer, ObjectLayer, PlacedLayer, TileLayer};
pub(crate) use layer::{StoredCells, StoredRegion};
pub use object::{HorizontalAlign, Instance, Object, Overrides, Shape, Template, Text, VerticalAlign};
pub use object_list::ObjectList;
pub use placement::{Placement, distance_to_segment};
pub use projection::{CELL_RANGE, Orientation, Projection, StaggerAxis, StaggerIndex};
pub use property::{Properties, Property, PropertyValue};
pub use references::{HasParts, Part};
#[cfg(feature = "editing")]
pub use rewriting::{crop_content, replace_gids, rewrite_blocks};
pub use terrain::{TerrainCorners, WangColor, WangId, WangKind, WangSet, WangTile};
pub use tileset::{
    Alignment, AnimationFrame, FillMode, OverlayGrid, RenderSize, Tile, Tiles, Tileset, TilesetSlot, Transformations,
    get_declared_layout,
};
pub use types::{ClassTable, ClassType, ClassUsage, CustomTypes, EnumType};
pub use world::{World, WorldEntry, WorldPattern};

use crate::geometry::{Color, DVec2, IRect, IVec2};

/// The format version that new maps are stamped with.
pub const FORMAT_VERSION: &str = "1.10";

keywords! {
    /// The corner that an orthogonal map's tiles are drawn towards, row by row.
    RenderOrder { RightDown = "right-down", RightUp = "right-up", LeftDown = "left-down", LeftUp = "left-up" }
}

/// A level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// The format version, kept as it was read.
    pub version: Name,
    /// The version of Tiled that last saved it, if any.
    pub tiled_version: Name,
    /// The designer's own kind of map.
    pub class: Name,
    /// The shape of its cells.
    pub orientation: Orientation,
    /// Which overlapping tiles are in front.
    pub render_order: RenderOrder,
    /// `None` and -1 both leave it to the compressor.
    pub compression_level: Aside<Option<i32>>,
    /// In cells. It does not bound an infinite map.
    pub size: IVec2,
    /// A cell in pixels.
    pub tile_size: IVec2,
    /// Whether tiles may lie anywhere.
    pub infinite: bool,
    /// The length of a hexagon's straight side in pixels.
    pub hex_side: i32,
    /// For staggered and hexagonal maps.
    pub stagger_axis: Option<StaggerAxis>,
    /// For staggered and hexagonal maps.
    pub stagger_index: Option<StaggerIndex>,
    /// On an oblique map, the pixels that each row shifts right and each column shifts down.
    pub skew: IVec2,
    /// The view's centre at which parallax shifts nothing.
    pub parallax_origin: DVec2,
    /// The colour behind all layers.
    pub background: Option<Color>,
    /// Zero where the file gives none.
    pub next_layer_id: u32,
    /// As `next_layer_id`, for objects.
    pub next_object_id: u32,
    /// Tiled's own settings.
    pub editor_settings: EditorSettings,
    /// The designer's own values.
    pub properties: Properties,
    /// In file order.
    pub tilesets: Vec<TilesetSlot>,
    /// From bottom to top.
    pub layers: Vec<Layer>,
    /// The folder that the paths in this map start from.
    pub directory: Aside<PathBuf>,
    /// The habits of its file.
    pub style: Aside<FileStyle>,
    /// How it stood in its file.
    pub form: SourceLayout,
}

/// What Tiled remembers in a file for itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EditorSettings {
    /// The size of an infinite map's chunks in the file, or zero for 16×16.
    pub chunk_size: IVec2,
    /// The file that Tiled last exported to.
    pub export_target: Name,
    /// Tiled's name for the format of that export.
    pub export_format: Name,
}

/// A tile of a tileset, with the flags that it is shown with.
#[derive(Clone, Copy, Debug)]
pub struct TileRef<'a> {
    /// The tileset that has it.
    pub tileset: &'a Arc<Tileset>,
    /// Its id there.
    pub id: u32,
    /// Only its flags count here.
    pub gid: Gid,
}

/// The place of the tileset that a gid belongs to: the one with the highest first gid that is not above it.
#[inline]
pub fn slot_of(slots: &[TilesetSlot], gid: Gid) -> Option<usize> {
    let candidates = slots.iter().enumerate().filter(|(_, slot)| slot.first_gid <= gid.number() && !gid.is_empty());
    candidates.max_by_key(|(_, slot)| slot.first_gid).map(|(index, _)| index)
}

impl<'a> TileRef<'a> {
    /// The tile that `gid` stands for among these tilesets.
    pub fn find(slots: &'a [TilesetSlot], gid: Gid) -> Option<Self> {
        let slot = &slots[slot_of(slots, gid)?];
        Some(Self { tileset: &slot.tileset, id: gid.number() - slot.first_gid, gid })
    }

    /// What the tileset says about the tile, if anything.
    pub fn tile(self) -> Option<&'a Tile> {
        self.tileset.tiles.get(self.id)
    }
}

impl Map {
    /// An orthogonal map without layers or tilesets.
    pub fn new(size: IVec2, tile_size: IVec2) -> Self {
        Self { version: FORMAT_VERSION.into(), size, tile_size, next_layer_id: 1, next_object_id: 1, ..Self::default() }
    }

    /// Every layer in drawing order, each group before its content.
    pub fn placed_layers(&self) -> Vec<PlacedLayer<'_>> {
        let mut placed = Vec::new();
        PlacedLayer::collect(&self.layers, None, &mut placed);
        placed
    }

    /// As [`Self::placed_layers`], without what they inherit.
    pub fn all_layers(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.placed_layers().into_iter().map(|placed| placed.layer)
    }

    /// A layer with what it inherits.
    pub fn placed_layer(&self, key: ElementKey) -> Option<PlacedLayer<'_>> {
        self.placed_layers().into_iter().find(|placed| *placed.layer.key == key)
    }

    /// A layer at any depth.
    pub fn layer(&self, key: ElementKey) -> Option<&Layer> {
        self.placed_layer(key).map(|placed| placed.layer)
    }

    /// A layer at any depth, to change.
    pub fn layer_mut(&mut self, key: ElementKey) -> Option<&mut Layer> {
        self.siblings_mut(key).map(|(layers, index)| &mut layers[index])
    }

    /// The list that holds a layer, and its place there.
    pub fn siblings_mut(&mut self, key: ElementKey) -> Option<(&mut Vec<Layer>, usize)> {
        fn search(layers: &mut Vec<Layer>, key: ElementKey) -> Option<(&mut Vec<Layer>, usize)> {
            match layers.iter().position(|layer| *layer.key == key) {
                Some(index) => Some((layers, index)),
                None => layers.iter_mut().filter_map(Layer::children_mut).find_map(|children| search(children, key)),
            }
        }
        search(&mut self.layers, key)
    }

    /// Visits every layer, each group before its content.
    pub fn visit_layers_mut(&mut self, mut visit: impl FnMut(&mut Layer)) {
        self.layers.iter_mut().for_each(|layer| layer.visit_mut(&mut visit));
    }

    /// The objects of all layers.
    pub fn objects(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.all_layers().flat_map(|layer| layer.objects().iter())
    }

    /// One link for each template file that the objects use.
    pub fn instances(&self) -> Vec<&Instance> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.objects()
            .filter_map(|object| object.instance.as_deref())
            .filter(|instance| seen.insert(&instance.source))
            .collect()
    }

    /// The map's tilesets and those of its templates.
    pub fn all_tilesets(&self) -> Vec<&Arc<Tileset>> {
        let of_templates =
            self.instances().into_iter().filter_map(|instance| instance.template.as_ref()?.tileset.as_ref());
        self.tilesets.iter().chain(of_templates).map(|slot| &slot.tileset).collect()
    }

    /// Changes the objects that `predicate` picks. All others stay shared with copies of the map.
    pub fn edit_objects(&mut self, predicate: impl Fn(&Object) -> bool, mut change: impl FnMut(&mut Object)) {
        self.visit_layers_mut(|layer| {
            layer.objects_mut().into_iter().for_each(|list| list.edit(&predicate, &mut change))
        });
    }

    /// Reserves `count` object ids that were never used in this map and returns the first.
    pub fn take_object_ids(&mut self, count: u32) -> u32 {
        let highest = self.objects().map(|object| object.id).max().unwrap_or(0);
        let first = self.next_object_id.max(highest.saturating_add(1));
        self.next_object_id = first.saturating_add(count);
        first
    }

    /// A layer id that was never used in this map.
    pub fn take_layer_id(&mut self) -> u32 {
        let highest = self.all_layers().map(|layer| layer.id).max().unwrap_or(0);
        let id = self.next_layer_id.max(highest.saturating_add(1));
        self.next_layer_id = id.saturating_add(1);
        id
    }

    /// A layer for this map, with a new id and, for tiles, the size and encoding of the others. It is not added.
    pub fn new_layer(&mut self, name: &str, content: Content) -> Layer {
        let mut layer = Layer { id: self.take_layer_id(), ..Layer::new(name, content) };
        if let Content::Tiles(tiles) = &mut layer.content {
            layer.size = self.size;
            let usual = self.all_layers().find_map(|other| match &other.content {
                Content::Tiles(other) => Some(other.encoding),
                _ => None,
            });
            tiles.encoding = usual.unwrap_or_default();
        }
        layer
    }

    /// Adds a tileset after every gid in use and returns its first gid.
    pub fn add_tileset(&mut self, source: &str, tileset: Arc<Tileset>) -> u32 {
        let declared = self.tilesets.iter().map(|slot| slot.first_gid.saturating_add(slot.tileset.id_span().max(1)));
        // A missing or grown tileset may be used beyond the size that is known for it.
        let first_gid = declared.chain(self.gids().map(|gid| gid.number() + 1)).max().unwrap_or(1);
        self.tilesets.push(TilesetSlot { first_gid, source: source.into(), tileset, form: SourceLayout::default() });
        first_gid
    }

    /// The tile of every stored cell and every object, with repeats and empty ones.
    pub fn gids(&self) -> impl Iterator<Item = Gid> {
        let chunks = self.all_layers().filter_map(Layer::grid).flat_map(TileGrid::chunks);
        chunks.flat_map(|(_, chunk)| chunk.iter().copied()).chain(self.objects().map(|object| object.gid))
    }

    /// The first gid of a tileset here. If the map lacks it, it is added.
    pub fn adopt_tileset(&mut self, tileset: &Arc<Tileset>, source: &str) -> u32 {
        let is_same = |slot: &&TilesetSlot| match source.is_empty() {
            true => slot.tileset == *tileset,
            false => Arc::ptr_eq(&slot.tileset, tileset) || slot.source == source,
        };
        match self.tilesets.iter().find(is_same) {
            Some(slot) => slot.first_gid,
            None => self.add_tileset(source, tileset.clone()),
        }
    }

    /// Returns the GIDs of the tileset at `first_gid`: all up to the next tileset's first GID.
    pub fn get_gid_range(&self, first_gid: u32) -> std::ops::Range<u32> {
        let later_first_gids = self.tilesets.iter().map(|slot| slot.first_gid).filter(|&other| other > first_gid);
        first_gid..later_first_gids.min().unwrap_or(u32::MAX)
    }

    /// The tile that a gid stands for.
    pub fn tile(&self, gid: Gid) -> Option<TileRef<'_>> {
        TileRef::find(&self.tilesets, gid)
    }

    /// The tiles that the map's tilesets say something about.
    pub fn described_tiles(&self) -> impl Iterator<Item = TileRef<'_>> {
        self.tilesets.iter().flat_map(|TilesetSlot { first_gid, tileset, .. }| {
            tileset.tiles.iter().map(move |tile| TileRef {
                tileset,
                id: tile.id,
                gid: Gid(first_gid.saturating_add(tile.id)),
            })
        })
    }

    /// The tile that an object shows: its own, or its template's.
    pub fn tile_of<'a>(&'a self, object: &'a Object) -> Option<TileRef<'a>> {
        self.tile(object.gid).or_else(|| {
            let template = object.template()?;
            TileRef::find(template.tileset.as_slice(), template.object.gid)
        })
    }

    /// An object's class: its own, its template's or its tile's.
    pub fn class_of<'a>(&'a self, object: &'a Object) -> &'a str {
        if !object.class.is_empty() {
            return &object.class;
        }
        let from_template = object.template().map(|template| &template.object.class).filter(|class| !class.is_empty());
        from_template.or_else(|| Some(&self.tile_of(object)?.tile()?.class)).map_or("", |class| class)
    }

    /// An object's own properties, then those of its template and of its tile.
    pub fn property_sources<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = &'a Properties> + Clone {
        let template = object.template().map(|template| &template.object.properties);
        let tile = self.tile_of(object).and_then(TileRef::tile).map(|tile| &tile.properties);
        [Some(&object.properties), template, tile].into_iter().flatten()
    }

    /// The cells of the map: its size, or for an infinite map those around its tiles.
    pub fn cell_bounds(&self) -> IRect {
        if !self.infinite {
            return IRect::new(IVec2::ZERO, self.size);
        }
        let contents =
            self.all_layers().filter_map(|layer| Some(layer.grid()?.content_bounds().translated(layer.first_cell())));
        contents.fold(IRect::default(), IRect::union)
    }
}
