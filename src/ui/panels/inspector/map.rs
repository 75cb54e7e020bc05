//! The inspector page for the map.

use egui::{Button, Ui};

use crate::editor::Editor;
use crate::editor::commands::extent::set_infinite;
use crate::editor::commands::game_settings::choose_map_preset;
use crate::editor::document::EditKind;
use crate::editor::ids::ActionId;
use crate::editor::workflows::resize::ask_resize_map;
use crate::format::limits;
use crate::geometry::IVec2;
use crate::map::{ClassUsage, Orientation};
use crate::project::PRESETS;
use crate::ui::panels::inspector::properties::edit_own_properties;
use crate::ui::theme::ROW_HEIGHT;
use crate::ui::widgets::actions::show_action_button;
use crate::ui::widgets::buttons::format_icon_label;
use crate::ui::widgets::fields::{
    edit_bool, edit_choice, edit_integer, edit_keyword, edit_optional_color, edit_pair, edit_text_row, edit_value_row,
};
use crate::ui::widgets::rows::show_labelled_row;

pub fn show_map_inspector(ui: &mut Ui, editor: &mut Editor) {
    let Some(mut tab) = editor.active_tab_mut() else { return };
    let mut map = tab.map().clone();
    let project = tab.project().clone();
    let is_resize_clicked = show_labelled_row(ui, "Size", "In tiles.", |ui| {
        ui.add_sized(
            [ui.available_width(), ROW_HEIGHT],
            Button::new(format_icon_label("scaling", &format!("{} × {}", map.size.x, map.size.y))),
        )
        .clicked()
    });
    let create_size_editor = |minimum: f64| {
        move |ui: &mut Ui, pair: IVec2| {
            edit_pair(ui, pair.as_dvec2(), Some([minimum, limits::IMAGE_SIDE.into()]))
                .map(|pair| pair.round().as_ivec2())
        }
    };
    let mut changed = edit_value_row(ui, "Tile size", &mut map.tile_size, create_size_editor(1.0));
    let infinite = show_labelled_row(ui, "Infinite", "", |ui| edit_bool(ui, map.infinite));
    changed |= edit_value_row(ui, "Orientation", &mut map.orientation, edit_keyword);
    if map.projection().is_staggered() {
        changed |= edit_value_row(ui, "Stagger axis", map.stagger_axis.get_or_insert_default(), edit_keyword);
        changed |= edit_value_row(ui, "Stagger index", map.stagger_index.get_or_insert_default(), edit_keyword);
    }
    match map.orientation {
        Orientation::Hexagonal => {
            changed |= edit_value_row(ui, "Hex side", &mut map.hex_side, |ui, side| {
                edit_integer(ui, side.into(), Some([0.0, limits::IMAGE_SIDE.into()])).map(|side| side as i32)
            })
        }
        Orientation::Oblique => {
            changed |= edit_value_row(ui, "Skew", &mut map.skew, create_size_editor(-f64::from(limits::IMAGE_SIDE)))
        }
        _ => {}
    }
    changed |= edit_value_row(ui, "Render order", &mut map.render_order, edit_keyword);
    changed |= edit_value_row(ui, "Background", &mut map.background, edit_optional_color);
    changed |=
        edit_value_row(ui, "Parallax origin", &mut map.parallax_origin, |ui, origin| edit_pair(ui, origin, None));
    changed |= edit_text_row(ui, "Class", &mut map.class);
    let preset = show_labelled_row(ui, "Game", "The preset that this map plays by.", |ui| {
        edit_choice(ui, &project.preset, PRESETS.iter().copied())
    });
    changed |= edit_own_properties(ui, &mut map.properties, &map.class, ClassUsage::MAP, &project.types);
    if changed {
        tab.edit_map(EditKind::EditMap, |stored_map| *stored_map = map);
    }
    if let Some(preset) = preset {
        choose_map_preset(&mut tab, preset);
    }
    if let Some(infinite) = infinite {
        set_infinite(&mut tab, infinite);
    }
    if is_resize_clicked {
        ask_resize_map(editor);
    }
    ui.separator();
    for id in [ActionId::GameSettings, ActionId::CoverWithRooms] {
        show_action_button(ui, editor, id);
    }
}
