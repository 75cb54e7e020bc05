//! The compiled maps of a game, each with its neighbours.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::{LoadedMap, Metadata, NeighborStage, Result, Stage, Workspace};

/// Everything that must be unchanged for a map not to be opened again.
#[derive(PartialEq)]
struct SourceVersion {
    metadata: Option<Metadata>,
    asset_revision: u64,
    overlay_revision: u64,
}

/// A map compiled without its neighbours.
struct CompiledMap {
    /// `None` if the overlay has no revisions.
    version: Option<SourceVersion>,
    source: Arc<LoadedMap>,
    stage: Arc<Stage>,
}

/// A map with its neighbours, and the stage without them that it was made from.
#[derive(Clone)]
struct LinkedMap {
    unlinked: Arc<Stage>,
    stage: Arc<Stage>,
}

/// Values by absolute path: those of the current workspace, and the last valid ones of earlier workspaces.
struct Table<T> {
    current: Mutex<FxHashMap<PathBuf, Result<T>>>,
    previous: FxHashMap<PathBuf, T>,
}

impl<T: Clone> Table<T> {
    fn new(previous: FxHashMap<PathBuf, T>) -> Self {
        Self { current: Mutex::default(), previous }
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Result<T>>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, path: &Path) -> Option<Result<T>> {
        self.lock().get(path).cloned()
    }

    /// `compute` receives the previous value, and runs without the lock. If two threads race, both get one result.
    fn get_or_compute(&self, path: &Path, compute: impl FnOnce(Option<&T>) -> Result<T>) -> Result<T> {
        self.find(path).unwrap_or_else(|| {
            let result = compute(self.previous.get(path));
            self.lock().entry(path.into()).or_insert(result).clone()
        })
    }

    fn renew(&self) -> Self {
        let mut previous = self.previous.clone();
        previous.extend(self.lock().iter().filter_map(|(path, result)| Some((path.clone(), result.clone().ok()?))));
        Self::new(previous)
    }
}

/// Compiles each map of a [`Workspace`] once, and links it to its neighbours in its world. Threads can share it.
pub struct StageCache {
    workspace: Workspace,
    compiled_maps: Table<Arc<CompiledMap>>,
    linked_maps: Table<LinkedMap>,
}

impl StageCache {
    /// An empty cache of `workspace`.
    pub fn new(workspace: Workspace) -> Self {
        Self {
            workspace,
            compiled_maps: Table::new(FxHashMap::default()),
            linked_maps: Table::new(FxHashMap::default()),
        }
    }

    /// The source of the maps.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Returns a cache of `workspace`, a later version of this cache's. For a map that is unchanged, with its tilesets,
    /// rules and neighbours, [`Self::load_stage`] returns the same `Arc` as before.
    pub fn renew(&self, workspace: Workspace) -> Self {
        Self { workspace, compiled_maps: self.compiled_maps.renew(), linked_maps: self.linked_maps.renew() }
    }

    /// Returns the map at `path` with its neighbours. A neighbour that cannot be played is omitted.
    pub fn load_stage(&self, path: &Path) -> Result<Arc<Stage>> {
        let absolute_path = self.workspace.assets.source().to_absolute(path);
        let linked = self.linked_maps.get_or_compute(&absolute_path, |previous| {
            let unlinked = self.compile_map(path)?.stage.clone();
            let neighbors = self.load_neighbors(&absolute_path)?;
            let is_same_neighbor = |(first, second): (&NeighborStage, &NeighborStage)| {
                first.offset == second.offset && Arc::ptr_eq(&first.stage, &second.stage)
            };
            let is_unchanged = |previous: &&LinkedMap| {
                Arc::ptr_eq(&previous.unlinked, &unlinked)
                    && previous.stage.neighbors.len() == neighbors.len()
                    && previous.stage.neighbors.iter().zip(&neighbors).all(is_same_neighbor)
            };
            if let Some(previous) = previous.filter(is_unchanged) {
                return Ok(previous.clone());
            }
            Ok(LinkedMap { stage: Arc::new(unlinked.with_neighbors(neighbors.into())), unlinked })
        });
        Ok(linked?.stage)
    }

    /// Returns the result of an earlier [`Self::load_stage`] for the absolute `path`, without reading any file.
    pub fn find_stage(&self, path: &Path) -> Option<Result<Arc<Stage>>> {
        Some(self.linked_maps.find(path)?.map(|linked| linked.stage))
    }

    /// As [`Self::load_stage`], and also loads the images with which the map and its neighbours are drawn.
    pub fn preload_stage(&self, path: &Path) -> Result<Arc<Stage>> {
        // The images come first, so that `find_stage` succeeds only once the map can be drawn.
        let own_stage = self.compile_map(path).map(|compiled| compiled.stage.clone());
        let neighbor_stages = self.load_neighbors(path).into_iter().flatten().map(|neighbor| neighbor.stage);
        for stage in own_stage.into_iter().chain(neighbor_stages) {
            self.workspace.assets.preload(&stage.map);
        }
        self.load_stage(path)
    }

    /// Returns the document that the stage at `path` was compiled from.
    pub fn load_source(&self, path: &Path) -> Result<Arc<LoadedMap>> {
        Ok(self.compile_map(path)?.source.clone())
    }

    fn get_source_version(&self, path: &Path) -> Option<SourceVersion> {
        let Workspace { assets, overlay, .. } = &self.workspace;
        Some(SourceVersion {
            overlay_revision: overlay.as_ref().map_or(Some(0), |overlay| overlay.get_revision(path))?,
            metadata: assets.source().get_metadata(path),
            asset_revision: assets.revision(),
        })
    }

    fn compile_map(&self, path: &Path) -> Result<Arc<CompiledMap>> {
        let absolute_path = self.workspace.assets.source().to_absolute(path);
        self.compiled_maps.get_or_compute(&absolute_path, |previous| {
            let version = self.get_source_version(&absolute_path);
            if let Some(previous) = previous.filter(|previous| version.is_some() && previous.version == version) {
                return Ok(previous.clone());
            }
            let source = self.workspace.open(path)?;
            let is_unchanged = |previous: &&Arc<CompiledMap>| {
                previous.source.project.has_same_rules(&source.project) && previous.source.map == source.map
            };
            let (stage, source) = match previous.filter(is_unchanged) {
                Some(previous) => (previous.stage.clone(), previous.source.clone()),
                None => (Arc::new(Stage::new(&source, &self.workspace.registry)?), Arc::new(source)),
            };
            Ok(Arc::new(CompiledMap { version, source, stage }))
        })
    }

    fn load_neighbors(&self, path: &Path) -> Result<Vec<NeighborStage>> {
        let mut neighbors = Vec::new();
        let Some(layout) = self.workspace.find_world(path)? else { return Ok(neighbors) };
        let Some(placed) = layout.find_map(&self.workspace.assets.source().to_absolute(path)) else {
            return Ok(neighbors);
        };
        // A world may list a map twice. Its first position counts.
        for neighbor in layout.find_neighbours(placed).filter(|other| layout.find_map(&other.path) == Some(*other)) {
            let offset = neighbor.position.as_dvec2() - placed.position.as_dvec2();
            match self.compile_map(&neighbor.path) {
                Ok(compiled) => neighbors.push(NeighborStage::new(compiled.stage.clone(), offset)),
                Err(error) if error.is_pending() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(neighbors)
    }
}
