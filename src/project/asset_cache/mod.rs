//! Everything that maps depend on, read once from an [`AssetSource`] and shared.
//!
//! A loader receives a handle that records each file that it reads and each entry that it uses. These records tell
//! which files to watch, and which entries a change invalidates. `assets` has the typed accessors and their loaders.

mod assets;
mod dependencies;
mod derived;
mod images;
mod table;

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Display;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashSet;

use self::assets::AssetKey;
use self::dependencies::{Dependencies, Invalidation, Observation};
pub use self::derived::DerivedAsset;
pub use self::images::MapRasterizer;
use self::table::{Entry, Table};
use super::source::WithBuiltins;
use super::sprites::SpriteBankKey;
use super::{AssetSource, Error, ErrorKind, Picture, Result, SpriteBank, TilesetArt, is_builtin};
use crate::geometry::Color;
use crate::map::Tileset;

/// A value of the type that its [`AssetKey`] loads.
type Asset = Arc<dyn Any + Send + Sync>;
/// An image file from inside a map, whose address the weak pointer keeps from being reused, and its pixels.
type EmbeddedPicture = (Weak<[u8]>, Result<Arc<Picture>>);

#[derive(Clone, Default)]
struct Tables {
    /// Values that are loaded from the source. The other tables hold values that are derived without accessing it.
    assets: Table<AssetKey, Result<Asset>>,
    /// By the address of the bytes and the color key.
    embedded_pictures: Table<(usize, Option<Color>), EmbeddedPicture>,
    /// By the address of the tileset, which the weak pointer keeps from being reused.
    tileset_art: Table<usize, (Weak<Tileset>, Arc<TilesetArt>)>,
    sprite_banks: Table<SpriteBankKey, (Arc<SpriteBank>, Vec<Error>)>,
}

impl Tables {
    fn invalidate(&self, mut invalidation: Invalidation) {
        self.assets.invalidate(&mut invalidation);
        self.embedded_pictures.retain(|(bytes, _)| bytes.strong_count() > 0);
        self.embedded_pictures.invalidate(&mut invalidation);
        self.tileset_art.invalidate(&mut invalidation);
        self.sprite_banks.invalidate(&mut invalidation);
    }
}

/// What a cache shares with its cache-only views and its loaders' handles.
struct Shared {
    source: Arc<dyn AssetSource>,
    rasterizer: Option<MapRasterizer>,
    tables: Tables,
    misses: Mutex<FxHashSet<AssetKey>>,
    revision: AtomicU64,
}

/// Returns a revision that no cache has had.
fn allocate_revision() -> u64 {
    static NEXT_REVISION: AtomicU64 = AtomicU64::new(0);
    NEXT_REVISION.fetch_add(1, Ordering::Relaxed)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The assets that cache-only views were asked for and did not have; see [`AssetCache::take_misses`].
#[derive(Debug, Default)]
pub struct CacheMisses(FxHashSet<AssetKey>);

impl CacheMisses {
    /// Whether there is nothing to load.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The pictures, tilesets, templates, atlases, presets, project files and custom types of an [`AssetSource`].
///
/// Errors are cached too. Maps are not: each call of [`read_map`](super::read_map) reads the source.
pub struct AssetCache {
    shared: Arc<Shared>,
    is_cache_only: bool,
    /// In a loader's handle, the dependencies of the entry that is being computed.
    recorder: Option<Mutex<Dependencies>>,
    /// In a loader's handle, the maps that are being rasterized as images, outermost first.
    map_image_stack: Vec<PathBuf>,
}

impl AssetCache {
    /// An empty cache of `source` and the built-in files. Without a `rasterizer`, a map is not accepted as an image.
    pub fn new(source: impl AssetSource + 'static, rasterizer: Option<MapRasterizer>) -> Self {
        Self::from_tables(Arc::new(WithBuiltins(source)), rasterizer, Tables::default())
    }

    fn from_tables(source: Arc<dyn AssetSource>, rasterizer: Option<MapRasterizer>, tables: Tables) -> Self {
        let revision = AtomicU64::new(allocate_revision());
        let shared = Arc::new(Shared { source, rasterizer, tables, misses: Mutex::default(), revision });
        Self { shared, is_cache_only: false, recorder: None, map_image_stack: Vec::new() }
    }

    /// The source with the built-in files, for uncached access.
    pub fn source(&self) -> &dyn AssetSource {
        &*self.shared.source
    }

    /// A number that is unique to this cache and its views, and changes when entries are invalidated or misses loaded.
    pub fn revision(&self) -> u64 {
        self.shared.revision.load(Ordering::Relaxed)
    }

    /// Returns every file that an entry read or probed, missing ones included, sorted. Built-in files are omitted.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.collect_paths(|observation| matches!(observation, Observation::Path { .. }))
    }

    /// Returns every directory whose listing an entry used, sorted. Built-in directories are omitted.
    pub fn listed_directories(&self) -> Vec<PathBuf> {
        self.collect_paths(|observation| matches!(observation, Observation::Listing { .. }))
    }

    /// Returns those of [`Self::paths`] and [`Self::listed_directories`] that changed after they were read.
    /// This accesses the source, even on a cache-only view.
    pub fn find_stale_paths(&self) -> Vec<PathBuf> {
        self.collect_paths(|observation| observation.is_stale(self.source()))
    }

    fn collect_paths(&self, predicate: impl Fn(&Observation) -> bool) -> Vec<PathBuf> {
        // The lock is released before `predicate` runs, because it may be slow.
        let entries: Vec<_> =
            self.shared.tables.assets.read().values().map(|entry| entry.dependencies.clone()).collect();
        let observations = entries.iter().flat_map(|dependencies| &dependencies.observations);
        let mut paths: Vec<PathBuf> =
            observations.filter(|observation| predicate(observation)).map(|found| found.path().into()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Returns a new full cache that shares every entry except those that depend, directly or not, on `stale_paths`.
    /// This cache is unchanged, and the source is not accessed.
    pub fn without(&self, stale_paths: &[PathBuf]) -> Self {
        let tables = self.shared.tables.clone();
        tables.invalidate(Invalidation::new(stale_paths.iter().map(|path| self.source().to_absolute(path)).collect()));
        Self::from_tables(self.shared.source.clone(), self.shared.rasterizer, tables)
    }

    /// Returns a view of the same entries whose look-ups never access the source.
    ///
    /// A miss is recorded for [`Self::take_misses`], and gives an error for which [`Error::is_pending`] holds.
    /// Neither that error nor any value derived from it is cached.
    pub fn to_cache_only(&self) -> Self {
        Self { shared: self.shared.clone(), is_cache_only: true, recorder: None, map_image_stack: Vec::new() }
    }

    /// Returns and clears the misses of all cache-only views of this cache.
    pub fn take_misses(&self) -> CacheMisses {
        CacheMisses(std::mem::take(&mut lock(&self.shared.misses)))
    }

    /// Loads `misses` from the source, even on a cache-only view, and changes [`Self::revision`] if there are any.
    /// The repeated look-up may miss again, on a file that one of those just loaded names.
    pub fn load_misses(&self, misses: CacheMisses) {
        if misses.is_empty() {
            return;
        }
        let full_cache = Self { is_cache_only: false, ..self.to_cache_only() };
        let () = crate::parallel::map_in_parallel(misses.0, |key| _ = full_cache.get_untyped_asset(key));
        self.shared.revision.store(allocate_revision(), Ordering::Relaxed);
    }

    /// Returns the content of a file of the source. Only a cache-only view, which cannot read it, caches it.
    pub fn read(&self, path: &Path) -> Result<Cow<'_, [u8]>> {
        if self.is_cache_only && !is_builtin(path) {
            return Ok(self.get_asset::<Vec<u8>>(AssetKey::Content(path.into()))?.to_vec().into());
        }
        if self.recorder.is_some() {
            self.observe_path(path);
        }
        self.source().read(path)
    }

    /// Passes the result of [`Self::read`] to `parse`, naming the file in any error.
    pub fn parse<T, E: Display>(
        &self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> std::result::Result<T, E>,
    ) -> Result<T> {
        parse(&self.read(path)?).map_err(|cause| Error::new(path, cause))
    }

    /// Returns the metadata of `path`, and records it as a dependency.
    fn observe_path(&self, path: &Path) -> Option<super::Metadata> {
        let metadata = self.source().get_metadata(path);
        self.record_observation(Observation::Path { path: self.source().to_absolute(path), metadata });
        metadata
    }

    fn record_observation(&self, observation: Observation) {
        if !is_builtin(observation.path()) {
            self.record(|dependencies| dependencies.observations.push(observation));
        }
    }

    /// Updates the dependencies of the entry that is being computed, if this is a loader's handle.
    fn record(&self, update: impl FnOnce(&mut Dependencies)) {
        if let Some(recorder) = &self.recorder {
            update(&mut lock(recorder));
        }
    }

    /// Returns the value of `entry`, and records the entry as a dependency.
    fn use_entry<V: Clone>(&self, entry: &Entry<V>) -> V {
        self.record(|dependencies| {
            dependencies.is_pending |= entry.dependencies.is_pending;
            dependencies.entries.insert(Arc::as_ptr(&entry.dependencies).addr(), entry.dependencies.clone());
        });
        entry.value.clone()
    }

    fn get_cached<K: Clone + Hash + Eq, V: Clone>(&self, table: &Table<K, V>, key: &K) -> Option<V> {
        table.read().get(key).map(|entry| self.use_entry(entry))
    }

    /// Returns the value for `key`. On a miss, `compute` receives a handle that records its dependencies.
    fn get_or_compute<K: Clone + Hash + Eq, V: Clone>(
        &self,
        table: &Table<K, V>,
        key: K,
        compute: impl FnOnce(&K, &mut Self) -> V,
    ) -> V {
        if let Some(value) = self.get_cached(table, &key) {
            return value;
        }
        let mut handle = Self {
            shared: self.shared.clone(),
            is_cache_only: self.is_cache_only,
            recorder: Some(Mutex::default()),
            map_image_stack: self.map_image_stack.clone(),
        };
        let value = compute(&key, &mut handle);
        let dependencies = handle.recorder.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        let entry = Entry { value, dependencies: Arc::new(dependencies) };
        self.use_entry(&if entry.dependencies.is_pending { entry } else { table.insert(key, entry) })
    }

    fn get_untyped_asset(&self, key: AssetKey) -> Result<Asset> {
        let table = &self.shared.tables.assets;
        // Built-in files are in memory, and refer only to one another.
        if !self.is_cache_only || is_builtin(key.path()) {
            return self.get_or_compute(table, key, AssetKey::load);
        }
        self.get_cached(table, &key).unwrap_or_else(|| {
            let error = Error::with_kind(key.path(), ErrorKind::Pending, "not loaded yet");
            self.record(|dependencies| dependencies.is_pending = true);
            lock(&self.shared.misses).insert(key);
            Err(error)
        })
    }

    fn get_asset<T: Any + Send + Sync>(&self, key: AssetKey) -> Result<Arc<T>> {
        Ok(self.get_untyped_asset(key)?.downcast().expect("each accessor names the type that its key loads"))
    }
}
