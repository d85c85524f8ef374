//! Explains the difference between two drawings, part by part.

use crate::drawing::geometry::Rect;
use rustc_hash::FxHashSet;

use super::appearance::properties;
use super::findings::{Cause, Finding, Findings, area_on};
use super::parts::{Place, Plot, return_strays};
use super::plots::Plots;
use super::prose::Prose;
use super::shape::hull;
use super::tally::{Tally, noun, subject};
use super::words::short;
use crate::drawing::{Drawing, align};

/// The items of one part whose styles are kept as traits.
const TRAIT_ITEMS: usize = 1000;

/// Adds the findings of a page. Its running text goes to `prose`, since that flows between pages.
pub fn describe(
    drawings: [&Drawing; 2],
    tolerance: f32,
    prose: &mut Prose,
    findings: &mut Findings,
) {
    let [old, new] = drawings;
    if old.items.len() == new.items.len()
        && old.same_size(new, tolerance)
        && old.items.iter().zip(&new.items).all(|(a, b)| a.agrees(b, tolerance))
    {
        return;
    }
    let mut plots = match rayon::join(|| Plot::of(old), || Plot::of(new)) {
        (a, b) if a.panels.is_empty() || b.panels.is_empty() => drawings.map(Plot::whole),
        (a, b) => [a, b],
    };
    return_strays(drawings, &mut plots);
    add_traits(&plots[0], findings);
    let mut plots = Plots::new(plots.each_ref(), [old.page, new.page], tolerance.into());
    let has_prose = plots.compare_rest(prose, findings.page);
    let mut found = plots.compare();
    for finding in found.iter_mut().filter(|finding| has_prose && finding.part.is_none()) {
        // Rules and figures are pushed along by the text.
        if finding.cause == Cause::Geometry && finding.gist.ends_with(" moved") {
            (finding.cause, finding.followed) = (Cause::Layout, true);
        }
    }
    if !old.same_size(new, tolerance) {
        // Everything moves with the page.
        found.retain(|finding| !matches!(finding.cause, Cause::Geometry | Cause::Layout));
        let [from, to] = [old.page, new.page]
            .map(|page| format!("{}x{}", short(page.width()), short(page.height())));
        found.push(Finding::new(Cause::Size, format!("{from} -> {to} pt")));
    }
    if found.is_empty() && !has_prose {
        found.extend(slight_changes(drawings, tolerance));
    }
    found.into_iter().for_each(|finding| findings.add(finding));
}

/// Text that flows onto a page of its own is not thereby inserted or deleted.
pub fn continue_prose(lone: [Option<&Drawing>; 2], prose: &mut Prose, number: Option<usize>) {
    if !prose.is_empty() {
        let mut texts = lone.map(|drawing| drawing.map(Plot::of).unwrap_or_default().rest);
        texts.iter_mut().for_each(|items| items.retain(|item| item.is_text()));
        let areas = lone.map(|drawing| drawing.map_or(Rect::ZERO, |drawing| drawing.page));
        prose.add([&texts[0], &texts[1]], areas, number, Place::default(), &mut Tally::default());
    }
}

/// For drawings that disagree in no way that could be named.
fn slight_changes(drawings: [&Drawing; 2], tolerance: f32) -> Option<Finding> {
    let changes = align(drawings[0], drawings[1], tolerance);
    let areas = [0, 1].map(|side| {
        let area = hull(changes.iter().map(|change| change.items()[side]));
        area.map(|area| area_on(drawings[side].page, area)).into_iter().collect()
    });
    let phrase = "the drawings differ slightly, in a way that cannot be named".into();
    (!changes.is_empty()).then(|| Finding { areas, ..Finding::new(Cause::Geometry, phrase) })
}

fn add_traits(plot: &Plot, findings: &mut Findings) {
    let mut seen = FxHashSet::default();
    for (part, items) in plot.lists() {
        for item in items.iter().take(TRAIT_ITEMS) {
            let noun = noun(Place { part, number: None }, item);
            if seen.insert((part, noun, item.paintwork(), item.em().to_bits())) {
                let own =
                    properties(item).into_iter().chain([("", noun.into()), ("", String::new())]);
                findings
                    .traits
                    .extend(own.map(|(property, value)| subject(part, property, &value)));
            }
        }
    }
}
