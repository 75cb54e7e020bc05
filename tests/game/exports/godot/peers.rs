//! Loads exports in the real Godot, whose launcher is in the directory `PLAYTILE_PEERS`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use playtile::geometry::{DAffine2, DVec2, IRect, IVec2, Rect, dvec2, ivec2};
use playtile::map::{Gid, Map, Orientation, PlacedLayer, TileRef};
use playtile::project::starter::STARTERS;
use playtile::project::{AssetCache, Picture, Workspace, files, find_maps};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{STORED_EXPORT, create_godot_fixture};
use crate::exports::{ExportFixture, export_map, list_complete_corpus_maps};
use crate::support::{copy_directory, exits_with, in_tree, shared};

/// The most bodies that are dropped on each type of ground in one map.
const MAX_DROP_COUNT: usize = 8;

#[derive(Deserialize)]
struct LoadedScene {
    layers: Vec<LoadedLayer>,
    nodes: BTreeMap<String, Value>,
    /// The bottom of each dropped body, unless it still moves.
    rest_heights: Vec<Option<f64>>,
}

#[derive(Deserialize)]
struct LoadedLayer {
    tiles: Vec<LoadedTile>,
    cells: String,
}

#[derive(Deserialize)]
struct LoadedTile {
    texture: PathBuf,
    size: DVec2,
    frames: Vec<LoadedFrame>,
    texture_origin: DVec2,
    flip_h: bool,
    flip_v: bool,
    transpose: bool,
    custom_data: Value,
}

#[derive(Deserialize)]
struct LoadedFrame {
    origin: DVec2,
    seconds: f64,
}

/// A scene to load, with the start and the expected rest height of each body to drop.
struct SceneJob {
    scene: PathBuf,
    drops: Vec<(DVec2, f64)>,
}

fn run_godot(project: &Path, arguments: &[&str]) {
    let peers = std::env::var_os("PLAYTILE_PEERS").expect("PLAYTILE_PEERS must name the directory of Godot 4");
    let mut command = Command::new(Path::new(&peers).join("godot"));
    for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"] {
        command.env(variable, project.join(".user"));
    }
    let (stdout, stderr) = exits_with(0, command.arg("--headless").args(arguments).current_dir(project));
    let output = stdout + &stderr;
    assert!(!output.contains("ERROR") && !output.contains("WARNING"), "{output}");
}

/// Imports `project`, loads the scenes of `jobs`, and asserts that each body comes to rest at its expected height.
fn load_scenes(project: &Path, jobs: &[SceneJob]) -> Vec<LoadedScene> {
    let describe_job = |job: &SceneJob| {
        let points: Vec<_> = job.drops.iter().map(|(start, _)| *start).collect();
        json!({ "scene": format!("res://{}", files::reference(project, &job.scene)), "drop_points": points })
    };
    std::fs::write(project.join("jobs.json"), Value::from_iter(jobs.iter().map(describe_job)).to_string()).unwrap();
    std::fs::write(project.join("read_back.gd"), include_str!("read_back.gd")).unwrap();
    run_godot(project, &["--import"]);
    run_godot(project, &["--fixed-fps", "60", "--quit-after", "1000", "--script", "read_back.gd"]);
    let scenes: Vec<LoadedScene> =
        serde_json::from_slice(&std::fs::read(project.join("results.json")).unwrap()).unwrap();
    assert_eq!(scenes.len(), jobs.len());
    for (job, scene) in jobs.iter().zip(&scenes) {
        assert_eq!(scene.rest_heights.len(), job.drops.len());
        for ((start, expected), actual) in job.drops.iter().zip(&scene.rest_heights) {
            let is_at_rest = actual.is_some_and(|actual| (actual - expected).abs() < 0.6);
            assert!(is_at_rest, "{}: the body from {start} is at {actual:?}, expected {expected}", job.scene.display());
        }
    }
    scenes
}

/// Returns the pixel of the `area` of `picture` that is drawn at `point`.
fn sample_pixel(picture: &Picture, area: Rect, plane_from_unit: DAffine2, point: DVec2) -> [u8; 4] {
    let source = area.min + plane_from_unit.inverse().transform_point2(point) * area.size();
    let pixel = source.floor().as_ivec2();
    let is_inside = IRect::covering(area).intersection(picture.area()).contains(pixel);
    if is_inside { picture.pixels[(pixel.y * picture.size.x + pixel.x) as usize] } else { [0; 4] }
}

/// Compares each frame that Godot draws for `loaded` in a cell with ours for `tile`. The bottom left corner of the cell
/// is at the origin, and its center in Godot is `center`.
fn compare_tile(
    loaded: &LoadedTile,
    center: DVec2,
    tile: TileRef,
    map: &Map,
    assets: &AssetCache,
) -> Result<(), String> {
    let art = assets.art(tile.tileset);
    let frames = tile.tile().map(|tile| tile.frames()).unwrap_or_default();
    let size = art.pixels(tile.id).ok_or("the tile has no pixels")?.area.size().as_dvec2();
    let expected_transform = tile.in_cell(size, DVec2::ZERO, &map.projection());

    let flips = dvec2(if loaded.flip_h { -1.0 } else { 1.0 }, if loaded.flip_v { -1.0 } else { 1.0 });
    let transposition =
        if loaded.transpose { DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO) } else { DAffine2::IDENTITY };
    let actual_transform = DAffine2::from_translation(center - loaded.texture_origin)
        * DAffine2::from_scale(flips)
        * transposition
        * Rect::new(-loaded.size / 2.0, loaded.size).unit_transform();
    let texture = assets.picture(&loaded.texture, None).unwrap();
    let unit_square = Rect::new(DVec2::ZERO, DVec2::ONE);
    let bounds = unit_square.transformed(expected_transform).union(unit_square.transformed(actual_transform));
    let is_resampled = expected_transform.matrix2.abs() != actual_transform.matrix2.abs();

    let frame_count = frames.iter().position(|frame| frame.milliseconds == 0).map_or(frames.len(), |index| index + 1);
    if loaded.frames.len() != frame_count.max(1) {
        return Err(format!("it has {} frames, expected {frame_count}", loaded.frames.len()));
    }
    for (index, frame) in loaded.frames.iter().enumerate() {
        let milliseconds = frames.get(index).map_or(0, |frame| frame.milliseconds);
        if milliseconds > 0 && (frame.seconds * 1000.0).round() != f64::from(milliseconds) {
            return Err(format!("frame {index} lasts {} s, expected {milliseconds} ms", frame.seconds));
        }
        let pixels =
            art.pixels(frames.get(index).map_or(tile.id, |frame| frame.tile)).ok_or("a frame has no pixels")?;
        for pixel in IRect::covering(bounds).cells() {
            let point = pixel.as_dvec2() + 0.5;
            let actual = sample_pixel(&texture, Rect::new(frame.origin, loaded.size), actual_transform, point);
            // A resampled pixel whose center is on the edge between two source pixels may have either color.
            let offsets = Rect::default().grown(if is_resampled { 1e-4 } else { 0.0 }).corners();
            let expected = offsets
                .map(|offset| sample_pixel(pixels.picture, pixels.area.as_rect(), expected_transform, point + offset));
            if !expected.iter().any(|expected| actual.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 1)) {
                return Err(format!("frame {index} has {actual:?} at {pixel}, expected {:?}", expected[0]));
            }
        }
    }
    Ok(())
}

/// Compares the cells of a layer in Godot with those of `placed`, and returns their number.
fn compare_layer(loaded: &LoadedLayer, placed: &PlacedLayer, map: &Map, assets: &AssetCache) -> Result<usize, String> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(&loaded.cells).unwrap();
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|bytes| f64::from(f32::from_le_bytes(*bytes))).collect();
    let (cells, grid, projection) = (numbers.as_chunks::<5>().0, placed.layer.grid().unwrap(), map.projection());
    let mut has_pixels = FxHashMap::default();
    let is_drawn = |(_, gid): &(IVec2, Gid)| {
        *has_pixels
            .entry(*gid)
            .or_insert_with(|| map.tile(*gid).is_some_and(|tile| assets.art(tile.tileset).pixels(tile.id).is_some()))
    };
    let expected_count = grid.tiles().filter(is_drawn).count();
    if cells.len() != expected_count {
        return Err(format!("it has {} cells, expected {expected_count}", cells.len()));
    }
    let mut verified_tiles = FxHashMap::default();
    for &[x, y, tile_index, global_x, global_y] in cells {
        let cell = ivec2(x as i32, y as i32);
        let gid = grid.get(cell);
        let mut center =
            dvec2(global_x, global_y) - placed.offset - projection.tile_origin(cell + placed.layer.first_cell());
        // A layer of an oblique map is skewed about the bottom left corners of its cells.
        if map.orientation == Orientation::Oblique {
            center = projection.plane_from_object.inverse().transform_vector2(center);
        }
        let center = (center * 16.0).round() / 16.0;
        if verified_tiles.insert(gid, (tile_index, center)) != Some((tile_index, center)) {
            let tile = map.tile(gid).ok_or(format!("cell {cell} is not empty"))?;
            compare_tile(&loaded.tiles[tile_index as usize], center, tile, map, assets)
                .map_err(|cause| format!("cell {cell}, GID {:#x}: {cause}", gid.0))?;
        }
    }
    Ok(cells.len())
}

/// Asserts that every cell of each scene has the position, the pixels and the timing of its source map's.
fn assert_equal_cells(sources: &[PathBuf], scenes: &[LoadedScene]) {
    let (mut failures, mut cell_count) = (Vec::new(), 0);
    let workspace = Workspace::default();
    for (source, scene) in sources.iter().zip(scenes) {
        let map = workspace.open(source).unwrap().map;
        let layers: Vec<_> = map.placed_layers().into_iter().filter(|placed| placed.layer.grid().is_some()).collect();
        assert_eq!(scene.layers.len(), layers.len(), "{}", source.display());
        for (loaded, placed) in scene.layers.iter().zip(&layers) {
            match compare_layer(loaded, placed, &map, &workspace.assets) {
                Ok(count) => cell_count += count,
                Err(cause) => failures.push(format!("{}: {}: {cause}", source.display(), placed.layer.name)),
            }
        }
    }
    println!("compared {cell_count} cells of {} maps; {} layers differ", sources.len(), failures.len());
    assert!(failures.is_empty() && cell_count > 0, "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs Godot 4"]
fn godot_accepts_the_stored_export() {
    let fixture = create_godot_fixture();
    copy_directory(&in_tree(STORED_EXPORT), &fixture.path("godot/levels"));
    let sources = find_maps(&fixture.path("source")).unwrap();
    let create_job =
        |stem: &str| SceneJob { scene: fixture.path(&format!("godot/levels/{stem}.tscn")), drops: Vec::new() };
    let mut jobs: Vec<_> = sources.iter().map(|source| create_job(&files::stem(source))).collect();
    jobs.push(create_job("all"));
    // Solid and one-way tiles, a one-way line, a tile on a solid layer, and a collision object.
    jobs[0].drops = [40.0, 104.0, 160.0, 192.0, 250.0].map(|x| (dvec2(x, 164.0), 176.0)).into();
    let scenes = load_scenes(&fixture.path("godot"), &jobs);
    assert_equal_cells(&sources, &scenes);

    let nodes = &scenes[0].nodes;
    let expected_classes = [
        ("skyParallax/sky", "Sprite2D"),
        ("a_b/walls", "TileMapLayer"),
        ("objects/hero", "Sprite2D"),
        ("objects/goal_4", "Area2D"),
        ("objects/Object_5", "StaticBody2D"),
        ("objects/Object_6", "AnimatedSprite2D"),
        ("objects/sign", "Label"),
        ("routes/route", "Path2D"),
        ("routes/route_9", "Marker2D"),
        ("collision/Object_10", "StaticBody2D"),
    ];
    for (path, class) in expected_classes {
        assert_eq!(nodes[path]["class"], class, "{path}");
    }
    assert_eq!(nodes["objects/coin_3"]["scene"], "res://coin.tscn");
    assert_eq!(nodes["objects/coin_3"]["position"], json!([72.0, 160.0]));
    assert_eq!(nodes["objects/platform_2"]["metadata"]["path"], "-> routes/route");
    assert_eq!(nodes["objects/platform_2"]["metadata"]["follow_path_speed"], 20.0);
    assert_eq!(
        nodes["."]["metadata"],
        json!({ "next": "res://levels/isometric.tscn", "tiled_properties": { "名前": "a\nb" } })
    );
    let solid_tile = scenes[0].layers[0].tiles.iter().find(|tile| tile.custom_data["tiled_class"] == "solid").unwrap();
    assert_eq!(solid_tile.custom_data["friction"], 2.0);
    assert_eq!(solid_tile.custom_data["sound name"], "say \"hi\" \\");

    // The shift is (view center - map position - parallax origin) × (1 - factor), and the view center is zero.
    let world_nodes = &scenes[sources.len()].nodes;
    assert_eq!(nodes["skyParallax"]["position"], json!([0.0, 0.0]));
    assert_eq!(nodes["skyParallax"]["shift"], json!([-72.0, 0.0]));
    assert_eq!(world_nodes["features/skyParallax"]["shift"], json!([-88.0, 0.0]));
    assert_eq!(world_nodes["isometric"]["position"], json!([336.0, 32.0]));
}

/// Returns drops into empty cells above solid and one-way cells, according to the `collision.csv` of `map`.
fn list_drops(workspace: &Workspace, map: &Path, directory: &Path) -> Vec<(DVec2, f64)> {
    export_map(workspace, "csv", map, directory);
    let table = std::fs::read_to_string(directory.join("collision.csv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    let tile_size = workspace.open(map).unwrap().map.tile_size.as_dvec2();
    let cells = IRect::new(ivec2(0, 1), ivec2(rows[0].len() as i32, rows.len() as i32 - 1));
    let get_code = |cell: IVec2| rows[cell.y as usize][cell.x as usize];
    let mut drops = Vec::new();
    for code in ["1", "2"] {
        let floors: Vec<_> =
            cells.cells().filter(|cell| get_code(*cell) == code && get_code(cell - IVec2::Y) == "0").collect();
        for floor in floors.iter().step_by(floors.len().div_ceil(MAX_DROP_COUNT).max(1)).map(|floor| floor.as_dvec2()) {
            drops.push(((floor + dvec2(0.5, -0.75)) * tile_size, floor.y * tile_size.y));
        }
    }
    drops
}

#[test]
#[ignore = "needs Godot 4"]
fn bodies_come_to_rest_on_the_ground_of_each_starter() {
    let (fixture, workspace) = (ExportFixture::empty(), Workspace::default());
    fixture.write("godot/project.godot", "config_version=5\n");
    let (mut sources, mut jobs) = (Vec::new(), Vec::new());
    for starter in STARTERS {
        let first_map = starter.first_map();
        let (source, target) = (files::parent_directory(&first_map), fixture.path("godot").join(starter.name));
        assert_eq!(export_map(&workspace, "godot", source, &target).1, [""; 0]);
        for map in find_maps(source).unwrap() {
            let drops = list_drops(&workspace, &map, &fixture.path("csv"));
            assert!(!drops.is_empty(), "{}", map.display());
            jobs.push(SceneJob { scene: target.join(format!("{}.tscn", files::stem(&map))), drops });
            sources.push(map);
        }
    }
    assert_equal_cells(&sources, &load_scenes(&fixture.path("godot"), &jobs));
    println!("{} bodies came to rest", jobs.iter().map(|job| job.drops.len()).sum::<usize>());
    // Godot's import has changed no exported file, or this would fail.
    export_map(
        &workspace,
        "godot",
        files::parent_directory(&STARTERS[0].first_map()),
        &fixture.path("godot/platformer"),
    );
}

#[test]
#[ignore = "needs ../shared and Godot 4"]
fn godot_imports_the_corpus_and_reads_back_every_cell() {
    let fixture = ExportFixture::empty();
    fixture.write("godot/project.godot", "config_version=5\n");
    let mut maps_by_game = BTreeMap::<_, Vec<_>>::new();
    for map in list_complete_corpus_maps() {
        let game = map.strip_prefix(shared("corpus")).unwrap().iter().next().unwrap().to_string_lossy().into_owned();
        maps_by_game.entry(game).or_default().push(json!({ "fileName": map }));
    }
    let (mut sources, mut jobs) = (Vec::new(), Vec::new());
    // A world exports the maps of a game together, so that they share their images.
    for (game, maps) in maps_by_game {
        fixture.write("all maps.world", &json!({ "type": "world", "maps": maps }).to_string());
        let (world, target) = (fixture.path("all maps.world"), fixture.path("godot").join(game));
        let export =
            playtile::export::Format::named("godot").unwrap().prepare(&Workspace::default(), &world, &target).unwrap();
        for (source, scene) in export.maps.clone() {
            sources.push(source);
            jobs.push(SceneJob { scene, drops: Vec::new() });
        }
        export.write(false).unwrap();
    }
    assert_equal_cells(&sources, &load_scenes(&fixture.path("godot"), &jobs));
}
