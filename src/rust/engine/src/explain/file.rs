//! Explains a pair of files, page by page.

use std::path::Path;

use super::findings::{Cause, Finding, Findings};
use super::order::{self, Move};
use super::parts::Place;
use super::prose::Prose;
use super::{Request, page, pixels};
use crate::compare::hidden_change;
use crate::drawing::DEFAULT_TOLERANCE;
use crate::load::{Picture, read};
use crate::progress::both;
use crate::{Progress, Result};

pub fn stale() -> Finding {
    Finding::new(Cause::Pixels, "the files have changed since the comparison".into())
}

/// Returns whether the drawings were read with their text.
pub fn describe(
    paths: [&Path; 2],
    request: &Request,
    findings: &mut Findings,
    progress: &Progress,
) -> Result<bool> {
    let bytes = both(&paths, |path| read(path))?;
    let pictures = Picture::open_pair(paths, bytes, &request.rendering, progress)?;
    let counts = both(&pictures, Picture::page_count)?;
    let first = findings.list.len();
    if counts[0] != counts[1] {
        let phrase = format!("{} pages -> {}", counts[0], counts[1]);
        findings.add(Finding::new(Cause::Elements, phrase).with_gist("another number of pages"));
    }
    let has_drawings = pictures.iter().all(Picture::has_drawing);
    let tolerance = request.tolerance.unwrap_or(DEFAULT_TOLERANCE);
    let mut has_text = false;
    if has_drawings {
        has_text = describe_drawings(&pictures, counts, tolerance, findings, progress)?;
    } else {
        for page in 0..counts[0].min(counts[1]) {
            findings.page = (counts != [1, 1]).then_some(page + 1);
            pixels::describe(&pictures, page, findings, progress)?;
        }
    }
    findings.page = None;
    if findings.list.len() == first {
        findings.add(match hidden_change(&pictures, tolerance, progress)? {
            Some(reason) => Finding::new(Cause::Pixels, reason),
            None if has_drawings => Finding::new(Cause::Rendering, "same drawing".into()),
            None => stale(),
        });
    }
    Ok(has_text)
}

/// Returns whether both files have text.
fn describe_drawings(
    pictures: &[Picture; 2],
    counts: [usize; 2],
    tolerance: f32,
    findings: &mut Findings,
    progress: &Progress,
) -> Result<bool> {
    let is_paged = counts != [1, 1];
    let moves =
        if is_paged { order::within(pictures, counts, progress)? } else { vec![Move::default()] };
    let number = |page: usize| is_paged.then_some(page + 1);
    for (page, own) in moves.iter().enumerate().take(counts[0].min(counts[1])) {
        findings.page = number(page);
        own.finding(|position| format!("page {}", position + 1))
            .into_iter()
            .for_each(|f| findings.add(f));
    }
    let (mut prose, mut has_text) = (Prose::default(), false);
    for pages in counterparts(&moves, counts) {
        progress.check()?;
        findings.page = pages[1].or(pages[0]).and_then(number);
        let drawings = both(&[0, 1], |&side| {
            pages[side].map(|page| pictures[side].drawing(page)).transpose()
        })?;
        match drawings.each_ref().map(Option::as_ref) {
            [Some(old), Some(new)] => {
                has_text |= old.has_text() && new.has_text();
                let first = findings.list.len();
                page::describe([old, new], tolerance, &mut prose, findings);
                if pages[0] != pages[1] {
                    findings.list[first..].iter_mut().for_each(|finding| finding.areas[0].clear());
                }
            }
            lone => page::continue_prose(lone, &mut prose, findings.page),
        }
    }
    findings.page = None;
    prose.findings(Place::default()).into_iter().for_each(|finding| findings.add(finding));
    Ok(has_text)
}

/// Each page of the test with its page of the control, and the pages that only one has, in order.
fn counterparts(moves: &[Move], counts: [usize; 2]) -> Vec<[Option<usize>; 2]> {
    let source = |page: usize| match moves[page] {
        Move { from: Some(link), .. } => Some(link.position),
        Move { to: None, .. } if page < counts[0] => Some(page),
        _ => None,
    };
    let mut pairs: Vec<_> = (0..counts[1]).map(|page| [source(page), Some(page)]).collect();
    let is_gone = |&page: &usize| {
        moves[page].to.is_none() && (page >= counts[1] || moves[page].from.is_some())
    };
    for page in (0..counts[0]).filter(is_gone) {
        let next = pairs.iter().position(|pair| pair[0] > Some(page)).unwrap_or(pairs.len());
        pairs.insert(next, [Some(page), None]);
    }
    pairs
}
