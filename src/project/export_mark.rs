//! Distinguishes exports from sources: a single file contains its own checksum, and a directory has a manifest.

use std::collections::BTreeMap;
use std::path::Path;
#[cfg(feature = "editing")]
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::AssetSource;
use super::source::DEFAULT_SOURCE;
#[cfg(feature = "editing")]
use crate::map::{Layout, Map, Slot, Syntax};

/// The file name of the [`Manifest`] in an exported directory.
pub const MANIFEST: &str = ".playtile-export.json";
/// The name of the bundle format, which is also its key in a [`Manifest`].
pub const BUNDLE_FORMAT: &str = "bundle";

const MARK: &str = "Playtile export 1, checksum ";
/// A mark starts within this many bytes of the start of a file.
const HEADER_LENGTH: usize = 160;

/// The files that exports wrote to a directory.
#[derive(Default, Deserialize, Serialize)]
pub struct Manifest {
    /// The version of the manifest format.
    pub version: u32,
    /// Checksums by export and by relative path.
    pub formats: BTreeMap<String, BTreeMap<String, String>>,
}

impl Manifest {
    /// Reads the manifest of `directory`. A missing or invalid manifest lists no files.
    #[cfg(feature = "editing")]
    pub fn read(directory: &Path) -> Self {
        super::files::parse(&directory.join(MANIFEST), |bytes| serde_json::from_slice(bytes)).unwrap_or_default()
    }
}

/// Formats a CRC-32 as marks and manifests store it.
#[cfg(feature = "editing")]
pub fn format_checksum(crc: &flate2::Crc) -> String {
    format!("{:08x}", crc.sum())
}

/// Returns the CRC-32 of `bytes` in hexadecimal.
#[cfg(feature = "editing")]
pub fn compute_checksum(bytes: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    format_checksum(&crc)
}

/// Inserts the mark at `offset`, which must be near the start, as a line enclosed by `prefix` and `suffix`.
#[cfg(feature = "editing")]
pub fn insert_mark(mut bytes: Vec<u8>, offset: usize, prefix: &str, suffix: &str) -> Vec<u8> {
    let checksum = compute_checksum(&bytes[offset..]);
    bytes.splice(offset..offset, format!("{prefix}{MARK}{checksum}{suffix}\n").into_bytes());
    bytes
}

/// Marks a serialized map: with a comment in XML, and with a first key in JSON.
#[cfg(feature = "editing")]
pub fn mark_map(bytes: Vec<u8>, syntax: Syntax) -> Vec<u8> {
    let (prefix, suffix, preceding_byte) = match syntax {
        Syntax::Xml => ("<!-- ", " -->", b'\n'),
        Syntax::Json => (" \"generator\":\"", "\",", b'{'),
    };
    let offset = memchr::memchr(preceding_byte, &bytes).map_or(0, |index| index + 1);
    insert_mark(bytes, offset, prefix, suffix)
}

/// Removes the mark from a map that was read from an export, so that it is saved as a source.
#[cfg(feature = "editing")]
pub fn remove_mark(map: &mut Map) {
    let prolog = &mut map.style.prolog;
    if let Some(start) = prolog.find(&format!("<!-- {MARK}"))
        && let Some((_, rest)) = prolog[start..].split_once("-->")
    {
        *prolog = format!("{}{}", &prolog[..start], rest.trim_start_matches(['\r', '\n']));
    }
    let is_mark = |slot: &Slot| match slot {
        Slot::Unknown(entry) => entry.1.as_str().is_some_and(|text| text.starts_with(MARK)),
        Slot::Known { .. } => false,
    };
    if let Some(layout) = map.form.as_mut().filter(|layout| layout.slots.iter().any(is_mark)) {
        let slots = layout.slots.iter().filter(|slot| !is_mark(slot)).cloned().collect();
        *layout = Arc::new(Layout { syntax: layout.syntax, slots });
    }
}

/// Whether `bytes` are a marked export that matches its checksum.
#[cfg(feature = "editing")]
pub fn is_intact(bytes: &[u8]) -> bool {
    let header = &bytes[..bytes.len().min(HEADER_LENGTH)];
    let Some(offset) = memchr::memmem::find(header, MARK.as_bytes()) else { return false };
    let rest = &bytes[offset + MARK.len()..];
    memchr::memchr(b'\n', rest).is_some_and(|end| rest.starts_with(compute_checksum(&rest[end + 1..]).as_bytes()))
}

/// Whether the file at `path` has a mark, whether or not it has been edited since the export.
pub fn is_marked(path: &Path) -> bool {
    is_marked_in_source(&DEFAULT_SOURCE, path)
}

pub(super) fn is_marked_in_source(source: &dyn AssetSource, path: &Path) -> bool {
    source.read_prefix(path, HEADER_LENGTH).is_ok_and(|header| memchr::memmem::find(&header, MARK.as_bytes()).is_some())
}
