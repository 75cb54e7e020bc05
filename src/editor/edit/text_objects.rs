//! Editing text objects.

use crate::geometry::{DVec2, dvec2};
use crate::map::{Name, Object, Shape, Text};

/// Estimates the box that `text` needs at `width`, so that typed text is not clipped.
fn estimate_text_size(text: &Text, width: f64) -> DVec2 {
    let font_size = f64::from(text.pixel_size);
    let estimate_advance = |character: char| if character.len_utf8() > 2 { font_size } else { font_size * 0.65 };
    let line_widths = text.text.lines().map(|line| line.chars().map(estimate_advance).sum::<f64>());
    let width = if text.wrap { width.max(font_size) } else { line_widths.clone().fold(width, f64::max) };
    let row_count: f64 = line_widths.map(|line_width| (line_width / width).ceil().max(1.0)).sum();
    dvec2(width, row_count * font_size * 1.25).ceil()
}

/// Replaces the content of a text object, and enlarges its box to fit. Other objects are unchanged.
pub fn set_object_text(object: &mut Object, content: &Name) {
    if let Shape::Text(text) = &mut object.shape {
        text.text = content.clone();
        object.size = object.size.max(estimate_text_size(text, object.size.x));
    }
}
