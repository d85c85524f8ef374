//! Compares two plots, part with part, and gathers what merely followed into one finding.

use std::collections::BTreeSet;

use crate::drawing::geometry::Rect;

use super::axis::{self, Panels};
use super::findings::{Area, Cause, Finding, area_on};
use super::motion::Motion;
use super::parts::{Part, Place, Plot};
use super::prose::{self, Prose};
use super::shape::{hull, same_area};
use super::surround::{Shift, Surround};
use super::tally::Tally;
use super::words::{counted, points};
use super::{contents, layout, legend};
use crate::drawing::Item;

/// The control's plot and the test's, and what has been found so far.
pub struct Plots<'p, 'a> {
    plots: [&'p Plot<'a>; 2],
    pages: [Rect; 2],
    tolerance: f64,
    tally: Tally,
    surround: Surround<'a>,
    /// The findings that are not counted in the tally.
    found: Vec<Finding>,
    /// What merely followed, apart from the panels' frames.
    followers: BTreeSet<String>,
    /// The frames of the panels that both sides have, where they are exact.
    frames: Vec<[Rect; 2]>,
    is_rescaled: bool,
}

impl<'p, 'a> Plots<'p, 'a> {
    pub fn new(plots: [&'p Plot<'a>; 2], pages: [Rect; 2], tolerance: f64) -> Self {
        let (tally, surround, found, followers, frames) = Default::default();
        Self {
            plots,
            pages,
            tolerance,
            tally,
            surround,
            found,
            followers,
            frames,
            is_rescaled: false,
        }
    }

    /// Compares what is in no part. Returns whether it left running text to `prose`.
    pub fn compare_rest(&mut self, prose: &mut Prose, number: Option<usize>) -> bool {
        let (mut rest, place) = (self.plots.map(|plot| plot.rest.clone()), Place::default());
        let is_prose = prose::is_running([&rest[0], &rest[1]]);
        if is_prose {
            let [old, new] = rest.each_mut().map(take_text);
            prose.add([&old, &new], self.pages, number, place, &mut self.tally);
        }
        self.compare_contents(&rest, &Motion::still(self.pages, self.tolerance), place);
        is_prose
    }

    pub fn compare(mut self) -> Vec<Finding> {
        let [old, new] = self.plots;
        let pairs: Vec<_> = layout::pair_panels(old, new).pairs().collect();
        let is_rearranged =
            layout::rows(old) != layout::rows(new) || pairs.iter().any(|(i, j)| i != j);
        for &(i, j) in &pairs {
            self.compare_panels(Panels { plots: self.plots, indices: [i, j] }, is_rearranged);
        }
        self.compare_titles(is_rearranged);
        let frames = pairs.iter().map(|&(i, j)| [old.panels[i].frame, new.panels[j].frame]);
        let shift = Shift {
            edges: layout::edge_shifts(&frames.collect::<Vec<_>>()),
            is_rearranged,
            is_rescaled: self.is_rescaled,
            tolerance: self.tolerance,
        };
        legend::compare(self.plots, &shift, &mut self.surround, &mut self.tally);
        let pushed = std::mem::take(&mut self.surround).finish(&shift, &mut self.tally);

        let mut found = std::mem::take(&mut self.tally).findings(self.pages);
        found.append(&mut self.found);
        let last =
            if is_rearranged { Some(self.arrangement()) } else { self.layout(&pushed, &found) };
        found.extend(last);
        found
    }

    fn compare_contents(&mut self, [old, new]: &[Vec<&'a Item>; 2], motion: &Motion, place: Place) {
        let unpaired = contents::compare([old, new], motion, place, &mut self.tally);
        for (side, items) in unpaired.into_iter().enumerate() {
            self.surround.leave(side, place, items);
        }
    }

    fn compare_panels(&mut self, panels: Panels<'_, 'a>, is_rearranged: bool) {
        let [old, new] = panels.both();
        let place = self.plots[0].place_of_panel(panels.indices[0]);
        let (frames, is_exact) = ([old.frame, new.frame], old.is_exact && new.is_exact);
        let evidence = [0, 1].map(|axis| panels.evidence(axis));
        let held = [&old.contents[..], &new.contents];
        let motion = Motion::estimate(frames, is_exact, &evidence, held, self.tolerance);
        self.frames.extend(is_exact.then_some(frames));

        let mut contents = held.map(<[_]>::to_vec);
        for (axis, evidence) in evidence.iter().enumerate() {
            // Panels that share an axis hand it on when they change places.
            let is_shared = [old, new].iter().any(|panel| panel.labelled_axis(axis).is_none());
            if !(is_rearranged && is_shared) {
                let followed =
                    axis::compare(panels, axis, &motion, &mut self.surround, &mut self.tally);
                self.followers.extend(followed);
            }
            let is_rescaled = motion.is_rescaled(axis);
            self.is_rescaled |= is_rescaled;
            if is_rescaled && !(is_exact && evidence.has_labels) {
                self.followers.insert("the panel's contents are shifted or rescaled".into());
            }
            // Grid lines go with the ticks, so new ones cannot be paired with the old.
            let grids = [old, new].map(|panel| axis::grid(panel, axis));
            if (is_rescaled || evidence.is_relabelled) && grids.iter().all(|grid| !grid.is_empty())
            {
                axis::compare_styles([&grids[0], &grids[1]], place, "line", &mut self.tally);
                for (items, grid) in contents.iter_mut().zip(grids) {
                    let is_in_grid = |item| grid.iter().any(|&line| std::ptr::eq(line, item));
                    items.retain(|&item| item.rule().is_none() || !is_in_grid(item));
                }
            }
        }
        self.compare_contents(&contents, &motion, place);
        if !is_rearranged || !old.strip.is_empty() && !new.strip.is_empty() {
            let place = self.plots[0].place_of_strip(panels.indices[0]);
            self.surround.compare([&old.strip, &new.strip], place, None);
        }
    }

    /// Title with title, caption with caption, and so on.
    fn compare_titles(&mut self, is_rearranged: bool) {
        let places =
            self.plots.map(|plot| BTreeSet::from_iter(plot.surround.iter().map(|own| own.0)));
        let of_part =
            |side: usize, part| places[side].iter().filter(move |place| place.part == part);
        // The numbers count only if both sides have the same ones.
        let general = |place: Place| match !is_rearranged
            && of_part(0, place.part).eq(of_part(1, place.part))
        {
            true => place,
            false => Place { number: None, ..place },
        };
        for place in BTreeSet::from_iter(places.iter().flatten().copied().map(general)) {
            let mut placed = self.plots.map(|plot| plot.surround.clone());
            placed.iter_mut().for_each(|placed| placed.retain(|own| general(own.0) == place));
            let [old, new] = placed
                .each_ref()
                .map(|placed| take_text(&mut placed.iter().map(|own| own.1).collect()));
            if !old.is_empty() && !new.is_empty() && prose::is_running([&old, &new]) {
                let mut prose = Prose::default();
                prose.add([&old, &new], self.pages, None, place, &mut self.tally);
                self.found.extend(prose.findings(place));
                [old, new]
                    .into_iter()
                    .filter_map(hull)
                    .for_each(|area| self.surround.grow(place, area.size()));
                placed.iter_mut().for_each(|placed| placed.retain(|own| !own.1.is_text()));
            }
            self.surround.compare_placed([&placed[0], &placed[1]], None);
        }
    }

    fn panel_areas(&self) -> [Vec<Area>; 2] {
        [0, 1].map(|side| {
            let panels = self.plots[side].panels.iter();
            panels.map(|panel| area_on(self.pages[side], panel.frame)).collect()
        })
    }

    fn arrangement(&self) -> Finding {
        let panels = self.plots.map(|plot| plot.panels.len());
        let rows = self.plots.map(|plot| layout::rows(plot).len());
        let finding = if panels[0] != panels[1] {
            Finding::new(
                Cause::Elements,
                format!("{} -> {}", counted(panels[0], "panel"), panels[1]),
            )
            .with_gist("another number of panels")
        } else if rows[0] != rows[1] {
            Finding::new(
                Cause::Layout,
                format!("{} of panels -> {}", counted(rows[0], "row"), rows[1]),
            )
            .with_gist("other rows of panels")
        } else {
            Finding::new(Cause::Layout, "the panels changed places".into())
        };
        Finding { part: Some(Part::Panel), areas: self.panel_areas(), ..finding }
    }

    /// The one finding for all that merely followed. `pushed` are the pairs around the panels.
    fn layout(&self, pushed: &[[&Item; 2]], found: &[Finding]) -> Option<Finding> {
        let [old, new] = self.plots;
        let frames = layout::describe_frames(&self.frames, old.panels.len() > 1, self.tolerance);
        let phrases: Vec<_> = frames.into_iter().chain(self.followers.iter().cloned()).collect();
        let followed = |phrase| Finding {
            followed: true,
            ..Finding::new(Cause::Layout, phrase).with_gist("things moved or changed size")
        };
        if !phrases.is_empty() {
            let has_new_margin = found.is_empty() && !same_area(old.hull(), new.hull());
            return Some(Finding {
                part: Some(Part::Panel),
                also: has_new_margin.then_some(Part::Margin),
                areas: self.panel_areas(),
                ..followed(phrases.join(", "))
            });
        }
        let distances =
            pushed.iter().map(|[a, b]| a.bounds().center().distance(b.bounds().center()));
        let farthest = points(distances.reduce(f64::max).filter(|_| !self.is_rescaled)?);
        let areas = [0, 1].map(|side| {
            pushed
                .iter()
                .take(100)
                .map(|pair| area_on(self.pages[side], pair[side].bounds()))
                .collect()
        });
        let things = counted(pushed.len(), if found.is_empty() { "item" } else { "other item" });
        Some(Finding { areas, ..followed(format!("{things} shifted, by up to {farthest}")) })
    }
}

fn take_text<'a>(items: &mut Vec<&'a Item>) -> Vec<&'a Item> {
    items.extract_if(.., |item| item.is_text()).collect()
}
