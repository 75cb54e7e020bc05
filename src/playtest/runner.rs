//! Running many playtests, and after an edit only those that it can affect.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Playtest, PlaytestResult};
use crate::project::{Result, Stage, StageCache, Workspace};

/// A result with everything that it was computed from.
#[derive(Clone)]
struct CachedResult {
    playtest: Arc<Playtest>,
    /// Each map that the run entered, starting with its first.
    stages: Arc<[Arc<Stage>]>,
    result: Arc<PlaytestResult>,
}

/// Runs playtests on a workspace, and compiles each map once for each preset. Threads can share it.
pub struct PlaytestRunner {
    workspace: Workspace,
    /// By the preset that overrides those of the maps.
    stage_caches: Mutex<FxHashMap<Option<String>, Arc<StageCache>>>,
    /// By the path of the inputs file.
    results: Mutex<FxHashMap<PathBuf, CachedResult>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PlaytestRunner {
    /// A runner with no results.
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, stage_caches: Mutex::default(), results: Mutex::default() }
    }

    /// Returns a runner for `workspace`, a later version of this runner's, that reuses the results that still hold.
    pub fn renew(&self, workspace: Workspace) -> Self {
        let mut stage_caches = lock(&self.stage_caches).clone();
        for (preset, cache) in &mut stage_caches {
            *cache = Arc::new(cache.renew(Workspace { preset: preset.clone(), ..workspace.clone() }));
        }
        Self { workspace, stage_caches: Mutex::new(stage_caches), results: Mutex::new(lock(&self.results).clone()) }
    }

    fn get_stage_cache(&self, playtest: &Playtest) -> Arc<StageCache> {
        let preset = self.workspace.preset.clone().or(playtest.preset.clone());
        let mut stage_caches = lock(&self.stage_caches);
        let create_cache = || Arc::new(StageCache::new(Workspace { preset: preset.clone(), ..self.workspace.clone() }));
        stage_caches.entry(preset.clone()).or_insert_with(create_cache).clone()
    }

    /// Judges `playtest`, the content of the file at `path`. If neither it nor any map that it entered has changed
    /// since it was last run, the same `Arc` is returned without a replay.
    pub fn run_playtest(&self, path: &Path, playtest: &Arc<Playtest>) -> Result<Arc<PlaytestResult>> {
        let map_path = playtest.map_path(path)?;
        let stage_cache = self.get_stage_cache(playtest);
        let is_current =
            |stage: &Arc<Stage>| stage_cache.load_stage(&stage.path).is_ok_and(|latest| Arc::ptr_eq(&latest, stage));
        let cached = lock(&self.results).get(path).cloned();
        if let Some(CachedResult { playtest: cached_playtest, stages, result }) = cached
            && cached_playtest == *playtest
            && result.missing_map.is_none()
            && stages[0].path == map_path
            && stages.iter().all(is_current)
        {
            return Ok(result);
        }
        let result = Arc::new(playtest.judge(&stage_cache, &map_path)?);
        let map_paths: IndexSet<_> = result.route.0.iter().map(|(_, path)| path).collect();
        let stages = map_paths.into_iter().map(|path| stage_cache.load_stage(path)).collect::<Result<_>>()?;
        let cached = CachedResult { playtest: playtest.clone(), stages, result: result.clone() };
        lock(&self.results).insert(path.into(), cached);
        Ok(result)
    }
}
