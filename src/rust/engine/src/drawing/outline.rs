//! Paths, in one spelling for each shape.

use std::sync::Arc;

use super::geometry::{PathEl, Point, QuadBez, Rect, Vec2};

/// Points this close are one point.
const COINCIDENT: f64 = 1e-3;

/// A path or a list of points, stored compactly: a page may have a million.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// As in SVG: `M`, `L`, `C` and `Z`.
    pub verbs: Arc<[u8]>,
    pub points: Box<[[f32; 2]]>,
}

/// One connected piece of a path.
#[derive(Clone)]
pub struct Subpath {
    /// The start, then one point for each line and three for each curve.
    pub points: Vec<Point>,
    pub verbs: Vec<u8>,
    pub closed: bool,
}

impl Subpath {
    pub fn polyline(points: Vec<Point>, closed: bool) -> Self {
        Self { verbs: vec![b'L'; points.len().saturating_sub(1)], points, closed }
    }

    pub fn split(elements: impl Iterator<Item = PathEl>) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for element in elements {
            let restart = match element {
                PathEl::MoveTo(point) => Some(point),
                _ => parts.last().filter(|last| last.closed).map(|last| last.points[0]),
            };
            parts.extend(restart.map(|start| Self::polyline(vec![start], false)));
            if let Some(part) = parts.last_mut() {
                part.extend(element);
            }
        }
        parts.retain(|part| !part.verbs.is_empty());
        parts
    }

    fn extend(&mut self, element: PathEl) {
        let last = self.points[self.points.len() - 1];
        match element {
            PathEl::MoveTo(_) => {}
            PathEl::ClosePath => self.closed = true,
            // A lone line of no length is a dot, so the first one stays.
            PathEl::LineTo(to) if !self.verbs.is_empty() && to.distance(last) < COINCIDENT => {}
            PathEl::LineTo(to) => {
                self.verbs.push(b'L');
                self.points.push(to);
            }
            PathEl::QuadTo(control, to) => {
                let cubic = QuadBez::new(last, control, to).raise();
                self.extend(PathEl::CurveTo(cubic.p1, cubic.p2, to));
            }
            PathEl::CurveTo(a, b, to) => {
                self.verbs.push(b'C');
                self.points.extend([a, b, to]);
            }
        }
    }

    pub fn returns_to_start(&self) -> bool {
        self.points.len() > 2
            && self.points[0].distance(self.points[self.points.len() - 1]) < COINCIDENT
    }

    /// Closes it, without the last line that closing makes redundant.
    pub fn close(&mut self) {
        self.closed = true;
        if self.returns_to_start() && self.verbs.last() == Some(&b'L') {
            self.verbs.pop();
            self.points.pop();
        }
    }

    pub fn is_straight(&self) -> bool {
        !self.verbs.contains(&b'C')
    }

    /// Holds its control points too.
    pub fn bounds(&self) -> Rect {
        bounds(self.points.iter().copied())
    }

    pub fn as_rectangle(&self) -> Option<Rect> {
        let (&[a, b, c, d], true) = (self.points.as_slice(), self.closed && self.is_straight())
        else {
            return None;
        };
        let level = |p: Point, q: Point| (p.y - q.y).abs() < COINCIDENT;
        let plumb = |p: Point, q: Point| (p.x - q.x).abs() < COINCIDENT;
        let is_upright = |a, b, c, d| level(a, b) && plumb(b, c) && level(c, d) && plumb(d, a);
        (is_upright(a, b, c, d) || is_upright(b, c, d, a)).then(|| self.bounds())
    }

    pub fn rectangle(Rect { x0, y0, x1, y1 }: Rect) -> Self {
        Self::polyline([(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Point::from).to_vec(), true)
    }
}

pub fn bounds(mut points: impl Iterator<Item = Point>) -> Rect {
    let first = points.next().unwrap_or_default();
    points.fold(Rect::from_points(first, first), |rect, point| rect.union_pt(point))
}

impl Outline {
    pub fn of_points(points: impl IntoIterator<Item = Point>) -> Self {
        Self {
            verbs: Arc::default(),
            points: points.into_iter().map(|p| [p.x as f32, p.y as f32]).collect(),
        }
    }

    pub fn of_parts(parts: &[Subpath]) -> Self {
        let mut points = Vec::with_capacity(parts.iter().map(|part| part.points.len()).sum());
        let mut verbs = Vec::with_capacity(points.capacity() + parts.len());
        for part in parts {
            points.extend(part.points.iter().map(|p| [p.x as f32, p.y as f32]));
            verbs.push(b'M');
            verbs.extend(&part.verbs);
            verbs.extend(part.closed.then_some(b'Z'));
        }
        Self { verbs: verbs.into(), points: points.into() }
    }

    /// The length of the line through its points, and the thickness of the polygon that they make.
    pub fn bulk(&self) -> [f32; 2] {
        let Some(&[x, y]) = self.points.first() else { return [0.0; 2] };
        let from_start = |[to_x, to_y]: [f32; 2]| Vec2::new((to_x - x).into(), (to_y - y).into());
        let (mut length, mut twice_area, mut last) = (0.0, 0.0, Vec2::ZERO);
        for point in self.points.iter().copied().map(from_start) {
            (length, twice_area) =
                (length + (point - last).hypot(), twice_area + last.cross(point));
            last = point;
        }
        [length, twice_area.abs() / (length + last.hypot()).max(COINCIDENT)].map(|size| size as f32)
    }

    pub fn is_closed(&self) -> bool {
        !self.verbs.is_empty()
            && self.verbs.split(|&verb| verb == b'M').skip(1).all(|part| part.ends_with(b"Z"))
    }

    /// Whether it is one loop that turns one way once, so that fill rules agree on it.
    pub fn is_convex(&self) -> bool {
        let n = self.points.len();
        let edge =
            |i: usize| [0, 1].map(|axis| self.points[(i + 1) % n][axis] - self.points[i % n][axis]);
        let turns = (0..n).map(|i| edge(i)[0] * edge(i + 1)[1] - edge(i)[1] * edge(i + 1)[0]);
        let mut headings: Vec<_> =
            (0..n).map(|i| edge(i)[0]).filter(|dx| *dx != 0.0).map(|dx| dx > 0.0).collect();
        headings.dedup();
        self.verbs.iter().filter(|&&verb| verb == b'M').count() <= 1
            && headings.len() <= 3
            && (turns.clone().all(|turn| turn >= -1e-3) || turns.clone().all(|turn| turn <= 1e-3))
    }

    /// How far any point has moved. `None` if the two are not built alike.
    pub fn distance(&self, other: &Self) -> Option<f32> {
        let squared =
            |(a, b): (&[f32; 2], &[f32; 2])| (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2);
        (self.verbs == other.verbs && self.points.len() == other.points.len())
            .then(|| self.points.iter().zip(&other.points).map(squared).fold(0.0, f32::max).sqrt())
    }
}
