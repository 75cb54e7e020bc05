//! The strips of docked panels, and the splitters that resize them.

mod drag;
mod header;

use egui::{CursorIcon, Frame, Id, Panel, Rect, Sense, Stroke, Ui, UiBuilder, Vec2, WidgetInfo, vec2};

pub use self::drag::{DropZones, show_panel_drag};
use self::header::show_group_header;
use crate::editor::control::docking::is_side_visible;
use crate::editor::io::session::store_session;
use crate::editor::panel_id::{DockSide, PanelId};
use crate::editor::panel_layout::{PanelGroup, PanelStrip};
use crate::editor::panels::PaletteTab;
use crate::ui::App;
use crate::ui::panels::registry::describe_panel;
use crate::ui::theme::ACCENT_COLOR;

/// The smallest width and height of a group, in points, unless the window has no room for it.
const MIN_GROUP_SIZE: Vec2 = vec2(190.0, 64.0);
/// The size that the strips leave to the canvas, in points.
const MIN_CANVAS_SIZE: Vec2 = vec2(220.0, 140.0);
const GROUP_MARGIN: Vec2 = vec2(8.0, 6.0);
const SPLITTER_THICKNESS: f32 = 7.0;

/// Returns the axis of a strip's size: 0 for x, or 1 for y. Its groups follow each other along the other axis.
fn get_size_axis(side: DockSide) -> usize {
    usize::from(side == DockSide::Bottom)
}

/// Returns `rect` with the range `start..=end` on `axis`.
fn slice_rect(mut rect: Rect, axis: usize, start: f32, end: f32) -> Rect {
    rect.min[axis] = start;
    rect.max[axis] = end;
    rect
}

/// Scales the part of each of `lengths` that exceeds `min_length`, so that their sum is at most `total_length`.
fn shrink_lengths(lengths: &mut [f32], min_length: f32, total_length: f32) {
    let min_length = min_length.min(total_length / lengths.len() as f32).max(1.0);
    let excess: f32 = lengths.iter().map(|length| (length - min_length).max(0.0)).sum();
    let scale = ((total_length - min_length * lengths.len() as f32) / excess.max(1.0)).clamp(0.0, 1.0);
    for length in lengths {
        *length = min_length + (*length - min_length).max(0.0) * scale;
    }
}

impl App {
    /// Shows the visible strips whose side is one of `sides`, which all have the same size axis.
    pub(in crate::ui) fn show_strips(&mut self, ui: &mut Ui, sides: &[DockSide], zones: &mut DropZones) {
        let mut strips = self.editor.settings().panel_layout.strips().to_vec();
        strips.retain(|strip| {
            sides.contains(&strip.side)
                && is_side_visible(&self.editor, strip.side)
                && strip.iter_open_groups().next().is_some()
        });
        let axis = get_size_axis(sides[0]);
        let window_length = ui.ctx().content_rect().size()[axis];
        let max_total_length = ui.available_size()[axis] - MIN_CANVAS_SIZE[axis];
        let mut lengths: Vec<_> = strips.iter().map(|strip| strip.size * window_length).collect();
        shrink_lengths(&mut lengths, MIN_GROUP_SIZE[axis], max_total_length);
        let spare_length = max_total_length - lengths.iter().sum::<f32>();

        for (strip, length) in strips.iter().zip(lengths) {
            let first_id = strip.groups[0].tabs[0];
            let panel = match strip.side {
                DockSide::Left => Panel::left(first_id),
                DockSide::Right => Panel::right(first_id),
                DockSide::Bottom => Panel::bottom(first_id),
            };
            let frame = Frame::new().fill(ui.visuals().panel_fill);
            let response = panel.frame(frame).resizable(false).exact_size((length + 0.01).floor()).show(ui, |ui| {
                ui.take_available_space();
                self.show_groups(ui, strip, zones);
            });
            let rect = response.response.rect;
            let (outer_edge, inner_edge, direction) = match strip.side {
                DockSide::Left => (rect.min[axis], rect.max[axis], 1.0),
                DockSide::Right | DockSide::Bottom => (rect.max[axis], rect.min[axis], -1.0),
            };
            // The splitter lies inside the strip, because the canvas is added later and would cover it.
            let center = inner_edge - direction * SPLITTER_THICKNESS / 2.0;
            if let Some(position) = self.show_splitter(ui, rect, axis, center, first_id) {
                let new_length = (position - outer_edge) * direction + SPLITTER_THICKNESS / 2.0;
                let new_length = new_length.min(length + spare_length).max(MIN_GROUP_SIZE[axis]);
                self.editor.settings_mut().panel_layout.set_strip_size(first_id, new_length / window_length);
            }
        }
    }

    fn show_groups(&mut self, ui: &mut Ui, strip: &PanelStrip, zones: &mut DropZones) {
        let axis = 1 - get_size_axis(strip.side);
        let strip_rect = ui.max_rect();
        let groups: Vec<_> = strip.iter_open_groups().collect();
        let length_per_weight = strip_rect.size()[axis] / groups.iter().map(|group| group.weight).sum::<f32>();
        let mut lengths: Vec<_> = groups.iter().map(|group| group.weight * length_per_weight).collect();
        shrink_lengths(&mut lengths, MIN_GROUP_SIZE[axis], strip_rect.size()[axis]);
        let mut start = strip_rect.min[axis];
        let mut previous: Option<(PanelId, Rect)> = None;
        for (group, length) in groups.into_iter().zip(lengths) {
            let rect = slice_rect(strip_rect, axis, start.round(), (start + length).round());
            start += length;
            self.show_group(ui, group, strip.side, rect, zones);
            let Some((previous_id, previous_rect)) = previous.replace((group.tabs[0], rect)) else { continue };
            let line = slice_rect(rect, axis, rect.min[axis] - 1.0, rect.min[axis]);
            ui.painter().rect_filled(line, 0, ui.visuals().widgets.noninteractive.bg_stroke.color);
            if let Some(position) = self.show_splitter(ui, rect, axis, rect.min[axis], group.tabs[0]) {
                let pair_length = rect.max[axis] - previous_rect.min[axis];
                let min_share = (MIN_GROUP_SIZE[axis] / pair_length).min(0.5);
                let share = ((position - previous_rect.min[axis]) / pair_length).clamp(min_share, 1.0 - min_share);
                self.editor.settings_mut().panel_layout.divide_weight(previous_id, group.tabs[0], share);
            }
        }
    }

    fn show_group(&mut self, ui: &mut Ui, group: &PanelGroup, side: DockSide, rect: Rect, zones: &mut DropZones) {
        let id = group.active_panel();
        zones.add_group(group, side, rect);
        if let Some(palette) = PaletteTab::from_panel(id)
            && ui.rect_contains_pointer(rect)
            && ui.input(|input| input.pointer.any_pressed())
        {
            self.editor.panels_mut().palette_tab = palette;
        }
        // The scope depends on the panel alone, so its scroll position and fields keep their state when it moves.
        let builder = UiBuilder::new().scope_id(Id::unique(("panel", id))).max_rect(rect.shrink2(GROUP_MARGIN));
        let ui = &mut ui.new_child(builder);
        ui.shrink_clip_rect(rect);
        show_group_header(ui, &mut self.editor, group, side, zones);
        self.show_panel_contents(ui, id);
    }

    /// Shows a splitter across `rect`, at `center` on `axis`. Returns the pointer's coordinate while it is dragged.
    fn show_splitter(&mut self, ui: &Ui, rect: Rect, axis: usize, center: f32, id: PanelId) -> Option<f32> {
        let rect = slice_rect(rect, axis, center - SPLITTER_THICKNESS / 2.0, center + SPLITTER_THICKNESS / 2.0);
        let response = ui.interact(rect, Id::unique(("splitter", id, axis)), Sense::DRAG);
        response.widget_info(|| {
            let label = format!("{} {} splitter", describe_panel(id).title, ["width", "height"][axis]);
            WidgetInfo::labeled(egui::Role::Splitter, true, label)
        });
        if response.hovered() || response.dragged() {
            ui.ctx().set_cursor_icon([CursorIcon::ResizeHorizontal, CursorIcon::ResizeVertical][axis]);
            let line = slice_rect(rect, axis, center, center);
            ui.painter().line_segment([line.min, line.max], Stroke::new(2.0, ACCENT_COLOR));
        }
        if response.drag_stopped() {
            store_session(&mut self.editor);
        }
        Some(response.interact_pointer_pos()?[axis])
    }
}
