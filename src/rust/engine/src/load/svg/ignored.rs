//! Finds what a browser would show, and resvg passes over in silence.

use roxmltree::{Document, Node};
use rustc_hash::FxHashSet;

const ELEMENTS: [&str; 9] = [
    "foreignObject",
    "script",
    "animate",
    "animateMotion",
    "animateTransform",
    "set",
    "font",
    "flowRoot",
    "meshgradient",
];
const ATTRIBUTES: [&str; 2] = ["vector-effect", "comp-op"];

/// CSS properties that resvg applies or that cannot show, by how their names start.
const UNDERSTOOD: [&str; 27] = [
    "fill",
    "stroke",
    "opacity",
    "color",
    "stop-",
    "clip-",
    "mask",
    "marker",
    "filter",
    "flood-",
    "font",
    "text-anchor",
    "text-decoration",
    "letter-spacing",
    "word-spacing",
    "dominant-baseline",
    "display",
    "visibility",
    "overflow",
    "mix-blend-mode",
    "isolation",
    "paint-order",
    "shape-rendering",
    "image-rendering",
    "cursor",
    "pointer-events",
    "-inkscape",
];

/// The source of each such part.
pub fn find(xml: &Document) -> Vec<String> {
    let mut found = Vec::new();
    // A plot repeats a few styles many times.
    let mut understood_styles = FxHashSet::default();
    for element in xml.descendants().filter(Node::is_element) {
        let name = element.tag_name().name();
        if ELEMENTS.contains(&name) {
            found.push(squeeze(&xml.input_text()[element.range()]));
        } else if name == "style" {
            let rules = element
                .children()
                .filter_map(|child| child.text())
                .flat_map(|sheet| sheet.split('}'));
            found.extend(rules.filter(|rule| !is_understood_rule(rule)).map(squeeze));
        }
        for attribute in element.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            if ATTRIBUTES.contains(&name) {
                found.push(format!("{name}={value}"));
            } else if name == "style" && !understood_styles.contains(value) {
                let before = found.len();
                found.extend(value.split(';').filter(|part| !is_understood(part)).map(squeeze));
                understood_styles.extend((found.len() == before).then_some(value));
            }
        }
    }
    found
}

fn is_understood_rule(rule: &str) -> bool {
    let (selector, declarations) = rule.split_once('{').unwrap_or((rule, ""));
    !selector.contains(['@', ':', '[', '~', '+']) && declarations.split(';').all(is_understood)
}

fn is_understood(declaration: &str) -> bool {
    let declaration = declaration.trim();
    let has_known_name = UNDERSTOOD.iter().any(|start| declaration.starts_with(start));
    declaration.is_empty() || has_known_name && !declaration.contains("var(")
}

/// So that line endings and indentation do not count.
fn squeeze(source: &str) -> String {
    source.split_whitespace().collect::<Vec<_>>().join(" ")
}
