//! Tests of the built program in a native window, on a private X server.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use playtile::geometry::{Color, dvec2, ivec2};
use playtile::map::{BlendMode, Content, Image, ImageLayer, Layer, Map};
use playtile::project::{LoadedMap, Workspace, read_map};
use playtile::render::{ObjectStyle, Scene, picture_bounds};

use crate::fixture::{EditorFixture, create_editor, encode_map};
use crate::screen::{ChildGuard, VirtualDisplay};
use playtile::editor::commands::extent::crop_map;
use playtile::editor::document::EditKind;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::io::session::start_session;
use playtile::editor::update::wait_until_idle;

fn launch_program(display: &VirtualDisplay, directory: &Path, arguments: &[&Path]) -> (ChildGuard, String) {
    let mut command = display.create_command(env!("CARGO_BIN_EXE_playtile"));
    command
        .args(arguments)
        .current_dir(directory)
        .env("XDG_CONFIG_HOME", directory.join("config"))
        .env("XDG_STATE_HOME", directory.join("state"));
    let process = ChildGuard(command.spawn().unwrap());
    // The title of a game without a name is that of its directory.
    let is_game = arguments.first() == Some(&Path::new("play"));
    let window = display.wait_for_window(if is_game { "^game$" } else { ".+ Playtile" });
    display.run_xdotool(&format!("windowactivate --sync {window} mousemove 700 300 sleep 0.5"));
    (process, window)
}

/// Polls `condition` every 50 ms, and panics with `description` after 600 attempts.
fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    for _ in 0..600 {
        if condition() {
            return;
        }
        sleep(Duration::from_millis(50));
    }
    panic!("timed out waiting until {description}");
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn the_sample_is_painted_played_saved_and_closed() {
    let display = VirtualDisplay::start();
    let directory = tempfile::tempdir().unwrap();
    let (mut process, window) = launch_program(&display, directory.path(), &[]);
    wait_until("the map shows", || display.is_map_visible());
    display.run_xdotool("mousedown 1 sleep 0.2 mousemove 800 300 sleep 0.2 mouseup 1");
    display.wait_for_window("meadow.tmx\\* ");
    display.run_xdotool("key F5 sleep 0.5 keydown Right sleep 1.5 keyup Right key F9 sleep 1");
    display.type_text("mine");
    // The second Return accepts the default answer, which saves the project settings beside the map.
    display.run_xdotool("sleep 0.3 key Return sleep 2 key Return");
    let playtest_path = directory.path().join("mine.run.inputs");
    wait_until("the run is kept", || playtest_path.exists());
    assert!(std::fs::read_to_string(playtest_path).unwrap().contains(" right\n"));
    assert!(directory.path().join("playtile.json").is_file());
    let count_tiles = |path: &Path| {
        read_map(path, &Default::default())
            .unwrap()
            .all_layers()
            .filter_map(|layer| layer.grid())
            .map(|grid| grid.tiles().count())
            .sum::<usize>()
    };
    assert!(
        count_tiles(&directory.path().join("mine.tmx"))
            >= count_tiles(&crate::support::in_tree("maps/platformer/meadow.tmx")) + 3
    );
    display.run_xdotool(&format!("key Escape sleep 0.5 windowactivate {window} key ctrl+q"));
    wait_until("it quits", || process.0.try_wait().unwrap().is_some_and(|status| status.success()));
}

/// Returns the number of edits in `map`. Each edit of the kill test adds one layer to the initial three.
fn count_edits(map: &Map) -> usize {
    map.layers.len() - 3
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn killing_the_editor_loses_no_edit_and_tears_no_file() {
    let display = VirtualDisplay::start();
    let mut fixture = EditorFixture::with_blank_map("orthogonal", false);
    let mut random = fastrand::Rng::with_seed(4);
    // The map is large enough that the kill can interrupt a save.
    crop_map(
        &mut fixture.tab_mut(),
        EditKind::ResizeMap,
        playtile::geometry::IRect::new(ivec2(0, 0), ivec2(1500, 1000)),
    );
    fixture.run_action(ActionId::Tool(ToolId::Fill));
    fixture.click((1, 1));
    fixture.run_action(ActionId::Save);
    let path = fixture.get_path("game/big.tmx");
    fixture.submit_path(&path);
    let mut edit_count = 0;
    let mut saved_edit_count = 0;
    for round in 0..12 {
        let (process, _) = launch_program(&display, fixture.directory.path(), &[&path]);
        display.wait_for_window(if edit_count == saved_edit_count { "big.tmx " } else { "big.tmx\\* " });
        display.run_xdotool("key ctrl+shift+p sleep 0.4");
        display.type_text("new object layer");
        display.run_xdotool("sleep 0.3 key Return");
        display.wait_for_window("big.tmx\\* ");
        edit_count += 1;
        sleep(Duration::from_millis(2300));
        display.run_xdotool(if round % 4 == 3 { "key ctrl+h key ctrl+h" } else { "key ctrl+s" });
        sleep(Duration::from_millis(random.u64(..250)));
        drop(process);

        let saved_map = read_map(&path, &Default::default()).unwrap();
        assert!(
            [saved_edit_count, edit_count].contains(&count_edits(&saved_map))
                && saved_map.layers[0].grid().unwrap().tiles().count() == 1_500_000,
            "round {round}"
        );
        saved_edit_count = count_edits(&saved_map);
        // Recovers from a copy, so that the next launch finds the state directory as the kill left it.
        let state_copy = tempfile::tempdir().unwrap();
        crate::support::copy_directory(&fixture.get_path("state/playtile"), &state_copy.path().join("state"));
        let mut recovered_editor = create_editor(state_copy.path());
        start_session(&mut recovered_editor, std::slice::from_ref(&path));
        wait_until_idle(&mut recovered_editor);
        let tab = recovered_editor.active_tab().unwrap();
        assert_eq!((recovered_editor.tabs().len(), count_edits(tab.map())), (1, edit_count), "round {round}");
        assert!(tab.is_modified() || saved_edit_count == edit_count);
        assert!(encode_map(tab.map()).windows(14).any(|bytes| bytes == b"encoding=\"csv\""));
    }
}

#[test]
#[ignore = "needs the corpus, Xvfb, openbox and xdotool"]
fn the_canvas_shows_what_tiled_draws() {
    let display = VirtualDisplay::start();
    let corpus = crate::support::shared("corpus");
    let mut covered_variants = std::collections::HashSet::new();
    for path in playtile::project::find_map_files(&corpus).unwrap() {
        let name = path.strip_prefix(&corpus).unwrap();
        let Ok(expected_image) =
            image::open(crate::support::shared("expected/tiles").join(name).with_added_extension("png"))
        else {
            continue;
        };
        let workspace = Workspace::default();
        let expected_image = expected_image.into_rgba8();
        let LoadedMap { map, project, .. } = workspace.open(&path).unwrap();
        let opaque_pixels: Vec<_> = expected_image
            .enumerate_pixels()
            .filter(|(x, y, pixel)| *x < 1400 && *y < 800 && pixel[3] == 255)
            .step_by(7)
            .collect();
        let has_effects = map.placed_layers().iter().any(|placed| placed.opacity < 1.0 || placed.tint != Color::WHITE);
        let has_blend_modes = map.all_layers().any(|layer| layer.blend != Default::default());
        let has_flips =
            map.all_layers().filter_map(|layer| layer.grid()).any(|grid| grid.tiles().any(|(_, gid)| gid.flags() != 0));
        // Tests one map per variant. Maps with objects are skipped, because the expected images omit objects.
        if map.objects().next().is_some()
            || opaque_pixels.len() < 500
            || !covered_variants.insert((map.orientation, map.infinite, has_effects, has_blend_modes, has_flips))
        {
            continue;
        }
        let map_origin = picture_bounds(&Scene::new(&map, &project, &workspace.assets, ObjectStyle::Plain)).min;
        let view =
            serde_json::json!({ "viewport": { "center": map_origin + dvec2(750.0, 420.0), "zoom": 1 }, "layer": 0 });
        let settings = serde_json::json!({ "panels": false, "grid": false, "views": { path.to_str().unwrap(): view } });
        let directory = tempfile::tempdir().unwrap();
        playtile::project::files::write_all([(
            directory.path().join("config/playtile/settings.json").as_path(),
            settings.to_string().as_bytes(),
        )])
        .unwrap();
        let _process = launch_program(&display, directory.path(), &[&path]);
        display.run_xdotool("mousemove 1500 10");
        wait_until(&format!("the canvas shows {}", name.display()), || {
            let actual_image = display.capture_rows(0..1000);
            // The map's vertical offset depends on the height of the bars, so a range is searched.
            (60..140).any(|top| {
                let differing = opaque_pixels.iter().filter(|(x, y, pixel)| {
                    (0..3).any(|channel| actual_image[(x + 50, y + top)][channel].abs_diff(pixel[channel]) > 8)
                });
                differing.take(opaque_pixels.len() / 100).count() <= opaque_pixels.len() / 200
            })
        });
    }
    assert!(covered_variants.len() >= 8, "{covered_variants:?}");
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn blend_modes_apply_during_play() {
    let display = VirtualDisplay::start();
    let mut fixture = EditorFixture::with_starter();
    let path = fixture.get_path("game/meadow.tmx");
    image::RgbaImage::from_pixel(64, 64, image::Rgba([255, 0, 0, 255]))
        .save(fixture.get_path("game/light.png"))
        .unwrap();
    let image = Some(Image::new("light.png", ivec2(64, 64)));
    let mut layer = Layer::new("Light", Content::Image(ImageLayer { image, repeat_x: true, repeat_y: true }));
    layer.blend = BlendMode::Multiply;
    fixture.tab_mut().edit_map(EditKind::AddLayer, |map| map.layers.push(layer));
    std::fs::write(&path, encode_map(fixture.map())).unwrap();
    for (arguments, keys) in [(&[&*path][..], "key F5"), (&[Path::new("play"), &path], "key Right")] {
        let _process = launch_program(&display, fixture.directory.path(), arguments);
        display.run_xdotool(&format!("{keys} mousemove 1599 0 sleep 2"));
        // Multiplying by red keeps the level's detail in the red channel, and clears the other channels.
        wait_until("the level is visible through the multiply layer", || {
            let rows = display.capture_rows(300..850);
            let pixels: Vec<_> =
                rows.enumerate_pixels().filter(|(x, ..)| (400..1200).contains(x)).map(|(.., pixel)| pixel).collect();
            let red_levels: std::collections::HashSet<_> =
                pixels.iter().filter(|pixel| pixel[1] == 0 && pixel[2] == 0).map(|pixel| pixel[0]).collect();
            red_levels.len() > 8 && pixels.iter().filter(|pixel| pixel[2] > 0).count() < pixels.len() / 10
        });
    }
}
