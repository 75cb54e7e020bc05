//! Tilesets and their tiles.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Aside, EditorSettings, FileStyle, Image, Instance, Layer, Name, Object, ObjectList, Properties, SourceLayout,
    TerrainCorners, WangColor, WangSet, keywords,
};
use crate::geometry::{Color, DVec2, IRect, IVec2, dvec2, ivec2};

keywords! {
    /// The point of a tile object that its position names.
    Alignment {
        Unspecified = "unspecified",
        TopLeft = "topleft", Top = "top", TopRight = "topright",
        Left = "left", Center = "center", Right = "right",
        BottomLeft = "bottomleft", Bottom = "bottom", BottomRight = "bottomright",
    }
}

impl Alignment {
    /// The point as a share of the object's size, from its top left.
    pub fn anchor(self) -> Option<DVec2> {
        let index = (self as u8).checked_sub(1)?;
        Some(dvec2(f64::from(index % 3), f64::from(index / 3)) / 2.0)
    }
}

keywords! {
    /// Whether tiles on a tile layer keep their own size or take the map's.
    RenderSize { Tile = "tile", Grid = "grid" }
}

keywords! {
    /// How a tile fills a size that is not its own.
    FillMode { Stretch = "stretch", Fit = "preserve-aspect-fit" }
}

/// A tileset's place in a map or template.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TilesetSlot {
    /// The gid of the tile with id 0.
    pub first_gid: u32,
    /// The tileset's own file, or empty if it is embedded.
    pub source: Name,
    /// A placeholder while an external file is not loaded.
    pub tileset: Arc<Tileset>,
    /// How the link to an external tileset stood in its file.
    pub form: SourceLayout,
}

/// Tiles cut from one image, or a collection of tiles with an image each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tileset {
    /// The format version, if it has a file of its own.
    pub version: Name,
    /// The version of Tiled that last saved it, if any.
    pub tiled_version: Name,
    /// Shown to the designer.
    pub name: Name,
    /// The designer's own kind of tileset.
    pub class: Name,
    /// In pixels; for a collection, that of the largest tile.
    pub tile_size: IVec2,
    /// Pixels between the tiles of the sheet.
    pub spacing: i32,
    /// Pixels around the tiles of the sheet.
    pub margin: i32,
    /// As the file declares it. It may be absent or stale.
    pub tile_count: Option<u32>,
    /// As the file declares it. It may be absent or stale.
    pub columns: Option<u32>,
    /// The colour behind its tiles in a palette.
    pub background: Option<Color>,
    /// Where its tile objects are anchored.
    pub alignment: Alignment,
    /// The size of its tiles on tile layers.
    pub render_size: RenderSize,
    /// How its tiles are stretched.
    pub fill_mode: FillMode,
    /// Shifts every tile when it is drawn.
    pub offset: IVec2,
    /// Stated where it is not the plain grid of the tile size.
    pub grid: Option<OverlayGrid>,
    /// What terrain tools may do to its tiles.
    pub transformations: Transformations,
    /// Tiled's own settings.
    pub editor_settings: EditorSettings,
    /// The designer's own values.
    pub properties: Properties,
    /// The sheet. A collection has none.
    pub image: Option<Image>,
    /// Terrain types from before Tiled 1.5.
    pub terrains: Vec<WangColor>,
    /// The tiles that something is said about.
    pub tiles: Tiles,
    /// As the file has them; [`Self::terrain_sets`] gives them in one form.
    pub wang_sets: Vec<WangSet>,
    /// Stands in for a file that could not be read.
    pub missing: bool,
    /// The folder that the paths in this tileset start from.
    pub directory: Aside<PathBuf>,
    /// The habits of its file.
    pub style: Aside<FileStyle>,
    /// How it stood in its file.
    pub form: SourceLayout,
}

/// The grid that Tiled draws terrain and collision overlays on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OverlayGrid {
    /// Orthogonal or isometric.
    pub orientation: super::Orientation,
    /// A cell in pixels.
    pub size: IVec2,
}

/// How terrain tools may turn tiles to fill gaps in a Wang set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transformations {
    /// Tiles may be mirrored left to right.
    pub flip_x: bool,
    /// Tiles may be mirrored top to bottom.
    pub flip_y: bool,
    /// Tiles may be turned by quarters.
    pub rotate: bool,
    /// A turned tile is used only where no plain one fits.
    pub prefer_untransformed: bool,
}

/// What a tileset says about one tile.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Counted from 0 within the tileset.
    pub id: u32,
    /// Inherited by its tile objects.
    pub class: Name,
    /// Its corners' terrain types, from before Tiled 1.5.
    pub terrain: Option<TerrainCorners>,
    /// Its weight in random choices.
    pub probability: f64,
    /// The corner and size of the tile within its own image. A size of zero means all of it.
    pub crop_origin: IVec2,
    /// See `crop_origin`.
    pub crop_size: IVec2,
    /// Inherited by its tile objects.
    pub properties: Properties,
    /// Its own picture, in a collection.
    pub image: Option<Image>,
    /// An object layer of collision shapes.
    pub collision: Option<Box<Layer>>,
    /// Empty for a still tile.
    pub animation: Vec<AnimationFrame>,
    /// How it stood in its file.
    pub form: SourceLayout,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            id: 0,
            class: Name::default(),
            terrain: None,
            probability: 1.0,
            crop_origin: IVec2::ZERO,
            crop_size: IVec2::ZERO,
            properties: Properties::default(),
            image: None,
            collision: None,
            animation: Vec::new(),
            form: SourceLayout::default(),
        }
    }
}

impl Tile {
    /// The frames that it plays: its animation, or else those that The Mana World's maps give as properties.
    pub fn frames(&self) -> Vec<AnimationFrame> {
        let number = |name: &str, index: u32| Some(self.properties.get(&format!("{name}{index}"))?.as_f64()? as u32);
        let from_properties = (0..).map_while(|index| {
            let (tile, hundredths) = (number("animation-frame", index)?, number("animation-delay", index)?);
            Some(AnimationFrame { tile, milliseconds: hundredths.saturating_mul(10), form: SourceLayout::default() })
        });
        if self.animation.is_empty() { from_properties.collect() } else { self.animation.clone() }
    }
}

/// One step of a tile's animation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnimationFrame {
    /// The id of the tile to show.
    pub tile: u32,
    /// How long it shows.
    pub milliseconds: u32,
    /// How it stood in its file.
    pub form: SourceLayout,
}

/// The described tiles, in file order, which is also the order that a collection is shown in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tiles {
    list: Vec<Tile>,
    index: FxHashMap<u32, usize>,
}

impl From<Vec<Tile>> for Tiles {
    fn from(list: Vec<Tile>) -> Self {
        let mut tiles = Self { list, index: FxHashMap::default() };
        tiles.index_from(0);
        tiles
    }
}

impl Tiles {
    /// All of them.
    pub fn as_slice(&self) -> &[Tile] {
        &self.list
    }

    /// One after another.
    pub fn iter(&self) -> std::slice::Iter<'_, Tile> {
        self.list.iter()
    }

    /// The tiles, to change anything but their ids.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Tile> {
        self.list.iter_mut()
    }

    /// The tile with this id, if it is described.
    pub fn get(&self, id: u32) -> Option<&Tile> {
        self.index.get(&id).map(|&place| &self.list[place])
    }

    /// Changes a tile. It is described from then on unless there is nothing left to say about it.
    pub fn edit(&mut self, id: u32, change: impl FnOnce(&mut Tile)) {
        let blank = Tile { id, ..Tile::default() };
        let place = self.index.get(&id).copied().unwrap_or_else(|| {
            let place = self.list.iter().rposition(|tile| tile.id < id).map_or(0, |before| before + 1);
            self.list.insert(place, blank.clone());
            self.index_from(place);
            place
        });
        change(&mut self.list[place]);
        if self.list[place] == blank && self.list[place].form.is_none() {
            self.list.remove(place);
            self.index.remove(&id);
            self.index_from(place);
        }
    }

    fn index_from(&mut self, first: usize) {
        self.index.extend(self.list.iter().enumerate().skip(first).map(|(place, tile)| (tile.id, place)));
    }
}

impl Tileset {
    /// The links of those collision shapes whose templates could not be read.
    pub fn unlinked_shapes(&self) -> impl Iterator<Item = &Instance> {
        let shapes =
            self.tiles.iter().filter_map(|tile| tile.collision.as_ref()).flat_map(|layer| layer.objects().iter());
        shapes.filter_map(|shape| shape.instance.as_deref()).filter(|instance| instance.template.is_none())
    }

    /// The collision shapes of all tiles, to change.
    pub fn shapes_mut(&mut self) -> impl Iterator<Item = &mut Arc<Object>> {
        self.tiles.iter_mut().filter_map(|tile| tile.collision.as_mut()?.objects_mut()).flat_map(ObjectList::iter_mut)
    }

    /// A tileset that cuts `image` into tiles.
    pub fn sheet(name: &str, image: Image, tile_size: IVec2, margin: i32, spacing: i32) -> Self {
        let mut tileset = Self { name: name.into(), tile_size, margin, spacing, ..Self::default() };
        let layout = tileset.sheet_layout(image.size);
        tileset.columns = Some(layout.x as u32);
        tileset.tile_count = Some(layout.element_product() as u32);
        tileset.image = Some(image);
        tileset
    }

    /// The columns and rows of whole tiles in an image of this size.
    pub fn sheet_layout(&self, image_size: IVec2) -> IVec2 {
        let step = self.tile_size.as_i64vec2() + i64::from(self.spacing);
        if self.tile_size.min_element() <= 0 || step.min_element() <= 0 {
            return IVec2::ZERO;
        }
        let room = image_size.as_i64vec2() - i64::from(self.margin) + i64::from(self.spacing);
        (room / step).clamp(glam::I64Vec2::ZERO, glam::I64Vec2::splat(1 << 14)).as_ivec2()
    }

    /// The pixels of a tile in a sheet with this many columns.
    pub fn sheet_rect(&self, id: u32, columns: i32) -> IRect {
        let place = ivec2(id as i32 % columns, id as i32 / columns);
        let step = self.tile_size.saturating_add(IVec2::splat(self.spacing));
        IRect::new(place.saturating_mul(step).saturating_add(IVec2::splat(self.margin)), self.tile_size)
    }

    /// One more than the highest tile id that the file accounts for.
    pub fn id_span(&self) -> u32 {
        let in_sheet = self.image.as_ref().map_or(0, |image| self.sheet_layout(image.size).element_product() as u32);
        let described = self.tiles.iter().map(|tile| tile.id.saturating_add(1)).max().unwrap_or(0);
        in_sheet.max(described).max(self.tile_count.unwrap_or(0))
    }

    /// The sheet, or each tile's own image.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        self.image.iter().chain(self.tiles.iter().filter_map(|tile| tile.image.as_ref()))
    }

    /// The size of a tile as far as the file tells it.
    pub fn declared_size(&self, id: u32) -> IVec2 {
        let own = self
            .tiles
            .get(id)
            .and_then(|tile| tile.image.as_ref().map(|image| [tile.crop_size, image.size, *image.measured]));
        own.into_iter().flatten().find(|size| size.min_element() > 0).unwrap_or(self.tile_size)
    }
}

impl TilesetSlot {
    /// Whether it is one of Tiled's own resources, such as its automapping tiles, which are nowhere on disk.
    pub fn is_tileds_own(&self) -> bool {
        self.tileset.missing && (self.source.starts_with(":/") || self.source.starts_with("qrc:"))
    }
}

/// Returns the declared columns and rows of a sheet tileset.
pub fn get_declared_layout(tileset: &Tileset) -> Option<IVec2> {
    let image_layout = tileset.sheet_layout(tileset.image.as_ref()?.size);
    let column_count = tileset.columns.filter(|&count| count > 0).map_or(image_layout.x, |count| count as i32);
    let row_count = tileset.tile_count.and_then(|count| (count as i32).checked_div(column_count));
    (column_count > 0).then(|| IVec2::new(column_count, row_count.unwrap_or(image_layout.y)))
}
