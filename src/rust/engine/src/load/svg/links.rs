//! Finds an SVG's links to other files. Following one would read outside the file, and ignoring
//! it could hide a change.

use memchr::memmem;
use roxmltree::{Document, Node};

use super::css;
use super::survey::XHTML;

/// The first file that the picture depends on.
pub fn find(xml: &Document) -> Option<String> {
    // Looking into every attribute is slow, and the text shows at once whether there is need.
    let text = xml.input_text();
    let mut urls =
        ["url(", "URL("].into_iter().flat_map(|url| memmem::find_iter(text.as_bytes(), url));
    let has_outside_url = urls.any(|at| is_outside(text[at + 4..].trim_start_matches(['"', '\''])));
    xml.descendants().find_map(|node| match node.pi() {
        Some(pi) if pi.target == "xml-stylesheet" => {
            let (_, href) = pi.value?.split_once("href")?;
            href.split(['"', '\'']).nth(1).filter(|link| is_outside(link)).map(String::from)
        }
        _ if css::is_sheet(&node) => in_sheet(&css::sheet(node)),
        _ => in_attributes(node, has_outside_url).map(String::from),
    })
}

fn in_attributes<'a>(element: Node<'a, '_>, has_outside_url: bool) -> Option<&'a str> {
    let tag = element.tag_name();
    element.attributes().find_map(|attribute| {
        let value = attribute.value().trim();
        let is_link = match (attribute.name(), tag.name()) {
            // A script from the web is the same for both files, and counts as a feature.
            ("href" | "src", "script") => !value.contains("//"),
            ("href", name) => name != "a" && name != "area" && name != "base",
            ("src" | "srcset" | "data" | "poster", _) => tag.namespace() == Some(XHTML),
            (name, _) if has_outside_url && takes_url(name) => return first_outside_url(value),
            _ => false,
        };
        (is_link && is_outside(value) && !is_in_metadata(element)).then_some(value)
    })
}

fn is_in_metadata(element: Node) -> bool {
    element.ancestors().any(|outer| outer.tag_name().name() == "metadata")
}

fn takes_url(attribute: &str) -> bool {
    matches!(attribute, "style" | "fill" | "stroke" | "clip-path" | "mask" | "filter")
        || attribute.starts_with("marker")
}

fn in_sheet(sheet: &str) -> Option<String> {
    sheet.split('@').find_map(|part| {
        let starts =
            |word: &str| part.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
        let (statement, rest) = part.split_once(';').unwrap_or((part, ""));
        if starts("namespace") {
            first_outside_url(rest)
        } else if starts("import") && !statement.contains('(') {
            statement.split(['"', '\'']).nth(1).filter(|link| is_outside(link))
        } else {
            first_outside_url(part)
        }
        .map(String::from)
    })
}

fn first_outside_url(css: &str) -> Option<&str> {
    css.match_indices('(').find_map(|(at, _)| {
        let name = css.get(at.checked_sub(3)?..at)?;
        name.eq_ignore_ascii_case("url").then_some(())?;
        let target = css[at + 1..].trim_start_matches([' ', '\n', '"', '\'']);
        is_outside(target).then(|| target.split([')', '"', '\'']).next())?.filter(|t| !t.is_empty())
    })
}

fn is_outside(link: &str) -> bool {
    !link.is_empty() && !link.starts_with('#') && !link.starts_with("data:")
}
