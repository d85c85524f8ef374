//! Pages as streams of rows, so that neither page of a pair is held whole.

mod encode;
mod layout;
mod scan;

use std::borrow::Cow;
use std::path::PathBuf;

pub use encode::{Canvas, Encoded, write_png};
pub use layout::{Colour, Layout, Palette, to_bytes};
pub use scan::{Band, scan};

use crate::error::InFile;
use crate::{Result, limits};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    /// A size that is within the limits.
    pub fn checked(width: usize, height: usize) -> Result<Self> {
        limits::PIXELS.check(width.saturating_mul(height))?;
        limits::SIDE.check(width.max(height))?;
        if width == 0 || height == 0 {
            return Err(crate::Error::damaged("it has no pixels"));
        }
        Ok(Self { width, height })
    }

    /// Whether a pair of pages of this size can be held whole. A failed allocation would end R,
    /// so a large one is tried first.
    pub fn check_room(self, pixel_bytes: usize) -> Result<()> {
        const SURELY_FREE: usize = 64 << 20;
        let bytes = 2 * self.area() * pixel_bytes;
        let mut trial = Vec::<u8>::new();
        if bytes > SURELY_FREE && trial.try_reserve_exact(bytes).is_err() {
            return Err(crate::Error::NoMemory(bytes >> 20));
        }
        std::hint::black_box(trial);
        Ok(())
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    pub fn overlap(self, other: Self) -> Self {
        Self { width: self.width.min(other.width), height: self.height.min(other.height) }
    }

    /// The smallest size that holds both.
    pub fn cover(self, other: Self) -> Result<Self> {
        Self::checked(self.width.max(other.width), self.height.max(other.height))
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Yields a page's rows from the top. It is asked once for each.
pub trait Rows: Send {
    fn next_row(&mut self) -> Result<&[u8]>;
}

pub struct Page<'a> {
    pub size: Size,
    pub layout: Layout,
    rows: Box<dyn Rows + 'a>,
    /// The file to blame for a row that fails.
    pub path: PathBuf,
}

impl<'a> Page<'a> {
    pub fn streamed(size: Size, layout: Layout, rows: impl Rows + 'a) -> Self {
        Self { size, layout, rows: Box::new(rows), path: PathBuf::new() }
    }

    pub fn whole(size: Size, layout: Layout, data: impl Into<Cow<'a, [u8]>>) -> Self {
        let stride = size.width * layout.bytes();
        Self::streamed(size, layout, InMemory { data: data.into(), stride, next: 0 })
    }

    /// A renderer's output: RGBA with the alpha multiplied in.
    pub fn premultiplied(size: Size, mut data: Vec<u8>) -> Self {
        layout::unpremultiply(&mut data);
        Self::whole(size, Layout::Rgba8, data)
    }

    /// Writes the next row to `out` in `layout`, which is this page's or a wider one.
    pub fn read_row(&mut self, layout: &Layout, out: &mut [u8]) -> Result<()> {
        let row = self.rows.next_row().in_file(&self.path)?;
        self.layout.convert(row, layout, out);
        Ok(())
    }
}

struct InMemory<'a> {
    data: Cow<'a, [u8]>,
    stride: usize,
    next: usize,
}

impl Rows for InMemory<'_> {
    fn next_row(&mut self) -> Result<&[u8]> {
        self.next += self.stride;
        self.data.get(self.next - self.stride..self.next).ok_or(crate::Error::Truncated)
    }
}

/// Equality for short blocks of a fixed length. Unlike `==`, it compiles to a few
/// instructions, with no call.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let differences = a.iter().zip(b).map(|(a, b)| u64::from_ne_bytes(*a) ^ u64::from_ne_bytes(*b));
    differences.fold(0, |all, word| all | word) == 0 && a_rest == b_rest
}
