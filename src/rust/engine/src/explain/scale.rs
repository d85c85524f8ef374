//! Reads from an axis's labels where each position along it has gone.

use super::shape::Span;

/// How far, in points, a tick may lie from where a scale puts it.
const MISFIT: f64 = 0.2;

/// A tick's label and its position.
pub type Tick<'a> = (&'a str, f64);

#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub slope: f64,
    pub offset: f64,
}

impl Line {
    pub const SAME: Self = Self { slope: 1.0, offset: 0.0 };

    pub fn between(from: Span, to: Span) -> Self {
        let slope = (to[1] - to[0]) / (from[1] - from[0]);
        Self { slope, offset: to[0] - slope * from[0] }
    }

    pub fn at(self, x: f64) -> f64 {
        self.slope * x + self.offset
    }

    fn inverse(self) -> Self {
        Self { slope: 1.0 / self.slope, offset: -self.offset / self.slope }
    }

    /// By least squares. `None` if the points do not spread in both directions.
    pub fn fit(points: &[[f64; 2]]) -> Option<Self> {
        let mean =
            |i: usize| points.iter().map(|point| point[i]).sum::<f64>() / points.len() as f64;
        let (x, y) = (mean(0), mean(1));
        let moment = |i: usize, centre: f64| -> f64 {
            points.iter().map(|point| (point[0] - x) * (point[i] - centre)).sum()
        };
        let slope = moment(1, y) / moment(0, x);
        slope.is_normal().then_some(Self { slope, offset: y - slope * x })
    }

    fn through_all(points: &[[f64; 2]]) -> Option<Self> {
        Self::fit(points)
            .filter(|line| points.iter().all(|&[x, y]| (line.at(x) - y).abs() < MISFIT))
    }
}

/// The numbers along an axis: a line, after a transformation.
#[derive(Clone, Copy)]
pub struct Scale {
    transform: fn(f64) -> f64,
    undo: fn(f64) -> f64,
    line: Line,
}

impl Scale {
    fn fit(values: &[[f64; 2]]) -> Option<Self> {
        type Function = fn(f64) -> f64;
        let kinds: [(Function, Function); 3] =
            [(|x| x, |x| x), (f64::ln, f64::exp), (f64::sqrt, |x| x * x.abs())];
        kinds.into_iter().find_map(|(transform, undo)| {
            let points: Vec<_> = values.iter().map(|&[value, at]| [transform(value), at]).collect();
            Some(Self { transform, undo, line: Line::through_all(&points)? })
        })
    }
}

/// From a position in the control to one in the test.
#[derive(Clone)]
pub enum Map {
    Linear(Line),
    /// By way of the number at that position.
    Numeric([Scale; 2]),
    /// By way of the nearest category that both have.
    Steps {
        places: Vec<[f64; 2]>,
        slope: f64,
    },
}

impl Map {
    pub fn at(&self, position: f64) -> f64 {
        match self {
            Self::Linear(line) => line.at(position),
            Self::Numeric([old, new]) => {
                new.line.at((new.transform)((old.undo)(old.line.inverse().at(position))))
            }
            Self::Steps { places, slope } => {
                let away = |place: &&[f64; 2]| (place[0] - position).abs();
                let nearest = places.iter().min_by(|a, b| away(a).total_cmp(&away(b)));
                nearest.map_or(position, |[from, to]| to + slope * (position - from))
            }
        }
    }

    pub fn inverse(&self) -> Self {
        match self {
            Self::Linear(line) => Self::Linear(line.inverse()),
            Self::Numeric([old, new]) => Self::Numeric([*new, *old]),
            Self::Steps { places, slope } => Self::Steps {
                places: places.iter().map(|&[from, to]| [to, from]).collect(),
                slope: 1.0 / slope,
            },
        }
    }

    /// What two sets of ticks, each in order of position, say of the positions between them.
    pub fn of_ticks(old: &[Tick], new: &[Tick]) -> Option<Self> {
        let only = |ticks: &[Tick], label: &str| {
            let mut alike = ticks.iter().filter(|tick| tick.0 == label);
            alike.next().filter(|_| alike.next().is_none()).map(|tick| tick.1)
        };
        let common = |(label, _): &Tick| Some([only(old, label)?, only(new, label)?]);
        let places: Vec<_> = old.iter().filter_map(common).collect();
        let line = Line::through_all(&places).map(Self::Linear);
        let is_complete = places.len() > 2 || places.len() == old.len().max(new.len());
        let pitch = |ticks: &[Tick]| {
            Some((ticks.last()?.1 - ticks[0].1) / (ticks.len() - 1) as f64)
                .filter(|p| p.is_normal())
        };
        let steps = || {
            let slope = pitch(new)? / pitch(old)?;
            (places.len() > 1).then(|| Self::Steps { places: places.clone(), slope })
        };
        // Categories in reverse lie on a line too, but their bars keep their own direction.
        let is_forward = matches!(line, Some(Self::Linear(line)) if line.slope > 0.0);
        (line.clone().filter(|_| is_complete && is_forward))
            .or_else(|| Self::of_numbers(old, new))
            .or(line.filter(|_| is_forward))
            .or_else(steps)
    }

    fn of_numbers(old: &[Tick], new: &[Tick]) -> Option<Self> {
        let unit = number(old.first()?.0)?.1;
        let scale = |ticks: &[Tick]| {
            let value =
                |&(label, at): &Tick| number(label).filter(|n| n.1 == unit).map(|n| [n.0, at]);
            Scale::fit(&ticks.iter().map(value).collect::<Option<Vec<_>>>()?)
        };
        Some(Self::Numeric([scale(old)?, scale(new)?]))
    }
}

/// A label's value, and the text around it, such as `$` or `%`.
fn number(label: &str) -> Option<(f64, String)> {
    let start = label.find(|c: char| c.is_ascii_digit())?;
    let end = label.rfind(|c: char| c.is_ascii_digit())? + 1;
    let is_minus = |c: char| matches!(c, '-' | '\u{2212}');
    let value: f64 =
        label[start..end].replace([',', ' '], "").replace(is_minus, "-").parse().ok()?;
    let sign = if label[..start].contains(is_minus) { -1.0 } else { 1.0 };
    Some((sign * value, label[..start].replace(is_minus, "") + "#" + &label[end..]))
}
