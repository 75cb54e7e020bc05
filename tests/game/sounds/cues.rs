//! Which sounds start and which music plays.

use playtile::engine::{Input, Start};
use playtile::player::{AudioCues, BUILT_IN_EVENTS, find_music};
use playtile::playtest::Playtest;
use playtile::playthrough::Playthrough;
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};
use serde_json::{Value, json};

use crate::level_builder::{LevelBuilder, inputs};
use crate::support::in_tree;

/// Plays `inputs` with one frame for each tick, and returns the file stem of each sound that starts.
fn play_inputs(playthrough: &mut Playthrough, inputs: impl IntoIterator<Item = Input>) -> Vec<String> {
    let workspace = Workspace::default();
    let mut cues = AudioCues::default();
    let mut stems = Vec::new();
    for input in inputs {
        if playthrough.is_over() {
            break;
        }
        let events = playthrough.advance(input, &workspace).unwrap();
        cues.record_tick(playthrough, &events);
        stems.extend(cues.take_sounds().iter().map(|sound| files::stem(&sound.file).into_owned()));
    }
    stems
}

fn list_sounds(level: LevelBuilder, sounds: Value, input_lines: &str) -> Vec<String> {
    let stage = level.rules(json!({ "sounds": sounds })).stage();
    play_inputs(&mut Playthrough::new(stage, Start::default()), inputs(input_lines))
}

#[test]
fn the_entry_of_a_kind_takes_precedence_and_may_be_silent() {
    let mut level = LevelBuilder::flat().fill(b'G', [12, 10, 1, 1]);
    for (x, kind) in [(4, "coin"), (6, "key"), (8, "heart")] {
        level = level.put(kind, x, 10, json!({}));
    }
    let sounds =
        json!({ "pickup": "item.wav", "coin.pickup": { "file": "coin.ogg" }, "heart.pickup": "", "won": "won.wav" });
    assert_eq!(list_sounds(level, sounds, "300 right"), ["coin", "item", "won"]);
}

#[test]
fn a_spawned_entity_that_its_event_removes_has_its_kind() {
    let level = LevelBuilder::flat().zone("spawner", [6, 10, 1, 1], json!({ "kind": "coin" }));
    let sounds = json!({ "pickup": "item.wav", "coin.pickup": "coin.wav" });
    assert_eq!(list_sounds(level, sounds, "60 right").first().map(String::as_str), Some("coin"));
}

#[test]
fn simultaneous_events_start_a_file_once() {
    let level = LevelBuilder::flat().put("coin", 4, 10, json!({})).put("coin", 4, 10, json!({}));
    assert_eq!(list_sounds(level, json!({ "pickup": "item.wav" }), "60 right"), ["item"]);
}

#[test]
fn only_built_in_events_are_silent_outside_the_view() {
    let list_sounds_at = |x| {
        let rules = json!([{ "when": { "type": "start" }, "do": [{ "type": "emit_event", "event": "alarm" }] }]);
        let level = LevelBuilder::flat()
            .put("cannon", x, 5, json!({ "facing": "right" }))
            .rules(json!({ "world": { "view_width": 10 }, "entities": { "cannon": { "rules": rules } } }));
        list_sounds(level, json!({ "shot": "shot.wav", "alarm": "alarm.wav" }), "200 -")
    };
    assert!(list_sounds_at(8).contains(&"shot".into()));
    assert_eq!(list_sounds_at(30), ["alarm"]);
}

#[test]
fn music_follows_zones_and_stops_at_the_end() {
    let level = LevelBuilder::flat()
        .zone("music", [6, 9, 2, 2], json!({ "track": "cave" }))
        .zone("music", [12, 9, 2, 2], json!({ "track": "unassigned" }))
        .zone("music", [18, 9, 2, 2], json!({ "track": "cave" }))
        .fill(b'G', [24, 10, 1, 1])
        .rules(json!({ "music": { "default": "theme.ogg", "cave": { "file": "cave.ogg", "volume": 0.5 } } }));
    let mut playthrough = Playthrough::new(level.stage(), Start::default());
    let mut tracks = Vec::new();
    for input in inputs("400 right") {
        tracks.push(find_music(&playthrough).map(|music| format!("{} {}", files::stem(&music.file), music.volume)));
        playthrough.step(input);
    }
    tracks.dedup();
    let actual: Vec<_> = tracks.iter().map(Option::as_deref).collect();
    assert_eq!(actual, [None, Some("theme 1"), Some("cave 0.5"), None, Some("cave 0.5"), None]);
}

#[test]
fn sounds_do_not_change_the_hash() {
    let level = LevelBuilder::flat().put("coin", 4, 10, json!({}));
    let audio = json!({ "sounds": { "pickup": "item.wav" }, "music": { "default": "theme.wav" } });
    let [silent, audible] = [level.stage(), level.rules(audio).stage()].map(|stage| {
        let mut playthrough = Playthrough::new(stage, Start::default());
        (play_inputs(&mut playthrough, inputs("60 right")).len(), playthrough.compute_hash())
    });
    assert_eq!((silent, audible.0), ((0, audible.1), 1));
}

#[test]
fn each_starter_has_music_and_sounds_in_its_winning_run() {
    for starter in STARTERS {
        let map_path = starter.first_map();
        let mut playthrough = Playthrough::new(Workspace::default().stage(&map_path).unwrap(), Start::default());
        let playtest = files::parse(&map_path.with_extension("game.inputs"), Playtest::read).unwrap();
        let mut run = playtest.inputs();
        let mut stems = play_inputs(&mut playthrough, run.by_ref().take(1));
        assert!(find_music(&playthrough).is_some(), "{}", starter.name);
        stems.extend(play_inputs(&mut playthrough, run));
        assert!(stems.contains(&"won".into()), "{}: {stems:?}", starter.name);
        stems.sort();
        stems.dedup();
        assert!(stems.len() >= 4, "{}: {stems:?}", starter.name);
        let paths = playthrough.stage().project.rules.list_sound_files();
        let byte_count: usize = paths.into_iter().map(|path| files::read(path).unwrap().len()).sum();
        assert!(byte_count < 450_000, "{} has {byte_count} bytes of audio", starter.name);
    }
}

#[test]
fn every_event_that_the_engine_emits_is_listed_and_documented() {
    let pattern = regex_lite::Regex::new(r#"(?:\.emit|\.emit_event)\("(\w+)""#).unwrap();
    let mut paths = vec![in_tree("src/engine")];
    let mut emitted_count = 0;
    while let Some(path) = paths.pop() {
        paths.extend(files::list(&path));
        for call in pattern.captures_iter(&std::fs::read_to_string(&path).unwrap_or_default()) {
            assert!(BUILT_IN_EVENTS.iter().any(|(name, _)| *name == &call[1]), "{}", &call[1]);
            emitted_count += 1;
        }
    }
    assert!(emitted_count > 15);
    let page = std::fs::read_to_string(in_tree("docs/sound-and-controls.md")).unwrap();
    for (name, cause) in BUILT_IN_EVENTS {
        assert!(page.contains(&format!("| `{name}` | {cause} |")), "{name}");
    }
}
