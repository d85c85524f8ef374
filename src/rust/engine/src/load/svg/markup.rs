//! An SVG file as XML: whether it is whole and self-contained, and its pages.

use roxmltree::{Document, Node, ParsingOptions};

use super::links;
use crate::zlib;
use crate::{Error, Result, limits};

pub fn text(bytes: Vec<u8>) -> Result<String> {
    let is_packed = bytes.starts_with(super::GZIP);
    String::from_utf8(if is_packed { zlib::unpack(zlib::Format::Gzip, &bytes)? } else { bytes })
        .map_err(|_| Error::Unsupported("SVG that is not in UTF-8; save it as UTF-8".into()))
}

pub fn parse(text: &str) -> Result<Document<'_>> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let xml = Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
            Error::Truncated
        }
        other => Error::damaged(other),
    })?;
    if xml.root_element().tag_name().name() != "svg" {
        return Err(Error::UnknownFormat);
    }
    let mut open = Vec::new();
    for element in xml.descendants().filter(Node::is_element) {
        while open.last().is_some_and(|last| Some(*last) != element.parent()) {
            open.pop();
        }
        open.push(element);
        limits::NESTING.check(open.len())?;
    }
    match links::find(&xml) {
        Some(link) => {
            Err(Error::Unsupported(format!("an SVG that links to {link:?}; embed that file")))
        }
        None => Ok(xml),
    }
}

/// One document for each `<page>` of a `<pageSet>`, which is how cairo writes several pages.
pub fn split_pages<'a>(xml: &'a Document) -> Result<Option<impl Iterator<Item = String> + 'a>> {
    let Some(set) = xml.root_element().children().find(|child| child.has_tag_name("pageSet"))
    else {
        return Ok(None);
    };
    let pages = move || set.children().filter(|child| child.has_tag_name("page"));
    limits::PAGES.check(pages().count())?;
    let text = xml.input_text();
    let (before, after) = (&text[..set.range().start], &text[set.range().end..]);
    Ok(Some(pages().map(move |page| {
        let content: String = page.children().map(|child| &text[child.range()]).collect();
        [before, &content, after].concat()
    })))
}

/// The document with nothing in its root element.
pub fn without_content(xml: &Document) -> String {
    let (text, root) = (xml.input_text(), xml.root_element());
    match (root.first_child(), root.last_child()) {
        (Some(first), Some(last)) => {
            [&text[..first.range().start], &text[last.range().end..]].concat()
        }
        _ => text.to_owned(),
    }
}
