//! Says why two files differ: from their drawings where they have them, and
//! otherwise from their pixels.

mod drawing;
mod findings;
mod order;
mod pixels;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::findings::{Cause, Findings};
use self::order::Moves;
use crate::drawing::DEFAULT_TOLERANCE;
use crate::error::guard;
use crate::load::{Picture, read};
use crate::progress::both;
use crate::{Error, Progress, Rendering, Result};

/// The files to explain.
#[derive(Deserialize)]
pub struct Request {
    /// The pairs that differ. Files with no counterpart are listed too, since a
    /// page may have moved to one.
    pub sheets: Vec<Sheet>,
    /// How vector files become pixels.
    pub rendering: Rendering,
    /// The distance, in points, that is not a move.
    pub tolerance: Option<f32>,
}

/// The files under one name.
#[derive(Deserialize)]
pub struct Sheet {
    /// Their name.
    pub name: String,
    /// The control file.
    pub control: Option<PathBuf>,
    /// The test file.
    pub test: Option<PathBuf>,
}

/// Why a pair differs.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// The pair's name.
    pub name: String,
    /// The causes, most serious first, joined by commas.
    pub cause: String,
    /// What changed, for a person to act on.
    pub detail: String,
    /// Whether the files' drawings, text included, gave the causes. If not, a
    /// redraw on another device may say more.
    pub read: bool,
}

/// An explanation for each sheet that has both files, in order.
pub fn explain(request: &Request, progress: &Progress) -> Result<Vec<Explanation>> {
    let moves = Moves::among(&request.sheets, request, progress)?;
    let pairs: Vec<_> = request
        .sheets
        .iter()
        .filter_map(|sheet| {
            Some((&sheet.name, [sheet.control.as_deref()?, sheet.test.as_deref()?]))
        })
        .collect();
    progress.map(&pairs, |&(name, paths)| {
        let mut findings = Findings::default();
        let mut examine = || {
            let pictures = Picture::open_pair(
                paths,
                both(&paths, |path| read(path))?,
                &request.rendering,
                progress,
            )?;
            explain_pictures(&pictures, request, &mut findings, progress)
        };
        let read = match moves.of(name) {
            Some(detail) => {
                findings.add(Cause::PageOrder, detail);
                true
            }
            None => match guard(&mut examine) {
                Ok(read) => read,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => {
                    findings.add(Cause::Pixels, error.to_string());
                    false
                }
            },
        };
        Ok(Explanation {
            name: name.clone(),
            cause: findings.causes(),
            detail: findings.detail(),
            read,
        })
    })
}

/// Returns whether the drawings were read with their text.
fn explain_pictures(
    pictures: &[Picture; 2],
    request: &Request,
    findings: &mut Findings,
    progress: &Progress,
) -> Result<bool> {
    let counts = both(pictures, Picture::page_count)?;
    let has_drawings = pictures.iter().all(Picture::has_drawing);
    let is_paged = counts != [1, 1];
    let moves = if is_paged && has_drawings {
        Moves::within(pictures, counts, progress)?
    } else {
        Moves::default()
    };
    if counts[0] != counts[1] {
        findings.add(Cause::Elements, format!("{} pages -> {}", counts[0], counts[1]));
    }
    let mut has_text = false;
    for page in 0..counts[0].min(counts[1]) {
        progress.check()?;
        findings.page = is_paged.then_some(page + 1);
        if let Some(detail) = moves.of(&order::page_name(page)) {
            findings.add(Cause::PageOrder, detail);
        } else if has_drawings {
            let [old, new] = both(pictures, |picture| picture.drawing(page))?;
            has_text |= old.has_text() && new.has_text();
            drawing::describe(&old, &new, request.tolerance.unwrap_or(DEFAULT_TOLERANCE), findings);
        } else {
            pixels::describe(pictures, page, findings, progress)?;
        }
    }
    findings.page = None;
    if findings.is_empty() && has_drawings {
        findings.add(Cause::Rendering, "same drawing".into());
    } else if findings.is_empty() {
        findings.add(Cause::Pixels, "the files have changed since the comparison".into());
    }
    Ok(has_text)
}
