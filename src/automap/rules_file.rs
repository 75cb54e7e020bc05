//! Finding the rule maps of a map: `rules.txt`, its includes and filters, and the rules file of a Tiled project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Diagnostic, RuleMap, RuleSet};
use crate::format::excerpt;
use crate::parallel::map_in_parallel;
use crate::project::{AssetCache, DerivedAsset, Error, Result, files, find_tiled_project, read_map};

/// The name of the rules file that applies to the maps in its directory.
pub const RULES_FILE: &str = "rules.txt";

const MAX_INCLUDE_DEPTH: usize = 32;
/// The most paths in a rules file and all that it includes, counting repeats.
const MAX_ENTRY_COUNT: usize = 1 << 14;

/// Returns the rules file for the maps in `directory`: its `rules.txt`, or else the one that the nearest
/// `.tiled-project` names, which may be a rule map.
pub fn find_rules_file(directory: &Path, assets: &AssetCache) -> Result<Option<PathBuf>> {
    let path = directory.join(RULES_FILE);
    if assets.is_file(&path)? {
        return Ok(Some(path));
    }
    let Some(project_path) = find_tiled_project(directory, assets)? else { return Ok(None) };
    // An invalid project file is reported where its custom types are read.
    let project: serde_json::Value = match assets.get_text(&project_path) {
        Err(error) if error.is_pending() => return Err(error),
        text => text.ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default(),
    };
    let reference = project["automappingRulesFile"].as_str().filter(|reference| !reference.is_empty());
    Ok(reference.map(|reference| files::resolve(files::parent_directory(&project_path), reference)))
}

/// Returns the rule maps that `rules_file` lists for the map at `map_path`, in order.
pub fn list_rule_maps(rules_file: &Path, map_path: &Path, assets: &AssetCache) -> Result<Vec<PathBuf>> {
    let map_name = Vec::from_iter(files::name(map_path).to_lowercase().chars());
    let mut reader = RulesFileReader { assets, map_name, include_stack: Vec::new(), entry_count: 0, paths: Vec::new() };
    reader.add_file(assets.source().to_absolute(rules_file), true)?;
    Ok(reader.paths)
}

/// Returns the rule maps of the map at the absolute `map_path`; none if it has no rules file.
pub fn list_map_rules(map_path: &Path, assets: &AssetCache) -> Result<Vec<PathBuf>> {
    let rules_file = find_rules_file(files::parent_directory(map_path), assets)?;
    rules_file.map_or(Ok(Vec::new()), |rules_file| list_rule_maps(&rules_file, map_path, assets))
}

/// The result of compiling a rule map's file, as the asset cache holds it.
struct CompiledFile(std::result::Result<Arc<RuleMap>, Diagnostic>);

impl DerivedAsset for CompiledFile {
    fn load_asset(path: &Path, assets: &AssetCache) -> Result<Self> {
        Ok(Self(RuleMap::compile(path, Arc::new(read_map(path, assets)?), assets).map(Arc::new)))
    }
}

/// Reads and compiles the rule map at `path`. The result is cached.
pub fn load_rule_map(path: &Path, assets: &AssetCache) -> std::result::Result<Arc<RuleMap>, Diagnostic> {
    assets.get_derived::<CompiledFile>(path)?.0.clone()
}

/// Calls [`load_rule_map`] for all `paths`, and fails with the first error among them.
pub fn load_rule_maps(paths: Vec<PathBuf>, assets: &AssetCache) -> std::result::Result<RuleSet, Diagnostic> {
    let results: Vec<_> = map_in_parallel(paths, |path| load_rule_map(&path, assets));
    Ok(RuleSet { rule_maps: results.into_iter().collect::<std::result::Result<_, _>>()? })
}

/// Loads the rule maps of [`list_rule_maps`].
pub fn load_rules(rules_file: &Path, map_path: &Path, assets: &AssetCache) -> std::result::Result<RuleSet, Diagnostic> {
    load_rule_maps(list_rule_maps(rules_file, map_path, assets)?, assets)
}

struct RulesFileReader<'a> {
    assets: &'a AssetCache,
    /// The file name that filters are compared with, in lower case.
    map_name: Vec<char>,
    /// The rules files that are being read, outermost first.
    include_stack: Vec<PathBuf>,
    entry_count: usize,
    paths: Vec<PathBuf>,
}

impl RulesFileReader<'_> {
    /// Adds a rule map or the content of a rules file. `is_selected` is the result of the filter in effect.
    fn add_file(&mut self, path: PathBuf, mut is_selected: bool) -> Result<()> {
        if files::extension(&path) != "txt" {
            self.paths.extend(is_selected.then_some(path));
            return Ok(());
        }
        let text = self.assets.get_text(&path)?;
        self.include_stack.push(path.clone());
        for (line, line_number) in text.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') || line.starts_with("//") {
                continue;
            }
            if let Some(filter) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                is_selected = matches_wildcard(&Vec::from_iter(filter.to_lowercase().chars()), &self.map_name);
                continue;
            }
            let entry = files::resolve(files::parent_directory(&path), line);
            self.entry_count += 1;
            if let Some(cause) = self.find_entry_error(&entry, line) {
                return Err(Error::new(&path, format!("line {line_number}: {cause}")));
            }
            self.add_file(entry, is_selected)?;
        }
        self.include_stack.pop();
        Ok(())
    }

    fn find_entry_error(&self, entry: &Path, line: &str) -> Option<String> {
        if let Some(index) = self.include_stack.iter().position(|path| path == entry) {
            let cycle = self.include_stack[index..].iter().map(PathBuf::as_path).chain([entry]);
            Some(format!("the includes form a cycle: {}", Vec::from_iter(cycle.map(files::display_path)).join(" → ")))
        } else if self.include_stack.len() > MAX_INCLUDE_DEPTH {
            Some(format!("the includes form a cycle, or nest deeper than the limit of {MAX_INCLUDE_DEPTH}"))
        } else if self.entry_count > MAX_ENTRY_COUNT {
            Some(format!("the rules files list more than the limit of {MAX_ENTRY_COUNT} files"))
        } else {
            // A pending answer counts as present, so that all entries are requested in one round.
            (self.assets.is_file(entry) == Ok(false)).then(|| format!("there is no file {}", excerpt(line)))
        }
    }
}

/// Whether `name` matches `pattern`, in which `*` is any text, `?` any character, and `[a-c]` or `[!a-c]` a set.
fn matches_wildcard(pattern: &[char], name: &[char]) -> bool {
    let (mut pattern_index, mut name_index) = (0, 0);
    // The indices after the last `*`, and after the text that it matches so far.
    let mut backtrack = None;
    while name_index < name.len() {
        if pattern.get(pattern_index) == Some(&'*') {
            pattern_index += 1;
            backtrack = Some((pattern_index, name_index));
        } else if let Some(length) = match_character(&pattern[pattern_index..], name[name_index]) {
            pattern_index += length;
            name_index += 1;
        } else if let Some(indices) = &mut backtrack {
            indices.1 += 1;
            (pattern_index, name_index) = *indices;
        } else {
            return false;
        }
    }
    pattern[pattern_index..].iter().all(|character| *character == '*')
}

/// Returns the length of the first element of `pattern` if it matches `character`.
fn match_character(pattern: &[char], character: char) -> Option<usize> {
    match (pattern, pattern.iter().position(|other| *other == ']')) {
        (['[', ..], Some(end)) => {
            let is_negated = pattern[1] == '!';
            let set = &pattern[1 + usize::from(is_negated)..end];
            let is_in_range =
                set.array_windows().any(|&[low, dash, high]| dash == '-' && (low..=high).contains(&character));
            ((is_in_range || set.contains(&character)) != is_negated).then_some(end + 1)
        }
        ([first, ..], _) => (*first == '?' || *first == character).then_some(1),
        ([], _) => None,
    }
}
