//! The editor without its window. The window draws an [`Editor`] and forwards input to it; nothing here knows egui.
//!
//! [`Editor`] only holds state, and behaviour is in functions. The modules are declared in layers: each imports only
//! from the layers before it.

pub mod edit;
pub mod ids;
pub mod notifications;
pub mod panel_id;
pub mod tasks;
pub mod threads;

pub mod document;

pub mod panel_layout;
pub mod panels;

pub mod view;

pub mod settings;
pub mod tab;

pub mod commands;

pub mod tools;

pub mod control;
pub mod dialogs;

pub mod io;

pub mod analysis;
pub mod debugger;
pub mod play;

pub mod workflows;

pub mod update;

pub mod actions;

use self::analysis::playtests::PlaytestCache;
use self::control::play_session::PlaySession;
use self::dialogs::Dialog;
use self::document::{DocumentId, DocumentStore};
use self::edit::clipboard::Clipboard;
use self::io::FileState;
use self::notifications::Notifications;
use self::panels::Panels;
use self::settings::{Settings, UserDirectories};
use self::tab::{TabMut, TabRef};
use self::tasks::Tasks;
use self::tools::ToolState;
use self::view::Tabs;
use self::view::game_analysis::GameAnalysis;
use self::view::tester_runs::TesterRuns;
use self::view::world::WorldView;
use self::workflows::automapping::AutomappingState;
use self::workflows::library::LibraryState;
use self::workflows::project_wide::find::FindState;
use crate::devices::Devices;
use crate::project::Workspace;

/// All state of the editor.
pub struct Editor {
    store: DocumentStore,
    tabs: Tabs,
    world: WorldView,
    game_analysis: GameAnalysis,
    tester_runs: TesterRuns,
    tools: ToolState,
    panels: Panels,
    /// The open dialogs. The last one is in front.
    dialogs: Vec<Dialog>,
    notifications: Notifications,
    tasks: Tasks,
    files: FileState,
    settings: Settings,
    /// The copied content, with the map that it came from.
    clipboard: Option<(DocumentId, Clipboard)>,
    play: Option<PlaySession>,
    devices: Devices,
    playtest_cache: PlaytestCache,
    automapping: AutomappingState,
    library: LibraryState,
    find: FindState,
}

impl Editor {
    /// Creates an editor without tabs. Without `directories` it keeps neither settings nor recovery files.
    pub fn new(workspace: Workspace, directories: Option<UserDirectories>) -> Self {
        let tasks = Tasks::default();
        let mut notifications = Notifications::default();
        let settings = directories
            .as_ref()
            .map_or_else(Settings::default, |directories| Settings::load(directories, &mut notifications));
        let workspace = Workspace { default_presets: settings.default_presets.clone().into(), ..workspace };
        let mut devices = Devices::default();
        if let Some(directories) = &directories {
            devices.load_settings(&directories.config);
        }
        Self {
            settings,
            files: FileState::new(directories, tasks.waker(), &mut notifications),
            store: DocumentStore::new(workspace),
            tabs: Tabs::default(),
            world: WorldView::default(),
            game_analysis: GameAnalysis::default(),
            tester_runs: TesterRuns::default(),
            tools: ToolState::default(),
            panels: Panels::default(),
            dialogs: Vec::new(),
            notifications,
            tasks,
            clipboard: None,
            library: LibraryState::default(),
            play: None,
            devices,
            playtest_cache: PlaytestCache::default(),
            automapping: AutomappingState::default(),
            find: FindState::default(),
        }
    }

    pub fn store(&self) -> &DocumentStore {
        &self.store
    }

    /// The tabs from left to right.
    pub fn tabs(&self) -> impl ExactSizeIterator<Item = TabRef<'_>> {
        self.tabs.views().iter().map(|view| TabRef::new(&self.store, view))
    }

    pub fn get_tab(&self, id: DocumentId) -> Option<TabRef<'_>> {
        self.tabs().find(|tab| tab.id() == id)
    }

    pub fn get_tab_mut(&mut self, id: DocumentId) -> Option<TabMut<'_>> {
        Some(TabMut::new(&mut self.store, self.tabs.get_view_mut(id)?, &mut self.notifications))
    }

    /// The tab in front.
    pub fn active_tab(&self) -> Option<TabRef<'_>> {
        self.get_tab(self.tabs.active_id()?)
    }

    pub fn active_tab_mut(&mut self) -> Option<TabMut<'_>> {
        self.get_tab_mut(self.tabs.active_id()?)
    }

    pub fn game_analysis(&self) -> &GameAnalysis {
        &self.game_analysis
    }

    pub fn tester_runs(&self) -> &TesterRuns {
        &self.tester_runs
    }

    pub fn world(&self) -> &WorldView {
        &self.world
    }

    pub fn world_mut(&mut self) -> &mut WorldView {
        &mut self.world
    }

    pub fn library(&self) -> &LibraryState {
        &self.library
    }

    pub fn library_mut(&mut self) -> &mut LibraryState {
        &mut self.library
    }

    pub fn find(&self) -> &FindState {
        &self.find
    }

    pub fn find_mut(&mut self) -> &mut FindState {
        &mut self.find
    }

    pub fn tools(&self) -> &ToolState {
        &self.tools
    }

    pub fn panels(&self) -> &Panels {
        &self.panels
    }

    pub fn panels_mut(&mut self) -> &mut Panels {
        &mut self.panels
    }

    /// The open dialogs. The last one is in front.
    pub fn dialogs(&self) -> &[Dialog] {
        &self.dialogs
    }

    pub fn top_dialog_mut(&mut self) -> Option<&mut Dialog> {
        self.dialogs.last_mut()
    }

    pub fn notifications(&self) -> &Notifications {
        &self.notifications
    }

    pub fn notifications_mut(&mut self) -> &mut Notifications {
        &mut self.notifications
    }

    pub fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    pub fn tasks_mut(&mut self) -> &mut Tasks {
        &mut self.tasks
    }

    pub fn files(&self) -> &FileState {
        &self.files
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    pub fn devices_mut(&mut self) -> &mut Devices {
        &mut self.devices
    }

    /// The game, while one is running or paused.
    pub fn play(&self) -> Option<&PlaySession> {
        self.play.as_ref()
    }

    pub fn play_mut(&mut self) -> Option<&mut PlaySession> {
        self.play.as_mut()
    }
}
