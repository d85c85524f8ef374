//! Pairs the panels of two plots, and says how their frames changed.

use crate::drawing::geometry::Rect;

use super::parts::{Panel, Plot};
use super::shape::{length, middle, span};
use super::words::{listed, points};
use crate::drawing::{Item, digest};
use crate::matching::Matching;

pub fn strings<'a>(items: impl IntoIterator<Item = &'a &'a Item>) -> Vec<&'a str> {
    items.into_iter().filter(|item| item.is_text()).map(|item| item.string()).collect()
}

/// Each with the one in its place, if all kept their strips or all their contents. Otherwise by
/// their strips, then by what they hold, and then by their order.
pub fn pair_panels<'p, 'a>(old: &'p Plot<'a>, new: &'p Plot<'a>) -> Matching<'p, Panel<'a>> {
    let mut matching = Matching::new(&old.panels, &new.panels);
    if old.panels.len() == 1 && new.panels.len() == 1 {
        matching.join(0, 0);
        return matching;
    }
    let strip =
        |panel: &Panel| Some(strings(&panel.strip)).filter(|s| !s.is_empty()).map(|s| digest(&s));
    // Grid lines come and go with the axes.
    let data = |panel: &Panel| {
        let items = panel.contents.iter().filter(|item| item.rule().is_none());
        items.fold(0, |sum, item| digest(&[sum, item.content()]))
    };
    let labels = |panel: &Panel| digest(&strings(panel.axes.iter().flat_map(|axis| &axis.labels)));
    if rows(old) == rows(new) {
        if old.panels.iter().any(|panel| strip(panel).is_some()) {
            matching.all_in_step(|a, b| strip(a) == strip(b));
        }
        matching.all_in_step(Panel::holds_same);
    }
    matching.by_key(|panel| Some(digest(&(strip(panel)?, data(panel)))), |_, _| true);
    matching.by_key(strip, |_, _| true);
    matching.by_key(|panel| Some(digest(&(data(panel), labels(panel)))), |_, _| true);
    matching.by_order(|panel| Some(data(panel)), |_, _| true);
    matching.all_in_step(|_, _| true);
    matching
}

/// The number of panels in each row.
pub fn rows(plot: &Plot) -> Vec<usize> {
    plot.panels.chunk_by(|a, b| b.frame.y0 < a.frame.center().y).map(<[_]>::len).collect()
}

/// The farthest that any edge went, along each axis.
pub fn edge_shifts(frames: &[[Rect; 2]]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let shift =
            |[a, b]: &[Rect; 2], end: usize| (span(*a, axis)[end] - span(*b, axis)[end]).abs();
        frames.iter().flat_map(|pair| [shift(pair, 0), shift(pair, 1)]).fold(0.0, f64::max)
    })
}

/// Such as "the panel is 22 pt narrower". `None` if no frame changed.
pub fn describe_frames(frames: &[[Rect; 2]], has_several: bool, tolerance: f64) -> Option<String> {
    let changes = |measure: fn(Rect, usize) -> f64, words: [[&str; 2]; 2]| -> Vec<String> {
        let along = |axis: usize| {
            let all = frames.iter().map(|&[a, b]| measure(b, axis) - measure(a, axis));
            let [least, most] = all.fold([f64::MAX, f64::MIN], |[l, m], x| [l.min(x), m.max(x)]);
            let largest = if most > -least { most } else { least };
            let word = words[axis][usize::from(largest > 0.0)];
            (largest.abs() > tolerance).then(|| match () {
                _ if points(least) == points(most) && least * most > 0.0 => {
                    format!("{} {word}", points(most))
                }
                _ if least < -tolerance && most > tolerance => {
                    format!("up to {} {}", points(largest), words[axis].join(" or "))
                }
                _ => format!("up to {} {word}", points(largest)),
            })
        };
        (0..2).filter(|_| !frames.is_empty()).filter_map(along).collect()
    };
    let (subject, verb) = if has_several { ("the panels", "are") } else { ("the panel", "is") };
    let resizings = changes(length, [["narrower", "wider"], ["shorter", "taller"]]);
    let moves = changes(middle, [["left", "right"], ["up", "down"]]);
    match (resizings.is_empty(), moves.is_empty()) {
        (false, _) => Some(format!("{subject} {verb} {}", listed(&resizings))),
        (true, false) => Some(format!("{subject} moved {}", listed(&moves))),
        (true, true) => None,
    }
}
