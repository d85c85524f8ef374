//! Builds a drawing from a reader's calls, dropping what varies without changing the picture.

use std::sync::Arc;

use super::geometry::{Affine, BezPath, Cap, Join, PathEl, Point, Rect, Vec2};

use super::outline::{Subpath, bounds};
use super::{Cells, Drawing, Item, Kind, Outline, Paint, Stroke, Style, Text, clip, digest};

/// The gap, in ems, that kerning can leave between two parts of one string.
const KERNING: f64 = 0.2;
/// A wider gap parts two labels. Cairo sets all those of an axis in one call.
const WIDEST_SPACE: f64 = 0.9;

/// The latest items, with which a new one may share its style.
const RECENT: usize = 16;

pub struct Letter {
    pub text: String,
    pub font: String,
    /// A digest of its outline.
    pub shape: u64,
    /// From ems, with y upward, to the page.
    pub transform: Affine,
    /// In ems.
    pub advance: f64,
    pub unrendered: bool,
}

impl Letter {
    pub fn shape_of(outline: &BezPath) -> u64 {
        let ends = outline.iter().filter_map(|element| element.end_point());
        digest(
            &ends.map(|point| [point.x.round() as i32, point.y.round() as i32]).collect::<Vec<_>>(),
        )
    }

    fn at(&self, x: f64, y: f64) -> Point {
        self.transform * Point::new(x, y)
    }

    fn up(&self) -> Vec2 {
        self.at(0.0, 1.0) - self.at(0.0, 0.0)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.font == other.font && (self.up() - other.up()).hypot() < 0.005
    }

    fn is_near(&self, next: &Self) -> bool {
        let gap = self.transform.inverse() * next.at(0.0, 0.0);
        gap.x - self.advance < WIDEST_SPACE
    }

    fn is_followed_by(&self, next: &Self) -> bool {
        let gap = self.transform.inverse() * next.at(0.0, 0.0);
        (gap.x - self.advance).abs() < KERNING && gap.y.abs() < 0.01
    }
}

/// What the next call may still add to.
enum Pending {
    /// A fill, which a stroke of the same path may follow.
    Path(Vec<Subpath>, Style),
    Text(Vec<Letter>, Style),
}

pub struct Builder {
    page: Rect,
    items: Vec<Item>,
    /// The bounds in force, and whether that clip is more than a rectangle.
    clips: Vec<(Rect, bool)>,
    pending: Option<Pending>,
}

impl Builder {
    pub fn new(page: Rect) -> Self {
        Self { page, items: Vec::new(), clips: Vec::new(), pending: None }
    }

    /// An empty drawing on the same page.
    pub fn blank(&self) -> Self {
        Self::new(self.page)
    }

    pub fn page(&self) -> Rect {
        self.page
    }

    pub fn finish(mut self) -> Drawing {
        self.flush();
        Drawing { page: self.page, items: self.items, thinnest_line: 0.0 }
    }

    pub fn path(
        &mut self,
        elements: impl Iterator<Item = PathEl>,
        transform: Affine,
        style: Style,
    ) {
        let style = style.placed(transform);
        let parts = Subpath::split(elements.map(|element| transform * element));
        if style.is_blank() || parts.is_empty() {
            return;
        }
        if let Some(Pending::Path(filled, fill)) = &mut self.pending
            && (fill.stroke.is_none() && style.fill.is_none())
            && Outline::of_parts(filled)
                .distance(&Outline::of_parts(&parts))
                .is_some_and(|gap| gap < 0.01)
        {
            fill.stroke = style.stroke;
        } else {
            self.flush();
            self.pending = Some(Pending::Path(parts, style));
        }
    }

    /// Letters from one call are one string, up to a wide gap. A later call continues it if it
    /// starts where that ended.
    pub fn text(&mut self, letters: impl Iterator<Item = Letter>, style: Style, transform: Affine) {
        let style = style.placed(transform);
        for (index, letter) in letters.enumerate().filter(|_| !style.is_blank()) {
            if let Some(Pending::Text(string, string_style)) = &mut self.pending
                && let Some(last) = string.last().filter(|last| last.is_like(&letter))
                && (index > 0 && last.is_near(&letter)
                    || last.is_followed_by(&letter) && string_style.agrees(&style, 0.0))
            {
                string.push(letter);
            } else {
                self.flush();
                self.pending = Some(Pending::Text(vec![letter], style.clone()));
            }
        }
    }

    pub fn image(&mut self, cells: Cells, stencil: Option<Paint>, area: Rect, transform: Affine) {
        self.flush();
        let corners = Subpath::rectangle(area).points.into_iter().map(|corner| transform * corner);
        let style = Style { fill: stencil, ..Style::default() };
        self.add(
            Kind::Image(Box::new(cells)),
            Outline::of_points(corners.clone()),
            style,
            bounds(corners),
            false,
        );
    }

    pub fn effect(&mut self, name: &'static str, setting: String) {
        self.add_effect(name, setting, Outline::default(), false);
    }

    /// An effect, such as a mask, that has a drawing of its own.
    pub fn nested(&mut self, name: &'static str, setting: String, content: Self) {
        self.effect(name, setting);
        self.items.extend(content.finish().items);
        self.effect(name, "end".into());
    }

    /// Content whose filter decides where it shows, within the clip in force.
    pub fn filtered(&mut self, content: Self) {
        self.nested("filter", format!("within {:.1}", self.clip()), content);
    }

    /// Content that the renderer leaves out, by its source.
    pub fn unrendered(&mut self, source: String) {
        self.unrendered_effect("unrendered part", source);
    }

    /// Something that the pixels may not show.
    pub fn unrendered_effect(&mut self, name: &'static str, setting: String) {
        self.add_effect(name, setting, Outline::default(), true);
    }

    pub fn push_clip(&mut self, elements: impl Iterator<Item = PathEl>, even_odd: bool) {
        self.flush();
        let mut parts = Subpath::split(elements);
        parts.iter_mut().for_each(Subpath::close);
        let area = bounds(parts.iter().flat_map(|part| &part.points).copied());
        let is_shaped = parts.len() > 1 || parts.iter().any(|part| part.as_rectangle().is_none());
        if is_shaped {
            self.add_effect(
                "clip",
                format!("even-odd {even_odd}"),
                Outline::of_parts(&parts),
                false,
            );
        }
        self.clips.push((self.clip().intersect(area), is_shaped));
    }

    pub fn push_clip_of(&mut self, shapes: Self) {
        self.nested("clip", "shapes".into(), shapes);
        self.clips.push((self.clip(), true));
    }

    pub fn pop_clip(&mut self) {
        self.flush();
        if let Some((_, true)) = self.clips.pop() {
            self.effect("clip", "off".into());
        }
    }

    fn clip(&self) -> Rect {
        self.clips.last().map_or(self.page, |(area, _)| *area)
    }

    fn add_effect(
        &mut self,
        name: &'static str,
        setting: String,
        outline: Outline,
        unrendered: bool,
    ) {
        self.flush();
        let (kind, style) = (Kind::Effect { name, setting }, Arc::default());
        self.items.push(Item {
            kind,
            outline,
            style,
            extent: self.page,
            clip: self.page,
            unrendered,
        });
    }

    fn add(
        &mut self,
        kind: Kind,
        mut outline: Outline,
        style: Style,
        extent: Rect,
        unrendered: bool,
    ) {
        // A page may have a million items, most of them like one just before.
        let recent = || self.items.iter().rev().take(RECENT);
        if let Some(like) = recent().find(|item| item.outline.verbs == outline.verbs) {
            outline.verbs = like.outline.verbs.clone();
        }
        let like = recent().find(|item| *item.style == style);
        let style = like.map_or_else(|| Arc::new(style), |item| item.style.clone());
        let item = Item { kind, outline, style, extent, clip: self.clip(), unrendered };
        // A renderer shows a fill of no area as a hairline, so touching the clip is enough.
        if extent.overlaps(item.clip) && !item.clip.is_zero_area() {
            self.items.push(item);
        }
    }

    fn flush(&mut self) {
        match self.pending.take() {
            Some(Pending::Path(parts, style)) => self.add_clipped_path(parts, style),
            Some(Pending::Text(letters, style)) => self.add_text(&letters, style),
            None => {}
        }
    }

    fn add_clipped_path(&mut self, mut parts: Vec<Subpath>, style: Style) {
        // With a round pen, two ends that meet look like a corner.
        let hides_ends = style
            .stroke
            .as_ref()
            .is_none_or(|line| (line.cap, line.join) == (Cap::Round, Join::Round));
        for part in &mut parts {
            if part.closed || style.stroke.is_none() || hides_ends && part.returns_to_start() {
                part.close();
            }
        }
        let (clip, reach) = (self.clip(), style.stroke.as_ref().map_or(0.0, Stroke::reach));
        let is_cut = |part: &Subpath| {
            part.is_straight() && !clip.inflate(reach, reach).contains_rect(part.bounds())
        };
        if !parts.iter().any(is_cut) {
            return self.add_path(parts, style);
        }
        let cut = |with: &mut dyn FnMut(&Subpath) -> Vec<Subpath>| {
            parts
                .iter()
                .flat_map(|part| if is_cut(part) { with(part) } else { vec![part.clone()] })
                .collect()
        };
        let Style { fill, even_odd, stroke } = style;
        if fill.is_some() {
            let inside = cut(&mut |part| clip::polygon(part, clip).into_iter().collect());
            self.add_path(inside, Style { fill, even_odd, stroke: None });
        }
        if let Some(mut line) = stroke {
            let pieces = cut(&mut |part| clip::polyline(part, clip, reach, &mut line.cut_starts));
            self.add_path(pieces, Style { stroke: Some(line), ..Style::default() });
        }
    }

    fn add_path(&mut self, mut parts: Vec<Subpath>, mut style: Style) {
        let is_solid = style.stroke.as_ref().is_none_or(|line| line.dashes.is_empty());
        match parts.as_mut_slice() {
            [] => return,
            [only] if is_solid => {
                if let Some(rectangle) = only.as_rectangle() {
                    *only = Subpath::rectangle(rectangle);
                }
            }
            _ => {}
        }
        let outline = Outline::of_parts(&parts);
        style.forget_unused(&outline);
        let reach = style.stroke.as_ref().map_or(0.0, Stroke::reach);
        let extent =
            bounds(parts.iter().flat_map(|part| &part.points).copied()).inflate(reach, reach);
        self.add(Kind::Path, outline, style, extent, false);
    }

    fn add_text(&mut self, letters: &[Letter], style: Style) {
        let string: String = letters.iter().map(|letter| letter.text.as_str()).collect();
        let Some(first) = letters.first().filter(|_| !string.trim().is_empty()) else { return };
        // Two more points hold the string's direction, slant and stretch.
        let points = letters
            .iter()
            .map(|letter| letter.at(0.0, 0.0))
            .chain([first.at(0.5, 0.0), first.at(0.0, 0.5)]);
        let cells = letters.iter().flat_map(|letter| {
            Subpath::rectangle(Rect::new(0.0, -0.25, letter.advance, 0.95))
                .points
                .into_iter()
                .map(|p| letter.at(p.x, p.y))
        });
        let shapes = digest(&letters.iter().map(|letter| letter.shape).collect::<Vec<_>>());
        let text = Text {
            string,
            spaced: spaced(letters),
            font: first.font.clone(),
            size: first.up().hypot() as f32,
            shapes,
        };
        let unrendered = letters.iter().any(|letter| letter.unrendered);
        self.add(
            Kind::Text(Box::new(text)),
            Outline::of_points(points),
            style,
            bounds(cells),
            unrendered,
        );
    }
}

/// The letters with a space in each gap that stands for one, if there is such a gap.
fn spaced(letters: &[Letter]) -> Option<String> {
    let is_joined = |a: &Letter, b: &Letter| a.is_followed_by(b) || a.text == " " || b.text == " ";
    let words = || letters.chunk_by(is_joined);
    words().nth(1)?;
    let spelt = words().map(|word| word.iter().map(|letter| letter.text.as_str()).collect());
    Some(spelt.collect::<Vec<String>>().join(" "))
}
