//! Choosing and previewing sound files.

use std::path::PathBuf;

use super::shared::load_in_background;
use crate::Name;
use crate::editor::Editor;
use crate::editor::commands::sounds::{SoundSection, set_sound_file};
use crate::editor::control::navigation::get_default_directory;
use crate::editor::dialogs::path::{PathPurpose, ask_path};
use crate::editor::document::DocumentId;
use crate::format::sound::SoundInfo;
use crate::project::{SOUND_EXTENSIONS, SoundSource, files, is_builtin};

/// Asks for the file of the event or track `name`, starting beside its current file or the last of its section.
pub fn ask_sound_file(editor: &mut Editor, section: SoundSection, name: Name) {
    let Some(tab) = editor.active_tab() else { return };
    let map_id = tab.id();
    let sources = section.get_sources(&tab.project().rules);
    let mut candidates = sources.get(&name).into_iter().chain(sources.values().rev());
    let directory = match candidates.find(|source| source.has_file() && !is_builtin(&source.file)) {
        Some(source) => files::parent_directory(&source.file).into(),
        None => get_default_directory(editor),
    };
    let title = format!("Choose the File for “{name}”");
    ask_path(editor, &title, PathPurpose::Open, SOUND_EXTENSIONS, &directory, move |editor, path| {
        assign_sound_file(editor, map_id, section, name, path);
    });
}

/// Assigns the file at `path` to `name`, or shows why it cannot be played. A sound is then previewed.
fn assign_sound_file(editor: &mut Editor, map_id: DocumentId, section: SoundSection, name: Name, path: PathBuf) {
    load_in_background(
        editor,
        |assets| assets.get_derived::<SoundInfo>(&path).map(|_| path),
        move |editor, path| {
            let Some(mut tab) = editor.get_tab_mut(map_id) else { return };
            set_sound_file(&mut tab, section, &name, &path);
            let source = section.get_sources(&tab.project().rules).get(&name).cloned();
            if let Some(source) = source.filter(|_| section == SoundSection::Sounds && !editor.devices.settings.muted) {
                preview_sound(editor, section, &source);
            }
        },
    );
}

/// Plays `source` once, as loud as in the game, even while the game is muted.
pub fn preview_sound(editor: &mut Editor, section: SoundSection, source: &SoundSource) {
    let mut settings = editor.devices.settings.clone();
    settings.muted = false;
    let gain = if section == SoundSection::Music { settings.get_music_gain() } else { settings.get_sound_gain() };
    editor.devices.audio.start_preview(&editor.store.workspace().assets, source, gain);
}
