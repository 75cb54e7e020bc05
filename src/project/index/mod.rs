//! Facts about all maps of a project, cached so that checking one map does not read the others again.

mod items;
mod trait_reader;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

pub use items::ItemSet;
pub use trait_reader::TraitReader;

use super::{AssetSource, LoadedMap, Metadata, ProjectFile, Result, Stage, Workspace, find_maps, syntax_of};
use crate::Name;
use crate::engine::{Destination, Start, State, Zone};
use crate::geometry::IRect;

/// A map with at least this many doors to other maps is a hub, which the check of each neighbor loads.
const HUB_EXIT_COUNT: usize = 32;

/// What the maps of a project provide to each other.
#[derive(Default)]
pub struct ProjectIndex {
    /// The items that any map gives.
    pub items: ItemSet,
    summaries: IndexMap<PathBuf, Arc<MapSummary>>,
    /// For each map that doors lead to, those doors with the maps that they are in.
    incoming_doors: FxHashMap<PathBuf, Vec<(PathBuf, Destination)>>,
    /// The maps that a chain of doors and edges leads to from a map that has a player.
    entered_maps: FxHashSet<PathBuf>,
}

impl ProjectIndex {
    /// Whether the player can enter the map at `path` through a door or over an edge.
    pub fn is_entered(&self, path: &Path) -> bool {
        self.entered_maps.contains(path)
    }

    /// Whether a door leads to the object `name` of the map at `path`.
    pub fn is_arrival(&self, path: &Path, name: &str) -> bool {
        self.get_incoming_doors(path).iter().any(|(_, door)| door.name == name)
    }

    /// Returns the doors that lead to the map at `path`, each with the map that it is in.
    pub fn get_incoming_doors(&self, path: &Path) -> &[(PathBuf, Destination)] {
        self.incoming_doors.get(path).map_or(&[], Vec::as_slice)
    }

    fn iter_other_items(&self, path: &Path) -> impl Iterator<Item = &ItemSet> {
        self.summaries.iter().filter(move |(other_path, _)| *other_path != path).map(|(_, summary)| &summary.items)
    }

    /// Whether a map other than the one at `path` may give `item`.
    pub fn is_given_elsewhere(&self, item: &str, path: &Path) -> bool {
        self.iter_other_items(path).any(|items| items.may_contain(item))
    }

    /// Iterates over the variables that the maps other than the one at `path` write.
    pub fn iter_variables_set_elsewhere(&self, path: &Path) -> impl Iterator<Item = &Name> {
        self.iter_other_items(path).flat_map(|items| &items.variables)
    }

    /// `neighbor_paths` has the neighbours of each map, in the order of `summaries`.
    fn from_summaries(summaries: IndexMap<PathBuf, Arc<MapSummary>>, neighbor_paths: &[Vec<PathBuf>]) -> Self {
        let mut index = Self::default();
        for (source_path, summary) in &summaries {
            index.items.merge(&summary.items);
            for (path, door) in &summary.exits {
                index.incoming_doors.entry(path.clone()).or_default().push((source_path.clone(), door.clone()));
            }
        }
        let mut pending: Vec<_> = (0..summaries.len()).filter(|&position| summaries[position].has_player).collect();
        while let Some(position) = pending.pop() {
            for path in summaries[position].exits.iter().map(|(path, _)| path).chain(&neighbor_paths[position]) {
                if index.entered_maps.insert(path.clone()) {
                    pending.extend(summaries.get_index_of(path));
                }
            }
        }
        Self { summaries, ..index }
    }
}

/// Returns the maps that touch the one at `path` in its world, each with its bounds in that map's pixels.
pub fn list_neighbors(workspace: &Workspace, path: &Path) -> Vec<(PathBuf, IRect)> {
    let Ok(Some(layout)) = workspace.find_world(path) else { return Vec::new() };
    let Some(map) = layout.find_map(path) else { return Vec::new() };
    layout
        .find_neighbours(map)
        .map(|neighbor| (neighbor.path.clone(), neighbor.rect.translated(-map.position)))
        .collect()
}

/// One map's contribution to a [`ProjectIndex`].
#[derive(Default)]
struct MapSummary {
    items: ItemSet,
    has_player: bool,
    /// The target map and the destination of each door to another map.
    exits: Vec<(PathBuf, Destination)>,
}

impl MapSummary {
    /// Returns `None` if the map at `path` cannot be read or played.
    fn load(workspace: &Workspace, path: &Path) -> Option<Self> {
        let loaded = workspace.open(path).ok()?;
        let stage = Stage::new(&loaded, &workspace.registry).ok()?;
        let doors = stage.level.zones().iter().filter_map(Zone::exit);
        Some(Self {
            items: ItemSet::collect(TraitReader { loaded: &loaded, registry: &loaded.project.registry }, &stage.level),
            has_player: State::new(&stage.level, &Start::default()).player().is_some(),
            exits: doors.map(|door| (stage.map_beyond(door), door.clone())).collect(),
        })
    }
}

/// The inputs of a [`MapSummary`]. A cached summary is valid while these are equal.
#[derive(PartialEq)]
struct SummaryVersion {
    file_metadata: Option<Metadata>,
    project_file: ProjectFile,
    preset: Option<String>,
    asset_revision: u64,
}

#[derive(Default)]
struct CacheEntries {
    summaries: FxHashMap<PathBuf, (SummaryVersion, Arc<MapSummary>)>,
    /// By the path of the project file. Only a frozen cache fills it.
    indices: FxHashMap<PathBuf, Arc<ProjectIndex>>,
    /// Only a frozen cache fills it. Other maps are not retained, to bound memory use.
    hubs: FxHashMap<PathBuf, (LoadedMap, Stage)>,
}

/// Caches a summary of each map. By default, every lookup lists the project's maps and reloads the changed ones.
#[derive(Default)]
pub struct ProjectIndexCache {
    is_frozen: bool,
    /// Never locked while a map is loaded: loading uses Rayon, which may run another lookup on the same thread.
    entries: Mutex<CacheEntries>,
}

impl ProjectIndexCache {
    /// Creates a cache that indexes each project once and ignores later changes, for checking many maps in one run.
    pub fn frozen() -> Self {
        Self { is_frozen: true, ..Self::default() }
    }

    /// Returns the index of the project of `loaded`. It covers the maps below the project file, or without one the maps
    /// in the same directory, and every map that their doors and edges lead to.
    pub fn get_index(&self, workspace: &Workspace, loaded: &LoadedMap) -> Arc<ProjectIndex> {
        let project_file = &loaded.project.file;
        if let Some(index) = self.lock_entries().indices.get(&project_file.path) {
            return index.clone();
        }
        let mut paths: IndexSet<_> = list_project_maps(workspace.assets.source(), project_file).into_iter().collect();
        paths.insert(loaded.path.clone());
        let mut summaries = IndexMap::new();
        let mut neighbor_paths = Vec::new();
        while let Some(path) = paths.get_index(summaries.len()).cloned() {
            let summary = self.get_summary(workspace, project_file, &path);
            paths.extend(summary.exits.iter().map(|(target, _)| target.clone()));
            let neighbors: Vec<_> = list_neighbors(workspace, &path).into_iter().map(|(path, _)| path).collect();
            paths.extend(neighbor_paths.push_mut(neighbors).iter().cloned());
            summaries.insert(path, summary);
        }
        let index = Arc::new(ProjectIndex::from_summaries(summaries, &neighbor_paths));
        if self.is_frozen {
            self.lock_entries().indices.insert(project_file.path.clone(), index.clone());
        }
        index
    }

    /// Opens and compiles the map at `path`, which a door leads to. A frozen cache does so only once for a hub.
    pub fn load_door_target(&self, workspace: &Workspace, path: &Path) -> Result<(LoadedMap, Stage)> {
        if let Some(hub) = self.lock_entries().hubs.get(path) {
            return Ok(hub.clone());
        }
        let loaded = workspace.open(path)?;
        let stage = Stage::new(&loaded, &workspace.registry)?;
        if self.is_frozen && stage.level.zones().iter().filter_map(Zone::exit).count() >= HUB_EXIT_COUNT {
            self.lock_entries().hubs.insert(path.into(), (loaded.clone(), stage.clone()));
        }
        Ok((loaded, stage))
    }

    fn get_summary(&self, workspace: &Workspace, project_file: &ProjectFile, path: &Path) -> Arc<MapSummary> {
        let load_summary = || Arc::new(MapSummary::load(workspace, path).unwrap_or_default());
        if workspace.overlay.as_ref().is_some_and(|overlay| overlay.affects_map(path)) {
            return load_summary();
        }
        let version = SummaryVersion {
            file_metadata: workspace.assets.source().get_metadata(path),
            project_file: project_file.clone(),
            preset: workspace.preset.clone(),
            asset_revision: workspace.assets.revision(),
        };
        if let Some((cached_version, summary)) = self.lock_entries().summaries.get(path)
            && *cached_version == version
        {
            return summary.clone();
        }
        let summary = load_summary();
        self.lock_entries().summaries.insert(path.into(), (version, summary.clone()));
        summary
    }

    fn lock_entries(&self) -> MutexGuard<'_, CacheEntries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns the maps below `project_file`, or if that does not exist the maps in its directory.
pub fn list_project_maps(source: &dyn AssetSource, project_file: &ProjectFile) -> Vec<PathBuf> {
    if source.is_file(&project_file.path) {
        return find_maps(project_file.directory()).unwrap_or_default();
    }
    // Nothing marks the directory as a project root, so it may be a home directory: do not search it recursively.
    source.list_directory(project_file.directory()).into_iter().filter(|path| syntax_of(path).is_ok()).collect()
}
