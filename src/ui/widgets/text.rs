//! Message formatting and search fields.

use egui::{Response, TextEdit, Ui, vec2};

/// Replaces the backticks of a terminal message with typographic quotation marks.
pub fn replace_backticks(text: &str) -> String {
    let mut result = String::new();
    for (index, part) in text.split('`').enumerate() {
        if index > 0 {
            result.push(if index % 2 == 1 { '“' } else { '”' });
        }
        result.push_str(part);
    }
    result
}

pub fn show_search_field(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0)))
        .accessible_name(hint)
}

/// Returns whether `text` contains every word of `search`, ignoring case.
pub fn matches_search(text: &str, search: &str) -> bool {
    let text = text.to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
