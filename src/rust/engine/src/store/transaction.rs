//! Changes a directory all at once or not at all.
//!
//! New files gather in a pending subdirectory. Writing the journal there commits
//! the change: from then on, whoever next locks the directory completes it.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::manifest::{RecordNames, is_plain_name};
use super::{Contents, Lock, Manifest, file_names};
use crate::error::InFile;
use crate::load::read;
use crate::{Error, Progress, Result};

const PENDING: &str = ".gdiffPending";
/// Lists the files to remove, as JSON.
const JOURNAL: &str = ".journal";

/// A change in the making. Dropped without a commit, it leaves no trace.
pub struct Transaction {
    dir: PathBuf,
    /// Made when the first file is written.
    pending: OnceLock<Result<PathBuf>>,
    /// What gdiff had written there before.
    pub earlier: Manifest,
    _lock: Lock,
}

impl Transaction {
    pub fn begin(dir: &Path, progress: &Progress) -> Result<Self> {
        fs::create_dir_all(dir).in_file(dir)?;
        let lock = Lock::to_write(dir, progress)?;
        let earlier = Manifest::of(dir)?;
        Ok(Self { dir: dir.to_owned(), pending: OnceLock::new(), earlier, _lock: lock })
    }

    fn pending(&self) -> Result<PathBuf> {
        let path = self.dir.join(PENDING);
        self.pending.get_or_init(|| fs::create_dir(&path).in_file(&self.dir).map(|()| path)).clone()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        fs::write(self.pending()?.join(name), bytes).in_file(&self.dir.join(name))
    }

    /// Leaves a file that already has these bytes as it is.
    pub fn update(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let is_current = read(&self.dir.join(name)).is_ok_and(|current| current == bytes);
        if is_current { Ok(()) } else { self.write(name, bytes) }
    }

    pub fn write_session(&self, rds: &[u8]) -> Result<()> {
        let names = RecordNames::of(&self.dir);
        if names.has_foreign_session(&self.dir) {
            return Err(Error::ForeignFile(self.dir.join(names.session)));
        }
        self.update(names.session, rds)
    }

    /// Fails if writing these names would replace something that gdiff did not write.
    pub fn refuse_foreign<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
        let owned = self.earlier.by_name();
        let listed: HashSet<_> = file_names(&self.dir)?.into_iter().collect();
        let ours = listed.iter().filter(|name| owned.contains_key(name.as_str()));
        let folded: HashSet<_> = ours.map(|name| name.to_lowercase()).collect();
        // Where case is ignored, an unlisted `axis-001.png` finds our own `Axis-001.png`.
        let is_ours = |name: &str| match listed.contains(name) {
            true => owned.contains_key(name),
            false => folded.contains(&name.to_lowercase()),
        };
        match names.find(|name| !is_ours(name) && self.dir.join(name).symlink_metadata().is_ok()) {
            Some(name) => Err(Error::ForeignFile(self.dir.join(name))),
            None => Ok(()),
        }
    }

    /// Makes `manifest` the directory's output, removing the earlier files that it omits.
    pub fn replace(self, manifest: Manifest) -> Result<()> {
        let kept = manifest.by_name();
        // Renaming over a file makes some file systems flush it, which only a baseline is worth.
        let disposable = manifest.contents == Contents::Differences;
        let names = self.earlier.files.iter().map(|entry| entry.name.clone());
        let removals =
            names.filter(|name| disposable || !kept.contains_key(name.as_str())).collect();
        self.commit(manifest, removals)
    }

    pub fn commit(self, manifest: Manifest, removals: Vec<String>) -> Result<()> {
        self.update(RecordNames::of(&self.dir).manifest, &manifest.into_json()?)?;
        if self.pending.get().is_none() && removals.is_empty() {
            return Ok(());
        }
        let draft = self.pending()?.join(".draft");
        fs::write(&draft, serde_json::json!(removals).to_string()).in_file(&self.dir)?;
        fs::rename(draft, self.pending()?.join(JOURNAL)).in_file(&self.dir)?;
        settle(&self.dir)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(Ok(pending)) = self.pending.get()
            && !is_half_done(&self.dir)
        {
            let _ = fs::remove_dir_all(pending);
        }
    }
}

pub fn is_half_done(dir: &Path) -> bool {
    dir.join(PENDING).join(JOURNAL).exists()
}

/// Completes a committed change, or discards an uncommitted one. Safe to repeat
/// from any point.
pub fn settle(dir: &Path) -> Result<()> {
    let pending = dir.join(PENDING);
    if is_half_done(dir) {
        let journal = pending.join(JOURNAL);
        let listed = fs::read(&journal).in_file(&journal)?;
        let removals: Vec<String> = serde_json::from_slice(&listed).unwrap_or_default();
        for name in removals.iter().filter(|name| is_plain_name(name)) {
            let path = dir.join(name);
            if !path.is_dir() {
                unless_missing(fs::remove_file(&path)).in_file(&path)?;
            }
        }
        // Emptied first, so that a repeat cannot remove a file that has just arrived.
        if !removals.is_empty() {
            fs::write(&journal, "").in_file(&journal)?;
        }
        for name in file_names(&pending)?.iter().filter(|name| *name != JOURNAL) {
            fs::rename(pending.join(name), dir.join(name)).in_file(&dir.join(name))?;
        }
    }
    unless_missing(fs::remove_dir_all(&pending)).in_file(&pending)
}

fn unless_missing(result: std::io::Result<()>) -> std::io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
