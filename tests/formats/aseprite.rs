//! Aseprite's sheets: which frames a tag or slice refers to, and how a tag plays.

use playtile::format::atlas::{Atlas, read_atlas};
use serde_json::{Value, json};

use crate::drawing::draw_case;
use crate::support::{exits_with, in_tree, playtile};

fn read_sheet(frame_names: &[&str], meta: Value) -> Atlas {
    let build_frame = |name| json!({ "filename": name, "frame": { "x": 0, "y": 0, "w": 8, "h": 8 }, "duration": 100 });
    let frames: Vec<_> = frame_names.iter().map(build_frame).collect();
    let mut atlas = read_atlas(json!({ "frames": frames, "meta": meta }).to_string().as_bytes()).unwrap();
    atlas.group_numbered_frames();
    atlas
}

fn read_tagged_sheet(frame_names: &[&str], tags: &[(&str, usize, usize)]) -> Atlas {
    let tags: Vec<_> = tags.iter().map(|(name, from, to)| json!({ "name": name, "from": from, "to": to })).collect();
    read_sheet(frame_names, json!({ "frameTags": tags }))
}

#[track_caller]
fn assert_animations(atlas: &Atlas, expected: &[(&str, &[usize])]) {
    for (name, frames) in expected {
        assert_eq!(atlas.animations[*name].frames, *frames, "{name}");
    }
    assert_eq!(atlas.warnings, [""; 0]);
}

const TWO_FILES: [&str; 5] = ["bat 0.ase", "bat 1.ase", "hero 0.ase", "hero 1.ase", "hero 2.ase"];

#[test]
fn a_tag_counts_frames_within_the_file_that_it_names() {
    assert_eq!(draw_case("aseprite-multi-file")[(8, 5)].0, [0, 0, 255, 255]);
    let atlas = read_tagged_sheet(&TWO_FILES, &[("hero_idle", 0, 0), ("run-hero", 1, 2), ("bat_idle", 0, 1)]);
    assert_animations(&atlas, &[("hero_idle", &[2]), ("run-hero", &[3, 4]), ("bat_idle", &[0, 1])]);
}

#[test]
fn tags_without_a_file_name_follow_the_order_of_the_files() {
    let atlas = read_tagged_sheet(&TWO_FILES, &[("idle", 0, 0), ("fly", 1, 1), ("idle", 0, 0), ("run", 1, 2)]);
    assert_animations(&atlas, &[("bat_idle", &[0]), ("fly", &[1]), ("hero_idle", &[2]), ("run", &[3, 4])]);
}

#[test]
fn a_tag_whose_file_is_ambiguous_gives_a_warning() {
    let warnings = read_tagged_sheet(&TWO_FILES, &[("idle", 0, 1)]).warnings;
    assert!(warnings[0].contains("\"idle\"") && warnings[0].contains("--tagname-format"), "{warnings:?}");
}

#[test]
fn a_tag_selects_the_frames_that_are_named_after_it() {
    let names = ["bat #idle 0.ase", "bat #idle 1.ase", "hero #idle 0.ase", "hero #idle 1.ase", "hero #run 0.ase"];
    let atlas = read_tagged_sheet(&names, &[("idle", 0, 1), ("idle", 0, 1), ("run", 2, 2)]);
    assert_animations(&atlas, &[("bat_idle", &[0, 1]), ("hero_idle", &[2, 3]), ("run", &[4])]);
}

#[test]
fn tags_of_one_file_count_from_the_start_of_the_sheet() {
    let atlas = read_tagged_sheet(&["a 0", "a 1", "b 0", "b 1"], &[("stand", 0, 1), ("move", 2, 3)]);
    assert_animations(&atlas, &[("stand", &[0, 1]), ("move", &[2, 3])]);
    let atlas = read_tagged_sheet(&["a (body) 0", "a (body) 1", "a (hat) 0", "a (hat) 1"], &[("x", 0, 1), ("y", 0, 1)]);
    assert_animations(&atlas, &[("x", &[0, 1]), ("y", &[0, 1])]);
}

#[test]
fn tags_follow_the_frame_numbers_when_empty_frames_are_omitted() {
    let atlas = read_tagged_sheet(&["a 0.ase", "a 2.ase", "a 3.ase"], &[("idle", 0, 1), ("run", 2, 3)]);
    assert_animations(&atlas, &[("idle", &[0]), ("run", &[1, 2])]);
}

#[test]
fn a_slice_applies_to_its_own_file() {
    let build_slice = |x| {
        let key = json!({ "frame": 0, "bounds": { "x": x, "y": 0, "w": 1, "h": 1 }, "pivot": { "x": 0, "y": 0 } });
        json!({ "name": "feet", "keys": [key] })
    };
    let atlas = read_sheet(&TWO_FILES, json!({ "slices": [build_slice(1), build_slice(5)] }));
    let pivots: Vec<_> = atlas.frames.iter().map(|frame| frame.pivot.unwrap().x).collect();
    assert_eq!(pivots, [1.0, 1.0, 5.0, 5.0, 5.0]);
}

#[test]
fn an_animation_has_priority_over_a_frame_of_its_name() {
    assert_eq!(draw_case("aseprite-tag-filenames")[(8, 5)].0, [255, 0, 0, 255]);
    assert_animations(&read_sheet(&["idle", "idle", "run"], json!({})), &[("idle", &[0, 1])]);
    assert!(read_sheet(&["door", "door2"], json!({})).animations.is_empty(), "numbered frames do not hide `door`");
}

#[test]
fn a_tag_with_repeat_plays_that_many_passes_and_stops() {
    let cases: [(&str, &str, &[usize]); 5] = [
        ("forward", "1", &[0, 1, 2]),
        ("reverse", "2", &[2, 1, 0, 2, 1, 0]),
        ("pingpong", "1", &[0, 1, 2]),
        ("pingpong", "3", &[0, 1, 2, 1, 0, 1, 2]),
        ("pingpong", "0", &[0, 1, 2, 1]),
    ];
    for (direction, repeat, expected) in cases {
        let tag = json!({ "name": "t", "from": 0, "to": 2, "direction": direction, "repeat": repeat });
        let animation = &read_sheet(&["a 0", "a 1", "a 2"], json!({ "frameTags": [tag] })).animations["t"];
        assert_eq!((&animation.frames[..], animation.plays_once), (expected, repeat != "0"), "{direction} {repeat}");
    }
}

#[test]
fn tags_beyond_the_sheet_give_a_warning() {
    let (lines, warnings) =
        exits_with(0, playtile().arg("atlas").arg(in_tree("tests/cases/aseprite-tag-out-of-range/s.json")));
    assert_eq!(lines.lines().count(), 2);
    assert!(warnings.contains("idle") && warnings.contains("fly"), "{warnings}");
}

#[test]
fn user_data_can_contain_unescaped_control_characters() {
    let path = in_tree("tests/cases/aseprite-raw-newline/s.json");
    assert_eq!(exits_with(0, playtile().arg("atlas").arg(path)).0.lines().count(), 2);
    let error = read_atlas(b"{\"data\":\"\\\"a\r\n\tb\\\\\",\n\"frames\":[{\"filename\":\"a\"}]}").unwrap_err();
    assert_eq!(error.to_string(), "line 3: `frame` is missing");
}
