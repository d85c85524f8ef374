//! The forms of value that resvg reads as a browser does. It drops others, often in silence.

pub enum Value {
    Anything,
    /// One or more of these words.
    Words(&'static [&'static str]),
    /// Numbers, each with a unit or none.
    Lengths,
    /// The same but not negative, or one of these words.
    Sizes(&'static [&'static str]),
    /// A number of degrees, or one of these words.
    Angle(&'static [&'static str]),
    Shift,
    Colour,
    /// `none`, or an element of this file.
    Reference,
    /// A colour or a reference.
    Paint,
    /// Words, numbers and strings, such as a list of fonts.
    Names,
    Font,
}

/// A browser has 96 pixels to the inch, where gdiff has 72.
const PRINT_UNITS: [&str; 5] = ["pt", "pc", "mm", "cm", "in"];
const OTHER_UNITS: [&str; 4] = ["px", "%", "em", "ex"];

impl Value {
    pub fn admits(&self, value: &str) -> bool {
        match self {
            Self::Anything => true,
            Self::Words(words) => value.split(' ').all(|word| words.contains(&word)),
            Self::Lengths => parts(value).all(is_length),
            Self::Sizes(words) => {
                words.contains(&value)
                    || parts(value).all(|part| is_length(part) && !part.starts_with('-'))
            }
            Self::Angle(words) => {
                words.contains(&value) || is_number(value.trim_end_matches("deg"))
            }
            Self::Shift => matches!(value, "baseline" | "sub" | "super") || is_length(value),
            Self::Colour => is_colour(value),
            Self::Reference => value == "none" || is_reference(value),
            Self::Paint => is_colour(value) || is_reference(value),
            Self::Names => value.chars().all(is_in_name),
            Self::Font => value.chars().all(is_in_name) && !value.contains("small-caps"),
        }
    }

    /// Whether `value` has a length in one of the units of print.
    pub fn has_print_unit(&self, value: &str) -> bool {
        matches!(self, Self::Lengths | Self::Sizes(_) | Self::Shift | Self::Font)
            && parts(value).any(|part| {
                PRINT_UNITS.iter().any(|unit| part.strip_suffix(unit).is_some_and(is_number))
            })
    }
}

fn parts(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', ',']).filter(|part| !part.is_empty())
}

fn is_number(text: &str) -> bool {
    text.ends_with(|last: char| last.is_ascii_digit()) && text.parse::<f32>().is_ok()
}

fn is_length(text: &str) -> bool {
    let mut units = OTHER_UNITS.iter().chain(&PRINT_UNITS);
    is_number(text) || units.any(|unit| text.strip_suffix(unit).is_some_and(is_number))
}

/// usvg reports a name or a hexadecimal number that it does not know.
fn is_colour(text: &str) -> bool {
    match text.strip_suffix(')').and_then(|call| call.split_once('(')) {
        Some(("rgb" | "rgba" | "hsl" | "hsla", numbers)) => {
            parts(numbers).all(|number| is_number(number.trim_end_matches('%')))
        }
        Some(_) => false,
        None => text.trim_start_matches('#').chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
    }
}

fn is_reference(text: &str) -> bool {
    let target = text.strip_prefix("url(").and_then(|rest| rest.strip_suffix(')'));
    target.is_some_and(|target| {
        target.trim_start_matches(['"', '\'']).starts_with('#')
            && !target.contains([')', '%', '\\'])
    })
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character.is_whitespace() || "-_.,%'\"".contains(character)
}
