//! Compression. This is the one module that names the crates which do it.

use std::io::Read;

/// Packs only runs of zeros, and is several times as fast for it.
pub use fdeflate::Compressor as SparseWriter;
pub use sirocco::Format;
pub use sirocco::deflate::{Level, Writer};
pub use sirocco::inflate::{Decoder, MIN_BUFFER_LEN, Reader};

use crate::{Error, Result, limits};

pub fn pack(bytes: &[u8]) -> Vec<u8> {
    sirocco::compress(Format::Zlib, Level::DEFAULT, bytes)
}

/// Unpacks a stream, after a pass that keeps none of it has shown it to be within the limit.
pub fn unpack(format: Format, packed: &[u8]) -> Result<Vec<u8>> {
    let length = unpacked_length(format, packed)?;
    sirocco::decompress(format, packed, length).map_err(Error::damaged)
}

/// Verifies a stream's checksum without keeping its contents.
pub fn unpacked_length(format: Format, packed: &[u8]) -> Result<usize> {
    let mut stream = Reader::new(format, packed).take(limits::UNPACKED_BYTES.most + 1);
    let length = std::io::copy(&mut stream, &mut std::io::sink()).map_err(Error::damaged)? as usize;
    limits::UNPACKED_BYTES.check(length)?;
    Ok(length)
}
