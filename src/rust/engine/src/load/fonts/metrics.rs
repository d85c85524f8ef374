//! The table in which the portable device's recorder looks text up.

use super::glyph::{MISSING_WIDTHS, PRIVATE_LETTERS, fonts_of};
use super::{FAMILY_WORDS, Face, Glyph};

/// The measurements of the bundled fonts.
pub struct FontMetrics {
    /// A family is like the first of these words that its name holds, in lower case.
    pub words: Vec<&'static str>,
    /// For each word: 0 for sans, 1 for serif and 2 for mono.
    pub families: Vec<i32>,
    /// Four numbers for each run of letters that measure alike: the face and the first code point
    /// as `face << 21 | letter`, then the width, ascent and descent in 2048ths of an em.
    pub letters: Vec<i32>,
}

/// Measures every letter, in every face, as it is drawn.
pub fn font_metrics() -> FontMetrics {
    FontMetrics {
        words: FAMILY_WORDS.iter().map(|(word, _)| *word).collect(),
        families: FAMILY_WORDS.iter().map(|(_, class)| *class as i32).collect(),
        letters: (0..Face::COUNT).flat_map(|face| runs(Face(face))).flatten().collect(),
    }
}

fn runs(face: Face) -> Vec<[i32; 4]> {
    let mapped = fonts_of(face).into_iter().flat_map(|font| font.letters.mappings());
    let private = PRIVATE_LETTERS.iter().flat_map(|(first, all)| (*first..).zip(all.chars()));
    let singles = mapped.map(|(letter, _)| letter).chain(private.map(|(letter, _)| letter));
    let ranges = MISSING_WIDTHS.iter().map(|(letters, _)| [*letters.start(), letters.end() + 1]);
    let mut starts: Vec<u32> =
        singles.map(|letter| [letter, letter + 1]).chain(ranges).flatten().collect();
    starts.sort_unstable();
    starts.dedup();
    let measured = starts.into_iter().map(|letter| {
        let glyph = Glyph::of(face, letter);
        let [ascent, descent] = glyph.heights();
        [(face.0 as i32) << 21 | letter as i32, glyph.width as i32, ascent as i32, descent as i32]
    });
    let mut runs: Vec<_> = measured.collect();
    runs.dedup_by(|next, first| next[1..] == first[1..]);
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_gives_every_letter_the_width_that_it_is_drawn_with() {
        let letters = font_metrics().letters;
        let runs = letters.as_chunks::<4>().0;
        for face in 0..Face::COUNT {
            for letter in (0..0x3000_u32).chain((0x3000..0x11_0000).step_by(7)) {
                let key = (face as i32) << 21 | letter as i32;
                let run = runs[runs.partition_point(|run| run[0] <= key) - 1];
                assert_eq!(f64::from(run[1]), Glyph::of(Face(face), letter).width, "{letter:X}");
            }
        }
    }

    #[test]
    fn every_face_has_vietnamese_the_common_marks_and_the_pieces_of_brackets() {
        let private = PRIVATE_LETTERS.iter().flat_map(|(first, all)| (*first..).zip(all.chars()));
        let letters = "ệưỹ★✓●∇∈".chars().map(u32::from).chain(private.map(|(letter, _)| letter));
        for letter in letters {
            assert!(
                (0..Face::COUNT).all(|face| !Glyph::of(Face(face), letter).is_missing()),
                "{letter:X}"
            );
        }
    }
}
