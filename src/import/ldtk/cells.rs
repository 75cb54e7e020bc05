//! IntGrid layers as layers of coloured cells.

use std::collections::BTreeMap;

use super::catalog::Catalog;
use super::meanings::{Genre, infer_behavior};
use super::schema::{LayerDefinition, LayerInstance, Uid};
use super::source::Source;
use crate::Keyword;
use crate::auto_layer::{CellBehavior, CellType, add_marker_tile, create_cell_tileset, take_unsaved_image};
use crate::format::art::check_image_size;
use crate::geometry::{Color, IRect, IVec2};
use crate::import::job::ImportJob;
use crate::map::{Gid, Map, PropertyValue, TileGrid};
use crate::project::Result;

/// The property of a cell type that holds its number in LDtk.
const VALUE_PROPERTY: &str = "value";

/// The cell types of one IntGrid layer.
pub struct CellPalette {
    /// The GID and the group of each value.
    values: BTreeMap<i64, (Gid, Uid)>,
    pub marker: Gid,
    pub has_solid_type: bool,
}

/// Returns the cells of `layer` that have a value.
pub fn iter_values(layer: &LayerInstance) -> impl Iterator<Item = (IVec2, i64)> {
    let dense_values = (0..).zip(&layer.int_grid_csv).map(|(index, value)| (index, i64::from(*value)));
    let sparse_values = layer.int_grid.iter().map(|cell| (cell.coord_id, i64::from(cell.v) + 1));
    dense_values
        .chain(sparse_values)
        .filter(|(_, value)| *value > 0)
        .map(|(index, value)| (layer.get_cell(index), value))
}

impl CellPalette {
    /// Adds the tileset of the cell types of `layer` to `catalog`.
    pub fn create(
        job: &mut ImportJob,
        source: &Source,
        catalog: &mut Catalog,
        layer: &LayerDefinition,
        genre: Genre,
    ) -> Result<Self> {
        let numbered_values = (1..).zip(&layer.int_grid_values);
        let values = BTreeMap::from_iter(numbered_values.map(|(number, value)| (value.value.unwrap_or(number), value)));
        let cell_types = Vec::from_iter(values.iter().map(|(number, value)| {
            let name = value.identifier.clone().unwrap_or_else(|| number.to_string().into());
            (CellType { name, behavior: infer_behavior(source, layer, value, genre) }, Color::parse(&value.color))
        }));
        let behaviors =
            cell_types.iter().map(|(it, _)| format!("{} is {}", it.name, it.behavior.word().to_lowercase()));
        job.add_decision(format!("Cells of `{}`: {}.", layer.identifier, Vec::from_iter(behaviors).join(", ")));

        let cell_size = source.cell_size as u32;
        check_image_size(8 * cell_size, (cell_types.len() as u32 / 8 + 2) * cell_size)
            .map_err(|cause| job.create_error(format!("the cell types of layer `{}`: {cause}", layer.identifier)))?;
        let reference = job.reserve_reference("tilesets/", &format!("{}-cells", layer.identifier), "tsx");
        let path = job.directory.join(reference.as_str());
        let mut tileset =
            create_cell_tileset(&path, &Map::new(IVec2::ONE, IVec2::splat(source.cell_size)), &cell_types)?;
        for (id, number) in (0..).zip(values.keys()) {
            tileset.tiles.edit(id, |tile| tile.properties.set(VALUE_PROPERTY, PropertyValue::Int(*number)));
        }
        let marker_id = add_marker_tile(&mut tileset);
        if let Some((image_path, png)) = take_unsaved_image(&mut tileset, &path) {
            job.add_file(&crate::project::files::reference(&job.directory, &image_path), &*png);
        }
        let first_gid = catalog.add_tileset(job, &reference, tileset)?;
        Ok(Self {
            values: (first_gid..)
                .zip(values)
                .map(|(gid, (number, value))| (number, (Gid(gid), value.group_uid)))
                .collect(),
            marker: Gid(first_gid + marker_id),
            has_solid_type: cell_types.iter().any(|(cell_type, _)| cell_type.behavior == CellBehavior::Solid),
        })
    }

    pub fn find_gid(&self, value: i64) -> Option<Gid> {
        self.values.get(&value).map(|(gid, _)| *gid)
    }

    pub fn list_group_gids(&self, group_uid: Uid) -> Vec<Gid> {
        self.values.values().filter(|(_, uid)| *uid == group_uid).map(|(gid, _)| *gid).collect()
    }

    /// Returns the cells of `layer` on a map of `map_size`. Each covers the map cells whose centres it contains.
    pub fn convert_cells(
        &self,
        source: &Source,
        definition: &LayerDefinition,
        layer: &LayerInstance,
        map_size: IVec2,
    ) -> TileGrid {
        let ratio = f64::from(definition.grid_size) / f64::from(source.cell_size);
        let to_map_cell = |cell: IVec2| (cell.as_dvec2() * ratio).round().as_ivec2().min(map_size);
        let mut grid = TileGrid::default();
        for (cell, value) in iter_values(layer) {
            let Some(gid) = self.find_gid(value) else { continue };
            for map_cell in (IRect { min: to_map_cell(cell), max: to_map_cell(cell + 1) }).cells() {
                grid.set(map_cell, gid);
            }
        }
        grid
    }
}
