//! Cached values of types that only later modules know.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::assets::AssetKey;
use super::{Asset, AssetCache};
use crate::project::Result;

/// A value that is computed from a file. It is cached until any file that its loader used changes.
pub trait DerivedAsset: Any + Send + Sync + Sized {
    /// Computes the value for the file at `path`.
    fn load_asset(path: &Path, assets: &AssetCache) -> Result<Self>;
}

/// The loader of a [`DerivedAsset`]. It is compared by that type.
#[derive(Clone, Debug)]
pub(super) struct DerivedLoader {
    type_id: TypeId,
    pub load: fn(&Path, &AssetCache) -> Result<Asset>,
}

impl PartialEq for DerivedLoader {
    fn eq(&self, other: &Self) -> bool {
        self.type_id == other.type_id
    }
}

impl Eq for DerivedLoader {}

impl Hash for DerivedLoader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.type_id.hash(state);
    }
}

impl AssetCache {
    /// The cached result of [`DerivedAsset::load_asset`].
    pub fn get_derived<T: DerivedAsset>(&self, path: &Path) -> Result<Arc<T>> {
        let loader = DerivedLoader {
            type_id: TypeId::of::<T>(),
            load: |path, assets| Ok(Arc::new(T::load_asset(path, assets)?)),
        };
        self.get_asset(AssetKey::Derived { path: path.into(), loader })
    }
}
