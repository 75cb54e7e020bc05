//! Commands on the project's sounds and music.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::json;

use super::kinds::{remove_project_value, set_project_value};
use crate::Name;
use crate::editor::tab::TabMut;
use crate::project::{Rules, SoundSource, files};

/// One of the two tables of sound files in `playtile.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SoundSection {
    Sounds,
    Music,
}

impl SoundSection {
    fn get_key(self) -> &'static str {
        match self {
            Self::Sounds => "sounds",
            Self::Music => "music",
        }
    }

    pub fn get_sources(self, rules: &Rules) -> &IndexMap<Name, SoundSource> {
        match self {
            Self::Sounds => &rules.sounds,
            Self::Music => &rules.music,
        }
    }
}

/// Writes the entry `name`, as a plain path if its volume is 1.
fn write_entry(tab: &mut TabMut, section: SoundSection, name: &str, source: &SoundSource) {
    let directory = tab.project().file.directory();
    let reference = if source.has_file() { files::reference(directory, &source.file) } else { String::new() };
    let volume = (f64::from(source.volume) * 100.0).round() / 100.0;
    let entry = if volume == 1.0 { json!(reference) } else { json!({ "file": reference, "volume": volume }) };
    set_project_value(tab, &[section.get_key(), name], Some(entry));
}

/// Assigns the file at `path` to the event or track `name`, and keeps its volume. An empty `path` silences it.
pub fn set_sound_file(tab: &mut TabMut, section: SoundSection, name: &str, path: &Path) {
    let volume = section.get_sources(&tab.project().rules).get(name).map_or(1.0, |source| source.volume);
    write_entry(tab, section, name, &SoundSource { file: path.into(), volume });
}

pub fn set_sound_volume(tab: &mut TabMut, section: SoundSection, name: &str, volume: f32) {
    if let Some(source) = section.get_sources(&tab.project().rules).get(name) {
        let source = SoundSource { file: source.file.clone(), volume: volume.clamp(0.0, SoundSource::MAX_VOLUME) };
        write_entry(tab, section, name, &source);
    }
}

/// Removes the entry `name`, and the section if that was its last one.
pub fn remove_sound(tab: &mut TabMut, section: SoundSection, name: &str) {
    remove_project_value(tab, &[section.get_key(), name]);
    if tab.project().file.get(&[section.get_key()]) == Some(&json!({})) {
        set_project_value(tab, &[section.get_key()], None);
        tab.set_pending_subject(name.into());
    }
}
