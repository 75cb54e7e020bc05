//! Maps that are made and edited in code mean the same once they are saved.

use std::sync::Arc;

use playtile::format::{write_template, write_tileset};
use playtile::geometry::{DVec2, IVec2};
use playtile::map::*;
use playtile::project::{AssetCache, link_map};
use rayon::prelude::*;

use crate::generator::Generator;
use crate::samples::*;

/// The map less what is only a matter of how it is stated.
pub fn meaning(map: &Map) -> Map {
    let mut map = resolve_tile_object_sizes(map);
    map.visit_layers_mut(|layer| {
        layer.size = IVec2::ZERO;
        if let Content::Tiles(tiles) = &mut layer.content {
            *tiles.encoding = CellEncoding::Csv;
        }
    });
    map.edit_objects(
        |object| object.instance.is_some(),
        |object| object.instance.iter_mut().for_each(|instance| instance.overrides = Overrides::default()),
    );
    map
}

/// The map less what Tiled 1.8 restamps, fills in or leaves out when it writes JSON.
pub fn meaning_to_tiled(map: &Map) -> Map {
    let mut map = Map { version: "".into(), tiled_version: "".into(), ..meaning(map) };
    let is_staggered = map.projection().is_staggered();
    map.stagger_axis = is_staggered.then(|| map.stagger_axis.unwrap_or_default());
    map.stagger_index = is_staggered.then(|| map.stagger_index.unwrap_or_default());
    map.hex_side *= i32::from(map.orientation == Orientation::Hexagonal);
    for tileset in map.tilesets.iter_mut().map(|slot| Arc::make_mut(&mut slot.tileset)) {
        (tileset.tile_count, tileset.columns, tileset.grid) = (None, None, None);
        tileset.modernise_terrain();
    }
    map
}

#[track_caller]
pub fn assert_same(got: &Map, wanted: &Map, context: &str) {
    if got != wanted {
        let fresh = |map| playtile::format::write_fresh_map(map, Syntax::Xml, &CustomTypes::default()).unwrap().bytes;
        let [got, wanted] = [got, wanted].map(|map| String::from_utf8(fresh(map)).unwrap());
        panic!("{context}: the maps differ {}", first_difference(&got, &wanted));
    }
}

/// Goes through rounds of saving, reading and editing from `first`, and gives `check` each map with its file's text.
pub fn edit_in_rounds(
    seed: u64,
    mut generator: Generator,
    directory: &Folder,
    first: Option<Map>,
    check: impl Fn(&Map, &str, &Map),
) {
    let assets = AssetCache::default();
    let mut map = first.unwrap_or_else(|| generator.map());
    for round in 0..4 {
        let saved = text(&map, SYNTAXES[(seed >> round & 1) as usize].0);
        let mut read = parse(&saved);
        *read.directory = directory.path("crate.tx").parent().unwrap().into();
        link_map(&mut read, &assets);
        check(&map, &saved, &read);
        map = read;
        generator.edit(&mut map);
    }
}

/// The number of seeds to try, which `PLAYTILE_CASES` raises for a long search.
pub fn cases(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PLAYTILE_CASES").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn any_map_survives_every_format_and_encoding() {
    let directory = Folder::new();
    let template = AssetCache::default().template(&directory.path("crate.tx")).unwrap();
    cases(400).into_par_iter().for_each(|seed| {
        let first = ["infinite.tmx", "old.json"].get(seed as usize % 5).map(|name| directory.map(name));
        edit_in_rounds(seed, Generator::new(seed, true, template.clone()), &directory, first, |map, saved, read| {
            assert_same(&meaning(read), &meaning(map), &format!("seed {seed}"));
            assert_same_text(&text(read, read.style.syntax), saved, &format!("seed {seed}, second save"));
        });
    });
}

#[test]
#[ignore = "needs Tiled"]
fn tiled_reads_edited_maps_as_they_are_meant() {
    let directory = Folder::new();
    let template = AssetCache::default().template(&directory.path("crate.tx")).unwrap();
    cases(48).into_par_iter().for_each(|seed| {
        let first = (seed % 5 == 0).then(|| directory.map("infinite.tmx"));
        edit_in_rounds(seed, Generator::new(seed, false, template.clone()), &directory, first, |map, saved, read| {
            let extension = if read.style.syntax == Syntax::Xml { "tmx" } else { "json" };
            let exported = format!("{seed}-by-tiled.json");
            export_with_tiled(&[], &directory.file(&format!("{seed}.{extension}"), saved), &directory.path(&exported))
                .unwrap();
            let context = format!("seed {seed}, {extension}");
            assert_same(&meaning_to_tiled(&directory.map(&exported)), &meaning_to_tiled(map), &context);
        });
    });
}

#[test]
#[ignore = "needs Tiled"]
fn tiled_reads_new_tileset_and_template_files() {
    let (directory, types) = (Folder::new(), CustomTypes::default());
    let template = AssetCache::default().template(&directory.path("crate.tx")).unwrap();
    cases(16).into_par_iter().for_each(|seed| {
        let mut whole = Generator::new(seed, false, template.clone()).map();
        let (syntax, [set_name, template_name]) = match seed % 2 {
            0 => (Syntax::Xml, ["tsx", "tx"].map(|extension| format!("{seed}.{extension}"))),
            _ => (Syntax::Json, ["tileset", "template"].map(|kind| format!("{seed}-{kind}.json"))),
        };
        let object =
            Object { name: "a".into(), gid: Gid(2), size: DVec2::splat(8.0), rotation: 90.0, ..Object::default() };
        whole.layers = vec![whole.new_layer("", Content::Objects(ObjectLayer::default()))];
        whole.layers[0].objects_mut().unwrap().push(Arc::new(Object { id: 1, ..object.clone() }));
        whole.next_object_id = 2;

        let mut split = whole.clone();
        split.tilesets[0].source = set_name.as_str().into();
        let made = Template { tileset: Some(split.tilesets[0].clone()), object, ..Template::default() };
        directory.file(&set_name, write_tileset(&split.tilesets[0].tileset, syntax, &types).unwrap().bytes);
        directory.file(&template_name, write_template(&made, syntax, &types).unwrap().bytes);
        let instance = Some(Box::new(Instance { source: template_name.into(), ..Instance::default() }));
        split.edit_objects(
            |_| true,
            |object| *object = Object { id: 1, instance: instance.clone(), ..Object::default() },
        );

        let (saved, exported) =
            (directory.file(&format!("{seed}.tmx"), text(&split, Syntax::Xml)), format!("{seed}.json"));
        export_with_tiled(&["--embed-tilesets", "--detach-templates"], &saved, &directory.path(&exported)).unwrap();
        assert_same(&meaning_to_tiled(&directory.map(&exported)), &meaning_to_tiled(&whole), &format!("seed {seed}"));
    });
}
