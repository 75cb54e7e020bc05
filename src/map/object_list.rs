//! The objects of a layer, held so that an edit or a search costs little however many there are.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashSet;

use super::{Map, Object, Projection, Tileset};
use crate::geometry::Rect;

const RUN_LENGTH: usize = 256;

/// Objects in file order. Clones share all but the short runs that are edited.
#[derive(Clone, Default)]
pub struct ObjectList {
    /// Each with the index of its first object. None is empty.
    runs: Vec<(usize, Arc<Run>)>,
}

#[derive(Default)]
struct Run {
    objects: Vec<Arc<Object>>,
    /// The two latest, since the editor's map and the game's may differ in their tilesets.
    measured: Mutex<[Option<Measured>; 2]>,
}

impl Clone for Run {
    fn clone(&self) -> Self {
        Self { objects: self.objects.clone(), ..Self::default() }
    }
}

/// The left, top, right and bottom of each object, small so that a scan stays in the processor's cache.
type Measured = (Arc<Yardstick>, Arc<[[f32; 4]]>);

/// What an object's bounds depend on besides the object.
struct Yardstick {
    projection: Projection,
    tilesets: Vec<(u32, Weak<Tileset>)>,
}

impl PartialEq for Yardstick {
    fn eq(&self, other: &Self) -> bool {
        let address = |(first_gid, tileset): &(u32, Weak<Tileset>)| (*first_gid, tileset.as_ptr());
        self.projection == other.projection && self.tilesets.iter().map(address).eq(other.tilesets.iter().map(address))
    }
}

fn edges(area: Rect) -> [f32; 4] {
    [area.min.x as f32, area.min.y as f32, area.max.x as f32, area.max.y as f32]
}

impl Run {
    fn objects_mut(run: &mut Arc<Self>) -> &mut Vec<Arc<Object>> {
        let run = Arc::make_mut(run);
        run.measured = Mutex::default();
        &mut run.objects
    }

    fn bounds(&self, map: &Map, yardstick: &Arc<Yardstick>) -> Arc<[[f32; 4]]> {
        let mut measured = self.measured.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, bounds)) = measured.iter().flatten().find(|(known, _)| known == yardstick) {
            return bounds.clone();
        }
        let bounds: Arc<[_]> =
            self.objects.iter().map(|object| edges(map.place(&yardstick.projection, object).bounds())).collect();
        *measured = [Some((yardstick.clone(), bounds.clone())), measured[0].take()];
        bounds
    }
}

impl ObjectList {
    pub(super) const EMPTY: &Self = &Self { runs: Vec::new() };

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |(first, run)| first + run.objects.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// From bottom to top.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Object>> + Clone {
        self.runs.iter().flat_map(|(_, run)| &run.objects)
    }

    /// As [`Self::iter`], to change or replace. The objects themselves stay shared until they are.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Arc<Object>> {
        self.runs.iter_mut().flat_map(|(_, run)| Run::objects_mut(run))
    }

    /// The run that would hold an index, and the place within it.
    fn locate(&self, index: usize) -> Option<(usize, usize)> {
        let run = self.runs.partition_point(|(first, _)| *first <= index).checked_sub(1)?;
        Some((run, index - self.runs[run].0))
    }

    /// The object at an index.
    pub fn get(&self, index: usize) -> Option<&Arc<Object>> {
        self.locate(index).and_then(|(run, place)| self.runs[run].1.objects.get(place))
    }

    /// The object at an index, to change.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut Object> {
        let (run, place) = self.locate(index)?;
        Run::objects_mut(&mut self.runs[run].1).get_mut(place).map(Arc::make_mut)
    }

    /// Changes the objects that `predicate` picks.
    pub fn edit(&mut self, predicate: impl Fn(&Object) -> bool, mut change: impl FnMut(&mut Object)) {
        for (_, run) in &mut self.runs {
            let Some(first) = run.objects.iter().position(|object| predicate(object)) else { continue };
            let objects = Run::objects_mut(run)[first..].iter_mut();
            objects.filter(|object| predicate(object)).for_each(|object| change(Arc::make_mut(object)));
        }
    }

    /// Adds an object on top.
    pub fn push(&mut self, object: impl Into<Arc<Object>>) {
        match self.runs.last_mut().filter(|(_, run)| run.objects.len() < RUN_LENGTH) {
            Some((_, run)) => Run::objects_mut(run).push(object.into()),
            None => self.runs.push((self.len(), Arc::new(Run { objects: vec![object.into()], ..Run::default() }))),
        }
    }

    /// Keeps only the objects that match `predicate`.
    pub fn retain(&mut self, predicate: impl Fn(&Object) -> bool) {
        let mut count = 0;
        self.runs.retain_mut(|(first, run)| {
            if !run.objects.iter().all(|object| predicate(object)) {
                Run::objects_mut(run).retain(|object| predicate(object));
            }
            (*first, count) = (count, count + run.objects.len());
            !run.objects.is_empty()
        });
    }

    /// The objects, with their indices, of the runs that `other` does not share. All that differs is among them.
    pub fn not_shared_with(&self, other: &Self) -> Vec<(usize, &Arc<Object>)> {
        let others: FxHashSet<_> = other.runs.iter().map(|(_, run)| Arc::as_ptr(run)).collect();
        let own = self.runs.iter().filter(|(_, run)| !others.contains(&Arc::as_ptr(run)));
        own.flat_map(|(first, run)| (*first..).zip(&run.objects)).collect()
    }
}

impl<T: Into<Arc<Object>>> Extend<T> for ObjectList {
    fn extend<I: IntoIterator<Item = T>>(&mut self, objects: I) {
        objects.into_iter().for_each(|object| self.push(object));
    }
}

impl<T: Into<Arc<Object>>> FromIterator<T> for ObjectList {
    fn from_iter<I: IntoIterator<Item = T>>(objects: I) -> Self {
        let mut list = Self::default();
        list.extend(objects);
        list
    }
}

impl std::ops::Index<usize> for ObjectList {
    type Output = Object;

    fn index(&self, index: usize) -> &Object {
        self.get(index).expect("the index is within the list")
    }
}

impl PartialEq for ObjectList {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl std::fmt::Debug for ObjectList {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl Map {
    /// The objects whose bounds touch `area` of the plane, in order and with their indices.
    pub fn objects_in<'l>(&self, list: &'l ObjectList, area: Rect) -> impl Iterator<Item = (usize, &'l Object)> {
        let tilesets = self.tilesets.iter().map(|slot| (slot.first_gid, Arc::downgrade(&slot.tileset))).collect();
        let yardstick = Arc::new(Yardstick { projection: self.projection(), tilesets });
        let [left, top, right, bottom] = edges(area.grown(1e-3));
        let touches = move |[l, t, r, b]: &[f32; 4]| (*l <= right) & (*r >= left) & (*t <= bottom) & (*b >= top);
        list.runs.iter().flat_map(move |(first, run)| {
            let (bounds, mut next) = (run.bounds(self, &yardstick), 0);
            std::iter::from_fn(move || {
                next += bounds[next..].iter().position(touches)? + 1;
                Some((first + next - 1, &*run.objects[next - 1]))
            })
        })
    }
}
