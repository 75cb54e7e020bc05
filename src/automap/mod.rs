//! Tiled's automapping: rule maps are compiled to rules, which are applied to a map by pure functions.
//!
//! Only `rules_file` and [`RuleMap::compile`] read assets. Nothing here knows the editor.

mod compile;
mod diagnostic;
mod matcher;
mod objects;
mod options;
mod origin;
mod pass;
mod random;
mod region;
mod rule;
mod rules_file;
mod run;
mod special_tiles;
mod tilesets;
mod update;
mod window;

pub use crate::project::files::SPECIAL_TILESET;
pub use diagnostic::{Diagnostic, LimitError};
pub use options::RuleOptions;
pub use origin::find_origin;
#[cfg(feature = "cli")]
pub(crate) use random::sample_uniform;
pub use random::{SEED_PROPERTY, get_seed};
pub use rule::{AUTO_LAYER_CLASS, Rule, RuleId, RuleMap, RuleSet};
pub use rules_file::{
    RULES_FILE, find_rules_file, list_map_rules, list_rule_maps, load_rule_map, load_rule_maps, load_rules,
};
pub use run::apply_rules;
pub use special_tiles::{MatchType, add_special_tileset};
pub use update::{CoveredTiles, reapply_rules, update_for_edit, update_for_rules};
