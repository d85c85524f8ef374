//! A page as the list of what was drawn on it. Every vector format reads into this form.
//!
//! Lengths are in points, from the top left corner.

mod align;
mod builder;
mod cells;
mod clip;
pub mod geometry;
mod outline;
mod style;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use self::geometry::Rect;

pub use align::{Change, align};
pub use builder::{Builder, Letter};
pub use cells::Cells;
pub use clip::cut_polyline;
pub use outline::Outline;
pub use style::{Paint, Stroke, Style};

/// The noise in a size, such as a line's width, that rounding to 0.01 leaves alone.
pub const SIZE_NOISE: f32 = 0.006;

/// The distance, in points, within which two drawings agree unless the user sets another.
pub const DEFAULT_TOLERANCE: f32 = 0.05;

/// How much the distance between two points can change when each is rounded to 0.01 points.
const ROUNDING: f32 = 0.021;

/// A change in a shape's length or thickness that counts at any tolerance.
const REAL_SHARE: f32 = 0.1;

pub struct Drawing {
    pub page: Rect,
    /// In the order that they were painted.
    pub items: Vec<Item>,
    /// The width below which the renderer draws all lines alike.
    pub thinnest_line: f32,
}

pub struct Item {
    pub kind: Kind,
    /// A path, the origins of a string's letters, or an image's corners.
    pub outline: Outline,
    /// Items that are painted alike may share one.
    pub style: Arc<Style>,
    /// Holds all the ink that it would put down if it were not clipped.
    pub extent: Rect,
    pub clip: Rect,
    /// Whether the renderer drops or replaces it, so that pixels cannot show a change.
    pub unrendered: bool,
}

pub enum Kind {
    Path,
    Text(Box<Text>),
    Image(Box<Cells>),
    /// Anything else that affects the picture, such as a mask or a blend mode.
    Effect {
        name: &'static str,
        setting: String,
    },
}

pub struct Text {
    pub string: String,
    /// The string with a space in each gap between words, if it was set without them, as TeX does.
    pub spaced: Option<String>,
    pub font: String,
    pub size: f32,
    /// A digest of the letters' outlines.
    pub shapes: u64,
}

impl Drawing {
    pub fn has_text(&self) -> bool {
        self.items.iter().any(|item| item.text().is_some())
    }

    pub fn has_moved_text(&self, other: &Self) -> bool {
        align(self, other, DEFAULT_TOLERANCE).iter().any(|change| {
            let [old, new] = change.items();
            old.text().is_some() && !old.same_place(new, DEFAULT_TOLERANCE)
        })
    }

    pub fn same_size(&self, other: &Self, tolerance: f32) -> bool {
        near(self.page, other.page, tolerance)
    }

    /// Equal for drawings that differ by less than 0.01 points, unless rounding falls between them.
    pub fn digest(&self) -> u64 {
        let round = |length: f32| (length * 100.0).round() as i64;
        let items = self.items.iter().map(|item| {
            let points: Vec<_> = item.outline.points.iter().map(|point| point.map(round)).collect();
            let text = item.text().map(|text| (&text.font, round(text.size), text.shapes));
            let visible = item.visible();
            let visible =
                [visible.x0, visible.y0, visible.x1, visible.y1].map(|edge| round(edge as f32));
            digest(&(item.content(), points, text, visible, format!("{:.2?}", item.style)))
        });
        digest(&items.collect::<Vec<_>>())
    }
}

impl Item {
    pub fn text(&self) -> Option<&Text> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn visible(&self) -> Rect {
        self.extent.intersect(self.clip)
    }

    /// What sort of thing it is.
    pub fn noun(&self) -> &'static str {
        match &self.kind {
            Kind::Path if self.style.fill.is_none() && !self.outline.is_closed() => "line",
            Kind::Path => "shape",
            Kind::Text(_) => "label",
            Kind::Image(_) => "image",
            Kind::Effect { name, .. } => name,
        }
    }

    /// A digest of what it shows, apart from its place and style.
    pub fn content(&self) -> u64 {
        match &self.kind {
            Kind::Path => digest(&self.outline.verbs),
            Kind::Text(text) => digest(&text.string),
            Kind::Image(cells) => cells.digest,
            Kind::Effect { name, setting } => digest(&(name, setting)),
        }
    }

    pub fn same_content(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Path, Kind::Path) => self.outline.verbs == other.outline.verbs,
            (Kind::Image(a), Kind::Image(b)) => a.agrees(b),
            _ => self.content() == other.content(),
        }
    }

    /// Whether no point has moved by more than `tolerance`, nor by a real share of the shape.
    pub fn same_place(&self, other: &Self, tolerance: f32) -> bool {
        // Among a million shapes, most are ruled out here without reading their points.
        let shift = self.extent.center() - other.extent.center();
        if matches!((&self.kind, &other.kind), (Kind::Path, Kind::Path))
            && shift.x.abs().max(shift.y.abs()) > f64::from(tolerance + ROUNDING)
        {
            return false;
        }
        self.outline.distance(&other.outline).is_some_and(|distance| {
            distance <= tolerance && (distance <= ROUNDING / 2.0 || self.same_bulk(other))
        })
    }

    /// A thin bar can lose a fifth of its ink while no corner moves by the tolerance.
    fn same_bulk(&self, other: &Self) -> bool {
        let line = self.style.stroke.as_ref();
        let width = line.map_or(0.0, |line| line.width);
        let caps = line.filter(|line| line.cap != geometry::Cap::Butt).map_or(0.0, |_| width);
        let is_near =
            |a: f32, b: f32, pen: f32| (a - b).abs() <= ROUNDING.max(REAL_SHARE * (a.min(b) + pen));
        let ([length, thickness], [other_length, other_thickness]) =
            (self.outline.bulk(), other.outline.bulk());
        match self.kind {
            Kind::Path if self.noun() == "line" => is_near(length, other_length, caps),
            Kind::Path | Kind::Image(_) => is_near(thickness, other_thickness, width),
            _ => true,
        }
    }

    /// A clip matters only where it cuts.
    pub fn same_clip(&self, other: &Self, tolerance: f32) -> bool {
        let extent = self.extent.union(other.extent);
        near(extent.intersect(self.clip), extent.intersect(other.clip), tolerance)
    }

    pub fn same_font(&self, other: &Self) -> bool {
        self.text().zip(other.text()).is_none_or(|(a, b)| {
            a.font == b.font
                && (a.size - b.size).abs() <= SIZE_NOISE
                && (a.shapes == b.shapes || a.string != b.string)
        })
    }

    pub fn agrees(&self, other: &Self, tolerance: f32) -> bool {
        self.same_place(other, tolerance)
            && self.style.agrees(&other.style, tolerance)
            && self.same_content(other)
            && self.same_font(other)
            && self.same_clip(other, tolerance)
    }
}

fn near(a: Rect, b: Rect, tolerance: f32) -> bool {
    [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1]
        .iter()
        .all(|gap| gap.abs() <= f64::from(tolerance))
}

pub fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    /// Hashes each part with the digest so far as its seed, which needs no buffer.
    struct Chained(u64);
    impl Hasher for Chained {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = twox_hash::XxHash3_64::oneshot_with_seed(self.0, bytes);
        }
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut hasher = Chained(0);
    value.hash(&mut hasher);
    hasher.finish()
}
