//! Pairs the legends of two plots, and says which came, went or moved.

use std::collections::BTreeSet;

use crate::drawing::geometry::Rect;

use super::findings::Cause;
use super::layout::strings;
use super::parts::{Part, Place, Plot, Side};
use super::shape::{distance, gap, hull, length, middle, span};
use super::surround::{Shift, Surround};
use super::tally::Tally;
use crate::drawing::{Item, digest};
use crate::matching::Matching;

pub fn compare<'a>(
    plots: [&Plot<'a>; 2],
    shift: &Shift,
    surround: &mut Surround<'a>,
    tally: &mut Tally,
) {
    let [old, new] = plots;
    let legends = pair_legends(old, new);
    let lone = legends.free_old().map(|i| (0, i)).chain(legends.free_new().map(|j| (1, j)));
    for (side, index) in lone {
        let (legend, place) = (&plots[side].legends[index], place_of(plots[side], index));
        // If the other side has all its labels, it is there too, but was not recognised.
        let others: BTreeSet<_> = plots[1 - side].loose_text().collect();
        if strings(legend).into_iter().all(|label| others.contains(label)) {
            surround.leave(side, place, legend.iter().copied());
        } else {
            let gist = ["the legend was removed", "a legend was added"][side];
            let mut sides = [&[][..]; 2];
            sides[side] = legend;
            tally.say(Cause::Elements, gist.into(), gist, place, sides);
            surround.grow(place, area_of(legend).size());
        }
    }
    for (i, j) in legends.pairs() {
        let (sides, place) = ([&old.legends[i][..], &new.legends[j]], place_of(old, i));
        let is_reordered = compare_entries(sides, place, surround);
        let areas = sides.map(area_of);
        let [from, to] =
            [0, 1].map(|side| position(areas[side], reference(plots[side], areas[side])));
        let is_inside = [0, 1]
            .iter()
            .all(|&side| reference(plots[side], areas[side]).contains(areas[side].center()));
        let has_jumped = (0..2).any(|axis| gap(areas[0], areas[1], axis) > shift.edges[axis]);
        let stretches = |axis: usize| {
            shift.edges[axis] > shift.tolerance
                && length(areas[0], axis) > 0.7 * length(old.hull(), axis)
        };
        if from != to && (!is_inside || has_jumped && !shift.is_rearranged) {
            let phrase = format!("moved from {from} to {to}");
            tally.say(Cause::Geometry, phrase, "moved to another side", place, sides);
            areas.iter().for_each(|area| surround.grow(place, area.size()));
            surround.excuse(place);
        } else if is_inside && shift.is_rescaled || (0..2).any(stretches) {
            // It may be placed by the data's coordinates, or be as long as the panel.
            surround.excuse(place);
        }
        if is_reordered {
            let gist = "the entries are in another order";
            tally.say(Cause::Geometry, gist.into(), gist, place, sides);
            surround.excuse(place);
        }
    }
}

/// If the labels changed places and the keys did not, each key has a new label, and that is noted.
/// Returns whether labels and keys changed places together.
fn compare_entries<'a>(sides: [&[&'a Item]; 2], place: Place, surround: &mut Surround<'a>) -> bool {
    let [old, new] = [0, 1].map(|side| {
        let others = BTreeSet::from_iter(strings(sides[1 - side]));
        let is_shared = |item: &&Item| item.is_text() && others.contains(item.string());
        sides[side].iter().copied().partition::<Vec<_>, _>(is_shared)
    });
    let is_shuffled = old.0.len() == new.0.len() && strings(&old.0) != strings(&new.0);
    let keys = |items: &[&Item]| -> Vec<_> {
        items.iter().filter(|item| !item.is_text()).map(|item| item.look()).collect()
    };
    if !is_shuffled || keys(&old.1) != keys(&new.1) {
        surround.compare(sides, place, None);
        return is_shuffled;
    }
    for (a, b) in old.0.into_iter().zip(new.0) {
        surround.compare([&[a], &[b]], place, None);
    }
    surround.compare([&old.1, &new.1], place, None);
    false
}

fn place_of(plot: &Plot, index: usize) -> Place {
    Part::Legend.numbered(index, plot.legends.len() > 1)
}

/// What a legend's position is told by: all the panels, or the nearest if it is among them.
fn reference(plot: &Plot, legend: Rect) -> Rect {
    let frames = plot.panels.iter().map(|panel| panel.frame);
    let nearest = frames.min_by(|&a, &b| distance(a, legend).total_cmp(&distance(b, legend)));
    nearest.filter(|_| plot.hull().contains(legend.center())).unwrap_or(plot.hull())
}

fn area_of(legend: &[&Item]) -> Rect {
    hull(legend.iter().copied()).unwrap_or_default()
}

/// By the labels that they share, and then by their order.
fn pair_legends<'p, 'a>(old: &'p Plot<'a>, new: &'p Plot<'a>) -> Matching<'p, Vec<&'a Item>> {
    let mut matching = Matching::new(&old.legends, &new.legends);
    matching.by_key(|legend| Some(digest(&strings(legend))), |_, _| true);
    matching.by_key(
        |_| Some(0),
        |a, b| {
            let [a, b] = [a, b].map(|legend| BTreeSet::from_iter(strings(legend)));
            2 * a.intersection(&b).count() >= a.len().min(b.len())
        },
    );
    matching.all_in_step(|_, _| true);
    matching
}

/// Where a legend is, such as "the right" or "the top left of the panel".
fn position(legend: Rect, panels: Rect) -> String {
    let beyond =
        |side: &Side| side.depths(panels, Rect::from_center_size(legend.center(), (0.0, 0.0)))[0];
    let side = Side::ALL.into_iter().max_by(|a, b| beyond(a).total_cmp(&beyond(b)));
    if let Some(side) = side.filter(|side| beyond(side) > 0.0) {
        return format!("the {}", side.name());
    }
    let third = |axis: usize| {
        let share = (middle(legend, axis) - span(panels, axis)[0]) / length(panels, axis);
        ((3.0 * share) as usize).min(2)
    };
    match [["top", "", "bottom"][third(1)], ["left", "", "right"][third(0)]].join(" ").trim() {
        "" => "the middle of the panel".into(),
        corner => format!("the {corner} of the panel"),
    }
}
