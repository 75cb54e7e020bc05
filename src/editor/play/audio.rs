//! Sends the sounds and the music of play mode to the audio output.

use crate::editor::Editor;
use crate::editor::panels::WindowKind;

/// Plays what the game has queued since the previous call. Only ticks that are played or watched in real time queue
/// sounds, so scrubbing, replays after an edit, playtests and the solver are silent.
pub fn update_audio(editor: &mut Editor) {
    let sounds = editor.play.as_mut().map(|session| session.audio_cues.take_sounds()).unwrap_or_default();
    let is_paused = !editor.dialogs.is_empty() || editor.play.as_ref().is_none_or(|session| session.is_paused);
    let playthrough = editor.play.as_ref().map(|session| session.timeline.playthrough());
    editor.devices.play_audio(&editor.store.workspace().assets, playthrough, is_paused, sounds);
    if !editor.panels.is_open(WindowKind::Sounds) {
        editor.devices.audio.stop_preview();
    }
    for error in editor.devices.take_errors() {
        editor.notifications.show_error(error);
    }
}
