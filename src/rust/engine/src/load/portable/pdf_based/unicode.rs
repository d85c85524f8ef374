//! Makes a valid PDF of one whose strings are UTF-8.
//!
//! Its fonts declare a one-byte encoding all the same.
//! Here an update at the end of the file replaces each one-byte font with a bundled
//! face that reads UTF-8.

use std::collections::BTreeSet;
use std::fmt::Write;

use hayro_syntax::object::dict::keys::{BASE_FONT, ENCODING};
use hayro_syntax::object::{Dict, Name, Object};

use crate::load::fonts::Face;
use crate::{Error, Result};

const CODE_SPACE: &str = "4 begincodespacerange <00> <7F> <C080> <DFBF> <E08080> <EFBFBF> <F0808080> <F7BFBFBF> endcodespacerange";

pub fn with_utf8_fonts(pdf: &[u8]) -> Result<Vec<u8>> {
    let parsed = hayro_syntax::Pdf::new(pdf.to_vec()).map_err(Error::damaged)?;
    let text = String::from_utf8_lossy(pdf);
    let previous =
        text.rsplit_once("startxref").and_then(|(_, rest)| rest.split_whitespace().next());
    let previous = previous.ok_or(Error::Truncated)?;
    let shown = text.lines().filter(|line| line.ends_with("Tj"));
    let letters: BTreeSet<char> = shown.flat_map(str::chars).chain(['\n']).collect();

    let mut update =
        Update { file: pdf.to_vec(), xref: String::new(), next_number: 1 + parsed.len() as u32 };
    for object in parsed.objects() {
        if let Object::Dict(dict) = object
            && let Some((number, name)) = text_font(&dict)
        {
            replace_font(&mut update, number, &name, &letters);
        }
    }
    let (size, root, start) =
        (update.next_number, parsed.xref().root_id().obj_number, update.file.len());
    let trailer = format!("<< /Size {size} /Root {root} 0 R /Prev {previous} >>");
    update.file.extend(
        format!("xref\n{}trailer\n{trailer}\nstartxref\n{start}\n%%EOF\n", update.xref).bytes(),
    );
    Ok(update.file)
}

/// The number and name of a font for text. The symbol font has no encoding, and stays.
fn text_font(dict: &Dict) -> Option<(u32, String)> {
    dict.get_ref(ENCODING)?;
    Some((dict.obj_id()?.obj_number, dict.get::<Name>(BASE_FONT)?.as_str().to_owned()))
}

fn replace_font(update: &mut Update, number: u32, name: &str, letters: &BTreeSet<char>) {
    let face = Face::from_postscript_name(name);
    let (mut glyphs, mut meanings, mut widths) = (String::new(), String::new(), String::new());
    for letter in letters {
        let code: String = letter.to_string().bytes().map(|byte| format!("{byte:02X}")).collect();
        let utf16: String =
            letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("{unit:04X}")).collect();
        let (glyph, width) = face.glyph(*letter).unwrap_or((0, 1000.0));
        // Writing to a string cannot fail.
        let _ = writeln!(glyphs, "1 begincidchar <{code}> {glyph} endcidchar");
        let _ = writeln!(meanings, "1 beginbfchar <{code}> <{utf16}> endbfchar");
        let _ = write!(widths, "{glyph} [{width:.0}] ");
    }
    let encoding = update.add_stream(cmap(&glyphs).as_bytes());
    let to_unicode = update.add_stream(cmap(&meanings).as_bytes());
    let program = update.add_stream(face.data());
    let font = format!(
        "<< /Type /Font /Subtype /Type0 /BaseFont /{name} /Encoding {encoding} 0 R /ToUnicode {to_unicode} 0 R \
         /DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /{name} /CIDToGIDMap /Identity \
         /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> /W [{widths}] \
         /FontDescriptor << /Type /FontDescriptor /FontName /{name} /Flags 4 /FontFile2 {program} 0 R >> >>] >>"
    );
    update.set(number, font.as_bytes());
}

fn cmap(entries: &str) -> String {
    format!("begincmap /CMapName /Utf8 def\n{CODE_SPACE}\n{entries}endcmap")
}

/// Objects appended to a PDF, and their lines in the new cross-reference section.
struct Update {
    file: Vec<u8>,
    xref: String,
    next_number: u32,
}

impl Update {
    fn set(&mut self, number: u32, object: &[u8]) {
        self.xref += &format!("{number} 1\n{:010} 00000 n \n", self.file.len());
        self.file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }

    fn add_stream(&mut self, data: &[u8]) -> u32 {
        let head = format!("<< /Length {} >>\nstream\n", data.len());
        self.set(self.next_number, &[head.as_bytes(), data, b"\nendstream"].concat());
        self.next_number += 1;
        self.next_number - 1
    }
}
