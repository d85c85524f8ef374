//! PNG. The kinds that graphics devices write are streamed; the `image` crate decodes the rest.

mod chunks;
mod rows;
mod unfilter;

use std::io::Cursor;
use std::sync::Arc;

use ::png::{BitDepth, ColorType};

pub use self::chunks::{Chunk, chunks};
use super::Document;
use super::raster::Frames;
use crate::pixels::{Layout, Page, Size};
use crate::{Error, Result};

pub struct Png {
    bytes: Vec<u8>,
    size: Size,
    /// `None` for a file that cannot be streamed.
    layout: Option<Layout>,
    frames: Frames,
}

impl Png {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let mut has_pixels = false;
        for chunk in chunks(&bytes) {
            let chunk = chunk?;
            has_pixels |= &chunk.name == b"IDAT";
            if chunk.name[0].is_ascii_uppercase() && !chunk.is_intact() {
                return Err(Error::damaged("a checksum is wrong"));
            }
        }
        let mut decoder = ::png::Decoder::new(Cursor::new(&bytes));
        let header = decoder.read_header_info().map_err(Error::damaged)?;
        let size = Size::checked(header.width as usize, header.height as usize)?;
        if !has_pixels {
            return Err(Error::damaged("it has no pixels"));
        }
        let layout = streaming_layout(header, &bytes);
        Ok(Self { bytes, size, layout, frames: Frames::default() })
    }
}

fn streaming_layout(header: &::png::Info, bytes: &[u8]) -> Option<Layout> {
    let before_pixels = || chunks(bytes).flatten().take_while(|chunk| &chunk.name != b"IDAT");
    let find =
        |name: &[u8; 4]| before_pixels().find(|chunk| &chunk.name == name).map(|chunk| chunk.data);
    if header.interlaced || header.bit_depth != BitDepth::Eight || find(b"acTL").is_some() {
        return None;
    }
    match (header.color_type, find(b"tRNS")) {
        (ColorType::Rgb, None) => Some(Layout::Rgb8),
        (ColorType::Rgba, _) => Some(Layout::Rgba8),
        (ColorType::Grayscale, None) => Some(Layout::Indexed(Arc::new(std::array::from_fn(|i| {
            [i as u8, i as u8, i as u8, 255]
        })))),
        (ColorType::Indexed, alphas) => {
            let colours = find(b"PLTE")?.as_chunks::<3>().0;
            Some(Layout::Indexed(Arc::new(std::array::from_fn(|i| {
                let [red, green, blue] = colours.get(i).copied().unwrap_or_default();
                [red, green, blue, alphas.and_then(|alphas| alphas.get(i)).copied().unwrap_or(255)]
            }))))
        }
        _ => None,
    }
}

impl Document for Png {
    fn page_count(&self) -> Result<usize> {
        match self.layout {
            Some(_) => Ok(1),
            None => self.frames.count(&self.bytes, image::ImageFormat::Png),
        }
    }

    fn pixels(&self, page: usize) -> Result<Page<'_>> {
        let Some(layout) = &self.layout else {
            return self.frames.page(&self.bytes, image::ImageFormat::Png, page);
        };
        let packed = chunks(&self.bytes).flatten().filter(|chunk| &chunk.name == b"IDAT");
        let rows =
            rows::PngRows::new(packed.map(|chunk| chunk.data).collect(), self.size, layout.bytes());
        Ok(Page::streamed(self.size, layout.clone(), rows))
    }
}
