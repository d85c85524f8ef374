//! What a viewer would act on in a file, and gdiff's pixels do not show.

use std::hash::Hash;

use crate::drawing::digest;

/// One such thing. A pair passes only if its files agree on them all.
#[derive(Debug, Clone)]
pub struct Unseen {
    name: String,
    value: u64,
    rule: Rule,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Rule {
    Feature,
    Setting,
    Stated,
    Finer,
}

impl Unseen {
    /// A feature that the renderer does not apply. It could depend on anything else in the file,
    /// so `file` is a digest of all but the dates, ids and metadata.
    pub fn feature(name: String, file: u64) -> Self {
        Self { name, value: file, rule: Rule::Feature }
    }

    /// A value that both files must have, or both lack.
    pub fn setting(name: &str, value: &impl Hash) -> Self {
        Self { name: name.into(), value: digest(value), rule: Rule::Setting }
    }

    /// A value that counts only where both files state one.
    pub fn stated(name: &str, value: &impl Hash) -> Self {
        Self { rule: Rule::Stated, ..Self::setting(name, value) }
    }

    /// A finer form of the pixels. It counts where both files have one and their pixels are equal.
    pub fn finer(name: &str, value: &impl Hash) -> Self {
        Self { rule: Rule::Finer, ..Self::setting(name, value) }
    }

    /// For a file whose pages each have their own. They are counted from 0.
    pub fn on_page(self, page: usize) -> Self {
        if page == 0 {
            self
        } else {
            Self { name: format!("{} of page {}", self.name, page + 1), ..self }
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why the two files cannot pass, if they cannot.
    pub fn difference(sides: &[Vec<Self>; 2], has_equal_pixels: bool) -> Option<String> {
        let [control, test] = sides;
        let against = |own: &'_ [Self], other| -> Vec<Self> {
            own.iter().filter(|part| part.differs(other, has_equal_pixels)).cloned().collect()
        };
        let mut differing = [against(control, test), against(test, control)].concat();
        let is_feature = differing.iter().any(|part| part.rule == Rule::Feature);
        differing.retain(|part| (part.rule == Rule::Feature) == is_feature);
        let mut names = Vec::new();
        for Self { name, .. } in differing {
            if !names.contains(&name) && names.len() < MOST_NAMED {
                names.push(name);
            }
        }
        let names = names.join(", ");
        (!names.is_empty()).then(|| match is_feature {
            true => format!("the files differ, and use what gdiff cannot render: {names}"),
            false => format!("the files differ in what the pixels do not show: {names}"),
        })
    }

    fn differs(&self, others: &[Self], has_equal_pixels: bool) -> bool {
        let is_counterpart = |other: &&Self| {
            other.rule == self.rule && (self.rule == Rule::Feature || other.name == self.name)
        };
        let mut counterparts = others.iter().filter(is_counterpart).peekable();
        match (self.rule, counterparts.peek()) {
            (Rule::Finer, _) if !has_equal_pixels => false,
            (_, Some(_)) => counterparts.all(|other| other.value != self.value),
            (rule, None) => matches!(rule, Rule::Feature | Rule::Setting),
        }
    }
}

/// The most features that a message names, and so the most that are worth finding.
const MOST_NAMED: usize = 4;

/// The names of the first few features found in a file.
#[derive(Default)]
pub struct Features(Vec<String>);

impl Features {
    pub fn add(&mut self, name: impl std::fmt::Display) {
        if self.0.len() < MOST_NAMED {
            let name: String = name.to_string().chars().take(80).collect();
            if !self.0.contains(&name) {
                self.0.push(name);
            }
        }
    }

    /// `file` gives the digest for [`Unseen::feature`], and is called only if there are any.
    pub fn into_unseen(self, file: impl FnOnce() -> u64) -> Vec<Unseen> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let file = file();
        self.0.into_iter().map(|name| Unseen::feature(name, file)).collect()
    }
}
