//! SVG, through usvg. resvg paints any page, and vello paints plain ones sooner.

mod cost;
mod css;
mod folded;
mod links;
mod markup;
mod outlines;
mod page;
mod plain;
mod reader;
mod survey;
#[cfg(test)]
mod tests;
mod warnings;

use std::sync::OnceLock;

use resvg::{tiny_skia, usvg};

use self::folded::Folded;
use self::page::SvgPage;
use super::{Document, Features, Unseen, vector_size};
use crate::drawing::Drawing;
use crate::pixels::{Page, Size};
use crate::{Error, Result};

pub const GZIP: &[u8] = b"\x1f\x8b";

pub struct Svg {
    text: String,
    dpi: f32,
    folded: OnceLock<Option<Folded>>,
    contents: OnceLock<Result<Contents>>,
}

/// All that needs the XML, so that it is parsed once.
struct Contents {
    pages: Vec<SvgPage>,
    unseen: Vec<Unseen>,
}

impl Contents {
    fn read(text: &str) -> Result<Self> {
        let xml = markup::parse(text)?;
        let pages: Vec<_> = match markup::split_pages(&xml)? {
            Some(pages) => pages.map(|page| SvgPage::read(&markup::parse(&page)?)).collect(),
            None => SvgPage::read(&xml).map(|page| vec![page]),
        }?;
        let mut features = Features::default();
        pages.iter().flat_map(|page| &page.left_out).for_each(|part| features.add(part));
        Ok(Self { pages, unseen: survey::unseen(&xml, features) })
    }
}

impl Svg {
    pub fn open(bytes: Vec<u8>, dpi: f32) -> Result<Self> {
        Ok(Self {
            text: markup::text(bytes)?,
            dpi,
            folded: OnceLock::new(),
            contents: OnceLock::new(),
        })
    }

    fn folded(&self) -> Option<&Folded> {
        self.folded.get_or_init(|| Folded::of(&self.text)).as_ref()
    }

    fn contents(&self) -> Result<&Contents> {
        self.contents.get_or_init(|| Contents::read(&self.text)).as_ref().map_err(Error::clone)
    }

    fn pages(&self) -> Result<&[SvgPage]> {
        Ok(&self.contents()?.pages)
    }

    fn size(&self, tree: &usvg::Tree) -> Result<Size> {
        vector_size(tree.size().width(), tree.size().height(), self.dpi)
    }
}

impl Document for Svg {
    fn page_count(&self) -> Result<usize> {
        if self.folded().is_some() { Ok(1) } else { Ok(self.pages()?.len()) }
    }

    fn check(&self) -> Result<()> {
        let xml = markup::parse(self.folded().map_or(&self.text, |folded| &folded.skeleton))?;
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
        cost::check_tiles(tree.root(), self.dpi / 72.0)?;
        let mut pixmap =
            tiny_skia::Pixmap::new(size.width as u32, size.height as u32).ok_or(Error::NoPages)?;
        let scale = tiny_skia::Transform::from_scale(self.dpi / 72.0, self.dpi / 72.0);
        let ((), skipped) = warnings::during(|| resvg::render(tree, scale, &mut pixmap.as_mut()));
        match skipped.iter().find(|warning| warning.starts_with("Failed to")) {
            Some(warning) => Err(Error::Unsupported(format!("part of this SVG ({warning})"))),
            None => Ok(Page::premultiplied(size, pixmap.take())),
        }
    }

    fn quick_pixels(&self, page: usize) -> Option<Page<'_>> {
        let skeleton;
        let tree = match self.folded() {
            Some(folded) => {
                skeleton = SvgPage::read(&markup::parse(&folded.skeleton).ok()?).ok()?;
                &skeleton.tree
            }
            None => &self.pages().ok()?[page].tree,
        };
        let run = |id: &str| self.folded()?.run(&self.text, id);
        plain::paint(tree.root(), self.size(tree).ok()?, self.dpi / 72.0, &run)
    }

    fn fingerprint(&self) -> Option<u64> {
        Some(self.folded()?.fingerprint(&self.text, self.dpi.to_bits()))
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
        Ok(reader::read(&self.pages()?[page].tree))
    }

    fn unseen(&self) -> Result<Vec<Unseen>> {
        Ok(self.contents()?.unseen.clone())
    }
}
