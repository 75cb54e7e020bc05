//! The Stamps menu: the library, prefabs and templates.

use super::{Action, Menu};
use crate::editor::Editor;
use crate::editor::control::docking::show_panel;
use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::editor::tab::TabRef;
use crate::editor::workflows::library::{choose_stamp_by_key, open_stamp};
use crate::editor::workflows::prefab_update::update_instances;
use crate::editor::workflows::prefabs::{
    ask_make_prefab, detach_selected_instances, find_relevant_prefab, has_selected_instance, open_prefab,
    reset_selected_instances,
};
use crate::editor::workflows::shared::ask_open_path;
use crate::editor::workflows::stamps::{ask_save_stamp, store_stamp_on_key};
use crate::editor::workflows::template_editing::{
    apply_overrides_to_template, get_selected_template_path, open_template_editor, reset_to_template,
};
use crate::format::STAMP_EXTENSION;

/// For each number key: the label and shortcut that choose its stamp, and those that store one.
macro_rules! describe_keys {
    ($($key:literal),*) => {
        [$((
            $key,
            [concat!("Choose Stamp ", $key), concat!($key)],
            [concat!("Store as Stamp ", $key), concat!("Ctrl+", $key)],
        )),*]
    };
}

fn create_key_actions() -> Vec<Action> {
    let keys = describe_keys!(1, 2, 3, 4, 5, 6, 7, 8, 9);
    let choose_actions = keys.map(|(key, [label, shortcut], _)| {
        Action::new(ActionId::ChooseStamp(key), label, move |editor| choose_stamp_by_key(editor, key))
            .with_keys(shortcut)
    });
    let store_actions = keys.map(|(key, _, [label, shortcut])| {
        Action::new(ActionId::StoreStamp(key), label, move |editor| store_stamp_on_key(editor, key)).with_keys(shortcut)
    });
    choose_actions.into_iter().chain(store_actions).collect()
}

fn ask_open_stamp(editor: &mut Editor) {
    ask_open_path(editor, "Open a Stamp", &[STAMP_EXTENSION], |editor, path| open_stamp(editor, &path));
}

fn edit_selected_prefab(editor: &mut Editor) {
    if let Some(path) = editor.active_tab().and_then(find_relevant_prefab) {
        open_prefab(editor, &path);
    }
}

fn update_relevant_instances(editor: &mut Editor) {
    if let Some(path) = editor.active_tab().and_then(find_relevant_prefab) {
        update_instances(editor, path);
    }
}

fn edit_selected_template(editor: &mut Editor) {
    if let Some(path) = editor.active_tab().and_then(get_selected_template_path) {
        open_template_editor(editor, path);
    }
}

fn has_template_instance(tab: TabRef) -> bool {
    tab.selected_objects().next().is_some_and(|located| located.object.template().is_some())
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new(ActionId::Library, "Show Library", |editor| show_panel(editor, PanelId::Library))
                .with_icon("library"),
            Action::new(ActionId::SaveStamp, "Save Stamp…", ask_save_stamp).with_icon("stamp"),
            Action::new(ActionId::OpenStamp, "Open Stamp…", ask_open_stamp).with_icon("folder-open"),
        ],
        create_key_actions(),
        vec![
            Action::new_with_id(ActionId::MakePrefab, "Make Prefab…", ask_make_prefab)
                .with_icon("package-plus")
                .enabled_if_tab(|tab| tab.view.selection.has_cells() || tab.view.selection.has_objects()),
            Action::new(ActionId::EditPrefab, "Edit Prefab", edit_selected_prefab)
                .with_icon("package-open")
                .enabled_if_tab(has_selected_instance),
            Action::new(ActionId::UpdateInstances, "Update All Instances", update_relevant_instances)
                .with_keys("Ctrl+U")
                .with_icon("refresh-cw")
                .enabled_if_tab(|tab| tab.map().is_prefab() || has_selected_instance(tab)),
            Action::new_with_id(ActionId::ResetInstance, "Reset to Prefab", reset_selected_instances)
                .with_icon("rotate-ccw")
                .enabled_if_tab(has_selected_instance),
            Action::new_on_tab(ActionId::DetachInstance, "Detach from Prefab", detach_selected_instances)
                .with_icon("unlink")
                .enabled_if_tab(has_selected_instance),
        ],
        vec![
            Action::new(ActionId::EditTemplate, "Edit Template…", edit_selected_template)
                .with_icon("pencil")
                .enabled_if_tab(has_template_instance),
            Action::new_on_tab(ActionId::ApplyToTemplate, "Apply to Template", apply_overrides_to_template)
                .with_icon("upload")
                .enabled_if_tab(|tab| tab.view.selection.objects.len() == 1 && has_template_instance(tab)),
            Action::new_on_tab(ActionId::ResetToTemplate, "Reset to Template", reset_to_template)
                .with_icon("rotate-ccw")
                .enabled_if_tab(has_template_instance),
        ],
    ];
    Menu { name: "Stamps", groups }
}
