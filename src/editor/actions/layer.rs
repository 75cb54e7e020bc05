//! The Layer menu.

use super::{Action, Menu};
use crate::editor::Editor;
use crate::editor::commands::layer_selection::{has_all_layers, toggle_all_layers};
use crate::editor::commands::layers::{
    add_layer, can_merge_layers, delete_selected_layers, edit_layer_tree, group_selected_layers,
    is_current_layer_solid, merge_selected_layers, shift_selected_layers, toggle_layer_flag, toggle_layer_solid,
};
use crate::editor::control::docking::show_panel;
use crate::editor::control::gestures::choose_layer;
use crate::editor::document::EditKind;
use crate::editor::edit::layers::{self, StackDirection};
use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::editor::panels::WindowKind;
use crate::editor::tab::TabMut;
use crate::editor::workflows::auto_layers::ask_new_auto_layer;
use crate::editor::workflows::auto_layers::learning::ask_rules_from_selection;
use crate::editor::workflows::auto_layers::terrain_setup::open_terrain_setup;
use crate::editor::workflows::tilesets::ask_layer_image;
use crate::map::{Content, ImageLayer, ObjectLayer, TileLayer};

fn add_and_choose_layer(editor: &mut Editor, name: &str, content: Content) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    add_layer(&mut tab, EditKind::AddLayer, name, content);
    if let Some(key) = tab.view.layer {
        choose_layer(editor, key);
    }
}

fn add_image_layer(editor: &mut Editor) {
    add_and_choose_layer(editor, "Image", Content::Image(ImageLayer::default()));
    ask_layer_image(editor);
}

fn focus_name_field(editor: &mut Editor) {
    show_panel(editor, PanelId::Inspector);
    editor.panels.focuses_name = true;
}

fn go_to_adjacent_layer(editor: &mut Editor, direction: StackDirection) {
    if let Some(key) =
        editor.active_tab().and_then(|tab| layers::find_adjacent_layer(tab.map(), tab.view.layer?, direction))
    {
        choose_layer(editor, key);
    }
}

fn create_layer_action(id: ActionId, label: &'static str, run: fn(&mut TabMut)) -> Action {
    Action::new_on_tab(id, label, run).enabled_if_tab(|tab| tab.view.layer.is_some())
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new(ActionId::NewTileLayer, "New Tile Layer", |editor| {
                add_and_choose_layer(editor, "Tiles", Content::Tiles(TileLayer::default()))
            })
            .with_icon("grid-3x3"),
            Action::new(ActionId::NewObjectLayer, "New Object Layer", |editor| {
                add_and_choose_layer(editor, "Objects", Content::Objects(ObjectLayer::default()))
            })
            .with_icon("shapes"),
            Action::new(ActionId::NewImageLayer, "New Image Layer…", add_image_layer).with_icon("image"),
            create_layer_action(ActionId::GroupLayer, "Put in a New Group", group_selected_layers).with_icon("folder"),
        ],
        vec![
            Action::new_with_id(ActionId::NewAutoLayer, "New Auto-Layer…", ask_new_auto_layer)
                .with_icon("wand-sparkles"),
            Action::new_with_id(ActionId::SetUpTerrain, "Auto-Layer from Tileset…", open_terrain_setup)
                .with_icon("layout-dashboard"),
            Action::new_with_id(ActionId::RulesFromSelection, "Rules from Selection…", ask_rules_from_selection)
                .with_icon("scan-search")
                .enabled_if_tab(|tab| tab.view.selection.has_cells() && tab.tile_layer().is_some()),
            Action::new(ActionId::EditRules, "Edit Rules…", |editor| {
                editor.panels.toggle_window(WindowKind::RuleEditor)
            })
            .with_keys("Ctrl+Shift+R")
            .with_icon("list-checks"),
        ],
        vec![
            Action::new(ActionId::Rename, "Rename", focus_name_field).with_keys("F2"),
            create_layer_action(ActionId::DuplicateLayer, "Duplicate Layer", |tab| {
                edit_layer_tree(tab, EditKind::DuplicateLayer, layers::duplicate_layer)
            })
            .with_keys("Ctrl+Shift+D")
            .with_icon("copy-plus"),
            Action::new_on_tab(ActionId::MergeDown, "Merge Down", merge_selected_layers)
                .with_icon("merge")
                .enabled_if_tab(can_merge_layers),
            create_layer_action(ActionId::DeleteLayer, "Delete Layer", delete_selected_layers).with_icon("trash-2"),
        ],
        vec![
            create_layer_action(ActionId::RaiseLayer, "Raise Layer", |tab| {
                shift_selected_layers(tab, StackDirection::Up)
            })
            .with_keys("Ctrl+Shift+Up")
            .with_icon("arrow-up"),
            create_layer_action(ActionId::LowerLayer, "Lower Layer", |tab| {
                shift_selected_layers(tab, StackDirection::Down)
            })
            .with_keys("Ctrl+Shift+Down")
            .with_icon("arrow-down"),
            Action::new(ActionId::GoToLayerAbove, "Go to Layer Above", |editor| {
                go_to_adjacent_layer(editor, StackDirection::Up)
            })
            .with_keys("Ctrl+PageUp"),
            Action::new(ActionId::GoToLayerBelow, "Go to Layer Below", |editor| {
                go_to_adjacent_layer(editor, StackDirection::Down)
            })
            .with_keys("Ctrl+PageDown"),
            create_layer_action(ActionId::SelectAllLayers, "Select All Layers", toggle_all_layers)
                .with_keys("Ctrl+Alt+A")
                .with_icon("list-checks")
                .checked_if_tab(has_all_layers),
        ],
        vec![
            create_layer_action(ActionId::ToggleLayerVisibility, "Show or Hide Layer", |tab| {
                toggle_layer_flag(tab, EditKind::ToggleLayerVisibility, |layer| &mut layer.visible)
            })
            .with_keys("Ctrl+H")
            .with_icon("eye"),
            create_layer_action(ActionId::ToggleLayerLock, "Lock or Unlock Layer", |tab| {
                toggle_layer_flag(tab, EditKind::ToggleLayerLock, |layer| &mut layer.locked)
            })
            .with_keys("Ctrl+L")
            .with_icon("lock"),
            create_layer_action(ActionId::SolidLayer, "Solid Layer", toggle_layer_solid)
                .with_icon("brick-wall")
                .checked_if_tab(is_current_layer_solid),
        ],
    ];
    Menu { name: "Layer", groups }
}
