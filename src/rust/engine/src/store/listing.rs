//! Everything under a directory, by relative path, with what its manifests say.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::RecordNames;
use super::{Contents, Entry, Failure, Lock, Manifest};
use crate::error::InFile;
use crate::{Progress, Result, limits};

/// The files under one directory. Names and jobs are relative to it, as in `figures/a.png`.
#[derive(Default)]
pub struct Listing {
    pub names: Vec<String>,
    pub entries: HashMap<String, Entry>,
    pub failures: Vec<Failure>,
}

impl Listing {
    /// Leaves out hidden sub-directories, and those in `apart`. The caller has locked `root`.
    pub fn of(root: &Path, apart: &[&Path], progress: &Progress) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let apart = apart.iter().map(|path| real(path)).collect();
        let open = vec![real(root)];
        let mut walk = Walk { listing: Self::default(), apart, open, links: 0, progress };
        walk.visit(root, "")?;
        Ok(walk.listing)
    }
}

struct Walk<'a> {
    listing: Listing,
    apart: Vec<PathBuf>,
    /// The real paths of the directories that lead to the current one.
    open: Vec<PathBuf>,
    links: usize,
    progress: &'a Progress,
}

impl Walk<'_> {
    fn visit(&mut self, dir: &Path, prefix: &str) -> Result<()> {
        self.progress.check()?;
        // A sub-directory may be an output directory in its own right.
        let is_nested = !prefix.is_empty();
        let lock =
            (is_nested && RecordNames::are_in(dir)).then(|| Lock::to_read(dir, self.progress));
        let _lock = lock.transpose()?;
        let Children { mut files, directories } = Children::of(dir)?;
        let mut manifest = Manifest::read(dir, &files)?;
        if is_nested && manifest.contents == Contents::Differences {
            let images = manifest.by_name();
            files.retain(|name| !images.contains_key(name.as_str()));
            manifest = Manifest::default();
        }
        self.add(prefix, files, manifest);
        for name in directories.iter().filter(|name| !name.starts_with('.')) {
            self.descend(&dir.join(name), &format!("{prefix}{name}/"))?;
        }
        Ok(())
    }

    fn descend(&mut self, dir: &Path, prefix: &str) -> Result<()> {
        let real = dir.canonicalize().in_file(dir)?;
        let leads_back = self.open.iter().any(|open| open.starts_with(&real));
        if leads_back || self.apart.contains(&real) {
            return Ok(());
        }
        // Links among a few directories make very many paths, even with no loop.
        self.links += usize::from(dir.is_symlink());
        limits::DIRECTORY_LINKS.check(self.links).in_file(dir)?;
        self.open.push(real);
        self.visit(dir, prefix)?;
        self.open.pop();
        Ok(())
    }

    fn add(&mut self, prefix: &str, files: Vec<String>, manifest: Manifest) {
        let within =
            |name: String| if prefix.is_empty() { name } else { format!("{prefix}{name}") };
        self.listing.names.extend(files.into_iter().map(within));
        for entry in manifest.files {
            let entry = Entry { name: within(entry.name), job: entry.job.map(within), ..entry };
            self.listing.entries.insert(entry.name.clone(), entry);
        }
        let failures = manifest.failures.into_iter();
        self.listing.failures.extend(failures.map(|f| Failure { job: within(f.job), ..f }));
    }
}

/// The names in one directory. A link to a directory counts as one.
#[derive(Default)]
pub struct Children {
    pub files: Vec<String>,
    pub directories: Vec<String>,
}

impl Children {
    pub fn of(dir: &Path) -> Result<Self> {
        let mut children = Self::default();
        for entry in fs::read_dir(dir).in_file(dir)? {
            let entry = entry.in_file(dir)?;
            let kind = entry.file_type().in_file(dir)?;
            let is_dir = kind.is_dir() || kind.is_symlink() && entry.path().is_dir();
            let list = if is_dir { &mut children.directories } else { &mut children.files };
            list.push(entry.file_name().to_string_lossy().into_owned());
        }
        Ok(children)
    }
}
