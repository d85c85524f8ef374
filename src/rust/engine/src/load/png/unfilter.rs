//! Undoes PNG's row filters.
//!
//! A plot is mostly flat colour, where a filter leaves zeros. A general decoder
//! still predicts those pixels one after another; here they are copied in blocks.

use std::array::from_fn;
use std::hint::select_unpredictable;

use multiversion::multiversion;

use crate::pixels::same_bytes;
use crate::{Error, Result};

/// Pixels examined at once for a run of zeros.
const BLOCK: usize = 8;

type Block<const N: usize> = [[u8; N]; BLOCK];

pub fn unfilter(
    filter: u8,
    pixel_bytes: usize,
    filtered: &[u8],
    above: &[u8],
    out: &mut [u8],
) -> Result<()> {
    match (filter, pixel_bytes) {
        (0, _) => out.copy_from_slice(filtered),
        (2, _) => add_above(filtered, above, out),
        (5.., _) => return Err(Error::damaged("a row has an unknown filter")),
        (_, 1) => from_left::<1>(filter, filtered, above, out),
        (_, 3) => from_left::<3>(filter, filtered, above, out),
        _ => from_left::<4>(filter, filtered, above, out),
    }
    Ok(())
}

#[multiversion(targets("x86_64+avx2"))]
fn add_above(filtered: &[u8], above: &[u8], out: &mut [u8]) {
    for ((out, residual), above) in out.iter_mut().zip(filtered).zip(above) {
        *out = residual.wrapping_add(*above);
    }
}

/// The Sub (1), Average (3) and Paeth (4) filters, where a pixel depends on the last.
#[multiversion(targets("x86_64+avx2"))]
fn from_left<const N: usize>(filter: u8, filtered: &[u8], above: &[u8], out: &mut [u8]) {
    let (filtered, filtered_rest) = filtered.as_chunks::<N>().0.as_chunks::<BLOCK>();
    let (above, above_rest) = above.as_chunks::<N>().0.as_chunks::<BLOCK>();
    let (out, out_rest) = out.as_chunks_mut::<N>().0.as_chunks_mut::<BLOCK>();
    let mut edge = Edge { left: [0; N], corner: [0; N] };
    let is_zero =
        |block: &&Block<N>| same_bytes(block.as_flattened(), [[0; N]; BLOCK].as_flattened());
    let mut at = 0;
    while at < out.len() {
        let zeros_end = at + filtered[at..].iter().take_while(is_zero).count();
        while at < zeros_end {
            at += edge.repeat(filter, &above[at..zeros_end], &mut out[at..zeros_end]);
        }
        let end = at + filtered[at..].iter().take_while(|block| !is_zero(block)).count();
        let [residuals, above] = [filtered, above].map(|blocks| blocks[at..end].as_flattened());
        edge.predict(filter, residuals, above, out[at..end].as_flattened_mut());
        at = end;
    }
    edge.predict(filter, filtered_rest, above_rest, out_rest);
}

/// Each pixel is compared with the next, which saves spreading `pixel` over a block.
#[inline(always)]
fn is_all<const N: usize>(block: &Block<N>, pixel: [u8; N]) -> bool {
    block[0] == pixel && block[1..] == block[..BLOCK - 1]
}

/// The pixels just before a block: in this row, and in the row above.
struct Edge<const N: usize> {
    left: [u8; N],
    corner: [u8; N],
}

impl<const N: usize> Edge<N> {
    /// Fills some of the blocks whose residuals are all zero, and returns how many.
    #[inline(always)]
    fn repeat(&mut self, filter: u8, above: &[Block<N>], out: &mut [Block<N>]) -> usize {
        if filter == 4 && self.left == self.corner {
            // Paeth then picks the pixel above, which keeps left and corner equal.
            out.copy_from_slice(above);
            let last = above[above.len() - 1][BLOCK - 1];
            *self = Self { left: last, corner: last };
            return out.len();
        }
        let like_left = match filter {
            1 => out.len(),
            4 => above.iter().take_while(|block| is_all(block, self.corner)).count(),
            _ => 0,
        };
        if like_left == 0 {
            self.predict(filter, &[[0; N]; BLOCK], &above[0], &mut out[0]);
            return 1;
        }
        out[..like_left].fill([self.left; BLOCK]);
        like_left
    }

    #[inline(always)]
    fn predict(
        &mut self,
        filter: u8,
        residuals: &[[u8; N]],
        above: &[[u8; N]],
        out: &mut [[u8; N]],
    ) {
        match filter {
            1 => self.each(residuals, above, out, |left, _, _| left),
            3 => self.each(residuals, above, out, |left, above, _| (left + above) >> 1),
            _ => self.each(residuals, above, out, paeth),
        }
    }

    /// In four lanes of 16 bits, which the compiler keeps in one vector register.
    #[inline(always)]
    fn each(
        &mut self,
        residuals: &[[u8; N]],
        above: &[[u8; N]],
        out: &mut [[u8; N]],
        predictor: impl Fn(i16, i16, i16) -> i16,
    ) {
        let widen =
            |pixel: [u8; N]| -> [i16; 4] { from_fn(|i| pixel.get(i).map_or(0, |&n| n.into())) };
        let narrow = |pixel: [i16; 4]| from_fn(|i| pixel[i] as u8);
        let (mut left, mut corner) = (widen(self.left), widen(self.corner));
        for ((&residual, &above), out) in residuals.iter().zip(above).zip(out) {
            let (residual, above) = (widen(residual), widen(above));
            left = from_fn(|i| (predictor(left[i], above[i], corner[i]) + residual[i]) & 255);
            corner = above;
            *out = narrow(left);
        }
        *self = Self { left: narrow(left), corner: narrow(corner) };
    }
}

/// Whichever neighbour is nearest to `left + above - corner`. One threshold, set against the lower
/// and the higher of the two, decides that with no branch, as stb_image found.
#[inline(always)]
fn paeth(left: i16, above: i16, corner: i16) -> i16 {
    let threshold = 3 * corner - above - left;
    let (low, high) = (left.min(above), left.max(above));
    let other = select_unpredictable(high <= threshold, low, corner);
    select_unpredictable(threshold <= low, high, other)
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_is_the_specifications_for_all_neighbours() {
        for packed in 0..1_u32 << 24 {
            let [left, above, corner, _] = packed.to_le_bytes().map(i16::from);
            let distance = |level: &i16| (left + above - corner - level).abs();
            let nearest = [left, above, corner].into_iter().min_by_key(distance);
            assert_eq!(Some(super::paeth(left, above, corner)), nearest);
        }
    }
}
