//! The largest input that the engine takes. `docs/limits.md` states these.

use crate::{Error, Result};

/// A ceiling on one quantity.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: u64,
    what: &'static str,
}

pub const PIXELS: Limit = Limit { most: 500_000_000, what: "pixels a page" };
pub const SIDE: Limit = Limit { most: 1_000_000, what: "pixels a side" };
pub const VECTOR_SIDE: Limit = Limit { most: 32_000, what: "pixels a side" };
pub const ANIMATION_PIXELS: Limit = Limit { most: 500_000_000, what: "pixels in all frames" };
pub const PAGES: Limit = Limit { most: 10_000, what: "pages" };
pub const DIRECTORY_LINKS: Limit = Limit { most: 10_000, what: "links to directories" };
pub const FILE_BYTES: Limit = Limit { most: 4_000_000_000, what: "bytes" };
pub const UNPACKED_BYTES: Limit = Limit { most: 1_000_000_000, what: "bytes once unpacked" };
pub const NESTING: Limit = Limit { most: 256, what: "levels of nesting" };
pub const SVG_ELEMENTS: Limit = Limit { most: 3_000_000, what: "elements, counting each use" };
pub const SVG_IMAGE_NESTING: Limit = Limit { most: 8, what: "levels of SVG images" };
pub const TILE_PIXELS: Limit = Limit { most: 100_000_000, what: "pixels in a pattern's tile" };
pub const NESTED_USES: Limit =
    Limit { most: 2_000_000, what: "uses of forms, patterns and masks a page" };
/// resvg leaves out a line that has more.
const DASHES: Limit = Limit { most: 1_000_000, what: "dashes in a line" };
pub const GHOSTSCRIPT_SECONDS: Limit = Limit { most: 60, what: "seconds in Ghostscript" };
pub const GHOSTSCRIPT_BYTES: Limit = Limit { most: 4_000_000_000, what: "bytes of rendered pages" };

/// For a line of this `length`, with a `pattern` of dashes and gaps.
pub fn check_dashes(length: f64, pattern: &[f64]) -> Result<()> {
    let period: f64 = pattern.iter().sum();
    let dashes =
        if period > 0.0 { length / period * pattern.len().div_ceil(2) as f64 } else { 0.0 };
    DASHES.check(dashes as usize)
}

impl Limit {
    pub fn check(self, amount: usize) -> Result<()> {
        if amount as u64 > self.most { Err(self.error()) } else { Ok(()) }
    }

    pub fn error(self) -> Error {
        Error::OverLimit { limit: self.most, what: self.what }
    }
}
