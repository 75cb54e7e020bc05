//! `playtile automap`.

use std::path::Path;

use super::{Status, say, warn};
use crate::automap::{RULES_FILE, apply_rules, find_rules_file, get_seed, load_rules};
use crate::project::overwrite::{FileType, check_overwrite};
use crate::project::{Error, Result, Workspace, files, read_map, save_map_as, syntax_of};

/// Applies the rules to the whole map at `path`, and saves it as `output` or else in place.
pub fn automap_file(
    workspace: &Workspace,
    path: &Path,
    rules_file: Option<&Path>,
    output: Option<&Path>,
    seed: Option<u64>,
) -> Result<Status> {
    let assets = &workspace.assets;
    let output = output.unwrap_or(path);
    syntax_of(output)?;
    let original_map = read_map(path, assets)?;
    check_overwrite(output, FileType::Map)?;
    let rules_file = match rules_file {
        Some(rules_file) => rules_file.to_owned(),
        None => find_rules_file(&original_map.directory, assets)?.ok_or_else(|| {
            let cause = format!("there is no {RULES_FILE} beside it and no rules file in a Tiled project; use --rules");
            Error::new(path, cause)
        })?,
    };
    let rules = load_rules(&rules_file, path, assets)?;
    if rules.rule_maps.iter().any(|rule_map| files::same_file(&rule_map.path, output)) {
        return Err(Error::new(output, "it is one of the rule maps; choose another name with --out"));
    }
    for warning in rules.rule_maps.iter().flat_map(|rule_map| &rule_map.warnings) {
        warn(warning);
    }
    for error in assets.unlinked(&original_map) {
        warn(error);
    }

    let mut map = original_map.clone();
    apply_rules(&mut map, &rules, None, seed.unwrap_or(get_seed(&original_map)))
        .map_err(|cause| Error::new(path, cause))?;
    let is_changed = map != original_map;
    if is_changed || !files::same_file(path, output) {
        for warning in save_map_as(&map, output, assets)? {
            warn(format!("{}: {warning}", files::display_path(output)));
        }
    }
    let rule_maps = crate::format_count(rules.rule_maps.len(), "rule map");
    let outcome = if is_changed { "" } else { "; nothing changed" };
    say(format!("Applied {rule_maps} to {}{outcome}", files::display_path(output)));
    Ok(Status::Fine)
}
