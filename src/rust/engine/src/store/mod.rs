//! Output directories: which files are gdiff's, and how they are replaced without
//! ever losing one. `docs/formats.md` describes what is on disk.

mod accept;
mod journal;
mod listing;
mod lock;
mod manifest;
mod publish;
mod transaction;

pub use accept::{Acceptance, accept};
pub(crate) use listing::Listing;
pub(crate) use lock::Lock;
pub(crate) use manifest::{Contents, is_inner_name};
pub use manifest::{Entry, Failure, Manifest};
pub use publish::{Output, check_unused, publish};
pub(crate) use transaction::Transaction;

/// Tells whether a file has changed between two moments.
pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", twox_hash::XxHash3_64::oneshot(bytes))
}
