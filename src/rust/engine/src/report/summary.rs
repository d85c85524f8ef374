//! What every format says: the verdict, the counts, and the rows in order of seriousness.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::row::{Row, STATUSES};
use crate::compare::Status;

/// The version of the JSON report.
const FORMAT: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct SessionDifference {
    pub what: String,
    pub control: String,
    pub test: String,
}

/// As it is serialised, this is the JSON report.
#[derive(Serialize)]
pub struct Summary<'a> {
    format: u32,
    pub passed: bool,
    pub verdict: String,
    counts: BTreeMap<&'static str, usize>,
    pub criteria: &'a str,
    pub sessions: &'a [SessionDifference],
    pub rows: &'a [Row],
}

/// The rows of one group of the explanation, or else of one status.
#[derive(Serialize)]
pub struct Section<'a> {
    /// A group's starts with its cause and may hold the user's text.
    pub title: &'a str,
    #[serde(skip)]
    pub is_group: bool,
    /// Positions in the summary's rows.
    pub rows: Vec<usize>,
}

impl<'a> Summary<'a> {
    pub fn new(rows: &'a [Row], sessions: &'a [SessionDifference], criteria: &'a str) -> Self {
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let failing = rows.iter().filter(|row| !row.passes()).count();
        let verdict = match (failing, rows.len()) {
            (_, 0) => "No files were compared".into(),
            (0, 1) => "1 picture matches".into(),
            (0, all) => format!("All {all} pictures match"),
            (_, 1) => "1 picture does not match".into(),
            (1, all) => format!("1 of {all} pictures does not match"),
            (_, all) => format!("{failing} of {all} pictures do not match"),
        };
        Self {
            format: FORMAT,
            passed: failing == 0 && !rows.is_empty(),
            verdict,
            counts: STATUSES.into_iter().map(|status| (status.name(), count(status))).collect(),
            criteria,
            sessions,
            rows,
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.counts[status.name()]
    }

    /// The most serious first.
    pub fn sections(&self) -> Vec<Section<'a>> {
        let mut sections = BTreeMap::new();
        for (index, row) in self.rows.iter().enumerate() {
            let rank = STATUSES.iter().position(|&status| status == row.status);
            let section = sections.entry((rank, row.group.unwrap_or(usize::MAX)));
            let title = row.group_title.as_deref().unwrap_or(heading(row.status));
            let empty = Section { title, is_group: row.detail.is_some(), rows: Vec::new() };
            section.or_insert(empty).rows.push(index);
        }
        sections.into_values().collect()
    }
}

fn heading(status: Status) -> &'static str {
    match status {
        Status::Failed => "Code that failed",
        Status::Broken => "Comparisons that are broken",
        Status::Different => "Differences with no explanation",
        Status::ControlOnly => "Only in control",
        Status::TestOnly => "Only in test",
        Status::Tolerated => "Within tolerance",
        Status::Identical => "Identical",
    }
}
