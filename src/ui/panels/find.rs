//! The Find panel: a query field, the commands that replace and rename, and the results by file.

use egui::text::LayoutJob;
use egui::{Align, Layout, RichText, ScrollArea, TextFormat, TextStyle, Ui};

use crate::editor::Editor;
use crate::editor::document::DocumentKind;
use crate::editor::ids::ActionId;
use crate::editor::tasks::TaskKind;
use crate::editor::view::find::FindResults;
use crate::editor::workflows::project_wide::find::{go_to_next_result, go_to_result, update_find};
use crate::format_count;
use crate::project::files;
use crate::ui::panels::project_files::show_file_menu;
use crate::ui::theme::{ROW_HEIGHT, WARNING_COLOR};
use crate::ui::widgets::actions::show_action_icon;
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph};
use crate::ui::widgets::focus::{focus_text, is_submitted};
use crate::ui::widgets::rows::show_list_row;
use crate::ui::widgets::text::{replace_backticks, show_search_field};

const SYNTAX_HELP: &str = "A word finds names, classes, property names and values. To be specific:  \
    name:gate   class:npc   property:speed   value:\"old key\"   speed=60   tile:grass:12";
/// The space before a result, below its file's heading.
const RESULT_INDENT: f32 = 18.0;

fn show_toolbar(ui: &mut Ui, editor: &mut Editor) {
    use ActionId::{FindTile, RenameClass, RenameProperty, ReplaceTile, ReplaceValue};
    for id in [RenameProperty, RenameClass, ReplaceValue, ReplaceTile, FindTile] {
        show_action_icon(ui, editor, id);
    }
    let results = editor.find().results.clone();
    if !results.errors.is_empty() {
        let errors = Vec::from_iter(results.errors.iter().map(|error| format!("Not searched: {error}")));
        ui.colored_label(WARNING_COLOR, get_icon_glyph("triangle-alert")).on_hover_text(errors.join("\n"));
    }
    if !results.files.is_empty() {
        ui.weak(format!(
            "{} in {}",
            format_count(results.count_matches(), "result"),
            format_count(results.files.len(), "file")
        ));
    }
    // An ID of its own keeps the focus in the field when the widgets before it change.
    let builder = egui::UiBuilder::new().scope_id(egui::Id::unique("find query"));
    let response = ui
        .scope_builder(builder, |ui| show_search_field(ui, &mut editor.find_mut().query_text, "Find in the project"))
        .inner;
    if std::mem::take(&mut editor.find_mut().focuses_query) {
        focus_text(&response);
    }
    if is_submitted(&response) {
        go_to_next_result(editor, ui.input(|input| input.modifiers.shift));
        response.request_focus();
    }
}

fn show_file_heading(ui: &mut Ui, editor: &mut Editor, results: &FindResults, row_index: usize) {
    let file = &results.files[results.rows[row_index].file_index];
    let icon = match file.kind {
        DocumentKind::Tileset => "grid-3x3",
        DocumentKind::Template => "copy",
        _ => "map",
    };
    let label = format_icon_label(icon, &files::reference(&results.root, &file.path));
    let response = show_list_row(ui, false, RichText::new(label).strong());
    if response.clicked() {
        go_to_result(editor, row_index + 1);
    }
    show_file_menu(&response, editor, &file.path);
}

fn show_result(ui: &mut Ui, editor: &mut Editor, results: &FindResults, row_index: usize) {
    let Some((_, found)) = results.get_match(row_index) else {
        return show_file_heading(ui, editor, results, row_index);
    };
    let font = TextStyle::Body.resolve(ui.style());
    let mut job = LayoutJob::default();
    let title_format = TextFormat::simple(font.clone(), ui.visuals().text_color());
    job.append(&replace_backticks(&found.format_title()), RESULT_INDENT, title_format);
    job.append(
        &replace_backticks(&found.format_fields()),
        14.0,
        TextFormat::simple(font, ui.visuals().strong_text_color()),
    );
    if show_list_row(ui, editor.find().selected_row == Some(row_index), job).clicked() {
        go_to_result(editor, row_index);
    }
}

pub fn show_find_panel(ui: &mut Ui, editor: &mut Editor) {
    let previous_row = editor.find().selected_row;
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), |ui| show_toolbar(ui, editor)));
    update_find(editor);
    let results = editor.find().results.clone();
    if results.rows.is_empty() {
        if results.query.is_empty() {
            ui.weak(if editor.tasks().is_running(&TaskKind::Find) { "Searching…" } else { SYNTAX_HELP });
        } else {
            ui.weak(format!("Nothing was found in {}.", files::display_path(&results.root)));
        }
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut scroll_area = ScrollArea::vertical().auto_shrink(false);
    if let Some(row_index) = editor.find().selected_row.filter(|index| Some(*index) != previous_row) {
        scroll_area =
            scroll_area.vertical_scroll_offset((row_index as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0));
    }
    scroll_area.show_rows(ui, ROW_HEIGHT, results.rows.len(), |ui, range| {
        for row_index in range {
            show_result(ui, editor, &results, row_index);
        }
    });
}
