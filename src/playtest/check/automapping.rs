//! Checks of a rule map, and of the rules that a level uses.

use std::path::Path;
use std::sync::Arc;

use super::{Checker, Location, ProblemCode};
use crate::automap::{Diagnostic, RuleMap, list_map_rules, load_rule_map};
use crate::project::{Error, LoadedMap, files};

const ERROR_FIX: &str = "Correct it; until then no rule is applied";

impl Checker<'_> {
    pub(super) fn check_automapping(&mut self) {
        let LoadedMap { path, map, .. } = self.loaded;
        if map.is_rule_map() {
            self.check_rule_map();
            return;
        }
        let errors = match list_map_rules(path, &self.workspace.assets) {
            Ok(paths) => Vec::from_iter(paths.iter().filter_map(|path| self.find_rule_error(path))),
            Err(error) => vec![error],
        };
        for error in errors {
            let message = format!("{}: {}", files::reference(&map.directory, &error.path), error.cause);
            self.add_error(ProblemCode::BrokenRule, Location::File(error.path), message, ERROR_FIX);
        }
    }

    /// Returns why the rule map at `path` cannot be compiled, with any unsaved edits.
    fn find_rule_error(&self, path: &Path) -> Option<Error> {
        let assets = &self.workspace.assets;
        if self.workspace.overlay.as_ref().is_some_and(|overlay| overlay.affects_map(path))
            && let Ok(loaded) = self.workspace.open(path)
        {
            return RuleMap::compile(path, Arc::new(loaded.map), assets).err().map(Error::from);
        }
        load_rule_map(path, assets).err().map(Error::from)
    }

    fn check_rule_map(&mut self) {
        let LoadedMap { path, map, .. } = self.loaded;
        let describe = |diagnostic: Diagnostic| {
            (
                diagnostic.cell.map_or(Location::Map, Location::Cell),
                format!("Automapping: {}", Error::from(diagnostic).cause),
            )
        };
        match RuleMap::compile(path, Arc::new(map.clone()), &self.workspace.assets) {
            Ok(rule_map) => {
                for (location, message) in rule_map.warnings.into_iter().map(describe) {
                    self.add_warning(ProblemCode::IgnoredRule, location, message, "Complete or remove it");
                }
            }
            Err(error) => {
                let (location, message) = describe(error);
                self.add_error(ProblemCode::BrokenRule, location, message, ERROR_FIX);
            }
        }
    }
}
