//! Compares pairs of pictures, found in directories or listed one by one.

mod doubt;
mod drawings;
mod images;
mod judge;
pub(crate) mod lost;
mod metric;
mod page;
mod paint;
mod settings;
mod verdict;
mod witness;

use serde::Deserialize;

pub(crate) use self::doubt::hidden_change;
pub use self::images::Destination;
use self::images::Images;
use self::judge::judge;
pub(crate) use self::metric::exact::deltas;
pub use self::settings::{Metric, Settings, Style};
pub use self::verdict::{PAGES_SHOWN, compare_files};
pub use crate::pair::{Directory, Pair};
use crate::pair::{pair, sort_key};
pub use crate::row::{Compared, Row, Status};
use crate::store::{Failure, Lock};
use crate::{Progress, Result};

/// Directories to compare, and how.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The control directories.
    pub control: Vec<Directory>,
    /// The test directories.
    pub test: Vec<Directory>,
    /// Where difference images go.
    pub compare: Destination,
    /// How each pair is judged.
    pub settings: Settings,
}

/// Pairs the files of the directories by name, and judges them. The rows are in name and page order.
pub fn compare(request: &Request, progress: &Progress) -> Result<Vec<Row>> {
    let inputs = request.control.iter().chain(&request.test);
    let _locks: Vec<_> =
        inputs.map(|dir| Lock::to_read(&dir.path, progress)).collect::<Result<_>>()?;
    let pairing = pair([&request.control, &request.test], &request.compare.directory, progress)?;
    let mut rows = judge_all(&pairing.pairs, Some(&request.compare), &request.settings, progress)?;
    let failed = failed_rows(pairing.failures);
    if !failed.is_empty() {
        rows.extend(failed);
        rows.sort_by_cached_key(|row| sort_key(&row.name));
    }
    Ok(rows)
}

/// A row for each pair, in order. Difference images go to the compare directory if there is one.
/// If not, a pair that differs has its image at the path that it names, if any.
pub fn judge_all(
    pairs: &[Pair],
    compare: Option<&Destination>,
    settings: &Settings,
    progress: &Progress,
) -> Result<Vec<Row>> {
    let images =
        compare.map(|destination| Images::begin(destination, pairs, progress)).transpose()?;
    let rows = progress.map(pairs, |pair| {
        let (mut row, png) = judge(pair, settings, progress)?;
        match (png, &images, &pair.diff) {
            (Some(png), Some(images), _) => images.add(&mut row, &png)?,
            (Some(png), None, Some(path)) if !row.passes() => {
                images::write_at(path, &mut row, &png)?
            }
            _ => {}
        }
        Ok(row)
    })?;
    progress.check()?;
    images.map(|images| images.commit(&rows)).transpose()?;
    Ok(rows)
}

/// One row for each job that failed on either side.
fn failed_rows(failures: [Vec<Failure>; 2]) -> Vec<Row> {
    let mut jobs = std::collections::BTreeMap::<String, [Option<Failure>; 2]>::new();
    for (side, failures) in failures.into_iter().enumerate() {
        for failure in failures {
            let sides = jobs.entry(failure.job.clone()).or_default();
            sides[side] = Some(failure);
        }
    }
    let rows = jobs.into_iter().map(|(job, sides)| {
        let message = match sides
            .each_ref()
            .map(|side| side.as_ref().map(|failure| failure.message.as_str()))
        {
            [Some(control), Some(test)] if control == test => format!("control and test: {test}"),
            [Some(control), Some(test)] => format!("control: {control}; test: {test}"),
            [Some(control), None] => format!("control: {control}"),
            [None, test] => format!("test: {}", test.unwrap_or_default()),
        };
        let label = sides.into_iter().flatten().find_map(|failure| failure.label);
        Row { name: job.clone(), job: Some(job), label, ..Row::bare(Status::Failed, Some(message)) }
    });
    rows.collect()
}
