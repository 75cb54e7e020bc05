//! Taking times and printing them.

use std::hint::black_box;
use std::time::Instant;

/// Durations in milliseconds, sorted.
pub struct Times(Vec<f64>);

pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e3, result)
}

impl Times {
    pub fn new(mut milliseconds: Vec<f64>) -> Self {
        milliseconds.sort_by(f64::total_cmp);
        Self(milliseconds)
    }

    pub fn of<T>(runs: usize, mut work: impl FnMut() -> T) -> Self {
        Self::new((0..runs).map(|_| timed(&mut work).0).collect())
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    fn percentile(&self, percent: usize) -> String {
        format!("{:.2} ms", self.0[((self.0.len() - 1) * percent).div_ceil(100)])
    }

    pub fn row(&self, work: &str) {
        println!("| {work} | {} | {} | {} |", self.percentile(50), self.percentile(99), self.percentile(100));
    }
}

pub fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
