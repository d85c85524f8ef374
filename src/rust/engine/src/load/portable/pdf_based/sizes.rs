//! The exact font sizes of a page, which `pdf()` rounds to whole points.
//!
//! A comment after each string notes the factor that rounding lost. The edits here are in place,
//! because the rest of the file is found by its offsets.

use memchr::memmem;

/// Starts a note.
const STORED: &[u8] = b"\n%size ";
/// A factor is written as `1.0250`.
const FACTOR_BYTES: usize = 6;

pub fn has_notes(pdf: &[u8]) -> bool {
    memmem::find(pdf, STORED).is_some()
}

/// Sets each string at its exact size. pdf() scales a font of size 1, so the factor replaces that.
pub fn apply_notes(pdf: &mut [u8]) {
    let mut done = 0;
    for at in positions(pdf, STORED) {
        apply_note(&mut pdf[done..], at - done);
        done = at;
    }
}

fn apply_note(pdf: &mut [u8], at: usize) -> Option<()> {
    let factor = pdf.get(at + STORED.len()..)?.get(..FACTOR_BYTES)?;
    let font = memmem::rfind(&pdf[..at], b"\n/F")?;
    let size = font + 1 + memmem::find(&pdf[font..at], b" 1 Tf")?;
    let resized = [factor, &pdf[size + 1..=at]].concat();
    overwrite(&mut pdf[size..at + STORED.len() + FACTOR_BYTES], &resized)
}

fn positions(pdf: &[u8], marker: &[u8]) -> Vec<usize> {
    memmem::find_iter(pdf, marker).collect()
}

fn overwrite(place: &mut [u8], bytes: &[u8]) -> Option<()> {
    let (start, rest) = place.split_at_mut_checked(bytes.len())?;
    start.copy_from_slice(bytes);
    rest.fill(b' ');
    Some(())
}
