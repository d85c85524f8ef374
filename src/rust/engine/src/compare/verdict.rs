//! Compares the contents of two files.

use std::path::Path;

use super::drawings::compare_drawn;
use super::page::{PageDifference, compare_pages};
use super::{Metric, Settings};
use crate::error::{InFile, guard};
use crate::load::{Picture, Unseen, portable};
use crate::pixels::{Encoded, write_png};
use crate::progress::both;
use crate::row::{Row, Status};
use crate::{Error, Progress, Result};

/// The most pages that one difference image shows.
pub const PAGES_SHOWN: usize = 12;

/// A row and, unless the files are identical, their difference image as a PNG.
pub type Judged = (Row, Option<Vec<u8>>);

/// What two files' contents say. Equal bytes are never rendered.
pub fn compare_files(
    paths: [&Path; 2],
    bytes: [Vec<u8>; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<Judged> {
    let bytes = bytes.map(portable::as_written);
    // A portable PNG whose counterpart has lost its drawing is compared by pixels.
    let needs_drawings = matches!(settings.metric, Metric::Drawing { or_exact: false, .. })
        && !bytes.iter().any(|file| portable::has_chunk(file));
    if bytes[0] == bytes[1] && !needs_drawings {
        let [control, _] = bytes;
        Picture::check_whole(paths[0], control, &settings.rendering, progress)?;
        return Ok((Row::identical(), None));
    }
    let is_same = bytes[0] == bytes[1];
    let is_pdf_based = bytes.each_ref().map(|file| portable::pdf_based::is_pdf_based(file));
    let pictures = Picture::open_pair(paths, bytes, &settings.rendering, progress)?;
    if needs_drawings && let Some(side) = pictures.iter().position(|picture| !picture.has_drawing())
    {
        return Err(Error::NoDrawing).in_file(paths[side]);
    }
    let prints = guard(|| both(&pictures, |picture| Ok(picture.fingerprint())))?;
    if is_same || prints[0].is_some() && prints[0] == prints[1] {
        pictures[0].check()?;
        return Ok((Row::identical(), None));
    }
    let (mut row, image) = guard(|| compare_pictures(&pictures, settings, progress))?;
    if !row.passes() && is_pdf_based[0] != is_pdf_based[1] {
        row.note(format!(
            "the {} is from the portable device of gdiff 1.0, which placed text differently: \
             draw it again",
            if is_pdf_based[0] { "control" } else { "test" }
        ));
    }
    Ok((row, image))
}

struct PageOutcome {
    number: usize,
    difference: PageDifference,
    /// A change that no limit on pixels can tolerate.
    beyond_pixels: Option<String>,
}

impl PageOutcome {
    fn differs(&self) -> bool {
        self.difference.is_visible() || self.beyond_pixels.is_some()
    }

    fn fails(&self) -> bool {
        self.difference.changed > 0 || self.beyond_pixels.is_some()
    }
}

fn compare_pictures(
    pictures: &[Picture; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<Judged> {
    let counts = both(pictures, Picture::page_count)?;
    let pages: Vec<_> = (0..counts[0].max(counts[1])).collect();
    let compare = |&page: &usize| compare_page(pictures, counts, page, settings, progress);
    let outcomes = match pages.as_slice() {
        [only] => vec![compare(only)?],
        _ => progress.map(&pages, compare)?,
    };
    let area: usize = outcomes.iter().map(|page| page.difference.area).sum();
    let pixels: usize = outcomes.iter().map(|page| page.difference.changed).sum();
    let percent = 100.0 * pixels as f64 / area as f64;
    let within_limits = pixels as f64 <= settings.max_pixels || percent <= settings.max_percent;
    let mut passes = within_limits && outcomes.iter().all(|page| page.beyond_pixels.is_none());
    let mut unseen = None;
    if passes {
        let has_equal_pixels = !outcomes.iter().any(PageOutcome::differs);
        unseen = Unseen::difference(&both(pictures, Picture::unseen)?, has_equal_pixels);
        passes = unseen.is_none();
    }
    let substitutions = pictures.each_ref().map(Picture::substitutions);
    if passes && !outcomes.iter().any(PageOutcome::differs) && substitutions[0] == substitutions[1]
    {
        return Ok((Row::identical(), None));
    }
    if passes && substitutions[0] != substitutions[1] {
        let missing = substitutions.concat().join(", ");
        return Err(Error::Unsupported(format!(
            "what may differ here: Ghostscript lacks {missing}"
        )));
    }
    let mut row = Row {
        pixels: Some(if passes { pixels } else { pixels.max(1) }),
        percent: Some(percent),
        max_delta: outcomes.iter().map(|page| page.difference.max_delta).max(),
        ..Row::bare(if passes { Status::Tolerated } else { Status::Different }, None)
    };
    let mut changed = outcomes;
    if let Some(reason) = unseen {
        // It belongs to no page, so the first stands for the file.
        changed.truncate(1);
        row.note(reason);
    } else {
        changed.retain(|page| if passes { page.differs() } else { page.fails() });
        describe(&mut row, &changed, counts);
    }
    let later = changed.drain(changed.len().min(PAGES_SHOWN)..);
    row.later_pages = later.map(|page| page.number).collect();
    row.pages = changed.iter().map(|page| page.number).collect();
    let image =
        Encoded::stack(changed.into_iter().filter_map(|page| page.difference.image).collect())?;
    Ok((row, Some(write_png(&image, &[])?)))
}

fn describe(row: &mut Row, changed: &[PageOutcome], counts: [usize; 2]) {
    let is_paged = counts != [1, 1];
    if counts[0] != counts[1] {
        row.note(format!("{} pages in control, {} in test", counts[0], counts[1]));
    }
    if is_paged {
        let numbers: Vec<_> =
            changed.iter().take(PAGES_SHOWN).map(|page| page.number.to_string()).collect();
        let more = changed.len().checked_sub(PAGES_SHOWN).filter(|&more| more > 0);
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        row.note(match numbers.as_slice() {
            [only] => format!("page {only} differs"),
            _ => format!("pages {}{more} differ", numbers.join(", ")),
        });
    }
    for page in changed.iter().filter(|page| page.beyond_pixels.is_some()).take(3) {
        let note = page.beyond_pixels.clone().unwrap_or_default();
        row.note(if is_paged { format!("page {}: {note}", page.number) } else { note });
    }
}

fn compare_page(
    pictures: &[Picture; 2],
    counts: [usize; 2],
    page: usize,
    settings: &Settings,
    progress: &Progress,
) -> Result<PageOutcome> {
    let number = page + 1;
    if let Some(missing) = counts.iter().position(|&count| page >= count) {
        let difference =
            PageDifference::whole(pictures[1 - missing].pixels(page)?.size, settings.style)?;
        let beyond_pixels = Some(format!("missing from {}", ["control", "test"][missing]));
        return Ok(PageOutcome { number, difference, beyond_pixels });
    }
    let pages = Picture::pixels_of_pair(pictures, page)?;
    let sizes = pages.each_ref().map(|page| page.size);
    let (mut difference, mut beyond_pixels) =
        if sizes[0] == sizes[1] && pictures.iter().all(Picture::has_drawing) {
            let (difference, hidden) = compare_drawn(pictures, page, pages, settings, progress)?;
            (difference, hidden.map(String::from))
        } else {
            let resized = (sizes[0] != sizes[1])
                .then(|| format!("sizes differ: {} in control, {} in test", sizes[0], sizes[1]));
            (compare_pages(pages, settings, None, progress)?, resized)
        };
    if beyond_pixels.is_none() && !difference.is_visible() {
        match both(pictures, |picture| picture.snapped_text(page))? {
            [Some(old), Some(new)] if old.has_moved_text(&new) => {
                beyond_pixels = Some("text moved by less than a pixel".into())
            }
            // The first page's image is kept, in case the file differs as a whole.
            _ if page > 0 => difference.image = None,
            _ => {}
        }
    }
    Ok(PageOutcome { number, difference, beyond_pixels })
}
