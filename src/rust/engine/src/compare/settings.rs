//! The user's choices for a comparison.

use serde::Deserialize;

use crate::Rendering;

/// How a pair is judged. The default passes only pictures that are exactly equal.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// When a pixel counts as changed.
    pub metric: Metric,
    /// A pair with no more changed pixels than this is tolerated.
    pub max_pixels: f64,
    /// So is a pair with no more than this percentage.
    pub max_percent: f64,
    /// Boxes in which no pixel counts: x, y, width and height.
    pub ignore: Vec<[usize; 4]>,
    /// How difference images look.
    pub style: Style,
    /// How vector files become pixels.
    pub rendering: Rendering,
}

/// When a pixel counts as changed.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(
    tag = "name",
    rename_all = "lowercase",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
#[allow(missing_docs)]
pub enum Metric {
    /// A channel differs by more than `delta` of 255.
    Exact { delta: f32 },
    /// The distance in OKLab exceeds `threshold`; `antialias` spares anti-aliased edges.
    Tolerant { threshold: f32, antialias: bool },
    /// A viewer could see it, by Yee's model.
    Perceptual { fov: f32, gamma: f32, luminance: f32, colour_factor: f32 },
    /// It differs, and so do the drawings, by more than `tolerance` points. A file with no
    /// drawing breaks its pair, unless `or_exact` lets every pixel count instead.
    Drawing { tolerance: f32, or_exact: bool },
}

impl Default for Metric {
    fn default() -> Self {
        Self::Exact { delta: 0.0 }
    }
}

/// How a difference image shows a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// Red on a faded copy of the control; amber where a change does not count.
    #[default]
    Highlight,
    /// The size of the difference in each channel.
    Absolute,
    /// The bits that differ in each channel.
    Xor,
}
