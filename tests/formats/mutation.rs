//! No damage to a file makes reading, writing or drawing it panic.

use std::path::Path;

use fastrand::Rng;
use playtile::format::{self, atlas};
use playtile::map::{CustomTypes, Syntax};
use playtile::project::{LoadedMap, Workspace, files, link_map};
use playtile::render::{RenderOptions, render_png};
use rayon::prelude::*;

use crate::generated::cases;
use crate::samples::*;

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "0", "1", "-1", "3", "64", "255", "32768", "268435456", "2147483647", "-2147483648", "4294967295", "1e308",
    "-1e308", "1e-320", "0.5", "nan", "inf", "", "null", "true", "[]", "{}", "[0]", "é", "class", "list", "csv",
    "base64", "zstd", "isometric", "staggered", "hexagonal", "oblique", "&#0;", "&#10;", "\\u0000", "<!--c-->", " ",
];

/// Every fixture, and the XML ones as JSON too.
fn samples(directory: &Folder) -> Vec<Vec<u8>> {
    let paths = [".", "atlases"].into_iter().flat_map(|name| files::list(&directory.path(name)));
    let texts = paths.filter(|path| path.is_file() && files::extension(path) != "png");
    let mut samples: Vec<_> = texts.map(|path| std::fs::read(path).unwrap()).collect();
    samples.extend(samples.clone().iter().filter_map(|bytes| rewritten(bytes, Syntax::Json)));
    samples
}

/// A map, tileset or template as it is written again, if it can be read.
fn rewritten(bytes: &[u8], syntax: Syntax) -> Option<Vec<u8>> {
    let types = CustomTypes::default();
    let written = (format::read_map(bytes).map(|map| format::write_map(&map, syntax, &types)))
        .or_else(|_| format::read_tileset(bytes).map(|tileset| format::write_tileset(&tileset, syntax, &types)))
        .or_else(|_| format::read_template(bytes).map(|template| format::write_template(&template, syntax, &types)));
    Some(written.ok()?.ok()?.bytes)
}

fn mutate(bytes: &mut Vec<u8>, other: &[u8], rng: &mut Rng) {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-.#".contains(byte);
    let around = |bytes: &[u8], at: usize, is_part: &dyn Fn(&u8) -> bool| {
        at - bytes[..at].iter().rev().take_while(|byte| is_part(byte)).count()
            ..at + bytes[at..].iter().take_while(|byte| is_part(byte)).count()
    };
    let (at, there) = (rng.usize(..=bytes.len()), rng.usize(..=other.len()));
    let digit = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
    let (word, line) = (around(bytes, at, &is_word), around(bytes, at, &|byte| *byte != b'\n'));
    let (value, byte) = (VALUES[rng.usize(..VALUES.len())].as_bytes(), [rng.u8(..)]);
    let (place, new) = match rng.u8(..10) {
        0 => (at..(at + 1).min(bytes.len()), &byte[..]),
        1 => (line, &[][..]),
        2 => (line.start..line.start, &other[around(other, there, &|byte| *byte != b'\n')]),
        3 | 4 => (word, &other[around(other, there, &is_word)]),
        5 => (word, value),
        _ => (around(bytes, digit, &is_word), value),
    };
    bytes.splice(place, new.iter().copied());
}

/// Tries `bytes` as every kind of file. What can be read must be written so that it reads back and is then stable.
fn exercise(bytes: &[u8], workspace: &Workspace, beside: &LoadedMap) {
    _ = format::read_custom_types(bytes);
    if let Ok(mut atlas) = atlas::read_atlas(bytes) {
        atlas.group_numbered_frames();
        assert!(atlas.frames.iter().all(|frame| frame.page < atlas.pages.len()));
        assert!(atlas.animations.values().flat_map(|animation| &animation.frames).all(|&at| at < atlas.frames.len()));
    }
    let map = format::read_map(bytes);
    // Writing out a layer of millions of empty cells is sound, but slow.
    if map.as_ref().is_ok_and(|map| map.all_layers().any(|layer| layer.size.max(map.size).max_element() > 300)) {
        return;
    }
    for (syntax, _) in SYNTAXES {
        if let Some(first) = rewritten(bytes, syntax) {
            let second = rewritten(&first, syntax).unwrap_or_default();
            assert_same_text(&String::from_utf8_lossy(&second), &String::from_utf8_lossy(&first), "second save");
        }
    }
    if let Ok(mut map) = map {
        map.directory = beside.map.directory.clone();
        link_map(&mut map, &workspace.assets);
        map.tilesets.iter().for_each(|slot| drop(slot.tileset.terrain_sets()));
        let options = RenderOptions { size: Some(24), ignore_visibility: true, ..RenderOptions::default() };
        _ = render_png(&LoadedMap { map, ..beside.clone() }, &workspace.assets, &options);
    }
}

/// Fails with the path of a copy of `bytes` if they cause a panic.
fn survive(bytes: &[u8], name: &str, workspace: &Workspace, beside: &LoadedMap) {
    if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| exercise(bytes, workspace, beside))).is_err() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(&path, bytes).unwrap();
        panic!("the input is kept in {}", path.display());
    }
}

#[test]
fn what_long_searches_have_found_stays_fixed() {
    let (directory, workspace) = (Folder::new(), Workspace::default());
    let beside = workspace.open(&directory.path("everything.tmx")).unwrap();
    let finds = [
        tmx(&format!("{SHEET} stray text <group><group/></group>")),
        tmx(r#"<layer><data/><data><tile gid="3"/></data></layer>"#),
        tmx(r#"<objectgroup><object><class/></object><opacity/></objectgroup>"#),
        tmj(r#""layers":[{"type":"group","opacity":1,"opacity":true}]"#),
        tmj(r#""infinite":true,"layers":[{"type":"tilelayer","width":-9}]"#),
        tmx("<layer><data encoding=\"base64\" compression=\"zlib\">\x0ceJxjYEAFAAAQAAE=</data></layer>"),
        tmx("<group opacity=\"1\x0b\"/><layer><data><other/></data></layer>"),
        tmj(r#""infinite":true,"layers":[{"type":"tilelayer","starty":0,"starty":0}]"#),
        tmj(r#""properties":[{"name":"a","type":"list","value":2}]"#),
    ];
    finds.iter().for_each(|source| exercise(source.as_bytes(), &workspace, &beside));
}

#[test]
fn no_truncation_panics() {
    let (directory, workspace) = (Folder::new(), Workspace::default());
    let beside = workspace.open(&directory.path("everything.tmx")).unwrap();
    samples(&directory).par_iter().for_each(|bytes| {
        (0..bytes.len()).for_each(|length| survive(&bytes[..length], "truncated", &workspace, &beside));
    });
}

#[test]
fn no_mutation_panics() {
    let (directory, workspace) = (Folder::new(), Workspace::default());
    let (samples, beside) = (samples(&directory), workspace.open(&directory.path("everything.tmx")).unwrap());
    cases(20_000).into_par_iter().for_each(|seed| {
        let mut rng = Rng::with_seed(seed);
        let [bytes, other] = [(); 2].map(|()| &samples[rng.usize(..samples.len())]);
        let (mut bytes, other) = (bytes.clone(), if rng.bool() { bytes } else { other });
        (0..rng.u8(1..5)).for_each(|_| mutate(&mut bytes, other, &mut rng));
        survive(&bytes, &format!("mutated-{seed}"), &workspace, &beside);
    });
}
