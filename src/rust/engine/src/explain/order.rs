//! Finds each page's real counterpart, when others were inserted or removed before it.

use std::collections::HashMap;
use std::path::Path;

use super::findings::{Cause, Finding};
use super::{Request, Sheet};
use crate::drawing::{Drawing, digest};
use crate::load::{Picture, read};
use crate::pair::split_page_name;
use crate::{Progress, Result};

/// The digests that a sketch keeps of each kind.
const SKETCH: usize = 48;
/// How many changed pages away a page's counterpart is looked for.
const WINDOW: usize = 25;
/// The least likeness, from 0 to 1, of a page and its counterpart under another name.
const LIKENESS: f64 = 0.35;
/// By how much that must beat the likeness of the pages under the same name.
const LEAD: f64 = 0.1;

/// Tells whether two pages are the same and, if they have drawings, how alike they are.
struct Signature {
    digest: u64,
    /// The smallest digests of its strings, of its shapes' counts, and of their places.
    sketches: [Vec<u64>; 3],
}

impl Signature {
    fn of(drawing: &Drawing) -> Self {
        let mut counts = HashMap::<_, usize>::new();
        let (mut strings, mut places) = (Vec::new(), Vec::new());
        for item in &drawing.items {
            strings.extend(item.string().split_whitespace().map(digest));
            places.push(digest(&item.centre().map(|at| at.round() as i32)));
            *counts.entry(item.is_mark().then(|| item.content())).or_default() += 1;
        }
        let sketches = [strings, counts.iter().map(|count| digest(&count)).collect(), places];
        let sketches = sketches.map(|mut digests| {
            digests.sort_unstable();
            digests.dedup();
            digests[..digests.len().min(SKETCH)].to_vec()
        });
        Self { digest: drawing.digest(), sketches }
    }

    /// The mean share of digests that the sketches have in common.
    fn likeness(&self, other: &Self) -> f64 {
        let share = |(a, b): (&Vec<u64>, &Vec<u64>)| {
            let shared = a.iter().filter(|digest| b.binary_search(digest).is_ok()).count();
            shared as f64 / a.len().max(b.len()).max(1) as f64
        };
        self.sketches.iter().zip(&other.sketches).map(share).sum::<f64>() / 3.0
    }
}

/// The counterpart of a page, under another name.
#[derive(Clone, Copy)]
pub struct Link {
    pub position: usize,
    pub is_changed: bool,
}

/// What became of the control page at a position, and where the test page there came from.
#[derive(Clone, Copy, Default)]
pub struct Move {
    pub to: Option<Link>,
    pub from: Option<Link>,
}

impl Move {
    /// `None` if neither page moved.
    pub fn finding(self, name: impl Fn(usize) -> String) -> Option<Finding> {
        let changed = |link: Link| if link.is_changed { " and changed" } else { "" };
        let to = self.to.map(|link| format!("moved to {}{}", name(link.position), changed(link)));
        let from =
            self.from.map(|link| format!("{} moved here{}", name(link.position), changed(link)));
        let (phrase, gist) = match (to, from) {
            (Some(to), Some(from)) => (format!("{to}; {from}"), "pages moved"),
            (Some(to), None) => {
                (format!("{to}; the page now here is new or changed"), "a page is new or changed")
            }
            (None, Some(from)) => (
                format!("{from}; the page that was here is gone or changed"),
                "a page is gone or changed",
            ),
            (None, None) => return None,
        };
        Some(Finding::new(Cause::PageOrder, phrase).with_gist(gist))
    }
}

/// For each sheet. Only files with one page each, numbered in a series, can move.
pub fn among(request: &Request, progress: &Progress) -> Result<Vec<Move>> {
    let mut series = HashMap::<_, Vec<_>>::new();
    for (position, Sheet { name, .. }) in request.sheets.iter().enumerate() {
        if let Some((stem, _, suffix)) = split_page_name(name) {
            series.entry((stem, suffix)).or_default().push(position);
        }
    }
    let series: Vec<_> = series.into_values().filter(|positions| positions.len() > 1).collect();
    let signed = progress.map(&series.concat(), |&position| {
        let Sheet { control, test, .. } = &request.sheets[position];
        Ok([control, test].map(|path| sign_file(path.as_ref()?, request, progress).ok()))
    })?;
    let mut moves = vec![Move::default(); request.sheets.len()];
    let mut signed = signed.into_iter();
    for positions in series {
        let pages: Vec<_> = signed.by_ref().take(positions.len()).collect();
        let global = |link: Link| Link { position: positions[link.position], ..link };
        for (&position, own) in positions.iter().zip(find_moves(&pages)) {
            moves[position] = Move { to: own.to.map(global), from: own.from.map(global) };
        }
    }
    Ok(moves)
}

/// For each page of one pair of files.
pub fn within(
    pictures: &[Picture; 2],
    counts: [usize; 2],
    progress: &Progress,
) -> Result<Vec<Move>> {
    let pages: Vec<_> = (0..counts[0].max(counts[1])).collect();
    let signed = progress.map(&pages, |&page| {
        let drawing =
            |side: usize| (page < counts[side]).then(|| pictures[side].drawing(page).ok())?;
        Ok([0, 1].map(|side| Some(Signature::of(&drawing(side)?))))
    })?;
    Ok(find_moves(&signed))
}

fn find_moves(pages: &[[Option<Signature>; 2]]) -> Vec<Move> {
    let digest =
        |position: usize, side: usize| pages[position][side].as_ref().map(|page| page.digest);
    let changed: Vec<_> = (0..pages.len()).filter(|&at| digest(at, 0) != digest(at, 1)).collect();
    let mut moves = vec![Move::default(); pages.len()];
    let link = |moves: &mut [Move], from: usize, to: usize, is_changed| {
        moves[from].to = Some(Link { position: to, is_changed });
        moves[to].from = Some(Link { position: from, is_changed });
    };
    let mut in_test = HashMap::<_, Vec<_>>::new();
    changed.iter().rev().for_each(|&at| in_test.entry(digest(at, 1)).or_default().push(at));
    for &from in changed.iter().filter(|&&at| pages[at][0].is_some()) {
        if let Some(to) = in_test.get_mut(&digest(from, 0)).and_then(Vec::pop) {
            link(&mut moves, from, to, false);
        }
    }

    let likeness = |from: usize, to: usize| {
        let is_free = moves[from].to.is_none() && moves[to].from.is_none();
        let pair = pages[from][0].as_ref().zip(pages[to][1].as_ref()).filter(|_| is_free);
        pair.map_or(0.0, |(old, new)| old.likeness(new))
    };
    let mut candidates = Vec::new();
    for (index, &from) in changed.iter().enumerate() {
        for &to in changed.iter().skip(index.saturating_sub(WINDOW)).take(2 * WINDOW + 1) {
            let own = likeness(from, to);
            if own >= LIKENESS && own >= LEAD + likeness(from, from).max(likeness(to, to)) {
                candidates.push((own, from, to));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, from, to) in candidates {
        if moves[from].to.is_none() && moves[to].from.is_none() {
            link(&mut moves, from, to, true);
        }
    }
    moves
}

/// From the file's drawing or, if it has none, from its bytes.
fn sign_file(path: &Path, request: &Request, progress: &Progress) -> Result<Signature> {
    let bytes = read(path)?;
    let of_bytes = Signature { digest: digest(&bytes), sketches: Default::default() };
    let picture = match crate::load::portable::Carried::find(&bytes)? {
        Some(carried) => Picture::carried(path, carried)?,
        None => Picture::open(path, bytes, &request.rendering, progress)?,
    };
    let has_drawing = picture.has_drawing() && picture.page_count()? == 1;
    Ok(if has_drawing { Signature::of(&picture.drawing(0)?) } else { of_bytes })
}
