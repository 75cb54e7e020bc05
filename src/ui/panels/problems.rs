//! The problems of the active map in collapsible groups, followed by the codes that the project mutes.

use egui::{Align, Button, Label, Layout, RichText, ScrollArea, TextWrapMode, Ui, vec2};

use crate::editor::Editor;
use crate::editor::analysis::checks::set_problem_muted;
use crate::editor::document::DocumentId;
use crate::editor::tab::TabRef;
use crate::editor::view::analysis_results::ProblemSummary;
use crate::editor::workflows::problems::go_to_problem;
use crate::format_count;
use crate::playtest::check::{ProblemCode, list_muted_codes};
use crate::playtest::{Problem, Severity};
use crate::ui::theme::{ERROR_COLOR, ROW_HEIGHT, SUCCESS_COLOR, WARNING_COLOR};
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph, show_icon_button};
use crate::ui::widgets::rows::reserve_icon_space;
use crate::ui::widgets::rows::show_result_row;
use crate::ui::widgets::text::replace_backticks;

/// With more rows than this, messages are truncated to one line, so that only the visible rows need a layout.
const MAX_WRAPPED_ROW_COUNT: usize = 100;

/// Identifies a group across checks, which may change its members.
#[derive(Clone, Copy, PartialEq)]
struct GroupKey {
    map_id: DocumentId,
    code: ProblemCode,
    /// The group's index among the groups with `code`.
    ordinal: usize,
}

#[derive(Clone, Copy)]
enum Row<'a> {
    /// The heading of a group, or its only problem.
    Group {
        group_index: usize,
        is_expanded: bool,
    },
    /// A problem of an expanded group.
    Member(&'a Problem),
    MutedCode(ProblemCode),
}

/// The result of a click in the panel.
enum ProblemCommand {
    GoTo(Problem),
    ToggleGroup(GroupKey),
    SetMuted { code: ProblemCode, is_muted: bool },
}

/// The rows of one frame, which are computed on demand.
struct RowList<'a> {
    map_id: DocumentId,
    problems: &'a [Problem],
    summary: &'a ProblemSummary,
    /// The indices of the expanded groups, ascending.
    expanded_indices: Vec<usize>,
    muted_codes: Vec<ProblemCode>,
}

impl<'a> RowList<'a> {
    fn new(tab: TabRef<'a>, expanded_keys: &[GroupKey]) -> Self {
        let summary = &tab.view.analysis.problem_summary;
        let mut rows = Self {
            map_id: tab.id(),
            problems: &tab.view.analysis.problems,
            summary,
            expanded_indices: Vec::new(),
            muted_codes: list_muted_codes(&tab.project().rules),
        };
        rows.expanded_indices = expanded_keys
            .iter()
            .filter(|key| key.map_id == tab.id())
            .filter_map(|key| rows.iter_group_indices(key.code).nth(key.ordinal))
            .filter(|&index| summary.groups[index].indices.len() > 1)
            .collect();
        rows.expanded_indices.sort_unstable();
        rows
    }

    fn get_first_problem(&self, group_index: usize) -> &'a Problem {
        &self.problems[self.summary.groups[group_index].indices[0]]
    }

    /// Iterates over the indices of the groups with `code`.
    fn iter_group_indices(&self, code: ProblemCode) -> impl Iterator<Item = usize> {
        (0..self.summary.groups.len()).filter(move |&index| self.get_first_problem(index).code == code)
    }

    fn count_rows(&self) -> usize {
        let groups = &self.summary.groups;
        let member_count: usize = self.expanded_indices.iter().map(|&index| groups[index].indices.len()).sum();
        groups.len() + member_count + self.muted_codes.len()
    }

    fn get_row(&self, row_index: usize) -> Row<'a> {
        let groups = &self.summary.groups;
        // The row index without the members of the expanded groups above the row.
        let mut group_index = row_index;
        for &expanded_index in &self.expanded_indices {
            let Some(member_index) = group_index.checked_sub(expanded_index + 1) else { break };
            let problem_indices = &groups[expanded_index].indices;
            if let Some(&problem_index) = problem_indices.get(member_index) {
                return Row::Member(&self.problems[problem_index]);
            }
            group_index -= problem_indices.len();
        }
        match group_index.checked_sub(groups.len()) {
            Some(muted_index) => Row::MutedCode(self.muted_codes[muted_index]),
            None => Row::Group { group_index, is_expanded: self.expanded_indices.contains(&group_index) },
        }
    }

    fn show_row(&self, ui: &mut Ui, row_index: usize, wrap_mode: TextWrapMode) -> Option<ProblemCommand> {
        let add_contents = |ui: &mut Ui| match self.get_row(row_index) {
            Row::Group { group_index, is_expanded } => self.show_group(ui, group_index, is_expanded, wrap_mode),
            Row::Member(problem) => {
                ui.add_space(2.0 * ROW_HEIGHT);
                show_problem(ui, problem, wrap_mode)
            }
            Row::MutedCode(code) => self.show_muted_code(ui, code),
        };
        ui.push_id(row_index, |ui| ui.horizontal(add_contents).inner).inner
    }

    fn show_group(
        &self,
        ui: &mut Ui,
        group_index: usize,
        is_expanded: bool,
        wrap_mode: TextWrapMode,
    ) -> Option<ProblemCommand> {
        let group = &self.summary.groups[group_index];
        let problem = self.get_first_problem(group_index);
        let code = problem.code;
        match problem.severity {
            Severity::Error => ui.colored_label(ERROR_COLOR, get_icon_glyph("circle-x")),
            Severity::Warning => ui.colored_label(WARNING_COLOR, get_icon_glyph("triangle-alert")),
        };
        let show_contents = |ui: &mut Ui| {
            if group.indices.len() == 1 {
                return show_problem(ui, problem, wrap_mode);
            }
            let glyph = if is_expanded { "chevron-down" } else { "chevron-right" };
            let text = format_icon_label(glyph, &format!("{} × {}", group.indices.len(), format_problem(problem)));
            show_message_button(ui, text, String::new(), wrap_mode).then(|| {
                let ordinal = self.iter_group_indices(code).take_while(|index| *index < group_index).count();
                ProblemCommand::ToggleGroup(GroupKey { map_id: self.map_id, code, ordinal })
            })
        };
        let command = reserve_icon_space(ui, 1, show_contents);
        let mute_button = show_icon_button(ui, "bell-off", &format!("Mute {code} in this project"));
        mute_button.clicked().then_some(ProblemCommand::SetMuted { code, is_muted: true }).or(command)
    }

    fn show_muted_code(&self, ui: &mut Ui, code: ProblemCode) -> Option<ProblemCommand> {
        let problem_count = self.summary.muted_counts.get(&code).copied().unwrap_or(0);
        ui.weak(get_icon_glyph("bell-off"));
        let is_clicked = ui.button("Unmute").accessible_name(format!("Unmute {code}")).clicked();
        let text = RichText::new(format!("{code} is muted: {}", format_count(problem_count, "problem"))).weak();
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(text).truncate()));
        is_clicked.then_some(ProblemCommand::SetMuted { code, is_muted: false })
    }
}

fn format_problem(problem: &Problem) -> String {
    replace_backticks(&format!("{}. {}", problem.message, problem.fix))
}

/// Shows `text` as a button of the available width, and returns whether it was clicked.
fn show_message_button(ui: &mut Ui, text: String, trailing_text: String, wrap_mode: TextWrapMode) -> bool {
    let button =
        Button::selectable(false, text.as_str()).right_text(RichText::new(trailing_text).weak()).wrap_mode(wrap_mode);
    let response = ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT)));
    if wrap_mode == TextWrapMode::Truncate { response.on_hover_text(text).clicked() } else { response.clicked() }
}

fn show_problem(ui: &mut Ui, problem: &Problem, wrap_mode: TextWrapMode) -> Option<ProblemCommand> {
    let is_locate_clicked = problem.code == ProblemCode::MissingFile && ui.button("Locate…").clicked();
    let cell_text = problem.location.cell().map(|cell| format!("{}, {}", cell.x, cell.y)).unwrap_or_default();
    let is_clicked = show_message_button(ui, format_problem(problem), cell_text, wrap_mode);
    (is_clicked || is_locate_clicked).then(|| ProblemCommand::GoTo(problem.clone()))
}

/// The state of the Problems panel.
#[derive(Default)]
pub struct ProblemPanel {
    expanded_keys: Vec<GroupKey>,
}

impl ProblemPanel {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let Some(tab) = editor.active_tab() else { return };
        let rows = RowList::new(tab, &self.expanded_keys);
        if rows.problems.is_empty() {
            let has_muted_problems = !rows.summary.muted_counts.is_empty();
            let text = if has_muted_problems {
                "This map has only muted problems."
            } else {
                "Nothing is wrong with this map."
            };
            show_result_row(ui, "circle-check", SUCCESS_COLOR, text, None);
        }
        let mut command = None;
        let mut show_rows = |ui: &mut Ui, row_indices, wrap_mode| {
            for row_index in row_indices {
                if let Some(row_command) = rows.show_row(ui, row_index, wrap_mode) {
                    command = Some(row_command);
                }
            }
        };
        let row_count = rows.count_rows();
        ui.spacing_mut().item_spacing.y = 1.0;
        let area = ScrollArea::vertical().id_salt("problems").auto_shrink(false);
        if row_count <= MAX_WRAPPED_ROW_COUNT {
            area.show(ui, |ui| show_rows(ui, 0..row_count, TextWrapMode::Wrap));
        } else {
            area.show_rows(ui, ROW_HEIGHT, row_count, |ui, range| show_rows(ui, range, TextWrapMode::Truncate));
        }
        if let Some(command) = command {
            self.run_command(editor, command);
        }
    }

    fn run_command(&mut self, editor: &mut Editor, command: ProblemCommand) {
        match command {
            ProblemCommand::GoTo(problem) => go_to_problem(editor, &problem),
            ProblemCommand::ToggleGroup(key) if self.expanded_keys.contains(&key) => {
                self.expanded_keys.retain(|other| *other != key)
            }
            ProblemCommand::ToggleGroup(key) => self.expanded_keys.push(key),
            ProblemCommand::SetMuted { code, is_muted } => {
                if let Some(mut tab) = editor.active_tab_mut() {
                    set_problem_muted(&mut tab, code, is_muted);
                }
            }
        }
    }
}
