//! The Play menu.

use super::view::create_panel_toggle;
use super::{Action, Menu};
use crate::editor::Editor;
use crate::editor::analysis::solver::{search_for_softlocks, search_for_win, toggle_reach};
use crate::editor::control::navigation::stop_game;
use crate::editor::control::play_session::{PlaySession, get_latest_run};
use crate::editor::ids::ActionId;
use crate::editor::panel_id::PanelId;
use crate::editor::panels::WindowKind;
use crate::editor::play::first_play::{ask_perspective, has_no_rules};
use crate::editor::play::playtests::keep_latest_run;
use crate::editor::play::{restart_game, start_game};
use crate::editor::tab::TabMut;
use crate::editor::tools::Scope;
use crate::editor::workflows::external_game::{ask_game_command, run_external_game};
use crate::editor::workflows::tester_runs::{ask_add_tester_runs, clear_tester_runs};

const SLOW_MOTION_SPEED: f64 = 0.25;

fn toggle_pause(session: &mut PlaySession) {
    if session.is_paused {
        session.resume(false);
    } else {
        session.is_paused = true;
    }
}

fn toggle_slow_motion(session: &mut PlaySession) {
    session.speed = if session.speed < 1.0 { 1.0 } else { SLOW_MOTION_SPEED };
}

fn clear_trail(tab: &mut TabMut) {
    tab.view.analysis.last_run = None;
    tab.view.analysis.deaths.clear();
}

/// Creates an action that is enabled while a game is running or paused.
fn create_game_action(id: ActionId, label: &'static str, run: impl Fn(&mut Editor) + Send + Sync + 'static) -> Action {
    Action::new(id, label, run).with_scope(Scope::Play).enabled_if(|editor| editor.play.is_some())
}

fn create_session_action(id: ActionId, label: &'static str, run: fn(&mut PlaySession)) -> Action {
    create_game_action(id, label, move |editor| {
        if let Some(session) = &mut editor.play {
            run(session);
        }
    })
}

pub(super) fn create_menu() -> Menu {
    let groups = vec![
        vec![
            Action::new(ActionId::Play, "Play", |editor| start_game(editor, false))
                .with_keys("F5")
                .with_icon("play")
                .enabled_if(|editor| editor.play.is_none()),
            Action::new(ActionId::PlayFromPointer, "Play from Pointer", |editor| start_game(editor, true))
                .with_keys("Shift+F5")
                .with_scope(Scope::Play),
            create_game_action(ActionId::Stop, "Stop", stop_game).with_keys("Escape F5").with_icon("square"),
            create_game_action(ActionId::Restart, "Restart", restart_game).with_keys("Enter").with_icon("rotate-ccw"),
        ],
        vec![
            create_session_action(ActionId::Pause, "Pause", toggle_pause)
                .with_keys("F6")
                .with_icon("pause")
                .checked_if(|editor| editor.play().is_some_and(|session| session.is_paused)),
            create_session_action(ActionId::StepBack, "Step Back", PlaySession::step_back)
                .with_keys("F7")
                .with_icon("step-back"),
            create_session_action(ActionId::StepForward, "Step Forward", PlaySession::step_forward)
                .with_keys("F8")
                .with_icon("step-forward"),
            create_session_action(ActionId::WatchRecording, "Watch the Recording", |session| session.resume(true))
                .with_keys("Shift+F6")
                .with_icon("tv-minimal-play")
                .enabled_if(|editor| {
                    editor.play().is_some_and(|session| session.timeline.tick() < session.timeline.last_tick())
                }),
            create_session_action(ActionId::SlowMotion, "Slow Motion", toggle_slow_motion)
                .with_keys("F4")
                .with_icon("snail")
                .checked_if(|editor| editor.play().is_some_and(|session| session.speed < 1.0)),
        ],
        vec![
            Action::new_global(ActionId::Mute, "Mute", |editor| editor.devices.settings.muted ^= true)
                .with_keys("Ctrl+Alt+M")
                .with_icon("volume-x")
                .checked_if(|editor| editor.devices.settings.muted),
            Action::new_global(ActionId::PlayerSettings, "Volume and Controls…", |editor| {
                editor.panels.toggle_window(WindowKind::PlayerSettings)
            })
            .with_icon("sliders-horizontal"),
        ],
        vec![
            Action::new(ActionId::KeepRun, "Keep Run as Playtest", keep_latest_run)
                .with_keys("F9")
                .with_icon("bookmark-plus")
                .with_scope(Scope::Play)
                .enabled_if(|editor| get_latest_run(editor).is_some()),
            toggle_setting!(Trail, "Trail", trail).with_icon("footprints"),
            Action::new_on_tab(ActionId::ClearTrail, "Clear Trail and Deaths", clear_trail)
                .enabled_if_tab(|tab| tab.view.analysis.last_run.is_some()),
        ],
        vec![
            Action::new_global(ActionId::AddTesterRuns, "Add Testers' Runs…", ask_add_tester_runs).with_icon("plus"),
            Action::new_global(ActionId::ClearTesterRuns, "Hide All Testers' Runs", clear_tester_runs)
                .with_icon("eye-off")
                .enabled_if(|editor| {
                    !editor.tester_runs.report.entries.is_empty() || !editor.tester_runs.report.errors.is_empty()
                }),
        ],
        vec![
            Action::new(ActionId::Solve, "Can It Be Won?", search_for_win)
                .with_keys("F10")
                .with_scope(Scope::Play)
                .with_icon("trophy"),
            Action::new(ActionId::FindSoftlocks, "Can the Player Get Stuck?", search_for_softlocks)
                .with_keys("Ctrl+F10")
                .with_scope(Scope::Play)
                .with_icon("lock"),
            Action::new(ActionId::Reach, "Reach", toggle_reach)
                .with_keys("Shift+F10")
                .with_scope(Scope::Play)
                .with_icon("radar")
                .checked_if_tab(|tab| tab.view.analysis.reach.is_some()),
            create_panel_toggle(ActionId::Problems, "Problems", PanelId::Problems)
                .with_keys("Ctrl+Shift+M")
                .with_icon("triangle-alert"),
            create_panel_toggle(ActionId::Playtests, "Playtests", PanelId::Playtests).with_icon("list-checks"),
        ],
        vec![
            Action::new(ActionId::ChoosePerspective, "Side View or Top-Down…", |editor| {
                ask_perspective(editor, |_| {})
            })
            .enabled_if(has_no_rules),
            Action::new(ActionId::RunInMyGame, "Run in My Game", run_external_game)
                .with_keys("Ctrl+F5")
                .with_icon("rocket"),
            Action::new_global(ActionId::SetGameCommand, "Set My Game's Command…", |editor| {
                ask_game_command(editor, false)
            }),
        ],
    ];
    Menu { name: "Play", groups }
}
