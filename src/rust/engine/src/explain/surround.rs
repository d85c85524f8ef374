//! Compares what lies around the panels: titles, strips, legends and ticks.
//!
//! These keep their size and are pushed about by their neighbours. So they are matched by content
//! and order alone, and a move counts only if the layout cannot account for it.

use std::collections::HashMap;

use crate::drawing::geometry::Size;

use super::appearance::{note_changes, setting};
use super::findings::Cause;
use super::parts::{Part, Place};
use super::shape::{distance, encloses, gap, length, span};
use super::tally::{Note, Tally, Wording};
use super::words::points;
use crate::drawing::Item;
use crate::matching::Matching;

/// How far a label may be pushed, in points, beyond what the layout is known to have shifted.
const PLAY: f64 = 12.0;
/// The longest shape that is taken to have a size of its own, outside a legend.
const FIXED_SIZE: f64 = 30.0;

struct Pair<'a> {
    place: Place,
    items: [&'a Item; 2],
    /// An axis along which something else accounts for its position.
    free_axis: Option<usize>,
    /// Whether its appearance has been compared already.
    is_noted: bool,
    /// Whether it is a box that takes its size from what it holds.
    is_container: bool,
}

/// How much the layout is known to have changed.
pub struct Shift {
    /// The farthest that a panel's edge went, along each axis.
    pub edges: [f64; 2],
    /// Whether the parts were laid out afresh, so that no move says anything.
    pub is_rearranged: bool,
    /// Whether any axis has another scale.
    pub is_rescaled: bool,
    pub tolerance: f64,
}

#[derive(Default)]
pub struct Surround<'a> {
    pairs: Vec<Pair<'a>>,
    /// The items of each side that have no counterpart in their own part.
    unpaired: [Vec<(Place, &'a Item)>; 2],
    /// The room that changes in each part took or gave, along each axis.
    growth: HashMap<Option<Part>, Size>,
    /// The places whose items may have gone anywhere.
    excused: Vec<Place>,
}

impl<'a> Surround<'a> {
    /// Matches the items of one part.
    pub fn compare(&mut self, sides: [&[&'a Item]; 2], place: Place, free_axis: Option<usize>) {
        let placed = sides.map(|items| items.iter().map(|&item| (place, item)).collect::<Vec<_>>());
        self.compare_placed([&placed[0], &placed[1]], free_axis);
    }

    pub fn compare_placed(
        &mut self,
        [old, new]: [&[(Place, &'a Item)]; 2],
        free_axis: Option<usize>,
    ) {
        type Placed<'a> = (Place, &'a Item);
        let always = |_: &Placed, _: &Placed| true;
        let shape =
            |key: fn(&Item) -> u64| move |(_, item): &Placed| (!item.is_text()).then(|| key(item));
        let text = |(_, item): &Placed| item.text().map(|_| item.content());
        let any_text = |(_, item): &Placed| item.text().map(|_| 0);
        let is_near = |(place, a): &Placed, (other, b): &Placed| {
            let is_tied = matches!(place.part, Some(Part::Legend | Part::Strip));
            is_tied
                || place == other && a.same_angle(b) && distance(a.extent, b.extent) < 8.0 * a.em()
        };
        let is_as_large = |(_, a): &Placed, (_, b): &Placed| same_size(a, b, 0.05);

        let mut matching = Matching::new(old, new);
        matching.all_in_step(|(_, a), (_, b)| a.same_sort(b) && a.string() == b.string());
        matching.by_key(text, |a, b| a.0 == b.0 && a.1.same_em(b.1));
        matching.by_key(text, always);
        matching.by_key(shape(Item::look), is_as_large);
        matching.by_order(shape(Item::look), always);
        matching.by_order(shape(Item::content), |a, b| {
            is_as_large(a, b) || a.1.is_symbol() == b.1.is_symbol()
        });
        matching.by_key(shape(Item::look), |a, b| a.1.is_symbol() == b.1.is_symbol());
        matching.by_key(shape(Item::content), is_as_large);
        matching.by_order(|(_, item)| item.is_symbol().then_some(0), always);
        matching.by_order(|(_, item)| (item.noun() == "image").then_some(0), always);
        matching.by_order(any_text, is_near);
        matching.by_key(any_text, |a, b| {
            is_near(a, b) && a.1.same_em(b.1) && distance(a.1.extent, b.1.extent) == 0.0
        });

        let texts: Vec<_> = old.iter().filter(|(_, item)| item.is_text()).take(100).collect();
        for (i, j) in matching.pairs() {
            let ((place, a), b) = (old[i], new[j].1);
            let is_container = a.is_path()
                && texts
                    .iter()
                    .any(|(_, text)| encloses(a.bounds().inflate(3.0, 3.0), text.extent));
            self.pairs.push(Pair {
                place,
                items: [a, b],
                free_axis,
                is_noted: false,
                is_container,
            });
        }
        self.unpaired[0].extend(matching.free_old().map(|i| old[i]));
        self.unpaired[1].extend(matching.free_new().map(|j| new[j]));
    }

    /// Watches the position of a pair whose appearance has been compared already.
    pub fn track(&mut self, place: Place, old: &'a Item, new: &'a Item, free_axis: Option<usize>) {
        self.pairs.push(Pair {
            place,
            items: [old, new],
            free_axis,
            is_noted: true,
            is_container: false,
        });
    }

    /// Takes items that have no counterpart in their own part.
    pub fn leave(&mut self, side: usize, place: Place, items: impl IntoIterator<Item = &'a Item>) {
        self.unpaired[side].extend(items.into_iter().map(|item| (place, item)));
    }

    /// Notes that something of this size came, went or changed in a part.
    pub fn grow(&mut self, place: Place, size: Size) {
        *self.growth.entry(place.part).or_default() += size;
    }

    /// Lets the items of a place move and change size without a word.
    pub fn excuse(&mut self, place: Place) {
        self.excused.push(place);
    }

    /// Notes every change, and returns the pairs that were only pushed about.
    pub fn finish(mut self, shift: &Shift, tally: &mut Tally) -> Vec<[&'a Item; 2]> {
        self.pair_across_parts(shift);
        self.note_unpaired(shift, tally);
        let pairs = std::mem::take(&mut self.pairs);
        for pair in &pairs {
            let [a, b] = pair.items;
            // A colour bar that is laid on its side is another image.
            let [was_level, is_level] =
                pair.items.map(|item| item.bounds().width() > item.bounds().height());
            if !(pair.is_noted || a.noun() == "image" && was_level != is_level) {
                note_changes(tally, &Note::pair(pair.place, a, b));
            }
            if (a.is_text() || pair.has_own_size()) && !same_size(a, b, 0.05) {
                let change = a.bounds().size() - b.bounds().size();
                self.grow(pair.place, Size::new(change.width.abs(), change.height.abs()));
            }
        }
        // Keys grow with their labels, and with the points that they stand for.
        let may_keys_grow = tally.has(Part::Legend) || tally.has(Part::Panel);
        let mut pushed = Vec::new();
        for pair in &pairs {
            let (place, [a, b]) = (pair.place, pair.items);
            let is_excused = shift.is_rearranged || self.excused.contains(&place);
            // No layout changes the size of a symbol.
            let is_fixed =
                if is_excused { a.is_symbol() && b.is_symbol() } else { pair.has_own_size() };
            let is_resized = is_fixed && !same_size(a, b, shift.tolerance + 0.05);
            let (moves, reach) = (pair.moves(), self.reach(place.part, shift));
            if is_resized && !(place.part == Some(Part::Legend) && may_keys_grow) {
                let sizes = [a, b].map(|item| points(item.bounds().size().max_side()));
                let wording = if sizes[0] == sizes[1] {
                    Wording::Verb("resized")
                } else {
                    setting("size", sizes)
                };
                tally.note(Cause::Geometry, wording, &Note::pair(place, a, b));
            } else if is_excused {
                continue;
            } else if (0..2).any(|axis| moves[axis] > reach[axis]) {
                let note = Note::pair(place, a, b).by(Some(moves[0].hypot(moves[1])));
                tally.note(Cause::Geometry, Wording::Verb("moved"), &note);
            } else if moves.iter().any(|&distance| distance > shift.tolerance) {
                pushed.push([a, b]);
            }
        }
        pushed
    }

    fn note_unpaired(&mut self, shift: &Shift, tally: &mut Tally) {
        let unpaired = std::mem::take(&mut self.unpaired);
        // In a PDF, labels that touch are read as one.
        let letters = unpaired.each_ref().map(|items| {
            let mut letters = HashMap::<_, String>::new();
            items
                .iter()
                .for_each(|(place, item)| *letters.entry(place.part).or_default() += item.string());
            letters
        });
        for (side, items) in unpaired.into_iter().enumerate() {
            for (place, item) in items {
                let is_rejoined =
                    item.is_text() && letters[0].get(&place.part) == letters[1].get(&place.part);
                let comes_with_panels =
                    matches!(place.part, Some(Part::XAxis | Part::YAxis | Part::Margin));
                if !(is_rejoined || shift.is_rearranged && comes_with_panels && !item.is_text()) {
                    let verb = Wording::Verb(["removed", "added"][side]);
                    tally.note(Cause::Elements, verb, &Note::alone(place, side, item));
                    self.grow(place, item.bounds().size());
                }
            }
        }
    }

    /// How far the layout can have pushed something in a part, along each axis.
    fn reach(&self, part: Option<Part>, shift: &Shift) -> [f64; 2] {
        let has_reflowed = shift.edges.iter().any(|&edge| edge > shift.tolerance);
        let counts = |other| other == part || has_reflowed && other != Some(Part::Panel);
        let growths = self.growth.iter().filter(|(other, _)| counts(**other));
        let growth = growths.fold(Size::ZERO, |sum, (_, &size)| sum + size);
        let play = if has_reflowed || growth != Size::ZERO { PLAY } else { shift.tolerance };
        [shift.edges[0] + growth.width + play, shift.edges[1] + growth.height + play]
    }

    /// An item can be taken for another part's on one side. It has then neither come nor gone.
    fn pair_across_parts(&mut self, shift: &Shift) {
        let [old, new] = std::mem::take(&mut self.unpaired);
        let mut matching = Matching::new(&old, &new);
        matching.by_key(
            |(_, item)| Some(item.look()),
            |(here, a), (there, b)| {
                let is_near =
                    (0..2).all(|axis| gap(a.bounds(), b.bounds(), axis) <= shift.edges[axis] + 1.0);
                let is_axis =
                    here.part == there.part && matches!(here.part, Some(Part::XAxis | Part::YAxis));
                let is_data = [here, there].iter().any(|place| place.part == Some(Part::Panel));
                same_size(a, b, 0.05)
                    && (is_near && here != there || is_axis || a.is_text() && !is_data)
            },
        );
        for (i, j) in matching.pairs() {
            self.track(old[i].0, old[i].1, new[j].1, None);
        }
        self.unpaired = [
            matching.free_old().map(|i| old[i]).collect(),
            matching.free_new().map(|j| new[j]).collect(),
        ];
    }
}

impl Pair<'_> {
    /// Whether it is a shape that does not stretch with the layout.
    fn has_own_size(&self) -> bool {
        let is_small = self.items[0].bounds().size().max_side() <= FIXED_SIZE;
        self.items[0].is_mark()
            && !self.is_container
            && (is_small || self.place.part == Some(Part::Legend))
    }

    /// How far it went along each axis. Something that changed size moves only if all of it does.
    fn moves(&self) -> [f64; 2] {
        let [a, b] = self.items.map(Item::bounds);
        [0, 1].map(|axis| {
            let [from, to] = [a, b].map(|area| span(area, axis));
            let [first, last] = [to[0] - from[0], to[1] - from[1]];
            let is_turned = !self.items[0].same_angle(self.items[1]);
            let is_free = self.free_axis == Some(axis) || first * last <= 0.0 || is_turned;
            let is_reset =
                self.items[0].is_text() && !same_size(self.items[0], self.items[1], 0.05);
            match () {
                _ if is_free => 0.0,
                _ if is_reset => gap(a, b, axis),
                _ => first.abs().min(last.abs()),
            }
        })
    }
}

fn same_size(a: &Item, b: &Item, tolerance: f64) -> bool {
    let (a, b) = (a.bounds(), b.bounds());
    (0..2).all(|axis| (length(a, axis) - length(b, axis)).abs() <= tolerance)
}
