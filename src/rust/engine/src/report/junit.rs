//! JUnit XML: a test case for each row.

use std::fmt::{self, Display, Write as _};
use std::io::{Result, Write};

use super::row::Row;
use super::summary::Summary;
use crate::compare::Status;

pub fn write(out: &mut impl Write, summary: &Summary) -> Result<()> {
    let count = |kind| summary.rows.iter().filter(|row| problem(row) == Some(kind)).count();
    // CI servers show a suite with no cases as a pass, so it gets one that is an error.
    let is_empty = summary.rows.is_empty();
    let totals = format!(
        r#"name="gdiff" tests="{}" failures="{}" errors="{}""#,
        summary.rows.len() + usize::from(is_empty),
        count("failure"),
        count("error") + usize::from(is_empty),
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>")?;
    writeln!(out, r#"  <testsuite {totals} skipped="0" time="0">"#)?;
    write_properties(out, summary)?;
    if is_empty {
        let verdict = Xml(&summary.verdict);
        writeln!(out, r#"    <testcase classname="gdiff" name="comparison" time="0">"#)?;
        writeln!(out, r#"      <error type="empty" message="{verdict}">{verdict}</error>"#)?;
        writeln!(out, "    </testcase>")?;
    }
    summary.rows.iter().try_for_each(|row| write_case(out, row))?;
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// The element that marks a row as no pass.
fn problem(row: &Row) -> Option<&'static str> {
    match row.status {
        _ if row.passes() => None,
        Status::Broken | Status::Failed => Some("error"),
        _ => Some("failure"),
    }
}

fn write_properties(out: &mut impl Write, summary: &Summary) -> Result<()> {
    let sessions = summary.sessions.iter().map(|fact| {
        (format!("session.{}", fact.what), format!("{} -> {}", fact.control, fact.test))
    });
    writeln!(out, "    <properties>")?;
    for (name, value) in [("criteria".into(), summary.criteria.into())].into_iter().chain(sessions)
    {
        writeln!(out, r#"      <property name="{}" value="{}"/>"#, Xml(&name), Xml(&value))?;
    }
    writeln!(out, "    </properties>")
}

fn write_case(out: &mut impl Write, row: &Row) -> Result<()> {
    // Jenkins takes all before the last dot as a package.
    let job = row.job.as_ref().map(|job| format!(".{}", job.replace('.', "_")));
    // GitLab shows one of the cases that share a name, so a label alone could hide a failure.
    let name = match &row.label {
        Some(label) if *label != row.name => format!("{label} ({})", row.name),
        _ => row.name.clone(),
    };
    let (job, name) = (Xml(job.as_deref().unwrap_or_default()), Xml(&name));
    writeln!(out, r#"    <testcase classname="gdiff{job}" name="{name}" time="0">"#)?;
    if let Some(element) = problem(row) {
        let mut lines: Vec<_> = row.detail.iter().cloned().chain([row.outcome()]).collect();
        let (kind, message) = (row.status.name(), lines.join("; "));
        write!(out, r#"      <{element} type="{kind}" message="{}">"#, Xml(&message))?;
        // GitLab shows only the element's text, so that repeats the message.
        let paths = [("control", &row.control), ("test", &row.test), ("difference", &row.diff)];
        lines.extend(
            paths.iter().filter_map(|(role, path)| Some(format!("{role}: {}", path.as_ref()?))),
        );
        writeln!(out, "{}</{element}>", Xml(&lines.join("\n")))?;
    }
    if let Some(diff) = &row.diff {
        writeln!(out, "      <system-out>[[ATTACHMENT|{}]]</system-out>", Xml(diff))?;
    }
    writeln!(out, "    </testcase>")
}

/// Text for an attribute or an element.
struct Xml<'a>(&'a str);

impl Display for Xml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(character)),
            // XML 1.0 has no way to write these.
            ..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    }
}
