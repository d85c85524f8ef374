//! Makes chosen test files the control.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::manifest::RecordNames;
use super::{Entry, Manifest, Transaction, digest};
use crate::error::InFile;
use crate::load::{Picture, read};
use crate::{Error, Progress, Rendering, Result};

/// Where a control directory keeps copies of the user's files that were replaced or removed.
const COPIES: &str = ".gdiffReplaced";

/// What to accept.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Acceptance {
    changes: Vec<Change>,
    /// Whether the control then equals the test, and so takes on its session.
    is_complete: bool,
    /// Whether the test files were made only to replace their controls, as new snapshots are.
    proposals: bool,
    rendering: Rendering,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    control: Place,
    test: Place,
}

/// A name in a directory, and the digest that the comparison saw there. `None` is no file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    dir: PathBuf,
    name: String,
    digest: Option<String>,
}

impl Place {
    fn path(&self) -> PathBuf {
        self.dir.join(&self.name)
    }

    /// Moves to the innermost output directory that holds the file, whose manifest is its own.
    fn narrow(&mut self) {
        let mut slashes = self.name.rmatch_indices('/').map(|(slash, _)| slash);
        if let Some(slash) =
            slashes.find(|&at| RecordNames::are_in(&self.dir.join(&self.name[..at])))
        {
            self.dir.push(&self.name[..slash]);
            self.name.drain(..=slash);
        }
    }

    fn contents(&self) -> Result<Option<Vec<u8>>> {
        let path = self.path();
        path.symlink_metadata().is_ok().then(|| read(&path)).transpose()
    }

    fn check_unchanged(&self, bytes: Option<&[u8]>) -> Result<()> {
        if bytes.map(digest) == self.digest {
            Ok(())
        } else {
            Err(Error::Stale).in_file(&self.path())
        }
    }
}

/// Applies every change, or none if any file is broken or has changed since the comparison.
/// Returns the paths of the copies that it kept.
pub fn accept(mut acceptance: Acceptance, progress: &Progress) -> Result<Vec<PathBuf>> {
    for change in &mut acceptance.changes {
        change.control.narrow();
        change.test.narrow();
    }
    // Locking in one order keeps two processes from waiting for each other.
    let mut by_directory = BTreeMap::<_, Vec<_>>::new();
    for change in &acceptance.changes {
        let dir = &change.control.dir;
        fs::create_dir_all(dir).in_file(dir)?;
        by_directory.entry(dir.canonicalize().in_file(dir)?).or_default().push(change);
    }
    let prepared: Vec<_> = by_directory
        .iter()
        .map(|(dir, changes)| Prepared::new(dir, changes, &acceptance, progress))
        .collect::<Result<_>>()?;
    progress.check()?;
    let mut copies = Vec::new();
    for directory in prepared {
        copies.extend(directory.commit()?);
    }
    for Change { test, .. } in &acceptance.changes {
        if acceptance.proposals && test.digest.is_some() {
            fs::remove_file(test.path()).in_file(&test.path())?;
        }
    }
    Ok(copies)
}

/// The changes to one control directory, ready to commit.
struct Prepared {
    transaction: Transaction,
    files: BTreeMap<String, Entry>,
    removals: Vec<String>,
    copies: Vec<PathBuf>,
    /// The failed jobs whose every page has now been accepted.
    mended: HashSet<String>,
}

impl Prepared {
    fn new(
        dir: &Path,
        changes: &[&Change],
        acceptance: &Acceptance,
        progress: &Progress,
    ) -> Result<Self> {
        let transaction = Transaction::begin(dir, progress)?;
        let files = transaction.owned_entries().map(|entry| (entry.name.clone(), entry)).collect();
        let (removals, copies) = (Vec::new(), Vec::new());
        let drawn = test_entries(changes)?;
        let mended = mended_jobs(&drawn, changes);
        let earlier: HashSet<_> =
            transaction.earlier.files.iter().map(|e| e.name.clone()).collect();
        let failed = transaction.earlier.failed_jobs();
        let stale = transaction.earlier.files.iter().filter(|entry| entry.belongs_to(&failed));
        let stale: HashSet<_> = stale.map(|entry| entry.name.clone()).collect();
        let mut prepared = Self { transaction, files, removals, copies, mended };

        for Change { control, test } in changes {
            progress.check()?;
            let (old, new) = (control.contents()?, test.contents()?);
            // The comparison passed over the stale pages of failed jobs.
            if control.digest.is_some() || !stale.contains(&control.name) {
                control.check_unchanged(old.as_deref())?;
            }
            test.check_unchanged(new.as_deref())?;
            if let Some(old) = old.as_ref().filter(|_| old != new && !acceptance.proposals) {
                prepared.keep_if_foreign(control, old)?;
            }
            prepared.files.remove(&control.name);
            let Some(new) = new else {
                prepared.removals.push(control.name.clone());
                continue;
            };
            let entry = drawn.get(&test.path()).cloned().unwrap_or_default();
            let entry = Entry { name: control.name.clone(), ..entry };
            let entry = prepared.transaction.write_page(entry, &new)?;
            // Another program's baseline stays that program's, so no later run removes it.
            if old.is_none() && !acceptance.proposals || earlier.contains(&control.name) {
                prepared.files.insert(control.name.clone(), entry);
            }
            Picture::check_whole(&test.path(), new, &acceptance.rendering, progress)?;
        }
        let tested = &changes[0].test.dir;
        let session = tested.join(RecordNames::of(tested).session);
        if acceptance.is_complete && session.exists() {
            prepared.transaction.write_session(&read(&session)?)?;
        }
        Ok(prepared)
    }

    fn keep_if_foreign(&mut self, control: &Place, bytes: &[u8]) -> Result<()> {
        if !self.transaction.owns(&control.name) {
            let name = format!("{COPIES}/{}/{}", digest(bytes), control.name);
            self.transaction.write(&name, bytes)?;
            self.copies.push(control.dir.join(name));
        }
        Ok(())
    }

    fn commit(self) -> Result<Vec<PathBuf>> {
        let Self { transaction, files, removals, copies, mended } = self;
        let earlier = &transaction.earlier;
        let failures = earlier.failures.iter().filter(|failure| !mended.contains(&failure.job));
        let manifest = Manifest {
            contents: earlier.contents,
            files: files.into_values().collect(),
            failures: failures.cloned().collect(),
        };
        // A directory that holds only other programs' files needs no manifest, unless it has a
        // session, which alone would mark it as one from gdiff 0.2-5.
        let is_needed = !manifest.is_empty() || !earlier.is_empty() || transaction.has_session();
        transaction.commit(is_needed.then_some(manifest), &removals)?;
        Ok(copies)
    }
}

/// What the test directories' manifests say, by path.
fn test_entries(changes: &[&Change]) -> Result<HashMap<PathBuf, Entry>> {
    let dirs: HashSet<_> = changes.iter().map(|change| &change.test.dir).collect();
    let mut entries = HashMap::new();
    for dir in dirs {
        entries.extend(Manifest::of(dir)?.files.into_iter().map(|e| (dir.join(&e.name), e)));
    }
    Ok(entries)
}

fn mended_jobs(drawn: &HashMap<PathBuf, Entry>, changes: &[&Change]) -> HashSet<String> {
    let accepted: HashSet<_> = changes.iter().map(|change| change.test.path()).collect();
    let jobs = |is_accepted| -> HashSet<_> {
        let entries = drawn.iter().filter(|(path, _)| accepted.contains(*path) == is_accepted);
        entries.flat_map(|(_, entry)| entry.jobs()).map(str::to_owned).collect()
    };
    &jobs(true) - &jobs(false)
}
