//! Sound files: their source, their validation, `check` and bundles.

use std::fs;
use std::path::Path;

use playtile::format::sound::{SoundInfo, read_sound_info};
use playtile::playtest::check::{ProblemCode, check};
use playtile::project::Workspace;
use playtile::project::index::TraitReader;
use playtile::project::sound_usage::SoundUsage;
use serde_json::{Value, json};

use super::synth::{encode_wav, render_scores};
use crate::exports::export_map;
use crate::level_builder::LevelBuilder;
use crate::support::in_tree;

const OGG_FILE: &[u8] = include_bytes!("jump.ogg");

fn check_project(directory: &Path, level: LevelBuilder, rules: Value) -> Vec<(ProblemCode, String)> {
    let workspace = Workspace::default();
    let loaded = workspace.open(&level.rules(rules).save(directory, "level.tmx")).unwrap();
    check(&loaded, &workspace)
        .into_iter()
        .map(|problem| (problem.code, format!("{}. {}", problem.message, problem.fix)))
        .collect()
}

#[test]
fn the_bundled_files_are_what_their_scores_render() {
    let rendered = render_scores(&fs::read_to_string(in_tree("assets/synth/scores.txt")).unwrap()).unwrap();
    for (path, bytes) in &rendered {
        assert!(
            fs::read(in_tree("assets").join(path)).unwrap() == *bytes,
            "{path} is stale: run the example build_sounds"
        );
        assert_eq!(read_sound_info(bytes).unwrap().sample_rate, 16_000);
    }
    let count_files = |directory| fs::read_dir(in_tree(directory)).unwrap().count();
    assert_eq!(count_files("assets/sounds") + count_files("assets/music"), rendered.len());
}

#[test]
fn every_truncation_and_every_corrupt_ogg_byte_is_an_error() {
    let wav_file = encode_wav(&[0.5; 100]);
    assert_eq!(read_sound_info(&wav_file), Ok(SoundInfo { channel_count: 1, sample_rate: 16_000, frame_count: 100 }));
    assert_eq!(read_sound_info(OGG_FILE), Ok(SoundInfo { channel_count: 1, sample_rate: 16_000, frame_count: 2560 }));
    for file in [&wav_file[..], OGG_FILE] {
        for length in 0..file.len() {
            assert!(read_sound_info(&file[..length]).is_err(), "{length} of {} bytes", file.len());
        }
    }
    for index in (0..OGG_FILE.len()).step_by(7) {
        let mut corrupt_file = OGG_FILE.to_vec();
        corrupt_file[index] ^= 0x10;
        assert!(read_sound_info(&corrupt_file).is_err(), "byte {index}");
    }
}

#[test]
fn an_unplayable_format_is_named() {
    let wav_file = encode_wav(&[0.5; 120]);
    let cases: [(&[u8], usize, &[u8], &str); 5] = [
        (&wav_file, 0, b"ID3\x04", "expected a WAV or Ogg Vorbis file"),
        (&wav_file, 20, &[2], "WAV encoding is 2"),
        (&wav_file, 22, &[6], "6 channels"),
        (&wav_file, 24, &[0; 4], "sample rate is 0 Hz"),
        (OGG_FILE, 28, b"OpusHead", "found Opus"),
    ];
    for (file, offset, replacement, expected_text) in cases {
        let mut bytes = file.to_vec();
        bytes[offset..offset + replacement.len()].copy_from_slice(replacement);
        let cause = read_sound_info(&bytes).unwrap_err().cause;
        assert!(cause.contains(expected_text), "{cause}");
    }
}

#[test]
fn check_reports_missing_and_broken_files_and_tracks_without_one() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("Höhle.OGG"), OGG_FILE).unwrap();
    fs::write(directory.path().join("broken.ogg"), &OGG_FILE[..OGG_FILE.len() - 1]).unwrap();
    let create_level = || LevelBuilder::flat().zone("music", [6, 9, 2, 2], json!({ "track": "cavern" }));
    assert_eq!(check_project(directory.path(), create_level(), json!({})), []);
    let valid_rules = json!({ "sounds": { "jump": ".\\Höhle.OGG", "hurt": "" }, "music": { "cavern": "" } });
    assert_eq!(check_project(directory.path(), create_level(), valid_rules), []);

    let rules = json!({
        "sounds": { "jump": "missing.wav", "hurt": "missing.wav", "died": { "file": "broken.ogg" } },
        "music": { "caverns": "Höhle.OGG" },
    });
    let problems = check_project(directory.path(), create_level(), rules);
    let expected = [
        (ProblemCode::MissingFile, "missing.wav is missing"),
        (ProblemCode::UnreadableFile, "broken.ogg: sound is truncated"),
        (ProblemCode::MissingTrack, "`cavern` has no file. Did you mean `caverns`?"),
    ];
    assert_eq!(problems.len(), expected.len(), "{problems:?}");
    for ((code, text), (expected_code, expected_text)) in problems.iter().zip(expected) {
        assert!(*code == expected_code && text.contains(expected_text), "{code}: {text}");
    }
}

#[test]
fn the_names_in_scripts_rules_and_zones_are_found() {
    let directory = tempfile::tempdir().unwrap();
    let script = r#"fn update() { emit_event( "clang" ); play_music("boss"); }"#;
    fs::write(directory.path().join("noisy.rhai"), script).unwrap();
    let rules = json!([{ "when": { "type": "touch" }, "do": [{ "type": "emit_event", "event": "ding" }] }]);
    let level = LevelBuilder::flat()
        .traits("walker", json!({ "noisy": {} }))
        .put("coin", 5, 10, json!({ "rules.entity": rules.to_string().replace('"', "&quot;") }))
        .zone("music", [6, 9, 2, 2], json!({ "track": "cave" }));
    let loaded = Workspace::default().open(&level.save(directory.path(), "level.tmx")).unwrap();
    let usage = SoundUsage::collect_names(TraitReader { loaded: &loaded, registry: &loaded.project.registry });
    assert_eq!(usage.events, ["clang".into(), "ding".into()].into());
    assert_eq!(usage.tracks, ["boss".into(), "cave".into()].into());
}

#[test]
fn an_invalid_entry_is_an_error_that_names_its_key() {
    let directory = tempfile::tempdir().unwrap();
    for (entry, expected_text) in
        [(json!(3), "expected a path"), (json!({ "file": "a.wav", "volume": 50 }), "from 0 to 2")]
    {
        let path =
            LevelBuilder::flat().rules(json!({ "sounds": { "jump": entry } })).save(directory.path(), "level.tmx");
        let cause = Workspace::default().open(&path).err().unwrap().cause;
        assert!(cause.contains("sounds.jump") && cause.contains(expected_text), "{cause}");
    }
}

#[test]
fn a_bundle_has_its_own_copy_of_each_file() {
    let directory = tempfile::tempdir().unwrap();
    let source_directory = directory.path().join("game");
    let rules = json!({
        "sounds": { "jump": "a/x.wav", "hurt": { "file": "b/x.wav", "volume": 0.5 }, "coin.pickup": "" },
        "music": { "default": "a/x.wav" },
    });
    let map_path = LevelBuilder::flat().rules(rules).save(&source_directory, "level.tmx");
    let contents = [encode_wav(&[0.1; 10]), encode_wav(&[0.2; 10])];
    for (name, bytes) in ["a", "b"].into_iter().zip(&contents) {
        fs::create_dir(source_directory.join(name)).unwrap();
        fs::write(source_directory.join(name).join("x.wav"), bytes).unwrap();
    }
    let (bundled_path, _) = export_map(&Workspace::default(), "bundle", &map_path, &directory.path().join("bundle"));
    fs::remove_dir_all(source_directory).unwrap();
    let project = Workspace::default().open(&bundled_path).unwrap().project;
    let bundled_contents: Vec<_> =
        project.rules.list_sound_files().into_iter().map(|path| fs::read(path).unwrap()).collect();
    assert_eq!(bundled_contents, contents);
    assert_eq!(project.rules.sounds["hurt"].volume, 0.5);
    assert!(!project.rules.sounds["coin.pickup"].has_file());
}
