//! The window that edits a template.

use std::path::Path;
use std::sync::Arc;

use egui::{Align2, Button, Context, Id, ScrollArea, Sense, Ui, Window, vec2};

use crate::editor::Editor;
use crate::editor::document::DocumentId;
use crate::editor::edit::properties::list_inherited_properties;
use crate::editor::edit::templates::create_preview_map;
use crate::editor::workflows::template_editing::{edit_template, save_template, use_picked_tile};
use crate::map::{Gid, Map, Object, Shape, Template};
use crate::ui::panels::inspector::properties::edit_properties;
use crate::ui::render::region_thumbnails::paint_region_thumbnail;
use crate::ui::theme::get_backdrop_color;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::{edit_bool, edit_number, edit_pair, edit_text, edit_text_with_response};
use crate::ui::widgets::rows::show_labelled_row;

const WINDOW_WIDTH: f32 = 290.0;
const PREVIEW_HEIGHT: f32 = 84.0;

/// Returns a map with one instance of `template`. It is the same `Arc` until the template changes.
fn get_preview_map(ui: &Ui, path: &Path, template: &Arc<Template>) -> Arc<Map> {
    let id = Id::unique("template preview");
    let cached_map: Option<Arc<Map>> = ui.data(|data| data.get_temp(id));
    let is_current = |map: &Arc<Map>| {
        map.objects().any(|object| object.template().is_some_and(|linked| std::ptr::eq(linked, &**template)))
    };
    let map = cached_map.filter(is_current).unwrap_or_else(|| Arc::new(create_preview_map(path, template, 0)));
    ui.data_mut(|data| data.insert_temp(id, map.clone()));
    map
}

fn edit_row<T>(ui: &mut Ui, label: &str, value: &mut T, edit: impl FnOnce(&mut Ui, &T) -> Option<T>) {
    if let Some(edited) = show_labelled_row(ui, label, "", |ui| edit(ui, value)) {
        *value = edited;
    }
}

fn edit_fields(ui: &mut Ui, object: &mut Object) {
    edit_row(ui, "Name", &mut object.name, |ui, name| edit_text(ui, name));
    edit_row(ui, "Class", &mut object.class, |ui, class| edit_text(ui, class));
    if object.shape.points().is_none() && object.shape != Shape::Point {
        edit_row(ui, "Size", &mut object.size, |ui, size| edit_pair(ui, *size, Some([0.0, 1e9])));
    }
    edit_row(ui, "Rotation", &mut object.rotation, |ui, degrees| edit_number(ui, *degrees, Some([-360.0, 360.0])));
    edit_row(ui, "Opacity", &mut object.opacity, |ui, opacity| edit_number(ui, *opacity, Some([0.0, 1.0])));
    edit_row(ui, "Visible", &mut object.visible, |ui, is_visible| edit_bool(ui, *is_visible));
    if let Shape::Text(text) = &mut object.shape {
        edit_row(ui, "Text", &mut text.text, |ui, text| edit_text_with_response(ui, text, true).0);
    }
}

/// Shows the buttons that flip the tile of `object`, and returns whether the picked tile is to replace it.
fn edit_tile(ui: &mut Ui, object: &mut Object) -> bool {
    let uses_picked_tile =
        ui.button("Use picked").on_hover_text("Shows the tile that is picked in the palette.").clicked();
    for (icon, label, flag) in [
        ("flip-vertical-2", "Flip the tile horizontally", Gid::FLIP_X),
        ("flip-horizontal-2", "Flip the tile vertically", Gid::FLIP_Y),
    ] {
        if !object.gid.is_empty() && show_icon_button(ui, icon, label).clicked() {
            object.gid = object.gid.toggled(flag);
        }
    }
    uses_picked_tile
}

fn show_contents(ui: &mut Ui, editor: &mut Editor, id: DocumentId) {
    let Some((document, tab)) = editor.store().get_document(id).zip(editor.active_tab()) else { return };
    let Some(template) = document.current().content.as_template().cloned() else { return };
    let preview = get_preview_map(ui, document.path(), &template);
    let can_save = document.is_modified() && document.has_file();
    let project = tab.project().clone();
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), PREVIEW_HEIGHT), Sense::empty());
    ui.painter().rect_filled(rect, 4, get_backdrop_color(ui));
    paint_region_thumbnail(ui, editor, Id::unique("template thumbnail"), &preview, rect.shrink(6.0));
    let save_button = Button::new(format_icon_label("save", "Save Template"));
    if ui.vertical_centered_justified(|ui| ui.add_enabled(can_save, save_button)).inner.clicked() {
        save_template(editor, id);
    }
    let mut object = template.object.clone();
    edit_fields(ui, &mut object);
    let can_show_tile = object.shape == Shape::Rectangle;
    let uses_picked_tile = can_show_tile && show_labelled_row(ui, "Tile", "", |ui| edit_tile(ui, &mut object));
    if let Some(instance) = preview.objects().next() {
        // The first source of an instance is the template itself.
        let inherited = &list_inherited_properties(&preview, &project.types, instance)[1..];
        if let Some(edit) = edit_properties(ui, &object.properties, inherited, &project.types, false, |_| true) {
            edit.apply_to_properties(&mut object.properties, inherited);
        }
    }
    ui.separator();
    ui.weak("Instances follow at once. To change points or text style, edit an instance and choose Apply to Template.");
    let Some(mut tab) = editor.active_tab_mut() else { return };
    if object != template.object {
        edit_template(&mut tab, id, |template| template.object = object);
    }
    if uses_picked_tile {
        use_picked_tile(&mut tab, id);
    }
}

pub fn show_template_editor(context: &Context, editor: &mut Editor) {
    let document = editor.library().edited_template.and_then(|id| editor.store().get_document(id));
    let Some(document) = document.filter(|_| editor.active_tab().is_some()) else { return };
    let id = document.id();
    let title = format!("{}{}", document.title(), if document.is_modified() { "*" } else { "" });
    let bounds = context.content_rect().shrink2(vec2(8.0, 40.0));
    let mut is_open = true;
    Window::new(title)
        .id(Id::unique("template editor"))
        .open(&mut is_open)
        .collapsible(false)
        .default_size(vec2(WINDOW_WIDTH, bounds.height() * 0.9))
        .constrain_to(bounds)
        .pivot(Align2::RIGHT_TOP)
        .default_pos(bounds.right_top() + vec2(-WINDOW_WIDTH, 40.0))
        .show(context, |ui| ScrollArea::vertical().show(ui, |ui| show_contents(ui, editor, id)));
    if !is_open {
        editor.library_mut().edited_template = None;
    }
}
