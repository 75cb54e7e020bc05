//! Cutting a frame into pieces that fill a box of another size.

use crate::format::atlas::Frame;
use crate::geometry::{DAffine2, DVec2, IRect, Rect, dvec2};
use crate::keywords;

/// A middle part shorter than this many pixels is stretched, because repeating it would take too many pieces.
const MIN_REPEAT_LENGTH: f64 = 4.0;
/// The most repetitions along one axis. Beyond that, each one is stretched.
const MAX_REPEAT_COUNT: f64 = 1024.0;

keywords! {
    /// How a sprite follows the size of its box: it is scaled, tiled, tiled between edges that keep their size, or
    /// left as it is.
    ResizeMode { Stretch = "stretch", Repeat = "repeat", NineSlice = "nine_slice", Fixed = "fixed" }
}

/// A part of a sprite, positioned in the game.
#[derive(Clone, Copy, Debug)]
pub struct SpritePiece {
    /// Its pixels on the atlas page.
    pub source: IRect,
    /// Takes the unit square of `source` to px of the game.
    pub game_from_unit: DAffine2,
}

/// An interval of a frame and the interval that it is drawn in, along one axis, in pixels of the frame.
#[derive(Clone, Copy)]
struct Span {
    source: [f64; 2],
    target: [f64; 2],
}

/// Returns the spans that make a frame of `length` pixels longer by `growth`, about its centre.
fn list_spans(length: f64, growth: f64, border: f64) -> Vec<Span> {
    let (start, end) = (-growth / 2.0, length + growth / 2.0);
    if growth.abs() < 1e-6 {
        return vec![Span { source: [0.0, length], target: [0.0, length] }];
    }
    // At least one pixel remains for the middle, and the edges never overlap.
    let border = border.min((length - 1.0) / 2.0).min((end - start) / 2.0).max(0.0).floor();
    let mut spans = vec![
        Span { source: [0.0, border], target: [start, start + border] },
        Span { source: [length - border, length], target: [end - border, end] },
    ];
    let (middle_length, gap) = (length - 2.0 * border, end - start - 2.0 * border);
    let source_length = if middle_length < MIN_REPEAT_LENGTH {
        middle_length
    } else {
        gap.round().clamp(1.0, middle_length * MAX_REPEAT_COUNT)
    };
    for index in 0..(source_length / middle_length).ceil() as u32 {
        let offset = f64::from(index) * middle_length;
        let span_length = middle_length.min(source_length - offset);
        let target = [offset, offset + span_length].map(|position| start + border + position * gap / source_length);
        spans.push(Span { source: [border, border + span_length], target });
    }
    spans.retain(|span| span.source[0] < span.source[1] && span.target[0] < span.target[1]);
    spans
}

/// Visits the pieces within `visible_area` that show `frame` larger by `growth`; both are in px of the game. The edges
/// of `border` pixels keep their size, and the rest repeats.
pub(super) fn visit_slices(
    frame: &Frame,
    game_from_frame: DAffine2,
    growth: DVec2,
    border: DVec2,
    visible_area: Rect,
    mut visit: impl FnMut(SpritePiece),
) {
    let frame_from_game = game_from_frame.inverse();
    if !frame_from_game.is_finite() || frame.area.is_empty() {
        return;
    }
    let frame_growth = frame_from_game.matrix2.abs() * growth;
    let visible = visible_area.transformed(frame_from_game);
    let [columns, rows] = [0, 1].map(|axis| {
        let mut spans = list_spans(frame.size[axis].into(), frame_growth[axis], border[axis]);
        spans.retain(|span| span.target[1] > visible.min[axis] && span.target[0] < visible.max[axis]);
        spans
    });
    let frame_from_page = frame.upright_from_unit() * frame.area.as_rect().unit_transform().inverse();
    let page_from_frame = frame_from_page.inverse();
    let to_rect = |x: [f64; 2], y: [f64; 2]| Rect { min: dvec2(x[0], y[0]), max: dvec2(x[1], y[1]) };
    for row in &rows {
        for column in &columns {
            let (frame_part, target) = (to_rect(column.source, row.source), to_rect(column.target, row.target));
            let page_part = frame_part.transformed(page_from_frame);
            // The intersection removes the margins that the packer trimmed.
            let source = IRect { min: page_part.min.round().as_ivec2(), max: page_part.max.round().as_ivec2() }
                .intersection(frame.area);
            if !source.is_empty() {
                let target_from_frame = target.unit_transform() * frame_part.unit_transform().inverse();
                let game_from_page = game_from_frame * target_from_frame * frame_from_page;
                visit(SpritePiece { source, game_from_unit: game_from_page * source.as_rect().unit_transform() });
            }
        }
    }
}
