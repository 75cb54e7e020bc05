//! Tests of the editor window through `egui_kittest`, which finds widgets by label and simulates input events.

mod banners;
mod behaviours;
mod docking;
mod dropdowns;
mod file_browser;
mod file_workflows;
mod focus;
mod godot;
mod history;
mod multi_selection;
mod object_tree;
mod palette;
mod parallax;
mod problems;
mod resource_editors;
mod rule_editor;
mod sounds;
mod world;

use std::sync::Arc;

use egui::{Event, Key, Modifiers, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use playtile::editor::Editor;
use playtile::editor::actions::{list_actions, run_action};
use playtile::editor::commands::framing::reveal_object;
use playtile::editor::control::docking::show_panel;
use playtile::editor::control::navigation::stop_game;
use playtile::editor::control::play_session::get_latest_run;
use playtile::editor::dialogs::cancel_dialog;
use playtile::editor::document::EditKind;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::close::close_tab;
use playtile::editor::panel_id::PanelId;
use playtile::editor::panels::WindowKind;
use playtile::editor::tab::{TabMut, TabRef};
use playtile::editor::update::wait_until_idle;
use playtile::editor::workflows::open_file::open_file;
use playtile::engine::Outcome;
use playtile::geometry::{DVec2, dvec2, ivec2};
use playtile::map::{Content, Gid, Layer, Map, Object, ObjectLayer, PropertyValue};
use playtile::ui::App;

use crate::fixture::{EditorFixture, MEADOW, encode_map};

/// A simulated window, and the temporary directory that contains its project.
struct WindowFixture {
    harness: Harness<'static, App>,
    directory: tempfile::TempDir,
}

fn create_button_event(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

impl WindowFixture {
    /// Opens a blank map with one object layer per element of `layers`, and selects all objects.
    fn with_selected_objects(layers: Vec<Vec<Object>>) -> Self {
        let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
        fixture.tab_mut().edit_map(EditKind::AddObject, |map| {
            for objects in layers {
                let objects = objects.into_iter().map(Arc::new).collect();
                map.layers
                    .push(Layer::new("Things", Content::Objects(ObjectLayer { objects, ..ObjectLayer::default() })));
            }
        });
        fixture.tab_mut().commit_transaction();
        fixture.run_action(ActionId::Tool(ToolId::Select));
        fixture.run_action(ActionId::SelectAll);
        Self::new(fixture, [1440.0, 1200.0])
    }

    fn new(EditorFixture { editor, directory }: EditorFixture, size: [f32; 2]) -> Self {
        let builder = Harness::builder().with_size(size).with_step_dt(1.0 / 60.0).allow_missing_glyphs();
        let mut window = Self {
            harness: builder.build_eframe(|creation| {
                let app = App::new(editor);
                app.attach(&creation.egui_ctx);
                app
            }),
            directory,
        };
        window.wait_until_idle();
        window
    }

    fn editor_mut(&mut self) -> &mut Editor {
        &mut self.harness.state_mut().editor
    }

    fn editor(&self) -> &Editor {
        &self.harness.state().editor
    }

    fn tab(&self) -> TabRef<'_> {
        self.editor().active_tab().unwrap()
    }

    fn tab_mut(&mut self) -> TabMut<'_> {
        self.editor_mut().active_tab_mut().unwrap()
    }

    fn map(&self) -> &Map {
        self.tab().map()
    }

    fn has_label(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn run_action(&mut self, id: ActionId) {
        run_action(self.editor_mut(), id);
        self.wait_until_idle();
    }

    /// Cancels all dialogs, and closes all floating windows and the script editor.
    fn close_windows(&mut self) {
        let editor = self.editor_mut();
        while !editor.dialogs().is_empty() {
            cancel_dialog(editor);
        }
        while editor.panels_mut().close_top_window() {}
        editor.panels_mut().open_script = None;
        for kind in [WindowKind::CommandPalette, WindowKind::FileFinder] {
            editor.panels_mut().close_window(kind);
        }
    }

    fn wait_until_idle(&mut self) {
        self.harness.run_steps(2);
        wait_until_idle(self.editor_mut());
        self.harness.run_steps(2);
    }

    fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.wait_until_idle();
    }

    fn press_shortcut(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.wait_until_idle();
    }

    fn press_key(&mut self, key: Key) {
        self.press_shortcut(Modifiers::NONE, key);
    }

    fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.wait_until_idle();
    }

    /// Sends `events` in one frame, as a slow frame receives them.
    fn send_in_one_frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.run_steps(12);
    }

    /// Presses and releases the primary button on the last widget with `role` and `label`, within one frame.
    fn click_role(&mut self, role: egui::Role, label: &str) {
        let position = self.harness.get_all_by_role_and_label(role, label).last().unwrap().rect().center();
        self.harness.hover_at(position);
        self.harness.step();
        self.send_in_one_frame([true, false].map(|pressed| create_button_event(position, pressed)));
    }

    fn drag_between(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        for position in [from.lerp(to, 0.5), to] {
            self.harness.hover_at(position);
        }
        self.harness.drop_at(to);
        self.wait_until_idle();
    }

    /// Drags on the canvas between the centres of the cells `from` and `to`.
    fn drag(&mut self, from: (f64, f64), to: (f64, f64)) {
        let [from, to] =
            [from, to].map(|cell| self.harness.state().to_window_position((DVec2::from(cell) + 0.5) * 16.0).unwrap());
        self.drag_between(from, to);
    }

    fn get_ground_tile(&self, x: i32, y: i32) -> Gid {
        self.map().all_layers().find(|layer| layer.name == "Ground").unwrap().grid().unwrap().get(ivec2(x, y))
    }

    fn get_layer_names(&self) -> Vec<String> {
        self.map().layers.iter().map(|layer| layer.name.to_string()).collect()
    }
}

#[test]
fn level_can_be_created_played_saved_and_exported() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.tab_mut().view.viewport.zoom = 0.0;
    let mut window = WindowFixture::new(fixture, [1280.0, 720.0]);
    let blank_bytes = encode_map(window.map());

    let palette = window.harness.get_by_label("Tiles of platformer").rect();
    let second_tile = palette.min + egui::vec2(palette.width() * 1.5 / 8.0, 5.0);
    window.drag_between(second_tile, second_tile);
    window.drag((0.0, 10.0), (23.0, 10.0));
    window.press_key(Key::F);
    window.drag((5.0, 13.0), (5.0, 13.0));
    window.press_key(Key::E);
    window.drag((0.0, 15.0), (3.0, 15.0));
    assert_eq!(
        [
            window.get_ground_tile(23, 10),
            window.get_ground_tile(9, 14),
            window.get_ground_tile(2, 15),
            window.get_ground_tile(2, 9)
        ],
        [Gid(2), Gid(2), Gid(0), Gid(0)]
    );

    window.click("Entities tab");
    for (kind, x) in [("player", 1.0), ("coin", 4.0), ("walker", 6.0)] {
        window.click(kind);
        window.drag((x, 9.0), (x, 9.0));
    }
    window.press_key(Key::Delete);
    window.click("Zones tab");
    // Creates a zone, and types its name and its text field.
    window.click("Zone message");
    window.drag((2.0, 7.0), (3.0, 9.0));
    window.type_text("Sign");
    window.press_key(Key::Tab);
    window.type_text("Go right");
    window.press_key(Key::Enter);
    let sign = window.map().objects().find(|object| object.name == "Sign").unwrap().clone();
    assert_eq!(
        (sign.size, sign.properties.get("text")),
        (dvec2(32.0, 48.0), Some(&PropertyValue::String("Go right".into())))
    );
    window.click("Zone goal");
    window.drag((12.0, 4.0), (13.0, 5.0));
    window.press_key(Key::Escape);
    window.press_key(Key::S);
    window.drag((12.0, 4.0), (16.0, 7.0));
    window.drag((17.6, 8.6), (18.6, 9.6));
    let goal = window.map().objects().find(|object| object.class == "goal").unwrap().clone();
    assert_eq!((goal.position, goal.size), (dvec2(256.0, 112.0), dvec2(48.0, 48.0)));

    window.click("Add a layer");
    window.click("New Tile Layer");
    window.click("Hide Tiles");
    let [moved, target] = ["Layer Tiles", "Layer Ground"].map(|label| window.harness.get_by_label(label).rect());
    window.drag_between(moved.center(), target.center_bottom() - egui::vec2(0.0, 3.0));
    assert_eq!(window.get_layer_names(), ["Tiles", "Ground", "Zones", "Entities"]);
    assert!(!window.map().layers[0].visible);

    let edited_bytes = encode_map(window.map());
    let step_count = window.editor().store().get_history(window.tab().id()).applied_count();
    for _ in 0..step_count {
        window.press_shortcut(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(encode_map(window.map()), blank_bytes);
    for _ in 0..step_count {
        window.press_shortcut(Modifiers::COMMAND, Key::Y);
    }

    let view = window.tab().view.viewport;
    window.press_key(Key::F5);
    window.press_key(Key::F3);
    window.harness.key_down(Key::ArrowRight);
    window.harness.run_steps(240);
    window.harness.key_up(Key::ArrowRight);
    let end = get_latest_run(window.editor()).unwrap().state().clone();
    assert_eq!((end.outcome, end.belongings.score), (Some(Outcome::Won), 10));
    let viewport = window.tab().view.viewport;
    let margins = viewport.size - window.tab().bounds().size() * viewport.zoom;
    assert!(margins.max_element() < 1e-6, "the game leaves margins of {margins}");
    window.press_key(Key::Escape);
    assert!(window.tab().view.viewport == view && encode_map(window.map()) == edited_bytes);

    window.press_shortcut(Modifiers::COMMAND, Key::E);
    window.click("Export");
    assert!(window.directory.path().join("game/export/level.tmx").exists());
    window.press_shortcut(Modifiers::COMMAND, Key::W);
    window.click("Cancel");
    window.press_shortcut(Modifiers::COMMAND, Key::W);
    window.click("Save");
    window.type_text("made");
    window.press_key(Key::Enter);
    assert_eq!(std::fs::read(window.directory.path().join("game/made.tmx")).unwrap(), edited_bytes);
    assert_eq!(window.editor().tabs().len(), 1);
}

#[test]
fn every_action_and_panel_shows_and_leaves_the_canvas_two_thirds() {
    for size in [[1280.0, 720.0], [1920.0, 1080.0]] {
        let mut window = WindowFixture::new(EditorFixture::with_starter(), size);
        let skipped_ids = [
            ActionId::Quit,
            ActionId::Close,
            ActionId::LargerInterface,
            ActionId::SmallerInterface,
            ActionId::Solve,
            ActionId::FindSoftlocks,
            ActionId::Reach,
            ActionId::RemoveTileset,
            ActionId::DeleteLayer,
        ];
        for action in list_actions().filter(|action| !skipped_ids.contains(&action.id)) {
            run_action(window.editor_mut(), action.id);
            window.harness.run_steps(2);
            window.close_windows();
            window.editor_mut().settings_mut().panels = true;
        }
        // Some actions open their window only when a background task ends.
        window.wait_until_idle();
        window.close_windows();
        stop_game(window.editor_mut());
        show_panel(window.editor_mut(), PanelId::Inspector);
        let keys: Vec<_> = window.map().objects().map(|object| *object.key).collect();
        for key in keys {
            reveal_object(&mut window.tab_mut(), key);
            window.harness.run_steps(2);
            assert!(
                window.harness.state().canvas_rect().width() >= size[0] * 2.0 / 3.0,
                "{:?}",
                window.harness.state().canvas_rect()
            );
        }
    }
}

#[test]
fn a_kind_gets_a_sprite_a_box_a_trait_and_a_field_in_its_editor() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.press_shortcut(Modifiers::COMMAND | Modifiers::SHIFT, Key::P);
    window.type_text("new entity");
    window.press_key(Key::Enter);
    window.type_text("bat");
    window.press_key(Key::Enter);
    assert!(window.editor().panels().is_open(WindowKind::KindEditor));
    window.click("Search frames");
    window.type_text("shell walk");
    window.click("shell_walk");
    let preview = window.harness.get_by_label("Box over the sprite").rect();
    window.drag_between(preview.center() - egui::vec2(20.0, 10.0), preview.center() + egui::vec2(20.0, 10.0));
    window.click("Add a trait");
    window.type_text("polyline");
    window.click("follow path");
    window.click("New field");
    window.type_text("mood");
    window.press_key(Key::Enter);
    let bat = window.tab().project().rules.entities["bat"].clone();
    assert!(bat.sprite.name == "shell" && bat.size.x > bat.size.y && bat.traits.contains_key("follow_path"), "{bat:?}");
    assert_eq!(bat.fields.keys().collect::<Vec<_>>(), ["path", "mood"]);
}

#[test]
fn a_tile_gets_a_shape_an_animation_and_a_terrain_in_the_tileset_editor() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1440.0, 900.0]);
    window.press_shortcut(Modifiers::COMMAND, Key::T);
    let sheet = window.harness.get_all_by_label("Tiles of platformer").last().unwrap().rect();
    let get_first_row_position = |column: f32| sheet.min + egui::vec2(column, 0.2) * sheet.width() / 8.0;
    window.click("Collision");
    let drawing = window.harness.get_by_label("Collision shapes").rect();
    window.drag_between(drawing.center(), drawing.max - egui::vec2(2.0, 2.0));
    window.click("Animation");
    window.click("Add frames");
    for column in [0.5, 2.5] {
        window.drag_between(get_first_row_position(column), get_first_row_position(column));
    }
    window.click("Terrain");
    window.click("New terrain set");
    window.drag_between(get_first_row_position(0.2), get_first_row_position(0.8));
    let tileset = window.map().tilesets[0].tileset.clone();
    let tile = tileset.tiles.get(0).unwrap();
    assert_eq!(tile.collision.as_ref().unwrap().objects()[0].size, dvec2(8.0, 8.0));
    assert_eq!(tile.animation.iter().map(|frame| frame.tile).collect::<Vec<_>>(), [0, 2]);
    assert_eq!(tileset.wang_sets.last().unwrap().tiles[0].id.0, [0, 1, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn idle_window_requests_no_repaint() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0]);
    let poll_is_idle = |window: &mut WindowFixture| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        window.wait_until_idle();
        window
            .harness
            .output()
            .viewport_output
            .values()
            .all(|viewport| viewport.repaint_delay == std::time::Duration::MAX)
    };
    assert!((0..200).any(|_| (0..5).all(|_| poll_is_idle(&mut window))));
}

#[test]
#[ignore = "needs the corpus"]
fn every_corpus_map_shows_with_its_objects_and_tilesets() {
    let mut window = WindowFixture::new(EditorFixture::new(), [1280.0, 720.0]);
    let mut shown_count = 0;
    for path in playtile::project::find_map_files(&crate::support::shared("corpus")).unwrap() {
        open_file(window.editor_mut(), &path);
        window.editor_mut().panels_mut().open_window(WindowKind::TilesetEditor);
        window.wait_until_idle();
        let Some(id) = window.editor().active_tab().map(TabRef::id) else { continue };
        let keys: Vec<_> = window.map().objects().take(4).map(|object| *object.key).collect();
        for key in keys {
            reveal_object(&mut window.tab_mut(), key);
            window.harness.step();
        }
        assert!(!window.tab().is_modified(), "showing {} edited it", path.display());
        close_tab(window.editor_mut(), id);
        shown_count += 1;
    }
    assert!(shown_count >= 250, "{shown_count} maps");
}

#[test]
fn dropped_files_open_according_to_their_type() {
    #[derive(Debug)]
    struct DroppedPath(std::path::PathBuf);
    impl egui::DroppedFile for DroppedPath {
        fn path(&self) -> &std::path::Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0]);
    for file in ["maps/platformer/hollow.tmx", "assets/tanks/tiles.tsx", "assets/tanks/sprites.json"] {
        window.harness.input_mut().dropped_files.push(std::sync::Arc::new(DroppedPath(crate::support::in_tree(file))));
        window.wait_until_idle();
    }
    assert_eq!((window.tab().document().title().as_str(), window.map().tilesets.len()), ("hollow.tmx", 3));
    assert!(window.tab().project().rules.atlases.contains_key("sprites"));
}

#[test]
fn custom_trait_is_listed_inspected_and_simulated() {
    let mut fixture = EditorFixture::with_starter();
    fixture.editor = Editor::new(playtile::project::Workspace::new(crate::hop::registry()), None);
    fixture.open(MEADOW);
    let player = *fixture.map().objects().find(|object| object.class == "player").unwrap().key;
    reveal_object(&mut fixture.tab_mut(), player);
    let mut window = WindowFixture::new(fixture, [1440.0, 900.0]);
    window.press_shortcut(Modifiers::COMMAND, Key::K);
    for label in ["Add a trait", "hop"] {
        window.click(label);
    }
    window.press_key(Key::Escape);
    assert!(
        !window.editor().panels().is_open(WindowKind::KindEditor) && window.harness.query_by_label("hop").is_some()
    );
    window.press_key(Key::F5);
    window.harness.run_steps(180);
    assert!(get_latest_run(window.editor()).unwrap().trail().iter().flatten().any(|player| player.velocity.y < -50.0));
}

#[test]
fn map_position_is_unchanged_by_panel_toggles_and_play() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0]);
    let get_map_origin = |window: &WindowFixture| window.harness.state().to_window_position(DVec2::ZERO).unwrap();
    let before = get_map_origin(&window);
    window.click("Problems drawer");
    assert_eq!(get_map_origin(&window), before);
    for key in [Key::F5, Key::Escape, Key::Tab] {
        window.press_key(key);
    }
    assert_eq!(get_map_origin(&window), before);
}

#[test]
fn a_long_path_can_be_typed_and_a_tileset_file_needs_no_margin() {
    let mut window = WindowFixture::new(EditorFixture::with_starter(), [1280.0, 720.0]);
    window.press_shortcut(Modifiers::COMMAND, Key::N);
    assert!(window.harness.query_all_by_label("Margin").next().is_none());
    window.harness.get_by_role_and_label(egui::Role::TextInput, "Tileset").click();
    window.wait_until_idle();
    window.press_shortcut(Modifiers::COMMAND, Key::A);
    let directory = "art/platformer/../platformer/../platformer/../platformer/../platformer";
    for part in [directory, "/tiles", ".png"] {
        window.type_text(part);
    }
    assert!(window.harness.query_all_by_label("Margin").next().is_some());
    window.press_key(Key::Enter);
    assert!(window.editor().dialogs().is_empty() && window.map().tilesets[0].source.is_empty());
}

#[test]
fn solver_result_is_shown_during_play() {
    let mut window = WindowFixture::new(EditorFixture::with_corridor(), [1280.0, 720.0]);
    for key in [Key::F5, Key::F10] {
        window.press_key(key);
    }
    assert!(window.harness.query_by_label_contains("It can be won").is_some());
}

#[test]
fn escape_reverts_typed_text() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.run_action(ActionId::Tool(ToolId::Zone));
    let mut window = WindowFixture::new(fixture, [1280.0, 720.0]);
    window.drag((1.4, 1.4), (3.6, 4.6));
    window.type_text("s");
    window.press_key(Key::Escape);
    let zone = window.map().objects().next().unwrap().clone();
    assert_eq!((&*zone.name, zone.position, zone.size), ("", dvec2(32.0, 32.0), dvec2(32.0, 48.0)));
}
