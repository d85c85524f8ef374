//! A string in the bundled fonts, and where each of its letters goes.

use crate::drawing::geometry::{Affine, BezPath, Point};
use crate::load::fonts::{Face, Glyph};

/// R's names for the three classes of face.
pub const GENERIC_FAMILIES: [&str; 3] = ["sans", "serif", "mono"];

pub struct Text {
    pub string: String,
    /// On the baseline.
    pub at: Point,
    /// The share of its width that lies before `at`: 0, 0.5 or 1.
    pub anchor: f64,
    /// In degrees, anticlockwise.
    pub angle: f64,
    pub size: f64,
    pub face: Face,
    /// The family that was asked for, if the face only stands in for it.
    pub family: Option<String>,
}

impl Text {
    /// Each letter and its glyph, with the transform from the glyph's units to the page.
    pub fn letters(&self) -> impl Iterator<Item = (char, Glyph, Affine)> {
        let glyphs: Vec<_> = self.string.chars().map(|c| (c, Glyph::of(self.face, c))).collect();
        let baseline = glyph_transform(self.at, self.angle, self.size);
        let mut along = -self.anchor * glyphs.iter().map(|(_, glyph)| glyph.width).sum::<f64>();
        glyphs.into_iter().map(move |(letter, glyph)| {
            let place = baseline * Affine::translate((along, 0.0));
            along += glyph.width;
            (letter, glyph, place)
        })
    }

    pub fn outline(&self) -> BezPath {
        let mut whole = BezPath::new();
        for (_, glyph, place) in self.letters() {
            whole.extend(glyph.outline().iter().map(|element| place * element));
        }
        whole
    }

    /// Such as "sans bold".
    pub fn font_name(&self) -> String {
        let family = self.family.as_deref().unwrap_or(GENERIC_FAMILIES[self.face.class()]);
        let bold = if self.face.is_bold() { " bold" } else { "" };
        let italic = if self.face.is_italic() { " italic" } else { "" };
        [family, bold, italic].concat()
    }
}

/// From a glyph's units to the page.
pub fn glyph_transform(origin: Point, angle: f64, size: f64) -> Affine {
    let scale = size / Face::UNITS_PER_EM;
    Affine::translate(origin.to_vec2())
        * Affine::rotate(-angle.to_radians())
        * Affine::scale_non_uniform(scale, -scale)
}
