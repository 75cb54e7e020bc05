//! Paths and references, reading from the file system, and atomic writing.

mod paths;
mod reading;
#[cfg(feature = "editing")]
mod scanning;
#[cfg(feature = "editing")]
mod temporary;
#[cfg(feature = "editing")]
mod writing;

pub(crate) use paths::rebase_reference;
pub use paths::{
    SPECIAL_TILESET, absolute, display_path, extension, is_anchored, name, parent_directory, parse_file_url, reference,
    resolve, sort_naturally, stem,
};
#[cfg(feature = "editing")]
pub use paths::{free_name, safe_name};
pub(super) use reading::require_regular_file;
#[cfg(feature = "editing")]
pub use reading::same_file;
pub use reading::{is_file, list, parse, read};
#[cfg(feature = "editing")]
pub(crate) use scanning::{contains_text, read_prefix};
#[cfg(feature = "editing")]
pub use writing::{Staged, write, write_all};
