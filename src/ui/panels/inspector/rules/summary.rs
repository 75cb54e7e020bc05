//! A rule as a sentence.

use egui::text::LayoutJob;
use egui::{TextFormat, TextStyle, Ui};

use crate::Keyword;
use crate::engine::rules::{Clause, ClauseGroup, Rule};
use crate::engine::{FieldType, Setting};
use crate::ui::theme::ACCENT_COLOR;

/// Returns the value of the first field of `clause` with its unit, or nothing if that is a link.
fn format_main_value(group: ClauseGroup, clause: &Clause) -> Option<String> {
    let (name, field) = group.find_description(&clause.name)?.fields.first()?;
    let value = clause.values.get(*name).cloned().unwrap_or_else(|| field.default_value());
    let unit = match *name {
        "tiles" | "height" => " tiles",
        "seconds" => " s",
        "percent" => " %",
        "speed" => " px/s",
        "repeat_seconds" => return None,
        _ => "",
    };
    match (field.field_type, value) {
        (FieldType::Link, _) => None,
        (_, Setting::Flag(flag)) => Some(if flag { "yes" } else { "no" }.into()),
        (_, Setting::Number(number)) => Some(format!("{}{unit}", (number * 100.0).round() / 100.0)),
        (_, Setting::Text(text)) => (!text.is_empty()).then(|| text.chars().take(40).collect()),
    }
}

/// Returns one line for each clause of `rule`.
pub(super) fn create_summary(ui: &Ui, rule: &Rule) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut append =
        |text: &str, color| job.append(text, 0.0, TextFormat::simple(TextStyle::Body.resolve(ui.style()), color));
    let mut previous_group = None;
    for (group, clause) in rule.iter_clauses() {
        let keyword = match previous_group.replace(group) {
            None if rule.fires_once => "Once, when".into(),
            None => "When".into(),
            Some(previous_group) if previous_group == group => "\nand".into(),
            Some(_) => format!("\n{}", group.word()),
        };
        append(&format!("{keyword}{} ", if clause.is_negated { " not" } else { "" }), ACCENT_COLOR);
        let label = group.find_description(&clause.name).map_or(clause.name.as_str(), |description| description.label);
        append(label, ui.visuals().text_color());
        if let Some(value) = format_main_value(group, clause) {
            append(": ", ui.visuals().text_color());
            append(&value, ui.visuals().strong_text_color());
        }
    }
    job
}
