//! Sound and gamepads: the editor's cues, decoding, the settings file, evdev and PulseAudio.

#[cfg(target_os = "linux")]
mod evdev_devices;
#[cfg(target_os = "linux")]
mod pulse;

use std::fs;

use playtile::devices::{Devices, decode_sound};
use playtile::editor::commands::sounds::{SoundSection, remove_sound, set_sound_file, set_sound_volume};
use playtile::editor::ids::ActionId;
use playtile::engine::Button;
use playtile::player::{Control, PhysicalKey};
use playtile::project::files;
use serde_json::json;

use crate::fixture::EditorFixture;
use crate::support::in_tree;

fn take_sound_names(fixture: &mut EditorFixture) -> Vec<String> {
    let sounds = fixture.play_mut().unwrap().audio_cues.take_sounds();
    sounds.iter().map(|sound| files::name(&sound.file).into_owned()).collect()
}

#[test]
fn playing_and_watching_have_sound_but_scrubbing_has_none() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::Play);
    // The jumps fall on the ticks of keyframes, which a seek restores without playing them.
    let mut played_names = Vec::new();
    for tick in 1..=140 {
        fixture.hold_buttons(if tick % 64 == 0 { &[Button::Jump] } else { &[] }, 1);
        played_names.extend(take_sound_names(&mut fixture));
    }
    assert_eq!(played_names, ["jump.wav"; 2]);

    for tick in 0..=140 {
        fixture.play_mut().unwrap().seek(tick);
        fixture.hold_buttons(&[], 1);
    }
    fixture.play_mut().unwrap().seek(63);
    fixture.run_actions(&[ActionId::StepForward, ActionId::StepBack]);
    assert_eq!(take_sound_names(&mut fixture), [""; 0]);

    fixture.play_mut().unwrap().seek(0);
    fixture.run_action(ActionId::WatchRecording);
    let mut watched_names = Vec::new();
    for _ in 0..150 {
        fixture.hold_buttons(&[], 1);
        watched_names.extend(take_sound_names(&mut fixture));
    }
    assert_eq!(watched_names, played_names);
}

#[test]
fn an_entry_keeps_its_volume_and_the_last_one_takes_its_section_along() {
    let mut fixture = EditorFixture::with_starter();
    let path = fixture.get_path("game/art/music/march.wav");
    let mut tab = fixture.tab_mut();
    set_sound_volume(&mut tab, SoundSection::Music, "hollow", 0.35);
    set_sound_file(&mut tab, SoundSection::Music, "hollow", &path);
    let expected = json!({ "file": "art/music/march.wav", "volume": 0.35 });
    assert_eq!(tab.project().file.get(&["music", "hollow"]), Some(&expected));
    for name in ["hollow", "default"] {
        remove_sound(&mut tab, SoundSection::Music, name);
    }
    assert_eq!(tab.project().file.get(&["music"]), None);
}

#[test]
fn an_ogg_file_decodes_to_the_samples_of_its_source() {
    let [source, encoded] = ["assets/sounds/jump.wav", "tests/game/sounds/jump.ogg"]
        .map(|path| decode_sound(&fs::read(in_tree(path)).unwrap()).unwrap());
    assert_eq!((encoded.sample_rate, encoded.frames.len()), (source.sample_rate, source.frames.len()));
    let differences =
        source.frames.iter().zip(encoded.frames.iter()).map(|(left, right)| (left.left - right.left).powi(2));
    let signal_energy: f32 = source.frames.iter().map(|frame| frame.left.powi(2)).sum();
    assert!(differences.sum::<f32>() < signal_energy / 10.0);
}

#[test]
fn a_wav_file_with_unknown_lengths_and_further_chunks_has_the_same_samples() {
    let file = fs::read(in_tree("assets/sounds/pop.wav")).unwrap();
    let unknown_length = &0x7fff_f000_u32.to_le_bytes()[..];
    let odd_chunk = b"LIST\x03\0\0\0abc\0";
    let piped_file =
        [&file[..4], unknown_length, &file[8..36], odd_chunk, b"data", unknown_length, &file[44..]].concat();
    assert!(decode_sound(&piped_file).unwrap().frames == decode_sound(&file).unwrap().frames);
}

#[test]
fn no_wav_header_makes_the_decoder_panic() {
    let file = fs::read(in_tree("assets/sounds/pop.wav")).unwrap();
    let mut decoded_count = 0;
    for index in 0..44 {
        for value in [0, 1, 2, 3, 0x20, 0x80, 0xff] {
            let mut bytes = file.clone();
            bytes[index] = value;
            decoded_count += usize::from(decode_sound(&bytes).is_ok());
        }
    }
    assert!((1..200).contains(&decoded_count), "{decoded_count}");
}

#[test]
fn the_latest_settings_are_stored_and_an_unreadable_file_is_kept() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("player.json");
    let load_devices = || {
        let mut devices = Devices::default();
        devices.load_settings(directory.path());
        devices
    };
    drop(load_devices());
    assert!(!path.exists(), "unchanged settings are not written");

    let mut devices = load_devices();
    devices.settings.bindings.bind(Button::Jump, Control::Key(PhysicalKey::KeyK));
    for step in 0..=20 {
        devices.settings.volume = step as f32 / 20.0;
        devices.update_settings();
    }
    let expected_settings = devices.settings.clone();
    drop(devices);
    let devices = load_devices();
    assert_eq!((&devices.settings, &devices.controls.bindings), (&expected_settings, &expected_settings.bindings));

    fs::write(&path, "{ \"volume\": ").unwrap();
    let mut devices = load_devices();
    assert_eq!(devices.take_errors().iter().map(|error| &error.path).collect::<Vec<_>>(), [&path]);
    devices.settings.muted = true;
    devices.update_settings();
    drop(devices);
    assert_eq!(fs::read_to_string(&path).unwrap(), "{ \"volume\": ");
}
