//! Pictures for the tests, and a way to compare two of them.

use std::path::Path;

use gdiff_engine::Progress;
use gdiff_engine::compare::{Row, Settings, compare_files};

pub fn judge(
    control: &[u8],
    test: &[u8],
    settings: &Settings,
) -> gdiff_engine::Result<(Row, Option<Vec<u8>>)> {
    let paths = [Path::new("control.png"), Path::new("test.png")];
    compare_files(paths, [control.to_vec(), test.to_vec()], settings, &Progress::default())
}

pub fn changed(control: &[u8], test: &[u8]) -> usize {
    judge(control, test, &Settings::default()).unwrap().0.pixels.unwrap()
}

#[derive(Clone)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// Like a plot: flat boxes of a few colours, with specks.
    pub fn random(rng: &mut fastrand::Rng, width: usize, height: usize, opaque: bool) -> Self {
        let mut colour = || {
            [
                rng.u8(..),
                rng.u8(..),
                rng.u8(..),
                if opaque { 255 } else { [0, 90, 255][rng.usize(..3)] },
            ]
        };
        let colours: Vec<_> = (0..12).map(|_| colour()).collect();
        let mut image = Self { width, pixels: vec![colours[0]; width * height] };
        for _ in 0..20 {
            image.scribble(rng, &colours);
        }
        image
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub fn scribble(&mut self, rng: &mut fastrand::Rng, colours: &[[u8; 4]]) {
        let (left, top, colour) =
            (rng.usize(..self.width), rng.usize(..self.height()), *rng.choice(colours).unwrap());
        let (right, bottom) = (rng.usize(left..self.width), rng.usize(top..self.height()));
        for row in self.pixels.chunks_mut(self.width).take(bottom + 1).skip(top) {
            row[left..=right].fill(colour);
            row[rng.usize(..row.len())] = *rng.choice(colours).unwrap();
        }
    }

    /// In a layout, filter and chunking chosen at random from those that hold it exactly.
    pub fn any_png(&self, rng: &mut fastrand::Rng) -> Vec<u8> {
        use png::{BitDepth, ColorType, Filter};
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height() as u32);
        let filters = [
            Filter::NoFilter,
            Filter::Sub,
            Filter::Up,
            Filter::Avg,
            Filter::Paeth,
            Filter::Adaptive,
        ];
        encoder.set_filter(rng.choice(filters).unwrap());
        encoder.set_color(ColorType::Rgba);
        let bytes = self.pixels.iter().flatten().copied();
        let data: Vec<u8> = match rng.u8(..5) {
            0 | 1 if self.pixels.iter().all(|pixel| pixel[3] == 255) => {
                encoder.set_color(ColorType::Rgb);
                self.pixels.iter().flat_map(|pixel| &pixel[..3]).copied().collect()
            }
            2 => {
                let mut palette =
                    Vec::from_iter(std::collections::BTreeSet::from_iter(self.pixels.clone()));
                palette.rotate_left(rng.usize(..2));
                encoder.set_color(ColorType::Indexed);
                encoder.set_palette(
                    palette.iter().flat_map(|colour| &colour[..3]).copied().collect::<Vec<_>>(),
                );
                encoder.set_trns(palette.iter().map(|colour| colour[3]).collect::<Vec<_>>());
                self.pixels
                    .iter()
                    .map(|pixel| palette.iter().position(|c| c == pixel).unwrap() as u8)
                    .collect()
            }
            3 => {
                encoder.set_depth(BitDepth::Sixteen);
                bytes.flat_map(|byte| [byte, byte]).collect()
            }
            _ => bytes.collect(),
        };
        let mut writer = encoder.write_header().unwrap();
        let mut stream = writer.stream_writer_with_size(rng.usize(20..9000)).unwrap();
        std::io::Write::write_all(&mut stream, &data).unwrap();
        stream.finish().unwrap();
        writer.finish().unwrap();
        file
    }
}
