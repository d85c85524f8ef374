//! A digest of an SVG apart from its ids and metadata, for files that the renderer cannot judge.

use std::hash::{Hash, Hasher};

use roxmltree::{Attribute, Document, Node};
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::applied::{self, SVG, XHTML, XLINK, XML};
use crate::load::svg::css;

const MATHML: &str = "http://www.w3.org/1998/Math/MathML";

/// Whether a browser acts on an element. It passes over descriptions, and an editor's own notes.
pub fn is_shown(element: Node, root: Node) -> bool {
    let tag = element.tag_name();
    let is_known = |namespace| matches!(namespace, Some(SVG | XHTML | MATHML));
    let is_note = match tag.namespace() == root.tag_name().namespace() {
        true => applied::is_description(tag.name()),
        // In HTML, the text of any element shows.
        false => !is_known(tag.namespace()) && !element.ancestors().any(is_foreign_object),
    };
    !is_note || element.descendants().any(|inner| css::is_sheet(&inner) || is_script(inner))
}

fn is_foreign_object(node: Node) -> bool {
    node.tag_name().name() == "foreignObject"
}

fn is_script(node: Node) -> bool {
    // An animation's `begin` and `end` can name elements too.
    let runs = |name: &str| name.starts_with("on") || name == "begin" || name == "end";
    node.tag_name().name() == "script" || node.attributes().any(|attribute| runs(attribute.name()))
}

pub fn digest(xml: &Document, sheets: &[String]) -> u64 {
    let root = xml.root_element();
    let selectors: String =
        sheets.iter().flat_map(|sheet| sheet.split(['}', ';'])).filter_map(selectors_of).collect();
    let is_scripted = root.descendants().any(is_script);
    let counts_elements = ["-child", "-of-type", ":has", ":empty", "+", "~"];
    let mut content = Content {
        root,
        hasher: XxHash3_64::new(),
        targets: FxHashMap::default(),
        keeps_places: is_scripted || counts_elements.iter().any(|word| selectors.contains(word)),
        reads_labels: is_scripted || sheets.iter().any(|sheet| sheet.contains("attr(")),
        selected: selectors.split('[').skip(1).map(attribute_name).collect(),
    };
    if !content.is_read("id") {
        content.number(root, &mut 0);
    }
    content.element(root, false);
    // An instruction can name a style sheet within the file.
    xml.root().children().filter_map(|node| node.pi()).for_each(|pi| {
        (pi.target, pi.value).hash(&mut content.hasher);
    });
    content.hasher.finish()
}

fn selectors_of(rule: &str) -> Option<&str> {
    Some(rule.rsplit_once('{')?.0)
}

/// From the rest of a selector such as `[xlink|href^="#"]`.
fn attribute_name(selector: &str) -> String {
    let name = selector.split(['=', ']']).next().unwrap_or_default();
    let name = name.trim_end_matches(['~', '|', '^', '$', '*']).rsplit('|').next();
    name.unwrap_or_default().trim().to_owned()
}

struct Content<'a, 'input> {
    root: Node<'a, 'input>,
    hasher: XxHash3_64,
    /// For each id, the position of its element, which then stands for it. `None` if it must stay.
    targets: FxHashMap<&'a str, Option<usize>>,
    /// Whether a description matters by taking a place among its siblings.
    keeps_places: bool,
    reads_labels: bool,
    /// The attributes that selectors test.
    selected: Vec<String>,
}

impl<'a> Content<'a, '_> {
    fn is_read(&self, attribute: &str) -> bool {
        self.reads_labels || self.selected.iter().any(|name| name == attribute)
    }

    fn number(&mut self, element: Node<'a, '_>, count: &mut usize) {
        *count += 1;
        if let Some(id) = element.attribute("id") {
            let is_colour = matches!(id.len(), 3 | 4 | 6 | 8)
                && id.bytes().all(|byte| byte.is_ascii_hexdigit());
            let position = Some(*count).filter(|_| !is_colour);
            self.targets.entry(id).and_modify(|shared| *shared = None).or_insert(position);
        }
        let root = self.root;
        for child in element.children().filter(|child| child.is_element() && is_shown(*child, root))
        {
            self.number(child, count);
        }
    }

    fn element(&mut self, element: Node<'a, '_>, is_in_text: bool) {
        let tag = element.tag_name();
        (b'<', tag.namespace(), tag.name()).hash(&mut self.hasher);
        let is_html = tag.namespace() == Some(XHTML);
        let mut attributes: Vec<_> =
            element.attributes().filter(|a| self.counts(a, is_html)).collect();
        attributes.sort_by_key(|attribute| (attribute.name(), attribute.namespace()));
        for attribute in attributes {
            (attribute.namespace(), attribute.name()).hash(&mut self.hasher);
            self.with_references(attribute.value());
        }
        let is_in_text = is_in_text || tag.name() == "text" || is_foreign_object(element);
        for child in element.children() {
            match child.text().filter(|_| child.is_text()) {
                Some(sheet) if css::is_sheet(&element) => {
                    sheet.lines().for_each(|line| self.with_references(line.trim()))
                }
                Some(text) if is_in_text || !text.trim().is_empty() => text.hash(&mut self.hasher),
                None if child.is_element() && is_shown(child, self.root) => {
                    self.element(child, is_in_text)
                }
                None if child.is_element() && self.keeps_places => {
                    child.tag_name().name().hash(&mut self.hasher)
                }
                _ => {}
            }
        }
        b'>'.hash(&mut self.hasher);
    }

    fn counts(&self, attribute: &Attribute, is_html: bool) -> bool {
        self.is_read(attribute.name())
            || match (attribute.namespace(), attribute.name()) {
                (None, "id") => self.targets.get(attribute.value()).is_none_or(Option::is_none),
                (None, name) => is_html || !applied::is_label(name),
                (Some(namespace), _) => matches!(namespace, SVG | XML | XLINK),
            }
    }

    /// Hashes text, with the position of its element in place of each `#id`.
    fn with_references(&mut self, text: &str) {
        let mut parts = text.split('#');
        parts.next().hash(&mut self.hasher);
        for part in parts {
            // The id is all of a URL's fragment, or the name in a selector.
            let ends = [
                part.find([')', '"', '\'']),
                part.find(|c: char| !c.is_alphanumeric() && c != '-' && c != '_'),
            ];
            let found = ends.into_iter().find_map(|end| {
                let (id, rest) = part.split_at(end.unwrap_or(part.len()));
                Some((*self.targets.get(id)?, rest)).filter(|(position, _)| position.is_some())
            });
            found.unwrap_or((None, part)).hash(&mut self.hasher);
        }
    }
}
