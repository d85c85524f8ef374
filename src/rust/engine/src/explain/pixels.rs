//! What pixels alone can say: where a change is, and whether it is a shift, a faint
//! change, or one colour replacing another.

use std::ops::Range;

use crate::drawing::geometry::Rect;
use rustc_hash::FxHashMap;

use super::findings::{Cause, Finding, Findings, area_on};
use super::words::{counted, hex};
use crate::compare::deltas;
use crate::load::Picture;
use crate::pixels::{Colour, Size, scan, to_bytes};
use crate::{Progress, Result};

/// Changes in neighbouring cells of this size are one region.
const CELL: usize = 16;
/// A change of up to this many levels of 255 is hard to see.
const FAINT: u8 = 8;
/// The pairs of colours that are counted, before any more are let go.
const COLOUR_PAIRS: usize = 1024;
/// More regions than this are outlined as one.
const OUTLINED: usize = 300;
/// The largest region that is searched for a shift.
const SHIFT_PIXELS: usize = 1 << 24;

pub fn describe(
    pictures: &[Picture; 2],
    page: usize,
    findings: &mut Findings,
    progress: &Progress,
) -> Result<()> {
    let pages = Picture::pixels_of_pair(pictures, page)?;
    let [size, test_size] = pages.each_ref().map(|page| page.size);
    if size != test_size {
        findings.add(Finding::new(Cause::Size, format!("{size} -> {test_size} px")));
        return Ok(());
    }
    let mut survey = Survey::default();
    let mut row = vec![0; size.width];
    scan(pages, 0, progress, |bands, rows| {
        for y in rows.filter(|&y| bands[0].row(y) != bands[1].row(y)) {
            row.fill(0);
            survey.max_delta = survey.max_delta.max(deltas(
                &bands[0].layout,
                bands[0].row(y),
                bands[1].row(y),
                &mut row,
            ));
            for (cell, block) in
                row.chunks(CELL).enumerate().filter(|(_, block)| block.iter().any(|&d| d != 0))
            {
                let columns = (0..block.len()).filter(|&i| block[i] != 0).map(|i| cell * CELL + i);
                survey.add(columns, y, |x| bands.each_ref().map(|band| band.colour(x, y)));
            }
        }
        Ok(())
    })?;
    survey.end_run();
    let regions = survey.regions();
    let Some(whole) = regions.iter().cloned().reduce(Area::union) else { return Ok(()) };

    let shift = match survey.colour_balance {
        0 if whole.size().area() <= SHIFT_PIXELS => find_shift(pictures, page, &whole, progress)?,
        _ => None,
    };
    let place = match regions.as_slice() {
        [only] => format!("1 region, {only}"),
        _ => format!("{}, within {whole}", counted(regions.len(), "region")),
    };
    let finding = |phrase| Finding::new(Cause::Pixels, phrase);
    let finding = match (shift, survey.main_replacement()) {
        (Some([x, y]), _) => finding(format!("shifted by {x}, {y} px")),
        (None, Some([old, new])) => {
            finding(format!("{} -> {} in {place}", hex(to_bytes(old)), hex(to_bytes(new))))
        }
        _ if survey.max_delta <= FAINT => {
            let change = format!("faint change, of up to {} in 255", survey.max_delta);
            finding(format!("{change}, in {place}")).with_gist("faint changes")
        }
        _ => finding(format!("changes in {place}")),
    };
    let page = Area { columns: 0..size.width, rows: 0..size.height }.rect();
    let shown = if regions.len() > OUTLINED { vec![whole] } else { regions };
    let areas: Vec<_> = shown.iter().map(|region| area_on(page, region.rect())).collect();
    findings.add(Finding { areas: [areas.clone(), areas], ..finding });
    Ok(())
}

#[derive(Clone)]
struct Area {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Area {
    fn union(self, other: Self) -> Self {
        let span = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Self { columns: span(self.columns, other.columns), rows: span(self.rows, other.rows) }
    }

    fn rect(&self) -> Rect {
        let Self { columns, rows } = self;
        Rect::new(columns.start as f64, rows.start as f64, columns.end as f64, rows.end as f64)
    }

    fn size(&self) -> Size {
        Size { width: self.columns.len(), height: self.rows.len() }
    }
}

impl std::fmt::Display for Area {
    /// As `ignore` takes it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "c({}, {}, {}, {})",
            self.columns.start,
            self.rows.start,
            self.columns.len(),
            self.rows.len()
        )
    }
}

#[derive(Default)]
struct Survey {
    changed: usize,
    max_delta: u8,
    cells: FxHashMap<(usize, usize), Area>,
    replacements: FxHashMap<[Colour; 2], usize>,
    /// The change last seen, and how many times in a row.
    run: ([Colour; 2], usize),
    /// Zero if the changed pixels hold the same colours on both sides, as after a shift.
    colour_balance: u64,
}

impl Survey {
    /// Notes the changed pixels of one row of one cell.
    fn add(
        &mut self,
        columns: impl Iterator<Item = usize>,
        y: usize,
        colours: impl Fn(usize) -> [Colour; 2],
    ) {
        let mut span = None;
        for x in columns {
            span = Some((span.map_or(x, |(first, _)| first), x));
            if colours(x) != self.run.0 {
                self.end_run();
                self.run.0 = colours(x);
            }
            self.run.1 += 1;
        }
        if let Some((first, last)) = span {
            let area = Area { columns: first..last + 1, rows: y..y + 1 };
            let cell = self.cells.entry((first / CELL, y / CELL)).or_insert(area.clone());
            *cell = cell.clone().union(area);
        }
    }

    fn end_run(&mut self) {
        let (colours, count) = (self.run.0, std::mem::take(&mut self.run.1));
        let [old, new] = colours
            .map(|colour| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, colour));
        self.colour_balance =
            self.colour_balance.wrapping_add(old.wrapping_sub(new).wrapping_mul(count as u64));
        self.changed += count;
        if let Some(known) = self.replacements.get_mut(&colours) {
            *known += count;
        } else if self.replacements.len() < COLOUR_PAIRS {
            self.replacements.insert(colours, count);
        }
    }

    /// The replacement that accounts for most of the change, the rest being its blended edges.
    fn main_replacement(&self) -> Option<[Colour; 2]> {
        self.replacements
            .iter()
            .find(|(_, count)| 5 * **count >= 3 * self.changed)
            .map(|(colours, _)| *colours)
    }

    fn regions(&self) -> Vec<Area> {
        let mut unvisited = self.cells.clone();
        let mut regions = Vec::new();
        for start in self.cells.keys() {
            let Some(mut region) = unvisited.remove(start) else { continue };
            let mut frontier = vec![*start];
            while let Some((x, y)) = frontier.pop() {
                for cell in (x.saturating_sub(1)..x + 2)
                    .flat_map(|x| (y.saturating_sub(1)..y + 2).map(move |y| (x, y)))
                {
                    if let Some(area) = unvisited.remove(&cell) {
                        region = region.union(area);
                        frontier.push(cell);
                    }
                }
            }
            regions.push(region);
        }
        regions
    }
}

/// How far the ink within `area` has moved, if that is all that happened there.
fn find_shift(
    pictures: &[Picture; 2],
    page: usize,
    area: &Area,
    progress: &Progress,
) -> Result<Option<[isize; 2]>> {
    let mut background = None;
    let mut inks = [Vec::new(), Vec::new()];
    scan(Picture::pixels_of_pair(pictures, page)?, 0, progress, |bands, rows| {
        let background = *background.get_or_insert_with(|| bands[0].colour(0, 0));
        for y in rows.filter(|y| area.rows.contains(y)) {
            for (band, ink) in bands.iter().zip(&mut inks) {
                let pixels =
                    area.columns.clone().map(|x| ([x as i32, y as i32], band.colour(x, y)));
                ink.extend(pixels.filter(|(_, colour)| *colour != background));
            }
        }
        Ok(())
    })?;
    let mut offsets = inks[0].iter().zip(&inks[1]).map(|((from, old), (to, new))| {
        (old == new).then(|| [0, 1].map(|axis| (to[axis] - from[axis]) as isize))
    });
    let first = offsets.next().flatten();
    Ok(first.filter(|_| inks[0].len() == inks[1].len() && offsets.all(|offset| offset == first)))
}
