//! Turns a map and its project into a level for the engine.

pub mod binding;
mod cell_zones;
mod cells;
mod colliders;
mod fingerprint;
mod marker_layers;
mod moves;
mod neighbors;
mod objects;
pub mod rule_sets;
mod tile_use;

use std::path::PathBuf;
use std::sync::Arc;

pub use marker_layers::list_marker_layers;
pub use neighbors::NeighborStage;
use rustc_hash::FxHashMap;
pub use tile_use::TileFlags;

use self::cell_zones::have_same_cell_zones;
pub(crate) use self::cell_zones::with_cell_zones;
use self::cells::{Bodies, CellSource};
#[cfg(feature = "export")]
pub(crate) use self::objects::terrain_use;
use super::inheritance::PropertyChain;
use super::templates::link_template_defaults;
use super::{Error, LoadedMap, Project, Result, files};
use crate::engine::{CELL, CollisionGrid, Destination, FURTHEST_CELL, Level, Registry, Settings, World};
use crate::geometry::{DVec2, IRect};
use crate::map::{AnimationFrame, ElementKey, Gid, Map, Orientation, Property};

/// A map property with this prefix, followed by a destination, holds the file to enter instead. Bundles use it.
pub(crate) const MAP_ALIAS_PREFIX: &str = "map_alias.";
/// Milliseconds per frame of a tile that is animated by properties and gives no delay.
const USUAL_DELAY: f64 = 100.0;

/// A level with what it takes to show it.
#[derive(Clone)]
pub struct Stage {
    /// What the engine plays.
    pub level: Arc<Level>,
    /// The file that the map came from, or would be saved to.
    pub path: PathBuf,
    /// The map as it looks in the game.
    pub map: Map,
    /// The kinds and sprites.
    pub project: Arc<Project>,
    /// The size of a px of the game on the map.
    pub pixel: DVec2,
    /// The object behind each entity and zone id.
    pub objects: Arc<FxHashMap<u32, ElementKey>>,
    /// The tile that an entity or zone was placed as.
    pub entity_tiles: Arc<FxHashMap<u32, Gid>>,
    /// The layer after which entities are drawn, or `None` for after all.
    pub entity_layer: Option<ElementKey>,
    /// The layers that only mark collision, and are not drawn.
    pub marker_layers: Arc<[ElementKey]>,
    /// The maps that it shares an edge with. A [`StageCache`](super::StageCache) supplies them.
    pub neighbors: Arc<[NeighborStage]>,
    cells: Arc<CellSource>,
    /// The cells that an infinite map's objects add to its bounds.
    object_cells: IRect,
}

impl Stage {
    /// Compiles a map without its neighbours. Cells are worked out as play reaches them, so this takes time for objects only.
    pub fn new(opened: &LoadedMap, registry: &Registry) -> Result<Self> {
        Self::compile(opened, registry, None)
    }

    /// The same as [`Self::new`], for this stage's map after an edit and with the same registry. What the edit has
    /// not touched is taken over, so painting tiles or dragging objects costs little on a map of any size.
    pub fn edited(&self, opened: &LoadedMap, registry: &Registry) -> Result<Self> {
        let Some(moves) = self.moves_in(opened).filter(|_| have_same_cell_zones(&self.map, &opened.map)) else {
            return Self::compile(opened, registry, Some(self));
        };
        let LoadedMap { path, map, project } = opened;
        let cells = Arc::new(CellSource::new(map, project.clone(), self.pixel, self.cells.bodies.clone()));
        let mut level = (*self.level).clone();
        level.world = Self::world(map, project);
        level.set_terrain(terrain(opened, &cells, self.object_cells, Some(self))?);
        level.move_objects(moves);
        level.set_neighbors(Vec::new());
        let map = Map { tilesets: self.map.tilesets.clone(), ..map.clone() };
        let marker_layers = list_marker_layers(&map, &project.rules.tiles).into();
        Ok(Self {
            level: Arc::new(level),
            path: path.clone(),
            map,
            marker_layers,
            neighbors: Arc::default(),
            cells,
            ..self.clone()
        })
    }

    fn compile(opened: &LoadedMap, registry: &Registry, before: Option<&Self>) -> Result<Self> {
        let LoadedMap { path, map, project } = opened;
        if map.orientation != Orientation::Orthogonal {
            let orientation = crate::Keyword::word(map.orientation);
            return Err(Error::new(path, format!("play needs an orthogonal map, and this one is {orientation}")));
        }
        let linked_map = link_template_defaults(map);
        let pixel = map.tile_size.as_dvec2() / CELL;
        let extended_registry = project.scripts.extend_registry(registry);
        let found = objects::collect(
            &with_cell_zones(&linked_map),
            project,
            extended_registry.as_ref().unwrap_or(registry),
            pixel,
        );
        if found.has_custom_traits {
            project.scripts.check_support(&project.rules)?;
        }
        let cells = Arc::new(CellSource::new(map, project.clone(), pixel, Arc::new(Bodies::new(found.bodies))));
        let terrain = terrain(opened, &cells, found.cell_bounds, before)?;
        let mut level = Level::new(Self::world(map, project), terrain, found.archetypes, found.spawns, found.places);
        level.set_zones(found.zones);
        level.has_custom_traits = found.has_custom_traits;
        Ok(Self {
            level: Arc::new(level),
            path: path.clone(),
            map: with_property_animations(linked_map, project),
            project: project.clone(),
            pixel,
            objects: Arc::new(found.keys),
            entity_tiles: Arc::new(found.tiles),
            entity_layer: found.entity_layer,
            marker_layers: list_marker_layers(map, &project.rules.tiles).into(),
            neighbors: Arc::default(),
            cells,
            object_cells: found.cell_bounds,
        })
    }

    /// The numbers that hold for a map: the project's, under the map's own `world.NAME` properties.
    pub fn world(map: &Map, project: &Project) -> World {
        let chain = PropertyChain::for_map(&project.types, map);
        let values = World::fields().into_iter().map(|(name, field)| {
            let own = binding::resolve_setting(&chain, &binding::property_name("world", name));
            binding::within_range(own.or_else(|| project.rules.world.get(name).cloned()), &field)
        });
        World::from_settings(&values.collect::<Vec<_>>())
    }

    /// Creates a collision grid for `area` that shares no cached blocks with the level's, so that dropping it frees
    /// them. Returns `None` if `area` exceeds [`CollisionGrid::MAX_CELLS`].
    #[cfg(feature = "export")]
    pub(crate) fn create_collision_grid(&self, area: IRect) -> Option<CollisionGrid> {
        let source = self.cells.clone();
        CollisionGrid::painted(area, move |block| source.paint(block))
    }

    /// The file of the map that a door leads to.
    pub fn map_beyond(&self, destination: &Destination) -> PathBuf {
        let is_alias = |property: &&Property| property.name.strip_prefix(MAP_ALIAS_PREFIX) == Some(&destination.map);
        let alias = self.map.properties.iter().find(is_alias).and_then(|property| property.value.as_str());
        files::resolve(&self.map.directory, alias.unwrap_or(&destination.map))
    }
}

/// The nearest point that the engine has cells for.
fn within_reach(point: DVec2) -> DVec2 {
    point.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-FURTHEST_CELL * CELL, FURTHEST_CELL * CELL) })
}

fn terrain(
    opened: &LoadedMap,
    cells: &Arc<CellSource>,
    object_cells: IRect,
    before: Option<&Stage>,
) -> Result<CollisionGrid> {
    let (bounds, source) = (opened.map.cell_bounds().union(object_cells), cells.clone());
    let mut terrain = CollisionGrid::painted(bounds, move |block| source.paint(block)).ok_or_else(|| {
        Error::new(
            &opened.path,
            format!("its content spans more than {} cells, too many to play", CollisionGrid::MAX_CELLS),
        )
    })?;
    if let Some((before, changed)) = before.and_then(|before| Some((before, cells.changes_since(&before.cells)?))) {
        terrain.take_over(&before.level.terrain, &changed);
    }
    Ok(terrain)
}

/// Returns `map` with an animation for each tile that has the properties of [`TileRules::animation`](super::TileRules).
pub(crate) fn with_property_animations(mut map: Map, project: &Project) -> Map {
    let Some(names) = &project.rules.tiles.animation else { return map };
    for tile in map.tilesets.iter_mut().flat_map(|slot| Arc::make_mut(&mut slot.tileset).tiles.iter_mut()) {
        let chain = PropertyChain::for_tile(&project.types, tile);
        let get_number = |name| chain.resolve(name)?.value.as_f64();
        if let Some(length) = get_number(&names.length).filter(|_| tile.animation.is_empty()) {
            let milliseconds = get_number(&names.delay).unwrap_or(USUAL_DELAY) as u32;
            let frame =
                |step| AnimationFrame { tile: tile.id.saturating_add(step), milliseconds, ..AnimationFrame::default() };
            tile.animation = (0..length.min(1000.0) as u32).map(frame).collect();
        }
    }
    map
}
