//! Checks the files that devices have just written.

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use crate::error::{InFile, guard};
use crate::load::portable::Carried;
use crate::load::{Picture, read};
use crate::{Error, Progress, Rendering, Result};

/// No device's empty file is larger, so a larger file is never read to find out.
const UNUSED_BYTES: usize = 16 << 10;

/// A file that a device has just written.
#[derive(Deserialize)]
pub struct Drawn {
    path: PathBuf,
    /// Whether it is the only file from its opening of the device.
    alone: bool,
    /// How many pages were begun on that opening.
    pages: usize,
    /// Set for the portable device's PDF, which becomes a PNG at this resolution.
    dpi: Option<u16>,
}

/// Checks and finishes each file in place, and tells which hold a page: some devices
/// leave a file even if nothing is drawn. A device also ignores a full disk, so a
/// file that is not whole is an error.
pub fn finish(files: &[Drawn], rendering: &Rendering, progress: &Progress) -> Result<Vec<bool>> {
    progress.map(files, |Drawn { path, alone, pages, dpi }| {
        let bytes = read(path)?;
        let may_be_unused = *alone && bytes.len() < UNUSED_BYTES;
        let carried = dpi.map(|dpi| Carried::new(bytes.clone(), dpi));
        let opened = Picture::open(path, bytes, rendering, progress);
        if let Ok(picture) = &opened {
            if may_be_unused && picture.is_unused() {
                return Ok(false);
            }
            if *alone && *pages > 1 && picture.page_count().is_ok_and(|kept| kept == 1) {
                return Err(Error::Overwritten(*pages));
            }
        }
        if let Some(carried) = carried {
            guard(|| Ok(fs::write(path, carried.to_png()?)?)).in_file(path)?;
        } else if let Err(error) = opened.and_then(|picture| picture.check())
            // Anything else is the comparison's to report.
            && matches!(error.cause(), Error::Truncated | Error::Empty)
        {
            return Err(error);
        }
        Ok(true)
    })
}
