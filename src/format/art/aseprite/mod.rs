//! Reads an Aseprite file.
//!
//! Only the chunk parsers of `aseprite_loader` are used. Its renderer lacks cel opacity, hidden groups, z-indices and
//! tilemaps, and its file parser rejects palettes of more than 256 colors.

mod blend;
mod render;
mod sheet;

use std::collections::BTreeMap;

use aseprite_loader::binary::chunks::cel::{CelChunk, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::{LayerChunk, parse_layer_chunk};
use aseprite_loader::binary::chunks::old_palette::parse_old_palette_chunk;
use aseprite_loader::binary::chunks::palette::parse_palette_entry;
use aseprite_loader::binary::chunks::slice::{SliceChunk, parse_slice_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::{TilesetChunk, parse_tileset_chunk};
use aseprite_loader::binary::header::{Header, parse_header};

use super::check_image_size;
use crate::geometry::IVec2;

const HEADER_BYTES: usize = 128;
const FRAME_HEADER_BYTES: usize = 16;
const CHUNK_HEADER_BYTES: usize = 6;
const PALETTE_HEADER_BYTES: usize = 20;

const OLD_PALETTE_CHUNK: u16 = 0x0004;
const LAYER_CHUNK: u16 = 0x2004;
const CEL_CHUNK: u16 = 0x2005;
const TAGS_CHUNK: u16 = 0x2018;
const PALETTE_CHUNK: u16 = 0x2019;
const SLICE_CHUNK: u16 = 0x2022;
const TILESET_CHUNK: u16 = 0x2023;

type Palette = [[u8; 4]; 256];

struct Frame<'a> {
    milliseconds: u16,
    /// By layer index.
    cels: BTreeMap<u16, CelChunk<'a>>,
    /// The index in [`Sprite::palettes`].
    palette_index: usize,
}

pub struct Sprite<'a> {
    header: Header,
    size: IVec2,
    /// From bottom to top, each group before its children.
    layers: Vec<LayerChunk<'a>>,
    frames: Vec<Frame<'a>>,
    /// One for each frame that changes the palette.
    palettes: Vec<Palette>,
    tilesets: Vec<TilesetChunk<'a>>,
    tags: Vec<Tag<'a>>,
    slices: Vec<SliceChunk<'a>>,
}

fn format_error(cause: impl std::fmt::Display) -> String {
    format!("the Aseprite file cannot be read ({cause})")
}

fn read_header(bytes: &[u8]) -> Result<(Header, IVec2), String> {
    let (_, header) = parse_header(bytes).map_err(|_| format_error("its header is truncated or invalid"))?;
    if header.width == 0 || header.height == 0 || header.frames == 0 {
        return Err(format_error("its width, height or frame count is 0"));
    }
    Ok((header, check_image_size(header.width.into(), header.height.into())?))
}

pub fn decode_size(bytes: &[u8]) -> Result<IVec2, String> {
    Ok(read_header(bytes)?.1)
}

/// Removes a frame or chunk, which starts with its length and has a header of `header_length` bytes, from `bytes`.
fn take_block<'a>(bytes: &mut &'a [u8], header_length: usize) -> Option<(&'a [u8], &'a [u8])> {
    let length = u32::from_le_bytes(*bytes.first_chunk()?) as usize;
    bytes.split_off(..length)?.split_at_checked(header_length)
}

/// Applies a palette chunk, ignoring the entries that no pixel can refer to.
fn update_palette(palette: &mut Palette, data: &[u8]) -> Option<()> {
    let (header, mut entries) = data.split_at_checked(PALETTE_HEADER_BYTES)?;
    let read_index = |offset: usize| Some(u32::from_le_bytes(*header[offset..].first_chunk()?) as usize);
    for index in read_index(4)?..=read_index(8)?.min(palette.len() - 1) {
        let (remaining_entries, entry) = parse_palette_entry(entries).ok()?;
        palette[index] = [entry.color.red, entry.color.green, entry.color.blue, entry.color.alpha];
        entries = remaining_entries;
    }
    Some(())
}

fn update_old_palette(palette: &mut Palette, data: &[u8]) -> Option<()> {
    let mut index = 0;
    for packet in parse_old_palette_chunk(data).ok()?.1.packets {
        index += usize::from(packet.entries_to_skip);
        for color in packet.colors {
            *palette.get_mut(index)? = [color.red, color.green, color.blue, u8::MAX];
            index += 1;
        }
    }
    Some(())
}

impl<'a> Sprite<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let (header, size) = read_header(bytes)?;
        let mut sprite = Self {
            header,
            size,
            layers: Vec::new(),
            frames: Vec::new(),
            palettes: vec![[[0; 4]; 256]],
            tilesets: Vec::new(),
            tags: Vec::new(),
            slices: Vec::new(),
        };
        let mut frame_bytes = &bytes[HEADER_BYTES..];
        for number in 1..=header.frames {
            let frame = sprite.read_frame(&mut frame_bytes);
            sprite.frames.push(frame.ok_or_else(|| format_error(format!("frame {number} is truncated or invalid")))?);
        }
        Ok(sprite)
    }

    /// Reads the frame at the start of `bytes`, and adds its definitions to the sprite.
    fn read_frame(&mut self, bytes: &mut &'a [u8]) -> Option<Frame<'a>> {
        let (frame_header, mut chunks) = take_block(bytes, FRAME_HEADER_BYTES)?;
        let mut palette = *self.palettes.last()?;
        let mut has_new_palette = false;
        let mut cels = BTreeMap::new();
        while !chunks.is_empty() {
            let (chunk_header, data) = take_block(&mut chunks, CHUNK_HEADER_BYTES)?;
            match u16::from_le_bytes(*chunk_header.last_chunk()?) {
                LAYER_CHUNK => self.layers.push(parse_layer_chunk(data).ok()?.1),
                TAGS_CHUNK => self.tags.extend(parse_tags_chunk(data).ok()?.1.tags),
                SLICE_CHUNK => self.slices.push(parse_slice_chunk(data).ok()?.1),
                TILESET_CHUNK => self.tilesets.push(parse_tileset_chunk(data).ok()?.1),
                CEL_CHUNK => {
                    let (_, cel) = parse_cel_chunk(data).ok()?;
                    cels.insert(cel.layer_index, cel);
                }
                PALETTE_CHUNK => {
                    update_palette(&mut palette, data)?;
                    has_new_palette = true;
                }
                OLD_PALETTE_CHUNK if !has_new_palette => update_old_palette(&mut palette, data)?,
                _ => {}
            }
        }
        if self.palettes.last() != Some(&palette) {
            self.palettes.push(palette);
        }
        let milliseconds = u16::from_le_bytes(*frame_header[8..].first_chunk()?);
        Some(Frame { milliseconds, cels, palette_index: self.palettes.len() - 1 })
    }
}
