//! Finding the inputs files of a map, a world or a directory.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::Playtest;
use crate::project::{Result, files, files_below, find_maps, is_world_path};

fn is_inputs(path: &impl AsRef<Path>) -> bool {
    files::extension(path.as_ref()) == "inputs"
}

/// Returns the inputs files in `directories`, and in and below `root`, each once.
pub fn list_inputs_files<'a>(directories: impl IntoIterator<Item = &'a Path>, root: Option<&Path>) -> Vec<PathBuf> {
    let directories: IndexSet<_> = directories.into_iter().collect();
    let paths =
        directories.into_iter().flat_map(files::list).chain(root.into_iter().flat_map(|root| files_below(root, 0)));
    paths.filter(is_inputs).collect::<IndexSet<_>>().into_iter().collect()
}

/// Returns the maps that the inputs file at `path` was recorded on. One that cannot be read has the map that its name
/// starts like.
pub fn list_recorded_maps(path: &Path, playtest: Option<&Playtest>) -> IndexSet<PathBuf> {
    let empty_playtest = Playtest::default();
    let playtest = playtest.unwrap_or(&empty_playtest);
    let Ok(first_map) = playtest.map_path(path) else { return IndexSet::new() };
    let directory = files::parent_directory(&first_map);
    let later_maps = playtest.entries.iter().map(|(_, map)| files::resolve(directory, map));
    std::iter::once(first_map.clone()).chain(later_maps).collect()
}

/// Returns the playtests beside a map that start on it or pass through it.
pub fn playtests_of(map: &Path) -> Vec<(PathBuf, Result<Playtest>)> {
    let map = files::absolute(map);
    let mut playtests = Vec::new();
    for path in list_inputs_files([files::parent_directory(&map)], None) {
        let playtest = files::parse(&path, Playtest::read);
        let recorded_maps = list_recorded_maps(&path, playtest.as_ref().ok());
        if recorded_maps.iter().any(|recorded| *recorded == map || files::same_file(recorded, &map)) {
            playtests.push((path, playtest));
        }
    }
    playtests
}

/// Returns the playtests of the maps of the world at `path`, beside those maps or beside the world.
fn find_world_playtests(path: &Path) -> Result<Vec<PathBuf>> {
    let maps: IndexSet<_> = find_maps(path)?.into_iter().collect();
    let directories = maps.iter().map(|map| files::parent_directory(map)).chain([files::parent_directory(path)]);
    let mut paths = list_inputs_files(directories, None);
    paths.retain(|path| !list_recorded_maps(path, files::parse(path, Playtest::read).ok().as_ref()).is_disjoint(&maps));
    Ok(paths)
}

/// The inputs files that `path` stands for: itself, those of a map or a world, or all in and below a directory.
pub fn find_playtests(path: &Path) -> Result<Vec<PathBuf>> {
    let path = files::absolute(path);
    if path.is_dir() {
        find_maps(&path)?;
        return Ok(list_inputs_files([], Some(&path)));
    }
    if is_world_path(&path) {
        return find_world_playtests(&path);
    }
    files::read(&path)?;
    Ok(if is_inputs(&path) { vec![path] } else { playtests_of(&path).into_iter().map(|(path, _)| path).collect() })
}
