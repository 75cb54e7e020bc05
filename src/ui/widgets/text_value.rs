//! The field of a text value that may be long. It wraps below its row, and opens in a multi-line editor.

use egui::{
    Align, Button, Context, Frame, Id, Key, KeyboardShortcut, Layout, Modifiers, Popup, Rect, ScrollArea, TextEdit,
    TextStyle, Ui, UiBuilder, Vec2, vec2,
};

use crate::map::Name;
use crate::ui::theme::{PRIMARY_BUTTON_COLOR, ROW_HEIGHT};
use crate::ui::widgets::buttons::{show_icon_button, show_primary_button};
use crate::ui::widgets::fields::{FIELD_MARGIN, show_text_edit};
use crate::ui::widgets::focus::focus_text_end;
use crate::ui::widgets::mixed::is_mixed;
use crate::ui::windows::create_modal;

/// The height above which the wrapped field scrolls, in points.
const MAX_WRAPPED_HEIGHT: f32 = 98.0;
/// A text with more bytes than this wraps without being measured.
const MAX_MEASURED_LENGTH: usize = 1000;
const EDITOR_SIZE: Vec2 = vec2(620.0, 320.0);

/// The text in the multi-line editor.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    /// The last pass in which it was shown. It is discarded if its field disappears.
    pass_number: u64,
}

/// A field that is shown by a call of [`Self::show_in_row`], and one of [`Self::show_below_row`] after that row.
pub struct TextValueField<'a> {
    id: Id,
    label: &'a str,
    text: &'a str,
    is_wrapped: bool,
}

impl<'a> TextValueField<'a> {
    pub fn new(ui: &Ui, label: &'a str, text: &'a str) -> Self {
        Self { id: ui.scope_id().with(("text value", label)), label, text, is_wrapped: false }
    }

    fn get_draft_id(&self) -> Id {
        self.id.with("draft")
    }

    /// Shows the text if it fits in the rest of the row, and the button that opens the editor.
    pub fn show_in_row(&mut self, ui: &mut Ui) -> Option<Name> {
        let rect = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT));
        let measure_text = || {
            let font = TextStyle::Body.resolve(ui.style());
            ui.painter().layout_no_wrap(self.text.into(), font, ui.visuals().text_color()).size().x
        };
        let is_long = self.text.len() > MAX_MEASURED_LENGTH || self.text.contains('\n');
        self.is_wrapped = !is_mixed(ui) && (is_long || measure_text() > rect.width() - 2.0 * FIELD_MARGIN.x);
        let edited = if self.is_wrapped {
            None
        } else {
            show_text_edit(ui, self.text, |text| TextEdit::singleline(text).id(self.id)).0
        };
        // The button lies over the field, so it appears only under the pointer.
        if self.is_wrapped || ui.rect_contains_pointer(rect) {
            let builder = UiBuilder::new().max_rect(rect).layout(Layout::right_to_left(Align::Min));
            let label = format!("Edit {} in a large field", self.label);
            if show_icon_button(&mut ui.new_child(builder), "maximize-2", &label).clicked() {
                let text = if is_mixed(ui) { String::new() } else { self.text.into() };
                let draft = Draft { text, pass_number: ui.ctx().cumulative_pass_nr() };
                ui.data_mut(|data| data.insert_temp(self.get_draft_id(), draft));
            }
        }
        edited
    }

    /// Shows the text at full width if it did not fit in the row, and the editor if that is open.
    pub fn show_below_row(self, ui: &mut Ui) -> Option<Name> {
        let mut edited = None;
        if self.is_wrapped {
            let line_break = KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter);
            let area = ScrollArea::vertical().id_salt(self.id).max_height(MAX_WRAPPED_HEIGHT);
            area.min_scrolled_height(MAX_WRAPPED_HEIGHT).show(ui, |ui| {
                let (text, response) = show_text_edit(ui, self.text, |text| {
                    TextEdit::multiline(text).id(self.id).desired_rows(1).return_key(line_break)
                });
                edited = text;
                if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift) {
                    response.surrender_focus();
                }
                response.accessible_name(self.label);
            });
        }
        edited.or(self.show_editor(ui.ctx()))
    }

    /// Shows the editor while there is a draft. Returns its text when that is applied.
    fn show_editor(&self, context: &Context) -> Option<Name> {
        let id = self.get_draft_id();
        let pass_number = context.cumulative_pass_nr();
        let draft = context.data_mut(|data| data.remove_temp::<Draft>(id));
        let mut text = draft.filter(|draft| pass_number <= draft.pass_number + 1)?.text;
        // An open popup suspends the editor's shortcuts, so Ctrl+Z applies to the draft instead of the map.
        Popup::open_id(context, id);
        let mut is_applied = context.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Enter));
        let mut is_cancelled = context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        let frame = Frame::window(&context.global_style()).inner_margin(16);
        create_modal(context, id).frame(frame).show(context, |ui| {
            ui.set_width(EDITOR_SIZE.x);
            ui.add(egui::Label::new(egui::RichText::new(self.label).heading()).truncate());
            ui.add_space(6.0);
            ScrollArea::vertical().max_height(EDITOR_SIZE.y).min_scrolled_height(EDITOR_SIZE.y).show(ui, |ui| {
                let field = TextEdit::multiline(&mut text).desired_width(f32::INFINITY).margin(Vec2::splat(8.0));
                let response = ui.add(field.min_size(EDITOR_SIZE)).accessible_name("Multi-line text");
                if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
                    focus_text_end(&response);
                }
            });
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                ui.weak("Enter starts a new line, and Ctrl+Enter applies the text.");
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    is_applied |= show_primary_button(ui, "Apply", PRIMARY_BUTTON_COLOR).clicked();
                    is_cancelled |= ui.add(Button::new("Cancel").min_size(vec2(72.0, 24.0))).clicked();
                });
            });
        });
        if !is_applied && !is_cancelled {
            context.data_mut(|data| data.insert_temp(id, Draft { text, pass_number }));
            return None;
        }
        Popup::close_id(context, id);
        context.memory_mut(egui::Memory::stop_text_input);
        is_applied.then(|| text.into())
    }
}
