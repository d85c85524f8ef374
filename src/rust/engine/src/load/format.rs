//! Tells formats apart: by name for listing a directory, by content for reading a file.

use std::path::Path;

use image::ImageFormat;

use crate::{Error, Result};

const READABLE: [&str; 13] =
    ["png", "jpg", "jpeg", "bmp", "tif", "tiff", "gif", "webp", "svg", "svgz", "pdf", "ps", "eps"];
/// Pictures all the same, so skipping them would be a false pass.
const UNREADABLE: [&str; 17] = [
    "emf", "wmf", "fig", "tikz", "pgf", "avif", "heic", "jxl", "jp2", "ico", "ppm", "pgm", "pbm",
    "pnm", "tga", "exr", "qoi",
];
const ALIASES: [&str; 4] = ["apng", "jpe", "jfif", "epsf"];

pub enum Format {
    Png,
    Tiff,
    Raster(ImageFormat),
    Pdf,
    Svg,
    PostScript,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
        Ok(match image::guess_format(bytes) {
            Ok(ImageFormat::Png) => Self::Png,
            Ok(ImageFormat::Tiff) => Self::Tiff,
            Ok(
                format @ (ImageFormat::Jpeg
                | ImageFormat::Bmp
                | ImageFormat::Gif
                | ImageFormat::WebP),
            ) => Self::Raster(format),
            _ if bytes.is_empty() => return Err(Error::Empty),
            _ if bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+") => Self::Tiff,
            _ if text.starts_with(b"%PDF-") => Self::Pdf,
            _ if text.starts_with(b"%!") || bytes.starts_with(super::postscript::BINARY_EPS) => {
                Self::PostScript
            }
            _ if bytes.starts_with(super::svg::GZIP) => Self::Svg,
            _ if text.starts_with(b"<") && memchr::memmem::find(text, b"svg").is_some() => {
                Self::Svg
            }
            _ if bytes.starts_with(b"\xFF\xFE<") || bytes.starts_with(b"\xFE\xFF\0<") => {
                return Err(Error::Unsupported("SVG in UTF-16; save it as UTF-8".into()));
            }
            _ => return Err(Error::UnknownFormat),
        })
    }
}

fn has_suffix(name: &str, suffixes: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, suffix)| suffixes.iter().any(|s| s.eq_ignore_ascii_case(suffix)))
}

pub fn has_picture_suffix(name: &str) -> bool {
    // macOS keeps a file's metadata in `._<name>` on foreign disks.
    !name.rsplit('/').next().is_some_and(|last| last.starts_with("._"))
        && [&READABLE[..], &ALIASES, &UNREADABLE].iter().any(|list| has_suffix(name, list))
}

pub fn promises_readable(path: &Path) -> bool {
    let name = path.to_string_lossy();
    has_suffix(&name, &READABLE) || has_suffix(&name, &ALIASES)
}
