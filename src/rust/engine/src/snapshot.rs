//! What snapshot tests need of a file, besides the verdict on it.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::error::{InFile, guard};
use crate::load::portable::{note, pdf_based};
use crate::load::read;

/// Notes in a file the versions that drew it, if its format can hold a note.
pub fn note_versions(path: &Path, versions: &str) -> Result<()> {
    note::add(&read(path)?, versions).map_or(Ok(()), |noted| fs::write(path, noted).in_file(path))
}

/// The versions that a file notes.
pub fn noted_versions(path: &Path) -> Result<Option<String>> {
    Ok(note::find(&read(path)?))
}

/// Whether a file is a portable PNG of format 1.
pub fn is_format_1(path: &Path) -> Result<bool> {
    Ok(pdf_based::is_pdf_based(&read(path)?))
}

/// Turns `plain`, a page of `pdf()`, into a PNG of format 1, for the judge to compare with the
/// `baseline` of that format. Returns whether the portable device's `page` differs from the
/// baseline in a way that `pdf()` hides.
pub fn prepare_migration(baseline: &Path, plain: &Path, page: &Path, dpi: u16) -> Result<bool> {
    guard(|| Ok(fs::write(plain, pdf_based::png_of(read(plain)?, dpi)?)?)).in_file(plain)?;
    guard(|| pdf_based::differs_beyond_pdf(&read(baseline)?, read(page)?)).in_file(baseline)
}
