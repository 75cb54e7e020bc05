//! Finds the event and track names that a map, its kinds and its scripts use.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::index::TraitReader;
use super::rule_sets::get_rules_property;
use super::{AssetCache, DerivedAsset, KindMatch, Result};
use crate::Name;
use crate::engine::rules::Rule;
use crate::format::sound::{SoundInfo, read_sound_info};
use crate::map::Object;

impl DerivedAsset for SoundInfo {
    fn load_asset(path: &Path, assets: &AssetCache) -> Result<Self> {
        assets.parse(path, read_sound_info)
    }
}

/// The names that a project can assign files to, apart from the built-in events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SoundUsage {
    /// The arguments of `emit_event`.
    pub events: BTreeSet<Name>,
    /// The tracks of music zones, and the arguments of `play_music`.
    pub tracks: BTreeSet<Name>,
}

impl SoundUsage {
    /// Collects the names that are literals. Those that a script computes are not found.
    pub fn collect_names(reader: TraitReader) -> Self {
        static CALL_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\b(emit_event|play_music)\s*\(\s*"([^"\\]*)"\s*\)"#).expect("a valid pattern")
        });
        let project = &reader.loaded.project;
        let mut usage = Self::default();
        for (_, script) in project.scripts.iter_used(&project.rules) {
            for call in CALL_PATTERN.captures_iter(&script.source) {
                usage.add_argument(&call[1], call[2].into());
            }
        }
        for matched in project.rules.all_kinds() {
            usage.add_rules(&matched.kind.rules);
        }
        for (object, matched) in reader.iter_objects() {
            usage.tracks.extend(read_zone_track(reader, object, matched));
            let json = object.properties.get(get_rules_property(matched.is_zone)).and_then(|value| value.as_str());
            if let Some(Ok(rules)) = json.map(serde_json::from_str::<Vec<Rule>>) {
                usage.add_rules(&rules);
            }
        }
        usage
    }

    fn add_rules(&mut self, rules: &[Rule]) {
        for command in rules.iter().flat_map(|rule| &rule.commands) {
            for value in command.values.values() {
                self.add_argument(&command.name, value.text());
            }
        }
    }

    fn add_argument(&mut self, command_name: &str, argument: Name) {
        let names = match command_name {
            "emit_event" => &mut self.events,
            "play_music" => &mut self.tracks,
            _ => return,
        };
        // `$name` refers to a property of each object.
        if !argument.is_empty() && !argument.starts_with('$') {
            names.insert(argument);
        }
    }
}

/// Returns the track of `object`, if it is a music zone that names one.
pub fn read_zone_track<'a>(reader: TraitReader<'a>, object: &'a Object, matched: KindMatch<'a>) -> Option<Name> {
    Some(reader.read_field(matched, Some(object), "music", "track")?.text()).filter(|track| !track.is_empty())
}
