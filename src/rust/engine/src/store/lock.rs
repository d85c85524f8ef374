//! Keeps two processes from changing a directory at once. The system releases a
//! lock when its process dies, so none is ever left stale.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use super::journal;
use crate::error::InFile;
use crate::{Progress, Result};

/// Held until dropped. Taking it completes or discards any change that a killed process left.
pub struct Lock(File);

impl Lock {
    pub fn to_write(dir: &Path, progress: &Progress) -> Result<Self> {
        let lock = Self::wait(dir, File::try_lock, progress)?;
        journal::recover(dir)?;
        Ok(lock)
    }

    pub fn to_read(dir: &Path, progress: &Progress) -> Result<Self> {
        loop {
            let lock = Self::wait(dir, File::try_lock_shared, progress)?;
            if !journal::is_half_done(dir) {
                return Ok(lock);
            }
            drop(lock);
            Self::to_write(dir, progress)?;
        }
    }

    fn wait(
        dir: &Path,
        attempt: fn(&File) -> std::result::Result<(), TryLockError>,
        progress: &Progress,
    ) -> Result<Self> {
        let handle = open_handle(dir).in_file(dir)?;
        // Some network file systems cannot lock at all; that is no reason to refuse them.
        while let Err(TryLockError::WouldBlock) = attempt(&handle) {
            progress.check()?;
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Self(handle))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a forked child shares the handle.
        let _ = self.0.unlock();
    }
}

#[cfg(unix)]
fn open_handle(dir: &Path) -> std::io::Result<File> {
    File::open(dir)
}

/// Windows cannot lock a directory, so a temporary file stands for it.
#[cfg(not(unix))]
fn open_handle(dir: &Path) -> std::io::Result<File> {
    let key = super::digest(dir.canonicalize()?.as_os_str().as_encoded_bytes());
    let path = std::env::temp_dir().join(format!("gdiff-{key}.lock"));
    File::options().create(true).write(true).truncate(false).open(path)
}
