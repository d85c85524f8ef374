//! Pairs the members of two lists, in time and memory near linear in their length.
//!
//! A caller makes a series of passes, from the closest likeness to the loosest. Each pass sees
//! only what the earlier ones left over.

use rustc_hash::FxHashMap;

use crate::drawing::digest;

/// The candidates that one pass tries for one member.
const CANDIDATES: usize = 64;
/// Positions are kept in 32 bits, since a page may have millions of items.
const NONE: u32 = u32::MAX;

/// Positions in the old list, each with one in the new.
type Pairs = Vec<(usize, usize)>;

pub struct Matching<'a, T> {
    pub old: &'a [T],
    pub new: &'a [T],
    /// For each old member, the position of its new one.
    partners: Vec<u32>,
    taken: Vec<bool>,
}

/// Where to look for a member's partner.
pub struct Search<Old, New> {
    /// Where an old member should now be.
    pub expected: Old,
    pub actual: New,
    /// How far apart the two may be on each axis.
    pub reach: f64,
}

impl<'a, T> Matching<'a, T> {
    pub fn new(old: &'a [T], new: &'a [T]) -> Self {
        Self { old, new, partners: vec![NONE; old.len()], taken: vec![false; new.len()] }
    }

    pub fn join(&mut self, old: usize, new: usize) {
        self.partners[old] = new as u32;
        self.taken[new] = true;
    }

    pub fn partner(&self, old: usize) -> Option<usize> {
        (self.partners[old] != NONE).then_some(self.partners[old] as usize)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.old.len()).filter_map(|i| Some((i, self.partner(i)?)))
    }

    pub fn free_old(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.old.len()).filter(|&i| self.partners[i] == NONE)
    }

    pub fn free_new(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.new.len()).filter(|&j| !self.taken[j])
    }

    /// Pairs from each end for as long as the members fit. If the lists are equally long, it also
    /// pairs those that fit at the same position.
    pub fn by_position(&mut self, fits: impl Fn(&T, &T) -> bool) {
        let (old, new) = (self.old, self.new);
        let head = old.iter().zip(new).take_while(|(a, b)| fits(a, b)).count();
        let from_end = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = from_end.take_while(|(a, b)| fits(a, b)).count();
        (0..head).for_each(|i| self.join(i, i));
        (1..=tail).for_each(|back| self.join(old.len() - back, new.len() - back));
        if old.len() == new.len() {
            let middle = head..old.len() - tail;
            middle.filter(|&i| fits(&old[i], &new[i])).for_each(|i| self.join(i, i));
        }
    }

    /// Pairs all that is left, in order, if every such pair fits.
    pub fn all_in_step(&mut self, fits: impl Fn(&T, &T) -> bool) {
        let in_step = || self.free_old().zip(self.free_new());
        if self.free_old().count() == self.free_new().count()
            && in_step().all(|(i, j)| fits(&self.old[i], &self.new[j]))
        {
            in_step().collect::<Vec<_>>().into_iter().for_each(|(i, j)| self.join(i, j));
        }
    }

    /// Pairs each member with the first that has its key and fits.
    pub fn by_key(&mut self, key: impl Fn(&T) -> Option<u64>, fits: impl Fn(&T, &T) -> bool) {
        let keys = self.free_new().rev().filter_map(|j| Some((j, key(&self.new[j])?)));
        let mut queues = Queues::new(self.new.len(), keys);
        for i in 0..self.old.len() {
            if self.partners[i] == NONE
                && let Some(key) = key(&self.old[i])
                && let Some(j) = queues.find(key, |j| fits(&self.old[i], &self.new[j]))
            {
                queues.remove(key, j);
                self.join(i, j);
            }
        }
    }

    /// The pairs that have one key, are close together and fit. They are not joined.
    pub fn nearby(
        &self,
        search: Search<impl Fn(&T) -> [f64; 2], impl Fn(&T) -> [f64; 2]>,
        key: impl Fn(&T) -> u64,
        fits: impl Fn(&T, &T) -> bool,
    ) -> Pairs {
        let Search { expected, actual, reach } = search;
        let cell = |coordinate: f64| (coordinate / (8.0 * reach + 0.01)).floor() as i64;
        let cell_key = |key: u64, x: i64, y: i64| digest(&[key, x as u64, y as u64]);
        let keys = self.free_new().rev().map(|j| {
            let [x, y] = actual(&self.new[j]).map(cell);
            (j, cell_key(key(&self.new[j]), x, y))
        });
        let mut queues = Queues::new(self.new.len(), keys);
        let partner = |i: usize| {
            let (member, key) = (&self.old[i], key(&self.old[i]));
            let [columns, rows] =
                expected(member).map(|at| (cell(at - reach)..=cell(at + reach)).take(2));
            let cells = columns.flat_map(|x| rows.clone().map(move |y| cell_key(key, x, y)));
            let found = cells.filter_map(|cell| {
                Some((queues.find(cell, |j| fits(member, &self.new[j]))?, cell))
            });
            let (j, cell) = found.min()?;
            queues.remove(cell, j);
            Some((i, j))
        };
        self.free_old().filter_map(partner).collect()
    }

    /// Pairs in order the members with one key that lie between the same two pairs, if the sides
    /// have equally many of them.
    pub fn by_order(&mut self, key: impl Fn(&T) -> Option<u64>, fits: impl Fn(&T, &T) -> bool) {
        if self.free_old().next().is_none() || self.free_new().next().is_none() {
            return;
        }
        let (in_order, _) = self.split_by_order();
        let mut runs = FxHashMap::<_, [Vec<u32>; 2]>::default();
        for i in self.free_old() {
            if let Some(key) = key(&self.old[i]) {
                let gap = in_order.partition_point(|pair| pair.0 < i);
                runs.entry((gap, key)).or_default()[0].push(i as u32);
            }
        }
        for j in self.free_new() {
            let gap = in_order.partition_point(|pair| pair.1 < j);
            if let Some(run) = key(&self.new[j]).and_then(|key| runs.get_mut(&(gap, key))) {
                run[1].push(j as u32);
            }
        }
        for [olds, news] in runs.into_values().filter(|[olds, news]| olds.len() == news.len()) {
            for (i, j) in olds.into_iter().zip(news).map(|(i, j)| (i as usize, j as usize)) {
                if fits(&self.old[i], &self.new[j]) {
                    self.join(i, j);
                }
            }
        }
    }

    /// The most pairs that keep their order, and the others.
    pub fn split_by_order(&self) -> (Pairs, Pairs) {
        // For each length, the old position that ends the best increasing run of partners.
        let mut ends: Vec<u32> = Vec::new();
        let mut before = vec![NONE; self.old.len()];
        for (i, j) in self.pairs() {
            let length = ends.partition_point(|&end| (self.partners[end as usize] as usize) < j);
            before[i] = length.checked_sub(1).map_or(NONE, |shorter| ends[shorter]);
            match ends.get_mut(length) {
                Some(end) => *end = i as u32,
                None => ends.push(i as u32),
            }
        }
        let mut is_in_order = vec![false; self.old.len()];
        let mut position = ends.last().copied().unwrap_or(NONE);
        while position != NONE {
            is_in_order[position as usize] = true;
            position = before[position as usize];
        }
        self.pairs().partition(|&(i, _)| is_in_order[i])
    }
}

/// Positions under keys, as linked lists in one array.
struct Queues {
    first: FxHashMap<u64, u32>,
    next: Vec<u32>,
}

impl Queues {
    fn new(length: usize, last_to_first: impl Iterator<Item = (usize, u64)>) -> Self {
        let mut queues = Self { first: FxHashMap::default(), next: vec![NONE; length] };
        for (position, key) in last_to_first {
            queues.next[position] = queues.first.insert(key, position as u32).unwrap_or(NONE);
        }
        queues
    }

    fn walk(&self, key: u64) -> impl Iterator<Item = usize> {
        let position = |link: u32| (link != NONE).then_some(link as usize);
        let first = self.first.get(&key).copied().and_then(position);
        std::iter::successors(first, move |&at| position(self.next[at])).take(CANDIDATES)
    }

    fn find(&self, key: u64, fits: impl Fn(usize) -> bool) -> Option<usize> {
        self.walk(key).find(|&position| fits(position))
    }

    fn remove(&mut self, key: u64, position: usize) {
        match self.find(key, |at| self.next[at] as usize == position) {
            Some(before) => self.next[before] = self.next[position],
            None => _ = self.first.insert(key, self.next[position]),
        }
    }
}
