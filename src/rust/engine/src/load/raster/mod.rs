//! JPEG, BMP, GIF, WebP and the rarer kinds of PNG. Each frame of an animation is a page.

pub mod colour;
mod whole;

use std::io::Cursor;
use std::sync::OnceLock;
use std::time::Duration;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::{LoopCount, Orientation};
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use super::{Document, Unseen};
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
        whole::check(&bytes, format)?;
        Ok(Self { bytes, format, frames: Frames::default() })
    }
}

/// The size in an image's header, if it is within the limits.
pub fn stated_size(bytes: &[u8], format: ImageFormat) -> Result<Size> {
    let (width, height) = decoder(bytes, format).map_err(Error::damaged)?.dimensions();
    Size::checked(width as usize, height as usize)
}

/// Whether a viewer shows just the stored pixels, with no turn, animation or change of colour.
pub fn is_plain(bytes: &[u8], format: ImageFormat) -> bool {
    let has_hints = || -> ImageResult<bool> {
        let mut decoder = decoder(bytes, format)?;
        Ok(decoder.icc_profile()?.is_some()
            || decoder.orientation()? != Orientation::NoTransforms
            || animation(bytes, format)?.is_some_and(|mut found| found.frames.nth(1).is_some()))
    };
    match format {
        ImageFormat::Png => super::png::is_plain(bytes),
        _ => has_hints().is_ok_and(|has_hints| !has_hints),
    }
}

impl Document for Raster {
    fn page_count(&self) -> Result<usize> {
        self.frames.count(&self.bytes, self.format)
    }

    fn pixels(&self, page: usize) -> Result<Page<'_>> {
        self.frames.page(&self.bytes, self.format, page)
    }

    fn unseen(&self) -> Result<Vec<Unseen>> {
        let icc = decoder(&self.bytes, self.format).and_then(|mut file| file.icc_profile());
        let mut unseen = self.frames.timing(&self.bytes, self.format)?;
        unseen.extend(icc.map_err(Error::damaged)?.iter().flat_map(|icc| colour::profile(icc)));
        Ok(unseen)
    }
}

/// The frames of a file, decoded when first asked for.
#[derive(Default)]
pub struct Frames(OnceLock<Result<Decoded>>);

#[derive(Default)]
struct Decoded {
    images: Vec<DynamicImage>,
    /// How long each frame of an animation shows, in microseconds.
    delays: Vec<u128>,
    /// How often it plays. `None` is for ever.
    plays: Option<u32>,
}

impl Frames {
    fn all(&self, bytes: &[u8], format: ImageFormat) -> Result<&Decoded> {
        self.0.get_or_init(|| decode(bytes, format)).as_ref().map_err(Error::clone)
    }

    pub fn count(&self, bytes: &[u8], format: ImageFormat) -> Result<usize> {
        Ok(self.all(bytes, format)?.images.len())
    }

    pub fn timing(&self, bytes: &[u8], format: ImageFormat) -> Result<Vec<Unseen>> {
        Ok(match self.all(bytes, format)? {
            Decoded { delays, plays, .. } if delays.len() > 1 => {
                vec![Unseen::setting("frame times", delays), Unseen::setting("repeats", plays)]
            }
            _ => Vec::new(),
        })
    }

    pub fn page(&self, bytes: &[u8], format: ImageFormat, page: usize) -> Result<Page<'_>> {
        let frame = &self.all(bytes, format)?.images[page];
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

fn decode(bytes: &[u8], format: ImageFormat) -> Result<Decoded> {
    let colour = decoder(bytes, format).map_err(Error::damaged)?.color_type();
    // As decoded, and again with all its channels.
    let pixel_bytes = colour.bytes_per_pixel() + 4 * sample_bytes(colour);
    stated_size(bytes, format)?.check_room(pixel_bytes.into())?;
    if format == ImageFormat::Jpeg {
        refuse_damaged_jpeg(bytes)?;
    }
    let Some(animation) = animation(bytes, format).map_err(Error::damaged)? else {
        let images = vec![still(bytes, format).map_err(Error::damaged)?];
        return Ok(Decoded { images, ..Decoded::default() });
    };
    let turn = decoder(bytes, format).and_then(|mut file| file.orientation());
    let turn = turn.map_err(Error::damaged)?;
    let mut decoded = Decoded { plays: animation.plays, ..Decoded::default() };
    let mut pixels = 0;
    for frame in animation.frames {
        let frame = frame.map_err(Error::damaged)?;
        pixels += frame.buffer().len() / 4;
        limits::ANIMATION_PIXELS.check(pixels)?;
        limits::PAGES.check(decoded.images.len() + 1)?;
        decoded.delays.push(Duration::from(frame.delay()).as_micros());
        let mut image = DynamicImage::from(frame.into_buffer());
        image.apply_orientation(turn);
        decoded.images.push(image);
    }
    Ok(decoded)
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

struct Animation<'a> {
    frames: image::Frames<'a>,
    plays: Option<u32>,
}

impl<'a> Animation<'a> {
    fn of(decoder: impl AnimationDecoder<'a>) -> Self {
        let plays = match decoder.loop_count() {
            LoopCount::Infinite => None,
            LoopCount::Finite(count) => Some(count.get()),
        };
        Self { plays, frames: decoder.into_frames() }
    }
}

fn animation(bytes: &[u8], format: ImageFormat) -> ImageResult<Option<Animation<'_>>> {
    let cursor = Cursor::new(bytes);
    Ok(match format {
        ImageFormat::Gif => {
            let Animation { frames, plays } = Animation::of(GifDecoder::new(cursor)?);
            // A GIF counts its plays after the first, and has no more without this extension.
            let repeats = memchr::memmem::find(bytes, b"\x21\xFF\x0BNETSCAPE2.0").is_some();
            Some(Animation { frames, plays: if repeats { plays.map(|n| n + 1) } else { Some(1) } })
        }
        ImageFormat::WebP => {
            Some(WebPDecoder::new(cursor)?).filter(|d| d.has_animation()).map(Animation::of)
        }
        ImageFormat::Png => {
            let decoder = PngDecoder::new(cursor)?;
            if decoder.is_apng()? { Some(Animation::of(decoder.apng()?)) } else { None }
        }
        _ => None,
    })
}

/// The image that a viewer shows if it does not animate.
pub fn still(bytes: &[u8], format: ImageFormat) -> ImageResult<DynamicImage> {
    let mut decoder = decoder(bytes, format)?;
    let orientation = decoder.orientation()?;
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
