//! Says why two files differ: from their drawings where they have them, and otherwise from their
//! pixels. `docs/architecture.md` gives the steps.

mod appearance;
mod axis;
mod carry;
mod contents;
mod diff;
mod file;
mod findings;
mod group;
mod layout;
mod legend;
mod motion;
mod order;
mod page;
mod pairing;
mod parts;
mod pixels;
mod plots;
mod prose;
mod scale;
mod shape;
mod surround;
mod tally;
mod words;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::findings::{Cause, Finding};
pub(crate) use self::findings::{Findings, Shown};
pub use self::group::Groups;
use self::order::Move;
use crate::error::guard;
use crate::{Error, Progress, Rendering, Result};

/// The files to explain.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The pairs that differ. Files with no counterpart are listed too, since a
    /// page may have moved to one.
    pub sheets: Vec<Sheet>,
    /// How vector files become pixels.
    pub rendering: Rendering,
    /// The distance, in points, that is not a move.
    pub tolerance: Option<f32>,
}

/// The files under one name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    /// Their name.
    pub name: String,
    /// The control file.
    pub control: Option<PathBuf>,
    /// The test file.
    pub test: Option<PathBuf>,
}

impl Sheet {
    fn paths(&self) -> Option<[&Path; 2]> {
        Some([self.control.as_deref()?, self.test.as_deref()?])
    }
}

/// Why a pair differs.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// The pair's name.
    pub name: String,
    /// The causes, most serious first, joined by commas.
    pub cause: String,
    /// What changed, for a person to act on.
    pub detail: String,
    /// The parts of the plot that changed, joined by commas.
    pub r#where: Option<String>,
    /// Whether the files' drawings, text included, gave the causes. If not, a
    /// redraw on another device may say more.
    pub read: bool,
    /// All of it as JSON, which R keeps for `group()` and for reports.
    pub findings: String,
}

/// An explanation for each sheet that has both files, in order.
pub fn explain(request: &Request, progress: &Progress) -> Result<Vec<Explanation>> {
    let moves = order::among(request, progress)?;
    let sheets = request.sheets.iter().zip(moves);
    let pairs: Vec<_> =
        sheets.filter_map(|(sheet, own)| Some((sheet, sheet.paths()?, own))).collect();
    progress.map(&pairs, |&(sheet, paths, own)| {
        let mut findings = Findings::default();
        let read = match guard(|| explain_sheet(paths, own, request, &mut findings, progress)) {
            Ok(read) => read,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => {
                findings.add(Finding::new(Cause::Pixels, error.to_string()));
                false
            }
        };
        Ok(Explanation {
            name: sheet.name.clone(),
            cause: findings.causes(),
            detail: findings.detail(),
            r#where: findings.places(),
            read,
            findings: serde_json::to_string(&findings).map_err(std::io::Error::from)?,
        })
    })
}

/// Groups explanations by their `findings`. `None` stands for files that have since changed.
pub fn group(findings: &[Option<String>]) -> Result<Groups> {
    let parse = |json: &Option<String>| match json {
        Some(json) => Findings::parse(json),
        None => Ok(Findings { list: vec![file::stale()], ..Findings::default() }),
    };
    Ok(group::group(&findings.iter().map(parse).collect::<Result<Vec<_>>>()?))
}

/// Returns whether a redraw would have nothing to add.
fn explain_sheet(
    paths: [&Path; 2],
    own: Move,
    request: &Request,
    findings: &mut Findings,
    progress: &Progress,
) -> Result<bool> {
    let sheets = &request.sheets;
    let Some(moved) = own.finding(|position| sheets[position].name.clone()) else {
        return file::describe(paths, request, findings, progress);
    };
    findings.add(moved);
    // A page's changes are told where it now is, unless that name has no pair and so no row.
    let came = own.from.filter(|link| link.is_changed).map(|link| (link.position, 0));
    let went = own.to.filter(|link| link.is_changed && sheets[link.position].control.is_none());
    for (position, side) in came.into_iter().chain(went.map(|link| (link.position, 1))) {
        let other = &sheets[position];
        let mut paths = paths;
        paths[side] = [&other.control, &other.test][side].as_deref().unwrap_or(paths[side]);
        let first = findings.list.len();
        file::describe(paths, request, findings, progress)?;
        for finding in &mut findings.list[first..] {
            finding.areas[side].clear();
            finding.phrase += &format!(" ({} {})", ["since", "in"][side], other.name);
        }
    }
    Ok(own.to.is_some() && own.from.is_some())
}
