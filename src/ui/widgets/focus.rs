//! Keyboard focus for fields, including fields that first appear in a later frame.

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, Response, TextEdit, Ui};

/// A character index beyond the end of any text.
const TEXT_END: usize = 1 << 30;
/// The number of frames after which a request for a target that never appeared expires.
const REQUEST_TIMEOUT_FRAMES: u64 = 3;

/// A request to focus the first text or number field inside a [`show_focus_target`] call.
#[derive(Clone, Copy)]
struct FocusRequest {
    key: Id,
    expires_at_frame: u64,
    /// Whether the target's contents are being added.
    is_inside_target: bool,
}

fn get_request_id() -> Id {
    Id::unique("focus request")
}

/// Focuses a text field and selects all its text.
pub fn focus_text(response: &Response) {
    focus_and_select_from(response, 0);
}

/// Focuses a text field and puts the cursor at the end.
pub fn focus_text_end(response: &Response) {
    focus_and_select_from(response, TEXT_END);
}

/// Focuses a text field and selects its text from the character at `start_index`.
pub fn focus_and_select_from(response: &Response, start_index: usize) {
    response.request_focus();
    response.scroll_to_me(None);
    let mut state = TextEdit::load_state(&response.ctx, response.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(start_index), CCursor::new(TEXT_END))));
    state.store(&response.ctx, response.id);
}

/// Returns whether Enter ended the input in a text field in this frame.
pub fn is_submitted(response: &Response) -> bool {
    response.lost_focus() && response.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Requests focus for the target `key`, which may first be shown in the next frame.
pub fn request_field_focus(ui: &Ui, key: Id) {
    let expires_at_frame = ui.ctx().cumulative_frame_nr() + REQUEST_TIMEOUT_FRAMES;
    let request = FocusRequest { key, expires_at_frame, is_inside_target: false };
    ui.data_mut(|data| data.insert_temp(get_request_id(), request));
    ui.ctx().request_repaint();
}

/// Calls `add_contents`, whose first text or number field receives a pending focus request for `key`.
pub fn show_focus_target<R>(ui: &mut Ui, key: Id, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let request = ui.data(|data| data.get_temp::<FocusRequest>(get_request_id()));
    let frame_number = ui.ctx().cumulative_frame_nr();
    let Some(request) = request.filter(|request| request.key == key && frame_number < request.expires_at_frame) else {
        return add_contents(ui);
    };
    ui.data_mut(|data| data.insert_temp(get_request_id(), FocusRequest { is_inside_target: true, ..request }));
    let result = add_contents(ui);
    ui.data_mut(|data| data.remove::<FocusRequest>(get_request_id()));
    result
}

/// Focuses the field of `response` if it is the first one inside the requested target.
pub fn accept_focus_request(response: &Response) {
    let request = response.ctx.data(|data| data.get_temp::<FocusRequest>(get_request_id()));
    if request.is_some_and(|request| request.is_inside_target) {
        response.ctx.data_mut(|data| data.remove::<FocusRequest>(get_request_id()));
        focus_text(response);
    }
}
