//! Groups the pictures that one edit would account for.
//!
//! A group is the same changes in the same kinds of part, whatever their counts and the layout
//! that followed. An edit to a theme shows only in the parts that a plot has, so a picture may
//! lack a change of its group if it has nothing that the change could apply to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::findings::{CLAUSES, Cause, Finding, Findings};
use super::parts::Part;
use super::words::{first_of, listed};

/// The groups that are searched for a picture whose changes match none exactly.
const SEARCHED: usize = 200;

/// The group of each picture, and what each group is called.
#[derive(Serialize)]
pub struct Groups {
    /// Counted from 1, which is the most serious.
    numbers: Vec<usize>,
    titles: Vec<String>,
}

type Change<'a> = (Cause, Option<Part>, &'a str);
type Changes<'a> = BTreeMap<Change<'a>, &'a Finding>;

#[derive(Default)]
struct Group<'a> {
    changes: Changes<'a>,
    members: Vec<usize>,
}

pub fn group(pictures: &[Findings]) -> Groups {
    let changes: Vec<_> = pictures.iter().map(changes_of).collect();
    let mut alike = HashMap::<Vec<_>, Group>::new();
    for (index, own) in changes.iter().enumerate() {
        let group = alike.entry(own.keys().collect()).or_default();
        group.changes.extend(own);
        group.members.push(index);
    }
    let mut exact: Vec<_> = alike.into_values().collect();
    exact.sort_by_key(|group| (std::cmp::Reverse(group.members.len()), group.members[0]));

    let mut groups: Vec<Group> = Vec::new();
    for group in exact {
        match groups.iter_mut().take(SEARCHED).find(|known| known.suits(&group, pictures)) {
            Some(known) => {
                known.changes.extend(group.changes);
                known.members.extend(group.members);
            }
            None => groups.push(group),
        }
    }
    groups.sort_by_key(|group| {
        let first = group.members.iter().min().copied();
        (
            group.changes.keys().next().map(|change| change.0),
            std::cmp::Reverse(group.members.len()),
            first,
        )
    });
    let mut numbers = vec![0; pictures.len()];
    for (number, group) in (1..).zip(&groups) {
        group.members.iter().for_each(|&member| numbers[member] = number);
    }
    Groups { numbers, titles: groups.iter().map(|group| group.title(pictures)).collect() }
}

fn changes_of(picture: &Findings) -> Changes<'_> {
    // New data rescale the axes.
    let has_new_data = picture.list.iter().any(|finding| {
        finding.part == Some(Part::Panel)
            && matches!(finding.cause, Cause::Geometry | Cause::Elements)
    });
    let own = picture.main().filter(|finding| !(has_new_data && finding.cause == Cause::Layout));
    own.map(|finding| (change_of(finding), finding)).collect()
}

fn change_of(finding: &Finding) -> Change<'_> {
    (finding.cause, finding.part, &finding.gist)
}

impl Group<'_> {
    fn suits(&self, other: &Self, pictures: &[Findings]) -> bool {
        // Where no part is known, the changes alone must decide.
        let has_no_parts = |group: &Self| group.changes.keys().all(|change| change.1.is_none());
        let [own, others] = [self, other].map(|group| {
            group.changes.keys().map(|&(cause, _, gist)| (cause, gist)).collect::<BTreeSet<_>>()
        });
        if (has_no_parts(self) || has_no_parts(other)) && own == others {
            return true;
        }
        let shared: Vec<_> = self
            .changes
            .iter()
            .filter(|(change, _)| other.changes.contains_key(change))
            .map(|(_, finding)| *finding)
            .collect();
        // A change of wording or of data is never taken for part of another edit.
        let may_accompany = |finding: &Finding| match finding.part {
            _ if finding.cause == Cause::Text => false,
            Some(Part::Panel) | None => shared
                .iter()
                .any(|known| !finding.property.is_empty() && known.property == finding.property),
            Some(_) => finding.cause != Cause::Layout,
        };
        let excuses = |group: &Self, lacking: &Self| {
            let mut own =
                group.changes.iter().filter(|(change, _)| !lacking.changes.contains_key(change));
            own.all(|(_, finding)| {
                may_accompany(finding)
                    && lacking
                        .members
                        .iter()
                        .all(|&member| !pictures[member].traits.contains(&finding.subject))
            })
        };
        !shared.is_empty() && excuses(self, other) && excuses(other, self)
    }

    /// The detail, if the pictures agree on it. Otherwise each change, in the words that they share.
    fn title(&self, pictures: &[Findings]) -> String {
        let details: Vec<_> =
            self.members.iter().map(|&member| pictures[member].detail()).collect();
        if details.iter().all(|detail| *detail == details[0]) {
            return details[0].clone();
        }
        let mut places = BTreeMap::<_, Vec<String>>::new();
        for (&change, &example) in &self.changes {
            let mut alike = self.members.iter().flat_map(|&member| &pictures[member].list);
            let is_shared =
                alike.all(|own| change_of(own) != change || own.phrase == example.phrase);
            // A setting's phrase also says which items have it.
            let is_setting = !example.property.is_empty() && example.cause != Cause::Text;
            let phrase = if is_shared && !is_setting { &example.phrase } else { &example.gist };
            let part = example.part.filter(|_| !example.followed);
            places
                .entry((example.cause, phrase))
                .or_default()
                .extend(part.map(|part| part.name().into()));
        }
        let clauses = places.into_iter().map(|((cause, phrase), parts)| match parts.is_empty() {
            true => format!("{}: {phrase}", cause.name()),
            false => format!("{} in the {}: {phrase}", cause.name(), listed(&parts)),
        });
        first_of(clauses.collect(), CLAUSES, "; ")
    }
}
