//! Layers, and what they inherit from their groups.

use std::sync::Arc;

use super::{Aside, ElementKey, Image, Name, ObjectList, Properties, SourceLayout, Syntax, TileGrid, keywords};
use crate::geometry::{Color, DVec2, IRect, IVec2};

keywords! {
    /// How a layer's pixels combine with those below.
    BlendMode {
        Normal = "normal", Add = "add", Multiply = "multiply", Screen = "screen", Overlay = "overlay",
        Darken = "darken", Lighten = "lighten", ColorDodge = "color-dodge", ColorBurn = "color-burn",
        HardLight = "hard-light", SoftLight = "soft-light", Difference = "difference", Exclusion = "exclusion",
    }
}

keywords! {
    /// The order that a layer's objects are drawn in.
    DrawOrder { TopDown = "topdown", Index = "index" }
}

keywords! {
    /// How a file stores a layer's cells.
    CellEncoding {
        Csv = "csv", Xml = "xml", Base64 = "base64", Zlib = "zlib", Gzip = "gzip", Zstd = "zstd",
    }
}

/// One layer of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Zero where the file gives none.
    pub id: u32,
    /// It need not be unique.
    pub name: Name,
    /// The designer's own kind of layer.
    pub class: Name,
    /// From early Tiled versions: a shift in cells, or for an image layer in pixels.
    pub position: DVec2,
    /// In cells; zero stands for the size of the map. It means something only for the tile layers of a finite map.
    pub size: IVec2,
    /// Whether it shows, if its groups do.
    pub visible: bool,
    /// Whether editing it is barred.
    pub locked: bool,
    /// From 0 to 1.
    pub opacity: f64,
    /// Multiplies its pixels.
    pub tint: Option<Color>,
    /// A shift on the plane.
    pub offset: DVec2,
    /// How fast it scrolls; 1 is with the map.
    pub parallax: DVec2,
    /// How it combines with what is below.
    pub blend: BlendMode,
    /// The designer's own values.
    pub properties: Properties,
    /// Its kind, and what it holds.
    pub content: Content,
    /// Names it while the program runs.
    pub key: Aside<ElementKey>,
    /// How it stood in its file.
    pub form: SourceLayout,
}

/// What a layer holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Cells.
    Tiles(TileLayer),
    /// Objects.
    Objects(ObjectLayer),
    /// One picture.
    Image(ImageLayer),
    /// Layers from bottom to top.
    Group(Vec<Layer>),
}

/// The cells of a tile layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TileLayer {
    /// The cells.
    pub grid: TileGrid,
    /// How they are written.
    pub encoding: Aside<CellEncoding>,
    pub(crate) stored: Aside<Option<Arc<StoredCells>>>,
}

/// A layer's cells as they were read, so that what has not changed is written back as it was.
#[derive(Debug)]
pub(crate) struct StoredCells {
    pub grid: TileGrid,
    pub syntax: Syntax,
    pub encoding: CellEncoding,
    pub chunked: bool,
    /// The size that the map had, unless it was infinite.
    pub map_size: Option<IVec2>,
    /// The bounds that the file stated.
    pub bounds: IRect,
    pub regions: Vec<StoredRegion>,
}

/// A chunk of an infinite layer, or all of a finite one.
#[derive(Clone, Debug, Default)]
pub(crate) struct StoredRegion {
    pub area: IRect,
    /// The text of compressed data, which no other compressor would reproduce.
    pub text: Option<Box<str>>,
    pub form: SourceLayout,
}

/// The objects of an object layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectLayer {
    /// The colour of outlines.
    pub color: Option<Color>,
    /// Which objects are in front.
    pub draw_order: DrawOrder,
    /// In file order.
    pub objects: ObjectList,
}

/// The picture of an image layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImageLayer {
    /// `None` until one is chosen.
    pub image: Option<Image>,
    /// Whether it repeats left and right.
    pub repeat_x: bool,
    /// Whether it repeats up and down.
    pub repeat_y: bool,
}

impl Layer {
    /// A visible layer without an id. For one that fits a map, see [`Map::new_layer`](super::Map::new_layer).
    pub fn new(name: &str, content: Content) -> Self {
        Self {
            id: 0,
            name: name.into(),
            class: Name::default(),
            position: DVec2::ZERO,
            size: IVec2::ZERO,
            visible: true,
            locked: false,
            opacity: 1.0,
            tint: None,
            offset: DVec2::ZERO,
            parallax: DVec2::ONE,
            blend: BlendMode::Normal,
            properties: Properties::default(),
            content,
            key: Aside::default(),
            form: SourceLayout::default(),
        }
    }

    /// A tile layer's cells.
    pub fn grid(&self) -> Option<&TileGrid> {
        match &self.content {
            Content::Tiles(tiles) => Some(&tiles.grid),
            _ => None,
        }
    }

    /// A tile layer's cells, to change.
    pub fn grid_mut(&mut self) -> Option<&mut TileGrid> {
        match &mut self.content {
            Content::Tiles(tiles) => Some(&mut tiles.grid),
            _ => None,
        }
    }

    /// Whether it can hold objects.
    pub fn is_object_layer(&self) -> bool {
        matches!(self.content, Content::Objects(_))
    }

    /// An object layer's objects; none for any other layer.
    pub fn objects(&self) -> &ObjectList {
        match &self.content {
            Content::Objects(layer) => &layer.objects,
            _ => ObjectList::EMPTY,
        }
    }

    /// An object layer's objects, to change.
    pub fn objects_mut(&mut self) -> Option<&mut ObjectList> {
        match &mut self.content {
            Content::Objects(layer) => Some(&mut layer.objects),
            _ => None,
        }
    }

    /// A group's layers; none for any other layer.
    pub fn children(&self) -> &[Self] {
        match &self.content {
            Content::Group(layers) => layers,
            _ => &[],
        }
    }

    /// A group's layers, to change.
    pub fn children_mut(&mut self) -> Option<&mut Vec<Self>> {
        match &mut self.content {
            Content::Group(layers) => Some(layers),
            _ => None,
        }
    }

    /// Visits this layer and, in a group, all below it.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.children_mut().into_iter().flatten().for_each(|child| child.visit_mut(visit));
    }

    /// The shift in pixels, with the position that image layers of old TMX files have instead of an offset.
    pub fn own_offset(&self) -> DVec2 {
        let old_image = matches!(self.content, Content::Image(_))
            && self.offset == DVec2::ZERO
            && self.form.as_ref().is_none_or(|form| form.syntax == Syntax::Xml);
        if old_image { self.position } else { self.offset }
    }

    /// The map cell that this tile layer's cell (0, 0) lies on.
    pub fn first_cell(&self) -> IVec2 {
        self.position.clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).as_ivec2()
    }
}

/// A layer with everything that it inherits from its groups applied.
#[derive(Clone, Copy, Debug)]
pub struct PlacedLayer<'a> {
    /// The layer with its own values.
    pub layer: &'a Layer,
    /// The number of groups around it.
    pub depth: usize,
    /// Whether it and all its groups are visible.
    pub visible: bool,
    /// Whether it or any of its groups is locked.
    pub locked: bool,
    /// The product of all opacities.
    pub opacity: f64,
    /// The product of all tints.
    pub tint: Color,
    /// The sum of all offsets.
    pub offset: DVec2,
    /// The product of all factors.
    pub parallax: DVec2,
    /// The layer's own mode. As in Tiled, the mode of a group has no effect.
    pub blend: BlendMode,
}

impl<'a> PlacedLayer<'a> {
    /// Appends `layers` and all inside them in drawing order, each group before its content.
    pub(super) fn collect(layers: &'a [Layer], parent: Option<Self>, out: &mut Vec<Self>) {
        for layer in layers {
            let mut placed = Self {
                layer,
                depth: 0,
                visible: layer.visible,
                locked: layer.locked,
                opacity: layer.opacity,
                tint: layer.tint.unwrap_or(Color::WHITE),
                offset: layer.own_offset(),
                parallax: layer.parallax,
                blend: if matches!(layer.content, Content::Group(_)) { BlendMode::Normal } else { layer.blend },
            };
            if let Some(parent) = parent {
                placed.depth = parent.depth + 1;
                placed.visible &= parent.visible;
                placed.locked |= parent.locked;
                placed.opacity *= parent.opacity;
                placed.tint = placed.tint.times(parent.tint);
                placed.offset += parent.offset;
                placed.parallax *= parent.parallax;
            }
            out.push(placed);
            Self::collect(layer.children(), Some(placed), out);
        }
    }
}
