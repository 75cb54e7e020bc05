//! The completed fraction of long work, for a progress bar on another thread.
//!
//! A thread reports to at most one [`Progress`]. Each loop or stage divides the span of the enclosing one, so nested
//! loops add up to one fraction that never decreases. On a thread without a `Progress`, nothing is reported.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// A fraction that one thread writes and another reads. It holds the bits of an `f32`, which are ordered like
/// non-negative values.
#[derive(Clone, Default)]
pub struct Progress(Arc<AtomicU32>);

/// The part of a [`Progress`] that the running code accounts for.
#[derive(Clone)]
struct Span {
    progress: Progress,
    range: Range<f32>,
}

thread_local! {
    static CURRENT_SPAN: RefCell<Option<Span>> = const { RefCell::new(None) };
}

impl Progress {
    /// Returns the completed fraction, or `None` while nothing has been reported.
    pub fn get_fraction(&self) -> Option<f32> {
        Some(f32::from_bits(self.0.load(Ordering::Relaxed))).filter(|&fraction| fraction > 0.0)
    }

    /// Makes the calling thread report to this value.
    pub fn attach_to_thread(self) {
        CURRENT_SPAN.set(Some(Span { progress: self, range: 0.0..1.0 }));
    }
}

/// Restores the enclosing span when it is dropped.
struct SpanGuard(Option<Span>);

impl SpanGuard {
    fn new() -> Self {
        Self(CURRENT_SPAN.with_borrow(Clone::clone))
    }

    /// Makes `fractions` of the enclosing span current, and reports what precedes them as complete.
    fn enter_span(&self, fractions: Range<f32>) {
        let Some(Span { progress, range }) = &self.0 else { return };
        let interpolate = |fraction: f32| range.start + (range.end - range.start) * fraction;
        let range = interpolate(fractions.start)..interpolate(fractions.end);
        progress.0.fetch_max(range.start.to_bits(), Ordering::Relaxed);
        CURRENT_SPAN.set(Some(Span { progress: progress.clone(), range }));
    }
}

impl Drop for SpanGuard {
    fn drop(&mut self) {
        CURRENT_SPAN.set(self.0.take());
    }
}

/// Runs `work`, which accounts for `fractions` of the enclosing span.
pub fn run_stage<T>(fractions: Range<f32>, work: impl FnOnce() -> T) -> T {
    let guard = SpanGuard::new();
    guard.enter_span(fractions);
    work()
}

/// Iterates over `items`, each of which accounts for an equal part of the enclosing span.
pub fn track_items<T>(items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> impl Iterator<Item = T> {
    let items = items.into_iter();
    let item_count = items.len() as f32;
    let guard = SpanGuard::new();
    items.enumerate().map(move |(index, item)| {
        guard.enter_span(index as f32 / item_count..(index + 1) as f32 / item_count);
        item
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_loops_and_stages_divide_the_enclosing_span() {
        let progress = Progress::default();
        progress.clone().attach_to_thread();
        let mut fractions = Vec::new();
        run_stage(0.0..0.5, || {
            for _ in track_items(0..2) {
                fractions.extend(track_items(0..2).map(|_| progress.get_fraction()));
            }
        });
        run_stage(0.5..1.0, || fractions.extend(track_items(0..2).map(|_| progress.get_fraction())));
        assert_eq!(fractions, [None, Some(0.125), Some(0.25), Some(0.375), Some(0.5), Some(0.75)]);
    }
}
