//! Questions about single files, outside any comparison of directories.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::compare::{Settings, Status, Verdict, compare_files};
use crate::drawing::DEFAULT_TOLERANCE;
use crate::error::InFile;
use crate::load::portable::Carried;
use crate::load::{Picture, read};
use crate::pixels::{Layout, Size};
use crate::progress::both;
use crate::store::digest;
use crate::{Error, Progress, Rendering, Result};

/// Whether the portable PNG `baseline` shows the portable device's `pdf`, without rendering either.
pub fn shows(baseline: &Path, pdf: &Path, dpi: u16) -> Result<bool> {
    let Some(old) = Carried::find(&read(baseline)?).ok().flatten().filter(|old| old.dpi() == dpi)
    else {
        return Ok(false);
    };
    let new = Carried::new(read(pdf)?, dpi);
    if old.is_same_as(&new) {
        return Ok(true);
    }
    let pictures = Picture::carried_pair([baseline, pdf], [old, new])?;
    if both(&pictures, Picture::check).is_err() {
        return Ok(false);
    }
    let [old, new] = both(&pictures, |picture| picture.drawing(0))?;
    Ok(old.agrees(&new, DEFAULT_TOLERANCE))
}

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

/// The verdict on two files. If they differ, their difference image is written to `image`.
pub fn compare(
    paths: [&Path; 2],
    image: &Path,
    settings: &Settings,
    progress: &Progress,
) -> Result<Verdict> {
    let (verdict, png) =
        compare_files(paths, both(&paths, |path| read(path))?, settings, progress)?;
    if let Some(png) = png.filter(|_| verdict.status == Status::Different) {
        image
            .parent()
            .map(fs::create_dir_all)
            .transpose()
            .and_then(|_| fs::write(image, png))
            .in_file(image)?;
    }
    Ok(verdict)
}

/// A file that was compared, and the same page drawn again.
#[derive(Deserialize)]
pub struct Redrawn {
    stored: PathBuf,
    again: Option<PathBuf>,
}

/// Whether each page came out again exactly as it is stored.
pub fn reproduced(
    files: &[Redrawn],
    rendering: &Rendering,
    progress: &Progress,
) -> Result<Vec<bool>> {
    let settings = Settings { rendering: rendering.clone(), ..Settings::default() };
    let is_same = |file: &Redrawn| {
        let paths = [file.stored.as_path(), file.again.as_ref()?];
        let bytes = both(&paths, |path| read(path)).ok()?;
        Some(compare_files(paths, bytes, &settings, progress).ok()?.0.status == Status::Identical)
    };
    progress.map(files, |file| Ok(is_same(file).unwrap_or(false)))
}

/// A digest of each file, as a comparison records it. `None` if it cannot be read.
pub fn digests(paths: &[PathBuf], progress: &Progress) -> Result<Vec<Option<String>>> {
    progress.map(paths, |path| Ok(read(path).ok().as_deref().map(digest)))
}
