//! SVG, through resvg.

mod cost;
mod ignored;
mod markup;
mod reader;
mod warnings;

use std::sync::OnceLock;

use resvg::{tiny_skia, usvg};

use super::fonts::Face;
use super::{Document, unpack, vector_size};
use crate::drawing::Drawing;
use crate::pixels::{Page, Size};
use crate::{Error, Result};

pub const GZIP: &[u8] = b"\x1f\x8b";

pub struct Svg {
    text: String,
    dpi: f32,
    pages: OnceLock<Result<Vec<SvgPage>>>,
}

struct SvgPage {
    tree: usvg::Tree,
    /// Content that resvg leaves out.
    unrendered: Vec<String>,
}

impl Svg {
    pub fn open(bytes: Vec<u8>, dpi: f32) -> Result<Self> {
        let bytes =
            if bytes.starts_with(GZIP) { unpack(sirocco::Format::Gzip, &bytes)? } else { bytes };
        let not_utf8 = |_| Error::Unsupported("SVG that is not in UTF-8; save it as UTF-8".into());
        Ok(Self { text: String::from_utf8(bytes).map_err(not_utf8)?, dpi, pages: OnceLock::new() })
    }

    fn pages(&self) -> Result<&[SvgPage]> {
        let read = || {
            let xml = markup::parse(&self.text)?;
            match markup::split_pages(&xml)? {
                Some(pages) => pages.map(|page| SvgPage::read(&markup::parse(&page)?)).collect(),
                None => Ok(vec![SvgPage::read(&xml)?]),
            }
        };
        self.pages.get_or_init(read).as_deref().map_err(Error::clone)
    }

    fn size(&self, tree: &usvg::Tree) -> Result<Size> {
        vector_size(tree.size().width(), tree.size().height(), self.dpi)
    }
}

impl SvgPage {
    fn read(xml: &roxmltree::Document) -> Result<Self> {
        cost::check_references(xml)?;
        // At 72 dpi a point is a pixel, as it is for PDF.
        let options =
            usvg::Options { dpi: 72.0, font_family: "serif".into(), ..usvg::Options::default() };
        let image_href = usvg::ImageHrefResolver {
            resolve_string: Box::new(|_, _, _| None),
            ..Default::default()
        };
        let resolvers = usvg::Resolvers { image_href, font: &BundledFonts };
        let (tree, mut unrendered) =
            warnings::during(|| usvg::Tree::from_xmltree(xml, &options, &resolvers));
        unrendered.extend(ignored::find(xml));
        Ok(Self {
            tree: tree.map_err(|error| Error::Unsupported(format!("this SVG ({error})")))?,
            unrendered,
        })
    }
}

impl Document for Svg {
    fn page_count(&self) -> Result<usize> {
        Ok(self.pages()?.len())
    }

    fn check(&self) -> Result<()> {
        let xml = markup::parse(&self.text)?;
        markup::split_pages(&xml)?;
        let empty = markup::without_content(&xml);
        match markup::parse(&empty).and_then(|xml| SvgPage::read(&xml)) {
            Ok(page) => self.size(&page.tree).map(drop),
            // Its size then depends on its content.
            Err(_) => Ok(()),
        }
    }

    fn pixels(&self, page: usize) -> Result<Page<'_>> {
        let tree = &self.pages()?[page].tree;
        let size = self.size(tree)?;
        size.check_room(4)?;
        if !tree.patterns().is_empty() {
            cost::check_tiles(tree.root(), self.dpi / 72.0)?;
        }
        let mut pixmap =
            tiny_skia::Pixmap::new(size.width as u32, size.height as u32).ok_or(Error::NoPages)?;
        let scale = tiny_skia::Transform::from_scale(self.dpi / 72.0, self.dpi / 72.0);
        let ((), skipped) = warnings::during(|| resvg::render(tree, scale, &mut pixmap.as_mut()));
        match skipped.iter().find(|warning| warning.starts_with("Failed to")) {
            Some(warning) => Err(Error::Unsupported(format!("part of this SVG ({warning})"))),
            None => Ok(Page::premultiplied(size, pixmap.take())),
        }
    }

    fn is_unused(&self) -> bool {
        self.text.len() < 1024
            && self.page_count().is_ok_and(|pages| pages == 1)
            && self.drawing(0).is_ok_and(|drawing| drawing.items.is_empty())
    }

    fn has_drawing(&self) -> bool {
        true
    }

    fn drawing(&self, page: usize) -> Result<Drawing> {
        let page = &self.pages()?[page];
        Ok(reader::read(&page.tree, &page.unrendered))
    }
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
