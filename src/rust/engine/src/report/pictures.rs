//! The PNG images that show one row, with the pixels that the comparison saw.

use serde::Serialize;

use super::row::Row;
use crate::compare::{PAGES_SHOWN, Settings, compare_files};
use crate::error::guard;
use crate::load::{Picture, png_chunks};
use crate::pixels::{Encoded, write_png};
use crate::progress::both;
use crate::zlib::Level;
use crate::{Error, Progress, Result};

/// The most pages shown of a file that has no counterpart.
const LONE_PAGES: usize = 12;

/// `Pictures` in `inst/report/data.js`.
#[derive(Default, Serialize)]
pub struct Pictures {
    #[serde(skip)]
    pub images: Vec<Vec<u8>>,
    pages: Vec<Page>,
    /// It holds the pages, each below the last.
    diff: Option<Image>,
    /// Why some or all pages are not shown.
    note: Option<String>,
}

#[derive(Serialize)]
struct Page {
    number: usize,
    control: Option<Image>,
    test: Option<Image>,
}

#[derive(Serialize)]
struct Image {
    /// Its position in `images`.
    index: usize,
    width: u32,
    height: u32,
}

impl Pictures {
    /// A file that cannot be shown costs only its own row's pictures.
    pub fn of(row: &Row, settings: &Settings, progress: &Progress) -> Result<Self> {
        match guard(|| Self::make(row, settings, progress)) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(error) => {
                let note = Some(format!("Cannot show this: {}.", error.cause()));
                Ok(Self { note, ..Self::default() })
            }
            made => made,
        }
    }

    fn make(row: &Row, settings: &Settings, progress: &Progress) -> Result<Self> {
        let mut pictures = Self::default();
        let sources = Source::open_sides(row, settings, progress)?;
        let numbers = match &sources {
            [Some(lone), None] | [None, Some(lone)] => {
                let count = lone.picture.page_count()?;
                pictures.note = (count > LONE_PAGES)
                    .then(|| format!("These are the first {LONE_PAGES} of {count} pages."));
                (1..=count.min(LONE_PAGES)).collect()
            }
            _ => row.pages.clone(),
        };
        for number in numbers {
            progress.check()?;
            let pngs = both(&sources, |source| source.as_ref().map_or(Ok(None), |s| s.png(number)));
            let [control, test] = pngs?.map(|png| pictures.add(png?));
            pictures.pages.push(Page { number, control, test });
        }
        let (diff, left_out) = difference(row, settings, progress)?;
        pictures.diff = diff.and_then(|png| pictures.add(png));
        if !left_out.is_empty() {
            pictures.note =
                Some(format!("These pages differ too, but are not shown: {}.", ranges(&left_out)));
        }
        Ok(pictures)
    }

    fn add(&mut self, png: Vec<u8>) -> Option<Image> {
        let header = png_chunks(&png).next()?.ok()?.data;
        let [width, height] = header.as_chunks().0.first_chunk()?.map(u32::from_be_bytes);
        self.images.push(png);
        Some(Image { index: self.images.len() - 1, width, height })
    }
}

/// The difference image, and the pages that it has no room for. The files are compared again if it
/// is full, or if a later comparison has replaced it.
fn difference(
    row: &Row,
    settings: &Settings,
    progress: &Progress,
) -> Result<(Option<Vec<u8>>, Vec<usize>)> {
    if let (Ok(stored), ..PAGES_SHOWN) = (row.files.diff.read(), row.pages.len()) {
        return Ok((stored.map(|(_, png)| png), Vec::new()));
    }
    let Some((control, test)) = row.files.control.read()?.zip(row.files.test.read()?) else {
        return Ok(Default::default());
    };
    let (again, png) = compare_files([control.0, test.0], [control.1, test.1], settings, progress)?;
    Ok((png, again.later_pages))
}

/// Such as "13 to 20, 31".
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

/// One side's file.
struct Source<'a> {
    picture: Picture<'a>,
    /// The file itself, if that saves decoding it.
    plain: Option<Vec<u8>>,
}

impl<'a> Source<'a> {
    fn open_sides(
        row: &Row,
        Settings { rendering, .. }: &Settings,
        progress: &'a Progress,
    ) -> Result<[Option<Self>; 2]> {
        let files = [row.files.control.read()?, row.files.test.read()?];
        let mut plain = files.each_ref().map(|file| plain_png(&file.as_ref()?.1)).into_iter();
        let pictures = match files {
            [Some(control), Some(test)] => {
                let (paths, bytes) = ([control.0, test.0], [control.1, test.1]);
                Picture::open_pair(paths, bytes, rendering, progress)?.map(Some)
            }
            lone => {
                let open = |(path, bytes)| Picture::open(path, bytes, rendering, progress);
                let [control, test] = lone.map(|file| file.map(open).transpose());
                [control?, test?]
            }
        };
        Ok(pictures.map(|picture| {
            let (plain, picture) = (plain.next().flatten(), picture?);
            // Portable PNGs were compared by rendering the drawings that they carry.
            Some(Self { plain: plain.filter(|_| !picture.has_drawing()), picture })
        }))
    }

    /// The page with this number, if the file has it.
    fn png(&self, number: usize) -> Result<Option<Vec<u8>>> {
        if !(1..=self.picture.page_count()?).contains(&number) {
            return Ok(None);
        }
        if self.plain.is_some() {
            return Ok(self.plain.clone());
        }
        let page = Encoded::from_page(self.picture.pixels(number - 1)?, Level::FASTEST)?;
        write_png(&page, &[]).map(Some)
    }
}

/// A still, 8-bit PNG with only the chunks that hold its pixels. A browser would apply others,
/// such as gamma, which the comparison does not.
fn plain_png(file: &[u8]) -> Option<Vec<u8>> {
    const BIT_DEPTH: usize = 8;
    let mut plain = file.get(..8)?.to_vec();
    let mut start = plain.len();
    for chunk in png_chunks(file) {
        let chunk = chunk.ok()?;
        // Its length, name and checksum take four bytes each.
        let end = start + chunk.data.len() + 12;
        match &chunk.name {
            b"acTL" | b"eXIf" => return None,
            b"IHDR" if chunk.data.get(BIT_DEPTH) != Some(&8) => return None,
            b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" | b"IEND" => plain.extend(&file[start..end]),
            _ => {}
        }
        start = end;
    }
    (plain.len() > 8).then_some(plain)
}
