//! Checks a finding of "no change" before an explanation states it.

use super::Settings;
use super::drawings::UNACCOUNTED;
use super::page::compare_pages;
use super::witness::Witness;
use crate::load::{Picture, Unseen};
use crate::progress::both;
use crate::{Progress, Result};

/// For files whose drawings agree within `tolerance` points, or whose pixels are equal: why they
/// still do not show the same, if they do not. Only without such a reason is a difference one of
/// mere rendering.
pub fn hidden_change(
    pictures: &[Picture; 2],
    tolerance: f32,
    progress: &Progress,
) -> Result<Option<String>> {
    if let Some(reason) = Unseen::difference(&both(pictures, Picture::unseen)?, true) {
        return Ok(Some(reason));
    }
    if !pictures.iter().all(Picture::has_drawing) {
        return Ok(None);
    }
    let [old_count, new_count] = both(pictures, Picture::page_count)?;
    for page in 0..old_count.min(new_count) {
        let pages = Picture::pixels_of_pair(pictures, page)?;
        let size = pages[0].size.overlap(pages[1].size);
        let points = pictures[0].drawing(page)?.page.width() as f32;
        let mut witness = Witness::new(size, tolerance * size.width as f32 / points);
        compare_pages(pages, &Settings::default(), Some(&mut witness), progress)?;
        if !witness.agrees() {
            return Ok(Some(UNACCOUNTED.into()));
        }
    }
    Ok(None)
}
