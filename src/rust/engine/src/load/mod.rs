//! Reads every file format as pages of pixels and, where it has one, a drawing.

mod bytes;
mod canvas;
mod fonts;
mod format;
mod pdf;
mod picture;
mod png;
pub mod portable;
mod postscript;
mod raster;
mod svg;
mod tiff;
mod unseen;

use std::path::PathBuf;

use serde::Deserialize;

use self::bytes::ends_with_marker;
pub use self::bytes::read;
pub use self::fonts::{FontMetrics, font_metrics};
pub use self::format::has_picture_suffix;
pub use self::picture::Picture;
pub use self::png::chunks as png_chunks;
use self::unseen::Features;
pub use self::unseen::Unseen;
use crate::drawing::Drawing;
use crate::pixels::{Page, Size};
use crate::{Error, Result, limits};

/// How PDF, SVG and PostScript become pixels.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rendering {
    /// Pixels to the inch.
    pub dpi: f32,
    /// The Ghostscript command. Empty where there is none.
    pub ghostscript: PathBuf,
}

impl Default for Rendering {
    fn default() -> Self {
        Self { dpi: 72.0, ghostscript: PathBuf::new() }
    }
}

/// A file in one format. Opening it checks what is cheap to; the rest waits until asked for.
trait Document: Send + Sync {
    fn page_count(&self) -> Result<usize>;

    fn pixels(&self, page: usize) -> Result<Page<'_>>;

    /// The page from a quicker renderer, if that can paint all of it. Its edges differ a little
    /// from those of `pixels()`.
    fn quick_pixels(&self, _page: usize) -> Option<Page<'_>> {
        None
    }

    fn has_drawing(&self) -> bool {
        false
    }

    fn drawing(&self, _page: usize) -> Result<Drawing> {
        Err(Error::NoDrawing)
    }

    /// Checks that the file is whole, for when no page will be read.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// What a viewer would act on, and neither the pixels nor the drawing shows.
    fn unseen(&self) -> Result<Vec<Unseen>> {
        Ok(Vec::new())
    }

    /// Equal for files that differ only in what cannot show, such as dates.
    fn fingerprint(&self) -> Option<u64> {
        None
    }

    /// The page's text, if the renderer snaps it to whole pixels and so hides small moves.
    fn snapped_text(&self, _page: usize) -> Result<Option<Drawing>> {
        Ok(None)
    }

    /// What the renderer admitted to replacing, where there is no drawing to show it.
    fn substitutions(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether this is what a device leaves when nothing is drawn on it.
    fn is_unused(&self) -> bool {
        false
    }
}

/// The pixels that a vector page of this many points needs.
fn vector_size(width: f32, height: f32, dpi: f32) -> Result<Size> {
    // Rounding up keeps the last sliver of the page; the slack is for noise in its size.
    let [width, height] =
        [width, height].map(|points| (points * dpi / 72.0 - 0.01).ceil().max(1.0) as usize);
    let size = Size::checked(width, height)?;
    limits::VECTOR_SIDE.check(width.max(height))?;
    Ok(size)
}
