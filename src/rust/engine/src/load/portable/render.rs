//! Turns a scene into pixels, as R's cairo devices would paint it.

use std::sync::Arc;

use hayro::vello_cpu::peniko::{
    self, BlendMode, ImageQuality, ImageSampler, InterpolationAlphaSpace,
};
use hayro::vello_cpu::{Image as ImagePaint, ImageSource, Mask, PaintType, Pixmap, RenderContext};
use rustc_hash::FxHashMap;

use super::compose::{self, Method};
use super::scene::{
    Budget, Clip, Content, Definition, Extend, Fill, Gradient, Id, Image, Line, Mark, Pen, Scene,
    Section, Shape, Window, wrong_reference,
};
use crate::drawing::geometry::{Affine, BezPath, Circle, Rect, Shape as _, Stroke};
use crate::load::canvas::{BATCH, Canvas, fill_rule, solid};
use crate::pixels::Size;
use crate::{Result, limits};

/// How far a flattened curve may stray, in points.
const ACCURACY: f64 = 0.01;

/// The page as premultiplied RGBA, at `scale` pixels to the point.
pub fn render(scene: &Scene, size: Size, scale: f64) -> Result<Vec<u8>> {
    let mut renderer = Renderer { scene, budget: Budget::default(), tiles: FxHashMap::default() };
    let mut canvas = Canvas::new(size, Affine::scale(scale))?;
    renderer.paint(&scene.content, &mut canvas)?;
    Ok(canvas.finish().data_as_u8_slice().to_vec())
}

impl Canvas {
    /// Fills the canvas with pixels of its own size.
    fn cover(&mut self, pixels: Pixmap) {
        let area = Rect::new(0.0, 0.0, pixels.width().into(), pixels.height().into());
        self.context.reset_transform();
        self.context.set_paint(image_paint(Arc::new(pixels), peniko::Extend::Pad, false));
        self.context.fill_rect(&area);
        self.context.set_transform(self.transform);
    }
}

/// A window, ready for one canvas.
struct Stencil {
    clip: Option<(BezPath, bool)>,
    mask: Option<Mask>,
}

impl Stencil {
    fn apply<T>(&self, canvas: &mut Canvas, draw: impl FnOnce(&mut Canvas) -> T) -> T {
        canvas.context.set_transform(canvas.transform);
        if let Some((path, even_odd)) = &self.clip {
            canvas.context.set_fill_rule(fill_rule(*even_odd));
            canvas.context.push_clip_path(path);
        }
        if let Some(mask) = &self.mask {
            canvas.context.set_mask(mask.clone());
        }
        let drawn = draw(canvas);
        canvas.context.reset_mask();
        if self.clip.is_some() {
            canvas.context.pop_clip();
        }
        drawn
    }
}

struct Renderer<'a> {
    scene: &'a Scene,
    budget: Budget,
    /// By their definition, and their width and height in pixels.
    tiles: FxHashMap<(Id, usize, usize), Arc<Pixmap>>,
}

impl Renderer<'_> {
    fn paint(&mut self, content: &Content, canvas: &mut Canvas) -> Result<()> {
        for Section { window, marks } in &content.0 {
            let stencil = self.stencil(*window, canvas)?;
            for batch in marks.chunks(BATCH) {
                stencil.apply(canvas, |canvas| self.marks(batch, canvas))?;
                canvas.waiting += batch.len();
                if canvas.waiting >= BATCH {
                    canvas.flush();
                }
            }
        }
        Ok(())
    }

    fn marks(&mut self, marks: &[Mark], canvas: &mut Canvas) -> Result<()> {
        marks.iter().try_for_each(|mark| self.mark(&mark.shape, &mark.pen, canvas))
    }

    /// A definition's content, on a canvas of its own.
    fn apart(&mut self, content: &Content, size: Size, transform: Affine) -> Result<Pixmap> {
        let mut canvas = Canvas::new(size, transform)?;
        self.budget.enter(content)?;
        self.paint(content, &mut canvas)?;
        self.budget.leave();
        Ok(canvas.finish())
    }

    fn stencil(&mut self, window: Window, canvas: &Canvas) -> Result<Stencil> {
        let clip = window.clip.map(|clip| match clip {
            Clip::Rectangle(area) => Ok((area.to_path(0.0), false)),
            Clip::Path(id) => match &self.scene.definitions[id] {
                Definition::ClipPath { path, even_odd } => Ok((path.outline.clone(), *even_odd)),
                _ => Err(wrong_reference()),
            },
        });
        let mask = window.mask.map(|id| match &self.scene.definitions[id] {
            Definition::Mask { by_luminance, content } => {
                let pixels = self.apart(content, canvas.size, canvas.transform)?;
                Ok(if *by_luminance {
                    Mask::new_luminance(&pixels)
                } else {
                    Mask::new_alpha(&pixels)
                })
            }
            _ => Err(wrong_reference()),
        });
        Ok(Stencil { clip: clip.transpose()?, mask: mask.transpose()? })
    }

    fn mark(&mut self, shape: &Shape, pen: &Pen, canvas: &mut Canvas) -> Result<()> {
        let outline = match shape {
            Shape::Image(image) => return paint_image(image, canvas),
            Shape::Use(id, place) => match &self.scene.definitions[*id] {
                Definition::Glyph(glyph) => **place * &glyph.outline,
                group => {
                    let pixels = self.group(group, canvas.size, canvas.transform * **place)?;
                    canvas.cover(pixels);
                    return Ok(());
                }
            },
            _ => shape.outline(),
        };
        if let Some(fill) = pen.fill {
            self.fill(&outline, fill, pen.even_odd, canvas)?;
        }
        pen.line.as_ref().map_or(Ok(()), |line| stroke(shape, &outline, line, &mut canvas.context))
    }

    fn fill(
        &mut self,
        outline: &BezPath,
        fill: Fill,
        even_odd: bool,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let mut only_within = None;
        match fill {
            Fill::Colour(colour) => canvas.context.set_paint(solid(colour)),
            Fill::Pattern(id) => match &self.scene.definitions[id] {
                Definition::Gradient(gradient) => {
                    canvas.context.set_paint(gradient_paint(gradient))
                }
                Definition::Tiling { tile, .. } if tile.is_zero_area() => return Ok(()),
                Definition::Tiling { tile, extend, content } => {
                    self.set_tile(id, *tile, *extend, content, canvas)?;
                    only_within = (*extend == Extend::None).then_some(tile);
                }
                _ => return Err(wrong_reference()),
            },
        }
        let context = &mut canvas.context;
        if let Some(tile) = only_within {
            context.push_clip_rect(tile);
        }
        context.set_fill_rule(fill_rule(even_odd));
        context.fill_path(outline);
        context.reset_paint_transform();
        if only_within.is_some() {
            context.pop_clip();
        }
        Ok(())
    }

    fn set_tile(
        &mut self,
        id: Id,
        tile: Rect,
        extend: Extend,
        content: &Content,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let scale = canvas.transform.determinant().abs().sqrt();
        let [width, height] =
            [tile.width(), tile.height()].map(|side| (side * scale).ceil().max(1.0));
        let size = Size { width: width as usize, height: height as usize };
        limits::TILE_PIXELS.check(size.width.saturating_mul(size.height))?;
        let to_pixels = Affine::scale_non_uniform(width / tile.width(), height / tile.height())
            * Affine::translate(-tile.origin().to_vec2());
        let key = (id, size.width, size.height);
        if !self.tiles.contains_key(&key) {
            let pixels = self.apart(content, size, to_pixels)?;
            self.tiles.insert(key, Arc::new(pixels));
        }
        canvas.context.set_paint(image_paint(self.tiles[&key].clone(), spread(extend), true));
        canvas.context.set_paint_transform(to_pixels.inverse());
        Ok(())
    }

    fn group(&mut self, group: &Definition, size: Size, transform: Affine) -> Result<Pixmap> {
        let Definition::Group { operator, destination, source } = group else {
            return Err(wrong_reference());
        };
        let mut canvas = Canvas::new(size, transform)?;
        let mut below = self.apart(destination, size, transform)?;
        self.budget.enter(source)?;
        match compose::method(*operator) {
            Method::Blend(mode) => {
                canvas.cover(below);
                self.blend(source, mode, &mut canvas)?;
                below = canvas.finish();
            }
            Method::Weigh(weights) => {
                for section in &source.0 {
                    self.weigh(section, weights, &mut below, &mut canvas)?;
                }
            }
        }
        self.budget.leave();
        Ok(below)
    }

    fn blend(&mut self, source: &Content, mode: BlendMode, canvas: &mut Canvas) -> Result<()> {
        canvas.context.set_blend_mode(mode);
        source.0.iter().try_for_each(|Section { window, marks }| {
            self.stencil(*window, canvas)?.apply(canvas, |canvas| self.marks(marks, canvas))
        })
    }

    /// Combines each fill and each stroke with `below`, everywhere within their clip.
    fn weigh(
        &mut self,
        section: &Section,
        weights: compose::Weights,
        below: &mut Pixmap,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let Stencil { clip, mask } = self.stencil(section.window, canvas)?;
        let reach = clip.map(|(path, even_odd)| {
            canvas.context.set_transform(canvas.transform);
            self.fill(&path, Fill::Colour([255; 4]), even_odd, canvas)?;
            canvas.flush();
            Ok::<_, crate::Error>(Mask::new_alpha(&canvas.painted))
        });
        let (reach, stencil) = (reach.transpose()?, Stencil { clip: None, mask });
        for Mark { shape, pen } in &section.marks {
            let fill = Pen { line: None, ..**pen };
            let line = Pen { line: pen.line.clone(), ..Pen::default() };
            let parts = match (&fill.fill, &line.line) {
                (Some(_), Some(_)) => vec![&fill, &line],
                _ => vec![&**pen],
            };
            for part in parts {
                canvas.painted = Pixmap::new(below.width(), below.height());
                stencil.apply(canvas, |canvas| self.mark(shape, part, canvas))?;
                canvas.flush();
                compose::weigh(&canvas.painted, below, weights, reach.as_ref());
            }
        }
        Ok(())
    }
}

fn stroke(
    shape: &Shape,
    outline: &BezPath,
    line: &Line,
    context: &mut RenderContext,
) -> Result<()> {
    context.set_paint(solid(line.colour));
    // A plot may have a million circles, and a ring is far quicker to fill than to stroke.
    if let (Shape::Circle(circle), []) = (shape, line.dashes.as_slice()) {
        let edge =
            |radius: f64| Shape::Circle(Circle::new(circle.center, radius.max(0.0))).outline();
        let mut ring = edge(circle.radius + line.width / 2.0);
        ring.extend(edge(circle.radius - line.width / 2.0));
        context.set_fill_rule(peniko::Fill::EvenOdd);
        context.fill_path(&ring);
        return Ok(());
    }
    if !line.dashes.is_empty() {
        limits::check_dashes(outline.perimeter(ACCURACY), &line.dashes)?;
    }
    let pen = Stroke::new(line.width).with_caps(line.cap).with_join(line.join);
    context.set_stroke(pen.with_miter_limit(line.mitre).with_dashes(0.0, &line.dashes));
    context.stroke_path(outline);
    Ok(())
}

fn paint_image(image: &Image, canvas: &mut Canvas) -> Result<()> {
    let (size, rgba) = image.decode()?;
    // The renderer takes at most 65,535 cells a side, and no page has pixels to show more.
    let steps = [size.width, size.height].map(|side| side.div_ceil(u16::MAX.into()));
    let (width, height) = (size.width.div_ceil(steps[0]), size.height.div_ceil(steps[1]));
    let mut pixels = Pixmap::new(width as u16, height as u16);
    let rows = rgba.as_chunks::<4>().0.chunks(size.width).step_by(steps[1]);
    let cells = rows.flat_map(|row| row.iter().step_by(steps[0]));
    for (pixel, cell) in pixels.data_mut().iter_mut().zip(cells) {
        *pixel = solid(*cell).premultiply().to_rgba8();
    }
    let context = &mut canvas.context;
    context.set_transform(canvas.transform * image.transform);
    context.set_paint(image_paint(Arc::new(pixels), peniko::Extend::Pad, image.interpolate));
    context.set_paint_transform(Affine::scale_non_uniform(steps[0] as f64, steps[1] as f64));
    context.fill_rect(&image.cells.to_rect());
    context.reset_paint_transform();
    context.set_transform(canvas.transform);
    Ok(())
}

fn image_paint(pixels: Arc<Pixmap>, extend: peniko::Extend, interpolate: bool) -> ImagePaint {
    let quality = if interpolate { ImageQuality::Medium } else { ImageQuality::Low };
    let sampler = ImageSampler { x_extend: extend, y_extend: extend, quality, alpha: 1.0 };
    ImagePaint { image: ImageSource::Pixmap(pixels), sampler }
}

fn gradient_paint(Gradient { start, end, radii, extend, stops }: &Gradient) -> PaintType {
    let mut colours: Vec<_> =
        stops.iter().map(|(at, colour)| (*at as f32, solid(*colour))).collect();
    // Padding with clear stops at both ends shows nothing beyond them.
    if let (Extend::None, Some(&(_, first)), Some(&(_, last))) =
        (extend, colours.first(), colours.last())
    {
        const EDGE: f32 = 1e-3;
        colours.iter_mut().for_each(|(at, _)| *at = at.clamp(EDGE, 1.0 - EDGE));
        colours.splice(..0, [(0.0, first.with_alpha(0.0)), (EDGE, first)]);
        colours.extend([(1.0 - EDGE, last), (1.0, last.with_alpha(0.0))]);
    }
    let shape = match radii {
        Some([from, to]) => {
            peniko::Gradient::new_two_point_radial(*start, *from as f32, *end, *to as f32)
        }
        None => peniko::Gradient::new_linear(*start, *end),
    };
    shape
        .with_extend(spread(*extend))
        .with_interpolation_alpha_space(InterpolationAlphaSpace::Unpremultiplied)
        .with_stops(colours.as_slice())
        .into()
}

fn spread(extend: Extend) -> peniko::Extend {
    match extend {
        Extend::Pad | Extend::None => peniko::Extend::Pad,
        Extend::Repeat => peniko::Extend::Repeat,
        Extend::Reflect => peniko::Extend::Reflect,
    }
}
