//! Live automapping: the output of rules follows each edit of their input or of the rules, in the same transaction.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::DocumentStore;
use crate::automap::{CoveredTiles, LimitError, RuleMap, RuleSet, reapply_rules, update_for_edit, update_for_rules};
use crate::editor::document::{DocumentContent, DocumentId, EditKind, EditStep, MapDiff, Snapshot};
use crate::map::Map;

#[derive(Default)]
pub(super) struct LiveAutomapping {
    /// Whether all rules are live, and not only those of auto-layers.
    is_enabled: bool,
    pub covered_tiles: FxHashMap<DocumentId, CoveredTiles>,
    /// Why an edit was not automapped, until that is reported.
    error: Option<String>,
}

/// Returns whether rules react to an edit of this kind. These restore or renumber cells, or apply rules themselves.
fn triggers_rules(kind: EditKind) -> bool {
    use EditKind::{AutoMap, LocateFile, RecoverEdits, Reload, RemapTiles, Reroll, ReserveTileIds};
    !matches!(kind, AutoMap | Reroll | Reload | RecoverEdits | LocateFile | RemapTiles | ReserveTileIds)
}

impl DocumentStore {
    /// Sets whether all rules are applied while drawing. Those of auto-layers always are.
    pub fn set_automaps_while_drawing(&mut self, is_enabled: bool) {
        self.automapping.is_enabled = is_enabled;
    }

    /// Returns why an edit was not automapped, if one was not since the last call.
    pub fn take_automapping_error(&mut self) -> Option<String> {
        self.automapping.error.take()
    }

    /// Returns the tiles that live updates of the map `map_id` have overwritten.
    pub fn get_covered_tiles(&mut self, map_id: DocumentId) -> &mut CoveredTiles {
        self.automapping.covered_tiles.entry(map_id).or_default()
    }

    /// Brings the output of rules in all open maps up to date with the edits of the pending transaction, as part of it.
    /// [`Self::commit_transaction`] calls it too.
    pub fn update_automapping(&mut self) {
        let Some(pending) = self.pending.as_ref().filter(|pending| triggers_rules(pending.step.kind)) else { return };
        let step = pending.step;
        let mut previous_snapshots = FxHashMap::default();
        for (id, before) in pending.before.iter().filter(|(_, before)| before.content.as_map().is_some()) {
            let snapshot = pending.automapped.get(id).unwrap_or(before);
            if snapshot.revision != self.documents[id].current.revision {
                previous_snapshots.insert(*id, snapshot.clone());
            }
        }
        if previous_snapshots.is_empty() {
            return;
        }
        let has_rule_edit = previous_snapshots.keys().any(|id| self.get_map(*id).is_rule_map());
        let mut map_ids = Vec::from_iter(previous_snapshots.keys().copied());
        map_ids.extend(self.open_maps.keys().filter(|id| has_rule_edit && !previous_snapshots.contains_key(id)));
        map_ids.retain(|id| !self.get_map(*id).is_rule_map());
        map_ids.sort();
        for map_id in map_ids {
            if let Err(error) = self.update_map_output(step, map_id, &previous_snapshots) {
                self.automapping.error = Some(error);
            }
        }
        if let Some(pending) = &mut self.pending {
            pending.automapped = pending.before.keys().map(|id| (*id, self.documents[id].current.clone())).collect();
        }
    }

    /// Updates one map for the differences between `previous_snapshots` and the current documents.
    fn update_map_output(
        &mut self,
        step: EditStep,
        map_id: DocumentId,
        previous_snapshots: &FxHashMap<DocumentId, Snapshot>,
    ) -> Result<(), String> {
        let previous_map = previous_snapshots.get(&map_id).and_then(|snapshot| snapshot.content.as_map());
        let rules = match self.get_rules(map_id) {
            Ok(rules) if rules.rule_maps.is_empty() => return Ok(()),
            Ok(rules) => rules,
            Err(error) if self.automapping.is_enabled && !error.is_pending && previous_map.is_some() => {
                return Err(error.to_string());
            }
            Err(_) => return Ok(()),
        };
        let is_enabled = self.automapping.is_enabled;
        // An edit of any rule map from this map's tab is meant to show in it.
        let previous_rules = self.restore_rule_maps(&rules, previous_snapshots, is_enabled || step.origin == map_id);
        let original_map = self.get_map(map_id).clone();
        let mut map = Map::clone(&original_map);
        let covered_tiles = self.get_covered_tiles(map_id);
        let mut update_map = || -> Result<(), LimitError> {
            if let Some(previous_map) = previous_map.filter(|previous_map| has_same_gids(previous_map, &map)) {
                let moves_cells = matches!(step.kind, EditKind::ResizeMap | EditKind::CropMap);
                let live_rules = previous_rules.filter_rule_maps(|it| it.is_auto_layer() || is_enabled && !moves_cells);
                if moves_cells {
                    reapply_rules(&mut map, &original_map, &live_rules, covered_tiles)?;
                } else {
                    update_for_edit(&mut map, previous_map, &live_rules, covered_tiles)?;
                }
            }
            update_for_rules(&mut map, &previous_rules, &rules, covered_tiles)
        };
        update_map().map_err(|error| error.to_string())?;
        if !MapDiff::new(&original_map, &map).is_empty() {
            self.edit_content(step, map_id, |content| *content = DocumentContent::Map(Arc::new(map)));
        }
        Ok(())
    }

    /// Returns `rules` with the rule maps as they were in `snapshots`: all, or else only those of auto-layers. A version
    /// with errors is replaced by the saved one, or else left out.
    fn restore_rule_maps(
        &self,
        rules: &RuleSet,
        snapshots: &FxHashMap<DocumentId, Snapshot>,
        restores_all: bool,
    ) -> RuleSet {
        let restore_rule_map = |rule_map: &Arc<RuleMap>| {
            let document = self.find_rule_document(&rule_map.path).filter(|_| restores_all || rule_map.is_auto_layer());
            let Some((document, snapshot)) = document.and_then(|it| Some((it, snapshots.get(&it.id)?))) else {
                return Some(rule_map.clone());
            };
            [snapshot, &document.saved].into_iter().find_map(|snapshot| {
                let source = snapshot.content.as_map()?.clone();
                RuleMap::compile(&document.path, source, self.cached_assets()).ok().map(Arc::new)
            })
        };
        RuleSet { rule_maps: rules.rule_maps.iter().filter_map(restore_rule_map).collect() }
    }
}

/// Whether a gid means the same tile in both maps, as far as both have it.
fn has_same_gids(left: &Map, right: &Map) -> bool {
    left.tilesets.iter().zip(&right.tilesets).all(|(left, right)| left.first_gid == right.first_gid)
}
