//! World documents: their layouts, and the edits that concern them.

use std::sync::Arc;

use super::DocumentStore;
use crate::editor::document::{Document, DocumentContent, DocumentId, EditStep};
use crate::editor::edit::world::move_entry;
use crate::geometry::{DVec2, IVec2};
use crate::map::World;
use crate::project::{WorldLayout, compute_pixel_bounds, files};

impl Document {
    /// Returns the content of a world that is readable, and that has a file or would get one by saving.
    pub fn get_existing_world(&self) -> Option<&Arc<World>> {
        let exists = !self.is_placeholder && (self.file_version.is_some() || self.is_modified());
        self.current.content.as_world().filter(|_| exists)
    }
}

impl DocumentStore {
    /// Returns the layout of world `id` with all edits, or `None` if there is no such world or its assets are pending.
    pub fn resolve_world(&self, id: DocumentId) -> Option<WorldLayout> {
        let document = self.get_document(id)?;
        WorldLayout::resolve(&document.path, document.get_existing_world()?.clone(), self.cached_assets()).ok()
    }

    /// Returns the layouts of all worlds, the most recently preferred first.
    pub(super) fn resolve_worlds(&self) -> Arc<[Arc<WorldLayout>]> {
        self.documents.keys().rev().filter_map(|id| self.resolve_world(*id)).map(Arc::new).collect()
    }

    /// Makes world `id` the one that its maps belong to, if other worlds list them too.
    pub fn prefer_world(&mut self, id: DocumentId) {
        if let Some(index) = self.documents.get_index_of(&id) {
            self.documents.move_index(index, self.documents.len() - 1);
        }
    }

    /// As [`Self::edit_content`], for the world `id`.
    pub fn edit_world(&mut self, step: EditStep, id: DocumentId, edit: impl FnOnce(&mut World)) {
        self.edit_content(step, id, |content| {
            if let DocumentContent::World(world) = content {
                edit(Arc::make_mut(world));
            }
        });
    }

    /// Updates the worlds that list the map `step.origin` after a resize that moved its content by `content_offset`, so
    /// that the content stays where it is in them.
    pub fn update_world_entries(&mut self, step: EditStep, content_offset: DVec2) {
        let map_path = &self.documents[&step.origin].path;
        let mut entries = Vec::new();
        for document in self.documents() {
            let directory = files::parent_directory(&document.path);
            let mut world_entries = document.get_existing_world().into_iter().flat_map(|world| &world.maps);
            let index = world_entries.position(|entry| files::resolve(directory, &entry.file_name) == *map_path);
            entries.extend(index.map(|index| (document.id, index)));
        }
        let offset: IVec2 = -content_offset.round().as_ivec2();
        for (id, index) in entries {
            let size = compute_pixel_bounds(self.get_map(step.origin)).size();
            self.edit_world(step, id, |world| move_entry(&mut world.maps[index], offset, size));
        }
    }
}
