//! Exported pages in Chromium. These tests run the committed module, not the current sources.

use std::fs;
use std::path::{Path, PathBuf};

use playtile::engine::{Button, Input};
use playtile::geometry::dvec2;
use playtile::player::Screen;
use playtile::playtest::Playtest;
use playtile::playthrough::Playthrough;
use playtile::project::starter::STARTERS;
use playtile::project::{Workspace, files};
use serde_json::{Value, json};

use super::{export_page, write_two_maps};
use crate::chromium::{Browser, format_file_url};
use crate::level_builder::{LevelBuilder, inputs};
use crate::support::{exits_with, playtile};

const MAX_PAGE_BYTES: u64 = 3_000_000;
const KEY_CODES: [(Button, &str); 7] = [
    (Button::Left, "ArrowLeft"),
    (Button::Right, "KeyD"),
    (Button::Up, "ArrowUp"),
    (Button::Down, "KeyS"),
    (Button::Jump, "Space"),
    (Button::Run, "ShiftLeft"),
    (Button::Action, "KeyX"),
];

/// Replaces the frame clock: `runTicks(count)` runs frames of up to ten ticks. It also counts started sounds.
const MANUAL_CLOCK: &str = "{
    let time = 0, frameCallback;
    window.requestAnimationFrame = (callback) => { frameCallback = callback; };
    window.runTicks = (count) => {
        do frameCallback(time += Math.min(count, 10) * 1000 / 60 + 1e-6); while ((count -= 10) > 0);
    };
    window.startedSounds = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {
        startedSounds.push({ loop: this.loop, seconds: this.buffer.duration });
        start.call(this);
    };
}";

struct PageFixture {
    browser: Browser,
    held_input: Input,
}

impl PageFixture {
    fn new() -> Self {
        let mut browser = Browser::launch(800, 600);
        browser.add_init_script(MANUAL_CLOCK);
        Self { browser, held_input: Input::default() }
    }

    fn open_page(&mut self, path: &Path) {
        self.browser.open_file(path, "window.playtile");
        self.held_input = Input::default();
        self.run_ticks(0);
    }

    fn run_ticks(&mut self, tick_count: usize) {
        self.browser.evaluate(&format!("runTicks({tick_count})"));
    }

    fn hold_keys(&mut self, input: Input) {
        for (button, code) in KEY_CODES {
            if input.holds(button) != self.held_input.holds(button) {
                self.browser.set_key(code, input.holds(button));
            }
        }
        self.held_input = input;
    }

    /// Plays `inputs` with key events, and releases all keys.
    fn play_inputs(&mut self, inputs: &[Input]) {
        for span in inputs.chunk_by(PartialEq::eq) {
            self.hold_keys(span[0]);
            self.run_ticks(span.len());
        }
        self.hold_keys(Input::default());
    }

    fn press_key(&mut self, code: &str) {
        self.browser.press_key(code);
        self.run_ticks(0);
    }

    fn click_button(&mut self, label: &str) {
        self.browser.click_button(label);
        self.run_ticks(0);
    }

    fn get_status(&mut self) -> Value {
        self.browser.evaluate("playtile.getStatus()")
    }

    fn get_text(&mut self, id: &str) -> Value {
        self.browser.evaluate(&format!("document.getElementById('{id}').textContent"))
    }

    #[track_caller]
    fn assert_same_state(&mut self, playthrough: &Playthrough) {
        let status = self.get_status();
        assert_eq!(status["hash"], format!("{:016x}", playthrough.compute_hash()), "{status}");
    }

    /// Asserts that the paused game has the pixels of the native `playthrough`, in a viewport of this size and ratio.
    #[track_caller]
    fn assert_same_picture(&mut self, playthrough: &Playthrough, workspace: &Workspace, viewport: (u32, u32, f64)) {
        self.browser.set_viewport(viewport.0, viewport.1, viewport.2);
        self.run_ticks(0);
        self.browser.evaluate("document.body.style.visibility = 'hidden'; canvas.style.visibility = 'visible'");
        let screenshot = self.browser.capture_screenshot();
        self.browser.evaluate("document.body.style.visibility = ''");
        let mut screen = Screen::default();
        let canvas_size = dvec2(screenshot.width().into(), screenshot.height().into());
        screen.draw_game(playthrough, &workspace.assets, canvas_size, 1.0);
        let is_different = |(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
            let source = ((dvec2((*x).into(), (*y).into()) + 0.5) / screen.magnification).as_ivec2();
            screen.pixels[(source.y * screen.size.x + source.x) as usize] != pixel.0
        };
        assert_eq!(screenshot.enumerate_pixels().filter(is_different).count(), 0, "pixels differ in {viewport:?}");
        assert!(screen.pixels.iter().any(|pixel| *pixel != screen.pixels[0]));
    }

    /// Clicks "Save my run", and returns the path of the download in `directory`.
    fn save_run(&mut self, directory: &Path) -> PathBuf {
        self.browser.call("Browser.setDownloadBehavior", json!({ "behavior": "allow", "downloadPath": directory }));
        self.click_button("Save my run");
        let message = self.get_text("message");
        let path = directory.join(message.as_str().unwrap().split(' ').find(|word| word.ends_with(".inputs")).unwrap());
        for _ in 0..600 {
            if path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
                return path;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("timed out waiting for {}", path.display());
    }

    #[track_caller]
    fn assert_no_errors(&self) {
        assert_eq!(self.browser.list_events("Runtime.exceptionThrown"), Vec::<&Value>::new());
        assert_eq!(self.browser.list_events("Runtime.consoleAPICalled"), Vec::<&Value>::new());
    }
}

fn advance_game(playthrough: &mut Playthrough, inputs: &[Input], workspace: &Workspace) {
    for input in inputs {
        playthrough.advance(*input, workspace).unwrap();
    }
}

/// Asserts that the run at `path`, which is beside its first map, has the fingerprints of the source maps.
fn assert_current_fingerprints(path: &Path) {
    let fingerprints = files::parse(path, Playtest::read).unwrap().fingerprints;
    assert!(fingerprints.len() >= 2);
    for (fingerprint, name) in fingerprints {
        let stage = Workspace::default().stage(&path.with_file_name(&name)).unwrap();
        assert_eq!(fingerprint, stage.compute_fingerprint(), "{name}");
    }
}

fn play_natively(path: &Path, lines: &str) -> Playthrough {
    let workspace = Workspace::default();
    let mut playthrough = Playthrough::new(workspace.stage(path).unwrap(), Default::default());
    advance_game(&mut playthrough, &inputs(lines), &workspace);
    playthrough
}

#[test]
#[ignore = "needs Chromium"]
fn each_starter_is_won_with_key_events_as_in_the_native_engine() {
    let mut fixture = PageFixture::new();
    for starter in STARTERS {
        let directory = tempfile::tempdir().unwrap();
        exits_with(0, playtile().current_dir(&directory).args(["new", "game", "--template", starter.name]));
        let page_path = export_page(directory.path());
        assert!(page_path.metadata().unwrap().len() <= MAX_PAGE_BYTES);
        let workspace = Workspace::default();
        let start_path = workspace.find_first_map(&directory.path().join("game")).unwrap();
        let playtest = files::parse(&start_path.with_extension("game.inputs"), Playtest::read).unwrap();
        let mut playthrough = Playthrough::new(workspace.stage(&start_path).unwrap(), playtest.beginning());
        fixture.browser.events.clear();
        fixture.open_page(&page_path);

        let inputs: Vec<_> = playtest.inputs().collect();
        let viewports = [(1280, 720, 1.0), (800, 600, 1.25), (390, 700, 3.0)];
        for (part, viewport) in inputs.chunks(inputs.len().div_ceil(viewports.len())).zip(viewports) {
            fixture.play_inputs(part);
            advance_game(&mut playthrough, part, &workspace);
            fixture.assert_same_state(&playthrough);
            fixture.press_key("Escape");
            fixture.assert_same_picture(&playthrough, &workspace, viewport);
            fixture.browser.set_viewport(480, 360, 1.0);
            fixture.press_key("Escape");
        }
        assert_eq!(fixture.get_text("menu-heading"), "You won!");
        let run_path = fixture.save_run(files::parent_directory(&start_path));
        assert!(exits_with(0, playtile().arg("test").arg(&run_path)).0.contains("won at tick"));
        assert_current_fingerprints(&run_path);
        let replay = format!("playtile.replay({})", json!(playtest.to_string()));
        assert_eq!(fixture.browser.evaluate(&replay)["hash"], format!("{:016x}", playthrough.compute_hash()));
        fixture.browser.wait_until("[true, false].every((loop) => startedSounds.some((sound) => sound.loop === loop))");

        let requests = fixture.browser.list_events("Network.requestWillBeSent");
        let urls = requests.iter().map(|event| event["request"]["url"].as_str().unwrap());
        assert_eq!(urls.filter(|url| *url != "data:,").collect::<Vec<_>>(), [format_file_url(&page_path)]);
        fixture.assert_no_errors();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_run_that_was_continued_from_saved_progress_passes_as_a_playtest() {
    let directory = tempfile::tempdir().unwrap();
    let game_directory = directory.path().join("game");
    // The bundle has these maps in its root directory, and both as TMX.
    write_two_maps(&game_directory.join("levels"));
    exits_with(0, playtile().current_dir(game_directory.join("levels")).args(["convert", "one.tmx", "start.tmj"]));
    for name in ["one.tmx", "playtile.json"] {
        fs::remove_file(game_directory.join("levels").join(name)).unwrap();
    }
    fs::write(game_directory.join("playtile.json"), r#"{ "preset": "platformer", "start": "levels/start.tmj" }"#)
        .unwrap();
    let page_path = export_page(directory.path());
    let mut fixture = PageFixture::new();
    fixture.open_page(&page_path);
    fixture.play_inputs(&inputs("90 right;7 right+jump"));
    let saved_status = fixture.get_status();

    fixture.open_page(&page_path);
    assert_eq!((fixture.get_status(), fixture.get_text("menu-heading")), (saved_status, json!("Saved game")));
    fixture.click_button("Continue");
    fixture.play_inputs(&inputs("30 right"));
    fixture.press_key("F6");
    let unfinished_path = fixture.save_run(&game_directory);
    fixture.press_key("Enter");
    fixture.play_inputs(&inputs("400 right"));
    let winning_path = fixture.save_run(&game_directory.join("levels"));

    let (output, _) = exits_with(0, playtile().arg("test").args([&unfinished_path, &winning_path]));
    assert!(output.contains("of two.tmx at tick 127") && output.contains("won at tick"), "{output}");
    assert_current_fingerprints(&winning_path);
    fixture.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn touches_gamepads_and_rebound_keys_control_the_game() {
    let directory = tempfile::tempdir().unwrap();
    let start_path = LevelBuilder::flat().save(&directory.path().join("game"), "level.tmx");
    let page_path = export_page(directory.path());
    let mut fixture = PageFixture::new();
    fixture.browser.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 }));
    fixture.open_page(&page_path);

    let touches = [(1, "→"), (2, "Jump")].map(|(id, label)| {
        let [x, y] = fixture.browser.find_element_center("#touch-buttons > *", label);
        json!({ "id": id, "x": x, "y": y })
    });
    fixture.browser.call("Input.dispatchTouchEvent", json!({ "type": "touchStart", "touchPoints": touches }));
    fixture.run_ticks(20);
    fixture.browser.call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] }));
    fixture.run_ticks(5);
    fixture.assert_same_state(&play_natively(&start_path, "20 right+jump;5 -"));

    let set_gamepad = |fixture: &mut PageFixture, pressed_index: i32, stick_x: f64, tick_count: usize| {
        fixture.browser.evaluate(&format!(
            "navigator.getGamepads = () => [null, {{ index: 1, axes: [{stick_x}, 0], buttons:
                Array.from({{ length: 17 }}, (_, index) => ({{ pressed: index === {pressed_index} }})) }}]"
        ));
        fixture.run_ticks(tick_count);
    };
    set_gamepad(&mut fixture, 8, 0.0, 0);
    set_gamepad(&mut fixture, 0, 0.9, 20);
    fixture.browser.evaluate("navigator.getGamepads = () => []; runTicks(5)");
    set_gamepad(&mut fixture, 9, 0.0, 30);
    fixture.assert_same_state(&play_natively(&start_path, "20 right+jump;5 -"));

    fixture.click_button("Sound and controls");
    fixture.click_button("Add…");
    fixture.press_key("KeyJ");
    fixture.click_button("Close");
    fixture.open_page(&page_path);
    fixture.press_key("Home");
    fixture.browser.set_key("KeyJ", true);
    fixture.run_ticks(9);
    fixture.assert_same_state(&play_natively(&start_path, "9 left"));

    fixture.press_key("Escape");
    fixture.click_button("Full screen");
    fixture.browser.wait_until("document.fullscreenElement");
    fixture.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn project_text_stays_text_and_text_objects_are_drawn() {
    let markup = "</title></script><img src=x onerror=alert(1)>{{script}}&amp;";
    let directory = tempfile::tempdir().unwrap();
    let commands = json!([{ "type": "show_text", "text": markup }, { "type": "give_item", "item": markup }]);
    let player = json!({ "rules": [{ "when": { "type": "start" }, "do": commands }] });
    let level = LevelBuilder::flat().rules(json!({ "title": markup, "entities": { "player": player } }));
    let start_path = level.save(&directory.path().join("game"), "level.tmx");
    let text_object =
        r##"<object id="9" x="16" y="64" width="160" height="40"><text color="#ffffff">Привет</text></object>"##;
    let map = level.tmx().replace("</objectgroup></map>", &format!("{text_object}</objectgroup></map>"));
    fs::write(&start_path, map).unwrap();
    let mut fixture = PageFixture::new();
    fixture.open_page(&export_page(directory.path()));
    fixture.run_ticks(2);
    fixture.press_key("Escape");

    assert_eq!(fixture.browser.evaluate("[document.title, document.images.length]"), json!([markup, 0]));
    assert_eq!([fixture.get_text("game-title"), fixture.get_text("message")], [markup, markup]);
    assert!(fixture.get_text("counters").as_str().unwrap().ends_with(markup));
    fixture.assert_same_picture(&play_natively(&start_path, "2 -"), &Workspace::default(), (800, 600, 1.0));
    fixture.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn the_game_runs_in_a_sandboxed_frame_without_storage() {
    let directory = tempfile::tempdir().unwrap();
    write_two_maps(&directory.path().join("game"));
    let page_path = export_page(directory.path());
    // The frame runs in another process, which the tab's scripts do not reach.
    let reporter = "<script>setInterval(() => parent.postMessage(window.playtile?.getStatus(), '*'), 50)</script>";
    fs::write(&page_path, fs::read_to_string(&page_path).unwrap() + reporter).unwrap();
    let host_path = directory.path().join("host.html");
    let host = r#"<script>onmessage = (event) => { window.gameStatus = event.data; };</script>
        <iframe sandbox="allow-scripts" src="out/index.html" width="640" height="400"></iframe>"#;
    fs::write(&host_path, host).unwrap();
    let mut browser = Browser::launch(800, 600);
    browser.open_file(&host_path, "window.gameStatus?.tick > 0");
    browser.click_position(300.0, 200.0);
    browser.set_key("ArrowRight", true);
    browser.wait_until("gameStatus.description.startsWith('won')");
}
