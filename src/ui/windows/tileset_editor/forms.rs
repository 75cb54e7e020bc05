//! The property pages of a tile and of the tileset.

use egui::{Sense, Ui, Vec2};

use crate::format_count;
use crate::map::{ClassUsage, Gid, PropertyValue, TileRef, Tileset};
use crate::project::{TileFlags, TilesetArt};
use crate::ui::panels::inspector::properties::{edit_own_properties, edit_properties};
use crate::ui::render::meshes::paint_tile;
use crate::ui::render::textures::Textures;
use crate::ui::theme::get_backdrop_color;
use crate::ui::widgets::fields::{
    edit_bool, edit_keyword, edit_number, edit_optional_color, edit_pair, edit_text_row, edit_value_row,
};
use crate::ui::widgets::rows::{show_heading, show_labelled_row, show_section};
use crate::ui::windows::tileset_editor::TilesetEditContext;

pub fn show_tile_preview(ui: &mut Ui, textures: &mut Textures, art: &TilesetArt, id: u32, side_length: f32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(side_length), Sense::hover());
    ui.painter().rect_filled(rect, 2, get_backdrop_color(ui));
    paint_tile(ui, textures, art, id, rect);
}

pub fn show_tile_page(ui: &mut Ui, target: &mut TilesetEditContext, textures: &mut Textures, ids: &[u32]) {
    let mut tile = target.tileset.tiles.get(ids[0]).cloned().unwrap_or_default();
    let project = target.tab.project().clone();
    show_heading(ui, &if ids.len() > 1 { format_count(ids.len(), "tile") } else { format!("Tile {}", ids[0]) }, |_| {});
    show_tile_preview(ui, textures, &target.art, ids[0], 64.0);
    if edit_text_row(ui, "Class", &mut tile.class) {
        target.edit_tiles(ids, |selected_tile| selected_tile.class = tile.class.clone());
    }
    if edit_value_row(ui, "Probability", &mut tile.probability, |ui, weight| edit_number(ui, weight, Some([0.0, 20.0])))
    {
        target.edit_tiles(ids, |selected_tile| selected_tile.probability = tile.probability);
    }
    show_section(ui, "In the game", |_| {});
    let rules = &project.rules.tiles;
    let flags =
        TileFlags::of_tile(rules, Some(TileRef { tileset: &target.tileset, id: ids[0], gid: Gid(1) })).settled();
    let flag_rows = [
        ("Solid", &rules.solid, flags.solid),
        ("One way", &rules.one_way, flags.one_way),
        ("Ladder", &rules.ladder, flags.ladder),
        ("Hazard", &rules.hazard, flags.hazard),
        ("Breakable", &rules.breakable, flags.breakable),
        ("In front", &rules.above, flags.above),
    ];
    for (label, name, is_set) in
        flag_rows.into_iter().filter_map(|(label, rule, is_set)| Some((label, rule.properties.first()?, is_set)))
    {
        if let Some(is_set) = show_labelled_row(ui, label, "", |ui| edit_bool(ui, is_set)) {
            target.edit_tiles(ids, |tile| tile.properties.set(name, PropertyValue::Bool(is_set)));
        }
    }
    let class_defaults = Vec::from_iter(project.types.get_class_members(&tile.class, ClassUsage::TILE));
    if let Some(edit) = edit_properties(ui, &tile.properties, &class_defaults, &project.types, false, |_| true) {
        target.edit_tiles(ids, |tile| {
            edit.apply_to_properties(
                &mut tile.properties,
                project.types.get_class_members(&tile.class, ClassUsage::TILE).as_slice(),
            )
        });
    }
}

pub fn show_tileset_page(ui: &mut Ui, target: &mut TilesetEditContext) {
    let mut tileset = Tileset::clone(&target.tileset);
    let mut changed = edit_text_row(ui, "Name", &mut tileset.name) | edit_text_row(ui, "Class", &mut tileset.class);
    changed |= edit_value_row(ui, "Offset", &mut tileset.offset, |ui, offset| {
        edit_pair(ui, offset.as_dvec2(), Some([-4096.0, 4096.0])).map(|offset| offset.round().as_ivec2())
    });
    changed |= edit_value_row(ui, "Object anchor", &mut tileset.alignment, edit_keyword);
    changed |= edit_value_row(ui, "Render size", &mut tileset.render_size, edit_keyword);
    changed |= edit_value_row(ui, "Fill mode", &mut tileset.fill_mode, edit_keyword);
    changed |= edit_value_row(ui, "Background", &mut tileset.background, edit_optional_color);
    if let Some(image) = &mut tileset.image {
        changed |= edit_text_row(ui, "Image", &mut image.source);
        changed |= edit_value_row(ui, "Transparent", &mut image.color_key, edit_optional_color);
    }
    show_section(ui, "Terrain tools may", |_| {});
    let allowed = &mut tileset.transformations;
    for (label, flag) in
        [("Flip across", &mut allowed.flip_x), ("Flip down", &mut allowed.flip_y), ("Rotate", &mut allowed.rotate)]
    {
        changed |= edit_value_row(ui, label, flag, edit_bool);
    }
    changed |= edit_own_properties(
        ui,
        &mut tileset.properties,
        &tileset.class,
        ClassUsage::TILESET,
        &target.tab.project().types,
    );
    if changed {
        target.edit_tileset(|stored_tileset| *stored_tileset = tileset);
    }
}
