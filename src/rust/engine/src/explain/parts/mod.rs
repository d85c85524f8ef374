//! Finds the parts of a plot from its drawing alone.
//!
//! The panels come first. Strips and axes are what touches them, legends are keys with labels,
//! and the text that is left is named by where it lies.

mod axes;
mod frames;
mod legends;
mod strays;
mod titles;

use crate::drawing::geometry::Rect;
use serde::{Deserialize, Serialize};

pub use self::axes::{Axis, Side};
use self::frames::Frame;
pub use self::strays::return_strays;
use super::motion::coordinates;
use super::scale::Line;
use super::shape::{TOUCHING, encloses, hull, same_area, span};
use crate::drawing::{Drawing, Item};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub enum Part {
    Title,
    Caption,
    XAxis,
    YAxis,
    Legend,
    Strip,
    Panel,
    Margin,
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Caption => "caption",
            Self::XAxis => "x axis",
            Self::YAxis => "y axis",
            Self::Legend => "legend",
            Self::Strip => "strip",
            Self::Panel => "panel",
            Self::Margin => "margin",
        }
    }

    /// The part with its number, which counts only if there are `several`.
    pub fn numbered(self, index: usize, several: bool) -> Place {
        Place { part: Some(self), number: several.then_some(index + 1) }
    }
}

/// Where something is. The default is a place that has no name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub part: Option<Part>,
    pub number: Option<usize>,
}

/// Every item of a page, in exactly one list. Each list is in drawing order.
#[derive(Default)]
pub struct Plot<'a> {
    /// In reading order.
    pub panels: Vec<Panel<'a>>,
    pub legends: Vec<Vec<&'a Item>>,
    /// Titles, captions, backgrounds and whatever else lies around the panels.
    pub surround: Vec<(Place, &'a Item)>,
    /// What belongs to no plot, such as the text of a document.
    pub rest: Vec<&'a Item>,
}

pub struct Panel<'a> {
    pub frame: Rect,
    /// Whether the frame was drawn or clipped to. If not, it is only the hull of the contents.
    pub is_exact: bool,
    pub contents: Vec<&'a Item>,
    pub strip: Vec<&'a Item>,
    /// In the order of `Side::ALL`.
    pub axes: [Axis<'a>; 4],
}

/// What an item has been found to belong to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Unknown,
    Background,
    Contents(u16),
    Strip(u16),
    Axis(u16, Side),
    Legend(u16),
}

impl<'a> Plot<'a> {
    /// The page, with no parts.
    pub fn whole(drawing: &'a Drawing) -> Self {
        Self { rest: drawing.items.iter().collect(), ..Self::default() }
    }

    pub fn of(drawing: &'a Drawing) -> Self {
        let (items, frames) = (&drawing.items, frames::find(drawing));
        if frames.is_empty() {
            return Self::whole(drawing);
        }
        let mut owners = first_owners(items, &frames);
        axes::claim_labels(items, &frames, &mut owners);
        let legends = legends::claim(items, &frames, &mut owners);

        let mut plot = Self {
            panels: frames.iter().map(Panel::empty).collect(),
            legends: vec![Vec::new(); legends],
            ..Self::default()
        };
        let mut outside = Vec::new();
        for (item, owner) in items.iter().zip(owners) {
            let list = match owner {
                Owner::Contents(panel) => &mut plot.panels[usize::from(panel)].contents,
                Owner::Strip(panel) => &mut plot.panels[usize::from(panel)].strip,
                Owner::Axis(panel, side) => {
                    plot.panels[usize::from(panel)].axes[side as usize].list_for(item)
                }
                Owner::Legend(legend) => &mut plot.legends[usize::from(legend)],
                Owner::Background => {
                    plot.surround.push((Part::Margin.numbered(0, false), item));
                    continue;
                }
                Owner::Unknown => match frames.iter().position(|frame| frame.holds(item)) {
                    Some(panel) => &mut plot.panels[panel].contents,
                    None => &mut outside,
                },
            };
            list.push(item);
        }
        titles::place(&outside, &mut plot);
        plot
    }

    /// The items of each part.
    pub fn lists(&self) -> impl Iterator<Item = (Option<Part>, &[&'a Item])> {
        let of_panels = self.panels.iter().flat_map(|panel| {
            let axes = panel.axes.iter().flat_map(|axis| {
                let part = Some([Part::XAxis, Part::YAxis][axis.side.along()]);
                [(part, &axis.labels[..]), (part, &axis.marks)]
            });
            axes.chain([
                (Some(Part::Panel), &panel.contents[..]),
                (Some(Part::Strip), &panel.strip),
            ])
        });
        let legends = self.legends.iter().map(|legend| (Some(Part::Legend), &legend[..]));
        let surround =
            self.surround.iter().map(|(place, item)| (place.part, std::slice::from_ref(item)));
        of_panels.chain(legends).chain(surround).chain([(None, &self.rest[..])])
    }

    /// The strings that are in a panel or around it, but in no axis, strip or legend.
    pub fn loose_text(&self) -> impl Iterator<Item = &'a str> {
        let contents = self.panels.iter().flat_map(|panel| &panel.contents);
        let items = contents.chain(self.surround.iter().map(|(_, item)| item));
        items.filter(|item| item.is_text()).map(|item| item.string())
    }

    /// The box around all the panels.
    pub fn hull(&self) -> Rect {
        self.panels.iter().map(|panel| panel.frame).reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    pub fn place_of_panel(&self, index: usize) -> Place {
        Part::Panel.numbered(index, self.panels.len() > 1)
    }

    pub fn place_of_strip(&self, index: usize) -> Place {
        self.place_among(Part::Strip, index, |panel| !panel.strip.is_empty())
    }

    pub fn place_of_axis(&self, index: usize, axis: usize) -> Place {
        let part = [Part::XAxis, Part::YAxis][axis];
        self.place_among(part, index, |panel| panel.labelled_axis(axis).is_some())
    }

    /// Numbers a panel's part among the panels that have one.
    fn place_among(&self, part: Part, index: usize, has: impl Fn(&Panel) -> bool) -> Place {
        let count = |panels: &[Panel]| panels.iter().filter(|panel| has(panel)).count();
        let several = has(&self.panels[index]) && count(&self.panels) > 1;
        part.numbered(count(&self.panels[..index]), several)
    }
}

impl<'a> Panel<'a> {
    fn empty(frame: &Frame) -> Self {
        Self {
            frame: frame.area,
            is_exact: frame.is_exact,
            contents: Vec::new(),
            strip: Vec::new(),
            axes: Side::ALL.map(Axis::empty),
        }
    }

    /// Its first axis along `axis` that has labels.
    pub fn labelled_axis(&self, axis: usize) -> Option<&Axis<'a>> {
        self.axes.iter().find(|own| own.side.along() == axis && !own.labels.is_empty())
    }

    /// If an item is a line right across it, the axis along which that line has its position.
    pub fn crossing(&self, item: &Item) -> Option<usize> {
        let rule = item.rule()?;
        let [own, frame] = [rule.span, span(self.frame, rule.axis)];
        (own[0] <= frame[0] + TOUCHING && own[1] >= frame[1] - TOUCHING).then_some(1 - rule.axis)
    }

    /// Whether both hold the same things in the same parts of their frames, grid lines aside.
    pub fn holds_same(&self, other: &Self) -> bool {
        let [mut old, mut new] = [self, other]
            .map(|panel| panel.contents.iter().filter(move |item| panel.crossing(item).is_none()));
        let maps =
            [0, 1].map(|axis| Line::between(span(self.frame, axis), span(other.frame, axis)));
        let stays = |[from, to]: [[f64; 2]; 2]| {
            (0..2).all(|axis| (maps[axis].at(from[axis]) - to[axis]).abs() <= TOUCHING)
        };
        // A line through any data fills its frame, so its centre says nothing.
        let is_same = |a: &Item, b: &Item| {
            a.look() == b.look()
                && stays([a.centre(), b.centre()])
                && (a.is_text() || a.is_symbol() || coordinates(a, b).all(stays))
        };
        old.all(|a| new.next().is_some_and(|b| is_same(a, b))) && new.next().is_none()
    }

    /// The box around the frame, the strip and the axes.
    fn outer(&self) -> Rect {
        let axes = self.axes.iter().flat_map(|axis| axis.labels.iter().chain(&axis.marks));
        let around = hull(axes.chain(&self.strip).copied());
        around.map_or(self.frame, |around| around.union(self.frame))
    }
}

/// The owners that an item's clip or its own shape gives away.
fn first_owners(items: &[Item], frames: &[Frame]) -> Vec<Owner> {
    let numbered = || (0..).zip(frames);
    let mut last_clip = (Rect::ZERO, None);
    let owner = |(index, item): (usize, &Item)| {
        if item.clip != last_clip.0 {
            let panel = numbered().find(|(_, frame)| same_area(frame.area, item.clip));
            last_clip = (item.clip, panel.map(|(panel, _)| Owner::Contents(panel)));
        }
        let by_rectangle = || {
            let area = item.rectangle()?;
            let border = numbered().find(|(_, frame)| same_area(frame.area, area));
            let is_behind = frames.iter().any(|frame| encloses(area, frame.area));
            border
                .map(|(panel, _)| Owner::Contents(panel))
                .or(is_behind.then_some(Owner::Background))
        };
        let by_strip = || {
            let (panel, _) = numbered().find(|(_, frame)| frame.has_in_strip(item))?;
            Some(Owner::Strip(panel))
        };
        (last_clip.1)
            .or_else(by_rectangle)
            .or_else(|| axes::owner_of_mark(items, index, frames))
            .or_else(by_strip)
            .unwrap_or(Owner::Unknown)
    };
    items.iter().enumerate().map(owner).collect()
}
