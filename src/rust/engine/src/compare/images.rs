//! Puts difference images where they were asked for.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::InFile;
use crate::pair::{Directory, Pair};
use crate::row::{Compared, Row};
use crate::store::{Contents, Entry, Manifest, Transaction, digest, is_inner_name};
use crate::{Error, Progress, Result};

/// A compare directory.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Destination {
    /// Where difference images go.
    pub directory: Directory,
    /// Whether they may replace earlier ones.
    pub clean: bool,
}

/// The images of one comparison. They replace the directory's earlier ones all at once.
pub struct Images<'a> {
    directory: &'a Directory,
    transaction: Transaction,
}

impl<'a> Images<'a> {
    pub fn begin(
        destination: &'a Destination,
        pairs: &[Pair],
        progress: &Progress,
    ) -> Result<Self> {
        let Destination { directory, clean } = destination;
        let transaction = Transaction::begin(&directory.path, progress)?;
        if !transaction.earlier.is_empty() {
            if transaction.earlier.contents == Contents::Pages {
                return Err(Error::HasPages(directory.path.clone()));
            }
            if !clean {
                return Err(Error::HasOutput(directory.path.clone()));
            }
        }
        let images = Self { directory, transaction };
        if pairs.iter().any(|pair| images.would_touch(pair)) {
            return Err(Error::AmongInputs(directory.path.clone()));
        }
        Ok(images)
    }

    /// Whether one of the pair's files is an earlier image, or its image would go in its own
    /// control or test directory, as it can if that lies within the compare directory.
    fn would_touch(&self, pair: &Pair) -> bool {
        [&pair.control, &pair.test].into_iter().flatten().any(|side| {
            let Ok(inner) = side.path.strip_prefix(&self.directory.path) else { return false };
            let own_directory = inner.ancestors().nth(pair.name.split('/').count());
            let own_directory = own_directory.filter(|dir| !dir.as_os_str().is_empty());
            inner.to_str().is_some_and(|name| self.transaction.owns(name))
                || own_directory.is_some_and(|dir| Path::new(&pair.name).starts_with(dir))
        })
    }

    pub fn add(&self, row: &mut Row, png: &[u8]) -> Result<()> {
        let name = image_name(&row.name);
        if !is_inner_name(&name) {
            return Err(Error::Io(format!("cannot name a difference image {name:?}")));
        }
        self.transaction.write(&name, png)?;
        attach(row, self.directory.path.join(&name), self.directory.show(&name), png);
        Ok(())
    }

    pub fn commit(self, rows: &[Row]) -> Result<()> {
        let with_images = rows.iter().filter(|row| row.diff.is_some());
        let files: Vec<_> = with_images
            .map(|row| Entry {
                digest: row.files.diff.digest.clone(),
                ..Entry::named(&image_name(&row.name))
            })
            .collect();
        self.transaction.refuse_foreign(files.iter().map(|entry| entry.name.as_str()))?;
        let manifest = Manifest { contents: Contents::Differences, files, failures: Vec::new() };
        self.transaction.replace(manifest)
    }
}

/// For an image that belongs to no compare directory.
pub fn write_at(path: &Path, row: &mut Row, png: &[u8]) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose().in_file(path)?;
    fs::write(path, png).in_file(path)?;
    attach(row, path.to_owned(), path.to_string_lossy().into_owned(), png);
    Ok(())
}

fn attach(row: &mut Row, path: PathBuf, shown: String, png: &[u8]) {
    row.diff = Some(shown);
    row.files.diff = Compared { path: Some(path), digest: Some(digest(png)), directory: None };
}

fn image_name(name: &str) -> String {
    const LONGEST: usize = 255 - ".png".len();
    let start = name.rfind('/').map_or(0, |slash| slash + 1);
    if name.len() - start <= LONGEST {
        return format!("{name}.png");
    }
    let unique = digest(name.as_bytes());
    format!("{}{unique}.png", &name[..name.floor_char_boundary(start + LONGEST - unique.len())])
}
