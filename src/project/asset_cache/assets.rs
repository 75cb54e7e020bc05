//! The kinds of asset in the cache: the key, the loader and the accessor of each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dependencies::{Observation, list_by_extension};
use super::derived::DerivedLoader;
use super::{Asset, AssetCache};
use crate::format;
use crate::geometry::{Color, IRect};
use crate::map::{CustomTypes, Map, Template, Tileset};
use crate::project::atlases::AtlasKey;
use crate::project::sprites::SpriteBankKey;
use crate::project::{
    AtlasSource, Error, LoadedAtlas, Metadata, PROJECT_FILE, Picture, ProjectFile, Result, ScriptFile, SpriteBank,
    TilesetArt, WorldLayout, files, is_builtin, load, load_atlas, presets, world,
};

/// Identifies a value that is loaded from the source, and holds all that its loader needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum AssetKey {
    Content(PathBuf),
    Metadata(PathBuf),
    Listing { directory: PathBuf, extension: &'static str },
    Picture { path: PathBuf, color_key: Option<Color> },
    PremultipliedPicture(PathBuf),
    ImageSize(PathBuf),
    Text(PathBuf),
    Derived { path: PathBuf, loader: DerivedLoader },
    Tileset(PathBuf),
    Template(PathBuf),
    ShapeTemplate(PathBuf),
    CustomTypes { directory: PathBuf },
    ProjectFile(PathBuf),
    Preset(PathBuf),
    Script(PathBuf),
    MapBounds(PathBuf),
    WorldLayout(PathBuf),
    NearbyWorlds { directory: PathBuf },
    Atlas(AtlasKey),
    AtlasPage { atlas: AtlasKey, index: usize },
}

impl AssetKey {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Content(path)
            | Self::Metadata(path)
            | Self::Listing { directory: path, .. }
            | Self::Picture { path, .. }
            | Self::PremultipliedPicture(path)
            | Self::ImageSize(path)
            | Self::Text(path)
            | Self::Derived { path, .. }
            | Self::Tileset(path)
            | Self::Template(path)
            | Self::ShapeTemplate(path)
            | Self::CustomTypes { directory: path }
            | Self::ProjectFile(path)
            | Self::MapBounds(path)
            | Self::WorldLayout(path)
            | Self::NearbyWorlds { directory: path }
            | Self::Script(path)
            | Self::Preset(path) => path,
            Self::Atlas(atlas) | Self::AtlasPage { atlas, .. } => &atlas.file,
        }
    }

    pub(super) fn load(&self, assets: &mut AssetCache) -> Result<Asset> {
        Ok(match self {
            Self::Content(path) => Arc::new(assets.read(path)?.into_owned()),
            Self::Metadata(path) => Arc::new(assets.observe_path(path)),
            Self::Listing { directory, extension } => {
                let directory = assets.source().to_absolute(directory);
                let entries = list_by_extension(assets.source(), &directory, extension);
                assets.record_observation(Observation::Listing { directory, extension, entries: entries.clone() });
                Arc::new(entries)
            }
            Self::Picture { path, color_key } => Arc::new(assets.load_picture(path, *color_key)?),
            Self::PremultipliedPicture(path) => Arc::new(assets.parse(path, Picture::decode_premultiplied)?),
            Self::ImageSize(path) => Arc::new(assets.load_image_size(path)?),
            Self::Text(path) => {
                Arc::new(assets.parse(path, |bytes| crate::format::decode_text(bytes).map(String::from))?)
            }
            Self::Derived { path, loader } => (loader.load)(path, assets)?,
            Self::Tileset(path) => Arc::new(load::read_tileset(path, assets)?),
            Self::Template(path) => Arc::new(load::read_template(path, assets)?),
            Self::ShapeTemplate(path) => Arc::new(load::read_unlinked_template(path, assets)?),
            Self::CustomTypes { directory } => Arc::new(load::read_custom_types(directory, assets)?),
            Self::ProjectFile(path) => Arc::new(assets.parse(path, |bytes| ProjectFile::parse(path, bytes))?),
            Self::Script(path) => Arc::new(ScriptFile::load(path, assets)?),
            Self::Preset(path) => Arc::new(presets::load_preset(path, assets)?),
            Self::MapBounds(path) => Arc::new(world::compute_pixel_bounds(&assets.parse(path, format::read_map)?)),
            Self::WorldLayout(path) => {
                Arc::new(WorldLayout::resolve(path, Arc::new(assets.parse(path, format::read_world)?), assets)?)
            }
            Self::NearbyWorlds { directory } => Arc::new(world::list_nearby_worlds(directory, assets)?),
            Self::Atlas(atlas) => Arc::new(load_atlas(&atlas.to_source(), assets)?),
            Self::AtlasPage { atlas, index } => assets.get_atlas(&atlas.to_source())?.load_page(*index, assets)?,
        })
    }
}

impl AssetCache {
    /// Whether `path` is a regular file. Fails only if the answer is pending.
    pub fn is_file(&self, path: &Path) -> Result<bool> {
        Ok(matches!(self.get_metadata(path)?, Some(Metadata::File(_))))
    }

    /// Whether `path` is a directory. Fails only if the answer is pending.
    pub fn is_directory(&self, path: &Path) -> Result<bool> {
        Ok(self.get_metadata(path)? == Some(Metadata::Directory))
    }

    fn get_metadata(&self, path: &Path) -> Result<Option<Metadata>> {
        Ok(*self.get_asset(AssetKey::Metadata(path.into()))?)
    }

    /// Returns the entries of `directory` that have the lower-case `extension` and are not hidden, in natural order.
    /// Fails only if the listing is pending.
    pub fn list_files(&self, directory: &Path, extension: &'static str) -> Result<Arc<Vec<PathBuf>>> {
        self.get_asset(AssetKey::Listing { directory: directory.into(), extension })
    }

    /// Returns the first result of `find` for `directory` and then each of its ancestors. A built-in directory has
    /// only built-in ancestors.
    pub(in crate::project) fn search_ancestors<T>(
        &self,
        directory: &Path,
        find: impl Fn(&Path) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let directory = self.source().to_absolute(directory);
        let ancestors = directory.ancestors().take_while(|ancestor| is_builtin(ancestor) == is_builtin(&directory));
        ancestors.map(find).find_map(Result::transpose).transpose()
    }

    /// The decoded content of a text file.
    pub fn get_text(&self, path: &Path) -> Result<Arc<String>> {
        self.get_asset(AssetKey::Text(path.into()))
    }

    /// The tileset in a file.
    pub fn tileset(&self, path: &Path) -> Result<Arc<Tileset>> {
        self.get_asset(AssetKey::Tileset(path.into()))
    }

    /// The template in a file, with its tileset.
    pub fn template(&self, path: &Path) -> Result<Arc<Template>> {
        self.get_asset(AssetKey::Template(path.into()))
    }

    /// The template of a collision shape. Its tileset is not linked, because that may be the shape's own tileset.
    pub(in crate::project) fn get_shape_template(&self, path: &Path) -> Result<Arc<Template>> {
        self.get_asset(AssetKey::ShapeTemplate(path.into()))
    }

    /// The custom types of the nearest `.tiled-project` in `directory` or above it.
    pub fn custom_types(&self, directory: &Path) -> Result<Arc<CustomTypes>> {
        self.get_asset(AssetKey::CustomTypes { directory: directory.into() })
    }

    /// The project file or preset file at `path`.
    pub fn get_project_file(&self, path: &Path) -> Result<ProjectFile> {
        self.get_asset(AssetKey::ProjectFile(path.into())).map(Arc::unwrap_or_clone)
    }

    /// The nearest `playtile.json` in `directory` or above it; if there is none, an empty one in `directory`.
    pub fn find_project_file(&self, directory: &Path) -> Result<ProjectFile> {
        let found = self.search_ancestors(directory, |ancestor| {
            let path = ancestor.join(PROJECT_FILE);
            Ok(self.is_file(&path)?.then_some(path))
        })?;
        found.map_or_else(|| Ok(ProjectFile::empty(directory)), |path| self.get_project_file(&path))
    }

    /// The preset file at `path` merged with its base presets, with absolute paths.
    pub(in crate::project) fn get_preset(&self, path: &Path) -> Result<Arc<serde_json::Value>> {
        self.get_asset(AssetKey::Preset(path.into()))
    }

    /// The pixels that the cells of the map at `path` cover.
    pub fn get_map_bounds(&self, path: &Path) -> Result<IRect> {
        Ok(*self.get_asset(AssetKey::MapBounds(path.into()))?)
    }

    /// The layout of the `.world` file at the absolute `path`.
    pub fn get_world_layout(&self, path: &Path) -> Result<Arc<WorldLayout>> {
        self.get_asset(AssetKey::WorldLayout(path.into()))
    }

    /// The `.world` files that may list a map in the absolute `directory`, nearest first.
    pub fn list_nearby_worlds(&self, directory: &Path) -> Result<Arc<Vec<PathBuf>>> {
        self.get_asset(AssetKey::NearbyWorlds { directory: directory.into() })
    }

    /// The script at `path`, compiled.
    pub fn get_script(&self, path: &Path) -> Result<Arc<ScriptFile>> {
        self.get_asset(AssetKey::Script(path.into()))
    }

    /// The cached result of [`load_atlas`].
    pub fn get_atlas(&self, source: &AtlasSource) -> Result<Arc<LoadedAtlas>> {
        self.get_asset(AssetKey::Atlas(AtlasKey::new(source)))
    }

    /// The picture of the page at `index` of an atlas.
    pub(in crate::project) fn get_atlas_page(&self, source: &AtlasSource, index: usize) -> Result<Arc<Picture>> {
        self.get_asset(AssetKey::AtlasPage { atlas: AtlasKey::new(source), index })
    }

    /// The pixels of a tileset's tiles.
    pub fn art(&self, tileset: &Arc<Tileset>) -> Arc<TilesetArt> {
        let table = &self.shared.tables.tileset_art;
        let (_, art) = self.get_or_compute(table, Arc::as_ptr(tileset).addr(), |_, assets| {
            table.retain(|(owner, _)| owner.strong_count() > 0);
            (Arc::downgrade(tileset), Arc::new(TilesetArt::new(tileset, assets)))
        });
        art
    }

    /// The sprite bank for `key` and the errors of its atlases. A miss evicts the banks that no project uses.
    pub(in crate::project) fn get_sprite_bank(
        &self,
        key: SpriteBankKey,
        build: impl FnOnce(&Self) -> (Arc<SpriteBank>, Vec<Error>),
    ) -> (Arc<SpriteBank>, Vec<Error>) {
        let table = &self.shared.tables.sprite_banks;
        self.get_or_compute(table, key, |_, assets| {
            table.retain(|(bank, _)| Arc::strong_count(bank) > 1);
            build(assets)
        })
    }

    /// Returns the errors of the tilesets and templates that have placeholders in `map`.
    pub fn unlinked(&self, map: &Map) -> Vec<Error> {
        let mut errors = Vec::new();
        let mut slots: Vec<_> = map.tilesets.iter().map(|slot| (map.directory.as_path(), slot)).collect();
        for instance in map.instances() {
            match &instance.template {
                Some(template) => {
                    slots.extend(template.tileset.iter().map(|slot| (template.directory.as_path(), slot)))
                }
                None => errors.extend(self.template(&files::resolve(&map.directory, &instance.source)).err()),
            }
        }
        for tileset in map.all_tilesets() {
            for instance in tileset.unlinked_shapes() {
                errors.extend(self.get_shape_template(&files::resolve(&tileset.directory, &instance.source)).err());
            }
        }
        for (directory, slot) in slots {
            if slot.tileset.missing && !slot.is_tileds_own() {
                errors.extend(self.tileset(&files::resolve(directory, &slot.source)).err());
            }
        }
        errors
    }
}
