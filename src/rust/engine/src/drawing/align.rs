//! Lists the items in which two drawings disagree.

use super::{Drawing, Item, Kind, Paint, digest};
use crate::matching::{Matching, Search};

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
    let (old, new) = (&old.items, &new.items);
    let agree = |a: &Item, b: &Item| a.agrees(b, tolerance);
    let mut matching = Matching::new(old, new);
    matching.by_position(agree);
    join_nearby(&mut matching, tolerance, look, agree);
    let mut changes = restacked(&matching);
    let disagreeing: Vec<_> = matching.free_old().collect();

    let is_path = |item: &Item| matches!(item.kind, Kind::Path);
    let touch = |a: &Item, b: &Item| a.extent.overlaps(b.extent);
    join_nearby(
        &mut matching,
        tolerance,
        |item| u64::from(is_path(item)),
        |a, b| a.same_place(b, tolerance) && (is_path(a) || a.noun() == b.noun()),
    );
    matching.by_key(|item| item.text().map(|_| item.content()), touch);
    matching.by_key(|item| item.text().map(|_| 0), touch);
    matching.by_key(|item| item.text().map(|_| item.content()), |_, _| true);
    matching.by_key(|item| item.text().is_none().then(|| look(item)), |_, _| true);
    matching.by_key(|item| is_path(item).then(|| digest(&(item.noun(), colours(item)))), touch);
    matching.by_key(|item| item.text().is_none().then(|| item.content()), touch);
    matching.by_key(
        |item| (!is_path(item) && item.text().is_none()).then(|| digest(item.noun())),
        touch,
    );

    changes.extend(disagreeing.into_iter().map(|i| match matching.partner(i) {
        Some(j) => Change::Altered(&old[i], &new[j]),
        None => Change::Removed(&old[i]),
    }));
    changes.extend(matching.free_new().map(|j| Change::Added(&new[j])));
    changes
}

/// Pairs the items that start within `tolerance` of each other, have one key, and fit.
fn join_nearby(
    matching: &mut Matching<Item>,
    tolerance: f32,
    key: impl Fn(&Item) -> u64,
    fits: impl Fn(&Item, &Item) -> bool,
) {
    let start = |item: &Item| item.outline.points.first().map_or([0.0; 2], |at| at.map(f64::from));
    let search = Search { expected: start, actual: start, reach: tolerance.into() };
    matching.nearby(search, key, fits).into_iter().for_each(|(i, j)| matching.join(i, j));
}

fn colours(item: &Item) -> [Option<u64>; 2] {
    item.style.paints().map(|paint| paint.map(Paint::content))
}

/// A digest of the parts of an item that have no tolerance.
fn look(item: &Item) -> u64 {
    let [fill, line] = colours(item).map(|colour| colour.unwrap_or(0));
    digest(&[item.content(), fill, line])
}

/// The paired items whose change of order can show.
fn restacked<'a>(matching: &Matching<'a, Item>) -> Vec<Change<'a>> {
    let (_, strays) = matching.split_by_order();
    let old = matching.old;
    let shows = |&&(i, j): &&(usize, usize)| {
        strays.len() > CHECKED_SWAPS
            || matching.pairs().any(|(k, l)| (k < i) != (l < j) && order_shows(&old[i], &old[k]))
    };
    strays.iter().filter(shows).map(|&(i, _)| Change::Restacked(&old[i])).collect()
}

fn order_shows(a: &Item, b: &Item) -> bool {
    let mut paints = a.style.paints().into_iter().chain(b.style.paints()).flatten();
    let is_plain = |item: &Item| matches!(item.kind, Kind::Path | Kind::Text(_));
    let one_colour = paints.next().is_some_and(|first| {
        matches!(first, Paint::Solid(_)) && paints.all(|paint| paint.agrees(first, 0.0))
    });
    a.visible().overlaps(b.visible()) && !(one_colour && is_plain(a) && is_plain(b))
}
