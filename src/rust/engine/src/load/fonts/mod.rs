//! The bundled fonts. The machine's own are never used, so a file renders the same anywhere.

mod glyph;
mod metrics;

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

pub use self::glyph::{Glyph, outline_of, public_letter};
pub use self::metrics::{FontMetrics, font_metrics};

macro_rules! family {
    ($name:literal) => {
        [
            include_bytes!(concat!("../../../fonts/", $name, "-Regular.ttf")),
            include_bytes!(concat!("../../../fonts/", $name, "-Bold.ttf")),
            include_bytes!(concat!("../../../fonts/", $name, "-Italic.ttf")),
            include_bytes!(concat!("../../../fonts/", $name, "-BoldItalic.ttf")),
        ]
    };
}

static FILES: [[&[u8]; 4]; 3] = [family!("Sans"), family!("Serif"), family!("Mono")];
/// The symbols that every face falls back on.
static MARKS: &[u8] = include_bytes!("../../../fonts/Marks-Regular.ttf");

const SANS: usize = 0;
const SERIF: usize = 1;
const MONO: usize = 2;

/// A family is like the first of these words that its name holds, and otherwise like sans.
const FAMILY_WORDS: [(&str, usize); 23] = [
    ("mono", MONO),
    ("courier", MONO),
    ("consol", MONO),
    ("menlo", MONO),
    ("monaco", MONO),
    ("code pro", MONO),
    ("fira code", MONO),
    ("cascadia", MONO),
    ("typewriter", MONO),
    ("sans", SANS),
    ("gothic", SANS),
    ("serif", SERIF),
    ("times", SERIF),
    ("roman", SERIF),
    ("palatino", SERIF),
    ("palladio", SERIF),
    ("bookman", SERIF),
    ("georgia", SERIF),
    ("century", SERIF),
    ("garamond", SERIF),
    ("cambria", SERIF),
    ("baskerville", SERIF),
    ("nimbusrom", SERIF),
];

/// One of the twelve faces, which share the metrics of Helvetica, Times and Courier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Face(pub usize);

impl Face {
    pub const COUNT: usize = 12;
    pub const UNITS_PER_EM: f64 = 2048.0;

    pub fn nearest(family: &str, bold: bool, italic: bool) -> Self {
        let family = family.to_lowercase();
        let known = FAMILY_WORDS.iter().find(|(word, _)| family.contains(word));
        Self::new(known.map_or(SANS, |(_, class)| *class), bold, italic)
    }

    /// `class` is 0 for sans, 1 for serif and 2 for mono.
    pub fn new(class: usize, bold: bool, italic: bool) -> Self {
        Self(4 * class + usize::from(bold) + 2 * usize::from(italic))
    }

    pub fn class(self) -> usize {
        self.0 / 4
    }

    pub fn is_bold(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn is_italic(self) -> bool {
        self.0 & 2 != 0
    }

    /// For a name such as `Times-BoldItalic`.
    pub fn from_postscript_name(name: &str) -> Self {
        Self::nearest(
            name,
            name.contains("Bold") || name.contains("Demi"),
            name.contains("Ital") || name.contains("Obli"),
        )
    }

    pub fn data(self) -> &'static [u8] {
        FILES[self.0 / 4][self.0 % 4]
    }

    /// The glyph for `letter`, and its width in thousandths of an em.
    pub fn glyph(self, letter: char) -> Option<(u32, f32)> {
        let font = FontRef::new(self.data()).ok()?;
        let glyph = font.charmap().map(letter)?;
        let width =
            font.glyph_metrics(Size::new(1000.0), LocationRef::default()).advance_width(glyph)?;
        Some((glyph.to_u32(), width))
    }
}
