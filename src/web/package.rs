//! The data that a page carries: a line of JSON, followed by the contents of a bundle's files.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::project::{Error, MemorySource, Result};

/// What a bundle does not tell about its source. Saved runs need it, because they are replayed in the project.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The file name of the bundled start map.
    pub start: String,
    /// The preset that overrode the project's at export.
    pub preset: Option<String>,
    /// The path of each source map relative to the project's directory, by its file name in the bundle.
    pub maps: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    manifest: Manifest,
    file_lengths: Vec<(String, usize)>,
}

/// A whole game.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// The source of the game.
    pub manifest: Manifest,
    /// The content of each file, by its path.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Package {
    /// Serializes the package.
    pub fn to_bytes(&self) -> Vec<u8> {
        let file_lengths = self.files.iter().map(|(path, content)| (path.clone(), content.len())).collect();
        let header = Header { manifest: self.manifest.clone(), file_lengths };
        let mut bytes = serde_json::to_vec(&header).expect("every map key in a manifest is a string");
        bytes.push(b'\n');
        for content in self.files.values() {
            bytes.extend_from_slice(content);
        }
        bytes
    }

    /// Parses the output of [`Self::to_bytes`].
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let describe_error = |cause: String| Error::new(Path::new("index.html"), format!("invalid game data: {cause}"));
        let (header, mut remaining) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |index| index + 1));
        let Header { manifest, file_lengths } =
            serde_json::from_slice(header).map_err(|error| describe_error(error.to_string()))?;
        let mut files = BTreeMap::new();
        for (path, length) in file_lengths {
            let Some(content) = remaining.split_off(..length) else {
                return Err(describe_error(format!("{path} has {} bytes, expected {length}", remaining.len())));
            };
            files.insert(path, content.to_vec());
        }
        Ok(Self { manifest, files })
    }

    /// Returns the files as an asset source.
    pub fn into_source(self) -> MemorySource {
        self.files.into_iter().collect()
    }
}
