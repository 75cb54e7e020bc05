//! The fixture that the action cases share, and the history checks that follow each case.

use std::ops::{Deref, DerefMut};

use playtile::editor::control::gestures::clear_pointer;
use playtile::editor::edit::objects::find_objects;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::close::discard_tab;
use playtile::editor::panels::Panels;
use playtile::editor::settings::Settings;
use playtile::editor::tab::TabRef;
use playtile::engine::Cell;
use playtile::geometry::{DVec2, IVec2, dvec2};
use playtile::project::files;

use crate::fixture::EditorFixture;

/// The map that each case starts on: the corridor, with these layers from bottom to top.
///
/// - `Ground`, which is current: the floor in row 10, and GID 1 in cell (3, 3).
/// - `Tiles`: GID 1 in cell (5, 5).
/// - `Objects`: three rectangles at [`RECTANGLE_POSITIONS`], of 32×16, 64×32 and 16×16 pixels.
/// - `Zones`: the goal.
/// - `Entities`: the player.
pub const CASE_MAP: &str = "game/actions.tmx";
pub const RECTANGLE_POSITIONS: [DVec2; 3] = [dvec2(128.0, 16.0), dvec2(192.0, 48.0), dvec2(272.0, 96.0)];

/// What an action does to the documents of the tab that it runs in.
#[derive(Clone, Copy)]
pub enum DocumentEffect {
    /// It adds one history step.
    Edit,
    /// It changes neither the documents nor the history.
    Unchanged,
    /// It writes or closes documents, or moves in the history. The case asserts the result itself.
    Other,
}

/// The documents and history of the active tab.
#[derive(PartialEq)]
struct TabState {
    contents: Vec<Vec<u8>>,
    step_count: usize,
    is_modified: bool,
}

/// The editor on [`CASE_MAP`], with the action under test.
pub struct ActionCase {
    fixture: EditorFixture,
    pub action_id: ActionId,
    initial_map_text: String,
    /// The state just before the action ran.
    baseline: Option<TabState>,
}

impl Deref for ActionCase {
    type Target = EditorFixture;

    fn deref(&self) -> &EditorFixture {
        &self.fixture
    }
}

impl DerefMut for ActionCase {
    fn deref_mut(&mut self) -> &mut EditorFixture {
        &mut self.fixture
    }
}

impl ActionCase {
    /// Creates the starter project with [`CASE_MAP`].
    pub fn new() -> Self {
        let mut fixture = EditorFixture::with_corridor();
        fixture.click((3, 3));
        fixture.run_action(ActionId::NewTileLayer);
        fixture.click((5, 5));
        fixture.run_action(ActionId::NewObjectLayer);
        fixture.tab_mut().view.tool_options.zone_kind = None;
        fixture.choose_tool(ToolId::Zone);
        fixture.drag((8, 1), (9, 1));
        fixture.drag((12, 3), (15, 4));
        fixture.click((17, 6));
        fixture.run_action(ActionId::Save);
        fixture.submit_path(CASE_MAP);
        Self { initial_map_text: fixture.read_file(CASE_MAP), fixture, action_id: ActionId::Save, baseline: None }
    }

    /// Discards the previous case's edits and settings, and opens [`CASE_MAP`] in the only tab.
    pub fn reset(&mut self, action_id: ActionId) {
        self.action_id = action_id;
        self.baseline = None;
        for id in Vec::from_iter(self.tabs().map(TabRef::id)) {
            discard_tab(self, id);
        }
        if self.read_file(CASE_MAP) != self.initial_map_text {
            files::write(&self.get_path(CASE_MAP), self.initial_map_text.as_bytes()).unwrap();
        }
        *self.settings_mut() = Settings::default();
        self.open(CASE_MAP);
        self.choose_tool(ToolId::Stamp);
        *self.panels_mut() = Panels::default();
        self.notifications_mut().retain(|_| false);
        clear_pointer(self);
    }

    fn capture_state(&self) -> TabState {
        TabState {
            contents: self.encode_documents(),
            step_count: self.count_applied_steps(),
            is_modified: self.tab().is_modified(),
        }
    }

    /// Runs the action under test. Everything before the first call is the precondition.
    #[track_caller]
    pub fn run_tested_action(&mut self) {
        if self.baseline.is_none() {
            self.baseline = Some(self.capture_state());
        }
        self.fixture.run_action(self.action_id);
    }

    /// Asserts that the action had `expected_effect`, and that one undo and one redo revert and repeat an edit.
    pub fn check_document_effect(&mut self, expected_effect: DocumentEffect) {
        let id = self.action_id;
        let baseline = self.baseline.take().expect("the case did not run its action");
        assert_eq!(self.list_errors(), [""; 0], "{id:?}");
        assert!(self.dialogs().is_empty(), "{id:?} left a dialog open");
        match expected_effect {
            DocumentEffect::Edit => {
                let edited_state = self.capture_state();
                assert_eq!(edited_state.step_count, baseline.step_count + 1, "{id:?}: history steps");
                assert!(edited_state.contents != baseline.contents, "{id:?} changed no document");
                assert!(edited_state.is_modified, "{id:?} left the tab unmodified");
                self.run_action(ActionId::Undo);
                assert!(self.capture_state() == baseline, "{id:?}: undo did not restore the documents");
                if !baseline.is_modified {
                    assert!(baseline.contents[0] == self.read_file(CASE_MAP).as_bytes(), "{id:?}: saved bytes");
                }
                self.run_action(ActionId::Redo);
                assert!(self.capture_state() == edited_state, "{id:?}: redo did not restore the edit");
            }
            DocumentEffect::Unchanged => assert!(self.capture_state() == baseline, "{id:?} changed a document"),
            DocumentEffect::Other => {}
        }
    }

    /// Chooses the Select tool, and selects the rectangles at these `indices` of [`RECTANGLE_POSITIONS`].
    pub fn select_rectangles(&mut self, indices: &[usize]) {
        self.choose_tool(ToolId::Select);
        let handles = find_objects(self.map(), |object| {
            indices.iter().any(|&index| object.position == RECTANGLE_POSITIONS[index])
        });
        assert_eq!(handles.len(), indices.len());
        self.tab_mut().view.selection.set_objects(handles);
    }

    /// Selects the cells from (2, 2) to (4, 4), which have one tile at their centre.
    pub fn select_cell_block(&mut self) {
        self.choose_tool(ToolId::SelectCells);
        self.drag((2, 2), (4, 4));
    }

    /// Returns whether the game treats `cell` as a wall.
    pub fn is_wall(&mut self, cell: IVec2) -> bool {
        self.tab_mut().compile_stage().unwrap().level.terrain.cell(cell).is_some_and(Cell::is_wall)
    }

    /// Returns the positions of the objects on the layer `Objects`, from bottom to top.
    pub fn list_rectangle_positions(&self) -> Vec<DVec2> {
        let layer = self.map().all_layers().find(|layer| layer.name == "Objects").unwrap();
        layer.objects().iter().map(|object| object.position).collect()
    }
}
