//! Takes the glyphs that R asks for by number from the user's own font files.

use std::collections::HashMap;

use skrifa::instance::{Location, Size};
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

use super::scene::FontGlyph;
use crate::drawing::geometry::Affine;
use crate::load::fonts::{Face, outline_of};
use crate::{Error, Result};

pub struct UserFont<'a> {
    font: FontRef<'a>,
    location: Location,
    name: String,
}

impl<'a> UserFont<'a> {
    /// `variations` are the axes of a variable font, with their values.
    pub fn open(file: &'a [u8], index: u32, variations: &[(&str, f64)]) -> Result<Self> {
        // FreeType's convention: the high half of the index picks a named instance, from 1.
        let font = FontRef::from_index(file, index & 0xFFFF)
            .map_err(|error| Error::Unsupported(format!("glyphs from this font ({error})")))?;
        let instance = (index >> 16).checked_sub(1);
        let instance = instance.and_then(|i| font.named_instances().get(i as usize));
        let tags = font.axes().iter().map(|axis| axis.tag()).collect::<Vec<_>>();
        let named = tags.into_iter().zip(instance.iter().flat_map(|it| it.user_coords()));
        let given = variations.iter().filter_map(|(axis, value)| {
            Some((Tag::new_checked(axis.as_bytes()).ok()?, *value as f32))
        });
        let settings: Vec<_> = named.chain(given).collect();
        let name = font.localized_strings(StringId::POSTSCRIPT_NAME).english_or_first();
        let mut name = name.map(|name| name.to_string()).unwrap_or_default();
        name.extend(settings.iter().map(|(axis, value)| format!(" {axis} {value}")));
        Ok(Self { location: font.axes().location(settings), font, name })
    }

    /// The letter that each glyph stands for.
    pub fn letters(&self) -> HashMap<u32, char> {
        let mut letters = HashMap::new();
        for (letter, id) in self.font.charmap().mappings() {
            letters.entry(id.to_u32()).or_insert(char::from_u32(letter).unwrap_or('\u{fffd}'));
        }
        letters
    }

    pub fn glyph(&self, id: u32, letter: Option<char>) -> FontGlyph {
        let (size, at) = (Size::unscaled(), (&self.location).into());
        let scale = Face::UNITS_PER_EM / f64::from(self.font.metrics(size, at).units_per_em.max(1));
        let width = self.font.glyph_metrics(size, at).advance_width(GlyphId::new(id));
        FontGlyph {
            font: self.name.clone(),
            text: letter.map_or_else(|| format!("<{id}>"), spelt_out),
            width: f64::from(width.unwrap_or_default()) * scale,
            outline: Affine::scale(scale)
                * outline_of(&self.font.outline_glyphs(), GlyphId::new(id), at),
        }
    }
}

/// A ligature as the letters that were typed.
fn spelt_out(letter: char) -> String {
    let ligature = u32::from(letter).checked_sub(0xFB00);
    let letters = ligature.and_then(|i| ["ff", "fi", "fl", "ffi", "ffl"].get(i as usize));
    letters.map_or_else(|| letter.into(), |letters| (*letters).into())
}
