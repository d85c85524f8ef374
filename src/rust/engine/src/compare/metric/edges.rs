//! Tells the pixels of anti-aliased edges (Vyšniauskas 2009).

use crate::pixels::{Band, Colour, Layout, Size};

/// A neighbour's neighbours are two rows away.
pub const MARGIN: usize = 2;

/// Reads the pixels of one layout. Equal colours read as equal pixels.
pub trait Reader: Copy {
    type Pixel: Copy + PartialEq;

    fn pixel(self, row: &[u8], x: usize) -> Self::Pixel;

    fn widen(self, pixel: Self::Pixel) -> Colour;

    /// Luma over white, as an integer so that equal colours tie exactly.
    fn brightness(self, pixel: Self::Pixel) -> u64;
}

fn luma(red: u64, green: u64, blue: u64) -> u64 {
    299 * red + 587 * green + 114 * blue
}

impl Reader for &Layout {
    type Pixel = Colour;

    #[inline(always)]
    fn pixel(self, row: &[u8], x: usize) -> Colour {
        self.colour(row, x)
    }

    fn widen(self, pixel: Colour) -> Colour {
        pixel
    }

    #[inline(always)]
    fn brightness(self, pixel: Colour) -> u64 {
        let [red, green, blue, alpha] = pixel.map(u64::from);
        luma(red, green, blue) * alpha + 1000 * 65535 * (65535 - alpha)
    }
}

/// Reads `Layout::Rgb8`, which most plots have, without widening it.
#[derive(Clone, Copy)]
pub struct Opaque;

impl Reader for Opaque {
    type Pixel = u32;

    #[inline(always)]
    fn pixel(self, row: &[u8], x: usize) -> u32 {
        let [red, green, blue] = row.as_chunks().0[x];
        u32::from_le_bytes([red, green, blue, 0])
    }

    #[inline(always)]
    fn widen(self, pixel: u32) -> Colour {
        Layout::Rgb8.colour(&pixel.to_le_bytes(), 0)
    }

    #[inline(always)]
    fn brightness(self, pixel: u32) -> u64 {
        let [red, green, blue, _] = pixel.to_le_bytes();
        luma(red.into(), green.into(), blue.into())
    }
}

/// The surroundings of one row, in both pages.
pub struct Edges<'a, R> {
    reader: R,
    width: usize,
    /// For each page, the row with `MARGIN` more on each side. Those beyond the overlap are empty.
    rows: [[&'a [u8]; 2 * MARGIN + 1]; 2],
}

/// A pixel and its neighbours, column by column.
struct Square<T> {
    values: [T; 9],
    /// How many lie beyond the page. They repeat the centre.
    outside: usize,
}

const CENTRE: usize = 4;

impl<T: Copy + PartialEq> Square<T> {
    /// Whether three neighbours are equal to the pixel. The page's edge counts as one.
    #[inline(always)]
    fn is_flat(&self) -> bool {
        let equal = self.values.iter().filter(|value| **value == self.values[CENTRE]).count();
        equal - 1 - self.outside + self.outside.min(1) >= 3
    }
}

impl<'a, R: Reader> Edges<'a, R> {
    pub fn new(reader: R, bands: &'a [Band; 2], overlap: Size, y: usize) -> Self {
        let rows = bands.each_ref().map(|band| {
            std::array::from_fn(|i| match (y + i).checked_sub(MARGIN) {
                Some(row) if row < overlap.height => band.row(row),
                _ => &[],
            })
        });
        Self { reader, width: overlap.width, rows }
    }

    /// Whether the pixel is on an anti-aliased edge in either page.
    #[inline]
    pub fn is_antialiased(&self, x: usize) -> bool {
        self.is_on_slope(0, x) || self.is_on_slope(1, x)
    }

    /// Whether it lies between a darker and a brighter neighbour, one of which is in a flat field.
    #[inline]
    fn is_on_slope(&self, page: usize, x: usize) -> bool {
        let Square { values, outside } = self.square(page, x, MARGIN);
        let pixels = Square { values, outside };
        if pixels.is_flat() {
            return false;
        }
        let mut levels = Square { values: [0; 9], outside };
        // With its place in the low bits, the least of each is also the first of its equals.
        let (mut darkest, mut brightest) = (u64::MAX, u64::MAX);
        for (place, pixel) in values.into_iter().enumerate() {
            let level = self.reader.brightness(pixel);
            levels.values[place] = level;
            darkest = darkest.min(level << 4 | place as u64);
            brightest = brightest.min(!level << 4 | place as u64);
        }
        let [darkest, brightest] = [darkest, brightest].map(|key| key as usize & 15);
        let is_in_a_field = |place: usize| {
            let (x, row) = (x + place / 3 - 1, MARGIN + place % 3 - 1);
            self.square(0, x, row).is_flat() && self.square(1, x, row).is_flat()
        };
        levels.values[darkest] < levels.values[CENTRE]
            && levels.values[CENTRE] < levels.values[brightest]
            && !levels.is_flat()
            && (is_in_a_field(brightest) || is_in_a_field(darkest))
    }

    #[inline(always)]
    fn square(&self, page: usize, x: usize, row: usize) -> Square<R::Pixel> {
        let rows = &self.rows[page][row - 1..=row + 1];
        let mut square = Square { values: [self.reader.pixel(rows[1], x); 9], outside: 0 };
        let is_inner = x > 0 && x + 1 < self.width && !rows[0].is_empty() && !rows[2].is_empty();
        for (place, value) in square.values.iter_mut().enumerate() {
            let (column, row) = ((x + place / 3).wrapping_sub(1), rows[place % 3]);
            if is_inner || column < self.width && !row.is_empty() {
                *value = self.reader.pixel(row, column);
            } else {
                square.outside += 1;
            }
        }
        square
    }
}
