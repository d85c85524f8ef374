//! Yee's perceptual metric (2004), computed only in tiles that hold a changed pixel.

use std::ops::Range;

use multiversion::multiversion;

use super::{BACKDROPS, Mark, Memo, is_opaque, multiply, over};
use crate::pixels::{Band, Colour, Size};

/// The luminance, and seven blurs of it.
const LEVELS: usize = 8;
const BANDS: usize = LEVELS - 2;
/// Each blur reaches two pixels further.
pub const MARGIN: usize = 2 * (LEVELS - 1);
const TILE_WIDTH: usize = 64;
const KERNEL: [f32; 5] = [0.05, 0.25, 0.4, 0.25, 0.05];
const FLOOR: f32 = 1e-5;

/// Adobe RGB (1998), D65.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.576_700, 0.185_556, 0.188_212],
    [0.297_361, 0.627_355, 0.075_284_7],
    [0.027_032_8, 0.070_687_9, 0.991_248],
];

pub struct Perceptual {
    gamma: f32,
    luminance: f32,
    colour_factor: f32,
    size: Size,
    adaptation_level: usize,
    /// Each band's cycles per degree, and how much less the eye sees of it than of the best.
    bands: [(f32, f32); BANDS],
}

/// Luminance, then CIELAB's a and b.
type Light = [f32; 3];

impl Perceptual {
    pub fn new(fov: f32, gamma: f32, luminance: f32, colour_factor: f32, size: Size) -> Self {
        let degrees = (2.0 * (fov.to_radians() / 2.0).tan()).to_degrees();
        let adaptation_level =
            (0..LEVELS).find(|&level| (1 << level) as f32 > degrees).unwrap_or(LEVELS - 1);
        let best = Sensitivity::at(100.0);
        let bands = std::array::from_fn(|band| {
            let frequency = size.width as f32 / degrees / (2 << band) as f32;
            (frequency, best.to(3.248) / best.to(frequency))
        });
        Self { gamma, luminance, colour_factor, size, adaptation_level, bands }
    }

    pub fn refine(&self, bands: &[Band; 2], rows: &[usize], marks: &mut [u8]) {
        let width = self.size.width;
        let mut tiles = vec![Vec::new(); width.div_ceil(TILE_WIDTH)];
        for (n, (&y, row)) in rows.iter().zip(marks.chunks(width)).enumerate() {
            for x in Mark::positions(row, |mark| mark == Mark::CHANGED) {
                tiles[x / TILE_WIDTH].push((x, y, n * width + x));
            }
        }
        let mut memos = [Memo::new(), Memo::new()];
        let mut pyramids = [Pyramid::default(), Pyramid::default()];
        for mut doubtful in tiles {
            for (backdrop, memo) in BACKDROPS.into_iter().zip(&mut memos) {
                let mut light = |colour| memo.get(colour, || self.light(colour, backdrop));
                doubtful.retain(|&(x, y, _)| {
                    !self.is_obvious(bands.each_ref().map(|band| light(band.colour(x, y))))
                });
                let Some(area) = self.surroundings(&doubtful) else { break };
                let opaque = [0, 1].map(|side| {
                    pyramids[side].build(&bands[side], &area, |colour| light(colour)[0])
                });
                doubtful.retain(|&(x, y, _)| {
                    let levels = pyramids
                        .each_ref()
                        .map(|pyramid| pyramid.at(x - area[0].start, y - area[1].start));
                    !self.is_visible(bands.each_ref().map(|band| light(band.colour(x, y))), levels)
                });
                if opaque == [true; 2] {
                    break;
                }
            }
            doubtful.iter().for_each(|&(.., mark)| marks[mark] = Mark::SPARED);
        }
    }

    /// The columns and rows that these pixels depend on.
    fn surroundings(&self, pixels: &[(usize, usize, usize)]) -> Option<[Range<usize>; 2]> {
        let columns = pixels.iter().map(|pixel| pixel.0);
        let around = |first: usize, last: usize, end: usize| {
            first.saturating_sub(MARGIN)..(last + 1 + MARGIN).min(end)
        };
        Some([
            around(columns.clone().min()?, columns.max()?, self.size.width),
            around(pixels.first()?.1, pixels.last()?.1, self.size.height),
        ])
    }

    fn light(&self, colour: Colour, backdrop: f32) -> Light {
        let xyz = multiply(&TO_XYZ, over(colour, backdrop).map(|channel| channel.powf(self.gamma)));
        let white = multiply(&TO_XYZ, [1.0; 3]);
        let [x, y, z] = [0, 1, 2].map(|i| match xyz[i] / white[i] {
            ratio if ratio > 216.0 / 24389.0 => ratio.cbrt(),
            ratio => (24389.0 / 27.0 * ratio + 16.0) / 116.0,
        });
        [xyz[1] * self.luminance, 500.0 * (x - y), 200.0 * (y - z)]
    }

    /// Whether the change shows under the most masking and the brightest surroundings possible.
    fn is_obvious(&self, [control, test]: [Light; 2]) -> bool {
        (control[0] - test[0]).abs() > 10.01 * threshold(self.luminance.max(80.0))
    }

    fn is_visible(&self, [control, test]: [Light; 2], levels: [[f32; LEVELS]; 2]) -> bool {
        let adaptation = (levels[0][self.adaptation_level]
            .midpoint(levels[1][self.adaptation_level]))
        .max(FLOOR);
        let by_luminance = (control[0] - test[0]).abs() / threshold(adaptation);
        let by_colour =
            ((control[1] - test[1]).powi(2) + (control[2] - test[2]).powi(2)) * self.colour_factor;
        let strength = if adaptation >= 10.0 { by_luminance.max(by_colour) } else { by_luminance };
        // Masking is between 1 and 10, so most pixels need no estimate of it.
        strength > 10.0 || strength > 1.0 && strength > self.masking(levels, adaptation)
    }

    fn masking(&self, [control, test]: [[f32; LEVELS]; 2], adaptation: f32) -> f32 {
        let sensitivity = Sensitivity::at(adaptation);
        let (mut weighted, mut total) = (0.0, 0.0);
        for (i, (frequency, attenuation)) in self.bands.into_iter().enumerate() {
            let step = (control[i] - control[i + 1]).abs().max((test[i] - test[i + 1]).abs());
            let contrast = step / control[i + 2].max(test[i + 2]).max(FLOOR);
            // Daly (1993).
            let mask = (1.0
                + (0.0153 * (392.498 * contrast * sensitivity.to(frequency)).powf(0.7)).powi(4))
            .sqrt()
            .sqrt();
            weighted += contrast * attenuation * mask;
            total += contrast;
        }
        (weighted / total.max(FLOOR)).clamp(1.0, 10.0)
    }
}

/// Contrast sensitivity at one luminance (Barten 1989).
struct Sensitivity {
    scale: f32,
    decay: f32,
}

impl Sensitivity {
    fn at(luminance: f32) -> Self {
        Self {
            scale: 440.0 * (1.0 + 0.7 / luminance).powf(-0.2),
            decay: 0.3 * (1.0 + 100.0 / luminance).powf(0.15),
        }
    }

    fn to(&self, frequency: f32) -> f32 {
        // The published form, rearranged so that nothing overflows on a wide image.
        let falloff = (-self.decay * frequency).exp();
        (self.scale * frequency * (falloff * (falloff + 0.06)).sqrt()).max(1e-30)
    }
}

/// The smallest visible change of luminance (Ward Larson 1997).
fn threshold(adaptation: f32) -> f32 {
    let exponent = match adaptation.log10() {
        ..-3.94 => -2.86,
        x @ ..-1.44 => (0.405 * x + 1.6).powf(2.18) - 2.86,
        x @ ..-0.0184 => x - 0.395,
        x @ ..1.9 => (0.249 * x + 0.65).powf(2.7) - 0.72,
        x => x - 1.255,
    };
    10_f32.powf(exponent)
}

/// The luminance of an area, and its successive blurs.
#[derive(Default)]
struct Pyramid {
    width: usize,
    levels: [Vec<f32>; LEVELS],
}

impl Pyramid {
    /// Returns whether the area is opaque.
    fn build(
        &mut self,
        band: &Band,
        [columns, rows]: &[Range<usize>; 2],
        mut luminance: impl FnMut(Colour) -> f32,
    ) -> bool {
        self.width = columns.len();
        self.levels[0].clear();
        let mut last = None;
        let mut opaque = true;
        for y in rows.clone() {
            let row = band.row(y);
            self.levels[0].extend(columns.clone().map(|x| {
                match (band.layout.colour(row, x), last) {
                    (colour, Some((known, value))) if colour == known => value,
                    (colour, _) => {
                        opaque &= is_opaque(colour);
                        last.insert((colour, luminance(colour))).1
                    }
                }
            }));
        }
        for level in 1..LEVELS {
            let (sharper, blurred) = self.levels.split_at_mut(level);
            blur(&sharper[level - 1], self.width, &mut blurred[0]);
        }
        opaque
    }

    fn at(&self, x: usize, y: usize) -> [f32; LEVELS] {
        self.levels.each_ref().map(|level| level[y * self.width + x])
    }
}

/// Edges are mirrored. That is wrong where the area ends inside the page, but the
/// error spreads only as far as the margin.
#[multiversion(targets("x86_64+avx2"))]
fn blur(source: &[f32], width: usize, out: &mut Vec<f32>) {
    let height = source.len() / width;
    let mirror = |padded: usize, end: usize| match padded.abs_diff(2) {
        inside if inside < end => inside,
        outside => (2 * end).saturating_sub(outside + 1),
    };
    out.resize(source.len(), 0.0);
    let mut line = vec![0.0; width + 4];
    for (y, out) in out.chunks_exact_mut(width).enumerate() {
        weigh(
            std::array::from_fn(|i| &source[mirror(y + i, height) * width..]),
            &mut line[2..width + 2],
        );
        for padded in [0, 1, width + 2, width + 3] {
            line[padded] = line[2 + mirror(padded, width)];
        }
        weigh(std::array::from_fn(|i| &line[i..]), out);
    }
}

#[inline(always)]
fn weigh(taps: [&[f32]; 5], out: &mut [f32]) {
    let [a, b, c, d, e] = taps.map(|tap| &tap[..out.len()]);
    for (i, out) in out.iter_mut().enumerate() {
        *out = KERNEL[0] * (a[i] + e[i]) + KERNEL[1] * (b[i] + d[i]) + KERNEL[2] * c[i];
    }
}
