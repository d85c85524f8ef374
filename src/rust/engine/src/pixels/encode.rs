//! Writes PNG images, a row at a time.

use std::io::{Read, Write};

use super::{Layout, Page, Size};
use crate::zlib::{Format, Level, Reader, Writer};
use crate::{Error, Result};

/// An image being written from the top. Its layout has 8 bits a channel.
pub struct Canvas {
    size: Size,
    layout: Layout,
    deflate: Writer<Vec<u8>>,
}

/// A finished image, as compressed PNG rows.
pub struct Encoded {
    pub size: Size,
    layout: Layout,
    zlib: Vec<u8>,
}

impl Canvas {
    pub fn new(size: Size, layout: Layout, level: Level) -> Self {
        Self { size, layout, deflate: Writer::new(Format::Zlib, level, Vec::new()) }
    }

    pub fn push(&mut self, row: &[u8]) -> Result<()> {
        // Filter 0, none: on flat colour, matches against the row above do as well.
        self.deflate.write_all(&[0])?;
        Ok(self.deflate.write_all(row)?)
    }

    pub fn finish(self) -> Result<Encoded> {
        Ok(Encoded { size: self.size, layout: self.layout, zlib: self.deflate.finish()? })
    }
}

impl Encoded {
    pub fn from_page(mut page: Page, level: Level) -> Result<Self> {
        let mut canvas = Canvas::new(page.size, Layout::Rgba8, level);
        let mut row = vec![0; page.size.width * 4];
        for _ in 0..page.size.height {
            page.read_row(&Layout::Rgba8, &mut row)?;
            canvas.push(&row)?;
        }
        canvas.finish()
    }

    /// Images of one layout, each below the last. Narrow ones are padded with zeros.
    pub fn stack(mut images: Vec<Self>) -> Result<Self> {
        if images.len() <= 1 {
            return images.pop().ok_or(Error::NoPages);
        }
        let width = images.iter().map(|image| image.size.width).max().unwrap_or(0);
        let height = images.iter().map(|image| image.size.height).sum();
        let layout = images[0].layout.clone();
        let mut canvas = Canvas::new(Size { width, height }, layout.clone(), Level::FASTEST);
        for image in &images {
            let mut rows = Reader::new(Format::Zlib, image.zlib.as_slice());
            let mut row = vec![0; 1 + width * layout.bytes()];
            for _ in 0..image.size.height {
                rows.read_exact(&mut row[..=image.size.width * layout.bytes()])?;
                canvas.push(&row[1..])?;
            }
        }
        canvas.finish()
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
