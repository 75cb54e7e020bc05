//! Tile numbers to and from CSV, base64 and the compressed forms.

use std::io::{self, Read, Write};

use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig, STANDARD};

use crate::format::deflate::{Packer, Wrapper};
use crate::format::{FormatError, Result, excerpt, zstandard};
use crate::geometry::IRect;
use crate::map::{CHUNK_SIDE, CellEncoding, Gid, TileGrid};
use crate::parallel::map_in_parallel;

/// About this many cells are compressed as one piece of work.
const PIECE_CELLS: i32 = 1 << 19;
/// The level of zlib and gzip where a map names none. With this compressor, it gives the size that Tiled's does.
const USUAL_LEVEL: u32 = 7;

const TOLERANT: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Decodes base64 that may be broken over lines.
pub fn decode_base64(text: &str) -> Result<Vec<u8>> {
    let text = text.trim_ascii();
    let decoded = match memchr::memchr2(b'\n', b' ', text.as_bytes()) {
        None => TOLERANT.decode(text),
        Some(_) => TOLERANT.decode(text.split_ascii_whitespace().collect::<String>()),
    };
    decoded.map_err(|error| FormatError::new(format!("its base64 text is damaged ({error})")))
}

pub fn encode_base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

pub fn wrong_count(more_or_fewer: &str, area: IRect) -> FormatError {
    FormatError::new(format!("it has {more_or_fewer} tiles than its size of {}×{}", area.size().x, area.size().y))
}

/// Fills `area` a band of rows at a time, so that no more than a band is ever held besides the grid.
fn fill(grid: &mut TileGrid, area: IRect, mut next: impl FnMut(&mut [Gid]) -> Result<()>) -> Result<()> {
    let mut band = Vec::new();
    for part in area.bands(CHUNK_SIDE) {
        band.resize(part.area() as usize, Gid::EMPTY);
        next(&mut band)?;
        grid.write(part, &band);
    }
    Ok(())
}

/// Reads the cells of `area` from the text of a layer or chunk. An error's line is counted within `text`.
pub fn decode(text: &str, encoding: CellEncoding, area: IRect, grid: &mut TileGrid) -> Result<()> {
    if matches!(encoding, CellEncoding::Csv | CellEncoding::Xml) {
        return decode_csv(text, area, grid);
    }
    let bytes = decode_base64(text)?;
    let damaged = |error: io::Error| FormatError::new(format!("its compressed data is damaged ({error})"));
    let mut stream: Box<dyn Read> = match (encoding, &bytes[..]) {
        (CellEncoding::Zstd, bytes) => Box::new(zstandard::create_decoder(bytes).map_err(damaged)?),
        (CellEncoding::Base64, bytes) => Box::new(bytes),
        // Tiled takes either header under either name, so such files exist.
        (_, bytes @ [0x1f, 0x8b, ..]) => Box::new(flate2::bufread::GzDecoder::new(bytes)),
        (_, bytes) => Box::new(flate2::bufread::ZlibDecoder::new(bytes)),
    };
    fill(grid, area, |band| {
        stream.read_exact(bytemuck::cast_slice_mut(band)).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => wrong_count("fewer", area),
            _ => damaged(error),
        })?;
        band.iter_mut().for_each(|gid| gid.0 = u32::from_le(gid.0));
        Ok(())
    })?;
    match stream.read(&mut [0]).map_err(damaged)? {
        0 => Ok(()),
        _ => Err(wrong_count("more", area)),
    }
}

fn decode_csv(text: &str, area: IRect, grid: &mut TileGrid) -> Result<()> {
    let mut rest = text.as_bytes();
    fill(grid, area, |band| {
        for gid in band {
            (gid.0, rest) = match short_number(rest).or_else(|| any_number(rest)) {
                Some(found) => found,
                None if rest.trim_ascii_start().is_empty() => return Err(wrong_count("fewer", area)),
                None => {
                    let rest = text[text.len() - rest.len()..].trim_ascii_start();
                    let word = excerpt(rest.split([',', '\n']).next().unwrap_or_default());
                    return Err(FormatError::near(text, rest, format!("{word} is not a tile number")));
                }
            };
        }
        Ok(())
    })?;
    if rest.trim_ascii_start().is_empty() { Ok(()) } else { Err(wrong_count("more", area)) }
}

/// The usual case, up to four digits and a comma, read without a branch on the number of digits.
#[inline]
fn short_number(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let values = u64::from_le_bytes(*bytes.first_chunk()?) ^ 0x3030_3030_3030_3030;
    let not_digits = (values | values.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
    let length = not_digits.trailing_zeros() as usize / 8;
    if !(1..=4).contains(&length) || bytes[length] != b',' {
        return None;
    }
    let digits = (values as u32) << (32 - 8 * length);
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff;
    Some(((pairs & 0xff) * 100 + (pairs >> 16), &bytes[length + 1..]))
}

/// A number with the space around it and its comma, and what follows.
fn any_number(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let bytes = bytes.trim_ascii_start();
    let (digits, after) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number = digits.iter().try_fold(0_u32, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
    match after.trim_ascii_start() {
        _ if digits.is_empty() => None,
        [b',', rest @ ..] => Some((number, rest)),
        rest => (rest.is_empty() || rest.len() < after.len()).then_some((number, rest)),
    }
}

/// Passes the bytes of `area` to `sink`, a band of rows at a time.
fn pour(grid: &TileGrid, area: IRect, mut sink: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut band = Vec::new();
    area.bands(CHUNK_SIDE).try_for_each(|part| {
        grid.read(part, &mut band);
        band.iter_mut().for_each(|gid| gid.0 = gid.0.to_le());
        sink(bytemuck::cast_slice(&band))
    })
}

fn deflate(grid: &TileGrid, area: IRect, wrapper: Wrapper, level: i32) -> io::Result<Vec<u8>> {
    let level = u32::try_from(level).map_or(USUAL_LEVEL, |level| level.min(9));
    let mut bands: Vec<_> = area.bands((PIECE_CELLS / area.size().x.max(1)).max(CHUNK_SIDE)).collect();
    if bands.is_empty() {
        bands.push(area);
    }
    let pieces: io::Result<_> = map_in_parallel(bands, |band| {
        let mut packer = Packer::new(wrapper, level);
        pour(grid, band, |bytes| packer.write(bytes))?;
        packer.finish(band.max.y == area.max.y)
    });
    Ok(wrapper.join(pieces?))
}

/// The cells of `area` as base64, compressed as `encoding` says. A negative `level` is the usual one.
pub fn encode(grid: &TileGrid, area: IRect, encoding: CellEncoding, level: i32) -> io::Result<String> {
    let mut bytes = Vec::new();
    match encoding {
        CellEncoding::Zlib => bytes = deflate(grid, area, Wrapper::Zlib, level)?,
        CellEncoding::Gzip => bytes = deflate(grid, area, Wrapper::Gzip, level)?,
        CellEncoding::Zstd => {
            bytes =
                zstandard::compress(level, area.area() * 4, |writer| pour(grid, area, |band| writer.write_all(band)))?;
        }
        _ => pour(grid, area, |band| bytes.write_all(band))?,
    }
    Ok(encode_base64(&bytes))
}
