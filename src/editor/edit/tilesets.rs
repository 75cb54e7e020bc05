//! Creating and changing tilesets, and a map's list of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layers::get_solid_property;
use crate::format::atlas::Grid;
use crate::geometry::IVec2;
use crate::map::{Aside, Gid, Image, Map, Name, PropertyValue, TileRef, Tileset, TilesetSlot, replace_gids};
use crate::project::{Error, Project, TileFlags, files, rebased_tileset};

/// Returns the file of the tileset in `slot`, unless it is embedded. `directory` is that of the referring file.
pub fn get_tileset_path(directory: &Path, slot: &TilesetSlot) -> Option<PathBuf> {
    (!slot.source.is_empty()).then(|| files::resolve(directory, &slot.source))
}

/// Returns the file of the sheet image of `tileset`.
pub fn get_image_path(tileset: &Tileset) -> Option<PathBuf> {
    tileset.image.as_ref().map(|image| files::resolve(&tileset.directory, &image.source))
}

/// Creates a tileset that cuts an image by `grid`, with paths relative to `directory`.
pub fn create_sheet_tileset(
    image_path: &Path,
    image_size: IVec2,
    directory: &Path,
    grid: Grid,
) -> Result<Tileset, Error> {
    let image = Image::new(&files::reference(directory, image_path), image_size);
    let mut tileset = Tileset::sheet(&files::stem(image_path), image, grid.size, grid.margin, grid.spacing);
    tileset.directory = Aside(directory.into());
    if tileset.tile_count == Some(0) {
        let cause = format!(
            "the image is {}×{}, smaller than one {}×{} tile",
            image_size.x, image_size.y, grid.size.x, grid.size.y
        );
        return Err(Error::new(image_path, cause));
    }
    Ok(tileset)
}

/// Creates an empty image collection, with paths relative to `directory`.
pub fn create_collection(directory: &Path) -> Tileset {
    Tileset {
        name: "Collection".into(),
        tile_size: IVec2::ONE,
        columns: Some(0),
        tile_count: Some(0),
        directory: Aside(directory.into()),
        ..Tileset::default()
    }
}

/// Appends an image to a collection as a new tile.
pub fn add_tile_image(tileset: &mut Tileset, image_path: &Path, image_size: IVec2) {
    let image = Image::new(&files::reference(&tileset.directory, image_path), image_size);
    tileset.tiles.edit(tileset.id_span(), |tile| tile.image = Some(image));
    tileset.tile_size = tileset.tile_size.max(image_size);
    tileset.tile_count = Some(tileset.tiles.iter().len() as u32);
}

/// Removes the tileset at `index`, with the cells and tile objects that use it.
pub fn remove_tileset(map: &mut Map, index: usize) {
    let Some(slot) = map.tilesets.get(index) else { return };
    let range = map.get_gid_range(slot.first_gid);
    map.visit_layers_mut(|layer| {
        if let Some(objects) = layer.objects_mut() {
            objects.retain(|object| !range.contains(&object.gid.number()));
        }
    });
    replace_gids(map, |gid| if range.contains(&gid.number()) { Gid::EMPTY } else { gid });
    map.tilesets.remove(index);
}

/// Replaces the reference to the external tileset at `index` by an embedded copy.
pub fn embed_tileset(map: &mut Map, index: usize) {
    let Some(slot) = map.tilesets.get_mut(index).filter(|slot| !slot.source.is_empty() && !slot.tileset.missing) else {
        return;
    };
    let mut tileset = rebased_tileset(&slot.tileset, &map.directory);
    tileset.version = Name::default();
    tileset.tiled_version = Name::default();
    *slot = TilesetSlot { first_gid: slot.first_gid, tileset: Arc::new(tileset), ..TilesetSlot::default() };
}

/// Makes the slot at `first_gid` refer to the tileset file at `path`, whose content is `tileset`.
pub fn set_tileset_file(map: &mut Map, first_gid: u32, path: &Path, tileset: Arc<Tileset>) {
    if let Some(slot) = map.tilesets.iter_mut().find(|slot| slot.first_gid == first_gid) {
        let source = files::reference(&map.directory, path).into();
        *slot = TilesetSlot { first_gid, source, tileset, ..TilesetSlot::default() };
    }
}

/// Returns whether the game treats `tile` as solid.
pub fn is_tile_solid(project: &Project, tile: Option<TileRef>) -> bool {
    TileFlags::of_tile(&project.rules.tiles, tile).settled().solid
}

/// Makes tiles solid or not. The property is stored only on tiles whose class or shapes imply otherwise.
pub fn set_tiles_solid(tileset: &mut Tileset, project: &Project, tile_ids: &[u32], is_solid: bool) {
    let property = get_solid_property(project);
    for &id in tile_ids {
        tileset.tiles.edit(id, |tile| tile.properties.remove(&property));
    }
    let unmarked = Arc::new(tileset.clone());
    for &id in tile_ids {
        if is_tile_solid(project, Some(TileRef { tileset: &unmarked, id, gid: Gid::EMPTY })) != is_solid {
            tileset.tiles.edit(id, |tile| tile.properties.set(&property, PropertyValue::Bool(is_solid)));
        }
    }
}
