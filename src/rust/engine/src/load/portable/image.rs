//! A raster's cells, to and from the PNG that an SVG holds.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::scene::Image;
use crate::drawing::geometry::{self, Affine};
use crate::load::Document;
use crate::load::png::Png;
use crate::pixels::{Encoded, Layout, Page, Size, write_png};
use crate::zlib::Level;
use crate::{Error, Result};

impl Image {
    pub fn new(size: Size, rgba: &[u8], transform: Affine, interpolate: bool) -> Result<Self> {
        let pixels = Encoded::from_page(Page::whole(size, Layout::Rgba8, rgba), Level::DEFAULT)?;
        let encoded = STANDARD.encode(write_png(&pixels, &[])?);
        let cells = geometry::Size::new(size.width as f64, size.height as f64);
        Ok(Self { encoded, cells, transform, interpolate })
    }

    /// The size, and the cells as RGBA.
    pub fn decode(&self) -> Result<(Size, Vec<u8>)> {
        let file = Png::open(STANDARD.decode(&self.encoded).map_err(Error::damaged)?)?;
        let mut page = file.pixels(0)?;
        let size = page.size;
        if geometry::Size::new(size.width as f64, size.height as f64) != self.cells {
            return Err(Error::damaged("an image in it has another size than it states"));
        }
        size.check_room(4)?;
        let mut rgba = vec![0; 4 * size.area()];
        for row in rgba.chunks_mut(4 * size.width) {
            page.read_row(&Layout::Rgba8, row)?;
        }
        Ok((size, rgba))
    }
}
