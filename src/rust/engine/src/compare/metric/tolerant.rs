//! Colour distance in OKLab (Ottosson 2020), sparing anti-aliased edges (Vyšniauskas 2009).

use super::{BACKDROPS, Mark, Memo, is_opaque, multiply, over};
use crate::pixels::{Band, Colour, Size};

/// A neighbour's neighbours are two rows away.
pub const MARGIN: usize = 2;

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
    pub threshold: f32,
    pub antialias: bool,
    pub size: Size,
}

/// A colour in OKLab, over each backdrop.
type Appearance = [[f32; 3]; 2];

impl Tolerant {
    pub fn refine(&self, bands: &[Band; 2], rows: &[usize], marks: &mut [u8]) {
        let mut memo = Memo::new();
        let mut look = |colour| memo.get(colour, || appearance(colour));
        let mut changed = Vec::new();
        for (&y, marks) in rows.iter().zip(marks.chunks_mut(self.size.width)) {
            changed.clear();
            changed.extend(Mark::positions(marks, |mark| mark == Mark::CHANGED));
            // Runs of one change are common, and need its distance only once.
            let mut last = None;
            for &x in &changed {
                let colours = [bands[0].colour(x, y), bands[1].colour(x, y)];
                let is_far = match last {
                    Some((known, is_far)) if known == colours => is_far,
                    _ => self.is_far([look(colours[0]), look(colours[1])]),
                };
                last = Some((colours, is_far));
                if !is_far
                    || self.antialias
                        && bands.iter().any(|band| self.is_antialiased(band, bands, x, y))
                {
                    marks[x] = Mark::SPARED;
                }
            }
        }
    }

    fn is_far(&self, [control, test]: [Appearance; 2]) -> bool {
        let hyab = |a: [f32; 3], b: [f32; 3]| {
            (a[0] - b[0]).abs() + ((a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)).sqrt()
        };
        hyab(control[0], test[0]).max(hyab(control[1], test[1])) > self.threshold
    }

    /// Whether three neighbours are equal to the pixel. The page's edge counts as one.
    #[inline]
    fn has_three_equal(
        &self,
        x: usize,
        y: usize,
        mut is_equal: impl FnMut(usize, usize) -> bool,
    ) -> bool {
        let (left, right) = (x.saturating_sub(1), (x + 1).min(self.size.width - 1));
        let (top, bottom) = (y.saturating_sub(1), (y + 1).min(self.size.height - 1));
        let mut equal = usize::from(x == left || x == right || y == top || y == bottom);
        for column in left..right + 1 {
            for row in top..bottom + 1 {
                equal += usize::from((column, row) != (x, y) && is_equal(column, row));
                if equal > 2 {
                    return true;
                }
            }
        }
        false
    }

    fn is_antialiased(&self, band: &Band, both: &[Band; 2], x: usize, y: usize) -> bool {
        let centre = brightness(band.colour(x, y));
        let (mut darkest, mut brightest) = ((centre, x, y), (centre, x, y));
        let is_flat = self.has_three_equal(x, y, |column, row| {
            let neighbour = brightness(band.colour(column, row));
            if neighbour < darkest.0 {
                darkest = (neighbour, column, row);
            } else if neighbour > brightest.0 {
                brightest = (neighbour, column, row);
            }
            neighbour == centre
        });
        let is_in_a_field = |(_, x, y)| {
            both.iter().all(|band| {
                let colour = band.colour(x, y);
                self.has_three_equal(x, y, |column, row| band.colour(column, row) == colour)
            })
        };
        !is_flat
            && darkest.0 < centre
            && centre < brightest.0
            && (is_in_a_field(darkest) || is_in_a_field(brightest))
    }
}

/// Luma over white, as an integer so that equal colours tie exactly.
#[inline]
fn brightness(colour: Colour) -> u64 {
    let [red, green, blue, alpha] = colour.map(u64::from);
    (299 * red + 587 * green + 114 * blue) * alpha + 1000 * 65535 * (65535 - alpha)
}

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
