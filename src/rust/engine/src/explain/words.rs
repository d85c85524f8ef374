//! How numbers, colours and the user's text are written in an explanation.

/// The characters of a label that are quoted.
const QUOTED: usize = 60;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn hex([red, green, blue, alpha]: [u8; 4]) -> String {
    match alpha {
        0 => "transparent".into(),
        255 => format!("#{red:02X}{green:02X}{blue:02X}"),
        _ => format!("#{red:02X}{green:02X}{blue:02X}{alpha:02X}"),
    }
}

/// To two decimal places at most.
pub fn short(number: impl Into<f64>) -> String {
    // Adding zero turns -0 into 0.
    ((number.into() * 100.0).round() / 100.0 + 0.0).to_string()
}

/// A distance, to about two figures, with its unit.
pub fn points(distance: f64) -> String {
    let steps = match distance.abs() {
        ..1.0 => 100.0,
        ..10.0 => 10.0,
        _ => 1.0,
    };
    format!("{} pt", short((distance.abs() * steps).round() / steps))
}

/// "a", "a and b", or "a, b and c".
pub fn listed(names: &[String]) -> String {
    match names {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}

/// On one line, and cut short if it is long.
pub fn plain(text: &str) -> String {
    // R's pdf() sets a hyphen as a minus sign, which nobody typed.
    let typed = |c: char| match c {
        '\u{2212}' => '-',
        _ if c.is_control() => ' ',
        _ => c,
    };
    let shown: String = text.chars().take(QUOTED).map(typed).collect();
    if text.chars().nth(QUOTED).is_some() { shown + "..." } else { shown }
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", plain(text))
}

/// Both texts in quotes. Long ones are quoted from just before they part.
pub fn quote_both(old: &str, new: &str) -> [String; 2] {
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > QUOTED - 10 { shared - 20 } else { 0 };
    let texts = [old, new].map(|text| {
        let lead = if skipped > 0 { "..." } else { "" };
        lead.chars().chain(text.chars().skip(skipped)).collect::<String>()
    });
    match texts.each_ref().map(|text| quote(text)) {
        [old, new] if old == new => texts.map(|text| format!("\"{}\"", text.escape_default())),
        quoted => quoted,
    }
}

/// The words that an edit put in or, if it put in none, those that it took out. Many labels that
/// are edited alike have this in common.
pub fn edit(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.trim_matches('"').split(' ').collect::<Vec<_>>());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    match [old, new].map(|words| words[..words.len() - tail].join(" ")) {
        [removed, added] if added.is_empty() => format!("labels no longer have \"{removed}\""),
        [_, added] => format!("labels now have \"{added}\""),
    }
}

/// The first few texts joined, and the number of the others.
pub fn first_of(mut texts: Vec<String>, most: usize, separator: &str) -> String {
    if texts.len() > most {
        let more = texts.drain(most..).count();
        texts.push(format!("and {more} more"));
    }
    texts.join(separator)
}
