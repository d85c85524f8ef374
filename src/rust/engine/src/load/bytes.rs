//! Reads bytes, within the limits on their number.

use std::fs;
use std::io::Read;
use std::path::Path;

use crate::error::InFile;
use crate::{Error, Result, limits};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let contents = || {
        // Checked before opening, which would wait for ever on a named pipe.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(Error::Io("not a regular file".into()));
        }
        limits::FILE_BYTES.check(metadata.len() as usize)?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    contents().in_file(path)
}

/// Whether `marker` ends the file, padding aside.
pub fn ends_with_marker(bytes: &[u8], marker: &[u8]) -> bool {
    let tail = bytes[bytes.len().saturating_sub(1024)..].trim_ascii_end();
    let end = tail.iter().rposition(|byte| byte.is_ascii_graphic()).map_or(0, |last| last + 1);
    tail[..end].ends_with(marker)
}
