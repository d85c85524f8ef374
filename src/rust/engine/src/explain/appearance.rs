//! How two items that are one and the same differ, apart from their place.

use std::fmt;

use super::findings::Cause;
use super::tally::{Note, Tally, Wording};
use super::words::{hex, quote_both, short};
use crate::drawing::{Item, Kind, Paint, Stroke};

/// A property that had one value and now has another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setting {
    pub property: &'static str,
    pub from: String,
    pub to: String,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { property, from, to } = self;
        match *property {
            _ if from == to => write!(f, "another {from}"),
            "colour" | "text" | "dashes" => write!(f, "{from} -> {to}"),
            _ => write!(f, "{property} {from} -> {to}"),
        }
    }
}

pub fn setting(property: &'static str, [from, to]: [String; 2]) -> Wording {
    Wording::Setting(Setting { property, from, to })
}

/// The properties of an item that an edit may ask for, as `note_changes()` would name them.
pub fn properties(item: &Item) -> Vec<(&'static str, String)> {
    let [fill, outline] = item.style.paints().map(paint);
    let mut found = vec![("colour", fill.clone()), ("colour", outline.clone())];
    found.extend([("fill", fill), ("outline", outline)]);
    if let Some(line) = &item.style.stroke {
        found.extend([("line width", short(line.width)), ("dashes", dashes(line))]);
        found.push(("line ends/joins", corners(line)));
    }
    if let Some(text) = item.text() {
        found.extend([("font", text.font.clone()), ("font size", font_size(item))]);
        found.push(("angle", angle(item)));
    }
    found
}

/// Notes every change of text, colour, line, font and angle.
pub fn note_changes(tally: &mut Tally, note: &Note) {
    let [Some(old), Some(new)] = note.items else { return };
    if old.string() != new.string() {
        tally.note(Cause::Text, setting("text", quote_both(old.string(), new.string())), note);
    }
    note_styles(tally, note);
}

/// The same, for two items that are alike in kind but need not have one text.
pub fn note_styles(tally: &mut Tally, note: &Note) {
    let [Some(old), Some(new)] = note.items else { return };
    let mut say = |cause, property, values| tally.note(cause, setting(property, values), note);
    let pair = [old, new];
    recolourings(old, new).into_iter().for_each(|(name, values)| say(Cause::Colour, name, values));
    let is_alike = old.outline.verbs == new.outline.verbs;
    if let Some((a, b)) = old.style.stroke.as_ref().zip(new.style.stroke.as_ref()) {
        if short(a.width) != short(b.width) && !a.same_width(b) {
            say(Cause::Style, "line width", [a.width, b.width].map(short));
        }
        // R's dashes grow with the line's width.
        let is_redashed = a.same_width(b) && dashes(a) != dashes(b) && !a.same_dashes(b);
        if is_redashed || a.dashes.len() != b.dashes.len() {
            say(Cause::Style, "dashes", [a, b].map(dashes));
        } else if is_alike && corners(a) != corners(b) {
            say(Cause::Style, "line ends/joins", [a, b].map(corners));
        }
    }
    if old.style.even_odd != new.style.even_odd
        && pair.iter().all(|item| item.style.fill.is_some() && !item.outline.is_convex())
    {
        let rule = |item: &Item| if item.style.even_odd { "even-odd" } else { "winding" }.into();
        say(Cause::Style, "fill rule", pair.map(rule));
    }
    match (&old.kind, &new.kind) {
        (Kind::Text(a), Kind::Text(b)) => {
            if a.font != b.font {
                say(Cause::Style, "font", [a.font.clone(), b.font.clone()]);
            } else if a.string == b.string && a.shapes != b.shapes && old.same_em(new) {
                say(Cause::Style, "glyphs", [a, b].map(|text| format!("cut of {}", text.font)));
            }
            if !old.same_em(new) {
                say(Cause::Style, "font size", pair.map(font_size));
            }
            if !old.same_angle(new) {
                say(Cause::Geometry, "angle", pair.map(angle));
            }
        }
        (Kind::Image(_), Kind::Image(_)) if !old.same_content(new) => {
            say(Cause::Colour, "image", ["picture".into(), "picture".into()]);
        }
        (Kind::Effect { setting: a, .. }, Kind::Effect { setting: b, .. }) if a != b => {
            say(Cause::Style, "setting", quote_both(a, b));
        }
        _ => {}
    }
}

fn recolourings(old: &Item, new: &Item) -> Vec<(&'static str, [String; 2])> {
    let [before, after] = [old, new].map(|item| item.style.paints());
    // A gradient's place is that of its shape, so only its colours count.
    let contents = |paints: [Option<&Paint>; 2]| paints.map(|paint| paint.map(Paint::content));
    if contents(before) == contents(after) {
        return Vec::new();
    }
    // Another symbol is painted in its own way, so only its main colour compares.
    let roles = match old.outline.verbs != new.outline.verbs {
        true => vec![("colour", [before, after].map(|[fill, line]| line.or(fill)))],
        false => vec![("fill", [before[0], after[0]]), ("outline", [before[1], after[1]])],
    };
    let changed =
        roles.into_iter().filter(|(_, paints)| contents(*paints)[0] != contents(*paints)[1]);
    let mut changes: Vec<_> = changed
        .map(|(role, paints)| {
            (if paints.iter().all(Option::is_some) { "colour" } else { role }, paints.map(paint))
        })
        .collect();
    changes.dedup();
    changes
}

fn paint(paint: Option<&Paint>) -> String {
    match paint {
        None => "none".into(),
        Some(Paint::Solid(colour)) => hex(*colour),
        Some(Paint::Pattern(pattern)) => pattern.name.into(),
    }
}

fn dashes(line: &Stroke) -> String {
    let lengths: Vec<_> = line.dashes.iter().map(|&length| short(length)).collect();
    if lengths.is_empty() { "solid".into() } else { format!("dashes {}", lengths.join(" ")) }
}

fn corners(line: &Stroke) -> String {
    format!("{:?}/{:?}", line.cap, line.join).to_lowercase()
}

/// A PDF rounds the matrix of slanted text, and its size then falls between two hundredths.
fn font_size(item: &Item) -> String {
    let is_slanted = (item.angle() / 90.0).fract().abs() > 0.001;
    let hundredths = item.em() * 100.0;
    let is_inexact = is_slanted && (hundredths - hundredths.round()).abs() > 0.01;
    short(if is_inexact { (item.em() * 20.0).round() / 20.0 } else { item.em() })
}

fn angle(item: &Item) -> String {
    format!("{}°", short((item.angle() * 5.0).round() / 5.0))
}
