//! Tells whether an item merely went along with its panel's motion.
//!
//! A bar or a line stretches. A symbol or a label keeps its size, and only its anchor goes along.
//! The other cases are those in which R works out a shape anew for each size of panel.

use super::motion::{Motion, coordinates, steps};
use super::shape::{SYMBOL, Span, span};
use crate::drawing::Item;
use crate::drawing::geometry::{Point, Vec2};

/// The longest side of an arrowhead, which keeps its size as its shaft turns.
const ARROWHEAD: f64 = 30.0;
/// The widest gap between a point and a line that leads to it.
const LINK_GAP: f64 = 10.0;
/// How near an edge of the frame something must be to be taken as fixed to it.
const CORNER: f64 = 40.0;
/// The points at which two paths are tested for having one course.
const PROBES: usize = 24;
/// How far apart, in points, two such paths may be.
const STRAY: f64 = 0.5;

impl Motion {
    /// Whether `new` is where `old` should now be, in the shape that it should have.
    pub fn carries(&self, old: &Item, new: &Item) -> bool {
        if old.is_text() {
            let reach = old.extent.inflate(old.em(), old.em());
            let starts = old.outline.points.first().zip(new.outline.points.first());
            return starts.is_some_and(|(a, b)| {
                (0..2).all(|i| self.may_carry(i, span(reach, i), f64::from(b[i] - a[i])))
            });
        }
        if self.is_still() {
            return old.same_place(new, self.tolerance() as f32);
        }
        let is_built_alike = old.outline.verbs == new.outline.verbs
            && old.outline.points.len() == new.outline.points.len();
        is_built_alike
            && ((0..2).all(|axis| self.carries_along(axis, old, new))
                || self.is_arrowhead(old, new)
                || self.is_link(old, new))
            || !old.is_symbol() && (self.is_recut(old, new) || self.is_rebent(old, new))
    }

    /// Whether something that keeps its size, and is anchored within `range`, can move so far.
    pub fn may_shift(&self, axis: usize, range: Span, shift: f64) -> bool {
        self.maps(axis, range[0].midpoint(range[1])).any(|map| {
            let mut misses = steps(range).map(|anchor| map.at(anchor) - anchor - shift);
            misses.clone().any(|miss| miss <= self.tolerance())
                && misses.any(|miss| miss >= -self.tolerance())
        })
    }

    /// The same, for something that may be fixed to a nearby edge of the frame, as a legend is.
    fn may_carry(&self, axis: usize, range: Span, shift: f64) -> bool {
        let [from, to] = self.frames.map(|frame| span(frame, axis));
        let is_fixed = |end: usize| {
            (range[end] - from[end]).abs() < CORNER
                && (to[end] - from[end] - shift).abs() <= self.tolerance()
        };
        self.may_shift(axis, range, shift)
            || !self.is_rescaled(axis) && (is_fixed(0) || is_fixed(1))
    }

    fn takes(&self, axis: usize, [from, to]: [f64; 2]) -> bool {
        self.maps(axis, from).any(|map| (map.at(from) - to).abs() <= self.tolerance())
    }

    fn carries_along(&self, axis: usize, old: &Item, new: &Item) -> bool {
        let pairs = || coordinates(old, new).map(|pair| pair.map(|point| point[axis]));
        let shift = pairs().next().map_or(0.0, |[from, to]| to - from);
        pairs().all(|pair| self.takes(axis, pair))
            || pairs().all(|[from, to]| (to - from - shift).abs() <= self.tolerance())
                && self.may_carry(axis, self.anchors(axis, old), shift)
    }

    /// Where a shape that keeps its size may be anchored. A symbol is so near its centre. So is a
    /// long shape on a new scale, or else the tallest bar could grow unseen.
    fn anchors(&self, axis: usize, item: &Item) -> Span {
        let [low, high] = span(item.bounds(), axis);
        let is_centred = item.is_symbol() || self.is_rescaled(axis) && high - low > SYMBOL;
        let margin = if is_centred { (high - low) / 3.0 } else { 0.0 };
        [low + margin, high - margin]
    }

    fn is_arrowhead(&self, old: &Item, new: &Item) -> bool {
        let is_small = |item: &Item| item.bounds().size().max_side() < ARROWHEAD;
        let tip = coordinates(old, new).nth(1).filter(|_| old.outline.points.len() == 3);
        tip.is_some_and(|[from, to]| (0..2).all(|axis| self.takes(axis, [from[axis], to[axis]])))
            && is_small(old)
            && is_small(new)
    }

    /// Whether it is a line between two points that stops short of each by a fixed gap.
    fn is_link(&self, old: &Item, new: &Item) -> bool {
        let (&[a, b], &[c, d]) = (&old.outline.points[..], &new.outline.points[..]) else {
            return false;
        };
        let [first, last] = [[a, c], [b, d]].map(|[from, to]| {
            let expected = self.point(from.map(f64::from));
            Vec2::new(f64::from(to[0]) - expected[0], f64::from(to[1]) - expected[1])
        });
        let slack = if self.has_new_scale() { 1.0 } else { 0.0 };
        first.hypot() < LINK_GAP
            && (first + last).hypot() <= 2.0 * self.tolerance() + slack * first.hypot()
    }

    /// Whether the frame may have cut it.
    pub fn reaches_edge(&self, side: usize, item: &Item) -> bool {
        let inner = self.frames[side].inflate(-0.1, -0.1);
        self.is_clipped
            && item.is_path()
            && !item.is_symbol()
            && !inner.contains_rect(item.bounds())
    }

    /// Whether it is one path that the frame cuts elsewhere. Its corners are then others, but what
    /// both sides show of it takes the same course.
    fn is_recut(&self, old: &Item, new: &Item) -> bool {
        if !(self.reaches_edge(0, old) || self.reaches_edge(1, new)) || old.noun() != new.noun() {
            return false;
        }
        let back = self.reversed();
        let [ahead, behind] = [(self, old, new), (&back, new, old)].map(|(motion, from, to)| {
            let inner = motion.frames.map(|frame| frame.inflate(-1.0, -1.0));
            let own = probes(from).filter(move |&probe| inner[0].contains(probe));
            let carried =
                own.map(|probe| motion.point([probe.x, probe.y])).map(|[x, y]| Point::new(x, y));
            carried
                .filter(move |&probe| inner[1].contains(probe))
                .map(move |probe| distance_to(to, probe))
        });
        let mut misses = ahead.chain(behind).peekable();
        misses.peek().is_some() && misses.all(|miss| miss < STRAY)
    }

    /// Whether it is a smooth curve between the same two ends, bent to suit the panel's shape.
    fn is_rebent(&self, old: &Item, new: &Item) -> bool {
        let ends = |item: &Item| {
            let points = &item.outline.points;
            (item.noun() == "line" && is_smooth(item))
                .then(|| [points[0], points[points.len() - 1]])
        };
        let Some((from, to)) = ends(old).zip(ends(new)) else { return false };
        let follows =
            |end: usize| (0..2).all(|i| self.takes(i, [from[end][i], to[end][i]].map(f64::from)));
        follows(0) && follows(1)
    }
}

fn corners(item: &Item) -> impl Iterator<Item = Point> + Clone {
    item.outline.points.iter().map(|&[x, y]| Point::new(x.into(), y.into()))
}

/// Pairs of neighbouring corners.
fn edges(item: &Item) -> impl Iterator<Item = (Point, Point)> {
    let closing = corners(item).take(usize::from(item.outline.is_closed()));
    corners(item).zip(corners(item).skip(1).chain(closing))
}

/// Points spread along a path.
fn probes(item: &Item) -> impl Iterator<Item = Point> {
    let count = item.outline.points.len().max(1);
    let each = (PROBES / count).max(1);
    let chosen = edges(item).step_by(count.div_ceil(PROBES));
    chosen.flat_map(move |(a, b)| (0..each).map(move |step| a.lerp(b, step as f64 / each as f64)))
}

fn distance_to(item: &Item, point: Point) -> f64 {
    let to_edge = |(a, b): (Point, Point)| {
        let along = (point - a).dot(b - a) / (b - a).hypot2().max(1e-9);
        point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
    };
    edges(item).map(to_edge).fold(f64::MAX, f64::min)
}

/// Whether it turns gently, and always the same way.
fn is_smooth(item: &Item) -> bool {
    let headings = || edges(item).map(|(a, b)| b - a).filter(|step| step.hypot() > 0.5);
    let turns = || headings().zip(headings().skip(1)).map(|(a, b)| a.cross(b).atan2(a.dot(b)));
    let is_one_way = turns().all(|turn| turn > -0.05) || turns().all(|turn| turn < 0.05);
    item.outline.points.len() > 8 && turns().all(|turn| turn.abs() < 0.5) && is_one_way
}
