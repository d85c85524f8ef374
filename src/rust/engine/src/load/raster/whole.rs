//! The cheap check that a JPEG, BMP, GIF or WebP file has pixel data, and reaches its end.

use image::ImageFormat;
use memchr::memmem::rfind;

use crate::{Error, Result};

pub fn check(bytes: &[u8], format: ImageFormat) -> Result<()> {
    let has_pixels = match format {
        ImageFormat::Bmp => bmp(bytes),
        ImageFormat::WebP => webp(bytes),
        ImageFormat::Gif => gif(bytes),
        _ => jpeg(bytes),
    };
    match has_pixels {
        None => Err(Error::Truncated),
        Some(false) => Err(Error::damaged("it has no pixels")),
        Some(true) => Ok(()),
    }
}

// Each of these tells whether the file has pixel data, or gives `None` if it ends too soon.

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn bmp(bytes: &[u8]) -> Option<bool> {
    bytes.get(..number(bytes, 2)? as usize)?;
    let pixels = bytes.get(number(bytes, 10)? as usize..)?;
    // The oldest header has another layout, and run lengths leave the size open.
    if !pixels.is_empty() && number(bytes, 14)? >= 40 && matches!(number(bytes, 30)?, 0 | 3) {
        let side = |at| Some(number(bytes, at)?.cast_signed().unsigned_abs() as usize);
        let row_bits = side(18)? * (number(bytes, 26)? >> 16) as usize;
        pixels.get(..row_bits.div_ceil(8) * side(22)?)?;
    }
    Some(!pixels.is_empty())
}

fn webp(bytes: &[u8]) -> Option<bool> {
    let mut chunks = bytes.get(12..number(bytes, 4)? as usize + 8)?;
    while let Some(length) = number(chunks, 4).map(|length| length as usize) {
        let header = match &chunks[..4] {
            b"VP8L" => 5,
            b"VP8 " => 10,
            b"ANMF" => 16,
            _ => usize::MAX,
        };
        if length > header {
            return Some(true);
        }
        chunks = chunks.get(8 + length.next_multiple_of(2)..)?;
    }
    Some(false)
}

/// Walks the blocks, since anything may follow the last one.
fn gif(bytes: &[u8]) -> Option<bool> {
    let palette = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    let mut rest = bytes.get(13 + palette(*bytes.get(10)?)..)?;
    let mut has_pixels = false;
    loop {
        rest = match rest.first()? {
            b';' => return Some(has_pixels),
            b'!' => rest.get(2..)?,
            b',' => {
                let data = rest.get(11 + palette(*rest.get(9)?)..)?;
                has_pixels |= *data.first()? > 0;
                data
            }
            _ => return None,
        };
        while let Some((&length @ 1.., data)) = rest.split_first() {
            rest = data.get(length.into()..)?;
        }
        rest = rest.get(1..)?;
    }
}

fn jpeg(bytes: &[u8]) -> Option<bool> {
    // A thumbnail has an end marker too, but before the last scan starts.
    let scan = bytes.get(rfind(bytes, b"\xFF\xDA")? + 2..rfind(bytes, b"\xFF\xD9")?)?;
    // A true header has at most 14 bytes. The marker's bytes may also be chance, in trailing data.
    let header = usize::from(u16::from_be_bytes(*scan.first_chunk()?));
    Some(header > 14 || scan.len() > header)
}
