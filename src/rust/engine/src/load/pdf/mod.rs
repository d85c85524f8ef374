//! PDF, through hayro.

mod dashes;
mod integrity;
mod nesting;
mod operators;
mod reader;
mod survey;

use std::sync::{Arc, OnceLock};

use hayro::hayro_interpret::font::{FontData, FontQuery, StandardFont};
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning, TransformExt};
use hayro::vello_cpu::{PixmapMut, Resources};
use hayro::{RenderCache, RenderSettings};

use super::fonts::Face;
use super::{Document, Unseen, canvas, ends_with_marker, vector_size};
use crate::drawing::geometry::Affine;
use crate::drawing::{Drawing, digest};
use crate::pixels::{Page, Size};
use crate::{Error, Result, limits};

pub struct Pdf {
    file: hayro_syntax::Pdf,
    dpi: f32,
}

impl Pdf {
    pub fn open(bytes: Vec<u8>, dpi: f32) -> Result<Self> {
        if !ends_with_marker(&bytes, b"%%EOF") {
            return Err(Error::Truncated);
        }
        let pdf = Self { file: hayro_syntax::Pdf::new(bytes).map_err(unreadable)?, dpi };
        limits::PAGES.check(pdf.file.pages().len())?;
        integrity::check(&pdf.file)?;
        for page in 0..pdf.file.pages().len() {
            pdf.size(page)?;
        }
        Ok(pdf)
    }

    fn size(&self, page: usize) -> Result<Size> {
        let (width, height) = self.file.pages()[page].render_dimensions();
        vector_size(width, height, self.dpi)
    }
}

impl Document for Pdf {
    fn page_count(&self) -> Result<usize> {
        Ok(self.file.pages().len())
    }

    fn check(&self) -> Result<()> {
        if self.file.pages().is_empty() { Err(Error::NoPages) } else { Ok(()) }
    }

    fn pixels(&self, index: usize) -> Result<Page<'_>> {
        let (page, size) = (&self.file.pages()[index], self.size(index)?);
        size.check_room(4)?;
        nesting::check_if_costly(page)?;
        let (width, height) = (size.width as u16, size.height as u16);
        let mut context = canvas::context(width, height);
        let transform =
            Affine::scale(f64::from(self.dpi) / 72.0) * page.initial_transform(true).to_kurbo();
        // Hinting and the glyph cache snap text to the pixel grid, which hides small moves.
        let unsnapped =
            RenderSettings { hinting: false, glyph_caching: false, ..RenderSettings::default() };
        interpreting(|settings| {
            hayro::render_into(
                page,
                &RenderCache::new(),
                settings,
                &unsnapped,
                &mut context,
                transform,
            );
        })?;
        context.flush();
        let mut data = vec![0; size.area() * 4];
        let target = PixmapMut::new(width, height, &mut data).ok_or(Error::NoPages)?;
        context.render(target, &mut Resources::default());
        Ok(Page::premultiplied(size, data))
    }

    fn has_drawing(&self) -> bool {
        true
    }

    fn drawing(&self, index: usize) -> Result<Drawing> {
        let page = &self.file.pages()[index];
        nesting::check(page)?;
        let drawing = interpreting(|settings| reader::read(page, settings))?;
        // hayro widens every thinner line to one pixel.
        Ok(Drawing { thinnest_line: 72.0 / self.dpi, ..drawing })
    }

    fn unseen(&self) -> Result<Vec<Unseen>> {
        Ok(survey::unseen(&self.file))
    }

    fn is_unused(&self) -> bool {
        match &self.file.pages()[..] {
            [] => true,
            // An unused cairo_pdf() has one blank page.
            [page] => {
                page.page_stream().is_none_or(|ops| ops.len() < 64)
                    && self.drawing(0).is_ok_and(|d| d.items.is_empty())
            }
            _ => false,
        }
    }

    fn fingerprint(&self) -> Option<u64> {
        Some(digest(&(integrity::fingerprint(&self.file)?, self.dpi.to_bits())))
    }
}

fn unreadable(error: hayro_syntax::LoadPdfError) -> Error {
    match error {
        hayro_syntax::LoadPdfError::Decryption(_) => {
            Error::Unsupported("a PDF that needs a password".into())
        }
        other => Error::damaged(other),
    }
}

/// Runs the interpreter with the bundled fonts, and fails if it skipped anything.
fn interpreting<T>(run: impl FnOnce(&InterpreterSettings) -> T) -> Result<T> {
    let skipped = Arc::new(OnceLock::new());
    let sink = Arc::clone(&skipped);
    let result = run(&InterpreterSettings {
        font_resolver: Arc::new(|query| Some(resolve_font(query))),
        warning_sink: Arc::new(move |warning| _ = sink.set(warning)),
        ..InterpreterSettings::default()
    });
    let what = match skipped.get() {
        None => return Ok(result),
        Some(InterpreterWarning::UnsupportedFont) => "a font in this PDF",
        Some(InterpreterWarning::ImageDecodeFailure) => "an image in this PDF",
        Some(_) => "part of this PDF",
    };
    Err(Error::Unsupported(what.into()))
}

fn resolve_font(query: &FontQuery) -> (FontData, u32) {
    let face = match query {
        FontQuery::Standard(font @ (StandardFont::Symbol | StandardFont::ZapfDingBats)) => {
            return font.get_font_data();
        }
        FontQuery::Standard(font) => Face::from_postscript_name(font.postscript_name()),
        FontQuery::Fallback(font) => Face::nearest(
            font.post_script_name.as_deref().unwrap_or_default(),
            font.is_bold,
            font.is_italic,
        ),
    };
    (Arc::new(face.data()), 0)
}
