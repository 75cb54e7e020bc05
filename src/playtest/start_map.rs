//! Finding the map that an inputs file starts on.

use std::path::{Path, PathBuf};

use super::Playtest;
use crate::project::{Error, Result, export_mark, files};

impl Playtest {
    /// The map that the playtest in the file at `path` is for: the one that it names, or `MAP` for `MAP.NAME.inputs`.
    pub fn map_path(&self, path: &Path) -> Result<PathBuf> {
        let directory = files::parent_directory(path);
        let named = self.map.as_ref().map(|map| {
            let named_path = files::resolve(directory, map);
            if self.fingerprints.is_empty() {
                named_path
            } else {
                find_map_of_tester_run(directory, map).unwrap_or(named_path)
            }
        });
        named
            .or_else(|| find_map_by_name(path))
            .ok_or_else(|| Error::new(path, "it names no map; add a line such as `map level.tmx`"))
    }
}

/// Returns the map of a tester's run in `directory`. The tester's game could not know where the file would be put, so
/// `reference` may be relative to a directory above it or to the working directory, or the map may be beside it.
fn find_map_of_tester_run(directory: &Path, reference: &str) -> Option<PathBuf> {
    let candidates = directory.ancestors().map(|ancestor| files::resolve(ancestor, reference));
    let fallbacks = [directory.join(&*files::name(Path::new(reference))), files::absolute(Path::new(reference))];
    candidates.chain(fallbacks).find(|path| files::is_file(path))
}

/// Returns the map beside the inputs file at `path` whose stem is the longest dot-separated prefix of the file's name.
/// It probes the possible names, so that its time does not depend on the number of files in the directory.
fn find_map_by_name(path: &Path) -> Option<PathBuf> {
    let name = files::name(path);
    name.rmatch_indices('.').find_map(|(index, _)| {
        let extensions = ["tmx", "tmj", "json"].into_iter().flat_map(iter_case_variants);
        let candidates = extensions.map(|extension| path.with_file_name(format!("{}.{extension}", &name[..index])));
        candidates.filter(|candidate| is_map_file(candidate)).min_by_key(|map| export_mark::is_marked(map))
    })
}

/// Returns the lower-case ASCII `word` in every combination of letter case, starting with itself.
fn iter_case_variants(word: &str) -> impl Iterator<Item = String> {
    (0..1_u32 << word.len()).map(move |mask| {
        let convert =
            |(index, letter): (usize, char)| if mask >> index & 1 == 1 { letter.to_ascii_uppercase() } else { letter };
        word.char_indices().map(convert).collect()
    })
}

fn is_map_file(path: &Path) -> bool {
    files::is_file(path) && (files::extension(path) != "json" || files::parse(path, crate::format::read_map).is_ok())
}
