//! The toolbar and the side panel of the world view.

use egui::{ComboBox, DragValue, Frame, Margin, Panel, RichText, ScrollArea, Ui};

use crate::editor::Editor;
use crate::editor::control::navigation::choose_world;
use crate::editor::document::DocumentKind;
use crate::editor::ids::ActionId;
use crate::editor::view::world::{WorldSource, WorldView};
use crate::editor::workflows::world::arrangement::move_selected_maps;
use crate::editor::workflows::world::navigation::go_to_map;
use crate::format_count;
use crate::geometry::IVec2;
use crate::project::{PlacedMap, files};
use crate::ui::canvas::world::get_display_name;
use crate::ui::shell::toolbar::show_action_groups;
use crate::ui::theme::{ERROR_COLOR, ROW_HEIGHT};
use crate::ui::widgets::actions::{show_action_button, show_action_icon};
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::rows::{show_labelled_row, show_list_row, show_read_only_value, show_section};
use crate::ui::widgets::text::{matches_search, replace_backticks, show_search_field};

const DOORS_LABEL: &str = "All maps, by their doors";

/// The text of the status bar.
pub const WORLD_HINT: &str =
    "Double-click a map to edit it. Drag to move it, with Ctrl for no snapping. Space-drag pans, Ctrl+wheel zooms.";

/// The state of the side panel.
#[derive(Default)]
pub struct WorldPanel {
    search: String,
}

pub fn show_world_toolbar(ui: &mut Ui, editor: &mut Editor) {
    let groups: [&[ActionId]; 4] = [
        &[ActionId::NewWorldMap, ActionId::AddWorldMap, ActionId::DuplicateWorldMaps, ActionId::RemoveWorldMaps],
        &[ActionId::EditWorldMap, ActionId::SetStartMap],
        &[ActionId::SnapToGrid, ActionId::Labels, ActionId::FitMap],
        &[ActionId::Undo, ActionId::Redo],
    ];
    show_action_groups(ui, editor, &groups);
}

impl WorldPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let frame = Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(8, 6));
        Panel::left("world").frame(frame).resizable(true).default_size(230.0).size_range(190.0..=420.0).show(
            ui,
            |ui| {
                if !editor.world().scan.is_complete {
                    ui.take_available_space();
                    return;
                }
                show_source_choice(ui, editor);
                show_world_state(ui, editor);
                Panel::bottom("world selection")
                    .frame(Frame::NONE)
                    .resizable(false)
                    .show_separator_line(false)
                    .show(ui, |ui| show_selection(ui, editor));
                self.show_map_list(ui, editor);
            },
        );
    }

    fn show_map_list(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let scene = editor.world().scene.clone();
        show_section(ui, &format_count(scene.layout.maps().len(), "map"), |ui| {
            show_action_icon(ui, editor, ActionId::NewWorldMap)
        });
        show_search_field(ui, &mut self.search, "Search maps");
        let is_match = |map: &&PlacedMap| {
            self.search.is_empty() || matches_search(&get_display_name(editor.world(), map), &self.search)
        };
        let maps: Vec<_> = scene.layout.maps().iter().filter(is_match).collect();
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, maps.len(), |ui, range| {
            for map in &maps[range] {
                let view = editor.world_mut();
                let response = show_list_row(ui, view.selection.contains(&map.path), format_row(view, map));
                if response.double_clicked() {
                    go_to_map(editor, &map.path, None);
                } else if response.clicked() {
                    view.reveal_map(map, ui.input(|input| input.modifiers.shift));
                }
            }
        });
    }
}

fn format_row(view: &WorldView, map: &PlacedMap) -> RichText {
    let name = get_display_name(view, map);
    if view.scan.summaries.get(&map.path).is_some_and(|summary| summary.loaded.is_err()) {
        return RichText::new(format_icon_label("triangle-alert", &name)).color(ERROR_COLOR);
    }
    let icon = if view.scan.start_path.as_ref() == Some(&map.path) { "flag" } else { "map" };
    let text = RichText::new(format_icon_label(icon, &name));
    if view.scene.world_id.is_some() && view.scene.unlisted_paths.contains(&map.path) { text.weak() } else { text }
}

fn show_source_choice(ui: &mut Ui, editor: &mut Editor) {
    let scan = editor.world().scan.clone();
    let document = editor.world().scene.world_id.and_then(|id| editor.store().get_document(id));
    let current_path = document.map(|document| document.path().to_owned());
    let title = document
        .map_or(DOORS_LABEL.into(), |document| document.title() + if document.is_modified() { " •" } else { "" });
    let combo_box = ComboBox::from_id_salt("world source").width(ui.available_width()).truncate();
    let show_choices = |ui: &mut Ui| {
        for path in &scan.nearby_worlds {
            if ui.selectable_label(current_path.as_ref() == Some(path), files::reference(&scan.root, path)).clicked() {
                choose_world(editor, WorldSource::File(path.clone()));
            }
        }
        if ui.selectable_label(current_path.is_none(), DOORS_LABEL).clicked() {
            choose_world(editor, WorldSource::Doors);
        }
    };
    combo_box
        .selected_text(format_icon_label("globe", &title))
        .show_ui(ui, show_choices)
        .response
        .accessible_name("World file");
}

/// Shows the errors of the world's file, and what keeps its maps from being moved.
fn show_world_state(ui: &mut Ui, editor: &mut Editor) {
    let WorldView { scan, scene, .. } = editor.world();
    let document = scan.world_path.as_ref().and_then(|path| editor.store().find_document(DocumentKind::World, path));
    let load_error =
        document.and_then(|document| Some(format!("{}: {}", document.title(), document.load_error()?.cause)));
    for message in
        load_error.into_iter().chain(scene.layout.pattern_errors.iter().map(|cause| format!("Invalid {cause}")))
    {
        ui.colored_label(ERROR_COLOR, replace_backticks(&message));
    }
    if scene.world_id.is_none() {
        ui.weak("In a world file, maps can be arranged, and the player walks from one into the next.");
        show_action_button(ui, editor, ActionId::CreateWorld);
    } else if !scene.layout.world.patterns.is_empty() {
        ui.weak("Maps that match a pattern are positioned by their file names, and cannot be moved.");
        show_action_button(ui, editor, ActionId::ReplaceWorldPatterns);
    }
}

/// Shows the position and size of the last selected map. Editing the position moves all selected maps.
fn show_selection(ui: &mut Ui, editor: &mut Editor) {
    let view = editor.world();
    let Some(map) = view.selected_maps().next_back().cloned() else { return };
    let title = match view.selection.len() {
        1 => files::name(&map.path).into(),
        count => format!("{count} maps selected"),
    };
    let position = map.position.saturating_add(view.get_drag_offset(&map.path));
    let is_movable = map.entry_index.is_some() && view.drag.is_none();
    show_section(ui, &title, |ui| show_action_icon(ui, editor, ActionId::EditWorldMap));
    let mut new_position = position;
    for (axis, label) in ["X", "Y"].into_iter().enumerate() {
        show_labelled_row(ui, label, "In the world, in pixels.", |ui| {
            ui.add_enabled(is_movable, DragValue::new(&mut new_position[axis]).update_while_editing(false))
        });
    }
    let size = map.rect.size();
    show_labelled_row(ui, "Size", "In pixels.", |ui| show_read_only_value(ui, format!("{} × {}", size.x, size.y)));
    let offset = new_position.saturating_sub(position);
    if offset != IVec2::ZERO {
        move_selected_maps(editor, offset);
    }
}
