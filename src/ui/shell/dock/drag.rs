//! Moving a panel by dragging its tab or title.

use egui::{Area, DragAndDrop, Frame, Id, LayerId, Order, Pos2, Rect, Stroke, StrokeKind, Ui, vec2};

use super::{get_size_axis, slice_rect};
use crate::editor::Editor;
use crate::editor::io::session::store_session;
use crate::editor::panel_id::{DockSide, PanelId};
use crate::editor::panel_layout::{DropTarget, PanelGroup};
use crate::ui::panels::registry::describe_panel;
use crate::ui::theme::ACCENT_COLOR;
use crate::ui::widgets::buttons::format_icon_label;

/// The height of the band at the top of a group in which a drop adds a tab.
const HEADER_HEIGHT: f32 = 32.0;
/// The fraction of a group, or of the canvas, at whose ends a drop splits it.
const SPLIT_FRACTION: f32 = 0.3;

struct DropZone {
    hit_rect: Rect,
    /// The rectangle that the panel would approximately occupy.
    preview_rect: Rect,
    target: DropTarget,
}

/// The drop zones of one frame. Where they overlap, the later one applies.
#[derive(Default)]
pub struct DropZones(Vec<DropZone>);

/// Returns the part of `rect` between the fractions `start` and `end` on `axis`.
fn slice_fraction(rect: Rect, axis: usize, start: f32, end: f32) -> Rect {
    let [start, end] = [start, end].map(|fraction| rect.min[axis] + rect.size()[axis] * fraction);
    slice_rect(rect, axis, start, end)
}

impl DropZones {
    fn add_zone(&mut self, hit_rect: Rect, preview_rect: Rect, target: DropTarget) {
        self.0.push(DropZone { hit_rect, preview_rect, target });
    }

    pub(super) fn add_group(&mut self, group: &PanelGroup, side: DockSide, rect: Rect) {
        let axis = 1 - get_size_axis(side);
        let last_id = group.tabs[group.tabs.len() - 1];
        let slice = |start, end| slice_fraction(rect, axis, start, end);
        self.add_zone(rect, rect, DropTarget::Tab(last_id));
        self.add_zone(slice(0.0, SPLIT_FRACTION), slice(0.0, 0.5), DropTarget::Before(last_id));
        self.add_zone(slice(1.0 - SPLIT_FRACTION, 1.0), slice(0.5, 1.0), DropTarget::After(last_id));
        self.add_zone(rect.with_max_y(rect.top() + HEADER_HEIGHT), rect, DropTarget::Tab(last_id));
    }

    pub(super) fn add_tab(&mut self, id: PanelId, rect: Rect) {
        self.add_zone(rect, rect.expand(2.0), DropTarget::Tab(id));
    }

    fn add_canvas(&mut self, rect: Rect) {
        for (side, start) in [(DockSide::Left, 0.0), (DockSide::Right, 0.75), (DockSide::Bottom, 0.75)] {
            let edge_rect = slice_fraction(rect, get_size_axis(side), start, start + 0.25);
            self.add_zone(edge_rect, edge_rect, DropTarget::Edge(side));
        }
    }

    fn find_zone(&self, position: Pos2) -> Option<&DropZone> {
        self.0.iter().rfind(|zone| zone.hit_rect.contains(position))
    }
}

/// Previews the destination of the dragged panel, and moves it on release. The canvas fills the rest of `ui`.
pub fn show_panel_drag(ui: &Ui, editor: &mut Editor, mut zones: DropZones) {
    let context = ui.ctx();
    let Some(id) = DragAndDrop::payload::<PanelId>(context).map(|id| *id) else { return };
    let Some(position) = context.pointer_interact_pos() else { return };
    zones.add_canvas(ui.available_rect_before_wrap());
    if let Some(zone) = zones.find_zone(position) {
        context.layer_painter(LayerId::new(Order::Foreground, Id::unique("panel drop preview"))).rect(
            zone.preview_rect,
            4,
            ACCENT_COLOR.gamma_multiply(0.25),
            Stroke::new(2.0, ACCENT_COLOR),
            StrokeKind::Inside,
        );
        if context.input(|input| input.pointer.any_released()) {
            editor.settings_mut().panel_layout.move_panel(id, zone.target);
            store_session(editor);
            context.request_repaint();
        }
    }
    let description = describe_panel(id);
    let area = Area::new(Id::unique("dragged panel")).order(Order::Tooltip).interactable(false);
    area.fixed_pos(position + vec2(14.0, 10.0)).show(context, |ui| {
        let label = egui::Label::new(format_icon_label(description.icon, description.title)).extend();
        Frame::popup(ui.style()).show(ui, |ui| ui.add(label));
    });
}
