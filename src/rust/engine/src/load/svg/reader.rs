//! Reads resvg's tree as a drawing.

use crate::drawing::geometry::{
    Affine, Cap, Join, ParamCurve, PathEl, PathSeg, Point, Rect, segments,
};
use resvg::tiny_skia::{self, PathSegment};
use resvg::usvg::{self, Group, ImageKind, Node};

use crate::drawing::{Builder, Cells, Drawing, Letter, Paint, Stroke, Style, digest};
use crate::load::fonts::Face;

const EVERYWHERE: Rect = Rect::new(-1e6, -1e6, 1e6, 1e6);

pub fn read(tree: &usvg::Tree) -> Drawing {
    let mut builder =
        Builder::new(Rect::new(0.0, 0.0, tree.size().width().into(), tree.size().height().into()));
    read_group(&mut builder, tree.root(), Affine::IDENTITY);
    builder.finish()
}

fn read_group(builder: &mut Builder, group: &Group, outer: Affine) {
    let transform = outer * affine(group.transform());
    let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path());
    clips.clone().for_each(|clip| push_clip(builder, clip, transform));
    let is_layer = group.opacity().get() < 1.0
        || group.blend_mode() != usvg::BlendMode::Normal
        || group.isolate()
        || group.mask().is_some()
        || !group.filters().is_empty();
    if is_layer {
        begin_layer(builder, group, transform);
    }
    for node in group.children() {
        match node {
            Node::Group(inner) if inner.filters().is_empty() => {
                read_group(builder, inner, transform)
            }
            Node::Group(inner) => {
                // A filter can bring anything into view, so nothing in it counts as clipped away.
                let mut all = Builder::new(EVERYWHERE);
                read_group(&mut all, inner, transform);
                node.subroots(|source| read_group(&mut all, source, transform));
                builder.filtered(all);
            }
            Node::Path(path) => read_path(builder, path, transform),
            Node::Text(text) => read_text(builder, text, transform),
            Node::Image(image) => read_image(builder, image, transform),
        }
    }
    if is_layer {
        builder.effect("group", "end".into());
    }
    clips.for_each(|_| builder.pop_clip());
}

fn push_clip(builder: &mut Builder, clip: &usvg::ClipPath, transform: Affine) {
    let transform = transform * affine(clip.transform());
    if let [Node::Path(path)] = clip.root().children()
        && path.is_visible()
    {
        let even_odd = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
        builder.push_clip(elements(path.data()).map(|element| transform * element), even_odd);
    } else {
        let mut shapes = builder.blank();
        read_group(&mut shapes, clip.root(), transform);
        builder.push_clip_of(shapes);
    }
}

fn begin_layer(builder: &mut Builder, group: &Group, transform: Affine) {
    builder
        .effect("group", format!("opacity {:.3}, {}", group.opacity().get(), group.blend_mode()));
    for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
        let mut shapes = builder.blank();
        let area = tiny_skia::PathBuilder::from_rect(mask.rect().to_rect());
        shapes.push_clip(elements(&area).map(|element| transform * element), false);
        read_group(&mut shapes, mask.root(), transform);
        builder.nested("mask", format!("{:?}", mask.kind()), shapes);
    }
    for filter in group.filters() {
        // Its description holds every parameter, and ids that change from run to run.
        let described = format!("{filter:?}");
        let words =
            described.split('"').enumerate().filter(|(i, _)| i % 2 == 0).map(|(_, words)| words);
        builder.effect(
            "filter",
            format!("{:x}", digest(&(words.collect::<String>(), format!("{transform:.3?}")))),
        );
    }
}

fn read_path(builder: &mut Builder, path: &usvg::Path, transform: Affine) {
    if !path.is_visible() {
        return;
    }
    let mut style = style(path.fill(), path.stroke(), transform);
    let ellipse = as_plain_ellipse(path.data());
    let data = ellipse.as_ref().unwrap_or(path.data());
    if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
        builder.path(
            elements(data),
            transform,
            Style { stroke: style.stroke.take(), ..Style::default() },
        );
    }
    builder.path(elements(data), transform, style);
}

/// usvg makes a circle of four curves or, when rounding tips an arc past a quarter turn,
/// of up to eight. This gives such a circle its usual four.
fn as_plain_ellipse(path: &tiny_skia::Path) -> Option<tiny_skia::Path> {
    use usvg::tiny_skia_path::PathVerb::{Close, Cubic, Move};
    const KAPPA: f32 = 0.552_284_8;
    let [Move, curves @ .., Close] = path.verbs() else { return None };
    if !(5..=8).contains(&curves.len()) || curves.iter().any(|verb| *verb != Cubic) {
        return None;
    }
    let bounds = path.bounds();
    let (rx, ry) = (bounds.width() / 2.0, bounds.height() / 2.0);
    let (cx, cy) = (bounds.left() + rx, bounds.top() + ry);
    let is_on_it =
        |p: Point| (((p.x as f32 - cx) / rx).hypot((p.y as f32 - cy) / ry) - 1.0).abs() < 5e-4;
    let samples = |curve: PathSeg| [0.0, 0.25, 0.5, 0.75].map(|t| curve.eval(t));
    if !segments(elements(path)).flat_map(samples).all(is_on_it)
        || (path.points()[0].y - cy).abs() > 0.01
    {
        return None;
    }
    let mut plain = tiny_skia::PathBuilder::new();
    plain.move_to(cx + rx, cy);
    for [(x, y), (to_x, to_y)] in [
        [(rx, 0.0), (0.0, ry)],
        [(0.0, ry), (-rx, 0.0)],
        [(-rx, 0.0), (0.0, -ry)],
        [(0.0, -ry), (rx, 0.0)],
    ] {
        let (first, second) =
            ((x + KAPPA * to_x, y + KAPPA * to_y), (to_x + KAPPA * x, to_y + KAPPA * y));
        plain.cubic_to(
            cx + first.0,
            cy + first.1,
            cx + second.0,
            cy + second.1,
            cx + to_x,
            cy + to_y,
        );
    }
    plain.close();
    plain.finish()
}

fn read_text(builder: &mut Builder, text: &usvg::Text, transform: Affine) {
    let fonts =
        text.chunks().iter().flat_map(|chunk| chunk.spans()).map(|span| font_name(span.font()));
    let mut fonts: Vec<_> = fonts.collect();
    fonts.dedup();
    let font = fonts.join(" + ");
    for span in text.layouted().iter().filter(|span| span.visible) {
        let letters = span.positioned_glyphs.iter().map(|glyph| {
            let metrics = glyph
                .text
                .chars()
                .next()
                .and_then(|letter| Face(glyph.font.0 as usize).glyph(letter));
            Letter {
                text: glyph.text.clone(),
                font: font.clone(),
                shape: digest(&(glyph.font.0, glyph.id.0)),
                transform: transform
                    * affine(glyph.outline_transform())
                    * Affine::scale(Face::UNITS_PER_EM),
                advance: metrics.map_or(0.75, |(_, width)| f64::from(width) / 1000.0),
                unrendered: glyph.id.0 == 0,
            }
        });
        builder.text(
            letters,
            style(span.fill.as_ref(), span.stroke.as_ref(), transform),
            transform,
        );
        for line in [&span.underline, &span.overline, &span.line_through].into_iter().flatten() {
            read_path(builder, line, transform);
        }
    }
}

fn font_name(font: &usvg::Font) -> String {
    let families: Vec<_> =
        font.families().iter().map(|family| family.to_string().replace('"', "")).collect();
    let mut name = families.join(", ");
    if font.weight() != 400 {
        name += &format!(" weight {}", font.weight());
    }
    name += match font.style() {
        usvg::FontStyle::Normal => "",
        usvg::FontStyle::Italic => " italic",
        usvg::FontStyle::Oblique => " oblique",
    };
    if font.stretch() != usvg::FontStretch::Normal {
        name += &format!(" {:?}", font.stretch());
    }
    name
}

fn read_image(builder: &mut Builder, image: &usvg::Image, transform: Affine) {
    match image.kind() {
        _ if !image.is_visible() => {}
        ImageKind::SVG(tree) => read_group(builder, tree.root(), transform),
        ImageKind::JPEG(data)
        | ImageKind::PNG(data)
        | ImageKind::GIF(data)
        | ImageKind::WEBP(data) => {
            // By pixels, so that the encoder does not matter.
            let pixels = image::load_from_memory(data).map(|image| image.into_rgba8().into_raw());
            let undecoded = pixels.is_err().then(|| digest(data));
            let bounds =
                Rect::new(0.0, 0.0, image.size().width().into(), image.size().height().into());
            let layout = (undecoded, bounds.width() as u64, image.rendering_mode() as u8);
            builder.image(Cells::new(&layout, pixels.unwrap_or_default()), None, bounds, transform);
        }
    }
}

fn style(fill: Option<&usvg::Fill>, stroke: Option<&usvg::Stroke>, transform: Affine) -> Style {
    Style {
        fill: fill.map(|fill| paint(fill.paint(), fill.opacity(), transform)),
        even_odd: fill.is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd),
        stroke: stroke.map(|stroke| Stroke {
            paint: paint(stroke.paint(), stroke.opacity(), transform),
            width: stroke.width().get(),
            cap: match stroke.linecap() {
                usvg::LineCap::Butt => Cap::Butt,
                usvg::LineCap::Round => Cap::Round,
                usvg::LineCap::Square => Cap::Square,
            },
            join: match stroke.linejoin() {
                usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
                usvg::LineJoin::Round => Join::Round,
                usvg::LineJoin::Bevel => Join::Bevel,
            },
            miter_limit: stroke.miterlimit().get(),
            dashes: stroke.dasharray().unwrap_or_default().to_vec(),
            dash_offset: stroke.dashoffset(),
            ..Stroke::default()
        }),
    }
}

fn paint(paint: &usvg::Paint, opacity: usvg::Opacity, transform: Affine) -> Paint {
    let gradient = |base: &usvg::BaseGradient, anchors: &[(f32, f32)]| {
        let stops = base.stops().iter().map(|stop| {
            (
                (stop.offset().get() * 1e4).round() as u32,
                rgba(stop.color(), stop.opacity() * opacity),
            )
        });
        let place = transform * affine(base.transform());
        let anchors =
            anchors.iter().map(|&(x, y)| place * Point::new(x.into(), y.into())).collect();
        let modes = (base.spread_method() as u8, base.color_interpolation() as u8);
        Paint::pattern("gradient", &(stops.collect::<Vec<_>>(), modes), anchors)
    };
    match paint {
        usvg::Paint::Color(colour) => Paint::Solid(rgba(*colour, opacity)),
        usvg::Paint::LinearGradient(g) => {
            let across = (g.x1() + g.y1() - g.y2(), g.y1() + g.x2() - g.x1());
            gradient(g, &[(g.x1(), g.y1()), (g.x2(), g.y2()), across])
        }
        usvg::Paint::RadialGradient(g) => {
            let (x, y, radius) = (g.cx(), g.cy(), g.r().get());
            gradient(
                g,
                &[
                    (g.fx(), g.fy()),
                    (g.fx() + g.fr().get(), g.fy()),
                    (x, y),
                    (x + radius, y),
                    (x, y + radius),
                ],
            )
        }
        usvg::Paint::Pattern(pattern) => {
            let area = pattern.rect();
            let step = Point::new(area.width().into(), area.height().into());
            let mut tile = Builder::new(Rect::from_points(Point::ZERO, step));
            read_group(&mut tile, pattern.root(), Affine::IDENTITY);
            let origin = Affine::translate((f64::from(area.x()), f64::from(area.y())));
            Paint::tiles(
                tile,
                transform * affine(pattern.transform()) * origin,
                step,
                opacity.get(),
            )
        }
    }
}

pub fn rgba(colour: usvg::Color, opacity: usvg::Opacity) -> [u8; 4] {
    [colour.red, colour.green, colour.blue, opacity.to_u8()]
}

pub fn affine(t: tiny_skia::Transform) -> Affine {
    Affine::new([t.sx, t.ky, t.kx, t.sy, t.tx, t.ty].map(f64::from))
}

pub fn elements(path: &tiny_skia::Path) -> impl Iterator<Item = PathEl> {
    let point = |p: tiny_skia::Point| Point::new(p.x.into(), p.y.into());
    path.segments().map(move |segment| match segment {
        PathSegment::MoveTo(p) => PathEl::MoveTo(point(p)),
        PathSegment::LineTo(p) => PathEl::LineTo(point(p)),
        PathSegment::QuadTo(a, p) => PathEl::QuadTo(point(a), point(p)),
        PathSegment::CubicTo(a, b, p) => PathEl::CurveTo(point(a), point(b), point(p)),
        PathSegment::Close => PathEl::ClosePath,
    })
}
