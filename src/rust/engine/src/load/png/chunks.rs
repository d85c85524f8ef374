//! Walks the chunks of a PNG file without copying them.

use crate::{Error, Result};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub struct Chunk<'a> {
    pub name: [u8; 4],
    pub data: &'a [u8],
    /// The name and the data, which the checksum covers.
    summed: &'a [u8],
    checksum: u32,
}

impl Chunk<'_> {
    pub fn is_intact(&self) -> bool {
        crc32fast::hash(self.summed) == self.checksum
    }
}

/// The chunks up to `IEND`, or up to an error if the file ends first. None for another format.
pub fn chunks(file: &[u8]) -> impl Iterator<Item = Result<Chunk<'_>>> {
    let mut unread = file.strip_prefix(SIGNATURE);
    std::iter::from_fn(move || {
        let Some((chunk, rest)) = split_chunk(unread.take()?) else {
            return Some(Err(Error::Truncated));
        };
        unread = (&chunk.name != b"IEND").then_some(rest);
        Some(Ok(chunk))
    })
}

fn split_chunk(bytes: &[u8]) -> Option<(Chunk<'_>, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (summed, rest) =
        rest.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
    let (name, data) = summed.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    Some((Chunk { name: *name, data, summed, checksum: u32::from_be_bytes(*checksum) }, rest))
}
