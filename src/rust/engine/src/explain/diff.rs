//! The shortest edit between two sequences (Myers, 1986).

use std::ops::Range;

/// Beyond this many insertions and deletions, all that lies between the ends is one edit.
const MOST_EDITS: usize = 2000;
/// Edits this close are one. Common words such as "the" would otherwise split a sentence.
const BRIDGE: usize = 2;

/// A stretch of the old sequence, and what took its place in the new.
pub type Hunk = [Range<usize>; 2];

/// `starts_passage` tells the positions in `old` that no edit is joined across.
pub fn hunks(old: &[u64], new: &[u64], starts_passage: impl Fn(usize) -> bool) -> Vec<Hunk> {
    let whole = trimmed(old, new, [0..old.len(), 0..new.len()]);
    let starts = [whole[0].start, whole[1].start];
    let steps = shortest_edit(&old[whole[0].clone()], &new[whole[1].clone()]);
    let moved = |step: Hunk| {
        [0, 1].map(|side| step[side].start + starts[side]..step[side].end + starts[side])
    };
    let mut hunks: Vec<Hunk> = Vec::new();
    for step in steps.map_or(vec![whole], |steps| steps.into_iter().map(moved).collect()) {
        let is_close = |last: &&mut Hunk| {
            let between = last[0].end..step[0].start;
            between.is_empty()
                || between.len() <= BRIDGE && !(between.start..=between.end).any(&starts_passage)
        };
        match hunks.last_mut().filter(is_close) {
            Some(last) => (last[0].end, last[1].end) = (step[0].end, step[1].end),
            None => hunks.push(step),
        }
    }
    let hunks = hunks.into_iter().map(|hunk| trimmed(old, new, hunk));
    hunks.filter(|hunk| hunk.iter().any(|range| !range.is_empty())).collect()
}

/// Without what both sides start and end with.
fn trimmed(old: &[u64], new: &[u64], [mut a, mut b]: Hunk) -> Hunk {
    while !a.is_empty() && !b.is_empty() && old[a.start] == new[b.start] {
        (a.start, b.start) = (a.start + 1, b.start + 1);
    }
    while !a.is_empty() && !b.is_empty() && old[a.end - 1] == new[b.end - 1] {
        (a.end, b.end) = (a.end - 1, b.end - 1);
    }
    [a, b]
}

/// One hunk for each insertion and deletion, in order.
fn shortest_edit(old: &[u64], new: &[u64]) -> Option<Vec<Hunk>> {
    // `rows[edits][deletions]` is how far into `old` that many edits can reach.
    let mut rows: Vec<Vec<usize>> = Vec::new();
    // The better way to such a place: where it starts in `old`, and whether it is a deletion.
    let way = |above: &[usize], deletions: usize| {
        let by_deleting = deletions.checked_sub(1).map(|fewer| (above[fewer] + 1, true));
        by_deleting.max(above.get(deletions).map(|&reached| (reached, false))).unwrap_or_default()
    };
    for edits in 0..=MOST_EDITS {
        let mut row = Vec::with_capacity(edits + 1);
        for deletions in 0..=edits {
            let mut x = rows.last().map_or(0, |above| way(above, deletions).0);
            let y = |x: usize| x + edits - 2 * deletions;
            while x < old.len() && new.get(y(x)) == Some(&old[x]) {
                x += 1;
            }
            row.push(x);
            if x == old.len() && y(x) == new.len() {
                let mut deletions = deletions;
                let steps = rows.iter().enumerate().rev().map(|(earlier, above)| {
                    let (x, is_deletion) = way(above, deletions);
                    let y = x + earlier + 1 - 2 * deletions;
                    deletions -= usize::from(is_deletion);
                    if is_deletion { [x - 1..x, y..y] } else { [x..x, y - 1..y] }
                });
                return Some(steps.collect::<Vec<_>>().into_iter().rev().collect());
            }
        }
        rows.push(row);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_turn_the_old_into_the_new() {
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..2000 {
            let [old, new] = [(); 2]
                .map(|()| (0..random.usize(..30)).map(|_| random.u64(..5)).collect::<Vec<_>>());
            let mut edited = old.clone();
            for [from, to] in hunks(&old, &new, |_| false).into_iter().rev() {
                edited.splice(from, new[to].iter().copied());
            }
            assert_eq!(edited, new);
        }
    }

    #[test]
    fn separate_edits_stay_apart() {
        assert_eq!(
            hunks(&[1, 2, 3, 4, 5, 6], &[1, 9, 9, 2, 3, 4, 5], |_| false),
            [[1..1, 1..3], [5..6, 7..7]]
        );
    }
}
