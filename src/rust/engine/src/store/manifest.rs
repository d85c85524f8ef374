//! The record, in each output directory, of the files that gdiff wrote there.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::journal::PENDING;
use super::listing::Children;
use super::{Lock, digest};
use crate::error::InFile;
use crate::load::has_picture_suffix;
use crate::pair::{sort_key, split_page_name};
use crate::{Error, Progress, Result};

const FORMAT: u32 = 2;

/// The names of gdiff's two files about a directory.
pub struct RecordNames {
    pub manifest: &'static str,
    pub session: &'static str,
}

const HIDDEN: RecordNames = RecordNames { manifest: ".gdiffManifest", session: ".gdiffSession" };
const VISIBLE: RecordNames =
    RecordNames { manifest: "gdiff-manifest.json", session: "gdiff-session.rds" };

impl RecordNames {
    /// The names that `dir` uses. Where a package ships it they are visible,
    /// because `R CMD check` gives a NOTE for hidden files.
    pub fn of(dir: &Path) -> &'static Self {
        let ships = |part: &Path| {
            ["tests", "inst", "vignettes"].iter().any(|name| part.ends_with(name))
                && part.with_file_name("DESCRIPTION").is_file()
        };
        if dir.join(HIDDEN.manifest).exists() || dir.join(HIDDEN.session).exists() {
            &HIDDEN
        } else if dir.join(VISIBLE.manifest).exists() || dir.ancestors().any(ships) {
            &VISIBLE
        } else {
            &HIDDEN
        }
    }

    /// Whether gdiff has written in `dir` itself, and not only from a directory above it.
    pub fn are_in(dir: &Path) -> bool {
        let records = [HIDDEN.manifest, HIDDEN.session, VISIBLE.manifest, PENDING];
        records.iter().any(|name| dir.join(name).exists())
    }

    /// Only gdiff 0.2-5 wrote a session without a manifest, and under the hidden name.
    pub fn has_foreign_session(&self, dir: &Path) -> bool {
        self.session != HIDDEN.session
            && dir.join(self.session).symlink_metadata().is_ok()
            && !dir.join(self.manifest).exists()
    }
}

/// What a directory is used for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    #[default]
    Pages,
    Differences,
}

/// A file that gdiff wrote.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Its path within the directory, with `/` between the parts.
    pub name: String,
    /// A digest of the bytes that gdiff wrote. Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The job that drew it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// A title for reports, such as a scenario's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// A digest of the source of the web page that it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The text that its job drew and the device could not write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<String>,
}

impl Entry {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// The digest of `bytes`, if they are what gdiff wrote.
    pub(crate) fn digest_if_unchanged(&self, bytes: &[u8]) -> Option<String> {
        let current = digest(bytes);
        // Git may check a text file out with Windows line endings.
        let with_plain_endings =
            || Some(digest(str::from_utf8(bytes).ok()?.replace("\r\n", "\n").as_bytes()));
        let is_unchanged = self.digest.as_ref().is_none_or(|written| {
            *written == current || with_plain_endings().as_ref() == Some(written)
        });
        is_unchanged.then_some(current)
    }

    /// The job that drew it, and those that this is a part of, as `report/rain` is of `report`.
    pub(crate) fn jobs(&self) -> impl Iterator<Item = &str> {
        self.job.iter().flat_map(|job| {
            job.match_indices('/').map(|(end, _)| &job[..end]).chain([job.as_str()])
        })
    }

    pub(crate) fn belongs_to(&self, jobs: &HashSet<&str>) -> bool {
        self.jobs().any(|job| jobs.contains(job))
    }
}

/// A job whose last run failed. Any pages of it in the directory are stale.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// The job's name.
    pub job: String,
    /// What went wrong.
    pub message: String,
    /// A title for reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

/// What gdiff has written in a directory.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub(crate) contents: Contents,
    /// In name and page order.
    pub files: Vec<Entry>,
    /// The jobs that failed when the directory was last drawn.
    pub failures: Vec<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

impl Manifest {
    /// The manifest of `dir`: empty if gdiff has written nothing there.
    pub fn of(dir: &Path) -> Result<Self> {
        Self::read(dir, &Children::of(dir)?.files)
    }

    /// The same, for a caller that holds no lock.
    pub fn under_lock(dir: &Path, progress: &Progress) -> Result<Self> {
        let _lock = Lock::to_read(dir, progress)?;
        Self::of(dir)
    }

    pub(crate) fn read(dir: &Path, names: &[String]) -> Result<Self> {
        let records = RecordNames::of(dir);
        let path = dir.join(records.manifest);
        if path.exists() {
            Self::parse(&fs::read(&path).in_file(&path)?).in_file(&path)
        } else if dir.join(HIDDEN.session).exists() {
            Ok(Self::from_page_names(names))
        } else {
            Ok(Self::default())
        }
    }

    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        let json = json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json);
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::damaged(format!("{cause}; restore it, or draw in a new directory"))
        };
        let any: Versioned<()> = serde_json::from_slice(json).map_err(|e| damaged(&e))?;
        if any.format > FORMAT {
            return Err(Error::NewerFormat(any.format));
        }
        let manifest: Self = serde_json::from_slice(json).map_err(|e| damaged(&e))?;
        for Entry { name, digest, .. } in &manifest.files {
            if !is_inner_name(name) || any.format < 2 && name.contains('/') {
                return Err(damaged(&format!("{name:?} is not a file name")));
            }
            if any.format > 1 && digest.is_none() {
                return Err(damaged(&format!("{name:?} has no digest")));
            }
        }
        Ok(manifest)
    }

    /// gdiff 0.2-5 kept no list. Its pages are the pictures numbered from 001 on,
    /// which leaves out a `holiday-2024.png`.
    fn from_page_names(names: &[String]) -> Self {
        let mut pictures: Vec<_> = names.iter().filter(|name| has_picture_suffix(name)).collect();
        pictures.sort_by_cached_key(|name| sort_key(name));
        let mut last_pages = HashMap::new();
        let files = pictures.into_iter().filter_map(|name| {
            let (stem, page, suffix) = split_page_name(name)?;
            let last = last_pages.entry((stem, suffix)).or_insert(0);
            (page == *last + 1).then(|| {
                *last = page;
                Entry { job: Some(stem.to_owned()), ..Entry::named(name) }
            })
        });
        Self { files: files.collect(), ..Self::default() }
    }

    pub(crate) fn into_json(mut self) -> Result<Vec<u8>> {
        self.files.sort_by_cached_key(|entry| sort_key(&entry.name));
        let mut json = serde_json::to_vec_pretty(&Versioned { format: FORMAT, body: self })
            .map_err(Error::damaged)?;
        json.push(b'\n');
        Ok(json)
    }

    pub(crate) fn by_name(&self) -> HashMap<&str, &Entry> {
        self.files.iter().map(|entry| (entry.name.as_str(), entry)).collect()
    }

    pub(crate) fn failed_jobs(&self) -> HashSet<&str> {
        self.failures.iter().map(|failure| failure.job.as_str()).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.failures.is_empty()
    }
}

/// Whether `name` stays inside the directory that it is joined to, and out of hidden ones.
pub fn is_inner_name(name: &str) -> bool {
    let is_plain = |part: &str| Path::new(part).file_name().is_some_and(|last| last == part);
    name.split('/').all(is_plain) && name.rsplit('/').skip(1).all(|dir| !dir.starts_with('.'))
}
