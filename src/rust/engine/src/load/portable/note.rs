//! A snapshot's note of the versions that drew it: a comment at the end of an SVG, or a text chunk
//! in a PNG. It is never compared.

use crate::load::png::chunks;

const SVG_START: &str = "<!-- Drawn with ";
const SVG_END: &str = " -->";
const PNG_START: &[u8] = b"Comment\0Drawn with ";

/// `file` with the note, if its format can hold one.
pub fn add(file: &[u8], note: &str) -> Option<Vec<u8>> {
    if file.trim_ascii_end().ends_with(b"</svg>") {
        // Two hyphens would end the comment.
        let comment = format!("\n{SVG_START}{}{SVG_END}\n", note.replace("--", "- -"));
        return Some([file.trim_ascii_end(), comment.as_bytes()].concat());
    }
    chunks(file).last()?.ok()?;
    let (rest, end) = file.split_at(memchr::memmem::rfind(file, b"\0\0\0\0IEND")?);
    let chunk = [b"tEXt", PNG_START, note.as_bytes()].concat();
    let [length, checksum] =
        [chunk.len() as u32 - 4, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
    Some([rest, &length, &chunk, &checksum, end].concat())
}

pub fn find(file: &[u8]) -> Option<String> {
    let texts = chunks(file).flatten().filter(|chunk| &chunk.name == b"tEXt");
    let in_png = texts.filter_map(|chunk| chunk.data.strip_prefix(PNG_START)).next();
    Some(String::from_utf8_lossy(in_png.or_else(|| Some(split_svg(file)?.1))?).into_owned())
}

/// The length of an SVG without its note, and without white space at its end.
pub(super) fn svg_length(file: &[u8]) -> usize {
    split_svg(file).map_or(file, |(svg, _)| svg).trim_ascii_end().len()
}

fn split_svg(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = file.trim_ascii_end().strip_suffix(SVG_END.as_bytes())?;
    let (svg, line) = rest.split_at(memchr::memrchr(b'\n', rest)? + 1);
    Some((svg, line.strip_prefix(SVG_START.as_bytes())?))
}
