//! Counts and paints the changed pixels of one page.

use std::ops::Range;

use super::metric::{Judge, Mark, exact};
use super::paint::Painter;
use super::witness::Witness;
use super::{Settings, Style};
use crate::pixels::{Band, Encoded, Page, Size, scan};
use crate::{Progress, Result};

pub struct PageDifference {
    /// The pixels that either page has.
    pub area: usize,
    /// The pixels that count as changed.
    pub changed: usize,
    pub max_delta: u8,
    /// Whether any pixel differs at all, counted or not.
    differs: bool,
    pub image: Option<Encoded>,
}

impl PageDifference {
    /// For a page that only one side has.
    pub fn whole(size: Size, style: Style) -> Result<Self> {
        let image = Some(Painter::all_changed(size, style)?);
        Ok(Self {
            area: size.area(),
            changed: size.area(),
            max_delta: u8::MAX,
            differs: true,
            image,
        })
    }

    pub fn is_visible(&self) -> bool {
        self.differs
    }
}

/// A `witness` is shown every pixel that differs, outside the ignored boxes.
pub fn compare_pages(
    pages: [Page; 2],
    settings: &Settings,
    mut witness: Option<&mut Witness>,
    progress: &Progress,
) -> Result<PageDifference> {
    let [control, test] = pages.each_ref().map(|page| page.size);
    let (overlap, cover) = (control.overlap(test), control.cover(test)?);
    let mut judge = Judge::new(settings.metric, overlap);
    let mut painter = Painter::new(cover, settings.style)?;
    let mut marks =
        BandMarks { width: overlap.width, marks: Vec::new(), differing: Vec::new(), max_delta: 0 };
    let area = control.area() + test.area() - overlap.area();
    let (mut changed, mut differs) = (area - overlap.area(), control != test);

    scan(pages, judge.margin(), progress, |bands, rows| {
        marks.find(bands, rows.start..rows.end.min(overlap.height), &judge, &settings.ignore);
        if let Some(witness) = &mut witness {
            for (&y, marks) in marks.differing.iter().zip(marks.marks.chunks(overlap.width)) {
                witness.observe(bands, y, Mark::positions(marks, |mark| mark == Mark::CHANGED));
            }
        }
        judge.refine(bands, &marks.differing, &mut marks.marks);
        differs |= !marks.differing.is_empty();
        changed += exact::count_changed(&marks.marks);
        let mut marked = marks.differing.iter().zip(marks.marks.chunks(overlap.width)).peekable();
        for y in rows {
            painter.paint(
                bands,
                y,
                marked.next_if(|(row, _)| **row == y).map_or(&[], |(_, marks)| marks),
            )?;
        }
        Ok(())
    })?;
    let max_delta = if control == test { marks.max_delta } else { u8::MAX };
    Ok(PageDifference { area, changed, max_delta, differs, image: Some(painter.finish()?) })
}

/// The marks of those rows of a band that differ.
struct BandMarks {
    width: usize,
    differing: Vec<usize>,
    /// A row of marks for each of `differing`.
    marks: Vec<u8>,
    max_delta: u8,
}

impl BandMarks {
    fn find(
        &mut self,
        bands: &[Band; 2],
        rows: Range<usize>,
        judge: &Judge,
        ignore: &[[usize; 4]],
    ) {
        self.differing.clear();
        self.marks.clear();
        let length = self.width * bands[0].layout.bytes();
        for y in rows {
            let (control, test) = (&bands[0].row(y)[..length], &bands[1].row(y)[..length]);
            if control == test {
                continue;
            }
            let start = self.marks.len();
            self.marks.resize(start + self.width, Mark::SAME);
            let marks = &mut self.marks[start..];
            let largest = exact::deltas(&bands[0].layout, control, test, marks);
            if largest == 0 {
                self.marks.truncate(start);
                continue;
            }
            exact::mark_above(judge.allowance(), marks);
            for &[x, _, width, _] in
                ignore.iter().filter(|[_, top, _, height]| (*top..top + height).contains(&y))
            {
                marks
                    .iter_mut()
                    .skip(x)
                    .take(width)
                    .for_each(|mark| *mark = Mark::SPARED.min(*mark));
            }
            self.max_delta = self.max_delta.max(largest);
            self.differing.push(y);
        }
    }
}
