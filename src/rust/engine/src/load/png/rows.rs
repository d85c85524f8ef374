//! Inflates and unfilters a PNG's rows as they are asked for.

use std::collections::VecDeque;
use std::ops::Range;

use super::unfilter::unfilter;
use crate::pixels::{Rows, Size};
use crate::zlib::{self, Decoder, MIN_BUFFER_LEN};
use crate::{Error, Result};

const BUFFER_BYTES: usize = 96 << 10;

pub struct PngRows<'a> {
    stream: Inflated<'a>,
    pixel_bytes: usize,
    rows_left: usize,
    above: Vec<u8>,
    row: Vec<u8>,
    /// For a row that the inflater hands over in two parts.
    joined: Vec<u8>,
}

impl<'a> PngRows<'a> {
    pub fn new(packed: VecDeque<&'a [u8]>, size: Size, pixel_bytes: usize) -> Self {
        let stream = Inflated {
            packed,
            decoder: Box::new(Decoder::new(zlib::Format::Zlib)),
            buffer: vec![0; MIN_BUFFER_LEN + BUFFER_BYTES],
            unread: 0..0,
            done: false,
        };
        let row = vec![0; size.width * pixel_bytes];
        Self {
            stream,
            pixel_bytes,
            rows_left: size.height,
            above: row.clone(),
            row,
            joined: Vec::new(),
        }
    }
}

impl Rows for PngRows<'_> {
    fn next_row(&mut self) -> Result<&[u8]> {
        std::mem::swap(&mut self.above, &mut self.row);
        let length = 1 + self.row.len();
        let mut filtered = self.stream.take(length)?;
        if filtered.len() < length {
            filtered.clone_into(&mut self.joined);
            while self.joined.len() < length {
                self.joined.extend(self.stream.take(length - self.joined.len())?);
            }
            filtered = &self.joined;
        }
        unfilter(filtered[0], self.pixel_bytes, &filtered[1..], &self.above, &mut self.row)?;
        self.rows_left -= 1;
        // The checksum follows the last row.
        while self.rows_left == 0 && !self.stream.done && self.stream.unread.is_empty() {
            self.stream.refill()?;
        }
        Ok(&self.row)
    }
}

struct Inflated<'a> {
    packed: VecDeque<&'a [u8]>,
    decoder: Box<Decoder>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    done: bool,
}

impl Inflated<'_> {
    /// At least one byte, and at most `most`.
    fn take(&mut self, most: usize) -> Result<&[u8]> {
        while self.unread.is_empty() {
            self.refill()?;
        }
        let start = self.unread.start;
        self.unread.start += most.min(self.unread.len());
        Ok(&self.buffer[start..self.unread.start])
    }

    fn refill(&mut self) -> Result<()> {
        if self.done {
            return Err(Error::Truncated);
        }
        let mut end = self.unread.end;
        if end == self.buffer.len() {
            end -= self.decoder.make_room(&mut self.buffer);
        }
        let input = self.packed.pop_front().unwrap_or_default();
        let step = self
            .decoder
            .decompress(input, &mut self.buffer, self.packed.is_empty())
            .map_err(Error::damaged)?;
        if step.consumed < input.len() {
            self.packed.push_front(&input[step.consumed..]);
        }
        self.unread = end..end + step.output.len();
        self.done = step.done;
        Ok(())
    }
}
