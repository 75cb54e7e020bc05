//! The fields of a form dialog, and the preview of its tile grid.

use std::sync::Arc;

use egui::{Id, Label, RichText, Sense, Stroke, StrokeKind, Ui, vec2};

use crate::Keyword;
use crate::editor::Editor;
use crate::editor::dialogs::Dialog;
use crate::editor::dialogs::form::{FieldId, FormDialog, FormField};
use crate::editor::dialogs::path::{IMAGE_EXTENSIONS, has_extension};
use crate::engine::{FieldType, Setting};
use crate::geometry;
use crate::geometry::{DVec2, IRect, IVec2, ivec2};
use crate::map::{Image, Tileset};
use crate::project::Picture;
use crate::ui::render::meshes::MeshSink;
use crate::ui::render::surface::{Surface, to_dvec2};
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ACCENT_COLOR, get_backdrop_color};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::fields::{edit_path, edit_setting, edit_text_with_response};
use crate::ui::widgets::focus::{focus_text, request_field_focus, show_focus_target};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row};
use crate::ui::widgets::text::replace_backticks;
use crate::ui::windows::dialog::DialogResponse;

pub fn show_form_fields(ui: &mut Ui, form: &mut FormDialog, is_new: bool) -> Option<DialogResponse> {
    let mut dialog_response = None;
    for (index, FormField { id, declaration: field, value, .. }) in
        form.fields.iter_mut().filter(|field| !field.is_hidden).enumerate()
    {
        let label = id.word();
        let edited = show_labelled_row(ui, label, &field.help, |ui| match field.field_type {
            FieldType::Text | FieldType::File => {
                let is_file = field.field_type == FieldType::File;
                let (edited, response) = reserve_icon_space(ui, usize::from(is_file), |ui| {
                    if is_file {
                        edit_path(ui, &value.text())
                    } else {
                        edit_text_with_response(ui, &value.text(), false)
                    }
                });
                if is_file && edited.is_some() {
                    dialog_response = Some(DialogResponse::PathEdited);
                }
                if is_new && index == 0 {
                    focus_text(&response);
                }
                if is_file && !value.text().is_empty() {
                    response.accessible_name(label).on_hover_text(&*value.text());
                }
                if is_file && show_icon_button(ui, "folder-open", &format!("Browse for {label}")).clicked() {
                    dialog_response = Some(DialogResponse::Browse(*id));
                }
                edited.map(Setting::Text)
            }
            _ => {
                let focus_key = Id::unique(("form field", index));
                if is_new && index == 0 {
                    request_field_focus(ui, focus_key);
                }
                show_focus_target(ui, focus_key, |ui| edit_setting(ui, field, value, std::iter::empty()))
            }
        });
        if let Some(edited) = edited {
            *value = edited;
        }
        // If the help text has a line for each choice, only the line of the selected choice is shown.
        let choice_help = field.help.lines().find_map(|line| line.strip_prefix(&format!("{}: ", value.text())));
        if let Some(help) = choice_help
            .or(matches!(field.field_type, FieldType::File | FieldType::Text | FieldType::Flag).then_some(&*field.help))
            .filter(|help| !help.is_empty())
        {
            show_labelled_row(ui, "", "", |ui| {
                ui.add(Label::new(RichText::new(replace_backticks(help)).small().weak()).wrap())
            });
        }
    }
    dialog_response
}

/// Returns the image on which the top form defines a tile grid, once it is cached.
pub fn find_preview_picture(editor: &Editor) -> Option<Arc<Picture>> {
    let Some(Dialog::Form(form)) = editor.dialogs().last() else { return None };
    if form.get::<i32>(FieldId::TileWidth) <= 0 {
        return None;
    }
    let file_fields = form.fields.iter().filter(|field| field.declaration.field_type == FieldType::File);
    let path =
        file_fields.filter_map(|field| form.get_path(field.id)).find(|path| has_extension(path, IMAGE_EXTENSIONS))?;
    editor.store().cached_assets().picture(&path, None).ok()
}

/// Shows `picture` with the tile grid that `form` defines.
pub fn show_tile_grid_preview(ui: &mut Ui, textures: &mut Textures, picture: &Arc<Picture>, form: &FormDialog) {
    let tile_size = form.get_size(FieldId::TileWidth, FieldId::TileHeight);
    let tileset = Tileset::sheet(
        "",
        Image::new("", picture.size),
        tile_size,
        form.get(FieldId::Margin),
        form.get(FieldId::Spacing),
    );
    let layout = tileset.sheet_layout(picture.size);
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 110.0), Sense::hover());
    // Crops the image if showing all of it would make a tile less than 9 points high.
    let max_visible_size = to_dvec2(response.rect.size()) * f64::from(tile_size.y) / 9.0;
    let visible_area = geometry::Rect::new(DVec2::ZERO, max_visible_size.min(picture.size.as_dvec2()));
    let surface = Surface::fitting(ui, response.rect, visible_area, 8.0);
    painter.rect_filled(response.rect, 0, get_backdrop_color(ui));
    MeshSink::new(&painter, textures, surface).picture(
        picture,
        picture.area(),
        picture.area().as_rect().unit_transform(),
    );
    for cell in IRect::new(IVec2::ZERO, layout.min(ivec2(64, 13))).cells() {
        let tile = tileset.sheet_rect((cell.y * layout.x + cell.x) as u32, layout.x);
        painter.rect_stroke(
            surface.to_window_rect(tile.as_rect()),
            0,
            Stroke::new(1.0, ACCENT_COLOR.gamma_multiply(0.55)),
            StrokeKind::Middle,
        );
    }
    ui.weak(format!("{}×{} pixels make {}×{} tiles.", picture.size.x, picture.size.y, layout.x, layout.y));
}
