//! The portable PNG: an ordinary image that carries the drawing that it was rendered from.

use super::{PortableSvg, pdf_based};
use crate::Result;
use crate::load::Document;
use crate::load::png::{Chunk, chunks};
use crate::pixels::{Encoded, write_png};
use crate::zlib::{self, Level};

/// Ancillary, private and unsafe to copy, so an editor that changes the pixels drops it.
const CHUNK: [u8; 4] = *b"gdIF";

pub fn has_chunk(file: &[u8]) -> bool {
    format_of(file).is_some()
}

pub(super) fn format_of(file: &[u8]) -> Option<u8> {
    chunks(file).flatten().find(|chunk| chunk.name == CHUNK)?.data.first().copied()
}

/// The drawing in a portable PNG, and its pixels to the inch.
pub enum Carried {
    /// Format 1.
    Pdf(Vec<u8>, u16),
    /// Format 2.
    Svg(Vec<u8>, u16),
}

impl Carried {
    /// The drawing in `file`, if it has one and its pixels are still those drawn from it.
    pub fn find(file: &[u8]) -> Result<Option<Self>> {
        let Some(chunk) =
            chunks(file).flatten().find(|chunk| chunk.name == CHUNK).filter(Chunk::is_intact)
        else {
            return Ok(None);
        };
        let &[format @ (1 | 2), dpi_high, dpi_low, a, b, c, d, ref packed @ ..] = chunk.data else {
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
        let kind = if format == 1 { Self::Pdf } else { Self::Svg };
        let dpi = u16::from_be_bytes([dpi_high, dpi_low]);
        Ok(Some(kind(zlib::unpack(zlib::Format::Zlib, packed)?, dpi)))
    }

    /// The pair with its exact font sizes, where format 1 has a note of them on both sides.
    pub fn at_finest_sizes(mut pair: [Self; 2]) -> [Self; 2] {
        if let [Self::Pdf(control, _), Self::Pdf(test, _)] = &mut pair {
            pdf_based::use_exact_sizes([control, test]);
        }
        pair
    }

    pub(in crate::load) fn open(&self) -> Result<Box<dyn Document>> {
        Ok(match self {
            Self::Pdf(pdf, dpi) => Box::new(pdf_based::open(pdf, *dpi)?),
            Self::Svg(svg, dpi) => Box::new(PortableSvg::open_own(svg, f32::from(*dpi))?),
        })
    }

    pub(super) fn to_png(&self) -> Result<Vec<u8>> {
        let (format, drawing, dpi) = match self {
            Self::Pdf(pdf, dpi) => (1, pdf, dpi),
            Self::Svg(svg, dpi) => (2, svg, dpi),
        };
        let document = self.open()?;
        document.check()?;
        // A higher level would take longer than all the rest of a page.
        let image = Encoded::from_page(document.pixels(0)?, Level::new(2))?;
        let checksum = crc32fast::hash(image.zlib()).to_be_bytes();
        let packed = zlib::pack(drawing);
        let chunk = [&[format][..], &dpi.to_be_bytes(), &checksum, &packed].concat();
        write_png(&image, &[(CHUNK, &chunk)])
    }
}
