//! Compares what two panels hold, or two pages that have no panels.
//!
//! Content and drawing order count before position: in a dense cloud, some point always lands
//! where another was.

use crate::drawing::geometry::Rect;
use rustc_hash::FxHashMap;

use super::appearance::{note_changes, setting};
use super::findings::Cause;
use super::motion::{Motion, coordinates};
use super::parts::Place;
use super::shape::{distance, length, span};
use super::tally::{Note, Tally, Wording, noun};
use super::words::{counted, short};
use crate::drawing::{Item, digest};
use crate::matching::{Matching, Search};

/// With more items left than this, they are no longer tried one against another.
const FEW: usize = 2000;

type Items<'a, 'b> = Matching<'b, &'a Item>;

/// Notes the changes among the items that have a counterpart, and returns those that have none.
pub fn compare<'a>(
    [old, new]: [&[&'a Item]; 2],
    motion: &Motion,
    place: Place,
    tally: &mut Tally,
) -> [Vec<&'a Item>; 2] {
    let mut matching = Matching::new(old, new);
    let is_same = |a: &&Item, b: &&Item| motion.carries(a, b) && is_alike(a, b);
    matching.by_position(is_same);
    join_in_place(&mut matching, motion, Item::look, is_same);
    let is_restacked = !matching.split_by_order().1.is_empty();
    let unchanged = matching.pairs().count();
    join_changed(&mut matching, motion);

    let pairs = || matching.pairs().map(|(i, j)| (old[i], new[j]));
    let is_sure = is_order_telling(pairs().filter(|(a, b)| !motion.carries(a, b)), motion);
    for (a, b) in pairs() {
        let note = Note::pair(place, a, b);
        note_changes(tally, &note);
        note_geometry(tally, note, motion, is_sure);
    }
    if is_restacked && unchanged == old.len().max(new.len()) {
        for (i, j) in matching.split_by_order().1 {
            let phrase = "the same shapes are drawn in another order".into();
            let wording = Wording::Sentence { phrase, gist: "another drawing order" };
            tally.note(Cause::Elements, wording, &Note::pair(place, old[i], new[j]));
        }
    }
    note_unpaired(&matching, motion, place, tally)
}

fn is_alike(a: &Item, b: &Item) -> bool {
    a.string() == b.string() && a.same_sort(b) && a.paintwork() == b.paintwork()
}

/// Pairs items that are in the same place, unless too few of their class are for it to be more
/// than chance.
fn join_in_place(
    matching: &mut Items,
    motion: &Motion,
    class: impl Fn(&Item) -> u64,
    fits: impl Fn(&&Item, &&Item) -> bool,
) {
    let (old, new) = (matching.old, matching.new);
    let search = Search {
        expected: |item: &&Item| motion.point(item.centre()),
        actual: |item: &&Item| item.centre(),
        reach: motion.tolerance() * if motion.is_still() { 1.0 } else { 2.0 },
    };
    let found = matching.nearby(search, |item| class(item), &fits);
    let mut counts = FxHashMap::<u64, [usize; 3]>::default();
    matching.free_old().for_each(|i| counts.entry(class(old[i])).or_default()[0] += 1);
    matching.free_new().for_each(|j| counts.entry(class(new[j])).or_default()[1] += 1);
    found.iter().for_each(|&(i, _)| counts.entry(class(old[i])).or_default()[2] += 1);
    let is_chance = |item: &Item| {
        // Sides with as many items each can be paired in order, so position must do better.
        let [olds, news, found] = counts.get(&class(item)).copied().unwrap_or_default();
        found > 0 && found * if olds == news { 2 } else { 10 } < olds.min(news)
    };
    found.into_iter().filter(|&(i, _)| !is_chance(old[i])).for_each(|(i, j)| matching.join(i, j));
    // The centre of a label, or of a shape that the frame places, is not where its data would be.
    let is_few = matching.free_old().count() <= FEW;
    let may_stray = |item: &Item| item.is_text() || is_few && !is_chance(item);
    matching.by_key(|item| may_stray(item).then(|| class(item)), fits);
}

/// Pairs the items that changed, from the surest likeness to the loosest.
fn join_changed(matching: &mut Items, motion: &Motion) {
    let back = motion.reversed();
    let is_visible = |a: &&Item, b: &&Item| !(motion.hides(a) && back.hides(b));
    let is_in_place = |a: &&Item, b: &&Item| a.same_sort(b) && motion.carries(a, b);
    let is_concentric = |a: &&Item, b: &&Item| is_on_same_spot(a, b, motion);
    let overlap = |a: &&Item, b: &&Item| distance(motion.area(a.bounds()), b.bounds()) < 1.0;
    let shape = |item: &&Item| (!item.is_text()).then(|| item.content());

    matching.all_in_step(|a, b| {
        is_in_place(a, b) || is_concentric(a, b) || a.look() == b.look() && is_visible(a, b)
    });
    if matching.free_old().next().is_none() || matching.free_new().next().is_none() {
        return;
    }
    join_in_place(matching, motion, Item::content, is_in_place);
    matching.by_order(|item| item.is_symbol().then(|| item.paintwork()), is_concentric);
    matching.by_order(|item| Some(item.look()), is_visible);
    matching.by_order(|item| item.text().map(|_| item.content()), is_visible);
    matching.by_key(|item| item.text().map(|_| item.content()), overlap);
    matching.by_order(|item| item.text().map(|_| 0), overlap);
    matching.by_key(|item| item.text().map(|_| 0), overlap);
    if matching.free_old().count() <= FEW {
        matching.by_key(|item| (!item.is_text()).then_some(0), is_in_place);
        matching.by_key(|item| item.is_path().then_some(0), is_concentric);
    }
    matching.by_order(shape, |a, b| is_concentric(a, b) || is_similar(a, b, motion));
    let outline = |item: &&Item| item.is_path().then(|| digest(&(item.noun(), item.paintwork())));
    matching.by_order(outline, |a, b| overlap(a, b) && a.is_symbol() == b.is_symbol());
    matching.by_order(|item| (!item.is_path()).then(|| digest(item.noun())), overlap);
}

/// Whether a symbol has become another at the same spot. A triangle's spot is off its centre.
fn is_on_same_spot(a: &Item, b: &Item, motion: &Motion) -> bool {
    let is_small = |item: &Item| item.is_path() && item.bounds().size().max_side() < 24.0;
    let is_symbol = a.is_symbol() && (b.is_symbol() || is_small(b)) || b.is_symbol() && is_small(a);
    let [from, to] = [a, b].map(|item| match &item.outline.points[..] {
        [p, q, r] => [0, 1].map(|axis| f64::from(p[axis] + q[axis] + r[axis]) / 3.0),
        _ => item.centre(),
    });
    is_symbol && (0..2).all(|axis| motion.may_shift(axis, [from[axis]; 2], to[axis] - from[axis]))
}

/// Whether two shapes cover much the same area.
fn is_similar(a: &Item, b: &Item, motion: &Motion) -> bool {
    let (before, after) = (motion.area(a.bounds()), b.bounds());
    (0..2).all(|axis| {
        let slack = 0.3 * length(before, axis).max(length(after, axis)) + 1.0;
        (0..2).all(|end| (span(before, axis)[end] - span(after, axis)[end]).abs() <= slack)
    })
}

/// Whether pairs made by order lie much closer than pairs made at random. If not, the items may
/// have been shuffled, and how far each went is unknown.
fn is_order_telling<'a>(
    moved: impl Iterator<Item = (&'a Item, &'a Item)>,
    motion: &Motion,
) -> bool {
    let symbols = moved.filter(|(a, _)| a.is_symbol()).take(FEW);
    let spots: Vec<_> = symbols.map(|(a, b)| [motion.point(a.centre()), b.centre()]).collect();
    let spread = |skip: usize| -> f64 {
        let partners = spots.iter().cycle().skip(skip);
        let apart =
            spots.iter().zip(partners).map(|([a, _], [_, b])| (a[0] - b[0]).hypot(a[1] - b[1]));
        apart.sum()
    };
    spots.len() < 8 || spread(0) < 0.6 * spread(spots.len() / 2)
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
    let mut left: [Vec<_>; 2] = [
        matching
            .free_old()
            .filter(|&i| !is_stroke_of_symbol(old, i, |k| matching.partner(k).map(|j| new[j])))
            .map(|i| old[i])
            .collect(),
        Vec::new(),
    ];
    let mut sources = vec![None; if matching.free_new().next().is_some() { new.len() } else { 0 }];
    if !sources.is_empty() {
        matching.pairs().for_each(|(i, j)| sources[j] = Some(old[i]));
    }
    left[1] = matching
        .free_new()
        .filter(|&j| !is_stroke_of_symbol(new, j, |k| sources[k]))
        .map(|j| new[j])
        .collect();

    let mut counts = FxHashMap::<_, [usize; 2]>::default();
    let class = |item: &Item| (noun(place, item), item.paintwork());
    for (side, motion) in [motion, &motion.reversed()].into_iter().enumerate() {
        for item in left[side].extract_if(.., |item| motion.hides(item)) {
            let verb = ["no longer in view", "newly in view"][side];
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

/// Whether an item is a further stroke of a symbol, such as a cross, that has a counterpart.
fn is_stroke_of_symbol<'a>(
    items: &[&Item],
    index: usize,
    partner: impl Fn(usize) -> Option<&'a Item>,
) -> bool {
    let own = items[index];
    (index.saturating_sub(3)..items.len().min(index + 4)).any(|other| {
        partner(other).is_some_and(|partner| partner.content() != items[other].content())
            && own.bounds().size().max_side() < 24.0
            && own.paintwork() == items[other].paintwork()
            && distance(own.bounds(), items[other].bounds()) == 0.0
    })
}
