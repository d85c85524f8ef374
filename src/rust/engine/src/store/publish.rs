//! Puts freshly drawn pages in their directories.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::manifest::is_plain_name;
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
        if !is_plain_name(&entry.name) || !names.insert(entry.name.as_str()) {
            return Err(Error::Io(format!("cannot name a page {:?}", entry.name)));
        }
    }
    transaction.refuse_foreign(names.iter().copied())?;
    progress.map(&output.pages, |page| transaction.update(&page.entry.name, &read(&page.path)?))?;
    transaction.write_session(&output.session)?;

    let failed = output.failures.iter().map(|failure| failure.job.as_str()).collect();
    let earlier = transaction.earlier.files.iter();
    let stale =
        earlier.filter(|entry| entry.belongs_to(&failed) && !names.contains(entry.name.as_str()));
    let files = stale.chain(output.pages.iter().map(|page| &page.entry)).cloned().collect();
    Ok((transaction, Manifest { contents: Contents::Pages, files, failures: output.failures }))
}
