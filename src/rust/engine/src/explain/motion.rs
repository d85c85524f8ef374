//! How a panel's contents are expected to move, given how its frame and its axes did.

use crate::drawing::geometry::Rect;
use rustc_hash::FxHashMap;

use super::scale::{Line, Map};
use super::shape::{Span, TOUCHING, distance, span};
use crate::drawing::Item;

/// The error, in points, of a map that was worked out from rounded coordinates.
const MAP_ERROR: f64 = 0.12;
/// How far into a frame R's graphics systems put the smallest and largest value, as a share of it.
const EXTREMES: std::ops::Range<f64> = 0.033..0.07;
/// The items that are used to fit and to test a map.
const SAMPLE: usize = 200;

#[derive(Clone)]
pub struct Motion {
    pub frames: [Rect; 2],
    /// For each axis, the map of whatever is placed by the frame.
    by_frame: [Map; 2],
    /// The same for whatever is placed by its data, on an axis that was rescaled.
    by_data: [Option<Map>; 2],
    /// Whether the contents went with that map rather than with the frame.
    follows_data: [bool; 2],
    is_still: bool,
    /// Whether the frames are exact, and so hide what lies beyond them.
    pub is_clipped: bool,
    tolerance: f64,
}

/// What the axes along one direction have to say.
pub struct Evidence {
    pub map: Option<Map>,
    pub has_labels: bool,
    pub is_relabelled: bool,
    /// How far a label's position may be from the position that it names.
    pub offset: f64,
}

impl Motion {
    pub fn still(frames: [Rect; 2], tolerance: f64) -> Self {
        let by_frame = [Line::SAME; 2].map(Map::Linear);
        Self {
            frames,
            by_frame,
            by_data: [None, None],
            follows_data: [false; 2],
            is_still: true,
            is_clipped: false,
            tolerance,
        }
    }

    /// `is_exact` says whether the frames can be trusted.
    pub fn estimate(
        frames: [Rect; 2],
        is_exact: bool,
        evidence: &[Evidence; 2],
        contents: [&[&Item]; 2],
        tolerance: f64,
    ) -> Self {
        let mut motion = Self { is_clipped: is_exact, ..Self::still(frames, tolerance) };
        let sample = sample(contents);
        for (axis, evidence) in evidence.iter().enumerate() {
            let [from, to] = frames.map(|frame| span(frame, axis));
            let by_frame = if is_exact { Line::between(from, to) } else { Line::SAME };
            let by_frame = Map::Linear(by_frame);
            let points: Vec<_> = sample.iter().map(|pair| pair.map(|point| point[axis])).collect();
            let votes = |map: &Map| votes(map, &points);
            let is_resized = parts(&by_frame, &Map::Linear(Line::SAME), from) > 0.011;

            let is_believable = |fit: &Map| match &evidence.map {
                Some(map) => {
                    parts(fit, map, from) < 1.0 + evidence.offset && votes(fit) > votes(map)
                }
                // With no axis to say so, shapes that all shift alike have simply moved.
                None => {
                    let is_stretched =
                        (fit.at(from[1]) - fit.at(from[0]) - (from[1] - from[0])).abs() > 0.5;
                    let may_rescale = !evidence.has_labels && (is_stretched || is_resized);
                    (evidence.is_relabelled || !is_exact || may_rescale)
                        && votes(fit) > votes(&by_frame)
                }
            };
            let fit = consensus(&points).map(Map::Linear).filter(is_believable);
            let stretch = ((to[1] - to[0]) / (from[1] - from[0]) - 1.0).abs();
            let slack =
                2.0 * MAP_ERROR + if fit.is_some() { 0.0 } else { stretch * evidence.offset };
            let by_data =
                fit.or(evidence.map.clone()).filter(|map| parts(map, &by_frame, from) > slack);
            motion.follows_data[axis] =
                by_data.as_ref().is_some_and(|map| votes(map) > votes(&by_frame));
            motion.is_still &= !is_resized && by_data.is_none();
            (motion.by_frame[axis], motion.by_data[axis]) = (by_frame, by_data);
        }
        motion.tolerance += if motion.is_still { 0.0 } else { MAP_ERROR };
        motion
    }

    pub fn reversed(&self) -> Self {
        Self {
            frames: [self.frames[1], self.frames[0]],
            by_frame: self.by_frame.each_ref().map(Map::inverse),
            by_data: self.by_data.each_ref().map(|map| map.as_ref().map(Map::inverse)),
            ..*self
        }
    }

    pub fn is_still(&self) -> bool {
        self.is_still
    }

    pub fn is_rescaled(&self, axis: usize) -> bool {
        self.by_data[axis].is_some()
    }

    pub fn has_new_scale(&self) -> bool {
        self.is_rescaled(0) || self.is_rescaled(1)
    }

    /// How an axis was rescaled, in words that the plots of one edit share.
    pub fn kind_of_scale(&self, axis: usize) -> &'static str {
        let (map, [low, high]) = (self.map(axis), span(self.frames[0], axis));
        let [first, middle, last] = [0.4, 0.5, 0.6].map(|share| map.at(low + share * (high - low)));
        match map {
            Map::Steps { .. } => "categories in other places",
            _ if last < first => "reversed",
            _ if (first.midpoint(last) - middle).abs() > MAP_ERROR => "another kind of scale",
            _ => "rescaled",
        }
    }

    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn map(&self, axis: usize) -> &Map {
        self.by_data[axis].as_ref().unwrap_or(&self.by_frame[axis])
    }

    /// The maps that something at this position may follow. The largest value stays where it is in
    /// the frame however much it grows, so there the frame's map would hide a change to the data.
    pub fn maps(&self, axis: usize, position: f64) -> impl Iterator<Item = &Map> {
        let [low, high] = span(self.frames[0], axis);
        let depth = (position - low).min(high - position) / (high - low);
        let is_data = self.follows_data[axis] && (!self.is_clipped || EXTREMES.contains(&depth));
        self.by_data[axis].iter().chain((!is_data).then_some(&self.by_frame[axis]))
    }

    pub fn point(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.map(axis).at(point[axis]))
    }

    pub fn area(&self, area: Rect) -> Rect {
        let [[x0, y0], [x1, y1]] = [[area.x0, area.y0], [area.x1, area.y1]].map(|p| self.point(p));
        Rect::new(x0, y0, x1, y1).abs()
    }

    /// Whether the new axes have no room for an old item.
    pub fn hides(&self, item: &Item) -> bool {
        let inner = self.frames[1].inflate(-TOUCHING, -TOUCHING);
        self.is_clipped && self.has_new_scale() && distance(self.area(item.bounds()), inner) > 0.0
    }
}

/// The matching points of two outlines.
pub fn coordinates(old: &Item, new: &Item) -> impl Iterator<Item = [[f64; 2]; 2]> {
    let pairs = old.outline.points.iter().zip(&new.outline.points);
    pairs.map(|(from, to)| [from.map(f64::from), to.map(f64::from)])
}

/// How far apart two maps are within a range.
fn parts(a: &Map, b: &Map, range: Span) -> f64 {
    steps(range).map(|at| (a.at(at) - b.at(at)).abs()).fold(0.0, f64::max)
}

/// Positions through a range, enough to follow a curved map.
pub fn steps([low, high]: Span) -> impl Iterator<Item = f64> + Clone {
    (0..=8).map(move |step| low + (high - low) * f64::from(step) / 8.0)
}

/// Points that are probably the same on both sides: those of items that are as many and alike.
fn sample(contents: [&[&Item]; 2]) -> Vec<[[f64; 2]; 2]> {
    let mut classes = FxHashMap::<u64, (usize, usize, [Vec<&Item>; 2])>::default();
    for (side, items) in contents.into_iter().enumerate() {
        for &item in items.iter().filter(|item| item.is_mark()) {
            let (old_count, new_count, members) = classes.entry(item.content()).or_default();
            *[old_count, new_count][side] += 1;
            if members[side].len() < SAMPLE {
                members[side].push(item);
            }
        }
    }
    let mut points = Vec::new();
    for (.., [olds, news]) in classes.into_values().filter(|class| class.0 == class.1) {
        for (old, new) in olds.into_iter().zip(news) {
            match old.is_symbol() {
                true => points.push([old.centre(), new.centre()]),
                false => points.extend(coordinates(old, new).take(SAMPLE)),
            }
        }
    }
    let step = points.len().div_ceil(SAMPLE).max(1);
    points.into_iter().step_by(step).collect()
}

fn votes(map: &Map, points: &[[f64; 2]]) -> usize {
    points.iter().filter(|&&[from, to]| (map.at(from) - to).abs() <= MAP_ERROR).count()
}

/// The line that most of the points are on, if there is one.
fn consensus(points: &[[f64; 2]]) -> Option<Line> {
    let mut sorted = points.to_vec();
    sorted.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let far_apart = sorted.iter().zip(&sorted[sorted.len() / 2..]);
    let lines = far_apart.step_by(sorted.len() / 40 + 1).filter_map(|(a, b)| Line::fit(&[*a, *b]));
    let best = lines.max_by_key(|&line| votes(&Map::Linear(line), points))?;
    sorted.retain(|&[from, to]| (best.at(from) - to).abs() <= MAP_ERROR);
    let has_majority = 5 * sorted.len() >= 3 * points.len();
    sorted.dedup_by(|a, b| (a[0] - b[0]).abs() < 1.0);
    Line::fit(&sorted).filter(|line| has_majority && sorted.len() > 2 && line.slope.abs() > 0.01)
}
