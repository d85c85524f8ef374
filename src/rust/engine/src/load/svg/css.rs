//! Takes style sheets apart, just far enough to see what they use.

use roxmltree::{Document, Node};

/// The text of each `<style>` element, without its comments.
pub fn sheets(xml: &Document) -> Vec<String> {
    xml.descendants().filter(is_sheet).map(sheet).collect()
}

pub fn is_sheet(node: &Node) -> bool {
    node.tag_name().name() == "style"
}

pub fn sheet(style: Node) -> String {
    let text: String = style.children().filter(Node::is_text).filter_map(|t| t.text()).collect();
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some((before, inside)) = rest.split_once("/*")
        && let Some((_, after)) = inside.split_once("*/")
    {
        kept += before;
        rest = after;
    }
    kept + rest
}

/// Each rule's selectors and its block. Nested or broken rules give parts that no list admits.
pub fn rules(sheet: &str) -> impl Iterator<Item = (&str, &str)> {
    let rules = sheet.split('}').map(str::trim).filter(|rule| !rule.is_empty());
    rules.map(|rule| rule.split_once('{').unwrap_or((rule, "")))
}

/// Each property's name and value.
pub fn declarations(block: &str) -> impl Iterator<Item = (&str, &str)> {
    let parts = block.split(';').map(str::trim).filter(|part| !part.is_empty());
    parts.map(|part| part.split_once(':').unwrap_or((part, ""))).map(|(a, b)| (a.trim(), b.trim()))
}
