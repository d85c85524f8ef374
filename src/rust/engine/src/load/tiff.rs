//! TIFF, with every page.

use std::io::Cursor;

use ::tiff::ColorType;
use ::tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use ::tiff::tags::Tag;

use super::raster::colour;
use super::{Document, Unseen};
use crate::pixels::{Layout, Page, Size};
use crate::{Error, Result, limits};

const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const PREMULTIPLIED: u16 = 1;
const UPRIGHT: u8 = 1;
/// A pixel of CMYK and alpha, at 16 bits.
const MOST_SAMPLE_BYTES: usize = 10;

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

impl From<::tiff::TiffError> for Error {
    fn from(error: ::tiff::TiffError) -> Self {
        match error {
            ::tiff::TiffError::UnsupportedError(what) => {
                Self::Unsupported(format!("this TIFF ({what})"))
            }
            other => Self::damaged(other),
        }
    }
}

pub struct Tiff {
    bytes: Vec<u8>,
    /// For each page, whether its samples index a palette.
    indexed: Vec<bool>,
}

impl Tiff {
    pub fn open(mut bytes: Vec<u8>) -> Result<Self> {
        let mut reader = Decoder::new(Cursor::new(bytes.as_slice()))?;
        let mut indexed = Vec::new();
        let mut palette_directories = Vec::new();
        loop {
            let (width, height) = reader.dimensions()?;
            Size::checked(width as usize, height as usize)?;
            check_extent(&mut reader, bytes.len())?;
            let has_palette =
                reader.find_tag_unsigned(Tag::PhotometricInterpretation)? == Some(PALETTE);
            indexed.push(has_palette);
            palette_directories.extend(reader.ifd_pointer().filter(|_| has_palette));
            limits::PAGES.check(indexed.len())?;
            if !reader.more_images() {
                break;
            }
            reader.next_image()?;
        }
        for directory in palette_directories {
            relabel_as_grey(&mut bytes, directory.0 as usize);
        }
        Ok(Self { bytes, indexed })
    }

    fn reader(&self, page: usize) -> Result<(Reader<'_>, Size)> {
        let mut reader = Decoder::new(Cursor::new(self.bytes.as_slice()))?;
        reader.seek_to_image(page)?;
        let (width, height) = reader.dimensions()?;
        let size = Size::checked(width as usize, height as usize)?;
        // Room for this page and no more, since a tag's stated length is allocated unseen.
        let mut room = Limits::default();
        room.decoding_buffer_size += size.area() * MOST_SAMPLE_BYTES;
        room.intermediate_buffer_size += self.bytes.len();
        Ok((reader.with_limits(room), size))
    }
}

fn check_extent(reader: &mut Reader, file_length: usize) -> Result<()> {
    let (starts, lengths) = match reader.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let (starts, lengths) = (reader.get_tag_u64_vec(starts)?, reader.get_tag_u64_vec(lengths)?);
    if lengths.iter().all(|&length| length == 0) {
        return Err(Error::damaged("it has no pixels"));
    }
    let mut ends =
        starts.into_iter().zip(lengths).map(|(start, length)| start.saturating_add(length));
    if ends.any(|end| end > file_length as u64) { Err(Error::Truncated) } else { Ok(()) }
}

/// The `tiff` crate refuses palette images, but hands over their indices if they pass for grey.
fn relabel_as_grey(bytes: &mut [u8], directory: usize) -> Option<()> {
    let short = if bytes.starts_with(b"II") { u16::to_le_bytes } else { u16::to_be_bytes };
    let entries = bytes.get_mut(directory + 2..)?.as_chunks_mut::<12>().0;
    let tag = short(Tag::PhotometricInterpretation.to_u16());
    let entry = entries
        .iter_mut()
        .take(32)
        .find(|entry| entry[..2] == tag && entry[8..10] == short(PALETTE))?;
    entry[8..10].copy_from_slice(&short(BLACK_IS_ZERO));
    Some(())
}

impl Document for Tiff {
    fn page_count(&self) -> Result<usize> {
        Ok(self.indexed.len())
    }

    fn unseen(&self) -> Result<Vec<Unseen>> {
        let mut unseen = Vec::new();
        for page in 0..self.indexed.len() {
            let (mut reader, _) = self.reader(page)?;
            if let Some(icc) = reader.find_tag(Tag::IccProfile)? {
                unseen.extend(colour::profile(&icc.into_u8_vec()?).map(|part| part.on_page(page)));
            }
            // Many mixtures of ink give one colour on the screen, but not on paper.
            if let ColorType::CMYK(_) | ColorType::CMYKA(_) = reader.colortype()? {
                let mut data = DecodingResult::U8(Vec::new());
                reader.read_image_to_buffer(&mut data)?;
                let samples = data.as_buffer(0);
                unseen
                    .push(Unseen::finer("the mixture of inks", &samples.as_bytes()).on_page(page));
            }
        }
        Ok(unseen)
    }

    fn pixels(&self, page: usize) -> Result<Page<'_>> {
        let (mut reader, size) = self.reader(page)?;
        let colour_type = reader.colortype()?;
        // The samples, and their copy where the layout is a rare one.
        size.check_room(match colour_type {
            ColorType::RGB(8) | ColorType::RGBA(8) => 4,
            _ => 16,
        })?;
        let extra = reader.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or_default();
        let premultiplied = extra.first() == Some(&PREMULTIPLIED);
        let palette =
            self.indexed[page].then(|| reader.get_tag_u16_vec(Tag::ColorMap)).transpose()?;

        let mut data = DecodingResult::U8(Vec::new());
        let planes = reader.read_image_to_buffer(&mut data)?.planes;
        let orientation = reader.find_tag_unsigned(Tag::Orientation)?.unwrap_or(UPRIGHT);
        let is_plain = planes == 1 && orientation == UPRIGHT;
        match (colour_type, data) {
            (ColorType::RGB(8), DecodingResult::U8(data)) if is_plain => {
                Ok(Page::whole(size, Layout::Rgb8, data))
            }
            (ColorType::RGBA(8), DecodingResult::U8(data)) if is_plain && premultiplied => {
                Ok(Page::premultiplied(size, data))
            }
            (ColorType::RGBA(8), DecodingResult::U8(data)) if is_plain => {
                Ok(Page::whole(size, Layout::Rgba8, data))
            }
            (_, data) => {
                let samples = Samples {
                    data,
                    size,
                    planes,
                    colour_type,
                    palette,
                    premultiplied,
                    orientation,
                };
                let unsupported = || {
                    Error::Unsupported(format!(
                        "a TIFF of type {colour_type:?}, or not of unsigned integers"
                    ))
                };
                Ok(Page::whole(
                    samples.shown_size(),
                    Layout::Rgba16,
                    samples.to_rgba16().ok_or_else(unsupported)?,
                ))
            }
        }
    }
}

/// The rarer layouts, read a sample at a time.
struct Samples {
    data: DecodingResult,
    size: Size,
    planes: usize,
    colour_type: ColorType,
    palette: Option<Vec<u16>>,
    premultiplied: bool,
    /// From 1 to 8: which corner of the picture is stored first, and along which edge.
    orientation: u8,
}

impl Samples {
    fn shown_size(&self) -> Size {
        let Size { width, height } = self.size;
        if self.orientation > 4 { Size { width: height, height: width } } else { self.size }
    }

    fn to_rgba16(&self) -> Option<Vec<u8>> {
        let mut out = Vec::with_capacity(self.size.area() * 8);
        for row in 0..self.shown_size().height {
            for column in 0..self.shown_size().width {
                let (x, y) = if self.orientation > 4 { (row, column) } else { (column, row) };
                let x = if matches!(self.orientation, 2 | 3 | 7 | 8) {
                    self.size.width - 1 - x
                } else {
                    x
                };
                let y = if matches!(self.orientation, 3 | 4 | 6 | 7) {
                    self.size.height - 1 - y
                } else {
                    y
                };
                out.extend(self.colour(x, y)?.map(u16::to_ne_bytes).as_flattened());
            }
        }
        Some(out)
    }

    fn colour(&self, x: usize, y: usize) -> Option<[u16; 4]> {
        const FULL: u16 = u16::MAX;
        if let Some(palette) = &self.palette {
            let index = usize::from(self.sample(x, y, 0)?);
            let channel = |n: usize| palette.get(n * palette.len() / 3 + index).copied();
            return Some([channel(0)?, channel(1)?, channel(2)?, FULL]);
        }
        let scale = FULL / (FULL >> 16u8.checked_sub(self.colour_type.bit_depth())?.min(15));
        let level = |channel| Some(self.sample(x, y, channel)? * scale);
        let [red, green, blue, alpha] = match self.colour_type {
            ColorType::Gray(_) => [level(0)?, level(0)?, level(0)?, FULL],
            ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => {
                [level(0)?, level(0)?, level(0)?, level(1)?]
            }
            ColorType::RGB(_) => [level(0)?, level(1)?, level(2)?, FULL],
            ColorType::RGBA(_) => [level(0)?, level(1)?, level(2)?, level(3)?],
            ColorType::CMYK(_) | ColorType::CMYKA(_) => {
                let paper = u32::from(FULL - level(3)?);
                let light = |ink| Some((u32::from(FULL - level(ink)?) * paper / 65535) as u16);
                let has_alpha = matches!(self.colour_type, ColorType::CMYKA(_));
                return Some([
                    light(0)?,
                    light(1)?,
                    light(2)?,
                    if has_alpha { level(4)? } else { FULL },
                ]);
            }
            _ => return None,
        };
        let divisor = u32::from(if self.premultiplied { alpha.max(1) } else { FULL });
        let straight = |value: u16| (u32::from(value) * 65535 / divisor).min(65535) as u16;
        Some([straight(red), straight(green), straight(blue), alpha])
    }

    fn sample(&self, x: usize, y: usize, channel: usize) -> Option<u16> {
        let Size { width, height } = self.size;
        let channels = usize::from(self.colour_type.num_samples());
        let (row, row_length, column) = match self.planes {
            1 => (y, width * channels, x * channels + channel),
            _ => (channel * height + y, width, x),
        };
        match (&self.data, usize::from(self.colour_type.bit_depth())) {
            (DecodingResult::U16(data), 16) => data.get(row * row_length + column).copied(),
            (DecodingResult::U8(data), bits @ (1 | 2 | 4 | 8)) => {
                let byte = data.get(row * (row_length * bits).div_ceil(8) + column * bits / 8)?;
                Some(u16::from((byte << (column * bits % 8)) >> (8 - bits)))
            }
            _ => None,
        }
    }
}
