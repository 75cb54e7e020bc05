//! Linking two doors to each other, on one map or between two, and following a link.

use std::collections::BTreeSet;

use crate::editor::Editor;
use crate::editor::commands::framing::reveal_object;
use crate::editor::commands::objects::{add_objects, check_selection_unlocked};
use crate::editor::control::gestures::{choose_tool, commit_transaction, roll_back};
use crate::editor::control::navigation::show_tab;
use crate::editor::document::{DocumentId, DocumentKind, EditKind, EditStep};
use crate::editor::edit::doors::{
    create_door, find_exit_direction, get_destination_map, is_door, prepare_door_target, set_door_target,
};
use crate::editor::edit::objects::{LocatedObject, ObjectHandle, find_objects, locate_object};
use crate::editor::ids::ToolId;
use crate::editor::io::open::{open_map, show_opened_map};
use crate::editor::io::save::{ask_save_as, save_tab};
use crate::editor::tab::TabRef;
use crate::editor::tools::{LinkMode, Pointer};
use crate::engine::{Destination, Entity, cell_at};
use crate::geometry::DVec2;
use crate::map::{ElementKey, Map, Name, Object};
use crate::project::read_map;

/// Returns the selected object, if it is a single door.
pub fn get_selected_door(tab: TabRef<'_>) -> Option<LocatedObject<'_>> {
    tab.single_selected_object().filter(|located| is_door(tab.map(), tab.project(), located))
}

fn find_door(tab: TabRef, key: ElementKey) -> Option<ObjectHandle> {
    find_objects(tab.map(), |object| *object.key == key).first().copied()
}

/// Waits for a click on the other end of the selected door, and shows the map that it leads to, if any.
pub fn begin_door_link(editor: &mut Editor) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let Some(door) = get_selected_door(tab.as_ref()) else { return };
    let link_mode = LinkMode::Door { map_id: tab.view.id(), door: door.handle.object };
    let destination_path = get_destination_map(tab.map(), tab.project(), &door);
    if !check_selection_unlocked(&mut tab) {
        return;
    }
    choose_tool(editor, ToolId::Select);
    editor.tools.link_mode = Some(link_mode);
    if let Some(path) = destination_path {
        open_map(editor, &path, |editor, result| {
            if !result.as_ref().is_err_and(|error| error.is_not_found()) {
                show_opened_map(editor, result);
            }
        });
    }
}

/// Returns a door like `door` of the tab `source_id`, as a click at `pointer` would add it to the active tab.
pub(super) fn preview_door(
    editor: &Editor,
    source_id: DocumentId,
    door: ElementKey,
    pointer: Pointer,
) -> Option<Object> {
    let source_tab = editor.get_tab(source_id)?;
    let located = locate_object(source_tab.map(), find_door(source_tab, door)?)?;
    let size = (located.placement.frame.size() / source_tab.map().projection().object_cell).max(DVec2::ONE);
    let tab = editor.active_tab()?;
    let projection = tab.map().projection();
    let cell =
        (projection.to_object(pointer.position - tab.layer_offset()) / projection.object_cell).floor().as_ivec2();
    let level = editor.store.get_cached_stage(tab.id()).map(|stage| &*stage.level);
    Some(create_door(tab.map(), level, source_tab.get_kind(&located)?.name, size, cell))
}

/// Links `door` of the tab `source_id` with the door under `pointer` in the active tab, which is added if there is none.
pub(super) fn link_doors(editor: &mut Editor, source_id: DocumentId, door: ElementKey, pointer: Pointer) {
    let Some(target_id) = editor.tabs.active_id() else { return };
    let lacks_file =
        |id: &DocumentId| source_id != target_id && editor.get_tab(*id).is_some_and(|tab| !tab.document().has_file());
    if let Some(unsaved_id) = [source_id, target_id].into_iter().find(lacks_file) {
        show_tab(editor, unsaved_id);
        editor.notifications.show_info("A door names the other map by its file, so this one needs a file first.");
        ask_save_as(editor, unsaved_id, move |editor| {
            show_tab(editor, target_id);
            link_doors(editor, source_id, door, pointer);
            save_tab(editor, unsaved_id, |_| {});
        });
        return;
    }
    let message = match (connect_doors(editor, source_id, door, pointer), editor.get_tab(source_id)) {
        (Some(()), _) if source_id == target_id => "The two doors lead to each other.".into(),
        (Some(()), Some(source_tab)) => {
            format!(
                "This door and the one in {} lead to each other. Both maps have changed.",
                source_tab.document().title()
            )
        }
        _ => {
            roll_back(editor);
            "No doors were linked.".into()
        }
    };
    commit_transaction(editor);
    editor.notifications.show_info(message);
}

/// Makes the edits of both maps in one pending transaction.
fn connect_doors(editor: &mut Editor, source_id: DocumentId, door: ElementKey, pointer: Pointer) -> Option<()> {
    let target_id = editor.tabs.active_id()?;
    // The new door avoids walls, so the level has to be up to date.
    _ = editor.store.compile_stage(target_id);
    let new_door = preview_door(editor, source_id, door, pointer)?;
    let mut tab = editor.active_tab_mut()?;
    let hit = pointer
        .find_objects(tab.as_ref())
        .into_iter()
        .find(|hit| is_door(tab.map(), tab.project(), hit))
        .map(|hit| hit.handle);
    match hit {
        Some(handle) if handle.object == door => return None,
        Some(handle) => tab.view.selection.set_objects(vec![handle]),
        None => add_objects(&mut tab, EditKind::LinkDoors, vec![new_door]).then_some(())?,
    }
    let target_door = *tab.view.selection.objects.first()?;
    let ends = [(source_id, find_door(editor.get_tab(source_id)?, door)?), (target_id, target_door)];
    let step = EditStep { origin: target_id, kind: EditKind::LinkDoors };
    for [(from_id, from_door), (to_id, to_door)] in [ends, [ends[1], ends[0]]] {
        let [from_path, to_path] = [from_id, to_id]
            .map(|id| editor.get_tab(id).map(|tab| tab.document().path().to_owned()).unwrap_or_default());
        let target =
            editor.store.edit_map(step, to_id, |map| prepare_door_target(map, &to_path, to_door, &from_path))?;
        let center = locate_object(editor.store.get_map(to_id), to_door)?.placement.bounds().center();
        let facing = editor
            .store
            .compile_stage(to_id)
            .ok()
            .and_then(|stage| find_exit_direction(&stage.level, cell_at(center / stage.pixel)));
        let project = editor.store.get_project(from_id).clone();
        editor.store.edit_map(step, from_id, |map| set_door_target(map, &project, from_door, &target, facing));
    }
    Some(())
}

/// Shows where the selected door leads, and selects the door that is there.
pub fn go_to_other_end(editor: &mut Editor) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let key = get_selected_door(tab.as_ref()).map(|door| door.handle.object);
    let Ok(stage) = tab.compile_stage() else { return };
    let zone = stage.level.zones().iter().find(|zone| stage.objects.get(&zone.id) == key.as_ref());
    let Some(destination) = zone.and_then(|zone| zone.door()).cloned() else { return };
    if destination.map.is_empty() {
        reveal_arrival(editor, &destination);
        return;
    }
    open_map(editor, &stage.map_beyond(&destination), move |editor, result| {
        if let Some(map_id) = editor.notifications.report(result) {
            show_tab(editor, map_id);
            reveal_arrival(editor, &destination);
        }
    });
}

fn reveal_arrival(editor: &mut Editor, destination: &Destination) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let Ok(stage) = tab.compile_stage() else { return };
    let Some(feet) = stage.level.arrival(destination, DVec2::ONE) else {
        if destination.map.is_empty() {
            tab.notifications.show_info("This door leads nowhere yet.");
        }
        return;
    };
    let return_door =
        stage.level.zones_holding(&Entity::new(0, 0, feet, DVec2::ONE)).into_iter().find(|zone| zone.door().is_some());
    if let Some(key) = return_door.and_then(|zone| stage.objects.get(&zone.id)) {
        reveal_object(&mut tab, *key);
    }
    tab.view.viewport.center = feet * stage.pixel;
}

/// Returns the object names that the selected door could arrive at. A closed map's are empty until it is cached.
pub fn list_arrival_names(tab: TabRef) -> BTreeSet<Name> {
    let list_names =
        |map: &Map| map.objects().map(|object| object.name.clone()).filter(|name| !name.is_empty()).collect();
    let Some(path) = get_selected_door(tab).and_then(|door| get_destination_map(tab.map(), tab.project(), &door))
    else {
        return list_names(tab.map());
    };
    match tab.store.find_document(DocumentKind::Map, &path) {
        Some(document) => list_names(tab.store.get_map(document.id())),
        None => read_map(&path, tab.assets()).map(|map| list_names(&map)).unwrap_or_default(),
    }
}
