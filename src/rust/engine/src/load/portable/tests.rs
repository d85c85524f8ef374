//! Seeded properties of the way from a display list to its pixels.

use fastrand::Rng;

use super::display_list::SIGNATURE;
use super::{PortableSvg, Recorded, as_written, note};
use crate::drawing::align;
use crate::load::Document;

/// A display list of random calls, as the recorder would write it.
struct List {
    bytes: Vec<u8>,
    random: Rng,
    /// The call that made each definition.
    definitions: Vec<u8>,
}

impl List {
    fn generate(seed: u64) -> Vec<u8> {
        let mut list =
            Self { bytes: SIGNATURE.into(), random: Rng::with_seed(seed), definitions: vec![] };
        list.numbers(&[60.0, 40.0, 12.0, 96.0]);
        list.call(b'N', &[-1]);
        list.content(2);
        [list.bytes, b".".into()].concat()
    }

    fn numbers(&mut self, numbers: &[f64]) {
        self.bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    fn integers(&mut self, integers: &[i32]) {
        self.bytes.extend(integers.iter().flat_map(|integer| integer.to_le_bytes()));
    }

    fn call(&mut self, call: u8, integers: &[i32]) {
        self.bytes.push(call);
        self.integers(integers);
    }

    fn places(&mut self, count: usize) {
        let places: Vec<_> = (0..count).map(|_| self.random.f64() * 80.0 - 10.0).collect();
        self.numbers(&places);
    }

    fn string(&mut self, choices: &[&str]) {
        let string = choices[self.random.usize(..choices.len())];
        self.integers(&[string.len() as i32]);
        self.bytes.extend(string.bytes());
    }

    /// The number of a definition of one of `kinds`, or -1.
    fn known(&mut self, kinds: &[u8]) -> i32 {
        let all = (0..).zip(&self.definitions).filter(|(_, kind)| kinds.contains(kind));
        let numbers: Vec<_> = all.map(|(number, _)| number).chain([-1]).collect();
        numbers[self.random.usize(..numbers.len())]
    }

    fn define(&mut self, kind: u8, contents: usize, most: i32, depth: usize) {
        for _ in 0..contents {
            self.call(b'{', &[]);
            self.content(depth - 1);
            self.call(b'}', &[]);
        }
        let arguments = [self.definitions.len() as i32, self.random.i32(1..=most)];
        self.call(kind, &arguments);
        self.definitions.push(kind);
    }

    fn content(&mut self, depth: usize) {
        for _ in 0..self.random.usize(1..12) {
            let [colour, fill] = [self.random.i32(..), self.random.i32(..)];
            let [cap, join] = [self.random.i32(1..4), self.random.i32(1..4)];
            let (dashes, pattern) = ([0, 0, 0x31, -1][self.random.usize(..4)], self.known(b"LRT"));
            let width = 4.0 * self.random.f64();
            self.call(b'S', &[]);
            self.numbers(&[width, 5.0]);
            self.integers(&[colour, fill, pattern, dashes, cap, join]);
            let calls: &[u8] = if depth > 0 { b"crlptiCkmuLRTKMG" } else { b"crlptiCkmu" };
            let call = calls[self.random.usize(..calls.len())];
            self.one(call, depth);
        }
    }

    fn one(&mut self, call: u8, depth: usize) {
        let (flag, colour) = (self.random.i32(0..2), self.random.i32(..));
        match call {
            b'c' | b'r' | b'C' => {
                self.call(call, &[]);
                self.places(if call == b'c' { 3 } else { 4 });
            }
            b'l' | b'p' => {
                self.call(call, &[flag, 1, 4][if call == b'l' { 2 } else { 0 }..]);
                self.places(8);
            }
            b't' => {
                self.call(call, &[]);
                self.places(3);
                self.numbers(&[f64::from(flag) / 2.0, 9.5]);
                self.integers(&[colour, colour.rem_euclid(12), 0]);
                self.string(&["sans", "Times", "O'Neil \\\\' \"&\", serif", "\\"]);
                self.string(&["a", " a  b ", "<日&本>", "\u{1}\t", "\" fill=\"red"]);
            }
            b'i' => {
                self.call(call, &[]);
                self.places(5);
                self.integers(&[2, 1, flag, colour, !colour]);
            }
            b'k' | b'm' => {
                let number = self.known(&[call.to_ascii_uppercase()]);
                self.call(call, &[number]);
            }
            b'u' => {
                if let number @ 0.. = self.known(b"G") {
                    self.call(call, &[number]);
                    self.numbers(&[0.8, 0.3, 4.0, -0.3, 0.9, 2.0]);
                }
            }
            b'L' | b'R' => {
                self.define(call, 0, 4, depth);
                self.places(if call == b'L' { 4 } else { 6 });
                self.integers(&[2]);
                for offset in [0.2, 1.0] {
                    self.numbers(&[offset]);
                    self.integers(&[colour]);
                }
            }
            b'T' => {
                self.define(call, 1, 4, depth);
                self.places(4);
            }
            b'G' => self.define(call, 2, 25, depth),
            _ => self.define(call, 1, 2, depth),
        }
    }
}

fn svg_of(seed: u64) -> Vec<u8> {
    as_written(Recorded::read(&List::generate(seed)).unwrap().unwrap().svg)
}

#[test]
fn any_recording_gives_valid_xml_that_opens_renders_and_agrees_with_itself() {
    for seed in 0..600 {
        let svg = svg_of(seed);
        roxmltree::Document::parse(str::from_utf8(&svg).unwrap()).unwrap();
        let page = PortableSvg::open(&svg, 72.0).unwrap().unwrap_or_else(|| panic!("{seed}"));
        page.pixels(0).unwrap();
        assert!(align(&page.drawing(0).unwrap(), &page.drawing(0).unwrap(), 0.0).is_empty());
    }
}

#[test]
fn a_list_that_is_cut_short_is_an_error() {
    let list = List::generate(7);
    for length in SIGNATURE.len()..list.len() {
        assert!(Recorded::read(&list[..length]).is_err());
    }
}

#[test]
fn a_file_with_any_other_attribute_or_element_is_not_taken_for_ours() {
    for seed in 0..100 {
        let svg = String::from_utf8(svg_of(seed)).unwrap();
        for (at, _) in svg.match_indices(">\n") {
            let end = at - usize::from(svg[..at].ends_with('/'));
            for (place, more) in [(end, " opacity=\"0\""), (at + 2, "<a/>\n")] {
                let edited = [&svg[..place], more, &svg[place..]].concat();
                assert!(PortableSvg::open(edited.as_bytes(), 72.0).unwrap().is_none());
            }
        }
    }
}

#[test]
fn a_note_reads_back_and_changes_nothing() {
    let svg = svg_of(1);
    let png = Recorded { svg: svg.clone(), dpi: 96 }.into_png().unwrap();
    for file in [&svg, &png] {
        assert_eq!(note::find(file), None);
        assert_eq!(note::find(&note::add(file, "R 4.5.1").unwrap()).unwrap(), "R 4.5.1");
    }
    assert_eq!(as_written(note::add(&svg, "R 4.5.1").unwrap()), svg);
    assert!(super::Carried::find(&note::add(&png, "R").unwrap()).unwrap().is_some());
}
