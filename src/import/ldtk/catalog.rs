//! The tilesets that all imported maps share, and the GID of each tile.
//!
//! A Tiled cell holds one tile at one position. What LDtk draws between cells becomes a *composed tile*: a tile of a
//! generated sheet that has transparent padding on all sides, so that flipping it also mirrors the offsets within it.

use std::sync::Arc;

use image::RgbaImage;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::schema::{LayerDefinition, Uid};
use super::sheets::{Sheet, create_image};
use super::source::Source;
use crate::format::art::check_image_size;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::import::job::ImportJob;
use crate::map::{Aside, FORMAT_VERSION, Gid, Map, Tile, Tileset, TilesetSlot};
use crate::project::Result;

/// The largest distance in pixels of a part of a composed tile from its cell.
pub const MAX_PART_OFFSET: i32 = 2048;
/// The provisional GIDs of composed tiles start here, and those of entity tiles in the middle of the rest.
const FIRST_COMPOSED_GID: u32 = 1 << 27;
const FIRST_ENTITY_GID: u32 = 3 << 26;

/// A tileset of LDtk as one layer draws it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TileStyle {
    pub tileset_uid: Uid,
    pub tile_size: i32,
    /// The tileset offset that moves a tile from Tiled's position in a cell to LDtk's.
    offset: IVec2,
}

/// A tile of a sheet at an offset from a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    /// Its top left pixel in the sheet.
    pub origin: IVec2,
    /// In pixels.
    pub offset: IVec2,
}

pub struct Catalog<'a> {
    pub sheets: IndexMap<Uid, Sheet<'a>>,
    slots: Vec<TilesetSlot>,
    first_gids: FxHashMap<TileStyle, u32>,
    composed_tiles: IndexSet<(TileStyle, Vec<Part>), FxBuildHasher>,
    /// The parts of sheets that entities show in place of their kind's sprite.
    entity_tiles: IndexSet<(Uid, IRect), FxBuildHasher>,
}

/// The final tilesets, and the GIDs that replace provisional ones.
pub struct FinalTiles {
    /// A map in the project's directory that has all tilesets.
    pub template: Map,
    composed_gids: Vec<u32>,
    first_entity_gid: u32,
}

impl FinalTiles {
    pub fn resolve_gid(&self, gid: Gid) -> Gid {
        match gid.number() {
            number @ FIRST_ENTITY_GID.. => gid.with_number(number - FIRST_ENTITY_GID + self.first_entity_gid),
            number @ FIRST_COMPOSED_GID.. => {
                gid.with_number(self.composed_gids[(number - FIRST_COMPOSED_GID) as usize])
            }
            _ => gid,
        }
    }
}

/// Returns the flags of a GID for LDtk's flip bits.
pub fn get_flip_flags(flip_bits: u8) -> u32 {
    (u32::from(flip_bits & 1) * Gid::FLIP_X) | (u32::from(flip_bits >> 1 & 1) * Gid::FLIP_Y)
}

/// Returns -1 for each axis that LDtk's `flip_bits` mirror, and otherwise 1.
pub fn get_flip_signs(flip_bits: u8) -> IVec2 {
    1 - 2 * ivec2((flip_bits & 1).into(), (flip_bits >> 1 & 1).into())
}

impl<'a> Catalog<'a> {
    pub fn new(job: &mut ImportJob, source: &'a Source) -> Self {
        let definitions = source.definitions.tilesets.iter();
        Self {
            sheets: definitions.map(|definition| (definition.uid, Sheet::load(job, definition))).collect(),
            slots: Vec::new(),
            first_gids: FxHashMap::default(),
            composed_tiles: IndexSet::default(),
            entity_tiles: IndexSet::default(),
        }
    }

    /// Adds `tileset` as the file `reference` to every map, and returns its first GID.
    pub fn add_tileset(&mut self, job: &mut ImportJob, reference: &str, tileset: Tileset) -> Result<u32> {
        let first_gid = self.slots.last().map_or(1, |slot| slot.first_gid + slot.tileset.id_span().max(1));
        if first_gid + tileset.id_span() >= FIRST_COMPOSED_GID {
            return Err(
                job.create_error(format!("its tilesets have more tiles than the limit of {FIRST_COMPOSED_GID}"))
            );
        }
        job.add_tileset_file(reference, &tileset)?;
        self.slots.push(TilesetSlot {
            first_gid,
            source: reference.into(),
            tileset: Arc::new(tileset),
            ..Default::default()
        });
        Ok(first_gid)
    }

    fn add_named_tileset(&mut self, job: &mut ImportJob, tileset: Tileset) -> Result<u32> {
        let reference = job.reserve_reference("tilesets/", &tileset.name, "tsx");
        self.add_tileset(job, &reference, tileset)
    }

    fn ensure_tileset(&mut self, job: &mut ImportJob, style: TileStyle) -> Result<()> {
        if !self.first_gids.contains_key(&style) {
            let tileset = Tileset { offset: style.offset, ..self.sheets[&style.tileset_uid].create_tileset(job)? };
            let first_gid = self.add_named_tileset(job, tileset)?;
            self.first_gids.insert(style, first_gid);
        }
        Ok(())
    }

    /// Returns the style in which `layer` draws the tileset `tileset_uid`, if that exists.
    pub fn load_style(
        &mut self,
        job: &mut ImportJob,
        source: &Source,
        layer: &LayerDefinition,
        tileset_uid: Option<Uid>,
    ) -> Result<Option<TileStyle>> {
        let Some((&tileset_uid, sheet)) = tileset_uid.and_then(|uid| self.sheets.get_key_value(&uid)) else {
            return Ok(None);
        };
        let tile_size = sheet.tile_size;
        let pivot_offset = (layer.get_tile_pivot() * f64::from(i32::from(layer.grid_size) - tile_size)).as_ivec2();
        let style = TileStyle { tileset_uid, tile_size, offset: pivot_offset + ivec2(0, tile_size - source.cell_size) };
        self.ensure_tileset(job, style)?;
        Ok(Some(style))
    }

    /// Returns the GID of the tile that consists of `parts`, from back to front.
    pub fn get_gid(&mut self, style: TileStyle, parts: &[Part]) -> Gid {
        if let [Part { origin, offset: IVec2::ZERO }] = parts
            && let Some(id) = self.sheets[&style.tileset_uid].find_tiled_id(*origin)
        {
            return Gid(self.first_gids[&style] + id);
        }
        Gid(FIRST_COMPOSED_GID + self.composed_tiles.insert_full((style, parts.into())).0 as u32)
    }

    /// Returns the GID of a tile that shows `area` of a tileset, if that has an image.
    pub fn get_entity_gid(&mut self, tileset_uid: Uid, area: IRect) -> Option<Gid> {
        self.sheets.get(&tileset_uid)?.get_copied_reference()?;
        Some(Gid(FIRST_ENTITY_GID + self.entity_tiles.insert_full((tileset_uid, area)).0 as u32))
    }

    /// Adds the tilesets that no layer uses, and the generated ones.
    pub fn finish(mut self, job: &mut ImportJob) -> Result<FinalTiles> {
        for index in 0..self.sheets.len() {
            let Sheet { definition, tile_size, .. } = self.sheets[index];
            let is_used = self.first_gids.keys().any(|style| style.tileset_uid == definition.uid);
            if !is_used && self.sheets[index].get_copied_reference().is_some() {
                self.ensure_tileset(job, TileStyle { tileset_uid: definition.uid, tile_size, offset: IVec2::ZERO })?;
            }
        }
        let mut indices_by_sheet = IndexMap::<(TileStyle, IVec2), Vec<usize>>::new();
        for (index, (style, parts)) in self.composed_tiles.iter().enumerate() {
            let max_offset = parts.iter().map(|part| part.offset.abs()).fold(IVec2::ZERO, IVec2::max).max_element();
            let padding = (max_offset as u32).next_multiple_of(style.tile_size as u32) as i32;
            indices_by_sheet.entry((*style, IVec2::splat(padding))).or_default().push(index);
        }
        let mut composed_gids = vec![0; self.composed_tiles.len()];
        for ((style, padding), indices) in indices_by_sheet {
            let tileset = self.compose_tileset(job, style, padding, &indices)?;
            for (gid, index) in (self.add_named_tileset(job, tileset)?..).zip(indices) {
                composed_gids[index] = gid;
            }
        }
        let first_entity_gid =
            if self.entity_tiles.is_empty() { 0 } else { self.add_named_tileset(job, self.create_entity_tileset())? };
        let template = Map { tilesets: self.slots, directory: Aside(job.directory.clone()), ..Map::default() };
        Ok(FinalTiles { template, composed_gids, first_entity_gid })
    }

    fn compose_tileset(
        &self,
        job: &mut ImportJob,
        style: TileStyle,
        padding: IVec2,
        indices: &[usize],
    ) -> Result<Tileset> {
        let sheet = &self.sheets[&style.tileset_uid];
        let tile_size = 2 * padding + style.tile_size;
        let name = format!("{}-composed-{}", sheet.definition.identifier, tile_size.x);
        let column_count = indices.len().isqrt();
        let layout = glam::uvec2(column_count as u32, indices.len().div_ceil(column_count) as u32);
        let size = layout.saturating_mul(tile_size.as_uvec2());
        check_image_size(size.x, size.y).map_err(|cause| job.create_error(format!("tileset `{name}`: {cause}")))?;
        let mut image = RgbaImage::new(size.x, size.y);
        for (cell, index) in IRect::new(IVec2::ZERO, layout.as_ivec2()).cells().zip(indices) {
            for part in &self.composed_tiles[*index].1 {
                let Some(pixels) = sheet.get_pixels() else { break };
                let area = sheet.get_tile_area(part.origin).intersection(IRect::new(IVec2::ZERO, sheet.image_size));
                let shift = cell * tile_size + padding + part.offset - part.origin;
                for position in area.cells() {
                    let pixel = *pixels.get_pixel(position.x as u32, position.y as u32);
                    let target = image.get_pixel_mut((position.x + shift.x) as u32, (position.y + shift.y) as u32);
                    if target[3] == 0 {
                        *target = pixel;
                    } else {
                        image::Pixel::blend(target, &pixel);
                    }
                }
            }
        }
        let image = create_image(&job.add_generated_image(&name, &image)?, size.as_ivec2());
        Ok(Tileset {
            version: FORMAT_VERSION.into(),
            offset: style.offset + padding * ivec2(-1, 1),
            ..Tileset::sheet(&name, image, tile_size, 0, 0)
        })
    }

    fn create_entity_tileset(&self) -> Tileset {
        let tiles = (0..).zip(&self.entity_tiles).map(|(id, (tileset_uid, area))| {
            let sheet = &self.sheets[tileset_uid];
            let image = sheet.reference.as_ref().map(|reference| create_image(reference, sheet.image_size));
            Tile { id, image, crop_origin: area.min, crop_size: area.size(), ..Tile::default() }
        });
        Tileset {
            version: FORMAT_VERSION.into(),
            name: "entity-tiles".into(),
            tile_size: self.entity_tiles.iter().map(|(_, area)| area.size()).fold(IVec2::ONE, IVec2::max),
            tile_count: Some(self.entity_tiles.len() as u32),
            columns: Some(0),
            tiles: Vec::from_iter(tiles).into(),
            ..Tileset::default()
        }
    }
}
