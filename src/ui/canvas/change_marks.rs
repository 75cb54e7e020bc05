//! The marks of a comparison on the canvas.

use egui::{Mesh, Stroke};

use super::overlays::Overlay;
use crate::ui::theme::to_color32;

/// The most marks that one frame fills, and the most that it also outlines.
const MAX_MARK_COUNT: usize = 20_000;
const MAX_OUTLINE_COUNT: usize = 2000;

impl Overlay<'_> {
    pub(super) fn paint_change_marks(&self) {
        let marks = self.tab.view.comparison.change_list.marks.iter();
        let visible_marks: Vec<_> =
            marks.filter(|(bounds, _)| bounds.overlaps(self.area)).take(MAX_MARK_COUNT).collect();
        let mut mesh = Mesh::default();
        for (_, mark) in &visible_marks {
            self.surface.fill_polygon(&mut mesh, &mark.outline, to_color32(mark.color).gamma_multiply(0.35));
        }
        self.painter.add(mesh);
        if visible_marks.len() <= MAX_OUTLINE_COUNT {
            for (_, mark) in visible_marks {
                self.painter.add(self.surface.create_line_shape(
                    &mark.outline,
                    true,
                    Stroke::new(1.5, to_color32(mark.color)),
                ));
            }
        }
    }
}
