//! resvg tells only the log when it skips something, so the engine is the logger.

use std::cell::RefCell;

thread_local! {
    static HEARD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

struct Listener;

impl log::Log for Listener {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        add(record.args().to_string());
    }

    fn flush(&self) {}
}

pub fn add(warning: String) {
    HEARD.with_borrow_mut(|heard| heard.as_mut().map(|heard| heard.push(warning)));
}

/// The result of `work`, and the warnings that it logged on this thread.
pub fn during<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    if log::set_logger(&Listener).is_ok() || log::max_level() == log::LevelFilter::Off {
        log::set_max_level(log::LevelFilter::Warn);
    }
    HEARD.set(Some(Vec::new()));
    let result = work();
    (result, HEARD.take().unwrap_or_default())
}
