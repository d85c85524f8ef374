//! Builds the tree of one SVG page. The images in it are held to the same rules as a file.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use resvg::usvg::{self, ImageKind};
use roxmltree::Document;

use super::{cost, ignored, markup, warnings};
use crate::load::fonts::Face;
use crate::load::raster::stated_size;
use crate::{Error, Result, limits};

pub struct SvgPage {
    pub tree: usvg::Tree,
    /// Content that resvg leaves out.
    pub unrendered: Vec<String>,
}

impl SvgPage {
    pub fn read(xml: &Document) -> Result<Self> {
        let (tree, unrendered) = warnings::during(|| build(xml, 0, &AtomicUsize::new(0)));
        Ok(Self { tree: tree?, unrendered })
    }
}

/// `elements` counts those of the page and of every SVG image in it.
fn build(xml: &Document, depth: usize, elements: &AtomicUsize) -> Result<usvg::Tree> {
    limits::SVG_IMAGE_NESTING.check(depth)?;
    let count = cost::count_elements(xml)?;
    limits::SVG_ELEMENTS.check(elements.fetch_add(count, Relaxed) + count)?;
    // A resolver has no way to return an error.
    let failure = OnceLock::new();
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, data, _, _| match failure.get() {
            None => image(data, depth, elements).map_err(|error| failure.set(error)).ok(),
            Some(_) => None,
        }),
        resolve_string: Box::new(|_, _, _| None),
    };
    // At 72 dpi a point is a pixel, as it is for PDF.
    let options =
        usvg::Options { dpi: 72.0, font_family: "serif".into(), ..usvg::Options::default() };
    let tree = usvg::Tree::from_xmltree(
        xml,
        &options,
        &usvg::Resolvers { image_href, font: &BundledFonts },
    );
    ignored::find(xml).into_iter().for_each(warnings::add);
    match failure.get() {
        Some(error) => Err(error.clone()),
        None => tree.map_err(|error| Error::Unsupported(format!("this SVG ({error})"))),
    }
}

fn image(data: Arc<Vec<u8>>, depth: usize, elements: &AtomicUsize) -> Result<ImageKind> {
    use image::ImageFormat::{Gif, Jpeg, Png, WebP};
    let Ok(format) = image::guess_format(&data) else {
        let text = markup::text(Arc::unwrap_or_clone(data))?;
        return build(&markup::parse(&text)?, depth + 1, elements).map(ImageKind::SVG);
    };
    let kind = match format {
        Gif => ImageKind::GIF,
        Jpeg => ImageKind::JPEG,
        Png => ImageKind::PNG,
        WebP => ImageKind::WEBP,
        _ => return Err(Error::Unsupported(format!("an SVG that holds a {format:?} image"))),
    };
    stated_size(&data, format)?.check_room(8)?;
    Ok(kind(data))
}

struct BundledFonts;

impl usvg::FontResolver for BundledFonts {
    fn select_font(&self, font: &usvg::Font) -> Option<usvg::FontKey> {
        let family = font.families().first().map(ToString::to_string).unwrap_or_default();
        let face =
            Face::nearest(&family, font.weight() >= 600, font.style() != usvg::FontStyle::Normal);
        Some(usvg::FontKey(face.0 as u64))
    }

    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, key: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(Face(key.0 as usize).data(), 0))
    }
}
