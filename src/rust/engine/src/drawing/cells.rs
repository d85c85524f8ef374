//! The content of an image.

use std::hash::Hash;

use super::digest;

#[derive(Default)]
pub struct Cells {
    /// A digest of all but the samples, such as the width and whether to interpolate.
    layout: u64,
    samples: Vec<u8>,
    /// A digest of it all.
    pub digest: u64,
}

impl Cells {
    pub fn new(layout: &impl Hash, samples: Vec<u8>) -> Self {
        let layout = digest(&(layout, samples.len()));
        Self { layout, digest: digest(&(layout, &samples)), samples }
    }

    /// Noise in the data can tip a cell's colour to the next level, so one level is no change.
    pub fn agrees(&self, other: &Self) -> bool {
        let levels = || self.samples.iter().zip(&other.samples).map(|(a, b)| a.abs_diff(*b));
        self.digest == other.digest || self.layout == other.layout && levels().all(|gap| gap <= 1)
    }
}
