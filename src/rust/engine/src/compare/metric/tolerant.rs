//! Colour distance in OKLab (Ottosson 2020), sparing anti-aliased edges.

use super::edges::{Edges, Opaque, Reader};
use super::{BACKDROPS, Mark, Memo, is_opaque, multiply, over};
use crate::pixels::{Band, Colour, Layout, Size};

const TO_CONES: [[f32; 3]; 3] = [
    [0.412_221_46, 0.536_332_55, 0.051_445_995],
    [0.211_903_5, 0.680_699_5, 0.107_396_96],
    [0.088_302_46, 0.281_718_85, 0.629_978_7],
];
const TO_OKLAB: [[f32; 3]; 3] = [
    [0.210_454_26, 0.793_617_8, -0.004_072_047],
    [1.977_998_5, -2.428_592_2, 0.450_593_7],
    [0.025_904_037, 0.782_771_77, -0.808_675_77],
];

pub struct Tolerant {
    threshold: f32,
    antialias: bool,
    size: Size,
    appearances: Memo<Appearance>,
}

/// A colour in OKLab, over each backdrop.
type Appearance = [[f32; 3]; 2];

impl Tolerant {
    pub fn new(threshold: f32, antialias: bool, size: Size) -> Self {
        Self { threshold, antialias, size, appearances: Memo::new() }
    }

    pub fn refine(&mut self, bands: &[Band; 2], rows: &[usize], marks: &mut [u8]) {
        match &bands[0].layout {
            Layout::Rgb8 => self.refine_with(Opaque, bands, rows, marks),
            layout => self.refine_with(layout, bands, rows, marks),
        }
    }

    fn refine_with(
        &mut self,
        reader: impl Reader,
        bands: &[Band; 2],
        rows: &[usize],
        marks: &mut [u8],
    ) {
        let mut changed = Vec::new();
        // Runs of one change are common, and need its distance only once.
        let mut last = None;
        for (&y, marks) in rows.iter().zip(marks.chunks_mut(self.size.width)) {
            changed.clear();
            Mark::positions(marks, |mark| mark == Mark::CHANGED).for_each(|x| changed.push(x));
            let edges = Edges::new(reader, bands, self.size, y);
            let (control, test) = (bands[0].row(y), bands[1].row(y));
            for &x in &changed {
                let pixels = (reader.pixel(control, x), reader.pixel(test, x));
                let is_far = match last {
                    Some((known, is_far)) if known == pixels => is_far,
                    _ => self.is_far(reader.widen(pixels.0), reader.widen(pixels.1)),
                };
                last = Some((pixels, is_far));
                if !is_far || self.antialias && edges.is_antialiased(x) {
                    marks[x] = Mark::SPARED;
                }
            }
        }
    }

    #[inline(always)]
    fn is_far(&mut self, control: Colour, test: Colour) -> bool {
        let control = self.appearances.get(control, || appearance(control));
        let test = self.appearances.get(test, || appearance(test));
        let hyab = |a: [f32; 3], b: [f32; 3]| {
            (a[0] - b[0]).abs() + ((a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)).sqrt()
        };
        hyab(control[0], test[0]).max(hyab(control[1], test[1])) > self.threshold
    }
}

#[inline(never)]
fn appearance(colour: Colour) -> Appearance {
    if is_opaque(colour) {
        [oklab(over(colour, 0.0)); 2]
    } else {
        BACKDROPS.map(|backdrop| oklab(over(colour, backdrop)))
    }
}

/// With the lightness corrected at its dark end.
fn oklab(srgb: [f32; 3]) -> [f32; 3] {
    const K1: f32 = 0.206;
    const K2: f32 = 0.03;
    const K3: f32 = (1.0 + K1) / (1.0 + K2);
    let linear =
        srgb.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) });
    let [lightness, a, b] = multiply(&TO_OKLAB, multiply(&TO_CONES, linear).map(f32::cbrt));
    let shifted = K3 * lightness - K1;
    [(shifted + (shifted * shifted + 4.0 * K2 * K3 * lightness).sqrt()) / 2.0, a, b]
}
