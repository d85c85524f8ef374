//! Walks down two pages together, in bands small enough to stay in the cache.

use std::ops::Range;

use super::{Colour, Layout, Page, Size};
use crate::{Progress, Result};

const BAND_BYTES: usize = 64 << 10;

/// Some rows of a page.
pub struct Band {
    /// The size of the whole page.
    pub size: Size,
    pub layout: Layout,
    held: Range<usize>,
    data: Vec<u8>,
}

impl Band {
    fn new(size: Size, layout: &Layout) -> Self {
        Self { size, layout: layout.clone(), held: 0..0, data: Vec::new() }
    }

    fn stride(&self) -> usize {
        self.size.width * self.layout.bytes()
    }

    /// Row `y` of the page, which is empty below the page's end.
    #[inline(always)]
    pub fn row(&self, y: usize) -> &[u8] {
        if y >= self.size.height {
            return &[];
        }
        &self.data[(y - self.held.start) * self.stride()..][..self.stride()]
    }

    #[inline(always)]
    pub fn colour(&self, x: usize, y: usize) -> Colour {
        self.layout.colour(self.row(y), x)
    }

    /// Holds `rows`: those that `above` has from there, and the rest from the page.
    fn fill(&mut self, rows: &Range<usize>, above: &Self, page: &mut Page) -> Result<()> {
        let stride = self.stride();
        self.held = rows.start.min(self.size.height)..rows.end.min(self.size.height);
        self.data.resize(self.held.len() * stride, 0);
        for (y, out) in self.held.clone().zip(self.data.chunks_exact_mut(stride)) {
            if above.held.contains(&y) {
                out.copy_from_slice(above.row(y));
            } else {
                page.read_row(&self.layout, out)?;
            }
        }
        Ok(())
    }
}

/// Calls `visit` on successive ranges of rows, with bands in a common layout that
/// hold them and `margin` more on each side. The next bands decode meanwhile.
pub fn scan(
    [mut control, mut test]: [Page; 2],
    margin: usize,
    progress: &Progress,
    mut visit: impl FnMut(&[Band; 2], Range<usize>) -> Result<()> + Send,
) -> Result<()> {
    let layout = control.layout.common(&test.layout);
    let Size { width, height } = control.size.cover(test.size)?;
    let step = (BAND_BYTES / (width * layout.bytes())).max(4 * margin).max(8);
    let new_bands = || [Band::new(control.size, &layout), Band::new(test.size, &layout)];
    let (mut current, mut next) = (new_bands(), new_bands());

    let mut ready = 0..0;
    while ready.start < height {
        progress.check()?;
        let coming = ready.end..(ready.end + step).min(height);
        let held = coming.start.saturating_sub(margin)..coming.end + margin;
        let [next_control, next_test] = &mut next;
        let (visited, (control_read, test_read)) = rayon::join(
            || if ready.is_empty() { Ok(()) } else { visit(&current, ready.clone()) },
            || {
                rayon::join(
                    || next_control.fill(&held, &current[0], &mut control),
                    || next_test.fill(&held, &current[1], &mut test),
                )
            },
        );
        control_read.and(test_read).and(visited)?;
        std::mem::swap(&mut current, &mut next);
        ready = coming;
    }
    Ok(())
}
