//! A file of any format, as the rest of the engine sees it.

use std::path::{Path, PathBuf};

use super::format::{self, Format};
use super::portable::{self, Carried, PortableSvg};
use super::{Document, Rendering, Unseen, pdf, png, postscript, raster, svg, tiff};
use crate::drawing::Drawing;
use crate::error::{InFile, guard};
use crate::pixels::Page;
use crate::progress::both;
use crate::{Error, Progress, Result};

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
                Format::Svg => {
                    let bytes = portable::as_written(bytes);
                    match PortableSvg::open(&bytes, rendering.dpi)? {
                        Some(portable) => Box::new(portable),
                        None => Box::new(svg::Svg::open(bytes, rendering.dpi)?),
                    }
                }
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
        if png::is_plain(&control)
            && png::is_plain(&test)
            && let Some(control) = Carried::find(&control).in_file(paths[0])?
            && let Some(test) = Carried::find(&test).in_file(paths[1])?
        {
            return Self::carried_pair(paths, [control, test]);
        }
        Ok([
            Self::open(paths[0], control, rendering, progress)?,
            Self::open(paths[1], test, rendering, progress)?,
        ])
    }

    pub fn carried_pair(paths: [&Path; 2], pair: [Carried; 2]) -> Result<[Self; 2]> {
        let [control, test] = Carried::at_finest_sizes(pair);
        Ok([Self::carried(paths[0], control)?, Self::carried(paths[1], test)?])
    }

    pub fn carried(path: &Path, carried: Carried) -> Result<Self> {
        let document = guard(|| carried.open()).in_file(path)?;
        Ok(Self { path: path.to_owned(), document })
    }

    /// The cheap check that a file is whole. A format that gdiff cannot read passes,
    /// unless its name promises one that it can.
    pub fn check_whole(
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

    /// One page of both pictures. They take the quicker renderer only together.
    pub fn pixels_of_pair(pair: &[Self; 2], page: usize) -> Result<[Page<'_>; 2]> {
        match both(pair, |picture| picture.ask(|document| Ok(document.quick_pixels(page))))? {
            [Some(control), Some(test)] => Ok([control, test]),
            _ => both(pair, |picture| picture.pixels(page)),
        }
    }

    pub fn has_drawing(&self) -> bool {
        self.document.has_drawing()
    }

    pub fn drawing(&self, page: usize) -> Result<Drawing> {
        self.ask(|document| document.drawing(page))
    }

    pub fn unseen(&self) -> Result<Vec<Unseen>> {
        self.ask(|document| document.unseen())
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
