//! A page of the portable device: all that R drew on it, in points from the top left.

use std::sync::Arc;

use super::text::Text;
use crate::drawing::geometry::{Affine, BezPath, Cap, Circle, Join, Point, Rect, Shape as _, Size};
use crate::{Error, Result, limits};

/// Red, green, blue and alpha.
pub type Colour = [u8; 4];

/// A position among a scene's definitions. A definition refers only to earlier ones.
pub type Id = usize;

pub struct Scene {
    pub size: Size,
    pub definitions: Vec<Definition>,
    pub content: Content,
}

/// Marks in the order that they were painted.
#[derive(Default)]
pub struct Content(pub Vec<Section>);

/// A run of marks with one clip and one mask.
pub struct Section {
    pub window: Window,
    pub marks: Vec<Mark>,
}

/// What marks show through.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Window {
    pub clip: Option<Clip>,
    pub mask: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clip {
    Rectangle(Rect),
    Path(Id),
}

pub struct Mark {
    pub shape: Shape,
    pub pen: Arc<Pen>,
}

pub enum Shape {
    Circle(Circle),
    Rectangle(Rect),
    Path(Box<Path>),
    Text(Box<Text>),
    Image(Box<Image>),
    /// A group or a glyph.
    Use(Id, Box<Affine>),
}

#[derive(Default)]
pub struct Path {
    pub outline: BezPath,
    /// The text that it was made from, with its fonts. Outlines cannot tell missing letters apart.
    pub label: String,
}

pub struct Image {
    /// A PNG file, in base 64.
    pub encoded: String,
    pub cells: Size,
    /// From cells to the page.
    pub transform: Affine,
    pub interpolate: bool,
}

#[derive(Default)]
pub struct Pen {
    pub fill: Option<Fill>,
    pub even_odd: bool,
    pub line: Option<Line>,
}

#[derive(Clone, Copy)]
pub enum Fill {
    Colour(Colour),
    Pattern(Id),
}

#[derive(Clone)]
pub struct Line {
    pub colour: Colour,
    pub width: f64,
    pub cap: Cap,
    pub join: Join,
    pub mitre: f64,
    pub dashes: Vec<f64>,
}

pub enum Definition {
    Gradient(Gradient),
    Tiling { tile: Rect, extend: Extend, content: Content },
    ClipPath { path: Path, even_odd: bool },
    Mask { by_luminance: bool, content: Content },
    Group { operator: Operator, destination: Content, source: Content },
    Glyph(FontGlyph),
}

pub struct Gradient {
    pub start: Point,
    pub end: Point,
    /// At the start and at the end, if it is radial.
    pub radii: Option<[f64; 2]>,
    pub extend: Extend,
    pub stops: Vec<(f64, Colour)>,
}

/// A glyph of one of the user's fonts, in 2048ths of an em with y upward.
pub struct FontGlyph {
    pub font: String,
    /// What it stands for.
    pub text: String,
    pub width: f64,
    pub outline: BezPath,
}

/// An enum whose values have R's numbers, from 1, and names in the file.
macro_rules! named {
    ($(#[$note:meta])* $name:ident { $($value:ident = $text:literal),* $(,)? }) => {
        $(#[$note])*
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum $name { $($value),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$value),*];

            pub fn name(self) -> &'static str {
                [$($text),*][self as usize]
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == name)
            }
        }
    };
}

named! {
    /// What a pattern shows beyond its own limits.
    Extend { Pad = "pad", Repeat = "repeat", Reflect = "reflect", None = "none" }
}

named! {
    /// How each mark of a group's source combines with what is below it.
    Operator {
        Clear = "clear", Source = "source", Over = "over", In = "in", Out = "out", Atop = "atop",
        Dest = "dest", DestOver = "dest-over", DestIn = "dest-in", DestOut = "dest-out",
        DestAtop = "dest-atop", Xor = "xor", Add = "add", Saturate = "saturate",
        Multiply = "multiply", Screen = "screen", Overlay = "overlay", Darken = "darken",
        Lighten = "lighten", ColourDodge = "color-dodge", ColourBurn = "color-burn",
        HardLight = "hard-light", SoftLight = "soft-light", Difference = "difference",
        Exclusion = "exclusion",
    }
}

impl Operator {
    /// Whether it is a blend mode, which SVG and PDF have too.
    pub fn blends(self) -> bool {
        self as usize >= Self::Multiply as usize
    }

    /// Whether a mark also clears what it does not cover.
    pub fn is_unbounded(self) -> bool {
        matches!(self, Self::In | Self::Out | Self::DestIn | Self::DestAtop)
    }
}

impl Scene {
    pub fn page(&self) -> Rect {
        self.size.to_rect()
    }
}

impl Content {
    pub fn push(&mut self, window: Window, mark: Mark) {
        match self.0.last_mut().filter(|section| section.window == window) {
            Some(section) => section.marks.push(mark),
            None => self.0.push(Section { window, marks: vec![mark] }),
        }
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.0.iter().flat_map(|section| &section.marks)
    }
}

impl Pen {
    pub fn filling(colour: Colour) -> Self {
        Self { fill: (colour[3] > 0).then_some(Fill::Colour(colour)), ..Self::default() }
    }
}

impl Line {
    /// Whether two of its ends that meet look like a corner.
    pub fn hides_its_ends(&self) -> bool {
        (self.cap, self.join) == (Cap::Round, Join::Round) && self.dashes.is_empty()
    }
}

/// R's defaults, which a file leaves unsaid.
impl Default for Line {
    fn default() -> Self {
        Self {
            colour: [0, 0, 0, 255],
            width: 0.75,
            cap: Cap::Round,
            join: Join::Round,
            mitre: 10.0,
            dashes: Vec::new(),
        }
    }
}

impl Shape {
    /// Empty for an image or a use.
    pub fn outline(&self) -> BezPath {
        match self {
            Self::Circle(circle) => four_curves(*circle),
            Self::Rectangle(rectangle) => rectangle.to_path(0.0),
            Self::Path(path) => path.outline.clone(),
            Self::Text(text) => text.outline(),
            Self::Image(_) | Self::Use(..) => BezPath::new(),
        }
    }
}

/// Always four, so that two circles can be compared point by point.
fn four_curves(Circle { center, radius }: Circle) -> BezPath {
    let handle = 0.552_284_75 * radius;
    let at = |x: f64, y: f64| Point::new(center.x + x, center.y + y);
    let mut path = BezPath::with_capacity(6);
    path.move_to(at(radius, 0.0));
    path.curve_to(at(radius, handle), at(handle, radius), at(0.0, radius));
    path.curve_to(at(-handle, radius), at(-radius, handle), at(-radius, 0.0));
    path.curve_to(at(-radius, -handle), at(-handle, -radius), at(0.0, -radius));
    path.curve_to(at(handle, -radius), at(radius, -handle), at(radius, 0.0));
    path.close_path();
    path
}

/// Bounds a walk through definitions, each of which may use the last one many times.
#[derive(Default)]
pub struct Budget {
    depth: usize,
    marks: usize,
}

impl Budget {
    pub fn enter(&mut self, content: &Content) -> Result<()> {
        self.depth += 1;
        self.marks += 1 + content.marks().count();
        limits::NESTING.check(self.depth)?;
        limits::SVG_ELEMENTS.check(self.marks)
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}

pub fn wrong_reference() -> Error {
    Error::damaged("it uses a pattern, mask or group that it does not define")
}
