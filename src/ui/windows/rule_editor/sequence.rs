//! The options that a rule has only in a sequence.

use egui::Ui;

use super::RuleView;
use crate::auto_layer::PatternRule;
use crate::map::Gid;
use crate::ui::widgets::fields::{edit_bool, edit_option};
use crate::ui::widgets::rows::{show_labelled_row, show_read_only_value};

impl RuleView<'_> {
    pub(super) fn show_sequence_options(&mut self, ui: &mut Ui, rule: &PatternRule) {
        if self.auto_layer.sequence.is_none() {
            return;
        }
        let help = "Where it matches, no lower rule applies.";
        if let Some(stops) = show_labelled_row(ui, "Break on match", help, |ui| edit_bool(ui, rule.stops_later_rules)) {
            self.edit_selected_rule(|rule| rule.stops_later_rules = stops);
        }
        let cell_types = self.list_pattern_tiles();
        let cell_options = cell_types.iter().map(|(gid, name)| (Some(*gid), name.as_str()));
        let options = [(None, "Never matches"), (Some(Gid::EMPTY), "Empty")].into_iter().chain(cell_options);
        let help = "What the pattern sees beyond the edge of the map.";
        if let Some(outside) =
            show_labelled_row(ui, "Outside the map", help, |ui| edit_option(ui, rule.outside, options))
        {
            self.edit_selected_rule(|rule| rule.outside = outside);
        }
        for mask in &rule.masks {
            let (label, help) = if mask.is_negated {
                ("Not on", "It applies only where this layer is empty.")
            } else {
                ("Only on", "It applies only where this layer has a tile.")
            };
            show_labelled_row(ui, label, help, |ui| show_read_only_value(ui, mask.layer.as_str()));
        }
    }
}
