//! Finds legends. A legend is drawn in one go, so it is a run of items.
//!
//! Outside the panels, any shapes with text beside them are one. Inside, where the data have
//! labels too, it takes a box or a tidy table of keys and labels.

use std::ops::Range;

use crate::drawing::geometry::Rect;

use super::Owner;
use super::frames::Frame;
use crate::drawing::Item;
use crate::explain::shape::{TOUCHING, encloses, gap, hull, length, middle, span};

/// The most items in a legend that is inside a panel.
const LONGEST: usize = 400;
/// The most legends on a page.
const MOST: u16 = 200;

/// Marks the items of each legend, and returns how many legends there are.
pub(super) fn claim(items: &[Item], frames: &[Frame], owners: &mut [Owner]) -> usize {
    let (mut count, mut index) = (0, 0);
    while index < items.len() && count < MOST {
        let page = Search { items, frames, owners };
        let (run, is_legend) = page.run_at(index);
        index = run.end.max(index + 1);
        if is_legend {
            owners[run].fill(Owner::Legend(count));
            count += 1;
        }
    }
    count.into()
}

struct Search<'a> {
    items: &'a [Item],
    frames: &'a [Frame],
    owners: &'a [Owner],
}

impl Search<'_> {
    /// The items that belong with the one at `index`, and whether they are a legend.
    fn run_at(&self, index: usize) -> (Range<usize>, bool) {
        let (item, owner) = (&self.items[index], self.owners[index]);
        if !matches!(owner, Owner::Unknown | Owner::Contents(_)) {
            return (index..index, false);
        }
        if let Some(run) = self.boxed(index) {
            return (run, true);
        }
        if item.is_mark() && owner == Owner::Unknown && !self.is_in_panel(item) {
            let run = self.grown(index..index + 1);
            return (run.clone(), self.items[run].iter().any(Item::is_text));
        }

        if item.is_text() && self.is_in_panel(item) {
            return self.tabled(index);
        }
        (index..index, false)
    }

    fn is_in_panel(&self, item: &Item) -> bool {
        self.frames.iter().any(|frame| frame.holds(item))
    }

    /// Extends a run over its neighbours in drawing order, while they are beside it on the page.
    fn grown(&self, mut run: Range<usize>) -> Range<usize> {
        let owner = self.owners[run.start];
        let mut area = hull(&self.items[run.clone()]).unwrap_or_default();
        let mut joins = |index: usize, is_ahead: bool| {
            let Some(item) = self.items.get(index).filter(|_| self.owners[index] == owner) else {
                return false;
            };
            if !item.has_place() {
                return true;
            }
            let (own, em) = (item.bounds(), item.em());
            // A short label can be far from its key, if it is in a column with long ones.
            let column = self.column(index, is_ahead).unwrap_or(own);
            let [across, down] = [gap(area, column, 0), gap(area, own, 1)];
            let is_near = match item.is_text() {
                true => down == 0.0 && across < 4.0 * em || down < 0.95 * em && across < 2.0 * em,
                // The keys of a level legend have their labels between them.
                false => {
                    (is_ahead || !self.is_in_panel(item))
                        && (down < 1.0 && across < 200.0 || down < 16.0 && across < 40.0)
                }
            };
            area = if is_near { area.union(own) } else { area };
            is_near
        };
        loop {
            if joins(run.end, true) {
                run.end += 1;
            } else if run.start > 0 && joins(run.start - 1, false) {
                run.start -= 1;
            } else {
                return run;
            }
        }
    }

    /// The box of the labels from `index` on, or back, that start level with it.
    fn column(&self, index: usize, is_ahead: bool) -> Option<Rect> {
        let left = self.items[index].extent.x0;
        let is_aligned = |item: &&Item| item.is_text() && (item.extent.x0 - left).abs() <= TOUCHING;
        match is_ahead {
            true => hull(self.items[index..].iter().take(LONGEST).take_while(is_aligned)),
            false => hull(self.items[..=index].iter().rev().take(LONGEST).take_while(is_aligned)),
        }
    }

    /// A rectangle, and then keys and labels within it.
    fn boxed(&self, index: usize) -> Option<Range<usize>> {
        let area = self.items[index].rectangle()?;
        if self.frames.iter().any(|frame| encloses(area, frame.area)) {
            return None;
        }
        let is_inside = |&next: &usize| {
            let item = &self.items[next];
            self.owners[next] == self.owners[index]
                && (!item.has_place() || encloses(area.inflate(2.0, 2.0), item.bounds()))
        };
        let count = (index + 1..self.items.len()).take(LONGEST).take_while(is_inside).count();
        let inside = &self.items[index + 1..index + 1 + count];
        let has_key = |label: &Item| inside.iter().any(|key| is_key_of(key, label));
        inside
            .iter()
            .any(|item| item.is_text() && has_key(item))
            .then_some(index..index + 1 + count)
    }

    /// The run of labels from `index`, with the keys drawn just before or after them.
    fn tabled(&self, index: usize) -> (Range<usize>, bool) {
        let is_like = |other: usize| self.owners[other] == self.owners[index];
        let count =
            (index..self.items.len()).take_while(|&i| is_like(i) && self.items[i].is_text());
        let texts = index..index + count.count();
        if !(2..LONGEST / 4).contains(&texts.len()) {
            return (texts, false);
        }
        let labels = &self.items[texts.clone()];
        let is_key = |&other: &usize| {
            is_like(other) && labels.iter().any(|label| is_key_of(&self.items[other], label))
        };
        let before = (0..index).rev().take(4 * labels.len()).take_while(is_key).count();
        let after = (texts.end..self.items.len()).take(4 * labels.len()).take_while(is_key).count();
        let run = if before > 0 { index - before..texts.end } else { index..texts.end + after };
        let has_key =
            |label: &&Item| self.items[run.clone()].iter().any(|key| is_key_of(key, label));
        let keyed: Vec<_> = labels.iter().filter(has_key).map(|label| label.extent).collect();
        if keyed.len() < 2 || keyed.len() + 1 < labels.len() || !is_table(&keyed) {
            return (texts, false);
        }
        // ggplot2 draws the title before the keys.
        let area = hull(&self.items[run.clone()]).unwrap_or_default();
        let has_title = run.start.checked_sub(1).is_some_and(|first| {
            let title = &self.items[first];
            is_like(first) && (0..2).all(|axis| gap(area, title.extent, axis) < title.em())
        });
        (run.start - usize::from(has_title)..run.end, true)
    }
}

/// Whether a small shape, or a colour bar, lies just beside a label on its line.
fn is_key_of(key: &Item, label: &Item) -> bool {
    let (area, text, em) = (key.bounds(), label.extent, label.em());
    let is_level = (middle(area, 1) - middle(text, 1)).abs() < 0.5 * em && area.height() < 4.0 * em;
    let is_bar = !key.is_path() && gap(area, text, 1) == 0.0;
    key.is_mark()
        && (is_level || is_bar)
        && length(area, 0) < 6.0 * em
        && (0.1 * em..3.5 * em).contains(&gap(area, text, 0))
}

/// Whether labels make close, even columns, or a row.
fn is_table(labels: &[Rect]) -> bool {
    let shares = |a: Rect, b: Rect, axis| {
        (0..2).any(|end| (span(a, axis)[end] - span(b, axis)[end]).abs() <= TOUCHING)
            || (middle(a, axis) - middle(b, axis)).abs() <= TOUCHING
    };
    labels.windows(2).all(|pair| {
        let is_below =
            shares(pair[0], pair[1], 0) && gap(pair[0], pair[1], 1) < 1.5 * pair[0].height();
        is_below
            || shares(labels[0], pair[1], 1) && gap(pair[0], pair[1], 0) < 6.0 * pair[0].height()
    })
}
