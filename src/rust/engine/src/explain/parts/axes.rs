//! Finds the ticks, lines and labels along each side of a panel.

use crate::drawing::geometry::Rect;
use rustc_hash::FxHashMap;

use super::Owner;
use super::frames::{Frame, LONGEST_TICK, STANDOFF};
use crate::drawing::Item;
use crate::explain::shape::{Rule, TOUCHING, is_within, length, middle, span};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Bottom,
    Left,
    Top,
    Right,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Bottom, Self::Left, Self::Top, Self::Right];

    /// The axis that it runs along.
    pub fn along(self) -> usize {
        usize::from(matches!(self, Self::Left | Self::Right))
    }

    pub fn name(self) -> &'static str {
        ["bottom", "left", "top", "right"][self as usize]
    }

    /// How far beyond this side of `frame` an area starts and ends.
    pub fn depths(self, frame: Rect, area: Rect) -> [f64; 2] {
        match self {
            Self::Bottom => [area.y0 - frame.y1, area.y1 - frame.y1],
            Self::Left => [frame.x0 - area.x1, frame.x0 - area.x0],
            Self::Top => [frame.y0 - area.y1, frame.y0 - area.y0],
            Self::Right => [area.x0 - frame.x1, area.x1 - frame.x1],
        }
    }

    fn is_usual(self) -> bool {
        matches!(self, Self::Bottom | Self::Left)
    }
}

pub struct Axis<'a> {
    pub side: Side,
    /// The labels of its ticks. Its title is not among them.
    pub labels: Vec<&'a Item>,
    /// Its ticks and its line.
    pub marks: Vec<&'a Item>,
}

impl<'a> Axis<'a> {
    pub(super) fn empty(side: Side) -> Self {
        Self { side, labels: Vec::new(), marks: Vec::new() }
    }

    pub(super) fn list_for(&mut self, item: &Item) -> &mut Vec<&'a Item> {
        if item.is_text() { &mut self.labels } else { &mut self.marks }
    }

    /// The positions of its ticks.
    pub fn ticks(&self) -> Vec<f64> {
        let rules = self.marks.iter().filter_map(|mark| mark.rule());
        rules.filter(|rule| rule.axis != self.side.along()).map(|rule| rule.at).collect()
    }
}

fn sides(frames: &[Frame]) -> impl Iterator<Item = (u16, &Frame, Side)> {
    (0..).zip(frames).flat_map(|(panel, frame)| Side::ALL.map(|side| (panel, frame, side)))
}

/// The axis whose tick or line the item at `index` is.
pub(super) fn owner_of_mark(items: &[Item], index: usize, frames: &[Frame]) -> Option<Owner> {
    let (rule, area) = (items[index].rule()?, items[index].bounds());
    let is_tick = rule.length() <= LONGEST_TICK;
    // An axis that stands off its panel is a line, and then the ticks on it.
    let line = items[..index].iter().rev().take(100).map_while(Item::rule);
    let line = line.into_iter().find(|line| line.axis != rule.axis);
    let is_on_line = |line: Rule| rule.span.iter().any(|end| (end - line.at).abs() <= TOUCHING);
    let is_offset = !is_tick || line.is_some_and(is_on_line);
    let misfit = |frame: &Frame, side: Side| {
        let along = span(frame.area, side.along());
        let is_beside = span(area, side.along()).iter().all(|&at| is_within(at, along));
        let [inner, outer] = [frame.area, frame.outer()].map(|edge| side.depths(edge, area));
        let misfit = match () {
            _ if !is_beside || is_tick == (rule.axis == side.along()) => return None,
            _ if inner[0].abs() <= TOUCHING || outer[0].abs() <= TOUCHING => 0.0,
            // It points inward.
            _ if inner[1].abs() <= TOUCHING => 1.0,
            _ if is_offset && (0.0..STANDOFF / 2.0).contains(&outer[0]) => 2.0 + outer[0],
            _ => return None,
        };
        let is_long_enough = is_tick || rule.length() > length(frame.area, side.along()) / 4.0;
        is_long_enough.then_some(misfit + if side.is_usual() { 0.0 } else { 0.5 })
    };
    let fits = sides(frames)
        .filter_map(|(panel, frame, side)| Some((misfit(frame, side)?, Owner::Axis(panel, side))));
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, owner)| owner)
}

/// Gives each side the row of labels next to it.
pub(super) fn claim_labels(items: &[Item], frames: &[Frame], owners: &mut [Owner]) {
    let mut ticks = FxHashMap::<_, Vec<f64>>::default();
    let mut texts = Vec::new();
    for (index, (item, &owner)) in items.iter().zip(owners.iter()).enumerate() {
        match (owner, item.rule()) {
            (Owner::Axis(panel, side), Some(rule)) if rule.axis != side.along() => {
                ticks.entry((panel, side)).or_default().push(rule.at);
            }
            (Owner::Unknown, _) if item.is_text() && !frames.iter().any(|f| f.holds(item)) => {
                texts.push(index);
            }
            _ => {}
        }
    }
    let mut sides: Vec<_> = sides(frames).collect();
    sides.sort_by_key(|&(panel, _, side)| (!ticks.contains_key(&(panel, side)), !side.is_usual()));
    for (panel, frame, side) in sides {
        let ticks = ticks.get(&(panel, side)).map_or(&[][..], Vec::as_slice);
        let row = label_row(items, &texts, frame, side, ticks);
        row.iter().for_each(|&index| owners[index] = Owner::Axis(panel, side));
        texts.retain(|&index| owners[index] == Owner::Unknown);
    }
}

/// Of `texts`, the nearest to a side, with those that were drawn beside it in a row.
fn label_row(
    items: &[Item],
    texts: &[usize],
    frame: &Frame,
    side: Side,
    ticks: &[f64],
) -> Vec<usize> {
    let along = side.along();
    let depths = |index: usize| side.depths(frame.outer(), items[index].extent);
    let range = |index: usize| span(items[index].extent, along);
    let has_tick = |index: usize| ticks.iter().any(|&tick| is_within(tick, range(index)));
    let is_beside = |&index: &usize| {
        let ([low, high], [start, end]) = (range(index), span(frame.area, along));
        let is_near_tick = ticks.iter().any(|tick| (low - 4.0..high + 4.0).contains(tick));
        depths(index)[0] > -items[index].em() / 2.0
            && (low < end && high > start)
            && (is_near_tick || ticks.is_empty() && side.is_usual())
    };
    let beside: Vec<_> = texts.iter().copied().filter(is_beside).collect();
    let nearest = beside.iter().copied().min_by(|&a, &b| depths(a)[0].total_cmp(&depths(b)[0]));
    let reach = |index: usize| if frame.is_exact { 12.0 } else { 24.0 } + items[index].em();
    let Some(nearest) = nearest.filter(|&index| depths(index)[0] < reach(index)) else {
        return Vec::new();
    };
    // Ticks may be drawn between the labels.
    let in_a_row = |&a: &usize, &b: &usize| {
        items[a + 1..b].iter().all(|between| between.rule().is_some())
            && items[a].same_angle(&items[b])
            && (items[a].same_em(&items[b]) || items[a].is_continued_by(&items[b]))
    };
    let mut row =
        beside.chunk_by(in_a_row).find(|run| run.contains(&nearest)).unwrap_or_default().to_vec();

    // A title drawn straight after the labels lies further out, beyond a space.
    row.sort_by(|&a, &b| depths(a)[0].total_cmp(&depths(b)[0]));
    let mut outermost = depths(nearest)[1];
    row.retain(|&index| {
        let is_joined = depths(index)[0] < outermost + 0.3 * items[index].em();
        outermost = if is_joined { outermost.max(depths(index)[1]) } else { outermost };
        is_joined
    });
    let is_centred = |index: usize| {
        (middle(items[index].extent, along) - middle(frame.area, along)).abs() < items[index].em()
    };
    // Labels that touch are read as one long word.
    let is_run_together = |index: usize| {
        let covered = ticks.iter().filter(|&&tick| is_within(tick, range(index))).count();
        covered > 2 && !items[index].string().contains(' ')
    };
    let is_title = ticks.len() != 1 && row.iter().all(|&i| is_centred(i) && !is_run_together(i));
    let is_stray =
        !side.is_usual() && 2 * row.iter().filter(|&&i| has_tick(i)).count() <= ticks.len().min(3);
    if is_title || is_stray { Vec::new() } else { row }
}
