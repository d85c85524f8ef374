//! Any letter as the portable device measures and draws it.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::{OutlineGlyphCollection, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::{Face, MARKS};
use crate::drawing::geometry::{BezPath, Rect, Shape};

/// The widths of the letters that no bundled font has: none for controls and combining marks,
/// and an em for East Asian letters and emoji.
pub(super) const MISSING_WIDTHS: [(RangeInclusive<u32>, f64); 14] = [
    (0..=0x1F, 0.0),
    (0x7F..=0x9F, 0.0),
    (0x300..=0x36F, 0.0),
    (0x1100..=0x115F, EM),
    (0x200B..=0x200F, 0.0),
    (0x2E80..=0xA4CF, EM),
    (0xAC00..=0xD7A3, EM),
    (0xF900..=0xFAFF, EM),
    (0xFE00..=0xFE0F, 0.0),
    (0xFE30..=0xFE6F, EM),
    (0xFF00..=0xFF60, EM),
    (0xFFE0..=0xFFE6, EM),
    (0x1F300..=0x1FAFF, EM),
    (0x20000..=0x3FFFF, EM),
];
const EM: f64 = Face::UNITS_PER_EM;
/// Any other missing letter is as wide as one of the mono face.
const USUAL_WIDTH: f64 = 1229.0;
const BOX_HEIGHT: f64 = 1409.0;

/// R draws the pieces of tall brackets, and a few signs, with private or outdated code points.
pub(super) const PRIVATE_LETTERS: [(u32, &str); 3] =
    [(0x2329, "⟨⟩"), (0xF6D9, "©®™"), (0xF8E5, "‾⎪―®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭")];

/// The code point that fonts and browsers know such a letter by.
pub fn public_letter(letter: u32) -> Option<char> {
    PRIVATE_LETTERS
        .iter()
        .find_map(|(first, letters)| letters.chars().nth(letter.checked_sub(*first)? as usize))
}

pub(super) struct Font {
    pub letters: Charmap<'static>,
    metrics: GlyphMetrics<'static>,
    outlines: OutlineGlyphCollection<'static>,
}

/// The faces, and then the marks.
static FONTS: LazyLock<Vec<Font>> = LazyLock::new(|| {
    let files = (0..Face::COUNT).map(|face| Face(face).data()).chain([MARKS]);
    let fonts = files.filter_map(|file| FontRef::new(file).ok()).map(|font| Font {
        letters: font.charmap(),
        metrics: font.glyph_metrics(Size::unscaled(), LocationRef::default()),
        outlines: font.outline_glyphs(),
    });
    fonts.collect()
});

/// Where a face looks for a letter, in order.
pub(super) fn fonts_of(face: Face) -> [&'static Font; 2] {
    [&FONTS[face.0], &FONTS[Face::COUNT]]
}

/// A letter in a face. Its lengths are in 2048ths of an em, with y upward.
pub struct Glyph {
    found: Option<(&'static Font, GlyphId)>,
    pub width: f64,
}

impl Glyph {
    pub fn of(face: Face, letter: impl Into<u32>) -> Self {
        let letter = letter.into();
        let found = fonts_of(face).into_iter().find_map(|font| {
            Some((font, font.letters.map(public_letter(letter).map_or(letter, u32::from))?))
        });
        let width = match found {
            Some((font, id)) => font.metrics.advance_width(id).unwrap_or_default().into(),
            None => MISSING_WIDTHS
                .iter()
                .find(|(letters, _)| letters.contains(&letter))
                .map_or(USUAL_WIDTH, |(_, width)| *width),
        };
        Self { found, width }
    }

    pub fn is_missing(&self) -> bool {
        self.found.is_none()
    }

    /// How far its ink rises above the baseline, and sinks below it.
    pub fn heights(&self) -> [f64; 2] {
        match self.found {
            Some((font, id)) => {
                let ink = font.metrics.bounds(id).unwrap_or_default();
                [ink.y_max.into(), (-ink.y_min).into()]
            }
            None => [if self.width > 0.0 { BOX_HEIGHT } else { 0.0 }, 0.0],
        }
    }

    /// A missing letter is an empty box.
    pub fn outline(&self) -> BezPath {
        match self.found {
            Some((font, id)) => outline_of(&font.outlines, id, LocationRef::default()),
            None if self.width == 0.0 => BezPath::new(),
            None => {
                let outer = Rect::new(150.0, 0.0, self.width - 150.0, BOX_HEIGHT);
                let mut frame = outer.to_path(0.0).reverse_subpaths();
                frame.extend(outer.inflate(-100.0, -100.0).path_elements(0.0));
                frame
            }
        }
    }
}

/// A glyph of any font, in that font's own units. It is empty if the font has no outline for it.
pub fn outline_of(outlines: &OutlineGlyphCollection, id: GlyphId, at: LocationRef) -> BezPath {
    let mut pen = PathPen(BezPath::new());
    let drawn = outlines.get(id).map(|glyph| glyph.draw((Size::unscaled(), at), &mut pen));
    if matches!(drawn, Some(Ok(_))) { pen.0 } else { BezPath::new() }
}

struct PathPen(BezPath);

impl OutlinePen for PathPen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to((x1, y1), (x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to((x1, y1), (x2, y2), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
