//! Automapping a whole map in the background: on command, and when the file of one of its rule maps changes.

pub mod origin;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::origin::OriginCache;
use crate::automap::{
    CoveredTiles, LimitError, RULES_FILE, RuleMap, RuleSet, SEED_PROPERTY, apply_rules, get_seed, reapply_rules,
    update_for_rules,
};
use crate::editor::Editor;
use crate::editor::control::gestures::commit_transaction;
use crate::editor::document::{DocumentId, EditKind, MapDiff};
use crate::editor::io::refresh::{refresh_files, update_watched_files};
use crate::editor::tasks::TaskKind;
use crate::map::{Map, PropertyValue};

/// Receives the rules of a map once they are loaded.
type RulesCallback = Box<dyn FnOnce(&mut Editor, RuleSet)>;

/// Changes a copy of a map on a background thread.
type MapUpdate = Arc<dyn Fn(&mut Map, &mut CoveredTiles) -> Result<(), LimitError> + Send + Sync>;
/// Runs on the window's thread if a [`MapUpdate`] changed nothing.
type OnUnchanged = Rc<dyn Fn(&mut Editor)>;

#[derive(Default)]
pub struct AutomappingState {
    /// The rules of each open map as their files last had them, with the revision of the assets.
    saved_rules: FxHashMap<DocumentId, (u64, RuleSet)>,
    /// The last error of live automapping that was shown. It is not shown again for each stroke.
    shown_error: Option<String>,
    origin_cache: OriginCache,
}

/// Applies the rules to the selected cells of a tab, or else to all, as one history step.
pub fn automap_tab(editor: &mut Editor, map_id: DocumentId) {
    let Some(tab) = editor.get_tab(map_id) else { return };
    let selection = tab.view.selection.has_cells().then(|| tab.view.selection.blocks().clone());
    run_with_rules(editor, map_id, move |editor, rules| {
        let update: MapUpdate =
            Arc::new(move |map, _| apply_rules(map, &rules, selection.as_deref().map(Vec::as_slice), get_seed(map)));
        let on_unchanged = Rc::new(|editor: &mut Editor| editor.notifications.show_info("The rules changed nothing."));
        start_update(editor, map_id, EditKind::AutoMap, update, on_unchanged);
    });
}

/// Gives a map a new seed, and applies its rules again in place of their earlier output.
pub fn reroll_tab(editor: &mut Editor, map_id: DocumentId) {
    run_with_rules(editor, map_id, move |editor, rules| {
        if !rules.has_random_choices() {
            editor.notifications.show_info("The rules of this map make no random choices.");
            return;
        }
        // Tiled's integer properties have 32 bits.
        let seed = fastrand::i32(1..);
        let update: MapUpdate = Arc::new(move |map, covered_tiles| {
            let previous_map = map.clone();
            map.properties.set(SEED_PROPERTY, PropertyValue::Int(seed.into()));
            reapply_rules(map, &previous_map, &rules, covered_tiles)
        });
        start_update(editor, map_id, EditKind::Reroll, update, Rc::new(|_| {}));
    });
}

/// Calls `callback` with the rules of a tab as the disk has them now, or else shows why it has none.
fn run_with_rules(editor: &mut Editor, map_id: DocumentId, callback: impl FnOnce(&mut Editor, RuleSet) + 'static) {
    if editor.store.get_map(map_id).is_rule_map() {
        editor.notifications.show_info("This is a rule map. Run AutoMap in a map that uses it.");
        return;
    }
    refresh_files(editor, move |editor| wait_for_rules(editor, map_id, Box::new(callback)));
}

fn wait_for_rules(editor: &mut Editor, map_id: DocumentId, callback: RulesCallback) {
    if !editor.store.is_open(map_id) {
        return;
    }
    match editor.store.compile_current_rules(map_id) {
        Ok(rules) if rules.rule_maps.is_empty() => editor.notifications.show_info(format!(
            "This map has no automapping rules. Add an auto-layer, or list rule maps in a {RULES_FILE} beside the map."
        )),
        Ok(rules) => callback(editor, rules),
        Err(error) if error.is_pending => {
            let assets = editor.store.workspace().assets.clone();
            let misses = editor.store.cached_assets().take_misses();
            editor.tasks.spawn(
                TaskKind::LoadAssets,
                move |_| assets.load_misses(misses),
                move |editor, ()| {
                    editor.store.invalidate_assets();
                    update_watched_files(editor);
                    wait_for_rules(editor, map_id, callback);
                },
            );
        }
        Err(error) => editor.notifications.show_error(format!("Nothing was changed. {error}")),
    }
}

/// Runs `update` in the background and makes its result one history step. It is repeated if the map changed meanwhile.
fn start_update(editor: &mut Editor, map_id: DocumentId, kind: EditKind, update: MapUpdate, on_unchanged: OnUnchanged) {
    let original_map = editor.store.get_map(map_id).clone();
    let mut map = Map::clone(&original_map);
    let mut covered_tiles = editor.store.get_covered_tiles(map_id).clone();
    let task_update = update.clone();
    let work = move |_: &_| task_update(&mut map, &mut covered_tiles).map(|()| (map, covered_tiles));
    editor.tasks.spawn(TaskKind::AutoMap, work, move |editor, result| {
        commit_transaction(editor);
        if !editor.store.is_open(map_id) {
            return;
        }
        if !Arc::ptr_eq(&original_map, editor.store.get_map(map_id)) {
            start_update(editor, map_id, kind, update, on_unchanged);
            return;
        }
        let result = result.map_err(|error| format!("Nothing was changed: {error}."));
        let Some((map, covered_tiles)) = editor.notifications.report(result) else { return };
        if MapDiff::new(&original_map, &map).is_empty() {
            on_unchanged(editor);
            return;
        }
        *editor.store.get_covered_tiles(map_id) = covered_tiles;
        if let Some(mut tab) = editor.get_tab_mut(map_id) {
            tab.edit_map(kind, |current_map| *current_map = map);
            tab.commit_transaction();
        }
    });
}

/// The work of each frame: live automapping of the pending transaction, and following the files of rule maps.
pub(in crate::editor) fn update_automapping(editor: &mut Editor) {
    editor.store.set_automaps_while_drawing(editor.settings.automap_while_drawing);
    editor.store.update_automapping();
    if let Some(error) = editor.store.take_automapping_error()
        && editor.automapping.shown_error.replace(error.clone()).as_ref() != Some(&error)
    {
        editor.notifications.show_error(format!("The rules were not applied. {error}"));
    }
    editor.automapping.saved_rules.retain(|id, _| editor.store.is_open(*id));
    for map_id in Vec::from_iter(editor.tabs().map(|tab| tab.id())) {
        follow_rule_files(editor, map_id);
    }
}

/// Updates a map if the file of one of its rule maps has changed, here or in another program.
fn follow_rule_files(editor: &mut Editor, map_id: DocumentId) {
    let revision = editor.store.cached_assets().revision();
    let (checked_revision, known_rules) =
        editor.automapping.saved_rules.entry(map_id).or_insert_with(|| (u64::MAX, RuleSet::default()));
    if std::mem::replace(checked_revision, revision) == revision {
        return;
    }
    let Ok(saved_rules) = editor.store.get_saved_rules(map_id) else { return };
    let Ok(rules) = editor.store.compile_current_rules(map_id) else { return };
    let known_rules = std::mem::replace(known_rules, saved_rules.clone());
    let restore_rule_map = |rule_map: &Arc<RuleMap>| {
        let versions = known_rules.find_rule_map(&rule_map.path).zip(saved_rules.find_rule_map(&rule_map.path));
        versions.filter(|(old, new)| !old.has_same_rules(new)).map_or(rule_map, |(old, _)| old).clone()
    };
    let previous_rules = RuleSet { rule_maps: rules.rule_maps.iter().map(restore_rule_map).collect() };
    let is_unchanged = previous_rules.rule_maps.iter().zip(&rules.rule_maps).all(|(old, new)| Arc::ptr_eq(old, new));
    if is_unchanged || editor.store.get_map(map_id).is_rule_map() {
        return;
    }
    let update: MapUpdate =
        Arc::new(move |map, covered_tiles| update_for_rules(map, &previous_rules, &rules, covered_tiles));
    start_update(editor, map_id, EditKind::AutoMap, update, Rc::new(|_| {}));
}
