//! Reads from a page's operators what hayro's interpreter does not pass on.

use std::collections::{HashMap, VecDeque};

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::dict::keys::{BASE_FONT, RESOURCES, SUBTYPE};
use hayro_syntax::object::{Dict, Name, Object, Stream};
use hayro_syntax::page::{Page, Resources};

/// The names of the fonts that each string is shown in, in order. The interpreter
/// turns Palatino and Bookman alike into Times, and keeps no name.
#[derive(Default)]
pub struct FontNames(HashMap<Vec<u8>, VecDeque<String>>);

impl FontNames {
    pub fn of(page: &Page) -> Self {
        let mut names = Self::default();
        names.gather(page.page_stream().unwrap_or_default(), page.resources(), String::new());
        names
    }

    pub fn next(&mut self, shown: &[u8]) -> Option<String> {
        self.0.get_mut(shown)?.pop_front()
    }

    fn gather(&mut self, content: &[u8], resources: &Resources, mut font: String) {
        let mut saved = Vec::new();
        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            match (&**instruction.operator, instruction.operands().next()) {
                (b"q", _) => saved.push(font.clone()),
                (b"Q", _) => font = saved.pop().unwrap_or(font),
                (b"Tf", Some(Object::Name(key))) => {
                    let name = resources.get_font(key).and_then(|dict| dict.get::<Name>(BASE_FONT));
                    font = name.map(|name| name.as_str().to_owned()).unwrap_or_default();
                }
                (b"Tj" | b"TJ" | b"'" | b"\"", _) => {
                    let shown = instruction.operands().flat_map(string_bytes).collect();
                    self.0.entry(shown).or_default().push_back(font.clone());
                }
                (b"Do", Some(Object::Name(key))) => {
                    if let Some(form) = resources.get_x_object(key).filter(is_form) {
                        let content = form.decoded().unwrap_or_default();
                        self.gather(&content, &resources_of(&form, resources), font.clone());
                    }
                }
                _ => {}
            }
        }
    }
}

fn string_bytes(operand: &Object) -> Vec<u8> {
    match operand {
        Object::String(string) => string.to_vec(),
        Object::Array(parts) => {
            parts.iter::<Object>().flat_map(|part| string_bytes(&part)).collect()
        }
        _ => Vec::new(),
    }
}

pub fn is_form(stream: &Stream) -> bool {
    stream.dict().get::<Name>(SUBTYPE).is_some_and(|subtype| &*subtype == b"Form")
}

pub fn resources_of<'a>(form: &Stream<'a>, inherited: &Resources<'a>) -> Resources<'a> {
    form.dict().get::<Dict>(RESOURCES).map_or_else(|| inherited.clone(), Resources::new)
}
