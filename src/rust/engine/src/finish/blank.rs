//! Tells whether a file shows nothing but its background.

use memchr::memmem;

use crate::Result;
use crate::drawing::{Drawing, Item, Kind, Paint};
use crate::load::Picture;
use crate::pixels::{Page, to_bytes};

type Rgba = [u8; 4];

/// No device needs more for a blank PDF or SVG page.
pub const BLANK_DRAWING_BYTES: usize = 32 << 10;

/// Nor more than this for a blank PostScript page, after the prolog.
const BLANK_POSTSCRIPT_BYTES: usize = 1 << 10;

/// What a file's bytes tell before it is decoded.
#[derive(Clone, Copy)]
pub enum Glance {
    Blank,
    Busy,
    Unsure { bytes: usize },
}

impl Glance {
    pub fn at(file: &[u8]) -> Self {
        let unsure = Self::Unsure { bytes: file.len() };
        // PostScript's pixels need Ghostscript, which is slow to start and may be missing.
        let first_page = file.starts_with(b"%!").then(|| memmem::find(file, b"\n%%Page:"));
        let Some(body) = first_page.flatten().map(|start| &file[start..]) else {
            return unsure;
        };
        let lines = || body.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        // In R's prolog these begin a page, end it and clip it, and `t` and `ta` show text.
        let is_idle = |line: &[u8]| {
            matches!(line, b"" | b"bp" | b"ep" | [b'%', ..]) || line.ends_with(b" cl")
        };
        let is_text = |line: &[u8]| {
            let string = line.split(|byte| b"()".contains(byte)).nth(1).unwrap_or_default();
            (line.ends_with(b" t") || line.ends_with(b" ta")) && !string.trim_ascii().is_empty()
        };
        let pages = memmem::find_iter(body, b"\n%%Page:").count();
        if lines().all(is_idle) {
            Self::Blank
        } else if body.len() > pages * BLANK_POSTSCRIPT_BYTES || lines().any(is_text) {
            Self::Busy
        } else {
            unsure
        }
    }
}

/// Whether every page is white, transparent or one of `backgrounds`, with nothing on it that
/// shows. A page that cannot be read is not blank: the comparison will report it.
pub fn is_blank(picture: &Picture, glance: Glance, backgrounds: &[Rgba]) -> bool {
    let bytes = match glance {
        Glance::Blank => return true,
        Glance::Busy => return false,
        Glance::Unsure { bytes } => bytes,
    };
    let Ok(pages) = picture.page_count() else {
        return false;
    };
    (0..pages).all(|page| {
        if picture.has_drawing() {
            bytes <= pages * BLANK_DRAWING_BYTES
                && picture.drawing(page).is_ok_and(|drawing| is_bare(&drawing, backgrounds))
        } else {
            let colour = picture.pixels(page).and_then(only_colour);
            colour.is_ok_and(|colour| colour.is_some_and(|only| is_background(only, backgrounds)))
        }
    })
}

fn is_background(colour: Rgba, backgrounds: &[Rgba]) -> bool {
    // JPEG shifts a colour by a few levels, and so does multiplying it by its alpha.
    let is_near = |other: &Rgba| {
        let slack = (3 * 255 / u16::from(other[3].max(3))) as u8;
        colour.iter().zip(other).all(|(a, b)| a.abs_diff(*b) <= slack)
    };
    let over_white = |&[red, green, blue, alpha]: &Rgba| {
        let mix = |level: u8| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8;
        [mix(red), mix(green), mix(blue), 255]
    };
    colour[3] == 0
        || is_near(&[255; 4])
        || backgrounds.iter().any(|other| is_near(other) || is_near(&over_white(other)))
}

/// Stops at the first row that has another colour, so a plot is hardly decoded.
fn only_colour(mut page: Page) -> Result<Option<Rgba>> {
    let layout = page.layout.clone();
    let mut first = vec![0; page.size.width * layout.bytes()];
    page.read_row(&layout, &mut first)?;
    if first[layout.bytes()..] != first[..first.len() - layout.bytes()] {
        return Ok(None);
    }
    let mut row = first.clone();
    for _ in 1..page.size.height {
        page.read_row(&layout, &mut row)?;
        if row != first {
            return Ok(None);
        }
    }
    Ok(Some(to_bytes(layout.colour(&first, 0))))
}

/// Whether a drawing has only backgrounds, and things that cannot be told from them.
fn is_bare(drawing: &Drawing, backgrounds: &[Rgba]) -> bool {
    let mut ground = None;
    drawing.items.iter().all(|item| {
        if let Some(Paint::Solid(fill)) = item.style.fill
            && covers_page(item, drawing)
            && is_background(fill, backgrounds)
        {
            ground = Some(fill);
        }
        let stroke = item.style.stroke.as_ref().map(|stroke| &stroke.paint);
        let blends_in = || {
            let mut paints = item.style.fill.iter().chain(stroke);
            paints.all(|paint| matches!(paint, Paint::Solid(colour) if Some(*colour) == ground))
        };
        let is_off_page = item.visible().intersect(drawing.page).is_zero_area();
        match &item.kind {
            // Such as a mask or a style sheet, which only changes other items.
            Kind::Effect { .. } => true,
            Kind::Image(_) => is_off_page,
            Kind::Text(text) => is_off_page || blends_in() || text.string.trim().is_empty(),
            Kind::Path => is_off_page || blends_in(),
        }
    })
}

fn covers_page(item: &Item, drawing: &Drawing) -> bool {
    // Devices round a page's size to whole points.
    let inside = drawing.page.inset(-1.0);
    let is_past_a_corner = |&[x, y]: &[f32; 2]| {
        !(inside.x0..inside.x1).contains(&x.into()) && !(inside.y0..inside.y1).contains(&y.into())
    };
    matches!(item.kind, Kind::Path)
        && item.visible().contains_rect(inside)
        && item.outline.points.iter().all(is_past_a_corner)
}
