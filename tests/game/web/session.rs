//! The menu, touch controls, saved progress and picture of a [`GameSession`].

use std::path::{Path, PathBuf};

use playtile::engine::{Button, DT, Input, Outcome, cell_of_feet};
use playtile::geometry::{DVec2, IRect, IVec2, dvec2};
use playtile::player::{
    Command, Controls, Framing, GameSession, Screen, TouchControls, compute_framing, load_progress,
};
use playtile::project::starter::STARTERS;
use playtile::project::{StageCache, Workspace, files};
use playtile::render::{GameView, Raster, SpriteCache, View};

use super::write_two_maps;
use crate::level_builder::{LevelBuilder, inputs};

struct SessionFixture {
    session: GameSession,
    stages: StageCache,
    directory: PathBuf,
}

impl SessionFixture {
    fn new(start_path: &Path) -> Self {
        let stages = StageCache::new(Workspace::default());
        let session = GameSession::new(stages.load_stage(start_path).unwrap());
        Self { session, stages, directory: files::parent_directory(start_path).into() }
    }

    fn restore(start_path: &Path, text: &str) -> Self {
        let mut fixture = Self::new(start_path);
        let loaded = load_progress(text, Path::new("progress.json"), &fixture.directory, &fixture.stages);
        fixture.session.restore_progress(loaded);
        fixture
    }

    /// Runs one frame of a tick's length for each of the inputs, and returns the shell's commands.
    fn run_frames(&mut self, lines: &str) -> Vec<Command> {
        let run_frame = |input| self.session.run_frame(DT + 1e-9, input, |path| Some(self.stages.load_stage(path)));
        inputs(lines).into_iter().filter_map(run_frame).collect()
    }

    fn save_progress(&mut self) -> String {
        self.session.take_progress(true).unwrap().save(&self.directory, &self.stages).unwrap()
    }

    fn get_heading(&self) -> Option<&str> {
        self.session.menu().map(|menu| menu.heading.as_str())
    }

    fn get_map_name(&self) -> String {
        files::name(&self.session.playthrough().stage().path).into()
    }

    /// Asserts that the recorded run passes, and ends where and when the game is.
    #[track_caller]
    fn assert_run_reproduces_game(&self) {
        let run = self.session.progress().record_run(&self.stages).unwrap();
        let result = run.judge(&self.stages, &self.directory.join(run.map.as_ref().unwrap())).unwrap();
        let playthrough = self.session.playthrough();
        assert!(result.passed, "{}", result.summary);
        assert_eq!(result.trail.len() as u32, playthrough.tick() + 1);
        assert_eq!(result.trail.last(), Some(&playthrough.state().player().unwrap().feet()));
    }
}

#[test]
fn the_pause_menu_stops_the_game_and_is_operated_by_the_game_buttons() {
    let directory = tempfile::tempdir().unwrap();
    let mut fixture = SessionFixture::new(&write_two_maps(directory.path()));
    fixture.session.shell_commands = vec![Command::SaveRun];
    fixture.run_frames("5 -");
    fixture.session.run_command(Command::TogglePause);
    assert_eq!(fixture.run_frames("9 right;3 up;2 jump;1 down"), [Command::SaveRun]);
    assert_eq!((fixture.get_heading(), fixture.session.playthrough().tick()), (Some("Paused"), 5));

    fixture.run_frames("4 jump");
    let state = fixture.session.playthrough().state();
    assert_eq!((state.tick, state.last_input), (8, Input::default()), "the confirming press must not jump");
    fixture.run_frames("1 -;1 jump");
    assert!(fixture.session.playthrough().state().last_input.holds(Button::Jump));
}

#[test]
fn the_menu_of_an_ending_ignores_the_last_presses_of_the_game() {
    let directory = tempfile::tempdir().unwrap();
    let mut fixture = SessionFixture::new(&write_two_maps(directory.path()));
    while fixture.get_heading().is_none() {
        fixture.run_frames("1 right");
    }
    fixture.run_frames("1 jump;1 -;1 jump;60 -");
    fixture.session.run_command(Command::TogglePause);
    assert_eq!(fixture.get_heading(), Some("You won!"));
    assert_eq!(fixture.session.playthrough().state().outcome, Some(Outcome::Won));
    fixture.assert_run_reproduces_game();

    fixture.run_frames("1 jump;30 right");
    assert_eq!((fixture.get_heading(), fixture.get_map_name().as_str()), (None, "two.tmx"));
    fixture.assert_run_reproduces_game();
    fixture.session.run_command(Command::NewGame);
    assert_eq!((fixture.session.playthrough().tick(), fixture.get_map_name().as_str()), (0, "one.tmx"));
}

#[test]
fn a_run_keeps_the_deaths_that_a_restart_removes_from_its_inputs() {
    let directory = tempfile::tempdir().unwrap();
    let start_path = LevelBuilder::flat().fill(b'^', [6, 10, 1, 1]).save(directory.path(), "level.tmx");
    let mut fixture = SessionFixture::new(&start_path);
    for _ in 0..2 {
        fixture.run_frames("300 right");
        fixture = SessionFixture::restore(&start_path, &fixture.save_progress());
        assert_eq!(fixture.get_heading(), Some("Game over"));
        fixture.session.run_command(Command::RestartMap);
    }
    fixture.run_frames("10 left");
    let run = fixture.session.progress().record_run(&fixture.stages).unwrap();
    let cells: Vec<_> = run.discarded_deaths.iter().map(|(tick, feet)| (*tick, cell_of_feet(*feet))).collect();
    assert_eq!((cells, run.deaths.len()), (vec![(1, IVec2::new(5, 10)); 2], 0));
    fixture.assert_run_reproduces_game();
}

#[test]
fn restored_progress_continues_the_game_and_its_run() {
    let directory = tempfile::tempdir().unwrap();
    let start_path = write_two_maps(directory.path());
    let mut original = SessionFixture::new(&start_path);
    original.run_frames("90 right;9 right+jump");
    let mut restored = SessionFixture::restore(&start_path, &original.save_progress());
    assert!(original.session.take_progress(true).is_none());
    assert_eq!((restored.get_heading(), restored.get_map_name().as_str()), (Some("Saved game"), "two.tmx"));

    // The first frame closes the menu.
    restored.run_frames("41 left");
    original.run_frames("40 left");
    assert_eq!(restored.session.playthrough().compute_hash(), original.session.playthrough().compute_hash());
    restored.assert_run_reproduces_game();
}

#[test]
fn progress_in_a_changed_game_restarts_its_map_with_the_items() {
    let directory = tempfile::tempdir().unwrap();
    let start_path = write_two_maps(directory.path());
    let mut original = SessionFixture::new(&start_path);
    original.run_frames("10 right");
    let first_map_progress = original.save_progress();
    original.run_frames("90 right");
    let second_map_progress = original.save_progress();
    std::fs::write(&start_path, std::fs::read_to_string(&start_path).unwrap().replacen("0,0,", "1,1,", 1)).unwrap();

    let restored = SessionFixture::restore(&start_path, &first_map_progress);
    assert_eq!((restored.get_heading(), restored.session.playthrough().tick()), (None, 0));
    let mut restored = SessionFixture::restore(&start_path, &second_map_progress);
    assert!(restored.session.create_hud(&Controls::default()).message.unwrap().contains("has changed"));
    restored.run_frames("20 right");
    assert_eq!(restored.get_map_name(), "two.tmx");
    assert_eq!(restored.session.playthrough().state().belongings.count("key"), 1);
    restored.assert_run_reproduces_game();
}

#[test]
fn unreadable_progress_starts_a_new_game_and_says_why() {
    let directory = tempfile::tempdir().unwrap();
    let start_path = write_two_maps(directory.path());
    let mut original = SessionFixture::new(&start_path);
    original.run_frames("10 right");
    let text = original.save_progress();
    for (text, cause) in [(&text[..100], "EOF"), (&text.replacen("\"version\":1", "\"version\":7", 1), "version is 7")]
    {
        let restored = SessionFixture::restore(&start_path, text);
        let message = restored.session.create_hud(&Controls::default()).message.unwrap();
        assert!(message.contains("progress.json") && message.contains(cause), "{message}");
        assert_eq!(restored.session.playthrough().tick(), 0);
    }
}

#[test]
fn touches_hold_the_buttons_under_them_on_any_screen() {
    for size in [dvec2(320.0, 568.0), dvec2(844.0, 390.0), dvec2(1920.0, 1080.0)] {
        let mut controls = TouchControls::default();
        assert!(controls.list_buttons(size).is_empty());
        assert!(!controls.begin_touch(1, size / 2.0, size));
        let buttons = controls.list_buttons(size);
        assert_eq!(buttons.len(), 7);
        for button in &buttons {
            assert!(button.center.min(size - button.center).min_element() >= button.radius);
            assert!(controls.begin_touch(1, button.center, size));
            controls.end_touch(1);
            assert_eq!([controls.take_input(), controls.take_input()], [Input::of(&[button.button]), Input::default()]);
        }

        let get_center = |expected| buttons.iter().find(|button| button.button == expected).unwrap().center;
        controls.begin_touch(1, get_center(Button::Left), size);
        controls.begin_touch(2, get_center(Button::Jump).midpoint(get_center(Button::Run)), size);
        controls.take_input();
        controls.move_touch(1, get_center(Button::Right) + DVec2::X * 150.0, size);
        assert_eq!(controls.take_input(), Input::of(&[Button::Right, Button::Jump, Button::Run]));
    }
}

#[test]
fn the_enlarged_screen_equals_a_drawing_at_full_resolution() {
    let fixture = SessionFixture::new(&STARTERS[0].first_map());
    let (playthrough, assets) = (fixture.session.playthrough(), &*fixture.stages.workspace().assets);
    let view_size = playthrough.level().world.view_size();
    let canvas_size = view_size * 4.0;
    let mut screen = Screen::default();
    screen.draw_game(playthrough, assets, canvas_size, 1.0);
    assert!(screen.magnification >= 2.0 && screen.magnification.fract() == 0.0);

    let Framing { center, zoom } = compute_framing(playthrough, canvas_size, 1.0);
    let area = IRect::new(IVec2::ZERO, canvas_size.as_ivec2());
    let stage = playthrough.stage();
    let mut pixels = vec![stage.map.background.unwrap().0; area.area() as usize];
    let (origin, cache) = (center - view_size / 2.0, &mut SpriteCache::default());
    let mut raster = Raster { pixels: &mut pixels, area, scale: DVec2::splat(zoom), origin, smooth: false, cache };
    let view = View { area: raster.plane_area(), scale: zoom, milliseconds: 0, eye: Some(center) };
    GameView { stage, state: playthrough.state(), assets, between: 1.0 }.draw(&view, &mut raster);
    let is_different = |(position, pixel): &(IVec2, [u8; 4])| {
        let source = position / screen.magnification as i32;
        screen.pixels[(source.y * screen.size.x + source.x) as usize] != *pixel
    };
    // Parallax layers lie between the pixels of the screen.
    assert!(area.cells().zip(pixels).filter(is_different).count() < area.area() as usize / 50);
}
