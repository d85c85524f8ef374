//! Finds pages that only moved, because another was inserted or removed before them.

use std::collections::HashMap;
use std::path::Path;

use super::{Request, Sheet};
use crate::drawing::digest;
use crate::load::{Picture, portable, read};
use crate::pair::split_page_name;
use crate::{Progress, Result};

/// A page's name, the series that it is in, and a digest of each side.
struct Signed<'a> {
    name: String,
    series: (&'a str, &'a str),
    sides: [Option<u64>; 2],
}

/// What to say of each page that moved, by its name.
#[derive(Default)]
pub struct Moves(HashMap<String, String>);

pub fn page_name(index: usize) -> String {
    format!("page {}", index + 1)
}

impl Moves {
    pub fn of(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }

    /// Among files with one page each, numbered in a series.
    pub fn among(sheets: &[Sheet], request: &Request, progress: &Progress) -> Result<Self> {
        let mut series = HashMap::<_, Vec<&Sheet>>::new();
        for sheet in sheets {
            if let Some((stem, _, suffix)) = split_page_name(&sheet.name) {
                series.entry((stem, suffix)).or_default().push(sheet);
            }
        }
        let candidates = series.into_iter().filter(|(_, sheets)| sheets.len() > 1);
        let candidates: Vec<_> = candidates
            .flat_map(|(key, sheets)| sheets.into_iter().map(move |s| (key, s)))
            .collect();
        let signed = progress.map(&candidates, |&(series, sheet)| {
            let sides = [&sheet.control, &sheet.test]
                .map(|path| sign_file(path.as_ref()?, request, progress).ok());
            Ok(Signed { name: sheet.name.clone(), series, sides })
        })?;
        Ok(Self::from_signed(&signed))
    }

    /// Among the pages of one pair of files.
    pub fn within(
        pictures: &[Picture; 2],
        counts: [usize; 2],
        progress: &Progress,
    ) -> Result<Self> {
        let pages: Vec<_> = (0..counts[0].max(counts[1])).collect();
        let signed = progress.map(&pages, |&page| {
            let sign = |side: usize| {
                (page < counts[side]).then(|| pictures[side].drawing(page).ok()).flatten()
            };
            Ok(Signed {
                name: page_name(page),
                series: ("", ""),
                sides: [0, 1].map(|side| Some(sign(side)?.digest())),
            })
        })?;
        Ok(Self::from_signed(&signed))
    }

    fn from_signed(pages: &[Signed]) -> Self {
        let changed = || pages.iter().filter(|page| page.sides[0] != page.sides[1]);
        let [in_control, in_test] = [0, 1].map(|side| {
            let places = changed()
                .rev()
                .filter_map(|page| Some(((page.series, page.sides[side]?), page.name.as_str())));
            places.collect::<HashMap<_, _>>()
        });
        let moves = changed().filter_map(|page| {
            let went_to = in_test.get(&(page.series, page.sides[0]?));
            let came_from = in_control.get(&(page.series, page.sides[1]?));
            let detail = match (went_to, came_from) {
                (Some(to), Some(from)) => format!("moved to {to}; {from} moved here"),
                (Some(to), None) => format!("moved to {to}; the page now here is new or changed"),
                (None, Some(from)) => {
                    format!("{from} moved here; the page that was here is gone or changed")
                }
                (None, None) => return None,
            };
            Some((page.name.clone(), detail))
        });
        Self(moves.collect())
    }
}

/// A digest of the file's drawing or, if it has none, of its bytes.
fn sign_file(path: &Path, request: &Request, progress: &Progress) -> Result<u64> {
    let bytes = read(path)?;
    let of_bytes = digest(&bytes);
    let picture = match portable::Carried::find(&bytes)? {
        Some(carried) => Picture::carried(path, carried)?,
        None => Picture::open(path, bytes, &request.rendering, progress)?,
    };
    Ok(if picture.has_drawing() && picture.page_count()? == 1 {
        picture.drawing(0)?.digest()
    } else {
        of_bytes
    })
}
