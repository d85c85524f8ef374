//! Output directories: which files are gdiff's, and how they are replaced without
//! ever losing one. `docs/formats.md` describes what is on disk.

mod accept;
mod lock;
mod manifest;
mod publish;
mod transaction;

use std::fs;
use std::path::Path;

pub use accept::{Acceptance, accept};
pub(crate) use lock::Lock;
pub(crate) use manifest::Contents;
pub use manifest::{Entry, Failure, Manifest};
pub use publish::{Output, check_unused, publish};
pub(crate) use transaction::Transaction;

use crate::Result;
use crate::error::InFile;

/// The names of everything in `dir` but its subdirectories.
pub(crate) fn file_names(dir: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(dir).in_file(dir)? {
        let entry = entry.in_file(dir)?;
        let kind = entry.file_type().in_file(dir)?;
        if !(kind.is_dir() || kind.is_symlink() && entry.path().is_dir()) {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    Ok(names)
}

/// Tells whether a file has changed between two moments.
pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", twox_hash::XxHash3_64::oneshot(bytes))
}
