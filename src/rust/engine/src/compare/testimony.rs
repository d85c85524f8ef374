//! Asks two pages' drawings whether their pixels tell the whole story.

use hayro::kurbo::Rect;

use super::page::PageDifference;
use super::{Metric, Settings};
use crate::Result;
use crate::drawing::{Change, DEFAULT_TOLERANCE, align};
use crate::load::Picture;
use crate::progress::both;

/// What two drawings add to the comparison of their pixels.
pub enum Testimony {
    /// They agree, and the metric then counts no pixel.
    Same,
    /// They differ in a way that no count of pixels reflects.
    Unseen,
    Nothing,
}

pub fn consult_drawings(
    pictures: &[Picture; 2],
    page: usize,
    width: usize,
    pixels: &PageDifference,
    settings: &Settings,
) -> Result<Testimony> {
    let forgiven = match settings.metric {
        Metric::Drawing { tolerance, .. } => Some(tolerance),
        // Noise in a coordinate can tip a renderer's sample, which changes a pixel by a quarter.
        Metric::Tolerant { antialias: true, .. } => Some(DEFAULT_TOLERANCE),
        _ => None,
    };
    let might_pass = pixels.changed as f64 <= settings.max_pixels || settings.max_percent > 0.0;
    if forgiven.is_none() && !might_pass {
        return Ok(Testimony::Nothing);
    }
    let [old, new] = both(pictures, |picture| picture.drawing(page))?;
    let mut changes = align(&old, &new, forgiven.unwrap_or(DEFAULT_TOLERANCE));
    changes.retain(|change| !is_ignored(change, &settings.ignore, width as f64 / old.page.width()));
    let all_count = matches!(settings.metric, Metric::Drawing { .. }) && !pixels.is_visible();
    let thinnest_line = old.thinnest_line.max(new.thinnest_line);
    Ok(
        if might_pass
            && changes.iter().any(|change| all_count || change.is_unrendered(thinnest_line))
        {
            Testimony::Unseen
        } else if forgiven.is_some() && changes.is_empty() {
            Testimony::Same
        } else {
            Testimony::Nothing
        },
    )
}

fn is_ignored(change: &Change, boxes: &[[usize; 4]], pixels_per_point: f64) -> bool {
    change.items().iter().all(|item| {
        boxes.iter().map(|area| area.map(|edge| edge as f64)).any(|[x, y, width, height]| {
            Rect::new(x, y, x + width, y + height)
                .contains_rect(item.visible().scale_from_origin(pixels_per_point))
        })
    })
}
