//! Playtile: a level editor for Tiled maps, and the engine that plays them.
//!
//! A game depends on this crate with `default-features = false`, loads a map or an exported bundle through a
//! [`project::Workspace`], and advances a [`playthrough::Playthrough`] sixty times a second:
//!
//! ```
//! use playtile::engine::{Button, Input, Start};
//! use playtile::playthrough::Playthrough;
//! use playtile::project::{Workspace, starter::STARTERS};
//!
//! let workspace = Workspace::default();
//! let mut playthrough = Playthrough::new(workspace.stage(&STARTERS[0].first_map())?, Start::default());
//! for _ in 0..60 {
//!     playthrough.advance(Input::of(&[Button::Right]), &workspace)?;
//! }
//! assert_eq!(playthrough.tick(), 60);
//! # Ok::<(), playtile::project::Error>(())
//! ```
//!
//! To have its own traits in the editor, it passes its [`engine::Registry`] to `cli::main`.
//! `docs/entities.md` lists the Cargo features.

#[cfg(feature = "editing")]
pub mod auto_layer;
#[cfg(feature = "editing")]
pub mod automap;
#[cfg(feature = "cli")]
pub mod cli;
mod defaults;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod devices;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod editor;
pub mod engine;
#[cfg(feature = "export")]
pub mod export;
pub mod format;
pub mod geometry;
#[cfg(feature = "cli")]
pub mod import;
mod keyword;
pub mod map;
mod parallel;
pub mod player;
pub mod playtest;
pub mod playthrough;
#[doc(hidden)]
pub mod progress;
pub mod project;
pub mod render;
#[cfg(feature = "scripts")]
pub mod script;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod ui;
#[cfg(feature = "web")]
pub mod web;

pub use keyword::Keyword;
#[doc(hidden)]
pub use serde;

/// Text that is usually short, held without an allocation when it is.
pub type Name = compact_str::CompactString;

/// `1 map`, `2 maps`.
#[cfg(feature = "check")]
fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
