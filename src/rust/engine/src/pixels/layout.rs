//! How pixels lie in a row. Two pages are compared in the narrowest layout that holds both.

use std::sync::Arc;

use multiversion::multiversion;

/// Red, green, blue and alpha at 16 bits. Every fully transparent pixel is all zeros.
pub type Colour = [u16; 4];

pub type Palette = [[u8; 4]; 256];

#[derive(Debug, Clone)]
pub enum Layout {
    /// One byte a pixel. Grey is a palette too.
    Indexed(Arc<Palette>),
    Rgb8,
    Rgba8,
    /// In the machine's byte order.
    Rgba16,
}

impl Layout {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Indexed(_) => 1,
            Self::Rgb8 => 3,
            Self::Rgba8 => 4,
            Self::Rgba16 => 8,
        }
    }

    pub fn common(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Indexed(a), Self::Indexed(b)) if a == b => self.clone(),
            (Self::Rgba16, _) | (_, Self::Rgba16) => Self::Rgba16,
            (Self::Rgb8, other) | (other, Self::Rgb8) if other.is_opaque() => Self::Rgb8,
            _ => Self::Rgba8,
        }
    }

    fn is_opaque(&self) -> bool {
        match self {
            Self::Indexed(palette) => palette.iter().all(|colour| colour[3] == 255),
            other => matches!(other, Self::Rgb8),
        }
    }

    #[inline(always)]
    pub fn colour(&self, row: &[u8], x: usize) -> Colour {
        let widen = |pixel: [u8; 4]| pixel.map(|channel| u16::from(channel) * 257);
        let colour = match self {
            Self::Indexed(palette) => widen(palette[usize::from(row[x])]),
            Self::Rgb8 => widen([row[3 * x], row[3 * x + 1], row[3 * x + 2], 255]),
            Self::Rgba8 => widen(row.as_chunks().0[x]),
            Self::Rgba16 => {
                std::array::from_fn(|i| u16::from_ne_bytes(row.as_chunks().0[4 * x + i]))
            }
        };
        if colour[3] == 0 { [0; 4] } else { colour }
    }

    pub fn convert(&self, row: &[u8], to: &Self, out: &mut [u8]) {
        match (self, to) {
            _ if self.bytes() == to.bytes() => out.copy_from_slice(row),
            (Self::Indexed(palette), Self::Rgb8) => look_up::<3>(palette, row, out),
            (Self::Indexed(palette), Self::Rgba8) => look_up::<4>(palette, row, out),
            (_, Self::Rgba8) => {
                for (x, pixel) in out.as_chunks_mut().0.iter_mut().enumerate() {
                    *pixel = to_bytes(self.colour(row, x));
                }
            }
            _ => {
                for (x, pixel) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                    pixel.copy_from_slice(self.colour(row, x).map(u16::to_ne_bytes).as_flattened());
                }
            }
        }
    }
}

pub fn to_bytes(colour: Colour) -> [u8; 4] {
    colour.map(|channel| (channel >> 8) as u8)
}

/// Plots are mostly runs of one colour, which need one look-up for many pixels.
fn look_up<const N: usize>(palette: &Palette, row: &[u8], out: &mut [u8]) {
    const RUN: usize = 16;
    let colour = |index: u8| -> [u8; N] { std::array::from_fn(|i| palette[usize::from(index)][i]) };
    let one_by_one = |indices: &[u8], pixels: &mut [[u8; N]]| {
        pixels.iter_mut().zip(indices).for_each(|(pixel, &index)| *pixel = colour(index));
    };
    let (blocks, rest) = row.as_chunks::<RUN>();
    let (out_blocks, out_rest) = out.as_chunks_mut::<N>().0.as_chunks_mut::<RUN>();
    let mut run = ([0; RUN], [colour(0); RUN]);
    for (block, pixels) in blocks.iter().zip(out_blocks) {
        if *block == run.0 {
            *pixels = run.1;
        } else {
            one_by_one(block, pixels);
            if *block == [block[0]; RUN] {
                run = (*block, *pixels);
            }
        }
    }
    one_by_one(rest, out_rest);
}

#[multiversion(targets("x86_64+avx2"))]
pub fn unpremultiply(data: &mut [u8]) {
    let is_partial = |pixel: &[u8; 4]| (u32::from_le_bytes(*pixel) >> 24).wrapping_sub(1) < 254;
    let (blocks, rest) = data.as_chunks_mut::<4>().0.as_chunks_mut::<32>();
    for block in blocks {
        if block.iter().fold(false, |any, pixel| any | is_partial(pixel)) {
            block.iter_mut().for_each(divide_by_alpha);
        }
    }
    rest.iter_mut().for_each(divide_by_alpha);
}

/// In floats and with no branch, so that a loop of it vectorises.
#[inline(always)]
fn divide_by_alpha(pixel: &mut [u8; 4]) {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    let packed = i32::from_le_bytes(*pixel);
    let scale = 255.0 / (packed >> 24 & 255).max(1) as f32;
    let channel = |shift: u32| {
        // The thousandth rounds halves up.
        let level = (packed >> shift & 255) as f32 * scale + 0.001;
        ((level + ROUNDER).to_bits() & 0xFFFF).min(255) << shift
    };
    *pixel = (channel(0) | channel(8) | channel(16) | packed as u32 & 0xFF00_0000).to_le_bytes();
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_level_is_divided_by_its_alpha_and_rounded() {
        for alpha in 1..=255_u32 {
            let pixels = (0..=alpha).flat_map(|level| [level, 0, alpha, alpha].map(|n| n as u8));
            let mut data: Vec<_> = pixels.collect();
            super::unpremultiply(&mut data);
            for (level, pixel) in (0..).zip(data.as_chunks::<4>().0) {
                let expected = [(level * 255 + alpha / 2) / alpha, 0, 255, alpha];
                assert_eq!(pixel.map(u32::from), expected);
            }
        }
    }
}
