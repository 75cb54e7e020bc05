//! Wang sets, and the terrain types that came before them.

use super::{Name, Properties, SourceLayout, Tileset, keywords};
use crate::geometry::Color;

/// The colors that Tiled gives the terrain types of an old tileset, in order.
const DEFAULT_COLORS: [u32; 15] = [
    0xff0000, 0x00ff00, 0x0000ff, 0xff7700, 0x00e9ff, 0xff00d8, 0xffff00, 0xa000ff, 0x00ffa1, 0xffa8a8, 0xb4a8ff,
    0x96ffa7, 0x8e7848, 0x5a5a5a, 0x0e7a46,
];

keywords! {
    /// Which parts of a tile a Wang set matches.
    WangKind { Mixed = "mixed", Corner = "corner", Edge = "edge" }
}

/// Tiles marked with the terrain along their edges and corners.
#[derive(Clone, Debug, PartialEq)]
pub struct WangSet {
    /// Shown to the designer.
    pub name: Name,
    /// The designer's own kind of set.
    pub class: Name,
    /// Absent before Tiled 1.5.
    pub kind: Option<WangKind>,
    /// The tile that stands for the set, or -1.
    pub tile: i32,
    /// The terrains. A [`WangId`] counts them from 1.
    pub colors: Vec<WangColor>,
    /// Before Tiled 1.5, corners and edges each had their own list of colours.
    pub corner_colors: Vec<WangColor>,
    /// As `corner_colors`, for edges.
    pub edge_colors: Vec<WangColor>,
    /// The marked tiles.
    pub tiles: Vec<WangTile>,
    /// The designer's own values.
    pub properties: Properties,
    /// How it stood in its file.
    pub form: SourceLayout,
}

impl Default for WangSet {
    fn default() -> Self {
        Self {
            name: Name::default(),
            class: Name::default(),
            kind: None,
            tile: -1,
            colors: Vec::new(),
            corner_colors: Vec::new(),
            edge_colors: Vec::new(),
            tiles: Vec::new(),
            properties: Properties::default(),
            form: SourceLayout::default(),
        }
    }
}

/// One terrain of a Wang set, or an old terrain type.
#[derive(Clone, Debug, PartialEq)]
pub struct WangColor {
    /// Shown to the designer.
    pub name: Name,
    /// The designer's own kind of terrain.
    pub class: Name,
    /// The colour of its marks. Old terrain types have none.
    pub color: Option<Color>,
    /// The tile that stands for the terrain, or -1.
    pub tile: i32,
    /// Its weight when several would fit.
    pub probability: f64,
    /// The designer's own values.
    pub properties: Properties,
    /// How it stood in its file.
    pub form: SourceLayout,
}

impl Default for WangColor {
    fn default() -> Self {
        Self {
            name: Name::default(),
            class: Name::default(),
            color: None,
            tile: -1,
            probability: 1.0,
            properties: Properties::default(),
            form: SourceLayout::default(),
        }
    }
}

/// Colour numbers clockwise from the top edge: edge, corner, edge and so on. Colours count from 1; 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WangId(pub [u8; 8]);

/// A tile's place in a Wang set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WangTile {
    /// The tile's id.
    pub tile: u32,
    /// The terrain around it.
    pub id: WangId,
    /// Before Tiled 1.5, a flipped tile had an entry of its own.
    pub flip_x: bool,
    /// As `flip_x`, top to bottom.
    pub flip_y: bool,
    /// As `flip_x`, with the axes swapped.
    pub flip_diagonal: bool,
    /// How it stood in its file.
    pub form: SourceLayout,
}

/// Old terrain indices of a tile's top left, top right, bottom left and bottom right corners; -1 is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerrainCorners(pub [i32; 4]);

impl WangSet {
    /// Whether it is in the form from before Tiled 1.5.
    pub fn is_old(&self) -> bool {
        !self.corner_colors.is_empty() || !self.edge_colors.is_empty()
    }

    /// The same set with one list of colours and a kind.
    fn modernised(&self) -> Self {
        let mut set = self.clone();
        if self.is_old() {
            let edge_count = self.edge_colors.len() as u8;
            set.colors = std::mem::take(&mut set.edge_colors);
            set.colors.append(&mut set.corner_colors);
            for corner in set.tiles.iter_mut().flat_map(|tile| tile.id.0.iter_mut().skip(1).step_by(2)) {
                *corner = if *corner == 0 { 0 } else { corner.saturating_add(edge_count) };
            }
            set.tiles.iter_mut().for_each(|tile| tile.form = SourceLayout::default());
        }
        let uses =
            |first| set.tiles.iter().any(|tile| tile.id.0.iter().skip(first).step_by(2).any(|&color| color != 0));
        set.kind = set.kind.or(Some(match (uses(0), uses(1)) {
            (true, true) => WangKind::Mixed,
            (true, false) => WangKind::Edge,
            (false, _) => WangKind::Corner,
        }));
        set
    }
}

impl Tileset {
    /// The Wang sets in their current form, followed by one that stands for the old terrain types, if any.
    pub fn terrain_sets(&self) -> Vec<WangSet> {
        let marked = self.tiles.iter().filter_map(|tile| {
            let [a, b, c, d] = tile.terrain?.0.map(|index| u8::try_from(index.saturating_add(1)).unwrap_or(0));
            Some(WangTile { tile: tile.id, id: WangId([0, b, 0, d, 0, c, 0, a]), ..WangTile::default() })
        });
        let color = |terrain: &WangColor| WangColor { form: SourceLayout::default(), ..terrain.clone() };
        let of_terrains = (!self.terrains.is_empty()).then(|| WangSet {
            name: "Terrains".into(),
            kind: Some(WangKind::Corner),
            colors: self.terrains.iter().map(color).collect(),
            tiles: marked.collect(),
            ..WangSet::default()
        });
        self.wang_sets.iter().map(WangSet::modernised).chain(of_terrains).collect()
    }

    /// Replaces old Wang sets and terrain types by [`Self::terrain_sets`].
    pub fn modernise_terrain(&mut self) {
        self.wang_sets = self.terrain_sets();
        self.terrains.clear();
        self.tiles.iter_mut().for_each(|tile| tile.terrain = None);
        for set in &mut self.wang_sets {
            for (color, rgb) in set.colors.iter_mut().zip(DEFAULT_COLORS.iter().cycle()) {
                color.color = color.color.or(Some(Color((rgb << 8 | 0xff).to_be_bytes())));
            }
        }
    }
}
