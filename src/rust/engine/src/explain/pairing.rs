//! Pairs the items of two panels.
//!
//! Content and drawing order count before position: in a dense cloud, some point always lands
//! where another was.

use rustc_hash::FxHashMap;

use super::motion::Motion;
use super::shape::{SYMBOL, distance, length, span};
use crate::drawing::{Item, digest};
use crate::matching::{Matching, Search};

/// With more items left than this, they are no longer tried one against another.
const FEW: usize = 2000;

pub type Items<'a, 'b> = Matching<'b, &'a Item>;

/// Pairs the items that look as they did, and are where they should be or in their old order.
pub fn join_unchanged(matching: &mut Items, motion: &Motion) {
    let is_same = |a: &&Item, b: &&Item| motion.carries(a, b) && is_alike(a, b);
    matching.by_position(is_same);
    let in_step = matching
        .free_old()
        .zip(matching.free_new())
        .map(|(i, j)| (matching.old[i], matching.new[j]));
    if scatter(in_step, motion) < 0.1 && matching.free_old().count() > FEW {
        // In a cloud whose points have each moved a little, a place says nothing.
        matching.all_in_step(|a, b| a.is_symbol() && a.look() == b.look());
    }
    join_in_place(matching, motion, Item::look, is_same);
}

/// How far apart some pairs of symbols are, as a share of how far apart they would be at random.
pub fn scatter<'a>(pairs: impl Iterator<Item = (&'a Item, &'a Item)>, motion: &Motion) -> f64 {
    let symbols = pairs.filter(|(a, _)| a.is_symbol()).take(FEW);
    let spots: Vec<_> = symbols.map(|(a, b)| [motion.point(a.centre()), b.centre()]).collect();
    let spread = |skip: usize| -> f64 {
        let pairs = spots.iter().zip(spots.iter().cycle().skip(skip));
        pairs.map(|([a, _], [_, b])| (a[0] - b[0]).hypot(a[1] - b[1])).sum()
    };
    if spots.len() < 8 { 0.0 } else { spread(0) / spread(spots.len() / 2) }
}

pub fn is_alike(a: &Item, b: &Item) -> bool {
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
    let found = matching.nearby(search(motion), |item| class(item), &fits);
    let mut counts = FxHashMap::<u64, [usize; 4]>::default();
    matching.free_old().for_each(|i| counts.entry(class(old[i])).or_default()[0] += 1);
    matching.free_new().for_each(|j| counts.entry(class(new[j])).or_default()[1] += 1);
    found.iter().for_each(|&(i, _)| counts.entry(class(old[i])).or_default()[2] += 1);
    let in_runs = found.windows(2).filter(|two| two[0].1 + 1 == two[1].1);
    in_runs.for_each(|two| counts.entry(class(old[two[0].0])).or_default()[3] += 1);
    let is_chance = |item: &Item| {
        let [olds, news, found, in_runs] = counts.get(&class(item)).copied().unwrap_or_default();
        let most = olds.min(news);
        if most > FEW {
            // Among so many, most find a partner by chance, but hardly all, and not in order.
            return 50 * found < 49 * most && 2 * in_runs < found;
        }
        // Sides with as many items each can be paired in order, so position must do better.
        found > 0 && found * if olds == news { 2 } else { 10 } < most
    };
    found.into_iter().filter(|&(i, _)| !is_chance(old[i])).for_each(|(i, j)| matching.join(i, j));
    // The centre of a label, or of a shape that the frame places, is not where its data would be.
    let is_few = matching.free_old().count() <= FEW;
    let may_stray = |item: &Item| item.is_text() || is_few && !is_chance(item);
    matching.by_key(|item| may_stray(item).then(|| class(item)), fits);
}

/// Pairs the items that changed, from the surest likeness to the loosest.
pub fn join_changed(matching: &mut Items, motion: &Motion) {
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
    join_recoloured(matching, motion, is_in_place);
    join_symbols(matching, motion);
    matching.by_order(|item| item.is_symbol().then(|| item.paintwork()), is_concentric);
    matching.by_order(|item| Some(item.look()), is_visible);
    matching.by_order(|item| item.text().map(|_| item.content()), is_visible);
    matching.by_key(|item| item.text().map(|_| item.content()), overlap);
    matching.by_order(|item| item.text().map(|_| 0), overlap);
    matching.by_key(|item| item.text().map(|_| 0), overlap);
    if matching.free_old().count() <= FEW {
        matching.by_key(|item| (!item.is_text()).then_some(0), is_in_place);
        matching.by_key(|item| item.is_path().then(|| item.paintwork()), is_concentric);
    }
    matching.by_order(shape, |a, b| is_concentric(a, b) || is_similar(a, b, motion));
    let outline = |item: &&Item| item.is_path().then(|| digest(&(item.noun(), item.paintwork())));
    matching.by_order(outline, |a, b| overlap(a, b) && a.is_symbol() == b.is_symbol());
    matching.by_order(|item| (!item.is_path()).then(|| digest(item.noun())), overlap);
}

/// Whether a symbol has become another at the same spot. A triangle's spot is off its centre.
pub fn is_on_same_spot(a: &Item, b: &Item, motion: &Motion) -> bool {
    let is_small = |item: &Item| item.is_path() && item.bounds().size().max_side() < SYMBOL;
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

/// Points can lie on top of each other, so a place alone does not say which became which. Each
/// new colour goes first to the old one that it replaced most often.
fn join_recoloured(matching: &mut Items, motion: &Motion, fits: impl Fn(&&Item, &&Item) -> bool) {
    let mut votes = FxHashMap::<_, usize>::default();
    for (i, j) in matching.nearby(search(motion), |item| item.content(), &fits) {
        *votes.entry((matching.new[j].paintwork(), matching.old[i].paintwork())).or_default() += 1;
    }
    let mut votes = Vec::from_iter(votes);
    votes.sort_by_key(|&(_, count)| count);
    let sources: FxHashMap<_, _> = votes.into_iter().map(|(change, _)| change).collect();
    let is_usual = |a: &Item, b: &Item| sources.get(&b.paintwork()) == Some(&a.paintwork());
    join_in_place(matching, motion, Item::content, |a, b| fits(a, b) && is_usual(a, b));
    join_in_place(matching, motion, Item::content, fits);
}

/// Pairs symbols of several strokes by their first, if every symbol that is left then has a partner.
fn join_symbols(matching: &mut Items, motion: &Motion) {
    let firsts = |items: &[&Item], mut free: Vec<usize>| {
        free.dedup_by(|next, first| {
            *next - *first < 4 && is_further_stroke(items[*first], items[*next])
        });
        free.retain(|&index| items[index].bounds().size().max_side() < SYMBOL);
        free
    };
    let olds = firsts(matching.old, matching.free_old().collect());
    let news = firsts(matching.new, matching.free_new().collect());
    let fits =
        |(&i, &j): (&usize, &usize)| is_on_same_spot(matching.old[i], matching.new[j], motion);
    if olds.len() == news.len() && olds.iter().zip(&news).all(fits) {
        olds.into_iter().zip(news).for_each(|(i, j)| matching.join(i, j));
    }
}

pub fn is_further_stroke(first: &Item, next: &Item) -> bool {
    let (a, b) = (first.bounds(), next.bounds());
    b.size().max_side() < SYMBOL
        && first.paintwork() == next.paintwork()
        && a.center().distance(b.center()) < 0.05
        && !first.same_place(next, 0.05)
}

fn search<'a>(
    motion: &Motion,
) -> Search<impl Fn(&&'a Item) -> [f64; 2], impl Fn(&&'a Item) -> [f64; 2]> {
    Search {
        expected: |item: &&Item| motion.point(item.centre()),
        actual: |item: &&Item| item.centre(),
        reach: motion.tolerance() * if motion.is_still() { 1.0 } else { 2.0 },
    }
}
