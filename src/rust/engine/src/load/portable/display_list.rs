//! Reads the values of a display list, which `inst/recorder/recorder.c` writes.
//!
//! After the signature come the page's width, height and font size, and its resolution. Then each
//! call is one letter and its arguments, and a full stop ends the list. Numbers are little-endian
//! doubles and 32-bit integers. A string, or a list of points, starts with its length.

use super::scene::Colour;
use crate::drawing::geometry::Point;
use crate::{Error, Result};

pub const SIGNATURE: &[u8] = b"gdiff display list\n";

pub struct Values<'a>(pub &'a [u8]);

impl<'a> Values<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or(Error::Truncated)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or(Error::Truncated)?;
        self.0 = rest;
        Ok(*first)
    }

    pub fn call(&mut self) -> Result<u8> {
        self.array().map(|[call]| call)
    }

    pub fn integer(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.integer()? != 0)
    }

    pub fn count(&mut self) -> Result<usize> {
        self.integer()?.try_into().map_err(Error::damaged)
    }

    /// The value that R numbers so, from 1. A later engine may know more than `values`.
    pub fn choice<T: Copy>(&mut self, values: &[T], what: &str) -> Result<T> {
        let number = self.integer()?;
        let value = (number as usize).checked_sub(1).and_then(|index| values.get(index));
        value.copied().ok_or_else(|| Error::Unsupported(format!("R's {what} number {number}")))
    }

    pub fn colour(&mut self) -> Result<Colour> {
        self.array()
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let numbers = self.bytes(8 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|i| f64::from_le_bytes(numbers[i])))
    }

    pub fn points(&mut self) -> Result<Vec<Point>> {
        let count = self.count()?;
        let (x, y) = self.bytes(count.saturating_mul(16))?.as_chunks().0.split_at(count);
        let point = |(x, y): (&_, &_)| Point::new(f64::from_le_bytes(*x), f64::from_le_bytes(*y));
        Ok(x.iter().zip(y).map(point).collect())
    }

    pub fn block(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.bytes(length)
    }

    pub fn string(&mut self) -> Result<&'a str> {
        str::from_utf8(self.block()?)
            .map_err(|_| Error::Unsupported("text that is not valid in its encoding".into()))
    }
}
