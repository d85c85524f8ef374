//! Builds the tree of one SVG page. The images in it are held to the same rules as a file.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use resvg::usvg::{self, ImageKind};
use roxmltree::Document;

use super::reader::elements;
use super::{cost, markup, survey, warnings};
use crate::drawing::geometry::{Shape, segments};
use crate::load::fonts::Face;
use crate::load::{Features, raster};
use crate::{Error, Result, limits};

pub struct SvgPage {
    pub tree: usvg::Tree,
    /// What usvg admitted to leaving out, and what it would pass over in the page's images.
    pub left_out: Vec<String>,
}

impl SvgPage {
    pub fn read(xml: &Document) -> Result<Self> {
        let (tree, mut left_out) = warnings::during(|| build(xml, 0, &AtomicUsize::new(0)));
        left_out.retain(|warning| !is_harmless(warning));
        Ok(Self { tree: tree?, left_out })
    }
}

/// A browser draws no empty shape either, and the drawing keeps the letters that no font has.
fn is_harmless(warning: &str) -> bool {
    let shapes =
        ["Rect '", "Circle '", "Ellipse '", "polyline '", "polygon '", "Polyline '", "Polygon '"];
    warning.starts_with("No fonts with a ") || shapes.iter().any(|shape| warning.starts_with(shape))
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
    if let Some(error) = failure.get() {
        return Err(error.clone());
    }
    let tree = tree.map_err(|error| Error::Unsupported(format!("this SVG ({error})")))?;
    check_dashes(tree.root())?;
    Ok(tree)
}

fn check_dashes(group: &usvg::Group) -> Result<()> {
    group.children().iter().try_for_each(|node| {
        // Patterns, masks and the outlines of text have trees of their own.
        let mut within = Ok(());
        node.subroots(|root| within = within.clone().and_then(|()| check_dashes(root)));
        within?;
        if let usvg::Node::Group(inner) = node {
            check_dashes(inner)?;
        } else if let usvg::Node::Path(path) = node
            && let Some(pattern) = path.stroke().and_then(usvg::Stroke::dasharray)
        {
            let length = segments(elements(path.data())).map(|part| part.perimeter(0.1)).sum();
            limits::check_dashes(length, &Vec::from_iter(pattern.iter().map(|&n| n.into())))?;
        }
        Ok(())
    })
}

fn image(data: Arc<Vec<u8>>, depth: usize, elements: &AtomicUsize) -> Result<ImageKind> {
    use image::ImageFormat::{Gif, Jpeg, Png, WebP};
    let Ok(format) = image::guess_format(&data) else {
        let text = markup::text(Arc::unwrap_or_clone(data))?;
        let xml = markup::parse(&text)?;
        for part in survey::unseen(&xml, Features::default()) {
            warnings::add(format!("{} in an image", part.name()));
        }
        return build(&xml, depth + 1, elements).map(ImageKind::SVG);
    };
    let kind = match format {
        Gif => ImageKind::GIF,
        Jpeg => ImageKind::JPEG,
        Png => ImageKind::PNG,
        WebP => ImageKind::WEBP,
        _ => return Err(Error::Unsupported(format!("an SVG that holds a {format:?} image"))),
    };
    raster::stated_size(&data, format)?.check_room(8)?;
    if !raster::is_plain(&data, format) {
        warnings::add("an image's orientation, animation or colour profile".into());
    }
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
