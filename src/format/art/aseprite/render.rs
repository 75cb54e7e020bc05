//! Composites the visible layers of a frame.

use std::borrow::Cow;
use std::io::Read;

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerFlags, LayerType};
use aseprite_loader::binary::color_depth::ColorDepth;
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::blend::blend_pixel;
use super::{Frame, Sprite, format_error};
use crate::format::{excerpt, limits};
use crate::geometry::{IRect, IVec2, ivec2, scale_channel};

/// The header flag that makes the opacity of layers valid.
const LAYER_OPACITY_FLAG: u32 = 1;
/// The header flag that makes the opacity and the blend mode of groups valid.
const GROUP_BLENDING_FLAG: u32 = 2;
/// `LayerFlags::REFERENCE` has a wrong value.
const REFERENCE_LAYER_FLAG: u16 = 0x40;
/// The most pixels that are decoded or blended for one file. Linked cels repeat that work without adding bytes.
const MAX_PROCESSED_PIXELS: u64 = 1 << 30;
/// The most groups inside one another that have their own opacity or blend mode.
const MAX_ISOLATED_GROUP_DEPTH: usize = 8;

pub(super) struct Renderer<'a> {
    sprite: &'a Sprite<'a>,
    /// For each visible layer, the indices of its ancestors that are composited separately, outermost first.
    isolated_ancestors: Vec<Option<Vec<usize>>>,
    /// The pixel data of each tileset that was used, by id.
    tileset_data: FxHashMap<u32, Vec<u8>>,
    processed_pixel_count: u64,
}

fn inflate_data(data: &[u8], expected_length: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut decoder = flate2::read::ZlibDecoder::new(data).take(expected_length as u64);
    decoder.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

fn check_length(bytes: &[u8], expected_length: usize) -> Result<(), String> {
    if bytes.len() < expected_length {
        return Err(format!("pixel data has {} bytes, expected {expected_length}", bytes.len()));
    }
    Ok(())
}

/// Blends the pixels of `area` onto `canvas`. `get_pixel` takes a position relative to `area`.
fn blend_area(canvas: &mut RgbaImage, area: IRect, mode: BlendMode, opacity: u8, get_pixel: impl Fn(IVec2) -> [u8; 4]) {
    let bounds = IRect::new(IVec2::ZERO, ivec2(canvas.width() as i32, canvas.height() as i32));
    for position in area.intersection(bounds).cells() {
        let pixel = canvas.get_pixel_mut(position.x as u32, position.y as u32);
        pixel.0 = blend_pixel(pixel.0, get_pixel(position - area.min), mode, opacity);
    }
}

impl Sprite<'_> {
    pub fn render_frame(&self, index: usize) -> Result<RgbaImage, String> {
        Renderer::new(self).render_frame(index)
    }
}

impl<'a> Renderer<'a> {
    pub fn new(sprite: &'a Sprite<'a>) -> Self {
        let mut isolated_ancestors = Vec::new();
        // For each open group, the value of `isolated_ancestors` for its children.
        let mut groups: Vec<Option<Vec<usize>>> = Vec::new();
        for (index, layer) in sprite.layers.iter().enumerate() {
            groups.truncate(layer.child_level.into());
            let is_visible =
                layer.flags.contains(LayerFlags::VISIBLE) && layer.flags.bits() & REFERENCE_LAYER_FLAG == 0;
            let mut ancestors = groups.last().cloned().unwrap_or(Some(Vec::new())).filter(|_| is_visible);
            isolated_ancestors.push(ancestors.clone());
            if layer.layer_type == LayerType::Group {
                if let Some(ancestors) = &mut ancestors
                    && sprite.header.flags & GROUP_BLENDING_FLAG != 0
                    && ancestors.len() < MAX_ISOLATED_GROUP_DEPTH
                {
                    ancestors.push(index);
                }
                groups.push(ancestors);
            }
        }
        Self { sprite, isolated_ancestors, tileset_data: FxHashMap::default(), processed_pixel_count: 0 }
    }

    pub fn render_frame(&mut self, index: usize) -> Result<RgbaImage, String> {
        let sprite = self.sprite;
        let frame = &sprite.frames[index];
        let mut cels = Vec::from_iter(frame.cels.values());
        cels.sort_by_key(|cel| (i32::from(cel.layer_index) + i32::from(cel.z_index), cel.z_index));
        let mut canvases = vec![self.create_canvas()?];
        let mut open_groups = Vec::new();
        for cel in cels {
            let layer_index = usize::from(cel.layer_index);
            let Some(Some(ancestors)) = self.isolated_ancestors.get(layer_index).cloned() else { continue };
            self.close_groups(&mut canvases, &mut open_groups, &ancestors);
            for &group_index in &ancestors[open_groups.len()..] {
                canvases.push(self.create_canvas()?);
                open_groups.push(group_index);
            }
            let layer = &sprite.layers[layer_index];
            self.draw_cel(&mut canvases[open_groups.len()], frame, layer, cel).map_err(|cause| {
                format_error(format!("frame {}, layer {}: {cause}", index + 1, excerpt(layer.name)))
            })?;
        }
        self.close_groups(&mut canvases, &mut open_groups, &[]);
        Ok(canvases.swap_remove(0))
    }

    fn create_canvas(&mut self) -> Result<RgbaImage, String> {
        self.count_pixels(self.sprite.size.as_u64vec2().element_product()).map_err(format_error)?;
        Ok(RgbaImage::new(self.sprite.size.x as u32, self.sprite.size.y as u32))
    }

    /// Blends the innermost of `open_groups` onto its parent until they are a prefix of `ancestors`.
    fn close_groups(&self, canvases: &mut Vec<RgbaImage>, open_groups: &mut Vec<usize>, ancestors: &[usize]) {
        while !ancestors.starts_with(open_groups)
            && let Some((group_index, image)) = open_groups.pop().zip(canvases.pop())
        {
            let LayerChunk { blend_mode, opacity, .. } = self.sprite.layers[group_index];
            let get_pixel = |position: IVec2| image.get_pixel(position.x as u32, position.y as u32).0;
            let area = IRect::new(IVec2::ZERO, self.sprite.size);
            blend_area(&mut canvases[open_groups.len()], area, blend_mode, opacity, get_pixel);
        }
    }

    fn count_pixels(&mut self, pixel_count: u64) -> Result<(), String> {
        self.processed_pixel_count = self.processed_pixel_count.saturating_add(pixel_count);
        if pixel_count > limits::IMAGE_PIXELS || self.processed_pixel_count > MAX_PROCESSED_PIXELS {
            let limit = limits::IMAGE_PIXELS;
            return Err(format!("cels are over the limit of {limit} pixels each, or {MAX_PROCESSED_PIXELS} in all"));
        }
        Ok(())
    }

    fn draw_cel(
        &mut self,
        canvas: &mut RgbaImage,
        frame: &Frame,
        layer: &LayerChunk,
        mut cel: &'a CelChunk<'a>,
    ) -> Result<(), String> {
        let sprite = self.sprite;
        if let CelContent::LinkedCel { frame_position } = cel.content {
            let linked_frame = sprite.frames.get(usize::from(frame_position));
            cel = linked_frame.and_then(|frame| frame.cels.get(&cel.layer_index)).ok_or("the linked cel is missing")?;
        }
        let has_layer_opacity = sprite.header.flags & LAYER_OPACITY_FLAG != 0;
        let opacity = if has_layer_opacity { scale_channel(cel.opacity, layer.opacity) } else { cel.opacity };
        let origin = ivec2(cel.x.into(), cel.y.into());
        let pixel_length = usize::from(sprite.header.color_depth.bpp() / 8);
        let palette = &sprite.palettes[frame.palette_index];
        let transparent_index = Some(sprite.header.transparent_index);
        let transparent_index = transparent_index.filter(|_| !layer.flags.contains(LayerFlags::BACKGROUND));
        let read_pixel = |data: &[u8], index: usize| match (sprite.header.color_depth, &data[index * pixel_length..]) {
            (ColorDepth::Rgba, &[red, green, blue, alpha, ..]) => [red, green, blue, alpha],
            (ColorDepth::Grayscale, &[value, alpha, ..]) => [value, value, value, alpha],
            (ColorDepth::Indexed, &[index, ..]) if Some(index) != transparent_index => palette[usize::from(index)],
            _ => [0; 4],
        };
        match cel.content {
            CelContent::Image(ref image) => {
                let area = IRect::new(origin, ivec2(image.width.into(), image.height.into()));
                self.count_pixels(area.area())?;
                let length = area.area() as usize * pixel_length;
                let data: Cow<[u8]> =
                    if image.compressed { inflate_data(image.data, length)?.into() } else { image.data.into() };
                check_length(&data, length)?;
                let get_pixel = |position: IVec2| read_pixel(&data, position.dot(ivec2(1, area.size().x)) as usize);
                blend_area(canvas, area, layer.blend_mode, opacity, get_pixel);
            }
            // The parser swaps the masks of the two flips.
            CelContent::CompressedTilemap {
                width,
                height,
                bits_per_tile: 32,
                bitmask_tile_id: id_mask,
                bitmask_y_flip: flip_x_mask,
                bitmask_x_flip: flip_y_mask,
                bitmask_diagonal_flip: diagonal_mask,
                data,
            } => {
                let (tileset_id, tile_size) = self.load_tileset(layer, pixel_length)?;
                let cells = IRect::new(IVec2::ZERO, ivec2(width.into(), height.into()));
                let tile_pixel_count = tile_size.as_u64vec2().element_product();
                self.count_pixels(cells.area().saturating_mul(tile_pixel_count))?;
                let entries = inflate_data(data, cells.area() as usize * 4)?;
                check_length(&entries, cells.area() as usize * 4)?;
                let tileset_data = &self.tileset_data[&tileset_id];
                for (cell, entry) in cells.cells().zip(entries.as_chunks().0.iter().copied().map(u32::from_le_bytes)) {
                    let first_pixel = u64::from(entry & id_mask) * tile_pixel_count;
                    if first_pixel >= (tileset_data.len() / pixel_length) as u64 {
                        continue;
                    }
                    let is_flipped = glam::bvec2(entry & flip_x_mask != 0, entry & flip_y_mask != 0);
                    let is_transposed = entry & diagonal_mask != 0 && tile_size.x == tile_size.y;
                    let strides = if is_transposed { ivec2(tile_size.x, 1) } else { ivec2(1, tile_size.x) };
                    let get_pixel = |position: IVec2| {
                        let position = IVec2::select(is_flipped, tile_size - 1 - position, position);
                        read_pixel(tileset_data, first_pixel as usize + position.dot(strides) as usize)
                    };
                    let area = IRect::new(origin + cell * tile_size, tile_size);
                    blend_area(canvas, area, layer.blend_mode, opacity, get_pixel);
                }
            }
            _ => return Err("the cel has an unknown type".into()),
        }
        Ok(())
    }

    /// Adds the tileset of the tilemap `layer` to `tileset_data`, and returns its id and its tile size.
    fn load_tileset(&mut self, layer: &LayerChunk, pixel_length: usize) -> Result<(u32, IVec2), String> {
        let sprite = self.sprite;
        let tileset = sprite.tilesets.iter().find(|tileset| Some(tileset.id) == layer.tileset_index);
        let tileset =
            tileset.filter(|tileset| tileset.width.min(tileset.height) > 0).ok_or("its tileset is missing")?;
        let tile_size = ivec2(tileset.width.into(), tileset.height.into());
        if !self.tileset_data.contains_key(&tileset.id) {
            let tiles = tileset.tiles.as_ref().ok_or("its tileset is in an external file")?;
            let pixel_count = tile_size.as_u64vec2().element_product() * u64::from(tileset.number_of_tiles);
            self.count_pixels(pixel_count)?;
            let data = inflate_data(tiles.data, pixel_count as usize * pixel_length)?;
            check_length(&data, pixel_count as usize * pixel_length)?;
            self.tileset_data.insert(tileset.id, data);
        }
        Ok((tileset.id, tile_size))
    }
}
