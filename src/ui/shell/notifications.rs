//! Information messages, which time out, and error messages, which stay until dismissed.

use std::time::Duration;

use egui::{Align2, Context, Frame, Id, Rect, ScrollArea, Stroke, vec2};

use crate::editor::Editor;
use crate::editor::notifications::Notification;
use crate::ui::theme::{ACCENT_COLOR, WARNING_COLOR};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::text::replace_backticks;

const MAX_VISIBLE_COUNT: usize = 4;

/// Returns the time for which `notification` is shown, which grows with the length of its text.
fn get_timeout(notification: &Notification) -> Duration {
    Duration::from_millis(2500 + 50 * notification.text.len() as u64)
}

pub fn show_notifications(context: &Context, editor: &mut Editor, canvas: Rect) {
    editor
        .notifications_mut()
        .retain(|notification| notification.is_error || notification.created_at.elapsed() < get_timeout(notification));
    let notifications = editor.notifications().as_slice();
    if notifications.is_empty() {
        return;
    }
    if let Some(oldest) = notifications.iter().find(|notification| !notification.is_error) {
        context.request_repaint_after(get_timeout(oldest).saturating_sub(oldest.created_at.elapsed()));
    }
    let bounds = if editor.active_tab().is_some() && canvas.is_positive() {
        canvas
    } else {
        context.content_rect().shrink(24.0)
    };
    // During play, the HUD's messages occupy the bottom of the canvas.
    let (corner, margin) =
        if editor.play().is_some() { (Align2::RIGHT_TOP, 44.0) } else { (Align2::RIGHT_BOTTOM, 10.0) };
    let has_errors = notifications.iter().any(|notification| notification.is_error);
    // Above the panels, but below every dialog, window and menu. The status bar repeats what those may cover.
    let area = egui::Area::new(Id::unique("notifications"))
        .order(egui::Order::Background)
        .interactable(has_errors)
        .pivot(corner)
        .fixed_pos(corner.pos_in_rect(&bounds.shrink2(vec2(10.0, margin))));
    let mut dismissed_index = None;
    area.show(context, |ui| {
        let first_visible_index = notifications.len().saturating_sub(MAX_VISIBLE_COUNT);

        for (index, notification) in notifications.iter().enumerate().skip(first_visible_index) {
            Frame::popup(ui.style())
                .stroke(Stroke::new(1.0, if notification.is_error { WARNING_COLOR } else { ACCENT_COLOR }))
                .inner_margin(8)
                .show(ui, |ui| {
                    ui.horizontal_top(|ui| {
                        ui.vertical(|ui| {
                            ui.set_width((bounds.width() - 80.0).min(380.0));
                            ScrollArea::vertical()
                                .id_salt(index)
                                .max_height(160.0)
                                .show(ui, |ui| ui.label(replace_backticks(&notification.text)));
                        });
                        if notification.is_error && show_icon_button(ui, "x", "Dismiss").clicked() {
                            dismissed_index = Some(index);
                        }
                    })
                });
        }
    });
    if let Some(dismissed_index) = dismissed_index {
        let mut indices = 0..;
        editor.notifications_mut().retain(|_| indices.next() != Some(dismissed_index));
    }
}
