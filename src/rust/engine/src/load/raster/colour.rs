//! What a raster file says about the meaning of its colours. gdiff compares the stored values, so
//! a statement counts only where both files make one.

use memchr::memmem::find;

use crate::load::Unseen;

pub fn profile(icc: &[u8]) -> [Unseen; 2] {
    // The header has a date, and a checksum that follows it.
    let (kind, tags) = (icc.get(12..24), icc.get(128..));
    let is_srgb = [&b"sRGB"[..], b"s\0R\0G\0B"].iter().any(|name| find(icc, name).is_some());
    [Unseen::stated("colour profile", &(kind, tags)), colour_space(is_srgb)]
}

/// For comparing a profile with a plain statement of sRGB.
pub fn colour_space(is_srgb: bool) -> Unseen {
    Unseen::stated("colour space", &is_srgb)
}
