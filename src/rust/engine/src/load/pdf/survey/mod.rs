//! Goes through a PDF for what a viewer would act on and hayro would not.

mod applied;
mod content;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, MaybeRef, Name, Object, ObjectIdentifier, Stream};

use self::applied::{Kind, Rule};
use crate::load::{Features, Unseen};

pub fn unseen(pdf: &Pdf) -> Vec<Unseen> {
    let mut survey = Survey::default();
    survey.waiting.extend(pdf.xref().get(pdf.xref().root_id()).map(|root| (root, Kind::Catalog)));
    // A queue, since a chain of references can be longer than the stack is deep.
    while let Some((object, kind)) = survey.waiting.pop() {
        match object {
            Object::Dict(dict) => survey.dictionary(pdf, &dict, kind),
            Object::Stream(stream) => survey.dictionary(pdf, stream.dict(), kind),
            // The action is then a place to go to.
            Object::Array(_) if kind == Kind::Action => {}
            Object::Array(items) => {
                items.raw_iter().for_each(|item| survey.follow(pdf, item, kind))
            }
            _ => {}
        }
    }
    let settings = survey.settings();
    [survey.features.into_unseen(|| content::digest(pdf)), settings].concat()
}

#[derive(Default)]
struct Survey<'a> {
    waiting: Vec<(Object<'a>, Kind)>,
    seen: HashSet<(ObjectIdentifier, Kind)>,
    features: Features,
    /// For each transparency group: whether it is isolated, and whether it blends in RGB.
    groups: Vec<(bool, bool)>,
    has_blend_modes: bool,
    has_tiles: bool,
    stroke_opacities: BTreeSet<u32>,
    /// What each font that is not embedded says of itself.
    replaced_fonts: BTreeMap<String, Vec<u64>>,
}

impl<'a> Survey<'a> {
    fn follow(&mut self, pdf: &'a Pdf, value: MaybeRef<Object<'a>>, kind: Kind) {
        let is_new = value.as_obj_ref().is_none_or(|id| self.seen.insert((id.into(), kind)));
        if is_new && let Some(object) = resolve(pdf, value) {
            self.waiting.push((object, kind));
        }
    }

    fn dictionary(&mut self, pdf: &'a Pdf, dict: &Dict<'a>, kind: Kind) {
        match kind {
            Kind::Annotation if !is_bare_link(dict) => {
                let subtype = dict.get::<Name>("Subtype").map(|name| name.as_str().to_owned());
                return self
                    .features
                    .add(format_args!("/{} annotation", subtype.unwrap_or_default()));
            }
            Kind::Group => self.groups.push((dict.get("I") == Some(true), blends_in_rgb(dict))),
            Kind::State => {
                self.has_blend_modes |= dict.get::<Object>("BM").is_some_and(is_blending);
                self.stroke_opacities.extend(dict.get::<f32>("CA").map(f32::to_bits));
            }
            Kind::Pattern => {
                // The renderer goes by the pattern's contents, and viewers by its stated type.
                let is_tiling = !dict.contains_key("Shading");
                self.has_tiles |= is_tiling;
                if dict.get::<u8>("PatternType") != Some(if is_tiling { 1 } else { 2 }) {
                    self.features.add("a wrong /PatternType");
                }
            }
            Kind::Collection
                if !dict.contains_key("Registry") || !dict.contains_key("Ordering") =>
            {
                self.features.add("an incomplete /CIDSystemInfo")
            }
            Kind::Font => self.note_if_replaced(pdf, dict),
            _ => {}
        }
        for (key, value) in self.entries(dict) {
            match applied::rule(kind, key.as_str()) {
                Some(Rule::Plain) => {}
                Some(Rule::Holds(inner)) => self.follow(pdf, value, inner),
                Some(Rule::Lists(inner)) => self.list(pdf, value, inner),
                Some(Rule::Only(words))
                    if resolve(pdf, value).is_some_and(|v| is_among(&v, words)) => {}
                _ => self.features.add(format_args!("/{}", key.as_str())),
            }
        }
    }

    fn list(&mut self, pdf: &'a Pdf, list: MaybeRef<Object<'a>>, kind: Kind) {
        if list.as_obj_ref().is_some_and(|id| !self.seen.insert((id.into(), kind))) {
            return;
        }
        let list = resolve(pdf, list).and_then(Object::into_dict).unwrap_or_default();
        for (name, value) in self.entries(&list) {
            // These redefine the device's own colours.
            if kind == Kind::Colour && name.starts_with(b"Default") {
                self.features.add(format_args!("/{}", name.as_str()));
            }
            self.follow(pdf, value, kind);
        }
    }

    fn entries(&mut self, dict: &Dict<'a>) -> Vec<(Name<'a>, MaybeRef<Object<'a>>)> {
        if repeats_a_key(dict) {
            self.features.add("a repeated key");
        }
        dict.entries().collect()
    }

    fn note_if_replaced(&mut self, pdf: &'a Pdf, font: &Dict<'a>) {
        let descriptor = font.get::<Dict>("FontDescriptor").unwrap_or_default();
        let is_embedded = descriptor.keys().any(|key| key.starts_with(b"FontFile"));
        if !is_embedded && let Some(name) = font.get::<Name>("BaseFont") {
            let described = content::digest_of(pdf, Object::Dict(descriptor));
            self.replaced_fonts.entry(name.as_str().to_owned()).or_default().push(described);
        }
    }

    /// What is common in plots and depends on little else, so that those files stay comparable.
    fn settings(&mut self) -> Vec<Unseen> {
        let mut settings = Vec::new();
        // The renderer isolates every group and blends in RGB. Isolation shows only under a blend mode.
        if self.has_blend_modes || self.groups.iter().any(|(_, is_rgb)| !is_rgb) {
            settings.push(Unseen::setting("transparency groups", &self.groups));
        }
        // Some viewers carry the opacity of lines into a tile, where the renderer starts afresh.
        if self.has_tiles {
            settings.push(Unseen::stated("the opacity of lines in tiles", &self.stroke_opacities));
        }
        for (name, descriptions) in &mut self.replaced_fonts {
            descriptions.sort_unstable();
            descriptions.dedup();
            settings.push(Unseen::stated(&format!("the description of font {name}"), descriptions));
        }
        settings
    }
}

fn resolve<'a>(pdf: &'a Pdf, value: MaybeRef<Object<'a>>) -> Option<Object<'a>> {
    match value {
        MaybeRef::Ref(id) => pdf.xref().get(id.into()),
        MaybeRef::NotRef(object) => Some(object),
    }
}

/// Viewers differ on which of the values they take.
fn repeats_a_key(dict: &Dict) -> bool {
    let mut seen = HashSet::new();
    !dict.keys().all(|key| seen.insert(key.to_vec()))
}

fn is_among(value: &Object, words: &[&str]) -> bool {
    let word = match value {
        Object::Name(name) => name.as_str().to_owned(),
        Object::Number(number) => number.as_f64().to_string(),
        Object::Boolean(flag) => flag.to_string(),
        _ => return false,
    };
    words.contains(&word.as_str())
}

fn is_blending(mode: Object) -> bool {
    !is_among(&mode, &["Normal", "Compatible"])
}

/// A link that viewers do not draw. Its border is a point wide unless it says otherwise.
fn is_bare_link(annotation: &Dict) -> bool {
    let width = match annotation.get::<Dict>("BS") {
        Some(style) => style.get::<f32>("W"),
        None => annotation.get::<Array>("Border").and_then(|border| border.iter::<f32>().nth(2)),
    };
    annotation.get::<Object>("Subtype").is_some_and(|kind| is_among(&kind, &["Link"]))
        && width == Some(0.0)
}

fn blends_in_rgb(group: &Dict) -> bool {
    match group.get::<Object>("CS") {
        None => true,
        Some(Object::Array(space)) => {
            space.filter_iter::<Stream>().any(|profile| profile.dict().get::<u8>("N") == Some(3))
        }
        Some(name) => is_among(&name, &["DeviceRGB"]),
    }
}
