//! Documents that several tabs share, their history, and their files.

mod layering;
mod random_sessions;
mod recovery;
mod reloading;
mod remap;
mod save_as;
mod sharing;

use playtile::editor::commands::tilesets::edit_tileset;
use playtile::editor::control::navigation::show_tab;
use playtile::editor::document::DocumentId;
use playtile::project::Stage;

use crate::fixture::{EditorFixture, HOLLOW};
use crate::support::{copy_directory, in_tree};

impl EditorFixture {
    /// Opens both levels of the starter, with the first in front, and returns their ids.
    fn with_two_tabs() -> (Self, [DocumentId; 2]) {
        let mut fixture = Self::with_starter();
        let first_id = fixture.id();
        fixture.open(HOLLOW);
        let second_id = fixture.id();
        show_tab(&mut fixture, first_id);
        (fixture, [first_id, second_id])
    }

    /// Copies a directory of `tests` to `game`, and opens nothing.
    fn with_copy_of(test_directory: &str) -> Self {
        let fixture = Self::new();
        copy_directory(&in_tree("tests").join(test_directory), &fixture.get_path("game"));
        fixture
    }

    /// Sets the class of a tile of the active tab's first tileset, as one transaction.
    fn set_tile_class(&mut self, tile_id: u32, class: &str) {
        let mut tab = self.tab_mut();
        edit_tileset(&mut tab, 0, |tileset| tileset.tiles.edit(tile_id, |tile| tile.class = class.into()));
        tab.commit_transaction();
    }

    fn get_tile_class(&self, map_id: DocumentId, tile_id: u32) -> &str {
        self.store().get_map(map_id).tilesets[0].tileset.tiles.get(tile_id).map_or("", |tile| &tile.class)
    }

    /// Sets a number under `world` in the active tab's project, as one transaction.
    fn get_gravity(&self, map_id: DocumentId) -> f64 {
        Stage::world(self.store().get_map(map_id), self.store().get_project(map_id)).gravity
    }
}
