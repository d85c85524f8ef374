//! Reads a portable SVG back as its scene.
//!
//! It looks only for what the writer writes. The scene counts only if writing it gives the same
//! file again, so nothing in a file can be passed over unseen.

use std::str::Lines;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::markup::{read_colour, read_numbers, read_path, read_text, take_number};
use super::scene::{
    Clip, Content, Definition, Extend, Fill, FontGlyph, Gradient, Id, Image, Line, Mark, Operator,
    Path, Pen, Scene, Shape, Window,
};
use super::text::Text;
use super::write::{ANCHORS, CAPS, FONT_LISTS, FONT_SIZE, JOINS, write};
use crate::drawing::geometry::{Affine, Circle, Point, Rect, Size};
use crate::limits;
use crate::load::fonts::Face;

/// `None` for any file but one that the portable device wrote, with LF line endings.
pub fn parse(svg: &[u8]) -> Option<Scene> {
    let mut parser = Parser {
        lines: str::from_utf8(svg).ok()?.lines(),
        definitions: Vec::new(),
        depths: Vec::new(),
        deepest: 0,
        pens: FxHashMap::default(),
    };
    let [_, _, width, height] = parser.next()?.numbers("viewBox")?;
    if parser.lines.clone().next() == Some("<defs>") {
        parser.lines.next();
        parser.all_definitions()?;
    }
    let (content, _) = parser.content()?;
    let scene = Scene { size: Size::new(width, height), definitions: parser.definitions, content };
    (write(&scene).trim_ascii_end() == svg.trim_ascii_end()).then_some(scene)
}

/// One line. Its attributes are taken in the order that they are written.
#[derive(Clone, Copy)]
struct Element<'a> {
    tag: &'a str,
    rest: &'a str,
}

impl<'a> Element<'a> {
    /// The next attribute's value, if it has this name.
    #[inline]
    fn take(&mut self, name: &str) -> Option<&'a str> {
        let quoted = self.rest.strip_prefix(' ')?.strip_prefix(name)?.strip_prefix("=\"")?;
        let end = memchr::memchr(b'"', quoted.as_bytes())?;
        self.rest = &quoted[end + 1..];
        Some(&quoted[..end])
    }

    #[inline]
    fn number(&mut self, name: &str) -> Option<f64> {
        let mut rest = self.rest.strip_prefix(' ')?.strip_prefix(name)?.strip_prefix("=\"")?;
        let number = take_number(&mut rest)?;
        self.rest = rest.strip_prefix('"')?;
        Some(number)
    }

    /// The numbers in an attribute, which may come after others.
    fn numbers<const N: usize>(&mut self, name: &str) -> Option<[f64; N]> {
        self.rest = &self.rest[self.rest.find(&format!(" {name}=\""))?..];
        read_numbers(self.take(name)?).try_into().ok()
    }

    fn point(&mut self, x: &str, y: &str) -> Option<Point> {
        Some(Point::new(self.number(x)?, self.number(y)?))
    }

    fn area(&mut self) -> Option<Rect> {
        let origin = self.point("x", "y")?;
        Some(Rect::from_origin_size(origin, (self.number("width")?, self.number("height")?)))
    }

    fn choice<T: Copy>(&mut self, name: &str, names: &[(T, &str)]) -> Option<T> {
        let given = self.take(name)?;
        names.iter().find(|(_, name)| *name == given).map(|(value, _)| *value)
    }

    fn outline(&mut self) -> Option<Path> {
        let label = read_text(self.take("aria-label").unwrap_or_default())?;
        Some(Path { outline: read_path(self.take("d")?)?, label })
    }
}

struct Parser<'a> {
    lines: Lines<'a>,
    definitions: Vec<Definition>,
    /// How long a chain of definitions each one starts, since the writer follows it recursively.
    depths: Vec<usize>,
    /// The longest chain that the definition being read refers to.
    deepest: usize,
    /// By their spelling. A plot repeats a few many times.
    pens: FxHashMap<&'a str, Arc<Pen>>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<Element<'a>> {
        let line = self.lines.next()?.strip_prefix('<')?;
        let (tag, rest) = line.split_at(line.bytes().position(|byte| matches!(byte, b' ' | b'>'))?);
        Some(Element { tag, rest })
    }

    fn reference(&mut self, link: &str) -> Option<Id> {
        let id =
            link.split_once("#d")?.1.trim_end_matches(')').parse::<Id>().ok()?.checked_sub(1)?;
        self.deepest = self.deepest.max(*self.depths.get(id)?);
        Some(id)
    }

    /// The marks up to the tag that closes their parent or starts a group's source, and that tag.
    fn content(&mut self) -> Option<(Content, Element<'a>)> {
        let (mut content, mut window, mut outer) =
            (Content::default(), Window::default(), Vec::new());
        loop {
            let mut element = self.next()?;
            match element.tag {
                "svg" => {
                    outer.push(window);
                    window.clip = Some(Clip::Rectangle(element.area()?));
                }
                "g" => {
                    outer.push(window);
                    if let Some(link) = element.take("mask") {
                        window.mask = Some(self.reference(link)?);
                    } else if let Some(link) = element.take("clip-path") {
                        window.clip = Some(Clip::Path(self.reference(link)?));
                    } else {
                        return Some((content, element));
                    }
                }
                tag if tag.starts_with('/') => match outer.pop() {
                    Some(earlier) => window = earlier,
                    None => return Some((content, element)),
                },
                _ => content.push(window, self.mark(element)?),
            }
        }
    }

    fn mark(&mut self, mut element: Element<'a>) -> Option<Mark> {
        let shape = match element.tag {
            "circle" => {
                Shape::Circle(Circle::new(element.point("cx", "cy")?, element.number("r")?))
            }
            "rect" => Shape::Rectangle(element.area()?),
            "path" => Shape::Path(Box::new(element.outline()?)),
            "text" => Shape::Text(Box::new(text(&mut element)?)),
            "image" => Shape::Image(Box::new(Image {
                cells: Size::new(element.number("width")?, element.number("height")?),
                transform: Affine::new(element.numbers("transform")?),
                interpolate: element.take("image-rendering").is_none(),
                encoded: element.take("href")?.split_once(',')?.1.into(),
            })),
            "use" => {
                let id = self.reference(element.take("href")?)?;
                Shape::Use(id, Box::new(Affine::new(element.numbers("transform")?)))
            }
            _ => return None,
        };
        let pen = match self.pens.get(element.rest) {
            Some(pen) => pen.clone(),
            None => self.pen(element)?,
        };
        Some(Mark { shape, pen })
    }

    fn pen(&mut self, mut element: Element<'a>) -> Option<Arc<Pen>> {
        let spelling = element.rest;
        let fill = match element.take("fill") {
            Some(link) if link.starts_with("url") => Some(Fill::Pattern(self.reference(link)?)),
            colour => colour.and_then(read_colour).map(Fill::Colour),
        };
        let even_odd = element.take("fill-rule").is_some();
        let usual = Line::default();
        let line = element.take("stroke").and_then(read_colour).map(|colour| Line {
            colour,
            width: element.number("stroke-width").unwrap_or(usual.width),
            cap: element.choice("stroke-linecap", &CAPS).unwrap_or(usual.cap),
            join: element.choice("stroke-linejoin", &JOINS).unwrap_or(usual.join),
            mitre: element.number("stroke-miterlimit").unwrap_or(usual.mitre),
            dashes: read_numbers(element.take("stroke-dasharray").unwrap_or_default()),
        });
        if line.iter().any(|line| line.width <= 0.0 || line.dashes.iter().any(|&dash| dash <= 0.0))
        {
            return None;
        }
        let pen = Arc::new(Pen { fill, even_odd, line });
        // Each use of a pattern must count towards the depth.
        if !matches!(fill, Some(Fill::Pattern(_))) {
            self.pens.insert(spelling, pen.clone());
        }
        Some(pen)
    }

    fn all_definitions(&mut self) -> Option<()> {
        loop {
            let mut element = self.next()?;
            if element.take("id").is_none() {
                return Some(());
            }
            self.deepest = 0;
            let definition = self.definition(element)?;
            limits::NESTING.check(self.deepest).ok()?;
            self.definitions.push(definition);
            self.depths.push(self.deepest + 1);
        }
    }

    fn definition(&mut self, mut element: Element<'a>) -> Option<Definition> {
        Some(match element.tag {
            "linearGradient" | "radialGradient" => Definition::Gradient(self.gradient(element)?),
            "pattern" => {
                let [x, y, width, height] = element.numbers("viewBox")?;
                Definition::Tiling {
                    tile: Rect::new(x, y, x + width, y + height),
                    extend: Extend::named(element.take("data-extend")?)?,
                    content: self.content()?.0,
                }
            }
            "clipPath" => {
                let mut inner = self.next()?;
                let (path, _) = (inner.outline()?, self.next()?);
                Definition::ClipPath { path, even_odd: inner.take("clip-rule").is_some() }
            }
            "mask" => Definition::Mask {
                by_luminance: element.take("maskUnits").and(element.take("mask-type"))?
                    == "luminance",
                content: self.content()?.0,
            },
            "g" => {
                let (destination, mut inner) = self.content()?;
                let operator = Operator::named(inner.take("data-operator")?)?;
                let ((source, _), _) = (self.content()?, self.next()?);
                Definition::Group { operator, destination, source }
            }
            "path" => Definition::Glyph(FontGlyph {
                text: read_text(element.take("aria-label")?)?,
                font: read_text(element.take("data-font")?)?,
                width: element.number("data-width")?,
                outline: read_path(element.take("d")?)?,
            }),
            _ => return None,
        })
    }

    fn gradient(&mut self, mut element: Element) -> Option<Gradient> {
        element.take("gradientUnits")?;
        let start = element.point("x1", "y1").or_else(|| element.point("fx", "fy"))?;
        let end = element.point("x2", "y2").or_else(|| element.point("cx", "cy"))?;
        let radii = element.point("fr", "r").map(|radii| [radii.x, radii.y]);
        let extend = element.take("spreadMethod").or_else(|| element.take("data-extend"))?;
        let mut stops = Vec::new();
        while let mut stop @ Element { tag: "stop", .. } = self.next()? {
            stops.push((stop.number("offset")?, read_colour(stop.take("stop-color")?)?));
        }
        Some(Gradient { start, end, radii, extend: Extend::named(extend)?, stops })
    }
}

/// Leaves `element` with only its pen.
fn text(element: &mut Element) -> Option<Text> {
    let at = element.point("x", "y")?;
    let turn = read_numbers(element.take("transform").unwrap_or_default());
    let anchor = element.choice("text-anchor", &ANCHORS).unwrap_or(0.0);
    let size = element.number("font-size").unwrap_or(FONT_SIZE);
    let fonts = read_text(element.take("font-family").unwrap_or(FONT_LISTS[0]))?;
    let class = FONT_LISTS.iter().position(|list| fonts.ends_with(list))?;
    let quoted = fonts.strip_prefix('\'').and_then(|rest| rest.rsplit_once("',"));
    let is_bold = element.take("font-weight").is_some();
    let face = Face::new(class, is_bold, element.take("font-style").is_some());
    element.take("xml:space");
    let (pen, string) = element.rest.strip_suffix("</text>")?.split_once('>')?;
    element.rest = pen;
    Some(Text {
        string: read_text(string)?,
        at,
        anchor,
        angle: -turn.first().unwrap_or(&0.0),
        size,
        face,
        family: quoted.map(|(name, _)| name.replace("\\'", "'").replace("\\\\", "\\")),
    })
}
