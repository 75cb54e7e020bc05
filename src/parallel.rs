//! Data parallelism: on rayon's thread pool with the feature `native`, and on the calling thread without it.

#[cfg(feature = "native")]
use rayon::iter::{FromParallelIterator as Collection, IntoParallelIterator, ParallelIterator};
#[cfg(not(feature = "native"))]
use std::iter::FromIterator as Collection;

/// Applies `transform` to all `items` and collects the results in order. Collecting a `Result` stops at an error.
pub fn map_in_parallel<T: Send, U: Send, C: Collection<U>>(
    items: impl IntoIterator<Item = T>,
    transform: impl Fn(T) -> U + Send + Sync,
) -> C {
    map_with_scratch(items, |(), item| transform(item))
}

/// As [`map_in_parallel`], with a scratch value that consecutive calls of `transform` on one thread reuse.
pub fn map_with_scratch<T: Send, S: Default, U: Send, C: Collection<U>>(
    items: impl IntoIterator<Item = T>,
    transform: impl Fn(&mut S, T) -> U + Send + Sync,
) -> C {
    std::cfg_select! {
        feature = "native" => { Vec::from_iter(items).into_par_iter().map_init(S::default, transform).collect() }
        _ => {
            let mut scratch = S::default();
            items.into_iter().map(|item| transform(&mut scratch, item)).collect()
        }
    }
}

/// As [`map_in_parallel`], for a `transform` that mostly waits for the disk. It uses more threads than there are cores,
/// because a file system commits concurrent syncs together.
#[cfg(feature = "editing")]
pub fn map_blocking<T: Sync, U: Send>(items: &[T], transform: impl Fn(&T) -> U + Sync) -> Vec<U> {
    const MAX_THREAD_COUNT: usize = 16;
    const MIN_CHUNK_LENGTH: usize = 8;
    if items.len() <= MIN_CHUNK_LENGTH || !cfg!(feature = "native") {
        return items.iter().map(transform).collect();
    }
    std::thread::scope(|scope| {
        let chunks = items.chunks(items.len().div_ceil(MAX_THREAD_COUNT).max(MIN_CHUNK_LENGTH));
        let threads = Vec::from_iter(chunks.map(|chunk| scope.spawn(|| Vec::from_iter(chunk.iter().map(&transform)))));
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
