//! Writes PNG images, a row at a time.

use std::io::{Read, Write};

use super::{Layout, Page, Size};
use crate::zlib::{Format, Level, Reader, SparseWriter, Writer};
use crate::{Error, Result};

/// PNG's filters: a row as it is, or less the row above.
const UNFILTERED: u8 = 0;
const UP: u8 = 2;

/// An image of flat colours being written from the top, quickly. Its layout has 8 bits a channel.
pub struct Canvas {
    size: Size,
    layout: Layout,
    deflate: SparseWriter<Vec<u8>>,
    above: Vec<u8>,
    /// The next row's filter, and room for its bytes.
    filtered: Vec<u8>,
}

/// A finished image, as compressed PNG rows.
pub struct Encoded {
    pub size: Size,
    layout: Layout,
    zlib: Vec<u8>,
}

impl Canvas {
    pub fn new(size: Size, layout: Layout) -> Result<Self> {
        let above = vec![0; size.width * layout.bytes()];
        // The first row refers to no other, so that images can be stacked.
        let filtered = vec![UNFILTERED; 1 + above.len()];
        Ok(Self { size, layout, deflate: SparseWriter::new(Vec::new())?, above, filtered })
    }

    pub fn push(&mut self, row: &[u8]) -> Result<()> {
        for ((out, above), &byte) in self.filtered[1..].iter_mut().zip(&mut self.above).zip(row) {
            *out = byte.wrapping_sub(std::mem::replace(above, byte));
        }
        self.deflate.write_data(&self.filtered)?;
        self.filtered[0] = UP;
        Ok(())
    }

    pub fn finish(self) -> Result<Encoded> {
        Ok(Encoded { size: self.size, layout: self.layout, zlib: self.deflate.finish()? })
    }
}

impl Encoded {
    pub fn from_page(mut page: Page, level: Level) -> Result<Self> {
        let mut deflate = Writer::new(Format::Zlib, level, Vec::new());
        // With no filter, matches against the row above do as well on flat colour.
        let mut row = vec![UNFILTERED; 1 + page.size.width * 4];
        for _ in 0..page.size.height {
            page.read_row(&Layout::Rgba8, &mut row[1..])?;
            deflate.write_all(&row)?;
        }
        Ok(Self { size: page.size, layout: Layout::Rgba8, zlib: deflate.finish()? })
    }

    /// Images of one layout, each below the last. Narrow ones are padded with zeros.
    pub fn stack(mut images: Vec<Self>) -> Result<Self> {
        if images.len() <= 1 {
            return images.pop().ok_or(Error::NoPages);
        }
        let width = images.iter().map(|image| image.size.width).max().unwrap_or(0);
        let height = images.iter().map(|image| image.size.height).sum();
        let layout = images[0].layout.clone();
        let mut deflate = SparseWriter::new(Vec::new())?;
        for image in &images {
            let mut rows = Reader::new(Format::Zlib, image.zlib.as_slice());
            let mut row = vec![0; 1 + width * layout.bytes()];
            for _ in 0..image.size.height {
                rows.read_exact(&mut row[..=image.size.width * layout.bytes()])?;
                deflate.write_data(&row)?;
            }
        }
        Ok(Self { size: Size { width, height }, layout, zlib: deflate.finish()? })
    }

    pub fn zlib(&self) -> &[u8] {
        &self.zlib
    }
}

/// The PNG file of `image`, with `extra` chunks after its pixels.
pub fn write_png(image: &Encoded, extra: &[([u8; 4], &[u8])]) -> Result<Vec<u8>> {
    let mut file = Vec::with_capacity(image.zlib.len() + 256);
    let mut encoder =
        png::Encoder::new(&mut file, image.size.width as u32, image.size.height as u32);
    match &image.layout {
        Layout::Indexed(palette) => {
            let used = palette.iter().take_while(|colour| colour[3] != 0);
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(used.flat_map(|colour| &colour[..3]).copied().collect::<Vec<_>>());
        }
        Layout::Rgb8 => encoder.set_color(png::ColorType::Rgb),
        Layout::Rgba8 | Layout::Rgba16 => encoder.set_color(png::ColorType::Rgba),
    }
    let mut writer = encoder.write_header().map_err(Error::damaged)?;
    for (name, data) in [(*b"IDAT", image.zlib.as_slice())].iter().chain(extra) {
        writer.write_chunk(png::chunk::ChunkType(*name), data).map_err(Error::damaged)?;
    }
    drop(writer);
    Ok(file)
}
