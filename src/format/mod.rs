//! Bytes to values and back. Nothing here touches the disk.

pub mod art;
pub mod atlas;
pub(crate) mod deflate;
mod error;
#[cfg(feature = "editing")]
mod json_patching;
mod json_text;
pub mod limits;
#[cfg(feature = "check")]
pub mod sound;
#[cfg(feature = "editing")]
mod stamp;
mod tiled;
mod tree;
mod world;
mod zstandard;

pub(crate) use error::excerpt;
pub use error::{FormatError, Result};
#[cfg(feature = "editing")]
pub use stamp::{STAMP_EXTENSION, STAMP_KEY_COUNT, StampFile, StampVariation};
#[cfg(feature = "editing")]
pub use tiled::{TiledProject, write_class_member};
pub use tiled::{
    UPGRADE_NOTE, Written, read_custom_types, read_map, read_object_types, read_template, read_tileset,
    write_fresh_map, write_map, write_template, write_tileset,
};
#[cfg(feature = "export")]
pub(crate) use tiled::{chunk_size, encode_cells};
pub use tree::decode_text;
pub use world::{read_world, write_world};
