//! Text that a device could not write. `pdf()` and `postscript()` put dots or another spelling for
//! letters outside their encoding, so equal files can hide other text.
//!
//! A note of that text goes in the file as a comment, and so stays with a snapshot or a copy.

use memchr::memmem;

use crate::store::Entry;
use crate::{Error, Result};

const MARKER: &str = "\n% gdiff lost text: ";

/// The note is within this many bytes of the end.
const TAIL_BYTES: usize = 512;

/// A PDF or PostScript file with `lost` noted in it. `None` for any other.
pub fn with_note(file: &[u8], lost: &str) -> Option<Vec<u8>> {
    // Nothing from these lines on is found by its offset.
    let last_lines: &[u8] = match file {
        [b'%', b'P', b'D', b'F', ..] => b"\nstartxref",
        [b'%', b'!', ..] => b"\n%%EOF",
        _ => return None,
    };
    let (start, end) = file.split_at(memmem::rfind(file, last_lines)?);
    let line = lost.replace(char::is_control, " ");
    Some([start, MARKER.as_bytes(), line.as_bytes(), end].concat())
}

/// The note in a file, or else the manifest's.
pub fn note(file: &[u8], entry: &Entry) -> Option<String> {
    let tail = &file[file.len().saturating_sub(TAIL_BYTES)..];
    let Some(start) = memmem::rfind(tail, MARKER.as_bytes()) else {
        return entry.lost.clone();
    };
    String::from_utf8_lossy(&tail[start + MARKER.len()..]).lines().next().map(str::to_owned)
}

/// For a pair that would pass.
pub fn check(notes: [Option<String>; 2]) -> Result<()> {
    if notes[0] == notes[1] {
        return Ok(());
    }
    let [control, test] = notes.map(|note| note.unwrap_or_else(|| "none".into()));
    Err(Error::LostText(control, test))
}
