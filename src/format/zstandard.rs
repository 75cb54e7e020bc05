//! Zstandard streams: the C library with the feature `native`, and a slower implementation in Rust without it.

#[cfg(feature = "native")]
pub use native::{compress, create_decoder};
#[cfg(not(feature = "native"))]
pub use portable::{compress, create_decoder};
// A feature cannot remove a dependency, so Cargo would report this one as unused.
#[cfg(feature = "native")]
use ruzstd as _;

#[cfg(feature = "native")]
mod native {
    use std::io::{self, Read, Write};

    /// Returns a reader of the decompressed content of all frames in `bytes`.
    pub fn create_decoder(bytes: &[u8]) -> io::Result<impl Read> {
        zstd::Decoder::with_buffer(bytes)
    }

    /// Compresses the `byte_count` bytes that `write` produces. A `level` below 1 selects the default.
    pub fn compress(
        level: i32,
        byte_count: u64,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Vec<u8>> {
        let mut encoder = zstd::Encoder::new(Vec::new(), level.clamp(0, 22))?;
        encoder.set_pledged_src_size(Some(byte_count))?;
        write(&mut encoder)?;
        encoder.finish()
    }
}

#[cfg(any(test, not(feature = "native")))]
mod portable {
    use std::io::{self, Read, Write};

    use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    /// Continues with the next frame at the end of each, which `StreamingDecoder` does not.
    struct MultiFrameDecoder<'a>(StreamingDecoder<&'a [u8], FrameDecoder>);

    impl Read for MultiFrameDecoder<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            loop {
                let byte_count = self.0.read(buffer)?;
                let remaining_bytes = *self.0.get_ref();
                if byte_count > 0 || buffer.is_empty() || remaining_bytes.is_empty() {
                    return Ok(byte_count);
                }
                self.0 = StreamingDecoder::new(remaining_bytes).map_err(io::Error::other)?;
            }
        }
    }

    /// Returns a reader of the decompressed content of all frames in `bytes`.
    pub fn create_decoder(bytes: &[u8]) -> io::Result<impl Read> {
        StreamingDecoder::new(bytes).map(MultiFrameDecoder).map_err(io::Error::other)
    }

    /// Compresses the `byte_count` bytes that `write` produces, at the only level that `ruzstd` implements.
    pub fn compress(
        _level: i32,
        byte_count: u64,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(byte_count as usize);
        write(&mut bytes)?;
        Ok(compress_to_vec(&bytes[..], CompressionLevel::Fastest))
    }
}

#[cfg(all(test, feature = "native"))]
mod tests {
    use std::io::{self, Read};

    use super::{native, portable};

    fn create_cells(cell_count: u32) -> Vec<u8> {
        (0..cell_count).flat_map(|index| (index.wrapping_mul(index) % 251).to_le_bytes()).collect()
    }

    fn compress_natively(bytes: &[u8], level: i32) -> Vec<u8> {
        native::compress(level, bytes.len() as u64, |writer| writer.write_all(bytes)).unwrap()
    }

    fn read_all(decoder: io::Result<impl Read>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        decoder?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    #[test]
    fn each_implementation_reads_what_the_other_writes() {
        for bytes in [0, 1, 100_000].map(create_cells) {
            for level in [-1, 1, 22] {
                assert_eq!(read_all(portable::create_decoder(&compress_natively(&bytes, level))).unwrap(), bytes);
            }
            let compressed = portable::compress(-1, bytes.len() as u64, |writer| writer.write_all(&bytes)).unwrap();
            assert_eq!(read_all(native::create_decoder(&compressed)).unwrap(), bytes);
        }
    }

    #[test]
    fn the_portable_decoder_reads_consecutive_frames() {
        let bytes = create_cells(1000);
        let frames: Vec<_> = bytes.chunks(1500).flat_map(|chunk| compress_natively(chunk, 3)).collect();
        assert_eq!(read_all(portable::create_decoder(&frames)).unwrap(), bytes);
    }

    #[test]
    fn the_portable_decoder_rejects_truncated_data() {
        let compressed = compress_natively(&create_cells(1000), 3);
        for length in 0..compressed.len() {
            assert!(read_all(portable::create_decoder(&compressed[..length])).is_err(), "length {length}");
        }
    }
}
