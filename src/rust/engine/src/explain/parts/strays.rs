//! Gives a panel back the labels that hang out of it, such as a dendrogram's leaves.
//!
//! By their place alone they would be taken for an axis or a caption, and for another at each move.

use rustc_hash::FxHashMap;

use super::Plot;
use crate::drawing::{Drawing, Item, digest};

/// Labels that were drawn in one go belong together. So if both sides have a run of them, and any
/// of it is in a panel, all of it is on both.
pub fn return_strays<'a>(drawings: [&'a Drawing; 2], plots: &mut [Plot<'a>; 2]) {
    if plots[0].panels.len() != plots[1].panels.len() {
        return;
    }
    let [old, new] = drawings.map(runs);
    for (key, before) in old {
        let (Some(before), Some(&Some(after))) = (before, new.get(&key)) else { continue };
        if let Some(panel) = plots[0].panel_with(before).or_else(|| plots[1].panel_with(after)) {
            plots[0].move_into(panel, before);
            plots[1].move_into(panel, after);
        }
    }
}

/// The runs of several labels, by their text. A text that two runs have gives `None`.
fn runs(drawing: &Drawing) -> FxHashMap<u64, Option<&[Item]>> {
    let is_alike = |a: &Item, b: &Item| {
        a.is_text() && b.is_text() && a.same_em(b) && a.same_angle(b) && a.clip == b.clip
    };
    let mut runs = FxHashMap::default();
    for run in drawing.items.chunk_by(is_alike).filter(|run| run.len() > 2).take(100) {
        let key = digest(&run.iter().map(Item::string).collect::<Vec<_>>());
        runs.entry(key).and_modify(|known| *known = None).or_insert(Some(run));
    }
    runs
}

fn is_in(run: &[Item], item: &Item) -> bool {
    run.as_ptr_range().contains(&std::ptr::from_ref(item))
}

impl<'a> Plot<'a> {
    fn panel_with(&self, run: &[Item]) -> Option<usize> {
        self.panels.iter().position(|panel| panel.contents.iter().any(|item| is_in(run, item)))
    }

    fn move_into(&mut self, panel: usize, run: &[Item]) {
        let around = self.surround.extract_if(.., |(_, item)| is_in(run, item));
        let mut strays: Vec<_> = around.map(|(_, item)| item).collect();
        let panel = &mut self.panels[panel];
        for axis in &mut panel.axes {
            strays.extend(axis.labels.extract_if(.., |item| is_in(run, item)));
        }
        if !strays.is_empty() {
            panel.contents.extend(strays);
            // The items lie in one list, so their addresses are in drawing order.
            panel.contents.sort_by_key(|&item| std::ptr::from_ref(item));
        }
    }
}
