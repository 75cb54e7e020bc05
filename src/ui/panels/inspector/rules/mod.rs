//! The lists of "when / if / do" rules. Each rule is a card that shows a sentence, and opens into dropdowns.

mod clause;
mod summary;

use egui::{Frame, Id, Label, Margin, Popup, Sense, Stroke, Ui};

use self::clause::show_clauses;
use self::summary::create_summary;
use super::live::find_selected_id;
use crate::editor::Editor;
use crate::editor::commands::rules::{RuleListEdit, edit_kind_rules, edit_object_rules, get_object_rules};
use crate::editor::debugger::list_rule_glows;
use crate::editor::edit::rules::RuleEdit;
use crate::engine::rules::Rule;
use crate::map::{Name, Object};
use crate::project::KindMatch;
use crate::project::rule_sets::{RULE_PROPERTY_PREFIX, get_rules_property, iter_bound_names};
use crate::ui::theme::{ERROR_COLOR, SUCCESS_COLOR};
use crate::ui::widgets::buttons::show_icon_button;
use crate::ui::widgets::rows::{reserve_icon_space, show_section};

/// A list of rules on screen.
#[derive(Clone, Copy)]
struct RuleList<'a> {
    rules: &'a [Rule],
    kind: KindMatch<'a>,
    /// Whether the list is the selected objects' own.
    is_of_object: bool,
    /// The selected object, which holds the links. It is `None` where only the kind is shown.
    object: Option<&'a Object>,
    /// How recently each rule has fired, from 0 to 1.
    glows: &'a [f32],
    /// Where the rule that is open is stored. One value serves both lists of the inspector.
    state_id: Id,
}

impl RuleList<'_> {
    fn is_open(self, ui: &Ui, index: usize) -> bool {
        ui.data(|data| data.get_temp(self.state_id)) == Some(Some((self.is_of_object, index)))
    }

    fn set_open_rule(self, ui: &Ui, index: Option<usize>) {
        ui.data_mut(|data| data.insert_temp(self.state_id, index.map(|index| (self.is_of_object, index))));
    }

    fn apply_edit(self, ui: &Ui, editor: &mut Editor, edit: &RuleListEdit) {
        match *edit {
            RuleListEdit::AddRule => self.set_open_rule(ui, Some(self.rules.len())),
            RuleListEdit::EditRule(index, RuleEdit::Duplicate) => self.set_open_rule(ui, Some(index + 1)),
            RuleListEdit::EditRule(_, RuleEdit::Remove | RuleEdit::SwapWith(_)) => self.set_open_rule(ui, None),
            RuleListEdit::EditRule(..) => {}
        }
        let Some(mut tab) = editor.active_tab_mut() else { return };
        if self.is_of_object { edit_object_rules(&mut tab, edit) } else { edit_kind_rules(&mut tab, self.kind, edit) }
    }

    fn show_cards(self, ui: &mut Ui, editor: &mut Editor) {
        for index in 0..self.rules.len() {
            let edit = ui.push_id((self.is_of_object, index), |ui| self.show_card(ui, editor, index)).inner;
            if let Some(edit) = edit {
                self.apply_edit(ui, editor, &RuleListEdit::EditRule(index, edit));
            }
        }
    }

    fn show_card(self, ui: &mut Ui, editor: &mut Editor, index: usize) -> Option<RuleEdit> {
        let rule = &self.rules[index];
        let glow = self.glows.get(index).copied().unwrap_or(0.0);
        let border_color = ui.visuals().widgets.noninteractive.bg_stroke.color;
        let frame = Frame::new()
            .fill(ui.visuals().panel_fill.lerp_to_gamma(SUCCESS_COLOR, 0.4 * glow))
            .stroke(Stroke::new(1.0, border_color.lerp_to_gamma(SUCCESS_COLOR, glow)))
            .corner_radius(5)
            .inner_margin(Margin { left: 6, right: 3, top: 4, bottom: 4 });
        let is_open = self.is_open(ui, index);
        let show_header = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let number = index + 1;
            let header = reserve_icon_space(ui, 2, |ui| {
                let label = if is_open {
                    Label::new(egui::RichText::new(format!("Rule {number}")).strong())
                } else {
                    Label::new(create_summary(ui, rule))
                };
                ui.vertical(|ui| {
                    ui.add_space(3.0);
                    ui.add(label.wrap().sense(Sense::CLICK))
                })
                .inner
            });
            let (icon, verb) = if is_open { ("chevron-up", "Close") } else { ("pencil", "Edit") };
            if show_icon_button(ui, icon, &format!("{verb} rule {number}")).clicked() || header.clicked() {
                self.set_open_rule(ui, (!is_open).then_some(index));
            }
            let menu_button = show_icon_button(ui, "ellipsis-vertical", &format!("Options of rule {number}"));
            Popup::menu(&menu_button).show(|ui| self.show_menu(ui, index))?.inner
        };
        frame
            .show(ui, |ui| {
                let menu_edit = ui.horizontal_top(show_header).inner;
                menu_edit.or(if is_open { show_clauses(ui, editor, self, rule) } else { None })
            })
            .inner
    }

    fn show_menu(self, ui: &mut Ui, index: usize) -> Option<RuleEdit> {
        let mut fires_once = self.rules[index].fires_once;
        let mut edit = ui.checkbox(&mut fires_once, "Only Once").changed().then_some(RuleEdit::SetOnce(fires_once));
        for (label, is_enabled, item_edit) in [
            ("Move Up", index > 0, RuleEdit::SwapWith(index.saturating_sub(1))),
            ("Move Down", index + 1 < self.rules.len(), RuleEdit::SwapWith(index + 1)),
            ("Duplicate Rule", true, RuleEdit::Duplicate),
            ("Delete Rule", true, RuleEdit::Remove),
        ] {
            if ui.add_enabled(is_enabled, egui::Button::new(label)).clicked() {
                edit = Some(item_edit);
            }
        }
        edit
    }
}

fn list_glows(editor: &Editor, kind: KindMatch, id: Option<u32>) -> Vec<f32> {
    editor.play().map(|session| list_rule_glows(&session.timeline, kind, id)).unwrap_or_default()
}

/// Shows the rules of a kind. During play they light up for the entity or zone `live_id`, or else for any of the kind.
pub fn show_kind_rules(ui: &mut Ui, editor: &mut Editor, kind_name: &str, live_id: Option<u32>) {
    let Some(project) = editor.active_tab().map(|tab| tab.project().clone()) else { return };
    let Some(kind) = project.rules.kind_named(kind_name) else { return };
    let glows = if kind.kind.rules.is_empty() { Vec::new() } else { list_glows(editor, kind, live_id) };
    let state_id = ui.scope_id().with(("open rule", kind_name));
    let list = RuleList { rules: &kind.kind.rules, kind, is_of_object: false, object: None, glows: &glows, state_id };
    show_section(ui, "Rules", |ui| {
        if show_icon_button(ui, "plus", "Add a rule").clicked() {
            list.apply_edit(ui, editor, &RuleListEdit::AddRule);
        }
    });
    list.show_cards(ui, editor);
}

/// Shows the rules of the first selected `object`: those of its `kind`, and then its own.
pub fn show_object_rules(ui: &mut Ui, editor: &mut Editor, kind: KindMatch, object: &Object) {
    let Some(tab) = editor.active_tab() else { return };
    let objects_label = if tab.view.selection.objects.len() > 1 { "these objects" } else { "this object" };
    let object_rules = get_object_rules(tab, object, kind.is_zone);
    let glows = find_selected_id(editor).map(|id| list_glows(editor, kind, Some(id))).unwrap_or_default();
    let state_id = ui.scope_id().with(("open rule", kind.name));
    let kind_list =
        RuleList { rules: &kind.kind.rules, kind, is_of_object: false, object: Some(object), glows: &glows, state_id };
    let object_list = RuleList {
        rules: object_rules.as_deref().unwrap_or_default(),
        is_of_object: true,
        glows: glows.get(kind_list.rules.len()..).unwrap_or_default(),
        ..kind_list
    };
    let lists = [(format!("For every {}", kind.name), kind_list), (format!("For {objects_label}"), object_list)];
    show_section(ui, "Rules", |ui| {
        Popup::menu(&show_icon_button(ui, "plus", "Add a rule")).show(|ui| {
            for (label, list) in &lists {
                if ui.button(label).clicked() {
                    list.apply_edit(ui, editor, &RuleListEdit::AddRule);
                }
            }
        });
    });
    for (label, list) in lists.iter().filter(|(_, list)| !list.rules.is_empty()) {
        ui.weak(label);
        list.show_cards(ui, editor);
    }
    if let Err(error) = &object_rules {
        ui.colored_label(ERROR_COLOR, format!("This object's rules cannot be read: {error}"));
    }
}

/// Returns the properties of `object` that the rule lists edit, so that they need no other row.
pub fn list_rule_properties(editor: &Editor, kind: KindMatch, object: &Object) -> Vec<Name> {
    let Some(Ok(object_rules)) = editor.active_tab().map(|tab| get_object_rules(tab, object, kind.is_zone)) else {
        return Vec::new();
    };
    let links = iter_bound_names(&kind.kind.rules).chain(iter_bound_names(&object_rules));
    links
        .filter(|name| name.starts_with(RULE_PROPERTY_PREFIX))
        .chain([get_rules_property(kind.is_zone)])
        .map(Name::from)
        .collect()
}
