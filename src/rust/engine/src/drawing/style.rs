//! How an item is painted.

use std::sync::Arc;

use super::geometry::{Affine, Cap, Join, Point};

use super::{Builder, Outline, SIZE_NOISE, digest};

#[derive(Debug, Clone, PartialEq)]
pub enum Paint {
    Solid([u8; 4]),
    Pattern(Arc<Pattern>),
}

/// A gradient or a tiling: a digest of its colours, and points that fix its place.
#[derive(Debug, PartialEq)]
pub struct Pattern {
    pub name: &'static str,
    content: u64,
    anchors: Outline,
}

impl Default for Paint {
    fn default() -> Self {
        Self::Solid([0; 4])
    }
}

impl Paint {
    pub fn pattern(
        name: &'static str,
        content: &impl std::hash::Hash,
        anchors: Vec<Point>,
    ) -> Self {
        Self::Pattern(Arc::new(Pattern {
            name,
            content: digest(content),
            anchors: Outline::of_points(anchors),
        }))
    }

    pub fn tiles(tile: Builder, place: Affine, step: Point, opacity: f32) -> Self {
        let anchors =
            [(0.0, 0.0), (step.x, 0.0), (0.0, step.y)].map(|point| place * Point::from(point));
        let setting = format!("{:.2} {:.2} {opacity:.3}", step.x, step.y);
        Self::pattern("pattern", &(tile.finish().digest(), setting), anchors.to_vec())
    }

    /// A digest of its colours.
    pub fn content(&self) -> u64 {
        match self {
            Self::Solid(colour) => u32::from_be_bytes(*colour).into(),
            Self::Pattern(pattern) => pattern.content,
        }
    }

    pub fn agrees(&self, other: &Self, tolerance: f32) -> bool {
        match (self, other) {
            (Self::Solid(a), Self::Solid(b)) => a == b,
            (Self::Pattern(a), Self::Pattern(b)) => {
                a.content == b.content
                    && a.anchors.distance(&b.anchors).is_some_and(|gap| gap <= tolerance)
            }
            _ => false,
        }
    }

    fn is_clear(&self) -> bool {
        matches!(self, Self::Solid([.., 0]))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stroke {
    pub paint: Paint,
    pub width: f32,
    pub cap: Cap,
    pub join: Join,
    pub miter_limit: f32,
    pub dashes: Vec<f32>,
    pub dash_offset: f32,
    /// For a dashed line that was cut, how far along it each piece starts.
    pub cut_starts: Vec<f32>,
    /// How far a transform has stretched and skewed the pen from a circle.
    pub distortion: [f32; 2],
}

impl Default for Stroke {
    fn default() -> Self {
        Self {
            paint: Paint::default(),
            width: 1.0,
            cap: Cap::Butt,
            join: Join::Miter,
            miter_limit: 10.0,
            dashes: Vec::new(),
            dash_offset: 0.0,
            cut_starts: Vec::new(),
            distortion: [0.0; 2],
        }
    }
}

impl Stroke {
    /// How far its ink can lie from the path.
    pub fn reach(&self) -> f64 {
        let corner = if self.join == Join::Miter { self.miter_limit } else { 0.0 };
        let stretch = 1.0 + self.distortion[0].abs() + self.distortion[1].abs();
        f64::from(self.width.max(0.1) / 2.0 * corner.max(std::f32::consts::SQRT_2) * stretch)
    }

    pub fn same_width(&self, other: &Self) -> bool {
        close(&[self.width], &[other.width]) && close(&self.distortion, &other.distortion)
    }

    pub fn same_dashes(&self, other: &Self) -> bool {
        close(&self.dashes, &other.dashes) && close(&[self.dash_offset], &[other.dash_offset])
    }

    pub fn same_corners(&self, other: &Self) -> bool {
        (self.cap, self.join) == (other.cap, other.join)
            && close(&[self.miter_limit], &[other.miter_limit])
    }
}

fn close(a: &[f32], b: &[f32]) -> bool {
    within(SIZE_NOISE, a, b)
}

fn within(tolerance: f32, a: &[f32], b: &[f32]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance)
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Style {
    pub fill: Option<Paint>,
    pub even_odd: bool,
    pub stroke: Option<Stroke>,
}

impl Style {
    /// The style in page units, without paint that cannot show.
    pub(super) fn placed(mut self, transform: Affine) -> Self {
        self.fill.take_if(|fill| fill.is_clear());
        self.stroke.take_if(|stroke| stroke.paint.is_clear());
        if let Some(stroke) = &mut self.stroke {
            let [a, b, c, d, ..] = transform.as_coeffs();
            let area = transform.determinant().abs().max(1e-12);
            for length in
                stroke.dashes.iter_mut().chain([&mut stroke.width, &mut stroke.dash_offset])
            {
                *length *= area.sqrt() as f32;
            }
            stroke.distortion =
                [a * a + c * c - b * b - d * d, a * b + c * d].map(|term| (term / area) as f32);
        }
        self
    }

    /// Resets the settings that have no effect on `outline`.
    pub(super) fn forget_unused(&mut self, outline: &Outline) {
        self.even_odd &= self.fill.is_some() && !outline.is_convex();
        let Some(stroke) = &mut self.stroke else { return };
        if stroke.dashes.is_empty() {
            stroke.dash_offset = 0.0;
            stroke.cut_starts.clear();
            if outline.is_closed() && outline.points.len() > 2 {
                stroke.cap = Cap::Round;
            }
        }
        if outline.verbs.chunks(2).all(|verbs| verbs == b"ML") {
            stroke.join = Join::Round;
        }
        if stroke.join != Join::Miter {
            stroke.miter_limit = 0.0;
        }
    }

    pub fn is_blank(&self) -> bool {
        self.fill.is_none() && self.stroke.is_none()
    }

    /// The fill, and the paint of the stroke.
    pub fn paints(&self) -> [Option<&Paint>; 2] {
        [self.fill.as_ref(), self.stroke.as_ref().map(|stroke| &stroke.paint)]
    }

    pub fn agrees(&self, other: &Self, tolerance: f32) -> bool {
        let same_paint = |(a, b): (Option<&Paint>, Option<&Paint>)| match (a, b) {
            (Some(a), Some(b)) => a.agrees(b, tolerance),
            _ => a.is_none() && b.is_none(),
        };
        let same_line = |(a, b): (&Stroke, &Stroke)| {
            a.same_width(b)
                && a.same_dashes(b)
                && a.same_corners(b)
                && within(tolerance, &a.cut_starts, &b.cut_starts)
        };
        self.even_odd == other.even_odd
            && self.paints().into_iter().zip(other.paints()).all(same_paint)
            && self.stroke.as_ref().zip(other.stroke.as_ref()).is_none_or(same_line)
    }
}
