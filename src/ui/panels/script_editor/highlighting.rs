//! Syntax highlighting of Rhai.

use egui::text::LayoutJob;
use egui::{Color32, FontId, TextFormat, Visuals};

use crate::script::{TokenKind, tokenize};

/// Returns `source` with a colour for each token. It does not wrap, so that each row is a line.
pub(super) fn highlight_source(source: &str, font: &FontId, visuals: &Visuals) -> LayoutJob {
    let choose_color = |dark_rgb: u32, light_rgb: u32| {
        let [_, red, green, blue] = if visuals.dark_mode { dark_rgb } else { light_rgb }.to_be_bytes();
        Color32::from_rgb(red, green, blue)
    };
    let mut job = LayoutJob::default();
    let mut tokens = tokenize(source).peekable();
    while let Some(token) = tokens.next() {
        let is_call = tokens.peek().is_some_and(|next| ["(", "!"].contains(&next.text));
        let color = match token.kind {
            TokenKind::Comment => choose_color(0x7c8799, 0x6b7280),
            TokenKind::String => choose_color(0x9ad17f, 0x23742b),
            TokenKind::Number => choose_color(0xf2b36b, 0xa85400),
            TokenKind::Keyword => choose_color(0xc99af5, 0x7c2fc4),
            TokenKind::Identifier if is_call => choose_color(0x74b7ff, 0x0b5cc4),
            TokenKind::Identifier | TokenKind::Whitespace | TokenKind::Punctuation => visuals.text_color(),
        };
        job.append(token.text, 0.0, TextFormat::simple(font.clone(), color));
    }
    job
}
