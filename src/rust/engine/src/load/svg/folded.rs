//! A plot's SVG with its long runs of paths taken out.
//!
//! cairo writes each point as a `<path>` with a whole style of its own, and trees of those cost
//! a kilobyte a point. Here a run leaves one stand-in for each of its styles. usvg resolves those,
//! and the run's outlines are read from the text as they are painted.

use std::hash::Hash;
use std::ops::Range;

use memchr::{memchr, memmem};
use resvg::tiny_skia::{Path, PathBuilder};
use roxmltree::{Document, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{cost, css, markup, survey};
use crate::drawing::digest;
use crate::limits;

/// The start of the id of a run's group. The run's number follows.
const RUN_ID: &str = "gdiff-run-";
const SHORTEST_RUN: usize = 4;

pub struct Folded {
    /// The file, with a group of stand-ins in place of each run.
    pub skeleton: String,
    /// Where each run is in the file.
    runs: Vec<Range<usize>>,
    skeleton_digest: u64,
}

impl Folded {
    /// `None` unless the file has runs, and nothing that could tell them from their stand-ins.
    pub fn of(text: &str) -> Option<Self> {
        // A comment, an entity or character data could hold what looks like a run.
        if memmem::find(text.as_bytes(), b"<!").is_some() {
            return None;
        }
        let (mut skeleton, mut runs) = (String::new(), Vec::new());
        let (mut copied, mut folded_paths) = (0, 0);
        let mut searched = 0;
        while let Some(found) = memmem::find(&text.as_bytes()[searched..], b"<path ") {
            let start = searched + found;
            let mut run = Run::new(&text[start..]);
            let paths = run.by_ref().count();
            let end = text.len() - run.unread.len();
            searched = end.max(start + 1);
            if paths >= SHORTEST_RUN {
                skeleton.extend([&text[copied..start], &run.stand_ins(runs.len())]);
                runs.push(start..end);
                (copied, folded_paths) = (end, folded_paths + paths);
            }
        }
        runs.first()?;
        skeleton += &text[copied..];

        let xml = markup::parse(&skeleton).ok()?;
        limits::SVG_ELEMENTS.check(cost::count_elements(&xml).ok()? + folded_paths).ok()?;
        let skeleton_digest = can_fold(&xml, runs.len()).then(|| survey::digest(&xml, &[]))?;
        Some(Self { skeleton, runs, skeleton_digest })
    }

    /// Equal for files that differ only in their ids, which cairo counts up in each R session.
    pub fn fingerprint(&self, text: &str, setting: impl Hash) -> u64 {
        let runs: Vec<_> = self.runs.iter().map(|run| &text[run.clone()]).collect();
        digest(&(self.skeleton_digest, runs, setting))
    }

    /// The run that the group with this id stands for, if any.
    pub fn run<'a>(&self, text: &'a str, id: &str) -> Option<Run<'a>> {
        let number: usize = id.strip_prefix(RUN_ID)?.parse().ok()?;
        Some(Run::new(&text[self.runs.get(number)?.clone()]))
    }
}

/// Neighbouring `<path … d="…"/>` elements. It yields the position of each one's stand-in, and its `d`.
pub struct Run<'a> {
    unread: &'a str,
    /// The text between `<path` and `d`, numbered as it is first met.
    styles: FxHashMap<&'a str, usize>,
    last: Option<(&'a str, usize)>,
}

impl<'a> Run<'a> {
    fn new(text: &'a str) -> Self {
        Self { unread: text, styles: FxHashMap::default(), last: None }
    }

    /// The styles met so far.
    pub fn style_count(&self) -> usize {
        self.styles.len()
    }

    fn stand_ins(&self, number: usize) -> String {
        let mut paths = vec![String::new(); self.styles.len()];
        for (style, &position) in &self.styles {
            paths[position] = format!(r#"<path{style} d="M 0 0 L 1 0 L 0 1 Z"/>"#);
        }
        format!(r#"<g id="{RUN_ID}{number}">{}</g>"#, paths.concat())
    }
}

impl<'a> Iterator for Run<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let inside =
            self.unread.trim_start_matches([' ', '\n', '\r', '\t']).strip_prefix("<path")?;
        let (tag, rest) = inside.split_at(memchr(b'>', inside.as_bytes())?);
        let (style, data) = tag.strip_suffix("\"/")?.rsplit_once('"')?;
        let style = style.strip_suffix(" d=")?;
        let is_data =
            |byte| matches!(byte, b'0'..=b'9' | b' ' | b'.' | b'-' | b'M' | b'L' | b'C' | b'Z');
        // Testing every byte, with no early exit, vectorises.
        if !data.bytes().fold(true, |all, byte| all & is_data(byte)) {
            return None;
        }
        let position = match self.last {
            Some((last, position)) if last == style => position,
            _ => {
                let next = self.styles.len();
                *self.styles.entry(style).or_insert(next)
            }
        };
        (self.unread, self.last) = (&rest[1..], Some((style, position)));
        Some((position, data))
    }
}

/// The outline in a run's `d`. `None` unless it is spelt as cairo spells it.
pub fn outline(data: &str) -> Option<Path> {
    fn numbers<'a, const N: usize>(words: &mut impl Iterator<Item = &'a str>) -> Option<[f32; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            // By way of a double, as in usvg.
            *number = words.next()?.parse::<f64>().ok()? as f32;
        }
        Some(numbers)
    }
    let (mut words, mut path) = (data.split_ascii_whitespace(), PathBuilder::with_capacity(8, 16));
    let mut is_open = false;
    while let Some(verb) = words.next() {
        match (verb, is_open) {
            ("M", _) => numbers(&mut words).map(|[x, y]| path.move_to(x, y))?,
            ("L", true) => numbers(&mut words).map(|[x, y]| path.line_to(x, y))?,
            ("C", true) => {
                numbers(&mut words).map(|[a, b, c, d, x, y]| path.cubic_to(a, b, c, d, x, y))?
            }
            ("Z", true) => path.close(),
            _ => return None,
        }
        is_open = verb != "Z";
    }
    path.finish()
}

/// Whether each run is drawn once, where it stands, and nothing depends on its extent or its elements.
fn can_fold(xml: &Document, runs: usize) -> bool {
    let root = xml.root_element();
    let is_stated = |side| {
        root.attribute(side)
            .is_some_and(|length| length.trim_end_matches("pt").parse::<f32>().is_ok())
    };
    let linked: FxHashSet<_> = (xml.descendants().flat_map(|element| element.attributes()))
        .filter(|attribute| attribute.name() == "href")
        .filter_map(|link| link.value().trim_start().strip_prefix('#')?.split(' ').next())
        .collect();
    let is_linked = |node: Node| node.attribute("id").is_some_and(|id| linked.contains(id));
    let is_run = |node: &Node| node.attribute("id").is_some_and(|id| id.starts_with(RUN_ID));
    let is_in_place = |run: Node| {
        let is_group = |outer: Node| outer == root || outer.has_tag_name("g");
        run.ancestors().filter(Node::is_element).all(|outer| is_group(outer) && !is_linked(outer))
            && run.children().all(|path| path.has_tag_name("path") && !path.has_attribute("id"))
    };
    let groups: Vec<_> = xml.descendants().filter(is_run).collect();
    is_stated("width")
        && is_stated("height")
        && xml.root().children().count() == 1
        && root.descendants().all(is_understood)
        && groups.len() == runs
        && groups.into_iter().all(is_in_place)
}

/// What cairo writes for solid shapes, glyphs, images and clipping.
fn is_understood(node: Node) -> bool {
    const ELEMENTS: [&str; 9] =
        ["svg", "defs", "g", "symbol", "use", "path", "rect", "clipPath", "image"];
    const ATTRIBUTES: [&str; 13] = [
        "version",
        "width",
        "height",
        "viewBox",
        "id",
        "x",
        "y",
        "d",
        "href",
        "overflow",
        "transform",
        "clip-path",
        "clip-rule",
    ];
    let is_paint = |name: &str| name.starts_with("fill") || name.starts_with("stroke");
    let has_known_attributes = node.attributes().all(|attribute| match attribute.name() {
        "style" => css::declarations(attribute.value()).all(|(name, _)| is_paint(name)),
        name => is_paint(name) || ATTRIBUTES.contains(&name),
    });
    node.is_text() || ELEMENTS.contains(&node.tag_name().name()) && has_known_attributes
}
