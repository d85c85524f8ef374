//! What was found in a pair of files, and the sentences that say it.

use std::collections::{BTreeMap, BTreeSet};

use crate::drawing::geometry::Rect;
use serde::{Deserialize, Serialize};

use super::parts::Part;
use super::words::{first_of, listed};

/// The phrases given for one cause in one place. Any more are only counted.
const PHRASES: usize = 3;
/// The causes and places that are given.
pub const CLAUSES: usize = 10;

/// Most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub enum Cause {
    Text,
    Elements,
    Size,
    Geometry,
    Colour,
    Style,
    Layout,
    Pixels,
    PageOrder,
    Rendering,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Elements => "elements",
            Self::Size => "size",
            Self::Geometry => "geometry",
            Self::Colour => "colour",
            Self::Style => "style",
            Self::Layout => "layout",
            Self::Pixels => "pixels",
            Self::PageOrder => "page order",
            Self::Rendering => "rendering",
        }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Finding {
    pub cause: Cause,
    pub part: Option<Part>,
    /// Which of several such parts.
    pub numbers: Vec<usize>,
    /// Another part that it concerns.
    pub also: Option<Part>,
    /// Counted from 1, in a file with several.
    pub page: Option<usize>,
    pub phrase: String,
    /// The phrase without what varies from plot to plot. The findings of one edit share it.
    pub gist: String,
    /// What sort of setting changed, such as "font size". Empty if it is no setting.
    pub property: String,
    /// A digest of what a plot must have for this edit to show in it. See `Findings::traits`.
    pub subject: u64,
    /// Whether it merely followed from another change.
    pub followed: bool,
    /// Its shapes in the control and in the test.
    pub areas: [Vec<Area>; 2],
}

/// Left, top, width and height, as fractions of the page.
pub type Area = [f32; 4];

pub fn area_on(page: Rect, area: Rect) -> Area {
    let (width, height) = (page.width(), page.height());
    let area = area.intersect(page) - page.origin().to_vec2();
    [area.x0 / width, area.y0 / height, area.width() / width, area.height() / height].map(
        |fraction| if fraction.is_finite() { (fraction * 1e4).round() as f32 / 1e4 } else { 0.0 },
    )
}

impl Finding {
    /// One that has no place and no shapes.
    pub fn new(cause: Cause, phrase: String) -> Self {
        Self {
            cause,
            part: None,
            numbers: Vec::new(),
            also: None,
            page: None,
            gist: phrase.clone(),
            phrase,
            property: String::new(),
            subject: 0,
            followed: false,
            areas: Default::default(),
        }
    }

    pub fn with_gist(self, gist: impl Into<String>) -> Self {
        Self { gist: gist.into(), ..self }
    }

    /// Such as "text in the legend", or "geometry in panels 1 and 3".
    fn heading(&self) -> String {
        let cause = self.cause.name();
        let Some(part) = self.part.filter(|_| !self.followed).map(Part::name) else {
            return cause.into();
        };
        let plural = part.strip_suffix("axis").map_or(format!("{part}s"), |xy| format!("{xy}axes"));
        match self.numbers.as_slice() {
            [] => format!("{cause} in the {part}"),
            [number] => format!("{cause} in {part} {number}"),
            numbers if numbers.len() > 4 => format!("{cause} in {} {plural}", numbers.len()),
            numbers => {
                let numbers: Vec<_> = numbers.iter().map(usize::to_string).collect();
                format!("{cause} in {plural} {}", listed(&numbers))
            }
        }
    }

    fn phrase_with_page(&self) -> String {
        self.page.map_or(self.phrase.clone(), |page| format!("{} (page {page})", self.phrase))
    }

    fn rank(&self) -> (Cause, bool, Option<Part>) {
        (self.cause, self.followed, self.part.filter(|_| !self.followed))
    }
}

/// `Finding` in `inst/report/data.js`.
#[derive(Serialize)]
pub struct Shown {
    text: String,
    page: Option<usize>,
    followed: bool,
    areas: [Vec<Area>; 2],
}

#[derive(Default, Deserialize, Serialize)]
pub struct Findings {
    /// The page that new findings are on, in a file with several.
    #[serde(skip)]
    pub page: Option<usize>,
    pub list: Vec<Finding>,
    /// Digests of the parts that the control has, and of their colours, fonts and lines.
    pub traits: BTreeSet<u64>,
}

impl Findings {
    pub fn parse(json: &str) -> crate::Result<Self> {
        Ok(serde_json::from_str(json).map_err(std::io::Error::from)?)
    }

    pub fn add(&mut self, finding: Finding) {
        self.list.push(Finding { page: finding.page.or(self.page), ..finding });
    }

    /// Those that did not merely follow, or else all.
    pub fn main(&self) -> impl Iterator<Item = &Finding> {
        let has_own = self.list.iter().any(|finding| !finding.followed);
        self.list.iter().filter(move |finding| finding.followed != has_own)
    }

    pub fn causes(&self) -> String {
        let causes: BTreeSet<_> = self.list.iter().map(|finding| finding.cause).collect();
        causes.into_iter().map(Cause::name).collect::<Vec<_>>().join(", ")
    }

    /// The parts that changed, if any is known.
    pub fn places(&self) -> Option<String> {
        let mut parts = BTreeMap::<_, BTreeSet<usize>>::new();
        for finding in self.main() {
            for part in finding.part.into_iter().chain(finding.also) {
                parts.entry(part).or_default().extend(&finding.numbers);
            }
        }
        let names = parts.into_iter().flat_map(|(part, numbers)| {
            let bare = numbers.is_empty().then(|| part.name().to_owned());
            numbers.into_iter().map(move |number| format!("{} {number}", part.name())).chain(bare)
        });
        Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
    }

    /// Each finding by itself, the most serious first.
    pub fn shown(mut self) -> Vec<Shown> {
        self.list.sort_by_key(|finding| (finding.followed, finding.rank()));
        let show = |finding: Finding| Shown {
            text: format!("{}: {}", finding.heading(), finding.phrase_with_page()),
            page: finding.page,
            followed: finding.followed,
            areas: finding.areas,
        };
        self.list.into_iter().map(show).collect()
    }

    /// A clause for each cause and place, the most serious first.
    pub fn detail(&self) -> String {
        let mut clauses = BTreeMap::<_, Vec<String>>::new();
        for finding in &self.list {
            let place = (finding.rank(), finding.heading());
            clauses.entry(place).or_default().push(finding.phrase_with_page());
        }
        let clauses = clauses.into_iter().map(|((.., heading), phrases)| {
            format!("{heading}: {}", first_of(phrases, PHRASES, ", "))
        });
        first_of(clauses.collect(), CLAUSES, "; ")
    }
}
