//! Replaces the portable device's display lists with its SVG and PNG files.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::blank::{BLANK_DRAWING_BYTES, Glance, is_blank};
use super::{Contents, InkQuestion};
use crate::drawing::digest;
use crate::error::guard;
use crate::load::Picture;
use crate::load::portable::Recorded;
use crate::{Progress, Rendering, Result};

/// Where the PNG of a drawing is, once it has been rendered.
type Rendered = Arc<OnceLock<Result<PathBuf>>>;

/// By a digest of the drawing. Most pages are the same on both sides, and are rendered once.
#[derive(Default)]
pub struct Renderings(Mutex<HashMap<u64, Rendered>>);

impl Renderings {
    /// Writes `page` to `path`: as SVG if that is its suffix, and otherwise as PNG.
    pub fn finish(
        &self,
        page: Recorded,
        path: &Path,
        ink: Option<&InkQuestion>,
        progress: &Progress,
    ) -> Result<Contents> {
        let is_blank = ink.filter(|_| page.svg.len() <= BLANK_DRAWING_BYTES).is_some_and(|ink| {
            let opened = Picture::open(path, page.svg.clone(), &Rendering::default(), progress);
            opened.is_ok_and(|picture| is_blank(&picture, Glance::at(&page.svg), &ink.backgrounds))
        });
        if path.extension().is_some_and(|suffix| suffix == "svg") {
            fs::write(path, page.svg)?;
        } else {
            self.render(page, path)?;
        }
        Ok(if is_blank { Contents::Blank } else { Contents::Page })
    }

    fn render(&self, page: Recorded, path: &Path) -> Result<()> {
        let key = digest(&(&page.svg, page.dpi));
        let rendered =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let first = rendered.get_or_init(|| {
            guard(|| Ok(fs::write(path, page.into_png()?)?)).map(|()| path.to_owned())
        });
        match first.clone()? {
            first if first == path => Ok(()),
            first => Ok(fs::write(path, fs::read(first)?)?),
        }
    }
}
