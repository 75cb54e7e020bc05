//! After any edits, undoing restores the initial files and redoing restores the edited ones.

use fastrand::Rng;
use playtile::editor::actions::{MENUS, run_action};
use playtile::editor::control::gestures::{
    cancel_gesture, choose_stamp, choose_tool, commit_transaction, finish_gesture, move_pointer, release_pointer,
};
use playtile::editor::dialogs::cancel_dialog;
use playtile::editor::document::MapDiff;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::tools::{Pointer, Scope, TOOLS};
use playtile::editor::view::tool_options::PlacementItem;
use playtile::editor::workflows::history::go_to_history_step;
use playtile::editor::workflows::pointer_input::{get_overlays, press_primary, press_secondary};
use playtile::format;
use playtile::geometry::{DVec2, IVec2, Rect, dvec2, ivec2};
use playtile::map::{Content, Gid, Layer, Map, Object, Syntax};

use crate::editing::ORIENTATIONS;
use crate::fixture::{EditorFixture, MEADOW, create_pointer, encode_map};

const EDITING_MENUS: [&str; 6] = ["Edit", "Tools", "Map", "Layer", "Tileset", "Object"];

impl EditorFixture {
    /// Serializes the active map, its project file and its tilesets.
    pub fn encode_documents(&self) -> Vec<Vec<u8>> {
        let mut contents = vec![encode_map(self.map()), self.store().get_project_file(self.id()).to_bytes()];
        for slot in &self.map().tilesets {
            contents.push(format::write_tileset(&slot.tileset, Syntax::Xml, &Default::default()).unwrap().bytes);
        }
        contents
    }

    /// Counts the history steps of the active tab that can be undone.
    pub fn count_applied_steps(&self) -> usize {
        self.store().get_history(self.id()).applied_count()
    }
}

/// Creates a pointer on or near the map, with random modifier keys.
fn create_random_pointer(fixture: &EditorFixture, random: &mut Rng) -> Pointer {
    let cell_center = fixture.get_pointer_at((random.i32(-2..20), random.i32(-2..18))).position;
    Pointer {
        shift: random.u8(..5) == 0,
        command: random.u8(..6) == 0,
        alt: random.u8(..8) == 0,
        snaps: random.bool(),
        ..create_pointer(cell_center + dvec2(random.f64(), random.f64()) * 7.0)
    }
}

/// Drags either button through up to three random points, and sometimes cancels before the release.
fn drag_randomly(fixture: &mut EditorFixture, random: &mut Rng) {
    let pointers: Vec<_> = (0..random.u8(1..4)).map(|_| create_random_pointer(fixture, random)).collect();
    if random.u8(..8) == 0 {
        press_secondary(fixture, pointers[0]);
    } else {
        press_primary(fixture, pointers[0]);
    }
    for &pointer in &pointers {
        move_pointer(fixture, pointer);
        get_overlays(fixture);
    }
    if random.u8(..10) == 0 {
        cancel_gesture(fixture);
    }
    release_pointer(fixture, pointers[pointers.len() - 1]);
}

/// Uses a random tool, action or setting, and cancels any dialog that this opens.
pub fn apply_random_edit(fixture: &mut EditorFixture, random: &mut Rng) {
    match random.u8(..20) {
        0..=7 => {
            let tools: Vec<_> = TOOLS.iter().filter(|tool| tool.scope != Scope::Play).collect();
            choose_tool(fixture, random.choice(tools).unwrap().id);
            for _ in 0..random.u8(1..4) {
                drag_randomly(fixture, random);
            }
            finish_gesture(fixture);
        }
        8 => {
            let tiles = (0..random.i32(1..5)).map(|index| (ivec2(index % 2, index / 2), Gid(random.u32(1..40))));
            choose_stamp(fixture, Stamp::from_tiles(tiles));
        }
        9 => {
            let items =
                [PlacementItem::Tile, PlacementItem::Entity("walker".into()), PlacementItem::Entity("player".into())];
            fixture.tab_mut().view.tool_options.placement_item = random.choice(items).unwrap();
        }
        10 => fixture.set_project_setting(&["world", "gravity"], random.u32(..3000)),
        _ => {
            let menus = MENUS.iter().filter(|menu| EDITING_MENUS.contains(&menu.name));
            let actions: Vec<_> = menus.flat_map(|menu| menu.groups.iter().flatten()).collect();
            run_action(fixture, random.choice(actions).unwrap().id);
        }
    }
    while !fixture.dialogs().is_empty() {
        cancel_dialog(fixture);
    }
    commit_transaction(fixture);
}

#[test]
fn random_edits_undo_to_the_initial_files_and_redo_to_the_edited_files() {
    for seed in 0..36 {
        let orientation = ORIENTATIONS.get(seed as usize % 6);
        let mut fixture = match orientation {
            Some(orientation) => EditorFixture::with_blank_map(orientation, seed % 4 == 1),
            None => EditorFixture::with_starter(),
        };
        let map_id = fixture.id();
        let initial_contents = fixture.encode_documents();
        let mut random = Rng::with_seed(seed);
        fastrand::seed(seed);
        for _ in 0..120 {
            apply_random_edit(&mut fixture, &mut random);
        }
        let edited_contents = fixture.encode_documents();
        let step_count = fixture.count_applied_steps();
        assert!(step_count > 5, "seed {seed}: only {step_count} history steps");

        go_to_history_step(&mut fixture, map_id, 0);
        assert!(fixture.encode_documents() == initial_contents, "seed {seed}: undo did not restore the files");
        assert!(!fixture.tab().is_modified(), "seed {seed}: the tab is modified after undo");
        if orientation.is_none() {
            assert!(encode_map(fixture.map()) == fixture.read_file(MEADOW).as_bytes(), "seed {seed}");
        }

        go_to_history_step(&mut fixture, map_id, step_count);
        assert!(fixture.encode_documents() == edited_contents, "seed {seed}: redo did not restore the edits");
        let parsed_map = format::read_map(&encode_map(fixture.map())).unwrap();
        if !parsed_map.infinite {
            assert!(parsed_map.layers == fixture.map().layers, "seed {seed}: the saved layers differ from the map's");
        }
    }
}

#[test]
fn a_long_object_list_behaves_as_a_vector_and_its_changes_are_detected() {
    let mut random = Rng::with_seed(5);
    let mut expected_objects = Vec::<Object>::new();
    let mut map = Map::new(IVec2::ONE, IVec2::ONE);
    map.layers.push(Layer::new("", Content::Objects(Default::default())));
    for _ in 0..200 {
        let previous_map = map.clone();
        let previous_objects = expected_objects.clone();
        let objects = map.layers[0].objects_mut().unwrap();
        let index = random.usize(..=expected_objects.len());
        let removed_x = f64::from(random.u8(..));
        let x = f64::from(random.u8(..));
        match random.u8(..4) {
            0 => {
                for id in 0..random.u32(..200) {
                    let position = DVec2::X * f64::from(random.u8(..));
                    expected_objects.push(Object { id, position, ..Object::default() });
                }
                objects.extend(expected_objects[previous_objects.len()..].iter().cloned());
            }
            1 => {
                expected_objects.retain(|object| object.position.x != removed_x);
                objects.retain(|object| object.position.x != removed_x);
            }
            _ => {
                for object in [expected_objects.get_mut(index), objects.get_mut(index)].into_iter().flatten() {
                    object.position.x = x;
                }
            }
        }
        let objects = map.layers[0].objects();
        assert_eq!(objects.len(), expected_objects.len());
        assert!(objects.iter().map(|object| &**object).eq(&expected_objects));
        let found_objects = map.objects_in(objects, Rect::new(dvec2(x, 0.0), DVec2::ZERO).grown(2.5));
        let expected_matches = expected_objects.iter().enumerate();
        assert!(found_objects.eq(expected_matches.filter(|(_, object)| (object.position.x - x).abs() < 2.5)));
        assert_eq!(MapDiff::new(&previous_map, &map).is_empty(), expected_objects == previous_objects);
    }
}
