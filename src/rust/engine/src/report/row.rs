//! One row of a comparison, and whether its files are still those that were compared.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::compare::Status;
use crate::error::InFile;
use crate::load::read;
use crate::store::digest;
use crate::{Error, Progress, Result};

/// Every status, the most serious first.
pub const STATUSES: [Status; 7] = [
    Status::Failed,
    Status::Broken,
    Status::Different,
    Status::ControlOnly,
    Status::TestOnly,
    Status::Tolerated,
    Status::Identical,
];

/// As it is serialised, this is a row of the JSON report.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    pub label: Option<String>,
    pub job: Option<String>,
    #[serde(deserialize_with = "read_status", serialize_with = "write_status")]
    pub status: Status,
    pub pixels: Option<u64>,
    pub percent: Option<f64>,
    pub max_delta: Option<u8>,
    pub message: Option<String>,
    /// The pages in the difference image, counted from 1.
    pub pages: Vec<usize>,
    /// The three paths, under the directories' names as the user gave them.
    pub control: Option<String>,
    pub test: Option<String>,
    pub diff: Option<String>,
    pub cause: Option<String>,
    pub detail: Option<String>,
    pub group: Option<usize>,
    /// Whether the control or the test file has changed since the comparison.
    #[serde(skip_deserializing)]
    pub stale: bool,
    #[serde(skip_serializing)]
    pub files: Files,
}

#[derive(Deserialize)]
pub struct Files {
    pub control: Compared,
    pub test: Compared,
    pub diff: Compared,
}

/// A file as the comparison saw it. It has no digest if it was absent or unreadable.
#[derive(Deserialize)]
pub struct Compared {
    path: Option<PathBuf>,
    pub digest: Option<String>,
}

impl Compared {
    /// Its path and bytes, or an error if they are no longer the compared ones.
    pub fn read(&self) -> Result<Option<(&Path, Vec<u8>)>> {
        let (Some(path), Some(compared)) = (&self.path, &self.digest) else { return Ok(None) };
        let bytes = read(path).ok().filter(|bytes| digest(bytes) == *compared);
        Ok(Some((path, bytes.ok_or(Error::Stale).in_file(path)?)))
    }
}

impl Row {
    pub fn passes(&self) -> bool {
        matches!(self.status, Status::Identical | Status::Tolerated)
    }

    /// What the comparison measured and noted, in a line.
    pub fn outcome(&self) -> String {
        let measure = match (self.status, self.pixels, self.percent) {
            (Status::ControlOnly, ..) => Some("no matching test output".into()),
            (Status::TestOnly, ..) => Some("no matching control output".into()),
            (Status::Different | Status::Tolerated, Some(pixels), Some(percent)) => {
                let noun = if pixels == 1 { "pixel" } else { "pixels" };
                let share = match percent {
                    ..0.01 if pixels > 0 => "under 0.01".into(),
                    _ => format!("{percent:.2}"),
                };
                Some(format!("{pixels} {noun} changed ({share}%)"))
            }
            _ => None,
        };
        let warning = self.stale.then(|| "files changed since the comparison".into());
        [measure, self.message.clone(), warning]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// Marks the stale rows, and drops whatever might describe other files than the compared ones.
pub fn check_files(rows: &mut [Row], progress: &Progress) -> Result<()> {
    let changes = progress.map(rows, |Row { files, .. }| {
        Ok([&files.control, &files.test, &files.diff].map(|file| file.read().is_err()))
    })?;
    for (row, [control, test, diff]) in rows.iter_mut().zip(changes) {
        row.stale = control || test;
        if row.stale {
            (row.cause, row.detail, row.group) = (None, None, None);
        }
        if diff {
            row.diff = None;
        }
    }
    Ok(())
}

fn read_status<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Status, D::Error> {
    let name = String::deserialize(from)?;
    let status = STATUSES.into_iter().find(|status| status.name() == name);
    status.ok_or_else(|| de::Error::custom(format!("no status {name:?}")))
}

fn write_status<S: Serializer>(status: &Status, to: S) -> std::result::Result<S::Ok, S::Error> {
    to.serialize_str(status.name())
}
