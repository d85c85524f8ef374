//! Writes a scene as SVG, an element to a line. `docs/formats.md` describes the file.
//!
//! Stored snapshots are read only while this spells them as they were stored, so any change to
//! what it writes needs a new format number.

use std::collections::HashMap;
use std::sync::Arc;

use super::markup::{FACTOR, Markup, POSITION, SIZE, steps};
use super::scene::{
    Clip, Content, Definition, Extend, Fill, Gradient, Id, Line, Mark, Path, Pen, Scene, Shape,
    Window,
};
use super::text::Text;
use crate::drawing::geometry::{Affine, Cap, Join, Rect};

/// How every portable SVG starts.
pub const START: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" class="gdiff-2""#;
const DEFAULTS: &str = concat!(
    r#" fill="none" stroke-width=".75" stroke-linecap="round" stroke-linejoin="round""#,
    r#" stroke-miterlimit="10" font-size="12" font-family="Arial,sans-serif">"#,
    "\n"
);
/// For browsers: fonts with the widths of the bundled sans, serif and mono.
pub const FONT_LISTS: [&str; 3] = ["Arial,sans-serif", "Times,serif", "Courier,monospace"];
pub const FONT_SIZE: f64 = 12.0;
pub const CAPS: [(Cap, &str); 2] = [(Cap::Butt, "butt"), (Cap::Square, "square")];
pub const JOINS: [(Join, &str); 2] = [(Join::Miter, "miter"), (Join::Bevel, "bevel")];
pub const ANCHORS: [(f64, &str); 2] = [(0.5, "middle"), (1.0, "end")];

pub fn write(scene: &Scene) -> Vec<u8> {
    let mut writer = Writer {
        scene,
        numbers: vec![None; scene.definitions.len()],
        spellings: HashMap::new(),
        definitions: Markup::default(),
    };
    let sides = [scene.size.width, scene.size.height];
    let mut file = Markup(Vec::with_capacity(64 * scene.content.marks().count() + 1024));
    file.put(START).put(" width=\"").number(sides[0], POSITION).put("pt\" height=\"");
    file.number(sides[1], POSITION).put("pt\" viewBox=\"0 0 ").numbers(&sides, POSITION);
    let body = file.put("\"").put(DEFAULTS).0.len();
    writer.content(&scene.content, &mut file);
    if !writer.definitions.0.is_empty() {
        file.0.splice(body..body, [b"<defs>\n", &writer.definitions.0[..], b"</defs>\n"].concat());
    }
    file.put("</svg>\n");
    file.0
}

/// Definitions are numbered as they are first used, and equal ones are written once. So the file
/// does not depend on how often R defined them.
struct Writer<'a> {
    scene: &'a Scene,
    numbers: Vec<Option<usize>>,
    spellings: HashMap<(&'static str, Vec<u8>), usize>,
    definitions: Markup,
}

impl Writer<'_> {
    fn content(&mut self, content: &Content, out: &mut Markup) {
        // The tags that open the window in force, and those that close it.
        let (mut opening, mut closing) = (Vec::new(), String::new());
        let mut last_pen: Option<(&Arc<Pen>, Markup)> = None;
        for section in &content.0 {
            let mut marks = section.marks.iter().filter(|mark| shows(mark)).peekable();
            if marks.peek().is_none() {
                continue;
            }
            let (start, end) = self.window(section.window);
            if start.0 != opening {
                out.put(&closing).put(&start.0);
                (opening, closing) = (start.0, end);
            }
            for mark in marks {
                last_pen.take_if(|(pen, _)| !Arc::ptr_eq(pen, &mark.pen));
                let (_, pen) = last_pen.get_or_insert_with(|| (&mark.pen, self.pen(&mark.pen)));
                self.shape(&mark.shape, &pen.0, out);
            }
        }
        out.put(closing);
    }

    fn window(&mut self, Window { clip, mask }: Window) -> (Markup, String) {
        let (mut start, mut end) = (Markup::default(), String::new());
        if let Some(mask) = mask {
            start.put("<g").attribute("mask", &self.url(mask)).put(">\n");
            end += "</g>\n";
        }
        match clip {
            // An inner viewport clips, and unlike a clip path it needs no id.
            Some(Clip::Rectangle(area)) => {
                viewport(start.put("<svg"), area).put(">\n");
                end.insert_str(0, "</svg>\n");
            }
            Some(Clip::Path(path)) => {
                start.put("<g").attribute("clip-path", &self.url(path)).put(">\n");
                end += "</g>\n";
            }
            None => {}
        }
        (start, end)
    }

    fn shape(&mut self, shape: &Shape, pen: &[u8], out: &mut Markup) {
        match shape {
            Shape::Circle(circle) => {
                out.put("<circle").measure("cx", circle.center.x, POSITION);
                out.measure("cy", circle.center.y, POSITION).measure("r", circle.radius, SIZE)
            }
            Shape::Rectangle(area) => place(out.put("<rect"), *area),
            Shape::Path(path) => outline(out.put("<path"), path),
            Shape::Text(text) => return write_text(text, pen, out),
            Shape::Image(image) => {
                out.put("<image").measure("width", image.cells.width, 0);
                matrix(out.measure("height", image.cells.height, 0), image.transform);
                out.put(if image.interpolate { "" } else { r#" image-rendering="pixelated""# });
                out.put(r#" href="data:image/png;base64,"#).text(&image.encoded).put("\"")
            }
            Shape::Use(id, transform) => {
                let link = format!("#d{}", self.number(*id));
                matrix(out.put("<use").attribute("href", &link), **transform)
            }
        };
        out.put(pen).put("/>\n");
    }

    fn pen(&mut self, pen: &Pen) -> Markup {
        let mut out = Markup::default();
        match pen.fill {
            Some(Fill::Colour(colour)) => out.colour("fill", colour),
            Some(Fill::Pattern(id)) => out.attribute("fill", &self.url(id)),
            None => &mut out,
        };
        if pen.even_odd && pen.fill.is_some() {
            out.attribute("fill-rule", "evenodd");
        }
        let Some(line) = &pen.line else { return out };
        let usual = Line::default();
        out.colour("stroke", line.colour).measure_unless("stroke-width", line.width, usual.width);
        choice(&mut out, "stroke-linecap", &CAPS, line.cap);
        choice(&mut out, "stroke-linejoin", &JOINS, line.join);
        if line.join == Join::Miter {
            out.measure_unless("stroke-miterlimit", line.mitre, usual.mitre);
        }
        if !line.dashes.is_empty() {
            out.put(" stroke-dasharray=\"").numbers(&line.dashes, SIZE).put("\"");
        }
        out
    }

    fn url(&mut self, id: Id) -> String {
        format!("url(#d{})", self.number(id))
    }

    fn number(&mut self, id: Id) -> usize {
        if let Some(number) = self.numbers[id] {
            return number;
        }
        let mut rest = Markup::default();
        let tag = self.definition(&self.scene.definitions[id], &mut rest);
        let next = self.spellings.len() + 1;
        let number = *self.spellings.entry((tag, rest.0)).or_insert_with_key(|(tag, rest)| {
            self.definitions.put(format!("<{tag} id=\"d{next}\"")).put(rest);
            next
        });
        *self.numbers[id].insert(number)
    }

    /// Returns its tag's name, and writes all that follows its id.
    fn definition(&mut self, definition: &Definition, out: &mut Markup) -> &'static str {
        let tag = match definition {
            Definition::Gradient(gradient) => write_gradient(gradient, out),
            Definition::Tiling { tile, extend, content } => {
                viewport(out.attribute("patternUnits", "userSpaceOnUse"), *tile);
                self.content(content, out.attribute("data-extend", extend.name()).put(">\n"));
                "pattern"
            }
            Definition::ClipPath { path, even_odd } => {
                outline(out.put(">\n<path"), path);
                out.put(if *even_odd { " clip-rule=\"evenodd\"/>\n" } else { "/>\n" });
                "clipPath"
            }
            Definition::Mask { by_luminance, content } => {
                out.attribute("maskUnits", "userSpaceOnUse");
                out.attribute("mask-type", if *by_luminance { "luminance" } else { "alpha" });
                self.content(content, out.put(">\n"));
                "mask"
            }
            Definition::Group { operator, destination, source } => {
                self.content(destination, out.attribute("style", "isolation:isolate").put(">\n"));
                out.put("<g").attribute("data-operator", operator.name());
                if operator.blends() {
                    out.attribute("style", &format!("mix-blend-mode:{}", operator.name()));
                }
                self.content(source, out.put(">\n"));
                out.put("</g>\n");
                "g"
            }
            Definition::Glyph(glyph) => {
                out.attribute("aria-label", &glyph.text).attribute("data-font", &glyph.font);
                out.measure("data-width", glyph.width, POSITION).path(&glyph.outline).put("/>\n");
                return "path";
            }
        };
        out.put("</").put(tag).put(">\n");
        tag
    }
}

/// A shape at a place that is not finite draws nothing on R's own devices.
fn shows(Mark { shape, pen }: &Mark) -> bool {
    let has_ink = pen.fill.is_some() || pen.line.is_some();
    match shape {
        Shape::Circle(circle) => has_ink && circle.is_finite(),
        Shape::Rectangle(area) => has_ink && area.is_finite(),
        Shape::Path(path) => {
            has_ink && !(path.outline.elements().is_empty() && path.label.is_empty())
        }
        Shape::Text(text) => has_ink && text.at.is_finite() && !text.string.is_empty(),
        Shape::Image(image) => image.transform.is_finite(),
        Shape::Use(_, transform) => transform.is_finite(),
    }
}

/// Its edges are rounded, and not its sides, so that neighbours still meet.
fn origin_and_sides(area: Rect) -> [f64; 4] {
    let Rect { x0, y0, x1, y1 } = area.abs();
    let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(|edge| steps(edge, POSITION) as f64 / 100.0);
    [x0, y0, x1 - x0, y1 - y0]
}

fn place(out: &mut Markup, area: Rect) -> &mut Markup {
    for (name, number) in ["x", "y", "width", "height"].into_iter().zip(origin_and_sides(area)) {
        out.measure(name, number, POSITION);
    }
    out
}

fn viewport(out: &mut Markup, area: Rect) -> &mut Markup {
    place(out, area).put(" viewBox=\"").numbers(&origin_and_sides(area), POSITION).put("\"")
}

fn outline<'a>(out: &'a mut Markup, path: &Path) -> &'a mut Markup {
    if !path.label.is_empty() {
        out.attribute("aria-label", &path.label);
    }
    out.path(&path.outline)
}

fn matrix(out: &mut Markup, transform: Affine) -> &mut Markup {
    let numbers = transform.as_coeffs();
    out.put(" transform=\"matrix(").numbers(&numbers[..4], FACTOR);
    out.put(" ").numbers(&numbers[4..], POSITION).put(")\"")
}

/// The default is the value that has no name.
fn choice<T: PartialEq>(out: &mut Markup, attribute: &str, names: &[(T, &str)], value: T) {
    if let Some((_, name)) = names.iter().find(|(known, _)| *known == value) {
        out.attribute(attribute, name);
    }
}

fn write_text(text: &Text, pen: &[u8], out: &mut Markup) {
    out.put("<text").measure("x", text.at.x, POSITION).measure("y", text.at.y, POSITION);
    if steps(text.angle, SIZE) != 0 {
        out.put(" transform=\"rotate(").number(-text.angle, SIZE).put(" ");
        out.numbers(&[text.at.x, text.at.y], POSITION).put(")\"");
    }
    choice(out, "text-anchor", &ANCHORS, text.anchor);
    out.measure_unless("font-size", text.size, FONT_SIZE);
    let stand_ins = FONT_LISTS[text.face.class()];
    if let Some(family) = &text.family {
        let quoted = family.replace('\\', "\\\\").replace('\'', "\\'");
        out.attribute("font-family", &format!("'{quoted}',{stand_ins}"));
    } else if stand_ins != FONT_LISTS[0] {
        out.attribute("font-family", stand_ins);
    }
    choice(out, "font-weight", &[(true, "bold")], text.face.is_bold());
    choice(out, "font-style", &[(true, "italic")], text.face.is_italic());
    choice(out, "xml:space", &[(true, "preserve")], text.string.split(' ').any(str::is_empty));
    out.put(pen).put(">").text(&text.string).put("</text>\n");
}

fn write_gradient(gradient: &Gradient, out: &mut Markup) -> &'static str {
    let Gradient { start, end, radii, extend, stops } = gradient;
    let (tag, names) = match radii {
        Some(_) => ("radialGradient", ["fx", "fy", "cx", "cy"]),
        None => ("linearGradient", ["x1", "y1", "x2", "y2"]),
    };
    out.attribute("gradientUnits", "userSpaceOnUse");
    let radii = ["fr", "r"].into_iter().zip(radii.iter().flatten().copied());
    for (name, number) in names.into_iter().zip([start.x, start.y, end.x, end.y]).chain(radii) {
        out.measure(name, number, POSITION);
    }
    let way = if *extend == Extend::None { "data-extend" } else { "spreadMethod" };
    out.attribute(way, extend.name()).put(">\n");
    for (offset, colour) in stops {
        out.put("<stop")
            .measure("offset", *offset, FACTOR)
            .colour("stop-color", *colour)
            .put("/>\n");
    }
    tag
}
