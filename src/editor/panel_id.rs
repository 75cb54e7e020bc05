//! The identifiers of the docked panels, and their default positions.

use serde::{Deserialize, Serialize};

crate::keywords! {
    /// Identifies a docked panel. `settings.json` stores the words.
    PanelId {
        Layers = "layers",
        Tiles = "tiles",
        Terrains = "terrains",
        Entities = "entities",
        Zones = "zones",
        Library = "library",
        Inspector = "inspector",
        Objects = "objects",
        Map = "map",
        History = "history",
        Files = "files",
        Minimap = "minimap",
        Problems = "problems",
        Playtests = "playtests",
        Runs = "runs",
        Changes = "changes",
        Find = "find",
    }
}

/// An edge of the canvas at which panels are docked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DockSide {
    Left,
    Right,
    Bottom,
}

/// The weight of a group within its strip, and its tabs.
type DefaultGroup = (f32, &'static [PanelId]);

/// The default layout, which has to list every panel once. Groups at the bottom start closed.
pub const DEFAULT_STRIPS: &[(DockSide, &[DefaultGroup])] = &[
    (
        DockSide::Left,
        &[
            (0.32, &[PanelId::Layers]),
            (0.68, &[PanelId::Tiles, PanelId::Terrains, PanelId::Entities, PanelId::Zones, PanelId::Library]),
        ],
    ),
    (
        DockSide::Right,
        &[
            (0.82, &[PanelId::Inspector, PanelId::Objects, PanelId::Map, PanelId::History, PanelId::Files]),
            (0.18, &[PanelId::Minimap]),
        ],
    ),
    (
        DockSide::Bottom,
        &[(1.0, &[PanelId::Problems, PanelId::Playtests, PanelId::Runs, PanelId::Changes, PanelId::Find])],
    ),
];
