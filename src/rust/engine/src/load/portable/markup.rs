//! The spelling of numbers, colours, paths and text in a portable SVG, both ways.

use super::scene::Colour;
use crate::drawing::geometry::{BezPath, PathEl, Point};

/// The decimals of a position, of a line's width or a font's size, and of a factor.
pub const POSITION: u32 = 2;
pub const SIZE: u32 = 3;
pub const FACTOR: u32 = 6;

/// A number as whole steps of its last decimal, of which a double holds every one.
pub fn steps(number: f64, decimals: u32) -> i64 {
    const MOST: f64 = 1e15;
    let scaled = (number * f64::from(10_u32.pow(decimals))).clamp(-MOST, MOST);
    // Plots are full of exact halves, which noise would round either way. These all round up.
    (scaled + 0.5001_f64.copysign(scaled)) as i64
}

/// A file being written. It only ever holds UTF-8.
#[derive(Default)]
pub struct Markup(pub Vec<u8>);

impl Markup {
    #[inline]
    pub fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.0.extend_from_slice(text.as_ref());
        self
    }

    /// With no zero that can be left out.
    #[inline]
    pub fn number(&mut self, number: f64, decimals: u32) -> &mut Self {
        let steps = steps(number, decimals);
        let (mut left, mut places) = (steps.unsigned_abs(), decimals);
        while places > 0 && left % 10 == 0 {
            (left, places) = (left / 10, places - 1);
        }
        let mut digits = [b'-'; 24];
        let (mut start, mut written) = (digits.len(), 0);
        while left > 0 || written < places.max(1) {
            start -= 1;
            (digits[start], left, written) = (b'0' + (left % 10) as u8, left / 10, written + 1);
            if written == places {
                start -= 1;
                digits[start] = b'.';
            }
        }
        self.put(&digits[start - usize::from(steps < 0)..])
    }

    pub fn numbers(&mut self, numbers: &[f64], decimals: u32) -> &mut Self {
        for (i, &number) in numbers.iter().enumerate() {
            self.put(if i == 0 { "" } else { " " }).number(number, decimals);
        }
        self
    }

    #[inline]
    pub fn measure(&mut self, name: &str, number: f64, decimals: u32) -> &mut Self {
        self.put(" ").put(name).put("=\"").number(number, decimals).put("\"")
    }

    /// An attribute, unless it would have the value that it has anyway.
    pub fn measure_unless(&mut self, name: &str, number: f64, usual: f64) -> &mut Self {
        if steps(number, SIZE) == steps(usual, SIZE) {
            self
        } else {
            self.measure(name, number, SIZE)
        }
    }

    pub fn attribute(&mut self, name: &str, value: &str) -> &mut Self {
        self.put(" ").put(name).put("=\"").text(value).put("\"")
    }

    pub fn colour(&mut self, name: &str, colour: Colour) -> &mut Self {
        let channels = &colour[..if colour[3] == 255 { 3 } else { 4 }];
        let is_short = channels.iter().all(|channel| channel % 17 == 0);
        self.put(" ").put(name).put("=\"#");
        for channel in channels {
            let digits = [channel >> 4, channel & 15].map(|d| b"0123456789ABCDEF"[usize::from(d)]);
            self.put(&digits[usize::from(is_short)..]);
        }
        self.put("\"")
    }

    pub fn path(&mut self, path: &BezPath) -> &mut Self {
        self.put(" d=\"");
        for element in path.iter() {
            let (verb, points): (_, &[Point]) = match element {
                PathEl::MoveTo(to) => ("M", &[to]),
                PathEl::LineTo(to) => ("L", &[to]),
                PathEl::QuadTo(a, to) => ("Q", &[a, to]),
                PathEl::CurveTo(a, b, to) => ("C", &[a, b, to]),
                PathEl::ClosePath => ("Z", &[]),
            };
            self.put(verb);
            for (i, point) in points.iter().enumerate() {
                self.put(if i == 0 { "" } else { " " }).numbers(&[point.x, point.y], POSITION);
            }
        }
        self.put("\"")
    }

    /// XML cannot hold most control characters, even as references. So `␛` and four hexadecimal
    /// digits stand for each, and for `␛` itself.
    pub fn text(&mut self, text: &str) -> &mut Self {
        for letter in text.chars() {
            match letter {
                '&' => self.put("&amp;"),
                '<' => self.put("&lt;"),
                '>' => self.put("&gt;"),
                '"' => self.put("&quot;"),
                '\t' | '\n' | '\r' => self.put(format!("&#{};", u32::from(letter))),
                ..' ' | ESCAPE | '\u{fffe}' | '\u{ffff}' => {
                    self.put(format!("{ESCAPE}{:04X}", u32::from(letter)))
                }
                _ => self.put(letter.encode_utf8(&mut [0; 4])),
            };
        }
        self
    }
}

const ESCAPE: char = '␛';

pub fn read_text(markup: &str) -> Option<String> {
    let (mut text, mut rest) = (String::new(), markup);
    while let Some(at) = rest.find(['&', ESCAPE]) {
        text += &rest[..at];
        let letter;
        (letter, rest) = match rest[at..].strip_prefix(ESCAPE) {
            Some(coded) => {
                let (digits, rest) = coded.split_at_checked(4)?;
                (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest)
            }
            None => match rest[at + 1..].split_once(';')? {
                ("amp", rest) => ('&', rest),
                ("lt", rest) => ('<', rest),
                ("gt", rest) => ('>', rest),
                ("quot", rest) => ('"', rest),
                (code, rest) => (char::from_u32(code.strip_prefix('#')?.parse().ok()?)?, rest),
            },
        };
        text.push(letter);
    }
    Some(text + rest)
}

/// The number at the start of `text`, which then starts after it.
#[inline]
pub fn take_number(text: &mut &str) -> Option<f64> {
    let is_negative = text.starts_with('-');
    let (mut steps, mut scale, mut length) = (0.0, 0.0, usize::from(is_negative));
    for &byte in &text.as_bytes()[length..] {
        match byte {
            b'0'..=b'9' => (steps, scale) = (10.0 * steps + f64::from(byte - b'0'), 10.0 * scale),
            b'.' => scale = 1.0,
            _ => break,
        }
        length += 1;
    }
    *text = &text[length..];
    (length > 0).then(|| if is_negative { -steps } else { steps } / f64::max(scale, 1.0))
}

/// Every number in `text`.
pub fn read_numbers(mut text: &str) -> Vec<f64> {
    let next = || {
        text = text.trim_start_matches(|c: char| !matches!(c, '0'..='9' | '.' | '-'));
        take_number(&mut text)
    };
    std::iter::from_fn(next).collect()
}

pub fn read_colour(text: &str) -> Option<Colour> {
    let digits = text.strip_prefix('#')?;
    let width = if digits.len() > 4 { 2 } else { 1 };
    let mut colour = [255; 4];
    for (channel, at) in colour.iter_mut().zip((0..digits.len()).step_by(width)) {
        let value = u8::from_str_radix(digits.get(at..at + width)?, 16).ok()?;
        *channel = if width == 1 { 17 * value } else { value };
    }
    Some(colour)
}

pub fn read_path(mut text: &str) -> Option<BezPath> {
    let mut elements = Vec::new();
    while let Some((verb, rest)) = text.split_at_checked(1) {
        text = rest;
        let mut point = || {
            let mut coordinate = || {
                text = text.trim_ascii_start();
                take_number(&mut text)
            };
            Some(Point::new(coordinate()?, coordinate()?))
        };
        elements.push(match verb {
            "M" => PathEl::MoveTo(point()?),
            _ if elements.is_empty() => return None,
            "L" => PathEl::LineTo(point()?),
            "Q" => PathEl::QuadTo(point()?, point()?),
            "C" => PathEl::CurveTo(point()?, point()?, point()?),
            "Z" => PathEl::ClosePath,
            _ => return None,
        });
    }
    Some(BezPath::from_vec(elements))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(write: impl FnOnce(&mut Markup) -> &mut Markup) -> String {
        let mut markup = Markup::default();
        write(&mut markup);
        String::from_utf8(markup.0).unwrap()
    }

    #[test]
    fn numbers_have_no_idle_zeros() {
        let numbers = [0.0, -0.001, 0.75, -0.05, 10.0, 1.5, 100.004, 59.045, 59.044_999_999];
        assert_eq!(spelt(|m| m.numbers(&numbers, 2)), "0 0 .75 -.05 10 1.5 100 59.05 59.05");
    }

    #[test]
    fn a_number_reads_back_within_half_a_step_and_is_then_spelt_the_same() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let number = (random.f64() - 0.5) * 10_f64.powi(random.i32(-4..9));
            let decimals = [POSITION, SIZE, FACTOR][random.usize(..3)];
            let text = spelt(|m| m.number(number, decimals));
            let read = take_number(&mut text.as_str()).unwrap();
            assert!((read - number).abs() <= 0.52 / 10_f64.powi(decimals as i32), "{number}");
            assert_eq!(spelt(|m| m.number(read, decimals)), text);
        }
    }

    #[test]
    fn any_text_reads_back_and_is_valid_xml() {
        let letters: Vec<char> = "a<>&\"';#␛0\0\u{1}\t\n\r é日\u{ffff}😀".chars().collect();
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let text: String = (0..8).map(|_| letters[random.usize(..letters.len())]).collect();
            let markup = spelt(|m| m.text(&text));
            assert!(!markup.contains('\n'));
            roxmltree::Document::parse(&format!("<a b=\"{markup}\">{markup}</a>")).unwrap();
            assert_eq!(read_text(&markup), Some(text));
        }
    }
}
