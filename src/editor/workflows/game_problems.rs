//! Going to a problem of the whole game, which may lie in a map that is not open.

use super::problems::go_to_problem;
use crate::editor::Editor;
use crate::editor::control::navigation::{show_tab, stop_game};
use crate::editor::io::open::open_map;
use crate::playtest::whole_game::MapPosition;
use crate::playtest::{Location, Problem};

/// Opens the map of `position`, and shows the location of `problem` in it.
pub fn go_to_game_problem(editor: &mut Editor, position: &MapPosition, mut problem: Problem) {
    stop_game(editor);
    open_map(editor, &position.map_path, move |editor, result| {
        let Some(map_id) = editor.notifications.report(result) else { return };
        show_tab(editor, map_id);
        // The search has read its own copy of a closed map, whose objects have other keys.
        if let Location::Object { id, cell, .. } = problem.location {
            let object = editor.store.get_map(map_id).objects().find(|object| object.id == id);
            problem.location =
                object.map_or(Location::Cell(cell), |object| Location::Object { key: *object.key, id, cell });
        }
        go_to_problem(editor, &problem);
    });
}
