//! The controls of a running game, and the slider that seeks in it.

use egui::{Align, Color32, Label, Layout, RichText, Sense, Stroke, Ui, WidgetInfo, vec2};

use crate::editor::Editor;
use crate::editor::control::play_session::PlaySession;
use crate::editor::ids::ActionId;
use crate::engine::{DT, Event};
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, ROW_HEIGHT, WARNING_COLOR};
use crate::ui::widgets::actions::show_action_icon;

pub fn show_timeline(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for id in [
            ActionId::Restart,
            ActionId::StepBack,
            ActionId::Pause,
            ActionId::StepForward,
            ActionId::WatchRecording,
            ActionId::SlowMotion,
        ] {
            show_action_icon(ui, editor, id);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for id in [ActionId::KeepRun, ActionId::PlayerSettings, ActionId::Mute] {
                show_action_icon(ui, editor, id);
            }
            if let Some(play) = editor.play_mut() {
                show_slider(ui, play);
            }
        });
    });
}

fn show_slider(ui: &mut Ui, play: &mut PlaySession) {
    let current_tick = play.timeline.tick();
    let last_tick = play.timeline.last_tick();
    let time = format!("{:.2} / {:.2} s", f64::from(current_tick) * DT, f64::from(last_tick) * DT);
    ui.add_sized([104.0, ROW_HEIGHT], Label::new(RichText::new(time).weak()));
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - 8.0, ROW_HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, current_tick.into(), "Timeline"));
    let track = rect.shrink2(vec2(6.0, 9.0));
    let tick_count = last_tick.max(1) as f32;
    let get_position = |tick: u32| track.lerp_inside([tick as f32 / tick_count, 0.5]);
    let painter = ui.painter();
    painter.rect_filled(track, 2, ui.visuals().widgets.hovered.bg_fill);
    painter.rect_filled(track.with_max_x(get_position(current_tick).x), 2, ACCENT_COLOR);
    for (visit, _) in play.timeline.iter_visits().skip(1) {
        let stroke = Stroke::new(1.0, ui.visuals().text_color());
        painter.vline(get_position(visit.entry_tick).x, track.y_range().expand(4.0), stroke);
    }
    for mark in play.timeline.marks().iter().filter(|mark| mark.name != Event::JUMP) {
        painter.circle_filled(
            get_position(mark.tick),
            4.0,
            if mark.name == Event::DIED { ERROR_COLOR } else { WARNING_COLOR },
        );
    }
    painter.circle(get_position(current_tick), 6.0, Color32::WHITE, Stroke::new(1.0, ACCENT_COLOR));
    if let Some(pointer) = response.interact_pointer_pos() {
        play.seek(((pointer.x - track.left()) / track.width() * tick_count).round() as u32);
        ui.ctx().request_repaint();
    }
}
