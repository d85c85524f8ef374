//! Compares running text as words, whichever lines and pages they fall on.

use std::ops::Range;

use crate::drawing::geometry::Rect;

use super::appearance::note_styles;
use super::diff::{Hunk, hunks};
use super::findings::{Area, Cause, Finding, area_on};
use super::parts::Place;
use super::tally::{Note, Tally, subject};
use super::words::{edit, quote, quote_both};
use crate::drawing::{Item, digest};

/// A passage of up to this many words is quoted whole.
const SHORT: usize = 8;

/// Whether the two sides break their text differently, and either has text that runs on.
pub fn is_running(sides: [&[&Item]; 2]) -> bool {
    let texts =
        sides.map(|items| items.iter().copied().filter(|item| item.is_text()).collect::<Vec<_>>());
    let runs_on =
        |texts: &Vec<&Item>| texts.windows(2).any(|pair| pair[0].is_continued_by(pair[1]));
    let [old, new] = texts.each_ref().map(|texts| texts.iter().map(|item| item.string()));
    !old.eq(new) && texts.iter().any(runs_on)
}

struct Word {
    text: String,
    /// The position of its item.
    item: usize,
    starts_passage: bool,
    page: Option<usize>,
    area: Area,
}

/// The words of both sides, in reading order.
#[derive(Default)]
pub struct Prose([Vec<Word>; 2]);

impl Prose {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    /// Takes the text of a page. The words that stay on it have their styles compared at once.
    pub fn add(
        &mut self,
        sides: [&[&Item]; 2],
        pages: [Rect; 2],
        page: Option<usize>,
        place: Place,
        tally: &mut Tally,
    ) {
        let starts = self.0.each_ref().map(Vec::len);
        for side in 0..2 {
            split(sides[side], pages[side], page, &mut self.0[side]);
        }
        let [old, new] = [0, 1].map(|side| &self.0[side][starts[side]..]);
        let mut from = [0, 0];
        let mut last = None;
        for hunk in differences([old, new]).into_iter().chain([[old.len()..0, new.len()..0]]) {
            for (a, b) in old[from[0]..hunk[0].start].iter().zip(&new[from[1]..]) {
                if last.replace(a.item) != Some(a.item) {
                    note_styles(tally, &Note::pair(place, sides[0][a.item], sides[1][b.item]));
                }
            }
            from = hunk.map(|range| range.end);
        }
    }

    pub fn findings(&self, place: Place) -> Vec<Finding> {
        let hunks = differences([&self.0[0], &self.0[1]]);
        let text = |side: usize, hunk: &Hunk| joined(&self.0[side][hunk[side].clone()]);
        let texts: Vec<_> = hunks.iter().map(|hunk| [text(0, hunk), text(1, hunk)]).collect();
        // A page's number or heading stays put as the text flows past it.
        let has_flowed = |(hunk, [from, to]): &(&Hunk, &[String; 2])| {
            (0..2).any(|side| self.is_at_page_break(side, &hunk[side]))
                && (from.is_empty() || to.is_empty())
                && texts.iter().any(|other| other[0] == *to && other[1] == *from)
        };
        let edits = hunks.iter().zip(&texts).filter(|edit| !has_flowed(edit));
        let mut findings: Vec<_> =
            edits.map(|(hunk, texts)| self.finding(hunk, texts, place)).collect();
        findings.dedup_by(|a, b| a.phrase == b.phrase && a.page == b.page);
        if findings.is_empty() && !self.is_empty() {
            let phrase = "the same words are spaced or broken into lines differently".into();
            findings.push(Finding { part: place.part, ..Finding::new(Cause::Layout, phrase) });
        }
        findings
    }

    fn is_at_page_break(&self, side: usize, range: &Range<usize>) -> bool {
        let page = |position: usize| self.0[side].get(position).map(|word| word.page);
        !range.is_empty() && page(range.start.saturating_sub(1)) != page(range.end)
    }

    /// The passages that a range of words lies in.
    fn passages(&self, side: usize, range: &Range<usize>) -> Range<usize> {
        let words = &self.0[side];
        if range.is_empty() {
            return range.clone();
        }
        let start = words[..=range.start].iter().rposition(|word| word.starts_passage);
        let rest = words[range.end..].iter().take_while(|word| !word.starts_passage);
        start.unwrap_or(0)..range.end + rest.count()
    }

    /// The same hunk, widened on both sides to the passages that it touches.
    fn widened(&self, hunk: &Hunk) -> Option<Hunk> {
        let passages = [0, 1].map(|side| self.passages(side, &hunk[side]));
        let before = (0..2).map(|side| hunk[side].start - passages[side].start).max()?;
        let after = (0..2).map(|side| passages[side].end - hunk[side].end).max()?;
        let wide = |side: usize| {
            let range = hunk[side].start.checked_sub(before)?..hunk[side].end + after;
            (range.end <= self.0[side].len()).then_some(range)
        };
        Some([wide(0)?, wide(1)?])
    }

    fn finding(&self, hunk: &Hunk, [from, to]: &[String; 2], place: Place) -> Finding {
        let wide = self.widened(hunk);
        let is_whole = wide.as_ref() == Some(hunk);
        let short = wide.filter(|wide| wide.iter().all(|range| range.len() <= SHORT));
        let context =
            hunk[0].start.checked_sub(1).map(|at| format!(" after {}", quote(&self.0[0][at].text)));
        let context = context.unwrap_or_default();
        let reworded = |from: &str, to: &str| {
            let [from, to] = quote_both(from, to);
            Finding::new(Cause::Text, format!("{from} -> {to}")).with_gist(edit(&from, &to))
        };
        let finding = match (from.is_empty(), to.is_empty(), short) {
            (true, _, _) if is_whole => {
                Finding::new(Cause::Elements, format!("{} added", quote(to)))
                    .with_gist("labels added")
            }
            (_, true, _) if is_whole => {
                Finding::new(Cause::Elements, format!("{} removed", quote(from)))
                    .with_gist("labels removed")
            }
            (.., Some([old, new])) => reworded(&joined(&self.0[0][old]), &joined(&self.0[1][new])),
            (true, ..) => Finding::new(Cause::Text, format!("{} inserted{context}", quote(to)))
                .with_gist(edit("", to)),
            (_, true, _) => Finding::new(Cause::Text, format!("{} deleted{context}", quote(from)))
                .with_gist(edit(from, "")),
            _ => reworded(from, to),
        };
        let words = [0, 1].map(|side| &self.0[side][hunk[side].clone()]);
        let page = words[1].first().or(words[0].first()).and_then(|word| word.page);
        let areas = words.map(|words| {
            words.iter().filter(|word| word.page == page).take(300).map(|word| word.area).collect()
        });
        Finding {
            part: place.part,
            numbers: Vec::from_iter(place.number),
            page,
            areas,
            subject: subject(place.part, "", ""),
            ..finding
        }
    }
}

fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

fn differences(sides: [&[Word]; 2]) -> Vec<Hunk> {
    let [old, new] =
        sides.map(|words| words.iter().map(|word| digest(&word.text)).collect::<Vec<_>>());
    hunks(&old, &new, |at| sides[0].get(at).is_some_and(|word| word.starts_passage))
}

/// Adds the words of `items`. A word may be set in several pieces, or broken over two lines.
fn split(items: &[&Item], area: Rect, page: Option<usize>, words: &mut Vec<Word>) {
    for (position, &item) in items.iter().enumerate() {
        let previous = position.checked_sub(1).map(|before| items[before]);
        let previous = previous.filter(|previous| previous.is_continued_by(item));

        for (index, (text, extent)) in item.words().into_iter().enumerate() {
            let last = words.last_mut().filter(|_| index == 0 && previous.is_some());
            match last.and_then(|last| Some((mended(&last.text, previous?, item)?, last))) {
                Some((start, last)) => last.text = start + &text,
                None => words.push(Word {
                    text,
                    item: position,
                    starts_passage: index == 0 && previous.is_none(),
                    page,
                    area: area_on(area, extent),
                }),
            }
        }
    }
}

/// The start of a word, if the one that ends `previous` goes on in `next`.
fn mended(word: &str, previous: &Item, next: &Item) -> Option<String> {
    let is_open = !previous.string().ends_with(' ') && !next.string().starts_with(' ');
    let is_level = previous.angle().abs() < 1.0 && is_open;
    let space = next.extent.x0 - previous.extent.x1;
    if space < -2.0 * next.em() {
        let stem = word.strip_suffix(['-', '\u{2010}', '\u{ad}']).filter(|_| is_level)?;
        return (!stem.is_empty() && next.string().starts_with(char::is_lowercase))
            .then(|| stem.into());
    }
    let is_same_line =
        (next.extent.center().y - previous.extent.center().y).abs() < 0.8 * next.em();
    (is_level && is_same_line && space < 0.15 * next.em()).then(|| word.into())
}

impl Item {
    /// Its words, each with its box.
    fn words(&self) -> Vec<(String, Rect)> {
        let string = self.text().and_then(|text| text.spaced.as_deref()).unwrap_or(self.string());
        let (length, whole) = (string.chars().count() as f64, self.extent);
        let mut start = 0.0;
        let word = |word: &str| {
            let range = [start, start + word.chars().count() as f64];
            start = range[1] + 1.0;
            let [x0, x1] = range.map(|at| whole.x0 + whole.width() * at / length);
            let extent = if self.angle().abs() < 1.0 { Rect { x0, x1, ..whole } } else { whole };
            (!word.is_empty()).then(|| (word.to_owned(), extent))
        };
        string.split(char::is_whitespace).filter_map(word).collect()
    }
}
