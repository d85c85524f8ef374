//! The pixels as a second witness to "same drawing".
//!
//! Moving outlines by a small tolerance shifts ink about, but adds little to any patch of the page,
//! and never recolours a whole patch. If either happened, the drawings missed a change.

use crate::pixels::{Band, Colour, Size};

/// The pixels by which a renderer may move a patch's edges when it rounds them to its grid.
const ROUNDING: f32 = 1.5;
/// The edges in a patch that may all move the same way.
const EDGES: f32 = 8.0;
/// The sides of the patches in which ink is summed, in cells.
const PATCHES: [usize; 2] = [2, 8];

pub struct Witness {
    /// In pixels, as is the side of a cell.
    tolerance: f32,
    side: usize,
    /// The change in a level, of 255, that moving the steepest gradient across a cell can make.
    slack: i32,
    columns: usize,
    /// Row by row, as far down as any pixel has changed.
    cells: Vec<Cell>,
}

#[derive(Clone, Default)]
struct Cell {
    /// The sum of the changes in each channel.
    ink: [i64; 4],
    /// The pixels that clearly gained, less those that clearly lost.
    votes: i64,
}

impl Witness {
    pub fn new(size: Size, tolerance: f32) -> Self {
        let side = 8 * (1 + tolerance as usize);
        let slack = 2 + (255.0 * tolerance / side as f32).ceil() as i32;
        Self { tolerance, side, slack, columns: size.width.div_ceil(side), cells: Vec::new() }
    }

    /// Takes in the pixels of row `y` that changed.
    pub fn observe(&mut self, bands: &[Band; 2], y: usize, changed: impl Iterator<Item = usize>) {
        let start = y / self.side * self.columns;
        self.cells.resize(start + self.columns, Cell::default());
        for x in changed {
            let [old, new] = bands.each_ref().map(|band| levels(band.colour(x, y)));
            let change: [i32; 4] = std::array::from_fn(|channel| new[channel] - old[channel]);
            let cell = &mut self.cells[start + x / self.side];
            cell.ink.iter_mut().zip(change).for_each(|(sum, change)| *sum += i64::from(change));
            let largest = change.into_iter().max_by_key(|change| change.abs()).unwrap_or(0);
            cell.votes += i64::from(largest.signum()) * i64::from(largest.abs() > self.slack);
        }
    }

    /// Whether moves within the tolerance can account for what changed.
    pub fn agrees(&self) -> bool {
        let area = (self.side * self.side) as i64;
        self.cells.iter().all(|cell| cell.votes.abs() < area)
            && PATCHES.into_iter().all(|cells| self.is_balanced(cells))
    }

    fn is_balanced(&self, cells: usize) -> bool {
        let side = (cells * self.side) as f32;
        // A level everywhere is the rounding of colours.
        let most = 255.0 * side * (ROUNDING + EDGES * self.tolerance) + side * side;
        self.cells.chunks(self.columns * cells).all(|rows| {
            let mut patches = vec![[0; 4]; self.columns.div_ceil(cells)];
            for (index, cell) in rows.iter().enumerate() {
                let patch = &mut patches[index % self.columns / cells];
                patch.iter_mut().zip(cell.ink).for_each(|(sum, ink)| *sum += ink);
            }
            patches.iter().flatten().all(|ink| ink.abs() as f32 <= most)
        })
    }
}

/// From 0 to 255, with each colour weighted by its opacity.
fn levels(colour: Colour) -> [i32; 4] {
    let [red, green, blue, alpha] = colour.map(|channel| i32::from(channel >> 8));
    [red * alpha / 255, green * alpha / 255, blue * alpha / 255, alpha]
}
