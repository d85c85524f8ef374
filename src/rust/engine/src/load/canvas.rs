//! Pixels that vello paints, a batch of marks at a time.

use hayro::vello_cpu::color::{AlphaColor, Srgb};
use hayro::vello_cpu::{
    Pixmap, RasterizerSettings, RenderContext, RenderSettings, Resources, TargetInit, peniko,
};

use crate::drawing::geometry::Affine;
use crate::pixels::Size;
use crate::{Result, limits};

/// The renderer holds what it is given until it paints, so it is given this many marks at a time.
pub const BATCH: usize = 10_000;

pub struct Canvas {
    pub size: Size,
    /// From the scene's points to these pixels.
    pub transform: Affine,
    pub context: RenderContext,
    pub painted: Pixmap,
    pub waiting: usize,
}

impl Canvas {
    pub fn new(size: Size, transform: Affine) -> Result<Self> {
        limits::VECTOR_SIDE.check(size.width.max(size.height))?;
        size.check_room(8)?;
        let (width, height) = (size.width as u16, size.height as u16);
        let (context, painted) = (context(width, height), Pixmap::new(width, height));
        Ok(Self { size, transform, context, painted, waiting: 0 })
    }

    pub fn flush(&mut self) {
        let over = RasterizerSettings { target_init: TargetInit::SrcOver, ..Default::default() };
        self.context.flush();
        self.context.render_with(&mut self.painted, &mut Resources::new(), over);
        self.context.reset();
        self.waiting = 0;
    }

    pub fn finish(mut self) -> Pixmap {
        self.flush();
        self.painted
    }
}

/// vello's AVX-512 code has a masked load in its innermost loop. That is five times as slow on some
/// processors whenever the constant that it skips has not been paged in, so this stops at AVX2.
pub fn context(width: u16, height: u16) -> RenderContext {
    let settings = RenderSettings::default();
    #[cfg(target_arch = "x86_64")]
    let settings = RenderSettings {
        level: settings.level.as_avx2().map_or(settings.level, hayro::vello_cpu::Level::Avx2),
        ..settings
    };
    RenderContext::new_with(width, height, settings)
}

pub fn solid([red, green, blue, alpha]: [u8; 4]) -> AlphaColor<Srgb> {
    AlphaColor::from_rgba8(red, green, blue, alpha)
}

pub fn fill_rule(even_odd: bool) -> peniko::Fill {
    if even_odd { peniko::Fill::EvenOdd } else { peniko::Fill::NonZero }
}
