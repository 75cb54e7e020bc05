//! Worlds with their patterns expanded, and the search for the world that a map belongs to.

mod discovery;
mod patterns;
mod rect_index;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use self::discovery::list_nearby_worlds;
use self::rect_index::RectIndex;
use super::{AssetCache, Error, Result, files};
use crate::format::{excerpt, limits};
use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{Map, World};

/// The extension of a world's file.
pub const WORLD_EXTENSION: &str = "world";

/// Whether `path` has the extension of a world, in any letter case.
pub fn is_world_path(path: &Path) -> bool {
    files::extension(path) == WORLD_EXTENSION
}

/// Returns the pixels that the cells of `map` cover, relative to its origin.
pub fn compute_pixel_bounds(map: &Map) -> IRect {
    IRect::covering(map.projection().bounds(map.cell_bounds()))
}

/// A map in the plane of a world. All values are in Tiled's pixels, not in the engine's units.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedMap {
    /// The absolute path of its file, which may be missing.
    pub path: PathBuf,
    /// The position of the map's origin: a point of the map plus this is a point of the world.
    pub position: IVec2,
    /// The area that it covers: as the world states it, or else as measured. Empty if neither is possible.
    pub rect: IRect,
    /// Its index in [`World::maps`]; `None` if a pattern positions it.
    pub entry_index: Option<usize>,
}

impl PlacedMap {
    /// The map at `path` with the pixel `bounds`, at position zero and without an entry.
    pub fn at_origin(path: &Path, bounds: IRect) -> Self {
        Self { path: path.into(), position: IVec2::ZERO, rect: bounds, entry_index: None }
    }

    /// Moves the map by `offset`.
    pub fn translate(&mut self, offset: IVec2) {
        self.position = self.position.saturating_add(offset);
        self.rect = self.rect.translated(offset);
    }
}

/// A world with absolute paths, expanded patterns and a spatial index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldLayout {
    /// The absolute path of the `.world` file.
    pub path: PathBuf,
    /// The content of that file.
    pub world: Arc<World>,
    /// One message for each invalid pattern, which positions no maps.
    pub pattern_errors: Vec<String>,
    maps: Vec<PlacedMap>,
    indices_by_path: FxHashMap<PathBuf, usize>,
    rect_index: RectIndex,
}

impl WorldLayout {
    /// Resolves `world` as the content of the file at the absolute `path`.
    pub fn resolve(path: &Path, world: Arc<World>, assets: &AssetCache) -> Result<Self> {
        let directory = files::parent_directory(path);
        let results = world.maps.iter().enumerate().map(|(index, entry)| {
            let path = files::resolve(directory, &entry.file_name);
            let mut bounds = IRect::new(IVec2::ZERO, entry.size);
            if bounds.is_empty() {
                match assets.get_map_bounds(&path) {
                    Ok(measured_bounds) => bounds = measured_bounds,
                    Err(error) if error.is_pending() => return Err(error),
                    Err(_) => {}
                }
            }
            let rect = bounds.translated(entry.position);
            Ok(PlacedMap { path, position: entry.position, rect, entry_index: Some(index) })
        });
        // All entries are visited before an error is returned, so that a cache-only view loads them in one batch.
        let mut maps = Vec::from_iter(results).into_iter().collect::<Result<Vec<_>>>()?;
        let mut pattern_errors = Vec::new();
        if !world.patterns.is_empty() {
            let candidates = patterns::list_candidates(directory, assets)?;
            for pattern in &world.patterns {
                match patterns::expand_pattern(pattern, &candidates) {
                    Ok(matches) => maps.extend(matches),
                    Err(cause) => pattern_errors.push(format!("pattern {}: {cause}", excerpt(&pattern.regexp))),
                }
                if maps.len() > limits::WORLD_MAPS {
                    return Err(Error::new(path, format!("world is over the limit of {} maps", limits::WORLD_MAPS)));
                }
            }
        }
        Ok(Self { pattern_errors, ..Self::from_maps(path, world, maps) })
    }

    /// A layout of `maps` that are already positioned.
    pub fn from_maps(path: &Path, world: Arc<World>, maps: Vec<PlacedMap>) -> Self {
        // Reversed, so that the first occurrence of a path wins, as in Tiled.
        let indices_by_path = maps.iter().enumerate().rev().map(|(index, map)| (map.path.clone(), index)).collect();
        let rect_index = RectIndex::new(maps.iter().map(|map| map.rect));
        Self { path: path.into(), world, pattern_errors: Vec::new(), maps, indices_by_path, rect_index }
    }

    /// All maps in drawing order: the listed ones, then the matches of each pattern.
    pub fn maps(&self) -> &[PlacedMap] {
        &self.maps
    }

    /// The union of all maps' rectangles.
    pub fn bounds(&self) -> IRect {
        self.rect_index.bounds()
    }

    /// Returns the map with the absolute `path`.
    pub fn find_map(&self, path: &Path) -> Option<&PlacedMap> {
        self.indices_by_path.get(path).map(|&index| &self.maps[index])
    }

    /// Returns the maps that overlap `area`, in drawing order. Touching is not overlapping.
    pub fn find_maps_in(&self, area: IRect) -> impl DoubleEndedIterator<Item = &PlacedMap> {
        self.rect_index.find_overlapping(area).into_iter().map(|index| &self.maps[index])
    }

    /// Returns the topmost map at `point`. A map contains its left and top edges only.
    pub fn find_map_at(&self, point: DVec2) -> Option<&PlacedMap> {
        self.find_maps_in(IRect::new(point.floor().as_ivec2(), IVec2::ONE)).next_back()
    }

    /// Returns the other maps that overlap or touch `map`, even at a corner only.
    pub fn find_neighbours<'a>(&'a self, map: &'a PlacedMap) -> impl Iterator<Item = &'a PlacedMap> {
        self.find_maps_in(map.rect.grown(1)).filter(|neighbour| neighbour.path != map.path)
    }
}
