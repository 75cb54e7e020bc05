//! Reads a project with its separate level files, and validates it.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use super::schema::{Definitions, EntityDefinition, LayerDefinition, LayerType, Level, Project, Uid, World};
use crate::format::{self, excerpt, limits};
use crate::geometry::IVec2;
use crate::map::Name;
use crate::parallel::map_in_parallel;
use crate::project::{Error, Result, files};

/// The oldest supported major and minor version. Earlier files store tiles in another layout.
const MIN_VERSION: [u32; 2] = [0, 4];
const FIRST_STACKING_VERSION: [u32; 2] = [1, 3];
const MAX_GRID_SIZE: u16 = 4096;
/// The most layers, tilesets or IntGrid values of one layer.
const MAX_DEFINITION_COUNT: usize = 4096;
const MAX_LAYER_RULE_COUNT: usize = 1 << 14;

/// A validated project.
pub struct Source {
    pub definitions: Definitions,
    /// At least one has a level.
    pub worlds: Vec<World>,
    /// The tile size of all maps: the smallest grid of the layers that have tiles or cells.
    pub cell_size: i32,
    /// Whether a rule without "break on match" draws every mirror image that matches at a cell, and not only the first.
    pub stacks_mirror_images: bool,
    entity_indices: FxHashMap<Uid, usize>,
}

/// The grid of a layer, relative to the cells of the maps.
#[derive(Clone, Copy)]
pub struct LayerGrid {
    /// The side of a cell in pixels.
    pub size: i32,
    /// The number of map cells along that side.
    pub scale: i32,
}

impl LayerGrid {
    /// Returns the map cell that holds the tile of `cell`: its top left one, which is always within the map.
    pub fn get_anchor(self, cell: IVec2) -> IVec2 {
        cell * self.scale
    }

    /// Returns the number of columns and rows that cover `level`.
    pub fn count_cells(self, level: &Level) -> IVec2 {
        (level.get_size() + self.size - 1) / self.size
    }
}

fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<T, String> {
    let text = format::decode_text(bytes).map_err(|error| error.to_string())?;
    // Tracking the path is slow, so only a failed parse is repeated with it.
    serde_json::from_str(&text).map_err(|error| {
        let retry = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(&text));
        let location = retry.err().filter(|_| error.is_data()).map(|error| format!("at `{}`: ", error.path()));
        format!("it is not a valid LDtk file: {}{error}", location.unwrap_or_default())
    })
}

/// Returns the major and the minor version.
fn read_version(project: &Project) -> std::result::Result<[u32; 2], String> {
    if project.json_version.is_null() {
        return Err("it is not an LDtk project: `jsonVersion` is missing".into());
    }
    let text = project.json_version.as_str().unwrap_or("0.0");
    let mut numbers = text.split('.').map(|part| part.parse().unwrap_or(0));
    let version = [(); 2].map(|()| numbers.next().unwrap_or(0));
    if version < MIN_VERSION {
        return Err(format!("JSON version {} is older than 0.4; open and save it in LDtk first", excerpt(text)));
    }
    Ok(version)
}

fn check_definitions(definitions: &Definitions) -> std::result::Result<(), String> {
    let layer_sizes = definitions.layers.iter().map(|layer| (&layer.identifier, layer.grid_size));
    let tile_sizes = definitions.tilesets.iter().map(|tileset| (&tileset.identifier, tileset.tile_grid_size));
    if let Some((name, size)) = layer_sizes.chain(tile_sizes).find(|(_, size)| !(1..=MAX_GRID_SIZE).contains(size)) {
        return Err(format!("{} has a grid size of {size}, expected 1 to {MAX_GRID_SIZE}", excerpt(name)));
    }
    let value_counts = definitions.layers.iter().map(|layer| layer.int_grid_values.len());
    if value_counts.chain([definitions.layers.len(), definitions.tilesets.len()]).max() > Some(MAX_DEFINITION_COUNT) {
        return Err(format!("it has more layers, tilesets or IntGrid values than the limit of {MAX_DEFINITION_COUNT}"));
    }
    for layer in &definitions.layers {
        let name = excerpt(&layer.identifier);
        let mut rules = layer.auto_rule_groups.iter().flat_map(|group| &group.rules);
        if rules.clone().count() > MAX_LAYER_RULE_COUNT {
            return Err(format!("layer {name} has more rules than the limit of {MAX_LAYER_RULE_COUNT}"));
        }
        if let Some(rule) = rules.find(|rule| rule.pattern.len() != usize::from(rule.size).pow(2)) {
            let (uid, length, size) = (rule.uid, rule.pattern.len(), rule.size);
            return Err(format!("layer {name}: the pattern of rule {uid} has {length} cells, expected {size}×{size}"));
        }
    }
    Ok(())
}

/// Makes `names` unique and not empty, because maps find layers and kinds by name.
fn deduplicate_names<'a>(names: impl Iterator<Item = &'a mut Name>) {
    let mut used_names = FxHashSet::default();
    for (index, name) in names.enumerate() {
        while name.is_empty() || !used_names.insert(name.clone()) {
            *name = format!("{name}_{index}").into();
        }
    }
}

/// Replaces a level that is only a reference with the content of its file. The project file has its current position.
fn load_external_level(level: &mut Level, directory: &Path) -> Result<()> {
    let Some(reference) = level.external_rel_path.as_ref().filter(|_| level.layer_instances.is_empty()) else {
        return Ok(());
    };
    let content: Level = files::parse(&files::resolve(directory, reference), parse_json)?;
    level.layer_instances = content.layer_instances;
    if !content.field_instances.is_empty() {
        level.field_instances = content.field_instances;
    }
    Ok(())
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let project: Project = files::parse(path, parse_json)?;
        let version = read_version(&project).map_err(|cause| Error::new(path, cause))?;
        check_definitions(&project.defs).map_err(|cause| Error::new(path, cause))?;
        let Project {
            defs: mut definitions,
            levels,
            world_layout,
            world_grid_width,
            world_grid_height,
            mut worlds,
            ..
        } = project;
        if !levels.is_empty() {
            let identifier = files::stem(path).into();
            worlds.insert(0, World { identifier, levels, world_layout, world_grid_width, world_grid_height });
        }
        let levels = Vec::from_iter(worlds.iter_mut().flat_map(|world| &mut world.levels));
        if !(1..=limits::WORLD_MAPS).contains(&levels.len()) {
            return Err(Error::new(
                path,
                format!("it has {} levels, expected 1 to {}", levels.len(), limits::WORLD_MAPS),
            ));
        }
        let directory = files::parent_directory(path);
        map_in_parallel::<_, _, Result<()>>(levels, |level| load_external_level(level, directory))?;
        deduplicate_names(definitions.layers.iter_mut().map(|layer| &mut layer.identifier));
        deduplicate_names(definitions.entities.iter_mut().map(|entity| &mut entity.identifier));
        let entity_indices =
            definitions.entities.iter().enumerate().map(|(index, entity)| (entity.uid, index)).collect();
        let mut source = Self {
            definitions,
            worlds,
            cell_size: 0,
            stacks_mirror_images: version >= FIRST_STACKING_VERSION,
            entity_indices,
        };
        let default_size = project.default_grid_size.filter(|size| (1..=MAX_GRID_SIZE).contains(size));
        source.cell_size = source.find_smallest_grid().or(default_size).unwrap_or(16).into();
        Ok(source)
    }

    fn find_smallest_grid(&self) -> Option<u16> {
        let used_layers = self.iter_levels().flat_map(|level| &level.layer_instances).filter(|layer| {
            !(layer.auto_layer_tiles.is_empty() && layer.grid_tiles.is_empty() && layer.int_grid.is_empty())
                || layer.int_grid_csv.iter().any(|value| *value > 0)
        });
        let used_uids = FxHashSet::from_iter(used_layers.map(|layer| layer.layer_def_uid));
        let layers = self.definitions.layers.iter().filter(|layer| layer.layer_type != LayerType::Entities);
        layers.map(|layer| (!used_uids.contains(&layer.uid), layer.grid_size)).min().map(|(_, size)| size)
    }

    pub fn iter_levels(&self) -> impl Iterator<Item = &Level> + Clone {
        self.worlds.iter().flat_map(|world| &world.levels)
    }

    pub fn find_layer(&self, uid: Uid) -> Option<&LayerDefinition> {
        self.definitions.layers.iter().find(|layer| layer.uid == uid)
    }

    pub fn find_entity(&self, uid: Uid) -> Option<&EntityDefinition> {
        Some(&self.definitions.entities[*self.entity_indices.get(&uid)?])
    }

    /// Returns the grid of `layer`, or that of the maps if the layer's is not a multiple of it.
    pub fn get_grid(&self, layer: &LayerDefinition) -> LayerGrid {
        let size = i32::from(layer.grid_size);
        let size = if size % self.cell_size == 0 { size } else { self.cell_size };
        LayerGrid { size, scale: size / self.cell_size }
    }

    /// Returns the size in cells of the map for `level`.
    pub fn get_map_size(&self, level: &Level) -> IVec2 {
        LayerGrid { size: self.cell_size, scale: 1 }.count_cells(level)
    }
}
