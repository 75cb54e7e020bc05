//! Frame times of strokes with live automapping: Source of Tales' rules on a map of 1024×1024 cells.

#[path = "../support/automap_maps.rs"]
mod automap_maps;

use egui::PointerButton;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::ActionId;
use playtile::editor::update::wait_until_idle;
use playtile::geometry::IVec2;
use playtile::map::Gid;

use self::automap_maps::{copy_game, write_repeated_map};
use crate::frames::{WINDOW_CENTER, WindowFixture};
use crate::times::heading;

pub fn measure_live_strokes() {
    let directory = tempfile::tempdir().unwrap();
    copy_game(directory.path());
    let mut window = WindowFixture::open(&write_repeated_map(directory.path(), 1024, "repeated.tmx"));
    window.run_action(ActionId::AutoMap);
    wait_until_idle(&mut window.app.editor);
    window.run_action(ActionId::AutoMapWhileDrawing);
    let initial_layers = window.tab().map().layers.clone();
    let mut gids = [Gid(1), Gid(2), Gid(3)].into_iter().cycle();
    let times = window.measure_at_each_zoom(|window| {
        window.tab_mut().view.tool_options.stamp = Stamp::from_tiles(gids.next().map(|gid| (IVec2::ZERO, gid)));
        window.drag(WINDOW_CENTER, PointerButton::Primary)
    });
    assert!(window.tab().map().layers[1..] != initial_layers[1..], "the strokes changed no output layer");
    heading(&["A frame", "Median", "99th percentile", "Longest"]);
    times.row("1024×1024, painting with live automapping");
}
