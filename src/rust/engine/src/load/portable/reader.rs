//! Reads a scene as a drawing, the form in which pages are compared and explained.

use super::scene::{
    Budget, Clip, Content, Definition, Fill, FontGlyph, Gradient, Id, Mark, Path, Pen, Scene,
    Section, Shape, wrong_reference,
};
use super::text::Text;
use crate::Result;
use crate::drawing::geometry::{Affine, Point, Rect, Shape as _, Vec2};
use crate::drawing::{Builder, Cells, Drawing, Letter, Paint, Stroke, Style, digest};
use crate::load::fonts::Face;

pub fn read(scene: &Scene) -> Result<Drawing> {
    let mut builder = Builder::new(scene.page());
    let mut reader = Reader { scene, budget: Budget::default(), pattern: None };
    reader.content(&scene.content, Affine::IDENTITY, &mut builder)?;
    Ok(builder.finish())
}

struct Reader<'a> {
    scene: &'a Scene,
    budget: Budget,
    /// The last pattern read. Shapes that share one come in runs.
    pattern: Option<((Id, Affine), Paint)>,
}

impl Reader<'_> {
    fn content(
        &mut self,
        content: &Content,
        transform: Affine,
        builder: &mut Builder,
    ) -> Result<()> {
        for Section { window, marks } in &content.0 {
            if let Some(mask) = window.mask {
                self.mask(mask, transform, builder)?;
            }
            if let Some(clip) = window.clip {
                self.clip(clip, transform, builder)?;
            }
            marks.iter().try_for_each(|mark| self.mark(mark, transform, builder))?;
            if window.clip.is_some() {
                builder.pop_clip();
            }
            if window.mask.is_some() {
                builder.effect("mask", "none".into());
            }
        }
        Ok(())
    }

    fn defined(
        &mut self,
        content: &Content,
        transform: Affine,
        builder: &mut Builder,
    ) -> Result<()> {
        self.budget.enter(content)?;
        self.content(content, transform, builder)?;
        self.budget.leave();
        Ok(())
    }

    fn mask(&mut self, id: Id, transform: Affine, builder: &mut Builder) -> Result<()> {
        let Definition::Mask { by_luminance, content } = &self.scene.definitions[id] else {
            return Err(wrong_reference());
        };
        let mut shapes = builder.blank();
        self.defined(content, transform, &mut shapes)?;
        builder.nested("mask", if *by_luminance { "luminance" } else { "alpha" }.into(), shapes);
        Ok(())
    }

    fn clip(&self, clip: Clip, transform: Affine, builder: &mut Builder) -> Result<()> {
        match clip {
            Clip::Rectangle(area) => {
                builder.push_clip((transform * area.to_path(0.0)).iter(), false)
            }
            Clip::Path(id) => {
                let Definition::ClipPath { path, even_odd } = &self.scene.definitions[id] else {
                    return Err(wrong_reference());
                };
                note_label(path, builder);
                builder.push_clip((transform * &path.outline).iter(), *even_odd);
            }
        }
        Ok(())
    }

    fn mark(
        &mut self,
        Mark { shape, pen }: &Mark,
        transform: Affine,
        builder: &mut Builder,
    ) -> Result<()> {
        let style = self.style(pen, transform)?;
        match shape {
            Shape::Circle(_) | Shape::Rectangle(_) => {
                builder.path(shape.outline().iter(), transform, style)
            }
            Shape::Path(path) => {
                note_label(path, builder);
                builder.path(path.outline.iter(), transform, style);
            }
            Shape::Text(text) => builder.text(letters(text, transform), style, transform),
            Shape::Image(image) => {
                let (size, rgba) = image.decode()?;
                let cells = Cells::new(&(size.width, image.interpolate), rgba);
                builder.image(cells, None, image.cells.to_rect(), transform * image.transform);
            }
            Shape::Use(id, place) => match &self.scene.definitions[*id] {
                Definition::Glyph(glyph) => {
                    builder.text(
                        std::iter::once(letter(glyph, transform * **place)),
                        style,
                        transform,
                    );
                }
                Definition::Group { operator, destination, source } => {
                    // Such a mark clears the destination even if it lies outside the page.
                    let marks = if operator.is_unbounded() { source.marks().count() } else { 0 };
                    builder.effect("group", "start".into());
                    self.defined(destination, transform * **place, builder)?;
                    let count = if marks > 0 { format!(", {marks} shapes") } else { String::new() };
                    builder.effect("compositing operator", format!("{}{count}", operator.name()));
                    self.defined(source, transform * **place, builder)?;
                    builder.effect("group", "end".into());
                }
                _ => return Err(wrong_reference()),
            },
        }
        Ok(())
    }

    fn style(&mut self, pen: &Pen, transform: Affine) -> Result<Style> {
        let fill = match pen.fill {
            Some(Fill::Colour(colour)) => Some(Paint::Solid(colour)),
            Some(Fill::Pattern(id)) => Some(self.pattern(id, transform)?),
            None => None,
        };
        let stroke = pen.line.as_ref().map(|line| Stroke {
            paint: Paint::Solid(line.colour),
            width: line.width as f32,
            cap: line.cap,
            join: line.join,
            miter_limit: line.mitre as f32,
            dashes: line.dashes.iter().map(|&dash| dash as f32).collect(),
            ..Stroke::default()
        });
        Ok(Style { fill, even_odd: pen.even_odd, stroke })
    }

    fn pattern(&mut self, id: Id, transform: Affine) -> Result<Paint> {
        if let Some((_, paint)) = self.pattern.as_ref().filter(|(last, _)| *last == (id, transform))
        {
            return Ok(paint.clone());
        }
        let paint = match &self.scene.definitions[id] {
            Definition::Gradient(gradient) => gradient_paint(gradient, transform),
            Definition::Tiling { tile, extend, content } => {
                let origin = Affine::translate(tile.origin().to_vec2());
                let mut shapes = Builder::new(Rect::from_origin_size(Point::ZERO, tile.size()));
                shapes.effect("extend", extend.name().into());
                self.defined(content, origin.inverse(), &mut shapes)?;
                Paint::tiles(shapes, transform * origin, tile.size().to_vec2().to_point(), 1.0)
            }
            _ => return Err(wrong_reference()),
        };
        self.pattern = Some(((id, transform), paint.clone()));
        Ok(paint)
    }
}

fn note_label(path: &Path, builder: &mut Builder) {
    if !path.label.is_empty() {
        builder.unrendered_effect("outlined text", path.label.trim_end().into());
    }
}

fn gradient_paint(
    Gradient { start, end, radii, extend, stops }: &Gradient,
    transform: Affine,
) -> Paint {
    // The further points follow a skew or a stretch.
    let anchors = match radii {
        Some([from, to]) => {
            vec![
                *start,
                *start + Vec2::new(*from, 0.0),
                *end,
                *end + Vec2::new(*to, 0.0),
                *end + Vec2::new(0.0, *to),
            ]
        }
        None => vec![*start, *end, *start + (*end - *start).turn_90()],
    };
    let stops: Vec<_> =
        stops.iter().map(|(at, colour)| ((at * 1e5).round() as i64, colour)).collect();
    Paint::pattern(
        "gradient",
        &(stops, extend.name()),
        anchors.into_iter().map(|point| transform * point).collect(),
    )
}

fn letters(text: &Text, transform: Affine) -> impl Iterator<Item = Letter> {
    let (font, face) = (text.font_name(), text.face);
    text.letters().map(move |(letter, glyph, place)| Letter {
        text: letter.into(),
        font: font.clone(),
        shape: digest(&(face, letter)),
        transform: transform * place * Affine::scale(Face::UNITS_PER_EM),
        advance: glyph.width / Face::UNITS_PER_EM,
        unrendered: glyph.is_missing(),
    })
}

fn letter(glyph: &FontGlyph, transform: Affine) -> Letter {
    Letter {
        text: glyph.text.clone(),
        font: glyph.font.clone(),
        shape: Letter::shape_of(&glyph.outline),
        transform: transform * Affine::scale(Face::UNITS_PER_EM),
        advance: glyph.width / Face::UNITS_PER_EM,
        unrendered: glyph.outline.is_empty() && !glyph.text.trim().is_empty(),
    }
}
