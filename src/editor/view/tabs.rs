//! The ordered list of views.

use super::MapView;
use crate::editor::document::{DocumentId, DocumentStore};

#[derive(Default)]
pub struct Tabs {
    views: Vec<MapView>,
    active_id: Option<DocumentId>,
}

impl Tabs {
    /// The views from left to right.
    pub fn views(&self) -> &[MapView] {
        &self.views
    }

    pub fn active_id(&self) -> Option<DocumentId> {
        self.active_id
    }

    pub fn get_view_mut(&mut self, id: DocumentId) -> Option<&mut MapView> {
        self.views.iter_mut().find(|view| view.id == id)
    }

    /// Inserts `view` at `index`. It becomes active only if it is the first.
    pub fn insert(&mut self, index: usize, view: MapView) {
        self.active_id.get_or_insert(view.id);
        self.views.insert(index, view);
    }

    /// Makes the view of `id` active, if there is one.
    pub fn activate(&mut self, id: DocumentId) {
        if self.views.iter().any(|view| view.id == id) {
            self.active_id = Some(id);
        }
    }

    /// Removes the view of `id`. If it was active, its right or else its left neighbour becomes so.
    pub fn remove(&mut self, id: DocumentId) {
        let Some(index) = self.views.iter().position(|view| view.id == id) else { return };
        self.views.remove(index);
        if self.active_id == Some(id) {
            self.active_id = self.views.get(index).or(self.views.last()).map(MapView::id);
        }
    }

    /// Calls [`MapView::synchronize`] for every view.
    pub fn synchronize_with_store(&mut self, store: &DocumentStore) {
        for view in &mut self.views {
            view.synchronize_with_store(store);
        }
    }
}
