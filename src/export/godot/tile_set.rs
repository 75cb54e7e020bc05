//! Builds the `TileSet` that all maps with one [`Grid`] share, and translates their GIDs to its tiles.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::atlas_source::{AtlasSource, FLIP_H, FLIP_V, TRANSPOSE, TileData};
use super::collision::{CollisionPolygon, LayerFlags, list_tile_polygons};
use super::grid::Grid;
use super::text::compute_stable_hash;
use super::tile_images::{TileImages, compute_region, draw_sheet, is_transparent};
use super::values::{ValueFormatter, get_variant_type};
use super::{Context, Textures};
use crate::geometry::{DAffine2, DVec2, IVec2, Rect, ivec2, without_noise};
use crate::map::{Image, Name, PropertyValue, Tileset};
use crate::project::{Error, Result, TileFlags, rebased_tileset};

/// A cell stores its source id in 15 bits.
const SOURCE_ID_COUNT: u16 = 1 << 15;
/// The time that Godot takes to load a source is quadratic in its tiles, so a larger sheet gets only the used ones.
const MAX_UNUSED_TILES: usize = 4096;
/// The frames of an animation wrap at this width in pixels.
const MAX_STRIP_WIDTH: f64 = 2048.0;

/// A tile of a `TileSet`, as a cell stores it.
#[derive(Clone, Copy)]
pub struct CellTile {
    pub source_id: u16,
    pub coordinates: IVec2,
    /// The id of the alternative, with the transform bits.
    pub alternative: u16,
}

/// Where the pixels of a tile are.
#[derive(Clone, Copy)]
struct TileLocation {
    source_id: u16,
    coordinates: IVec2,
    /// What the texture region covers in cell space.
    region: Rect,
}

/// A tileset of the maps.
struct TilesetEntry {
    /// A name that no other entry has.
    name: String,
    images: TileImages,
    /// The source of the tiles that are still and come from the sheet, with its location for tile 0.
    sheet: Option<TileLocation>,
    /// By tile id and by the flip bits that are applied in the image.
    locations: FxHashMap<(u32, u32), TileLocation>,
}

/// A `TileSet` under construction.
pub struct TileSetBuilder {
    pub grid: Grid,
    pub sources: BTreeMap<u16, AtlasSource>,
    entries: Vec<TilesetEntry>,
}

/// Returns the transform bits that equal the linear part of `transform`, if any do.
fn find_transform_bits(transform: DAffine2) -> Option<u16> {
    let [x_axis, y_axis] = [transform.x_axis, transform.y_axis].map(|axis| axis.map(without_noise));
    let signs = x_axis + y_axis;
    let is_transposed = x_axis.x == 0.0;
    let bits = [(signs.x < 0.0, FLIP_H), (signs.y < 0.0, FLIP_V), (is_transposed, TRANSPOSE)];
    (signs.abs() == DVec2::ONE && x_axis.element_product() == 0.0 && y_axis.element_product() == 0.0)
        .then(|| bits.into_iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum())
}

/// Returns the flags that become custom data, with their names.
pub fn list_terrain_flags(flags: TileFlags) -> [(&'static str, bool); 5] {
    let TileFlags { solid, one_way, ladder, hazard, breakable, .. } = flags;
    [
        ("solid", solid && !one_way),
        ("one_way", one_way),
        ("ladder", ladder),
        ("hazard", hazard),
        ("breakable", breakable),
    ]
}

impl TileSetBuilder {
    pub fn new(grid: Grid) -> Self {
        Self { grid, sources: BTreeMap::new(), entries: Vec::new() }
    }

    /// Adds the tiles of the resolved `tileset` unless an equal one has been added, and returns its index.
    pub fn add_tileset(&mut self, tileset: &Arc<Tileset>, context: Context, textures: &mut Textures) -> Result<usize> {
        let is_equal = |entry: &TilesetEntry| {
            let known = &*entry.images.tileset;
            known.name == tileset.name
                && if *known.directory == *tileset.directory {
                    *known == **tileset
                } else {
                    *known == rebased_tileset(tileset, &known.directory)
                }
        };
        if let Some(index) = self.entries.iter().position(is_equal) {
            return Ok(index);
        }
        let name = match self.entries.iter().filter(|entry| entry.images.tileset.name == tileset.name).count() {
            0 => tileset.name.to_string(),
            count => format!("{} ({})", tileset.name, count + 1),
        };
        let images = TileImages::new(tileset, &context.job.workspace.assets);
        self.entries.push(TilesetEntry { name, images: images.clone(), sheet: None, locations: FxHashMap::default() });
        let index = self.entries.len() - 1;
        // Unused tiles are added too, so that they can be painted in Godot.
        if images.art.ids.len() <= MAX_UNUSED_TILES {
            for &id in &images.art.ids {
                if images.art.pixels(id).is_some_and(|pixels| !is_transparent(pixels)) {
                    self.locate_tile(index, id, 0, context, textures)?;
                }
            }
        }
        Ok(index)
    }

    /// Returns the tile that looks and collides like tile `id` of tileset `index`, with the flip bits `flags`, on
    /// `layer`. It is added if it is new.
    pub fn add_cell_tile(
        &mut self,
        index: usize,
        (id, flags): (u32, u32),
        layer: LayerUsage,
        context: Context,
        textures: &mut Textures,
    ) -> Result<CellTile> {
        let images = self.entries[index].images.clone();
        let mut location = self.locate_tile(index, id, 0, context, textures)?;
        let [plain, flipped] = [0, flags].map(|flags| images.place_tile(id, flags, &self.grid.projection));
        let transform = flipped * plain.inverse();
        let plain_center = location.region.center();
        let center = transform.transform_point2(plain_center).map(without_noise);
        let is_square = self.grid.projection.tile_size.x == self.grid.projection.tile_size.y;

        let (mut data_flags, mut data_bits, mut cell_bits) = (flags, 0, 0);
        match find_transform_bits(transform).filter(|_| center == center.round()) {
            // Godot versions differ in whether a cell's bits transform the texture origin, so it must not matter. They
            // transform collision polygons about the center of the cell.
            Some(bits)
                if center == plain_center
                    && transform.translation.abs_diff_eq(DVec2::ZERO, 1e-6)
                    && (bits & TRANSPOSE == 0 || is_square) =>
            {
                (data_flags, cell_bits) = (0, bits);
            }
            Some(bits) => {
                location.region = location.region.translated(center - plain_center);
                data_bits = bits;
            }
            None => location = self.locate_tile(index, id, flags, context, textures)?,
        }
        let mut data = self.create_tile_data(&images, (id, data_flags), location.region, layer, context);
        data.transform_bits = data_bits;
        let terrain_flags = list_terrain_flags(layer.flags.settled()).into_iter();
        let layer_code = terrain_flags.rfold(0, |code, (_, is_set)| 2 * code + u16::from(is_set));
        let alternative = self.add_alternative(location, data, data_bits / FLIP_H + 8 * layer_code);
        let alternative = alternative.ok_or_else(|| {
            Error::new(&context.loaded.path, format!("tile {id} of `{}` has too many variants", images.tileset.name))
        })?;
        Ok(CellTile {
            source_id: location.source_id,
            coordinates: location.coordinates,
            alternative: alternative | cell_bits,
        })
    }

    /// Returns the id of the alternative that equals `data`. A new one gets the first unused id from `preferred_id`.
    fn add_alternative(&mut self, location: TileLocation, data: TileData, preferred_id: u16) -> Option<u16> {
        let source = self.sources.get_mut(&location.source_id)?;
        let alternatives = source.tiles.entry((location.coordinates.y, location.coordinates.x)).or_default();
        if let Some((id, _)) = alternatives.iter().find(|(_, other)| **other == data) {
            return Some(*id);
        }
        let id = (preferred_id..FLIP_H).find(|id| !alternatives.contains_key(id))?;
        alternatives.insert(id, data);
        Some(id)
    }

    /// Returns the location of an image of tile `id` that has the flip bits `flags` applied. It is added if it is new.
    fn locate_tile(
        &mut self,
        index: usize,
        id: u32,
        flags: u32,
        context: Context,
        textures: &mut Textures,
    ) -> Result<TileLocation> {
        let entry = &self.entries[index];
        if let Some(location) = entry.locations.get(&(id, flags)) {
            return Ok(*location);
        }
        let images = entry.images.clone();
        let frames = images.list_frames(id);
        let is_in_sheet =
            images.art.pixels(id).is_some() && images.tileset.tiles.get(id).is_none_or(|tile| tile.image.is_none());
        let location = if is_in_sheet && frames.is_empty() && flags == 0 {
            let layout = images.art.layout;
            let sheet = match entry.sheet {
                Some(sheet) => sheet,
                None => {
                    let source = AtlasSource {
                        name: entry.name.clone(),
                        separation: IVec2::splat(images.tileset.spacing),
                        ..AtlasSource::default()
                    };
                    let ids = Vec::from_iter(0..layout.element_product() as u32);
                    self.add_source(source, &images, (id, 0), &ids, context, textures)?
                }
            };
            self.entries[index].sheet = Some(sheet);
            TileLocation { coordinates: ivec2(id as i32 % layout.x, id as i32 / layout.x), ..sheet }
        } else {
            let suffix = if flags == 0 { String::new() } else { format!("-{:x}", flags >> 28) };
            let source = AtlasSource {
                name: format!("{}-{id}{suffix}", entry.name),
                frame_durations: frames.iter().map(|(_, seconds)| *seconds).collect(),
                ..AtlasSource::default()
            };
            let ids = if frames.is_empty() { vec![id] } else { frames.iter().map(|(id, _)| *id).collect() };
            self.add_source(source, &images, (id, flags), &ids, context, textures)?
        };
        self.entries[index].locations.insert((id, flags), location);
        let data = self.create_tile_data(&images, (id, flags), location.region, LayerUsage::NEUTRAL, context);
        self.add_alternative(location, data, 0);
        Ok(location)
    }

    /// Completes and adds `source`, whose texture has the tiles `ids` placed as tile `id` is with `flags`. The texture
    /// is the tileset's own image where possible.
    fn add_source(
        &mut self,
        mut source: AtlasSource,
        images: &TileImages,
        (id, flags): (u32, u32),
        ids: &[u32],
        context: Context,
        textures: &mut Textures,
    ) -> Result<TileLocation> {
        let create_error =
            |cause: &str| Error::new(&context.loaded.path, format!("tileset `{}`: {cause}", images.tileset.name));
        let cell_from_unit = images.place_tile(id, flags, &self.grid.projection);
        let region = compute_region(cell_from_unit, self.grid.projection.tile_size);
        let is_animated = !source.frame_durations.is_empty();
        let first_pixels = images.get_pixels(ids[0]);
        source.region_size = region.size().as_ivec2();
        source.frame_column_count = ((MAX_STRIP_WIDTH / region.size().x) as i32).clamp(1, ids.len() as i32);
        let is_unchanged = !is_animated
            && cell_from_unit.abs_diff_eq(region.unit_transform(), 1e-6)
            && first_pixels.area.size() == source.region_size
            && first_pixels.area.min.min(source.separation).min_element() >= 0;
        if is_unchanged {
            let image = images.get_image(id).cloned().unwrap_or_else(Image::default);
            source.texture = textures.add_image(first_pixels.picture, &images.tileset.directory, &image, context)?;
            source.margins = first_pixels.area.min;
            source.is_cropped = ids.len() == 1 && first_pixels.area != first_pixels.picture.area();
        } else {
            let tiles: Vec<_> = ids.iter().map(|id| images.get_pixels(*id)).collect();
            let column_count =
                if is_animated || ids.len() == 1 { source.frame_column_count } else { images.art.layout.x };
            let picture =
                draw_sheet(&tiles, cell_from_unit, region, column_count).map_err(|cause| create_error(&cause))?;
            source.texture = textures.add_picture(&Arc::new(picture), &source.name);
            source.separation = IVec2::ZERO;
        }
        // An id that derives from the name stays the same when other tilesets are added or removed.
        let preferred_id = (compute_stable_hash(&source.name) % u64::from(SOURCE_ID_COUNT - 1)) as u16;
        let source_id =
            (preferred_id..SOURCE_ID_COUNT).chain(0..preferred_id).find(|id| !self.sources.contains_key(id));
        let source_id = source_id
            .ok_or_else(|| create_error(&format!("a Godot TileSet is limited to {SOURCE_ID_COUNT} images")))?;
        self.sources.insert(source_id, source);
        Ok(TileLocation { source_id, coordinates: IVec2::ZERO, region })
    }

    /// Returns the data of tile `id` with the flip bits `flags`, whose texture covers `region`.
    fn create_tile_data(
        &self,
        images: &TileImages,
        (id, flags): (u32, u32),
        region: Rect,
        layer: LayerUsage,
        context: Context,
    ) -> TileData {
        let rules = &context.loaded.project.rules.tiles;
        let tile = images.get_tile(id, flags);
        let colliding_tile = layer.uses_tile_flags.then_some(tile);
        let tile_flags = TileFlags::of_tile(rules, colliding_tile).on_layer(layer.flags);
        let cell_from_tile =
            images.place_tile(id, flags, &self.grid.projection) * DAffine2::from_scale(images.get_size(id).recip());
        let shape_polygons =
            colliding_tile.and_then(|tile| list_tile_polygons(tile, cell_from_tile, rules, layer.flags));
        let create_cell_polygon =
            || CollisionPolygon { points: self.grid.cell_outline.clone(), is_one_way: tile_flags.one_way };

        let formatter = ValueFormatter {
            job: context.job,
            project: context.project,
            directory: &images.tileset.directory,
            format_link: &|id| id.to_string(),
        };
        let mut custom_data = BTreeMap::<Name, _>::new();
        let mut add_value = |name: &str, value: &PropertyValue| {
            custom_data.insert(name.into(), (get_variant_type(value), formatter.format_value(name, value)));
        };
        for (name, _) in list_terrain_flags(tile_flags).into_iter().filter(|(_, is_set)| *is_set) {
            add_value(name, &PropertyValue::Bool(true));
        }
        if let Some(tile) = tile.tile() {
            if !tile.class.is_empty() {
                add_value("tiled_class", &PropertyValue::String(tile.class.clone()));
            }
            for property in tile.properties.iter().filter(|property| !property.name.is_empty()) {
                add_value(&property.name, &property.value);
            }
        }
        TileData {
            transform_bits: 0,
            texture_origin: (-region.center()).round().as_ivec2(),
            is_above: context.has_opted_in && TileFlags::of_tile(rules, Some(tile)).settled().above,
            probability: tile.tile().map_or(1.0, |tile| tile.probability),
            polygons: shape_polygons.unwrap_or_else(|| Vec::from_iter(tile_flags.blocks().then(create_cell_polygon))),
            custom_data,
        }
    }
}

/// How a layer affects the collision of its tiles.
#[derive(Clone, Copy)]
pub struct LayerUsage {
    pub flags: LayerFlags,
    /// Whether the tiles' own classes, properties and shapes count.
    pub uses_tile_flags: bool,
}

impl LayerUsage {
    /// That of a layer that leaves collision to its tiles.
    pub const NEUTRAL: Self = Self {
        flags: TileFlags { solid: None, one_way: None, ladder: None, hazard: None, breakable: None, above: None },
        uses_tile_flags: true,
    };
}
