//! The edits that the rule editor makes.

use super::{AutoLayer, Condition, MAX_REACH, Output, PatternRule, RuleGroup, RuleIndex};
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::Gid;

impl Output {
    /// Creates an output from a block of tiles, with the middle of its bottom row on the cell under test. Tiles beyond
    /// [`MAX_REACH`] are dropped.
    pub fn from_stamp(tiles: impl IntoIterator<Item = (IVec2, Gid)>) -> Self {
        let stamp = Self::new(tiles);
        let bounds = stamp.get_bounds();
        let anchor = ivec2(bounds.min.x + (bounds.size().x - 1) / 2, bounds.max.y - 1);
        let tiles = stamp.tiles.into_iter().map(|(cell, gid)| (cell - anchor, gid));
        Self::new(tiles.filter(|(offset, _)| offset.abs().max_element() <= MAX_REACH))
    }

    /// Returns the bounding block of its tiles.
    pub fn get_bounds(&self) -> IRect {
        self.tiles.keys().map(|offset| IRect::new(*offset, IVec2::ONE)).fold(IRect::default(), IRect::union)
    }

    /// Moves its tiles by `shift`, unless that takes one beyond [`MAX_REACH`].
    pub fn translate(&mut self, shift: IVec2) {
        if self.tiles.keys().all(|offset| (*offset + shift).abs().max_element() <= MAX_REACH) {
            self.tiles = self.tiles.iter().map(|(offset, gid)| (*offset + shift, *gid)).collect();
        }
    }
}

impl PatternRule {
    /// Advances the cell at `offset` from ignored to "must be `tile`", "must not be `tile`" and back to ignored. A
    /// condition on another tile counts as ignored. `None` stands for any tile.
    pub fn cycle_condition(&mut self, offset: IVec2, tile: Option<Gid>) {
        match self.pattern.remove(&offset) {
            Some(condition) if condition == Condition::must_not(tile) => None,
            Some(condition) if condition == Condition::must(tile) => {
                self.pattern.insert(offset, Condition::must_not(tile))
            }
            _ => self.pattern.insert(offset, Condition::must(tile)),
        };
    }

    /// Adds `tile` to the tiles of the condition at `offset`, or removes it from them.
    pub fn toggle_condition_tile(&mut self, offset: IVec2, tile: Gid) {
        let condition = self.pattern.entry(offset).or_insert(Condition::must(None));
        if !condition.tiles.contains(&tile) {
            condition.tiles.push(tile);
        } else if condition.tiles.len() > 1 {
            condition.tiles.retain(|other| *other != tile);
        } else {
            self.pattern.remove(&offset);
        }
    }

    /// Replaces the tiles of the output at `index` by those of `output`, or appends that if there is none.
    pub fn set_output(&mut self, index: usize, output: Output) {
        match self.outputs.get_mut(index) {
            Some(existing) => existing.tiles = output.tiles,
            None => self.outputs.push(output),
        }
    }
}

impl AutoLayer {
    /// Inserts `rule` at `index`, or at the nearest valid one, which it returns. The first rule gets a new group.
    pub fn insert_rule(&mut self, index: RuleIndex, rule: PatternRule) -> RuleIndex {
        if self.groups.is_empty() {
            self.groups.push(RuleGroup::new("Rules", Vec::new()));
        }
        let group_index = index.group.min(self.groups.len() - 1);
        let rules = &mut self.groups[group_index].rules;
        let rule_index = index.rule.min(rules.len());
        rules.insert(rule_index, rule);
        RuleIndex { group: group_index, rule: rule_index }
    }

    /// Removes and returns the rule at `index`.
    pub fn remove_rule(&mut self, index: RuleIndex) -> Option<PatternRule> {
        self.get_rule(index)?;
        Some(self.groups[index.group].rules.remove(index.rule))
    }

    /// Moves the rule at `source` in front of the one at `target`, or to the end of that group. Returns its new index.
    pub fn move_rule(&mut self, source: RuleIndex, mut target: RuleIndex) -> Option<RuleIndex> {
        let rule = self.remove_rule(source)?;
        if source.group == target.group && source.rule < target.rule {
            target.rule -= 1;
        }
        Some(self.insert_rule(target, rule))
    }

    /// Moves the group at `source` in front of the one at `target`, or to the end. Returns its new index.
    pub fn move_group(&mut self, source: usize, target: usize) -> Option<usize> {
        self.groups.get(source)?;
        let group = self.groups.remove(source);
        let index = (target - usize::from(source < target)).min(self.groups.len());
        self.groups.insert(index, group);
        Some(index)
    }

    /// Returns the distinct tiles that the patterns name, in ascending order.
    pub fn list_pattern_tiles(&self) -> Vec<Gid> {
        let conditions = self.rules().flat_map(|rule| rule.pattern.values());
        let mut gids = Vec::from_iter(conditions.flat_map(|condition| &condition.tiles).copied());
        gids.sort_unstable();
        gids.dedup();
        gids
    }
}
