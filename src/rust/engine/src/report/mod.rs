//! Writes a comparison as HTML, JUnit XML, JSON or Markdown. `docs/reports.md` describes each.

mod html;
mod junit;
mod markdown;
mod pictures;
mod row;
mod summary;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::row::Row;
use self::summary::{SessionDifference, Summary};
use crate::compare::Settings;
use crate::error::InFile;
use crate::{Progress, Result};

/// A comparison, and the report to make of it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// Absolute.
    file: PathBuf,
    format: Format,
    rows: Vec<Row>,
    sessions: Vec<SessionDifference>,
    settings: Settings,
    /// The settings, as the user would write them.
    criteria: String,
}

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
enum Format {
    Html(html::Page),
    Junit,
    Json,
    Markdown,
}

/// Writes the report, and returns the names of the rows whose files have changed since the
/// comparison.
pub fn write(request: Request, progress: &Progress) -> Result<Vec<String>> {
    let Request { file, format, mut rows, sessions, settings, criteria } = request;
    row::check_files(&mut rows, progress)?;
    let summary = Summary::new(&rows, &sessions, &criteria);
    write_atomically(&file, |out| match &format {
        Format::Html(page) => html::write(out, page, &summary, &settings, progress),
        Format::Junit => Ok(junit::write(out, &summary)?),
        Format::Markdown => Ok(markdown::write(out, &summary)?),
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, &summary).map_err(std::io::Error::from)?;
            Ok(writeln!(out)?)
        }
    })
    .in_file(&file)?;
    Ok(rows.into_iter().filter(|row| row.stale).map(|row| row.name).collect())
}

/// An earlier file at `path` stays until the new one is whole.
fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    let dir = path.parent().unwrap_or(path);
    fs::create_dir_all(dir)?;
    // Made by hand, since tempfile's own files are readable only by their owner.
    let draft = tempfile::Builder::new()
        .prefix(".gdiff-report")
        .make_in(dir, |path| File::create_new(path))?;
    let mut out = BufWriter::with_capacity(256 << 10, draft.as_file());
    fill(&mut out)?;
    out.flush()?;
    drop(out);
    draft.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
