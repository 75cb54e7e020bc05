//! The title and the contents of each docked panel.

use egui::{ScrollArea, Ui};

use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::ui::App;
use crate::ui::panels::{
    changes, find, history, inspector, layers, palette, playtests, project_files, stamp_library, tester_runs,
};

/// What the header of a group shows for a panel.
pub struct PanelDescription {
    /// The name of a Lucide icon.
    pub icon: &'static str,
    pub title: &'static str,
    /// The actions whose buttons follow the tabs.
    pub action_ids: &'static [ActionId],
    /// Whether the contents start with a heading, which replaces the header while the panel is alone in its group.
    pub has_heading: bool,
}

pub fn describe_panel(id: PanelId) -> PanelDescription {
    let create = |icon, title| PanelDescription { icon, title, action_ids: &[], has_heading: false };
    match id {
        PanelId::Layers => PanelDescription { has_heading: true, ..create("layers", "Layers") },
        PanelId::Tiles => create("grid-3x3", "Tiles"),
        PanelId::Terrains => create("mountain", "Terrains"),
        PanelId::Entities => create("person-standing", "Entities"),
        PanelId::Zones => create("square-dashed", "Zones"),
        PanelId::Library => create("stamp", "Library"),
        PanelId::Inspector => create("sliders-horizontal", "Inspector"),
        PanelId::Objects => create("list-tree", "Objects"),
        PanelId::Map => create("map", "Map"),
        PanelId::History => create("history", "History"),
        PanelId::Files => create("folder", "Files"),
        PanelId::Minimap => create("scan", "Minimap"),
        PanelId::Problems => {
            PanelDescription { action_ids: &[ActionId::FindSoftlocks], ..create("triangle-alert", "Problems") }
        }
        PanelId::Playtests => PanelDescription {
            action_ids: &[ActionId::Solve, ActionId::FindSoftlocks, ActionId::Reach, ActionId::KeepRun],
            ..create("list-checks", "Playtests")
        },
        PanelId::Runs => PanelDescription {
            action_ids: &[ActionId::AddTesterRuns, ActionId::ClearTesterRuns],
            ..create("footprints", "Runs")
        },
        PanelId::Changes => create("git-compare", "Changes"),
        PanelId::Find => create("search", "Find"),
    }
}

impl App {
    pub(in crate::ui) fn show_panel_contents(&mut self, ui: &mut Ui, id: PanelId) {
        let editor = &mut self.editor;
        let textures = &mut self.textures;
        match id {
            PanelId::Layers => layers::show_layer_panel(ui, editor),
            PanelId::Tiles => self.tile_palette.show(ui, editor, textures),
            PanelId::Terrains => palette::show_terrain_panel(ui, editor, textures),
            PanelId::Entities => palette::show_entity_panel(ui, editor, textures),
            PanelId::Zones => palette::show_zone_panel(ui, editor, textures),
            PanelId::Library => stamp_library::show_stamp_library(ui, editor),
            PanelId::Inspector => inspector::show_inspector(ui, editor),
            PanelId::Objects => self.object_panel.show(ui, editor, textures),
            PanelId::Map => inspector::show_map_panel(ui, editor),
            PanelId::History => history::show_history_panel(ui, editor),
            PanelId::Files => {
                project_files::show_project_files(ui, editor, &mut self.project_maps, &mut self.thumbnails)
            }
            PanelId::Minimap => self.canvas.show_minimap(ui, editor),
            PanelId::Problems => self.problem_panel.show(ui, editor),
            PanelId::Playtests => {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| playtests::show_playtests(ui, editor));
            }
            PanelId::Runs => tester_runs::show_tester_runs(ui, editor),
            PanelId::Find => find::show_find_panel(ui, editor),
            PanelId::Changes => changes::show_changes(ui, editor, textures),
        }
    }
}
