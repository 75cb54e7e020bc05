//! Validates WAV and Ogg Vorbis files, without decoding their samples.

use std::borrow::Cow;

use super::{FormatError, Result};

/// The limit on samples per channel in one file: 11 minutes at 48 kHz, which decode to 256 MiB.
pub const MAX_FRAME_COUNT: u64 = 1 << 25;
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 3000..=384_000;
const WAV_PCM: u32 = 1;
const WAV_FLOAT: u32 = 3;
const WAV_EXTENSIBLE: u32 = 0xfffe;
/// A program that writes to a pipe cannot know the length of its data, and declares at least this.
const WAV_UNKNOWN_LENGTH: u32 = 0x7fff_0000;
const OGG_HEADER_LENGTH: usize = 27;
const OGG_END_OF_STREAM: u8 = 4;

/// The format of a valid sound file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SoundInfo {
    /// 1 or 2.
    pub channel_count: u32,
    /// Frames per second.
    pub sample_rate: u32,
    /// The number of samples in each channel.
    pub frame_count: u64,
}

/// Returns the format of a sound file, or why it cannot be played. The content decides the format, not the name.
pub fn read_sound_info(bytes: &[u8]) -> Result<SoundInfo> {
    let info = if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WAVE") {
        read_wav(bytes)?.info
    } else if bytes.starts_with(b"OggS") {
        read_ogg_info(bytes)?
    } else {
        return Err(FormatError::new("expected a WAV or Ogg Vorbis file, found neither signature"));
    };
    let SoundInfo { channel_count, sample_rate, frame_count } = info;
    Err(FormatError::new(if !(1..=2).contains(&channel_count) {
        format!("sound has {channel_count} channels, expected 1 or 2")
    } else if !SAMPLE_RATES.contains(&sample_rate) {
        format!("sample rate is {sample_rate} Hz, expected {} to {}", SAMPLE_RATES.start(), SAMPLE_RATES.end())
    } else if frame_count == 0 {
        "sound has no samples".into()
    } else if frame_count > MAX_FRAME_COUNT {
        format!("sound has {frame_count} samples per channel, over the limit of {MAX_FRAME_COUNT}")
    } else {
        return Ok(info);
    }))
}

/// Validates a sound file, and returns it in a form that a strict decoder reads: a WAV file gets correct lengths, and
/// loses all chunks but its format and its samples.
pub fn normalize_sound(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    read_sound_info(bytes)?;
    if bytes.starts_with(b"OggS") {
        return Ok(bytes.into());
    }
    let Wav { info, encoding, bit_depth, samples } = read_wav(bytes)?;
    let frame_length = info.channel_count * bit_depth / 8;
    let data_length = info.frame_count as u32 * frame_length;
    let header = [
        *b"RIFF",
        (36 + data_length).to_le_bytes(),
        *b"WAVE",
        *b"fmt ",
        16_u32.to_le_bytes(),
        (encoding | info.channel_count << 16).to_le_bytes(),
        info.sample_rate.to_le_bytes(),
        (info.sample_rate * frame_length).to_le_bytes(),
        (frame_length | bit_depth << 16).to_le_bytes(),
        *b"data",
        data_length.to_le_bytes(),
    ];
    Ok([header.as_flattened(), &samples[..data_length as usize]].concat().into())
}

fn get_range(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
        let actual_length = bytes.len().saturating_sub(offset);
        FormatError::new(format!("sound is truncated: expected {length} more bytes, found {actual_length}"))
    })
}

/// Reads a little-endian integer of `length` bytes, at most 4.
fn read_integer(bytes: &[u8], offset: usize, length: usize) -> Result<u32> {
    Ok(get_range(bytes, offset, length)?.iter().rfold(0, |value, byte| value << 8 | u32::from(*byte)))
}

struct Wav<'a> {
    info: SoundInfo,
    /// [`WAV_PCM`] or [`WAV_FLOAT`].
    encoding: u32,
    bit_depth: u32,
    samples: &'a [u8],
}

fn read_wav(bytes: &[u8]) -> Result<Wav<'_>> {
    let mut format_chunk = None;
    let mut offset = 12;
    let samples = loop {
        let chunk_id = get_range(bytes, offset, 4)?;
        let chunk = match read_integer(bytes, offset + 4, 4)? {
            WAV_UNKNOWN_LENGTH.. if chunk_id == b"data" => &bytes[offset + 8..],
            length => get_range(bytes, offset + 8, length as usize)?,
        };
        match chunk_id {
            b"data" => break chunk,
            b"fmt " => format_chunk = Some(chunk),
            _ => {}
        }
        offset += 8 + chunk.len().next_multiple_of(2);
    };
    let format_chunk = format_chunk.ok_or_else(|| FormatError::new("WAV file has no `fmt ` chunk before its data"))?;
    let encoding = match read_integer(format_chunk, 0, 2)? {
        WAV_EXTENSIBLE => read_integer(format_chunk, 24, 2)?,
        encoding => encoding,
    };
    let bit_depth = read_integer(format_chunk, 14, 2)?;
    if !matches!((encoding, bit_depth), (WAV_PCM, 8 | 16 | 24 | 32) | (WAV_FLOAT, 32)) {
        return Err(FormatError::new(format!(
            "WAV encoding is {encoding} with {bit_depth} bits, expected PCM with 8, 16, 24 or 32 bits, or 32-bit floats"
        )));
    }
    let channel_count = read_integer(format_chunk, 2, 2)?;
    let frame_count = samples.len() as u64 / u64::from(channel_count * bit_depth / 8).max(1);
    let info = SoundInfo { channel_count, sample_rate: read_integer(format_chunk, 4, 4)?, frame_count };
    Ok(Wav { info, encoding, bit_depth, samples })
}

/// Returns the CRC-32 of an Ogg page, in which the checksum field counts as zero.
fn compute_page_checksum(page: &[u8]) -> u32 {
    static TABLE: std::sync::LazyLock<[u32; 256]> = std::sync::LazyLock::new(|| {
        std::array::from_fn(|byte| (0..8).fold((byte as u32) << 24, |crc, _| (crc << 1) ^ ((crc >> 31) * 0x04c1_1db7)))
    });
    let table = &*TABLE;
    let bytes = page[..22].iter().chain(&[0; 4]).chain(&page[26..]);
    bytes.fold(0, |crc, byte| (crc << 8) ^ table[usize::from((crc >> 24) as u8 ^ byte)])
}

fn read_ogg_info(bytes: &[u8]) -> Result<SoundInfo> {
    let identification = get_range(bytes, OGG_HEADER_LENGTH + read_integer(bytes, 26, 1)? as usize, 8)?;
    if !identification.starts_with(b"\x01vorbis") {
        let codec = if identification == b"OpusHead" { "Opus" } else { "another codec" };
        return Err(FormatError::new(format!("expected Vorbis in the Ogg file, found {codec}")));
    }
    let header = &bytes[OGG_HEADER_LENGTH + usize::from(bytes[26])..];
    let mut frame_count = 0;
    let mut offset = 0;
    while offset < bytes.len() {
        let segment_count = read_integer(bytes, offset + 26, 1)? as usize;
        let segment_lengths = get_range(bytes, offset + OGG_HEADER_LENGTH, segment_count)?;
        let body_length: usize = segment_lengths.iter().copied().map(usize::from).sum();
        let page = get_range(bytes, offset, OGG_HEADER_LENGTH + segment_count + body_length)?;
        if compute_page_checksum(page) != read_integer(page, 22, 4)? {
            return Err(FormatError::new(format!("Ogg page at byte {offset} is corrupt: its checksum does not match")));
        }
        // The granule position is -1 on a page in which no packet ends.
        let granule_position = i64::from(read_integer(page, 10, 4)?) << 32 | i64::from(read_integer(page, 6, 4)?);
        frame_count = frame_count.max(granule_position.max(0) as u64);
        offset += page.len();
        if page[5] & OGG_END_OF_STREAM != 0 {
            break;
        }
    }
    if bytes[offset..].starts_with(b"OggS") {
        return Err(FormatError::new("Ogg file has several streams, expected one"));
    }
    Ok(SoundInfo {
        channel_count: read_integer(header, 11, 1)?,
        sample_rate: read_integer(header, 12, 4)?,
        frame_count,
    })
}
