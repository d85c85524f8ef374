//! The compositing operators of a group, after Porter and Duff (1984).

use hayro::vello_cpu::peniko::{BlendMode, Compose, Mix};
use hayro::vello_cpu::{Mask, Pixmap};

use super::scene::Operator;

/// From the alphas of a source pixel and of the one below it, the share of each in the result.
pub type Weights = fn(f32, f32) -> [f32; 2];

pub enum Method {
    /// The renderer applies it, where a mark has ink.
    Blend(BlendMode),
    /// It acts beyond a mark's ink, or the renderer lacks it.
    Weigh(Weights),
}

pub fn method(operator: Operator) -> Method {
    let compose = |compose: Compose| Method::Blend(compose.into());
    let mix = |mix: Mix| Method::Blend(mix.into());
    match operator {
        Operator::In => Method::Weigh(|_, below| [below, 0.0]),
        Operator::Out => Method::Weigh(|_, below| [1.0 - below, 0.0]),
        Operator::DestIn => Method::Weigh(|source, _| [0.0, source]),
        Operator::DestAtop => Method::Weigh(|source, below| [1.0 - below, source]),
        Operator::Saturate => {
            Method::Weigh(|source, below| [((1.0 - below) / source).min(1.0), 1.0])
        }
        Operator::Clear => compose(Compose::Clear),
        Operator::Source => compose(Compose::Copy),
        Operator::Over => compose(Compose::SrcOver),
        Operator::Atop => compose(Compose::SrcAtop),
        Operator::Dest => compose(Compose::Dest),
        Operator::DestOver => compose(Compose::DestOver),
        Operator::DestOut => compose(Compose::DestOut),
        Operator::Xor => compose(Compose::Xor),
        Operator::Add => compose(Compose::Plus),
        Operator::Multiply => mix(Mix::Multiply),
        Operator::Screen => mix(Mix::Screen),
        Operator::Overlay => mix(Mix::Overlay),
        Operator::Darken => mix(Mix::Darken),
        Operator::Lighten => mix(Mix::Lighten),
        Operator::ColourDodge => mix(Mix::ColorDodge),
        Operator::ColourBurn => mix(Mix::ColorBurn),
        Operator::HardLight => mix(Mix::HardLight),
        Operator::SoftLight => mix(Mix::SoftLight),
        Operator::Difference => mix(Mix::Difference),
        Operator::Exclusion => mix(Mix::Exclusion),
    }
}

/// Replaces `below` by its weighted sum with `source`, as far as `reach` covers each pixel.
pub fn weigh(source: &Pixmap, below: &mut Pixmap, weights: Weights, reach: Option<&Mask>) {
    let width = usize::from(source.width());
    let above = source.data_as_u8_slice().as_chunks::<4>().0;
    let pixels = below.data_as_u8_slice_mut().as_chunks_mut::<4>().0.iter_mut().zip(above);
    for (i, (below, above)) in pixels.enumerate() {
        let share = |level: u8| f32::from(level) / 255.0;
        let covered =
            reach.map_or(1.0, |reach| share(reach.sample((i % width) as u16, (i / width) as u16)));
        let [upper, lower] = weights(share(above[3]), share(below[3]));
        for (channel, above) in below.iter_mut().zip(above) {
            let (old, new) = (f32::from(*channel), f32::from(*above));
            *channel = (old + covered * (upper * new + lower * old - old) + 0.5) as u8;
        }
    }
    below.set_may_have_transparency(true);
}
