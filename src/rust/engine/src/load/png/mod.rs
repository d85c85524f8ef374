//! PNG. The kinds that graphics devices write are streamed; the `image` crate decodes the rest.

mod chunks;
mod rows;
mod unfilter;
mod viewing;

use std::io::Cursor;
use std::sync::Arc;

use ::png::{BitDepth, ColorType};

pub use self::chunks::{Chunk, chunks};
pub use self::viewing::is_plain;
use super::raster::{self, Frames};
use super::{Document, Unseen};
use crate::pixels::{Layout, Page, Size};
use crate::zlib;
use crate::{Error, Result};

/// No writer packs nothing into more.
const EMPTY_STREAM_BYTES: usize = 32;

pub struct Png {
    bytes: Vec<u8>,
    size: Size,
    /// `None` for a file that cannot be streamed.
    layout: Option<Layout>,
    frames: Frames,
}

impl Png {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let mut packed_length = 0;
        for chunk in chunks(&bytes) {
            let chunk = chunk?;
            packed_length += if &chunk.name == b"IDAT" { chunk.data.len() } else { 0 };
            if chunk.name[0].is_ascii_uppercase() && !chunk.is_intact() {
                return Err(Error::damaged("a checksum is wrong"));
            }
        }
        let mut decoder = ::png::Decoder::new(Cursor::new(&bytes));
        let header = decoder.read_header_info().map_err(Error::damaged)?;
        let size = Size::checked(header.width as usize, header.height as usize)?;
        if packed_length < EMPTY_STREAM_BYTES && !unpacks_to_something(&bytes) {
            return Err(Error::damaged("it has no pixels"));
        }
        let layout = streaming_layout(header, &bytes);
        Ok(Self { bytes, size, layout, frames: Frames::default() })
    }
}

fn unpacks_to_something(file: &[u8]) -> bool {
    let parts = chunks(file).flatten().filter(|chunk| &chunk.name == b"IDAT");
    let packed: Vec<_> = parts.flat_map(|chunk| chunk.data).copied().collect();
    zlib::unpacked_length(zlib::Format::Zlib, &packed).is_ok_and(|length| length > 0)
}

fn streaming_layout(header: &::png::Info, bytes: &[u8]) -> Option<Layout> {
    let before_pixels = || chunks(bytes).flatten().take_while(|chunk| &chunk.name != b"IDAT");
    let find =
        |name: &[u8; 4]| before_pixels().find(|chunk| &chunk.name == name).map(|chunk| chunk.data);
    let is_rearranged = find(b"acTL").is_some() || find(b"eXIf").and_then(viewing::turn).is_some();
    if header.interlaced || header.bit_depth != BitDepth::Eight || is_rearranged {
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

    fn unseen(&self) -> Result<Vec<Unseen>> {
        let mut unseen = viewing::unseen(&self.bytes);
        let names = chunks(&self.bytes).flatten().map(|chunk| chunk.name);
        let before_pixels: Vec<_> = names.take_while(|name| name != b"IDAT").collect();
        if before_pixels.contains(b"acTL") {
            unseen.extend(self.frames.timing(&self.bytes, image::ImageFormat::Png)?);
            // The pixels are then no frame, and only for viewers that do not animate.
            if !before_pixels.contains(b"fcTL") {
                let still = raster::still(&self.bytes, image::ImageFormat::Png);
                let pixels = still.map_err(Error::damaged)?.into_rgba16().into_raw();
                unseen.push(Unseen::setting("the default image", &pixels));
            }
        }
        Ok(unseen)
    }
}
