//! The one judge. Directories, single files, snapshots and replayed calls all get their rows here.

use super::verdict::{Judged, compare_files};
use super::{Settings, lost};
use crate::error::{InFile, guard};
use crate::load::portable::{self, Recorded};
use crate::load::read;
use crate::pair::{Pair, Side};
use crate::progress::both;
use crate::row::{Compared, Row, Status};
use crate::store::digest;
use crate::{Error, Progress, Result};

/// A pair's row, and its difference image if it has one. Whatever is wrong with a file breaks
/// only this row.
pub fn judge(pair: &Pair, settings: &Settings, progress: &Progress) -> Result<Judged> {
    let sides = [pair.control.as_ref(), pair.test.as_ref()];
    let contents = both(&sides, |side| Ok(side.map(|side| read(&side.path))))?;
    let [control_file, test_file] = std::array::from_fn(|side| Compared {
        path: sides[side].map(|side| side.path.clone()),
        digest: contents[side].as_ref().and_then(|bytes| bytes.as_deref().ok()).map(digest),
        directory: sides[side].and_then(|side| side.directory),
    });
    let (mut row, image) = match (sides, contents) {
        ([Some(control), Some(test)], [Some(control_bytes), Some(test_bytes)]) => {
            match judge_files([control, test], [control_bytes, test_bytes], settings, progress) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => (broken(error, [control, test]), None),
                Ok(judged) => judged,
            }
        }
        ([Some(_), _], _) => (Row::bare(Status::ControlOnly, None), None),
        ([_, Some(_)], _) => (Row::bare(Status::TestOnly, None), None),
        _ => (Row::bare(Status::Broken, Some("neither side has a file".into())), None),
    };
    let entries = || sides.into_iter().rev().flatten().map(|side| &side.entry);
    row.name.clone_from(&pair.name);
    row.job = entries().find_map(|entry| entry.job.clone());
    row.label = entries().find_map(|entry| entry.label.clone());
    [row.control, row.test] = sides.map(|side| side.map(|side| side.shown.clone()));
    (row.files.control, row.files.test) = (control_file, test_file);
    Ok((row, image))
}

fn judge_files(
    sides: [&Side; 2],
    [control, test]: [Result<Vec<u8>>; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<Judged> {
    let paths = sides.map(|side| side.path.as_path());
    let mut bytes = [control?, test?];
    // A snapshot's page comes as its display list, so that a passing test writes no SVG.
    if let Some(page) = guard(|| Recorded::read(&bytes[1])).in_file(paths[1])? {
        bytes = [std::mem::take(&mut bytes[0]), page.svg].map(portable::as_written);
        if bytes[0] == bytes[1] {
            return Ok((Row::identical(), None));
        }
    }
    let entries = sides.map(|side| &side.entry);
    let lost_text = [0, 1].map(|side| lost::note(&bytes[side], entries[side]));
    let (mut row, image) = compare_files(paths, bytes, settings, progress)?;
    if row.passes() {
        lost::check(lost_text)?;
    }
    if let [Some(control), Some(test)] = entries.map(|entry| &entry.source) {
        note_source(&mut row, control == test);
    }
    Ok((row, image))
}

/// Names the file at fault as the user named it.
fn broken(error: Error, sides: [&Side; 2]) -> Row {
    let culprit = match &error {
        Error::InFile { path, .. } => match sides.iter().find(|side| side.path == *path) {
            Some(side) => side.shown.clone(),
            None => path.display().to_string(),
        },
        _ => format!("{} against {}", sides[0].shown, sides[1].shown),
    };
    Row::bare(Status::Broken, Some(format!("{culprit}: {}", error.cause())))
}

/// For web pages: says whether the source or only its rendering has changed.
fn note_source(row: &mut Row, is_same_source: bool) {
    match (is_same_source, row.status == Status::Identical) {
        (true, true) => {}
        (true, false) => row.note("the same source now renders differently".into()),
        (false, true) => row.note("the source changed, but renders the same".into()),
        (false, false) => row.note("the source changed".into()),
    }
}
