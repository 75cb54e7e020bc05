//! The first F5 on a map that was not made for Playtile.

use playtile::editor::commands::layer_drawing::{has_current_layer_flag, toggle_current_layer_flag};
use playtile::editor::dialogs::question::AnswerId;
use playtile::editor::dialogs::{Dialog, cancel_dialog};
use playtile::editor::edit::layers::LayerFlag;
use playtile::editor::edit::perspective::{Perspective, guess_perspective};
use playtile::editor::ids::ActionId;
use playtile::engine::{Button, Start};
use playtile::geometry::{Rect, dvec2};
use playtile::player::compute_filling_framing;
use playtile::playthrough::Playthrough;
use playtile::project::{Workspace, files};
use playtile::render::{GameView, Outline, Quad, Sink, View};
use serde_json::json;

use crate::fixture::EditorFixture;
use crate::level_builder::LevelBuilder;
use crate::support::{exits_with, in_tree, playtile, shared};

const SIDE: usize = 12;

/// A layer's name, further attributes, and the GID of each cell by its index.
type LayerSpec<'a> = (&'a str, &'a str, fn(usize) -> usize);

const GROUND: LayerSpec = ("Ground", "", |_| 1);

/// Writes a square map. GIDs from 1 are art, and those from 100 belong to a tileset called `meta tiles`.
fn write_map(fixture: &EditorFixture, name: &str, layers: &[LayerSpec]) {
    let size = format!(r#"width="{SIDE}" height="{SIDE}""#);
    let mut xml = format!(r#"<map orientation="orthogonal" {size} tilewidth="16" tileheight="16">"#);
    let image = in_tree("assets/platformer/tiles.png");
    for (first_gid, name) in [(1, "art"), (100, "meta tiles")] {
        xml += &format!(
            r#"<tileset firstgid="{first_gid}" name="{name}" tilewidth="16" tileheight="16" tilecount="8" columns="8">
            <image source="{}" width="128" height="16"/></tileset>"#,
            image.display()
        );
    }
    for (name, attributes, get_gid) in layers {
        let cells: Vec<_> = (0..SIDE * SIDE).map(|index| get_gid(index).to_string()).collect();
        xml += &format!(
            r#"<layer name="{name}" {size} {attributes}><data encoding="csv">{}</data></layer>"#,
            cells.join(",")
        );
    }
    let path = fixture.get_path(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, xml + "</map>").unwrap();
}

/// Opens `team/maps/town.tmx`, in a Tiled project that also has `team/inside/house.tmx`.
fn open_town() -> EditorFixture {
    let mut fixture = EditorFixture::new();
    for name in ["team/maps/town.tmx", "team/inside/house.tmx"] {
        write_map(&fixture, name, &[GROUND, ("Fringe", "", |index| usize::from(index == 3))]);
    }
    std::fs::write(fixture.get_path("team/game.tiled-project"), "{}").unwrap();
    fixture.open("team/maps/town.tmx");
    fixture
}

fn list_team_files(fixture: &EditorFixture) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let paths = ["team", "team/maps", "team/inside"].into_iter().flat_map(|name| files::list(&fixture.get_path(name)));
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap_or_default())).collect()
}

#[test]
fn the_question_is_asked_once_for_a_project_and_changes_no_file() {
    let mut fixture = open_town();
    let initial_files = list_team_files(&fixture);
    fixture.run_action(ActionId::Play);
    let Some(Dialog::Question(question)) = fixture.dialogs().last() else { panic!("expected a question") };
    assert_eq!(question.answers, [AnswerId::TopDown, AnswerId::SideView]);
    assert!(question.pictures.iter().all(|path| files::is_file(path)));
    cancel_dialog(&mut fixture);
    assert!(fixture.play().is_none());

    fixture.run_action(ActionId::Play);
    fixture.answer(AnswerId::TopDown);
    let start = fixture.get_session().timeline.state().player().unwrap().feet();
    fixture.hold_buttons(&[], 30);
    assert_eq!(fixture.get_session().timeline.state().player().unwrap().feet(), start);
    fixture.run_actions(&[ActionId::Stop, ActionId::SaveAll]);
    assert_eq!(list_team_files(&fixture), initial_files);

    playtile::editor::io::session::store_session(&mut fixture);
    fixture.wait_until_idle();
    fixture.crash_and_restart();
    fixture.open("team/inside/house.tmx");
    fixture.run_action(ActionId::Play);
    assert!(fixture.dialogs().is_empty());
    assert_eq!(fixture.get_session().timeline.level().world.gravity, 0.0);
}

#[test]
fn playtests_and_a_new_project_file_name_the_answer() {
    let mut fixture = open_town();
    fixture.run_action(ActionId::Play);
    fixture.answer(AnswerId::TopDown);
    fixture.hold_buttons(&[Button::Down], 20);
    fixture.run_actions(&[ActionId::KeepRun, ActionId::Stop]);
    assert!(fixture.read_file("team/maps/town.run.inputs").contains("preset top-down\n"));
    exits_with(0, playtile().arg("test").arg(fixture.get_path("team/maps/town.tmx")));

    playtile::editor::commands::kinds::set_project_value(
        &mut fixture.tab_mut(),
        &["world", "view_width"],
        Some(json!(20)),
    );
    fixture.run_action(ActionId::Save);
    assert_eq!(Workspace::default().open(&fixture.get_path("team/maps/town.tmx")).unwrap().project.preset, "top-down");
}

#[test]
fn play_starts_on_a_free_cell_when_the_pointer_is_deep_inside_walls() {
    let mut fixture = EditorFixture::new();
    let level = LevelBuilder::new("top-down", &[[b'#'; 100]; 40]).fill(b'.', [90, 20, 3, 3]);
    let path = level.save(&fixture.get_path("game"), "cave.tmx");
    fixture.open(path);
    fixture.hover_cell((5, 21));
    fixture.run_action(ActionId::Play);
    assert_eq!(fixture.get_session().timeline.state().player().unwrap().feet(), dvec2(90.5, 22.0) * 16.0);
}

#[test]
fn a_side_view_with_a_player_plays_at_once() {
    let mut fixture = EditorFixture::new();
    let path = LevelBuilder::flat().save(&fixture.get_path("game"), "level.tmx");
    std::fs::remove_file(fixture.get_path("game/playtile.json")).unwrap();
    fixture.open(path);
    fixture.run_action(ActionId::Play);
    assert!(fixture.dialogs().is_empty() && fixture.play().is_some());
}

#[test]
fn a_collision_layer_is_hidden_only_if_its_tiles_are_markers() {
    let cases: [(&[LayerSpec], bool); 7] = [
        (&[GROUND, ("Collision", "", |index| 2 * usize::from(index < SIDE))], true),
        (&[GROUND, ("Collisions", r#"opacity="0.5""#, |index| index % 8)], true),
        (&[GROUND, ("Meta", "", |index| 100 + index % 8)], true),
        (&[GROUND, ("Collision", "", |index| index % 8)], false),
        (&[GROUND, ("Collision (auto)", r#"class="auto_layer_tiles""#, |index| usize::from(index < SIDE))], false),
        (&[GROUND, ("Walls", "", |index| 2 * usize::from(index < SIDE))], false),
        (&[("Sky", "", |_| 0), ("Collision", "", |index| usize::from(index < SIDE))], false),
    ];
    let mut fixture = EditorFixture::new();
    for (index, (layers, is_marker)) in cases.into_iter().enumerate() {
        let name = format!("{index}.tmx");
        write_map(&fixture, &name, layers);
        fixture.open(&name);
        let key = *fixture.map().layers[1].key;
        fixture.tab_mut().view.layer = Some(key);
        for expected in [is_marker, !is_marker] {
            assert_eq!(has_current_layer_flag(fixture.tab(), LayerFlag::Marker), expected, "case {index}");
            assert_eq!(
                fixture.tab_mut().compile_stage().unwrap().marker_layers.contains(&key),
                expected,
                "case {index}"
            );
            toggle_current_layer_flag(&mut fixture.tab_mut(), LayerFlag::Marker);
        }
        assert!(fixture.map().layers[1].properties.0.is_empty());
    }
}

/// Records the left edge of the source rectangle of each tile, and `None` for each other picture.
struct TileOrder(Vec<Option<i32>>);

impl Sink for TileOrder {
    fn quad(&mut self, quad: &Quad) {
        let is_tile = quad.plane_from_unit.translation % 16.0 == dvec2(0.0, 0.0);
        self.0.push(is_tile.then_some(quad.source.min.x));
    }

    fn outline(&mut self, _: &Outline) {}
}

#[test]
fn layers_named_as_above_are_drawn_after_the_player_and_markers_not_at_all() {
    let fixture = EditorFixture::new();
    for name in ["Above Player", "Over2", "fringe"] {
        write_map(
            &fixture,
            "town.tmx",
            &[GROUND, (name, "", |_| 2), ("Collision", "", |index| 3 * usize::from(index == 0))],
        );
        let workspace = Workspace { preset: Some("top-down".into()), ..Workspace::default() };
        let stage = workspace.stage(&fixture.get_path("town.tmx")).unwrap();
        let game = Playthrough::new(stage, Start { at: Some(dvec2(83.0, 83.0)), ..Start::default() });
        let view =
            View { area: Rect::new(dvec2(0.0, 0.0), dvec2(192.0, 192.0)), scale: 1.0, milliseconds: 0, eye: None };
        let mut order = TileOrder(Vec::new());
        GameView { stage: game.stage(), state: game.state(), assets: &workspace.assets, between: 1.0 }
            .draw(&view, &mut order);
        order.0.dedup();
        assert_eq!(order.0, [Some(0), None, Some(16)], "{name}");
        // The map is smaller than the view, so it is enlarged to the height of the canvas.
        assert_eq!(compute_filling_framing(&game, dvec2(1000.0, 672.0), 1.0).zoom, 3.5);
    }
}

/// The perspectives are model-labelled.
#[test]
#[ignore = "needs ../shared/corpus"]
fn the_guess_is_right_on_the_games_of_the_corpus() {
    let cases = [
        ("bevy-ecs-tiled/assets/demo_platformer/demo.tmx", Perspective::SideView),
        ("aaaaxy/assets/maps/level.tmx", Perspective::SideView),
        ("tiny-platformer/level.tmx", Perspective::SideView),
        ("tiled/examples/forest/forest.tmx", Perspective::SideView),
        ("tiled/examples/sticker-knight/map/sandbox.tmx", Perspective::SideView),
        ("tiled/examples/desert.tmx", Perspective::TopDown),
        ("tiled/examples/sewers.tmx", Perspective::TopDown),
        ("tiled/examples/rpg/island.tmx", Perspective::TopDown),
        ("tiled/examples/orthogonal-outside.tmx", Perspective::TopDown),
        ("browserquest/tools/maps/tmx/map.tmx", Perspective::TopDown),
        ("source-of-tales/maps/goldenfields/cave.tmx", Perspective::TopDown),
        ("source-of-tales/maps/goldenfields/casern_north.tmx", Perspective::TopDown),
    ];
    let guess =
        |name: &str| guess_perspective(&Workspace::default().open(&shared(&format!("corpus/{name}"))).unwrap().map);
    assert_eq!(Vec::from_iter(cases.into_iter().filter(|(name, expected)| guess(name) != *expected)), []);
}
