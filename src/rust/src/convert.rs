//! R values to and from JSON values, which serde then turns into the engine's types.

use extendr_api::prelude::*;
use serde_json::Value;

/// A named list is an object, and any other list or raw vector an array. A vector of length one is
/// a scalar, and `NULL` and `NA` are null. Anything else is refused, by its type and length.
pub fn from_r(object: &Robj) -> std::result::Result<Value, String> {
    if let Some(list) = object.as_list().filter(|_| !object.is_null()) {
        let values: Vec<_> =
            list.values().map(|value| from_r(&value)).collect::<std::result::Result<_, _>>()?;
        return Ok(match object.names() {
            Some(names) => Value::Object(names.map(String::from).zip(values).collect()),
            None => values.into(),
        });
    }
    scalar(object).ok_or_else(|| {
        format!("cannot pass a value of type {:?} and length {}", object.rtype(), object.len())
    })
}

fn scalar(object: &Robj) -> Option<Value> {
    Some(if let Some(bytes) = object.as_raw_slice() {
        bytes.into()
    } else if object.is_null() || object.is_na() {
        Value::Null
    } else if object.len() != 1 {
        return None;
    } else if let Some(text) = object.as_str() {
        // Bytes that are UTF-8 already pass as they are, which also serves the C locale.
        let recoded =
            str::from_utf8(text.as_bytes()).err().and_then(|_| call!("enc2utf8", object).ok());
        String::from_utf8_lossy(recoded.as_ref().and_then(Robj::as_str).unwrap_or(text).as_bytes())
            .into()
    } else if let Some(flag) = object.as_bool() {
        flag.into()
    } else {
        match object.as_real().or(object.as_integer().map(f64::from))? {
            number if number.is_nan() => return None,
            // R has one kind of number where the engine has two.
            number if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
            number => number.clamp(-f64::from(f32::MAX), f32::MAX.into()).into(),
        }
    })
}

pub fn to_r(value: &Value) -> Robj {
    match value {
        Value::Null => ().into(),
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => number.as_f64().into(),
        Value::String(text) => strings([Some(text.as_str())]),
        Value::Array(values) => List::from_values(values.iter().map(to_r)).into(),
        Value::Object(fields) => {
            named_list(fields.iter().map(|(name, value)| (name.as_str(), to_r(value))))
        }
    }
}

pub fn named_list<'a>(fields: impl IntoIterator<Item = (&'a str, Robj)>) -> Robj {
    List::from_pairs(fields.into_iter().collect::<Vec<_>>()).into()
}

pub fn strings<'a>(texts: impl IntoIterator<Item = Option<&'a str>>) -> Robj {
    // R raises an error, straight through Rust's frames, for a string that holds a NUL.
    let text = |text: &str| Rstr::from(text.replace('\0', " "));
    Strings::from_values(
        texts.into_iter().map(|t| t.map_or_else(Rstr::na, text)).collect::<Vec<_>>(),
    )
    .into()
}

pub fn doubles(numbers: impl Iterator<Item = Option<f64>>) -> Robj {
    Doubles::from_values(
        numbers.map(|n| n.map_or_else(Rfloat::na, Rfloat::from)).collect::<Vec<_>>(),
    )
    .into()
}
