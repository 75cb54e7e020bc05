//! An editor on a project in a temporary directory, driven as the window would drive it.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::time::Duration;

use playtile::editor::Editor;
use playtile::editor::actions::{get_action, run_action};
use playtile::editor::control::gestures::release_pointer;
use playtile::editor::dialogs::form::{FieldId, get_top_form};
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::dialogs::{Dialog, accept_dialog};
use playtile::editor::document::DocumentId;
use playtile::editor::edit::tiles::get_gid;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::refresh::request_refresh;
use playtile::editor::io::session::start_session;
use playtile::editor::settings::UserDirectories;
use playtile::editor::tab::{TabMut, TabRef};
use playtile::editor::tools::Pointer;
use playtile::editor::update::{update_editor, wait_until_idle};
use playtile::editor::workflows::open_file::open_file;
use playtile::editor::workflows::pointer_input::press_primary;
use playtile::engine::Setting;
use playtile::geometry::{DVec2, IVec2};
use playtile::map::{Gid, Map, Object};
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};
use playtile::render::{RenderOptions, render_png};

/// The files of [`EditorFixture::with_starter`].
pub const MEADOW: &str = "game/meadow.tmx";
pub const HOLLOW: &str = "game/hollow.tmx";
pub const TILESET: &str = "game/art/platformer/tiles.tsx";
pub const PROJECT: &str = "game/playtile.json";

pub struct EditorFixture {
    pub editor: Editor,
    pub directory: tempfile::TempDir,
}

impl Deref for EditorFixture {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.editor
    }
}

impl DerefMut for EditorFixture {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }
}

/// Creates an editor that keeps its settings and recovery files below `directory`.
pub fn create_editor(directory: &Path) -> Editor {
    let directories = UserDirectories { config: directory.join("config"), state: directory.join("state") };
    Editor::new(Workspace::default(), Some(directories))
}

/// Returns the bytes that saving `map` would write.
pub fn encode_map(map: &Map) -> Vec<u8> {
    playtile::format::write_map(map, map.style.syntax, &Default::default()).unwrap().bytes
}

/// Creates a pointer at `position` on the plane, at zoom 2 and with snapping on.
pub fn create_pointer(position: DVec2) -> Pointer {
    Pointer { position, point_size: 0.5, snaps: true, ..Pointer::default() }
}

/// Polls `condition` until it holds. The timeout only keeps a failing test from hanging.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("the condition did not hold within 60 s");
}

impl EditorFixture {
    /// Creates an editor without tabs, and an empty directory.
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { editor: create_editor(directory.path()), directory }
    }

    /// Creates the platformer starter in `game`, without its auto-layer, and opens its first level.
    pub fn with_starter() -> Self {
        let mut fixture = Self::new();
        STARTERS[0].create(&fixture.get_path("game"), &Workspace::default()).unwrap();
        crate::auto_layers::flatten_starter(&fixture.get_path("game"));
        fixture.open(MEADOW);
        fixture
    }

    /// As [`Self::with_starter`], with a new, empty map of 24×16 cells in front.
    pub fn with_blank_map(orientation: &str, infinite: bool) -> Self {
        let mut fixture = Self::with_starter();
        fixture.run_action(ActionId::NewMap);
        fixture.submit_form(&[
            (FieldId::Orientation, orientation),
            (FieldId::Infinite, &infinite.to_string()),
            (FieldId::Width, "24"),
            (FieldId::Height, "16"),
            (FieldId::SameLayers, "false"),
        ]);
        fixture
    }

    /// Resolves a path that is absolute, or relative to the temporary directory.
    pub fn get_path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(path)
    }

    pub fn read_file(&self, path: &str) -> String {
        std::fs::read_to_string(self.get_path(path)).unwrap()
    }

    /// Writes a file, and creates its directories.
    pub fn write_file(&self, path: &str, text: &str) {
        files::write_all([(&*self.get_path(path), text.as_bytes())]).unwrap();
    }

    /// Replaces the first `old` in a file by `new`, as another program would, without telling the editor.
    #[track_caller]
    pub fn replace_in_file(&self, path: &str, old: &str, new: &str) {
        let text = self.read_file(path);
        assert!(text.contains(old), "{path} does not contain {old}");
        files::write(&self.get_path(path), text.replacen(old, new, 1).as_bytes()).unwrap();
    }

    /// As [`Self::replace_in_file`], and lets the editor notice it.
    #[track_caller]
    pub fn change_externally(&mut self, path: &str, old: &str, new: &str) {
        self.replace_in_file(path, old, new);
        self.refresh();
    }

    /// Reloads the changed files without waiting for the watcher.
    pub fn refresh(&mut self) {
        request_refresh(self);
        self.wait_until_idle();
    }

    /// Renders the saved map at `path`.
    pub fn render_file(&self, path: &str) -> Vec<u8> {
        let workspace = Workspace::default();
        render_png(&workspace.open(&self.get_path(path)).unwrap(), &workspace.assets, &RenderOptions::default())
            .unwrap()
    }

    /// Completes all background tasks, and gives new tabs the zoom that the canvas would.
    pub fn wait_until_idle(&mut self) {
        wait_until_idle(self);
        for id in Vec::from_iter(self.tabs().filter(|tab| tab.view.viewport.zoom == 0.0).map(TabRef::id)) {
            self.get_tab_mut(id).unwrap().view.viewport.zoom = 2.0;
        }
    }

    /// Opens a file as File › Open does, and waits for it.
    pub fn open(&mut self, path: impl AsRef<Path>) {
        let path = self.get_path(path);
        open_file(self, &path);
        self.wait_until_idle();
    }

    /// Drops the editor without quitting, as a crash would, and starts another in the same directories.
    pub fn crash_and_restart(&mut self) {
        update_editor(self);
        // The first editor has to be dropped, which releases its lock, before the second starts.
        self.editor = Editor::new(Workspace::default(), None);
        self.editor = create_editor(self.directory.path());
        start_session(self, &[]);
        self.wait_until_idle();
    }

    #[track_caller]
    pub fn tab(&self) -> TabRef<'_> {
        self.active_tab().expect("no tab is open")
    }

    #[track_caller]
    pub fn tab_mut(&mut self) -> TabMut<'_> {
        self.editor.active_tab_mut().expect("no tab is open")
    }

    /// The id of the active tab.
    pub fn id(&self) -> DocumentId {
        self.tab().id()
    }

    pub fn map(&self) -> &Map {
        self.tab().map()
    }

    /// Returns a cell of the current layer.
    pub fn get_gid(&self, x: i32, y: i32) -> Gid {
        get_gid(self.tab().tile_layer().unwrap(), IVec2::new(x, y))
    }

    pub fn get_selected_objects(&self) -> Vec<Object> {
        self.tab().selected_objects().map(|located| located.object.clone()).collect()
    }

    /// Runs an action, which must be enabled, and waits for its tasks.
    #[track_caller]
    pub fn run_action(&mut self, id: ActionId) {
        assert!(get_action(id).is_enabled(self), "{id:?} is disabled");
        run_action(self, id);
        self.wait_until_idle();
    }

    #[track_caller]
    pub fn run_actions(&mut self, ids: &[ActionId]) {
        for &id in ids {
            self.run_action(id);
        }
    }

    pub fn choose_tool(&mut self, id: ToolId) {
        self.run_action(ActionId::Tool(id));
    }

    /// Accepts the top form with these fields changed, which must succeed.
    #[track_caller]
    pub fn submit_form(&mut self, values: &[(FieldId, &str)]) {
        let form = get_top_form(self).expect("no form is open");
        for (id, text) in values {
            form.set(*id, Setting::Text((*text).into()));
        }
        accept_dialog(self, None);
        self.wait_until_idle();
        assert_eq!(get_top_form(self).and_then(|form| form.error.clone()), None);
    }

    /// Accepts the top path dialog with `path`, which is absolute or relative to the temporary directory.
    #[track_caller]
    pub fn submit_path(&mut self, path: impl AsRef<Path>) {
        let path = self.get_path(path);
        let Some(Dialog::Path(dialog)) = self.top_dialog_mut() else { panic!("no path dialog is open") };
        dialog.text = path.to_string_lossy().into();
        accept_dialog(self, None);
        self.wait_until_idle();
    }

    /// Answers the top question, which must offer `answer`.
    #[track_caller]
    pub fn answer(&mut self, answer: AnswerId) {
        let Some(Dialog::Question(question)) = self.dialogs().last() else { panic!("no question is open") };
        assert!(question.answers.contains(&answer), "“{}” does not offer {answer:?}", question.title);
        accept_dialog(self, Some(answer));
        self.wait_until_idle();
    }

    /// Returns a pointer at the centre of a cell.
    pub fn get_pointer_at(&self, (x, y): (i32, i32)) -> Pointer {
        create_pointer(self.map().projection().cell_center(IVec2::new(x, y)))
    }

    /// Drags the primary button from one cell to another.
    pub fn drag(&mut self, from: (i32, i32), to: (i32, i32)) {
        let [from, to] = [from, to].map(|cell| self.get_pointer_at(cell));
        press_primary(self, from);
        release_pointer(self, to);
    }

    pub fn click(&mut self, cell: (i32, i32)) {
        self.drag(cell, cell);
    }

    /// Returns the texts of the error notifications.
    pub fn list_errors(&self) -> Vec<String> {
        let errors = self.notifications().as_slice().iter().filter(|notification| notification.is_error);
        errors.map(|notification| notification.text.clone()).collect()
    }
}
