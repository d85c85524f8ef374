//! Gathers what changed, and words it briefly.

use std::collections::BTreeMap;

/// The phrases given for one cause. Any more are only counted.
const PHRASES: usize = 3;

/// Most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    Text,
    Elements,
    Size,
    Geometry,
    Colour,
    Style,
    Pixels,
    PageOrder,
    Rendering,
}

impl Cause {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Elements => "elements",
            Self::Size => "size",
            Self::Geometry => "geometry",
            Self::Colour => "colour",
            Self::Style => "style",
            Self::Pixels => "pixels",
            Self::PageOrder => "page order",
            Self::Rendering => "rendering",
        }
    }
}

#[derive(Default)]
pub struct Findings {
    /// The page that new findings are on, in a file with several.
    pub page: Option<usize>,
    phrases: BTreeMap<Cause, Vec<String>>,
}

impl Findings {
    pub fn add(&mut self, cause: Cause, phrase: String) {
        let phrase = match self.page {
            Some(page) => format!("{phrase} (page {page})"),
            None => phrase,
        };
        self.phrases.entry(cause).or_default().push(phrase);
    }

    pub fn is_empty(&self) -> bool {
        self.phrases.is_empty()
    }

    pub fn causes(&self) -> String {
        self.phrases.keys().map(|cause| cause.name()).collect::<Vec<_>>().join(", ")
    }

    pub fn detail(&self) -> String {
        let clauses = self.phrases.iter().map(|(cause, phrases)| {
            let shown = phrases[..phrases.len().min(PHRASES)].join(", ");
            match phrases.len().saturating_sub(PHRASES) {
                0 => format!("{}: {shown}", cause.name()),
                more => format!("{}: {shown}, and {more} more", cause.name()),
            }
        });
        clauses.collect::<Vec<_>>().join("; ")
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn hex([red, green, blue, alpha]: [u8; 4]) -> String {
    match alpha {
        0 => "transparent".into(),
        255 => format!("#{red:02X}{green:02X}{blue:02X}"),
        _ => format!("#{red:02X}{green:02X}{blue:02X}{alpha:02X}"),
    }
}
