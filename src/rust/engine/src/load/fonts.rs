//! The bundled fonts. The machine's own are never used, so a file renders the same anywhere.

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

macro_rules! family {
    ($name:literal) => {
        [
            include_bytes!(concat!("../../fonts/", $name, "-Regular.ttf")),
            include_bytes!(concat!("../../fonts/", $name, "-Bold.ttf")),
            include_bytes!(concat!("../../fonts/", $name, "-Italic.ttf")),
            include_bytes!(concat!("../../fonts/", $name, "-BoldItalic.ttf")),
        ]
    };
}

static FILES: [[&[u8]; 4]; 3] = [family!("Sans"), family!("Serif"), family!("Mono")];

/// One of the twelve faces, which share the metrics of Helvetica, Times and Courier.
#[derive(Debug, Clone, Copy)]
pub struct Face(pub usize);

impl Face {
    pub const UNITS_PER_EM: f64 = 2048.0;

    pub fn nearest(family: &str, bold: bool, italic: bool) -> Self {
        let family = family.to_lowercase();
        let is_any = |words: &[&str]| words.iter().any(|word| family.contains(word));
        let class = if is_any(&["mono", "courier", "consol", "menlo"]) {
            2
        } else {
            let serif = [
                "serif", "times", "roman", "palatino", "bookman", "georgia", "century", "garamond",
            ];
            usize::from(is_any(&serif) && !family.contains("sans"))
        };
        Self(4 * class + usize::from(bold) + 2 * usize::from(italic))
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
