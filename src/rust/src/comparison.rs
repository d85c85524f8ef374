//! Assembles the `gdiffComparison` list.

use extendr_api::prelude::*;
use gdiff_engine::compare::{Compared, Row, Status};

use crate::convert::{doubles, named_list, strings};

type Text = fn(&Row) -> Option<&str>;

const CONTROL: Text = |row| row.control.as_deref();
const TEST: Text = |row| row.test.as_deref();

/// The list, but for the sessions, which R reads from their RDS files.
pub fn assemble(rows: &[Row]) -> Robj {
    let is_pair = |row: &Row| row.control.is_some() && row.test.is_some();
    let pairs = || rows.iter().filter(|row| is_pair(row));
    let on_side = |side: Text| rows.iter().filter(move |row| side(row).is_some());
    let files = |side: Text| strings(on_side(side).map(side));
    let is_paired = |side| on_side(side).map(is_pair).collect::<Vec<_>>().into();
    let mut diffs = doubles(pairs().map(pixels));
    diffs.set_attrib(names_symbol(), strings(pairs().map(CONTROL))).ok();
    let error: Text = |row| row.message.as_deref().filter(|_| row.status == Status::Broken);
    named_list([
        ("controlFiles", files(CONTROL)),
        ("testFiles", files(TEST)),
        ("diffFiles", strings(pairs().map(|row| row.diff.as_deref()))),
        ("diffs", diffs),
        ("errors", strings(pairs().map(error))),
        ("controlInTest", is_paired(CONTROL)),
        ("testInControl", is_paired(TEST)),
        ("controlInfo", List::new(0).into()),
        ("testInfo", List::new(0).into()),
        ("rows", columns(rows)),
    ])
}

fn columns(rows: &[Row]) -> Robj {
    let text = |field: Text| strings(rows.iter().map(field));
    let number = |field: fn(&Row) -> Option<f64>| doubles(rows.iter().map(field));
    let pages = rows.iter().map(|row| doubles(row.pages.iter().map(|&page| Some(page as f64))));
    named_list([
        ("name", text(|row| Some(&row.name))),
        ("status", text(|row| Some(row.status.name()))),
        ("pixels", number(pixels)),
        ("percent", number(|row| row.percent)),
        ("maxDelta", number(|row| row.max_delta.map(f64::from))),
        ("control", text(CONTROL)),
        ("test", text(TEST)),
        ("diff", text(|row| row.diff.as_deref())),
        ("message", text(|row| row.message.as_deref())),
        ("job", text(|row| row.job.as_deref())),
        ("label", text(|row| row.label.as_deref())),
        ("pages", List::from_values(pages).into()),
        ("controlDir", number(|row| directory(&row.files.control))),
        ("testDir", number(|row| directory(&row.files.test))),
        ("controlPath", text(|row| path(&row.files.control))),
        ("testPath", text(|row| path(&row.files.test))),
        ("diffPath", text(|row| path(&row.files.diff))),
        ("controlDigest", text(|row| row.files.control.digest.as_deref())),
        ("testDigest", text(|row| row.files.test.digest.as_deref())),
        ("diffDigest", text(|row| row.files.diff.digest.as_deref())),
    ])
}

fn pixels(row: &Row) -> Option<f64> {
    row.pixels.map(|pixels| pixels as f64)
}

fn path(file: &Compared) -> Option<&str> {
    file.path.as_ref()?.to_str()
}

/// Counted from 1, as R does.
fn directory(file: &Compared) -> Option<f64> {
    file.directory.map(|position| position as f64 + 1.0)
}
