//! Markdown, short enough for a comment on a pull request.

use std::io::{Result, Write};

use super::row::{Row, STATUSES};
use super::summary::{Section, Summary};
use crate::compare::Status;

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for the rest.
const LIST_BYTES: usize = 48_000;
const ROWS_A_SECTION: usize = 20;
const SESSION_DIFFERENCES: usize = 12;
const TEXT_CHARACTERS: usize = 300;

pub fn write(out: &mut impl Write, summary: &Summary) -> Result<()> {
    let result = if summary.passed { "passed" } else { "failed" };
    writeln!(out, "## gdiff {result}\n\n**{}.**\n", summary.verdict)?;
    if !summary.rows.is_empty() {
        writeln!(out, "| Status | Count |\n|---|--:|")?;
        for status in STATUSES.into_iter().filter(|&status| summary.count(status) > 0) {
            writeln!(out, "| {} | {} |", status.name(), summary.count(status))?;
        }
        writeln!(out, "\nJudged by {}.", code(summary.criteria))?;
    }
    if !summary.sessions.is_empty() {
        writeln!(out, "\n### Sessions differ\n")?;
        let lines = summary.sessions.iter().map(|fact| {
            format!("{}: {} → {}", code(&fact.what), code(&fact.control), code(&fact.test))
        });
        write!(out, "{}", list(lines, SESSION_DIFFERENCES))?;
    }
    write_sections(out, summary)
}

fn write_sections(out: &mut impl Write, summary: &Summary) -> Result<()> {
    let mut sections = summary.sections();
    sections.retain(|section| summary.rows[section.rows[0]].status != Status::Identical);
    let mut written = 0;
    for (index, section) in sections.iter().enumerate() {
        let text = describe_section(section, summary.rows);
        written += text.len();
        if written > LIST_BYTES {
            let left: usize = sections[index..].iter().map(|section| section.rows.len()).sum();
            return writeln!(out, "\n**Not listed: {left} more.** The other formats list all.");
        }
        write!(out, "{text}")?;
    }
    Ok(())
}

fn describe_section(section: &Section, rows: &[Row]) -> String {
    let heading = if section.is_group { code(section.title) } else { section.title.to_owned() };
    let lines = section.rows.iter().map(|&index| {
        let row = &rows[index];
        let label = row.label.as_ref().map(|label| format!(" ({})", code(label)));
        // Only a message can hold the user's text.
        let outcome = if row.message.is_some() { code(&row.outcome()) } else { row.outcome() };
        let own = row.detail.as_deref().filter(|&detail| detail != section.title);
        let own = own.map(|detail| format!("; {}", code(detail))).unwrap_or_default();
        format!("{}{}: {outcome}{own}", code(&row.name), label.unwrap_or_default())
    });
    format!("\n### {heading}\n\n{}", list(lines, ROWS_A_SECTION))
}

fn list(lines: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.take(most).chain(more).map(|line| format!("- {line}\n")).collect()
}

/// The user's text as a code span, the one place where forges also leave `@name`, `#1` and
/// `:smile:` alone.
fn code(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut text: String = characters.by_ref().take(TEXT_CHARACTERS).collect();
    text.extend(characters.next().map(|_| '…'));
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let is_touchy = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if is_touchy { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
