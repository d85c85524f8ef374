//! Refuses a small SVG that would take huge memory, since a failed allocation ends R.

use resvg::usvg::{Group, Node as Part, Paint};
use roxmltree::{Document, Node, NodeId};
use rustc_hash::FxHashMap;

use crate::{Result, limits};

/// Counts the elements once every reference has been replaced by what it refers to.
pub fn count_elements(xml: &Document) -> Result<usize> {
    let ids = xml.descendants().filter_map(|element| Some((element.attribute("id")?, element)));
    Expansion { ids: ids.collect(), known: FxHashMap::default() }.of(xml.root_element(), 0)
}

struct Expansion<'a, 'input> {
    ids: FxHashMap<&'a str, Node<'a, 'input>>,
    known: FxHashMap<NodeId, usize>,
}

impl Expansion<'_, '_> {
    fn of(&mut self, element: Node, depth: usize) -> Result<usize> {
        limits::NESTING.check(depth / 2)?;
        let mut count = 1;
        for child in element.children().filter(Node::is_element) {
            count += self.of(child, depth + 1)?;
        }
        for attribute in element.attributes().filter(|a| !matches!(a.name(), "d" | "points")) {
            let value = attribute.value();
            for (at, _) in value
                .match_indices('#')
                .filter(|_| attribute.name() == "href" || value.contains("url("))
            {
                count += self.referred(
                    value[at + 1..].split([')', '"', '\'']).next().unwrap_or_default(),
                    depth,
                )?;
            }
        }
        limits::SVG_ELEMENTS.check(count)?;
        Ok(count)
    }

    fn referred(&mut self, id: &str, depth: usize) -> Result<usize> {
        let Some(&target) = self.ids.get(id) else { return Ok(0) };
        if let Some(&count) = self.known.get(&target.id()) {
            return Ok(count);
        }
        // usvg breaks a cycle itself.
        self.known.insert(target.id(), 0);
        let count = self.of(target, depth + 1)?;
        self.known.insert(target.id(), count);
        Ok(count)
    }
}

/// resvg draws a pattern's whole tile, however little of it shows.
pub fn check_tiles(group: &Group, scale: f32) -> Result<()> {
    group.children().iter().try_for_each(|part| match part {
        Part::Group(inner) => check_tiles(inner, scale).and(check_subroots(part, scale)),
        Part::Text(text) => check_tiles(text.flattened(), scale),
        Part::Image(image) => {
            let (x, y) = image.abs_transform().get_scale();
            check_subroots(part, scale * x.max(y))
        }
        Part::Path(path) => {
            let paints =
                [path.fill().map(|fill| fill.paint()), path.stroke().map(|stroke| stroke.paint())];
            paints.into_iter().flatten().try_for_each(|paint| {
                let Paint::Pattern(pattern) = paint else { return Ok(()) };
                let (x, y) = path.abs_transform().pre_concat(pattern.transform()).get_scale();
                let area = pattern.rect().width() * x * pattern.rect().height() * y * scale * scale;
                limits::TILE_PIXELS.check(area as usize)?;
                check_tiles(pattern.root(), scale * x.max(y))
            })
        }
    })
}

/// Those of masks, filters and SVG images.
fn check_subroots(part: &Part, scale: f32) -> Result<()> {
    let mut outcome = Ok(());
    part.subroots(|root| outcome = outcome.clone().and_then(|()| check_tiles(root, scale)));
    outcome
}
