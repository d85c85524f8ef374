//! Puts the changes between two drawings into words.

use std::collections::HashMap;

use super::findings::{Cause, Findings, counted, hex};
use crate::drawing::{Change, Drawing, Item, Kind, Paint, SIZE_NOISE, Stroke, align};

/// The characters of a label that are quoted.
const QUOTED: usize = 60;

pub fn describe(old: &Drawing, new: &Drawing, tolerance: f32, findings: &mut Findings) {
    if !old.same_size(new, tolerance) {
        // Everything moves with the page, so nothing else is worth saying.
        let size = |drawing: &Drawing| {
            format!(
                "{}x{}",
                short(drawing.page.width() as f32),
                short(drawing.page.height() as f32)
            )
        };
        return findings.add(Cause::Size, format!("{} -> {} pt", size(old), size(new)));
    }
    let mut tally = Tally::default();
    for change in align(old, new, tolerance) {
        match change {
            Change::Added(item) => tally.note_element(item, "added"),
            Change::Removed(item) => tally.note_element(item, "removed"),
            Change::Restacked(item) => {
                tally.note(Cause::Elements, Wording::Count("restacked"), item.noun())
            }
            Change::Altered(old, new) => tally.note_alteration(old, new, tolerance),
        }
    }
    tally.report(findings);
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Wording {
    /// "3 shapes moved".
    Count(&'static str),
    /// "#FF0000 -> #DF536B in 14 shapes".
    Within(String),
    /// `"kg" -> "lb"`.
    Alone(String),
}

struct Entry {
    cause: Cause,
    wording: Wording,
    noun: &'static str,
    count: usize,
}

/// Counts equal changes, in the order first seen.
#[derive(Default)]
struct Tally {
    entries: Vec<Entry>,
    positions: HashMap<(Cause, Wording), usize>,
    farthest: f32,
}

impl Tally {
    fn note(&mut self, cause: Cause, wording: Wording, noun: &'static str) {
        let position =
            *self.positions.entry((cause, wording.clone())).or_insert(self.entries.len());
        match self.entries.get_mut(position) {
            Some(entry) => {
                entry.count += 1;
                entry.noun = if entry.noun == noun { noun } else { "shape" };
            }
            None => self.entries.push(Entry { cause, wording, noun, count: 1 }),
        }
    }

    fn note_element(&mut self, item: &Item, verb: &'static str) {
        match item.text() {
            Some(text) => self.note(
                Cause::Elements,
                Wording::Alone(format!("label {} {verb}", quote(&text.string))),
                "label",
            ),
            None => self.note(Cause::Elements, Wording::Count(verb), item.noun()),
        }
    }

    fn note_alteration(&mut self, old: &Item, new: &Item, tolerance: f32) {
        let noun = old.noun();
        let reworded = old.text().zip(new.text()).filter(|(a, b)| a.string != b.string);
        if let Some((a, b)) = reworded {
            self.note(Cause::Text, Wording::Alone(rewording(&a.string, &b.string)), noun);
        }
        let is_in_place = old.same_place(new, tolerance);
        let mut recolourings = recolourings(old, new, is_in_place, tolerance);
        recolourings.dedup();
        let restylings = restylings(old, new);
        let is_explained = reworded.is_some() || !recolourings.is_empty() || !restylings.is_empty();
        recolourings
            .into_iter()
            .for_each(|change| self.note(Cause::Colour, Wording::Within(change), noun));
        restylings
            .into_iter()
            .for_each(|change| self.note(Cause::Style, Wording::Within(change), noun));

        // A label moves when it is reworded or set in another font; that is no second cause.
        if reworded.is_some() || !old.same_font(new) {
            return;
        }
        match old.outline.distance(&new.outline) {
            None => self.note(Cause::Geometry, Wording::Count("reshaped"), noun),
            Some(distance) if distance > tolerance => {
                self.farthest = self.farthest.max(distance);
                self.note(Cause::Geometry, Wording::Count("moved"), noun);
            }
            Some(_) if !is_explained => {
                self.note(Cause::Geometry, Wording::Count("clipped differently"), noun)
            }
            Some(_) => {}
        }
    }

    fn report(mut self, findings: &mut Findings) {
        self.entries.sort_by_key(|entry| std::cmp::Reverse(entry.count));
        for Entry { cause, wording, noun, count } in self.entries {
            let things = counted(count, noun);
            findings.add(
                cause,
                match wording {
                    Wording::Count("moved") => {
                        format!("{things} moved, by up to {} pt", distance(self.farthest))
                    }
                    Wording::Count(verb) => format!("{things} {verb}"),
                    Wording::Within(change) => format!("{change} in {things}"),
                    Wording::Alone(change) => change,
                },
            );
        }
    }
}

fn recolourings(old: &Item, new: &Item, is_in_place: bool, tolerance: f32) -> Vec<String> {
    let name = |paint: Option<&Paint>| match paint {
        None => "none".to_owned(),
        Some(Paint::Solid(colour)) => hex(*colour),
        Some(Paint::Pattern(pattern)) => pattern.name.to_owned(),
    };
    let paints = old.style.paints().into_iter().zip(new.style.paints());
    let mut changes: Vec<_> = paints
        .filter_map(|(a, b)| match (a, b) {
            (None, None) => None,
            // A gradient moves with its shape.
            (Some(a), Some(b)) if a.agrees(b, if is_in_place { tolerance } else { f32::MAX }) => {
                None
            }
            _ if name(a) == name(b) => Some(format!("another {}", name(a))),
            _ => Some(format!("{} -> {}", name(a), name(b))),
        })
        .collect();
    if matches!(old.kind, Kind::Image(_)) && !old.same_content(new) {
        changes.push("other pixels".into());
    }
    changes
}

fn restylings(old: &Item, new: &Item) -> Vec<String> {
    let mut changes = Vec::new();
    if let Some((a, b)) = old.style.stroke.as_ref().zip(new.style.stroke.as_ref()) {
        if !a.same_width(b) {
            changes.push(format!("line width {} -> {}", short(a.width), short(b.width)));
        }
        // R's dashes grow with the line's width.
        if !a.same_dashes(b) && (a.same_width(b) || a.dashes.len() != b.dashes.len()) {
            changes.push(format!("{} -> {}", dashes(a), dashes(b)));
        }
        if !a.same_corners(b)
            && old.outline.verbs == new.outline.verbs
            && a.dashes.len() == b.dashes.len()
        {
            let corners = |line: &Stroke| format!("{:?}/{:?}", line.cap, line.join).to_lowercase();
            changes.push(format!("line ends/joins {} -> {}", corners(a), corners(b)));
        }
    }
    let both_filled = old.style.fill.is_some() && new.style.fill.is_some();
    if both_filled
        && old.style.even_odd != new.style.even_odd
        && old.outline.is_convex() == new.outline.is_convex()
    {
        changes.push("another fill rule".into());
    }
    match (&old.kind, &new.kind) {
        (Kind::Text(a), Kind::Text(b)) if a.font != b.font => {
            changes.push(format!("font {} -> {}", a.font, b.font))
        }
        (Kind::Text(a), Kind::Text(b)) if (a.size - b.size).abs() > SIZE_NOISE => {
            changes.push(format!("font size {} -> {}", short(a.size), short(b.size)));
        }
        (Kind::Text(a), Kind::Text(_)) if !old.same_font(new) => {
            changes.push(format!("other glyphs of {}", a.font))
        }
        (Kind::Effect { setting: a, .. }, Kind::Effect { setting: b, .. }) if a != b => {
            changes.push(rewording(a, b));
        }
        _ => {}
    }
    changes
}

fn dashes(line: &Stroke) -> String {
    if line.dashes.is_empty() {
        return "solid".into();
    }
    format!(
        "dashes {}",
        line.dashes.iter().map(|&length| short(length)).collect::<Vec<_>>().join(" ")
    )
}

/// Long texts are quoted from just before they part.
fn rewording(old: &str, new: &str) -> String {
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > QUOTED - 10 { shared - 20 } else { 0 };
    let [old, new] = [old, new].map(|text| {
        let lead = if skipped > 0 { "..." } else { "" };
        lead.chars().chain(text.chars().skip(skipped)).collect::<String>()
    });
    if quote(&old) == quote(&new) {
        return format!("\"{}\" -> \"{}\"", old.escape_default(), new.escape_default());
    }
    format!("{} -> {}", quote(&old), quote(&new))
}

fn quote(text: &str) -> String {
    // R's pdf() sets a hyphen as a minus sign, which nobody typed.
    let shown: String =
        text.chars().take(QUOTED).map(|c| if c == '\u{2212}' { '-' } else { c }).collect();
    format!(
        "\"{}{}\"",
        shown.replace(char::is_control, " "),
        if text.chars().count() > QUOTED { "..." } else { "" }
    )
}

fn short(number: f32) -> String {
    ((number * 100.0).round() / 100.0).to_string()
}

fn distance(points: f32) -> String {
    short(if points < 1.0 { points } else { (points * 10.0).round() / 10.0 })
}
