//! Paints difference images.

use std::sync::Arc;

use multiversion::multiversion;

use super::Style;
use super::metric::Mark;
use crate::Result;
use crate::pixels::{Band, Canvas, Colour, Encoded, Layout, Palette, Size, same_bytes, to_bytes};

/// The highlight palette: greys from white down, then the two marks. Few greys compress well.
const SHADES: u8 = 8;
const AMBER: u8 = SHADES - 1 + Mark::SPARED;
const RED: u8 = SHADES - 1 + Mark::CHANGED;

pub struct Painter {
    style: Style,
    canvas: Canvas,
    row: Vec<u8>,
    /// The shade of each colour in the control's palette, if it has one.
    palette_shades: Option<[u8; 256]>,
}

impl Painter {
    pub fn new(size: Size, style: Style) -> Result<Self> {
        let layout = if style == Style::Highlight {
            Layout::Indexed(Arc::new(highlight_palette()))
        } else {
            Layout::Rgb8
        };
        let row = vec![0; size.width * layout.bytes()];
        Ok(Self { style, canvas: Canvas::new(size, layout)?, row, palette_shades: None })
    }

    pub fn all_changed(size: Size, style: Style) -> Result<Encoded> {
        let mut painter = Self::new(size, style)?;
        painter.row.fill(if style == Style::Highlight { RED } else { u8::MAX });
        (0..size.height).try_for_each(|_| painter.canvas.push(&painter.row))?;
        painter.finish()
    }

    /// Adds row `y`. `marks` is empty if it has no change within the pages' overlap.
    pub fn paint(&mut self, bands: &[Band; 2], y: usize, marks: &[u8]) -> Result<()> {
        let widths =
            bands.each_ref().map(|band| if y < band.size.height { band.size.width } else { 0 });
        let (shared, either) = (widths[0].min(widths[1]), widths[0].max(widths[1]));
        if self.style == Style::Highlight {
            self.fade(&bands[0], y, shared);
            overlay(marks, &mut self.row);
            self.row[shared..either].fill(RED);
            self.row[either..].fill(0);
        } else {
            self.row.fill(0);
            self.row[3 * shared..3 * either].fill(u8::MAX);
            for x in Mark::positions(marks, |mark| mark != Mark::SAME) {
                self.row.as_chunks_mut().0[x] =
                    combine(self.style, bands[0].colour(x, y), bands[1].colour(x, y));
            }
        }
        self.canvas.push(&self.row)
    }

    fn fade(&mut self, band: &Band, y: usize, width: usize) {
        let (source, out) = (band.row(y), &mut self.row[..width]);
        match &band.layout {
            Layout::Indexed(palette) => {
                let shades = self.palette_shades.get_or_insert_with(|| palette.map(shade));
                out.iter_mut()
                    .zip(source)
                    .for_each(|(out, &index)| *out = shades[usize::from(index)]);
            }
            Layout::Rgb8 => shade_rgb(source, out),
            Layout::Rgba8 => shade_rgba(source, out),
            Layout::Rgba16 => out
                .iter_mut()
                .enumerate()
                .for_each(|(x, out)| *out = shade(to_bytes(band.colour(x, y)))),
        }
    }

    pub fn finish(self) -> Result<Encoded> {
        self.canvas.finish()
    }
}

fn highlight_palette() -> Palette {
    std::array::from_fn(|index| match index as u8 {
        shade @ ..SHADES => [255 - 12 * shade, 255 - 12 * shade, 255 - 12 * shade, 255],
        AMBER => [255, 190, 0, 255],
        RED => [255, 0, 0, 255],
        _ => [0; 4],
    })
}

/// How dark a pixel is over white.
#[inline(always)]
fn shade([red, green, blue, alpha]: [u8; 4]) -> u8 {
    let lightness = (u16::from(red) + 2 * u16::from(green) + u16::from(blue)) / 4;
    ((255 - lightness) * u16::from(alpha) / (u16::MAX / u16::from(SHADES) + 1)) as u8
}

#[multiversion(targets("x86_64+avx2", "x86_64+ssse3"))]
fn shade_rgb(source: &[u8], out: &mut [u8]) {
    const BLOCK: usize = 32;
    let opaque = |&[red, green, blue]: &[u8; 3]| shade([red, green, blue, 255]);
    let (blocks, rest) = source[..3 * out.len()].as_chunks().0.as_chunks::<BLOCK>();
    let (out_blocks, out_rest) = out.as_chunks_mut::<BLOCK>();
    for (out, block) in out_blocks.iter_mut().zip(blocks) {
        // Most of a plot is white.
        if same_bytes(block.as_flattened(), &[255; 3 * BLOCK]) {
            *out = [0; BLOCK];
        } else {
            out.iter_mut().zip(block).for_each(|(out, pixel)| *out = opaque(pixel));
        }
    }
    out_rest.iter_mut().zip(rest).for_each(|(out, pixel)| *out = opaque(pixel));
}

#[multiversion(targets("x86_64+avx2"))]
fn shade_rgba(source: &[u8], out: &mut [u8]) {
    for (out, pixel) in out.iter_mut().zip(source.as_chunks().0) {
        *out = shade(u32::from_le_bytes(*pixel).to_le_bytes());
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn overlay(marks: &[u8], row: &mut [u8]) {
    for (pixel, &mark) in row.iter_mut().zip(marks) {
        *pixel = if mark == Mark::SAME { *pixel } else { SHADES - 1 + mark };
    }
}

/// A change of alpha has no channel of its own here, so it shows in all three.
fn combine(style: Style, control: Colour, test: Colour) -> [u8; 3] {
    let channel = |i: usize| {
        let difference =
            if style == Style::Xor { control[i] ^ test[i] } else { control[i].abs_diff(test[i]) };
        difference.div_ceil(257) as u8
    };
    std::array::from_fn(|i| channel(i).max(channel(3)))
}
