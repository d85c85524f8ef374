//! Looks over a PDF's objects. hayro repairs what it can and renders the rest,
//! which for a comparison would pass half a page as a whole one.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use hayro_syntax::object::dict::keys::{CONTENTS, COUNT, PAGES, TYPE};
use hayro_syntax::object::{Array, Dict, MaybeRef, Name, Object, ObjectIdentifier, Stream};
use hayro_syntax::{Filter, Pdf};
use twox_hash::XxHash3_64;

use crate::zlib;
use crate::{Error, Result, limits};

pub fn check(pdf: &Pdf) -> Result<()> {
    let root = pdf.xref().get::<Dict>(pdf.xref().root_id());
    let declared = root.and_then(|root| root.get::<Dict>(PAGES)?.get::<usize>(COUNT));
    limits::PAGES.check(declared.unwrap_or(0))?;
    if declared != Some(pdf.pages().len()) {
        return Err(Error::damaged("pages are missing"));
    }
    for page in pdf.pages().iter().map(|page| page.raw()) {
        let is_stream = |part: Object| matches!(part, Object::Stream(_));
        let all_parts = |parts: Array| {
            parts.iter::<Object>().filter(|p| is_stream(p.clone())).count()
                == parts.raw_iter().count()
        };
        let present = page.get::<Stream>(CONTENTS).is_some()
            || page.get::<Array>(CONTENTS).is_some_and(all_parts);
        if page.contains_key(CONTENTS) && !present {
            return Err(Error::damaged("the contents of a page are missing"));
        }
    }
    for object in pdf.objects() {
        if let Object::Stream(stream) = object {
            check_stream(&stream)?;
        }
    }
    Ok(())
}

/// An inline image abbreviates its keys.
pub fn check_image_size(image: &Dict) -> Result<()> {
    let side = |long: &str| image.get::<usize>(long).or_else(|| image.get(&long[..1])).unwrap_or(1);
    limits::PIXELS.check(side("Width").saturating_mul(side("Height")))
}

fn check_stream(stream: &Stream) -> Result<()> {
    check_image_size(stream.dict())?;
    let (filters, packed) = (stream.filters(), stream.raw_data());
    // Packing twice would let a small file outgrow the check below.
    if filters
        .iter()
        .filter(|filter| matches!(filter, Filter::FlateDecode | Filter::LzwDecode))
        .count()
        > 1
    {
        return Err(Error::Unsupported("a PDF stream that is compressed twice".into()));
    }
    if filters.first() == Some(&Filter::FlateDecode) && !packed.is_empty() {
        zlib::unpacked_length(zlib::Format::Zlib, &packed)?;
    }
    Ok(())
}

/// A digest of every object but the dates and the producer. Going by objects, not
/// bytes, reaches the date that cairo puts in a compressed stream.
pub fn fingerprint(pdf: &Pdf) -> Option<u64> {
    let mut hasher = XxHash3_64::new();
    (pdf.version() as u8, pdf.xref().root_id()).hash(&mut hasher);
    let objects: Vec<_> = pdf.objects().into_iter().collect();
    let container_lengths: HashSet<_> = objects.iter().filter_map(container_length).collect();
    let mut found = 0;
    for number in 0..=2 * pdf.len() {
        let Some(object) =
            pdf.xref().get::<Object>(ObjectIdentifier::new(number.try_into().ok()?, 0))
        else {
            continue;
        };
        found += 1;
        number.hash(&mut hasher);
        match object {
            Object::Stream(stream) if is_container(stream.dict()) => {}
            Object::Stream(stream) => (stream.dict().data(), stream.raw_data()).hash(&mut hasher),
            Object::Dict(dict) if dict.entries().any(|entry| is_incidental(&entry)) => {
                for (key, value) in dict.entries().filter(|entry| !is_incidental(entry)) {
                    (key, value.to_string()).hash(&mut hasher);
                }
            }
            Object::Dict(dict) => dict.data().hash(&mut hasher),
            Object::Array(array) => array.data().hash(&mut hasher),
            // cairo keeps a container's length as an object, and it varies with the date.
            Object::Number(_) if container_lengths.contains(&number) => {}
            other => other.to_string().hash(&mut hasher),
        }
    }
    (found == objects.len()).then(|| hasher.finish())
}

fn is_container(dict: &Dict) -> bool {
    dict.get::<Name>(TYPE).is_some_and(|kind| matches!(&*kind, b"ObjStm" | b"XRef"))
}

fn container_length(object: &Object) -> Option<usize> {
    match object {
        Object::Stream(stream) if is_container(stream.dict()) => {
            Some(stream.dict().get_ref(b"Length")?.obj_number as usize)
        }
        _ => None,
    }
}

fn is_incidental((key, value): &(Name, MaybeRef<Object>)) -> bool {
    matches!(&**key, b"CreationDate" | b"ModDate" | b"Producer")
        && matches!(value, MaybeRef::NotRef(Object::String(_)))
}
