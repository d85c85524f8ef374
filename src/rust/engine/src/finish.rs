//! Checks the files that devices have just written.

mod blank;
mod portable;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use self::blank::Glance;
use self::portable::Renderings;
use crate::compare::lost;
use crate::error::{InFile, guard};
use crate::load::portable::Recorded;
use crate::load::{Picture, read};
use crate::{Error, Progress, Rendering, Result};

/// No device's empty file is larger, so a larger file is never read to find out.
const UNUSED_BYTES: usize = 16 << 10;

/// A file that a device has just written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drawn {
    path: PathBuf,
    /// Whether it is the only file from its opening of the device.
    alone: bool,
    /// How many pages were begun on that opening.
    pages: usize,
    /// The text that the device could not write in it.
    lost: Option<String>,
    /// Set to ask whether it is blank.
    ink: Option<InkQuestion>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct InkQuestion {
    /// The same for one figure's files from one device. Once one has ink, later ones are not asked.
    series: String,
    /// The colours that its pages were given, besides white and transparent.
    backgrounds: Vec<[u8; 4]>,
    /// Whether R saw no page begun, which is all that is known of a format that cannot be read.
    is_untouched: bool,
}

/// What a file holds.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    /// No page. Some devices leave a file even if nothing is drawn.
    Unused,
    /// Only bare background.
    Blank,
    /// At least one page, which is not known to be blank.
    Page,
}

/// Checks and finishes each file in place. A device ignores a full disk, so a file that is not
/// whole is an error.
pub fn finish(
    files: &[Drawn],
    rendering: &Rendering,
    progress: &Progress,
) -> Result<Vec<Contents>> {
    let inked = Mutex::new(HashSet::new());
    let inked = || inked.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let series = |index: usize| Some(&files.get(index)?.ink.as_ref()?.series);
    let renderings = Renderings::default();
    progress.map(&Vec::from_iter(files.iter().enumerate()), |&(index, file)| {
        let is_first = series(index.wrapping_sub(1)) != series(index);
        let ink = file.ink.as_ref().filter(|ink| is_first || !inked().contains(&ink.series));
        let bytes = read(&file.path)?;
        let contents = match guard(|| Recorded::read(&bytes)).in_file(&file.path)? {
            Some(page) => renderings.finish(page, &file.path, ink, progress).in_file(&file.path)?,
            None => finish_file(file, bytes, ink, rendering, progress)?,
        };
        if let (Some(ink), Contents::Page) = (ink, &contents) {
            inked().insert(ink.series.clone());
        }
        Ok(contents)
    })
}

fn finish_file(
    Drawn { path, alone, pages, lost, .. }: &Drawn,
    bytes: Vec<u8>,
    ink: Option<&InkQuestion>,
    rendering: &Rendering,
    progress: &Progress,
) -> Result<Contents> {
    // svglite leaves an empty file if no page is begun.
    if *alone && *pages == 0 && bytes.is_empty() {
        return Ok(Contents::Unused);
    }
    let may_be_unused = *alone && bytes.len() < UNUSED_BYTES;
    let glance = ink.map(|ink| (ink, Glance::at(&bytes)));
    let noted = lost.as_ref().and_then(|lost| lost::with_note(&bytes, lost));
    let opened = Picture::open(path, bytes, rendering, progress);
    if let Ok(picture) = &opened {
        if *alone && *pages > 1 && picture.page_count().is_ok_and(|kept| kept == 1) {
            return Err(Error::Overwritten(*pages));
        }
        if may_be_unused && picture.is_unused() {
            return Ok(Contents::Unused);
        }
    }
    let is_blank = glance.is_some_and(|(ink, glance)| match &opened {
        Ok(picture) => blank::is_blank(picture, glance, &ink.backgrounds),
        Err(_) => ink.is_untouched,
    });
    if let Err(error) = opened.and_then(|picture| picture.check())
        // Anything else is the comparison's to report.
        && matches!(error.cause(), Error::Truncated | Error::Empty)
    {
        return Err(error);
    } else if let Some(noted) = noted {
        fs::write(path, noted).in_file(path)?;
    }
    Ok(if is_blank { Contents::Blank } else { Contents::Page })
}
