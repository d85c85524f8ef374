//! A digest of a PDF apart from its dates, ids and metadata, for files that the renderer cannot
//! judge. It does not depend on how the objects are numbered, ordered or compressed.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use hayro_syntax::object::{Dict, MaybeRef, Name, Object, ObjectIdentifier};
use hayro_syntax::{Filter, Pdf};
use twox_hash::XxHash3_64;

use super::{repeats_a_key, resolve};

pub fn digest(pdf: &Pdf) -> u64 {
    pdf.xref().get(pdf.xref().root_id()).map_or(0, |root| digest_of(pdf, root))
}

/// Of an object, and all that it refers to.
pub fn digest_of<'a>(pdf: &'a Pdf, object: Object<'a>) -> u64 {
    let mut hasher = XxHash3_64::new();
    // An object is hashed where it is first met, and is known after that by its turn.
    let mut turns = HashMap::<ObjectIdentifier, usize>::new();
    let mut waiting = vec![MaybeRef::NotRef(object)];
    while let Some(value) = waiting.pop() {
        if let Some(id) = value.as_obj_ref() {
            let turn = turns.len();
            if *turns.entry(id.into()).or_insert(turn) != turn {
                (b'R', turns[&id.into()]).hash(&mut hasher);
                continue;
            }
        }
        let mut add = |dict: &Dict<'a>, skipped: &[&str], hasher: &mut XxHash3_64| {
            let entries = dict.entries().filter(|(key, _)| !skipped.contains(&key.as_str()));
            for (key, value) in entries.filter(|(key, _)| !is_incidental(dict, key)) {
                (b'/', &*key).hash(hasher);
                waiting.push(value);
            }
            (b'>', repeats_a_key(dict).then(|| dict.data())).hash(hasher);
        };
        match resolve(pdf, value) {
            Some(Object::Dict(dict)) => add(&dict, &[], &mut hasher),
            Some(Object::Stream(stream)) => {
                let is_plain = stream.filters().iter().all(|filter| *filter == Filter::FlateDecode);
                match is_plain.then(|| stream.decoded().ok()).flatten() {
                    Some(data) => {
                        data.hash(&mut hasher);
                        add(stream.dict(), &["Length", "Filter", "DecodeParms", "DL"], &mut hasher);
                    }
                    None => {
                        stream.raw_data().hash(&mut hasher);
                        add(stream.dict(), &["Length"], &mut hasher);
                    }
                }
            }
            Some(Object::Array(items)) => {
                (b'[', items.raw_iter().count()).hash(&mut hasher);
                waiting.extend(items.raw_iter());
            }
            Some(Object::Name(name)) => (b'n', without_subset_tag(&name)).hash(&mut hasher),
            Some(Object::String(text)) => (b'(', text.as_bytes()).hash(&mut hasher),
            Some(Object::Number(number)) => (b'0', number.as_f64().to_bits()).hash(&mut hasher),
            Some(Object::Boolean(flag)) => (b'b', flag).hash(&mut hasher),
            Some(Object::Null(_)) | None => b'-'.hash(&mut hasher),
        }
    }
    hasher.finish()
}

/// A resource or a glyph may have any name, so the value must be of the usual type too.
fn is_incidental(dict: &Dict, key: &Name) -> bool {
    let value = || dict.get::<Object>(&**key);
    match key.as_str() {
        "CreationDate" | "ModDate" | "LastModified" | "M" | "NM" | "ID" | "Producer"
        | "PTEX.Fullbanner" | "PTEX.FileName" => matches!(value(), Some(Object::String(_))),
        "PieceInfo" | "PTEX.InfoDict" => matches!(value(), Some(Object::Dict(_))),
        "Metadata" => value().and_then(Object::into_stream).is_some_and(|stream| {
            stream.dict().get::<Name>("Subtype").is_some_and(|subtype| &*subtype == b"XML")
        }),
        _ => false,
    }
}

/// A subset font's name starts with six letters that vary from run to run.
fn without_subset_tag(name: &[u8]) -> &[u8] {
    match name.split_at_checked(6) {
        Some((tag, [b'+', rest @ ..])) if tag.iter().all(u8::is_ascii_uppercase) => rest,
        _ => name,
    }
}
