//! The exact comparison of two rows, vectorised for the processor found at run time.

use multiversion::multiversion;

use super::Mark;
use crate::pixels::Layout;

/// Pixels tested for equality at once, before any is looked at alone.
const BLOCK: usize = 32;

/// Writes each pixel's largest change in a channel to `out`, which starts as zeros,
/// and returns the largest of all. The scale is 255, and any change is at least 1.
pub fn deltas(layout: &Layout, control: &[u8], test: &[u8], out: &mut [u8]) -> u8 {
    match layout {
        Layout::Indexed(palette) => by_blocks(control, test, out, |[a], [b]| {
            rgba_delta(palette[usize::from(a)], palette[usize::from(b)])
        }),
        Layout::Rgb8 => by_blocks::<3>(control, test, out, largest_difference),
        Layout::Rgba8 => by_blocks(control, test, out, rgba_delta),
        Layout::Rgba16 => by_blocks::<8>(control, test, out, |a, b| {
            let (a, b) = (layout.colour(&a, 0), layout.colour(&b, 0));
            (0..4).map(|i| a[i].abs_diff(b[i]).div_ceil(257) as u8).fold(0, u8::max)
        }),
    }
}

#[inline(always)]
fn largest_difference<const N: usize>(a: [u8; N], b: [u8; N]) -> u8 {
    (0..N).map(|i| a[i].abs_diff(b[i])).fold(0, u8::max)
}

/// The colour of a fully transparent pixel cannot show, so it reads as zeros.
#[inline(always)]
fn rgba_delta(a: [u8; 4], b: [u8; 4]) -> u8 {
    let visible =
        |pixel: [u8; 4]| (if pixel[3] == 0 { 0 } else { u32::from_le_bytes(pixel) }).to_le_bytes();
    largest_difference(visible(a), visible(b))
}

#[multiversion(targets("x86_64+avx2", "x86_64+ssse3"))]
fn by_blocks<const N: usize>(
    control: &[u8],
    test: &[u8],
    out: &mut [u8],
    delta: impl Fn([u8; N], [u8; N]) -> u8,
) -> u8 {
    let (control, control_rest) = control.as_chunks::<N>().0.as_chunks::<BLOCK>();
    let (test, test_rest) = test.as_chunks::<N>().0.as_chunks::<BLOCK>();
    let (blocks, rest) = out.as_chunks_mut::<BLOCK>();
    for ((control, test), out) in control.iter().zip(test).zip(blocks) {
        if !crate::pixels::same_bytes(control.as_flattened(), test.as_flattened()) {
            for i in 0..BLOCK {
                out[i] = delta(control[i], test[i]);
            }
        }
    }
    for ((control, test), out) in control_rest.iter().zip(test_rest).zip(rest) {
        *out = delta(*control, *test);
    }
    out.iter().copied().fold(0, u8::max)
}

/// Turns deltas into marks.
#[multiversion(targets("x86_64+avx2"))]
pub fn mark_above(allowance: u8, deltas: &mut [u8]) {
    for delta in deltas {
        *delta = if *delta > allowance { Mark::CHANGED } else { Mark::SPARED.min(*delta) };
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn count_changed(marks: &[u8]) -> usize {
    // Sums of bytes vectorise best, and 128 marks cannot overflow one.
    let count =
        |block: &[u8]| block.iter().fold(0, |sum: u8, &mark| sum + u8::from(mark == Mark::CHANGED));
    marks.chunks(128).map(|block| usize::from(count(block))).sum()
}
