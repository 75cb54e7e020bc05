//! Writes Aseprite files chunk by chunk.
#![allow(dead_code, reason = "each test program uses a part of this")]

use std::io::Write;

pub const VISIBLE: u16 = 1;
pub const IMAGE_LAYER: u16 = 0;
pub const GROUP_LAYER: u16 = 1;
pub const TILEMAP_LAYER: u16 = 2;

pub struct AsepriteFile {
    size: [u16; 2],
    pub bits_per_pixel: u16,
    pub flags: u32,
    /// The duration in milliseconds and the chunks of each frame.
    frames: Vec<(u16, Vec<Vec<u8>>)>,
}

fn encode_words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn encode_dwords(dwords: &[u32]) -> Vec<u8> {
    dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect()
}

fn encode_text(text: &str) -> Vec<u8> {
    [encode_words(&[text.len() as u16]), text.into()].concat()
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl AsepriteFile {
    /// Creates an RGBA file with one empty frame of 100 ms.
    pub fn new(size: [u16; 2]) -> Self {
        Self { size, bits_per_pixel: 32, flags: 1, frames: vec![(100, Vec::new())] }
    }

    /// Creates a file with one layer, and a frame filled with each of `colors`. Frame `n` lasts `100 * (n + 1)` ms.
    pub fn with_colors(size: [u16; 2], colors: &[[u8; 4]]) -> Self {
        let mut file = Self::new(size);
        file.add_layer(VISIBLE, IMAGE_LAYER, 0, 0, 255);
        for (index, color) in (0..).zip(colors) {
            if index > 0 {
                file.add_frame(100 * (index + 1));
            }
            file.add_cel(0, [0, 0], 255, size, &color.repeat(usize::from(size[0]) * usize::from(size[1])));
        }
        file
    }

    pub fn add_frame(&mut self, milliseconds: u16) {
        self.frames.push((milliseconds, Vec::new()));
    }

    fn add_chunk(&mut self, chunk_type: u16, parts: &[&[u8]]) {
        let data = parts.concat();
        let chunk = [encode_dwords(&[data.len() as u32 + 6]), encode_words(&[chunk_type]), data].concat();
        self.frames.last_mut().unwrap().1.push(chunk);
    }

    pub fn add_layer(&mut self, flags: u16, layer_type: u16, depth: u16, blend_mode: u16, opacity: u8) {
        let words = encode_words(&[flags, layer_type, depth, 0, 0, blend_mode]);
        self.add_chunk(0x2004, &[&words, &[opacity, 0, 0, 0], &encode_text("Layer"), &[0; 4]]);
    }

    fn add_cel_chunk(&mut self, layer_index: u16, [x, y]: [i16; 2], opacity: u8, cel_type: u16, content: &[&[u8]]) {
        let position = encode_words(&[layer_index, x as u16, y as u16]);
        self.add_chunk(0x2005, &[&position, &[opacity], &encode_words(&[cel_type]), &[0; 7], &content.concat()]);
    }

    pub fn add_cel(&mut self, layer_index: u16, position: [i16; 2], opacity: u8, size: [u16; 2], pixels: &[u8]) {
        self.add_cel_chunk(layer_index, position, opacity, 2, &[&encode_words(&size), &compress(pixels)]);
    }

    pub fn add_linked_cel(&mut self, layer_index: u16, frame_index: u16) {
        self.add_cel_chunk(layer_index, [0, 0], 255, 1, &[&encode_words(&[frame_index])]);
    }

    /// Adds one row of tiles. Bit 31 of an entry flips it horizontally.
    pub fn add_tilemap_cel(&mut self, layer_index: u16, entries: &[u32]) {
        let masks = encode_dwords(&[0x1fff_ffff, 1 << 31, 1 << 30, 1 << 29]);
        let header = encode_words(&[entries.len() as u16, 1, 32]);
        self.add_cel_chunk(
            layer_index,
            [0, 0],
            255,
            3,
            &[&header, &masks, &[0; 10], &compress(&encode_dwords(entries))],
        );
    }

    pub fn add_tileset(&mut self, tile_size: [u16; 2], tile_count: u32, pixels: &[u8]) {
        let data = compress(pixels);
        let header = [encode_dwords(&[0, 2, tile_count]), encode_words(&tile_size), vec![0; 16], encode_text("Tiles")];
        self.add_chunk(0x2023, &[&header.concat(), &encode_dwords(&[data.len() as u32]), &data]);
    }

    pub fn add_palette(&mut self, colors: &[[u8; 4]]) {
        let header = encode_dwords(&[colors.len() as u32, 0, colors.len() as u32 - 1, 0, 0]);
        let entries = Vec::from_iter(colors.iter().flat_map(|color| [0, 0].iter().chain(color)).copied());
        self.add_chunk(0x2019, &[&header, &entries]);
    }

    pub fn add_tag(&mut self, name: &str, frames: [u16; 2], direction: u8) {
        self.add_chunk(0x2018, &[&[1], &[0; 9], &encode_words(&frames), &[direction], &[0; 12], &encode_text(name)]);
    }

    /// `bounds` is x, y, width and height.
    pub fn add_slice(&mut self, name: &str, bounds: [u32; 4], pivot: [u32; 2]) {
        let key = encode_dwords(&[&[0][..], &bounds[..], &pivot[..]].concat());
        self.add_chunk(0x2022, &[&encode_dwords(&[1, 2, 0]), &encode_text(name), &key]);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let words = encode_words(&[0xa5e0, self.frames.len() as u16, self.size[0], self.size[1], self.bits_per_pixel]);
        let mut bytes = [vec![0; 4], words, encode_dwords(&[self.flags])].concat();
        bytes.resize(128, 0);
        for (milliseconds, chunks) in &self.frames {
            bytes.extend(encode_dwords(&[chunks.concat().len() as u32 + 16]));
            bytes.extend(encode_words(&[0xf1fa, chunks.len() as u16, *milliseconds, 0, 0, 0]));
            bytes.extend(chunks.concat());
        }
        let length = bytes.len() as u32;
        bytes[..4].copy_from_slice(&length.to_le_bytes());
        bytes
    }
}
