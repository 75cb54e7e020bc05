//! Finds the world of a map and reads its maps. These functions block, so they run on a background thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::editor::document::next_sequence_number;
use crate::editor::edit::door_layout::{DoorLink, MapPoint, arrange_by_doors};
use crate::editor::io::load::get_file_version;
use crate::editor::threads::run_at_low_priority;
use crate::editor::view::world::{MapSummary, SummaryVersion, WorldScan, WorldSource};
use crate::engine::{CELL, Destination, Start, State};
use crate::geometry::{DVec2, IRect, IVec2};
use crate::parallel::map_in_parallel;
use crate::project::{PROJECT_FILE, PlacedMap, Stage, Workspace, WorldLayout, compute_pixel_bounds, files};

/// The size of a map that is unreadable and has none in its world, in pixels.
const PLACEHOLDER_SIZE: IVec2 = IVec2::new(320, 240);

type Summaries = FxHashMap<PathBuf, Arc<MapSummary>>;

/// The inputs of a scan.
pub(super) struct ScanRequest {
    /// Has all unsaved edits.
    pub workspace: Workspace,
    pub map_path: PathBuf,
    /// The directory of the map's project file, or of the one that would be created.
    pub project_directory: PathBuf,
    /// The map that the project file names as its `start`.
    pub start_path: Option<PathBuf>,
    pub source: WorldSource,
    /// The only maps to read, or `None` for a complete scan.
    pub neighbour_paths: Option<Vec<PathBuf>>,
    pub document_revisions: FxHashMap<PathBuf, u64>,
    pub shared_revision: u64,
    pub previous: Arc<WorldScan>,
}

/// Returns `map` with the bounds of its summary, because the size in a world may be absent or outdated.
pub(super) fn measure_map(map: &PlacedMap, summaries: &Summaries) -> PlacedMap {
    let measured_rect = summaries.get(&map.path).map(|summary| summary.bounds.translated(map.position));
    let rect = measured_rect.into_iter().chain([map.rect]).find(|rect| !rect.is_empty());
    PlacedMap { rect: rect.unwrap_or(IRect::new(map.position, PLACEHOLDER_SIZE)), ..map.clone() }
}

/// Returns where a door to `destination` puts the player in `stage`, in the map's pixels.
fn find_arrival(stage: &Stage, destination: &Destination) -> Option<DVec2> {
    let find_player = || Some(State::new(&stage.level, &Start::default()).player()?.feet());
    let feet = stage.level.arrival(destination, DVec2::ONE).or_else(find_player)?;
    Some((feet - DVec2::Y * CELL / 2.0) * stage.pixel)
}

/// Returns the doors of `stage` that lead to other maps. `summaries` locates their arrivals.
fn list_links(stage: &Stage, summaries: &Summaries) -> Vec<DoorLink> {
    let mut links = Vec::new();
    for zone in stage.level.zones() {
        let Some(destination) = zone.exit() else { continue };
        let map_path = stage.map_beyond(destination);
        let summary = summaries.get(&map_path);
        let arrival = summary.and_then(|summary| find_arrival(summary.stage.as_ref()?, destination));
        let bounds = summary.map(|summary| summary.bounds).filter(|bounds| !bounds.is_empty());
        let center = bounds.map_or(PLACEHOLDER_SIZE.as_dvec2() / 2.0, |bounds| bounds.as_rect().center());
        links.push(DoorLink {
            source: MapPoint { map_path: stage.path.clone(), position: zone.area.center() * stage.pixel },
            target: MapPoint { map_path, position: arrival.unwrap_or(center) },
        });
    }
    links
}

impl ScanRequest {
    pub(super) fn run_scan(&self) -> WorldScan {
        let directory = files::parent_directory(&self.map_path);
        let mut nearby_worlds = self.workspace.assets.list_nearby_worlds(directory).unwrap_or_default().to_vec();
        nearby_worlds.extend(self.workspace.preferred_worlds.iter().map(|layout| layout.path.clone()));
        let root = self.find_root(&nearby_worlds);
        nearby_worlds.retain(|path| path.starts_with(&root));
        let world_path = match &self.source {
            WorldSource::File(path) => Some(path.clone()),
            WorldSource::Doors => None,
            WorldSource::Automatic => match self.workspace.find_world(&self.map_path) {
                Ok(Some(layout)) => Some(layout.path.clone()),
                _ => nearby_worlds.first().filter(|_| self.neighbour_paths.is_none()).cloned(),
            },
        };
        // This also caches what the window's thread needs to resolve the world's document.
        let layout = world_path.as_ref().and_then(|path| self.workspace.open_world(path).ok());
        let mut scan = WorldScan { root, world_path, ..WorldScan::default() };
        if let Some(paths) = &self.neighbour_paths {
            let is_in_world = |path: &Path| layout.as_ref().is_some_and(|layout| layout.find_map(path).is_some());
            scan.summaries.clone_from(&self.previous.summaries);
            scan.summaries.retain(|path, _| self.previous.root == scan.root || is_in_world(path));
            if !paths.is_empty() {
                scan.summaries.extend(run_at_low_priority(|| self.load_summaries(paths)));
            }
        } else {
            let unique_paths: IndexSet<_> = nearby_worlds.into_iter().collect();
            scan.nearby_worlds = unique_paths.into_iter().collect();
            self.complete_scan(&mut scan, layout.as_deref());
        }
        scan
    }

    /// Returns the directory of the project file. Without that file, a world that has a map of the same directory
    /// extends the root to include itself.
    fn find_root(&self, nearby_worlds: &[PathBuf]) -> PathBuf {
        let directory = &self.project_directory;
        if self.workspace.assets.is_file(&directory.join(PROJECT_FILE)) == Ok(true) {
            return directory.clone();
        }
        let mut layouts = nearby_worlds.iter().filter_map(|path| self.workspace.open_world(path).ok());
        let layout =
            layouts.find(|layout| layout.maps().iter().any(|map| files::parent_directory(&map.path) == directory));
        let root = layout.and_then(|layout| directory.ancestors().find(|ancestor| layout.path.starts_with(ancestor)));
        root.unwrap_or(directory).into()
    }

    /// Reads the maps of `layout`, or without one those of the project, and all maps that their doors lead to.
    fn complete_scan(&self, scan: &mut WorldScan, layout: Option<&WorldLayout>) {
        let listed_maps = layout.map_or(&[][..], WorldLayout::maps);
        let list_project_maps = || self.workspace.find_maps(&scan.root).unwrap_or_default();
        scan.start_path = self.start_path.clone().or_else(|| list_project_maps().into_iter().next());
        let mut paths: IndexSet<_> = listed_maps.iter().map(|map| map.path.clone()).collect();
        let listed_count = paths.len();
        if layout.is_none() {
            paths.extend(scan.start_path.iter().cloned().chain(list_project_maps()));
        }
        paths.insert(self.map_path.clone());
        while scan.summaries.len() < paths.len() {
            let new_paths: Vec<_> = paths[scan.summaries.len()..].iter().cloned().collect();
            for (path, summary) in self.load_summaries(&new_paths) {
                if let Some(stage) = &summary.stage {
                    paths.extend(stage.level.zones().iter().filter_map(|zone| Some(stage.map_beyond(zone.exit()?))));
                }
                scan.summaries.insert(path, summary);
            }
        }
        let stages = paths.iter().filter_map(|path| scan.summaries[path].stage.as_ref());
        scan.links = stages.flat_map(|stage| list_links(stage, &scan.summaries)).collect();
        let fixed_maps: Vec<_> = listed_maps.iter().map(|map| measure_map(map, &scan.summaries)).collect();
        let free_maps = paths[listed_count..]
            .iter()
            .map(|path| measure_map(&PlacedMap::at_origin(path, IRect::default()), &scan.summaries));
        scan.unlisted_maps = arrange_by_doors(&fixed_maps, free_maps.collect(), &scan.links);
        scan.is_complete = true;
    }

    fn load_summaries(&self, paths: &[PathBuf]) -> Vec<(PathBuf, Arc<MapSummary>)> {
        map_in_parallel(paths, |path| (path.clone(), self.load_summary(path)))
    }

    fn load_summary(&self, path: &Path) -> Arc<MapSummary> {
        let version = SummaryVersion {
            file_version: get_file_version(&self.workspace.assets, path),
            document_revision: self.document_revisions.get(path).copied(),
            shared_revision: self.shared_revision,
        };
        if let Some(summary) = self.previous.summaries.get(path).filter(|summary| summary.version == version) {
            return summary.clone();
        }
        let loaded = self.workspace.open(path);
        Arc::new(MapSummary {
            id: next_sequence_number(),
            version,
            stage: loaded.as_ref().ok().and_then(|loaded| Stage::new(loaded, &self.workspace.registry).ok()),
            bounds: loaded.as_ref().map(|loaded| compute_pixel_bounds(&loaded.map)).unwrap_or_default(),
            loaded,
        })
    }
}
