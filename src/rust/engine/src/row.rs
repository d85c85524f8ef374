//! One row of a comparison, as the judge gives it, R keeps it and the reports show it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::InFile;
use crate::load::read;
use crate::store::digest;
use crate::{Error, Result};

/// How a row came out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Status {
    Identical,
    Tolerated,
    Different,
    #[default]
    Broken,
    #[serde(rename = "control only")]
    ControlOnly,
    #[serde(rename = "test only")]
    TestOnly,
    Failed,
}

impl Status {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::Tolerated => "tolerated",
            Self::Different => "different",
            Self::Broken => "broken",
            Self::ControlOnly => "control only",
            Self::TestOnly => "test only",
            Self::Failed => "failed",
        }
    }
}

/// The outcome for one name, or for a job that failed. Serialised, it is a row of the JSON report.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Row {
    /// The file's name, or the job's.
    pub name: String,
    /// Its title in reports.
    pub label: Option<String>,
    /// The job that drew it.
    pub job: Option<String>,
    /// How it came out.
    pub status: Status,
    /// The changed pixels on all pages. Like the next two, `None` where nothing was compared.
    pub pixels: Option<usize>,
    /// Those, as a percentage of all pixels.
    pub percent: Option<f64>,
    /// The largest change in a channel, of 255.
    pub max_delta: Option<u8>,
    /// What a count does not say.
    pub message: Option<String>,
    /// The pages in the difference image, counted from 1.
    pub pages: Vec<usize>,
    /// The pages that differ too, but that the difference image has no room for.
    #[serde(skip)]
    pub later_pages: Vec<usize>,
    /// The control file, under the name that the user gave its directory.
    pub control: Option<String>,
    /// The test file, likewise.
    pub test: Option<String>,
    /// The difference image, likewise.
    pub diff: Option<String>,
    /// From an explanation: the causes of the difference.
    pub cause: Option<String>,
    /// From an explanation: what changed.
    pub detail: Option<String>,
    /// From an explanation: the parts of the plot that changed.
    pub r#where: Option<String>,
    /// From an explanation: the number of the rows that changed alike.
    pub group: Option<usize>,
    /// From an explanation: what the rows of that group have in common.
    #[serde(skip_serializing)]
    pub group_title: Option<String>,
    /// From an explanation: each of its findings, as `explain` wrote them.
    #[serde(skip_serializing)]
    pub findings: Option<String>,
    /// Whether the control or the test file has changed since the comparison.
    #[serde(skip_deserializing)]
    pub stale: bool,
    /// Where its files really are.
    #[serde(skip_serializing)]
    pub files: Files,
}

/// The files of a row.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Files {
    pub control: Compared,
    pub test: Compared,
    pub diff: Compared,
}

/// A file as the comparison saw it.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compared {
    /// `None` if the row has no such file.
    pub path: Option<PathBuf>,
    /// `None` if it could not be read either.
    pub digest: Option<String>,
    /// The position of its directory among those compared.
    #[serde(skip)]
    pub directory: Option<usize>,
}

impl Compared {
    /// Its path and bytes, or an error if they are no longer the compared ones.
    pub(crate) fn read(&self) -> Result<Option<(&Path, Vec<u8>)>> {
        let (Some(path), Some(compared)) = (&self.path, &self.digest) else { return Ok(None) };
        let bytes = read(path).ok().filter(|bytes| digest(bytes) == *compared);
        Ok(Some((path, bytes.ok_or(Error::Stale).in_file(path)?)))
    }
}

impl Row {
    pub(crate) fn bare(status: Status, message: Option<String>) -> Self {
        Self { status, message, ..Self::default() }
    }

    pub(crate) fn identical() -> Self {
        let (pixels, percent, max_delta) = (Some(0), Some(0.0), Some(0));
        Self { pixels, percent, max_delta, ..Self::bare(Status::Identical, None) }
    }

    /// Whether it is identical or tolerated.
    pub fn passes(&self) -> bool {
        matches!(self.status, Status::Identical | Status::Tolerated)
    }

    /// Adds to its message.
    pub(crate) fn note(&mut self, note: String) {
        self.message = Some(match self.message.take() {
            Some(message) => format!("{message}; {note}"),
            None => note,
        });
    }
}
