//! The gdiff engine: it pairs picture files by name, rasterises and compares
//! them, and says why they differ. It knows nothing of R.
//!
//! | Module | Job |
//! |---|---|
//! | [`store`] | Output directories: which files are gdiff's, and replacing them safely |
//! | `pair` | Lists the pictures in directories and matches them by name |
//! | `load` | Reads each file format as pages |
//! | `pixels` | Streams two pages side by side, a band of rows at a time |
//! | `drawing` | What a PDF or SVG page drew, and how two such drawings differ |
//! | `matching` | Pairs the members of two lists |
//! | [`compare`] | Metrics, verdicts and difference images |
//! | `row` | The outcome for one name, from the judge to the reports |
//! | [`explain`] | The causes of a difference, in words |
//! | [`report`] | A comparison as HTML, JUnit XML, JSON or Markdown |
//! | [`finish`] | Checks the files that devices have just written |
//! | [`files`] | Questions about single files |
//! | [`snapshot`] | The notes in snapshots, and their migration |
//! | [`stitch`] | One picture from parts of screenshots |
//! | [`features`] | Gherkin files as lists of scenarios |

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod compare;
pub mod explain;
pub mod features;
pub mod files;
pub mod finish;
pub mod report;
pub mod snapshot;
pub mod stitch;
pub mod store;

mod drawing;
mod error;
mod limits;
mod load;
mod matching;
mod pair;
mod pixels;
mod progress;
mod row;
mod zlib;

pub use error::{Error, Result};
pub use load::{FontMetrics, Rendering, font_metrics};
pub use progress::{Progress, Threads};
