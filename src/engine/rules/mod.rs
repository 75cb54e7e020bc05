//! "When / if / do" rules, and the conditions and commands that they share with scripts.
//!
//! Each trigger, condition and command is declared once, with [`settings!`](crate::settings). The rule editor, the
//! checks, the functions of scripts and the manual all come from these catalogs.

mod catalog;
mod commands;
mod conditions;
mod context;
mod definition;
mod movement;
mod rule_set;
mod triggers;

pub use catalog::{Catalog, ClauseDescription, ClauseGroup, ClauseType, SYMBOL_FIELDS, Subjects};
pub use commands::{COMMANDS, Command, SPAWN_COST};
pub use conditions::{CONDITIONS, Condition};
pub use context::{Context, MemoryLayout, Subject, to_static_buttons};
pub use definition::{Clause, Rule};
pub use rule_set::{RuleFacts, RuleSet};
