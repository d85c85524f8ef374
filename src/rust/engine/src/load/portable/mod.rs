//! The portable device's files. `docs/formats.md` describes them.
//!
//! ```text
//! display list ─▶ scene ─▶ SVG ─▶ scene ─▶ pixels, and the PNG that carries the SVG
//!   (recording)     (write)  (parse)  └──▶ drawing (reader)
//! ```

mod carried;
mod compose;
mod display_list;
mod image;
mod markup;
pub mod note;
mod parse;
pub mod pdf_based;
mod reader;
mod recording;
mod render;
mod scene;
#[cfg(test)]
mod tests;
mod text;
mod user_font;
mod write;

pub use self::carried::{Carried, has_chunk};
use self::scene::Scene;
use super::{Document, vector_size};
use crate::drawing::Drawing;
use crate::pixels::{Page, Size};
use crate::{Error, Result};

/// A page as the recorder left it.
pub struct Recorded {
    pub svg: Vec<u8>,
    /// The pixels to the inch of its PNG.
    pub dpi: u16,
}

impl Recorded {
    /// `None` for a file that is not a display list.
    pub fn read(file: &[u8]) -> Result<Option<Self>> {
        if !file.starts_with(display_list::SIGNATURE) {
            return Ok(None);
        }
        let (scene, dpi) = recording::read(file)?;
        Ok(Some(Self { svg: write::write(&scene), dpi }))
    }

    pub fn into_png(self) -> Result<Vec<u8>> {
        Carried::Svg(self.svg, self.dpi).to_png()
    }
}

/// A portable SVG without what an editor, git or a snapshot adds to it. Any other file stays.
pub fn as_written(mut file: Vec<u8>) -> Vec<u8> {
    const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
    let start = if file.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    if file[start..].starts_with(write::START.as_bytes()) {
        file.drain(..start);
        file.truncate(note::svg_length(&file));
        if memchr::memchr(b'\r', &file).is_some() {
            let mut lines = file.split(|&byte| byte == b'\n');
            let without_return = |line: &[u8]| line.strip_suffix(b"\r").unwrap_or(line).to_vec();
            file = lines.by_ref().map(without_return).collect::<Vec<_>>().join(&b'\n');
        }
    }
    file
}

/// A portable SVG. One that was edited is left to the reader of any other SVG.
pub(super) struct PortableSvg {
    scene: Scene,
    size: Size,
    dpi: f32,
}

impl PortableSvg {
    /// `file` is [`as_written`].
    pub fn open(file: &[u8], dpi: f32) -> Result<Option<Self>> {
        let scene = file.starts_with(write::START.as_bytes()).then(|| parse::parse(file));
        let Some(scene) = scene.flatten() else { return Ok(None) };
        let size = vector_size(scene.size.width as f32, scene.size.height as f32, dpi)?;
        Ok(Some(Self { scene, size, dpi }))
    }

    fn open_own(file: &[u8], dpi: f32) -> Result<Self> {
        Self::open(file, dpi)?.ok_or_else(|| Error::damaged("its drawing cannot be read"))
    }
}

impl Document for PortableSvg {
    fn page_count(&self) -> Result<usize> {
        Ok(1)
    }

    fn pixels(&self, _page: usize) -> Result<Page<'_>> {
        let pixels = render::render(&self.scene, self.size, f64::from(self.dpi) / 72.0)?;
        Ok(Page::premultiplied(self.size, pixels))
    }

    fn has_drawing(&self) -> bool {
        true
    }

    fn drawing(&self, _page: usize) -> Result<Drawing> {
        reader::read(&self.scene)
    }
}
