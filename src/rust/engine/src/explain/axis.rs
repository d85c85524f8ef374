//! Compares the axes of two panels, and the grid lines that go with them.

use std::collections::BTreeSet;

use super::appearance::{note_changes, note_styles};
use super::findings::Cause;
use super::motion::{Evidence, Motion};
use super::parts::{Axis, Panel, Place, Plot};
use super::scale::{Map, Tick};
use super::shape::{TOUCHING, is_within, length, middle, same_span, span};
use super::surround::Surround;
use super::tally::{Note, Tally, Wording};
use super::words::plain;
use crate::drawing::Item;

/// The labels of an axis that are listed in full.
const LISTED: usize = 8;
/// An axis with more labels than this gives no scale.
const MOST_LABELS: usize = 500;

/// Two panels that are one and the same.
#[derive(Clone, Copy)]
pub struct Panels<'p, 'a> {
    pub plots: [&'p Plot<'a>; 2],
    pub indices: [usize; 2],
}

impl<'p, 'a> Panels<'p, 'a> {
    pub fn both(self) -> [&'p Panel<'a>; 2] {
        [0, 1].map(|side| &self.plots[side].panels[self.indices[side]])
    }

    fn hold_same(self) -> bool {
        let [old, new] = self.both();
        old.holds_same(new)
    }

    /// What the panels' own labels say of an axis, or else those of the panels in line with them.
    pub fn evidence(self, axis: usize) -> Evidence {
        let [old, new] = [0, 1].map(|side| {
            let own = self.both()[side];
            let is_in_line =
                |other: &&Panel| same_span(span(other.frame, axis), span(own.frame, axis));
            let mut panels =
                std::iter::once(own).chain(self.plots[side].panels.iter().filter(is_in_line));
            let found = panels.find_map(|panel| Some(Ticks::of(panel, panel.labelled_axis(axis)?)));
            found.unwrap_or_default()
        });
        let is_legible = old.ticks.len().max(new.ticks.len()) <= MOST_LABELS
            && (old.ticks.len() == new.ticks.len() || !old.has_same_letters(&new));
        let has_labels = !old.ticks.is_empty() && !new.ticks.is_empty();
        let is_relabelled = has_labels && !old.has_same_letters(&new);
        // Categories that change over contents that do not were renamed, and not moved.
        let is_renamed = is_relabelled
            && old.ticks.len() == new.ticks.len()
            && old.strings().any(|label| label.starts_with(char::is_alphabetic))
            && self.hold_same();
        Evidence {
            map: (is_legible && !is_renamed)
                .then(|| Map::of_ticks(&old.ticks, &new.ticks))
                .flatten(),
            has_labels,
            is_relabelled,
            offset: old.offset.max(new.offset),
        }
    }
}

/// An axis's labels with the positions that they name, from left to right or upward.
#[derive(Default)]
struct Ticks<'a> {
    ticks: Vec<Tick<'a>>,
    labels: Vec<&'a Item>,
    /// The number of ticks that are drawn.
    marks: usize,
    /// How far out a position may be, where a label has no tick.
    offset: f64,
}

impl<'a> Ticks<'a> {
    fn of(panel: &Panel<'a>, axis: &Axis<'a>) -> Self {
        let along = axis.side.along();
        let mut marks = axis.ticks();
        if marks.is_empty() {
            marks.extend(grid(panel, along).iter().filter_map(|line| Some(line.rule()?.at)));
        }
        marks.truncate(MOST_LABELS);
        let mut offset = 0.0_f64;
        let mut position = |label: &Item| {
            let centre = middle(label.extent, along);
            let [low, high] = span(label.extent, along);
            // A slanted label hangs from its tick by one end.
            let is_slanted = (label.angle().abs() % 90.0 - 45.0).abs() < 40.0 && along == 0;
            let is_by_end = (label.angle() > 0.0) == (middle(label.extent, 1) > panel.frame.y0);
            let end = if is_by_end { high - label.em() / 2.0 } else { low + label.em() / 2.0 };
            let anchor = if is_slanted { end } else { centre };
            let under = marks.iter().copied().filter(|&at| is_within(at, [low - 3.0, high + 3.0]));
            under.min_by(|a, b| (a - anchor).abs().total_cmp(&(b - anchor).abs())).unwrap_or_else(
                || {
                    offset = offset.max((high - low) / 2.0);
                    centre
                },
            )
        };
        let mut placed: Vec<_> =
            axis.labels.iter().map(|&label| (label, position(label))).collect();
        placed.sort_by(|a, b| if along == 0 { a.1.total_cmp(&b.1) } else { b.1.total_cmp(&a.1) });
        let ticks = placed.iter().map(|&(label, at)| (label.string(), at)).collect();
        Self {
            ticks,
            labels: placed.into_iter().map(|(label, _)| label).collect(),
            marks: axis.ticks().len(),
            offset,
        }
    }

    fn strings(&self) -> impl Iterator<Item = &'a str> {
        self.ticks.iter().map(|tick| tick.0)
    }

    fn listed(&self) -> String {
        let mut labels: Vec<_> = self.strings().map(plain).collect();
        if labels.len() > LISTED {
            labels.splice(LISTED / 2..labels.len() - 2, ["...".to_owned()]);
        }
        format!("[{}]", labels.join(", "))
    }

    /// Whether each label is where one of the other's should now be.
    fn is_in_step(&self, other: &Self, axis: usize, motion: &Motion) -> bool {
        let is_vague = self.offset.max(other.offset) > 0.0;
        let follows =
            |(&(_, from), &(_, to)): (&Tick, &Tick)| motion.may_shift(axis, [from; 2], to - from);
        self.ticks.len() == other.ticks.len()
            && (is_vague || self.ticks.iter().zip(&other.ticks).all(follows))
    }

    /// Whether they differ only in the labels that were left out for want of room, or that touch
    /// and so were read as one.
    fn is_thinned(&self, other: &Self, is_resized: bool) -> bool {
        let is_reset = |(a, b): (&&Item, &&Item)| !a.same_em(b) || !a.same_angle(b);
        let is_partial = match self.marks {
            0 => self.is_among(other) || other.is_among(self),
            marks => self.ticks.len().min(other.ticks.len()) < marks,
        };
        (is_resized || self.labels.iter().zip(&other.labels).any(is_reset))
            && self.marks == other.marks
            && (is_partial || self.has_same_letters(other))
    }

    fn has_same_letters(&self, other: &Self) -> bool {
        self.strings().flat_map(str::chars).eq(other.strings().flat_map(str::chars))
    }

    fn is_among(&self, other: &Self) -> bool {
        let all: BTreeSet<_> = other.strings().collect();
        self.strings().all(|label| all.contains(label))
    }
}

/// The lines that cross a panel at positions along `axis`, in a style that several such share.
pub fn grid<'a>(panel: &Panel<'a>, axis: usize) -> Vec<&'a Item> {
    let lines = panel
        .contents
        .iter()
        .filter_map(|&item| Some((item, panel.crossing(item)?, item.paintwork())));
    let lines: Vec<_> = lines.take(MOST_LABELS).collect();
    let is_common = |style: u64| lines.iter().filter(|line| line.2 == style).count() > 2;
    lines.iter().filter(|line| line.1 == axis && is_common(line.2)).map(|line| line.0).collect()
}

/// Compares the axes along one direction. Returns what merely followed, if anything did.
pub fn compare<'a>(
    panels: Panels<'_, 'a>,
    axis: usize,
    motion: &Motion,
    surround: &mut Surround<'a>,
    tally: &mut Tally,
) -> Option<String> {
    let [old, new] = panels.both();
    let place = panels.plots[0].place_of_axis(panels.indices[0], axis);
    let is_rescaled = motion.is_rescaled(axis);
    let mut followed = None;
    for (a, b) in old.axes.iter().zip(&new.axes).filter(|(a, _)| a.side.along() == axis) {
        let (before, after) = (Ticks::of(old, a), Ticks::of(new, b));
        let labels = [&before.labels[..], &after.labels];
        let is_worded_alike = before.strings().eq(after.strings());
        let is_paired = is_worded_alike || !is_rescaled && before.is_in_step(&after, axis, motion);
        let is_labelled = labels.iter().all(|labels| !labels.is_empty());
        if !is_labelled {
            surround.compare([&a.labels, &b.labels], place, None);
        } else if is_paired {
            for (&a, &b) in before.labels.iter().zip(&after.labels) {
                note_changes(tally, &Note::pair(place, a, b));
                surround.track(place, a, b, Some(axis));
            }
        } else {
            compare_styles(labels, place, "label", tally);
        }
        if (is_rescaled || is_labelled && !is_paired) && !a.marks.is_empty() && !b.marks.is_empty()
        {
            compare_styles([&a.marks, &b.marks], place, "tick", tally);
        } else {
            surround.compare([&a.marks, &b.marks], place, Some(axis));
        }

        // A frame that was only guessed cannot tell a new scale from a new size.
        let has_new_scale = is_rescaled && old.is_exact && new.is_exact;
        let is_resized = (length(old.frame, axis) - length(new.frame, axis)).abs() > TOUCHING;
        let change = format!("labels {} -> {}", before.listed(), after.listed());
        if !is_labelled || is_paired && !has_new_scale {
            continue;
        } else if is_worded_alike {
            let phrase = format!("rescaled, with the same labels {}", after.listed());
            tally.say(Cause::Layout, phrase, motion.kind_of_scale(axis), place, labels);
        } else if !has_new_scale && before.is_thinned(&after, is_resized) {
            followed =
                Some(format!("a different set of labels fits on the {} axis", ["x", "y"][axis]));
        } else if is_rescaled && panels.hold_same() {
            let phrase = format!("rescaled, {change}, while the contents kept their places");
            tally.say(Cause::Layout, phrase, "other values in the same places", place, labels);
        } else if is_rescaled {
            let gist = motion.kind_of_scale(axis);
            tally.say(Cause::Layout, format!("rescaled, {change}"), gist, place, labels);
        } else {
            tally.say(Cause::Elements, change, "other labels", place, labels);
        }
    }
    followed
}

/// For items that cannot be paired one to one: pairs the styles that only one side has.
pub fn compare_styles(sides: [&[&Item]; 2], place: Place, noun: &'static str, tally: &mut Tally) {
    let style = |item: &Item| {
        let font = item.text().map(|text| (text.font.clone(), (text.size * 20.0).round() as i32));
        (item.paintwork(), font, item.angle().round() as i32)
    };
    let styles = sides.map(|items| {
        let mut seen = BTreeSet::new();
        items
            .iter()
            .map(|&item| (style(item), item))
            .filter(|(style, _)| seen.insert(style.clone()))
            .take(LISTED)
            .collect::<Vec<_>>()
    });
    let [old, new] = [0, 1].map(|side| {
        let is_own = |own: &&(_, _)| styles[1 - side].iter().all(|other| other.0 != own.0);
        styles[side].iter().filter(is_own).collect::<Vec<_>>()
    });
    if old.len() == new.len() {
        for ((own, _), (_, after)) in old.into_iter().zip(new) {
            for &before in sides[0].iter().filter(|item| style(item) == *own) {
                note_styles(tally, &Note { noun, ..Note::pair(place, before, after) });
            }
        }
        return;
    }
    for (side, own) in [old, new].into_iter().enumerate() {
        for &item in sides[side].iter().filter(|item| own.iter().any(|own| own.0 == style(item))) {
            tally.note(
                Cause::Elements,
                Wording::Verb(["removed", "added"][side]),
                &Note { noun, ..Note::alone(place, side, item) },
            );
        }
    }
}
