//! Turns shapes and their strokes into polygons. A plot repeats a few symbols and letters many
//! times, so small ones are remembered.

use resvg::tiny_skia::{Path, PathStroker, Stroke, Transform};
use rustc_hash::FxHashMap;

use super::reader::{affine, elements};
use crate::drawing::geometry::{Affine, BezPath, Point, flatten};

/// How far a polygon may stray from a curve, in pixels.
const ACCURACY: f64 = 0.05;
/// The stroker strays by a quarter of a pixel unless it is told that pixels are this much finer.
const STROKER_FINENESS: f32 = 4.0;
/// In pixels from the page's corner. Rounding would show in a shape that reached further.
const REACH: f64 = 1e5;
const MOST_POINTS_REMEMBERED: usize = 64;
const MOST_REMEMBERED: usize = 1024;

#[derive(Default)]
pub struct Outlines {
    /// By all that a polygon depends on, so that remembering never changes a pixel.
    known: FxHashMap<Vec<u32>, BezPath>,
    key: Vec<u32>,
    latest: BezPath,
}

impl Outlines {
    /// The polygon that the path or its stroke covers, in pixels, and the shift that puts it in
    /// place. `None` for a shape that is best left to resvg.
    pub fn polygon(
        &mut self,
        path: &Path,
        stroke: Option<&Stroke>,
        transform: Transform,
    ) -> Option<(&BezPath, Affine)> {
        let start = *path.points().first()?;
        let shift = (affine(transform) * Point::new(start.x.into(), start.y.into())).to_vec2();
        if !(0.0..REACH).contains(&shift.hypot2().sqrt()) {
            return None;
        }
        let linear = Transform { tx: 0.0, ty: 0.0, ..transform };
        let trace = || {
            let at_origin =
                path.clone().transform(Transform::from_translate(-start.x, -start.y))?;
            trace(at_origin, stroke, linear)
        };
        if path.points().len() > MOST_POINTS_REMEMBERED || stroke.is_some_and(|s| s.dash.is_some())
        {
            self.latest = trace()?;
            return Some((&self.latest, Affine::translate(shift)));
        }
        self.describe(path, stroke, linear);
        if !self.known.contains_key(&self.key) {
            if self.known.len() == MOST_REMEMBERED {
                self.known.clear();
            }
            self.known.insert(self.key.clone(), trace()?);
        }
        Some((&self.known[&self.key], Affine::translate(shift)))
    }

    fn describe(&mut self, path: &Path, stroke: Option<&Stroke>, linear: Transform) {
        let (key, start) = (&mut self.key, path.points()[0]);
        key.clear();
        key.extend([linear.sx, linear.kx, linear.ky, linear.sy].map(f32::to_bits));
        key.extend(stroke.map_or(
            [u32::MAX; 4],
            |Stroke { width, miter_limit, line_cap, line_join, .. }| {
                [width.to_bits(), miter_limit.to_bits(), *line_cap as u32, *line_join as u32]
            },
        ));
        key.push(path.verbs().len() as u32);
        key.extend(path.verbs().iter().map(|verb| *verb as u32));
        key.extend(
            path.points().iter().flat_map(|p| [p.x - start.x, p.y - start.y].map(f32::to_bits)),
        );
    }
}

/// The stroker is resvg's own, so caps, joins and dashes are those that it would paint.
fn trace(mut path: Path, stroke: Option<&Stroke>, linear: Transform) -> Option<BezPath> {
    let mut polygon = BezPath::new();
    let scale = PathStroker::compute_resolution_scale(&linear);
    let bounds = path.bounds();
    let extent = bounds.width().max(bounds.height()) + stroke.map_or(0.0, |stroke| stroke.width);
    if !(0.0..REACH).contains(&f64::from(extent * scale)) {
        return None;
    }
    if let Some(stroke) = stroke {
        if let Some(dash) = &stroke.dash {
            path = path.dash(dash, scale)?;
        }
        // A line of no length with butt ends has no outline.
        let Some(outline) = path.stroke(stroke, scale * STROKER_FINENESS) else {
            return Some(polygon);
        };
        path = outline;
    }
    let to_pixels = affine(linear);
    flatten(elements(&path).map(|element| to_pixels * element), ACCURACY, |line| {
        polygon.push(line)
    });
    Some(polygon)
}
