//! Files that R's devices do not write.

use std::io::Cursor;

use gdiff_engine::compare::Settings;
use image::{DynamicImage, Frame, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::common::{changed, judge};

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn message(control: &[u8], test: &[u8]) -> String {
    judge(control, test, &Settings::default())
        .map_or_else(|error| error.to_string(), |(verdict, _)| verdict.message.unwrap())
}

#[test]
fn one_level_in_one_pixel_counts_in_8_and_16_bits() {
    let tall = |level| {
        encode(
            ImageBuffer::from_fn(1024, 23046, |x, y| {
                Luma([if (x, y) == (1023, 23045) { level } else { 9_u8 }])
            }),
            ImageFormat::Png,
        )
    };
    assert_eq!(changed(&tall(9), &tall(10)), 1);
    for format in [ImageFormat::Png, ImageFormat::Tiff] {
        let deep = |level: u16| match format {
            ImageFormat::Png => {
                encode(ImageBuffer::from_pixel(1, 1, Rgb([257, 514, level])), format)
            }
            _ => tiff_of(|tiff| {
                tiff.write_image::<colortype::RGB16>(1, 1, &[257, 514, level]).unwrap()
            }),
        };
        let shallow = encode(RgbImage::from_pixel(1, 1, Rgb([1, 2, 3])), ImageFormat::Png);
        assert_eq!([changed(&deep(771), &deep(772)), changed(&deep(771), &shallow)], [1, 0]);
    }
}

#[test]
fn lossless_formats_hold_the_same_pixels() {
    let image = RgbaImage::from_fn(9, 7, |x, y| Rgba([20 * x as u8, 30 * y as u8, 0, 255]));
    let png = encode(image.clone(), ImageFormat::Png);
    for format in [ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::WebP] {
        let file = encode(image.clone(), format);
        assert_eq!(changed(&png, &file), 0, "{format:?}");
        let cut = &file[..file.len() - 9];
        assert!(message(cut, cut).contains("truncated"), "{format:?}");
    }
}

fn tiff_of(write: impl FnOnce(&mut TiffEncoder<&mut Cursor<Vec<u8>>>)) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write(&mut TiffEncoder::new(&mut file).unwrap());
    file.into_inner()
}

#[test]
fn a_palette_tiff_is_read_by_its_colours() {
    let indexed = tiff_of(|tiff| {
        let mut image = tiff.new_image::<colortype::Gray8>(1, 1).unwrap();
        image.encoder().write_tag(Tag::PhotometricInterpretation, 3_u16).unwrap();
        image
            .encoder()
            .write_tag(Tag::ColorMap, &[[0, 257_u16].repeat(128), vec![514; 512]].concat()[..])
            .unwrap();
        image.write_data(&[1]).unwrap();
    });
    assert_eq!(
        changed(&indexed, &encode(RgbImage::from_pixel(1, 1, Rgb([1, 2, 2])), ImageFormat::Png)),
        0
    );
}

#[test]
fn every_page_and_frame_counts() {
    let tiff = |levels: &[u8]| {
        tiff_of(|tiff| {
            levels.iter().for_each(|&l| tiff.write_image::<colortype::Gray8>(1, 1, &[l]).unwrap())
        })
    };
    let gif = |levels: &[u8]| {
        let mut file = Vec::new();
        let frames = levels
            .iter()
            .map(|&level| Frame::new(RgbaImage::from_pixel(1, 1, Rgba([level, 0, 0, 255]))));
        image::codecs::gif::GifEncoder::new(&mut file).encode_frames(frames).unwrap();
        file
    };
    let apng = |levels: &[u8]| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.set_animated(levels.len() as u32, 0).unwrap();
        let mut writer = encoder.write_header().unwrap();
        levels.iter().for_each(|&level| writer.write_image_data(&[level]).unwrap());
        writer.finish().unwrap();
        file
    };
    for file in [&tiff as &dyn Fn(&[u8]) -> Vec<u8>, &gif, &apng] {
        assert_eq!(message(&file(&[1, 2, 3]), &file(&[1, 9, 3])), "page 2 differs");
        assert!(message(&file(&[1, 2]), &file(&[1])).contains("page 2: missing from test"));
    }
}

#[test]
fn a_png_that_declares_too_many_pixels_is_refused() {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0]).unwrap();
    drop(writer);
    assert!(message(&file, &file).contains("limit of 500000000 pixels"));
}

#[test]
fn a_tiff_is_turned_as_its_tag_says() {
    let stored = ImageBuffer::from_fn(3, 2, |x, y| Luma([(10 * x + y) as u8]));
    for tag in 1..=8 {
        let tagged = tiff_of(|tiff| {
            let mut image = tiff.new_image::<colortype::Gray8>(3, 2).unwrap();
            image.encoder().write_tag(Tag::Orientation, u16::from(tag)).unwrap();
            image.write_data(&stored).unwrap();
        });
        let mut shown = DynamicImage::from(stored.clone());
        shown.apply_orientation(image::metadata::Orientation::from_exif(tag).unwrap());
        assert_eq!(changed(&tagged, &encode(shown, ImageFormat::Png)), 0, "orientation {tag}");
    }
}

#[test]
fn a_tiff_tag_that_claims_billions_of_values_is_refused() {
    let whole = tiff_of(|tiff| {
        let mut image = tiff.new_image::<colortype::Gray8>(1, 1).unwrap();
        image.encoder().write_tag(Tag::Orientation, 1_u16).unwrap();
        image.write_data(&[0]).unwrap();
    });
    let entry = [Tag::Orientation.to_u16(), 3].map(u16::to_ne_bytes).concat();
    let count = whole.windows(4).position(|bytes| bytes == entry).unwrap() + 4;
    let mut greedy = whole.clone();
    greedy[count..count + 4].fill(0xFF);
    assert!(message(&whole, &greedy).contains("damaged"));
}
