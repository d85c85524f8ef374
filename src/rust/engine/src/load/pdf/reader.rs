//! Reads a PDF page as a drawing, by standing in for hayro's renderer.

use crate::drawing::geometry::{Affine, BezPath, Point, Rect, Shape};
use hayro::hayro_interpret::font::{Glyph, GlyphId, GlyphRun, PositionedGlyph};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::pattern::{Pattern, ShadingPattern};
use hayro::hayro_interpret::shading::ShadingType;
use hayro::hayro_interpret::{
    self as interpret, BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps,
    FillRule, Image, ImageData, ImageDrawProps, InterpreterCache, InterpreterSettings, SoftMask,
    TransformExt,
};
use hayro_syntax::page::Page;

use super::operators::FontNames;
use crate::drawing::{Builder, Cells, Drawing, Letter, Paint, Stroke, Style, digest};

/// Colours sampled along a gradient: more than any page has pixels to show.
const GRADIENT_SAMPLES: usize = 2048;

pub fn read(page: &Page, settings: &InterpreterSettings) -> Drawing {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let cache = InterpreterCache::new();
    let transform = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, &cache, page.xref(), settings.clone());
    let mut reader = Reader::new(Builder::new(bounds), FontNames::of(page));
    interpret::interpret_page(page, &mut context, &mut reader);
    reader.builder.finish()
}

struct Reader {
    builder: Builder,
    font_names: FontNames,
    /// The mask and blend mode in force, which are noted only when they change.
    compositing: (Option<u128>, BlendMode),
    /// The last pattern read. Shapes that share one come in runs.
    pattern: Option<(u128, Paint)>,
}

impl Reader {
    fn new(builder: Builder, font_names: FontNames) -> Self {
        Self { builder, font_names, compositing: (None, BlendMode::Normal), pattern: None }
    }

    fn composite(&mut self, mask: Option<&SoftMask>, blend: BlendMode) {
        let wanted = (mask.map(SoftMask::cache_key), blend);
        if wanted.1 != self.compositing.1 {
            self.builder.effect("blend mode", format!("{blend:?}"));
        }
        if wanted.0 != self.compositing.0 {
            self.mask(mask);
        }
        self.compositing = wanted;
    }

    fn mask(&mut self, mask: Option<&SoftMask>) {
        let Some(mask) = mask else {
            return self.builder.effect("mask", "none".into());
        };
        let curve = mask.transfer_function().map(|curve| {
            let mut levels: Vec<u8> = (0..=255).collect();
            curve.apply_to(&mut levels);
            digest(&levels)
        });
        let backdrop = mask.background_color().to_rgba().to_rgba8();
        let mut inner = Self::new(self.builder.blank(), FontNames::default());
        mask.interpret(&mut inner);
        self.builder.nested(
            "mask",
            format!("{:?} {:04x}", mask.mask_type(), digest(&(backdrop, curve)) >> 32),
            inner.builder,
        );
    }

    fn paint(&mut self, paint: &interpret::Paint) -> Paint {
        let pattern = match paint {
            interpret::Paint::Color(colour) => return Paint::Solid(colour.to_rgba().to_rgba8()),
            interpret::Paint::Pattern(pattern) => pattern,
        };
        let key = pattern.cache_key();
        if let Some((_, paint)) = self.pattern.as_ref().filter(|(last, _)| *last == key) {
            return paint.clone();
        }
        let paint = match pattern.as_ref() {
            Pattern::Shading(shading) => gradient(shading, self.builder.page()),
            Pattern::Tiling(tiling) => {
                let mut tile = Self::new(Builder::new(tiling.bbox), FontNames::default());
                tiling.interpret(&mut tile, Affine::IDENTITY);
                let step = Point::new(tiling.x_step.into(), tiling.y_step.into());
                Paint::tiles(tile.builder, tiling.matrix, step, tiling.opacity)
            }
        };
        self.pattern = Some((key, paint.clone()));
        paint
    }

    fn style(&mut self, props: &DrawProps, mode: &DrawMode) -> Style {
        self.composite(props.soft_mask.as_ref(), props.blend_mode);
        let paint = self.paint(&props.paint);
        let (rule, line) = match mode {
            DrawMode::Fill(rule) => (Some(rule), None),
            DrawMode::Stroke(line) => (None, Some(line)),
            DrawMode::FillAndStroke(rule, line) => (Some(rule), Some(line)),
            DrawMode::Invisible => (None, None),
        };
        let stroke = line.map(|line| Stroke {
            paint: paint.clone(),
            width: line.line_width,
            cap: line.line_cap,
            join: line.line_join,
            miter_limit: line.miter_limit,
            dashes: line.dash_array.to_vec(),
            dash_offset: line.dash_offset,
            ..Stroke::default()
        });
        Style { fill: rule.map(|_| paint), even_odd: rule == Some(&FillRule::EvenOdd), stroke }
    }
}

fn gradient(pattern: &ShadingPattern, page: Rect) -> Paint {
    let shading = &pattern.shading;
    let (ShadingType::RadialAxial { coords, domain, function, extend, axial }, None) =
        (shading.shading_type.as_ref(), &pattern.transfer_function)
    else {
        let scale = (1024.0 / page.width().max(page.height())) as f32;
        return Paint::pattern(
            "gradient",
            &pattern.encode().render_texture(page, scale).data,
            Vec::new(),
        );
    };
    let colour =
        |components: &[f32]| shading.color_space.to_rgba(components, pattern.opacity).to_rgba8();
    let mut components = vec![0.0; function.num_outputs()];
    let colours: Vec<_> = (0..=GRADIENT_SAMPLES)
        .map(|i| domain[0] + (domain[1] - domain[0]) * i as f32 / GRADIENT_SAMPLES as f32)
        .map(|t| function.eval(&[t], &mut components).map(|()| colour(&components)))
        .collect();
    let [a, b, c, d, e, f] = coords.map(f64::from);
    let mut anchors = if *axial {
        // The third point follows a skew, which tilts the bands of colour.
        vec![(a, b), (c, d), (a + b - d, b + c - a)]
    } else {
        vec![(a, b), (a + c, b), (d, e), (d + f, e), (d, e + f)]
    }
    .into_iter()
    .map(|point| pattern.matrix * Point::from(point))
    .collect::<Vec<_>>();
    if let Some(bounds) = shading.clip_path.as_ref().map(Shape::bounding_box) {
        anchors.extend([bounds.origin(), Point::new(bounds.x1, bounds.y1)]);
    }
    Paint::pattern(
        "gradient",
        &(colours, extend, shading.background.as_deref().map(colour)),
        anchors,
    )
}

fn letter(glyph: &PositionedGlyph, transform: Affine, font: &str) -> Letter {
    let known = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => Some(letter.to_string()),
        Some(BfString::String(letters)) => Some(letters),
        // R's CID fonts use UCS-2 codes, and name no mapping.
        None => {
            char::from_u32(glyph.char_code()).filter(|_| glyph.char_code() > 0xFF).map(String::from)
        }
    };
    let text = known.unwrap_or_else(|| format!("<{:X}>", glyph.char_code()));
    let (shape, advance, unrendered) = match &**glyph {
        Glyph::Outline(glyph) => {
            let outline = glyph.outline();
            let missing = glyph.glyph_id() == GlyphId::NOTDEF || outline.is_empty();
            (Letter::shape_of(&outline), glyph.advance_width(), missing && !text.trim().is_empty())
        }
        Glyph::Type3(_) => (0, None, false),
    };
    Letter {
        text,
        font: font.to_owned(),
        shape,
        transform: transform * glyph.transform() * Affine::scale(1000.0),
        advance: f64::from(advance.unwrap_or(1000.0)) / 1000.0,
        unrendered,
    }
}

impl<'a> Device<'a> for Reader {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let style = self.style(&props, mode);
        self.builder.path(path.iter(), props.transform, style);
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let style = self.style(&props, mode);
        let Some(Glyph::Outline(first)) = run.glyphs().first().map(|glyph| &**glyph) else {
            // A Type 3 glyph is a small drawing of its own.
            for glyph in run.glyphs().iter().filter(|_| !matches!(mode, DrawMode::Invisible)) {
                if let Glyph::Type3(shapes) = &**glyph {
                    shapes.interpret(self, props.transform, glyph.transform(), &props.paint);
                }
            }
            return;
        };
        let shown: Vec<_> = run.glyphs().iter().map(|glyph| glyph.char_code() as u8).collect();
        let embedded = first.font_data().and_then(|font| font.postscript_name);
        let name = embedded.or_else(|| self.font_names.next(&shown)).unwrap_or_default();
        // A subset's name starts with six letters that vary from run to run.
        let name = name
            .split_once('+')
            .filter(|(tag, _)| tag.len() == 6)
            .map_or(name.as_str(), |(_, name)| name);
        let letters = run.glyphs().iter().map(|glyph| letter(glyph, props.transform, name));
        self.builder.text(letters, style, props.transform);
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.composite(props.soft_mask.as_ref(), props.blend_mode);
        let bounds = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let mut content = (Cells::default(), None);
        match image {
            Image::Raster(raster) => raster.with_rgba(
                |colours, alpha| {
                    let (ImageData::Rgb(interpret::RgbData { data, .. })
                    | ImageData::Luma(interpret::LumaData { data, .. })) = &colours;
                    let alpha = alpha.filter(|alpha| alpha.data.iter().any(|&a| a != 255));
                    let (alpha_width, alpha) = alpha.map(|a| (a.width, a.data)).unwrap_or_default();
                    let layout = (colours.width(), data.len(), alpha_width, colours.interpolate());
                    content.0 = Cells::new(&layout, [&data[..], &alpha].concat());
                },
                None,
            ),
            Image::Stencil(stencil) => stencil.with_stencil(
                |shape, paint| {
                    content = (
                        Cells::new(&(shape.width, shape.interpolate), shape.data),
                        Some(self.paint(paint)),
                    )
                },
                None,
            ),
        }
        self.builder.image(content.0, content.1, bounds, props.transform);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.builder.push_clip(clip.path.iter(), clip.fill == FillRule::EvenOdd);
    }

    fn pop_clip(&mut self) {
        self.builder.pop_clip();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        isolated: bool,
        knockout: bool,
    ) {
        self.builder
            .effect("group", format!("opacity {opacity:.3}, {blend:?}, isolated {isolated}"));
        if knockout {
            self.builder.unrendered("knockout group".into());
        }
        if mask.is_some() {
            self.mask(mask.as_ref());
        }
    }

    fn pop_transparency_group(&mut self) {
        self.builder.effect("group", "end".into());
    }
}
