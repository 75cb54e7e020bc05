//! Which windows are visible, and one-shot requests to the window.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::document::DocumentId;
use super::panel_id::PanelId;
use crate::geometry::IVec2;

/// A window or page that can be opened and closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WindowKind {
    CommandPalette,
    FileFinder,
    KindEditor,
    TypeEditor,
    TilesetEditor,
    RuleEditor,
    TerrainSetup,
    GameSettings,
    Sounds,
    PlayerSettings,
    Shortcuts,
    StartPage,
}

/// A palette that tools take their content from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PaletteTab {
    #[default]
    Tiles,
    Terrains,
    Entities,
    Zones,
}

impl PaletteTab {
    pub fn panel_id(self) -> PanelId {
        match self {
            Self::Tiles => PanelId::Tiles,
            Self::Terrains => PanelId::Terrains,
            Self::Entities => PanelId::Entities,
            Self::Zones => PanelId::Zones,
        }
    }

    /// Returns the palette that the panel `id` shows, if any.
    pub fn from_panel(id: PanelId) -> Option<Self> {
        [Self::Tiles, Self::Terrains, Self::Entities, Self::Zones].into_iter().find(|palette| palette.panel_id() == id)
    }
}

/// The script in the script editor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OpenScript {
    pub document_id: DocumentId,
    /// Asks the editor to move the cursor to this line.
    pub requested_line: Option<u32>,
}

/// The state of the panels that actions can change.
#[derive(Default)]
pub struct Panels {
    /// The directories of recent maps that did not exist at start-up. File dialogs do not start in these.
    pub missing_directories: FxHashSet<PathBuf>,
    /// The palette that was used last. Several can be visible.
    pub palette_tab: PaletteTab,
    /// Asks the inspector to focus the name field of the selected object or layer.
    pub focuses_name: bool,
    /// Asks the tile palette to scroll to the stamp.
    pub reveals_stamp: bool,
    /// Asks the rule editor to show the rule that occupies a cell of a rule map.
    pub requested_rule: Option<(PathBuf, IVec2)>,
    /// Text for the system clipboard, which has to hold some for the window to receive Ctrl+V.
    pub clipboard_text: Option<String>,
    /// `None` while the script editor is closed.
    pub open_script: Option<OpenScript>,
    open_windows: FxHashSet<WindowKind>,
}

impl Panels {
    pub fn is_open(&self, window: WindowKind) -> bool {
        self.open_windows.contains(&window)
    }

    pub fn open_window(&mut self, window: WindowKind) {
        self.open_windows.insert(window);
    }

    /// Returns whether `window` was open.
    pub fn close_window(&mut self, window: WindowKind) -> bool {
        self.open_windows.remove(&window)
    }

    pub fn toggle_window(&mut self, window: WindowKind) {
        if !self.close_window(window) {
            self.open_window(window);
        }
    }

    /// Closes one of the windows that cover the canvas, and returns whether there was any.
    pub fn close_top_window(&mut self) -> bool {
        use WindowKind::{
            GameSettings, KindEditor, PlayerSettings, RuleEditor, Shortcuts, Sounds, StartPage, TerrainSetup,
            TilesetEditor, TypeEditor,
        };
        [
            PlayerSettings,
            Sounds,
            Shortcuts,
            GameSettings,
            TerrainSetup,
            TypeEditor,
            TilesetEditor,
            KindEditor,
            RuleEditor,
            StartPage,
        ]
        .into_iter()
        .any(|window| self.close_window(window))
    }
}
