//! Lists the pictures in the control and test directories, and pairs them by name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::load::has_picture_suffix;
use crate::store::{Entry, Failure, Listing};
use crate::{Error, Progress, Result};

/// A directory, by the path to open and by the name that the user gave it.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Directory {
    /// Where it is.
    pub path: PathBuf,
    /// What results call it.
    pub shown: String,
}

impl Directory {
    pub(crate) fn show(&self, name: &str) -> String {
        format!("{}/{name}", self.shown.trim_end_matches('/'))
    }
}

/// A picture on one side.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Side {
    pub path: PathBuf,
    /// What results call it.
    pub shown: String,
    /// What gdiff noted when it drew the file.
    pub entry: Entry,
    /// The position of its directory among that side's.
    #[serde(skip)]
    pub directory: Option<usize>,
}

/// The files under one name.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub(crate) name: String,
    pub(crate) control: Option<Side>,
    pub(crate) test: Option<Side>,
    /// A place for the difference image, where there is no compare directory.
    pub(crate) diff: Option<PathBuf>,
}

pub struct Pairing {
    /// In name and page order.
    pub pairs: Vec<Pair>,
    /// The jobs that failed on each side.
    pub failures: [Vec<Failure>; 2],
}

/// The caller has locked the directories. None of them, nor `compare`, counts as a sub-directory.
pub fn pair(sides: [&[Directory]; 2], compare: &Directory, progress: &Progress) -> Result<Pairing> {
    let apart: Vec<_> =
        sides.into_iter().flatten().chain([compare]).map(|dir| &*dir.path).collect();
    let mut listings = Vec::new();
    for (side, directories) in sides.into_iter().enumerate() {
        for (index, directory) in directories.iter().enumerate() {
            listings.push((
                side,
                index,
                directory,
                Listing::of(&directory.path, &apart, progress)?,
            ));
        }
    }
    // A page that gdiff drew counts whatever its suffix, and so does its counterpart.
    let is_drawn = |name: &str| listings.iter().any(|(.., other)| other.entries.contains_key(name));

    let mut pairs = BTreeMap::<_, Pair>::new();
    let mut failures = [Vec::new(), Vec::new()];
    for (side, index, directory, listing) in &listings {
        failures[*side].extend(listing.failures.iter().cloned());
        let failed = listing.failures.iter().map(|failure| failure.job.as_str()).collect();
        for name in listing.names.iter().filter(|name| has_picture_suffix(name) || is_drawn(name)) {
            let entry = listing.entries.get(name).cloned().unwrap_or_else(|| Entry::named(name));
            if entry.belongs_to(&failed) {
                continue;
            }
            let new_pair = || Pair { name: name.clone(), ..Pair::default() };
            let pair = pairs.entry(sort_key(name)).or_insert_with(new_pair);
            let slot = if *side == 0 { &mut pair.control } else { &mut pair.test };
            let shown = directory.show(name);
            if let Some(earlier) = slot {
                return Err(Error::DuplicateName(earlier.shown.clone().into(), shown.into()));
            }
            *slot = Some(Side {
                path: directory.path.join(name),
                shown,
                directory: Some(*index),
                entry,
            });
        }
    }
    Ok(Pairing { pairs: pairs.into_values().collect(), failures })
}

/// A page's file name in its parts: `axis-012.cairo.pdf` is `("axis", 12, ".cairo.pdf")`.
pub fn split_page_name(name: &str) -> Option<(&str, u64, &str)> {
    name.rmatch_indices('-').find_map(|(dash, _)| {
        let rest = &name[dash + 1..];
        let (digits, suffix) = rest.split_at(rest.find('.')?);
        let numbered = digits.len() >= 3 && digits.bytes().all(|b| b.is_ascii_digit());
        Some((&name[..dash], digits.parse().ok().filter(|_| numbered)?, suffix))
    })
}

/// Sorts page 1000 after page 999.
pub fn sort_key(name: &str) -> (String, u64, String) {
    let (stem, page, _) = split_page_name(name).unwrap_or((name, 0, ""));
    (stem.to_owned(), page, name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_sort_by_number() {
        let mut names = ["f-1000.png", "g.png", "f-999.png", "f-002.pdf", "f-001.png"];
        names.sort_by_key(|name| sort_key(name));
        assert_eq!(names, ["f-001.png", "f-002.pdf", "f-999.png", "f-1000.png", "g.png"]);
    }

    #[test]
    fn the_last_number_before_a_dot_is_the_page() {
        assert_eq!(split_page_name("a-100.b-012.cairo.pdf"), Some(("a-100.b", 12, ".cairo.pdf")));
        assert_eq!(split_page_name("photo-1.png"), None);
    }
}
