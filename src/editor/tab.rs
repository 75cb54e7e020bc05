//! A tab: a view together with the store that holds its map. Tools, commands and panels work through these handles.

use std::sync::Arc;

use super::document::{Document, DocumentId, DocumentStore, EditKind, EditStep};
use super::edit::map_limits::LimitError;
use super::edit::objects::{LocatedObject, get_object_bounds, locate_objects};
use super::edit::resize::get_approximate_bounds;
use super::notifications::Notifications;
use super::view::MapView;
use crate::geometry::{DVec2, IVec2, Rect};
use crate::map::{Layer, Map, PlacedLayer, Tileset, TilesetSlot};
use crate::project::{AssetCache, Error, KindMatch, Project, ProjectFile, Stage};

/// Read access to a tab.
#[derive(Clone, Copy)]
pub struct TabRef<'a> {
    pub store: &'a DocumentStore,
    pub view: &'a MapView,
}

impl<'a> TabRef<'a> {
    pub(super) fn new(store: &'a DocumentStore, view: &'a MapView) -> Self {
        Self { store, view }
    }

    /// The id of the map document.
    pub fn id(self) -> DocumentId {
        self.view.id()
    }

    pub fn document(self) -> &'a Document {
        self.store.get_document(self.id()).expect("the map of a tab stays in the store until the tab is closed")
    }

    pub fn map(self) -> &'a Map {
        self.store.get_map(self.id())
    }

    pub fn project(self) -> &'a Arc<Project> {
        self.store.get_project(self.id())
    }

    /// The cached assets. Reading them never blocks.
    pub fn assets(self) -> &'a AssetCache {
        self.store.cached_assets()
    }

    /// Changes whenever anything that is drawn or played does.
    pub fn version(self) -> u64 {
        self.store.get_map_version(self.id())
    }

    /// Identifies the content of the map and of the documents that it depends on.
    pub fn revision(self) -> u64 {
        self.store.get_map_revision(self.id())
    }

    /// Whether the map or any file that is saved with it has unsaved edits.
    pub fn is_modified(self) -> bool {
        self.store.list_unsaved(self.id()).next().is_some()
    }

    /// The current layer with its inherited values.
    pub fn placed_layer(self) -> Option<PlacedLayer<'a>> {
        self.map().placed_layer(self.view.layer?)
    }

    /// The current layer, if it is a tile layer.
    pub fn tile_layer(self) -> Option<&'a Layer> {
        self.placed_layer().map(|placed| placed.layer).filter(|layer| layer.grid().is_some())
    }

    /// The offset of the current layer on the plane.
    pub fn layer_offset(self) -> DVec2 {
        self.placed_layer().map_or(DVec2::ZERO, |placed| placed.offset)
    }

    /// The tileset that the palette shows.
    pub fn palette_tileset(self) -> Option<&'a TilesetSlot> {
        self.map().tilesets.get(self.view.tool_options.tileset_index)
    }

    pub fn selected_objects(self) -> impl Iterator<Item = LocatedObject<'a>> {
        locate_objects(self.map(), &self.view.selection.objects)
    }

    /// The selected object, if there is exactly one.
    pub fn single_selected_object(self) -> Option<LocatedObject<'a>> {
        self.selected_objects().next().filter(|_| self.view.selection.objects.len() == 1)
    }

    /// The bounding box of the selected objects on the plane.
    pub fn selected_bounds(self) -> Option<Rect> {
        get_object_bounds(self.map(), &self.view.selection.objects)
    }

    /// The part of the plane that the map covers. On an infinite map it is rounded to chunks.
    pub fn bounds(self) -> Rect {
        self.map().projection().bounds(get_approximate_bounds(self.map()))
    }

    /// The size of a pixel of the game on the plane.
    pub fn game_pixel(self) -> DVec2 {
        self.map().projection().object_cell / crate::engine::CELL
    }

    /// Returns the cell of the current layer under a point of the plane.
    pub fn get_cell_at(self, point: DVec2) -> IVec2 {
        self.map().projection().cell_at(point - self.layer_offset())
    }

    /// Returns the kind of an object of this map.
    pub fn get_kind(self, located: &LocatedObject) -> Option<KindMatch<'a>> {
        located.get_kind(self.map(), self.project())
    }
}

/// Write access to a tab. Each edit becomes part of the pending transaction for its [`EditKind`].
pub struct TabMut<'a> {
    store: &'a mut DocumentStore,
    pub view: &'a mut MapView,
    pub notifications: &'a mut Notifications,
}

impl<'a> TabMut<'a> {
    pub(super) fn new(
        store: &'a mut DocumentStore,
        view: &'a mut MapView,
        notifications: &'a mut Notifications,
    ) -> Self {
        view.synchronize_with_store(store);
        Self { store, view, notifications }
    }

    pub fn as_ref(&self) -> TabRef<'_> {
        TabRef::new(self.store, self.view)
    }

    pub fn map(&self) -> &Map {
        self.as_ref().map()
    }

    pub fn project(&self) -> &Arc<Project> {
        self.as_ref().project()
    }

    /// Runs `edit` on the store with the step for `kind`, and then updates the view.
    pub fn edit_store<T>(&mut self, kind: EditKind, edit: impl FnOnce(&mut DocumentStore, EditStep) -> T) -> T {
        let result = edit(self.store, EditStep { origin: self.view.id(), kind });
        self.view.synchronize_with_store(self.store);
        result
    }

    pub fn edit_map<T>(&mut self, kind: EditKind, edit: impl FnOnce(&mut Map) -> T) -> T {
        self.edit_store(kind, |store, step| store.edit_map(step, step.origin, edit))
    }

    /// Edits the tileset at `slot_index`, in the map if it is embedded and otherwise in its own document.
    pub fn edit_tileset(&mut self, kind: EditKind, slot_index: usize, edit: impl FnOnce(&mut Tileset)) {
        self.edit_store(kind, |store, step| store.edit_tileset(step, slot_index, edit));
    }

    /// Edits the project file that governs the map.
    pub fn edit_project<T>(&mut self, kind: EditKind, edit: impl FnOnce(&mut ProjectFile) -> T) -> T {
        self.edit_store(kind, |store, step| store.edit_project(step, edit))
    }

    /// Names what the pending transaction edits, for the history panel.
    pub fn set_pending_subject(&mut self, subject: String) {
        self.store.set_pending_subject(subject);
    }

    /// Ends the pending transaction.
    pub fn commit_transaction(&mut self) {
        self.store.commit_transaction();
        self.view.synchronize_with_store(self.store);
    }

    /// As [`Self::commit_transaction`], but returns the error of a reverted transaction instead of leaving it to be shown.
    pub fn try_commit(&mut self) -> Result<(), LimitError> {
        self.commit_transaction();
        self.store.take_limit_error().map_or(Ok(()), Err)
    }

    /// Reverts the pending transaction.
    pub fn roll_back(&mut self) {
        self.store.roll_back();
        self.view.synchronize_with_store(self.store);
    }

    /// Returns the map as a level of the game.
    pub fn compile_stage(&mut self) -> Result<Stage, Error> {
        self.store.compile_stage(self.view.id())
    }
}
