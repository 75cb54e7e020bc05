//! The World menu, and what the actions of other menus do while the world view is shown.

use std::sync::LazyLock;

use super::{Action, Menu, get_action, run_action};
use crate::editor::Editor;
use crate::editor::control::navigation::show_world_view;
use crate::editor::document::HistoryDirection;
use crate::editor::ids::ActionId;
use crate::editor::view::viewport::Viewport;
use crate::editor::workflows::history::step_history;
use crate::editor::workflows::world::arrangement::{
    ask_create_world, find_history_tab, get_start_candidate, nudge_selected_maps, remove_selected_maps,
    replace_patterns, set_start_map, toggle_only_adjacent_maps,
};
use crate::editor::workflows::world::map_files::{
    ask_add_map, ask_new_world_map, duplicate_selected_maps, get_model_map,
};
use crate::editor::workflows::world::navigation::go_to_map;
use crate::geometry::IVec2;

fn is_ready(editor: &Editor) -> bool {
    editor.world.is_shown && editor.world.scan.is_complete && editor.world.drag.is_none()
}

fn has_world(editor: &Editor) -> bool {
    editor.world.scene.world_id.is_some()
}

fn has_selection(editor: &Editor) -> bool {
    is_ready(editor) && editor.world.selected_maps().next().is_some()
}

fn toggle_world_view(editor: &mut Editor) {
    if editor.world.is_shown {
        editor.world.is_shown = false;
    } else {
        show_world_view(editor);
    }
}

fn edit_selected_map(editor: &mut Editor) {
    if let Some(path) = editor.world.selection.last().cloned() {
        go_to_map(editor, &path, None);
    }
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new(ActionId::WorldView, "World View", toggle_world_view)
                .with_keys("M")
                .with_icon("globe")
                .checked_if(|editor| editor.world.is_shown),
            Action::new(ActionId::EditWorldMap, "Edit Selected Map", edit_selected_map)
                .with_icon("pencil")
                .enabled_if(has_selection),
            Action::new(ActionId::SetStartMap, "Set as Start Map", set_start_map)
                .with_icon("flag")
                .enabled_if(|editor| get_start_candidate(editor).is_some()),
        ],
        vec![
            Action::new(ActionId::NewWorldMap, "New Map in World…", ask_new_world_map)
                .with_icon("file-plus")
                .enabled_if(|editor| is_ready(editor) && get_model_map(editor).is_some()),
            Action::new(ActionId::AddWorldMap, "Add Existing Map…", ask_add_map)
                .with_icon("folder-open")
                .enabled_if(|editor| is_ready(editor) && has_world(editor)),
            Action::new(ActionId::DuplicateWorldMaps, "Duplicate Maps", duplicate_selected_maps)
                .with_icon("copy-plus")
                .enabled_if(|editor| {
                    is_ready(editor)
                        && editor.world.selection.iter().any(|path| editor.world.get_loaded_map(path).is_some())
                }),
            Action::new(ActionId::RemoveWorldMaps, "Remove from World", remove_selected_maps)
                .with_icon("trash-2")
                .enabled_if(|editor| {
                    let view = &editor.world;
                    is_ready(editor) && view.selected_maps().any(|map| !view.scene.unlisted_paths.contains(&map.path))
                }),
        ],
        vec![
            Action::new(ActionId::CreateWorld, "Create World…", |editor| ask_create_world(editor, IVec2::ZERO))
                .with_icon("earth")
                .enabled_if(|editor| is_ready(editor) && !has_world(editor)),
            Action::new(ActionId::ReplaceWorldPatterns, "Replace Patterns with a List", replace_patterns)
                .with_icon("list")
                .enabled_if(|editor| is_ready(editor) && !editor.world.scene.layout.world.patterns.is_empty()),
            Action::new(ActionId::OnlyAdjacentMaps, "Only Show Adjacent Maps", toggle_only_adjacent_maps)
                .enabled_if(has_world)
                .checked_if(|editor| editor.world.scene.layout.world.only_show_adjacent_maps),
        ],
    ];
    Menu { name: "World", groups }
}

/// Disables the actions of `menu` while the world view hides the active map, unless they have an override.
pub(super) fn restrict_to_map_view(menu: Menu) -> Menu {
    let restrict = |action: Action| action.enabled_if(|editor| !editor.world.is_shown);
    let groups = menu.groups.into_iter().map(|group| group.into_iter().map(restrict).collect());
    Menu { name: menu.name, groups: groups.collect() }
}

fn create_history_step(id: ActionId, direction: HistoryDirection) -> Action {
    let run = move |editor: &mut Editor| {
        if let Some(map_id) = find_history_tab(editor, direction) {
            step_history(editor, map_id, direction);
        }
    };
    Action::new(id, "", run)
        .enabled_if(move |editor| editor.world.drag.is_none() && find_history_tab(editor, direction).is_some())
}

/// Creates the override that makes `id`, and thereby its shortcut, run the action `target_id`.
fn create_alias(id: ActionId, target_id: ActionId) -> Action {
    Action::new(id, "", move |editor| run_action(editor, target_id))
        .enabled_if(move |editor| get_action(target_id).is_enabled(editor))
}

fn create_zoom(id: ActionId, get_zoom: fn(&Viewport) -> f64) -> Action {
    let run = move |editor: &mut Editor| {
        let viewport = &mut editor.world.viewport;
        viewport.zoom_at(viewport.size / 2.0, get_zoom(viewport));
    };
    Action::new(id, "", run).enabled_if(|editor| editor.world.viewport.zoom > 0.0)
}

/// Cancels the drag, or else clears the selection, or else returns to the map.
fn step_back(editor: &mut Editor) {
    let view = &mut editor.world;
    if view.drag.take().is_none() {
        view.is_shown = !std::mem::take(&mut view.selection).is_empty();
    }
}

/// Only the conditions and the function of these are used.
static OVERRIDES: LazyLock<Vec<Action>> = LazyLock::new(|| {
    let mut actions = vec![
        create_history_step(ActionId::Undo, HistoryDirection::Undo),
        create_history_step(ActionId::Redo, HistoryDirection::Redo),
        create_zoom(ActionId::ZoomIn, Viewport::get_larger_zoom),
        create_zoom(ActionId::ZoomOut, Viewport::get_smaller_zoom),
        create_zoom(ActionId::ActualSize, |_| 1.0),
        create_alias(ActionId::Delete, ActionId::RemoveWorldMaps),
        create_alias(ActionId::Duplicate, ActionId::DuplicateWorldMaps),
        Action::new(ActionId::FitMap, "", |editor| editor.world.fit_maps()),
        Action::new(ActionId::SelectNone, "", step_back),
        Action::new(ActionId::SelectAll, "", |editor| {
            editor.world.selection = editor.world.scene.layout.maps().iter().map(|map| map.path.clone()).collect();
        }),
        Action::new(ActionId::SnapToGrid, "", |editor| editor.settings.snap ^= true),
    ];
    let nudges = [
        (IVec2::NEG_X, ActionId::NudgeLeft, ActionId::NudgeLeftByTile),
        (IVec2::X, ActionId::NudgeRight, ActionId::NudgeRightByTile),
        (IVec2::NEG_Y, ActionId::NudgeUp, ActionId::NudgeUpByTile),
        (IVec2::Y, ActionId::NudgeDown, ActionId::NudgeDownByTile),
    ];
    for (direction, pixel_id, tile_id) in nudges {
        for (id, is_by_tile) in [(pixel_id, false), (tile_id, true)] {
            let run = move |editor: &mut Editor| nudge_selected_maps(editor, direction, is_by_tile);
            actions.push(Action::new(id, "", run).enabled_if(has_selection));
        }
    }
    actions
});

/// Returns the action that runs in place of `action`: its override in the world view, or else itself.
pub(super) fn resolve_override<'a>(editor: &Editor, action: &'a Action) -> &'a Action {
    OVERRIDES.iter().find(|other| editor.world.is_shown && other.id == action.id).unwrap_or(action)
}
