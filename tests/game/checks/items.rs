//! Goals, locks and machines that wait for an item or a signal.

use std::path::Path;
use std::sync::{Arc, Mutex};

use playtile::playtest::check;
use playtile::playtest::check::ProblemCode::*;
use playtile::project::index::ProjectIndexCache;
use playtile::project::{LoadedMap, MapOverlay, Result, Workspace};
use serde_json::json;

use super::{assert_clean, assert_only_problem, assert_reports, create_level_with};
use crate::extremes::SingleMapOverlay;
use crate::level_builder::{FIRST, LevelBuilder};

fn create_level_needing_key() -> LevelBuilder {
    create_level_with("goal", json!({ "needs": "key" }))
}

#[test]
fn an_item_that_nothing_gives_is_reported() {
    assert_reports(create_level_needing_key(), MissingItem, "`goal` needs the item `key`");
    assert_reports(create_level_with("lock", json!({})), MissingItem, "`lock` needs the item `key`");
    let wrong_case = create_level_with("lock", json!({ "lock.key": "Key" })).put("key", 5, 10, json!({}));
    assert_reports(wrong_case, MissingItem, "Did you mean `key`?");
    // The kind that drops the key is not in the map.
    assert_reports(
        create_level_needing_key().traits("walker", json!({ "enemy": { "drops": "key" } })),
        MissingItem,
        "`key`",
    );
}

#[test]
fn every_source_of_an_item_counts() {
    let with_source = |class, properties| create_level_needing_key().put(class, 20, 10, properties);
    assert_clean(with_source("key", json!({})));
    assert_clean(with_source("coin", json!({ "pickup.item": "key" })));
    assert_clean(with_source("bonus", json!({ "contents": "key" })));
    assert_clean(with_source("walker", json!({ "enemy.drops": "key" })));
    assert_clean(with_source("spawner", json!({ "kind": "key" })));
    assert_clean(with_source("spawner", json!({ "kind": "walker", "enemy.drops": "key" })));
    assert_clean(with_source("guarded", json!({ "reward": "key" })));
    let chain = json!({ "entities": { "shell": { "traits": { "enemy": { "drops": "bonus" } } }, "bonus": { "fields": { "contents": { "default": "key" } } } } });
    assert_clean(with_source("shell", json!({})).rules(chain));
    let locked_field = LevelBuilder::field("adventure").put("lock", 9, 9, json!({}));
    assert_clean(locked_field.put("chest", 5, 5, json!({ "items": "gem, key" })));
}

#[test]
fn what_waits_for_a_signal_needs_a_trigger() {
    let waiting_objects = [
        ("lock", json!({ "lock.key": "" })),
        ("platform", json!({ "follow_path.waits": true })),
        ("spawner", json!({ "kind": "coin", "spawner.waits": true })),
    ];
    for (class, properties) in waiting_objects {
        let level = create_level_with(class, properties);
        assert_reports(level.clone(), NoTrigger, class);
        assert_clean(level.put("trigger", 5, 10, json!({ "target": FIRST })));
    }
    let lock_in_area = create_level_with("lock", json!({})).zone("", [8, 8, 3, 3], json!({}));
    assert_clean(lock_in_area.put("guarded", 5, 10, json!({ "target": FIRST + 1 })));
}

#[test]
fn items_of_other_maps_count_and_follow_edits() {
    let directory = tempfile::tempdir().unwrap();
    let workspace = Workspace::default();
    let loaded = workspace.open(&create_level_needing_key().save(directory.path(), "castle.tmx")).unwrap();
    let cave_path = LevelBuilder::flat().save(directory.path(), "cave.tmx");
    let cave_without_key = workspace.open(&cave_path).unwrap();
    assert_only_problem(&check(&loaded, &workspace), MissingItem, "`key`");

    create_level_with("key", json!({})).save(directory.path(), "cave.tmx");
    assert_eq!(check(&loaded, &workspace), []);

    let with_unsaved_edit =
        Workspace { overlay: Some(Arc::new(SingleMapOverlay(cave_without_key))), ..workspace.clone() };
    assert_only_problem(&check(&loaded, &with_unsaved_edit), MissingItem, "`key`");
}

/// Counts the maps that are opened and the cached summaries that are validated, and changes nothing.
#[derive(Default)]
struct CountingOverlay {
    open_count: Mutex<usize>,
    validation_count: Mutex<usize>,
}

impl MapOverlay for CountingOverlay {
    fn open_map(&self, workspace: &Workspace, path: &Path) -> Result<LoadedMap> {
        *self.open_count.lock().unwrap() += 1;
        workspace.open(path)
    }

    fn affects_map(&self, _: &Path) -> bool {
        *self.validation_count.lock().unwrap() += 1;
        false
    }
}

#[test]
fn checking_every_map_reads_each_other_map_once() {
    const MAP_COUNT: usize = 8;
    let directory = tempfile::tempdir().unwrap();
    let save_map = |index| create_level_needing_key().save(directory.path(), &format!("{index}.tmx"));
    let paths: Vec<_> = (0..MAP_COUNT).map(save_map).collect();
    for (cache, expected_validation_count) in
        [(ProjectIndexCache::default(), MAP_COUNT * MAP_COUNT), (ProjectIndexCache::frozen(), MAP_COUNT)]
    {
        let overlay = Arc::new(CountingOverlay::default());
        let workspace =
            Workspace { overlay: Some(overlay.clone()), project_index: cache.into(), ..Workspace::default() };
        for path in &paths {
            assert_only_problem(&check(&workspace.open(path).unwrap(), &workspace), MissingItem, "`key`");
        }
        assert_eq!(*overlay.open_count.lock().unwrap(), 2 * MAP_COUNT);
        assert_eq!(*overlay.validation_count.lock().unwrap(), expected_validation_count);
    }
}

#[test]
fn a_frozen_cache_opens_a_hub_once_for_all_its_neighbors() {
    let directory = tempfile::tempdir().unwrap();
    let add_door = |level: LevelBuilder, _| level.put("door", 9, 10, json!({ "map": "room.tmx" }));
    (0..32).fold(LevelBuilder::flat(), add_door).save(directory.path(), "hub.tmx");
    let room_path = create_level_with("door", json!({ "map": "hub.tmx" })).save(directory.path(), "room.tmx");
    let room = Workspace::default().open(&room_path).unwrap();
    let overlay = Arc::new(CountingOverlay::default());
    let project_index = ProjectIndexCache::frozen().into();
    let workspace = Workspace { overlay: Some(overlay.clone()), project_index, ..Workspace::default() };
    for _ in 0..3 {
        assert_eq!(check(&room, &workspace), []);
    }
    assert_eq!(*overlay.open_count.lock().unwrap(), 1);
}
