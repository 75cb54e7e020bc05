//! Opening maps together with their projects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "check")]
use super::index::ProjectIndexCache;
use super::presets::{NO_PRESET, apply_preset};
use super::{
    AssetCache, Error, ProjectFile, Result, Rules, Scripts, SpriteBank, Stage, StageCache, WorldLayout, files, load,
    preset_named_by, read_map,
};
use crate::engine::Registry;
use crate::map::{CustomTypes, Map};

/// What all open maps share: the cached assets and the registered traits.
#[derive(Clone, Default)]
pub struct Workspace {
    /// The source of all files, and what has been read from it.
    pub assets: Arc<AssetCache>,
    /// The traits that kinds can name.
    pub registry: Arc<Registry>,
    /// A preset that overrides those of maps and project files.
    pub preset: Option<String>,
    /// By directory, the preset of the maps in and below it that have neither a project file nor a preset of their own.
    pub default_presets: Arc<BTreeMap<PathBuf, String>>,
    /// The source of unsaved edits, which [`Self::open`] prefers to the files.
    pub overlay: Option<Arc<dyn MapOverlay>>,
    /// Worlds that take precedence over the files: those named on the command line, or an editor's open ones.
    pub preferred_worlds: Arc<[Arc<WorldLayout>]>,
    /// The types of `.tiled-project` files that take precedence over those files, each with its path.
    pub edited_types: Arc<[(PathBuf, CustomTypes)]>,
    /// Summaries of the maps that checks have looked at.
    #[cfg(feature = "check")]
    pub project_index: Arc<ProjectIndexCache>,
}

/// Opens maps with edits applied that are not in their files, such as an editor's unsaved ones.
pub trait MapOverlay: Send + Sync {
    /// Opens the map at the absolute `path`. `workspace` has no overlay, and supplies the unedited files.
    fn open_map(&self, workspace: &Workspace, path: &Path) -> Result<LoadedMap>;

    /// Whether [`Self::open_map`] may differ from the files for `path`. Results for other maps are cached.
    fn affects_map(&self, _path: &Path) -> bool {
        true
    }

    /// Returns a number that changes whenever the edits that [`Self::open_map`] applies to `path` do, if there is one.
    fn get_revision(&self, _path: &Path) -> Option<u64> {
        None
    }
}

/// The rules that apply to a map: its `playtile.json` merged over its preset.
pub struct Project {
    /// The project file, as written.
    pub file: ProjectFile,
    /// The name of the preset.
    pub preset: String,
    /// The preset and the file as one document, with absolute paths.
    pub merged: serde_json::Value,
    /// The typed content of `merged`.
    pub rules: Rules,
    /// The frames of its atlases.
    pub sprites: Arc<SpriteBank>,
    /// The types of the nearest `.tiled-project`.
    pub types: Arc<CustomTypes>,
    /// The `.rhai` files.
    pub scripts: Scripts,
    /// The workspace's traits together with `scripts`.
    pub registry: Arc<Registry>,
    /// The errors of unreadable atlases, types and scripts. The rest of the project works without them.
    pub errors: Vec<Error>,
}

impl Project {
    fn new(
        file: ProjectFile,
        (preset, merged): (String, serde_json::Value),
        mut rules: Rules,
        map: &Map,
        assets: &AssetCache,
        registry: Arc<Registry>,
        types: Result<Arc<CustomTypes>>,
    ) -> Self {
        let (sprites, mut errors) = SpriteBank::load(&rules, map, assets);
        let types = types.unwrap_or_else(|error| {
            errors.push(error);
            Arc::default()
        });
        rules.tiles.types = types.clone();
        Self { file, preset, merged, rules, sprites, types, scripts: Scripts::default(), registry, errors }
    }

    fn load_scripts(&mut self, assets: &AssetCache) {
        self.scripts = Scripts::load(self.file.directory(), assets, &mut self.errors);
        if let Some(registry) = self.scripts.extend_registry(&self.registry) {
            self.registry = Arc::new(registry);
        }
    }

    /// Returns the game's `title`, or else the name of the project's directory.
    pub fn get_title(&self) -> String {
        let title = self.rules.title.trim();
        if title.is_empty() { files::name(self.file.directory()).into() } else { title.into() }
    }

    /// Whether a map plays identically in `other`.
    pub(super) fn has_same_rules(&self, other: &Self) -> bool {
        fn list_sources(project: &Project) -> Vec<&str> {
            project.scripts.iter_used(&project.rules).map(|(_, script)| script.source.as_str()).collect()
        }
        self.merged == other.merged && self.types == other.types && list_sources(self) == list_sources(other)
    }

    /// A project with no kinds or atlases, for drawing `map` as Tiled does.
    pub(super) fn without_rules(map: &Map, assets: &AssetCache) -> Self {
        let preset = (NO_PRESET.into(), serde_json::json!({}));
        Self::new(
            ProjectFile::empty(&map.directory),
            preset,
            Rules::default(),
            map,
            assets,
            Arc::default(),
            assets.custom_types(&map.directory),
        )
    }
}

/// A map with its project.
#[derive(Clone)]
pub struct LoadedMap {
    /// The absolute path of the map's file.
    pub path: PathBuf,
    /// The document.
    pub map: Map,
    /// The rules that apply to it.
    pub project: Arc<Project>,
}

impl LoadedMap {
    /// Whether an object of the map is of a player's kind.
    pub fn has_player(&self) -> bool {
        self.map.all_layers().any(|layer| {
            let get_kind = self.project.rules.kinds_on(&self.map, layer);
            layer.objects().iter().any(|object| get_kind(object).is_some_and(|found| found.kind.is_player()))
        })
    }
}

impl Workspace {
    /// A workspace that reads the file system, and whose kinds may use the traits of `registry`.
    pub fn new(registry: Registry) -> Self {
        Self { registry: Arc::new(registry), ..Self::default() }
    }

    /// Reads a map with its tilesets, templates and project. Those that are missing leave placeholders.
    pub fn open(&self, path: &Path) -> Result<LoadedMap> {
        let absolute_path = self.assets.source().to_absolute(path);
        if let Some(overlay) = &self.overlay {
            return overlay.open_map(&Self { overlay: None, ..self.clone() }, &absolute_path);
        }
        let map = read_map(path, &self.assets)?;
        let project = self.project(self.assets.find_project_file(&map.directory)?, &map)?;
        Ok(LoadedMap { path: absolute_path, map, project })
    }

    /// Reads a map and compiles it for play, with its neighbours if it is in a world.
    pub fn stage(&self, path: &Path) -> Result<Stage> {
        let stage = StageCache::new(self.clone()).load_stage(path)?;
        Ok(Arc::unwrap_or_clone(stage))
    }

    /// The preset that overrides the one in the project file of `map`, if any.
    pub fn preset_of<'a>(&'a self, map: &'a Map) -> Option<&'a str> {
        self.preset.as_deref().or(preset_named_by(map))
    }

    /// Whether a map has opted in to Playtile: it has a project file (even an empty one), a preset or a player
    /// object. Any other map must get no defaults and no advice from the default preset.
    pub fn has_opted_in(&self, loaded: &LoadedMap) -> bool {
        !self.uses_default_preset(&loaded.project.file, &loaded.map) || loaded.has_player()
    }

    /// Whether `map` has no preset of its own, and its project `file` neither exists nor has content.
    pub fn uses_default_preset(&self, file: &ProjectFile, map: &Map) -> bool {
        self.preset_of(map).is_none() && file.is_empty() && self.assets.is_file(&file.path) != Ok(true)
    }

    /// Returns the entry of [`Self::default_presets`] that is nearest to `directory`.
    pub fn find_default_preset(&self, directory: &Path) -> Option<&str> {
        directory.ancestors().find_map(|ancestor| self.default_presets.get(ancestor)).map(String::as_str)
    }

    /// Returns the preset that `map` plays by although neither it nor its project `file` names it.
    pub fn find_unnamed_preset(&self, file: &ProjectFile, map: &Map) -> Option<&str> {
        let default_preset = self.find_default_preset(&map.directory).filter(|_| self.uses_default_preset(file, map));
        self.preset.as_deref().or(default_preset)
    }

    /// Returns the classes and enums that apply in `directory`, from [`Self::edited_types`] or else from their file.
    fn find_custom_types(&self, directory: &Path) -> Result<Arc<CustomTypes>> {
        for (path, types) in self.edited_types.iter() {
            let applies = directory.starts_with(files::parent_directory(path))
                && load::find_tiled_project(directory, &self.assets)?.is_none_or(|found_path| found_path == *path);
            if applies {
                return load::complete_custom_types(types.clone(), path, directory, &self.assets).map(Arc::new);
            }
        }
        self.assets.custom_types(directory)
    }

    /// Merges `file` over its preset, for `map`. It accesses the source only for files that are not cached yet.
    pub fn project(&self, file: ProjectFile, map: &Map) -> Result<Arc<Project>> {
        let override_name = self.find_unnamed_preset(&file, map).or(preset_named_by(map));
        let (preset, merged) = apply_preset(&file, override_name, &map.directory, &self.assets)?;
        let rules = Rules::from_json(&merged).map_err(|cause| Error::new(&file.path, cause))?;
        let types = self.find_custom_types(&map.directory);
        let mut project = Project::new(file, (preset, merged), rules, map, &self.assets, self.registry.clone(), types);
        project.load_scripts(&self.assets);
        Ok(Arc::new(project))
    }
}
