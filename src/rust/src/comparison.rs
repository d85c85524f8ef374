//! Assembles the `gdiffComparison` list.

use extendr_api::prelude::*;
use gdiff_engine::compare::{File, Row, Status};

use crate::convert::{doubles, named_list, strings};

const CONTROL: usize = 0;
const TEST: usize = 1;

/// The list, but for the sessions, which R reads from their RDS files.
pub fn assemble(rows: &[Row]) -> Robj {
    let is_pair = |row: &Row| row.files.iter().all(Option::is_some);
    let pairs = || rows.iter().filter(|row| is_pair(row));
    let on_side = |side: usize| rows.iter().filter(move |row| row.files[side].is_some());
    let files = |side| strings(on_side(side).map(|row| shown(row, side)));
    let is_paired = |side| on_side(side).map(is_pair).collect::<Vec<_>>().into();
    let mut diffs = doubles(pairs().map(pixels));
    diffs.set_attrib(names_symbol(), strings(pairs().map(|row| shown(row, CONTROL)))).ok();
    let error = |row| message(row).filter(|_| row.verdict.status == Status::Broken);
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
    let text = |field: fn(&Row) -> Option<&str>| strings(rows.iter().map(field));
    let number = |field: fn(&Row) -> Option<f64>| doubles(rows.iter().map(field));
    let pages =
        rows.iter().map(|row| doubles(row.verdict.pages.iter().map(|&page| Some(page as f64))));
    named_list([
        ("name", text(|row| Some(&row.name))),
        ("status", text(|row| Some(row.verdict.status.name()))),
        ("pixels", number(pixels)),
        ("percent", number(|row| row.verdict.percent)),
        ("maxDelta", number(|row| row.verdict.max_delta.map(f64::from))),
        ("control", text(|row| shown(row, CONTROL))),
        ("test", text(|row| shown(row, TEST))),
        ("diff", text(|row| row.diff.as_deref())),
        ("message", text(message)),
        ("job", text(|row| row.job.as_deref())),
        ("label", text(|row| row.label.as_deref())),
        ("pages", List::from_values(pages).into()),
        ("controlDir", number(|row| row.files[CONTROL].as_ref().map(directory))),
        ("testDir", number(|row| row.files[TEST].as_ref().map(directory))),
        ("controlDigest", text(|row| row.files[CONTROL].as_ref()?.digest.as_deref())),
        ("testDigest", text(|row| row.files[TEST].as_ref()?.digest.as_deref())),
        ("diffDigest", text(|row| row.diff_digest.as_deref())),
    ])
}

fn shown(row: &Row, side: usize) -> Option<&str> {
    Some(&row.files[side].as_ref()?.shown)
}

fn pixels(row: &Row) -> Option<f64> {
    row.verdict.pixels.map(|pixels| pixels as f64)
}

fn message(row: &Row) -> Option<&str> {
    row.verdict.message.as_deref()
}

/// Counted from 1, as R does.
fn directory(file: &File) -> f64 {
    file.directory as f64 + 1.0
}
