//! What reports say of a row, and whether its files are still those that were compared.

pub use crate::row::Row;
use crate::row::Status;
use crate::{Progress, Result};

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

impl Row {
    /// What the comparison measured and noted, in a line.
    pub(super) fn outcome(&self) -> String {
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
            (row.cause, row.detail, row.r#where, row.group, row.group_title, row.findings) =
                Default::default();
        }
        if diff {
            row.diff = None;
        }
    }
    Ok(())
}
