//! Questions about single files, outside any comparison of directories.

use std::path::{Path, PathBuf};

use crate::error::InFile;
use crate::load::{Picture, read};
use crate::pixels::{Layout, Size};
use crate::progress::both;
use crate::store::digest;
use crate::{Error, Progress, Rendering, Result};

/// Whether two PDF files are the same but for their dates and producer.
pub fn same_pdf(paths: [&Path; 2], progress: &Progress) -> Result<bool> {
    let bytes = both(&paths, |path| read(path))?;
    if let Some(side) =
        bytes.iter().position(|bytes| !bytes.trim_ascii_start().starts_with(b"%PDF-"))
    {
        return Err(Error::damaged("it is not a PDF")).in_file(paths[side]);
    }
    let same_bytes = bytes[0] == bytes[1];
    let [a, b] = Picture::open_pair(paths, bytes, &Rendering::default(), progress)?;
    Ok(same_bytes || a.fingerprint().is_some_and(|print| Some(print) == b.fingerprint()))
}

/// Those of `pages`, counted from 1, that the file has, each below the last: the width, the
/// height and the RGBA bytes.
pub fn rgba(
    path: &Path,
    pages: &[usize],
    rendering: &Rendering,
    progress: &Progress,
) -> Result<(usize, usize, Vec<u8>)> {
    let picture = Picture::open(path, read(path)?, rendering, progress)?;
    let count = picture.page_count()?;
    let present = pages.iter().filter(|page| (1..=count).contains(page));
    let pages: Vec<_> = present.map(|page| picture.pixels(page - 1)).collect::<Result<_>>()?;
    let width = pages.iter().map(|page| page.size.width).max().ok_or(Error::NoPages)?;
    let size = Size::checked(width, pages.iter().map(|page| page.size.height).sum())?;
    size.check_room(4)?;
    let mut data = vec![0; size.area() * 4];
    let mut rows = data.chunks_mut(width * 4);
    for mut page in pages {
        for row in rows.by_ref().take(page.size.height) {
            page.read_row(&Layout::Rgba8, &mut row[..page.size.width * 4])?;
        }
    }
    Ok((width, size.height, data))
}

/// A digest of each file, as a comparison records it. `None` if it cannot be read.
pub fn digests(paths: &[PathBuf], progress: &Progress) -> Result<Vec<Option<String>>> {
    progress.map(paths, |path| Ok(read(path).ok().as_deref().map(digest)))
}
