//! Puts freshly drawn pages in their directories.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::manifest::is_inner_name;
use super::{Contents, Entry, Failure, Manifest, Transaction};
use crate::load::read;
use crate::{Error, Progress, Result};

/// What one side drew, and where it goes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    dir: PathBuf,
    /// Whether it may replace earlier output.
    clean: bool,
    pages: Vec<StagedPage>,
    failures: Vec<Failure>,
    /// The RDS file that describes the session.
    session: Vec<u8>,
    /// If set, only these jobs' earlier output is replaced, and the rest stays.
    jobs: Option<HashSet<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StagedPage {
    path: PathBuf,
    entry: Entry,
}

/// Fails if `dir` holds gdiff's output.
pub fn check_unused(dir: &Path) -> Result<()> {
    if dir.is_dir() && !Manifest::of(dir)?.is_empty() {
        return Err(Error::HasOutput(dir.to_owned()));
    }
    Ok(())
}

/// Replaces the output in each directory. None changes until all are ready to.
pub fn publish(mut outputs: Vec<Output>, progress: &Progress) -> Result<()> {
    // Locking in one order keeps two processes from waiting for each other.
    outputs.sort_by(|a, b| a.dir.cmp(&b.dir));
    let prepared: Vec<_> =
        outputs.into_iter().map(|o| prepare(o, progress)).collect::<Result<_>>()?;
    progress.check()?;
    prepared.into_iter().try_for_each(|(transaction, manifest)| transaction.replace(manifest))
}

fn prepare(output: Output, progress: &Progress) -> Result<(Transaction, Manifest)> {
    let transaction = Transaction::begin(&output.dir, progress)?;
    if !output.clean {
        check_unused(&output.dir)?;
    }
    let mut names = HashSet::new();
    for StagedPage { entry, .. } in &output.pages {
        if !is_inner_name(&entry.name) || !names.insert(entry.name.as_str()) {
            return Err(Error::Io(format!("cannot name a page {:?}", entry.name)));
        }
    }
    transaction.refuse_foreign(names.iter().copied())?;
    let mut files = progress.map(&output.pages, |page| {
        transaction.write_page(page.entry.clone(), &read(&page.path)?)
    })?;
    transaction.write_session(&output.session)?;

    let is_other = |job: Option<&String>| {
        output.jobs.as_ref().is_some_and(|jobs| job.is_none_or(|job| !jobs.contains(job)))
    };
    let failed = output.failures.iter().map(|failure| failure.job.as_str()).collect();
    files.extend(transaction.owned_entries().filter(|entry| {
        (entry.belongs_to(&failed) || is_other(entry.job.as_ref()))
            && !names.contains(entry.name.as_str())
    }));
    let others = transaction.earlier.failures.iter().filter(|failure| is_other(Some(&failure.job)));
    let failures = output.failures.iter().chain(others).cloned().collect();
    Ok((transaction, Manifest { contents: Contents::Pages, files, failures }))
}
