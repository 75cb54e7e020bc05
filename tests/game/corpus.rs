//! Maps from other people's games.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use playtile::engine::{CELL, Role, Start, Tags, cell_at, cell_rect};
use playtile::export::problems;
use playtile::geometry::{DVec2, dvec2};
use playtile::map::{Map, PropertyValue, Tile};
use playtile::project::{Stage, TileFlags, Workspace, files};
use rayon::prelude::*;
use serde_json::Value;

use crate::exports::{assert_same_play, export_map, list_complete_corpus_maps};
use crate::level_builder::Game;
use crate::support::{exits_with, playtile, shared};

const BROWSERQUEST: &str = "corpus/browserquest/tools/maps/tmx/map.tmx";

/// Runs `test` on each complete map with a temporary directory, and names all maps on which it panics.
fn for_each_map(test: impl Fn(&Path, &Path) + Sync + std::panic::RefUnwindSafe) {
    let fails = |map: &PathBuf| std::panic::catch_unwind(|| test(map, tempfile::tempdir().unwrap().path())).is_err();
    assert_eq!(list_complete_corpus_maps().into_par_iter().filter(fails).collect::<Vec<_>>(), [] as [PathBuf; 0]);
}

fn read_json_file(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The numbers of all tiles on all layers, without their flips.
fn list_tile_numbers(map: &Map) -> Vec<u64> {
    let grids = map.all_layers().filter_map(|layer| layer.grid());
    grids.flat_map(|grid| grid.tiles().map(|(_, gid)| gid.number().into())).collect()
}

fn browserquest() -> (Workspace, Stage) {
    let workspace = Workspace { preset: Some("browserquest".into()), ..Workspace::default() };
    let stage = workspace.stage(&shared(BROWSERQUEST)).unwrap();
    (workspace, stage)
}

#[test]
#[ignore = "needs ../shared"]
fn every_map_exports_as_tmx_that_the_tiled_crate_loads_and_as_csv() {
    for_each_map(|map, directory| {
        let workspace = Workspace::default();
        let source = workspace.open(map).unwrap().map;
        let read = tiled::Loader::new().load_tmx_map(export_map(&workspace, "tmx", map, directory).0).unwrap();
        assert_eq!(read.layers().len(), source.layers.len());
        assert!(read.tilesets().iter().flat_map(|tileset| &tileset.image).all(|image| image.source.is_file()));

        let tables = files::list(&export_map(&workspace, "csv", map, &directory.join("csv")).0);
        let is_layer = |path: &&PathBuf| {
            !["entities", "zones", "collision", "tilesets", ".playtile-export"].contains(&&*files::stem(path))
        };
        let texts: Vec<_> = tables.iter().filter(is_layer).map(|path| std::fs::read_to_string(path).unwrap()).collect();
        let cells = texts.iter().flat_map(|text| text.split([',', '\n'])).filter(|cell| !["", "0"].contains(cell));
        assert_eq!(cells.count(), list_tile_numbers(&source).len());
    });
}

#[test]
#[ignore = "needs ../shared"]
fn every_map_exports_as_a_bundle_that_plays_alike() {
    for_each_map(|map, directory| {
        let workspace = Workspace::default();
        let (bundled, _) = export_map(&workspace, "bundle", map, directory);
        assert_same_play(&workspace, map, &bundled);
        let alone = Workspace::default();
        assert_eq!(alone.assets.preload(&alone.open(&bundled).unwrap().map), []);
        let is_own = |path: &PathBuf| path.starts_with(directory) || !path.is_file();
        assert!(alone.assets.paths().iter().all(is_own));
    });
}

#[test]
#[ignore = "needs ../shared"]
fn the_browserquest_export_equals_the_games_own() {
    let directory = tempfile::tempdir().unwrap();
    exits_with(
        0,
        playtile().arg("export").arg(shared(BROWSERQUEST)).arg(directory.path()).args(["--format", "browserquest"]),
    );
    for name in ["world_client.json", "world_server.json"] {
        let (ours, theirs) =
            (read_json_file(&directory.path().join(name)), read_json_file(&shared("expected/browserquest").join(name)));
        let keys = [&ours, &theirs].into_iter().flat_map(|world| world.as_object().unwrap().keys());
        assert_eq!(keys.filter(|key| ours[key] != theirs[key]).collect::<Vec<_>>(), [] as [&String; 0], "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn browserquest_has_the_games_own_walls_and_treetops() {
    let (Stage { level, map, project, .. }, world) =
        (browserquest().1, read_json_file(&shared("expected/browserquest/world_client.json")));
    let listed = |key: &str| world[key].as_array().unwrap().iter().map(|number| number.as_u64().unwrap() as usize);
    let walls: std::collections::HashSet<_> = listed("collisions").chain(listed("blocking")).collect();
    for (index, cell) in level.terrain.bounds().cells().enumerate() {
        assert_eq!(level.terrain.cell(cell).is_some_and(|content| content.is_wall()), walls.contains(&index), "{cell}");
    }
    let is_above =
        |gid| TileFlags::of_tile(&project.rules.tiles, map.tile(playtile::map::Gid(gid as u32))).settled().above;
    assert!(listed("high").count() > 100 && listed("high").all(is_above));
}

#[test]
#[ignore = "needs ../shared"]
fn browserquest_plays_as_it_is() {
    let (workspace, stage) = browserquest();
    assert_eq!(problems(&workspace.open(&stage.path).unwrap(), &workspace), []);
    let mut game = Game::new(stage.level.clone(), &Start::default());
    assert!(game.level.zones_holding(&game.player()).iter().any(|zone| zone.is(Role::Start)));
    let corner = |game: &Game| game.state.camera.view(&game.level).min / CELL;
    assert_eq!(corner(&game), dvec2(0.0, 204.0));
    assert_eq!(corner(game.play("1 goto:42,210;400 -")), dvec2(28.0, 204.0));

    let rats = game.all("rat");
    assert!(game.play("120 -").all("rat").iter().zip(&rats).any(|(now, then)| now.position != then.position));
    assert!(game.state.entities().filter(|entity| entity.tags.has(Tags::ENEMY)).count() > 200);

    for zone in stage.level.zones() {
        let Some(door) = zone.door() else { continue };
        let mut game = Game::new(stage.level.clone(), &Start::default());
        let player = game.state.actors.iter_mut().find(|actor| actor.entity.tags.has(Tags::PLAYER)).unwrap();
        player.entity.place(zone.area.center() + DVec2::Y * 6.0);
        game.play("3 -");
        assert_eq!((game.count("door"), Some(cell_at(game.player().center()))), (1, door.cell));
        assert!(game.state.camera.view(&game.level).overlaps(cell_rect(door.cell.unwrap())), "{door:?}");
    }

    let directory = tempfile::tempdir().unwrap();
    assert_same_play(&workspace, &stage.path, &export_map(&workspace, "bundle", &stage.path, directory.path()).0);
}

#[test]
#[ignore = "needs ../shared"]
fn an_infinite_map_with_large_tiles_and_slopes_plays_from_any_point() {
    let level =
        Workspace::default().stage(&shared("corpus/bevy-ecs-tiled/assets/demo_platformer/demo.tmx")).unwrap().level;
    let drop_at = |x| Game::new(level.clone(), &Start { at: Some(dvec2(x, level.bounds.min.y)), ..Start::default() });
    for column in level.terrain.bounds().min.x..level.terrain.bounds().max.x {
        assert!(drop_at((f64::from(column) + 0.5) * CELL).play("60 -").player().on_ground, "{column}");
    }
    let mut game = drop_at(level.bounds.max.x - 9.0 * CELL);
    let low = game.play("60 -").player().feet();
    let high = game.until("right", |game| game.player().feet().x > level.bounds.max.x - 2.0 * CELL).player().feet();
    game.until("left", |game| game.player().feet().x < low.x);
    assert_eq!((low.y - high.y, game.player().feet().y), (3.0 * CELL, low.y), "over the hill and back");
    assert!(game.trail[60..].iter().all(|player| player.on_ground));
}

#[test]
#[ignore = "needs ../shared"]
fn a_map_that_says_nothing_plays_once_its_layer_or_its_tiles_are_marked_solid() {
    let workspace = Workspace::default();
    let opened = workspace.open(&shared("corpus/tiny-platformer/level.tmx")).unwrap();
    let (mut by_layer, mut by_tile) = (opened.clone(), opened.clone());
    by_layer.map.layers[0].properties.set("solid", PropertyValue::Bool(true));
    let tiles = (0..5).map(|id| Tile { id, properties: by_layer.map.layers[0].properties.clone(), ..Tile::default() });
    Arc::make_mut(&mut by_tile.map.tilesets[0].tileset).tiles = tiles.collect::<Vec<_>>().into();
    let [plain, by_layer, by_tile] = [opened, by_layer, by_tile].map(|opened| {
        let mut game = Game::new(Stage::new(&opened, &workspace.registry).unwrap().level, &Start::default());
        game.play("30 -;20 right+jump;60 right;120 -").clone()
    });
    assert!(plain.is_lost());
    assert!(by_layer.player().on_ground && by_layer.count("jump") == 1 && by_layer.player().position.x > 80.0);
    assert_eq!(by_layer.state, by_tile.state);
}

#[test]
#[ignore = "needs ../shared"]
fn collision_shapes_may_come_from_templates() {
    let Stage { level, map, .. } =
        Workspace::default().stage(&shared("corpus/rs-tiled/assets/templates/example.tmx")).unwrap();
    let (cell, _) = map.layers[0].grid().unwrap().tiles().find(|(_, gid)| gid.0 == 2).unwrap();
    assert_eq!(level.terrain.cell(cell).unwrap().colliders.len(), 3);
}
