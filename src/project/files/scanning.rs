//! Searching a file without holding it in memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem::Finder;

/// Small enough to stay in the processor's cache.
const BLOCK_BYTES: u64 = 1 << 17;

/// Returns the first `byte_count` bytes of a file, or all of a shorter one.
pub fn read_prefix(path: &Path, byte_count: u64) -> io::Result<Vec<u8>> {
    let mut prefix = Vec::new();
    File::open(path)?.take(byte_count).read_to_end(&mut prefix)?;
    Ok(prefix)
}

/// Returns whether a file contains the ASCII `text`, in UTF-16 or in an encoding that extends ASCII.
pub fn contains_text(path: &Path, text: &str) -> io::Result<bool> {
    // Without the outer zero byte, this matches both byte orders.
    let wide_text: Vec<u8> = text.bytes().flat_map(|byte| [0, byte]).skip(1).collect();
    let finders = [Finder::new(text), Finder::new(&wide_text)];
    let mut file = File::open(path)?;
    let mut block = Vec::with_capacity(BLOCK_BYTES as usize + wide_text.len());
    while file.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)? > 0 {
        if finders.iter().any(|finder| finder.find(&block).is_some()) {
            return Ok(true);
        }
        block.drain(..block.len().saturating_sub(wide_text.len()));
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_found_across_blocks_in_each_encoding() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("file");
        let text = "tiles.png";
        let encodings: [Vec<u8>; 3] = [
            text.into(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for encoded_text in encodings {
            for overlap in 0..=encoded_text.len() {
                std::fs::write(&path, [&vec![b' '; BLOCK_BYTES as usize - overlap][..], &encoded_text].concat())
                    .unwrap();
                assert!(contains_text(&path, text).unwrap());
                assert!(!contains_text(&path, "tiles.jpg").unwrap());
            }
        }
    }
}
