//! Paints a plain page with vello: one of smooth, solid shapes and simple clips, as most plots are.

use resvg::tiny_skia::{self, Transform};
use resvg::usvg::{BlendMode, ClipPath, FillRule, Group, Node, Opacity, Paint, PaintOrder, Path};

use super::folded::{self, Run};
use super::outlines::Outlines;
use super::reader::rgba;
use crate::drawing::geometry::{Affine, BezPath};
use crate::load::canvas::{BATCH, Canvas, fill_rule, solid};
use crate::pixels::{Page, Size};

/// Finds the run of paths that a group's id stands for.
type Runs<'a> = &'a dyn Fn(&str) -> Option<Run<'a>>;

/// `None` for a page that needs resvg. `scale` is in pixels to the point.
pub fn paint<'a>(root: &Group, size: Size, scale: f32, runs: Runs<'a>) -> Option<Page<'static>> {
    if !is_plain(root) {
        return None;
    }
    let canvas = Canvas::new(size, Affine::IDENTITY).ok()?;
    let mut painter = Painter { canvas, outlines: Outlines::default(), clips: Vec::new(), runs };
    painter.group(root, Transform::from_scale(scale, scale))?;
    Some(Page::premultiplied(size, painter.canvas.finish().data_as_u8_slice().to_vec()))
}

fn is_plain(group: &Group) -> bool {
    group.opacity() == Opacity::ONE
        && group.blend_mode() == BlendMode::Normal
        && group.mask().is_none()
        && group.filters().is_empty()
        && group.clip_path().is_none_or(|clip| only_shape(clip).is_some())
        && group.children().iter().all(|node| match node {
            Node::Group(inner) => is_plain(inner),
            Node::Text(text) => is_plain(text.flattened()),
            Node::Path(path) => is_plain_path(path),
            Node::Image(_) => false,
        })
}

fn is_plain_path(path: &Path) -> bool {
    let paints = [path.fill().map(|fill| fill.paint()), path.stroke().map(|line| line.paint())];
    path.rendering_mode().use_shape_antialiasing()
        && paints.into_iter().flatten().all(|paint| matches!(paint, Paint::Color(_)))
}

fn only_shape(clip: &ClipPath) -> Option<&Path> {
    let [Node::Path(path)] = clip.root().children() else { return None };
    let is_simple = clip.clip_path().is_none() && path.is_visible() && path.fill().is_some();
    (is_simple && is_plain_path(path)).then_some(path)
}

fn is_even_odd(path: &Path) -> bool {
    path.fill().is_some_and(|fill| fill.rule() == FillRule::EvenOdd)
}

struct Painter<'a> {
    canvas: Canvas,
    outlines: Outlines,
    /// Those in force, in pixels, each with whether its rule is even-odd.
    clips: Vec<(BezPath, bool)>,
    runs: Runs<'a>,
}

impl Painter<'_> {
    fn group(&mut self, group: &Group, outer: Transform) -> Option<()> {
        let transform = outer.pre_concat(group.transform());
        let Some(clip) = group.clip_path() else { return self.children(group, transform) };
        let shape = only_shape(clip)?;
        let (polygon, shift) =
            self.outlines.polygon(shape.data(), None, transform.pre_concat(clip.transform()))?;
        self.clips.push((shift * polygon, is_even_odd(shape)));
        self.apply_clips(self.clips.len() - 1);
        self.children(group, transform)?;
        self.canvas.context.pop_clip();
        self.clips.pop().map(drop)
    }

    fn apply_clips(&mut self, first: usize) {
        let context = &mut self.canvas.context;
        context.reset_transform();
        for (polygon, even_odd) in &self.clips[first..] {
            context.set_fill_rule(fill_rule(*even_odd));
            context.push_clip_path(polygon);
        }
    }

    fn children(&mut self, group: &Group, transform: Transform) -> Option<()> {
        if let Some(run) = (self.runs)(group.id()) {
            return self.run(run, group.children(), transform);
        }
        group.children().iter().try_for_each(|node| match node {
            Node::Group(inner) => self.group(inner, transform),
            Node::Text(text) => self.group(text.flattened(), transform),
            Node::Path(path) => self.path(path, path.data(), transform),
            Node::Image(_) => None,
        })
    }

    fn run(&mut self, mut run: Run, stand_ins: &[Node], transform: Transform) -> Option<()> {
        for (position, data) in run.by_ref() {
            let Node::Path(style) = stand_ins.get(position)? else { return None };
            self.path(style, &folded::outline(data)?, transform)?;
        }
        // Had usvg dropped a stand-in, the later ones would have lent the wrong styles.
        (run.style_count() == stand_ins.len()).then_some(())
    }

    /// Paints `shape` as `style` is painted.
    fn path(&mut self, style: &Path, shape: &tiny_skia::Path, transform: Transform) -> Option<()> {
        if !style.is_visible() {
            return Some(());
        }
        let fill = style.fill().map(|fill| (fill.paint(), fill.opacity(), None));
        let line =
            style.stroke().map(|line| (line.paint(), line.opacity(), Some(line.to_tiny_skia())));
        let parts = match style.paint_order() {
            PaintOrder::FillAndStroke => [fill, line],
            PaintOrder::StrokeAndFill => [line, fill],
        };
        for (paint, opacity, stroke) in parts.into_iter().flatten() {
            let Paint::Color(colour) = paint else { return None };
            let (polygon, shift) = self.outlines.polygon(shape, stroke.as_ref(), transform)?;
            let context = &mut self.canvas.context;
            context.set_transform(shift);
            context.set_paint(solid(rgba(*colour, opacity)));
            context.set_fill_rule(fill_rule(stroke.is_none() && is_even_odd(style)));
            context.fill_path(polygon);
        }
        self.canvas.waiting += 1;
        if self.canvas.waiting >= BATCH {
            self.clips.iter().for_each(|_| self.canvas.context.pop_clip());
            self.canvas.flush();
            self.apply_clips(0);
        }
        Some(())
    }
}
