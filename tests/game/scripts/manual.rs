//! The reference in the manual comes from the declarations.

use playtile::Keyword;
use playtile::engine::rules::{ClauseDescription, ClauseGroup, Subjects};
use playtile::engine::{Field, FieldType, Setting};
use playtile::script::{ApiSection, HOOKS, TEMPLATE, list_api_entries, list_limits};

use crate::docs::assert_current;

const PAGE: &str = "docs/scripts.md";

fn format_table(columns: [&str; 2], rows: impl IntoIterator<Item = (String, String)>) -> String {
    let rows: String = rows.into_iter().map(|(name, help)| format!("| {name} | {help} |\n")).collect();
    format!("| {} |\n|---|---|\n{rows}", columns.join(" | "))
}

fn format_subjects(subjects: Subjects) -> &'static str {
    match subjects {
        Subjects::All => "",
        Subjects::Entities => "*Entities.* ",
        Subjects::Zones => "*Zones.* ",
    }
}

fn format_clause(description: &ClauseDescription) -> (String, String) {
    let format_parameter = |(name, field): &(&str, Field)| match &field.default {
        Some(Setting::Text(text)) => format!("{name} = {text:?}"),
        Some(value) => format!("{name} = {}", value.text()),
        None => name.to_string(),
    };
    let format_help = |(name, field): &(&str, Field)| {
        let has_choices = field.field_type == FieldType::Choice && *name != "button";
        let choices = if has_choices { format!(" One of {}.", field.values.join(", ")) } else { String::new() };
        format!("<br>`{name}`: {}{choices}", field.help)
    };
    let parameters: Vec<_> = description.fields.iter().map(format_parameter).collect();
    let field_help: String = description.fields.iter().map(format_help).collect();
    (
        format!("`{}({})`", description.name, parameters.join(", ")),
        format!("{}{}{field_help}", format_subjects(description.subjects), description.help),
    )
}

#[test]
fn the_page_on_scripts_is_current() {
    for (group, word) in ClauseGroup::WORDS {
        let rows = group.list_descriptions().into_iter().map(format_clause);
        assert_current(PAGE, word, &format_table(["Name and defaults", "Meaning"], rows));
    }
    assert_current(PAGE, "template", &format!("```rhai\n{TEMPLATE}```"));
    let limits = list_limits().into_iter().map(|(name, limit)| (name.into(), limit.to_string()));
    assert_current(PAGE, "limits", &format_table(["Limit", "Value"], limits));
    let hooks = HOOKS.iter().map(|hook| {
        (format!("`{}`", hook.format_signature()), format!("{}{}", format_subjects(hook.subjects), hook.help))
    });
    assert_current(PAGE, "hooks", &format_table(["Hook", "Is called when"], hooks));
    let entries = list_api_entries();
    let format_section = |(section, title): &(ApiSection, &str)| {
        let entries = entries.iter().filter(|entry| entry.section == *section);
        let rows = entries.map(|entry| (format!("`{}`", entry.signature), entry.help.clone()));
        format!("### {title}\n\n{}\n", format_table(["Name", "Meaning"], rows))
    };
    assert_current(PAGE, "api", &ApiSection::WORDS.iter().map(format_section).collect::<String>());
}
