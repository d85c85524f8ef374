//! Names what is left outside the panels, by where it lies.

use crate::drawing::geometry::Rect;

use super::{Part, Place, Plot, Side};
use crate::drawing::Item;
use crate::explain::shape::{distance, encloses, gap, hull, is_within, middle, span};

/// A passage of this many words is a document's text, and no title or caption.
const PROSE_WORDS: usize = 60;
/// In a document, text this many points from every plot is not part of one.
const PLOT_REACH: f64 = 45.0;

/// A text that is set in several pieces or lines.
struct Block<'a> {
    first: &'a Item,
    area: Rect,
    words: usize,
    part: Option<Part>,
}

/// Adds each of the `outside` items to the plot's surround or to its rest.
pub(super) fn place<'a>(outside: &[&'a Item], plot: &mut Plot<'a>) {
    let (texts, marks): (Vec<&Item>, Vec<&Item>) = outside.iter().partition(|item| item.is_text());
    let runs: Vec<_> = texts.chunk_by(|a, b| a.is_continued_by(b)).collect();
    let mut blocks: Vec<_> = runs.iter().map(|run| Block::of(run)).collect();
    let is_document = blocks.iter().any(|block| block.words >= PROSE_WORDS);
    let outers: Vec<_> = plot.panels.iter().map(|panel| panel.outer()).collect();
    let is_far = |area: Rect| outers.iter().all(|&outer| distance(outer, area) > PLOT_REACH);

    let mut downward: Vec<_> = (0..blocks.len()).collect();
    // Upright text goes first, since the x axis's title is known by its likeness to the y axis's.
    downward.sort_by_key(|&i| (!blocks[i].is_upright(), blocks[i].area.y0 as i64));
    let mut axis_titles = Vec::new();
    for &index in &downward {
        let block = &blocks[index];
        if is_document && (block.words >= PROSE_WORDS || is_far(block.area)) {
            continue;
        }
        let named: Vec<_> = axis_titles.iter().map(|&i| &blocks[i]).collect();
        let part = part_of(block, plot, &outers, &named);
        if matches!(part, Part::XAxis | Part::YAxis) && named.len() < 4 * outers.len() {
            axis_titles.push(index);
        }
        blocks[index].part = Some(part);
    }

    for (run, block) in runs.iter().zip(&blocks) {
        match block.part {
            Some(part) => {
                let place = numbered(part, block, plot, &outers);
                plot.surround.extend(run.iter().map(|&item| (place, item)));
            }
            None => plot.rest.extend(*run),
        }
    }
    for mark in marks {
        match is_document && is_far(mark.bounds()) {
            true => plot.rest.push(mark),
            false => plot.surround.push((Part::Margin.numbered(0, false), mark)),
        }
    }
}

impl<'a> Block<'a> {
    fn of(run: &[&'a Item]) -> Self {
        Self {
            first: run[0],
            area: hull(run.iter().copied()).unwrap_or_default(),
            words: run.iter().map(|item| item.string().split_whitespace().count()).sum(),
            part: None,
        }
    }

    fn is_upright(&self) -> bool {
        (45.0..135.0).contains(&self.first.angle().abs())
    }

    /// Its nearest panel. Base graphics clips a title to its own figure, which settles the matter.
    fn panel(&self, plot: &Plot, outers: &[Rect]) -> usize {
        let remoteness = |panel: usize| {
            // Text over a panel, and yet not its own, belongs to an inset.
            let frame = plot.panels[panel].frame;
            let is_elsewhere = !encloses(self.first.clip, frame) || encloses(frame, self.area);
            distance(outers[panel], self.area) + if is_elsewhere { 1e6 } else { 0.0 }
        };
        (0..outers.len()).min_by(|&a, &b| remoteness(a).total_cmp(&remoteness(b))).unwrap_or(0)
    }
}

fn part_of(block: &Block, plot: &Plot, outers: &[Rect], axis_titles: &[&Block]) -> Part {
    let index = block.panel(plot, outers);
    let (panel, area) = (&plot.panels[index], block.area);
    let is_beyond = |side: Side| side.depths(panel.frame, area)[0] > -block.first.em() / 2.0;
    let is_labelled = |side: Side| !panel.axes[side as usize].labels.is_empty();
    let is_centred = |frame: Rect| {
        let slack = if panel.is_exact { 2.0 } else { 0.1 * frame.width() };
        (middle(frame, 0) - middle(area, 0)).abs() < slack
    };
    let is_like_y_title = axis_titles
        .iter()
        .any(|title| title.part == Some(Part::YAxis) && title.first.same_em(block.first));
    let is_x_title = (is_centred(panel.frame) || is_centred(plot.hull()) || is_like_y_title)
        && !axis_titles
            .iter()
            .any(|title| title.part == Some(Part::XAxis) && title.panel(plot, outers) == index);
    let is_at_side = is_beyond(Side::Left) || is_beyond(Side::Right);
    let is_level = is_within(middle(area, 1), span(panel.frame, 1))
        || is_within(middle(plot.hull(), 1), span(area, 1));
    if is_at_side && (block.is_upright() || is_beyond(Side::Left) && is_level) {
        Part::YAxis
    } else if is_beyond(Side::Top) {
        let is_next_to_labels =
            is_labelled(Side::Top) && gap(outers[index], area, 1) < block.first.em();
        if is_next_to_labels && is_like_y_title { Part::XAxis } else { Part::Title }
    } else if is_beyond(Side::Bottom) {
        if is_x_title { Part::XAxis } else { Part::Caption }
    } else {
        Part::Margin
    }
}

/// A text has its panel's number only if it is not shared with other panels.
fn numbered(part: Part, block: &Block, plot: &Plot, outers: &[Rect]) -> Place {
    let index = block.panel(plot, outers);
    let frame = plot.panels[index].frame;
    let axis = usize::from(part == Part::YAxis);
    let is_in_figure = |panel: &&super::Panel| encloses(block.first.clip, panel.frame);
    let has_own_figure = plot.panels.iter().filter(is_in_figure).count() == 1;
    let backgrounds = plot.surround.iter().filter_map(|(_, item)| item.rectangle());
    let has_own_background =
        backgrounds.filter(|area| area.contains(block.area.center())).any(|area| {
            plot.panels.iter().filter(|panel| encloses(area, panel.frame)).count() == 1
                && encloses(area, frame)
        });
    match part {
        _ if !has_own_figure && !has_own_background => part.numbered(0, false),
        Part::XAxis | Part::YAxis => plot.place_of_axis(index, axis),
        _ => part.numbered(index, plot.panels.len() > 1),
    }
}
