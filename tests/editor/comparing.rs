//! Comparing a tab with another version, and resolving the conflicts of a merge.

use std::fs;
use std::process::Command;

use playtile::editor::ids::ActionId;
use playtile::editor::view::comparison::ComparedItem;
use playtile::editor::workflows::comparison::{
    MergeSide, resolve_conflicts, revert_change, select_compared_item, show_conflicts,
};
use playtile::geometry::ivec2;
use playtile::map::Gid;
use playtile::project::merge_conflicts::list_conflict_markers;

use crate::fixture::{EditorFixture, MEADOW};
use crate::support::{exits_with, playtile};

impl EditorFixture {
    pub fn list_change_descriptions(&mut self) -> Vec<String> {
        self.wait_until_idle();
        self.tab().view.comparison.change_list.changes.iter().map(|change| change.format_description()).collect()
    }
}

#[test]
fn the_list_follows_edits_and_a_change_is_reverted_in_one_step() {
    let mut fixture = EditorFixture::with_starter();
    fixture.run_action(ActionId::CompareWithFile);
    fixture.submit_path(MEADOW);
    assert_eq!(fixture.list_change_descriptions(), [""; 0]);
    fixture.click((3, 3));
    fixture.click((30, 3));
    assert_eq!(fixture.list_change_descriptions().len(), 2);
    let part = fixture.tab().view.comparison.change_list.changes[1].part.clone();
    select_compared_item(&mut fixture.tab_mut(), ComparedItem::Change(part.clone()));
    fixture.wait_until_idle();
    let preview_area = fixture.tab().view.comparison.preview.as_ref().unwrap().area;
    assert_eq!(preview_area.min.as_ivec2(), ivec2(30, 3) * 16);
    revert_change(&mut fixture.tab_mut(), &part);
    assert_eq!([fixture.get_gid(3, 3), fixture.get_gid(30, 3)], [Gid(1), Gid::EMPTY]);
    assert_eq!(fixture.list_change_descriptions().len(), 1);
    fixture.run_action(ActionId::Undo);
    assert_eq!(fixture.get_gid(30, 3), Gid(1));
}

#[test]
#[ignore = "needs git"]
fn a_saved_edit_differs_from_the_last_commit() {
    let mut fixture = EditorFixture::with_starter();
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        let mut command = Command::new("git");
        command.current_dir(fixture.get_path("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        exits_with(0, command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(arguments));
    }
    fixture.click((3, 3));
    fixture.run_actions(&[ActionId::Save, ActionId::CompareWithCommit]);
    let descriptions = fixture.list_change_descriptions();
    assert!(descriptions.len() == 1 && descriptions[0].contains("at 3,3 added"), "{descriptions:?}");
}

#[test]
fn conflicts_are_resolved_one_by_one() {
    let mut fixture = EditorFixture::with_starter();
    fs::copy(fixture.get_path(MEADOW), fixture.get_path("game/base.tmx")).unwrap();
    for (gid, name) in [(2, "game/theirs.tmx"), (3, "game/ours.tmx")] {
        for cell in [(3, 3), (30, 3)] {
            fixture.paint_gid(gid, cell);
        }
        fixture.run_action(ActionId::Save);
        fs::copy(fixture.get_path(MEADOW), fixture.get_path(name)).unwrap();
    }
    exits_with(
        1,
        playtile().current_dir(fixture.get_path("game")).args(["merge", "base.tmx", "meadow.tmx", "theirs.tmx"]),
    );
    fixture.refresh();
    show_conflicts(&mut fixture);
    for side in [MergeSide::Theirs, MergeSide::Ours] {
        fixture.wait_until_idle();
        let comparison = &fixture.tab().view.comparison;
        let Some(ComparedItem::Conflict(key)) = comparison.selected_item else { panic!("no conflict is selected") };
        assert!(comparison.preview.is_some());
        resolve_conflicts(&mut fixture, Some(key), side);
    }
    assert_eq!([fixture.get_gid(3, 3), fixture.get_gid(30, 3)], [Gid(2), Gid(3)]);
    fixture.run_action(ActionId::Save);
    assert!(!fixture.read_file(MEADOW).contains("conflict"));
    fixture.run_action(ActionId::Undo);
    assert_eq!(list_conflict_markers(fixture.map()).count(), 1);
}
