//! Makes chosen test files the control.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::manifest::RecordNames;
use super::{Contents, Entry, Manifest, Transaction, digest};
use crate::error::InFile;
use crate::load::{Picture, read};
use crate::{Error, Progress, Rendering, Result};

/// The changes to one control directory.
#[derive(Deserialize)]
pub struct Acceptance {
    dir: PathBuf,
    changes: Vec<Change>,
    /// The test directory that the control now equals, if it does.
    equals: Option<PathBuf>,
}

/// One name, and the digests that the comparison saw under it. `None` is no file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    name: String,
    test_dir: PathBuf,
    control_digest: Option<String>,
    test_digest: Option<String>,
}

/// Applies every change, or none if any file is broken or has changed since the comparison.
pub fn accept(
    mut acceptances: Vec<Acceptance>,
    rendering: &Rendering,
    progress: &Progress,
) -> Result<()> {
    acceptances.sort_by(|a, b| a.dir.cmp(&b.dir));
    let prepared: Vec<_> =
        acceptances.iter().map(|a| prepare(a, rendering, progress)).collect::<Result<_>>()?;
    progress.check()?;
    prepared
        .into_iter()
        .try_for_each(|(transaction, manifest, removals)| transaction.commit(manifest, removals))
}

fn prepare(
    acceptance: &Acceptance,
    rendering: &Rendering,
    progress: &Progress,
) -> Result<(Transaction, Manifest, Vec<String>)> {
    let Acceptance { dir, changes, equals } = acceptance;
    let transaction = Transaction::begin(dir, progress)?;
    let test_dirs: HashSet<_> = changes.iter().map(|change| &change.test_dir).collect();
    let tested: Vec<_> =
        test_dirs.into_iter().map(|dir| Manifest::of(dir)).collect::<Result<_>>()?;
    let test_entries: HashMap<_, _> = tested.iter().flat_map(Manifest::by_name).collect();

    let failed = transaction.earlier.failed_jobs();
    let mut files: BTreeMap<_, _> = transaction
        .earlier
        .files
        .iter()
        .map(|entry| (entry.name.as_str(), entry.clone()))
        .collect();
    let mut removals = Vec::new();
    for change in changes {
        progress.check()?;
        let name = change.name.as_str();
        // The comparison passed over the stale pages of failed jobs.
        if !files.get(name).is_some_and(|entry| entry.belongs_to(&failed)) {
            read_unchanged(&dir.join(name), &change.control_digest)?;
        }
        let test_path = change.test_dir.join(name);
        let Some(bytes) = read_unchanged(&test_path, &change.test_digest)? else {
            files.remove(name);
            removals.push(name.to_owned());
            continue;
        };
        transaction.write(name, &bytes)?;
        Picture::check_whole(&test_path, bytes, rendering, progress)?;
        // Another program's baseline stays that program's, so no later run removes it.
        if change.control_digest.is_none() || files.contains_key(name) {
            files.insert(
                name,
                test_entries.get(name).map_or_else(|| Entry::named(name), |&e| e.clone()),
            );
        }
    }
    if let Some(session) = equals.as_ref().map(|test| test.join(RecordNames::of(test).session))
        && session.exists()
    {
        transaction.write_session(&read(&session)?)?;
    }

    // A failure stands until every page of its job has been accepted.
    let accepted: HashSet<_> = changes.iter().map(|change| change.name.as_str()).collect();
    let is_mended = |job: &str| {
        let mut pages =
            test_entries.values().filter(|entry| entry.job.as_deref() == Some(job)).peekable();
        pages.peek().is_some() && pages.all(|entry| accepted.contains(entry.name.as_str()))
    };
    let failures =
        transaction.earlier.failures.iter().filter(|f| !is_mended(&f.job)).cloned().collect();
    let manifest =
        Manifest { contents: Contents::Pages, files: files.into_values().collect(), failures };
    Ok((transaction, manifest, removals))
}

fn read_unchanged(path: &Path, seen: &Option<String>) -> Result<Option<Vec<u8>>> {
    let exists = path.symlink_metadata().is_ok();
    let bytes = exists.then(|| fs::read(path)).transpose().in_file(path)?;
    if bytes.as_deref().map(digest) == *seen { Ok(bytes) } else { Err(Error::Stale).in_file(path) }
}
