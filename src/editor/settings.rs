//! The user's settings. None of them is stored in a map or a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::notifications::Notifications;
use super::panel_id::PanelId;
use super::panel_layout::PanelLayout;
use super::view::viewport::Viewport;
use crate::format::{self, FormatError};
use crate::geometry::IVec2;
use crate::project::{ExportTarget, files, is_builtin};

const FORMAT_VERSION: u32 = 1;
const MAX_RECENT_FILES: usize = 12;

/// The directories of the user's settings and recovery files.
#[derive(Clone, Debug)]
pub struct UserDirectories {
    pub config: PathBuf,
    pub state: PathBuf,
}

impl UserDirectories {
    /// Returns the platform's directories for the current user.
    pub fn find() -> Option<Self> {
        let directories = directories::ProjectDirs::from("", "", "playtile")?;
        let state = directories.state_dir().unwrap_or(directories.data_local_dir());
        Some(Self { config: directories.config_dir().into(), state: state.into() })
    }

    pub fn get_settings_path(&self) -> PathBuf {
        self.config.join("settings.json")
    }
}

/// The state of a tab that is restored when its map is opened again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredView {
    pub viewport: Viewport,
    /// The index of the current layer in drawing order.
    #[serde(rename = "layer")]
    pub layer_index: usize,
    /// The last export of a map that has no project file to record it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_export: Option<ExportTarget>,
}

/// The sizes of a new map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewMapSizes {
    /// In cells.
    pub size: IVec2,
    /// In pixels.
    pub tile_size: IVec2,
}

/// The content of `settings.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    /// Whether the light theme is used.
    pub light: bool,
    /// The scale of the interface.
    pub scale: f32,
    pub grid: bool,
    pub snap: bool,
    /// Whether all automapping rules follow edits. Those of auto-layers always do.
    pub automap_while_drawing: bool,
    pub labels: bool,
    pub collision: bool,
    pub dim_others: bool,
    pub animate: bool,
    /// Whether layers shift by their parallax factors while editing.
    pub parallax: bool,
    pub trail: bool,
    pub jump_guide: bool,
    pub camera_frame: bool,
    pub panels: bool,
    pub panel_layout: PanelLayout,
    /// The size of the window, by dimension.
    pub layout: BTreeMap<String, f32>,
    /// The values that were last entered in the New Map form.
    pub new_map: Option<NewMapSizes>,
    /// Recently opened maps, latest first.
    pub recent: Vec<PathBuf>,
    /// The maps of the tabs.
    pub open: Vec<PathBuf>,
    /// The map of the active tab.
    pub front: Option<PathBuf>,
    pub views: IndexMap<PathBuf, StoredView>,
    /// The command line of "Run in My Game".
    pub game_command: String,
    /// The export targets outside their project that the user has confirmed.
    pub trusted_targets: Vec<PathBuf>,
    /// By project directory, the answer to "Side View or Top-Down?" as a preset.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "serialize_unicode_paths")]
    pub default_presets: BTreeMap<PathBuf, String>,
    /// Keys of later versions, which are written back.
    #[serde(flatten)]
    unknown_keys: serde_json::Map<String, serde_json::Value>,
    /// Set if the file could not be read, so that it is not overwritten.
    #[serde(skip)]
    is_read_only: bool,
}

/// Omits the paths that JSON cannot hold.
fn serialize_unicode_paths<S: serde::Serializer>(
    map: &BTreeMap<PathBuf, String>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(map.iter().filter_map(|(path, value)| Some((path.to_str()?, value))))
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            light: false,
            scale: 1.0,
            grid: true,
            snap: true,
            automap_while_drawing: false,
            labels: true,
            collision: false,
            dim_others: false,
            animate: false,
            parallax: false,
            trail: true,
            jump_guide: false,
            camera_frame: false,
            panels: true,
            panel_layout: PanelLayout::default(),
            layout: BTreeMap::new(),
            new_map: None,
            recent: Vec::new(),
            open: Vec::new(),
            front: None,
            views: IndexMap::new(),
            game_command: String::new(),
            trusted_targets: Vec::new(),
            default_presets: BTreeMap::new(),
            unknown_keys: serde_json::Map::new(),
            is_read_only: false,
        }
    }
}

impl Settings {
    /// Reads the settings. If the file is unreadable, this reports it and returns defaults that are never written.
    pub fn load(directories: &UserDirectories, notifications: &mut Notifications) -> Self {
        let parse = |bytes: &[u8]| Ok::<_, FormatError>(serde_json::from_str(&format::decode_text(bytes)?)?);
        match files::parse(&directories.get_settings_path(), parse) {
            Ok(settings) => Self::migrate_panel_keys(settings),
            Err(error) if error.is_not_found() => Self::default(),
            Err(error) => {
                notifications.show_error(error);
                Self { is_read_only: true, ..Self::default() }
            }
        }
    }

    /// Moves the keys that described the panels before `panel_layout` existed into it.
    fn migrate_panel_keys(mut self) -> Self {
        if self.unknown_keys.remove("minimap") == Some(false.into()) {
            self.panel_layout.close_group(PanelId::Minimap);
        }
        for (key, id) in [("left", PanelId::Layers), ("right", PanelId::Inspector)] {
            if let Some(size) = self.layout.remove(key) {
                self.panel_layout.set_strip_size(id, size.min(0.33));
            }
        }
        if let Some(height) = self.layout.remove("layers") {
            let window_height = self.layout.get("height").copied().unwrap_or(900.0).max(1.0);
            self.panel_layout.divide_weight(PanelId::Layers, PanelId::Tiles, (height / window_height).clamp(0.1, 0.7));
        }
        self
    }

    /// Whether the file could not be read, and must therefore not be overwritten.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Moves `path` to the front of the recent files. JSON cannot hold a path that is not UTF-8.
    pub fn add_recent_file(&mut self, path: &Path) {
        if !is_builtin(path) && path.to_str().is_some() {
            self.recent.retain(|other| other != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(MAX_RECENT_FILES);
        }
    }
}
