//! The portable PNG: an ordinary image that carries the PDF it was rendered from.
//! `docs/formats.md` describes the chunk.

mod sizes;
mod unicode;

use sirocco::deflate::Level;

use super::pdf::Pdf;
use super::png::{Chunk, chunks};
use super::{Document, unpack};
use crate::Result;
use crate::pixels::{Encoded, write_png};

/// Ancillary, private and unsafe to copy, so an editor that changes the pixels drops it.
const CHUNK: [u8; 4] = *b"gdIF";
const FORMAT: u8 = 1;

pub fn has_chunk(file: &[u8]) -> bool {
    chunks(file).flatten().any(|chunk| chunk.name == CHUNK)
}

/// The drawing in a portable PNG.
pub struct Carried {
    /// One page from R's `pdf()`, uncompressed, with its strings in UTF-8.
    pdf: Vec<u8>,
    dpi: u16,
}

impl Carried {
    pub fn new(mut pdf: Vec<u8>, dpi: u16) -> Self {
        blank_out_dates(&mut pdf);
        sizes::hide_notes(&mut pdf);
        Self { pdf, dpi }
    }

    /// The drawing in `file`, if it has one and its pixels are still those drawn from it.
    pub fn find(file: &[u8]) -> Result<Option<Self>> {
        let Some(chunk) =
            chunks(file).flatten().find(|chunk| chunk.name == CHUNK).filter(Chunk::is_intact)
        else {
            return Ok(None);
        };
        let &[FORMAT, dpi_high, dpi_low, a, b, c, d, ref packed @ ..] = chunk.data else {
            return Ok(None);
        };
        let mut pixels = crc32fast::Hasher::new();
        for chunk in chunks(file) {
            let chunk = chunk?;
            match &chunk.name {
                b"IDAT" => pixels.update(chunk.data),
                b"IHDR" if !chunk.is_intact() => return Ok(None),
                _ => {}
            }
        }
        if pixels.finalize() != u32::from_be_bytes([a, b, c, d]) {
            return Ok(None);
        }
        Ok(Some(Self {
            pdf: unpack(sirocco::Format::Zlib, packed)?,
            dpi: u16::from_be_bytes([dpi_high, dpi_low]),
        }))
    }

    /// The pair with its exact font sizes, if both have a note of them.
    pub fn at_finest_sizes(mut pair: [Self; 2]) -> [Self; 2] {
        if pair.iter().all(|carried| sizes::has_notes(&carried.pdf)) {
            pair.iter_mut().for_each(|carried| sizes::apply_notes(&mut carried.pdf));
        }
        pair
    }

    pub(super) fn open(&self) -> Result<Pdf> {
        Pdf::open(unicode::with_utf8_fonts(&self.pdf)?, self.dpi.into())
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let document = self.open()?;
        document.check()?;
        let image = Encoded::from_page(document.pixels(0)?, Level::DEFAULT)?;
        let header =
            [&[FORMAT][..], &self.dpi.to_be_bytes(), &crc32fast::hash(image.zlib()).to_be_bytes()]
                .concat();
        let chunk =
            [header, sirocco::compress(sirocco::Format::Zlib, Level::DEFAULT, &self.pdf)].concat();
        write_png(&image, &[(CHUNK, &chunk)])
    }
}

/// Overwrites in place, because the rest of the file is found by its offsets.
fn blank_out_dates(pdf: &mut [u8]) {
    let header = memchr::memmem::find(pdf, b"endobj").unwrap_or(0);
    for line in pdf[..header].split_mut(|&byte| byte == b'\n') {
        if [&b"/CreationDate"[..], b"/ModDate", b"/Producer"]
            .iter()
            .any(|key| line.starts_with(key))
        {
            line.fill(b' ');
        }
    }
}
