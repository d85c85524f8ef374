//! Compares what two panels hold, or two pages that have no panels.

use crate::drawing::geometry::Rect;
use rustc_hash::{FxHashMap, FxHashSet};

use super::appearance::{note_changes, setting};
use super::findings::Cause;
use super::motion::{Motion, coordinates};
use super::pairing::{self, Items, is_alike, is_on_same_spot};
use super::parts::Place;
use super::shape::{distance, encloses, length, same_area};
use super::tally::{Note, Tally, Wording, noun};
use super::words::{counted, short};
use crate::drawing::{Item, Paint};
use crate::matching::Matching;

/// Notes the changes among the items that have a counterpart, and returns those that have none.
pub fn compare<'a>(
    [old, new]: [&[&'a Item]; 2],
    motion: &Motion,
    place: Place,
    tally: &mut Tally,
) -> [Vec<&'a Item>; 2] {
    let mut matching = Matching::new(old, new);
    pairing::join_unchanged(&mut matching, motion);
    let is_unchanged = matching.pairs().count() == old.len().max(new.len());
    pairing::join_changed(&mut matching, motion);

    let pairs = || matching.pairs().map(|(i, j)| (old[i], new[j]));
    // Items that are as far apart as random ones may have been shuffled, so their moves are unknown.
    let is_sure = pairing::scatter(pairs().filter(|(a, b)| !motion.carries(a, b)), motion) < 0.6;
    for (a, b) in pairs() {
        let note = Note::pair(place, a, b);
        let is_cut =
            motion.has_new_scale() && (motion.reaches_edge(0, a) || motion.reaches_edge(1, b));
        let fill = |item: &Item| item.style.fill.as_ref().map(Paint::content);
        if !(is_cut && fill(a).is_some() && fill(a) == fill(b)) {
            note_changes(tally, &note);
        }
        note_geometry(tally, note, motion, is_sure);
    }
    // Categories that change places are drawn in their new order.
    if is_unchanged && !motion.has_new_scale() {
        for (i, j) in matching.split_by_order().1 {
            let phrase = "the same shapes are drawn in another order".into();
            let wording = Wording::Sentence { phrase, gist: "another drawing order" };
            tally.note(Cause::Elements, wording, &Note::pair(place, old[i], new[j]));
        }
    }
    note_unpaired(&matching, motion, place, tally)
}

fn note_geometry(tally: &mut Tally, note: Note, motion: &Motion, is_sure: bool) {
    let [Some(a), Some(b)] = note.items else { return };
    let (before, after) = (a.bounds(), b.bounds());
    let mut say = |wording, note: Note| tally.note(Cause::Geometry, wording, &note);
    let known =
        |distance: f64| Some(distance).filter(|d| d.is_finite() && is_sure && !motion.hides(a));
    let (from, to) = (motion.point(a.centre()), b.centre());
    let shift = known((from[0] - to[0]).hypot(from[1] - to[1]));
    let has_size = |area: Rect| {
        (0..2).all(|axis| {
            (length(area, axis) - length(after, axis)).abs() <= 2.0 * motion.tolerance()
        })
    };
    let is_built_alike = a.outline.verbs == b.outline.verbs;
    if motion.carries(a, b) {
        if motion.is_still() && a.same_place(b, 0.05) && is_alike(a, b) && !a.same_clip(b, 0.05) {
            say(Wording::Verb("clipped differently"), note);
        }
    } else if a.is_text() {
        // A label's letters move when it is reworded, turned or set in another font.
        let is_reset = a.string() != b.string() || !a.same_font(b) || !a.same_angle(b);
        if !is_reset || a.same_angle(b) && distance(motion.area(before), after) > a.em() {
            say(Wording::Verb("moved"), note.by(shift));
        }
    } else if is_on_same_spot(a, b, motion) && !(is_built_alike && has_size(before)) {
        let sizes = [before, after].map(|area| short((area.width() * 10.0).round() / 10.0));
        match is_built_alike && sizes[0] != sizes[1] {
            true => say(setting("size", sizes.map(|size| size + " pt")), note),
            false => say(Wording::Verb("changed symbol"), note),
        }
    } else if is_built_alike {
        let shifts = || {
            let pairs = coordinates(a, b).map(|[from, to]| (motion.point(from), to));
            pairs.map(|(from, to)| [to[0] - from[0], to[1] - from[1]])
        };
        let first = shifts().next().unwrap_or_default();
        let is_even =
            |[x, y]: [f64; 2]| (x - first[0]).hypot(y - first[1]) <= 2.0 * motion.tolerance();
        let is_rigid = a.is_symbol() && has_size(before) || shifts().all(is_even);
        if is_rigid && shift.is_none_or(|shift| shift > motion.tolerance() / 2.0) {
            say(Wording::Verb("moved"), note.by(shift));
        } else {
            let farthest = shifts().map(|[x, y]| x.hypot(y)).fold(0.0, f64::max);
            say(Wording::Verb("reshaped"), note.by(known(farthest)));
        }
    } else {
        say(Wording::Verb("reshaped"), note);
    }
}

/// Notes the unpaired items that are not simply added or removed, and returns the others.
fn note_unpaired<'a>(
    matching: &Items<'a, '_>,
    motion: &Motion,
    place: Place,
    tally: &mut Tally,
) -> [Vec<&'a Item>; 2] {
    let (old, new) = (matching.old, matching.new);
    let is_resymboled = |&(i, j): &(usize, usize)| old[i].content() != new[j].content();
    let resymboled: (FxHashSet<_>, FxHashSet<_>) = matching.pairs().filter(is_resymboled).unzip();
    let whole = |side: usize, free: &mut dyn Iterator<Item = usize>| -> Vec<_> {
        let (items, symbols) = ([old, new][side], [&resymboled.0, &resymboled.1][side]);
        let is_piece = |&at: &usize| {
            is_stroke_of(items, at, symbols) || is_cut_outline(items, at, side, motion)
        };
        free.filter(|at| !is_piece(at)).map(|at| items[at]).collect()
    };
    let mut left = [whole(0, &mut matching.free_old()), whole(1, &mut matching.free_new())];

    let mut counts = FxHashMap::<_, [usize; 2]>::default();
    let class = |item: &Item| (noun(place, item), item.paintwork());
    for (side, motion) in [motion, &motion.reversed()].into_iter().enumerate() {
        for item in left[side].extract_if(.., |item| motion.hides(item)) {
            let verb = ["removed or now out of view", "added or now in view"][side];
            tally.note(Cause::Elements, Wording::Verb(verb), &Note::alone(place, side, item));
        }
        let marks = left[side].iter().filter(|item| item.is_mark());
        marks.for_each(|item| counts.entry(class(item)).or_default()[side] += 1);
    }
    // Where both sides have shapes of one kind left, some may have moved. So only count them.
    counts.retain(|_, [olds, news]| *olds > 0 && *news > 0);
    let mut totals = FxHashMap::<_, [usize; 2]>::default();
    for (&(noun, _), [olds, news]) in &counts {
        let total = totals.entry(noun).or_default();
        *total = [total[0] + olds, total[1] + news];
    }
    for (side, items) in left.iter_mut().enumerate() {
        for item in items.extract_if(.., |item| item.is_mark() && counts.contains_key(&class(item)))
        {
            let (noun, [olds, news]) = (class(item).0, totals[class(item).0]);
            let phrase = format!("{} in place of {olds}", counted(news, noun));
            let (cause, wording) = match olds == news {
                true if side == 0 => (Cause::Geometry, Wording::Verb("moved")),
                true => continue,
                false => (Cause::Elements, Wording::Sentence { phrase, gist: "other shapes" }),
            };
            tally.note(cause, wording, &Note::alone(place, side, item));
        }
    }
    left
}

/// Whether an item is a further stroke of one of the `symbols`, such as a cross.
fn is_stroke_of(items: &[&Item], index: usize, symbols: &FxHashSet<usize>) -> bool {
    let mut earlier = index.saturating_sub(3)..index;
    earlier.any(|first| {
        symbols.contains(&first) && pairing::is_further_stroke(items[first], items[index])
    })
}

/// A shape that the frame cuts is read as two, a fill and then an outline. Under another scale it
/// may be whole.
fn is_cut_outline(items: &[&Item], index: usize, side: usize, motion: &Motion) -> bool {
    let (outline, fill) = (items[index], items[index.saturating_sub(1)]);
    motion.has_new_scale()
        && (outline.style.fill.is_none() && fill.style.stroke.is_none())
        && motion.reaches_edge(side, fill)
        && !same_area(fill.bounds(), motion.frames[side])
        && encloses(fill.bounds().inflate(5.0, 5.0), outline.bounds())
}
