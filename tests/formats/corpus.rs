//! The public maps and atlases in `../shared/corpus`, judged by Tiled and by the pictures that it drew of them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use image::RgbaImage;
use playtile::format;
use playtile::geometry::Color;
use playtile::map::{CustomTypes, HasParts, Map, Object, PropertyValue, Syntax};
use playtile::project::{AssetCache, Workspace, files, link_map, read_map, save_map_as};
use playtile::render::{RenderOptions, render_png};
use rayon::prelude::*;
use serde_json::Value;

use crate::generated::{assert_same, meaning};
use crate::generator::Generator;
use crate::samples::*;
use crate::support::{copy_directory, exits_with, playtile, shared};

/// Maps that Tiled 1.8 cannot judge, and why. They are checked by the equality of our model alone.
const BEYOND_TILED: &[(&str, &str)] = &[
    ("bevy-ecs-tiled/assets/demo_platformer/demo.tmx", "it cannot write an object link inside a class"),
    ("bevy-ecs-tiled/assets/maps/hexagonal/finite_pointy_top_odd.tmx", "it cannot write an object link inside a class"),
    ("dottiled/Maps/map-with-deep-props/map-with-deep-props.tmj", "it reads an empty class in TMX as a string"),
    ("dottiled/Maps/map-with-deep-props/map-with-deep-props.tmx", "it reads an empty class in TMX as a string"),
    ("rs-tiled/assets/tiled_class_property.tmx", "it reads an empty class in TMX as a string"),
    ("tiled/tests/errors/tileset_not_found.tmx", "it loses the tiles of a tileset that a JSON map cannot find"),
    ("tiled/tests/automapping/add-tileset/rules.tmx", "it loses the tiles of a tileset that a JSON map cannot find"),
    ("rs-tiled/assets/tiled_oblique.tmx", "oblique maps came with Tiled 1.12"),
    ("rs-tiled/assets/tiled_object_list_property.tmx", "lists came with Tiled 1.12"),
    ("rs-tiled/assets/tiled_object_nested_list_property.tmx", "lists came with Tiled 1.12"),
];

/// The rows of one of the corpus's tables.
fn table(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared("corpus").join(name)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

/// Every file below a folder, by its path from there.
fn files_below(root: &Path) -> Vec<PathBuf> {
    let below = |path: PathBuf| match path.is_dir() {
        true => files_below(&path).iter().map(|inner| Path::new(path.file_name().unwrap()).join(inner)).collect(),
        false => vec![path.file_name().unwrap().into()],
    };
    files::list(root).into_iter().flat_map(below).collect()
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

fn as_tiled_reads(path: &Path) -> Result<String, String> {
    let exported = path.with_added_extension("by-tiled.json");
    export_with_tiled(&[], path, &exported)?;
    let mut json = serde_json::from_slice(&std::fs::read(exported).unwrap()).unwrap();
    even_out(&mut json);
    Ok(format!("{json:#}"))
}

/// Tiled 1.8 does not read an image layer's repeat from JSON, and takes the tiles of old JSON in the order
/// 1, 10, 2, which it then keeps by listing every id.
fn even_out(json: &mut Value) {
    if let Some(Value::Array(tiles)) = json.get_mut("tiles") {
        tiles.retain(|tile| tile.as_object().is_some_and(|keys| keys.len() > 1));
        tiles.sort_by_key(|tile| tile["id"].as_u64());
    }
    match json {
        Value::Array(items) => items.iter_mut().for_each(even_out),
        Value::Object(entries) => {
            entries.retain(|key, _| key != "repeatx" && key != "repeaty");
            entries.values_mut().for_each(even_out);
        }
        _ => {}
    }
}

/// The map with the members of classes as JSON alone can tell them.
fn untyped(map: &Map) -> Map {
    let mut map = map.clone();
    map.visit_properties(|property| {
        let PropertyValue::Class(members) = &mut property.value else { return };
        for member in &mut members.0 {
            member.custom_type.clear();
            member.value = match std::mem::take(&mut member.value) {
                PropertyValue::Int(int) => PropertyValue::Float(int as f64),
                PropertyValue::Object(id) => PropertyValue::Float(id.into()),
                PropertyValue::File(path) => PropertyValue::String(path),
                PropertyValue::Color(color) => {
                    PropertyValue::String(color.map(Color::to_argb).unwrap_or_default().into())
                }
                other => other,
            };
        }
    });
    map
}

fn faults_of_saving(name: &str, root: &Path) -> Vec<String> {
    let (path, assets) = (root.join(name), AssetCache::default());
    let (map, mut faults) = (read_map(&path, &assets).unwrap(), Vec::new());
    let wanted = BEYOND_TILED.iter().all(|(beyond, _)| *beyond != name).then(|| as_tiled_reads(&path));
    for (_, extension) in SYNTAXES {
        let [first, second] = ["first", "second"].map(|save| path.with_added_extension(format!("{save}.{extension}")));
        let notes = save_map_as(&map, &first, &assets).unwrap();
        let saved = read_map(&first, &assets).unwrap();
        save_map_as(&saved, &second, &assets).unwrap();
        let [before, once, twice] = [&path, &first, &second].map(|path| std::fs::read(path).unwrap());
        if once != twice {
            faults.push(format!("{name}: a second save as {extension} differs"));
        }
        // Where no project declares a class, JSON cannot keep its members' types, and the user is told.
        let loses_types = notes.iter().any(|note| note.contains("but not its type"));
        let [actual, expected] = [&saved, &map].map(resolve_tile_object_sizes);
        let is_same = if loses_types { untyped(&actual) == untyped(&expected) } else { actual == expected };
        if !is_same {
            faults.push(format!("{name}: our model of the {extension} differs, with the notes {notes:?}"));
        }
        if let Some(wanted) = wanted.as_ref().filter(|_| once != before) {
            let difference = match (as_tiled_reads(&first), wanted) {
                (Ok(got), Ok(wanted)) if got == *wanted => continue,
                (Ok(got), Ok(wanted)) => first_difference(&got, wanted),
                (got, wanted) => format!("{:?}, before {:?}", got.err(), wanted.as_ref().err()),
            };
            faults.push(format!("{name}: Tiled reads the {extension} otherwise: {difference}"));
        }
    }
    faults
}

#[test]
#[ignore = "needs ../shared and Tiled"]
fn every_map_opens_and_tiled_reads_the_same_after_a_save() {
    let (copy, maps) = (tempfile::tempdir().unwrap(), table("maps.tsv"));
    copy_directory(&shared("corpus"), copy.path());
    assert_eq!(maps.len(), 250);
    assert_none(maps.par_iter().flat_map(|row| faults_of_saving(&row[0], copy.path())).collect());
}

#[test]
#[ignore = "needs ../shared"]
fn every_map_can_be_edited_and_saved() {
    let (directory, assets) = (Folder::new(), AssetCache::default());
    let template = assets.template(&directory.path("crate.tx")).unwrap();
    table("maps.tsv").par_iter().zip(0..250_u32).for_each(|(row, seed)| {
        let mut map = untyped(&format::read_map(&std::fs::read(shared("corpus").join(&row[0])).unwrap()).unwrap());
        *map.directory = template.directory.to_path_buf();
        link_map(&mut map, &assets);
        let mut generator = Generator::new(seed.into(), true, template.clone());
        (0..3).for_each(|_| generator.edit(&mut map));
        for (syntax, extension) in SYNTAXES {
            let mut read = Map { directory: map.directory.clone(), ..parse(&text(&map, syntax)) };
            link_map(&mut read, &assets);
            assert_same(&meaning(&untyped(&read)), &meaning(&untyped(&map)), &format!("{} as {extension}", row[0]));
        }
    });
}

#[test]
#[ignore = "needs ../shared"]
fn recent_files_come_back_byte_for_byte() {
    let (root, types) = (shared("corpus"), CustomTypes::default());
    let outcomes = files_below(&root).into_iter().filter_map(|name| {
        let bytes = std::fs::read(root.join(&name)).unwrap();
        let (version, syntax, written) = match (format::read_map(&bytes), format::read_tileset(&bytes)) {
            (Ok(map), _) => (map.tiled_version.clone(), map.style.syntax, write(&map, map.style.syntax)),
            (_, Ok(set)) => {
                let written = format::write_tileset(&set, set.style.syntax, &types).unwrap();
                (set.tiled_version, set.style.syntax, written)
            }
            _ => return None,
        };
        let since = [1, if syntax == Syntax::Xml { 2 } else { 9 }];
        version.split('.').map(|part| part.parse().unwrap_or(0)).ge(since).then(|| (name, written.bytes == bytes))
    });
    let (same, others): (Vec<_>, Vec<_>) = outcomes.partition(|(_, is_same)| *is_same);
    let count = same.len() + others.len();
    println!("{} of {count} are identical; not {others:?}", same.len());
    assert!(count > 150 && same.len() * 100 >= count * 95);
}

#[test]
#[ignore = "needs ../shared"]
fn recent_features_convert_to_the_json_that_tiled_writes() {
    let expected = shared("expected/converted");
    for name in files_below(&expected) {
        let source = std::fs::read(shared("corpus").join(name.with_extension("tmx"))).unwrap();
        let ours = parse(&text(&format::read_map(&source).unwrap(), Syntax::Json));
        let theirs = format::read_map(&std::fs::read(expected.join(&name)).unwrap()).unwrap();
        let [ours, theirs] = [ours, theirs].map(|map| {
            let mut map = Map { version: "".into(), tiled_version: "".into(), ..map };
            // Of a class that no project declares, Tiled drops the name, and the type too if it has no members.
            map.visit_properties(|property| {
                property.custom_type.clear();
                if property.value == PropertyValue::blank("class") {
                    property.value = PropertyValue::default();
                }
            });
            String::from_utf8(format::write_fresh_map(&map, Syntax::Json, &CustomTypes::default()).unwrap().bytes)
                .unwrap()
        });
        assert_same_text(&ours, &theirs, &name.to_string_lossy());
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_atlas_has_its_frames_and_extracts() {
    let atlases = table("atlases.tsv");
    assert_eq!(atlases.len(), 28);
    for row in atlases {
        let directory = tempfile::tempdir().unwrap();
        let mut command = playtile();
        let (lines, warnings) = exits_with(
            0,
            command.arg("atlas").arg(shared("corpus").join(&row[0])).arg("--extract").arg(directory.path()),
        );
        let counts = [lines.lines().count(), files::list(directory.path()).len(), lines.matches("\trotated").count()];
        assert_eq!(counts.map(|count| count.to_string()), [&*row[3], &row[3], &row[4]], "{}\n{warnings}", row[0]);
    }
}

/// The map of a picture in an `expected` folder, with those of its objects that are `wanted`.
fn drawn(picture: &Path, wanted: fn(&Map, &Object) -> bool) -> RgbaImage {
    let workspace = Workspace::default();
    let mut opened = workspace.open(&shared("corpus").join(picture.with_extension(""))).unwrap();
    let whole = opened.map.clone();
    opened.map.edit_objects(|object| !wanted(&whole, object), |object| object.visible = false);
    let options = RenderOptions { no_smoothing: true, ..RenderOptions::default() };
    image::load_from_memory(&render_png(&opened, &workspace.assets, &options).unwrap()).unwrap().into_rgba8()
}

/// Whether each pixel is within 8/255 on every channel.
fn alike<'i>(a: &'i RgbaImage, b: &'i RgbaImage) -> impl Iterator<Item = bool> + 'i {
    let [a, b] = [a, b].map(|image| image.as_raw().as_chunks::<4>().0);
    a.iter()
        .zip(b)
        .map(|(a, b)| a == b || (a[3] == 0 && b[3] == 0) || a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 8))
}

/// Checks that all `count` pictures have their size, and that 99.5% of the pixels that `judge` looks at are alike.
fn compare_pictures(directory: &str, count: usize, judge: impl Fn(&Path, &RgbaImage) -> (RgbaImage, Vec<bool>) + Sync) {
    let (expected, names) = (shared(directory), files_below(&shared(directory)));
    assert_eq!(names.len(), count);
    let faults = names.par_iter().filter_map(|name| {
        let theirs = image::open(expected.join(name)).unwrap().into_rgba8();
        let (ours, verdicts) = judge(name, &theirs);
        let (sizes, unlike) = ([&ours, &theirs].map(RgbaImage::dimensions), verdicts.iter().filter(|is| !**is).count());
        (sizes[0] != sizes[1] || unlike * 200 > verdicts.len())
            .then(|| format!("{}: {sizes:?}, {unlike} of {} pixels differ", name.display(), verdicts.len()))
    });
    assert_none(faults.collect());
}

#[test]
#[ignore = "needs ../shared"]
fn tiles_are_drawn_as_tiled_draws_them() {
    compare_pictures("expected/tiles", 134, |name, theirs| {
        let ours = drawn(name, |_, _| false);
        let verdicts = alike(&ours, theirs).collect();
        (ours, verdicts)
    });
}

/// Outlines and letters are Playtile's own, so only the pixels that tile objects cover are looked at.
#[test]
#[ignore = "needs ../shared"]
fn tile_objects_sit_where_tiled_has_them() {
    let judged = AtomicUsize::new(0);
    compare_pictures("expected/objects", 6, |name, theirs| {
        let (bare, all) = (drawn(name, |_, _| false), drawn(name, |_, _| true));
        let tiles = drawn(name, |map, object| map.tile_of(object).is_some());
        let shows_a_tile =
            alike(&bare, &tiles).zip(alike(&tiles, &all)).map(|(is_bare, is_on_top)| !is_bare && is_on_top);
        let verdicts: Vec<_> = alike(&all, theirs).zip(shows_a_tile).filter(|pair| pair.1).map(|pair| pair.0).collect();
        judged.fetch_add(usize::from(!verdicts.is_empty()), Ordering::Relaxed);
        (all, verdicts)
    });
    assert_eq!(judged.into_inner(), 4, "the maps that have tile objects");
}
