//! The content of a `.world` file: maps at positions in one plane.

use std::sync::Arc;

use super::{Aside, Name};
use crate::geometry::IVec2;

/// Maps that are arranged side by side. File names are relative to the world's directory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    /// The maps that are listed by name, in drawing order.
    pub maps: Vec<WorldEntry>,
    /// Rules that position the maps of the world's directory by their file names.
    pub patterns: Vec<WorldPattern>,
    /// Whether an editor shows only the maps that touch the edited one.
    pub only_show_adjacent_maps: bool,
    /// The grid that maps snap to, in pixels; zero if there is none.
    pub grid_size: IVec2,
    /// The file as it was read, which the writer patches. It holds the layout and all unknown keys.
    pub source: Aside<Option<Arc<[u8]>>>,
}

/// A map that a [`World`] lists by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldEntry {
    /// The reference to the map's file.
    pub file_name: Name,
    /// The position of the map's origin, in pixels.
    pub position: IVec2,
    /// In pixels; zero if the file omits it.
    pub size: IVec2,
}

/// Positions each map whose file name matches `regexp` at `captures * multiplier + offset`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldPattern {
    /// A regular expression whose two captures are x and y.
    pub regexp: String,
    /// Pixels per unit of the captures.
    pub multiplier: IVec2,
    /// In pixels.
    pub offset: IVec2,
    /// The size of each map, in pixels.
    pub map_size: IVec2,
}
