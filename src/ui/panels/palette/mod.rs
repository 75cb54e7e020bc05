//! The palettes: tiles, terrains, entities and zones.

mod cell_types;
mod kinds;
mod terrains;
pub mod tiles;
mod tileset_tabs;

use egui::{ScrollArea, Ui};

use crate::editor::Editor;
use crate::editor::ids::ActionId;
use crate::editor::view::tool_options::PlacementItem;
use crate::map::Name;
use crate::project::files;
use crate::ui::panels::palette::kinds::{show_entity_palette, show_zone_palette};
use crate::ui::panels::palette::terrains::show_terrain_palette;
use crate::ui::render::textures::Textures;
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::rows::show_heading;

fn show_scrolling_list(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, add_contents);
}

/// Shows `chosen_name`, and the icons of `action_ids` from right to left.
fn show_kind_heading(ui: &mut Ui, editor: &mut Editor, chosen_name: &str, action_ids: &[ActionId]) {
    show_heading(ui, chosen_name, |ui| {
        for &id in action_ids {
            show_action_icon(ui, editor, id);
        }
    });
}

pub fn show_terrain_panel(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    show_scrolling_list(ui, |ui| show_terrain_palette(ui, editor, textures));
}

pub fn show_entity_panel(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    let Some(tab) = editor.active_tab() else { return };
    let chosen_name: Name = match &tab.view.tool_options.placement_item {
        PlacementItem::Template(path) => files::name(path).into(),
        PlacementItem::Tile => "tile".into(),
        PlacementItem::Entity(name) => name.clone(),
    };
    let action_ids = [ActionId::EditKinds, ActionId::NewEntityKind, ActionId::AddAtlas, ActionId::PlaceTemplate];
    show_kind_heading(ui, editor, &chosen_name, &action_ids);
    show_scrolling_list(ui, |ui| show_entity_palette(ui, editor, textures));
}

pub fn show_zone_panel(ui: &mut Ui, editor: &mut Editor, textures: &mut Textures) {
    let chosen_name = editor.active_tab().and_then(|tab| tab.view.tool_options.zone_kind.clone()).unwrap_or_default();
    show_kind_heading(ui, editor, &chosen_name, &[ActionId::EditKinds, ActionId::NewZoneKind]);
    show_scrolling_list(ui, |ui| show_zone_palette(ui, editor, textures));
}
