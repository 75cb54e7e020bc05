//! Auto-layers whose rules run one after another, as LDtk's do.
//!
//! Tiled has no notation for stopping at the first match, or for a value outside the map that differs between rules.
//! Both are expressed through two hidden layers, with `MatchInOrder`. Patterns are matched against a copy of the input
//! layer in which empty cells hold a marker, so that an empty cell of the copy means "outside the map". A rule that
//! stops later ones marks its cell on a second layer, on which every rule requires an empty cell.

use super::write::{LayerRole, RuleTiles};
use super::{AutoLayer, Condition, MAX_REACH, PatternRule};
use crate::automap::MatchType;
use crate::geometry::IVec2;
use crate::map::{Gid, Map, Name, STATE_LAYER_CLASS};

const COPY_SUFFIX: &str = " (cell copy)";
const MATCHED_SUFFIX: &str = " (matched)";
/// The commented-out tile layer that has [`PatternRule::outside`] at the centre of each rule.
pub(super) const OUTSIDE_LAYER: &str = "//outside";

/// Makes the rules of an [`AutoLayer`] run in order of priority, with [`PatternRule::stops_later_rules`],
/// [`PatternRule::outside`] and [`PatternRule::masks`].
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    /// The label of the rules, with which the names of the layers that they write start.
    pub name: Name,
    /// A tile that has no meaning in the game and is no cell type.
    pub marker: Gid,
}

/// A condition on another layer, at the cell under test.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// The name of a tile layer. One that the level lacks counts as empty.
    pub layer: Name,
    /// Whether the cell must be empty, instead of holding any tile.
    pub is_negated: bool,
}

impl Sequence {
    /// Returns the name of the hidden copy of the input layer.
    pub fn get_copy_layer(&self) -> Name {
        format!("{}{COPY_SUFFIX}", self.name).into()
    }

    /// Returns the name of the hidden layer that marks the cells in which a rule has stopped later ones.
    pub fn get_matched_layer(&self) -> Name {
        format!("{}{MATCHED_SUFFIX}", self.name).into()
    }

    /// Reads the sequence of `rule_map`, if it has one.
    pub fn from_rule_map(rule_map: &Map) -> Option<Self> {
        let mut state_layers = rule_map.layers.iter().filter(|layer| layer.class == STATE_LAYER_CLASS);
        state_layers.find_map(|layer| {
            let name = layer.name.strip_prefix("output_")?.strip_suffix(COPY_SUFFIX)?.into();
            // The clearing rule writes the marker at the centre of the first square.
            let grid = layer.grid()?;
            let marker = (1..=MAX_REACH).map(|radius| grid.get(IVec2::splat(radius))).find(|gid| !gid.is_empty())?;
            Some(Self { name, marker })
        })
    }

    /// Returns the rules that build the copy, after the clearing rule has filled it with the marker.
    pub(super) fn create_copying_rules(&self, auto_layer: &AutoLayer) -> Vec<RuleTiles> {
        let other_types = (auto_layer.get_special_gid(MatchType::NonEmpty), self.marker.toggled(Gid::FLIP_X));
        let named_types = auto_layer.list_pattern_tiles().into_iter().map(|gid| (gid, gid));
        let create_rule = |(input_gid, output_gid)| {
            vec![
                (LayerRole::FIRST_INPUT, IVec2::ZERO, input_gid),
                (LayerRole::StateOutput { name: self.get_copy_layer() }, IVec2::ZERO, output_gid),
            ]
        };
        std::iter::once(other_types).chain(named_types).map(create_rule).collect()
    }

    /// Returns the tiles by which the clearing rule resets both hidden layers.
    pub(super) fn list_clearing_tiles(&self, empty_gid: Gid) -> RuleTiles {
        let layers = [(self.get_copy_layer(), self.marker), (self.get_matched_layer(), empty_gid)];
        layers.map(|(name, gid)| (LayerRole::StateOutput { name }, IVec2::ZERO, gid)).into()
    }

    /// Returns the tiles of `rule` other than those on its output layer.
    pub(super) fn list_condition_tiles(&self, auto_layer: &AutoLayer, rule: &PatternRule) -> RuleTiles {
        let empty_gid = auto_layer.get_special_gid(MatchType::Empty);
        let copy_layer = self.get_copy_layer();
        let mut tiles = RuleTiles::new();
        let mut add_condition = |name: &Name, offset: IVec2, is_negated: bool, gids: &[Gid]| {
            for (tile_index, gid) in gids.iter().enumerate() {
                tiles.push((LayerRole::OtherInput { name: name.clone(), is_negated, tile_index }, offset, *gid));
            }
        };
        for (&offset, condition) in &rule.pattern {
            let (mut gids, is_negated) = if condition.tiles.is_empty() {
                (vec![self.marker], !condition.is_negated)
            } else {
                (condition.tiles.clone(), condition.is_negated)
            };
            if (offset != IVec2::ZERO && rule.accepts_outside(condition)) != is_negated {
                gids.push(empty_gid);
            }
            add_condition(&copy_layer, offset, is_negated, &gids);
        }
        if !rule.pattern.contains_key(&IVec2::ZERO) {
            add_condition(&copy_layer, IVec2::ZERO, true, &[empty_gid]);
        }
        add_condition(&self.get_matched_layer(), IVec2::ZERO, false, &[empty_gid]);
        for mask in &rule.masks {
            add_condition(&mask.layer, IVec2::ZERO, !mask.is_negated, &[empty_gid]);
        }
        // Later rules have lower priority, so they must not overwrite. A stamp would block its own next match.
        let writes_own_cell = !rule.outputs.is_empty() && rule.get_output_reach() == 0;
        if let Some(layer) = auto_layer.output_layers.get(rule.layer_index).filter(|_| writes_own_cell) {
            add_condition(&layer.name, IVec2::ZERO, false, &[empty_gid]);
        }
        if rule.stops_later_rules {
            tiles.push((LayerRole::StateOutput { name: self.get_matched_layer() }, IVec2::ZERO, self.marker));
        }
        if let Some(gid) = rule.outside {
            tiles.push((LayerRole::Outside, IVec2::ZERO, if gid.is_empty() { empty_gid } else { gid }));
        }
        tiles
    }

    /// Adds to `rule` what [`Self::list_condition_tiles`] wrote as `gid` at `offset` of the layer `layer_name`.
    pub(super) fn read_condition_tile(
        &self,
        auto_layer: &AutoLayer,
        rule: &mut PatternRule,
        layer_name: &str,
        offset: IVec2,
        gid: Gid,
    ) {
        let is_empty = gid == auto_layer.get_special_gid(MatchType::Empty);
        let Some((prefix, name)) = layer_name.split_once('_') else {
            rule.outside = Some(if is_empty { Gid::EMPTY } else { gid });
            return;
        };
        let is_negated = prefix == "inputnot";
        if name == self.get_matched_layer() {
            rule.stops_later_rules |= prefix == "output";
        } else if name != self.get_copy_layer() {
            if auto_layer.output_layers.iter().all(|layer| layer.name != name) {
                rule.masks.push(Mask { layer: name.into(), is_negated: !is_negated });
            }
        } else if gid == self.marker {
            rule.pattern.insert(offset, Condition { tiles: Vec::new(), is_negated: !is_negated });
        } else if !is_empty {
            rule.pattern.entry(offset).or_insert(Condition { tiles: Vec::new(), is_negated }).tiles.push(gid);
        }
    }
}

impl PatternRule {
    /// Returns whether, in a [`Sequence`], a cell outside the map satisfies `condition`.
    pub fn accepts_outside(&self, condition: &Condition) -> bool {
        self.outside.is_some_and(|gid| condition.is_satisfied_by(gid))
    }
}
