//! Compiling the input layers within one rule to conditions.

use indexmap::IndexMap;

use super::layers::InputGroup;
use super::{Compiler, RuleCell};
use crate::automap::rule::{CellTest, Condition, Pattern};
use crate::automap::{Diagnostic, MatchType};
use crate::geometry::IVec2;

/// What the layers of an [`InputGroup`] say about one cell.
#[derive(Default)]
struct CellPatterns {
    allowed: Vec<Pattern>,
    forbidden: Vec<Pattern>,
    has_ignore_tile: bool,
}

impl Compiler<'_> {
    /// Returns the tests of one input index, with offsets from `origin`. Returns `None` if they can never pass, or if
    /// the layers of that index are blank in `cells`.
    pub(super) fn compile_input(
        &mut self,
        groups: &IndexMap<usize, InputGroup>,
        cells: &[IVec2],
        origin: IVec2,
        is_legacy: bool,
    ) -> Result<Option<Vec<CellTest>>, Diagnostic> {
        let mut tests = Vec::new();
        let mut has_ignore_tile = false;
        for (&layer_index, group) in groups {
            let used_patterns = self.list_used_patterns(group, cells)?;
            for &cell in cells {
                let cell_patterns = self.read_patterns(group, cell, &used_patterns, is_legacy)?;
                let CellPatterns { allowed, forbidden, .. } = &cell_patterns;
                has_ignore_tile |= cell_patterns.has_ignore_tile;
                let is_negated = allowed.is_empty();
                let mut patterns = if is_negated { forbidden } else { allowed }.clone();
                if patterns.is_empty() {
                    continue;
                }
                patterns.retain(|pattern| is_negated || !forbidden.contains(pattern));
                if patterns.is_empty() {
                    if let Some((layer, _)) = group.forbidden.first().or(group.required.first()) {
                        self.add_warning(
                            layer,
                            Some(cell),
                            "the input never matches: it requires a tile that it forbids",
                        );
                    }
                    return Ok(None);
                }
                patterns.sort_unstable();
                patterns.dedup();
                let condition = Condition { layer_index, patterns, is_negated };
                let (condition_index, _) = self.rule_map.conditions.insert_full(condition);
                tests.push(CellTest { offset: cell - origin, condition_index });
            }
        }
        // The most selective tests come first, so that most rows are rejected after one.
        tests.sort_by_key(|test| {
            let condition = &self.rule_map.conditions[test.condition_index];
            (condition.accepts_empty(), condition.is_negated)
        });
        Ok((has_ignore_tile || !tests.is_empty()).then_some(tests))
    }

    /// Returns what `Other` excludes: the tiles of the `input` layers in `cells`, and `Empty` if they have it.
    fn list_used_patterns(&mut self, group: &InputGroup, cells: &[IVec2]) -> Result<Vec<Pattern>, Diagnostic> {
        let mut patterns = Vec::new();
        for (layer, options) in &group.required {
            for &cell in cells {
                match self.read_cell(layer, cell)? {
                    RuleCell::Tile(tile) => {
                        patterns.push(Pattern { tile: Some(tile), ignored_flags: options.ignored_flags })
                    }
                    RuleCell::Special(MatchType::Empty) => patterns.push(Pattern::default()),
                    RuleCell::Special(_) | RuleCell::Blank => {}
                }
            }
        }
        patterns.sort_unstable();
        patterns.dedup();
        Ok(patterns)
    }

    fn read_patterns(
        &mut self,
        group: &InputGroup,
        cell: IVec2,
        used_patterns: &[Pattern],
        is_legacy: bool,
    ) -> Result<CellPatterns, Diagnostic> {
        let mut patterns = CellPatterns::default();
        let CellPatterns { allowed, forbidden, has_ignore_tile } = &mut patterns;
        let mut has_negate_tile = false;
        for (layers, is_inverted) in [(&group.required, false), (&group.forbidden, true)] {
            let (positive, negative) =
                if is_inverted { (&mut *forbidden, &mut *allowed) } else { (&mut *allowed, &mut *forbidden) };
            for (layer, options) in layers {
                let ignored_flags = options.ignored_flags;
                match self.read_cell(layer, cell)? {
                    RuleCell::Blank if options.matches_empty => positive.push(Pattern { tile: None, ignored_flags }),
                    RuleCell::Blank => {}
                    RuleCell::Tile(tile) => positive.push(Pattern { tile: Some(tile), ignored_flags }),
                    RuleCell::Special(MatchType::Empty) => positive.push(Pattern::default()),
                    RuleCell::Special(MatchType::NonEmpty) => negative.push(Pattern::default()),
                    RuleCell::Special(MatchType::Other) => negative.extend(used_patterns),
                    RuleCell::Special(MatchType::Negate) => has_negate_tile = true,
                    RuleCell::Special(MatchType::Ignore) => *has_ignore_tile = true,
                }
            }
        }
        // In a legacy rule, a blank cell of the region stands for any tile that the rule does not use.
        if is_legacy && allowed.is_empty() && group.forbidden.is_empty() {
            forbidden.extend(used_patterns);
            forbidden.push(Pattern::default());
        }
        if has_negate_tile {
            std::mem::swap(allowed, forbidden);
        }
        Ok(patterns)
    }
}
