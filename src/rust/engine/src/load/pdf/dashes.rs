//! Refuses a line with too many dashes. The renderer makes them all, however far off the page.

use hayro_syntax::object::{Array, Name, Object};
use hayro_syntax::page::Resources;

use crate::drawing::geometry::Point;
use crate::{Result, limits};

/// Follows the path and the pattern in force. Both are in the same units, whatever the transform.
#[derive(Default)]
pub struct Dashes {
    pattern: Vec<f64>,
    saved: Vec<Vec<f64>>,
    at: Point,
    /// Of the lines through the path's points, which is no less than that of its curves.
    length: f64,
}

impl Dashes {
    /// Whether a page can set a pattern. That is an array that starts with a number.
    pub fn may_be_in(content: &[u8], resources: &Resources) -> bool {
        let starts_numbers = |at: usize| {
            !matches!(content[at + 1..].trim_ascii_start().first(), Some(b']' | b'(' | b'<'))
        };
        memchr::memchr_iter(b'[', content).any(starts_numbers)
            || resources.ext_g_states.keys().any(|key| pattern_of_state(resources, &key).is_some())
    }

    pub fn follow<'a, 'b: 'a>(
        &mut self,
        operator: &[u8],
        mut operands: impl Iterator<Item = &'a Object<'b>>,
        resources: &Resources,
    ) -> Result<()> {
        match operator {
            b"q" => self.saved.push(self.pattern.clone()),
            b"Q" => self.pattern = self.saved.pop().unwrap_or_default(),
            b"d" | b"gs" => match operands.next() {
                Some(Object::Array(array)) => self.pattern = numbers_in(array),
                Some(Object::Name(key)) => {
                    pattern_of_state(resources, key).into_iter().for_each(|own| self.pattern = own)
                }
                _ => {}
            },
            b"m" | b"l" | b"c" | b"v" | b"y" | b"re" => {
                let mut numbers = operands.filter_map(|operand| match operand {
                    Object::Number(number) => Some(number.as_f64()),
                    _ => None,
                });
                let mut points =
                    std::iter::from_fn(|| Some(Point::new(numbers.next()?, numbers.next()?)));
                if matches!(operator, b"m" | b"re") {
                    self.at = points.next().unwrap_or_default();
                }
                for point in points {
                    self.length += match operator {
                        b"re" => 2.0 * (point.x.abs() + point.y.abs()),
                        _ => std::mem::replace(&mut self.at, point).distance(point),
                    };
                }
            }
            b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" => {
                limits::check_dashes(std::mem::take(&mut self.length), &self.pattern)?
            }
            b"n" | b"f" | b"F" | b"f*" => self.length = 0.0,
            _ => {}
        }
        Ok(())
    }
}

fn numbers_in(array: &Array) -> Vec<f64> {
    array.iter::<f32>().map(f64::from).collect()
}

fn pattern_of_state(resources: &Resources, key: &Name) -> Option<Vec<f64>> {
    let setting = resources.get_ext_g_state(key)?.get::<Array>(b"D".as_slice())?;
    Some(numbers_in(&setting.iter::<Array>().next()?))
}
