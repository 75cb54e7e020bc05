//! The reference tables of the manual come from the code's declarations and the presets.

use clap::CommandFactory;
use playtile::Keyword;
use playtile::engine::{Field, FieldType, Registry, Setting, Settings, World};
use playtile::project::{Kind, PRESETS, TileRule, Workspace};

use crate::docs::assert_current;
use crate::level_builder::LevelBuilder;

fn table(columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| {
        format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
    };
    let heading = format!("| {} |\n|{}\n", columns.join(" | "), "---|".repeat(columns.len()));
    heading + &rows.into_iter().map(|row| line(&row)).collect::<String>()
}

fn code(words: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    words.into_iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

fn fields_table(fields: &[(&str, Field)]) -> String {
    let row = |(name, field): &(&str, Field)| {
        let values = match field.range {
            Some([low, high]) => format!("{low} to {high}"),
            None if field.field_type == FieldType::Choice => code(&field.values),
            None => field.field_type.word().into(),
        };
        let default = field.default.as_ref().map(Setting::text).filter(|text| !text.is_empty());
        vec![code([name]), values, code(default), field.help.to_string()]
    };
    table(&["Field", "Values", "Default", "Meaning"], fields.iter().map(row))
}

fn traits(of_zones: bool) -> String {
    let registry = Registry::default();
    let section = |name| {
        let (help, fields) = registry.describe(name, of_zones).unwrap();
        format!(
            "### `{name}`\n\n{help}\n\n{}",
            if fields.is_empty() { String::new() } else { fields_table(fields) + "\n" }
        )
    };
    registry.names(of_zones).into_iter().map(section).collect()
}

/// Kinds with the same traits and fields share a row.
fn kinds_table<'k>(kinds: impl Iterator<Item = (&'k playtile::map::Name, &'k Kind)>) -> String {
    let mut rows = indexmap::IndexMap::<_, Vec<_>>::new();
    for (name, kind) in kinds.filter(|(_, kind)| !kind.hidden) {
        rows.entry([code(kind.traits.keys()), code(kind.fields.keys())]).or_default().push(name);
    }
    table(
        &["Kind", "Traits", "Fields"],
        rows.into_iter().map(|([traits, fields], names)| vec![code(names), traits, fields]),
    )
}

#[test]
fn the_page_on_entities_is_current() {
    let project = |preset: &str| LevelBuilder::field(preset).open(&Workspace::default()).project;
    let common = project("common");
    let of_preset = |preset: &&str| {
        let project = project(preset);
        let own_zones = project
            .rules
            .zones
            .iter()
            .filter(|(name, _)| project.merged["zones"][&***name] != common.merged["zones"][&***name]);
        format!("### The `{preset}` preset\n\n{}\n", kinds_table(project.rules.entities.iter().chain(own_zones)))
    };
    let kinds = format!("### Zones of every preset\n\n{}\n", kinds_table(common.rules.zones.iter()));
    assert_current(
        "docs/entities.md",
        "kinds",
        &(kinds + &PRESETS.iter().filter(|preset| **preset != "top-down").map(of_preset).collect::<String>()),
    );
    assert_current("docs/entities.md", "entity traits", &traits(false));
    assert_current("docs/entities.md", "zone traits", &traits(true));
}

#[test]
fn the_page_on_the_project_file_is_current() {
    let project = LevelBuilder::flat().open(&Workspace::default()).project;
    let tiles = &project.rules.tiles;
    let rules =
        [&tiles.solid, &tiles.one_way, &tiles.ladder, &tiles.hazard, &tiles.breakable, &tiles.above, &tiles.marker];
    let row = |(name, rule): (&str, &TileRule)| {
        vec![code([name]), code(&rule.classes), code(&rule.properties), code(&rule.layers)]
    };
    let rows = ["solid", "one_way", "ladder", "hazard", "breakable", "above", "marker"].into_iter().zip(rules).map(row);
    assert_current("docs/project-file.md", "tiles", &table(&["Rule", "`classes`", "`properties`", "`layers`"], rows));
    assert_current("docs/project-file.md", "world", &fields_table(&World::fields()));
}

#[test]
fn the_example_of_a_project_file_works() {
    let page = std::fs::read_to_string(crate::support::in_tree("docs/project-file.md")).unwrap();
    let example = page.split("```").nth(1).unwrap().trim_start_matches("json");
    let level =
        LevelBuilder::flat().rules(serde_json::from_str(example).unwrap()).put("runner", 9, 10, Default::default());
    let workspace = Workspace::default();
    assert_eq!(playtile::export::problems(&level.open(&workspace), &workspace), []);
    assert_eq!(level.play("2 -").all("runner")[0].velocity.x, 90.0);
}

#[test]
fn the_page_on_exporting_is_current() {
    let rows = playtile::export::FORMATS.iter().map(|format| vec![code([format.name]), format.about.into()]);
    assert_current("docs/exporting.md", "formats", &table(&["Format", "What it is"], rows));
}

#[test]
fn the_page_on_the_command_line_is_current() {
    let mut program = playtile::cli::Arguments::command();
    program.build();
    let section = |command: &mut clap::Command| {
        let usage = command.render_usage().to_string().replace("Usage: ", "");
        let arguments =
            command.get_arguments().filter(|one| !one.is_global_set() && one.get_id() != "help").map(|one| {
                let choices = code(one.get_possible_values().iter().map(|value| value.get_name()));
                let default = code(one.get_default_values().iter().map(|value| value.to_string_lossy()));
                let details = [("One of", choices), ("Default:", default)].into_iter();
                let details = details.filter(|(_, text)| one.get_action().takes_values() && !text.is_empty());
                let help = one.get_help().unwrap().to_string().trim_end_matches('.').to_owned() + ".";
                vec![code([one]), details.fold(help, |help, (label, text)| format!("{help} {label} {text}."))]
            });
        let examples = command.get_after_help().unwrap().to_string();
        let examples: Vec<_> = examples.lines().skip(1).map(str::trim).collect();
        format!(
            "### `{usage}`\n\n{}.\n\n```sh\n{}\n```\n\n{}\n",
            command.get_about().unwrap(),
            examples.join("\n"),
            table(&["Argument", "Meaning"], arguments)
        )
    };
    let commands = program.get_subcommands_mut().filter(|command| command.get_name() != "help");
    assert_current("docs/command-line.md", "commands", &commands.map(section).collect::<String>());
}
