//! Counts the equal changes of a page, and makes a finding of each.

use std::collections::BTreeSet;

use crate::drawing::geometry::Rect;
use rustc_hash::FxHashMap;

use super::appearance::Setting;
use super::findings::{Cause, Finding, area_on};
use super::parts::{Part, Place};
use super::words::{counted, edit, listed, points, quote};
use crate::drawing::{Item, digest};

/// More changes than this to one property of one part are told as one.
const VARIETY: usize = 6;
/// A finding with more shapes than this is outlined as a whole.
const AREAS: usize = 300;
/// The labels that one finding quotes.
const LABELS: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Wording {
    /// "3 points moved".
    Verb(&'static str),
    /// "line width 1 -> 2 in 3 lines".
    Setting(Setting),
    /// Said once, whatever the count.
    Sentence { phrase: String, gist: &'static str },
}

/// One change to one item, or to a part as a whole.
pub struct Note<'a> {
    pub place: Place,
    pub noun: &'static str,
    /// In the control and in the test.
    pub items: [Option<&'a Item>; 2],
    /// How far it went, if that is known.
    pub distance: Option<f64>,
}

impl<'a> Note<'a> {
    fn new(place: Place, old: Option<&'a Item>, new: Option<&'a Item>) -> Self {
        let noun = old.or(new).map_or("shape", |item| noun(place, item));
        Self { place, noun, items: [old, new], distance: None }
    }

    /// For an item that only the control, side 0, or only the test has.
    pub fn alone(place: Place, side: usize, item: &'a Item) -> Self {
        Self::new(place, (side == 0).then_some(item), (side == 1).then_some(item))
    }

    pub fn pair(place: Place, old: &'a Item, new: &'a Item) -> Self {
        Self::new(place, Some(old), Some(new))
    }

    pub fn by(self, distance: Option<f64>) -> Self {
        Self { distance, ..self }
    }
}

pub fn noun(place: Place, item: &Item) -> &'static str {
    match (place.part, item.rule()) {
        (Some(Part::Panel | Part::Legend), _) if item.is_symbol() => "point",
        (Some(Part::XAxis), Some(rule)) if rule.axis == 1 => "tick",
        (Some(Part::YAxis), Some(rule)) if rule.axis == 0 => "tick",
        _ => item.noun(),
    }
}

/// The last field keeps the labels that came, went or moved apart from the shapes.
type Key = (Cause, Option<Part>, Wording, bool);

struct Entry {
    key: Key,
    numbers: BTreeSet<usize>,
    count: usize,
    noun: &'static str,
    /// The first few strings that differ.
    labels: Vec<String>,
    /// The least and the most, if every note had a distance.
    distances: Option<[f64; 2]>,
    areas: [Vec<Rect>; 2],
}

#[derive(Default)]
pub struct Tally {
    entries: Vec<Entry>,
    positions: FxHashMap<Key, usize>,
    /// The entries for each property of each part.
    varieties: FxHashMap<(Option<Part>, &'static str), Vec<usize>>,
}

impl Tally {
    /// Whether anything in a part has changed, apart from where it is.
    pub fn has(&self, part: Part) -> bool {
        self.entries.iter().any(|entry| {
            let (cause, own, wording, _) = &entry.key;
            let is_move = *cause == Cause::Geometry && matches!(wording, Wording::Sentence { .. });
            *own == Some(part) && !is_move
        })
    }

    pub fn note(&mut self, cause: Cause, wording: Wording, note: &Note) {
        let is_label = note.noun == "label" && matches!(wording, Wording::Verb(_));
        let position = self.position((cause, note.place.part, wording, is_label), note);
        self.entries[position].add(note);
    }

    /// Says something once of whole lists of items, the control's and the test's.
    pub fn say(
        &mut self,
        cause: Cause,
        phrase: String,
        gist: &'static str,
        place: Place,
        sides: [&[&Item]; 2],
    ) {
        let wording = Wording::Sentence { phrase, gist };
        for (side, items) in sides.into_iter().enumerate() {
            items.iter().for_each(|item| {
                self.note(cause, wording.clone(), &Note::alone(place, side, item))
            });
        }
    }

    fn position(&mut self, key: Key, note: &Note) -> usize {
        if let Some(&position) = self.positions.get(&key) {
            return position;
        }
        if let Wording::Setting(setting) = &key.2 {
            let variety = self.varieties.entry((key.1, setting.property)).or_default();
            if variety.len() > VARIETY {
                return variety[VARIETY];
            }
            variety.push(self.entries.len());
        }
        self.positions.insert(key.clone(), self.entries.len());
        self.entries.push(Entry {
            key,
            numbers: BTreeSet::new(),
            count: 0,
            noun: note.noun,
            labels: Vec::new(),
            distances: note.distance.map(|distance| [distance; 2]),
            areas: Default::default(),
        });
        self.entries.len() - 1
    }

    /// The commonest first. `pages` are the control's and the test's.
    pub fn findings(self, pages: [Rect; 2]) -> Vec<Finding> {
        let mut entries: Vec<_> = self.entries.into_iter().map(|e| Some((e, false))).collect();
        for variety in self.varieties.values().filter(|variety| variety.len() > VARIETY) {
            let alike = variety.iter().filter_map(|&position| Some(entries[position].take()?.0));
            entries[variety[0]] = alike.reduce(Entry::merged).map(|entry| (entry, true));
        }
        let mut entries: Vec<_> = entries.into_iter().flatten().collect();
        entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.count));
        entries.into_iter().map(|(entry, is_varied)| entry.finding(is_varied, pages)).collect()
    }
}

fn add_area(areas: &mut Vec<Rect>, area: Rect) {
    match areas.get_mut(AREAS) {
        Some(others) => *others = others.union(area),
        None => areas.push(area),
    }
}

impl Entry {
    fn add(&mut self, note: &Note) {
        self.count += 1;
        self.numbers.extend(note.place.number);
        self.noun = if self.noun == note.noun { self.noun } else { "shape" };
        self.distances = (self.distances.zip(note.distance))
            .map(|([least, most], distance)| [least.min(distance), most.max(distance)]);
        let label = note.items.iter().flatten().find_map(|item| item.text());
        let is_wanted =
            |string: &&String| self.labels.len() <= LABELS && !self.labels.contains(string);
        self.labels.extend(label.map(|text| &text.string).filter(is_wanted).cloned());
        for (areas, item) in self.areas.iter_mut().zip(note.items) {
            if let Some(item) = item {
                add_area(areas, item.bounds().intersect(item.clip));
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        self.count += other.count;
        self.numbers.extend(other.numbers);
        self.noun = if self.noun == other.noun { self.noun } else { "shape" };
        for (areas, more) in self.areas.iter_mut().zip(other.areas) {
            more.into_iter().for_each(|area| add_area(areas, area));
        }
        self
    }

    /// A few labels by their text, and anything else by its number.
    fn things(&self) -> String {
        let quoted: Vec<_> = self.labels.iter().map(|label| quote(label)).collect();
        match self.noun == "label" && quoted.len() <= LABELS {
            true => listed(&quoted),
            false => counted(self.count, self.noun),
        }
    }

    fn phrase_and_gist(&self, is_varied: bool) -> (String, String) {
        let things = self.things();
        match &self.key.2 {
            Wording::Sentence { phrase, gist } => (phrase.clone(), (*gist).into()),
            Wording::Verb(verb) => {
                let distance = match self.distances.map(|distances| distances.map(points)) {
                    Some([least, most]) if least == most => format!(", by {most}"),
                    Some([_, most]) => format!(", by up to {most}"),
                    None => String::new(),
                };
                let example = self
                    .labels
                    .first()
                    .filter(|_| self.noun == "label" && self.labels.len() > LABELS);
                let example = example.map(|label| format!(", such as {}", quote(label)));
                let phrase = format!("{things} {verb}{distance}{}", example.unwrap_or_default());
                (phrase, format!("{}s {verb}", self.noun))
            }
            Wording::Setting(setting) if is_varied => {
                let gist = format!("many changes of {}", setting.property);
                let things = counted(self.count, self.noun);
                (format!("{gist} in {things}, such as {setting}"), gist)
            }
            Wording::Setting(setting) if self.key.0 == Cause::Text => {
                (setting.to_string(), edit(&setting.from, &setting.to))
            }
            Wording::Setting(setting) => (format!("{setting} in {things}"), setting.to_string()),
        }
    }

    fn finding(self, is_varied: bool, pages: [Rect; 2]) -> Finding {
        let (phrase, gist) = self.phrase_and_gist(is_varied);
        let (cause, part, wording, _) = &self.key;
        let (property, subject) = match wording {
            Wording::Setting(setting) if !is_varied => {
                (setting.property, subject(*part, setting.property, &setting.from))
            }
            Wording::Setting(setting) => (setting.property, subject(*part, "", "")),
            Wording::Verb("removed") => ("", subject(*part, "", self.noun)),
            _ => ("", subject(*part, "", "")),
        };
        let areas = [0, 1].map(|side| {
            let own = &self.areas[side];
            let is_one = own.len() > AREAS
                || matches!(wording, Wording::Sentence { .. }) && self.numbers.len() < 2;
            let whole = own.iter().copied().reduce(|a, b| a.union(b)).filter(|_| is_one);
            let shown = whole.map_or(own.clone(), |whole| vec![whole]);
            shown.into_iter().map(|area| area_on(pages[side], area)).collect()
        });
        Finding {
            part: *part,
            numbers: self.numbers.into_iter().collect(),
            gist,
            property: property.into(),
            subject,
            areas,
            ..Finding::new(*cause, phrase)
        }
    }
}

/// Stands for a part, a sort of item in it, or a value of a property in it.
pub fn subject(part: Option<Part>, property: &str, value: &str) -> u64 {
    digest(&(part, property, value))
}
