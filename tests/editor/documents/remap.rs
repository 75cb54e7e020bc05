//! Remapping tile ids after a tileset's image has gained columns.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use playtile::editor::control::gestures::choose_stamp;
use playtile::editor::control::navigation::show_tab;
use playtile::editor::edit::stamp::Stamp;
use playtile::editor::ids::ActionId;
use playtile::editor::io::refresh::keep_edits;
use playtile::editor::io::remap::remap_project;
use playtile::editor::workflows::problems::find_conflict;
use playtile::map::Gid;
use playtile::project::files;

use crate::fixture::{EditorFixture, HOLLOW, MEADOW, TILESET};

const IMAGE: &str = "game/art/platformer/tiles.png";

/// Returns the content of every file below `directory`.
fn read_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut tree = BTreeMap::new();
    for path in files::list(directory).into_iter().filter(|path| !path.is_symlink()) {
        if path.is_dir() {
            tree.extend(read_tree(&path));
        } else {
            tree.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    tree
}

impl EditorFixture {
    pub fn read_project(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        read_tree(&self.get_path("game"))
    }

    /// Widens the starter's image from 8 to 10 columns.
    pub fn widen_image(&mut self) {
        let old_image = image::open(self.get_path(IMAGE)).unwrap().into_rgba8();
        let mut new_image = image::RgbaImage::new(old_image.width() + 32, old_image.height());
        image::imageops::replace(&mut new_image, &old_image, 0, 0);
        new_image.save(self.get_path(IMAGE)).unwrap();
        self.refresh();
    }

    /// Clicks Remap in the banner of the active tab.
    pub fn accept_remap(&mut self) {
        let offer = self.tab().view.analysis.remap_offer.clone().expect("no remap is offered");
        let map_id = self.id();
        remap_project(self, map_id, offer);
        self.wait_until_idle();
    }

    pub fn paint_gid(&mut self, gid: u32, cell: (i32, i32)) {
        choose_stamp(self, Stamp::from_gid(Gid(gid)));
        self.click(cell);
    }
}

#[test]
fn a_remap_of_open_and_closed_maps_is_one_step_on_disk_too() {
    let mut fixture = EditorFixture::with_starter();
    let pictures = [MEADOW, HOLLOW].map(|path| fixture.render_file(path));
    fixture.paint_gid(11, (3, 3));
    fixture.widen_image();
    let files_before = fixture.read_project();
    fixture.accept_remap();
    let files_after = fixture.read_project();
    assert!([MEADOW, HOLLOW].map(|path| fixture.render_file(path)) == pictures, "{:?}", fixture.list_errors());
    assert!(fixture.get_gid(3, 3) == Gid(13) && fixture.tab().is_modified() && fixture.count_applied_steps() == 2);
    fixture.run_action(ActionId::Undo);
    assert!(fixture.read_project() == files_before && fixture.get_gid(3, 3) == Gid(11));
    fixture.run_action(ActionId::Redo);
    assert!(fixture.read_project() == files_after && fixture.tab().view.analysis.remap_offer.is_none());
    fixture.run_actions(&[ActionId::Undo, ActionId::Undo]);
    assert!(!fixture.tab().is_modified());
    fixture.accept_remap();
    assert!(fixture.read_project() == files_after);
    assert_eq!(fixture.list_errors(), [""; 0]);
}

#[test]
fn undoing_a_remap_waits_for_later_edits_in_the_new_numbering() {
    let (mut fixture, [first_id, second_id]) = EditorFixture::with_two_tabs();
    fixture.widen_image();
    let files_before = fixture.read_project();
    fixture.accept_remap();
    let files_after = fixture.read_project();
    show_tab(&mut fixture, second_id);
    fixture.paint_gid(13, (3, 6));
    show_tab(&mut fixture, first_id);
    fixture.run_action(ActionId::Undo);
    assert!(fixture.read_project() == files_after && fixture.list_errors()[0].contains("hollow.tmx"));
    show_tab(&mut fixture, second_id);
    fixture.run_actions(&[ActionId::Undo, ActionId::Undo]);
    assert!(fixture.read_project() == files_before && fixture.tabs().all(|tab| !tab.is_modified()));
}

#[test]
fn undoing_a_remap_does_not_replace_a_closed_map_that_has_changed_since() {
    let mut fixture = EditorFixture::with_starter();
    fixture.widen_image();
    fixture.accept_remap();
    fixture.replace_in_file(HOLLOW, "\"Scenery\"", "\"Props\"");
    let files_after = fixture.read_project();
    fixture.run_action(ActionId::Undo);
    assert!(fixture.read_project() == files_after && fixture.list_errors()[0].contains("hollow.tmx"));
    assert!(!fixture.tab().is_modified() && fixture.count_applied_steps() == 1);
}

#[test]
fn a_checkout_that_was_remapped_already_is_not_remapped_again() {
    let mut teammate = EditorFixture::with_starter();
    teammate.widen_image();
    teammate.accept_remap();

    let mut fixture = EditorFixture::with_starter();
    let pictures = [MEADOW, HOLLOW].map(|path| fixture.render_file(path));
    fixture.set_tile_class(10, "mine");
    fixture.paint_gid(11, (3, 3));
    for path in [IMAGE, TILESET, MEADOW, HOLLOW] {
        fs::copy(teammate.get_path(path), fixture.get_path(path)).unwrap();
    }
    fixture.refresh();
    for _ in 0..2 {
        let id = find_conflict(fixture.tab()).unwrap().id();
        keep_edits(&mut fixture, id);
    }
    fixture.wait_until_idle();
    assert!(fixture.tab().view.analysis.remap_offer.is_none());
    assert_eq!(fixture.get_tile_class(fixture.id(), 12), "mine");
    assert_eq!(fixture.get_gid(3, 3), Gid(13));
    fixture.paint_gid(0, (3, 3));
    fixture.run_action(ActionId::Save);
    assert!([MEADOW, HOLLOW].map(|path| fixture.render_file(path)) == pictures);
}

#[test]
fn a_stale_offer_or_a_reverted_tileset_does_not_remap_the_maps_again() {
    let mut fixture = EditorFixture::with_starter();
    let old_tileset = fixture.read_file(TILESET);
    let expected_image = fixture.render_file(MEADOW);
    fixture.widen_image();
    let offer = fixture.tab().view.analysis.remap_offer.clone().unwrap();
    let map_id = fixture.id();
    for _ in 0..2 {
        remap_project(&mut fixture, map_id, offer.clone());
    }
    fixture.wait_until_idle();
    let remapped_files = fixture.read_project();
    assert_eq!(fixture.count_applied_steps(), 1);
    assert!(fixture.render_file(MEADOW) == expected_image);
    fs::write(fixture.get_path(TILESET), old_tileset).unwrap();
    fixture.refresh();
    fixture.accept_remap();
    assert!(fixture.read_project() == remapped_files);
}

#[test]
fn a_remap_changes_nothing_if_a_map_is_unreadable() {
    let mut fixture = EditorFixture::with_starter();
    fs::write(fixture.get_path("game/broken.tmx"), "<map").unwrap();
    fixture.widen_image();
    let files_before = fixture.read_project();
    fixture.accept_remap();
    assert!(fixture.read_project() == files_before && fixture.list_errors()[0].contains("broken.tmx"));
}

#[test]
#[cfg(unix)]
fn a_remap_reaches_unused_templates_and_maps_behind_symbolic_links() {
    for opened_path in ["game/a.tmx", "game/world2/linked.tmx"] {
        let mut fixture = EditorFixture::with_copy_of("cases/remap-skips-files");
        std::os::unix::fs::symlink("../art", fixture.get_path("game/world2/art")).unwrap();
        std::os::unix::fs::symlink("a.tmx", fixture.get_path("game/alias.tmx")).unwrap();
        fixture.open(opened_path);
        fixture.accept_remap();
        assert!(fixture.read_file("game/templates/crate.tx").contains("gid=\"5\""));
        for path in ["game/a.tmx", "game/world2/linked.tmx"] {
            assert!(fixture.read_file(path).contains("1,0,0,0,5,"), "{path}");
        }
    }
}

#[test]
fn embedded_tilesets_of_the_same_image_are_remapped_too() {
    let (mut fixture, [first_id, second_id]) = EditorFixture::with_two_tabs();
    show_tab(&mut fixture, second_id);
    fixture.run_actions(&[ActionId::EmbedTileset, ActionId::Save, ActionId::Close]);
    show_tab(&mut fixture, first_id);
    let picture = fixture.render_file(HOLLOW);
    fixture.widen_image();
    fixture.accept_remap();
    assert!(fixture.render_file(HOLLOW) == picture && fixture.read_file(HOLLOW).contains("columns=\"10\""));
}
