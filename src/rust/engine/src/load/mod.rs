//! Reads every file format as pages of pixels and, where it has one, a drawing.

mod fonts;
mod format;
mod pdf;
mod png;
pub mod portable;
mod postscript;
mod raster;
mod svg;
mod tiff;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::format::Format;
pub use self::format::has_picture_suffix;
pub use self::png::chunks as png_chunks;
use crate::drawing::Drawing;
use crate::error::{InFile, guard};
use crate::pixels::{Page, Size};
use crate::{Error, Progress, Result, limits};

/// How PDF, SVG and PostScript become pixels.
#[derive(Debug, Clone, Deserialize)]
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

/// An open file. Its errors, and its decoder's panics, name it.
pub struct Picture<'a> {
    path: PathBuf,
    document: Box<dyn Document + 'a>,
}

impl<'a> Picture<'a> {
    /// The format comes from the bytes, never from the name.
    pub fn open(
        path: &Path,
        bytes: Vec<u8>,
        rendering: &Rendering,
        progress: &'a Progress,
    ) -> Result<Self> {
        let document = guard(|| -> Result<Box<dyn Document + 'a>> {
            Ok(match Format::of(&bytes)? {
                Format::Png => Box::new(png::Png::open(bytes)?),
                Format::Raster(format) => Box::new(raster::Raster::open(bytes, format)?),
                Format::Tiff => Box::new(tiff::Tiff::open(bytes)?),
                Format::Pdf => Box::new(pdf::Pdf::open(bytes, rendering.dpi)?),
                Format::Svg => Box::new(svg::Svg::open(bytes, rendering.dpi)?),
                Format::PostScript => {
                    Box::new(postscript::PostScript::open(bytes, rendering, progress)?)
                }
            })
        });
        Ok(Self { path: path.to_owned(), document: document.in_file(path)? })
    }

    /// Opens a pair. Two portable PNGs open as the drawings that they carry, so
    /// that one renderer draws both, whichever wrote the files.
    pub fn open_pair(
        paths: [&Path; 2],
        [control, test]: [Vec<u8>; 2],
        rendering: &Rendering,
        progress: &'a Progress,
    ) -> Result<[Self; 2]> {
        if let Some(control) = portable::Carried::find(&control).in_file(paths[0])?
            && let Some(test) = portable::Carried::find(&test).in_file(paths[1])?
        {
            return Ok([Self::carried(paths[0], control)?, Self::carried(paths[1], test)?]);
        }
        Ok([
            Self::open(paths[0], control, rendering, progress)?,
            Self::open(paths[1], test, rendering, progress)?,
        ])
    }

    pub fn carried(path: &Path, carried: portable::Carried) -> Result<Self> {
        let document = guard(|| carried.open()).in_file(path)?;
        Ok(Self { path: path.to_owned(), document: Box::new(document) })
    }

    /// The cheap check that a file is whole. A format that gdiff cannot read passes,
    /// unless its name promises one that it can.
    pub fn check_whole(path: &Path, bytes: Vec<u8>, progress: &'a Progress) -> Result<()> {
        Self::check_with(path, bytes, &Rendering::default(), progress)
    }

    pub fn check_with(
        path: &Path,
        bytes: Vec<u8>,
        rendering: &Rendering,
        progress: &'a Progress,
    ) -> Result<()> {
        match Self::open(path, bytes, rendering, progress) {
            Ok(picture) => picture.check(),
            Err(error)
                if matches!(error.cause(), Error::UnknownFormat)
                    && !format::promises_readable(path) =>
            {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn ask<'s, T>(&'s self, question: impl FnOnce(&'s dyn Document) -> Result<T>) -> Result<T> {
        guard(|| question(self.document.as_ref())).in_file(&self.path)
    }

    pub fn check(&self) -> Result<()> {
        self.ask(|document| document.check())
    }

    pub fn page_count(&self) -> Result<usize> {
        self.ask(|document| match document.page_count()? {
            0 => Err(Error::NoPages),
            pages => Ok(pages),
        })
    }

    pub fn pixels(&self, page: usize) -> Result<Page<'_>> {
        let mut page = self.ask(|document| document.pixels(page))?;
        page.path.clone_from(&self.path);
        Ok(page)
    }

    pub fn has_drawing(&self) -> bool {
        self.document.has_drawing()
    }

    pub fn drawing(&self, page: usize) -> Result<Drawing> {
        self.ask(|document| document.drawing(page))
    }

    pub fn fingerprint(&self) -> Option<u64> {
        self.document.fingerprint()
    }

    pub fn snapped_text(&self, page: usize) -> Result<Option<Drawing>> {
        self.ask(|document| document.snapped_text(page))
    }

    pub fn substitutions(&self) -> Vec<String> {
        self.document.substitutions()
    }

    pub fn is_unused(&self) -> bool {
        self.document.is_unused()
    }
}

/// A file's bytes, within the limit on their number.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let contents = || {
        // Checked before opening, which would wait for ever on a named pipe.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(Error::Io("not a regular file".into()));
        }
        limits::FILE_BYTES.check(metadata.len() as usize)?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    contents().in_file(path)
}

/// Runs `work` on the control and the test side in parallel.
pub fn both<'s, S: Sync, T: Send>(
    sides: &'s [S; 2],
    work: impl Fn(&'s S) -> Result<T> + Sync,
) -> Result<[T; 2]> {
    let (control, test) = rayon::join(|| work(&sides[0]), || work(&sides[1]));
    Ok([control?, test?])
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

/// Unpacks a stream, after a pass that keeps none of it has shown it to be within the limit.
fn unpack(format: sirocco::Format, packed: &[u8]) -> Result<Vec<u8>> {
    let length = unpacked_length(format, packed)?;
    sirocco::decompress(format, packed, length).map_err(Error::damaged)
}

/// Verifies a stream's checksum without keeping its contents.
fn unpacked_length(format: sirocco::Format, packed: &[u8]) -> Result<usize> {
    let mut stream =
        sirocco::inflate::Reader::new(format, packed).take(limits::UNPACKED_BYTES.most + 1);
    let length = std::io::copy(&mut stream, &mut std::io::sink()).map_err(Error::damaged)? as usize;
    limits::UNPACKED_BYTES.check(length)?;
    Ok(length)
}

/// Whether `marker` ends the file, padding aside.
fn ends_with_marker(bytes: &[u8], marker: &[u8]) -> bool {
    let tail = bytes[bytes.len().saturating_sub(1024)..].trim_ascii_end();
    let end = tail.iter().rposition(|byte| byte.is_ascii_graphic()).map_or(0, |last| last + 1);
    tail[..end].ends_with(marker)
}
