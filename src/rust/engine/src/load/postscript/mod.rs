//! PostScript and EPS. The header's comments give the page; Ghostscript draws it.

mod ghostscript;

use std::sync::OnceLock;

use self::ghostscript::{Paper, Rendered};
use super::pdf::Pdf;
use super::{Document, Rendering, ends_with_marker, vector_size};
use crate::drawing::{Drawing, digest};
use crate::pixels::Page;
use crate::{Error, Progress, Result, limits};

/// Starts an EPS file that has a preview image beside its program.
pub const BINARY_EPS: &[u8] = b"\xC5\xD0\xD3\xC6";

/// The larger of A4 and US Letter each way, for a file that names no size.
const ANY_PAPER: [f32; 4] = [0.0, 0.0, 612.0, 842.0];

pub struct PostScript<'a> {
    program: Vec<u8>,
    rendering: Rendering,
    progress: &'a Progress,
    rendered: OnceLock<Result<Rendered>>,
    converted: OnceLock<Result<Pdf>>,
}

impl<'a> PostScript<'a> {
    pub fn open(bytes: Vec<u8>, rendering: &Rendering, progress: &'a Progress) -> Result<Self> {
        let program = program_of(&bytes).ok_or(Error::Truncated)?.to_vec();
        let file = Self {
            program,
            rendering: rendering.clone(),
            progress,
            rendered: OnceLock::new(),
            converted: OnceLock::new(),
        };
        if file.header().any(|line| line.starts_with(b"%%Pages:")) && !file.has_end() {
            return Err(Error::Truncated);
        }
        limits::PAGES.check(file.declared_pages().unwrap_or(0))?;
        file.paper()?;
        Ok(file)
    }

    fn has_end(&self) -> bool {
        ends_with_marker(&self.program, b"%%EOF")
    }

    fn header(&self) -> impl Iterator<Item = &[u8]> {
        lines(&self.program)
            .take_while(|line| line.starts_with(b"%") && !line.starts_with(b"%%EndComments"))
    }

    /// The words of a header comment, or of its value in the trailer if it is deferred there.
    fn comment(&self, key: &str) -> Option<Vec<&str>> {
        let words = |line| {
            Some(
                str::from_utf8(<[u8]>::strip_prefix(line, key.as_bytes())?)
                    .ok()?
                    .split_whitespace()
                    .collect(),
            )
        };
        let found: Vec<&str> = self.header().find_map(words)?;
        if found == ["(atend)"] { lines(&self.program).rev().find_map(words) } else { Some(found) }
    }

    fn numbers(&self, key: &str, skip: usize) -> Vec<f32> {
        let words = self.comment(key).unwrap_or_default();
        words
            .iter()
            .skip(skip)
            .map_while(|word| word.parse().ok().filter(|n: &f32| n.is_finite()))
            .collect()
    }

    fn declared_pages(&self) -> Option<usize> {
        self.numbers("%%Pages:", 0).first().map(|&pages| pages as usize)
    }

    fn is_encapsulated(&self) -> bool {
        self.header().next().is_some_and(|line| memchr::memmem::find(line, b"EPSF").is_some())
    }

    fn is_landscape(&self) -> bool {
        // R's EPS has no such comment, and turns the page in its `bp` procedure.
        let turns = |line: &[u8]| {
            line.starts_with(b"/bp ") && memchr::memmem::find(line, b" 90 rotate").is_some()
        };
        self.comment("%%Orientation:").is_some_and(|words| words == ["Landscape"])
            || lines(&self.program).take(100).any(turns)
    }

    fn paper(&self) -> Result<Paper> {
        let ink = self
            .numbers("%%BoundingBox:", 0)
            .first_chunk()
            .copied()
            .filter(|[l, b, r, t]| l < r && b < t);
        let media =
            self.numbers("%%DocumentMedia:", 1).first_chunk().map(|&[w, h]| [0.0, 0.0, w, h]);
        let [left, bottom, right, top] = match (ink, media) {
            (Some(ink), None) if self.is_encapsulated() => ink,
            (Some([l, b, r, t]), media) => {
                let [_, _, width, height] = media.unwrap_or_default();
                [l.min(0.0), b.min(0.0), r.max(width), t.max(height)]
            }
            (None, media) => media.unwrap_or(ANY_PAPER),
        };
        Ok(Paper {
            size: vector_size(right - left, top - bottom, self.rendering.dpi)?,
            origin: (left, bottom),
            landscape: self.is_landscape(),
            is_fixed: self.is_encapsulated() && ink.is_some(),
        })
    }

    fn rendered(&self) -> Result<&Rendered> {
        let render = || Rendered::new(&self.program, self.paper()?, &self.rendering, self.progress);
        self.rendered.get_or_init(render).as_ref().map_err(Error::clone)
    }
}

fn lines(program: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    program.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty())
}

fn program_of(bytes: &[u8]) -> Option<&[u8]> {
    if !bytes.starts_with(BINARY_EPS) {
        return Some(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start());
    }
    let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    bytes.get(number(4)?..)?.get(..number(8)?)
}

impl Document for PostScript<'_> {
    fn page_count(&self) -> Result<usize> {
        let pages = self.rendered()?.page_count();
        if self.declared_pages().is_some_and(|declared| pages < declared) {
            return Err(Error::damaged("pages are missing"));
        }
        Ok(pages)
    }

    fn pixels(&self, page: usize) -> Result<Page<'_>> {
        self.rendered()?.page(page)
    }

    fn check(&self) -> Result<()> {
        // Without an end marker, only running the program shows that it is whole.
        let is_blank = if self.has_end() { self.is_unused() } else { self.page_count()? == 0 };
        if is_blank { Err(Error::NoPages) } else { Ok(()) }
    }

    fn fingerprint(&self) -> Option<u64> {
        let is_date = |line: &&[u8]| line.starts_with(b"%%CreationDate:");
        let date = self.header().find(is_date).unwrap_or(&self.program[..0]);
        let start = date.as_ptr().addr() - self.program.as_ptr().addr();
        Some(digest(&(&self.program[..start], &self.program[start + date.len()..])))
    }

    fn snapped_text(&self, page: usize) -> Result<Option<Drawing>> {
        let convert = || {
            let bytes =
                ghostscript::to_pdf(&self.program, &self.paper()?, &self.rendering, self.progress)?;
            Pdf::open(bytes, self.rendering.dpi)
        };
        let mut drawing =
            self.converted.get_or_init(convert).as_ref().map_err(Error::clone)?.drawing(page)?;
        drawing.items.retain(|item| item.text().is_some());
        Ok(Some(drawing))
    }

    fn substitutions(&self) -> Vec<String> {
        self.rendered().map(|rendered| rendered.missing_fonts.clone()).unwrap_or_default()
    }

    fn is_unused(&self) -> bool {
        // An EPS file may say "0 pages" and still draw, but R's never do.
        let by_r = self.comment("%%Creator:").is_some_and(|words| words.starts_with(&["R"]));
        self.declared_pages() == Some(0) && (by_r || !self.is_encapsulated())
    }
}
