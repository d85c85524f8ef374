//! Parallel work that another thread can watch and cancel.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::guard;
use crate::{Error, Result};

/// Renderers recurse, and the nesting limit must be reached before the stack's end.
const STACK_BYTES: usize = 32 << 20;

/// How far a piece of work has come, and whether it should stop.
#[derive(Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// The steps done, and the steps in all.
    pub fn counts(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Asks the work to stop at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Runs `step` on each item in parallel, in order, and stops at an error.
    ///
    /// Each thread takes one item at a time. A plain parallel iterator would start
    /// a new item whenever a step waits on its own parallel parts, so nothing
    /// would bound the items in memory.
    pub(crate) fn map<'a, T: Sync, R: Send>(
        &self,
        items: &'a [T],
        step: impl Fn(&'a T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.total.fetch_add(items.len(), Relaxed);
        let next = AtomicUsize::new(0);
        let take_one = || {
            let index = next.fetch_add(1, Relaxed);
            let item = items.get(index)?;
            let result = self.check().and_then(|()| step(item));
            self.done.fetch_add(1, Relaxed);
            if result.is_err() {
                next.store(items.len(), Relaxed);
            }
            Some((index, result))
        };
        let mut results: Vec<_> = (0..rayon::current_num_threads().min(items.len()))
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(|_| std::iter::from_fn(take_one))
            .collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// Runs `work` on a pool of its own, since rayon's global pool hangs in a forked process.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::Io(error.to_string()))?.install(|| guard(work))
}
