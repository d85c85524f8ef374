//! Finds the frames of a page's panels, and the strips beside them.
//!
//! A panel is usually a clip rectangle. One that is not clipped shows by its ticks or its grid.

use crate::drawing::geometry::Rect;

use crate::drawing::{Drawing, Item};
use crate::explain::shape::{
    Rule, Span, TOUCHING, distance, encloses, gap, hull, is_within, length, same_area, same_span,
    span,
};

/// A page with more candidates than this is no plot, or uses clips for something else.
const CANDIDATES: usize = 1000;
/// The shortest side, in points, of a panel that has no clip.
const SMALLEST: f64 = 40.0;
/// The same for a panel or strip that has one.
const THINNEST: f64 = 5.0;
pub const LONGEST_TICK: f64 = 20.0;
/// How far from its panel an axis or a strip may stand.
pub const STANDOFF: f64 = 40.0;

pub struct Frame {
    pub area: Rect,
    pub is_exact: bool,
    strips: Vec<Rect>,
    /// The plots that are set into it, with their axes.
    insets: Vec<Rect>,
}

impl Frame {
    fn new(area: Rect, is_exact: bool) -> Self {
        Self { area, is_exact, strips: Vec::new(), insets: Vec::new() }
    }

    /// With the strips that touch it.
    pub fn outer(&self) -> Rect {
        let join = |outer: Rect, strip: &Rect| {
            if distance(outer, *strip) <= TOUCHING { outer.union(*strip) } else { outer }
        };
        self.strips.iter().fold(self.area, join)
    }

    pub fn holds(&self, item: &Item) -> bool {
        let centre = item.bounds().center();
        self.area.inflate(TOUCHING, TOUCHING).contains(centre)
            && !self.insets.iter().any(|inset| inset.contains(centre))
    }

    pub fn has_in_strip(&self, item: &Item) -> bool {
        self.strips.iter().any(|&strip| match item.is_text() {
            true => strip.contains(item.extent.center()),
            false => encloses(strip, item.bounds()),
        })
    }
}

/// Parallel lines of one span, drawn one after another: ticks, or one direction of a grid.
struct Comb {
    /// The position of the first among the items.
    start: usize,
    first: Rule,
    /// From the lowest line's position to the highest's.
    spread: Span,
    area: Rect,
}

impl Comb {
    fn is_ticks(&self) -> bool {
        self.first.length() <= LONGEST_TICK
    }

    /// Whether it stands on an edge of `area`, or crosses it from edge to edge.
    fn rules(&self, area: Rect) -> bool {
        let (own, edges) = (self.first.span, span(area, self.first.axis));
        let stands = own.iter().any(|end| edges.iter().any(|edge| (end - edge).abs() <= TOUCHING));
        self.spread.iter().all(|&at| is_within(at, span(area, 1 - self.first.axis)))
            && if self.is_ticks() { stands } else { same_span(own, edges) }
    }
}

/// In reading order.
pub fn find(drawing: &Drawing) -> Vec<Frame> {
    let items = &drawing.items;
    let clips = items.iter().filter(|item| !hugs(item)).map(|item| item.clip);
    let clips = distinct(clips.filter(|&clip| !encloses(clip, drawing.page)));
    if clips.len() > CANDIDATES {
        return Vec::new();
    }
    let combs = combs(items);
    let is_ruled = |area: Rect| combs.iter().any(|comb| comb.rules(area));
    let ruled: Vec<_> = clips.iter().copied().filter(|&clip| is_ruled(clip)).collect();
    let is_unclipped = |item: &Item| !ruled.iter().any(|&clip| same_area(clip, item.clip));
    let boxes = items.iter().filter_map(|item| item.rectangle().filter(|_| is_unclipped(item)));
    let boxes = distinct(boxes.filter(|&area| !encloses(area, drawing.page)));

    let drawn = boxes.iter().copied().filter(|&area| is_ruled(area));
    let unclipped: Vec<_> = combs.iter().filter(|comb| is_unclipped(&items[comb.start])).collect();
    let outlined = drawn.chain(grids(&unclipped)).filter(|area| area.size().min_side() >= SMALLEST);
    let mut known = distinct(ruled.iter().copied().chain(outlined));
    // The largest go first, so that a panel is there before its strips are judged.
    let by_size = |a: &Rect, b: &Rect| b.area().total_cmp(&a.area());
    known.sort_by(by_size);
    let texts: Vec<_> = items.iter().filter(|item| item.is_text()).collect();
    let mut frames = Vec::new();
    for &area in &known {
        if !add_strip(&mut frames, area, TOUCHING, &texts) {
            frames.push(Frame::new(area, true));
        }
    }
    for comb in unclipped.iter().filter(|comb| comb.is_ticks()) {
        if frames.iter().all(|frame| distance(frame.area, comb.area) > STANDOFF || !frame.is_exact)
            && frames.iter().all(|frame| distance(frame.area, comb.area) > TOUCHING)
        {
            frames.extend(beside_axis(items, comb, &clips));
        }
    }

    let mut others: Vec<_> = clips
        .into_iter()
        .filter(|&clip| !known.iter().any(|&area| same_area(area, clip)))
        .collect();
    others.sort_by(by_size);
    for (index, &clip) in others.iter().enumerate() {
        let inner =
            frames.iter().map(|frame| frame.area).chain(others[index + 1..].iter().copied());
        let is_figure = inner.into_iter().any(|area| encloses(clip, area));
        if !add_strip(&mut frames, clip, STANDOFF, &texts) && !is_figure {
            frames.push(Frame::new(clip, true));
        }
    }
    boxes.iter().for_each(|&area| _ = add_strip(&mut frames, area, TOUCHING, &texts));
    add_insets(&mut frames, &boxes);
    in_reading_order(frames)
}

/// Whether an item's clip says nothing of a panel. Cairo trims each clip to the item's own box.
fn hugs(item: &Item) -> bool {
    let is_tight = item.extent.inflate(2.0, 2.0).contains_rect(item.clip);
    item.clip.size().min_side() < THINNEST || is_tight && !same_area(item.bounds(), item.clip)
}

/// One more than `CANDIDATES` at most.
fn distinct(areas: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let mut found: Vec<Rect> = Vec::new();
    let mut last = None;
    for area in areas.filter(|&area| last.replace(area) != Some(area)) {
        if !found.iter().any(|&known| same_area(known, area)) {
            found.push(area);
        }
        if found.len() > CANDIDATES {
            break;
        }
    }
    found
}

fn combs(items: &[Item]) -> Vec<Comb> {
    let alike = |a: &Item, b: &Item| {
        a.rule().zip(b.rule()).is_some_and(|(a, b)| a.axis == b.axis && same_span(a.span, b.span))
    };
    let mut end = 0;
    let comb = |run: &[Item]| {
        let start = end;
        end += run.len();
        let (first, area) = (run.get(1).and(run[0].rule())?, hull(run)?);
        Some(Comb { start, first, spread: span(area, 1 - first.axis), area })
    };
    items.chunk_by(alike).filter_map(comb).take(4 * CANDIDATES).collect()
}

/// The areas that a level comb and the upright one drawn next both cross.
fn grids(combs: &[&Comb]) -> Vec<Rect> {
    let grid = |pair: &[&Comb]| {
        let area = pair[0].area.union(pair[1].area);
        let is_crossed = pair.iter().all(|comb| !comb.is_ticks() && comb.rules(area));
        (pair[0].first.axis != pair[1].first.axis && is_crossed).then_some(area)
    };
    combs.windows(2).filter_map(grid).collect()
}

/// The hull of an axis and the shapes drawn beside it, as of a bar plot.
fn beside_axis(items: &[Item], ticks: &Comb, clips: &[Rect]) -> Option<Frame> {
    let line_item = &items[ticks.start.checked_sub(1)?];
    let across = ticks.first.axis;
    let line = line_item.rule().filter(|line| line.axis != across)?;
    let foot = ticks.first.span.iter().position(|end| (end - line.at).abs() <= TOUCHING)?;
    let figure = clips.iter().filter(|&&clip| encloses(clip, ticks.area));
    let figure = figure.min_by(|a, b| a.area().total_cmp(&b.area()));
    let is_beside = |item: &&Item| {
        let [low, high] = span(item.bounds(), across);
        let is_inward =
            if foot == 1 { low >= line.at - TOUCHING } else { high <= line.at + TOUCHING };
        let is_in_figure = figure.is_none_or(|&figure| same_area(item.clip, figure));
        item.is_mark()
            && is_inward
            && is_in_figure
            && gap(item.bounds(), ticks.area, line.axis) == 0.0
    };
    let area = hull(items[..ticks.start].iter().filter(is_beside).chain([line_item]))?;
    (area.size().min_side() >= SMALLEST / 2.0).then(|| Frame::new(area, false))
}

/// Gives `area` to the nearest frame that it could be a strip of, and says whether there was one.
fn add_strip(frames: &mut [Frame], area: Rect, reach: f64, texts: &[&Item]) -> bool {
    let space = |frame: &Frame| {
        let along = (0..2).find(|&axis| same_span(span(frame.area, axis), span(area, axis)))?;
        let is_thin = length(area, 1 - along) < 0.6 * length(frame.area, 1 - along);
        let space = distance(frame.outer(), area);
        (is_thin && space <= reach && !frame.area.contains(area.center())).then_some(space)
    };
    // A strip between two panels that it touches belongs to the one below.
    let spaces = frames.iter().enumerate().filter_map(|(index, frame)| {
        Some((index, space(frame)? + if frame.area.y0 > area.y0 { 0.0 } else { TOUCHING }))
    });
    let nearest = spaces.min_by(|a, b| a.1.total_cmp(&b.1));
    let has_text = || texts.iter().any(|text| area.contains(text.extent.center()));
    let Some((index, _)) = nearest.filter(|_| has_text()) else { return false };
    frames[index].strips.push(area);
    true
}

/// An inset reaches as far as its background, if it has one.
fn add_insets(frames: &mut [Frame], boxes: &[Rect]) {
    let areas: Vec<_> = frames.iter().map(|frame| frame.area).collect();
    let surrounds = |outer: Rect, inner: Rect| encloses(outer, inner) && !same_area(outer, inner);
    for frame in frames {
        for &inner in areas.iter().filter(|&&inner| surrounds(frame.area, inner)) {
            let mut behind = boxes.iter().copied();
            let background =
                behind.find(|&area| surrounds(frame.area, area) && surrounds(area, inner));
            frame.insets.push(background.unwrap_or(inner.inflate(STANDOFF, STANDOFF)));
        }
    }
}

fn in_reading_order(mut frames: Vec<Frame>) -> Vec<Frame> {
    frames.sort_by(|a, b| a.area.y0.total_cmp(&b.area.y0));
    for row in frames.chunk_by_mut(|a, b| b.area.y0 < a.area.center().y) {
        row.sort_by(|a, b| a.area.x0.total_cmp(&b.area.x0));
    }
    frames
}
