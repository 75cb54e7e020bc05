//! The list of groups and rules, highest priority first.

use egui::{Align2, FontId, Id, Rect, Response, RichText, ScrollArea, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::RuleView;
use super::pictures::{paint_icon, paint_output, paint_pattern};
use crate::auto_layer::{Condition, PatternRule, RuleGroup, RuleIndex};
use crate::editor::edit::names::make_unique_name;
use crate::geometry::IVec2;
use crate::ui::theme::{ACCENT_COLOR, ROW_HEIGHT};
use crate::ui::widgets::buttons::{format_icon_label, get_icon_glyph, show_icon_button};
use crate::ui::widgets::fields::edit_text_with_response;
use crate::ui::widgets::focus::{request_field_focus, show_focus_target};
use crate::ui::widgets::rows::{reserve_icon_space, show_list_row};

const RULE_ROW_HEIGHT: f32 = 42.0;
const OUTPUT_SIZE: f32 = 32.0;
/// The most outputs that a row shows.
const MAX_SHOWN_OUTPUTS: usize = 2;

/// The payload of a dragged group: its index.
#[derive(Clone, Copy)]
struct DraggedGroup(usize);

/// A change of the list's structure. It is applied after all rows are shown, because it invalidates their indices.
enum ListEdit {
    AddRule(RuleIndex),
    DuplicateRule(RuleIndex),
    RemoveRule(RuleIndex),
    MoveRule { source: RuleIndex, target: RuleIndex },
    AddGroup,
    RemoveGroup(usize),
    MoveGroup { source: usize, target: usize },
}

fn get_name_field_key() -> Id {
    Id::unique("rule group name")
}

/// Shows the switch of a rule or group, and returns whether it was clicked.
fn show_switch(ui: &mut Ui, is_enabled: bool, subject: &str) -> bool {
    let (icon, verb) = if is_enabled { ("eye", "Switch off") } else { ("eye-off", "Switch on") };
    let switch = ui.scope(|ui| {
        ui.multiply_opacity(if is_enabled { 0.45 } else { 1.0 });
        show_icon_button(ui, icon, &format!("{verb} {subject}"))
    });
    switch.inner.clicked()
}

/// Marks the edge of `response` that a dragged `T` is over. On release, returns it and whether that is the lower edge.
fn handle_drop<T: Copy + Send + Sync + 'static>(ui: &Ui, response: &Response) -> Option<(T, bool)> {
    response.dnd_hover_payload::<T>()?;
    let is_below = ui.ctx().pointer_latest_pos()?.y > response.rect.center().y;
    let y = if is_below { response.rect.bottom() } else { response.rect.top() };
    ui.painter().hline(response.rect.x_range(), y, Stroke::new(2.0, ACCENT_COLOR));
    Some((*response.dnd_release_payload::<T>()?, is_below))
}

/// Returns the symbols for the options of `rule` that differ from the defaults.
fn format_badges(rule: &PatternRule) -> String {
    let chance = (rule.chance < 1.0).then(|| format!("{:.0}%", rule.chance * 100.0));
    let icons = [
        (rule.modulo != IVec2::ONE, "grid-2x2"),
        (rule.mirrors_x, "move-horizontal"),
        (rule.mirrors_y, "move-vertical"),
    ];
    let icons = String::from_iter(icons.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| get_icon_glyph(name)));
    Vec::from_iter(chance.into_iter().chain(Some(icons).filter(|icons| !icons.is_empty()))).join("\n")
}

impl RuleView<'_> {
    pub(super) fn show_list(&mut self, ui: &mut Ui) {
        let mut edit = None;
        ui.horizontal(|ui| {
            if ui.button(format_icon_label("plus", "Rule")).accessible_name("Add rule").clicked() {
                edit = Some(ListEdit::AddRule(self.selection.rule));
            }
            if ui.button(format_icon_label("folder-plus", "Group")).accessible_name("Add group").clicked() {
                edit = Some(ListEdit::AddGroup);
            }
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.add_enabled_ui(self.auto_layer.get_rule(self.selection.rule).is_some(), |ui| {
                if show_icon_button(ui, "copy-plus", "Duplicate rule").clicked() {
                    edit = Some(ListEdit::DuplicateRule(self.selection.rule));
                }
                if show_icon_button(ui, "trash-2", "Delete rule").clicked() {
                    edit = Some(ListEdit::RemoveRule(self.selection.rule));
                }
            });
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(0.0, 1.0);
            for group_index in 0..self.auto_layer.groups.len() {
                let is_expanded = ui.push_id(group_index, |ui| self.show_group_row(ui, group_index, &mut edit)).inner;
                for rule_index in (0..self.auto_layer.groups[group_index].rules.len()).filter(|_| is_expanded) {
                    self.show_rule_row(ui, RuleIndex { group: group_index, rule: rule_index }, &mut edit);
                }
            }
        });
        if let Some(edit) = edit {
            self.apply_list_edit(ui, edit);
        }
    }

    /// Returns whether the group is expanded.
    fn show_group_row(&mut self, ui: &mut Ui, index: usize, edit: &mut Option<ListEdit>) -> bool {
        let RuleGroup { name, is_enabled, rules } = &self.auto_layer.groups[index];
        let (name, is_enabled, rule_count) = (name.clone(), *is_enabled, rules.len());
        if self.selection.is_scroll_due && self.selection.rule.group == index {
            self.selection.collapsed_groups.remove(&name);
        }
        let is_expanded = !self.selection.collapsed_groups.contains(&name);
        ui.horizontal(|ui| {
            if self.selection.renamed_group == Some(index) {
                let (new_name, response) =
                    show_focus_target(ui, get_name_field_key(), |ui| edit_text_with_response(ui, &name, false));
                if let Some(new_name) = new_name {
                    self.edit_rules().groups[index].name = new_name;
                }
                if response.accessible_name("Group name").lost_focus() {
                    self.selection.renamed_group = None;
                }
                return;
            }
            let text =
                RichText::new(format_icon_label(if is_expanded { "chevron-down" } else { "chevron-right" }, &name));
            let text = if is_enabled { text.strong() } else { text.weak() };
            let response = reserve_icon_space(ui, 2, |ui| show_list_row(ui, false, text))
                .accessible_name(format!("Group {name}"))
                .interact(Sense::DRAG);
            if response.clicked() && !self.selection.collapsed_groups.remove(&name) {
                self.selection.collapsed_groups.insert(name.clone());
            }
            let mut is_rename_due = response.double_clicked();
            response.context_menu(|ui| {
                is_rename_due |= ui.button("Rename").clicked();
                if ui.button("Delete Group").clicked() {
                    *edit = Some(ListEdit::RemoveGroup(index));
                }
            });
            if is_rename_due {
                self.selection.renamed_group = Some(index);
                request_field_focus(ui, get_name_field_key());
            }
            response.dnd_set_drag_payload(DraggedGroup(index));
            if let Some((DraggedGroup(source), is_below)) = handle_drop(ui, &response) {
                *edit = Some(ListEdit::MoveGroup { source, target: index + usize::from(is_below) });
            }
            if let Some((source, _)) = handle_drop(ui, &response) {
                let rule_index = if is_expanded { 0 } else { rule_count };
                *edit = Some(ListEdit::MoveRule { source, target: RuleIndex { group: index, rule: rule_index } });
            }
            if show_icon_button(ui, "plus", &format!("Add a rule to {name}")).clicked() {
                *edit = Some(ListEdit::AddRule(RuleIndex { group: index, rule: 0 }));
            }
            if show_switch(ui, is_enabled, &name) {
                self.edit_rules().groups[index].is_enabled ^= true;
            }
        });
        is_expanded
    }

    fn show_rule_row(&mut self, ui: &mut Ui, index: RuleIndex, edit: &mut Option<ListEdit>) {
        let is_selected = self.selection.rule == index;
        let (_, row_rect) = ui.allocate_space(vec2(ui.available_width(), RULE_ROW_HEIGHT));
        if is_selected && std::mem::take(&mut self.selection.is_scroll_due) {
            ui.scroll_to_rect(row_rect, None);
        }
        let Some(rule) = self.auto_layer.get_rule(index).filter(|_| ui.is_rect_visible(row_rect)).cloned() else {
            return;
        };
        let group = &self.auto_layer.groups[index.group];
        let label = format!("rule {} of {}", index.rule + 1, group.name);
        let is_active = rule.is_enabled && group.is_enabled;
        let (rect, switch_rect) = row_rect.split_left_right_at_x(row_rect.right() - ROW_HEIGHT);
        let response = ui.interact(rect, Id::unique("rule row").with(index), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(egui::Role::Button, true, is_selected, format!("Select {label}")));
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect, 4, ui.style().interact_selectable(&response, is_selected).weak_bg_fill);
        }
        self.paint_rule(ui, &rule, rect);
        if !is_active {
            ui.painter().rect_filled(rect, 4, ui.visuals().panel_fill.gamma_multiply(0.65));
        }
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let mut switch_ui = ui.new_child(egui::UiBuilder::new().id_salt(index).max_rect(switch_rect).layout(layout));
        if show_switch(&mut switch_ui, rule.is_enabled, &label)
            && let Some(rule) = self.edit_rules().get_rule_mut(index)
        {
            rule.is_enabled ^= true;
        }
        if response.clicked() || response.secondary_clicked() || response.drag_started() {
            self.selection.select_rule(index);
        }
        response.context_menu(|ui| {
            for (label, choice) in
                [("Duplicate", ListEdit::DuplicateRule(index)), ("Delete", ListEdit::RemoveRule(index))]
            {
                if ui.button(label).clicked() {
                    *edit = Some(choice);
                }
            }
        });
        response.dnd_set_drag_payload(index);
        if let Some((source, is_below)) = handle_drop(ui, &response) {
            let target = RuleIndex { rule: index.rule + usize::from(is_below), ..index };
            *edit = Some(ListEdit::MoveRule { source, target });
        }
        if let Some((DraggedGroup(source), _)) = handle_drop(ui, &response) {
            *edit = Some(ListEdit::MoveGroup { source, target: index.group + usize::from(source < index.group) });
        }
    }

    fn paint_rule(&mut self, ui: &mut Ui, rule: &PatternRule, rect: Rect) {
        let get_square = |left: f32, side_length: f32| {
            Rect::from_min_size(rect.left_center() + vec2(left, -side_length / 2.0), Vec2::splat(side_length))
        };
        let text_color = ui.visuals().text_color();
        let mut painter = self.create_painter();
        paint_pattern(ui, &mut painter, rule, rule.get_pattern_reach().max(1), get_square(6.0, 36.0));
        paint_icon(ui, "arrow-right", get_square(42.0, 20.0), ui.visuals().weak_text_color());
        for (index, output) in rule.outputs.iter().take(MAX_SHOWN_OUTPUTS).enumerate() {
            paint_output(ui, &mut painter, output, get_square(62.0 + index as f32 * (OUTPUT_SIZE + 2.0), OUTPUT_SIZE));
        }
        let mut badges = format_badges(rule);
        if rule.outputs.len() > MAX_SHOWN_OUTPUTS {
            badges = format!("+{} {badges}", rule.outputs.len() - MAX_SHOWN_OUTPUTS);
        }
        let badge_position = rect.right_center() - vec2(4.0, 0.0);
        ui.painter().text(
            badge_position,
            Align2::RIGHT_CENTER,
            badges.trim_end(),
            FontId::proportional(11.0),
            text_color,
        );
    }

    fn apply_list_edit(&mut self, ui: &Ui, edit: ListEdit) {
        let new_rule = PatternRule::new([(IVec2::ZERO, Condition::must(self.get_pattern_tile()))], Vec::new());
        let selected_index = self.selection.rule;
        let auto_layer = self.edit_rules();
        let new_index = match edit {
            ListEdit::AddRule(index) => {
                let layer_index = auto_layer.get_rule(index).map_or(0, |rule| rule.layer_index);
                Some(auto_layer.insert_rule(index, PatternRule { layer_index, ..new_rule }))
            }
            ListEdit::DuplicateRule(index) => {
                auto_layer.get_rule(index).cloned().map(|rule| auto_layer.insert_rule(index, rule))
            }
            ListEdit::RemoveRule(index) => auto_layer.remove_rule(index).map(|_| RuleIndex {
                rule: index.rule.min(auto_layer.groups[index.group].rules.len().saturating_sub(1)),
                ..index
            }),
            ListEdit::MoveRule { source, target } => auto_layer.move_rule(source, target),
            ListEdit::MoveGroup { source, target } => {
                auto_layer.move_group(source, target).map(|group| RuleIndex { group, rule: 0 })
            }
            ListEdit::RemoveGroup(index) => {
                auto_layer.groups.remove(index);
                Some(RuleIndex::default())
            }
            ListEdit::AddGroup => {
                let name = make_unique_name("Group", |name| auto_layer.groups.iter().any(|group| group.name == name));
                auto_layer.groups.insert(0, RuleGroup::new(&name, vec![new_rule]));
                self.selection.renamed_group = Some(0);
                request_field_focus(ui, get_name_field_key());
                Some(RuleIndex::default())
            }
        };
        self.selection.select_rule(new_index.unwrap_or(selected_index));
        self.selection.is_scroll_due = !matches!(edit, ListEdit::MoveGroup { .. } | ListEdit::RemoveGroup(_));
    }
}
