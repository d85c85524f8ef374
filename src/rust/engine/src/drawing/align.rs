//! Matches the items of two drawings, in time near linear in their number.
//!
//! A series of passes pairs what is left over, from the closest likeness to the
//! loosest. Each looks only at a few candidates from a hash table.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Drawing, Item, Kind, Paint, digest};

/// Candidates tried for one item in one pass.
const CANDIDATES: usize = 64;
/// Beyond this many items out of order, the order counts without a check for overlaps.
const CHECKED_SWAPS: usize = 256;

pub enum Change<'a> {
    Altered(&'a Item, &'a Item),
    Added(&'a Item),
    Removed(&'a Item),
    /// It is now painted on the other side of something that it overlaps.
    Restacked(&'a Item),
}

impl<'a> Change<'a> {
    pub fn items(&self) -> [&'a Item; 2] {
        match *self {
            Self::Altered(old, new) => [old, new],
            Self::Added(item) | Self::Removed(item) | Self::Restacked(item) => [item, item],
        }
    }

    /// Whether the renderer would give both sides the same pixels.
    pub fn is_unrendered(&self, thinnest_line: f32) -> bool {
        let [old, new] = self.items();
        let lines = old.style.stroke.as_ref().zip(new.style.stroke.as_ref());
        old.unrendered
            || new.unrendered
            || old
                .text()
                .zip(new.text())
                .is_some_and(|(a, b)| a.font != b.font && a.shapes == b.shapes)
            || lines.is_some_and(|(a, b)| {
                a.width.max(b.width) <= thinnest_line && !(a.same_width(b) && a.same_corners(b))
            })
    }
}

/// What it takes to turn `old` into `new`: nothing if they agree within `tolerance`.
pub fn align<'a>(old: &'a Drawing, new: &'a Drawing, tolerance: f32) -> Vec<Change<'a>> {
    let agree = |a: &Item, b: &Item| a.agrees(b, tolerance);
    let head = old.items.iter().zip(&new.items).take_while(|(a, b)| agree(a, b)).count();
    let (old, new) = (&old.items[head..], &new.items[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| agree(a, b)).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    let mut matching =
        Matching { old, new, partners: vec![None; old.len()], taken: vec![false; new.len()] };
    if old.len() == new.len() {
        (0..old.len()).filter(|&i| agree(&old[i], &new[i])).for_each(|i| matching.join(i, i));
    }
    matching.pass(Some(tolerance), |item| Some(look(item)), agree);
    let mut changes = matching.restacked();
    let agreed = matching.partners.clone();

    let is_path = |item: &Item| matches!(item.kind, Kind::Path);
    let touch = |a: &Item, b: &Item| a.extent.overlaps(b.extent);
    let sort =
        |item: &Item| digest(&(is_path(item) || item.text().is_some(), item.text().is_some()));
    matching.pass(
        Some(tolerance),
        |item| Some(sort(item)),
        |a, b| a.same_place(b, tolerance) && (is_path(a) || a.noun() == b.noun()),
    );
    matching.pass(None, |item| item.text().map(|_| item.content()), touch);
    matching.pass(None, |item| item.text().map(|_| 0), touch);
    matching.pass(None, |item| item.text().map(|_| item.content()), |_, _| true);
    matching.pass(None, |item| item.text().is_none().then(|| look(item)), |_, _| true);
    matching.pass(None, |item| is_path(item).then(|| digest(&(item.noun(), colours(item)))), touch);
    matching.pass(None, |item| item.text().is_none().then(|| item.content()), touch);
    matching.pass(
        None,
        |item| (!is_path(item) && item.text().is_none()).then(|| digest(item.noun())),
        touch,
    );

    for (i, item) in old.iter().enumerate().filter(|(i, _)| agreed[*i].is_none()) {
        changes.push(
            matching.partners[i].map_or(Change::Removed(item), |j| Change::Altered(item, &new[j])),
        );
    }
    changes.extend(
        new.iter()
            .zip(&matching.taken)
            .filter(|(_, taken)| !**taken)
            .map(|(item, _)| Change::Added(item)),
    );
    changes
}

fn colours(item: &Item) -> [Option<u64>; 2] {
    item.style.paints().map(|paint| paint.map(Paint::content))
}

/// A digest of the parts of an item that have no tolerance.
fn look(item: &Item) -> u64 {
    digest(&(item.content(), colours(item)))
}

struct Matching<'a> {
    old: &'a [Item],
    new: &'a [Item],
    /// For each old item, its new one.
    partners: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'a> Matching<'a> {
    fn join(&mut self, old: usize, new: usize) {
        self.partners[old] = Some(new);
        self.taken[new] = true;
    }

    /// Pairs each free item with the first free one that has its key and `fits`.
    /// With `within`, only those that start that close to it are tried.
    fn pass(
        &mut self,
        within: Option<f32>,
        key: impl Fn(&Item) -> Option<u64>,
        fits: impl Fn(&Item, &Item) -> bool,
    ) {
        let cell = |item: &Item, offset: [f32; 2]| match (within, item.outline.points.first()) {
            (Some(reach), Some(start)) => [0, 1]
                .map(|i| ((start[i] + offset[i] * reach) / (4.0 * reach + 0.01)).floor() as i32),
            _ => [0; 2],
        };
        let mut free = FxHashMap::<_, VecDeque<usize>>::default();
        for (j, item) in self.new.iter().enumerate().filter(|(j, _)| !self.taken[*j]) {
            if let Some(key) = key(item) {
                free.entry((key, cell(item, [0.0; 2]))).or_default().push_back(j);
            }
        }
        for (i, item) in self.old.iter().enumerate() {
            let Some(key) = self.partners[i].is_none().then(|| key(item)).flatten() else {
                continue;
            };
            let mut cells = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
                .map(|offset| cell(item, offset))
                .to_vec();
            cells.sort_unstable();
            cells.dedup();
            let found = cells.into_iter().filter_map(|cell| {
                let queue = free.get(&(key, cell))?;
                let place =
                    queue.iter().take(CANDIDATES).position(|&j| fits(item, &self.new[j]))?;
                Some((queue[place], cell, place))
            });
            if let Some((j, cell, place)) = found.min() {
                free.entry((key, cell)).or_default().remove(place);
                self.join(i, j);
            }
        }
    }

    /// The paired items whose change of order can show.
    fn restacked(&self) -> Vec<Change<'a>> {
        let pairs: Vec<_> =
            self.partners.iter().enumerate().filter_map(|(i, j)| Some((i, (*j)?))).collect();
        let strays = out_of_order(&pairs.iter().map(|(_, j)| *j).collect::<Vec<_>>());
        let shows = |&(i, j): &(usize, usize)| {
            strays.len() > CHECKED_SWAPS
                || pairs
                    .iter()
                    .any(|&(k, l)| (k < i) != (l < j) && order_shows(&self.old[i], &self.old[k]))
        };
        strays
            .iter()
            .map(|&stray| pairs[stray])
            .filter(shows)
            .map(|(i, _)| Change::Restacked(&self.old[i]))
            .collect()
    }
}

fn order_shows(a: &Item, b: &Item) -> bool {
    let mut paints = a.style.paints().into_iter().chain(b.style.paints()).flatten();
    let is_plain = |item: &Item| matches!(item.kind, Kind::Path | Kind::Text(_));
    let one_colour = paints.next().is_some_and(|first| {
        matches!(first, Paint::Solid(_)) && paints.all(|paint| paint.agrees(first, 0.0))
    });
    a.visible().overlaps(b.visible()) && !(one_colour && is_plain(a) && is_plain(b))
}

/// The positions that are not in a longest increasing subsequence of `values`.
fn out_of_order(values: &[usize]) -> Vec<usize> {
    let mut ends: Vec<usize> = Vec::new();
    let mut before = vec![None; values.len()];
    for (position, value) in values.iter().enumerate() {
        let length = ends.partition_point(|&end| values[end] < *value);
        before[position] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut in_order = vec![false; values.len()];
    std::iter::successors(ends.last().copied(), |&position| before[position])
        .for_each(|p| in_order[p] = true);
    (0..values.len()).filter(|&position| !in_order[position]).collect()
}
