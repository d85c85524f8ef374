//! Compares one page by its pixels and, where both files have them, by its drawings too.

use super::page::{PageDifference, compare_pages};
use super::witness::Witness;
use super::{Metric, Settings};
use crate::drawing::geometry::Rect;
use crate::drawing::{Change, DEFAULT_TOLERANCE, align};
use crate::load::Picture;
use crate::pixels::Page;
use crate::progress::both;
use crate::{Progress, Result};

const UNRENDERED: &str = "the drawings differ in a way that the pixels do not show";
pub const UNACCOUNTED: &str = "the pixels changed more than the drawings account for";

/// For pages of one size, from files with drawings. With their difference comes any change that no
/// limit on pixels can tolerate.
pub fn compare_drawn(
    pictures: &[Picture; 2],
    page: usize,
    pixels: [Page; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<(PageDifference, Option<&'static str>)> {
    let size = pixels[0].size;
    let forgiven = match settings.metric {
        Metric::Drawing { tolerance, .. } => Some(tolerance),
        // Noise in a coordinate can tip a renderer's sample, which changes a pixel by a quarter.
        Metric::Tolerant { antialias: true, .. } => Some(DEFAULT_TOLERANCE),
        _ => None,
    };
    let changes_at = |tolerance| Changes::of(pictures, page, size.width, tolerance, settings);
    let known = forgiven.map(changes_at).transpose()?;
    let agreeing = known.as_ref().filter(|changes| !changes.any);
    let mut witness = agreeing.map(|changes| Witness::new(size, changes.tolerance_in_pixels));
    let mut difference = compare_pages(pixels, settings, witness.as_mut(), progress)?;

    let by_drawing = matches!(settings.metric, Metric::Drawing { .. });
    if let Some(witness) = witness {
        let agrees = witness.agrees();
        if agrees {
            difference.changed = 0;
        }
        return Ok((difference, (by_drawing && !agrees).then_some(UNACCOUNTED)));
    }
    if difference.changed as f64 > settings.max_pixels && settings.max_percent == 0.0 {
        return Ok((difference, None));
    }
    let changes = known.map_or_else(|| changes_at(DEFAULT_TOLERANCE), Ok)?;
    let is_hidden = changes.any_unrendered || changes.any && by_drawing && !difference.is_visible();
    Ok((difference, is_hidden.then_some(UNRENDERED)))
}

/// How two drawings differ, outside the ignored boxes.
struct Changes {
    any: bool,
    /// Whether the renderer would give both sides of one the same pixels.
    any_unrendered: bool,
    tolerance_in_pixels: f32,
}

impl Changes {
    fn of(
        pictures: &[Picture; 2],
        page: usize,
        width: usize,
        tolerance: f32,
        settings: &Settings,
    ) -> Result<Self> {
        let [old, new] = both(pictures, |picture| picture.drawing(page))?;
        let pixels_per_point = width as f64 / old.page.width();
        let mut changes = align(&old, &new, tolerance);
        changes.retain(|change| !is_ignored(change, &settings.ignore, pixels_per_point));
        let thinnest_line = old.thinnest_line.max(new.thinnest_line);
        Ok(Self {
            any: !changes.is_empty(),
            any_unrendered: changes.iter().any(|change| change.is_unrendered(thinnest_line)),
            tolerance_in_pixels: tolerance * pixels_per_point as f32,
        })
    }
}

fn is_ignored(change: &Change, boxes: &[[usize; 4]], pixels_per_point: f64) -> bool {
    change.items().iter().all(|item| {
        boxes.iter().map(|area| area.map(|edge| edge as f64)).any(|[x, y, width, height]| {
            Rect::new(x, y, x + width, y + height)
                .contains_rect(item.visible().scale_from_origin(pixels_per_point))
        })
    })
}
