//! Format 1 of the portable PNG, which carries a page of R's `pdf()`.

mod sizes;
mod unicode;

use super::carried::format_of;
use super::scene::{Definition, Extend, Operator, Scene};
use super::{Carried, PortableSvg};
use crate::drawing::{Drawing, SIZE_NOISE};
use crate::load::Document;
use crate::load::fonts::public_letter;
use crate::load::pdf::Pdf;
use crate::{Error, Result};

pub fn is_pdf_based(file: &[u8]) -> bool {
    format_of(file) == Some(1)
}

pub(super) fn open(pdf: &[u8], dpi: u16) -> Result<Pdf> {
    Pdf::open(unicode::with_utf8_fonts(pdf)?, dpi.into())
}

pub(super) fn use_exact_sizes(pair: [&mut Vec<u8>; 2]) {
    if pair.iter().all(|pdf| sizes::has_notes(pdf)) {
        pair.into_iter().for_each(|pdf| sizes::apply_notes(pdf));
    }
}

/// A page of plain, uncompressed `pdf()` in this format, so that it can be judged against one.
pub fn png_of(pdf: Vec<u8>, dpi: u16) -> Result<Vec<u8>> {
    Carried::Pdf(pdf, dpi).to_png()
}

/// Whether `pdf()` would hide a difference between a format 1 file and the portable device's
/// `page`: it loses letters, rounds font sizes, and replaces what PDF lacks.
pub fn differs_beyond_pdf(earlier: &[u8], page: Vec<u8>) -> Result<bool> {
    let Some(Carried::Pdf(mut pdf, dpi)) = Carried::find(earlier)? else {
        return Err(Error::NoDrawing);
    };
    let svg = match Carried::find(&page)? {
        Some(Carried::Svg(svg, _)) => svg,
        _ => super::as_written(page),
    };
    let page = PortableSvg::open_own(&svg, dpi.into())?;
    let slack = if sizes::has_notes(&pdf) { SIZE_NOISE } else { 0.5 + SIZE_NOISE };
    sizes::apply_notes(&mut pdf);
    let (old, new) = (letters(&open(&pdf, dpi)?.drawing(0)?), letters(&page.drawing(0)?));
    let is_same = |(a, b): (&(char, f32), &(char, f32))| a.0 == b.0 && (a.1 - b.1).abs() <= slack;
    Ok(old.len() != new.len() || !old.iter().zip(&new).all(is_same) || !fits_pdf(&page.scene))
}

/// Every letter that shows, with its size.
fn letters(drawing: &Drawing) -> Vec<(char, f32)> {
    let texts = drawing.items.iter().filter_map(|item| item.text());
    let letters = texts.flat_map(|text| text.string.chars().map(|c| (plain_symbol(c), text.size)));
    letters.filter(|(letter, _)| !letter.is_whitespace()).collect()
}

/// Some of the symbol font's letters have two code points, and PDF's are not all R's.
fn plain_symbol(letter: char) -> char {
    match letter {
        '\u{2206}' => 'Δ',
        '\u{2126}' => 'Ω',
        '\u{b5}' => 'μ',
        other => public_letter(other.into()).unwrap_or(other),
    }
}

/// A tiling's `extend` is not among these: format 1 took any, and kept none.
fn fits_pdf(scene: &Scene) -> bool {
    scene.definitions.iter().all(|definition| match definition {
        Definition::Gradient(gradient) => matches!(gradient.extend, Extend::Pad | Extend::None),
        Definition::Group { operator, .. } => *operator == Operator::Over || operator.blends(),
        _ => true,
    })
}
