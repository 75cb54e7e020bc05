//! Low-priority threads for work that nobody waits for.

use std::sync::LazyLock;

/// Lowers the calling thread's priority below the window's, but not to the minimum, at which it could starve.
pub fn lower_thread_priority() {
    if let Ok(priority) = 23.try_into() {
        _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Crossplatform(priority));
    }
}

/// Returns the number of cores that background work may use, which leaves one to the window.
pub fn count_background_threads() -> usize {
    // Cached, because each query reads the cgroup files on Linux and the window asks while it draws.
    static THREAD_COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, |core_count| core_count.get() - 1).max(1));
    *THREAD_COUNT
}

/// Creates a low-priority thread pool.
pub fn create_background_pool() -> Option<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(count_background_threads())
        .start_handler(|_| lower_thread_priority())
        .build()
        .ok()
}

static BACKGROUND_POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(create_background_pool);

/// Runs `work` in `pool`, or on the calling thread if there is none, and blocks until it returns.
pub fn run_in_pool<T: Send>(pool: Option<&rayon::ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// As [`run_in_pool`], in the shared low-priority pool.
pub fn run_at_low_priority<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    run_in_pool(BACKGROUND_POOL.as_ref(), work)
}

/// Drops `value` on another thread, because freeing a level with many objects takes longer than a frame.
pub fn drop_in_background(value: impl Send + 'static) {
    if let Some(pool) = BACKGROUND_POOL.as_ref() {
        pool.spawn(|| drop(value));
    }
}
