//! The editor on files that were not made for it.

use playtile::editor::commands::kinds::set_kind_sprite;
use playtile::editor::ids::{ActionId, ToolId};
use playtile::editor::workflows::history::go_to_history_step;
use playtile::engine::Button;
use playtile::project::read_map;

use crate::fixture::{EditorFixture, encode_map};
use crate::support::{copy_directory, exits_with, shared, tiled};

fn open_copy(project: &str, map: &str) -> EditorFixture {
    let mut fixture = EditorFixture::new();
    copy_directory(&shared("corpus").join(project), &fixture.get_path("copy"));
    fixture.open(fixture.get_path("copy").join(map));
    fixture
}

/// Saves the map, and returns the JSON that Tiled exports from it.
fn save_and_export_with_tiled(fixture: &mut EditorFixture) -> String {
    fixture.run_action(ActionId::Save);
    exits_with(
        0,
        tiled("tiled")
            .args(["--export-map", "json"])
            .arg(fixture.tab().document().path())
            .arg(fixture.get_path("reread.json")),
    );
    assert_eq!(
        read_map(&fixture.get_path("reread.json"), &Default::default()).unwrap().objects().count(),
        fixture.map().objects().count()
    );
    fixture.read_file("reread.json")
}

#[test]
#[ignore = "needs the corpus and Tiled"]
fn browserquest_takes_a_zone_with_a_small_diff() {
    let mut fixture = open_copy("browserquest", "tools/maps/tmx/map.tmx");
    let before = fixture.read_file("copy/tools/maps/tmx/map.tmx");
    assert_eq!(fixture.tab().view.analysis.suggested_preset, Some("browserquest"));
    fixture.run_action(ActionId::Tool(ToolId::Zone));
    fixture.drag((20, 200), (24, 203));
    assert!(save_and_export_with_tiled(&mut fixture).contains("\"goal\""));
    let new_lines: Vec<_> = fixture
        .read_file("copy/tools/maps/tmx/map.tmx")
        .lines()
        .filter(|line| !before.contains(line))
        .map(str::to_owned)
        .collect();
    assert!(new_lines.len() <= 3, "{new_lines:#?}");
}

#[test]
#[ignore = "needs the corpus and Tiled"]
fn the_tiny_platformer_plays_after_one_click_and_takes_a_foreign_sprite() {
    let mut fixture = open_copy("tiny-platformer", "level.tmx");
    fixture.run_action(ActionId::SolidLayer);
    fixture.run_action(ActionId::Play);
    fixture.hold_buttons(&[Button::Right], 90);
    assert!(fixture.get_game_state().player().is_some_and(|player| player.on_ground && player.is_alive()));
    fixture.run_action(ActionId::Stop);
    fixture.open(shared("corpus/phaser3-tilemap-pack/assets/atlas.json"));
    let project = fixture.tab().project().clone();
    let (name, clip) = project.sprites.clips.last().unwrap();
    assert_eq!(project.sprites.atlases[clip.atlas].0, "atlas");
    set_kind_sprite(&mut fixture.tab_mut(), "player", name);
    assert!(
        save_and_export_with_tiled(&mut fixture).contains("solid")
            && fixture.read_file("copy/playtile.json").contains(name.as_str())
    );
}

#[test]
#[ignore = "needs the corpus"]
fn edits_to_every_map_undo_to_what_was_read() {
    for (seed, path) in (0..).zip(playtile::project::find_map_files(&shared("corpus")).unwrap()) {
        let mut fixture = EditorFixture::new();
        let mut random = fastrand::Rng::with_seed(seed);
        fixture.open(&path);
        let Some(initial_bytes) = fixture.active_tab().map(|tab| encode_map(tab.map())) else { continue };
        for _ in 0..30 {
            crate::undo::apply_random_edit(&mut fixture, &mut random);
        }
        playtile::format::read_map(&encode_map(fixture.map())).unwrap();
        let map_id = fixture.id();
        go_to_history_step(&mut fixture, map_id, 0);
        assert!(encode_map(fixture.map()) == initial_bytes, "{}", path.display());
    }
}
