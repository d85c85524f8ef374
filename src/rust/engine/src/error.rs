//! Everything that can go wrong, in words for the user.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// The result of any fallible step of the engine.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Most concern one file, and break only the pair that it is in.
#[derive(Debug, Clone, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },
    #[error("{0}")]
    Io(String),
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated")]
    Truncated,
    #[error("the file is damaged ({0})")]
    Damaged(String),
    #[error("the file is not in a format that gdiff can read")]
    UnknownFormat,
    #[error("gdiff cannot render {0}")]
    Unsupported(String),
    #[error("the file is past the limit of {limit} {what}")]
    OverLimit { limit: u64, what: &'static str },
    #[error("comparing it needs {0} MB of memory, which this process cannot get")]
    NoMemory(usize),
    #[error(
        "the device could not write some text, which may differ: {0} against {1}. Draw both \
         sides again, or use portableDevice() or cairo_pdf_device()"
    )]
    LostText(String, String),
    #[error(
        "{0} pages were drawn, and the device kept one. Have it write a file for each, with a \
         name such as paste0(name, \"-%03d.png\")"
    )]
    Overwritten(usize),
    #[error("the file has no pages")]
    NoPages,
    #[error(
        "comparing PostScript needs Ghostscript. Install it (`apt-get install ghostscript`, \
         `brew install ghostscript`, or from ghostscript.com), or set R_GSCMD to its path"
    )]
    NoGhostscript,
    #[error("Ghostscript failed: {0}")]
    Ghostscript(String),
    #[error(
        "the file holds no drawing for drawingMetric() to read. Draw with pdfDevice(), \
         cairo_pdf_device(), svgDevice() or portableDevice(), or choose another metric"
    )]
    NoDrawing,
    #[error(
        "Both {} and {} would be paired under one name. Rename one, or compare the \
         directories separately", .0.display(), .1.display()
    )]
    DuplicateName(PathBuf, PathBuf),
    #[error(
        "{} is in the way, and gdiff did not write it. Move it, or use another name or \
         directory", .0.display()
    )]
    ForeignFile(PathBuf),
    #[error(
        "{} has changed since gdiff wrote it, so gdiff will not replace it. Move or delete it, \
         or use another name or directory", .0.display()
    )]
    ChangedFile(PathBuf),
    #[error(
        "Difference images in {} would land among the files that are compared. Use another \
         compareDir", .0.display()
    )]
    AmongInputs(PathBuf),
    #[error(
        "Directory already contains 'gdiff' output: {}. Use clean = TRUE to replace it, or \
         another directory", .0.display()
    )]
    HasOutput(PathBuf),
    #[error(
        "{} holds pages that gdiff drew, and difference images would replace them. Use \
         another compareDir", .0.display()
    )]
    HasPages(PathBuf),
    #[error("format {0} is newer than this gdiff can read. Upgrade gdiff")]
    NewerFormat(u32),
    #[error("the file has changed since the comparison. Compare again")]
    Stale,
    #[error("{0}")]
    Feature(String),
    #[error("interrupted")]
    Cancelled,
    #[error("internal error: {0}")]
    Panic(String),
}

impl Error {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// The error without the file that it is about.
    pub fn cause(&self) -> &Self {
        match self {
            Self::InFile { cause, .. } => cause,
            other => other,
        }
    }

    /// A stable name for the kind of error, for callers to dispatch on.
    pub fn class(&self) -> &'static str {
        match self.cause() {
            Self::Io(_) => "io",
            Self::Overwritten(_) => "device",
            Self::DuplicateName(..) => "duplicate_name",
            Self::ForeignFile(_) | Self::ChangedFile(_) => "foreign_file",
            Self::AmongInputs(_) => "same_directory",
            Self::HasOutput(_) | Self::HasPages(_) => "has_output",
            Self::NewerFormat(_) => "newer_format",
            Self::Stale => "stale",
            Self::Feature(_) => "feature",
            Self::Cancelled | Self::Panic(_) => "engine",
            _ => "broken_file",
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

/// Names the file that an error is about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| match error.into() {
            named @ (Error::InFile { .. } | Error::Cancelled) => named,
            cause => Error::InFile { path: path.to_owned(), cause: Box::new(cause) },
        })
    }
}

/// Turns a panic into an error: decoders meet files that their authors never saw.
pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let text = owned.or(panic.downcast_ref::<&str>().copied());
        Err(Error::Panic(text.unwrap_or("no message").to_owned()))
    })
}
