//! The Object menu.

use super::{Action, Menu};
use crate::editor::Editor;
use crate::editor::commands::objects::{duplicate_selected_objects, edit_selection};
use crate::editor::dialogs::path::TEMPLATE_EXTENSIONS;
use crate::editor::document::{DocumentId, EditKind};
use crate::editor::edit::doors::has_destination;
use crate::editor::edit::layers::StackDirection;
use crate::editor::edit::objects::{detach_templates, reorder_objects};
use crate::editor::edit::transform::align_objects;
use crate::editor::ids::ActionId;
use crate::editor::workflows::atlases::ask_add_atlas;
use crate::editor::workflows::custom_types::open_type_editor;
use crate::editor::workflows::door_linking::{begin_door_link, get_selected_door, go_to_other_end};
use crate::editor::workflows::kinds::{ask_new_kind, toggle_kind_editor};
use crate::editor::workflows::scripts::{ask_new_script, toggle_script_editor};
use crate::editor::workflows::shared::ask_open_path;
use crate::editor::workflows::templates::{ask_save_template, choose_template};
use crate::geometry::DVec2;

/// The number of selected objects that are searched for a template instance in each frame.
const MAX_SEARCHED_OBJECTS: usize = 100;

fn ask_template(editor: &mut Editor, map_id: DocumentId) {
    ask_open_path(editor, "Place a Template", TEMPLATE_EXTENSIONS, move |editor, path| {
        choose_template(editor, map_id, path)
    });
}

fn create_reorder(id: ActionId, label: &'static str, direction: StackDirection, is_to_end: bool) -> Action {
    Action::new_on_tab(id, label, move |tab| {
        edit_selection(tab, EditKind::ReorderObjects, |map, handles| {
            reorder_objects(map, handles, direction, is_to_end)
        });
    })
    .enabled_if_tab(|tab| tab.view.selection.has_objects())
}

fn create_alignment(id: ActionId, label: &'static str, axis: DVec2, fraction: f64) -> Action {
    Action::new_on_tab(id, label, move |tab| {
        edit_selection(tab, EditKind::AlignObjects, |map, handles| align_objects(map, handles, axis, fraction));
    })
    .enabled_if_tab(|tab| tab.view.selection.objects.len() > 1)
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new(ActionId::EditKinds, "Edit Kinds…", toggle_kind_editor).with_keys("Ctrl+K").with_icon("pencil"),
            Action::new_with_id(ActionId::EditTypes, "Edit Classes and Enums…", open_type_editor).with_icon("box"),
            Action::new(ActionId::NewEntityKind, "New Entity Kind…", |editor| ask_new_kind(editor, false, ""))
                .with_icon("plus"),
            Action::new(ActionId::NewZoneKind, "New Zone Kind…", |editor| ask_new_kind(editor, true, ""))
                .with_icon("plus"),
            Action::new(ActionId::NewScript, "New Script…", ask_new_script).with_icon("file-plus"),
            Action::new(ActionId::EditScript, "Edit Script", toggle_script_editor)
                .with_icon("code")
                .checked_if(|editor| editor.panels.open_script.is_some())
                .enabled_if_tab(|tab| tab.project().scripts.iter().next().is_some()),
            Action::new(ActionId::AddAtlas, "Add Atlas…", ask_add_atlas).with_icon("images"),
        ],
        vec![
            Action::new_on_tab(ActionId::Duplicate, "Duplicate", duplicate_selected_objects)
                .with_keys("Ctrl+D")
                .with_icon("copy-plus")
                .enabled_if_tab(|tab| tab.view.selection.has_objects()),
            Action::new(ActionId::LinkBothWays, "Link Both Ways…", begin_door_link)
                .with_icon("door-open")
                .enabled_if_tab(|tab| get_selected_door(tab).is_some()),
            Action::new(ActionId::GoToOtherEnd, "Go to Other End", go_to_other_end).with_icon("log-in").enabled_if_tab(
                |tab| get_selected_door(tab).is_some_and(|door| has_destination(tab.map(), tab.project(), &door)),
            ),
            create_reorder(ActionId::Raise, "Raise", StackDirection::Up, false).with_keys("PageUp"),
            create_reorder(ActionId::Lower, "Lower", StackDirection::Down, false).with_keys("PageDown"),
            create_reorder(ActionId::RaiseToTop, "Raise to Top", StackDirection::Up, true)
                .with_keys("Home")
                .with_icon("bring-to-front"),
            create_reorder(ActionId::LowerToBottom, "Lower to Bottom", StackDirection::Down, true)
                .with_keys("End")
                .with_icon("send-to-back"),
        ],
        vec![
            create_alignment(ActionId::AlignLeft, "Align Left", DVec2::X, 0.0).with_icon("align-start-vertical"),
            create_alignment(ActionId::AlignCenters, "Align Centres", DVec2::X, 0.5).with_icon("align-center-vertical"),
            create_alignment(ActionId::AlignRight, "Align Right", DVec2::X, 1.0).with_icon("align-end-vertical"),
            create_alignment(ActionId::AlignTop, "Align Top", DVec2::Y, 0.0).with_icon("align-start-horizontal"),
            create_alignment(ActionId::AlignMiddles, "Align Middles", DVec2::Y, 0.5)
                .with_icon("align-center-horizontal"),
            create_alignment(ActionId::AlignBottom, "Align Bottom", DVec2::Y, 1.0).with_icon("align-end-horizontal"),
        ],
        vec![
            Action::new_with_id(ActionId::PlaceTemplate, "Place a Template…", ask_template).with_icon("stamp"),
            Action::new(ActionId::SaveAsTemplate, "Save as Template…", ask_save_template)
                .enabled_if_tab(|tab| tab.view.selection.objects.len() == 1),
            Action::new_on_tab(ActionId::DetachTemplate, "Detach from Template", |tab| {
                _ = edit_selection(tab, EditKind::DetachTemplate, detach_templates)
            })
            .enabled_if_tab(|tab| {
                tab.selected_objects().take(MAX_SEARCHED_OBJECTS).any(|located| located.object.instance.is_some())
            }),
        ],
    ];
    Menu { name: "Object", groups }
}
