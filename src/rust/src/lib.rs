//! The bindings between R and the engine.
//!
//! R starts a task by name, polls it, and takes its result. The work runs on other
//! threads, so R stays free to show progress and to notice Ctrl-C. Errors return as
//! data, for R to raise.

mod calls;
mod comparison;
mod convert;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::Duration;

use extendr_api::prelude::*;
use extendr_api::{GetSexp, SEXP};
use gdiff_engine::{Error as Failure, Progress, Threads};

/// Builds a task's value. Only R's own thread may run it.
type Reply = Box<dyn FnOnce() -> Robj + Send>;

const POLL: Duration = Duration::from_millis(50);

struct Task {
    progress: Arc<Progress>,
    outcome: Receiver<gdiff_engine::Result<Reply>>,
    threads: Cell<Option<Threads>>,
}

impl Task {
    /// Its outcome, if that arrives in time. Its threads are then free for the next task.
    fn wait(
        &self,
        time: Duration,
    ) -> std::result::Result<gdiff_engine::Result<Reply>, RecvTimeoutError> {
        self.outcome.recv_timeout(time).inspect(|_| IDLE.set(self.threads.take()))
    }
}

thread_local! {
    /// Starting threads takes longer than comparing a small pair.
    static IDLE: Cell<Option<Threads>> = const { Cell::new(None) };
}

/// Starts the engine's function `name` on `arguments`, with so many threads.
///
/// # Safety
/// For R to call, on its own thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdiff_start(name: SEXP, arguments: SEXP, threads: SEXP) -> SEXP {
    static SILENCE_PANICS: Once = Once::new();
    SILENCE_PANICS.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    // SAFETY: R passes valid objects.
    let [name, arguments, threads] =
        [name, arguments, threads].map(|object| unsafe { Robj::from_sexp(object) });
    respond(|| {
        let name = name.as_str().unwrap_or_default().to_owned();
        let arguments = match convert::from_r(&arguments) {
            Ok(arguments) => arguments,
            Err(cause) => return failed(&Failure::Panic(cause)),
        };
        let threads = threads.as_integer().unwrap_or(1).max(1) as usize;
        let progress = Arc::new(Progress::default());
        let watched = Arc::clone(&progress);
        match Threads::new(threads, IDLE.take()) {
            Ok(threads) => {
                let outcome = threads.start(move || calls::call(&name, arguments, &watched));
                ExternalPtr::new(Task { progress, outcome, threads: Cell::new(Some(threads)) })
                    .into()
            }
            Err(failure) => failed(&failure),
        }
    })
}

/// Waits briefly for a task, and returns its `value`, its `error`, or how much is `done`.
///
/// # Safety
/// For R to call, on its own thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdiff_poll(task: SEXP) -> SEXP {
    // SAFETY: R passes a valid object.
    let task = unsafe { Robj::from_sexp(task) };
    respond(|| {
        // If the task could not start, this is its error.
        let Ok(task) = ExternalPtr::<Task>::try_from(task.clone()) else {
            return task;
        };
        match task.wait(POLL) {
            Ok(Ok(reply)) => list!(value = reply()).into(),
            Ok(Err(failure)) => failed(&failure),
            Err(RecvTimeoutError::Disconnected) => {
                failed(&Failure::Panic("the task was lost".into()))
            }
            Err(RecvTimeoutError::Timeout) => {
                let (done, total) = task.progress.counts();
                list!(done = done as f64, total = total as f64).into()
            }
        }
    })
}

/// Stops a task, and gives it a moment to clear up.
///
/// # Safety
/// For R to call, on its own thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdiff_cancel(task: SEXP) -> SEXP {
    // SAFETY: R passes a valid object.
    let task = unsafe { Robj::from_sexp(task) };
    respond(|| {
        if let Ok(task) = ExternalPtr::<Task>::try_from(task) {
            task.progress.cancel();
            task.wait(10 * POLL).ok();
        }
        ().into()
    })
}

fn failed(failure: &Failure) -> Robj {
    list!(error = failure.to_string().replace('\0', ""), class = failure.class()).into()
}

/// No panic may unwind into R.
fn respond(answer: impl FnOnce() -> Robj) -> SEXP {
    let panicked = |_| failed(&Failure::Panic("in the bindings".into()));
    let object = catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(panicked);
    // SAFETY: R takes the object before anything else can allocate.
    unsafe { object.get() }
}
