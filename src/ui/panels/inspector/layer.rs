//! The inspector page for the current layer.

use std::path::Path;

use egui::{Button, Ui};

use crate::editor::Editor;
use crate::editor::commands::layer_drawing::{has_current_layer_flag, toggle_current_layer_flag};
use crate::editor::commands::layers::{edit_current_layer, is_current_layer_solid, toggle_layer_solid};
use crate::editor::document::EditKind;
use crate::editor::edit::layers::LayerFlag;
use crate::editor::workflows::tilesets::ask_layer_image;
use crate::map::{ClassUsage, Content};
use crate::project::files;
use crate::ui::panels::inspector::properties::edit_properties;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::fields::{
    edit_bool, edit_keyword, edit_number, edit_optional_color, edit_pair, edit_text_row, edit_value_row,
};
use crate::ui::widgets::rows::{show_heading, show_labelled_row};

pub fn show_layer_inspector(ui: &mut Ui, editor: &mut Editor) {
    let Some((tab, placed_layer)) = editor.active_tab().and_then(|tab| Some((tab, tab.placed_layer()?))) else {
        ui.weak("There is no layer.");
        return;
    };
    let mut layer = placed_layer.layer.clone();
    let project = tab.project().clone();
    let title = match layer.content {
        Content::Tiles(_) => "Tile layer",
        Content::Objects(_) => "Object layer",
        Content::Image(_) => "Image layer",
        Content::Group(_) => "Group",
    };
    show_heading(ui, title, |_| {});
    let mut changed = super::edit_name_row(ui, &mut layer.name, editor.panels().focuses_name, None);
    changed |= edit_text_row(ui, "Class", &mut layer.class);
    let is_solid_toggled = !matches!(layer.content, Content::Image(_))
        && show_labelled_row(
            ui,
            "All solid",
            "Whether all on this layer stops the player, whatever its tiles say.",
            |ui| edit_bool(ui, is_current_layer_solid(tab)),
        )
        .is_some();
    let mut toggled_flag = None;
    for (flag, label, help) in [
        (LayerFlag::Above, "Over player", "Whether the game draws this layer in front of the entities."),
        (
            LayerFlag::Marker,
            "Hidden in play",
            "Whether this layer only marks something, so that the game does not draw it.",
        ),
    ] {
        if show_labelled_row(ui, label, help, |ui| edit_bool(ui, has_current_layer_flag(tab, flag))).is_some() {
            toggled_flag = Some(flag);
        }
    }
    changed |=
        edit_value_row(ui, "Opacity", &mut layer.opacity, |ui, opacity| edit_number(ui, opacity, Some([0.0, 1.0])));
    changed |= edit_value_row(ui, "Tint", &mut layer.tint, edit_optional_color);
    changed |= edit_value_row(ui, "Blend", &mut layer.blend, edit_keyword);
    changed |= edit_value_row(ui, "Offset", &mut layer.offset, |ui, offset| edit_pair(ui, offset, Some([-1e6, 1e6])));
    changed |=
        edit_value_row(ui, "Parallax", &mut layer.parallax, |ui, factor| edit_pair(ui, factor, Some([-10.0, 10.0])));
    let mut is_image_clicked = false;
    match &mut layer.content {
        Content::Tiles(tiles) => changed |= edit_value_row(ui, "Encoding", &mut tiles.encoding.0, edit_keyword),
        Content::Objects(objects) => {
            changed |= edit_value_row(ui, "Colour", &mut objects.color, edit_optional_color);
            changed |= edit_value_row(ui, "Draw order", &mut objects.draw_order, edit_keyword);
        }
        Content::Image(content) => {
            let name = content.image.as_ref().map_or("Choose…".into(), |image| files::name(Path::new(&image.source)));
            is_image_clicked = show_labelled_row(ui, "Image", "", |ui| {
                ui.add_sized([ui.available_width(), ROW_HEIGHT], Button::new(name).truncate()).clicked()
            });
            changed |= edit_value_row(ui, "Repeat across", &mut content.repeat_x, edit_bool);
            changed |= edit_value_row(ui, "Repeat down", &mut content.repeat_y, edit_bool);
        }
        Content::Group(_) => {}
    }
    let class_defaults = Vec::from_iter(project.types.get_class_members(&layer.class, ClassUsage::LAYER));
    let flag_properties =
        [LayerFlag::Solid, LayerFlag::Above, LayerFlag::Marker].map(|flag| flag.get_property(&project));
    let is_listed = |name: &str| flag_properties.iter().all(|property| property != name);
    let edit = edit_properties(ui, &layer.properties, &class_defaults, &project.types, false, is_listed);
    if let Some(edit) = edit {
        edit.apply_to_properties(&mut layer.properties, &class_defaults);
        changed = true;
    }
    if is_image_clicked {
        ask_layer_image(editor);
    }
    let Some(mut tab) = editor.active_tab_mut() else { return };
    if changed {
        edit_current_layer(&mut tab, EditKind::EditLayer, |stored_layer| *stored_layer = layer);
    }
    if is_solid_toggled {
        toggle_layer_solid(&mut tab);
    }
    if let Some(flag) = toggled_flag {
        toggle_current_layer_flag(&mut tab, flag);
    }
}
