//! Goes through an SVG for what a browser would act on and resvg would not.

mod applied;
mod content;
mod value;

use std::collections::BTreeMap;

use roxmltree::{Attribute, Document, Node};
use rustc_hash::FxHashSet;

pub use self::applied::XHTML;
use self::applied::{SVG, XLINK, XML};
pub use self::content::digest;
use self::value::Value;
use super::css;
use crate::load::{Features, Unseen};

/// `features` holds what the renderer itself admitted to leaving out.
pub fn unseen(xml: &Document, features: Features) -> Vec<Unseen> {
    let sheets = css::sheets(xml);
    let root = xml.root_element();
    let mut survey = Survey::new(root, features);
    survey.element(root, false);
    sheets.iter().for_each(|sheet| survey.sheet(sheet));
    // A browser then makes the page a third larger, and not what is on it.
    let is_in_print_units =
        |side| root.attribute(side).is_some_and(|v| Value::Lengths.has_print_unit(v));
    if !root.has_attribute("viewBox") && ["width", "height"].into_iter().any(is_in_print_units) {
        survey.features.add("a size in units of print, with no viewBox");
    }
    let settings = survey.settings();
    [survey.features.into_unseen(|| content::digest(xml, &sheets)), settings].concat()
}

struct Survey<'a, 'input> {
    root: Node<'a, 'input>,
    features: Features,
    /// A plot repeats a few styles many times. With each is whether it was on a span.
    plain_styles: FxHashSet<(&'a str, bool)>,
    /// How often each attribute or property is given in units of print.
    print_units: BTreeMap<&'a str, usize>,
    texts: Vec<Node<'a, 'input>>,
    /// The rules that set `white-space`, with no selector for a `style` attribute.
    white_space: Vec<(&'a str, &'a str)>,
    /// Each image's `image-rendering` attribute.
    smoothing: Vec<Option<&'a str>>,
    has_spans: bool,
    has_named_spans: bool,
}

impl<'a, 'input> Survey<'a, 'input> {
    fn new(root: Node<'a, 'input>, features: Features) -> Self {
        Self {
            root,
            features,
            plain_styles: FxHashSet::default(),
            print_units: BTreeMap::new(),
            texts: Vec::new(),
            white_space: Vec::new(),
            smoothing: Vec::new(),
            has_spans: false,
            has_named_spans: false,
        }
    }

    fn element(&mut self, element: Node<'a, 'input>, is_span: bool) {
        let (name, namespace) = (element.tag_name().name(), element.tag_name().namespace());
        if !content::is_shown(element, self.root) {
            return;
        }
        if namespace != self.root.tag_name().namespace() || !applied::is_element(name) {
            return self.features.add(format_args!("<{name}>"));
        }
        match name {
            "text" => self.texts.push(element),
            "image" => self.smoothing.push(element.attribute("image-rendering")),
            _ => {}
        }
        self.has_spans |= is_span;
        self.has_named_spans |=
            is_span && ["class", "id"].iter().any(|a| element.has_attribute(*a));
        for attribute in element.attributes() {
            self.attribute(element, attribute, is_span);
        }
        for child in element.children().filter(Node::is_element) {
            self.element(child, is_span || name == "text");
        }
    }

    fn attribute(&mut self, element: Node, attribute: Attribute<'a, 'input>, is_span: bool) {
        let (name, value) = (attribute.name(), attribute.value());
        let form = match (attribute.namespace(), name) {
            (None, "style") => return self.style(value, element == self.root, is_span),
            // The renderer stretches only the text that is directly inside the element.
            (None, "textLength") if element.first_element_child().is_some() => None,
            (None, _) => applied::attribute(element.tag_name().name(), name)
                .or_else(|| applied::is_label(name).then_some(Value::Anything)),
            (Some(XML), "space") => Some(Value::Words(&["default", "preserve"])),
            (Some(XLINK), "href" | "title" | "type" | "show" | "actuate") => return,
            (Some(SVG | XML | XLINK), _) => None,
            // An editor's own notes.
            (Some(_), _) => return,
        };
        self.check("attribute", name, value, form.filter(|_| applied::reaches(name, is_span)));
    }

    fn style(&mut self, style: &'a str, is_root: bool, is_span: bool) {
        if self.plain_styles.contains(&(style, is_span)) {
            return;
        }
        let mut has_print_unit = false;
        for (name, value) in css::declarations(style) {
            let form = match name {
                "background-color" if is_root => Some(Value::Colour),
                _ => applied::property(name).filter(|_| applied::reaches(name, is_span)),
            };
            if name == "white-space" {
                self.white_space.push(("", value));
            }
            has_print_unit |= self.check("CSS", name, value, form);
        }
        if !has_print_unit && !is_root {
            self.plain_styles.insert((style, is_span));
        }
    }

    fn sheet(&mut self, sheet: &'a str) {
        for (selectors, block) in css::rules(sheet) {
            if !is_plain_selector(selectors) {
                let words: Vec<_> = selectors.split_whitespace().collect();
                self.features.add(format_args!("CSS {}", words.join(" ")));
                continue;
            }
            for (name, value) in css::declarations(block) {
                let is_reached = match name {
                    "white-space" => !selectors.contains('#'),
                    _ => selectors.split(',').all(|selector| self.reaches_all(selector, name)),
                };
                if name == "white-space" {
                    self.white_space.push((selectors.trim(), value));
                }
                self.check("CSS", name, value, applied::property(name).filter(|_| is_reached));
            }
        }
    }

    /// Whether the renderer applies a property to every element that the selector might choose.
    fn reaches_all(&self, selector: &str, property: &str) -> bool {
        let subject =
            selector.trim().rsplit([' ', '\n', '\t', '>', '+']).next().unwrap_or_default();
        let (may_be_span, may_be_other) = match subject.split(['.', '#', ':']).next() {
            Some("" | "*") if subject.contains(['.', '#']) => (self.has_named_spans, true),
            Some("" | "*" | "a") => (self.has_spans, true),
            Some("tspan" | "textPath") => (true, false),
            _ => (false, true),
        };
        (!may_be_span || applied::reaches(property, true))
            && (!may_be_other || applied::reaches(property, false))
    }

    /// Returns whether the value is in units of print.
    fn check(&mut self, kind: &str, name: &'a str, value: &str, form: Option<Value>) -> bool {
        match form {
            None => self.features.add(format_args!("{kind} {name}")),
            Some(form) if !form.admits(value) && value != "inherit" => {
                self.features.add(format_args!("{kind} {name}: {value}"))
            }
            Some(form) if form.has_print_unit(value) => {
                *self.print_units.entry(name).or_default() += 1;
                return true;
            }
            Some(_) => {}
        }
        false
    }

    /// What is common in plots and depends on little else, so that those files stay comparable.
    fn settings(&self) -> Vec<Unseen> {
        let mut settings = Vec::new();
        if self.root.tag_name().namespace() != Some(SVG) {
            settings.push(Unseen::setting("the SVG namespace", &()));
        }
        if !self.print_units.is_empty() {
            settings.push(Unseen::setting("units of length", &self.print_units));
        }
        let size = ["width", "height"].map(|side| self.root.attribute(side).unwrap_or("100%"));
        if size.iter().any(|length| length.ends_with('%')) {
            let fit = self.root.attribute("preserveAspectRatio");
            let shares = size.map(|length| length.strip_suffix('%'));
            settings.push(Unseen::setting("how the picture fills its window", &(shares, fit)));
        }
        if self
            .smoothing
            .iter()
            .flatten()
            .any(|value| !value.starts_with("optimize") && *value != "auto")
        {
            settings.push(Unseen::setting("the smoothing of images", &self.smoothing));
        }
        if !self.white_space.is_empty() {
            let texts: Vec<_> = self.texts.iter().filter_map(|text| loose_spaces(*text)).collect();
            if !texts.is_empty() {
                settings.push(Unseen::setting("spaces in text", &(&self.white_space, texts)));
            }
        }
        settings
    }
}

/// Types, classes, ids, `*` and `:first-child`, joined by spaces, `>`, `+` and commas.
fn is_plain_selector(selectors: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || c.is_whitespace() || "-_.#*>+,".contains(c);
    selectors.split(":first-child").all(|part| part.chars().all(is_plain))
}

/// If a text has spaces that the renderer drops: where they are, and what could style them.
fn loose_spaces(text: Node) -> Option<String> {
    let letters =
        text.descendants().filter(Node::is_text).flat_map(|t| t.text().unwrap_or("").chars());
    let mut pattern: String =
        letters.map(|c| if c.is_ascii_whitespace() { c } else { 'x' }).collect();
    if pattern.split(' ').all(|word| !word.is_empty() && word.bytes().all(|b| b == b'x')) {
        return None;
    }
    for element in text.ancestors().chain(text.descendants()) {
        let style = css::declarations(element.attribute("style").unwrap_or_default());
        pattern.extend(style.filter(|(name, _)| *name == "white-space").map(|(_, value)| value));
        pattern.extend([element.attribute("class").unwrap_or_default(), "/"]);
    }
    Some(pattern)
}
