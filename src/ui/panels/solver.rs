//! The results of the searches of the whole game and of the active map.

use egui::{Button, Color32, RichText, Ui, vec2};

use crate::editor::Editor;
use crate::editor::analysis::solver::clear_game_analysis;
use crate::editor::control::navigation::show_world_view;
use crate::editor::play::playtests::keep_run;
use crate::editor::play::watch_run;
use crate::editor::tab::TabRef;
use crate::editor::tasks::TaskKind;
use crate::editor::view::analysis_results::Versioned;
use crate::editor::view::game_analysis::{GameAnalysis, GameProblems};
use crate::editor::workflows::game_problems::go_to_game_problem;
use crate::engine::DT;
use crate::format_count;
use crate::playtest::check::ProblemCode;
use crate::playtest::whole_game::{GameProblem, GameSolution, MapReport, Reachability, Replay, Verdict};
use crate::project::files;
use crate::ui::panels::playtests::show_row_with_trailing_control;
use crate::ui::theme::{ACCENT_COLOR, ERROR_COLOR, ROW_HEIGHT, SUCCESS_COLOR, WARNING_COLOR};
use crate::ui::widgets::buttons::{get_icon_glyph, show_icon_button};
use crate::ui::widgets::rows::show_result_row;
use crate::ui::widgets::text::replace_backticks;

/// Further problems and exits are only counted.
const MAX_ROW_COUNT: usize = 100;

/// The result of a click on a row.
enum Command {
    Cancel(TaskKind),
    /// Plays a run, paused at its end if the flag is set.
    Watch(Replay, bool),
    Keep(Replay),
    GoTo(Box<GameProblem>),
    ShowWorld,
    Clear,
}

/// Draws rows, and remembers which was clicked.
#[derive(Default)]
struct ResultList {
    command: Option<Command>,
}

fn format_duration(replay: &Replay) -> String {
    format!("{:.1} s", replay.inputs.len() as f64 * DT)
}

impl ResultList {
    fn show_running_search(&mut self, ui: &mut Ui, kind: TaskKind, analysis: &GameAnalysis) {
        let label = kind.get_label().unwrap_or_default();
        let is_whole_game = matches!(kind, TaskKind::SolveGame | TaskKind::CheckGame);
        let text = if is_whole_game { format!("{label}: {}…", analysis.progress) } else { format!("{label}…") };
        if show_result_row(ui, "loader", ACCENT_COLOR, &text, Some("Cancel")) {
            self.command = Some(Command::Cancel(kind));
        }
    }

    /// Shows a row that has a "Watch" button if there is a `replay`.
    fn show_row(&mut self, ui: &mut Ui, (glyph, color): (&str, Color32), text: &str, replay: Option<&Replay>) {
        let replay = replay.filter(|replay| !replay.inputs.is_empty());
        if show_result_row(ui, glyph, color, text, replay.map(|_| "Watch")) {
            self.command = replay.map(|replay| Command::Watch(replay.clone(), false));
        }
    }

    fn show_solution(&mut self, ui: &mut Ui, solution: &GameSolution, is_outdated: bool) {
        let GameSolution { verdict, replay, .. } = solution;
        let start_name = files::name(&replay.map_path);
        let (glyph, color, text) = match verdict {
            Verdict::Won => {
                let (duration, maps) = (format_duration(replay), format_count(solution.count_route_maps(), "map"));
                let text = format!(
                    "The game can be won: a route of {duration} from {start_name} through {maps} was found and replayed."
                );
                ("trophy", SUCCESS_COLOR, text)
            }
            Verdict::Unwinnable(reason) => {
                ("ban", ERROR_COLOR, format!("The game cannot be won from {start_name}: {reason}."))
            }
            Verdict::NotFound(reason) => (
                "hourglass",
                WARNING_COLOR,
                format!("No win from {start_name} was found, but there may be one: {reason}."),
            ),
        };
        let (color, text) = if is_outdated {
            (Color32::GRAY, format!("{text} The game has been edited since."))
        } else {
            (color, text)
        };
        let mut control_command = None;
        let show_controls = |ui: &mut Ui| {
            if show_icon_button(ui, "x", "Clear the results for the game").clicked() {
                control_command = Some(Command::Clear);
            }
            if *verdict == Verdict::Won && ui.button("Keep This Route").clicked() {
                control_command = Some(Command::Keep(replay.clone()));
            }
            if ui.button("Show on World").clicked() {
                control_command = Some(Command::ShowWorld);
            }
        };
        show_row_with_trailing_control(ui, show_controls, |ui| self.show_row(ui, (glyph, color), &text, Some(replay)));
        self.command = control_command.or(self.command.take());
    }

    fn show_problem(&mut self, ui: &mut Ui, found: &GameProblem) {
        let GameProblem { position, problem, is_proved, replay } = found;
        let (glyph, color) = if *is_proved { ("circle-x", ERROR_COLOR) } else { ("triangle-alert", WARNING_COLOR) };
        ui.colored_label(color, get_icon_glyph(glyph));
        if let Some(replay) = replay {
            if ui
                .button("Watch")
                .on_hover_text(format!("A run of {} that gets stuck", format_duration(replay)))
                .clicked()
            {
                self.command = Some(Command::Watch(replay.clone(), false));
            }
            if show_icon_button(ui, "skip-forward", "Pause at the end of that run").clicked() {
                self.command = Some(Command::Watch(replay.clone(), true));
            }
        }
        let cell = problem.location.cell().map(|cell| format!(" {}, {}", cell.x, cell.y)).unwrap_or_default();
        let location = RichText::new(format!("{}{cell}", files::name(&position.map_path))).weak();
        let text = replace_backticks(&format!("{}. {}", problem.message, problem.fix));
        let button = Button::selectable(false, text).right_text(location).wrap();
        if ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT))).clicked() {
            self.command = Some(Command::GoTo(found.clone().into()));
        }
    }

    fn show_problems(&mut self, ui: &mut Ui, report: &GameProblems) {
        // The row of the solution already says that the game cannot be won.
        let problems: Vec<_> =
            report.problems.iter().filter(|found| !found.problem.has_code(ProblemCode::Unwinnable)).collect();
        for (index, found) in problems.iter().enumerate().take(MAX_ROW_COUNT) {
            ui.push_id(index, |ui| ui.horizontal(|ui| self.show_problem(ui, found)));
        }
        if problems.len() > MAX_ROW_COUNT {
            ui.weak(format!("And {} more.", problems.len() - MAX_ROW_COUNT));
        }
        if !report.is_complete {
            self.show_row(
                ui,
                ("hourglass", WARNING_COLOR),
                "The search for softlocks ran out of time, and may have missed some.",
                None,
            );
        } else if report.problems.is_empty() {
            let muted =
                if report.muted_count == 0 { String::new() } else { format!(" ({} muted)", report.muted_count) };
            let text = format!("No softlock, unreachable map or unobtainable item was found{muted}.");
            self.show_row(ui, ("circle-check", SUCCESS_COLOR), &text, None);
        }
    }

    fn show_goal(&mut self, ui: &mut Ui, goal: &Reachability, report: &MapReport, staleness_note: &str) {
        let subject = if report.is_connected { "This map" } else { "It" };
        match goal {
            Reachability::Reached(runs) => {
                let replay = &runs[0].replay;
                let origin = if report.is_connected { format!(" from {}", runs[0].origin) } else { String::new() };
                let duration = format_duration(replay);
                let text = format!(
                    "{subject} can be won{origin}: a way of {duration} was found and replayed.{staleness_note}"
                );
                let color = if staleness_note.is_empty() { SUCCESS_COLOR } else { Color32::GRAY };
                let mut is_kept = false;
                show_row_with_trailing_control(
                    ui,
                    |ui| is_kept = ui.button("Keep This Way").clicked(),
                    |ui| self.show_row(ui, ("trophy", color), &text, Some(replay)),
                );
                if is_kept {
                    self.command = Some(Command::Keep(replay.clone()));
                }
            }
            Reachability::SealedOff(reason) => {
                self.show_row(
                    ui,
                    ("ban", ERROR_COLOR),
                    &format!("{subject} cannot be won: {reason}.{staleness_note}"),
                    None,
                );
            }
            Reachability::NotFound(closest) => {
                let extent =
                    closest.as_ref().map(|(_, cell)| format!(" The search got as far as cell {}, {}.", cell.x, cell.y));
                let text = format!(
                    "No win was found in this map, but there may be one.{}{staleness_note}",
                    extent.unwrap_or_default()
                );
                self.show_row(ui, ("hourglass", WARNING_COLOR), &text, closest.as_ref().map(|(run, _)| &run.replay));
            }
        }
    }

    fn show_map_report(&mut self, ui: &mut Ui, report: &MapReport, staleness_note: &str) {
        if let Some(goal) = &report.goal {
            self.show_goal(ui, goal, report, staleness_note);
        }
        for (label, exit) in report.exits.iter().take(MAX_ROW_COUNT) {
            let (style, replay) = match exit {
                Reachability::Reached(runs) => (("door-open", SUCCESS_COLOR), Some(&runs[0].replay)),
                Reachability::SealedOff(_) => (("ban", ERROR_COLOR), None),
                Reachability::NotFound(closest) => {
                    (("hourglass", WARNING_COLOR), closest.as_ref().map(|(run, _)| &run.replay))
                }
            };
            self.show_row(ui, style, &format!("In this map, {label}: {exit}.{staleness_note}"), replay);
        }
    }

    fn show_results(&mut self, ui: &mut Ui, editor: &Editor, tab: TabRef) {
        let game_analysis = editor.game_analysis();
        for kind in [TaskKind::SolveGame, TaskKind::CheckGame, TaskKind::Solve, TaskKind::Explore] {
            if editor.tasks().is_running(&kind) {
                self.show_running_search(ui, kind, game_analysis);
            }
        }
        if game_analysis.project_path == tab.project().file.path {
            if let Some(solution) = &game_analysis.solution {
                self.show_solution(ui, solution, game_analysis.is_outdated);
            }
            if let Some(problems) = &game_analysis.problems {
                self.show_problems(ui, problems);
            }
        }
        let analysis = &tab.view.analysis;
        let get_staleness_note =
            |revision: &u64| if *revision == tab.revision() { "" } else { " The map has been edited since." };
        if let Some(Versioned { revision, value }) =
            analysis.solve_result.as_ref().filter(|_| !editor.tasks().is_running(&TaskKind::Solve))
        {
            self.show_map_report(ui, value, get_staleness_note(revision));
        }
        if let Some(Versioned { revision, value: reach }) = &analysis.reach {
            let text = format!(
                "The player got to {}. Pickups, checkpoints, doors and goals not reached: {}.{}",
                format_count(reach.cells.len(), "cell"),
                reach.missed.len(),
                get_staleness_note(revision)
            );
            self.show_row(
                ui,
                ("radar", if reach.missed.is_empty() { SUCCESS_COLOR } else { WARNING_COLOR }),
                &text,
                None,
            );
        }
    }
}

/// Shows the running searches and their results.
pub fn show_solver_results(ui: &mut Ui, editor: &mut Editor) {
    let Some(tab) = editor.active_tab() else { return };
    let mut list = ResultList::default();
    list.show_results(ui, editor, tab);
    match list.command {
        Some(Command::Cancel(kind)) => editor.tasks_mut().cancel(&kind),
        Some(Command::Watch(Replay { map_path, start, inputs }, pauses_at_end)) => {
            let pause_tick = pauses_at_end.then_some(inputs.len() as u32);
            watch_run(editor, &map_path, start, inputs, pause_tick);
        }
        Some(Command::Keep(Replay { map_path, start, inputs })) => keep_run(editor, &map_path, start, inputs, None),
        Some(Command::GoTo(found)) => go_to_game_problem(editor, &found.position, found.problem),
        Some(Command::ShowWorld) => show_world_view(editor),
        Some(Command::Clear) => clear_game_analysis(editor),
        None => {}
    }
}
