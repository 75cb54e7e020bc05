//! Directory listings that background tasks produce for the window.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::editor::Editor;
use crate::editor::tasks::TaskKind;

/// The state of one directory, shared with the callback of its task.
struct Listing<T> {
    /// The file generation of the last request.
    generation: Cell<Option<u64>>,
    is_running: Cell<bool>,
    entries: RefCell<Option<Rc<[T]>>>,
}

/// The last completed listing of each requested directory.
pub struct ListingCache<T>(FxHashMap<PathBuf, Rc<Listing<T>>>);

impl<T> Default for ListingCache<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Send + 'static> ListingCache<T> {
    /// Returns the last result of `list` for `directory`, or `None` before the first. `list` runs as a task, again
    /// whenever files may have changed.
    pub fn get_entries(&mut self, editor: &mut Editor, directory: &Path, list: fn(&Path) -> Vec<T>) -> Option<Rc<[T]>> {
        let listing = self.0.entry(directory.into()).or_insert_with(|| {
            Rc::new(Listing { generation: Cell::new(None), is_running: Cell::new(false), entries: RefCell::new(None) })
        });
        let generation = Some(editor.files().generation());
        if !listing.is_running.get() && listing.generation.replace(generation) != generation {
            listing.is_running.set(true);
            let directory = directory.to_owned();
            let listing = listing.clone();
            editor.tasks_mut().spawn(
                TaskKind::ListFiles,
                move |_| list(&directory),
                move |_, entries| {
                    listing.is_running.set(false);
                    listing.entries.replace(Some(entries.into()));
                },
            );
        }
        listing.entries.borrow().clone()
    }
}
