//! The timeout, cancellation and progress of a whole-game search.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::format_count;
use crate::playtest::Limits;

/// Counters that another thread can read while a search runs. `Display` formats them for a status line.
#[derive(Debug, Default)]
pub struct SearchProgress {
    pub(super) map_count: AtomicUsize,
    pub(super) reached_map_count: AtomicUsize,
    pub(super) state_count: AtomicUsize,
}

impl fmt::Display for SearchProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [map_count, reached_map_count, state_count] =
            [&self.map_count, &self.reached_map_count, &self.state_count].map(|count| count.load(Ordering::Relaxed));
        if map_count == 0 {
            return formatter.write_str("loading the maps");
        }
        let (maps, states) = (format_count(map_count, "map"), format_count(state_count, "state"));
        write!(formatter, "{reached_map_count} of {maps} reached, {states}")
    }
}

/// [`Limits`] whose timeout has begun to run.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    end: Option<Instant>,
    cancel: &'a AtomicBool,
}

impl<'a> Deadline<'a> {
    pub fn new(limits: Limits<'a>) -> Self {
        Self { end: Instant::now().checked_add(limits.time), cancel: limits.cancel }
    }

    /// Returns the limits that remain.
    pub fn get_limits(&self) -> Limits<'a> {
        let time = self.end.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        Limits { time, cancel: self.cancel }
    }

    /// Returns a deadline after half of the remaining time.
    pub fn halve_timeout(&self) -> Self {
        Self::new(Limits { time: self.get_limits().time / 2, cancel: self.cancel })
    }

    pub fn has_passed(&self) -> bool {
        self.cancel.load(Ordering::Relaxed) || self.end.is_some_and(|end| Instant::now() >= end)
    }
}
