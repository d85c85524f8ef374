//! Turns the calls of a display list into a scene.

use std::collections::HashMap;
use std::sync::Arc;

use super::display_list::{SIGNATURE, Values};
use super::scene::{
    Clip, Content, Definition, Extend, Fill, Gradient, Id, Image, Line, Mark, Operator, Path, Pen,
    Scene, Shape, Window, wrong_reference,
};
use super::text::{GENERIC_FAMILIES, Text, glyph_transform};
use super::user_font::UserFont;
use crate::drawing::cut_polyline;
use crate::drawing::geometry::{Affine, BezPath, Cap, Circle, Join, PathEl, Point, Rect, Size};
use crate::load::fonts::{Face, public_letter};
use crate::{Error, Result, pixels};

/// R's line width of 1, in points.
const LINE_UNIT: f64 = 0.75;
/// The names that R's own devices take for the three classes of face.
const FAMILY_ALIASES: [&str; 3] = ["Helvetica", "Times", "Courier"];

/// The scene of the list's last page, and its pixels to the inch. Earlier pages are in the list
/// only for their definitions.
pub fn read(list: &[u8]) -> Result<(Scene, u16)> {
    let mut values = Values(list.strip_prefix(SIGNATURE).ok_or(Error::UnknownFormat)?);
    let [width, height, _, dpi] = values.numbers()?;
    let mut recording = Recording { size: Size::new(width, height), ..Recording::default() };
    loop {
        match values.call()? {
            b'.' => break,
            call => recording.apply(call, &mut values)?,
        }
    }
    let Recording { size, definitions, content, .. } = recording;
    Ok((Scene { size, definitions, content }, dpi as u16))
}

/// A font file's path, the font's index in it, and its variations.
type FontKey<'a> = (&'a [u8], u32, String);

#[derive(Default)]
struct Recording<'a> {
    size: Size,
    definitions: Vec<Definition>,
    /// The definitions by the recorder's numbers.
    ids: HashMap<i32, Id>,
    content: Content,
    window: Window,
    /// What was being drawn when R began to draw for a definition.
    suspended: Vec<(Content, Window)>,
    /// What R has drawn for the call that follows.
    drawn: Vec<Content>,
    pen: Arc<Pen>,
    /// The pen without its fill.
    line_pen: Arc<Pen>,
    font_files: HashMap<&'a [u8], Vec<u8>>,
    font_letters: HashMap<FontKey<'a>, HashMap<u32, char>>,
    glyphs: HashMap<(FontKey<'a>, u32), Id>,
}

impl<'a> Recording<'a> {
    fn apply(&mut self, call: u8, values: &mut Values<'a>) -> Result<()> {
        match call {
            b'N' => self.new_page(values)?,
            b'S' => self.set_pen(values)?,
            b'C' => {
                let [x0, y0, x1, y1] = values.numbers()?;
                let area = Rect::new(x0, y0, x1, y1).abs();
                let is_idle =
                    self.is_on_page() && area.inflate(1e-3, 1e-3).contains_rect(self.page());
                self.window.clip = (!is_idle).then_some(Clip::Rectangle(area));
            }
            b'k' => self.window.clip = self.reference(values)?.map(Clip::Path),
            b'm' => self.window.mask = self.reference(values)?,
            b'c' => {
                let [x, y, radius] = values.numbers()?;
                self.add(Shape::Circle(Circle::new((x, y), radius.abs())), self.pen.clone());
            }
            b'r' => {
                let [x0, y0, x1, y1] = values.numbers()?;
                self.add(Shape::Rectangle(Rect::new(x0, y0, x1, y1)), self.pen.clone());
            }
            b'l' => self.add_line(values.points()?),
            b'p' => self.add_rings(values)?,
            b'P' => self.add_compound_path(values)?,
            b't' => self.add_text(values)?,
            b'i' => self.add_image(values)?,
            b'F' => self.keep_font_file(values)?,
            b'g' => self.add_glyphs(values)?,
            b'u' => {
                let group = self.reference(values)?.ok_or_else(wrong_reference)?;
                let [a, c, e, b, d, f] = values.numbers()?;
                self.add(
                    Shape::Use(group, Box::new(Affine::new([a, b, c, d, e, f]))),
                    Arc::default(),
                );
            }
            b'{' => {
                let outer = (std::mem::take(&mut self.content), std::mem::take(&mut self.window));
                self.suspended.push(outer);
            }
            b'}' => {
                let (outer, window) = self.suspended.pop().ok_or_else(unbalanced)?;
                self.drawn.push(std::mem::replace(&mut self.content, outer));
                self.window = window;
            }
            _ => {
                let number = values.integer()?;
                let definition = self.define(call, values)?;
                self.ids.insert(number, self.definitions.len());
                self.definitions.push(definition);
            }
        }
        Ok(())
    }

    fn page(&self) -> Rect {
        self.size.to_rect()
    }

    /// A definition may be moved or scaled, so the page's edges mean nothing there.
    fn is_on_page(&self) -> bool {
        self.suspended.is_empty()
    }

    fn add(&mut self, shape: Shape, pen: Arc<Pen>) {
        self.content.push(self.window, Mark { shape, pen });
    }

    fn reference(&self, values: &mut Values) -> Result<Option<Id>> {
        match values.integer()? {
            ..0 => Ok(None),
            number => self.ids.get(&number).copied().map(Some).ok_or_else(wrong_reference),
        }
    }

    fn take_drawn(&mut self) -> Result<Content> {
        self.drawn.pop().ok_or_else(unbalanced)
    }

    fn new_page(&mut self, values: &mut Values) -> Result<()> {
        if !self.is_on_page() {
            return Err(unbalanced());
        }
        (self.content, self.window) = Default::default();
        self.add(Shape::Rectangle(self.page()), Arc::new(Pen::filling(values.colour()?)));
        Ok(())
    }

    fn set_pen(&mut self, values: &mut Values) -> Result<()> {
        let [width, mitre] = values.numbers()?;
        let (colour, fill) = (values.colour()?, Pen::filling(values.colour()?).fill);
        let fill = self.reference(values)?.map(Fill::Pattern).or(fill);
        let pattern = values.integer()?;
        // Each hexadecimal digit is a length, in line widths of at least 1.
        let digits = (0..8).map(|i| pattern >> (4 * i) & 15).take_while(|&digit| digit > 0);
        let line = Line {
            colour,
            // SVG draws nothing at a width of 0, where R's devices draw their thinnest line.
            width: (width * LINE_UNIT).max(0.01),
            cap: values.choice(&[Cap::Round, Cap::Butt, Cap::Square], "line end")?,
            join: values.choice(&[Join::Round, Join::Miter, Join::Bevel], "line join")?,
            mitre,
            dashes: digits.map(|digit| f64::from(digit) * width.max(1.0) * LINE_UNIT).collect(),
        };
        let line = (colour[3] > 0 && pattern != -1 && width.is_finite()).then_some(line);
        self.line_pen = Arc::new(Pen { line: line.clone(), ..Pen::default() });
        self.pen = Arc::new(Pen { fill, even_odd: false, line });
        Ok(())
    }

    /// R cuts a line that leaves the page, which starts its dashes afresh: at the edge before
    /// R 4.1, and far outside since. Cutting at the edge gives every R the same dashes.
    fn add_line(&mut self, points: Vec<Point>) {
        if let [first, _, _, .., last] = points[..]
            && first == last
            && self.pen.line.as_ref().is_some_and(Line::hides_its_ends)
        {
            // Before R 4.1, this is how a polygon with no fill comes.
            let mut outline = polyline(&points[..points.len() - 1]);
            outline.extend(outline.elements().first().map(|_| PathEl::ClosePath));
            let path = Path { outline, ..Path::default() };
            return self.add(Shape::Path(Box::new(path)), self.line_pen.clone());
        }
        let dashed = self.pen.line.as_ref().filter(|line| !line.dashes.is_empty());
        let pieces = match dashed.filter(|_| self.is_on_page()) {
            Some(line) => cut_polyline(points, self.page(), line.width),
            None => vec![points],
        };
        for piece in pieces {
            let path = Path { outline: polyline(&piece), ..Path::default() };
            self.add(Shape::Path(Box::new(path)), self.line_pen.clone());
        }
    }

    fn add_rings(&mut self, values: &mut Values) -> Result<()> {
        let is_winding = values.flag()?;
        let mut path = Path::default();
        for _ in 0..values.count()? {
            let mut ring = polyline(&values.points()?);
            if !ring.elements().is_empty() {
                ring.close_path();
            }
            path.outline.extend(ring);
        }
        let pen = if is_winding { self.pen.clone() } else { self.pen_for(Some(true), true) };
        self.add(Shape::Path(Box::new(path)), pen);
        Ok(())
    }

    fn add_compound_path(&mut self, values: &mut Values) -> Result<()> {
        let even_odd = Some(values.integer()?).filter(|&rule| rule > 0).map(|rule| rule == 2);
        let pen = self.pen_for(even_odd, values.flag()?);
        let path = self.take_outlines()?;
        self.add(Shape::Path(Box::new(path)), pen);
        Ok(())
    }

    /// The pen, with its fill only if there is a rule for it.
    fn pen_for(&self, even_odd: Option<bool>, is_stroked: bool) -> Arc<Pen> {
        Arc::new(Pen {
            fill: even_odd.and(self.pen.fill),
            even_odd: even_odd == Some(true),
            line: self.pen.line.clone().filter(|_| is_stroked),
        })
    }

    /// What R has just drawn, as one path. As on R's own devices, rasters and groups add nothing.
    fn take_outlines(&mut self) -> Result<Path> {
        let mut whole = Path::default();
        for Mark { shape, .. } in self.take_drawn()?.marks() {
            whole.outline.extend(shape.outline());
            match shape {
                Shape::Path(path) => whole.label += &path.label,
                Shape::Text(text) => {
                    whole.label += &format!("{} ({}) ", text.string, text.font_name())
                }
                Shape::Use(id, place) => {
                    if let Definition::Glyph(glyph) = &self.definitions[*id] {
                        whole.outline.extend(**place * &glyph.outline);
                        whole.label += &glyph.text;
                    }
                }
                _ => {}
            }
        }
        Ok(whole)
    }

    fn add_text(&mut self, values: &mut Values) -> Result<()> {
        let [x, y, angle, anchor, size] = values.numbers()?;
        let (colour, face, is_symbol) = (values.colour()?, values.count()?, values.flag()?);
        let (face, family, string) = (Face(face % Face::COUNT), values.string()?, values.string()?);
        let is_generic =
            [GENERIC_FAMILIES[face.class()], FAMILY_ALIASES[face.class()]].contains(&family);
        let text = Text {
            string: if is_symbol {
                string
                    .chars()
                    .map(|letter| public_letter(letter.into()).unwrap_or(letter))
                    .collect()
            } else {
                string.into()
            },
            at: Point::new(x, y),
            anchor,
            angle,
            size,
            face,
            family: (!is_generic).then(|| family.into()),
        };
        self.add(Shape::Text(Box::new(text)), Arc::new(Pen::filling(colour)));
        Ok(())
    }

    fn add_image(&mut self, values: &mut Values) -> Result<()> {
        let [x, y, width, height, angle] = values.numbers()?;
        let (columns, rows, interpolate) = (values.count()?, values.count()?, values.flag()?);
        if columns == 0 || rows == 0 {
            return Ok(());
        }
        let size = pixels::Size::checked(columns, rows)?;
        // R gives the bottom left corner, and the rows from the top.
        let transform = Affine::translate((x, y))
            * Affine::rotate(-angle.to_radians())
            * Affine::translate((0.0, height))
            * Affine::scale_non_uniform(width / columns as f64, -height / rows as f64);
        let image = Image::new(size, values.bytes(4 * size.area())?, transform, interpolate)?;
        self.add(Shape::Image(Box::new(image)), Arc::default());
        Ok(())
    }

    fn keep_font_file(&mut self, values: &mut Values<'a>) -> Result<()> {
        let (path, mut file) = (values.block()?, Vec::new());
        while let block @ [_, ..] = values.block()? {
            file.extend(block);
        }
        self.font_files.insert(path, file);
        Ok(())
    }

    fn add_glyphs(&mut self, values: &mut Values<'a>) -> Result<()> {
        let (path, [size, angle]) = (values.block()?, values.numbers()?);
        let (index, pen) = (values.integer()? as u32, Arc::new(Pen::filling(values.colour()?)));
        let variations: Vec<_> = (0..values.count()?)
            .map(|_| Ok((values.string()?, values.numbers::<1>()?[0])))
            .collect::<Result<_>>()?;
        let key = (path, index, format!("{variations:?}"));
        let file = self.font_files.get(path).ok_or_else(wrong_reference)?;
        let font = UserFont::open(file, index, &variations)?;
        let letters = self.font_letters.entry(key.clone()).or_insert_with(|| font.letters());
        for origin in values.points()? {
            let number = values.integer()? as u32;
            let id = *self.glyphs.entry((key.clone(), number)).or_insert_with(|| {
                let glyph = font.glyph(number, letters.get(&number).copied());
                self.definitions.push(Definition::Glyph(glyph));
                self.definitions.len() - 1
            });
            let shape = Shape::Use(id, Box::new(glyph_transform(origin, angle, size)));
            if origin.is_finite() {
                self.content.push(self.window, Mark { shape, pen: pen.clone() });
            }
        }
        Ok(())
    }

    fn define(&mut self, call: u8, values: &mut Values) -> Result<Definition> {
        Ok(match call {
            b'L' | b'R' => Definition::Gradient(gradient(call == b'R', values)?),
            b'T' => {
                let extend = values.choice(Extend::ALL, "way to extend a pattern")?;
                let [x, y, width, height] = values.numbers()?;
                let tile = Rect::new(x, y, x + width, y + height).abs();
                Definition::Tiling { tile, extend, content: self.take_drawn()? }
            }
            b'K' => Definition::ClipPath {
                even_odd: values.choice(&[false, true], "fill rule")?,
                path: self.take_outlines()?,
            },
            b'M' => Definition::Mask {
                by_luminance: values.choice(&[false, true], "kind of mask")?,
                content: self.take_drawn()?,
            },
            b'G' => Definition::Group {
                operator: values.choice(Operator::ALL, "compositing operator")?,
                source: self.take_drawn()?,
                destination: self.take_drawn()?,
            },
            _ => return Err(Error::damaged(format!("it has the unknown call {call}"))),
        })
    }
}

fn gradient(is_radial: bool, values: &mut Values) -> Result<Gradient> {
    let extend = values.choice(Extend::ALL, "way to extend a pattern")?;
    let ([x0, y0, x1, y1], radii) = if is_radial {
        let [x0, y0, r0, x1, y1, r1] = values.numbers()?;
        ([x0, y0, x1, y1], Some([r0, r1]))
    } else {
        (values.numbers()?, None)
    };
    let mut stops: Vec<_> = (0..values.count()?)
        .map(|_| Ok((values.numbers::<1>()?[0].clamp(0.0, 1.0), values.colour()?)))
        .collect::<Result<_>>()?;
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Gradient { start: Point::new(x0, y0), end: Point::new(x1, y1), radii, extend, stops })
}

/// A point that is not finite draws nothing on R's own devices.
fn polyline(points: &[Point]) -> BezPath {
    let mut points = points.iter().copied().filter(|point| point.is_finite());
    let mut path = BezPath::new();
    if let Some(start) = points.next() {
        path.move_to(start);
        points.for_each(|point| path.line_to(point));
    }
    path
}

fn unbalanced() -> Error {
    Error::Unsupported("a page that was begun inside a pattern, mask or group".into())
}
