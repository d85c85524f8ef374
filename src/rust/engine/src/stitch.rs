//! Puts one picture together from parts of screenshots.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::InFile;
use crate::load::{Picture, read};
use crate::pixels::{Encoded, Layout, Page, Size, write_png};
use crate::zlib::Level;
use crate::{Error, Progress, Rendering, Result};

/// A rectangle of a picture file, and its place in the whole. Pairs are across, then down.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tile {
    path: PathBuf,
    from: [usize; 2],
    to: [usize; 2],
    size: [usize; 2],
}

/// Writes a PNG that the tiles fill, each over those before it.
pub fn stitch(tiles: &[Tile], path: &Path, progress: &Progress) -> Result<()> {
    let extent = |axis: usize| tiles.iter().map(|tile| tile.to[axis] + tile.size[axis]).max();
    let size = Size::checked(extent(0).unwrap_or(0), extent(1).unwrap_or(0))?;
    size.check_room(4)?;
    let mut pixels = vec![0; size.area() * 4];
    for tile in tiles {
        tile.paint(&mut pixels, size.width, progress).in_file(&tile.path)?;
    }
    let image = Encoded::from_page(Page::whole(size, Layout::Rgba8, pixels), Level::DEFAULT)?;
    std::fs::write(path, write_png(&image, &[])?).in_file(path)
}

impl Tile {
    fn paint(&self, pixels: &mut [u8], pixels_across: usize, progress: &Progress) -> Result<()> {
        let Self { path, from: [left, top], to: [x, y], size: [width, height] } = self;
        let picture = Picture::open(path, read(path)?, &Rendering::default(), progress)?;
        let mut page = picture.pixels(0)?;
        if left + width > page.size.width || top + height > page.size.height {
            return Err(Error::damaged("it is smaller than the part that it should show"));
        }
        let mut row = vec![0; page.size.width * 4];
        for _ in 0..*top {
            page.read_row(&Layout::Rgba8, &mut row)?;
        }
        for line in pixels.chunks_mut(pixels_across * 4).skip(*y).take(*height) {
            page.read_row(&Layout::Rgba8, &mut row)?;
            line[x * 4..][..width * 4].copy_from_slice(&row[left * 4..][..width * 4]);
        }
        Ok(())
    }
}
