//! Compares directories of pictures, and writes the difference images.

mod metric;
mod page;
mod paint;
mod settings;
mod testimony;
mod verdict;

use std::path::Path;

use serde::Deserialize;

pub(crate) use self::metric::exact::deltas;
pub use self::settings::{Metric, Settings, Style};
pub use self::verdict::{Status, Verdict, compare_files};
use crate::load::read;
pub use crate::pair::Directory;
use crate::pair::{Listed, Pair, pair, sort_key};
use crate::progress::both;
use crate::store::{Contents, Entry, Failure, Lock, Manifest, Transaction, digest};
use crate::{Error, Progress, Result};

/// What to compare, and how.
#[derive(Deserialize)]
pub struct Request {
    /// The control directories.
    pub control: Vec<Directory>,
    /// The test directories.
    pub test: Vec<Directory>,
    /// Where difference images go.
    pub compare: Directory,
    /// Whether they may replace earlier ones.
    pub clean: bool,
    /// How each pair is judged.
    pub settings: Settings,
}

/// The outcome for one file name, or for a job that failed.
pub struct Row {
    /// The file's name, or the job's.
    pub name: String,
    /// How it came out.
    pub verdict: Verdict,
    /// The control file and the test file.
    pub files: [Option<File>; 2],
    /// The difference image, under the directory's name as given.
    pub diff: Option<String>,
    /// A digest of that image, which a later comparison may replace.
    pub diff_digest: Option<String>,
    /// The job that drew it.
    pub job: Option<String>,
    /// Its title in reports.
    pub label: Option<String>,
}

/// One side of a row.
pub struct File {
    /// Its path under the directory's name as given.
    pub shown: String,
    /// The position of its directory in the request.
    pub directory: usize,
    /// A digest of its bytes, if they could be read.
    pub digest: Option<String>,
}

/// Compares every pair. The rows are in name and page order.
pub fn compare(request: &Request, progress: &Progress) -> Result<Vec<Row>> {
    let inputs = request.control.iter().chain(&request.test);
    let _locks: Vec<_> =
        inputs.map(|dir| Lock::to_read(&dir.path, progress)).collect::<Result<_>>()?;
    let pairing = pair([&request.control, &request.test])?;
    let transaction = begin(&request.compare.path, request.clean, progress)?;

    let mut rows =
        progress.map(&pairing.pairs, |pair| compare_pair(pair, request, &transaction, progress))?;
    let images = rows
        .iter()
        .filter(|row| row.diff.is_some())
        .map(|row| Entry::named(&image_name(&row.name)));
    let manifest =
        Manifest { contents: Contents::Differences, files: images.collect(), failures: Vec::new() };
    transaction.refuse_foreign(manifest.files.iter().map(|entry| entry.name.as_str()))?;
    progress.check()?;
    transaction.replace(manifest)?;

    let failed = failed_rows(pairing.failures);
    if !failed.is_empty() {
        rows.extend(failed);
        rows.sort_by_cached_key(|row| sort_key(&row.name));
    }
    Ok(rows)
}

fn begin(dir: &Path, clean: bool, progress: &Progress) -> Result<Transaction> {
    let transaction = Transaction::begin(dir, progress)?;
    match &transaction.earlier {
        earlier if earlier.is_empty() => Ok(transaction),
        earlier if earlier.contents == Contents::Pages => Err(Error::HasPages(dir.to_owned())),
        _ if clean => Ok(transaction),
        _ => Err(Error::HasOutput(dir.to_owned())),
    }
}

fn image_name(name: &str) -> String {
    const LONGEST: usize = 255 - ".png".len();
    if name.len() <= LONGEST {
        return format!("{name}.png");
    }
    let unique = digest(name.as_bytes());
    format!("{}{unique}.png", &name[..name.floor_char_boundary(LONGEST - unique.len())])
}

fn compare_pair(
    pair: &Pair,
    request: &Request,
    images: &Transaction,
    progress: &Progress,
) -> Result<Row> {
    let contents = both(&pair.sides, |side| Ok(side.as_ref().map(|file| read(&file.path))))?;
    let files = std::array::from_fn(|side| {
        let Listed { shown, directory, .. } = pair.sides[side].as_ref()?;
        let digest = contents[side].as_ref()?.as_deref().ok().map(digest);
        Some(File { shown: shown.clone(), directory: *directory, digest })
    });
    let (mut diff, mut diff_digest) = (None, None);
    let verdict = match (&pair.sides, contents) {
        ([Some(control), Some(test)], [Some(control_bytes), Some(test_bytes)]) => {
            let paths = [control.path.as_path(), &test.path];
            let judged = control_bytes
                .and_then(|control| Ok([control, test_bytes?]))
                .and_then(|bytes| compare_files(paths, bytes, &request.settings, progress));
            match judged.and_then(|judged| refuse_lost_text(judged, &control.entry, &test.entry)) {
                Ok((verdict, image)) => {
                    if let Some(image) = image {
                        images.write(&image_name(&pair.name), &image)?;
                        diff = Some(request.compare.show(&image_name(&pair.name)));
                        diff_digest = Some(digest(&image));
                    }
                    with_source_note(verdict, &control.entry, &test.entry)
                }
                Err(error) if matches!(error.cause(), Error::Cancelled | Error::NoDrawing) => {
                    return Err(error);
                }
                Err(error) => Verdict::bare(
                    Status::Broken,
                    Some(as_shown(error, [control, test]).to_string()),
                ),
            }
        }
        ([Some(_), _], _) => Verdict::bare(Status::ControlOnly, None),
        _ => Verdict::bare(Status::TestOnly, None),
    };
    let entries = || pair.sides.iter().rev().flatten().map(|file| &file.entry);
    let (job, label) =
        (entries().find_map(|e| e.job.clone()), entries().find_map(|e| e.label.clone()));
    Ok(Row { name: pair.name.clone(), verdict, files, diff, diff_digest, job, label })
}

/// Names the file at fault as the user named its directory.
fn as_shown(error: Error, files: [&Listed; 2]) -> Error {
    let Error::InFile { path, cause } = error else {
        let path = format!("{} against {}", files[0].shown, files[1].shown).into();
        return Error::InFile { path, cause: Box::new(error) };
    };
    let shown =
        files.iter().find(|file| file.path == path).map_or(path, |file| file.shown.clone().into());
    Error::InFile { path: shown, cause }
}

/// `pdf()` writes dots for letters outside its encoding, so equal files can hide other text.
fn refuse_lost_text<T>(
    judged: (Verdict, T),
    control: &Entry,
    test: &Entry,
) -> Result<(Verdict, T)> {
    match (&control.lost, &test.lost) {
        (Some(old), Some(new)) if old != new && judged.0.status != Status::Different => {
            Err(Error::LostText(old.clone(), new.clone()))
        }
        _ => Ok(judged),
    }
}

/// For web pages: says whether the source or only its rendering has changed.
fn with_source_note(mut verdict: Verdict, control: &Entry, test: &Entry) -> Verdict {
    let Some((control, test)) = control.source.as_ref().zip(test.source.as_ref()) else {
        return verdict;
    };
    match (control == test, verdict.status == Status::Identical) {
        (true, true) => {}
        (true, false) => verdict.note("the same source now renders differently".into()),
        (false, true) => verdict.note("the source changed, but renders the same".into()),
        (false, false) => verdict.note("the source changed".into()),
    }
    verdict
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
        let verdict = Verdict::bare(Status::Failed, Some(message));
        let (files, diff, diff_digest) = ([None, None], None, None);
        Row { name: job.clone(), verdict, files, diff, diff_digest, job: Some(job), label }
    });
    rows.collect()
}
