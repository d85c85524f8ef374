//! Changes a directory all at once or not at all, and knows which of its files are gdiff's.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::journal::{self, PENDING};
use super::listing::Children;
use super::manifest::RecordNames;
use super::{Contents, Entry, Lock, Manifest, digest};
use crate::error::InFile;
use crate::load::read;
use crate::{Error, Progress, Result};

/// A change in the making. Dropped without a commit, it leaves no trace.
pub struct Transaction {
    dir: PathBuf,
    /// Made when the first file is written.
    pending: OnceLock<Result<PathBuf>>,
    /// What gdiff had written there before.
    pub earlier: Manifest,
    /// The digests of those files that are still as gdiff wrote them. Any other is the user's.
    owned: HashMap<String, String>,
    _lock: Lock,
}

impl Transaction {
    pub fn begin(dir: &Path, progress: &Progress) -> Result<Self> {
        fs::create_dir_all(dir).in_file(dir)?;
        let lock = Lock::to_write(dir, progress)?;
        let earlier = Manifest::of(dir)?;
        let owned = progress.map(&earlier.files, |entry| {
            let bytes = read(&dir.join(&entry.name)).ok();
            Ok(bytes
                .and_then(|bytes| Some((entry.name.clone(), entry.digest_if_unchanged(&bytes)?))))
        })?;
        let owned = owned.into_iter().flatten().collect();
        Ok(Self { dir: dir.to_owned(), pending: OnceLock::new(), earlier, owned, _lock: lock })
    }

    pub fn owns(&self, name: &str) -> bool {
        self.owned.contains_key(name)
    }

    /// The entries of the files that are still gdiff's, each with its digest.
    pub fn owned_entries(&self) -> impl Iterator<Item = Entry> {
        self.earlier.files.iter().filter_map(|entry| {
            Some(Entry { digest: Some(self.owned.get(&entry.name)?.clone()), ..entry.clone() })
        })
    }

    fn pending(&self) -> Result<PathBuf> {
        let path = self.dir.join(PENDING);
        self.pending.get_or_init(|| fs::create_dir(&path).in_file(&self.dir).map(|()| path)).clone()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (pending, target) = (self.pending()?, self.dir.join(name));
        for (slash, _) in name.match_indices('/') {
            let parent = self.dir.join(&name[..slash]);
            if parent.symlink_metadata().is_ok() && !parent.is_dir() {
                return Err(Error::ForeignFile(parent));
            }
            fs::create_dir_all(pending.join(&name[..slash])).in_file(&target)?;
        }
        fs::write(pending.join(name), bytes).in_file(&target)
    }

    /// Writes a page, unless the file has these bytes already. Returns its entry with their digest.
    pub fn write_page(&self, entry: Entry, bytes: &[u8]) -> Result<Entry> {
        let digest = Some(digest(bytes));
        if self.owned.get(&entry.name) != digest.as_ref() {
            self.write(&entry.name, bytes)?;
        }
        Ok(Entry { digest, ..entry })
    }

    fn write_record(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let is_current = read(&self.dir.join(name)).is_ok_and(|current| current == bytes);
        if is_current { Ok(()) } else { self.write(name, bytes) }
    }

    pub fn write_session(&self, rds: &[u8]) -> Result<()> {
        let names = RecordNames::of(&self.dir);
        if names.has_foreign_session(&self.dir) {
            return Err(Error::ForeignFile(self.dir.join(names.session)));
        }
        self.write_record(names.session, rds)
    }

    /// Whether the directory will have a session once this is committed.
    pub fn has_session(&self) -> bool {
        let name = RecordNames::of(&self.dir).session;
        self.dir.join(name).exists() || self.dir.join(PENDING).join(name).exists()
    }

    /// Fails if writing these names would replace something that is not gdiff's.
    pub fn refuse_foreign<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let is_taken = |name: &&str| self.dir.join(name).symlink_metadata().is_ok();
        let mut folded: Option<HashSet<_>> = None;
        for name in names.filter(|name| !self.owns(name)).filter(is_taken) {
            // Where case is ignored, `axis-001.png` finds our own `Axis-001.png`.
            let folded = folded
                .get_or_insert_with(|| self.owned.keys().map(|name| name.to_lowercase()).collect());
            if folded.contains(&name.to_lowercase()) && !self.has_exactly(name)? {
                continue;
            }
            let path = self.dir.join(name);
            let was_ours = self.earlier.files.iter().any(|entry| entry.name == name);
            return Err(if was_ours { Error::ChangedFile(path) } else { Error::ForeignFile(path) });
        }
        Ok(())
    }

    /// Whether the directory lists this name in this very case.
    fn has_exactly(&self, name: &str) -> Result<bool> {
        let mut dir = self.dir.clone();
        for part in name.split('/') {
            let Children { files, directories } = Children::of(&dir)?;
            if !files.iter().chain(&directories).any(|child| child == part) {
                return Ok(false);
            }
            dir.push(part);
        }
        Ok(true)
    }

    /// Makes `manifest` the directory's output, removing those of gdiff's files that it omits.
    pub fn replace(self, manifest: Manifest) -> Result<()> {
        let kept = manifest.by_name();
        // Renaming over a file makes some file systems flush it, which only a baseline is worth.
        let disposable = manifest.contents == Contents::Differences;
        let is_removed = |name: &&String| disposable || !kept.contains_key(name.as_str());
        let removals: Vec<_> = self.owned.keys().filter(is_removed).cloned().collect();
        self.commit(Some(manifest), &removals)
    }

    /// With no manifest, the directory's records stay as they are.
    pub fn commit(self, manifest: Option<Manifest>, removals: &[String]) -> Result<()> {
        if let Some(manifest) = manifest {
            self.write_record(RecordNames::of(&self.dir).manifest, &manifest.into_json()?)?;
        }
        if self.pending.get().is_none() && removals.is_empty() {
            return Ok(());
        }
        self.pending()?;
        journal::commit(&self.dir, removals)?;
        journal::recover(&self.dir)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(Ok(pending)) = self.pending.get()
            && !journal::is_half_done(&self.dir)
        {
            let _ = fs::remove_dir_all(pending);
        }
    }
}
