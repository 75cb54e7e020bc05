//! The plain coloured tiles that an auto-layer's input layer is painted with.

use std::path::Path;

use super::sheet::create_generated_tileset;
use crate::Keyword;
use crate::geometry::{Color, DVec2, IVec2, dvec2};
use crate::map::{CELLS_CLASS, Map, Name, PropertyValue, Tileset, ZONE_PROPERTY};
use crate::project::Error;

const NAME_PROPERTY: &str = "name";
const MARKER_CLASS: &str = "auto_layer_marker";

/// The colours of the cell types, by tile id.
const PALETTE: [u32; 16] = [
    0x8a94a6, 0x3f8efc, 0xf2a63b, 0x5fd068, 0xf2564b, 0xc77dff, 0xb5734b, 0x2ec4b6, 0xff7eb6, 0xffd84d, 0x7b8cff,
    0x3d7a4a, 0xe8e3d3, 0x8f3b52, 0xa8e6cf, 0x4d5668,
];

crate::keywords! {
    /// What the game makes of a cell.
    CellBehavior {
        Solid = "Solid",
        Water = "Water",
        Ladder = "Ladder",
        Platform = "Platform",
        Hazard = "Hazard",
        Decoration = "Decoration",
    }
}

impl CellBehavior {
    /// The tile class that gives this behaviour under the built-in presets.
    fn tile_class(self) -> &'static str {
        match self {
            Self::Solid => "solid",
            Self::Water => "water",
            Self::Ladder => "ladder",
            Self::Platform => "one_way",
            Self::Hazard => "hazard",
            Self::Decoration => "",
        }
    }
}

/// A value that a cell can have.
#[derive(Clone, Debug, PartialEq)]
pub struct CellType {
    /// Its label.
    pub name: Name,
    /// What the game makes of it.
    pub behavior: CellBehavior,
}

impl From<CellBehavior> for CellType {
    fn from(behavior: CellBehavior) -> Self {
        Self { name: behavior.word().into(), behavior }
    }
}

/// Creates the tileset, to be saved at `path`, with a tile in the shape of a cell of `level` for each of `cell_types`.
/// The ids are the indices. A type without a colour gets one of a palette, as do the spare tiles for [`add_cell_type`].
pub fn create_cell_tileset(
    path: &Path,
    level: &Map,
    cell_types: &[(CellType, Option<Color>)],
) -> Result<Tileset, Error> {
    let projection = level.projection();
    let tile_size = level.tile_size.max(IVec2::ONE);
    let top_left = projection.tile_origin(IVec2::ZERO) - dvec2(0.0, tile_size.y.into());
    let outline = projection.cell_outline(IVec2::ZERO);
    let is_inside = |point: DVec2| {
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        let mut sides = edges.map(|(start, end)| (*end - *start).perp_dot(point - *start));
        sides.clone().all(|side| side >= 0.0) || sides.all(|side| side <= 0.0)
    };
    let tile_count = (cell_types.len() + 1).next_multiple_of(PALETTE.len());
    let mut tileset = create_generated_tileset(path, tile_size, tile_count, |tile_index, position| {
        let [_, red, green, blue] = PALETTE[tile_index % PALETTE.len()].to_be_bytes();
        let color = cell_types.get(tile_index).and_then(|(_, color)| *color).unwrap_or(Color([red, green, blue, 255]));
        if is_inside(top_left + position.as_dvec2() + 0.5) { color.premultiplied() } else { [0; 4] }
    })?;
    tileset.class = CELLS_CLASS.into();
    for (id, (cell_type, _)) in (0..).zip(cell_types) {
        set_cell_type(&mut tileset, id, cell_type);
    }
    Ok(tileset)
}

/// Returns the cell types of `tileset` with their tile ids.
pub fn list_cell_types(tileset: &Tileset) -> Vec<(u32, CellType)> {
    let cell_types = tileset.tiles.iter().filter_map(|tile| {
        let name = tile.properties.get(NAME_PROPERTY)?.as_str()?.into();
        let mut behaviors = CellBehavior::WORDS.iter().map(|(behavior, _)| *behavior);
        let behavior = behaviors.find(|behavior| behavior.tile_class() == tile.class.as_str());
        Some((tile.id, CellType { name, behavior: behavior.unwrap_or(CellBehavior::Decoration) }))
    });
    cell_types.collect()
}

/// Makes tile `id` stand for `cell_type`.
pub fn set_cell_type(tileset: &mut Tileset, id: u32, cell_type: &CellType) {
    tileset.tiles.edit(id, |tile| {
        tile.class = cell_type.behavior.tile_class().into();
        tile.properties.set(NAME_PROPERTY, PropertyValue::String(cell_type.name.clone()));
        // Without this property, a layer with a name such as `Walls` would make every cell solid.
        tile.properties.set("solid", PropertyValue::Bool(cell_type.behavior == CellBehavior::Solid));
        tile.properties.remove(ZONE_PROPERTY);
        if cell_type.behavior == CellBehavior::Water {
            tile.properties.set(ZONE_PROPERTY, PropertyValue::String("water".into()));
        }
    });
}

/// Reserves the last tile of a new cell tileset, which is spare, as the marker of a sequence. Returns its id.
pub fn add_marker_tile(tileset: &mut Tileset) -> u32 {
    let id = tileset.id_span() - 1;
    tileset.tiles.edit(id, |tile| tile.class = MARKER_CLASS.into());
    id
}

/// Makes the first spare tile a cell type with `behavior` and a unique name. Returns its id, or `None` if all are used.
pub fn add_cell_type(tileset: &mut Tileset, behavior: CellBehavior) -> Option<u32> {
    let cell_types = list_cell_types(tileset);
    let is_marker = |id: u32| tileset.tiles.get(id).is_some_and(|tile| tile.class == MARKER_CLASS);
    let id =
        (0..tileset.id_span()).find(|&id| !is_marker(id) && cell_types.iter().all(|(other_id, _)| *other_id != id))?;
    let numbered_names = (2..).map(|number| format!("{} {number}", behavior.word()));
    let mut names = std::iter::once(behavior.word().to_owned()).chain(numbered_names);
    let name = names.find(|name| cell_types.iter().all(|(_, other)| other.name != *name))?;
    set_cell_type(tileset, id, &CellType { name: name.into(), behavior });
    Some(id)
}
