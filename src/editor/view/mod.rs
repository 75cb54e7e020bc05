//! Views: the state of a tab that is no part of any document, and therefore of no history.

pub mod analysis_results;
pub mod comparison;
pub mod find;
pub mod game_analysis;
pub mod selection;
mod tabs;
pub mod tester_runs;
pub mod tool_options;
pub mod viewport;
pub mod world;

use rustc_hash::FxHashSet;

use self::analysis_results::AnalysisResults;
use self::comparison::Comparison;
use self::selection::Selection;
pub use self::tabs::Tabs;
use self::tool_options::ToolOptions;
use self::viewport::Viewport;
use super::document::{DocumentId, DocumentStore};
use super::edit::layers::find_default_tile_layer;
use super::edit::objects::refresh_handles;
use crate::geometry::DVec2;
use crate::map::{ElementKey, Map, get_declared_layout};
use crate::project::ExportTarget;

/// How one map is being viewed and edited.
pub struct MapView {
    id: DocumentId,
    /// The current layer. It is `None` only if the map has no layers.
    pub layer: Option<ElementKey>,
    /// The selected layers, if `layer` is among them. Otherwise only `layer` is selected.
    pub selected_layers: FxHashSet<ElementKey>,
    pub selection: Selection,
    pub tool_options: ToolOptions,
    pub viewport: Viewport,
    /// The point that layers are seen from, while the canvas previews parallax.
    pub parallax_eye: Option<DVec2>,
    pub analysis: AnalysisResults,
    pub comparison: Comparison,
    /// The `.tiled-project`, once its types have been opened for editing.
    pub tiled_project_id: Option<DocumentId>,
    /// The last export, if no project file records it.
    pub last_export: Option<ExportTarget>,
    /// The map version that [`Self::synchronize_with_store`] last saw.
    map_version: u64,
    /// The first GID and column count of each tileset in that version.
    numbering: Vec<(u32, Option<i32>)>,
}

fn get_numbering(map: &Map) -> Vec<(u32, Option<i32>)> {
    map.tilesets
        .iter()
        .map(|slot| (slot.first_gid, get_declared_layout(&slot.tileset).map(|layout| layout.x)))
        .collect()
}

impl MapView {
    /// Creates the view of the open map `id`.
    pub fn new(store: &DocumentStore, id: DocumentId) -> Self {
        let map = store.get_map(id);
        let mut view = Self {
            id,
            layer: None,
            selected_layers: FxHashSet::default(),
            selection: Selection::default(),
            tool_options: ToolOptions::default(),
            viewport: Viewport::default(),
            parallax_eye: None,
            analysis: AnalysisResults::default(),
            comparison: Comparison::default(),
            tiled_project_id: None,
            last_export: None,
            map_version: 0,
            numbering: get_numbering(map),
        };
        view.tool_options.reset_tiles(map, store.cached_assets());
        view.tool_options.reset_kinds(store.get_project(id));
        view.synchronize_with_store(store);
        view
    }

    /// The id of the map document.
    pub fn id(&self) -> DocumentId {
        self.id
    }

    /// Updates what refers into the map, after it may have changed.
    pub fn synchronize_with_store(&mut self, store: &DocumentStore) {
        let version = store.get_map_version(self.id);
        if std::mem::replace(&mut self.map_version, version) == version {
            return;
        }
        let map = store.get_map(self.id);
        refresh_handles(map, &mut self.selection.objects);
        if self.layer.is_none_or(|key| map.layer(key).is_none()) {
            self.layer = find_default_tile_layer(map).or(map.layers.last().map(|layer| *layer.key));
        }
        self.tool_options.replace_missing_kinds(store.get_project(self.id));
        let numbering = get_numbering(map);
        // Unless tilesets were only appended, the GIDs of the stamp and the terrain may now mean other tiles.
        if !numbering.starts_with(&self.numbering) {
            self.tool_options.reset_tiles(map, store.cached_assets());
        }
        self.numbering = numbering;
    }
}
