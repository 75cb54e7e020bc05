//! The script editor, which is docked beside the canvas so that the running game stays visible.

mod highlighting;

use std::path::Path;
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Align2, FontId, Frame, Id, Key, Label, Margin, Panel, Rect, RichText, ScrollArea, Sense, TextBuffer,
    TextEdit, Ui, pos2,
};

use self::highlighting::highlight_source;
use crate::editor::Editor;
use crate::editor::document::{Document, DocumentId};
use crate::editor::ids::ActionId;
use crate::editor::workflows::scripts::{open_script, set_script_text};
use crate::engine::ScriptError;
use crate::script::Script;
use crate::ui::theme::ERROR_COLOR;
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::fields::show_dropdown;
use crate::ui::widgets::rows::reserve_icon_space;
use crate::ui::widgets::text::replace_backticks;

const FONT_SIZE: f32 = 12.5;
const GUTTER_WIDTH: i8 = 36;
/// The width that the editor leaves to the canvas, and that it needs itself.
const MIN_WIDTH: f32 = 160.0;

fn get_text_field_id(document_id: DocumentId) -> Id {
    Id::unique(("script text", document_id))
}

/// Returns the error of the text as it is now, or else the error with which the saved script has stopped the game.
fn find_error(ui: &Ui, editor: &Editor, document: &Document, text: &str) -> Option<Arc<ScriptError>> {
    let id = Id::unique("script compile error");
    let revision = document.current().revision;
    let cached_result: Option<(u64, Option<Arc<ScriptError>>)> = ui.data(|data| data.get_temp(id));
    let (_, compile_error) =
        cached_result.filter(|(cached_revision, _)| *cached_revision == revision).unwrap_or_else(|| {
            let result = (revision, Script::compile(document.path(), text).err().map(Arc::new));
            ui.data_mut(|data| data.insert_temp(id, result.clone()));
            result
        });
    let game_error = editor.play().and_then(|session| session.timeline.state().error.clone());
    compile_error.or(game_error.filter(|error| error.path == document.path() && !document.is_modified()))
}

fn show_header(ui: &mut Ui, editor: &mut Editor, title: &str, path: &Path) {
    let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
    ui.spacing_mut().item_spacing.x = 5.0;
    let options = project.scripts.iter().map(|(name, script)| (&script.path, name.as_str()));
    let chosen_path = reserve_icon_space(ui, 4, |ui| {
        ui.name_inputs("Script", |ui| show_dropdown(ui, title, options, |option| *option == path))
    });
    ui.spacing_mut().item_spacing.x = 1.0;
    show_action_icon(ui, editor, ActionId::Save);
    show_action_icon(ui, editor, ActionId::NewScript);
    if show_icon_button(ui, "x", "Close the script editor").clicked() {
        editor.panels_mut().open_script = None;
    }
    if let Some(path) = chosen_path {
        open_script(editor, path.clone(), None);
    }
}

/// Paints the line numbers, and marks `error_line`.
fn paint_gutter(ui: &Ui, output: &TextEditOutput, error_line: Option<u32>) {
    for (line, row) in (1..).zip(&output.galley.rows) {
        let row_rect = row.rect().translate(output.galley_pos.to_vec2());
        let band = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row_rect.y_range());
        if !ui.is_rect_visible(band) {
            continue;
        }
        if error_line == Some(line) {
            ui.painter().rect_filled(band, 0, ERROR_COLOR.gamma_multiply(0.22));
        }
        let color = if error_line == Some(line) { ERROR_COLOR } else { ui.visuals().weak_text_color() };
        let position = pos2(output.galley_pos.x - 10.0, row_rect.center().y);
        ui.painter().text(position, Align2::RIGHT_CENTER, line.to_string(), FontId::monospace(FONT_SIZE - 1.5), color);
    }
}

fn store_cursor(ui: &Ui, output: &mut TextEditOutput, character_index: usize) {
    output.state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(character_index))));
    output.state.clone().store(ui.ctx(), output.response.id);
}

/// After Enter, gives the new line the indentation of the previous one, and one more level after `{`.
fn indent_new_line(ui: &Ui, output: &mut TextEditOutput, text: &mut String) -> Option<()> {
    let character_index: usize = output.cursor_range?.primary.index.into();
    let byte_index = text.char_indices().nth(character_index).map_or(text.len(), |(index, _)| index);
    let previous_line = text[..byte_index].strip_suffix('\n')?.rsplit('\n').next()?;
    let mut indentation: String = previous_line.chars().take_while(|character| " \t".contains(*character)).collect();
    if previous_line.trim_end().ends_with('{') {
        indentation.push_str("    ");
    }
    text.insert_str(byte_index, &indentation);
    store_cursor(ui, output, character_index + indentation.len());
    Some(())
}

/// Shows the text field, and returns whether `text` has changed.
fn edit_source(ui: &mut Ui, id: Id, text: &mut String, error_line: Option<u32>, requested_line: Option<u32>) -> bool {
    let font = FontId::monospace(FONT_SIZE);
    let mut layouter = |ui: &Ui, buffer: &dyn TextBuffer, _: f32| {
        let job = highlight_source(buffer.as_str(), &font, ui.visuals());
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let mut output = TextEdit::multiline(text)
        .id(id)
        .code_editor()
        .frame(Frame::new().inner_margin(Margin { left: GUTTER_WIDTH, ..Margin::same(6) }))
        .desired_width(f32::INFINITY)
        .min_size(ui.available_size())
        .layouter(&mut layouter)
        .show(ui);
    let response = egui::Response::clone(&output.response).accessible_name("Script text");
    paint_gutter(ui, &output, error_line);
    if let Some(line_index) = requested_line.map(|line| line.saturating_sub(1) as usize) {
        if let Some(row) = output.galley.rows.get(line_index) {
            let top_left = output.galley_pos + row.pos.to_vec2();
            ui.scroll_to_rect(Rect::from_pos(top_left), Some(Align::Center));
        }
        store_cursor(ui, &mut output, text.split_inclusive('\n').take(line_index).flat_map(str::chars).count());
        response.request_focus();
    }
    if response.changed() && ui.input(|input| input.key_pressed(Key::Enter)) {
        indent_new_line(ui, &mut output, text);
    }
    response.changed()
}

/// Whether the text field of the script editor had the keyboard focus when this frame began.
pub fn has_script_focus(context: &egui::Context, editor: &Editor) -> bool {
    let focused_id = context.memory(|memory| memory.focused());
    editor.panels().open_script.is_some_and(|script| focused_id == Some(get_text_field_id(script.document_id)))
}

fn show_contents(ui: &mut Ui, editor: &mut Editor) -> Option<()> {
    let open_script = editor.panels_mut().open_script.as_mut()?;
    let document_id = open_script.document_id;
    let mut requested_line = open_script.requested_line.take();
    let document = editor.store().get_document(document_id)?;
    let mut text = document.current().content.as_script()?.text.clone();
    let error = find_error(ui, editor, document, &text);
    let is_modified = document.is_modified();
    let title = format!("{}{}", document.title(), if is_modified { "*" } else { "" });
    let path = document.path().to_owned();
    ui.horizontal(|ui| show_header(ui, editor, &title, &path));
    Panel::bottom("script status").frame(Frame::new().inner_margin(4)).resizable(false).show(ui, |ui| match &error {
        Some(error) => {
            let line = error.line.map(|line| format!("Line {line}: ")).unwrap_or_default();
            let message =
                format_icon_label("circle-alert", &format!("{line}{}", replace_backticks(&error.format_cause())));
            if ui.add(Label::new(RichText::new(message).color(ERROR_COLOR)).wrap().sense(Sense::CLICK)).clicked() {
                requested_line = error.line;
            }
        }
        None => _ = ui.weak(if is_modified { "No errors. Save to apply it to the game." } else { "No errors." }),
    });
    let error_line = error.and_then(|error| error.line);
    let is_changed = Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4).show(ui, |ui| {
        let scroll_area = ScrollArea::both().id_salt(document_id).auto_shrink(false);
        scroll_area
            .show(ui, |ui| edit_source(ui, get_text_field_id(document_id), &mut text, error_line, requested_line))
            .inner
    });
    if is_changed.inner {
        set_script_text(editor, document_id, text);
    }
    Some(())
}

/// Shows the script editor, if a script is open.
pub fn show_script_editor(ui: &mut Ui, editor: &mut Editor) {
    if editor.panels().open_script.is_none() {
        return;
    }
    let available_width = ui.available_width();
    Panel::right("script editor")
        .frame(Frame::side_top_panel(ui.style()).inner_margin(6))
        .resizable(true)
        .default_size((available_width * 0.55).min(620.0))
        .size_range(MIN_WIDTH..=(available_width - MIN_WIDTH).max(MIN_WIDTH))
        .show(ui, |ui| show_contents(ui, editor));
}
