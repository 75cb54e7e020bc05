//! Edits that would take a map over a limit of the file format.

use std::sync::Arc;

use playtile::editor::dialogs::accept_dialog;
use playtile::editor::dialogs::form::{FieldId, get_top_form};
use playtile::editor::document::EditKind;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::engine::Setting;
use playtile::format::limits;
use playtile::map::{Aside, CellEncoding, Content, Object};

use crate::fixture::EditorFixture;

/// Submits the form of `action` with a square size, and returns the error with which it stays open.
fn submit_refused_size(fixture: &mut EditorFixture, action: ActionId, side: i32) -> String {
    fixture.run_action(action);
    let form = get_top_form(fixture).unwrap();
    form.set(FieldId::Width, Setting::Number(side.into()));
    form.set(FieldId::Height, Setting::Number(side.into()));
    accept_dialog(fixture, None);
    fixture.wait_until_idle();
    get_top_form(fixture).and_then(|form| form.error.clone()).expect("the form must stay open with an error")
}

/// Runs `action`, and checks that it changes nothing and shows an error that contains `expected_text`.
#[track_caller]
fn assert_refused(fixture: &mut EditorFixture, action: ActionId, expected_text: &str) {
    let expected_state = (fixture.tab().revision(), fixture.tab().view.layer);
    fixture.run_action(action);
    assert_eq!((fixture.tab().revision(), fixture.tab().view.layer), expected_state);
    let errors = fixture.list_errors();
    assert!(errors.iter().any(|error| error.contains(expected_text)), "{errors:?}");
}

#[test]
fn forms_refuse_a_size_that_only_one_layer_could_have() {
    for action in [ActionId::ResizeMap, ActionId::NewMap] {
        let mut fixture = EditorFixture::with_starter();
        let error = submit_refused_size(&mut fixture, action, 10_000);
        assert!(error.contains("cells in its tile layers, over the limit of 268435456"), "{error}");
        assert!(!fixture.tab().is_modified());
        assert_eq!(fixture.tabs().count(), 1);
        assert_eq!(fixture.list_errors(), [""; 0]);
    }
}

#[test]
fn resizing_refuses_csv_data_over_the_file_size_limit() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let error = submit_refused_size(&mut fixture, ActionId::ResizeMap, 12_000);
    assert!(error.contains("288000000 bytes"), "{error}");
}

#[test]
fn a_map_at_the_cell_limit_gets_no_further_tile_layer() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.tab_mut().edit_map(EditKind::EditLayer, |map| {
        let Content::Tiles(tiles) = &mut map.layers[0].content else { panic!("layer 0 must be a tile layer") };
        tiles.encoding = Aside(CellEncoding::Zstd);
    });
    fixture.run_action(ActionId::ResizeMap);
    fixture.submit_form(&[(FieldId::Width, "16384"), (FieldId::Height, "16384")]);
    assert_refused(&mut fixture, ActionId::DuplicateLayer, "536870912 cells");
    let object_layer_key = *fixture.map().layers[2].key;
    fixture.tab_mut().view.layer = Some(object_layer_key);
    assert_refused(&mut fixture, ActionId::NewTileLayer, "536870912 cells");
}

#[test]
fn a_map_at_the_layer_limit_gets_no_further_layer() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", true);
    fixture.tab_mut().edit_map(EditKind::AddLayer, |map| {
        while map.layers.len() < limits::MAP_LAYERS {
            let layer = map.new_layer("Group", Content::Group(Default::default()));
            map.layers.push(layer);
        }
    });
    fixture.tab_mut().try_commit().unwrap();
    assert_refused(&mut fixture, ActionId::DuplicateLayer, "16385 layers");
}

#[test]
fn a_transaction_over_the_object_limit_is_reverted() {
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    fixture.choose_tool(ToolId::Select);
    fixture.tab_mut().edit_map(EditKind::Paste, |map| {
        let objects = std::iter::repeat_n(Arc::new(Object::default()), limits::MAP_OBJECTS + 1);
        map.layers[2].objects_mut().unwrap().extend(objects);
    });
    fixture.tab_mut().commit_transaction();
    fixture.wait_until_idle();
    assert_eq!(fixture.map().layers[2].objects().len(), 0);
    assert_eq!(
        fixture.list_errors(),
        ["Nothing was changed. The map would have 524289 objects, over the limit of 524288."]
    );
}
