//! Shows the editor's top dialog as a modal.

use std::mem::{Discriminant, discriminant};

use egui::{Align, Button, Context, Event, Frame, Id, Layout, Modifiers, Popup, Sense, Stroke, StrokeKind, Ui, vec2};

use crate::Keyword;
use crate::editor::Editor;
use crate::editor::dialogs::form::{FieldId, FormDialog, browse_for_field, notify_file_change};
use crate::editor::dialogs::path::PathPurpose;
use crate::editor::dialogs::question::{AnswerId, QuestionDialog};
use crate::editor::dialogs::{Dialog, accept_dialog, cancel_dialog};
use crate::ui::render::textures::Textures;
use crate::ui::render::thumbnails::Thumbnails;
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, PRIMARY_BUTTON_COLOR};
use crate::ui::widgets::buttons::show_primary_button;
use crate::ui::windows::create_modal;
use crate::ui::windows::form::{find_preview_picture, show_form_fields, show_tile_grid_preview};
use crate::ui::windows::path_dialog::FileBrowser;
use crate::ui::windows::preview::show_preview;

/// The user's input to a dialog in one frame.
pub enum DialogResponse {
    /// The dialog was accepted: a question with this answer, or else with its default.
    Accept(Option<AnswerId>),
    Cancel,
    /// The browse button of this form field was clicked.
    Browse(FieldId),
    /// The text of a path field changed.
    PathEdited,
    /// The button for the native file dialog was clicked.
    OpenNativeDialog,
}

/// The state that the top dialog keeps between frames.
#[derive(Default)]
pub struct DialogState {
    /// The stack depth and type of the dialog shown in the previous frame.
    shown_dialog: Option<(usize, Discriminant<Dialog>)>,
    file_browser: FileBrowser,
}

pub fn show_dialog(
    context: &Context,
    editor: &mut Editor,
    state: &mut DialogState,
    textures: &mut Textures,
    thumbnails: &mut Thumbnails,
) {
    let depth = editor.dialogs().len();
    let shown_dialog = editor.dialogs().last().map(|dialog| (depth, discriminant(dialog)));
    let is_new = shown_dialog != state.shown_dialog;
    if is_new {
        *state = DialogState { shown_dialog, ..DialogState::default() };
    }
    state.file_browser.update_listing(editor);
    let preview_picture = find_preview_picture(editor);
    if let Some(Dialog::Question(question)) = editor.dialogs().last() {
        for path in &question.pictures {
            thumbnails.request_thumbnail(context, editor, path);
        }
    }
    let Some(dialog) = editor.top_dialog_mut() else { return };
    let title = match dialog {
        Dialog::Question(question) => question.title.clone(),
        Dialog::Path(path_dialog) => path_dialog.title.clone(),
        Dialog::Form(form) => form.title.into(),
        Dialog::Preview(preview) => preview.title.clone(),
    };
    let modal = create_modal(context, Id::unique(("dialog", depth, &title)))
        .frame(Frame::window(&context.global_style()).inner_margin(16))
        .show(context, |ui| {
            ui.set_width(match dialog {
                Dialog::Preview(_) => 680.0,
                Dialog::Path(_) => 560.0,
                _ => 500.0,
            });
            ui.heading(&title);
            ui.add_space(6.0);
            // Enter is not consumed, so that a focused field commits its value. The press that opened the dialog is
            // ignored.
            let is_enter_pressed = !is_new
                && !Popup::is_any_open(context)
                && ui.input(|input| {
                    input.events.iter().any(|event| {
                        matches!(event, Event::Key { key: egui::Key::Enter, pressed: true, repeat: false, .. })
                    })
                });
            let response = match dialog {
                Dialog::Question(question) if !question.pictures.is_empty() => {
                    let response = show_picture_answers(ui, question, thumbnails);
                    ui.add_space(6.0);
                    ui.weak(&question.text);
                    response.or(show_buttons(ui, [], None))
                }
                Dialog::Question(question) => {
                    ui.label(&question.text);
                    show_buttons(ui, question.answers.iter().map(|answer| (answer.word(), Some(*answer))), None)
                }
                Dialog::Preview(preview) => {
                    show_preview(ui, preview, textures);
                    show_buttons(ui, [("Apply", None)], None)
                }
                Dialog::Form(form) => {
                    let response = show_form_fields(ui, form, is_new);
                    if let Some(picture) = &preview_picture {
                        show_tile_grid_preview(ui, textures, picture, form);
                    }
                    response.or(show_buttons(ui, [(form.submit_label, None)], form.error.as_deref()))
                }
                Dialog::Path(path_dialog) => {
                    let label = match path_dialog.purpose {
                        PathPurpose::Open => "Open",
                        PathPurpose::Save { .. } => "Save",
                        PathPurpose::Any => "Choose",
                    };
                    let response = state.file_browser.show(ui, path_dialog, is_new);
                    response.or(show_buttons(ui, [(label, None)], path_dialog.error.as_deref()))
                }
            };
            match response {
                None | Some(DialogResponse::PathEdited) if is_enter_pressed => Some(DialogResponse::Accept(None)),
                response => response,
            }
        });
    let is_cancelled = modal.is_top_modal
        && !modal.any_popup_open
        && context.input_mut(|input| input.consume_key(Modifiers::NONE, egui::Key::Escape));
    let Some(response) = modal.inner.or(is_cancelled.then_some(DialogResponse::Cancel)) else { return };
    match response {
        DialogResponse::PathEdited => {
            notify_file_change(editor);
            context.request_repaint();
            return;
        }
        DialogResponse::Accept(answer) => {
            accept_dialog(editor, answer);
            // A path dialog or a form with an error has stayed open. Any other dialog is a new one.
            if !matches!(
                editor.dialogs().last(),
                Some(Dialog::Path(_) | Dialog::Form(FormDialog { error: Some(_), .. }))
            ) {
                state.shown_dialog = None;
            }
        }
        DialogResponse::Cancel => cancel_dialog(editor),
        DialogResponse::Browse(id) => browse_for_field(editor, id),
        DialogResponse::OpenNativeDialog => state.file_browser.open_native_dialog(editor),
    }
    state.file_browser.should_move_cursor = true;
    context.memory_mut(egui::Memory::stop_text_input);
    context.request_repaint();
}

/// Shows each answer of `question` as a thumbnail above its button. A click on either accepts it.
fn show_picture_answers(ui: &mut Ui, question: &QuestionDialog, thumbnails: &Thumbnails) -> Option<DialogResponse> {
    let mut response = None;
    ui.columns(question.answers.len(), |columns| {
        for (index, (ui, (answer, path))) in
            columns.iter_mut().zip(question.answers.iter().zip(&question.pictures)).enumerate()
        {
            let width = ui.available_width();
            let (rect, picture) = ui.allocate_exact_size(vec2(width, width * 0.6), Sense::CLICK);
            thumbnails.paint_thumbnail(ui, path, rect);
            if index == 0 || picture.hovered() {
                ui.painter().rect_stroke(rect, 3, Stroke::new(2.0, ACCENT_COLOR), StrokeKind::Inside);
            }
            ui.vertical_centered_justified(|ui| {
                let button = if index == 0 {
                    show_primary_button(ui, &format!("{} (best guess)", answer.word()), PRIMARY_BUTTON_COLOR)
                } else {
                    ui.add(Button::new(answer.word()).min_size(vec2(72.0, 24.0)))
                };
                if picture.clicked() || button.clicked() {
                    response = Some(DialogResponse::Accept(Some(*answer)));
                }
            });
        }
    });
    response
}

/// Shows `buttons`, each a label with its answer, and Cancel. The first is the default.
fn show_buttons(
    ui: &mut Ui,
    buttons: impl IntoIterator<Item = (&'static str, Option<AnswerId>)>,
    error_message: Option<&str>,
) -> Option<DialogResponse> {
    ui.add_space(6.0);
    if let Some(error_message) = error_message {
        ui.colored_label(ERROR_COLOR, error_message);
    }
    let row = |ui: &mut Ui| {
        let show_plain_button = |ui: &mut Ui, label: &str| ui.add(Button::new(label).min_size(vec2(72.0, 24.0)));
        let mut response = None;
        for (index, (label, answer)) in buttons.into_iter().enumerate() {
            let button = if index == 0 {
                show_primary_button(ui, label, PRIMARY_BUTTON_COLOR)
            } else {
                show_plain_button(ui, label)
            };
            if button.clicked() {
                response = Some(DialogResponse::Accept(answer));
            }
        }
        show_plain_button(ui, "Cancel").clicked().then_some(DialogResponse::Cancel).or(response)
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner
}
