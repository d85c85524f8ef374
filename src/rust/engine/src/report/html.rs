//! Fills the page under `inst/report/` with the comparison and its pictures.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::pictures::Pictures;
use super::row::Row;
use super::summary::{Section, Summary};
use crate::compare::{Settings, Status, Style};
use crate::explain::{Findings, Shown};
use crate::{Error, Progress, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    /// With its styles and scripts inline, and the comments `data` and `pictures` to replace.
    template: String,
    /// What the user calls the comparison.
    variable: String,
}

/// `Comparison` in `inst/report/data.js`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    #[serde(flatten)]
    summary: &'a Summary<'a>,
    sections: &'a [Section<'a>],
    outcomes: Vec<String>,
    findings: Vec<Vec<Shown>>,
    picture_ids: Vec<Option<usize>>,
    variable: &'a str,
    is_highlighted: bool,
}

/// The pictures come last, so the page works while they load. Each row's are written as soon as
/// they are made, so memory holds only one row's for each thread.
pub fn write(
    out: &mut (impl Write + Send),
    page: &Page,
    summary: &Summary,
    settings: &Settings,
    progress: &Progress,
) -> Result<()> {
    let (head, rest) = split_at_comment(&page.template, "data")?;
    let (middle, tail) = split_at_comment(rest, "pictures")?;
    let sections = summary.sections();
    let (picture_ids, pictured) = number_pictures(summary.rows, &sections);
    let data = Data {
        summary,
        sections: &sections,
        outcomes: summary.rows.iter().map(Row::outcome).collect(),
        findings: summary.rows.iter().map(findings_of).collect::<Result<_>>()?,
        picture_ids,
        variable: &page.variable,
        is_highlighted: settings.style == Style::Highlight,
    };
    write!(out, "{head}{}{middle}", json_element("data", &data)?)?;

    let shared = Mutex::new(&mut *out);
    progress.map(&pictured, |&id| {
        let elements = picture_elements(id, &Pictures::of(&summary.rows[id], settings, progress)?)?;
        Ok(shared.lock().unwrap_or_else(PoisonError::into_inner).write_all(elements.as_bytes())?)
    })?;
    Ok(out.write_all(tail.as_bytes())?)
}

/// None, if the user has put a detail of their own in the explanation.
fn findings_of(row: &Row) -> Result<Vec<Shown>> {
    let findings = row.findings.as_deref().map(Findings::parse).transpose()?;
    let findings = findings.filter(|findings| Some(findings.detail()) == row.detail);
    Ok(findings.map(Findings::shown).unwrap_or_default())
}

fn split_at_comment<'a>(template: &'a str, comment: &str) -> Result<(&'a str, &'a str)> {
    let parts = template.split_once(&format!("<!-- {comment} -->"));
    parts.ok_or_else(|| Error::Panic(format!("the page has no place for its {comment}")))
}

/// For each row, the row whose pictures it shows; and those rows, in the page's order. Rows with
/// the same files share pictures, as the functions of one help topic do.
fn number_pictures(rows: &[Row], sections: &[Section]) -> (Vec<Option<usize>>, Vec<usize>) {
    let mut ids = vec![None; rows.len()];
    let mut pictured = Vec::new();
    let mut first_with = HashMap::new();
    for &index in sections.iter().flat_map(|section| &section.rows) {
        let Row { status, stale, files, .. } = &rows[index];
        if !stale && !matches!(status, Status::Identical | Status::Broken | Status::Failed) {
            let id = first_with.entry((&files.control.digest, &files.test.digest));
            ids[index] = Some(*id.or_insert_with(|| {
                pictured.push(index);
                index
            }));
        }
    }
    (ids, pictured)
}

/// An element for each image, and then one that says what they are.
fn picture_elements(id: usize, pictures: &Pictures) -> Result<String> {
    let mut html = String::new();
    for (index, png) in pictures.images.iter().enumerate() {
        html += &format!("<script type=\"text/plain\" id=\"image-{id}-{index}\">");
        BASE64_STANDARD.encode_string(png, &mut html);
        html += "</script>\n";
    }
    Ok(html + &json_element(&format!("pictures-{id}"), pictures)?)
}

/// With no `<` in it, no text can end the element or open a comment.
fn json_element(id: &str, value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(std::io::Error::from)?.replace('<', "\\u003c");
    Ok(format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n"))
}
