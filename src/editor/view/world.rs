//! The state of the world view, which also supplies the neighbours around an edited map.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::viewport::Viewport;
use crate::editor::document::DocumentId;
use crate::editor::edit::door_layout::DoorLink;
use crate::geometry::{DVec2, IRect, IVec2, Rect};
use crate::project::{Error, FileVersion, LoadedMap, PlacedMap, Stage, WorldLayout};

/// Which maps the world view shows.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub enum WorldSource {
    /// The world of the active map, else any world of its project, else [`Self::Doors`].
    #[default]
    Automatic,
    File(PathBuf),
    /// All maps of the project, arranged by their doors.
    Doors,
}

/// The inputs of a [`MapSummary`], which is valid while these are equal.
#[derive(Clone, Copy, PartialEq)]
pub struct SummaryVersion {
    pub file_version: Option<FileVersion>,
    /// The revision of the map's document, if it has one.
    pub document_revision: Option<u64>,
    /// A hash of the assets' revision and of the unsaved edits that maps share.
    pub shared_revision: u64,
}

/// A map with its unsaved edits, as the world view draws it.
pub struct MapSummary {
    /// Unique to this summary.
    pub id: u64,
    pub version: SummaryVersion,
    pub loaded: Result<LoadedMap, Error>,
    /// `None` if the map is unreadable or unplayable.
    pub stage: Option<Stage>,
    /// In pixels from the map's origin. Empty if the map is unreadable.
    pub bounds: IRect,
}

/// What a background task has found out about the world of the active map.
#[derive(Default)]
pub struct WorldScan {
    /// The directory of the project: that of its project file, or where Set as Start Map would create one.
    pub root: PathBuf,
    pub world_path: Option<PathBuf>,
    pub summaries: FxHashMap<PathBuf, Arc<MapSummary>>,
    /// Whether it was made for the world view. Otherwise the following fields are empty, and only the summaries of
    /// the visible neighbours are current.
    pub is_complete: bool,
    /// The worlds that the view can switch to.
    pub nearby_worlds: Vec<PathBuf>,
    /// The maps that are not in the world, arranged by their doors.
    pub unlisted_maps: Vec<PlacedMap>,
    pub links: Vec<DoorLink>,
    /// The map that the game starts on.
    pub start_path: Option<PathBuf>,
}

/// The maps as they are displayed: the world with all edits and with measured sizes, and then the unlisted maps.
#[derive(Default)]
pub struct WorldScene {
    /// `None` if there is no world, so that all maps are unlisted.
    pub world_id: Option<DocumentId>,
    pub layout: WorldLayout,
    pub unlisted_paths: FxHashSet<PathBuf>,
}

impl WorldScene {
    /// Whether a pattern of the world determines the position of `map`.
    pub fn is_placed_by_pattern(&self, map: &PlacedMap) -> bool {
        map.entry_index.is_none() && !self.unlisted_paths.contains(&map.path)
    }

    /// Returns the maps to show around the map at `path` within `area` of its plane, with their offsets from it.
    pub fn list_neighbours(&self, path: &Path, area: Rect) -> Vec<(&PlacedMap, DVec2)> {
        let is_listed = |map: &&PlacedMap| !self.unlisted_paths.contains(&map.path);
        let Some(map) = self.layout.find_map(path).filter(is_listed) else { return Vec::new() };
        let is_shown = |other: &&PlacedMap| {
            let is_adjacent = !other.rect.intersection(map.rect.grown(1)).is_empty();
            other.path != path && (is_adjacent || !self.layout.world.only_show_adjacent_maps)
        };
        let others = self.layout.find_maps_in(IRect::covering(area.translated(map.position.as_dvec2())));
        others
            .filter(is_listed)
            .filter(is_shown)
            .map(|other| (other, other.position.as_dvec2() - map.position.as_dvec2()))
            .collect()
    }
}

/// A drag in the world view. Points are in the world's pixels.
pub enum WorldDrag {
    /// Moves the selection. `offset` is `None` until the pointer has left the click tolerance.
    Move { grabbed_path: PathBuf, start: DVec2, offset: Option<IVec2> },
    /// Adds the maps that a rectangle touches to `initial_selection`.
    Marquee { start: DVec2, end: DVec2, initial_selection: IndexSet<PathBuf> },
}

/// Identifies an overlay, and selects its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorldOverlayId {
    Trail,
    Route,
    Problems,
}

/// An icon on a map of the world view. A click on it opens the map there.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldMarker {
    pub map_path: PathBuf,
    /// In the map's pixels; `None` for the map as a whole.
    pub position: Option<DVec2>,
    /// The tooltip.
    pub label: String,
    pub is_error: bool,
}

/// Lines and markers that are drawn over the maps of the world view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldOverlay {
    /// Consecutive polylines, each in the pixels of one map. A dashed line joins each to the next.
    pub points: Vec<(PathBuf, Vec<DVec2>)>,
    pub markers: Vec<WorldMarker>,
}

/// The state of the world view.
#[derive(Default)]
pub struct WorldView {
    /// Whether it replaces the canvas of the active tab.
    pub is_shown: bool,
    pub source: WorldSource,
    pub viewport: Viewport,
    /// The paths of the selected maps. The last one is the model for a new map.
    pub selection: IndexSet<PathBuf>,
    pub drag: Option<WorldDrag>,
    /// The point at which the context menu was opened, where it adds maps.
    pub menu_position: Option<DVec2>,
    pub scan: Arc<WorldScan>,
    pub scene: Arc<WorldScene>,
    pub(in crate::editor) overlays: BTreeMap<WorldOverlayId, WorldOverlay>,
    /// The world or the project directory that `viewport` was fitted to.
    pub(in crate::editor) viewport_subject: PathBuf,
    /// The hashes of the inputs from which `scan` and `scene` were last requested.
    pub(in crate::editor) scan_key: Option<u64>,
    pub(in crate::editor) scene_key: Option<u64>,
    /// When a click last went to a neighbour, and where the pointer was in that map.
    pub(in crate::editor) last_neighbour_click: Option<(Instant, DVec2)>,
}

impl WorldView {
    /// Replaces the overlay `id`. The default value draws nothing.
    pub fn set_overlay(&mut self, id: WorldOverlayId, overlay: WorldOverlay) {
        self.overlays.insert(id, overlay);
    }

    pub fn overlays(&self) -> &BTreeMap<WorldOverlayId, WorldOverlay> {
        &self.overlays
    }

    /// The selected maps that are displayed.
    pub fn selected_maps(&self) -> impl DoubleEndedIterator<Item = &PlacedMap> {
        self.selection.iter().filter_map(|path| self.scene.layout.find_map(path))
    }

    /// Returns the map at `path` with its unsaved edits, if it has been read.
    pub fn get_loaded_map(&self, path: &Path) -> Option<&LoadedMap> {
        self.scan.summaries.get(path)?.loaded.as_ref().ok()
    }

    /// Returns how far the drag in progress has moved the map at `path`.
    pub fn get_drag_offset(&self, path: &Path) -> IVec2 {
        match self.drag {
            Some(WorldDrag::Move { offset: Some(offset), .. }) if self.selection.contains(path) => offset,
            _ => IVec2::ZERO,
        }
    }

    /// Selects `map`, in addition to the others if `keeps_selection`, and scrolls to it.
    pub fn reveal_map(&mut self, map: &PlacedMap, keeps_selection: bool) {
        if !keeps_selection {
            self.selection.clear();
        }
        self.selection.insert(map.path.clone());
        if !self.viewport.contains(map.rect.as_rect()) {
            self.viewport.center = map.rect.as_rect().center();
        }
    }

    /// Shows all maps, with a margin for their labels.
    pub fn fit_maps(&mut self) {
        let bounds = self.scene.layout.bounds().as_rect();
        self.viewport.fit(Rect::new(bounds.min - bounds.size() * 0.04, bounds.size() * 1.08));
    }
}
