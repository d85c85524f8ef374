//! Refuses a page whose forms, patterns, masks or fonts use themselves, or multiply
//! each other without bound. The renderer cannot be stopped once it has begun.

use std::collections::HashMap;

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::dict::keys::{CHAR_PROCS, G, SMASK};
use hayro_syntax::object::{Dict, Name, ObjectIdentifier, Stream};
use hayro_syntax::page::{Page, Resources};

use super::dashes::Dashes;
use super::integrity::check_image_size;
use super::operators::{is_form, resources_of};
use crate::{Error, Result, limits};

/// hayro stops at bad syntax as if the page had ended, so a last operator is added to look for.
const END: &[u8] = b"gdiffEnd";

/// For rendering: passes over a page that has nothing to nest, and no dashes.
pub fn check_if_costly(page: &Page) -> Result<()> {
    let resources = page.resources();
    let nests = !resources.x_objects.is_empty()
        || !resources.patterns.is_empty()
        || resources.ext_g_states.keys().any(|key| soft_mask(resources, &key).is_some())
        || resources.fonts.keys().any(|key| !glyph_programs(resources, &key).is_empty());
    let is_dashed = || Dashes::may_be_in(page.page_stream().unwrap_or_default(), resources);
    if nests || is_dashed() { check(page) } else { Ok(()) }
}

/// Also refuses a page that uses something missing or breaks off, which hayro would skip.
pub fn check(page: &Page) -> Result<()> {
    Uses::default().within(page.page_stream().unwrap_or_default(), page.resources(), 0).map(drop)
}

/// hayro ends a cycle by finding nothing there, so the two cannot be told apart.
fn present<T>(part: Option<T>) -> Result<T> {
    part.ok_or_else(|| Error::damaged("a part of it is missing, or refers to itself"))
}

fn soft_mask<'a>(resources: &Resources<'a>, state: &Name) -> Option<Dict<'a>> {
    resources.get_ext_g_state(state)?.get(SMASK)
}

fn glyph_programs<'a>(resources: &Resources<'a>, font: &Name) -> Vec<Stream<'a>> {
    let programs =
        resources.get_font(font).and_then(|font| font.get::<Dict>(CHAR_PROCS)).unwrap_or_default();
    programs.keys().filter_map(|glyph| programs.get(glyph)).collect()
}

/// How many nested streams each stream runs. `None` while it is being counted.
#[derive(Default)]
struct Uses(HashMap<ObjectIdentifier, Option<usize>>);

impl Uses {
    fn of(&mut self, stream: &Stream, inherited: &Resources, depth: usize) -> Result<usize> {
        if let Some(counted) = self.0.get(&stream.obj_id()) {
            return present(*counted);
        }
        self.0.insert(stream.obj_id(), None);
        let content = stream.decoded().unwrap_or_default();
        let uses = 1 + self.within(&content, &resources_of(stream, inherited), depth + 1)?;
        self.0.insert(stream.obj_id(), Some(uses));
        Ok(uses)
    }

    fn within(&mut self, content: &[u8], resources: &Resources, depth: usize) -> Result<usize> {
        limits::NESTING.check(depth)?;
        // A pattern, mask or font may run again for everything painted after it is set.
        let (mut uses, mut per_paint) = (0_usize, 0);
        let content = [content, b"\n", END].concat();
        let mut instructions = UntypedIter::new(&content);
        let (mut has_ended, mut dashes) = (false, Dashes::default());
        while let Some(instruction) = instructions.next() {
            has_ended = &**instruction.operator == END;
            dashes.follow(instruction.operator, instruction.operands(), resources)?;
            let name = instruction.operands().find_map(|operand| operand.clone().into_name());
            let set = match (&**instruction.operator, name) {
                (b"Do", Some(key)) => {
                    let object = present(resources.get_x_object(&key))?;
                    uses += per_paint
                        + if is_form(&object) { self.of(&object, resources, depth)? } else { 0 };
                    Vec::new()
                }
                (b"scn" | b"SCN", Some(key)) => {
                    Vec::from_iter(present(resources.get_pattern(&key))?.into_stream())
                }
                (b"gs", Some(key)) => Vec::from_iter(
                    soft_mask(resources, &key).map(|mask| present(mask.get(G))).transpose()?,
                ),
                (b"BI", _) => {
                    let mut images = instruction.operands().filter_map(|o| o.clone().into_stream());
                    images.try_for_each(|image| check_image_size(image.dict()))?;
                    Vec::new()
                }
                (b"Tf", Some(key)) => {
                    present(resources.get_font(&key)).map(|_| glyph_programs(resources, &key))?
                }
                (
                    b"f" | b"F" | b"f*" | b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" | b"Tj" | b"TJ"
                    | b"'" | b"\"",
                    _,
                ) => {
                    uses += per_paint;
                    Vec::new()
                }
                _ => Vec::new(),
            };
            for stream in set {
                per_paint = per_paint.max(self.of(&stream, resources, depth)?);
            }
            limits::NESTED_USES.check(uses)?;
        }
        if has_ended { Ok(uses) } else { Err(Error::damaged("a page breaks off part way")) }
    }
}
