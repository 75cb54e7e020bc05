//! Tiled 1.12 runs the rule maps of auto-layers with the same result as Playtile.

#[allow(clippy::duplicate_mod, reason = "the automapping tests have it as a private module")]
#[path = "../../support/tiled_automap.rs"]
mod tiled_automap;

use std::path::Path;

use playtile::auto_layer::take_unsaved_image;
use playtile::format;
use playtile::map::{Image, Map, Syntax, Tileset, find_tile_layer};
use playtile::project::Workspace;

use self::tiled_automap::automap_with_tiled;
use super::AutoLayerFixture;
use super::model::create_random_fixture;
use crate::support::tiled;

const SEED_COUNT: u64 = 40;

fn write_map(map: &Map, path: &Path) {
    std::fs::write(path, format::write_map(map, Syntax::Xml, &Default::default()).unwrap().bytes).unwrap();
}

fn write_project(fixture: &AutoLayerFixture) {
    let directory = &fixture.level.directory;
    std::fs::create_dir_all(&**directory).unwrap();
    for slot in &fixture.level.tilesets {
        let path = directory.join(&*slot.source);
        let mut tileset = Tileset::clone(&slot.tileset);
        tileset.image = tileset.image.map(|image| Image { source: slot.source.replace("tsx", "png").into(), ..image });
        let (image_path, bytes) = take_unsaved_image(&mut tileset, &path).unwrap();
        std::fs::write(image_path, bytes).unwrap();
        std::fs::write(path, format::write_tileset(&tileset, Syntax::Xml, &Default::default()).unwrap().bytes).unwrap();
    }
    write_map(&fixture.level, &directory.join("level.tmx"));
    write_map(&fixture.auto_layer.to_rule_map(), &directory.join("rules.tmx"));
}

#[test]
#[ignore = "needs Tiled 1.12 in PLAYTILE_PEERS"]
fn tiled_gives_the_same_tiles_and_its_copy_of_the_rules_stays_editable() {
    let peers = std::env::var("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Tiled 1.12");
    let root = tempfile::tempdir().unwrap();
    let mut fixtures = Vec::from_iter((0..SEED_COUNT).map(|seed| {
        let mut fixture = create_random_fixture(&root.path().join(seed.to_string()), seed);
        if seed % 4 == 0 {
            let index = fixture.auto_layer.add_output_layer(true);
            for rule in &mut fixture.auto_layer.groups[0].rules {
                rule.layer_index = index;
            }
            fixture.auto_layer.add_to_level(&mut fixture.level, None);
        }
        // Stale output has to be removed.
        let (key, gid) = (*fixture.level.layers[1].key, fixture.get_tile(63));
        fixture.level.layer_mut(key).unwrap().grid_mut().unwrap().set([3, 3].into(), gid);
        write_project(&fixture);
        fixture
    }));
    let no_rules_path = root.path().join("none.txt");
    std::fs::write(&no_rules_path, "").unwrap();
    let rules_paths = Vec::from_iter(fixtures.iter().map(|fixture| fixture.level.directory.join("rules.tmx")));
    let mut jobs = Vec::new();
    for path in &rules_paths {
        std::fs::copy(path, path.with_file_name("resaved.tmx")).unwrap();
        jobs.push((path.with_file_name("level.tmx"), path.as_path()));
        jobs.push((path.with_file_name("resaved.tmx"), no_rules_path.as_path()));
    }
    automap_with_tiled(tiled(&format!("{peers}/tiled")), &jobs);

    let workspace = Workspace::default();
    for (seed, fixture) in fixtures.iter_mut().enumerate() {
        fixture.apply_rules();
        let read_map = |name: &str| workspace.open(&fixture.level.directory.join(name)).unwrap().map;
        let tiled_level = read_map("level.tmx");
        for layer in &fixture.auto_layer.output_layers {
            let [actual, expected] = [&fixture.level, &tiled_level].map(|level| {
                let tiles = find_tile_layer(level, &layer.name).unwrap().grid().unwrap().tiles();
                Vec::from_iter(tiles.map(|(cell, gid)| (cell, level.tile(gid).unwrap().id, gid.flags())))
            });
            assert_eq!(actual, expected, "seed {seed}, {}", layer.name);
        }
        assert!(!read_map("resaved.tmx").tiled_version.is_empty());
        let resaved = playtile::auto_layer::AutoLayer::from_rule_map(&read_map("resaved.tmx"));
        assert_eq!(resaved.expect("the rules are editable").groups, fixture.auto_layer.groups, "seed {seed}");
    }
}
