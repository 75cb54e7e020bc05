//! One compressed stream from pieces that are compressed side by side.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use simd_adler32::Adler32;

/// What stands around the compressed data, which also decides the checksum.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    Zlib,
    Gzip,
}

/// Takes the bytes of one piece.
pub struct Packer {
    encoder: DeflateEncoder<Vec<u8>>,
    wrapper: Wrapper,
    adler: Adler32,
    crc: Crc,
}

/// A part of a stream, which refers to nothing before it and ends on a whole byte.
pub struct Piece {
    bytes: Vec<u8>,
    length: u64,
    adler: u32,
    crc: Crc,
}

impl Packer {
    pub fn new(wrapper: Wrapper, level: u32) -> Self {
        let encoder = DeflateEncoder::new(Vec::new(), Compression::new(level));
        Self { encoder, wrapper, adler: Adler32::new(), crc: Crc::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.wrapper {
            Wrapper::Zlib => self.adler.write(bytes),
            Wrapper::Gzip => self.crc.update(bytes),
        }
        self.encoder.write_all(bytes)
    }

    pub fn finish(self, is_last: bool) -> io::Result<Piece> {
        let length = self.encoder.total_in();
        let bytes = if is_last { self.encoder.finish() } else { self.encoder.flush_finish() }?;
        Ok(Piece { bytes, length, adler: self.adler.finish(), crc: self.crc })
    }
}

impl Wrapper {
    /// The whole stream.
    pub fn join(self, pieces: Vec<Piece>) -> Vec<u8> {
        self.wrap_pieces(pieces).concat()
    }

    /// The consecutive parts of the stream: header, data of each piece, and checksum.
    pub fn wrap_pieces(self, pieces: Vec<Piece>) -> Vec<Vec<u8>> {
        let mut parts = vec![match self {
            Self::Zlib => vec![0x78, 0x9c],
            Self::Gzip => vec![0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff],
        }];
        let mut adler = 1;
        let mut crc = Crc::new();
        for piece in pieces {
            parts.push(piece.bytes);
            adler = join_adler32(adler, piece.adler, piece.length);
            crc.combine(&piece.crc);
        }
        parts.push(match self {
            Self::Zlib => adler.to_be_bytes().into(),
            Self::Gzip => [crc.sum(), crc.amount()].map(u32::to_le_bytes).concat(),
        });
        parts
    }
}

#[cfg(feature = "raster")]
impl Piece {
    pub fn get_byte_count(&self) -> u64 {
        self.bytes.len() as u64
    }
}

/// The Adler-32 of two runs of bytes, from that of each and the length of the second.
fn join_adler32(first: u32, second: u32, length: u64) -> u32 {
    const MODULUS: u64 = 65521;
    let [(a1, b1), (a2, b2)] = [first, second].map(|sum| (u64::from(sum & 0xffff), u64::from(sum >> 16)));
    let gained = (a1 + MODULUS - 1) % MODULUS;
    (((b1 + b2 + length % MODULUS * gained) % MODULUS) << 16 | ((gained + a2) % MODULUS)) as u32
}
