//! Parallel work that another thread can watch and cancel.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};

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

/// Runs `work` on the control and the test side in parallel.
pub fn both<'s, S: Sync, T: Send>(
    sides: &'s [S; 2],
    work: impl Fn(&'s S) -> Result<T> + Sync,
) -> Result<[T; 2]> {
    let (control, test) = rayon::join(|| work(&sides[0]), || work(&sides[1]));
    Ok([control?, test?])
}

/// Threads to work on. They are the caller's own, because rayon's global pool hangs in a
/// forked process.
pub struct Threads {
    pool: rayon::ThreadPool,
    process: u32,
}

impl Threads {
    /// So many threads: `idle` ones if they are as many, and exist in this process.
    pub fn new(count: usize, idle: Option<Self>) -> Result<Self> {
        match idle {
            // A fork has no such threads to stop.
            Some(idle) if idle.process != std::process::id() => std::mem::forget(idle),
            Some(idle) if idle.pool.current_num_threads() == count => return Ok(idle),
            _ => {}
        }
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build();
        Ok(Self {
            pool: pool.map_err(|error| Error::Io(error.to_string()))?,
            process: std::process::id(),
        })
    }

    /// Starts `work`, and returns where its outcome will arrive. A panic arrives as an error.
    pub fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Receiver<Result<T>> {
        let (sender, outcome) = channel();
        self.pool.spawn(move || _ = sender.send(guard(work)));
        outcome
    }
}
