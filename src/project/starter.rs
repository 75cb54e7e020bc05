//! The starter projects.

use std::path::PathBuf;

use super::{builtin_path, first_map};

/// A project to start from.
pub struct Starter {
    /// Its name, which is also that of its preset.
    pub name: &'static str,
    /// Its name for menus.
    pub title: &'static str,
    /// What kind of game it is, in a sentence.
    pub about: &'static str,
}

/// Every starter project. The first is the sample that the editor opens with.
pub const STARTERS: &[Starter] = &[
    Starter { name: "platformer", title: "Platformer", about: "Run, jump and stomp through side-view levels." },
    Starter { name: "adventure", title: "Adventure", about: "Explore screen by screen with sword and keys." },
    Starter { name: "tanks", title: "Tanks", about: "Clear walled arenas of enemy tanks." },
];

impl Starter {
    pub(super) fn directory(&self) -> PathBuf {
        builtin_path(&format!("maps/{}", self.name))
    }

    /// The built-in level that it begins with.
    pub fn first_map(&self) -> PathBuf {
        first_map(&self.directory()).unwrap_or_default()
    }
}
