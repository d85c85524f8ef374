//! Questions about the shape of an item. An axis is 0 for x and 1 for y.

use crate::drawing::geometry::{Point, Rect};

use crate::drawing::{Item, Kind, Paint, digest};

/// Edges this close, in points, are meant to be one edge.
pub const TOUCHING: f64 = 0.6;
/// The largest plotting symbol that is not a circle, in points.
pub const SYMBOL: f64 = 24.0;

pub type Span = [f64; 2];

pub fn span(area: Rect, axis: usize) -> Span {
    [[area.x0, area.x1], [area.y0, area.y1]][axis]
}

pub fn length(area: Rect, axis: usize) -> f64 {
    [area.width(), area.height()][axis]
}

pub fn middle(area: Rect, axis: usize) -> f64 {
    [area.center().x, area.center().y][axis]
}

pub fn same_span(a: Span, b: Span) -> bool {
    (a[0] - b[0]).abs() <= TOUCHING && (a[1] - b[1]).abs() <= TOUCHING
}

pub fn same_area(a: Rect, b: Rect) -> bool {
    (0..2).all(|axis| same_span(span(a, axis), span(b, axis)))
}

pub fn is_within(position: f64, [low, high]: Span) -> bool {
    (low - TOUCHING..=high + TOUCHING).contains(&position)
}

pub fn encloses(outer: Rect, inner: Rect) -> bool {
    outer.inflate(TOUCHING, TOUCHING).contains_rect(inner)
}

/// The space between two areas along an axis, or 0 if they overlap on it.
pub fn gap(a: Rect, b: Rect, axis: usize) -> f64 {
    let (a, b) = (span(a, axis), span(b, axis));
    (a[0] - b[1]).max(b[0] - a[1]).max(0.0)
}

pub fn distance(a: Rect, b: Rect) -> f64 {
    gap(a, b, 0).hypot(gap(a, b, 1))
}

pub fn hull<'a>(items: impl IntoIterator<Item = &'a Item>) -> Option<Rect> {
    items.into_iter().filter(|item| item.has_place()).map(Item::bounds).reduce(|a, b| a.union(b))
}

/// A straight line that is level or upright.
#[derive(Clone, Copy)]
pub struct Rule {
    /// The axis that it runs along.
    pub axis: usize,
    pub span: Span,
    /// Its position on the other axis.
    pub at: f64,
}

impl Rule {
    pub fn length(&self) -> f64 {
        self.span[1] - self.span[0]
    }
}

impl Item {
    /// The box of a label, or of an outline without the width of its line.
    pub(super) fn bounds(&self) -> Rect {
        if self.is_text() || self.outline.points.is_empty() {
            return self.extent;
        }
        let mut corners = [self.outline.points[0]; 2];
        for &[x, y] in &self.outline.points {
            let [[x0, y0], [x1, y1]] = corners;
            corners = [[x0.min(x), y0.min(y)], [x1.max(x), y1.max(y)]];
        }
        let [low, high] = corners.map(|[x, y]| Point::new(x.into(), y.into()));
        Rect::from_points(low, high)
    }

    pub(super) fn centre(&self) -> [f64; 2] {
        let centre = self.bounds().center();
        [centre.x, centre.y]
    }

    /// An effect such as a blend mode has none.
    pub(super) fn has_place(&self) -> bool {
        !self.outline.points.is_empty()
    }

    pub(super) fn is_text(&self) -> bool {
        self.text().is_some()
    }

    pub(super) fn is_path(&self) -> bool {
        matches!(self.kind, Kind::Path)
    }

    /// Whether it is a path or an image.
    pub(super) fn is_mark(&self) -> bool {
        matches!(self.kind, Kind::Path | Kind::Image(_))
    }

    /// Empty if it is not text.
    pub(super) fn string(&self) -> &str {
        self.text().map_or("", |text| &text.string)
    }

    /// Its font size, or 0 if it is not text.
    pub(super) fn em(&self) -> f64 {
        self.text().map_or(0.0, |text| text.size.into())
    }

    /// A PDF rounds the matrix of turned text, which changes its size a little.
    pub(super) fn same_em(&self, other: &Self) -> bool {
        (self.em() - other.em()).abs() < 0.015
    }

    /// The direction of a label, in degrees anticlockwise from the right.
    pub(super) fn angle(&self) -> f64 {
        match (self.is_text(), &self.outline.points[..]) {
            (true, [start, .., ahead, _]) => {
                f64::from((start[1] - ahead[1]).atan2(ahead[0] - start[0]).to_degrees())
            }
            _ => 0.0,
        }
    }

    pub(super) fn same_angle(&self, other: &Self) -> bool {
        !(0.15..359.85).contains(&(self.angle() - other.angle()).abs())
    }

    pub(super) fn rule(&self) -> Option<Rule> {
        let area = (*self.outline.verbs == *b"ML").then(|| self.bounds())?;
        let axis =
            (0..2).find(|&axis| length(area, 1 - axis) < 0.02 && length(area, axis) > 0.1)?;
        Some(Rule { axis, span: span(area, axis), at: middle(area, 1 - axis) })
    }

    /// Its box, if it is an upright rectangle.
    pub(super) fn rectangle(&self) -> Option<Rect> {
        let points = &self.outline.points;
        let is_square_edge = |edge: &[[f32; 2]]| (0..2).any(|i| edge[0][i] == edge[1][i]);
        let has_four_sides = matches!(&self.outline.verbs[..], b"MLLLZ" | b"MLLLL");
        (has_four_sides && points.windows(2).all(is_square_edge)).then(|| self.bounds())
    }

    /// Whether it looks like a plotting symbol: a circle, or a small and compact polygon.
    pub(super) fn is_symbol(&self) -> bool {
        let area = self.bounds();
        let (long, short) = (area.size().max_side(), area.size().min_side());
        match &self.outline.verbs[..] {
            b"MCCCCZ" | b"MCCCC" => long < 1.05 * short + 0.02,
            b"MLLZ" => long < SYMBOL && long < 1.2 * short,
            b"MLLLZ" => long < SYMBOL / 2.0 && long < short + 0.02,
            _ => false,
        }
    }

    /// A digest of its colours and its line, to a hundredth of a point.
    pub(super) fn paintwork(&self) -> u64 {
        let [fill, line] = self.style.paints().map(|paint| paint.map_or(0, Paint::content));
        let stroke = self.style.stroke.as_ref();
        let width = stroke.map_or(0, |stroke| (stroke.width * 100.0).round() as u64);
        digest(&[fill, line, width, stroke.map_or(0, |stroke| stroke.dashes.len() as u64)])
    }

    /// A digest of what it shows and how it is painted, apart from its place and size.
    pub(super) fn look(&self) -> u64 {
        digest(&[self.content(), self.paintwork()])
    }

    /// Whether both are text, paths, images, or one kind of effect.
    pub(super) fn same_sort(&self, other: &Self) -> bool {
        self.is_path() && other.is_path() || self.noun() == other.noun()
    }

    /// Whether `next` goes on with this text, on the same line or the one below.
    pub(super) fn is_continued_by(&self, next: &Self) -> bool {
        let em = self.em().max(next.em());
        let along = usize::from((45.0..135.0).contains(&self.angle().abs()));
        let (a, b) = (self.extent, next.extent);
        let downward = if along == 1 { self.angle().signum() } else { 1.0 };
        let drop = downward * (middle(b, 1 - along) - middle(a, 1 - along));
        let on_same_line = drop.abs() < 0.8 * em && gap(a, b, along) < em;
        let on_next_line = self.same_em(next) && (0.8 * em..1.8 * em).contains(&drop);
        self.same_angle(next) && (on_same_line || on_next_line && gap(a, b, along) == 0.0)
    }
}
