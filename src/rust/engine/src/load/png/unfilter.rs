//! Undoes PNG's row filters.
//!
//! A plot is mostly flat colour, where a filter leaves zeros. A general decoder
//! still predicts those pixels one after another; here they are copied in blocks.

use std::array::from_fn;

use multiversion::multiversion;

use crate::pixels::same_bytes;
use crate::{Error, Result};

/// Pixels examined at once for a run of zeros.
const BLOCK: usize = 8;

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
    let mut run = [[0; N]; BLOCK];
    for ((residuals, above), out) in filtered.iter().zip(above).zip(out) {
        let predicted_exactly =
            same_bytes(residuals.as_flattened(), [[0; N]; BLOCK].as_flattened());
        if predicted_exactly && filter == 4 && edge.left == edge.corner {
            // Paeth then picks the pixel above, which keeps left and corner equal.
            *out = *above;
            edge = Edge { left: above[BLOCK - 1], corner: above[BLOCK - 1] };
        } else if predicted_exactly
            && (filter == 1 || filter == 4 && *above == [edge.corner; BLOCK])
        {
            if run[0] != edge.left {
                run = [edge.left; BLOCK];
            }
            *out = run;
        } else {
            edge.predict(filter, residuals, above, out);
        }
    }
    edge.predict(filter, filtered_rest, above_rest, out_rest);
}

/// The pixels just before a block: in this row, and in the row above.
struct Edge<const N: usize> {
    left: [u8; N],
    corner: [u8; N],
}

impl<const N: usize> Edge<N> {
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
            3 => self.each(residuals, above, out, |left, above, _| {
                from_fn(|i| left[i].midpoint(above[i]))
            }),
            // Along an edge that runs straight down or across, Paeth needs no arithmetic.
            _ => self.each(residuals, above, out, |left, above, corner| match corner {
                _ if corner == left => above,
                _ if corner == above => left,
                _ => from_fn(|i| paeth(left[i], above[i], corner[i])),
            }),
        }
    }

    #[inline(always)]
    fn each(
        &mut self,
        residuals: &[[u8; N]],
        above: &[[u8; N]],
        out: &mut [[u8; N]],
        predictor: impl Fn([u8; N], [u8; N], [u8; N]) -> [u8; N],
    ) {
        for ((residual, above), out) in residuals.iter().zip(above).zip(out) {
            let predicted = predictor(self.left, *above, self.corner);
            self.left = from_fn(|i| residual[i].wrapping_add(predicted[i]));
            self.corner = *above;
            *out = self.left;
        }
    }
}

/// Whichever neighbour is nearest to `left + above - corner`.
#[inline(always)]
fn paeth(left: u8, above: u8, corner: u8) -> u8 {
    let (down, across) =
        (i16::from(left) - i16::from(corner), i16::from(above) - i16::from(corner));
    let (to_left, to_above, to_corner) = (across.abs(), down.abs(), (down + across).abs());
    let other = std::hint::select_unpredictable(to_above <= to_corner, above, corner);
    std::hint::select_unpredictable(to_left <= to_above.min(to_corner), left, other)
}
