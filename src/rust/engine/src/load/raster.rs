//! JPEG, BMP, GIF, WebP and the rarer kinds of PNG. Each frame of an animation is a page.

use std::io::Cursor;
use std::sync::OnceLock;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use super::Document;
use crate::pixels::{Layout, Page, Size};
use crate::{Error, Result, limits};

pub struct Raster {
    bytes: Vec<u8>,
    format: ImageFormat,
    frames: Frames,
}

impl Raster {
    pub fn open(bytes: Vec<u8>, format: ImageFormat) -> Result<Self> {
        stated_size(&bytes, format)?;
        if !reaches_its_end(&bytes, format).unwrap_or(false) {
            return Err(Error::Truncated);
        }
        Ok(Self { bytes, format, frames: Frames::default() })
    }
}

/// The size in an image's header, if it is within the limits.
pub fn stated_size(bytes: &[u8], format: ImageFormat) -> Result<Size> {
    let (width, height) = decoder(bytes, format).map_err(Error::damaged)?.dimensions();
    Size::checked(width as usize, height as usize)
}

fn reaches_its_end(bytes: &[u8], format: ImageFormat) -> Option<bool> {
    let length_at = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    Some(match format {
        ImageFormat::Bmp => length_at(2)? <= bytes.len(),
        ImageFormat::WebP => length_at(4)? <= bytes.len().checked_sub(8)?,
        ImageFormat::Gif => bytes.ends_with(b"\0;"),
        // A thumbnail has an end marker too, but before the last scan starts.
        _ => {
            memchr::memmem::rfind(bytes, b"\xFF\xD9")? > memchr::memmem::rfind(bytes, b"\xFF\xDA")?
        }
    })
}

impl Document for Raster {
    fn page_count(&self) -> Result<usize> {
        self.frames.count(&self.bytes, self.format)
    }

    fn pixels(&self, page: usize) -> Result<Page<'_>> {
        self.frames.page(&self.bytes, self.format, page)
    }
}

/// The frames of a file, decoded when first asked for.
#[derive(Default)]
pub struct Frames(OnceLock<Result<Vec<DynamicImage>>>);

impl Frames {
    fn all(&self, bytes: &[u8], format: ImageFormat) -> Result<&[DynamicImage]> {
        self.0.get_or_init(|| decode(bytes, format)).as_deref().map_err(Error::clone)
    }

    pub fn count(&self, bytes: &[u8], format: ImageFormat) -> Result<usize> {
        Ok(self.all(bytes, format)?.len())
    }

    pub fn page(&self, bytes: &[u8], format: ImageFormat, page: usize) -> Result<Page<'_>> {
        let frame = &self.all(bytes, format)?[page];
        let size = Size::checked(frame.width() as usize, frame.height() as usize)?;
        let layout = match frame {
            DynamicImage::ImageRgb8(_) => Layout::Rgb8,
            DynamicImage::ImageRgba8(_) => Layout::Rgba8,
            _ => Layout::Rgba16,
        };
        Ok(Page::whole(size, layout, frame.as_bytes()))
    }
}

fn decoder(bytes: &[u8], format: ImageFormat) -> ImageResult<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    reader.into_decoder()
}

fn decode(bytes: &[u8], format: ImageFormat) -> Result<Vec<DynamicImage>> {
    let colour = decoder(bytes, format).map_err(Error::damaged)?.color_type();
    // As decoded, and again with all its channels.
    let pixel_bytes = colour.bytes_per_pixel() + 4 * sample_bytes(colour);
    stated_size(bytes, format)?.check_room(pixel_bytes.into())?;
    if format == ImageFormat::Jpeg {
        refuse_damaged_jpeg(bytes)?;
    }
    let Some(animation) = animation(bytes, format).map_err(Error::damaged)? else {
        return Ok(vec![still(bytes, format).map_err(Error::damaged)?]);
    };
    let mut frames = Vec::new();
    let mut pixels = 0;
    for frame in animation {
        let frame = frame.map_err(Error::damaged)?.into_buffer();
        pixels += frame.len() / 4;
        limits::ANIMATION_PIXELS.check(pixels)?;
        limits::PAGES.check(frames.len() + 1)?;
        frames.push(frame.into());
    }
    Ok(frames)
}

/// The `image` crate fills a damaged scan with grey, and says nothing.
fn refuse_damaged_jpeg(bytes: &[u8]) -> Result<()> {
    let options = zune_core::options::DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let cursor = zune_core::bytestream::ZCursor::new(bytes);
    zune_jpeg::JpegDecoder::new_with_options(cursor, options)
        .decode()
        .map(drop)
        .map_err(Error::damaged)
}

fn animation(bytes: &[u8], format: ImageFormat) -> ImageResult<Option<image::Frames<'_>>> {
    let cursor = Cursor::new(bytes);
    Ok(match format {
        ImageFormat::Gif => Some(GifDecoder::new(cursor)?.into_frames()),
        ImageFormat::WebP => {
            Some(WebPDecoder::new(cursor)?).filter(|d| d.has_animation()).map(|d| d.into_frames())
        }
        ImageFormat::Png => {
            let decoder = PngDecoder::new(cursor)?;
            if decoder.is_apng()? { Some(decoder.apng()?.into_frames()) } else { None }
        }
        _ => None,
    })
}

fn still(bytes: &[u8], format: ImageFormat) -> ImageResult<DynamicImage> {
    let mut decoder = decoder(bytes, format)?;
    // Viewers turn a photograph by its Exif tag, but not a PNG.
    let orientation = if format == ImageFormat::Png {
        Orientation::NoTransforms
    } else {
        decoder.orientation()?
    };
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let colour = image.color();
    Ok(match (sample_bytes(colour), colour.has_alpha()) {
        (1, false) => image.into_rgb8().into(),
        (1, true) => image.into_rgba8().into(),
        _ => image.into_rgba16().into(),
    })
}

fn sample_bytes(colour: image::ColorType) -> u8 {
    colour.bytes_per_pixel() / colour.channel_count()
}
