//! Decides which of the pixels that differ count as changed. Every metric starts
//! from the exact comparison, and so never looks at a pixel that is equal.

mod edges;
pub mod exact;
mod perceptual;
mod tolerant;

use self::perceptual::Perceptual;
use self::tolerant::Tolerant;
use super::Metric;
use crate::pixels::{Band, Colour, Size};

/// What a pixel of the overlap is. Marks are plain bytes so that loops over them vectorise.
pub struct Mark;

impl Mark {
    pub const SAME: u8 = 0;
    /// It differs, but does not count.
    pub const SPARED: u8 = 1;
    pub const CHANGED: u8 = 2;

    /// Where the marks are `wanted`, which `SAME` must not be.
    pub fn positions(
        marks: &[u8],
        wanted: impl Fn(u8) -> bool + Copy,
    ) -> impl Iterator<Item = usize> {
        const BLOCK: usize = 32;
        let blocks = marks
            .chunks(BLOCK)
            .enumerate()
            .filter(|(_, block)| block.iter().fold(0, |any, mark| any | mark) != 0);
        blocks.flat_map(move |(n, block)| {
            // A bit for each mark spares a branch for each.
            let mut bits = block.iter().rfold(0, |bits, &mark| bits << 1 | u32::from(wanted(mark)));
            (0..bits.count_ones()).map(move |_| {
                let first = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                n * BLOCK + first
            })
        })
    }
}

pub enum Judge {
    Exact { allowance: u8 },
    Tolerant(Tolerant),
    Perceptual(Box<Perceptual>),
}

impl Judge {
    pub fn new(metric: Metric, size: Size) -> Self {
        match metric {
            Metric::Exact { delta } => Self::Exact { allowance: delta as u8 },
            Metric::Drawing { .. } => Self::Exact { allowance: 0 },
            Metric::Tolerant { threshold, antialias } => {
                Self::Tolerant(Tolerant::new(threshold, antialias, size))
            }
            Metric::Perceptual { fov, gamma, luminance, colour_factor } => Self::Perceptual(
                Box::new(Perceptual::new(fov, gamma, luminance, colour_factor, size)),
            ),
        }
    }

    /// The rows that it looks at above and below a pixel.
    pub fn margin(&self) -> usize {
        match self {
            Self::Exact { .. } => 0,
            Self::Tolerant(_) => edges::MARGIN,
            Self::Perceptual(_) => perceptual::MARGIN,
        }
    }

    /// The change in a channel that never counts.
    pub fn allowance(&self) -> u8 {
        if let Self::Exact { allowance } = self { *allowance } else { 0 }
    }

    /// Spares the changed pixels that this metric lets pass. `marks` has a row for each of `rows`.
    pub fn refine(&mut self, bands: &[Band; 2], rows: &[usize], marks: &mut [u8]) {
        match self {
            Self::Exact { .. } => {}
            Self::Tolerant(metric) => metric.refine(bands, rows, marks),
            Self::Perceptual(metric) => metric.refine(bands, rows, marks),
        }
    }
}

/// A translucent pixel is judged over both.
const BACKDROPS: [f32; 2] = [1.0, 0.0];

/// Red, green and blue from 0 to 1, over a grey backdrop.
#[inline]
fn over(colour: Colour, backdrop: f32) -> [f32; 3] {
    let [red, green, blue, alpha] = colour.map(|channel| f32::from(channel) / 65535.0);
    [red, green, blue].map(|channel| channel * alpha + backdrop * (1.0 - alpha))
}

fn is_opaque(colour: Colour) -> bool {
    colour[3] == u16::MAX
}

fn multiply(matrix: &[[f32; 3]; 3], vector: [f32; 3]) -> [f32; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

/// Remembers a costly function of a colour. A plot has few colours, met many times.
struct Memo<T>(Vec<Option<(u64, T)>>);

impl<T: Copy> Memo<T> {
    const SLOT_BITS: u32 = 10;

    fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    fn get(&mut self, colour: Colour, compute: impl FnOnce() -> T) -> T {
        if self.0.is_empty() {
            self.0.resize(1 << Self::SLOT_BITS, None);
        }
        let packed =
            colour.iter().fold(0_u64, |packed, &channel| packed << 16 | u64::from(channel));
        let slot = &mut self.0
            [(packed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - Self::SLOT_BITS)) as usize];
        match slot {
            Some((known, value)) if *known == packed => *value,
            _ => slot.insert((packed, compute())).1,
        }
    }
}
