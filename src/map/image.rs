//! References to pictures.

use std::sync::Arc;

use super::Name;
use crate::geometry::{Color, IVec2};

/// A picture as a map or tileset names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// A path relative to the file that holds this reference. Empty if the picture is embedded.
    pub source: Name,
    /// The picture's size when the file was saved, or zero. The picture itself is the authority.
    pub size: IVec2,
    /// The size that the picture was found to have, where a collection does not give it.
    pub measured: super::Aside<IVec2>,
    /// Pixels of this colour are transparent.
    pub color_key: Option<Color>,
    /// The picture itself, where the file holds it.
    pub embedded: Option<EmbeddedImage>,
}

/// A picture file stored inside a map or tileset.
#[derive(Clone, Debug, PartialEq)]
pub struct EmbeddedImage {
    /// A file extension, such as `png`.
    pub format: Name,
    /// The whole picture file.
    pub bytes: Arc<[u8]>,
}

impl Image {
    /// A reference to a file, without a colour key.
    pub fn new(source: &str, size: IVec2) -> Self {
        Self { source: source.into(), size, ..Self::default() }
    }

    /// Whether it names no picture at all.
    pub fn is_blank(&self) -> bool {
        self.source.is_empty() && self.embedded.is_none()
    }
}
